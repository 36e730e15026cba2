"""The short way: a model as a function of arrays."""

import copy
import dataclasses
import os
import threading
import weakref
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from litho import _native, _pickles
from litho._interpreter import Interpreter
from litho._model import Content, Model, Path
from litho._operator import Tensor, tensor_from_native
from litho._subgraph import EntryPoint, Signature
from litho._tensors import Array, accepts, numpy_dtype


def _described(indices: list[int], entry: EntryPoint, ports: dict[str, int]) -> tuple[Tensor, ...]:
    names = {index: name for name, index in ports.items()}
    tensors = [tensor_from_native(entry.tensors[index]) for index in indices]
    return tuple(
        dataclasses.replace(tensor, name=names.get(index, tensor.name))
        for index, tensor in zip(indices, tensors, strict=True)
    )


def _position(name: str, names: Sequence[str], what: str) -> int:
    if names.count(name) != 1:
        raise KeyError(f"{'more than one' if name in names else 'no'} {what} is named {name!r}: they are {list(names)}")
    return names.index(name)


def _converted(value: ArrayLike, tensor: Tensor) -> Array:
    """Reals may be rounded to a narrower float, and integers may change their type but not their value."""
    array = np.asarray(value)
    if tensor.shape and array.ndim != len(tensor.shape):  # A file may give no shape at all.
        raise ValueError(
            f"the input {tensor.name!r} has the shape {list(tensor.shape_signature)}, "
            f"and {list(array.shape)} has another number of axes"
        )
    if accepts(tensor.dtype, array.dtype):
        return array
    wanted, given = numpy_dtype(tensor.dtype), array.dtype.kind
    is_array = isinstance(value, np.ndarray | np.generic)
    if wanted.kind in "iu" and given in "iu" and not tensor.dtype.startswith("float8"):
        converted = array.astype(wanted)
        if (changed := converted != array).any():
            raise ValueError(
                f"the input {tensor.name!r} takes {tensor.dtype}, in which {array[changed][0]} does not fit"
            )
        return converted
    # An array of integers for a float input is most often a picture that has yet to be scaled.
    kinds = {"f": "f", "V": "f", "c": "fc"}.get(wanted.kind)
    if kinds and given in kinds + ("" if is_array else "iu"):
        return array.astype(wanted)
    hint = f": its scale is {tensor.scale} and its zero point {tensor.zero_point}" if tensor.scale else ""
    raise ValueError(f"the input {tensor.name!r} takes {tensor.dtype}, not {array.dtype}{hint}")


class Outputs(tuple[Array, ...]):
    """The results of a model that has several: a tuple that may also be indexed by name."""

    names: tuple[str, ...]

    def __getitem__(self, key: SupportsIndex | slice | str) -> Any:
        return super().__getitem__(_position(key, self.names, "output") if isinstance(key, str) else key)


