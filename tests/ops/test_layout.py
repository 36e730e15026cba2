"""Operators that move elements without changing them."""

import math

import ml_dtypes
import numpy as np
import pytest

from harness import (
    INTEGERS,
    NETWORK_TYPES,
    Quant,
    Spec,
    check,
    check_by_hand,
    constant,
    for_dtypes,
    for_operators,
    model_input,
    op,
    property_test,
)

NUMBERS = (*NETWORK_TYPES, "int16", *INTEGERS)
ALL_TYPES = (*NUMBERS, "float16", "bool")
WITH_STRINGS = (*ALL_TYPES, "string")


def least_rank(dtype):
    """LiteRT's Python module garbles a string of rank 0."""
    return int(dtype == "string")


def with_size(shape, axis, size):
    shape = list(shape)
    shape[axis] = size
    return shape


@for_operators(PAD=ALL_TYPES, PADV2=ALL_TYPES)
@property_test()
def test_pad(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1, elements=500))
    amounts = [[draw.choice(0, 0, 1, 2, 3) for _ in range(2)] for _ in x.shape]
    filler = [draw.operand(dtype, draw.choice((), (1,)), x.quant)] if name == "PADV2" else []
    check(op(name, x, draw.parameter(amounts, dtype=draw.choice(*INTEGERS)), *filler), tolerance=0, cpu_alone=True)


@for_operators(MIRROR_PAD=NUMBERS)
@property_test()
def test_mirror_pad(draw, name, dtype):
    x, mode = draw.input(dtype, draw.shape(min_rank=1, max_rank=4, elements=300)), draw.choice("REFLECT", "SYMMETRIC")
    amounts = [[draw.integer(0, min(4, size - (mode == "REFLECT"))) for _ in range(2)] for size in x.shape]
    check(op(name, x, draw.parameter(amounts, dtype=draw.choice(*INTEGERS)), mode=mode), tolerance=0, cpu_alone=True)


@for_operators(CONCATENATION=[*ALL_TYPES, "uint32"])
@property_test()
def test_concatenation(draw, name, dtype):
    first = draw.input(dtype, draw.shape(min_rank=1, elements=500))
    axis = draw.axis(len(first.shape))
    sizes = [draw.choice(1, draw.channels(20), draw.channels(20), 0) for _ in range(draw.integer(0, 3))]
    parts = [draw.input(dtype, with_size(first.shape, axis, size), first.quant) for size in sizes]
    parts += draw.choice([], [first], [constant(first.value[::-1], first.quant)])
    check(op(name, first, *parts, axis=axis), tolerance=0, cpu_alone=True)


@pytest.mark.operators("CONCATENATION")
@property_test()
def test_concatenation_rescales_uint8(draw):
    shape = draw.shape(min_rank=1)
    parts = [draw.input("uint8", shape) for _ in range(draw.integer(1, 3))]
    out = draw.choice(draw.spec("uint8"), parts[0])
    check(op("CONCATENATION", *parts, out=out, axis=draw.axis(len(shape))))


@for_operators(PACK=[*NUMBERS, "uint32"])
@property_test()
def test_pack(draw, name, dtype):
    first = draw.input(dtype, draw.shape(max_rank=4))
    parts = [first, *(draw.operand(dtype, first.shape, first.quant) for _ in range(draw.integer(0, 3)))]
    check(op(name, *parts, values_count=len(parts), axis=draw.axis(len(first.shape) + 1)), tolerance=0)


@for_operators(UNPACK=[*NETWORK_TYPES, "int16", "int32", "float16", "bool"])
@property_test()
def test_unpack(draw, name, dtype):
    shape, count = draw.shape(min_rank=1), draw.integer(1, 4)
    axis = draw.axis(len(shape))
    x = draw.input(dtype, with_size(shape, axis, count))
    check(op(name, x, out=[x] * count, num=count, axis=axis), tolerance=0)


@for_operators(SPLIT=NUMBERS)
@property_test()
def test_split(draw, name, dtype):
    shape, count = draw.shape(min_rank=1, elements=1000), draw.integer(1, 4)
    axis = draw.axis(len(shape))
    x = draw.input(dtype, with_size(shape, axis, shape[axis] * count))
    check(op(name, draw.parameter(axis), x, out=[x] * count, num_splits=count), tolerance=0)


