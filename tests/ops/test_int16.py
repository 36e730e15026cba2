"""int16 activations, in every operator that LiteRT runs them in. Products have a file of their own."""

import ctypes

import numpy as np
import pytest

from harness import (
    EIGHT_BIT,
    Model,
    Quant,
    Spec,
    check,
    check_by_hand,
    evidence,
    for_dtypes,
    for_operators,
    model_input,
    op,
    property_test,
    run_litho,
    run_oracle,
)
from harness.layers import draw_window

INT16 = ["int16"]
FRACTION = Spec("int16", Quant(2**-15))
EVERY_VALUE = np.arange(-(2**15), 2**15).astype(np.int16)
ONCE = [{}]


def every_value(draw, width=8):
    return model_input(EVERY_VALUE, draw.quant("int16", draw.choice(width, width / 4, width * 3)))


def draw_operands(draw, quants=(None, None), max_rank=4):
    first, second = draw.broadcast_shapes(max_rank=max_rank)
    return draw.input("int16", first, quants[0]), draw.operand("int16", second, quants[1])


@for_operators(RELU=INT16, RELU6=INT16, ABS=INT16, EXP=INT16, NEG=INT16)
@property_test()
def test_function(draw, name, dtype):
    x = every_value(draw)
    check(op(name, x, out=x if draw.flag() else draw.spec(dtype, 12)), runs=ONCE)


@for_operators(LEAKY_RELU=["int16", "int8"])
@property_test()
def test_leaky_relu_with_any_slope(draw, name, dtype):
    x = model_input(EVERY_VALUE.astype(dtype), draw.quant(dtype))
    alpha = draw.choice(0.2, 0.5, -0.5, 1.5, draw.real(0.01, 2), -draw.real(0.01, 2))
    check(op(name, x, out=x if draw.flag() else draw.spec(dtype, 6), alpha=alpha), runs=ONCE)


@for_operators(SQRT=INT16, RSQRT=INT16)
@property_test()
def test_root(draw, name, dtype):
    x = model_input(EVERY_VALUE.clip(0), draw.quant(dtype))
    check(op(name, x, out=draw.spec(dtype, draw.choice(4, 40))), runs=ONCE)


@for_operators(LOG=INT16)
@property_test()
def test_log(draw, name, dtype):
    """Exact, but for the pieces of the table that LiteRT takes from a logarithm which the C library misrounds."""
    x = every_value(draw)
    model = Model(op(name, x, out=x if draw.flag() else draw.spec(dtype, 12)))
    logf = ctypes.CDLL("libm.so.6").logf
    logf.argtypes, logf.restype = [ctypes.c_float], ctypes.c_float
    lowest, highest = np.float32(x.quant.scale) * np.float32([-32768, 32767])
    step = (highest - lowest) / np.float32(512)
    spoilt = np.zeros(EVERY_VALUE.size, bool)
    for entry in range(256, 513):
        start = lowest + np.float32(entry) * step
        if any(at > 0 and logf(at) != np.float32(np.log(float(at))) for at in (start, start + step / np.float32(2))):
            spoilt[(entry - 2) * 128 : (entry + 1) * 128] = True
    [[expected]] = run_oracle(bytes(model), [[EVERY_VALUE]])
    for backends in (["reference"], ["cpu", "reference"]):
        [[actual]] = run_litho(bytes(model), [[EVERY_VALUE]], backends=backends)
        assert np.all(np.abs(actual.astype(int) - expected) <= spoilt)
    evidence.record_comparison(model.operator_names, [expected])


@property_test()
def test_gelu(draw):
    """LiteRT fills its table with the C library's erfcf or tanhf, whose last bit moves an entry now and then."""
    content = bytes(Model(op("GELU", every_value(draw), out=draw.spec("int16", 8), approximate=draw.flag())))
    [[expected]], [[actual]] = (run(content, [[EVERY_VALUE]]) for run in (run_oracle, run_litho))
    assert np.abs(actual.astype(int) - expected).max() <= 1
    assert np.count_nonzero(actual[::128] != expected[::128]) <= 4


