"""One subgraph's tensors, addressed by their indices in the file."""

import operator
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from litho import _native, _tensors
from litho._tensors import Array, Details


class Subgraph:
    """Keeps LiteRT's order of calls: resize, allocate, write, invoke, read."""

    def __init__(self, info: _native.SubgraphInfo, session: _native.Session | None, kept: Sequence[int] | None) -> None:
        """`session` is None for a subgraph that is no entry point, and `kept` for any but the main one."""
        self.tensors = info.tensors
        self.inputs = info.inputs
        self.outputs = info.outputs
        self._session = session
        self._input_positions = {index: position for position, index in enumerate(self.inputs)}
        self._is_main = kept is not None
        self._results = {*self.outputs, *(kept or ())}
        self._input_shapes = {index: tuple(self.tensors[index].shape) for index in self.inputs}
        self._last_output_shapes: dict[int, Sequence[int]] = {}  # Stand from a resize to the next allocation.
        self._unallocated_inputs = set(self.inputs)
        self._allocated: _native.Session | None = None  # The session, while it is built for the input shapes.

    def details(self, index: int) -> Details:
        return _tensors.details(self.tensors[index], index, self._shape(index))

    def resize(self, index: int, shape: tuple[int, ...], strict: bool = False) -> None:
        if self._input_shapes.get(index) == shape:
            return
        if self._session is None or index not in self._input_positions:
            raise RuntimeError(f"cannot resize tensor {index}: the inputs are tensors {self.inputs}")
        if strict:
            allowed = self.details(index)["shape_signature"].tolist()
            if len(allowed) != len(shape) or any(a not in (-1, n) for a, n in zip(allowed, shape, strict=True)):
                raise RuntimeError(
                    f"cannot resize {self._describe(index)} to {list(shape)}: "
                    f"a strict resize changes only the sizes that are -1 in {allowed}"
                )
        self._last_output_shapes = {output: self._shape(output) for output in self._results}
        self._session.resize_input(self._input_positions[index], list(shape))
        self._input_shapes[index] = shape
        self._unallocated_inputs.add(index)
        self._allocated = None

    def allocate(self) -> None:
        if self._allocated is None and self._session is not None:
            self._session.prepare()
            self._unallocated_inputs.clear()
            self._allocated = self._session

    def write(self, index: int, value: ArrayLike) -> None:
        info = self._tensor(index)
        if self._session is None or index not in self._input_positions:
            raise ValueError(f"cannot set {self._describe(index)}: the inputs are tensors {self.inputs}")
        array, dtype, shape = np.asarray(value, order="C"), info.dtype, self._input_shapes[index]
        if not _tensors.accepts(dtype, array.dtype):
            raise ValueError(f"cannot set {self._describe(index)}: expected type {dtype}, got {array.dtype}")
        if array.shape != shape:
            raise ValueError(
                f"cannot set {self._describe(index)}: expected shape {list(shape)}, got {list(array.shape)}"
            )
        if dtype == "string":
            self._session.write_strings(self._input_positions[index], _tensors.encode_strings(array))
            return
        if index in self._unallocated_inputs:
            raise ValueError(f"cannot set {self._describe(index)}: call allocate_tensors() first")
        if bits := _tensors.PACKED_BITS.get(dtype):
            misfits = array[(array << (8 - bits)) >> (8 - bits) != array]
            if misfits.size:
                raise ValueError(f"cannot set {self._describe(index)}: {misfits[0]} does not fit in {dtype}")
        self._session.write_input(self._input_positions[index], array)

    def invoke(self) -> None:
        if self._allocated is None:
            raise RuntimeError("cannot invoke the model: call allocate_tensors() first")
        self._allocated.run()

    def read(self, index: int) -> Array:
        info = self._tensor(index)
        is_input = index in self._input_positions
        if self._allocated is not None:
            if is_input:
                return _tensors.to_array(*self._allocated.read_input(self._input_positions[index]))
            if index in self._results:
                dtype, shape, elements = self._allocated.read_tensor(index)
                if -1 in shape:
                    raise ValueError(f"cannot get {self._describe(index)}: its shape is unknown until invoke()")
                return _tensors.to_array(dtype, shape, elements)
        if stored := info.read():
            return _tensors.decode_constant(info, stored)
        if self._session is not None and (is_input or index in self._results):
            raise ValueError(f"cannot get {self._describe(index)}: call allocate_tensors() first")
        remedy = (
            f"open the model with keep_tensors=[{index}]" if self._is_main else "only the main subgraph's can be kept"
        )
        raise ValueError(f"cannot get {self._describe(index)}: it is an inner tensor; {remedy}")

    def _shape(self, index: int) -> Sequence[int]:
        if index in self._input_shapes:
            return self._input_shapes[index]
        if self._allocated is not None and index in self._results:
            shape = self._allocated.tensor_shape(index)
            if -1 not in shape:
                return shape
        return self._last_output_shapes.get(index, self.tensors[index].shape)

    def _tensor(self, index: int) -> _native.TensorInfo:
        if not 0 <= operator.index(index) < len(self.tensors):
            raise ValueError(f"tensor index {index} is out of range: there are {len(self.tensors)} tensors")
        return self.tensors[index]

    def _describe(self, index: int) -> str:
        return f"tensor {index} ({_tensors.text(self.tensors[index].name)!r})"
