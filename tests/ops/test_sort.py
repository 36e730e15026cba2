"""Operators that rank, group or accumulate elements."""

import numpy as np
import pytest

from harness import (
    INTEGERS,
    NETWORK_TYPES,
    Quant,
    Spec,
    check,
    check_by_hand,
    for_operators,
    model_input,
    op,
    property_test,
)

NUMBERS = (*NETWORK_TYPES, "int16", *INTEGERS)
RANKED_TYPES = (*NETWORK_TYPES, "int32", "bool")
NAN, INF = np.nan, np.inf


def input_with_ties(draw, dtype, shape):
    x = draw.input(dtype, shape)
    x.value = draw.rng.choice(x.value.ravel()[: draw.choice(3, 1000)], shape)
    return x


@for_operators(ARG_MAX=RANKED_TYPES, ARG_MIN=RANKED_TYPES)
@property_test()
def test_arg_extreme(draw, name, dtype):
    x, out = input_with_ties(draw, dtype, draw.shape(min_rank=1)), draw.choice(*INTEGERS)
    axis = draw.axis(len(x.shape))
    axis = draw.parameter(draw.choice(axis, [axis]), dtype=draw.choice(*INTEGERS))
    check(op(name, x, axis, out=out, output_type=out), cpu_alone=dtype != "bool" and axis.role == "constant")


@for_operators(ARG_MAX=["int8", "uint8"], ARG_MIN=["int8", "uint8"])
@pytest.mark.parametrize("classes", [15, 16, 21, 256, 257])
def test_the_first_best_of_many_classes(name, dtype, classes):
    scores = np.random.default_rng(0).integers(0, 256, (300, classes)).astype(dtype)
    check(op(name, model_input(scores, Quant(1.0)), 1, out="int32", output_type="int32"), cpu_alone=True)


@for_operators(TOPK_V2=NUMBERS)
@property_test()
def test_top_k(draw, name, dtype):
    x = input_with_ties(draw, dtype, draw.shape(min_rank=1, elements=500))
    k = draw.parameter(draw.choice(draw.integer(1, x.shape[-1]), x.shape[-1], 0), dtype=draw.choice("int32", "int16"))
    check(
        op(name, x, k, out=[x, draw.choice("int32", "int16")]),
        tolerance=0,
        cpu_alone=dtype == "float32" and k.role == "constant",
    )


def test_nan_ranks_last():
    x = model_input([[NAN, 1, -INF, NAN, 1], [NAN] * 5])
    extremes = [op(name, x, 1, out="int32", output_type="int32") for name in ("ARG_MAX", "ARG_MIN")]
    check_by_hand(extremes, np.int32([1, 0]), np.int32([2, 0]))  # LiteRT's vector code loses the first of a tie here.
    _, order = check(op("TOPK_V2", x, 5, out=[x, "int32"]), cpu_alone=True)
    assert order[0].tolist() == [1, 4, 2, 0, 3]


@for_operators(UNIQUE=NUMBERS)
@property_test()
def test_unique(draw, name, dtype):
    x, out = input_with_ties(draw, dtype, (draw.channels(),)), draw.choice(*INTEGERS)
    runs = [{}, {x: x.value[::-1].copy()}, {x: np.resize(x.value[:2], x.shape)}]
    check(op(name, x, out=[x, out], idx_out_type=out), runs=runs, tolerance=0)


def test_each_nan_is_unique_and_both_zeros_are_one():
    x = model_input([NAN, 0.0, 2, NAN, -0.0, 2])
    check_by_hand(op("UNIQUE", x, out=[x, "int32"]), np.float32([NAN, 0, 2, NAN]), np.int32([0, 1, 2, 3, 1, 2]))


@for_operators(BUCKETIZE=["float32", "float64", *INTEGERS])
@property_test()
def test_bucketize(draw, name, dtype):
    x = draw.input(dtype, draw.shape())
    boundaries = np.sort(draw.rng.choice(x.value.ravel(), draw.integer(1, 6)) + draw.choice(0, 0.5))
    check(op(name, x, out="int32", boundaries=boundaries.tolist()))


@for_operators(CUMSUM=["float32", *INTEGERS])
@property_test(2)
def test_cumsum(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    check(op(name, x, draw.parameter(draw.axis(len(x.shape))), exclusive=draw.flag(), reverse=draw.flag()))


@for_operators(ADD_N=["float32", "int32"])
@property_test()
def test_add_n(draw, name, dtype):
    shape = draw.shape()
    check(op(name, draw.input(dtype, shape), *(draw.operand(dtype, shape) for _ in range(draw.integer(1, 5)))))


def test_sums_of_infinities():
    x, y = model_input([INF, -INF, INF, 1]), model_input([1, 1, -INF, NAN])
    check([op("ADD_N", x, x, y), op("CUMSUM", x, 0)], tolerance=0)


@pytest.mark.parametrize("name", ["ADD_N", "CUMSUM"])
def test_quantised_sums(name):
    """In real numbers, 1 + 2.5 + 60 and -2 - 0.5 - 60; ties go away from zero."""
    rows = np.int8([[5, -1], [8, 2], [123, -117]])
    quant, out = Quant(0.5, 3), Spec("int8", Quant(1, -70))
    sums = np.int8([[-69, -72], [-66, -73], [-6, -128]])
    if name == "ADD_N":
        check_by_hand(op(name, *(model_input(row, quant) for row in rows), out=out), sums[-1])
    else:
        check_by_hand(op(name, model_input(rows, quant), 0, out=out), sums)


def test_a_long_quantised_sum_does_not_overflow():
    x = model_input(np.full(300, 100, np.int8), Quant(1))
    expected = np.minimum((np.arange(1, 301) + 1) // 2, 127).astype(np.int8)
    check_by_hand(op("CUMSUM", x, 0, out=Spec("int8", Quant(200))), expected)
