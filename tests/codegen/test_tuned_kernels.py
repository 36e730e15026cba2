"""The kernels of src/codegen/kernels/tuned/, on each kind of core.

A model holds many layers, so that one image tests them all. `check` holds the reference backend to the oracle, and
`litho compile --verify` holds the generated code to the reference backend.
"""

import itertools
import re
import subprocess

import numpy as np
import pytest

from harness import Model, Quant, SeededDraw, Spec, check, constant, model_input, op
from harness.generated_c import check_compiled
from harness.layers import Window, conv_2d, depthwise_conv_2d, draw_window, fully_connected

# Around the 2, 4, 8 and 16 elements that kernels take at once.
COUNTS = (1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 20, 31, 32, 33)
POINT = Window((1, 1), (1, 1), (1, 1), "VALID")
SAME_3X3 = Window((3, 3), (1, 1), (1, 1), "SAME")


def image(draw, dtype, window, channels):
    height, width = (least + draw.integer(0, 7) for least in window.least_input)
    return draw.input(dtype, (draw.choice(1, 1, 2), height, width, channels))


def convolutions(draw, dtype):
    for channels in COUNTS:
        window = draw_window(draw)
        yield conv_2d(draw, image(draw, dtype, window, channels), window, channels=draw.choice(*COUNTS))
        stride = draw.choice(1, 1, 2)
        point = Window((1, 1), (stride, stride), (1, 1), "SAME")
        yield conv_2d(draw, image(draw, dtype, point, draw.choice(*COUNTS)), point, channels=channels)
    # Several blocks of pixels, each with stretches of windows, whose rows take every width of copy.
    for channels in (3, 16, 23):
        yield conv_2d(draw, draw.input(dtype, (1, 5, 20, channels)), SAME_3X3, channels=8)
    # Those of streaming models: one pixel wide, and with one result or a few.
    for height, dilation in [(5, 1), (6, 1), (10, 1), (12, 2)]:
        window = Window((5, 1), (1, 1), (dilation, 1), "VALID")
        yield conv_2d(draw, draw.input(dtype, (1, height, 1, 16)), window, channels=6)
    yield conv_2d(draw, draw.input(dtype, (1, 6, 4, 4)), Window((2, 4), (1, 1), (1, 1), "VALID"), channels=5)
    # The taps of each window lie on both sides of the image.
    yield conv_2d(draw, draw.input(dtype, (1, 2, 2, 3)), Window((2, 2), (1, 1), (3, 3), "SAME"), channels=4)


def depthwise_convolutions(draw, dtype):
    for channels in COUNTS[1:]:
        for window in (draw_window(draw), draw_window(draw, size=(3, 3), dilated=False)):
            yield depthwise_conv_2d(draw, image(draw, dtype, window, channels), window)
    # Whole blocks of channels go by planes, with windows of odd and even sizes, and strides up to past them.
    for channels in (8, 16, 24) * 3:
        window = draw_window(draw, dilated=False)
        yield depthwise_conv_2d(draw, draw.input(dtype, (draw.choice(1, 2), 9, draw.integer(7, 10), channels)), window)
    yield depthwise_conv_2d(draw, draw.input(dtype, (1, 2, 19, 70)), SAME_3X3)  # A row of several stretches.
    yield depthwise_conv_2d(draw, draw.input(dtype, (1, 23, 1, 8)), Window((21, 1), (1, 1), (1, 1), "VALID"))
    yield depthwise_conv_2d(draw, draw.input(dtype, (1, 9, 9, 8)), Window((8, 8), (1, 1), (1, 1), "SAME"))
    yield depthwise_conv_2d(draw, draw.input(dtype, (1, 5, 5, 1)), SAME_3X3, multiplier=8)


def dense(draw, x, weights, scale, bias, activation="NONE"):
    """`scale`, or each of them, takes a sum to the output's steps."""
    scales = np.atleast_1d(scale) / x.quant.scale
    operands = (
        constant(np.asarray(weights, np.int8), Quant(scales.tolist())),
        constant(np.asarray(bias, "int32" if x.dtype == "int8" else "int64"), Quant(np.atleast_1d(scale).tolist())),
    )
    out = Spec(x.dtype, Quant(1.0, draw.integer(-20, 20) if x.dtype == "int8" else 0))
    return op("FULLY_CONNECTED", x, *operands, out=out, fused_activation_function=activation)