@for_operators(SPLIT_V=NUMBERS)
@property_test()
def test_split_v(draw, name, dtype):
    shape = draw.shape(min_rank=1, elements=300)
    axis, sizes = draw.axis(len(shape)), [draw.choice(1, draw.channels(18), 0) for _ in range(draw.integer(1, 4))]
    x = draw.input(dtype, with_size(shape, axis, sum(sizes)))
    if draw.flag():
        sizes[draw.axis(len(sizes))] = -1
    operands = x, draw.parameter(sizes, dtype=draw.choice(*INTEGERS)), draw.parameter(axis)
    check(op(name, *operands, out=[x] * len(sizes), num_splits=len(sizes)), tolerance=0)


@for_operators(SLICE=WITH_STRINGS)
@property_test()
def test_slice(draw, name, dtype):
    x, index_type = draw.input(dtype, draw.shape(min_rank=1)), draw.choice(*INTEGERS)
    begin = [draw.choice(0, draw.integer(0, size - 1)) for size in x.shape]
    sizes = [draw.choice(-1, draw.integer(1, size - start)) for size, start in zip(x.shape, begin, strict=True)]
    check(op(name, x, draw.parameter(begin, dtype=index_type), draw.parameter(sizes, dtype=index_type)), tolerance=0)


def draw_range(draw, size):
    """Begin, end and stride. The range is seldom empty; its bounds may count from the end or lie outside."""
    stride = draw.choice(1, 1, 1, 2, 3, -1, -2)
    low = draw.integer(0, size - 1)
    high = draw.integer(low, size - 1)
    if draw.integer(0, 9) == 9:
        return draw.integer(-size - 2, size + 2), draw.integer(-size - 2, size + 2), stride
    begin, end = (low, high + 1) if stride > 0 else (high, low - 1 if low else -size - 1)
    return begin - size * draw.flag(), end - size * (0 <= end < size and draw.flag()), stride


def mask(bits):
    return sum(bit << position for position, bit in enumerate(bits))


def strided_slice(draw, x, ranges, **masks):
    operands = [draw.parameter(list(column)) for column in zip(*ranges, strict=True)]
    return op("STRIDED_SLICE", x, *operands, **masks)


