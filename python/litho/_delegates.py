"""LiteRT's ways to choose kernels, for the applications that name them. In Litho, `backends` chooses."""

import enum
from collections.abc import Mapping
from typing import Any

NO_DELEGATES = (
    "Litho loads no delegates: leave them out, and choose where the model runs with `backends`, "
    "such as backends=['vulkan', 'cpu', 'reference'] for a GPU"
)


class OpResolverType(enum.Enum):
    """LiteRT's sets of kernels. Litho takes each, and gives the results of `BUILTIN_REF` for all."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


class _LoadError(OSError, ValueError):
    """LiteRT raises the first for a library that is absent, and the second for one that fails."""


class Delegate:
    """A plug-in for LiteRT, which Litho cannot load."""

    def __init__(self, library: str, options: Mapping[str, Any] | None = None) -> None:
        """Fails, as `load_delegate` does."""
        raise _LoadError(f"cannot load {library!r}: {NO_DELEGATES}")


def load_delegate(library: str, options: Mapping[str, Any] | None = None) -> Delegate:
    """Raises what is both a `ValueError` and an `OSError`, so that an application falls back to the CPU."""
    return Delegate(library, options)
