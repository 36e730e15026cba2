"""Chains of layers that run together over a few rows at a time."""

import numpy as np

from harness import NETWORK_TYPES, Model, check, for_dtypes, model_input, op, property_test, run_litho
from harness.layers import Window, conv_2d, depthwise_conv_2d, draw_window
from harness.rewrites import cpu_kernels

POINTWISE = Window((1, 1), (1, 1), (1, 1), "SAME")


def max_pool(draw, x):
    window = draw_window(draw, padding="SAME", dilated=False)
    y = op("MAX_POOL_2D", x, out=x, filter_height=window.size[0], filter_width=window.size[1], **window.options())
    y.shape = window.output(x.shape, x.shape[3])
    return y


def any_layer(draw, x):
    kind = draw.choice("pointwise", "depthwise", "window", "pool")
    window = draw_window(draw)
    if any(size < least for size, least in zip(x.shape[1:3], window.least_input, strict=True)):
        window.padding = "SAME"
    if kind == "pool":
        return max_pool(draw, x)
    if kind == "depthwise":
        return depthwise_conv_2d(draw, x, window)
    return conv_2d(draw, x, POINTWISE if kind == "pointwise" else window, channels=draw.channels(48))


@for_dtypes(*NETWORK_TYPES)
@property_test(2)
def test_any_chain(draw, dtype):
    y = draw.input(dtype, (draw.choice(1, 1, 2), draw.integer(20, 90), draw.integer(20, 70), draw.channels(24)))
    for _ in range(draw.integer(2, 5)):
        y = any_layer(draw, y)
    check(y, cpu_alone=True, runs=[{}])


def inverted_residual(draw, dtype):
    x = draw.input(dtype, (draw.choice(1, 2), draw.integer(60, 70), draw.integer(60, 70), 12))
    expanded = conv_2d(draw, x, POINTWISE, channels=72)
    filtered = depthwise_conv_2d(draw, expanded, Window((3, 3), (1, 1), (1, 1), "SAME"))
    return expanded, op("ADD", conv_2d(draw, filtered, POINTWISE, channels=12), x, out=draw.spec(dtype))


@for_dtypes("float32", "int8")
@property_test(0.2)
def test_a_block_is_one_band_unless_something_else_reads_its_inside(draw, dtype):
    expanded, y = inverted_residual(draw, dtype)
    check(y, cpu_alone=True, runs=[{}])
    assert cpu_kernels(y) == [f"band_3_{dtype}"]
    check([y, expanded], cpu_alone=True, runs=[{}])
    assert cpu_kernels([y, expanded])[1:] == [f"band_2_{dtype}"]


@property_test(0.2)
def test_a_node_of_another_branch_does_not_break_a_band(draw):
    x = draw.input("float32", (1, 64, 64, 12))
    expanded = conv_2d(draw, x, POINTWISE, channels=72)
    model = [op("TANH", x), conv_2d(draw, expanded, POINTWISE, channels=12)]
    check(model, cpu_alone=True, runs=[{}])
    assert cpu_kernels(model) == ["unary_float32", "band_2_float32"]


@property_test()
def test_floats_are_the_same_on_any_number_of_threads(draw):
    x = y = model_input(draw.values("float32", (1, draw.integer(8, 60), draw.integer(8, 60), draw.channels(40))))
    for _ in range(4):
        y = any_layer(draw, y)
    results = [run_litho(bytes(Model(y)), [[x.value]], num_threads=threads) for threads in (1, 2, 4)]
    assert all(np.array_equal(result, results[0]) for result in results)
