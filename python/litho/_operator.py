"""Tensors and operators apart from any file, as people write them."""

import dataclasses
import difflib
import functools
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from litho import _native
from litho._tensors import PACKED_BITS, Array, decode_constant, encode_constant, numpy_dtype, text

Option = int | float | str | bytes | tuple[int, ...] | tuple[float, ...]

DTYPES = _native.dtype_names


def encode(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def dtype_name(dtype: DTypeLike) -> str:
    """The file's name for a type that is given by name or as NumPy's."""
    if not isinstance(dtype, str):
        found = np.dtype(dtype)
        dtype = "string" if found.kind in "SUO" else found.name
    if dtype.lower() not in DTYPES:
        close = difflib.get_close_matches(dtype.lower(), DTYPES, 1)
        raise ValueError(f"there is no element type {dtype!r}" + (f"; did you mean {close[0]!r}?" if close else ""))
    return dtype.lower()


def integers(values: Iterable[int], what: str, bits: int = 64) -> tuple[int, ...]:
    try:
        result = tuple(map(operator.index, values))
    except TypeError:
        raise TypeError(f"{what} must be integers, not {values!r}") from None
    if not all(-(1 << bits - 1) <= value < 1 << bits - 1 for value in result):
        raise ValueError(f"{what} must fit in {bits} bits, unlike {values!r}")
    return result


def _usual_dtype(data: ArrayLike) -> str:
    """An array has its own type, and Python's numbers mean the format's usual ones."""
    dtype = np.asarray(data).dtype
    if isinstance(data, np.ndarray | np.generic):
        return dtype_name(dtype)
    if np.size(data) == 0:  # Such as the shape of a scalar.
        return "int32"
    return {"i": "int32", "f": "float32", "c": "complex64"}.get(dtype.kind) or dtype_name(dtype)


def _elements(data: ArrayLike, dtype: str) -> Array:
    """A read-only copy. Reals may be rounded to a narrower float, but no integer may change."""
    if dtype == "string":
        array = np.array(data, object)
    else:
        given = np.asarray(data)
        with np.errstate(invalid="ignore"):
            array = given.astype(numpy_dtype(dtype), order="C")
        if dtype.startswith("float8"):
            if given.dtype.name not in (dtype, "int8", "uint8"):
                raise ValueError(f"the data of a {dtype} tensor must be of that type, or its bytes, not {given.dtype}")
            array = given.copy().view(array.dtype)
        elif array.dtype.kind in "iub":
            spare = 8 - PACKED_BITS.get(dtype, 8)
            if (changed := (array << spare >> spare if spare else array) != given).any():
                raise ValueError(f"the data has {given[changed].flat[0]}, which is no {dtype}")
    array.flags.writeable = False
    return array


@dataclasses.dataclass(frozen=True, init=False, eq=False)
class Tensor:
    """What a file says of a tensor: `Tensor("int8", [1, 16], scale=0.5)`, or for a constant `Tensor(data=array)`."""

    dtype: str
    shape: tuple[int, ...]
    scale: float | tuple[float, ...] | None
    zero_point: int | tuple[int, ...]
    axis: int
    name: str
    shape_signature: tuple[int, ...]
    data: Array | None = dataclasses.field(repr=False)
    is_constant: bool
    is_variable: bool

    def __init__(
        self,
        dtype: DTypeLike | None = None,
        shape: Iterable[int] | None = None,
        *,
        scale: ArrayLike | None = None,
        zero_point: ArrayLike = 0,
        axis: int = 0,
        name: str = "",
        shape_signature: Iterable[int] | None = None,
        data: ArrayLike | None = None,
        is_constant: bool = False,
        is_variable: bool = False,
    ) -> None:
        """Describes a tensor.

        Args:
            dtype: A name, such as "int4", or a NumPy type. By default that of `data`.
            shape: -1 is a size that is left open. By default that of `data`.
            scale: real = scale * (stored - zero_point). A sequence has one for each index along `axis`.
            zero_point: One, or one for each scale.
            axis: The axis that a sequence of scales runs along.
            name: Its name in the file.
            shape_signature: `shape`, with -1 for each size that may change.
            data: The stored elements of a constant. They are copied.
            is_constant: Says so without `data`, which a support query seldom needs.
            is_variable: It keeps its value from one run to the next.
        """
        if data is not None:
            dtype = _usual_dtype(data) if dtype is None else dtype
            data = _elements(data, dtype_name(dtype))
            shape = data.shape if shape is None else integers(shape, "the sizes of a shape")
            if shape != data.shape:
                raise ValueError(f"the shape is {list(shape)}, but the data has the shape {list(data.shape)}")
        if dtype is None or shape is None:
            raise TypeError("a tensor needs a `dtype` and a `shape`, or `data`")
        shape = integers(shape, "the sizes of a shape")
        scales = () if scale is None else tuple(np.asarray(scale, np.float32).ravel().tolist())
        zero_points = integers(np.ravel(zero_point).tolist(), "zero points")
        if any(zero_points) and not scales:
            raise ValueError("a tensor with a `zero_point` needs a `scale`")
        vars(self).update(
            dtype=dtype_name(dtype),
            shape=shape,
            scale=scales[0] if len(scales) == 1 else scales or None,
            zero_point=zero_points if len(zero_points) > 1 else sum(zero_points),
            axis=integers([axis], "axes", 32)[0],
            name=str(name),
            shape_signature=shape if shape_signature is None else integers(shape_signature, "the sizes of a shape"),
            data=data,
            is_constant=bool(is_constant or (data is not None and not is_variable)),
            is_variable=bool(is_variable),
        )

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Tensor) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return (*(getattr(self, field.name) for field in dataclasses.fields(self) if field.repr), self._stored)

    # What C++ reads, beside the fields.

    @property
    def _scales(self) -> list[float]:
        return [] if self.scale is None else np.ravel(self.scale).tolist()

    @property
    def _zero_points(self) -> list[int]:
        return [] if self.scale is None else np.ravel(self.zero_point).tolist()

    @functools.cached_property
    def _stored(self) -> bytes:
        return b"" if self.data is None else encode_constant(self.dtype, self.data)