def matrix_products(draw, dtype):
    for depth in (*COUNTS, 48, 200):
        yield fully_connected(draw, draw.input(dtype, (draw.choice(1, 1, 2, 3, 5, 7), depth)))
    if dtype == "float32":
        weights = draw.weights(dtype, (20, 19), 20)
        yield op("BATCH_MATMUL", draw.input(dtype, (2, 4, 20)), weights, out=dtype)
        return
    weights = draw.values("int8", (261, 16), -127, 127)  # More channels than are summed at once.
    for scale in (2**-9, draw.rng.uniform(2**-10, 2**-8, 261)):
        yield dense(draw, draw.input(dtype, (2, 16), Quant(1.0)), weights, scale, np.arange(261))
    for transposed in (False, True):
        weights = draw.weights(dtype, (6, 20) if transposed else (20, 6), 20)
        if dtype == "int8":
            yield op("BATCH_MATMUL", draw.input(dtype, (2, 3, 20)), weights, out=draw.spec(dtype), adj_y=transposed)


def scalings(draw, dtype):
    """Every sum from -128 to 127 and its ties, under each way to scale; and sums near the ends of 32 bits."""
    for activation in ("NONE", "RELU"):
        for scale in (1 / 4, 1 / 8, 3 / 8, 1 / 6, *((1 / 2, 3 / 2) if dtype == "int8" else ())):
            x = draw.input(dtype, (32, 1), Quant(1.0), low=-16, high=15)
            yield dense(draw, x, [[1], [-1], [8], [-7], [127]], scale, [0, 1, 2, -4, 0], activation)
        if dtype == "int8":
            x = draw.input(dtype, (4, 1), Quant(1.0), low=-16, high=15)
            yield dense(draw, x, [[1], [-3]], [1 / 2, 3 / 2], [0, 1], activation)
        biases = [2**31 - 2**23, 2**23 - 2**31, 2**30, -(2**30), 12345]
        for scale in (2**-25, [2**-24, 1.3 * 2**-25, 2**-31, 2**-32, 2**-40]):
            yield dense(draw, draw.input(dtype, (3, 1), Quant(1.0)), [[127]] * 5, scale, biases, activation)


def extreme_depthwise(draw, dtype):
    """The largest products, with and without the weight -128, whose pairs pass 16 bits."""
    for least in (-128, -127):
        x = model_input(draw.rng.choice(np.int8([-128, -128, 127]), (1, 4, 4, 8)), Quant(1.0, 5))
        weights = constant(draw.rng.choice(np.int8([least, least, 127]), (1, 3, 3, 8)), Quant([1.0] * 8, 0, 3))
        bias = constant(np.zeros(8, np.int32), Quant([1.0] * 8))
        out = Spec(dtype, Quant(1200.0))
        yield op("DEPTHWISE_CONV_2D", x, weights, bias, out=out, depth_multiplier=1, **SAME_3X3.options())


def add(draw, first, second, activation=None):
    return op("ADD", first, second, out=draw.spec("int8"), fused_activation_function=activation or draw.activation())


def tails(draw, dtype):
    for layer, window in [(conv_2d, SAME_3X3), (conv_2d, POINT), (depthwise_conv_2d, SAME_3X3)]:
        for shape in [(1, 5, 4, 7), (1, 1, 1, 16), (1, 3, 3, 18)]:
            options = {"channels": shape[3]} if layer is conv_2d else {}
            x = draw.input(dtype, shape)
            yield add(draw, layer(draw, x, window, **options), x)
            y = layer(draw, draw.input(dtype, shape), window, **options)
            y = add(draw, draw.input(dtype, shape), op("HARD_SWISH", y, out=draw.spec(dtype)))
            yield op("TANH", y, out=Spec(dtype, Quant(1 / 128)))
    y = fully_connected(draw, draw.input(dtype, (2, 16)))
    yield add(draw, add(draw, y, draw.input(dtype, y.shape)), draw.input(dtype, y.shape))


