"""Views in a row are one copy, and transposes around layout-blind operators cancel."""

import math

import numpy as np
import pytest

from harness import EIGHT_BIT, Quant, check, for_dtypes, model_input, op, property_test
from harness.rewrites import add, checked_kernels, conv, float_input, floats, mul, reshape, transpose

FIRST, LAST = [0, 3, 1, 2], [0, 2, 3, 1]
COPIES = {"transpose", "composed_view"}


def count_copies(kernels):
    return sum(kernel in COPIES for kernel in kernels)


def factors(draw, count):
    """A shape of that many elements."""
    shape = []
    for _ in range(draw.integer(0, 3)):
        shape.append(draw.choice(*(size for size in range(count, 0, -1) if count % size == 0)))
        count //= shape[-1]
    return [[*shape, count][axis] for axis in draw.permutation(len(shape) + 1)]


def any_view(draw, x, shape):
    """A view of `x`, and its shape."""
    rank, axis = len(shape), draw.axis(len(shape)) % len(shape)
    match draw.choice("transpose", "transpose", "reshape", "reshape", "slice", "reverse", "tile"):
        case "transpose":
            order = draw.permutation(rank)
            return transpose(x, order), [shape[axis] for axis in order]
        case "reshape":
            shape = factors(draw, math.prod(shape))
            return reshape(x, shape), shape
        case "slice":
            begin = [draw.integer(0, size - 1) * draw.flag() for size in shape]
            steps = [draw.choice(1, 1, 2, 3) for _ in shape]
            sizes = [len(range(*bounds)) for bounds in zip(begin, shape, steps, strict=True)]
            return op("STRIDED_SLICE", x, begin, shape, steps), sizes
        case "reverse":
            return op("REVERSE_V2", x, [axis]), shape
    multiples = [1 + (other == axis) for other in range(rank)]
    return op("TILE", x, multiples), [size * multiple for size, multiple in zip(shape, multiples, strict=True)]


@property_test(10)
def test_any_chain_of_views(draw):
    shape = factors(draw, draw.choice(48, 60, 64, 72))
    chain = [model_input(np.arange(math.prod(shape), dtype=np.int32).reshape(shape))]
    for _ in range(draw.integer(2, 6)):
        y, shape = any_view(draw, chain[-1], shape)
        chain.append(y)
    check([chain[-1], *(y for y in chain[:-1] if draw.integer(0, 4) == 4)], runs=[{}], cpu_alone=True)


def test_views_in_a_row_are_one_copy_or_none():
    x = float_input(2, 1, 6, 4)
    turned = transpose(reshape(transpose(x, FIRST), [2, 4, 2, 3]), [2, 0, 1, 3])
    assert checked_kernels(op("SLICE", turned, [1, 0, 1, 0], [1, 2, 2, 3]), tolerance=0) == ["composed_view"]
    assert checked_kernels(transpose(reshape(transpose(x, FIRST), [2, 4, 6]), [0, 2, 1]), tolerance=0) == []
    assert checked_kernels(transpose(x, [1, 0, 2, 3]), tolerance=0) == []


def test_views_that_no_strides_describe_stay_two():
    shuffled = transpose(reshape(transpose(float_input(2, 3), [1, 0]), [2, 3]), [1, 0])
    assert checked_kernels(shuffled, tolerance=0) == ["transpose", "transpose"]


@for_dtypes("float32", *EIGHT_BIT)
@property_test(4)
def test_any_web_between_transposes(draw, dtype):
    shape = [draw.integer(1, 4) for _ in range(draw.integer(2, 4))]
    order, quant = draw.permutation(len(shape)), draw.quant(dtype, 8)

    def source():
        return transpose(draw.input(dtype, [shape[axis] for axis in np.argsort(order)], quant), order)

    tensors = [source()]
    for _ in range(draw.integer(1, 5)):
        x, axis = draw.choice(*reversed(tensors)), draw.axis(len(shape))
        kind = draw.choice("join", "broadcast", "mean", "pad", "concat")
        if kind in ("pad", "concat"):
            amounts = [[0, 0] for _ in shape]
            amounts[axis] = [draw.integer(0, 2), 1] if kind == "pad" else [0, shape[axis]]
            tensors = [op("PAD", x, amounts) if kind == "pad" else op("CONCATENATION", x, source(), axis=axis)]
            shape[axis] += sum(amounts[axis])
        elif kind == "mean":
            tensors.append(op("SUB", x, op("MEAN", x, [axis], keep_dims=True)))
        else:
            other = draw.operand(dtype, draw.broadcast_from(tuple(shape)), quant) if kind == "broadcast" else None
            tensors.append(add(x, other or draw.choice(source(), *tensors)))
    back = draw.choice(np.argsort(order).tolist(), np.argsort(order).tolist(), draw.permutation(len(shape)))
    check([transpose(tensors[-1], back), *(y for y in tensors if draw.integer(0, 5) == 5)], runs=[{}])


