"""Custom operators, and backends from outside Litho."""

import dataclasses
import functools
import os
import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ParamSpec, TypeVar

import numpy as np

from litho import _native
from litho._backends import Capabilities
from litho._model import Model, as_value_error
from litho._operator import Operator, Tensor, encode, integers, operator_from_native
from litho._tensors import Array, accepts, to_array

Kernel = Callable[..., Array | Sequence[Array]]
ShapeFunction = Callable[[Operator], Iterable[Iterable[int]]]

_Fields = tuple[Any, ...]
_Elements = tuple[str, list[int], bytearray | list[bytes]]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@dataclasses.dataclass(frozen=True, kw_only=True)
class CustomOp:
    """An operator that is computed by its own code. Its outputs have the types that the file gives them."""

    shapes: ShapeFunction
    """Gives a list with the shape of each output. After a size of -1 it is called in each run, with all `data`."""
    kernel: Kernel
    """Takes an array for each input, or `None` for one left out. Returns an array, or a list or tuple of them."""

    def __post_init__(self) -> None:
        _expect_callable(shapes=self.shapes, kernel=self.kernel)


OpParser = Callable[[Operator], Model | CustomOp]
_Parser = TypeVar("_Parser", bound=OpParser)


@dataclasses.dataclass(frozen=True)
class Partition:
    """Consecutive operators that a backend has claimed, with their real shapes. Its numbers are places in `tensors`."""

    @dataclasses.dataclass(frozen=True)
    class Node:
        op: Operator
        subgraph: int
        index: int
        inputs: tuple[int, ...]
        """-1 is an optional input that was left out."""
        outputs: tuple[int, ...]

    tensors: tuple[Tensor, ...]
    nodes: tuple[Node, ...]
    inputs: tuple[int, ...]
    """The kernel's arguments: what the nodes read from elsewhere, bar constants."""
    outputs: tuple[int, ...]
    """The kernel's results: what is read elsewhere."""


def _expect_callable(**functions: object) -> None:
    for name, function in functions.items():
        if not callable(function):
            raise TypeError(f"`{name}` must be a function, not {function!r}")


def _encoded(name: str) -> bytes:
    if not isinstance(name, str):
        raise TypeError(f"an operator's name must be a str, as in @litho.register_op_parser('Name'), not {name!r}")
    return encode(name)


def _utf8(message: str) -> str:
    return message.encode(errors="backslashreplace").decode()


