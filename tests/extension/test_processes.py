"""The examples, and extensions among threads and at exit."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import litho
from harness import Model, Spec, custom_op, model_input
from harness.extensions import prepared, run, same_shape

EXAMPLES = Path(__file__).parents[2] / "examples" / "extension"

AT_EXIT = """
import sys, threading, time, litho

inside = threading.Event()

def stay(place, result):
    if place == sys.argv[2]:
        inside.set()
        while True:
            time.sleep(0)
    return result

@litho.register_op_parser("Mine")
def parse(op):
    return stay("parser", litho.CustomOp(shapes=lambda _: [[2]], kernel=lambda x: stay("kernel", x)))

def work():
    while True:
        interpreter = litho.Interpreter(sys.argv[1])
        interpreter.allocate_tensors()
        interpreter.invoke()
        inside.set()

threading.Thread(target=work, daemon=True).start()
inside.wait()
litho.register_backend("left", refusal=print, build=print)
left = litho.Interpreter(sys.argv[1], backends=["left"])
"""


def python(*arguments):
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=60, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def model():
    return Model(custom_op("Mine", model_input(np.float32([0, 0])), out=Spec("float32", shape=[2])))


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("custom_operators.py", "[1.0, 1.0, 8.0, 8.0, 27.0, 27.0]\n"),
        ("backend.py", "0 yes\n1 yes\n2 no\nbuilding ['MUL', 'ADD']\n[4.0, 1.0, 4.0]\n"),
    ],
)
def test_an_example(script, output):
    assert python(EXAMPLES / script) == output


@pytest.mark.parametrize("place", ["parser", "kernel", "anywhere"])
def test_python_exits_while_a_daemon_thread_is_in_an_extension(tmp_path, place):
    model().save(tmp_path / "model.tflite")
    assert python("-c", AT_EXIT, tmp_path / "model.tflite", place) == ""


def test_threads_register_build_and_run_at_once(parser):
    content = bytes(model())

    def work(number):
        parser(lambda _: litho.CustomOp(shapes=same_shape, kernel=np.negative))
        return run(prepared(content), [number, 1])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(100))) == [[[-number, -1]] for number in range(100)]
