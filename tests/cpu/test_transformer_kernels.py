"""Attention, norms and softmaxes, at sizes on either side of their vectors, panels and chunks."""

import numpy as np
import pytest

from harness import Quant, Spec, check, for_dtypes, model_input, op, property_test
from harness.rewrites import add, cpu_kernels, float_input, floats, mul, sub, transpose


def attention(queries, keys, depth, width, mask=None, order=(0, 1, 2)):
    """Its operands and its result are stored with their axes in `order`."""

    def operand(*shape, salt):
        return transpose(float_input(*(shape[axis] for axis in order), salt=salt), np.argsort(order).tolist())

    query, key = operand(3, queries, depth, salt=0), operand(3, keys, depth, salt=1)
    scores = mul(op("BATCH_MATMUL", query, key, adj_y=True), depth**-0.5)
    weights = op("SOFTMAX", scores if mask is None else add(scores, model_input(mask)), beta=1.0)
    return transpose(op("BATCH_MATMUL", weights, operand(3, keys, width, salt=2)), list(order))


@property_test(2)
def test_attention_of_any_size_and_layout(draw):
    queries, keys = (draw.choice(draw.integer(2, 40), draw.integer(120, 300)) for _ in range(2))
    mask_shape = draw.choice(None, (keys,), (queries, keys), (3, queries, 1))
    order = draw.choice((0, 1, 2), (1, 0, 2), (0, 2, 1), (1, 2, 0))
    y = attention(queries, keys, draw.integer(2, 40), draw.integer(2, 40), mask_shape and floats(*mask_shape), order)
    check(y, cpu_alone=True)


@pytest.mark.parametrize("hidden", [-np.inf, np.finfo(np.float32).min, -1e9])
def test_attention_whose_first_chunks_of_keys_are_all_hidden(hidden):
    mask = np.where(np.arange(300) < 9 * np.arange(37)[:, None], np.float32(hidden), np.float32(0))
    y = attention(37, 300, 2, 9, mask)
    check(y, cpu_alone=True)
    assert cpu_kernels(y) == ["attention_float32"]


@pytest.mark.parametrize("columns", [2, 7, 8, 24, 61, 4200])
@pytest.mark.parametrize("centred", [False, True])
def test_norm(columns, centred):
    x = model_input(floats(7, columns) + 3)
    x = sub(x, op("MEAN", x, [-1], keep_dims=True)) if centred else x
    scale = op("RSQRT", add(op("MEAN", op("SQUARE", x), [-1], keep_dims=True), 0.01))
    y = add(mul(mul(x, scale), floats(columns)), floats(columns, salt=1))
    check(y, cpu_alone=True)
    assert cpu_kernels(y) == ["norm_float32"]


@pytest.mark.parametrize("columns", [1, 2, 3, 7, 8, 17, 4200])
def test_float_softmaxes(columns):
    scores = floats(3 if columns > 100 else 150, columns) * 20
    check(op("LOG_SOFTMAX", model_input(scores)), cpu_alone=True)
    scores[::2, 1::2] = -np.inf
    check(op("SOFTMAX", model_input(scores), beta=0.7), cpu_alone=True)


@for_dtypes("int8", "uint8")
@pytest.mark.parametrize("columns", [2, 3, 128])
@pytest.mark.parametrize("scale", [0.004, 0.05, 1.0])
def test_byte_softmax(dtype, columns, scale):
    limits = np.iinfo(dtype)
    scores = np.random.default_rng(0).integers(limits.min, limits.max + 1, (2000, columns)).astype(dtype)
    out = Spec(dtype, Quant(1 / 256, limits.min))
    check(op("SOFTMAX", model_input(scores, Quant(scale)), out=out, beta=1.0), cpu_alone=True)
