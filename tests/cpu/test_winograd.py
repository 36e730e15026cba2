"""3 x 3 convolutions by Winograd's method, which in integers must not change a bit."""

import numpy as np
import pytest

from harness import NETWORK_TYPES, Quant, Spec, check, constant, for_dtypes, model_input, op, property_test
from harness.layers import Window, conv_2d
from harness.rewrites import cpu_kernels


def window(padding="SAME"):
    return Window((3, 3), (1, 1), (1, 1), padding)


@for_dtypes(*NETWORK_TYPES)
@property_test(2)
def test_any_size_and_tail(draw, dtype):
    shape = draw.choice(1, 1, 2), draw.integer(3, 30), draw.integer(3, 30), 7 + draw.channels(40)
    y = conv_2d(draw, draw.input(dtype, shape), window(draw.choice("SAME", "VALID")), channels=7 + draw.channels(40))
    if draw.flag():
        y = op("ADD", y, draw.input(dtype, y.shape), out=draw.spec(dtype))
    check(y, cpu_alone=True)


def extreme_convolution(dtype, side, depth, weights, weight_zero_point):
    """Inputs as far from their zero point as can be, so that the sums and the transforms reach their bounds."""
    limits = np.iinfo(dtype)
    rng = np.random.default_rng(0)
    images = [np.full((side, side, depth), limits.max), rng.choice([limits.min, limits.max], (side, side, 1))]
    x = model_input(np.stack(np.broadcast_arrays(*images)).astype(dtype), Quant(1 / 128, limits.min))
    signs = np.concatenate([np.zeros((1, 3, 3, 1), int), np.ones((1, 3, 3, 1), int), rng.integers(0, 2, (30, 3, 3, 1))])
    stored = np.array(weights, dtype)[np.broadcast_to(signs, (32, 3, 3, depth))]
    filters = constant(stored, Quant(1 / 128, weight_zero_point))
    bias = constant(np.zeros(32, np.int32), Quant(1 / 128**2))
    out = Spec(dtype, Quant(9 * depth * 4 / 128, limits.min + 128))
    return op("CONV_2D", x, filters, bias, out=out, padding="SAME", stride_h=1, stride_w=1)


@pytest.mark.parametrize(
    ("dtype", "depth", "weights", "weight_zero_point", "excluded"),
    [
        ("int8", 112, (-127, 127), 0, None),
        ("int8", 120, (-127, 127), 0, "4x4"),  # 9 * 120 * 127 * 255 is past 2^25.
        ("int8", 200, (-60, 60), 0, None),
        ("uint8", 32, (0, 255), 28, None),
        ("uint8", 32, (0, 255), 27, "4x4"),  # 144 * 228 is past 2^15.
    ],
)
def test_integers_at_their_limits(dtype, depth, weights, weight_zero_point, excluded):
    y = extreme_convolution(dtype, 16, depth, weights, weight_zero_point)
    check(y, cpu_alone=True, runs=[{}])
    (kernel,) = cpu_kernels(y)
    assert excluded is None or excluded not in kernel


@pytest.mark.parametrize(("side", "depth", "tile"), [(24, 32, "4x4"), (10, 256, "2x2")])
def test_the_tile_suits_the_size(side, depth, tile):
    rng = np.random.default_rng(0)
    x = model_input(rng.uniform(-2, 2, (1, side, side, depth)).astype(np.float32))
    weights = (rng.uniform(-0.5, 0.5, (depth, 3, 3, depth)) / depth**0.5).astype(np.float32)
    y = op("CONV_2D", x, weights, np.ones(depth, np.float32), padding="SAME", stride_h=1, stride_w=1)
    check(y, cpu_alone=True, runs=[{}])
    assert cpu_kernels(y) == [f"winograd_{tile}_float32"]
