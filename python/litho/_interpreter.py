"""The interface of `ai_edge_litert.interpreter`, on Litho."""

import operator
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from litho import _native, _pickles
from litho._delegates import NO_DELEGATES, OpResolverType
from litho._details import Details
from litho._model import Content, Model, Path, as_value_error
from litho._subgraph import EntryPoint, Signature, Subgraph, find_tensors
from litho._tensors import Array, text

_INT32_MAX = 2**31 - 1


def _open_model(path: Path | None, content: Content | Model | None) -> Model:
    if path and content:
        raise ValueError("give `model_path` or `model_content`, not both")
    if path:
        return Model(os.fsdecode(path))
    if content is None:
        raise ValueError("give `model_path` or `model_content`")
    return content if isinstance(content, Model) else Model(memoryview(content))


def _by_name(ports: list[_native.Port]) -> dict[str, int]:
    """Sorted by name, as LiteRT lists them."""
    return {text(port.name): port.tensor for port in sorted(ports, key=lambda port: port.name)}


def _preservable_tensors(subgraph: _native.SubgraphInfo) -> list[int]:
    """What operators write, if an array can hold it."""
    results = set(subgraph.results)
    return [
        index
        for index, tensor in enumerate(subgraph.tensors)
        if (index in results or tensor.is_variable) and tensor.dtype not in ("resource", "variant")
    ]


class SignatureRunner:
    """A named entry point of a model. `Interpreter.get_signature_runner` makes one."""

    def __init__(self, interpreter: "Interpreter | None" = None, signature_key: str | None = None) -> None:
        if interpreter is None or not signature_key:
            raise ValueError("a signature runner needs an `interpreter` and a `signature_key`")
        interpreter._signature(signature_key)
        self._interpreter, self._key = interpreter, signature_key

    def __call__(self, /, **inputs: ArrayLike) -> dict[str, Array]:
        """Runs the signature on inputs given by name, resized as needed, and returns its outputs by name."""
        entry, input_indices, output_indices = self._interpreter._signatures[self._key]
        if inputs.keys() != input_indices.keys():
            raise ValueError(f"the signature takes the inputs {list(input_indices)}, not {list(inputs)}")
        arrays = {input_indices[name]: np.asarray(value) for name, value in inputs.items()}
        entry.fit(arrays)
        entry.run(arrays)
        return {name: entry.read(index) for name, index in output_indices.items()}

    def get_input_details(self) -> dict[str, Details]:
        """The details of each input, by its name in the signature."""
        entry, indices, _ = self._interpreter._signatures[self._key]
        return {name: entry.details(index) for name, index in indices.items()}

    def get_output_details(self) -> dict[str, Details]:
        """The details of each output, by its name in the signature."""
        entry, _, indices = self._interpreter._signatures[self._key]
        return {name: entry.details(index) for name, index in indices.items()}

    def __getstate__(self) -> _pickles.State:
        return _pickles.versioned(interpreter=self._interpreter, key=self._key)

    def __setstate__(self, state: _pickles.State) -> None:
        _pickles.expect_version(state)
        self._interpreter, self._key = state["interpreter"], state["key"]


