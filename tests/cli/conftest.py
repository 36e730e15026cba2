import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import Graph, Model, Spec, custom_op, model_input, op, pack

NPU = """
format = 1
description = "A small accelerator"
product_version = "2.1"
source = "Its manual"

[[operator]]
builtin = "FULLY_CONNECTED"
becomes = { NPU = "Dense" }
types = ["float32", "int8"]
notes = "The bias is free"

[[operator]]
builtin = ["ADD", "RELU", "WHILE"]

[[operator]]
builtin = "TANH"
verdict = "unknown"
reason = "the manual is silent"

[rule.narrow]
operators = "FULLY_CONNECTED"
require = "inputs[1].shape[0] <= 16"
reason = "the layer is too wide"
hint = "split the layer"

[rule.one-graph]
require = "model.subgraph_count == 1"
reason = "it has no control flow"
"""


class Command:
    """Runs `litho` in the test's own folder, on its model.tflite."""

    def __init__(self, executable):
        self.executable = executable
        self.stderr = ""

    def model(self, model, **fields):
        (model if isinstance(model, Model) else Model(model, **fields)).save(Path("model.tflite"))

    def echo_model(self, shape, dtype="float32", quant=None, *, shape_signature=None, **fields):
        """A model whose output is its input, "x", which shows what the command fed it."""
        self.model(model_input(np.zeros(shape, dtype), quant, name="x", shape_signature=shape_signature), **fields)

    def named_model(self, name):
        """A model whose one operator, its input, its output and its subgraph are all named by these bytes."""
        output = custom_op("", model_input([1.0], name=name), out=Spec("float32", name=name))
        tables = Model(Graph(output, name=name)).tables()
        tables.operatorCodes[0].customCode = name
        Path("model.tflite").write_bytes(pack(tables))

    def __call__(self, *arguments, status=0):
        result = subprocess.run([self.executable, *arguments], capture_output=True, timeout=60, check=False)
        self.stderr = result.stderr.decode()
        assert result.returncode == status, self.stderr
        assert b"\x1b" not in result.stdout + result.stderr
        return result.stdout.decode()

    def json(self, command, *arguments):
        return json.loads(self(command, "model.tflite", *arguments, "--json"))

    def output(self, *arguments):
        self("run", "model.tflite", *arguments, "-o", "output.npy")
        return np.load("output.npy")

    def error(self, *arguments):
        """The one line with which the command refuses bad input."""
        assert self(*arguments, status=2) == ""
        *before, last = self.stderr.splitlines()
        assert last.startswith("error: ")
        assert all(line.startswith(("note: ", "warning: ")) for line in before)
        return last

    def run_error(self, *arguments):
        return self.error("run", "model.tflite", *arguments)


@pytest.fixture
def cli(litho_command, tmp_path, monkeypatch):
    executable = litho_command.resolve()
    monkeypatch.chdir(tmp_path)
    return Command(executable)


@pytest.fixture
def npu(cli):
    """Writes npu.toml, and a model.tflite that it takes in part."""

    def dense(x, units, name):
        weights = np.ones((units, x.shape[1]), np.float32)
        return op("FULLY_CONNECTED", x, weights, None, out=Spec("float32", shape=(1, units), name=name))

    x = dense(model_input(np.zeros((1, 4), np.float32), name="x"), 8, "first")  # 0: yes, 32 MACs
    x = dense(dense(x, 20, "wide"), 23, "wider")  # 1 and 2: no, 160 and 460 MACs
    x = dense(x, 4, "last")  # 3: yes, 92 MACs
    cli.model(op("TANH", x, out=Spec("float32", shape=(1, 4), name="y")))  # 4: unknown

    Path("npu.toml").write_text(NPU)


@pytest.fixture
def rng():
    return np.random.default_rng(0)
