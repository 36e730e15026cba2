import pytest

import litho


@pytest.fixture
def parser():
    """Registers parsers for one test: `parser(function)`, by default for the name "Mine"."""
    names = []

    def register(function, name="Mine"):
        names.append(name)
        return litho.register_op_parser(name)(function)

    yield register
    for name in names:
        litho.unregister_op_parser(name)


@pytest.fixture(autouse=True)
def _no_backend_is_left():
    before = {backend.name for backend in litho.backends()}
    yield
    for name in {backend.name for backend in litho.backends()} - before:
        litho.unregister_backend(name)
