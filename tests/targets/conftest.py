import pytest

import litho


@pytest.fixture
def profile(tmp_path):
    """Writes a profile, with its `format` on line 1, and gives its target."""

    def write(text, name="npu.toml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"format = 1\n{text}", encoding="utf-8")
        return litho.Target(path)

    return write
