"""Activations that are written out become one function, which then joins the layer before it."""

import numpy as np
import pytest

from harness import model_input, op
from harness.rewrites import add, checked_kernels, conv, div, float_input, floats, mul, reshape, sub

SHAPE = (1, 3, 5, 8)
SLOPES = floats(8)
ROOT = float(np.sqrt(2 / np.pi))


def gelu_gate(argument, one=1.0):
    return add(op("TANH", argument), one)


def gelu(x, cubic=0.044715, one=1.0, half=0.5):
    return mul(mul(x, half), gelu_gate(mul(add(x, mul(op("POW", x, 3.0), cubic)), ROOT), one))


def relu6(x, shift):
    return add(x, shift, fused_activation_function="RELU6")


def negative_part(x):
    return op("RELU", op("NEG", x))


WRITTEN_OUT = {
    "swish": lambda x: mul(x, op("LOGISTIC", x)),
    "quick gelu": lambda x: mul(op("LOGISTIC", mul(x, 1.702)), x),
    "swish through reshapes": lambda x: mul(reshape(op("LOGISTIC", reshape(x, [15, 8])), SHAPE), x),
    "hard swish": lambda x: mul(x, mul(relu6(x, 3.0), 1 / 6)),
    "hard swish, divided last": lambda x: div(mul(x, op("RELU6", add(x, 3.0))), 6.0),
    "hard swish of a hard sigmoid": lambda x: mul(op("RELU_0_TO_1", add(mul(x, 1 / 6), 0.5)), x),
    "gelu": gelu,
    "gelu by products": lambda x: mul(x, mul(gelu_gate(mul(add(mul(mul(mul(x, x), x), 0.044715), x), ROOT)), 0.5)),
    "gelu, factored": lambda x: mul(
        mul(x, 0.5), gelu_gate(mul(mul(x, ROOT), add(mul(op("SQUARE", x), 0.044715), 1.0)))
    ),
    "leaky relu": lambda x: op("MAXIMUM", mul(x, 0.2), x),
    "leaky relu by parts": lambda x: sub(op("RELU", x), mul(negative_part(x), 0.3)),
    "prelu of Keras": lambda x: add(op("RELU", x), mul(negative_part(x), -SLOPES)),
    "prelu of ONNX": lambda x: add(mul(mul(sub(x, op("ABS", x)), SLOPES), 0.5), op("RELU", x)),
    "prelu by bounds": lambda x: add(op("MAXIMUM", x, 0.0), mul(op("MINIMUM", x, 0.0), SLOPES)),
}

NEAR_MISSES = {
    "a shifted gate": lambda x: mul(x, op("LOGISTIC", add(x, 0.1))),
    "a sixth to three places": lambda x: mul(x, mul(relu6(x, 3.0), 0.167)),
    "another shift": lambda x: mul(x, mul(relu6(x, 2.0), 1 / 6)),
    "another cubic": lambda x: gelu(x, cubic=0.0447),
    "another one": lambda x: gelu(x, one=1.01),
    "another half": lambda x: gelu(x, half=0.51),
    "a steep slope": lambda x: op("MAXIMUM", mul(x, 1.5), x),
    "a capped positive part": lambda x: add(op("RELU_N1_TO_1", x), mul(negative_part(x), SLOPES)),
    "slopes along the width": lambda x: add(op("RELU", x), mul(negative_part(x), floats(5, 1))),
    "a row against a column": lambda x: mul(reshape(x, [120, 1]), op("LOGISTIC", reshape(x, [120]))),
}


@pytest.mark.parametrize("name", WRITTEN_OUT)
def test_a_written_out_activation_joins_its_layer(name):
    layer = conv(model_input(3 * floats(1, 3, 5, 4)), 8, 4)
    assert checked_kernels(WRITTEN_OUT[name](layer), cpu_alone=True) == ["conv"]


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_what_is_nearly_an_activation_stays(name):
    layer = conv(model_input(3 * floats(1, 3, 5, 4)), 8, 4)
    assert len(checked_kernels(NEAR_MISSES[name](layer))) > 1


def test_a_gate_of_another_tensor_or_with_another_reader_stays():
    x, other = float_input(*SHAPE), float_input(*SHAPE, salt=1)
    gate = op("LOGISTIC", x)
    assert checked_kernels([mul(x, gate), gate, mul(x, op("LOGISTIC", other))]) == ["unary", "binary", "unary"]
