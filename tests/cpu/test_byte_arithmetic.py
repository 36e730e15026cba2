"""The short cuts that 8-bit kernels take, which must not change a bit."""

import numpy as np
import pytest

from harness import Quant, Spec, check, constant, for_dtypes, model_input, op, property_test
from harness.layers import Window, conv_2d, draw_window


def with_outliers(draw, dtype, shape, zero_point, share):
    """Values near the zero point, as a network's are, but for a share of them."""
    limits = np.iinfo(dtype)
    near = np.clip(zero_point + draw.rng.normal(0, 20, shape), limits.min, limits.max)
    far = draw.rng.choice([limits.min, limits.max, limits.min + 70, limits.max - 70], shape)
    return np.where(draw.rng.random(shape) < share, far, near).astype(dtype)


@pytest.mark.parametrize("share", [0, 0.01, 0.06, 1])
@for_dtypes("int8", "uint8")
@property_test()
def test_products_with_few_or_many_outliers(draw, dtype, share):
    quant = draw.quant(dtype)
    shape = 1, draw.integer(1, 15), draw.integer(1, 15), 4 * draw.integer(4, 80)
    x = model_input(with_outliers(draw, dtype, shape, quant.zero_point, share), quant)
    check(conv_2d(draw, x, Window((1, 1), (1, 1), (1, 1), "SAME"), channels=23 + draw.channels()), cpu_alone=True)


@pytest.mark.parametrize("weight", [-127, 127])
@pytest.mark.parametrize("zero_point", [-128, -64, 0, 63, 127])
def test_pairs_of_inputs_times_the_largest_weights(zero_point, weight):
    """Each row has one pair. Some bias brings its sum near 0, where with a scale of 1 any error shows."""
    rows = np.full((256 * 256, 64), zero_point, np.int8)
    rows[:, :2] = np.indices((256, 256)).reshape(2, -1).T - 128
    weights = constant(np.full((256, 64), weight, np.int8), Quant(1.0))
    bias = constant(((np.arange(256) * 2 - 256 + 2 * zero_point) * weight).astype(np.int32), Quant(1.0))
    x = model_input(rows[::7], Quant(1.0, zero_point))
    check(op("FULLY_CONNECTED", x, weights, bias, out=Spec("int8", Quant(1.0))), cpu_alone=True, runs=[{}])


@pytest.mark.parametrize("name", ["ADD", "SUB"])
@for_dtypes("int8", "uint8")
@property_test(2)
def test_sums_of_every_pair_of_bytes(draw, name, dtype):
    first, second = (np.indices((256, 256)) + np.iinfo(dtype).min).astype(dtype)
    x, y = (model_input(values, draw.quant(dtype, draw.choice(4, 4, 0.1, 30))) for values in (first, second))
    check(
        op(name, x, y, out=draw.spec(dtype, 8), fused_activation_function=draw.activation()), cpu_alone=True, runs=[{}]
    )


@for_dtypes("int8", "uint8")
@property_test(0.5)
def test_few_rows_times_many_weights(draw, dtype):
    window = draw_window(draw, size=(draw.integer(1, 3), draw.integer(1, 3)), padding="SAME")
    x = draw.input(dtype, (1, draw.integer(1, 3), draw.integer(1, 4), draw.integer(300, 340)))
    check(conv_2d(draw, x, window, channels=draw.integer(220, 260)), cpu_alone=True, runs=[{}])
