import math

import numpy as np
import pytest

from harness import (
    INTEGERS,
    NETWORK_TYPES,
    Model,
    Quant,
    assert_same,
    check,
    check_by_hand,
    for_operators,
    model_input,
    op,
    property_test,
    run_litho,
)

ALL_TYPES = (*NETWORK_TYPES, *INTEGERS)


def draw_axes(draw, shape):
    """The operand, whose axes may be negative, repeated or none at all, and how many elements meet in each result."""
    axes = [draw.axis(len(shape)) for _ in range(draw.choice(1, 1, 2, 2, 3, len(shape) + 1, 0))]
    count = math.prod(shape[axis] for axis in {axis % len(shape) for axis in axes})
    return draw.parameter(np.int32(axes[0] if len(axes) == 1 and draw.flag() else axes)), count


@for_operators(MEAN=ALL_TYPES, SUM=["float32", "uint8", *INTEGERS])
@property_test(2)
def test_sum_and_mean(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1, elements=1000))
    axes, count = draw_axes(draw, x.shape)
    out = draw.spec(dtype, 3 * count if name == "SUM" else 4) if draw.integer(0, 3) < 3 else x
    check(op(name, x, axes, out=out, keep_dims=draw.flag()))


@pytest.mark.operators("SUM", dtypes=["int8"])
@property_test(2)
def test_sum_of_int8(draw):
    """LiteRT's reference kernel misreads negative int8 values, so it is given the same real numbers in uint8."""
    x = draw.input("uint8", draw.shape(min_rank=1, elements=1000))
    axes, count = draw_axes(draw, x.shape)
    total = op("SUM", x, axes, out=draw.spec("uint8", 3 * count), keep_dims=draw.flag())
    (expected,) = check(total)

    for tensor in (x, total):
        tensor.dtype, tensor.quant.zero_point = "int8", tensor.quant.zero_point - 128
    x.value = (x.value ^ 128).view(np.int8)
    model = Model(total)
    for backends in (["reference"], ["cpu", "reference"]):
        ((actual,),) = run_litho(bytes(model), [[t.value for t in model.main.inputs]], backends=backends)
        assert_same(actual, (expected ^ 128).view(np.int8))


@for_operators(MEAN=NETWORK_TYPES)
@property_test(2)
def test_mean_of_an_image(draw, name, dtype):
    x = draw.input(dtype, draw.image_shape())
    out = x if draw.flag() else draw.spec(dtype)
    check(op(name, x, draw.choice([1, 2], [2, 1]), out=out, keep_dims=draw.flag()), cpu_alone=True)


@for_operators(REDUCE_MAX=ALL_TYPES, REDUCE_MIN=ALL_TYPES)
@property_test()
def test_extreme(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    check(op(name, x, draw_axes(draw, x.shape)[0], keep_dims=draw.flag()), tolerance=0)


@for_operators(REDUCE_MAX=["float32", "int8"], REDUCE_MIN=["float32", "int8"])
@property_test(0.5)
def test_extreme_of_neighbouring_axes(draw, name, dtype):
    x = draw.input(dtype, (draw.integer(1, 4), draw.integer(1, 40), draw.integer(1, 40)))
    check(op(name, x, draw.choice([0], [1], [2], [0, 1], [1, 2])), tolerance=0, cpu_alone=True)


@for_operators(REDUCE_PROD=["float32", "int8", *INTEGERS])
@property_test()
def test_product(draw, name, dtype):
    shape = [draw.integer(1, 3) for _ in range(draw.integer(1, 3))]  # So few that 2 ** count fits in int32.
    x = draw.input(dtype, shape) if dtype == "int8" else draw.input(dtype, shape, low=-2, high=2)
    check(op(name, x, draw_axes(draw, shape)[0], out=draw.spec(dtype), keep_dims=draw.flag()))


@for_operators(REDUCE_ANY=["bool"], REDUCE_ALL=["bool"])
@property_test()
def test_any_and_all(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    axes, count = draw_axes(draw, x.shape)
    x.value = (draw.rng.random(x.shape) < 0.6 / count) ^ (name == "REDUCE_ALL")  # Either answer is likely.
    check(op(name, x, axes, keep_dims=draw.flag()))


@for_operators(SUM=["float32", "int32"], REDUCE_PROD=["float32"], REDUCE_ANY=["bool"], REDUCE_ALL=["bool"])
@property_test(0.3)
def test_reduction_of_no_elements(draw, name, dtype):
    check(op(name, draw.input(dtype, (2, 0, 3)), draw.parameter([draw.axis(3)]), keep_dims=draw.flag()))


@for_operators(REDUCE_MAX=ALL_TYPES, REDUCE_MIN=ALL_TYPES)
@property_test(0.3)
def test_extreme_of_no_elements(draw, name, dtype):
    check(op(name, draw.input(dtype, (2, 0, 3)), draw.parameter([draw.axis(3)]), keep_dims=draw.flag()), tolerance=0)


@pytest.mark.parametrize(
    ("name", "dtype", "expected"),
    [
        ("MEAN", "float32", np.nan),
        ("MEAN", "int32", 0),
        ("MEAN", "int8", 5),
        ("SUM", "int8", 5),
        ("REDUCE_PROD", "int8", 7),
    ],
)
def test_what_no_elements_reduce_to(name, dtype, expected):
    x = model_input(np.zeros((2, 0), dtype), Quant(0.5, 5) if dtype == "int8" else None)
    check_by_hand(op(name, x, [1]), np.full(2, expected, dtype))
