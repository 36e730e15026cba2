import numpy as np
import pytest

from harness import (
    EIGHT_BIT,
    INTEGERS,
    NETWORK_TYPES,
    Quant,
    Spec,
    check,
    for_dtypes,
    for_operators,
    model_input,
    op,
    property_test,
)

FLOAT = ["float32"]
FLOAT_AND_INT8 = ["float32", "int8"]


def draw_input(draw, dtype, width=8):
    """Floats of a drawn shape, or every value of an 8-bit type."""
    if dtype in EIGHT_BIT:
        values = np.resize(draw.rng.permutation(256), (draw.integer(1, 2), draw.integer(256, 290)))
        return model_input(values.astype(dtype), draw.quant(dtype, draw.choice(width, width / 4, width * 3)))
    reach = draw.choice(width // 2, width * 3)
    return draw.input(dtype, draw.shape(), low=-reach, high=reach)


def probability(dtype):
    return Spec(dtype, Quant(1 / 256, np.iinfo(dtype).min) if dtype in EIGHT_BIT else None)


@for_operators(
    RELU=NETWORK_TYPES,
    RELU6=NETWORK_TYPES,
    RELU_N1_TO_1=NETWORK_TYPES,
    RELU_0_TO_1=NETWORK_TYPES,
    HARD_SWISH=NETWORK_TYPES,
    ELU=FLOAT_AND_INT8,
    EXP=FLOAT_AND_INT8,
    ABS=[*FLOAT_AND_INT8, "int32"],
    NEG=[*FLOAT, *INTEGERS],
    SQUARE=FLOAT,
    SIN=FLOAT,
    COS=FLOAT,
)
@property_test()
def test_function(draw, name, dtype):
    x = draw_input(draw, dtype)
    check(op(name, x, out=x if draw.flag() else draw.spec(dtype, 6)))


@for_operators(LEAKY_RELU=NETWORK_TYPES)
@property_test()
def test_leaky_relu(draw, name, dtype):
    alpha = draw.choice(0.2, 0.01, 0.5, 1.5, draw.real(0.01, 2))
    check(op(name, draw_input(draw, dtype), out=draw.spec(dtype, 6), alpha=alpha))


@for_operators(GELU=NETWORK_TYPES)
@property_test()
def test_gelu(draw, name, dtype):
    check(op(name, draw_input(draw, dtype), out=draw.spec(dtype), approximate=draw.flag()))


@for_operators(LOGISTIC=NETWORK_TYPES)
@property_test()
def test_logistic(draw, name, dtype):
    check(op(name, draw_input(draw, dtype), out=probability(dtype)))


@for_operators(TANH=NETWORK_TYPES)
@property_test()
def test_tanh(draw, name, dtype):
    quant = Quant(1 / 128, np.iinfo(dtype).min + 128) if dtype in EIGHT_BIT else None
    check(op(name, draw_input(draw, dtype), out=Spec(dtype, quant)))


@for_operators(LOG=FLOAT_AND_INT8, SQRT=FLOAT_AND_INT8, RSQRT=FLOAT_AND_INT8)
@property_test()
def test_function_of_positive_values(draw, name, dtype):
    x = draw_input(draw, dtype)
    if x.quant:
        x.quant.zero_point = draw.choice(-128, -128, -100, 0)
        x.value = x.value.clip(x.quant.zero_point)
    else:
        x.value = np.exp(x.value)
    check(op(name, x, out=draw.spec(dtype)))


@for_operators(FLOOR=FLOAT, CEIL=FLOAT, ROUND=FLOAT, SIGN=[*FLOAT, "int32"])
@property_test()
def test_rounding(draw, name, dtype):
    shape = draw.shape()
    quarters = (draw.values("int32", shape, -20, 20) / 4).astype(dtype)
    check(op(name, model_input(quarters) if draw.flag() else draw.input(dtype, shape)), tolerance=0)


def test_logarithms_from_zero_to_infinity():
    x = np.concatenate([np.geomspace(1e-37, 3e38, 500), np.linspace(0.5, 2, 500), [0, -1, np.inf, np.nan]])
    for part in (x[:500], x[500:1000], x[1000:]):
        check(op("LOG", model_input(part.astype(np.float32))), cpu_alone=True)


@for_operators(LOGICAL_NOT=["bool"])
@property_test()
def test_logical_not(draw, name, dtype):
    check(op(name, draw.input(dtype, draw.shape())))


@pytest.mark.parametrize(
    "name", ["LOGISTIC", "TANH", "EXP", "LOG", "SQRT", "RSQRT", "ELU", "GELU", "HARD_SWISH", "SIN", "FLOOR", "ROUND"]
)
def test_floats_far_from_one(name):
    magnitudes = np.float32([0, 1e-30, 1e-6, 20, 80, 100, 1e4, 2**23 + 1, 1e30])
    check(op(name, model_input(np.concatenate([magnitudes, -magnitudes]))))


@pytest.mark.operators("SOFTMAX")
@for_dtypes(*NETWORK_TYPES)
@property_test(2)
def test_softmax(draw, dtype):
    shape = draw.shape(min_rank=1) if draw.flag() else (draw.integer(1, 3), draw.integer(100, 500))
    reach = {} if dtype in EIGHT_BIT else {"low": -draw.choice(4, 300), "high": draw.choice(4, 300)}
    x = draw.input(dtype, shape, draw.quant(dtype, draw.choice(16, 4, 60)), **reach)
    check(op("SOFTMAX", x, out=probability(dtype), beta=draw.choice(1.0, 1.0, 0.5, draw.real(0.2, 4))))


@pytest.mark.operators("LOG_SOFTMAX")
@property_test()
def test_log_softmax(draw):
    reach = draw.choice(4, 100)
    check(op("LOG_SOFTMAX", draw.input("float32", draw.shape(min_rank=1), low=-reach, high=reach)))
