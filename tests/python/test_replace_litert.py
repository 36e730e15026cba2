"""Code that imports LiteRT gets Litho, and sees no difference."""

import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from ai_edge_litert import interpreter as litert

import litho
from harness import assert_identical

SCRIPT = Path(__file__).with_name("every_method.py")
ON_LITHO = "import litho, runpy, sys; litho.replace_litert(); runpy.run_path(sys.argv.pop(1))"
CLASSES = ["Delegate", "Interpreter", "InterpreterWithCustomOps", "SignatureRunner"]


def public_names(owner):
    return {name for name, value in vars(owner).items() if not name.startswith("_") and not inspect.ismodule(value)}


def test_one_script_sees_the_same_on_both(tmp_path, model, signed_model, recurrent_model):
    paths = [each.save(tmp_path / f"{n}.tflite") for n, each in enumerate([model, signed_model, recurrent_model])]

    def seen_by(*start):
        command = [sys.executable, *start, SCRIPT, *paths]
        return pickle.loads(subprocess.run(command, stdout=subprocess.PIPE, timeout=120, check=True).stdout)

    (our_module, ours), (their_module, theirs) = seen_by("-c", ON_LITHO), seen_by()
    assert (our_module, their_module) == ("litho.lite", "ai_edge_litert.interpreter")
    for actual, expected in zip(ours, theirs, strict=True):
        try:
            assert_identical(actual, expected)
        except AssertionError:
            pytest.fail(f"Litho: {actual}\nLiteRT: {expected}")


def test_the_script_leaves_out_no_method():
    source = SCRIPT.read_text()
    names = public_names(litert.Interpreter) | public_names(litert.SignatureRunner)
    assert [name for name in names if f".{name}" not in source] == []


def test_the_names_and_arguments_are_litert_s():
    def arguments(function):
        spec = inspect.getfullargspec(function)
        return spec.args, [getattr(default, "name", default) for default in spec.defaults or ()]

    assert public_names(litert) <= set(litho.lite.__all__)
    assert arguments(litho.load_delegate) == arguments(litert.load_delegate)
    for name in CLASSES:
        ours, theirs = getattr(litho.lite, name), getattr(litert, name)
        assert public_names(ours) == public_names(theirs)
        for member in [*public_names(theirs), "__init__"]:
            if inspect.isfunction(getattr(theirs, member)):
                assert arguments(getattr(ours, member)) == arguments(getattr(theirs, member))


def test_every_form_of_import(python):
    script = """
        import importlib.util, warnings, litho
        assert importlib.util.find_spec("tflite_runtime") is None
        warnings.simplefilter("error")
        litho.replace_litert()
        litho.replace_litert()

        import tflite_runtime.interpreter
        import tflite_runtime.interpreter as tflite
        from tflite_runtime import interpreter
        from tflite_runtime.interpreter import Interpreter, load_delegate
        from ai_edge_litert.interpreter import OpResolverType
        assert tflite_runtime.interpreter is tflite is interpreter is litho.lite
        assert (Interpreter, load_delegate, OpResolverType) == (
            litho.Interpreter, litho.load_delegate, litho.lite.experimental.OpResolverType)
        assert importlib.util.find_spec("tflite_runtime") and importlib.util.find_spec("tflite_runtime.interpreter")
        print(importlib.util.find_spec("ai_edge_litert.schema_py_generated").name)
    """
    assert python(script) == "ai_edge_litert.schema_py_generated\n"


def test_nothing_is_replaced_unasked_and_a_late_call_warns(python):
    script = """
        import warnings, litho
        from ai_edge_litert.interpreter import Interpreter
        assert Interpreter is not litho.Interpreter
        with warnings.catch_warnings(record=True) as caught:
            litho.replace_litert()
        print(*(warning.message for warning in caught))
    """
    assert python(script).startswith("ai_edge_litert.interpreter was imported before")


@pytest.mark.parametrize("load", [litho.load_delegate, litho.lite.Delegate])
def test_a_delegate_fails_as_applications_expect(load):
    with pytest.raises(ValueError, match=r"'libedgetpu\.so\.1'.*no delegates.*backends"):
        load("libedgetpu.so.1", {"device": "usb"})
    with pytest.raises(OSError, match="libabsent"):  # LiteRT lets ctypes's error through.
        load("libabsent.so")