def channels_first_conv(x, channels, depth, size=1):
    padded = op("PAD", x, [[0, 0], [0, 0], [size // 2] * 2, [size // 2] * 2])
    return transpose(conv(transpose(padded, LAST), channels, depth, size, padding="VALID"), FIRST)


@pytest.mark.parametrize("batch", [1, 2])
def test_a_channels_first_network_transposes_only_at_its_ends(batch):
    x = channels_first_conv(float_input(batch, 3, 6, 5), 8, 3, size=3)
    x = mul(x, op("LOGISTIC", x))
    gate = op("LOGISTIC", channels_first_conv(op("MEAN", x, [2, 3], keep_dims=True), 8, 8))
    x = add(x, channels_first_conv(add(mul(x, gate), floats(8, 1, 1)), 8, 8, size=3))
    x = op("CONCATENATION", x, channels_first_conv(x, 1, 8), axis=1)
    kernels = checked_kernels(channels_first_conv(x, 4, 9))
    assert count_copies(kernels) == 2
    assert "pad" not in kernels


def test_a_layout_passes_through_reshapes():
    heads = [reshape(transpose(conv(float_input(1, n, n, 3), 4, 3), FIRST), [1, 4, n * n]) for n in (2, 3)]
    joined = op("TANH", op("CONCATENATION", *heads, axis=2))
    assert count_copies(checked_kernels(transpose(joined, [0, 2, 1]))) == 0


def test_transposes_stay_where_moving_them_would_make_more():
    parts = [float_input(4, 6, salt=salt) for salt in range(3)]
    assert count_copies(checked_kernels(transpose(add(add(*parts[:2]), parts[2]), [1, 0]))) == 1


def test_two_regions_do_not_both_count_on_one_transpose():
    y = float_input(3, 4)
    for name in ("SIN", "COS", "SIN"):
        y = op(name, transpose(y, [1, 0]))
    assert count_copies(checked_kernels(transpose(y, [1, 0]))) == 0


def test_scales_along_an_axis_pin_the_layout():
    x = model_input(np.arange(12, dtype=np.int8).reshape(3, 4), Quant(1.0))
    turned = transpose(x, [1, 0])
    turned.quant = Quant([1.0, 2.0, 3.0], [0, 0, 0], axis=1)
    turned.shape = (4, 3)
    assert count_copies(checked_kernels(transpose(op("DEQUANTIZE", turned, out="float32"), [1, 0]))) == 2


@for_dtypes("float32", "int8")
@property_test(0.5)
def test_a_product_absorbs_transposes(draw, dtype):
    adjoint = {"adj_x": draw.flag(), "adj_y": draw.flag()}
    lhs = draw.input(dtype, (2, 3, 5) if adjoint["adj_x"] else (2, 5, 3))
    rhs = draw.input(dtype, (2, 5, 4) if adjoint["adj_y"] else (2, 4, 5))
    product = op("BATCH_MATMUL", transpose(lhs, [0, 2, 1]), transpose(rhs, [0, 2, 1]), out=draw.spec(dtype), **adjoint)
    assert checked_kernels(product, cpu_alone=True) == ["matmul"]


def test_a_product_absorbs_no_transpose_of_its_batch():
    product = op("BATCH_MATMUL", transpose(float_input(3, 3, 3), [1, 0, 2]), float_input(3, 3, 2))
    assert checked_kernels(product) == ["transpose", "matmul"]
