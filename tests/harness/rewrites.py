"""For tests of the passes: a short way to write float arithmetic, and what is left of a model after them."""

import json
import subprocess
import tempfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np

import litho
from harness.compare import check
from harness.graph import model_input, op
from harness.writer import Model

add, sub, mul, div = (partial(op, name) for name in ("ADD", "SUB", "MUL", "DIV"))
reshape, transpose = partial(op, "RESHAPE"), partial(op, "TRANSPOSE")


def floats(*shape, salt=0):
    """The same numbers for the same arguments."""
    return np.random.default_rng(zlib.crc32(repr((shape, salt)).encode())).standard_normal(shape, np.float32)


def float_input(*shape, salt=0):
    return model_input(floats(*shape, salt=("input", salt)))


def conv(x, channels, depth, size=1, stride=1, padding="SAME", **options):
    """A float convolution from `depth` channels."""
    weights = floats(channels, size, size, depth) / np.float32(size * depth**0.5)
    return op("CONV_2D", x, weights, floats(channels), padding=padding, stride_h=stride, stride_w=stride, **options)


def profile(model, backend="reference"):
    """The rows of `litho bench --profile` on one backend. The reference's kernels are named for their primitives."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.tflite")
        (model if isinstance(model, Model) else Model(model)).save(path)
        flags = ["--backends", backend, "--profile", "--json", "--runs", "1", "--warmup", "0"]
        command = [Path(litho.__file__).with_name("litho"), "bench", path, *flags]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, timeout=60, check=True).stdout)["profile"]


def cpu_kernels(model):
    return [row["kernel"] for row in profile(model, "cpu")]


def checked_kernels(model, **options):
    """Demands the oracle's results as `check` does, and gives the kernels that run, in order. Reshapes need none."""
    check(model, runs=[{}], **options)
    return [row["kernel"] for row in profile(model)]
