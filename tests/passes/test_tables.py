"""Elementwise operators between two 8-bit tensors become one table, with every rounding in it."""

import numpy as np
import pytest

from harness import EIGHT_BIT, Quant, Spec, assert_fails, check, constant, for_dtypes, model_input, op, property_test
from harness.layers import conv_2d
from harness.rewrites import add, checked_kernels, mul, reshape


def every_value(dtype, quant):
    return model_input(np.arange(256).astype(dtype).reshape(4, 64), quant)


def logistic(x):
    return op("LOGISTIC", x, out=Spec(x.dtype, Quant(1 / 256, np.iinfo(x.dtype).min)))


def scalar(draw, dtype):
    return constant(draw.values(dtype, draw.choice((), (1,), (1, 1))), draw.quant(dtype))


@for_dtypes(*EIGHT_BIT)
@property_test()
def test_any_chain_of_functions(draw, dtype):
    steps = [
        logistic,
        lambda x: op("LEAKY_RELU", x, out=draw.spec(dtype), alpha=0.2),
        lambda x: op("QUANTIZE", reshape(x, [-1, 2]), out=draw.spec(dtype)),
        lambda x: op(draw.choice("ADD", "SUB", "MUL"), x, scalar(draw, dtype), out=draw.spec(dtype, 8)),
        lambda x: op("QUANTIZE", add(op("SQUARE", op("DEQUANTIZE", x, out="float32")), -0.7), out=draw.spec(dtype)),
    ]
    x = every_value(dtype, draw.quant(dtype, 8))
    y = mul(x, logistic(x), out=draw.spec(dtype))
    for _ in range(draw.integer(0, 3)):
        y = draw.choice(*steps)(y)
    assert checked_kernels(y, cpu_alone=True) == ["lookup"]


@for_dtypes(*EIGHT_BIT)
@property_test(0.5)
def test_quantised_swish_joins_its_layer(draw, dtype):
    y = conv_2d(draw, draw.input(dtype, (1, 4, 5, draw.channels(12))))
    assert checked_kernels(mul(y, logistic(y), out=draw.spec(dtype)), cpu_alone=True) == ["conv"]


def test_a_float_step_that_is_also_an_output_is_in_the_table():
    x = every_value("int8", Quant(0.03, 5))
    wave = op("SIN", op("DEQUANTIZE", x, out="float32"))
    assert checked_kernels([op("QUANTIZE", wave, out=Spec("int8", Quant(0.011))), wave])[-1] == "lookup"


@pytest.mark.parametrize("role", [model_input, constant])
def test_a_second_tensor_makes_no_table(role):
    x = every_value("int8", Quant(0.03))
    other = role(np.arange(64, dtype=np.int8), Quant(0.02))
    assert checked_kernels(logistic(add(x, other))) == ["quantized_binary"]


def test_a_column_against_a_row_makes_no_table():
    x = model_input(np.arange(-8, 8, dtype=np.int8), Quant(0.1))
    assert "quantized_binary" in checked_kernels(mul(reshape(x, [16, 1]), logistic(x)))


def test_a_function_that_fails_on_some_bytes_fails_only_on_those():
    def reciprocal(values):
        x = model_input(np.uint8(values), Quant(0.05, 100))
        return op("DIV", constant(np.uint8([120]), x.quant), op("QUANTIZE", x, out=Spec("uint8", Quant(0.04, 90))))

    check(reciprocal([101, 130, 7]))
    assert_fails(reciprocal([101, 100, 7]), "division by a quantised zero")
