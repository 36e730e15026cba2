"""A model apart from any interpreter."""

import contextlib
import os
import pathlib
from collections.abc import Iterator

from litho import _native, _pickles
from litho._operator import Operator

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Content = bytes | bytearray | memoryview


@contextlib.contextmanager
def as_value_error() -> Iterator[None]:
    """For calls into C++ that can only fail on a bad argument."""
    try:
        yield
    except (_native.UnsupportedError, _native.BudgetError):
        raise
    except RuntimeError as error:
        raise ValueError(str(error)) from None


def open_model(source: "Path | Content | Model | _native.Model") -> _native.Model:
    """From a path, the bytes of a file, or a model."""
    if isinstance(source, _native.Model):
        return source
    if isinstance(source, Model):
        return source._native
    with as_value_error():
        if isinstance(source, Content):
            return _native.Model.from_bytes(source)
        if b"\0" in (path := os.fsencode(source)):
            raise ValueError(
                "the path holds a null byte: an `Interpreter` takes the bytes of a file as `model_content`"
            )
        return _native.Model.load(path)


class Model:
    """A verified .tflite file, which is immutable. `bytes(model)` is the file."""

    def __init__(self, source: "Path | Content | Model | _native.Model") -> None:
        """Opens a path, or copies the bytes of a file. Raises `ValueError` if it is not a well-formed model."""
        self._native = open_model(source)
        self._path: str | None = None
        if isinstance(source, Model):
            self._path = source._path
        elif isinstance(source, str | os.PathLike):
            self._path = str(pathlib.Path(os.fsdecode(source)).absolute())

    def __bytes__(self) -> bytes:
        return self._native.content()

    def __getstate__(self) -> _pickles.State:
        """The file, or its path if some of its constants are in other files."""
        return _pickles.versioned(source=bytes(self) if self._native.is_self_contained else self._path)

    def __setstate__(self, state: _pickles.State) -> None:
        _pickles.expect_version(state)
        Model.__init__(self, state["source"])

    def operators(self, subgraph: int = 0) -> list[Operator]:
        """The operators of a subgraph, in the file's order."""
        subgraphs = self._native.subgraphs
        if not 0 <= subgraph < len(subgraphs):
            raise ValueError(f"subgraph index {subgraph} is out of range: there are {len(subgraphs)} subgraphs")
        return [self._native.operator_at(subgraph, index) for index in range(subgraphs[subgraph].operator_count)]
