"""Adds to a wheel that auditwheel has repaired the licences of the libraries in it, from Debian's packages."""

import argparse
import importlib.metadata
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# auditwheel lists only the shared libraries that it copied.
COMPILED_IN = [
    "glslang-dev",
    "libcli11-dev",
    "libflatbuffers-dev",
    "libvulkan-volk-dev",
    "nlohmann-json3-dev",
    "spirv-tools",
]
SHARE = Path("/usr/share")


def copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(exist_ok=True)
    shutil.copyfile(source, destination)


def add_licences(dist_info: Path) -> None:
    licences = dist_info / "licenses"
    components = json.loads((dist_info / "sboms/auditwheel.cdx.json").read_bytes())["components"]
    for package in [each["name"] for each in components if each["purl"].startswith("pkg:deb/")] + COMPILED_IN:
        notice = SHARE / "doc" / package / "copyright"
        copy(notice, licences / package / "copyright")
        # Debian's notices point to the longer texts.
        for name in re.findall(r"common-licenses/\w[\w.-]*\w", notice.read_text(encoding="utf-8")):
            copy(SHARE / name, licences / name)
    [nanobind] = (path for path in importlib.metadata.files("nanobind") or [] if path.match("licenses/LICENSE"))
    copy(Path(nanobind.locate()), licences / "nanobind/LICENSE")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    wheel = parser.parse_args().wheel
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "wheel", "unpack", "--dest", folder, wheel], check=True)
        [dist_info] = Path(folder).glob("*/*.dist-info")
        add_licences(dist_info)
        subprocess.run(
            [sys.executable, "-m", "wheel", "pack", "--dest-dir", wheel.parent, dist_info.parent], check=True
        )


if __name__ == "__main__":
    main()
