"""Makes models out of file operators."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from litho import _native
from litho._model import Model, as_value_error
from litho._operator import Operator, Tensor, as_tensor

_OMITTED = -1


@dataclasses.dataclass(frozen=True)
class Value:
    """A tensor in a `GraphBuilder`."""

    _builder: _native.GraphBuilder = dataclasses.field(repr=False)
    index: int
    """Its index in the model."""

    @property
    def tensor(self) -> Tensor:
        """Its type, shape and quantisation, whether stated or inferred."""
        return self._builder.tensor(self.index)


class _Result:
    """What a caller states of a result. `Tensor` checks the parts that there are."""

    def __init__(self, stated: "Tensor | DTypeLike | Mapping[str, Any]") -> None:
        if isinstance(stated, Tensor):
            tensor, has_dtype, has_shape = stated, True, True
        else:
            given: dict[str, Any] = dict(stated) if isinstance(stated, Mapping) else {"dtype": stated}
            if unknown := given.keys() - {"dtype", "shape", "scale", "zero_point", "axis", "name"}:
                raise TypeError(f"a result has a dtype, shape, scale, zero_point, axis and name, not {unknown.pop()!r}")
            dtype, shape = given.pop("dtype", None), given.pop("shape", None)
            has_dtype, has_shape = dtype is not None, shape is not None
            tensor = Tensor(dtype if has_dtype else "float32", shape if has_shape else (), **given)
        self.dtype = tensor.dtype if has_dtype else None
        self.shape = tensor.shape_signature if has_shape else None
        self.name, self.axis = tensor.name, tensor.axis
        self._scales, self._zero_points = tensor._scales, tensor._zero_points


class GraphBuilder:
    """Makes a model out of file operators.

    A mistake raises `ValueError` from the call that makes it, and an operator whose results Litho cannot infer,
    `UnsupportedError`. The builder can go on after either.
    """

    def __init__(self) -> None:
        self._native = _native.GraphBuilder()
        self._subgraphs: dict[Model, int] = {}

    def add_tensor(self, tensor: Tensor | ArrayLike) -> Value:
        """Adds a constant if it has data, a variable if it `is_variable`, and otherwise the model's next input."""
        with as_value_error():
            return Value(self._native, self._native.add_tensor(as_tensor(tensor)))

    def input(self, dtype: DTypeLike, shape: Iterable[int], **details: Any) -> Value:
        """Short for `add_tensor(Tensor(dtype, shape, **details))`."""
        return self.add_tensor(Tensor(dtype, shape, **details))

    def add(
        self,
        operator: str,
        /,
        *inputs: Value | Tensor | ArrayLike | None,
        out: Any = None,
        is_custom: bool = False,
        custom_options: bytes = b"",
        intermediates: Sequence[Tensor] = (),
        **options: Any,
    ) -> Any:
        """Adds an operator. Returns its output if it has exactly one, and otherwise a tuple of them.

        Args:
            operator: A builtin's name in the format, or a custom operator's own.
            *inputs: `None` is an optional one left out. An array, a list or a number is a constant, as is a `Tensor`
                with data. A `Tensor` may also be a variable.
            out: What is not to be inferred of the result: a type, a `Tensor`, or a dict of some of its arguments,
                such as `{"scale": 0.5}`. A list has one for each result, and then a tuple is returned.
            is_custom: Whether it is a custom operator.
            custom_options: A custom operator's options as bytes. By default, `options` as a FlexBuffer map.
            intermediates: They carry the scales of the gates of a quantised LSTM.
            **options: By the format's names, as are the members of enumerations. A subgraph is a `Model`.
        """
        is_list = isinstance(out, list | tuple)
        results = [_Result(item) for item in (out if is_list else [] if out is None else [out])]
        with as_value_error():
            op = Operator(
                operator,
                [],
                [],
                {name: self._option(value) for name, value in options.items()},
                is_custom=is_custom,
                custom_options=custom_options,
                intermediates=intermediates,
            )
            indices = self._native.add(op, [self._operand(value) for value in inputs], results)
        outputs = tuple(Value(self._native, index) for index in indices)
        return outputs[0] if len(outputs) == 1 and not is_list else outputs

    def build(self, *outputs: Value) -> Model:
        """The model that gives these outputs. `bytes(model)` is its .tflite file."""
        with as_value_error():
            return Model(self._native.build([self._index(value) for value in outputs]))

    def _index(self, value: Value) -> int:
        if not isinstance(value, Value):
            raise TypeError(f"an output must be a value that this builder gave, not {type(value).__name__}")
        if value._builder is not self._native:
            raise ValueError(f"the tensor {value.tensor.name!r} belongs to another builder")
        return value.index

    def _operand(self, value: Value | Tensor | ArrayLike | None) -> int:
        if value is None:
            return _OMITTED
        if isinstance(value, Value):
            return self._index(value)
        if isinstance(value, list | tuple) and any(isinstance(item, Value | Tensor) for item in value):
            raise TypeError("give each input as an argument of its own, not in a list")
        if isinstance(value, Tensor) and not (value.is_constant or value.is_variable):
            raise ValueError("a `Tensor` without data is an input of the model: add it first, with `add_tensor`")
        return self.add_tensor(value).index

    def _option(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self._option(item) for item in value]
        if isinstance(value, Model) and value not in self._subgraphs:
            self._subgraphs[value] = self._native.add_subgraph(value._native)
        return self._subgraphs[value] if isinstance(value, Model) else value
