"""The shared libraries export what include/litho declares, and nothing else."""

import re
import subprocess
from pathlib import Path

import litho

HEADERS = Path(__file__).parents[1] / "include" / "litho"


def exported(library):
    command = ["nm", "--dynamic", "--defined-only", "--demangle", "--without-symbol-versions", "-j", library]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def test_the_cpp_library():
    library = re.search(r"/.*/liblitho\.so[.\d]+$", Path("/proc/self/maps").read_text(), re.MULTILINE)[0]
    code = re.sub("//.*", "", "".join(header.read_text() for header in HEADERS.glob("*.h") if header.stem != "export"))
    classes = re.findall(r"(?:class|struct) LITHO_API (\w+)", code)
    functions = re.findall(r"^(?:\[\[\w+\]\] )?LITHO_API [^(]*?(\w+)\(", code, re.MULTILINE)
    # A symbol of a nested class, such as an Impl, does not match, and so stands for itself.
    public = r"^(?:[a-z ]+ for )?litho::(\w+)(?:::(?:~?\w+|operator[^(]+))?(?:\[abi:\w+\])?(?:\(.*|$)"
    assert {re.sub(public, r"\1", symbol) for symbol in exported(library)} == {*classes, *functions}


def test_the_c_library():
    declared = re.findall(r" (TfLite\w+)\(", (HEADERS / "tensorflowlite_c.h").read_text())
    assert set(exported(litho.c_library_path())) == {*declared, "VERS_1.0"}


def test_the_python_module():
    assert exported(litho._native.__file__) == ["PyInit__native"]