class Interpreter:
    """Runs a .tflite model, as LiteRT's class of this name does. One thread uses it at a time."""

    # This leaves in `vars` only what a subclass or an application adds, for a pickle to carry.
    __slots__ = ("__dict__", "__weakref__", "_main", "_model", "_options", "_signatures", "_subgraphs")

    def __init__(
        self,
        model_path: Path | None = None,
        model_content: Content | Model | None = None,
        experimental_delegates: Sequence[object] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: OpResolverType = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        experimental_disable_delegate_clustering: bool = False,
        experimental_default_delegate_latest_features: bool = False,
        experimental_compress_quantization_zero_points: bool = False,
        experimental_disable_delegate_node_fusion: bool = False,
        experimental_force_delegate_node_profiling: bool = False,
        *,
        backends: Iterable[str] = ("cpu", "reference"),
        rounding: Literal["litert", "micro"] = "litert",
        keep_tensors: Iterable[int | str] = (),
        device: str | int | None = None,
        fp16: bool = False,
        cache_directory: Path | None = None,
    ) -> None:
        """Opens and verifies a model. Nothing is built before `allocate_tensors`.

        Args:
            model_path: The file to map.
            model_content: The bytes of a file, which are copied, or a `Model`, in place of `model_path`.
            experimental_delegates: Must be empty: `backends` takes the place of delegates.
            num_threads: How many threads a run uses, counting the caller's. The default is 1.
            experimental_op_resolver_type: Has no effect: the results are always those of `BUILTIN_REF`.
            experimental_preserve_all_tensors: Keeps every inner tensor of the main subgraph, which costs speed.
            experimental_disable_delegate_clustering: Has no effect, like the other three that concern delegates.
            experimental_compress_quantization_zero_points: Details give equal zero points once.
            backends: In order of preference: an operator goes to the first that accepts it.
            rounding: Whose reference kernels quantised results equal: LiteRT's or TFLite Micro's.
            keep_tensors: Inner tensors of the main subgraph, by index or name, for `get_tensor` to read.
            device: For the GPU backends: part of a name in `BackendInfo.devices`, or its position there.
            fp16: Lets a backend that can keep floats in half precision. Sums stay in float32.
            cache_directory: A folder in which a GPU's compiled pipelines are kept for later processes.

        Raises:
            ValueError: The model is missing or malformed, or an argument is invalid.
        """
        if experimental_delegates:
            raise ValueError(NO_DELEGATES)
        if getattr(experimental_op_resolver_type, "name", None) not in OpResolverType.__members__:  # Or LiteRT's own.
            raise ValueError(
                f"`experimental_op_resolver_type` must be an OpResolverType, not {experimental_op_resolver_type!r}"
            )
        if num_threads is not None and not (isinstance(num_threads, int) and 1 <= num_threads <= _INT32_MAX):
            raise ValueError(f"`num_threads` must be a positive 32-bit int, not {num_threads!r}")
        names = list(backends)
        if isinstance(backends, str) or not all(isinstance(name, str) for name in names):
            raise ValueError(f"`backends` must be a list of names, such as ['cpu', 'reference'], not {backends!r}")
        if rounding not in _native.Rounding.__members__:
            raise ValueError(f"`rounding` must be 'litert' or 'micro', not {rounding!r}")
        self._model = _open_model(model_path, model_content)
        model = self._model._native
        infos = model.subgraphs
        kept = find_tensors(infos[0], keep_tensors)
        if experimental_preserve_all_tensors:
            kept += _preservable_tensors(infos[0])
        compress = bool(experimental_compress_quantization_zero_points)
        self._options: dict[str, Any] = {  # What a copy is opened with.
            "num_threads": int(num_threads or 1),
            "experimental_compress_quantization_zero_points": compress,
            "backends": names,
            "rounding": rounding,
            "keep_tensors": kept,
            "device": "" if device is None else str(device),
            "fp16": bool(fp16),
            "cache_directory": os.fsencode(cache_directory or ""),
        }
        with as_value_error():
            session = _native.Session(model, self._options)

        self._main = EntryPoint(model, 0, infos[0], compress, session, kept)
        self._signatures: dict[str, Signature] = {}
        entries = {0: self._main}
        for signature in model.signatures:
            key, index = text(signature.key), signature.subgraph
            if key in self._signatures or (index != 0 and not key):  # Nothing could ask for it.
                continue
            if index not in entries:
                entries[index] = EntryPoint(model, index, infos[index], compress, session.sibling(signature.key))
            self._signatures[key] = Signature(entries[index], _by_name(signature.inputs), _by_name(signature.outputs))
        self._subgraphs = [
            entries.get(index) or Subgraph(model, index, info, compress) for index, info in enumerate(infos)
        ]

    @property
    def experimental_compress_quantization_zero_points(self) -> bool:
        """The argument of that name."""
        return bool(self._options["experimental_compress_quantization_zero_points"])

    def allocate_tensors(self) -> None:
        """Builds the model for the current input shapes.

        Raises:
            UnsupportedError: The backends cannot run some operators. The message lists them all.
            RuntimeError: The model is not valid at these shapes, or an array from `tensor` is still held.
        """
        self._main.allocate()

    def get_input_details(self) -> list[Details]:
        """The name, index, shape, type and quantisation of each input, in the file's order."""
        return [self._main.details(index) for index in self._main.inputs]

    def get_output_details(self) -> list[Details]:
        """The name, index, shape, type and quantisation of each output, in the file's order."""
        return [self._main.details(index) for index in self._main.outputs]

    def num_subgraphs(self) -> int:
        """How many subgraphs the file has."""
        return len(self._subgraphs)

    def get_tensor_details(self, subgraph_index: int = 0) -> list[Details]:
        """The details of every tensor of a subgraph. An inner tensor, unless kept, has the file's shape."""
        subgraph = self._subgraph(subgraph_index)
        return [subgraph.details(index) for index in range(len(subgraph.tensors))]

    def resize_tensor_input(self, input_index: int, tensor_size: ArrayLike, strict: bool = False) -> None:
        """Gives the input with tensor index `input_index` a new shape. Call `allocate_tensors` afterwards.

        With `strict`, only the sizes that are -1 in the input's `shape_signature` may change.
        """
        shape = np.asarray(tensor_size, np.int64)
        if shape.ndim != 1:
            raise ValueError(f"`tensor_size` must be a list of sizes, not {tensor_size!r}")
        self._main.resize(operator.index(input_index), tuple(shape.tolist()), strict)

    def set_tensor(self, tensor_index: int, value: ArrayLike) -> None:
        """Copies `value` into an input, whose type and shape it must have."""
        self._main.write(operator.index(tensor_index), value)

    def invoke(self) -> None:
        """Runs the model. Other Python threads run meanwhile, and Ctrl-C stops it."""
        self._main.invoke()

    def get_tensor(self, tensor_index: int, subgraph_index: int = 0) -> Array:
        """A copy of an input, an output, a constant or a kept tensor. Any other raises `ValueError`."""
        subgraph = self._subgraph(subgraph_index) if subgraph_index else self._main
        return subgraph.read(operator.index(tensor_index))

    def tensor(self, tensor_index: int) -> Callable[[], Array]:
        """A function that gives an array over a tensor's own memory, to read or write it with no copy.

        Keep the function, and not the array: while one is held, or a slice of one, `invoke`, `allocate_tensors` and
        `resize_tensor_input` raise `RuntimeError`. An array stays valid when the interpreter is deleted.
        """
        return lambda: self._main.view(operator.index(tensor_index))

    def reset_all_variables(self) -> None:
        """Returns variables and recurrent state to what they were before the first run."""
        self._main.session.reset_state()

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        """The names of each signature's inputs and outputs, by its key."""
        return {
            key: {"inputs": list(found.inputs), "outputs": list(found.outputs)}
            for key, found in self._signatures.items()
        }

    def get_signature_runner(self, signature_key: str | None = None) -> SignatureRunner:
        """A callable for one signature. The key may be left out when the model has exactly one."""
        if signature_key is None:
            keys = list(self._signatures)
            if len(keys) != 1:
                raise ValueError(f"give a `signature_key`: the model has {len(keys)} signatures, {keys}")
            signature_key = keys[0]
        return SignatureRunner(self, signature_key)

    def __getstate__(self) -> _pickles.State:
        """The model, the options and the main subgraph's inputs. Results and variables are left behind."""
        main = self._main
        return _pickles.versioned(
            model=self._model,
            options=self._options,
            shapes={index: main.shape(index) for index in main.inputs},
            inputs={index: main.read(index) for index in main.inputs} if main.is_allocated else None,
            attributes=vars(self),
        )

    def __setstate__(self, state: _pickles.State) -> None:
        _pickles.expect_version(state)
        Interpreter.__init__(self, model_content=state["model"], **state["options"])
        vars(self).update(state["attributes"])
        for index, shape in state["shapes"].items():
            self._main.resize(index, shape)
        if state["inputs"] is not None:
            self._main.allocate()
            for index, value in state["inputs"].items():
                self._main.write(index, value)

    def _signature(self, key: str) -> Signature:
        if key not in self._signatures:
            raise ValueError(f"the model has no signature {key!r}, only {list(self._signatures)}")
        return self._signatures[key]

    def _subgraph(self, index: int) -> Subgraph:
        if not 0 <= index < len(self._subgraphs):
            raise ValueError(f"subgraph index {index} is out of range: there are {len(self._subgraphs)} subgraphs")
        return self._subgraphs[index]


class InterpreterWithCustomOps(Interpreter):
    """LiteRT's subclass that takes kernels written for LiteRT, which Litho cannot call."""

    __module__ = "litho.lite"

    def __init__(self, custom_op_registerers: Sequence[object] | None = None, **kwargs: Any) -> None:
        """As `Interpreter`. `custom_op_registerers` must be empty: `litho.register_op_parser` takes its place."""
        if custom_op_registerers:
            raise ValueError(
                "Litho cannot call kernels written for LiteRT: leave out `custom_op_registerers`, "
                "and give an operator that Litho lacks to litho.register_op_parser"
            )
        super().__init__(**kwargs)
