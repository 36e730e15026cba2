"""Litho runs LiteRT (.tflite) models, with the same bits everywhere."""

from litho import _native
from litho._interpreter import Interpreter, SignatureRunner
from litho._model import Model
from litho._native import UnsupportedError
from litho._operator import Operator, Tensor

__all__ = ["Interpreter", "Model", "Operator", "SignatureRunner", "Tensor", "UnsupportedError"]
__version__ = _native.version