@for_operators(LOGISTIC=INT16, TANH=INT16)
@property_test(1.5)
def test_sigmoid(draw, name, dtype):
    scale = draw.choice(2**-12, 2**-11, 2**-12 * 1.0003, 2**-11 * 0.9997, 1 / 12288, *[draw.real(1e-6, 1)] * 5)
    check(op(name, model_input(EVERY_VALUE, Quant(scale), dtype=dtype), out=FRACTION), runs=ONCE, cpu_alone=True)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("TANH", np.tanh),
        ("LOGISTIC", lambda x: 1 / (1 + np.exp(-x))),
        ("ELU", lambda x: np.where(x < 0, np.expm1(x), x)),
        ("HARD_SWISH", lambda x: x * np.clip(x + 3, 0, 6) / 6),
        ("RELU_N1_TO_1", lambda x: np.clip(x, -1, 1)),
    ],
)
def test_functions_and_scales_that_litert_lacks(name, function):
    y = op(name, model_input(EVERY_VALUE, Quant(2**-13, 100)), out=Spec("int16", Quant(2**-12, -300)))
    [[actual]] = run_litho(bytes(Model(y)), [[EVERY_VALUE]])
    real = function((EVERY_VALUE - 100.0) / 2**13)
    assert np.abs((actual + 300.0) / 2**12 - real).max() < 0.002  # A piece of the table cuts the corners at 3 and -3.


@pytest.mark.operators("SOFTMAX", dtypes=["int16"])
@pytest.mark.parametrize("rounding", ["litert", "micro"])
@property_test(2)
def test_softmax(draw, rounding):
    shape = draw.shape(min_rank=1) if draw.flag() else (draw.integer(1, 3), draw.integer(100, 3000))
    x = draw.input("int16", shape, draw.quant("int16", draw.choice(16, 4, 60)))
    check(op("SOFTMAX", x, out=FRACTION, beta=draw.choice(1.0, 0.5, draw.real(0.2, 4))), rounding=rounding)


@pytest.mark.operators("SOFTMAX")
@for_dtypes(*EIGHT_BIT)
@property_test()
def test_softmax_of_8_bit_scores(draw, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1), draw.quant(dtype, 16))
    check(op("SOFTMAX", x, out=Spec("int16", Quant(2**-16, -(2**15))), beta=1.0))


@for_operators(ADD=INT16, SUB=INT16, MUL=INT16, DIV=INT16)
@property_test(2)
def test_arithmetic(draw, name, dtype):
    x, y = draw_operands(draw)
    y.value[y.value == 0] = 1
    options = {"pot_scale_int16": False} if name in {"ADD", "SUB"} else {}
    check(
        op(name, x, y, out=draw.spec(dtype, 6), fused_activation_function=draw.activation(), **options),
        cpu_alone=name != "DIV",
    )


@for_operators(ADD=INT16, SUB=INT16)
@property_test(2)
def test_sum_with_powers_of_two_for_scales(draw, name, dtype):
    coarse = 2.0 ** -draw.integer(10, 15)
    quants = [Quant(coarse), Quant(coarse / 2 ** draw.integer(0, 6) * draw.choice(1, 1.0002))][:: draw.choice(1, -1)]
    x, y = (draw.input(dtype, (40, 50), quant) for quant in quants)
    options = {"pot_scale_int16": draw.choice(True, True, False), "fused_activation_function": draw.activation()}
    check(op(name, x, y, out=Spec(dtype, Quant(coarse)), **options))


@for_operators(MUL=EIGHT_BIT)
@property_test()
def test_product_of_fractions_in_8_bits(draw, name, dtype):
    x, y = (draw.input("int16", (100, 100), FRACTION.quant) for _ in range(2))
    x.value[0, 0] = y.value[0, 0] = -(2**15)
    out = Spec(dtype, Quant(2**-7, np.iinfo(dtype).min + draw.choice(128, 100)))
    check(op(name, x, y, out=out, fused_activation_function=draw.activation()))


@for_operators(PRELU=INT16)
@property_test()
def test_prelu(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1, max_rank=4))
    slope = draw.operand("int8", draw.broadcast_from(x.shape), draw.quant("int8", 1))
    check(op(name, x, slope, out=draw.spec(dtype)))