@pytest.mark.operators("STRIDED_SLICE")
@for_dtypes(*WITH_STRINGS, "uint32")
@property_test(2)
def test_strided_slice(draw, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    sizes = x.shape[: draw.choice(len(x.shape), draw.integer(1, len(x.shape)))]
    shrunk = [draw.integer(0, 4) == 4 for _ in sizes]
    ranges = [
        ((index := draw.axis(size)), index + 1, 1) if shrink else draw_range(draw, size)
        for size, shrink in zip(sizes, shrunk, strict=True)
    ]
    begin_mask, end_mask = (mask(not shrink and draw.choice(0, 0, 1) for shrink in shrunk) for _ in range(2))
    y = strided_slice(draw, x, ranges, begin_mask=begin_mask, end_mask=end_mask, shrink_axis_mask=mask(shrunk))
    check(y, tolerance=0)


@pytest.mark.operators("STRIDED_SLICE")
@property_test(3)
def test_strided_slice_with_an_ellipsis_and_new_axes(draw):
    x = draw.input("float32", draw.shape(min_rank=1, max_rank=3))
    entries = [("range", draw_range(draw, size)) for size in x.shape]
    if draw.flag():
        start = draw.integer(0, len(entries) - 1)
        entries[start : draw.integer(start + 1, len(entries))] = [("ellipsis", (0, 0, 1))]
    for _ in range(draw.integer(0, 2)):
        entries.insert(draw.integer(0, len(entries)), ("new_axis", (0, 0, 1)))
    masks = {f"{kind}_mask": mask(entry[0] == kind for entry in entries) for kind in ("ellipsis", "new_axis")}
    check(strided_slice(draw, x, [entry[1] for entry in entries], **masks), tolerance=0)


@pytest.mark.operators("STRIDED_SLICE")
@property_test()
def test_strided_slice_whose_end_is_an_offset(draw):
    x = draw.input("float32", draw.shape(min_rank=1))
    begin = [draw.integer(0, size - 1) for size in x.shape]
    lengths = [draw.integer(1, size - start) for start, size in zip(begin, x.shape, strict=True)]
    strides = [draw.integer(1, 2) for _ in x.shape]  # LiteRT crashes unless these and the lengths are constants.
    check(op("STRIDED_SLICE", x, draw.parameter(begin), lengths, strides, offset=True), tolerance=0)


@for_operators(RESHAPE=WITH_STRINGS)
@property_test()
def test_reshape(draw, name, dtype):
    x = draw.input(dtype, draw.shape(least_rank(dtype), 6))
    sizes, cut = [x.shape[axis] for axis in draw.permutation(len(x.shape))], draw.integer(0, len(x.shape))
    shape = [*sizes[:cut], math.prod(sizes[cut:])]
    if draw.flag():
        shape[draw.axis(len(shape))] = -1
    check(op(name, x, new_shape=shape) if draw.integer(0, 3) == 3 else op(name, x, draw.parameter(shape)), tolerance=0)


@pytest.mark.parametrize("old_style", [False, True])
@property_test(0.3)
def test_reshape_to_a_scalar(draw, old_style):
    x = draw.input("float32", [1] * draw.integer(0, 3))
    check(op("RESHAPE", x, new_shape=[0]) if old_style else op("RESHAPE", x, np.int32([])), tolerance=0)


@for_operators(SQUEEZE=WITH_STRINGS)
@property_test(0.7)
def test_squeeze(draw, name, dtype):
    shape = [draw.choice(1, size) for size in draw.shape(min_rank=1)]
    axes = [axis - len(shape) * draw.flag() for axis, size in enumerate(shape) if size == 1 and draw.flag()]
    check(op(name, draw.input(dtype, shape), squeeze_dims=axes), tolerance=0)


@for_operators(EXPAND_DIMS=WITH_STRINGS)
@property_test(0.7)
def test_expand_dims(draw, name, dtype):
    x = draw.input(dtype, draw.shape(least_rank(dtype)))
    axis = draw.axis(len(x.shape) + 1)
    check(op(name, x, draw.parameter(draw.choice(axis, [axis]), dtype=draw.choice(*INTEGERS))), tolerance=0)


@for_operators(TRANSPOSE=ALL_TYPES)
@property_test(1.5)
def test_transpose(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1, max_rank=6) if draw.flag() else draw.image_shape())
    order = [axis - len(x.shape) * draw.choice(0, 0, 0, 1) for axis in draw.permutation(len(x.shape))]
    check(op(name, x, draw.parameter(order)), tolerance=0, cpu_alone=True)


@for_operators(SHAPE=WITH_STRINGS)
@property_test(0.5)
def test_shape(draw, name, dtype):
    out_type = draw.choice(*INTEGERS)
    check(op(name, draw.input(dtype, draw.shape()), out=Spec(out_type), out_type=out_type))


@for_operators(WHERE=[*NETWORK_TYPES, *INTEGERS, "uint32", "bool"])
@property_test()
def test_where(draw, name, dtype):
    x = draw.operand(dtype, draw.shape(min_rank=1, elements=500))
    x.quant = None
    runs = [{x: x.value * (draw.rng.random(x.shape) < share)} for share in (0.3, 1, 0, 0.1)]
    check(op(name, x, out="int64"), runs=runs)


