"""The version and the names that Litho's objects put in a pickle."""

from collections.abc import Iterable
from typing import Any

from litho import _native

State = dict[str, Any]

_VERSION = 1


def versioned(**fields: object) -> State:
    return {"version": _VERSION, **fields}


def expect_version(state: State) -> None:
    if state["version"] != _VERSION:
        raise ValueError(
            f"the pickle has format version {state['version']}, and Litho {_native.version} reads version {_VERSION}: "
            "install the release that wrote it"
        )


def publish_classes(members: Iterable[object]) -> None:
    """A pickle names the module of each class, and must not name a private one, which a later release may lack."""
    for member in members:
        if isinstance(member, type) and member.__module__.startswith("litho._"):
            member.__module__ = "litho"
            publish_classes(vars(member).values())
