"""Litho runs LiteRT (.tflite) models, with the same bits everywhere."""

from litho import _native
from litho._builder import GraphBuilder, Value
from litho._check import Finding, Report, Support, SupportRow, Target, check, targets
from litho._interpreter import Interpreter, SignatureRunner
from litho._model import Model
from litho._native import UnsupportedError
from litho._operator import Operator, Tensor

__all__ = [
    "Finding",
    "GraphBuilder",
    "Interpreter",
    "Model",
    "Operator",
    "Report",
    "SignatureRunner",
    "Support",
    "SupportRow",
    "Target",
    "Tensor",
    "UnsupportedError",
    "Value",
    "check",
    "targets",
]
__version__ = _native.version