def _option(name: str, value: Any) -> Option:
    if isinstance(value, str | bytes):
        return value
    if isinstance(value, type | np.dtype):
        return dtype_name(value).upper()
    array = np.asarray(value)
    if array.ndim > 1 or array.dtype.kind not in "biuf":
        raise TypeError(f"the option {name!r} must be a number, a string or a flat list of numbers, not {value!r}")
    items = array.ravel().tolist()
    numbers = tuple(items) if array.dtype.kind == "f" else integers(map(int, items), f"the option {name!r}")
    return numbers if array.ndim else numbers[0]


def as_tensor(value: "Tensor | ArrayLike") -> Tensor:
    return value if isinstance(value, Tensor) else Tensor(data=value)


def _described(tensors: "Tensor | Iterable[Tensor]", what: str) -> tuple[Tensor, ...]:
    result = (tensors,) if isinstance(tensors, Tensor) else tuple(tensors)
    if not all(isinstance(tensor, Tensor) for tensor in result):
        raise TypeError(f"`{what}` must be tensors, such as litho.Tensor('float32', [1, 8]), not {tensors!r}")
    return result


@dataclasses.dataclass(frozen=True, init=False)
class Operator:
    """A file operator apart from any file: what a support query asks about, and what an extension is shown."""

    name: str
    inputs: tuple[Tensor | None, ...]
    outputs: tuple[Tensor, ...]
    options: dict[str, Option] = dataclasses.field(hash=False)
    is_custom: bool
    custom_options: bytes
    intermediates: tuple[Tensor, ...]

    def __init__(
        self,
        name: str,
        inputs: "Tensor | Sequence[Tensor | ArrayLike | None]",
        outputs: Tensor | Sequence[Tensor],
        options: Mapping[str, Any] | None = None,
        *,
        is_custom: bool = False,
        custom_options: bytes = b"",
        intermediates: Sequence[Tensor] = (),
        **more_options: Any,
    ) -> None:
        """Describes an operator, as in `Operator("ADD", [x, x], x, fused_activation_function="RELU")`.

        Args:
            name: A builtin's name in the format, or a custom operator's own.
            inputs: `None` is an optional one left out, and an array, a list or a number is a constant.
            outputs: One tensor, or several.
            options: By the format's names, as are the members of enumerations.
            is_custom: Whether it is a custom operator.
            custom_options: A custom operator's options as the file stores them.
            intermediates: They carry the scales of the gates of a quantised LSTM.
            **more_options: As `options`.
        """
        if not isinstance(name, str):
            raise TypeError(f"an operator's name must be a str, not {name!r}")
        operands = [inputs] if isinstance(inputs, Tensor | np.ndarray) else inputs
        vars(self).update(
            name=name,
            inputs=tuple(None if value is None else as_tensor(value) for value in operands),
            outputs=_described(outputs, "outputs"),
            options={key: _option(key, value) for key, value in {**(options or {}), **more_options}.items()},
            is_custom=bool(is_custom),
            custom_options=bytes(memoryview(custom_options)),
            intermediates=_described(intermediates, "intermediates"),
        )


def tensor_from_native(info: _native.TensorInfo) -> Tensor:
    stored = info.read()
    data = decode_constant(info, stored) if stored else None
    return Tensor(
        info.dtype,
        info.shape,
        scale=info.scales,
        zero_point=info.zero_points,
        axis=info.quantized_axis,
        name=text(info.name),
        shape_signature=info.shape_signature or None,
        data=data if data is not None and list(data.shape) == info.shape else None,  # A sparse one has not all.
        is_constant=info.is_constant,
        is_variable=info.is_variable,
    )


def _text_if_valid(value: Option) -> Option:
    try:
        return value.decode() if isinstance(value, bytes) else value
    except UnicodeDecodeError:
        return value


def operator_from_native(
    name: bytes,
    inputs: list[_native.TensorInfo | None],
    outputs: list[_native.TensorInfo],
    options: dict[bytes, Option],
    is_custom: bool,
    custom_options: bytes,
    intermediates: list[_native.TensorInfo],
) -> Operator:
    named = {text(key): _text_if_valid(value) for key, value in options.items()}
    return Operator(
        text(name),
        [None if info is None else tensor_from_native(info) for info in inputs],
        list(map(tensor_from_native, outputs)),
        named,
        is_custom=is_custom,
        custom_options=custom_options,
        intermediates=list(map(tensor_from_native, intermediates)),
    )