def elementwise(draw, dtype):
    for count in (1, 3, 4, 7, 16, 17, 3000, 3001):
        yield add(draw, draw.input(dtype, (count,)), draw.operand(dtype, (count,)))
        yield op("LOGISTIC", draw.input(dtype, (count,)), out=Spec(dtype, Quant(1 / 256, -128)))
    same = draw.quant(dtype)
    yield add(draw, draw.input(dtype, (500,), same), draw.input(dtype, (500,), same), "NONE")
    # Many pairs of bytes fall on a tie here, and the standard's roundings decide them as no one weighted sum does.
    x, y = (draw.input(dtype, (3001,), Quant(scale, 3)) for scale in (1.0, 3.0))
    yield op("ADD", x, y, out=Spec(dtype, Quant(2.0)))


def pools(draw, dtype):
    for channels in (1, 3, 4, 8, 9, 16, 20, 33):
        for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D"):
            window = draw_window(draw, dilated=False)
            x = image(draw, dtype, window, channels)
            size = {"filter_height": window.size[0], "filter_width": window.size[1]}
            yield op(name, x, out=x, fused_activation_function=draw.activation(), **size, **window.options())
        axes = draw.choice([1, 2], [1, 2], [1], [2], [3], [0, 1, 2])
        yield op("MEAN", image(draw, dtype, POINT, channels), axes, out=draw.spec(dtype, 2), keep_dims=draw.flag())


LAYERS = (convolutions, depthwise_convolutions, matrix_products)
SUITES = {
    "int8": ("int8", "litert", (*LAYERS, scalings, extreme_depthwise, tails, elementwise, pools)),
    "int16": ("int16", "litert", (*LAYERS, scalings)),
    "float32": ("float32", "litert", LAYERS),
    "int8-micro": ("int8", "micro", (matrix_products, scalings)),
    "int16-micro": ("int16", "micro", (matrix_products, scalings)),
}
# Functions that each suite is there to reach.
KERNELS = {
    "int8": "product_by_ones_i8 product_by_threes_i8 depthwise_by_planes_i8 depthwise_by_stretches_i8 "
    "tuned_scale_once_i8 tuned_scale_twice_i8 tuned_scale_rectified_i8 tuned_scale_in_double_i8 tuned_weighted_sum "
    "tuned_add tuned_clamp tuned_lookup tuned_average_pool tuned_max_pool tuned_mean",
    "int16": "product_by_ones_i16 product_by_threes_i16 depthwise_by_planes_i16 depthwise_by_stretches_i16 "
    "tuned_scale_once_i16",
    "float32": "float_product float_depthwise",
    "int8-micro": "tuned_scale_twice_i8 tuned_scale_rectified_i8 tuned_scale_large_i8 tuned_scale_any_twice_i8",
    "int16-micro": "tuned_scale_once_i16",
}


def model_of(suite):
    dtype, rounding, families = SUITES[suite]
    return Model([y for seed, family in enumerate(families) for y in family(SeededDraw(seed), dtype)]), rounding


@pytest.mark.parametrize("suite", SUITES)
def test_the_reference_matches_the_oracle(suite):
    model, rounding = model_of(suite)
    check(model, rounding=rounding, runs=[{}])


@pytest.mark.parametrize(
    ("suite", "platform"),
    [
        *itertools.product(["int8", "int16", "float32"], ["cortex-m4", "cortex-m55"]),
        ("int8", "cortex-m0"),
        ("int8-micro", "cortex-m55"),
        ("int16-micro", "cortex-m4"),
    ],
)
def test_the_kernels_match_the_reference(litho_command, tmp_path, suite, platform):
    model, rounding = model_of(suite)
    model.save(tmp_path / "model.tflite")
    arguments = ["model.tflite", "-o", ".", "--prefix", "model", "--rounding", rounding, "--verify", platform]
    result = subprocess.run(
        [litho_command, "compile", *arguments], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr + result.stdout
    written = re.findall(r"\w+", (tmp_path / "model_kernels.h").read_text())
    assert set(KERNELS[suite].split()) <= set(written)


def test_a_clamp_of_uint8_past_127_is_not_taken_for_one_of_int8():
    x = model_input(np.uint8([0, 127, 128, 255]).reshape(1, 1, 4, 1), Quant(2**-7, 128))
    window = {"filter_height": 1, "filter_width": 1, "stride_h": 1, "stride_w": 1}
    check_compiled(Model(op("AVERAGE_POOL_2D", x, out=x, fused_activation_function="RELU", **window)))