@for_operators(
    MAXIMUM=INT16,
    MINIMUM=INT16,
    EQUAL=INT16,
    NOT_EQUAL=INT16,
    LESS=INT16,
    LESS_EQUAL=INT16,
    GREATER=INT16,
    GREATER_EQUAL=INT16,
)
@property_test(0.7)
def test_order(draw, name, dtype):
    x, y = draw_operands(draw, [draw.quant(dtype)] * 2)
    divisor = draw.choice(1, 2**9, 2**13)  # Near values, and equal ones.
    x.value, y.value = (np.asarray(operand.value // divisor) for operand in (x, y))
    check(op(name, x, y, out=x if name in {"MAXIMUM", "MINIMUM"} else "bool"))


def test_order_heeds_scales_that_differ():
    x, y = model_input(np.int16([10, 30, -10]), Quant(0.5)), model_input(np.int16([20, 40, -30]), Quant(0.125))
    check_by_hand(op("LESS", x, y, out="bool"), np.array([False, False, True]))


@for_operators(AVERAGE_POOL_2D=INT16, MAX_POOL_2D=INT16)
@property_test()
def test_pool(draw, name, dtype):
    window = draw_window(draw, dilated=False)
    options = window.options() | {"filter_height": window.size[0], "filter_width": window.size[1]}
    x = draw.input(dtype, draw.image_shape(*window.least_input, channels=draw.channels(20)))
    check(op(name, x, fused_activation_function=draw.activation(), **options), cpu_alone=True)


@for_operators(RESIZE_BILINEAR=INT16, RESIZE_NEAREST_NEIGHBOR=INT16)
@property_test()
def test_resize(draw, name, dtype):
    x, size = draw.input(dtype, draw.image_shape(channels=draw.channels(9))), [draw.integer(1, 40) for _ in range(2)]
    check(op(name, x, draw.parameter(size), **draw.choice({}, {"half_pixel_centers": True}, {"align_corners": True})))


@for_operators(MEAN=INT16, REDUCE_MAX=INT16, REDUCE_MIN=INT16, REDUCE_PROD=INT16)
@property_test()
def test_reduction(draw, name, dtype):
    """LiteRT's reference SUM misreads int16, so that is held against TFLite Micro's."""
    is_product = name == "REDUCE_PROD"
    x = draw.input(dtype, (draw.integer(1, 3), 2, 2) if is_product else draw.shape(min_rank=1))
    axes = [draw.axis(len(x.shape)) for _ in range(1 if is_product else draw.integer(1, 2))]
    out = x if name in {"REDUCE_MAX", "REDUCE_MIN"} else draw.spec(dtype, 4 if name == "MEAN" else 30)
    check(op(name, x, draw.parameter(axes), out=out, keep_dims=draw.flag()))


@pytest.mark.operators("QUANTIZE")
@pytest.mark.parametrize(
    ("source", "dtype"),
    [
        *[(source, "int16") for source in ("float32", "int8", "uint8", "int16", "int32")],
        *[("int16", "int8"), ("int16", "int32"), ("int32", "int8")],
    ],
)
@property_test()
def test_quantize(draw, source, dtype):
    def quant(of):
        return Quant(draw.real(1e-6, 1e-4), draw.integer(-9, 9)) if of == "int32" else draw.quant(of)

    bounds = {"low": -200_000, "high": 200_000} if source == "int32" else {}
    check(
        op("QUANTIZE", draw.input(source, draw.shape(), quant(source), **bounds), out=Spec(dtype, quant(dtype))),
        cpu_alone=True,
    )


@for_operators(DEQUANTIZE=INT16)
@property_test(0.5)
def test_dequantize(draw, name, dtype):
    check(op(name, model_input(EVERY_VALUE, draw.quant(dtype)), out="float32"), tolerance=0, runs=ONCE, cpu_alone=True)


@pytest.mark.parametrize(("dtype", "side"), [("int16", 17), ("uint8", 65)])
def test_average_of_a_large_window_of_the_largest_value(dtype, side):
    largest = np.iinfo(dtype).max
    x = model_input(np.full((1, side, side, 3), largest, dtype), Quant(0.01))
    y = op("AVERAGE_POOL_2D", x, filter_height=side, filter_width=side, stride_h=1, stride_w=1, padding="VALID")
    assert check(y)[0].tolist() == [[[[largest] * 3]]]
