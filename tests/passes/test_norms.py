"""Layer and RMS normalisation, as each converter writes them, become one kernel."""

import pytest

from harness import model_input, op
from harness.rewrites import add, checked_kernels, div, floats, mul, reshape, sub

# As many rows as columns, so that taking one for the other would still broadcast.
SHAPE = (1, 12, 12)
GAIN, OFFSET = floats(12), floats(12, salt=1)


def mean(x, axes=(-1,), keep=True):
    return op("MEAN", x, list(axes), keep_dims=keep)


def rsqrt(variance, epsilon=1e-2):
    return op("RSQRT", add(variance, epsilon))


def tensorflow(x, axes=(-1,), gain=GAIN, offset=OFFSET):
    centre = mean(x, axes)
    scale = mul(rsqrt(mean(op("SQUARED_DIFFERENCE", x, centre), axes)), gain)
    return add(mul(x, scale), op("SUB", offset, mul(centre, scale)))


def keras(x):
    centre = mean(x)
    centred = sub(x, centre)
    variance = sub(mean(op("SQUARED_DIFFERENCE", x, centre)), op("SQUARE", mean(centred)))
    return mul(centred, mul(rsqrt(variance), GAIN))


def pytorch(x, spread=(1, 12, 1)):
    centre = mean(x, [0, 2], keep=False)
    scale = rsqrt(mean(op("SQUARED_DIFFERENCE", x, reshape(centre, [1, 12, 1])), [0, 2], keep=False))
    shift = op("SUB", 0.0, mul(scale, centre))
    return add(mul(add(mul(x, reshape(scale, spread)), reshape(shift, spread)), GAIN), OFFSET)


def onnx(x):
    centred = sub(x, mean(x))
    return add(mul(div(centred, op("SQRT", add(mean(op("POW", centred, 2.0)), 1e-2))), GAIN), OFFSET)


def flax(x):
    centre = mean(x)
    variance = op("MAXIMUM", sub(mean(op("SQUARE", x)), op("SQUARE", centre)), 0.0)
    return add(mul(sub(x, centre), mul(rsqrt(variance), GAIN)), OFFSET)


def negated_mean(x):
    centre = mean(x)
    scale = mul(rsqrt(mean(op("SQUARED_DIFFERENCE", centre, x))), GAIN)
    return add(mul(x, scale), mul(op("NEG", centre), scale))


def two_epsilons(x):
    centre = mean(x)
    variance = mean(op("SQUARED_DIFFERENCE", x, centre))
    return sub(mul(x, rsqrt(variance, 0.5)), mul(centre, rsqrt(variance)))


WRITTEN_OUT = {
    **{form.__name__: form for form in (tensorflow, keras, pytorch, onnx, flax, negated_mean)},
    "two axes": lambda x: tensorflow(x, (1, 2), floats(12, 12), floats(12, 12, salt=1)),
    "rms": lambda x: mul(mul(x, rsqrt(mean(mul(x, x)))), GAIN),
    "rms by division": lambda x: div(x, op("SQRT", mean(op("SQUARE", x)))),
    "rms by a reciprocal": lambda x: mul(op("DIV", 1.0, op("SQRT", add(mean(op("SQUARE", x)), 0.1))), x),
}

NEAR_MISSES = {
    "down the columns": lambda x: tensorflow(x, axes=(1,)),
    "a gain for each row": lambda x: tensorflow(x, gain=floats(12, 1)),
    "statistics spread along a row": lambda x: pytorch(x, spread=(1, 1, 12)),
    "a mean without its axis": lambda x: mul(x, rsqrt(mean(mul(x, x), keep=False))),
    "the mean left in": lambda x: mul(x, rsqrt(mean(op("SQUARED_DIFFERENCE", x, mean(x))))),
    "centred, over the root mean square": lambda x: mul(sub(x, mean(x)), rsqrt(mean(op("SQUARE", x)))),
    "another tensor's scale": lambda x: mul(op("TANH", x), rsqrt(mean(op("SQUARE", x)))),
    "two epsilons": two_epsilons,
}


def rows():
    return model_input(floats(*SHAPE) + floats(12, 1))


@pytest.mark.parametrize("name", WRITTEN_OUT)
def test_a_written_out_norm_is_one_kernel(name):
    assert checked_kernels(WRITTEN_OUT[name](rows())) == ["norm"]


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_what_is_nearly_a_norm_stays(name):
    assert "norm" not in checked_kernels(NEAR_MISSES[name](rows()))


def test_a_norm_takes_no_gain_that_comes_after_its_offset_or_that_a_reader_lacks():
    assert checked_kernels(mul(onnx(rows()), OFFSET)) == ["norm", "binary"]
    bare = WRITTEN_OUT["rms by division"](rows())
    assert checked_kernels([bare, mul(bare, GAIN)]) == ["norm", "binary"]
