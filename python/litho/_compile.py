"""A model as a C library."""

import dataclasses
import operator
import os
import typing
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, SupportsIndex

from litho import _native
from litho._model import Content, Model, Path, as_value_error, open_model
from litho._operator import Tensor, integers
from litho._subgraph import find_tensors
from litho._tensors import text

Use = Literal["tensor", "scratch", "state", "constant"]


@dataclasses.dataclass(frozen=True)
class MemoryMap:
    """Where a compiled model keeps everything. It has the fields of the C++ struct in `litho/compile.h`."""

    @dataclasses.dataclass(frozen=True)
    class Bank:
        name: str
        section: str
        is_writable: bool
        capacity: int | None
        used_bytes: int

    @dataclasses.dataclass(frozen=True)
    class Layer:
        subgraph: int
        operators: tuple[int, ...]
        kernel: str
        live_bytes: int

    @dataclasses.dataclass(frozen=True)
    class Block:
        use: Use
        name: str
        subgraph: int
        tensor: int
        bank: int
        offset: int
        bytes: int
        first_layer: int
        last_layer: int

    banks: tuple[Bank, ...]
    layers: tuple[Layer, ...]
    blocks: tuple[Block, ...]
    peak_layer: int
    scratch_bytes: int
    state_bytes: int
    ram_bytes: int
    constant_bytes: int


@dataclasses.dataclass(frozen=True)
class CompiledModel:
    """A C99 library. `files` has the text of each file, by its relative path."""

    @dataclasses.dataclass(frozen=True)
    class Port:
        """An input or an output. `tensor` is its index, and the rest is as in a `Tensor`."""

        name: str
        tensor: int
        dtype: str
        shape: tuple[int, ...]
        scale: float | tuple[float, ...] | None
        zero_point: int | tuple[int, ...]
        axis: int

    files: dict[str, str] = dataclasses.field(hash=False, repr=False)
    subgraph: int
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    memory: MemoryMap


def _plain(fields: Sequence[Any]) -> list[Any]:
    return [os.fsdecode(x) if isinstance(x, bytes) else tuple(x) if isinstance(x, list) else x for x in fields]


def _port(
    name: bytes, index: int, dtype: str, shape: list[int], scales: list[float], zero_points: list[int], axis: int
) -> CompiledModel.Port:
    tensor = Tensor(dtype, shape, scale=scales, zero_point=zero_points, axis=axis)
    return CompiledModel.Port(os.fsdecode(name), index, dtype, tensor.shape, tensor.scale, tensor.zero_point, axis)


def _memory_map(banks: list[Any], layers: list[Any], blocks: list[Any], *totals: int) -> MemoryMap:
    return MemoryMap(
        tuple(MemoryMap.Bank(*bank) for bank in banks),
        tuple(MemoryMap.Layer(*_plain(layer)) for layer in layers),
        tuple(MemoryMap.Block(typing.get_args(Use)[use], *_plain(rest)) for use, *rest in blocks),
        *totals,
    )


def _entry_point(model: _native.Model, signature: str | None) -> tuple[bytes, _native.SubgraphInfo, list[_native.Port]]:
    if signature is None:
        return b"", model.subgraphs[0], []
    by_key = {text(each.key): each for each in model.signatures}
    if signature not in by_key:
        raise ValueError(f"the model has no signature {signature!r}, only {list(by_key)}")
    found = by_key[signature]
    return found.key, model.subgraphs[found.subgraph], found.inputs


def _shapes_by_position(
    shapes: Mapping[Any, Sequence[int]], entry_point: _native.SubgraphInfo, ports: list[_native.Port]
) -> dict[int, tuple[int, ...]]:
    """An input has the name that its `Port` will."""
    tensors, in_signature = entry_point.tensors, {port.tensor: port.name for port in ports}
    names = [text(in_signature.get(index, tensors[index].name)) for index in entry_point.inputs]

    def position(key: object) -> int:
        if isinstance(key, str) and names.count(key) == 1:
            return names.index(key)
        if isinstance(key, SupportsIndex) and 0 <= operator.index(key) < len(names):
            return operator.index(key)
        raise ValueError(f"`input_shapes`: {key!r} is not the position or the name of one input: they are {names}")

    return {position(key): integers(shape, "the sizes of a shape") for key, shape in shapes.items()}


def compile(
    model: Path | Content | Model,
    *,
    prefix: str = "model",
    signature: str | None = None,
    input_shapes: Mapping[int, Sequence[int]] | Mapping[str, Sequence[int]] | None = None,
    rounding: Literal["litert", "micro"] = "litert",
    keep_tensors: Iterable[int | str] = (),
    configuration: Path | None = None,
    max_ram: int | None = None,
    max_flash: int | None = None,
    packages: Sequence[str] = (),
) -> CompiledModel:
    """What `litho compile` would write, in memory.

    Args:
        model: A path, the bytes of a file, or a `Model`.
        prefix: A C identifier that starts the name of every file, function and macro.
        signature: The key of the entry point. The default is the main subgraph.
        input_shapes: By the inputs' positions or names. An input with an open size other than its batch needs one.
        rounding: Whose quantised arithmetic to follow.
        keep_tensors: Inner tensors of the entry point, by index or name, that become further outputs.
        configuration: A TOML file of banks, placements and custom operators.
        max_ram: A limit on `MemoryMap.ram_bytes`.
        max_flash: A limit on `MemoryMap.constant_bytes`.
        packages: Build systems to write glue for: "cmake", "make", "zephyr" or "cmsis-pack".

    Raises:
        UnsupportedError: With every operator that it cannot compile.
        BudgetError: The model does not fit.
        ValueError: The model, an argument or the configuration is invalid.
    """
    if rounding not in _native.Rounding.__members__:
        raise ValueError(f'`rounding` must be "litert" or "micro", not {rounding!r}')
    for name, budget in {"max_ram": max_ram, "max_flash": max_flash}.items():
        if budget is not None and not (isinstance(budget, SupportsIndex) and 0 <= budget < 2**64):
            raise ValueError(f"`{name}` must be a whole number of bytes, and cannot be negative: it is {budget!r}")
    with as_value_error():
        opened = open_model(model)
        key, entry_point, ports = _entry_point(opened, signature)
        files, subgraph, inputs, outputs, memory = _native.compile(
            opened,
            os.fsencode(prefix),
            key,
            _shapes_by_position(input_shapes or {}, entry_point, ports),
            _native.Rounding[rounding],
            find_tensors(entry_point, keep_tensors),
            os.fsencode(configuration or ""),
            max_ram,
            max_flash,
            list(packages),
        )
    return CompiledModel(
        files,
        subgraph,
        tuple(_port(*port) for port in inputs),
        tuple(_port(*port) for port in outputs),
        _memory_map(*memory),
    )
