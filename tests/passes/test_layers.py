"""What a convolution or a product takes over from its neighbours: dilation, scales, strides and tails."""

import numpy as np
import pytest

from harness import NETWORK_TYPES, for_dtypes, op, property_test
from harness.layers import Window, conv_2d, depthwise_conv_2d, draw_window, fully_connected, transpose_conv
from harness.rewrites import add, checked_kernels, conv, float_input, floats, mul, profile, reshape, sub


@pytest.mark.parametrize("layer", [conv_2d, depthwise_conv_2d])
@for_dtypes(*NETWORK_TYPES)
@property_test(0.5)
def test_space_to_batch_around_a_convolution_is_a_dilation(draw, layer, dtype):
    size, block = ([draw.integer(1, 3) for _ in range(2)] for _ in range(2))
    x = draw.input(dtype, (draw.choice(1, 2), draw.integer(1, 9), draw.integer(1, 9), draw.channels(12)))
    reach = (np.int32(size) - 1) * block
    extra = -(x.shape[1:3] + reach) % block
    paddings = np.int32([reach // 2, reach - reach // 2 + extra]).T
    batched = op("SPACE_TO_BATCH_ND", x, block, paddings)
    batched.shape = (
        x.shape[0] * block[0] * block[1],
        *((x.shape[1:3] + paddings.sum(1)) // block).tolist(),
        x.shape[3],
    )
    y = layer(draw, batched, Window(tuple(size), (1, 1), (1, 1), draw.choice("VALID", "SAME")))
    y = op("BATCH_TO_SPACE_ND", y, block, np.int32([[0, 0], extra]).T)
    assert checked_kernels(y, cpu_alone=True) == ["conv"]


@pytest.mark.parametrize(("stride", "back"), [(2, [2, 3]), (1, [3, 2])])
def test_a_stride_or_another_block_makes_no_dilation(stride, back):
    batched = op("SPACE_TO_BATCH_ND", float_input(1, 10, 15, 2), [2, 3], [[0, 0], [0, 0]])
    y = op("BATCH_TO_SPACE_ND", conv(batched, 3, 2, 3, stride), back, [[0, 0], [0, 0]])
    assert len(checked_kernels(y)) == 3


def test_a_crop_of_more_than_the_padding_stays():
    y = op("BATCH_TO_SPACE_ND", conv(float_input(1, 6, 6, 2), 3, 2, 3), [1, 1], [[2, 0], [0, 1]])
    assert checked_kernels(y) == ["conv", "crop"]


def batch_norms(x, channels):
    """More steps than a tail holds, so one kernel means that they were folded."""
    for salt in range(5):
        x = sub(op("ADD", floats(channels, salt=salt), mul(x, 1 + floats(channels, salt=-salt) / 8)), 0.25)
    return x


@pytest.mark.parametrize("layer", [conv_2d, depthwise_conv_2d, transpose_conv, fully_connected])
@property_test(0.5)
def test_scales_and_shifts_join_the_weights(draw, layer):
    x = draw.input("float32", (1, draw.integer(1, 4), draw.integer(1, 4), draw.channels(12)))
    scaled = mul(x, floats(x.shape[3]))
    scaled.shape = x.shape
    y = layer(draw, scaled, activation="NONE")
    assert len(checked_kernels(batch_norms(y, y.shape[-1]), cpu_alone=True)) == 1


def test_scales_join_an_untransposed_matrix():
    y = op("BATCH_MATMUL", mul(float_input(2, 4, 4), floats(4)), floats(2, 4, 4))
    assert checked_kernels(batch_norms(y, 4)) == ["matmul"]


def test_what_cannot_join_the_weights():
    x = float_input(1, 4, 4, 4)
    assert checked_kernels(conv(add(x, floats(4)), 4, 4, 3)) == ["binary", "conv"]
    assert checked_kernels(conv(mul(x, floats(4, 1)), 4, 4, 3)) == ["binary", "conv"]
    assert checked_kernels(mul(conv(x, 4, 4), floats(4, 1))) == ["conv", "binary"]
    assert checked_kernels(mul(conv(x, 4, 4, fused_activation_function="RELU"), floats(4))) == ["conv"]
    assert checked_kernels(mul(conv(x, 4, 4), np.float32([1, np.inf, 2, 3]))) == ["conv"]
    large = op("FULLY_CONNECTED", mul(float_input(1, 300), floats(300)), floats(300, 300) / 16, None)
    assert checked_kernels(large) == ["binary", "matmul"]


def pointwise(stride):
    return Window((1, 1), stride, (1, 1), "VALID")


@for_dtypes(*NETWORK_TYPES)
@property_test()
def test_pixels_that_a_stride_skips_are_not_computed(draw, dtype):
    x = draw.input(dtype, (draw.choice(1, 2), draw.integer(2, 9), draw.integer(2, 9), draw.channels(12)))
    window, stride = draw_window(draw, padding="SAME"), draw.choice((2, 2), (1, 3), (4, 2))
    window.stride = (1, 1)
    wide = draw.choice(conv_2d, depthwise_conv_2d)(draw, x, window)
    y = add(conv_2d(draw, wide, pointwise((1, 1)), channels=x.shape[3]), x, out=draw.spec(dtype, 6))
    y.shape = x.shape
    pool = op("MAX_POOL_2D", y, filter_height=1, filter_width=1, **pointwise(stride).options())
    readers = [conv_2d(draw, y, pointwise(stride)), *draw.choice([], [pool])]
    checked_kernels(readers, cpu_alone=True)
    kept = np.prod(pointwise(stride).output(x.shape, wide.shape[3]))
    weights = wide.producer.inputs[1]
    first_product = next(row for row in profile(readers) if row["macs"] > 0)
    assert first_product["macs"] == kept * weights.value.size // wide.shape[3]


@pytest.mark.parametrize("others", [{"stride": 1}, {"stride": 3}, {"stride": 2, "size": 3}, None])
def test_pixels_that_another_reader_needs_are_computed(others):
    y = conv(float_input(1, 6, 6, 2), 4, 2, 3)
    outputs = [conv(y, 3, 4, stride=2), conv(y, 3, 4, **others) if others else y]
    checked_kernels(outputs)
    assert profile(outputs)[0]["macs"] == 6 * 6 * 4 * 3 * 3 * 2


def test_a_tail_reaches_through_reshapes():
    y = reshape(op("FULLY_CONNECTED", float_input(6, 5), floats(4, 5), None), [2, 3, 4])
    y = op("PRELU", reshape(op("TANH", add(y, float_input(2, 3, 4))), [3, 2, 4]), floats(1, 4))
    assert checked_kernels(y, cpu_alone=True) == ["matmul"]
    assert checked_kernels(op("PRELU", reshape(y, [4, 6]), floats(6)), cpu_alone=True) == ["matmul", "binary"]


def test_equal_operators_run_once():
    x = float_input(3, 4)
    equal = [op("SUM", op("SIN", x), [1]) for _ in range(2)]
    assert checked_kernels(equal) == ["unary", "reduce"]
    assert [row["operators"] for row in profile(equal)] == [[0, 2], [1, 3]]
    square = float_input(4, 4)
    unequal = [op("SUM", square, [0]), op("SUM", square, [1]), op("MEAN", square, [1])]
    unequal += [op("LEAKY_RELU", x, alpha=0.1), op("LEAKY_RELU", x, alpha=0.2), op("POW", x, 2.0), op("POW", 2.0, x)]
    assert len(checked_kernels(unequal)) == len(unequal)


@for_dtypes(*NETWORK_TYPES)
@property_test(0.5)
def test_padding_joins_a_convolution_in_one_dimension(draw, dtype):
    x = draw.input(dtype, (draw.choice(1, 2), draw.integer(1, 9), draw.channels(12)))
    before, after, axis = draw.integer(2, 4), draw.integer(0, 2), draw.choice(1, 2)
    shape = [x.shape[0], before + x.shape[1] + after, x.shape[2]]
    image = op("EXPAND_DIMS", op("PAD", x, [[0, 0], [before, after], [0, 0]]), axis)
    image.shape = (*shape[:axis], 1, *shape[axis:])
    window = Window((1, 3) if axis == 1 else (3, 1), (1, 1), (1, 1), "VALID")
    assert checked_kernels(conv_2d(draw, image, window), cpu_alone=True) == ["conv"]


def test_padding_that_a_reshape_scatters_stays():
    padded = op("PAD", float_input(1, 4, 2), [[0, 0], [1, 1], [0, 0]])
    assert checked_kernels(conv(reshape(padded, [1, 2, 3, 2]), 3, 2)) == ["pad", "conv"]


@pytest.mark.parametrize(("activation", "amount", "stays"), [("RELU", 1, False), ("RELU", 3, True), ("NONE", 1, True)])
@for_dtypes(*NETWORK_TYPES)
@property_test(0.5)
def test_zeros_after_a_relu_join_a_max_pool(draw, dtype, activation, amount, stays):
    x = draw.input(dtype, (1, draw.integer(2, 7), draw.integer(2, 7), draw.channels(12)))
    y = conv_2d(draw, x, activation=activation)
    if y.quant:
        y.quant.zero_point = int(np.iinfo(dtype).min) + 100
    padded = op("PAD", y, [[0, 0], [amount, 1], [1, 1], [0, 0]])
    window = Window((3, 3), (draw.integer(1, 2), 2), (1, 1), "VALID")
    pool = op("MAX_POOL_2D", padded, filter_height=3, filter_width=3, **window.options())
    assert ("pad" in checked_kernels(pool, cpu_alone=True)) == stays