@for_operators(SELECT=[*ALL_TYPES, "uint32"])
@property_test()
def test_select(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    condition = draw.operand("bool", draw.choice(x.shape, x.shape[:1], ()))
    y = op(name, condition, x, draw.operand(dtype, x.shape, x.quant), out=x)
    y.shape = x.shape  # LiteRT keeps the file's shape for a single element.
    check(y, tolerance=0)


@for_dtypes("int8", "uint8", "int16")
@property_test(0.3)
def test_a_reshape_to_another_scale_keeps_the_stored_numbers(draw, dtype):
    check(op("RESHAPE", draw.input(dtype, draw.shape()), [-1], out=draw.spec(dtype)))


@for_dtypes("int8", "int16")
@pytest.mark.parametrize("name", ["CONCATENATION", "PACK"])
def test_joining_at_another_scale(name, dtype):
    """The real numbers are 2, -3, 50 and 1, -4, 100."""
    parts = model_input([8, -2, 104], Quant(0.5, 4), dtype=dtype), model_input([1, -4, 100], Quant(1), dtype=dtype)
    expected = np.minimum([[9, -11, 201], [5, -15, 401]], np.iinfo(dtype).max).astype(dtype)
    y = op(name, *parts, out=Spec(dtype, Quant(0.25, 1)), axis=0)
    check_by_hand(y, expected if name == "PACK" else expected.ravel())


# From a tensor, its value and a maker of parameters, each gives the operator and what NumPy makes of it.
MOVES = {
    "CONCATENATION": lambda x, a, given: (op("CONCATENATION", x, x, axis=-2), np.concatenate([a, a], -2)),
    "PACK": lambda x, a, given: (op("PACK", x, x, values_count=2, axis=-2), np.stack([a, a], -2)),
    "UNPACK": lambda x, a, given: (op("UNPACK", x, out=[x, x], num=2)[1], a[1, ...]),
    "SPLIT": lambda x, a, given: (op("SPLIT", given(0), x, out=[x, x], num_splits=2)[1], a[1:]),
    "SLICE": lambda x, a, given: (op("SLICE", x, given([1] + [0] * 7), given([-1] * 8)), a[1:]),
    "STRIDED_SLICE": lambda x, a, given: (
        op("STRIDED_SLICE", x, given([0] * 8), given([0] * 8), given([-1] * 8), begin_mask=255, end_mask=255),
        np.flip(a),
    ),
    "TRANSPOSE": lambda x, a, given: (op("TRANSPOSE", x, given([7, 6, 5, 4, 3, 2, 1, 0])), a.T),
    "RESHAPE": lambda x, a, given: (op("RESHAPE", x, given([2, -1])), a.reshape(2, a.size // 2)),
    "PADV2": lambda x, a, given: (
        op("PADV2", x, given([[1, 0]] * 8), constant(np.ones((), a.dtype))),
        np.pad(a, [[1, 0]] * 8, constant_values=1),
    ),
    "MIRROR_PAD": lambda x, a, given: (
        op("MIRROR_PAD", x, given([[1, 1]] + [[0, 0]] * 7), mode="REFLECT"),
        a[[1, 0, 1, 0]],
    ),
    "GATHER": lambda x, a, given: (op("GATHER", x, given([1, 1, 0])), a[[1, 1, 0]]),
    "REVERSE_V2": lambda x, a, given: (op("REVERSE_V2", x, given([0, 3, 7])), np.flip(a, (0, 3, 7))),
    "BROADCAST_TO": lambda x, a, given: (op("BROADCAST_TO", x, given([2, *a.shape])), np.stack([a, a])),
    "DYNAMIC_UPDATE_SLICE": lambda x, a, given: (
        op("DYNAMIC_UPDATE_SLICE", x, constant(a[:1]), given([1] + [0] * 7)),
        a[[0, 0]],
    ),
}


@pytest.mark.parametrize("name", MOVES)
@pytest.mark.parametrize("shape", [(2, 1, 2, 3, 1, 2, 2, 3), (2, 1, 2, 0, 1, 2, 2, 3)], ids=["full", "empty"])
@for_dtypes("int8", "bfloat16", "float32", "uint64", "complex128")
def test_any_type_moves_at_rank_8(name, shape, dtype):
    a = np.arange(math.prod(shape)).reshape(shape).astype(ml_dtypes.bfloat16 if dtype == "bfloat16" else dtype)
    for data, given in [(model_input, constant), (model_input, model_input), (constant, constant)]:
        check_by_hand(*MOVES[name](data(a), a, given))


def test_an_empty_constant_with_long_axes_is_not_walked():
    empty = constant(np.zeros((2**25, 2**25, 0), np.int8))
    check_by_hand(op("SHAPE", op("CONCATENATION", empty, empty, axis=2), out="int32"), np.int32([2**25, 2**25, 0]))
