"""Recurrent cells with drawn weights. One cell can be written in float, with quantised weights, or in integers."""

import math
from dataclasses import dataclass

import numpy as np

from harness.compare import assert_same, check, run_litho
from harness.graph import Quant, Spec, constant, variable
from harness.oracle import run_oracle
from harness.writer import Model

INPUT, FORGET, CANDIDATE, OUTPUT = GATES = range(4)
HYBRID = ("hybrid int8", "hybrid uint8")


def symmetric(real, dtype="int8", make=constant):
    scale = float(np.float32(max(np.abs(real).max(), 1e-3) / np.iinfo(dtype).max))
    return make(np.rint(real / scale).astype(dtype), Quant(scale))


def at_scale(real, scale, dtype="int32"):
    return constant(np.rint(real / scale).astype(dtype), Quant(scale))


def float_weights(real, dtype, make=constant):
    """Weights for float inputs. Old converters wrote int8 ones as uint8. "rounded" is what a hybrid's stand for."""
    if dtype == "float32":
        return make(real.astype(np.float32))
    weights = symmetric(real)
    if dtype == "rounded":
        return constant(weights.value * np.float32(weights.quant.scale))
    return constant(weights.value.view(dtype.split()[1]), weights.quant)


def matrix(draw, rows, columns):
    return draw.rng.uniform(-1.5, 1.5, (rows, columns)) / math.sqrt(columns)


def vector(draw, size, low=-0.5, high=0.5):
    return draw.rng.uniform(low, high, size)


def draw_sequence(draw, name, dtype="float32"):
    """The input, its batch size, and the option that says how it is laid out."""
    batch, steps, depth = draw.choice(1, 1, 2, 5), draw.integer(1, 6), draw.channels(35)
    if "SEQUENCE" not in name:
        return draw.input(dtype, (batch, depth)), batch, {}
    time_major = draw.flag()
    shape = (steps, batch, depth) if time_major else (batch, steps, depth)
    return draw.input(dtype, shape), batch, {"time_major": time_major}


def runs(draw, *inputs):
    return {}, {x: draw.values(x.dtype, x.shape) for x in inputs}, {}


def check_in_float(draw, build, dtype, *inputs):
    """LiteRT rounds a hybrid cell's activations to 8 bits, and Litho does not. So that is held loosely to LiteRT's
    hybrid cell, and tightly to its float one with the same weights."""
    calls = runs(draw, *inputs)
    if dtype == "float32":
        check(build(dtype), runs=calls, tolerance=1e-4)
    else:
        check(build(dtype), runs=calls, tolerance=0.15)
        check_equivalent(build(dtype), build("rounded"), 1e-4)


def check_equivalent(ours, theirs, tolerance):
    """Litho's results for one model are LiteRT's for another, as real numbers."""

    def real_results(outputs, run):
        model = Model(outputs)
        results = run(bytes(model), [[x.value for x in model.main.inputs]] * 3)[-1]
        return [real_numbers(y, result) for y, result in zip(model.main.outputs, results, strict=True)]

    for pair in zip(real_results(ours, run_litho), real_results(theirs, run_oracle), strict=True):
        assert_same(*pair, tolerance)


def check_on_cpu_alone(y):
    """`cpu` must take all of the operator, and its variables."""
    check(y, cpu_alone=True, tolerance=1e-4)


def real_numbers(tensor, stored):
    quant = tensor.quant
    return stored if quant is None else (quant.scale * (stored.astype(float) - quant.zero_point)).astype(np.float32)


def _each(function, arrays):
    return [None if array is None else function(array) for array in arrays]


@dataclass
class Lstm:
    """Real weights: in each list one for each gate, or None."""

    weights: list
    recurrent: list
    peepholes: list
    biases: list
    gains: list
    projection: np.ndarray | None
    projection_bias: np.ndarray | None

    @classmethod
    def drawn(cls, draw, depth, *, cells=None, width=None, **fixed):
        """`fixed` sets any of coupled, peephole, projected and normalized, which are otherwise drawn."""
        has = {name: draw.flag() for name in ("coupled", "peephole", "projected", "normalized")} | fixed
        cells = cells or max(draw.channels(35), 4 if has["normalized"] else 1)
        width = (width or draw.channels(20)) if has["projected"] else cells

        def per_gate(make, wanted=True):
            return [make() if wanted and (gate != INPUT or not has["coupled"]) else None for gate in GATES]

        peepholes = per_gate(lambda: vector(draw, cells), has["peephole"])
        peepholes[CANDIDATE] = None
        return cls(
            per_gate(lambda: matrix(draw, cells, depth)),
            per_gate(lambda: matrix(draw, cells, width)),
            peepholes,
            per_gate(lambda: vector(draw, cells)),
            per_gate(lambda: vector(draw, cells, 0.2, 1), has["normalized"]),
            matrix(draw, width, cells) if has["projected"] else None,
            vector(draw, width, -0.2, 0.2) if has["projected"] and draw.flag() else None,
        )

    @property
    def cells(self):
        return len(self.biases[FORGET])

    @property
    def width(self):
        return self.cells if self.projection is None else len(self.projection)

    def in_float(self, batch, dtype="float32", make=constant):
        """The operands that follow the input: 17 of weights, 2 of state and 4 of gains."""

        def weights(real):
            return float_weights(real, dtype, make)

        def plain(real):
            return float_weights(real, "float32", make)

        return [
            *_each(weights, self.weights),
            *_each(lambda real: weights(real) if real.ndim == 2 else plain(real), self.recurrent),
            *_each(weights, [self.peepholes[gate] for gate in (INPUT, FORGET, OUTPUT)]),
            *_each(plain, self.biases),
            *_each(weights, [self.projection]),
            *_each(plain, [self.projection_bias]),
            variable("float32", (batch, self.width)),
            variable("float32", (batch, self.cells)),
            *_each(plain, self.gains),
        ]

    def in_integers(self, batch, x, hidden: Quant, emitted_scale, cell_scale):
        """As `in_float`, for the quantised input `x`."""
        weights, projection = _each(symmetric, self.weights), _each(symmetric, [self.projection])[0]
        gains = _each(lambda real: symmetric(real, "int16"), self.gains)

        def bias(gate):
            scale = gains[gate].quant.scale / 1024 if gains[gate] else weights[gate].quant.scale * x.quant.scale
            return at_scale(self.biases[gate], scale, "int64" if x.dtype == "int16" else "int32")

        return [
            *weights,
            *_each(symmetric, self.recurrent),
            *_each(lambda real: symmetric(real, "int16"), [self.peepholes[gate] for gate in (INPUT, FORGET, OUTPUT)]),
            *(weights[gate] and bias(gate) for gate in GATES),
            projection,
            *_each(lambda real: at_scale(real, projection.quant.scale * emitted_scale), [self.projection_bias]),
            variable(x.dtype, (batch, self.width), hidden),
            variable("int16", (batch, self.cells), Quant(cell_scale)),
            *gains,
        ]


def wide_gates(draw, emitted: Quant):
    """The intermediates of an LSTM with 16-bit gates."""
    return [*(Spec("int16", draw.quant("int16", 12), [0]) for _ in GATES), Spec("int8", emitted, [0])]


def narrow_gates(draw):
    """The intermediates of an LSTM with 8-bit gates: each gate, and its two products."""

    def product():
        return Spec("int8", Quant(draw.real(0.02, 0.04), draw.integer(-20, 20)), [0])

    return [spec for _ in GATES for spec in (Spec("int16", draw.quant("int16", 24), [0]), product(), product())]