class LoadedModel:
    """A model to call with arrays. `litho.load` makes one. Threads may share it, and take turns."""

    inputs: tuple[Tensor, ...]
    """In the file's order, with the names that the signature gives them, or else their own."""
    outputs: tuple[Tensor, ...]
    """As `inputs`, and then those of `keep_tensors`."""

    def __init__(self, model: Path | Content | Model, *, signature: str | None = None, **options: Any) -> None:
        """As `litho.load`."""
        interpreter = Interpreter(model_content=Model(model), **options)
        if signature is None:
            of_main = (found for found in interpreter._signatures.values() if found.entry is interpreter._main)
            entry, input_ports, output_ports = next(of_main, Signature(interpreter._main, {}, {}))
        else:
            entry, input_ports, output_ports = interpreter._signature(signature)
        kept = interpreter._options["keep_tensors"]
        if kept and entry is not interpreter._main:
            raise ValueError(f"only the main subgraph's tensors can be kept, and {signature!r} runs another")
        self._results = entry.outputs + [index for index in dict.fromkeys(kept) if index not in entry.outputs]
        self.inputs = _described(entry.inputs, entry, input_ports)
        self.outputs = _described(self._results, entry, output_ports)
        self._state = _pickles.versioned(model=interpreter._model, signature=signature, options=interpreter._options)
        self._input_names = tuple(tensor.name for tensor in self.inputs)
        self._output_names = tuple(tensor.name for tensor in self.outputs)
        self._entry: EntryPoint | None = entry
        self._lock = threading.RLock()
        _loaded.add(self)

    def __call__(self, /, *by_position: ArrayLike, **by_name: ArrayLike) -> Any:
        """Runs the model, resized to fit its inputs. Returns its output if it has exactly one, and else `Outputs`.

        Raises:
            TypeError: An input is missing, unknown or given twice.
            ValueError: An input has a type or a shape that the model cannot take.
            UnsupportedError: The backends cannot run some operators.
        """
        arrays = list(map(_converted, self._in_order(by_position, by_name), self.inputs))
        with self._lock:
            entry = self._opened()
            inputs = dict(zip(entry.inputs, arrays, strict=True))
            try:
                entry.fit(inputs)
            except RuntimeError as error:
                self._blame_shapes(arrays, error)
                raise
            entry.run(inputs)
            results = [entry.read(index) for index in self._results]
        if len(results) == 1:
            return results[0]
        outputs = Outputs(results)
        outputs.names = self._output_names
        return outputs

    def reset_state(self) -> None:
        """Returns variables and recurrent state to what they were before the first call."""
        with self._lock:
            self._opened().session.reset_state()

    def __repr__(self) -> str:
        def listed(tensors: tuple[Tensor, ...]) -> str:
            return ", ".join(f"{tensor.name!r}: {tensor.dtype}{list(tensor.shape_signature)}" for tensor in tensors)

        return f"<litho.LoadedModel ({listed(self.inputs)}) -> ({listed(self.outputs)})>"

    def __getstate__(self) -> _pickles.State:
        return self._state

    def __setstate__(self, state: _pickles.State) -> None:
        _pickles.expect_version(state)
        LoadedModel.__init__(self, state["model"], signature=state["signature"], **state["options"])

    def _in_order(self, by_position: tuple[ArrayLike, ...], by_name: dict[str, ArrayLike]) -> list[ArrayLike]:
        names, given = self._input_names, dict(enumerate(by_position))
        if len(given) > len(names):
            raise TypeError(f"the model takes the inputs {list(names)}, and was given {len(given)}")
        for name, value in by_name.items():
            try:
                position = _position(name, names, "input")
            except KeyError as error:
                raise TypeError(*error.args) from None
            if position in given:
                raise TypeError(f"the input {name!r} was given both by position and by name")
            given[position] = value
        if len(given) < len(names):
            raise TypeError(f"these inputs are missing: {[name for at, name in enumerate(names) if at not in given]}")
        return [given[position] for position in range(len(names))]

    def _blame_shapes(self, arrays: list[Array], error: RuntimeError) -> None:
        changes = [
            f"{tensor.name!r} from {list(tensor.shape_signature)} to {list(array.shape)}"
            for tensor, array in zip(self.inputs, arrays, strict=True)
            if tensor.shape != array.shape
        ]
        if changes and not isinstance(error, _native.UnsupportedError):
            raise ValueError(f"cannot resize {' and '.join(changes)}: {error}") from None

    def _opened(self) -> EntryPoint:
        if self._entry is None:
            self._entry = copy.copy(self)._opened()
        return self._entry


_loaded: weakref.WeakSet[LoadedModel] = weakref.WeakSet()


def _drop_interrupted_calls() -> None:
    """A call that another thread was making at a fork never ends in the child, so there the model starts afresh."""
    for model in _loaded:
        if model._lock.acquire(blocking=False):
            model._lock.release()
        else:
            model._lock, model._entry = threading.RLock(), None


os.register_at_fork(after_in_child=_drop_interrupted_calls)


def load(model: Path | Content | Model, *, signature: str | None = None, **options: Any) -> LoadedModel:
    """Opens a model, to be called with arrays by position or by name: `scores = litho.load(path)(image)`.

    Args:
        model: A path, the bytes of a file, or a `Model`.
        signature: The key of the entry point. The default is the main subgraph.
        **options: Those of `Interpreter`, such as `num_threads`, `backends` and `rounding`. Tensors in
            `keep_tensors` become further outputs.

    Raises:
        ValueError: The model is missing or malformed, or an argument is invalid.
    """
    return LoadedModel(model, signature=signature, **options)
