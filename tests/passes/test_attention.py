"""Two products with a softmax between them become one kernel, which reads and writes through the transposes."""

import numpy as np
import pytest

from harness import model_input, op
from harness.rewrites import add, checked_kernels, div, float_input, floats, mul, reshape, transpose

HEADS, QUERIES, KEYS, DEPTH = 3, 5, 7, 4


def softmax(x, beta=1.0):
    return op("SOFTMAX", x, beta=beta)


def matmul(a, b, **options):
    return op("BATCH_MATMUL", a, b, **options)


def operands(batch=2):
    """Each is [batch, tokens, heads, depth], as a projection leaves it."""
    return [float_input(batch, tokens, HEADS, DEPTH, salt=salt) for salt, tokens in enumerate((QUERIES, KEYS, KEYS))]


def attend(weigh, batch=2):
    query, key, value = operands(batch)
    scores = matmul(transpose(query, [0, 2, 1, 3]), transpose(key, [0, 2, 3, 1]))
    return transpose(matmul(weigh(scores), transpose(value, [0, 2, 1, 3])), [0, 2, 1, 3])


def hiding_mask(hidden, *shape):
    """It hides some keys from each query, and all from the first."""
    mask = np.where(floats(*shape, QUERIES, KEYS) > 0.3, np.float32(hidden), np.float32(0))
    mask[..., 0, :] = hidden
    return model_input(mask)


WEIGHINGS = {
    "bare": softmax,
    "scaled": lambda scores: softmax(mul(scores, 0.5)),
    "divided, with a beta": lambda scores: softmax(div(scores, -2.0), beta=0.7),
    "a bias for each head": lambda scores: softmax(op("ADD", floats(HEADS, QUERIES, KEYS), mul(scores, 0.5))),
    "a mask for each item": lambda scores: softmax(add(scores, float_input(2, 1, 1, KEYS))),
    "minus infinity": lambda scores: softmax(add(scores, hiding_mask(-np.inf))),
    "the lowest float": lambda scores: softmax(add(scores, hiding_mask(np.finfo(np.float32).min, 2, 1))),
}

NEAR_MISSES = {
    "logarithms": lambda scores: op("LOG_SOFTMAX", scores),
    "a scale after the mask": lambda scores: softmax(mul(add(scores, floats(KEYS)), 0.5)),
    "a beta after the mask": lambda scores: softmax(add(scores, floats(KEYS)), beta=0.5),
    "a scale for each key": lambda scores: softmax(mul(scores, floats(KEYS))),
    "a fused relu": lambda scores: softmax(add(scores, floats(KEYS), fused_activation_function="RELU")),
    "over whole matrices": lambda scores: reshape(softmax(reshape(scores, [2, HEADS, -1])), [2, HEADS, QUERIES, KEYS]),
    "a mask that adds an axis": lambda scores: op("SUM", softmax(add(scores, floats(2, 1, 1, 1, KEYS))), [0]),
}


@pytest.mark.parametrize("name", WEIGHINGS)
def test_attention_with_its_transposes_is_one_kernel(name):
    assert checked_kernels(attend(WEIGHINGS[name])) == ["attention"]


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_what_is_nearly_attention_stays(name):
    assert "attention" not in checked_kernels(attend(NEAR_MISSES[name]))


def test_weights_that_are_an_output_are_computed():
    kept = []
    output = attend(lambda scores: kept.append(softmax(scores)) or kept[0])
    assert "attention" not in checked_kernels([output, *kept])


@pytest.mark.parametrize("batch", [1, 2])
def test_pytorch_joins_the_batch_and_the_heads(batch):
    def by_head(x, order, *matrix):
        return reshape(mul(transpose(x, order), 0.7), [batch * HEADS, *matrix])

    query, key, value = operands(batch)
    scores = matmul(by_head(query, [0, 2, 1, 3], QUERIES, DEPTH), by_head(key, [0, 2, 3, 1], DEPTH, KEYS))
    weights = softmax(add(reshape(scores, [batch, HEADS, QUERIES, KEYS]), hiding_mask(-np.inf, batch, 1)))
    value = reshape(transpose(value, [0, 2, 1, 3]), [-1, KEYS, DEPTH])
    mixed = reshape(matmul(reshape(weights, [-1, QUERIES, KEYS]), value), [batch, HEADS, QUERIES, DEPTH])
    assert checked_kernels(reshape(transpose(mixed, [0, 2, 1, 3]), [-1, HEADS * DEPTH])) == ["attention"]


def test_query_key_and_value_cut_from_one_projection():
    joint = transpose(float_input(2, KEYS, 3, HEADS, DEPTH), [2, 0, 3, 1, 4])
    query, key, value = op("UNPACK", joint, out=[joint] * 3, num=3, axis=0)
    assert checked_kernels(matmul(softmax(matmul(query, key, adj_y=True)), value)) == ["attention"]


def test_heads_that_share_a_key_and_a_wide_value():
    query, key, value = float_input(HEADS, DEPTH, QUERIES), float_input(1, DEPTH, KEYS), float_input(300, KEYS)
    assert checked_kernels(matmul(softmax(matmul(query, key, adj_x=True)), value, adj_y=True)) == ["attention"]


def test_one_head_by_fully_connected_operators():
    query, key, value = float_input(QUERIES, DEPTH), float_input(KEYS, DEPTH), float_input(KEYS, 6)
    weights = softmax(reshape(op("FULLY_CONNECTED", query, key, None), [1, 1, QUERIES, KEYS]))
    assert checked_kernels(op("FULLY_CONNECTED", weights, transpose(value, [1, 0]), None)) == ["attention"]
