"""Litho runs LiteRT (.tflite) models, with the same bits everywhere."""

from litho import _native, _pickles, lite
from litho._backends import BackendInfo, Capabilities, backends
from litho._builder import GraphBuilder, Value
from litho._c_library import c_library_path
from litho._check import Finding, Report, Support, SupportRow, Target, check, targets
from litho._compile import CompiledModel, MemoryMap, compile
from litho._delegates import OpResolverType, load_delegate
from litho._errors import BudgetError, UnsupportedError
from litho._extension import (
    CustomOp,
    Partition,
    get_op_parser,
    register_backend,
    register_op_parser,
    unregister_backend,
    unregister_op_parser,
)
from litho._interpreter import Interpreter, SignatureRunner
from litho._limits import Limits, limits, set_limits
from litho._load import LoadedModel, Outputs, load
from litho._model import Model
from litho._operator import Operator, Tensor
from litho._replace_litert import replace_litert

__all__ = [
    "BackendInfo",
    "BudgetError",
    "Capabilities",
    "CompiledModel",
    "CustomOp",
    "Finding",
    "GraphBuilder",
    "Interpreter",
    "Limits",
    "LoadedModel",
    "MemoryMap",
    "Model",
    "OpResolverType",
    "Operator",
    "Outputs",
    "Partition",
    "Report",
    "SignatureRunner",
    "Support",
    "SupportRow",
    "Target",
    "Tensor",
    "UnsupportedError",
    "Value",
    "backends",
    "c_library_path",
    "check",
    "compile",
    "get_op_parser",
    "limits",
    "lite",
    "load",
    "load_delegate",
    "register_backend",
    "register_op_parser",
    "replace_litert",
    "set_limits",
    "targets",
    "unregister_backend",
    "unregister_op_parser",
]
__version__ = _native.version

_pickles.publish_classes(globals()[name] for name in __all__)