def _reported(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Turns an exception into a line for Litho's message, with the last place in the user's code that it passed."""

    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        try:
            return function(*args, **kwargs)
        except (_native.UnsupportedError, _native.ExtensionError) as error:
            raise type(error)(_utf8(str(error))) from None
        except Exception as error:
            places = [
                f" ({os.path.basename(frame.f_code.co_filename)}, line {line})"
                for frame, line in traceback.walk_tb(error.__traceback__)
                if frame.f_globals.get("__package__") != __package__
            ]
            raise _native.ExtensionError(_utf8(f"{type(error).__name__}: {error}{''.join(places[-1:])}")) from None

    return call


def _checked_result(result: object, position: int, dtype: str, shape: list[int]) -> Array:
    if not isinstance(result, np.ndarray | np.generic):
        raise _native.ExtensionError(f"result {position} is a {type(result).__name__}, and must be a NumPy array")
    if not accepts(dtype, result.dtype) or list(result.shape) != shape:
        raise _native.ExtensionError(
            f"result {position} is {result.dtype}{list(result.shape)}, and must be {dtype}{shape}"
        )
    return np.ascontiguousarray(result)


def _native_kernel(kernel: Kernel, inputs: Sequence[Tensor | None], outputs: Sequence[Tensor]) -> object:
    @_reported
    def run(arguments: list[_Elements], shapes: list[list[int]]) -> list[Array]:
        given = kernel(*(tensor and to_array(*elements) for tensor, elements in zip(inputs, arguments, strict=True)))
        results = given if isinstance(given, list | tuple) else [given]
        if len(results) != len(outputs):
            raise _native.ExtensionError(f"it gave {len(results)} results for {len(outputs)} outputs")
        return [_checked_result(result, i, outputs[i].dtype, shapes[i]) for i, result in enumerate(results)]

    return run


def _native_shapes(shapes: ShapeFunction) -> object:
    @_reported
    def infer(fields: _Fields) -> list[tuple[int, ...]]:
        given = shapes(operator_from_native(*fields))
        listed = list(given) if isinstance(given, Iterable) else [given]
        if not all(isinstance(shape, Iterable) for shape in listed):
            raise _native.ExtensionError(f"it must give a list with a shape for each output, not {given!r}")
        return [integers(shape, "the sizes of a shape") for shape in listed]

    return infer


@_reported
def _parse(parser: OpParser, fields: _Fields) -> object:
    op = operator_from_native(*fields)
    meaning = parser(op)
    if isinstance(meaning, Model):
        return meaning._native
    if isinstance(meaning, CustomOp):
        return _native_shapes(meaning.shapes), _native_kernel(meaning.kernel, op.inputs, op.outputs)
    raise _native.ExtensionError(f"it must give a litho.Model or a litho.CustomOp, not {meaning!r}")


def register_op_parser(name: str) -> Callable[[_Parser], _Parser]:
    """A decorator that makes a function the meaning of every operator of that name, in whatever is built from now on.

    The function takes an `Operator` with the real shapes of its inputs. It returns a `CustomOp`, or the operator's
    expansion: a model from `GraphBuilder` whose inputs are those of the operator that are not constants. It raises
    `UnsupportedError` for a use that it does not cover. It takes the place of an earlier parser, and of Litho's own.
    """
    encoded = _encoded(name)

    def register(parser: _Parser) -> _Parser:
        _expect_callable(parser=parser)
        _native.register_op_parser(encoded, functools.partial(_parse, parser))
        return parser

    return register


def get_op_parser(name: str) -> OpParser | None:
    """The function that `register_op_parser` was given for the name, if any."""
    registered = _native.get_op_parser(_encoded(name))
    return None if registered is None else registered.args[0]


def unregister_op_parser(name: str) -> None:
    """Forgets the name's parser, if it has one."""
    _native.unregister_op_parser(_encoded(name))


def _partition(described: list[_Fields], inputs: list[int], outputs: list[int]) -> Partition:
    nodes = tuple(
        Partition.Node(operator_from_native(*fields), subgraph, index, tuple(reads), tuple(writes))
        for fields, subgraph, index, reads, writes in described
    )
    tensors: dict[int, Tensor] = {}
    for node in nodes:
        for place, tensor in zip(node.inputs + node.outputs, node.op.inputs + node.op.outputs, strict=True):
            if tensor is not None:
                tensors.setdefault(place, tensor)
    return Partition(tuple(tensors[place] for place in range(len(tensors))), nodes, tuple(inputs), tuple(outputs))


def register_backend(
    name: str,
    *,
    refusal: Callable[[Operator], str | None],
    build: Callable[[Partition], Kernel],
    shapes: ShapeFunction | None = None,
    description: str = "",
    unavailable: str = "",
    capabilities: Capabilities | None = None,
) -> None:
    """Makes a backend known to interpreters and targets that are made from now on, in place of one of its name.

    Args:
        name: ASCII letters, digits, '-' and '_', and not that of one of Litho's own.
        refusal: Says why it does not run an operator, or claims it with `None`.
        build: Makes a kernel from the partition's inputs to its outputs. If it raises, the operators go to the
            next backend, with a warning.
        shapes: For a claimed operator that Litho lacks. Without it, that runs only at the shapes in the file.
        description: For `backends()`, as are the next two.
        unavailable: Why it cannot run on this machine. An interpreter then passes over it, with a warning.
        capabilities: By default none.
    """
    _expect_callable(refusal=refusal, build=build, **({} if shapes is None else {"shapes": shapes}))

    @_reported
    def ask(fields: _Fields) -> str:
        reason = refusal(operator_from_native(*fields))
        if not isinstance(reason, str | None):
            raise _native.ExtensionError(f"`refusal` must give a reason, or None to claim, not {reason!r}")
        return _utf8(reason or "")

    @_reported
    def make(nodes: list[_Fields], inputs: list[int], outputs: list[int]) -> object:
        partition = _partition(nodes, inputs, outputs)
        kernel = build(partition)
        if not callable(kernel):
            raise _native.ExtensionError(f"it must give a kernel, not {kernel!r}")
        return _native_kernel(kernel, [partition.tensors[i] for i in inputs], [partition.tensors[i] for i in outputs])

    flags = _native.Capabilities(*map(bool, dataclasses.astuple(capabilities or Capabilities())))
    info = _native.BackendInfo(name, description, unavailable, flags)
    with as_value_error():
        _native.register_backend(info, ask, make, shapes and _native_shapes(shapes))


def unregister_backend(name: str) -> None:
    """Forgets the backend of that name, if there is one. Litho's own cannot be."""
    with as_value_error():
        _native.unregister_backend(name)
