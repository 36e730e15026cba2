import numpy as np

from harness import (
    NETWORK_TYPES,
    Quant,
    Spec,
    assert_fails,
    check,
    check_by_hand,
    for_operators,
    model_input,
    op,
    property_test,
)
from harness.layers import Window, draw_window

pools = for_operators(AVERAGE_POOL_2D=NETWORK_TYPES, MAX_POOL_2D=NETWORK_TYPES, L2_POOL_2D=["float32"])


def check_pool(draw, name, x, window):
    options = window.options() | {"filter_height": window.size[0], "filter_width": window.size[1]}
    check(op(name, x, fused_activation_function=draw.activation(), **options), cpu_alone=True)


@pools
@property_test(2)
def test_pool(draw, name, dtype):
    window = draw_window(draw, dilated=False)
    check_pool(draw, name, draw.input(dtype, draw.image_shape(*window.least_input)), window)


@pools
@property_test()
def test_window_as_large_as_the_image_or_larger(draw, name, dtype):
    x, excess = draw.input(dtype, draw.image_shape()), draw.choice(0, 0, 1, 4)
    size = x.shape[1] + excess, x.shape[2] + excess
    check_pool(draw, name, x, Window(size, draw.choice((1, 1), size), (1, 1), "SAME" if excess else "VALID"))


def test_the_average_of_a_whole_image_keeps_its_digits():
    x = model_input(np.full((1, 128, 128, 1), 1.1, np.float32))
    window = {"filter_height": 128, "filter_width": 128, "stride_h": 1, "stride_w": 1, "padding": "VALID"}
    check_by_hand(op("AVERAGE_POOL_2D", x, **window), x.value[:, :1, :1], tolerance=1e-5)


def test_an_activation_in_the_range_of_another_type_is_an_error():
    x = model_input(np.zeros((1, 1, 1, 1), np.int8), Quant(0.5, 0))
    window = {"filter_height": 1, "filter_width": 1, "stride_h": 1, "stride_w": 1}
    pooled = op("MAX_POOL_2D", x, out=Spec("uint8", Quant(0.5, 128)), fused_activation_function="RELU", **window)
    assert_fails(pooled, "MAX_POOL_2D.*128 to 255, lies outside int8")
