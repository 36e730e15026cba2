"""The layers that the format lacks, against NumPy."""

import numpy as np
import pytest
from flatbuffers import flexbuffers

from harness import (
    NETWORK_TYPES,
    Model,
    Quant,
    Spec,
    assert_fails,
    check_by_hand,
    custom_op,
    for_operators,
    model_input,
    property_test,
    run_litho,
)
from harness.evidence import record_comparison


def layer(name, *inputs, out=None, **options):
    return custom_op(name, *inputs, out=out, custom_options=flexbuffers.Dumps(options))


def real(tensor):
    stored = tensor.value.astype(float)
    return tensor.quant.scale * (stored - tensor.quant.zero_point) if tensor.quant else stored


@for_operators(BATCH_NORMALIZATION=[*NETWORK_TYPES, "int16", "float16"])
@property_test()
def test_batch_normalization(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1))
    mean, beta, gamma = (draw.operand(dtype, x.shape[-1:]) for _ in range(3))
    variance = draw.operand("float32", x.shape[-1:], low=0.5)
    epsilon, out = draw.real(1e-5, 0.5), draw.spec(dtype, 12)
    y = layer(name, x, mean, variance, beta, gamma, out=out, epsilon=epsilon)
    expected = real(gamma) * (real(x) - real(mean)) / np.sqrt(real(variance) + epsilon) + real(beta)
    if not out.quant:
        check_by_hand(y, expected.astype(dtype), tolerance=None)
        return
    model = Model(y)
    calls = [[tensor.value for tensor in model.main.inputs]]
    ours, fast = (
        run_litho(bytes(model), calls, backends=names)[0][0] for names in (["reference"], ["cpu", "reference"])
    )
    exact = np.clip(expected / out.quant.scale + out.quant.zero_point, np.iinfo(dtype).min, np.iinfo(dtype).max)
    assert np.abs(ours - exact).max() <= 0.5 + 2e-5 / out.quant.scale  # The nearest step, but for float32's error.
    assert np.array_equal(ours, fast)
    record_comparison({name}, [ours])


@for_operators(INSTANCE_NORMALIZATION=["float32", "float16"])
@property_test()
def test_instance_normalization(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=3))
    gamma, beta, epsilon = draw.real(0.5, 2), -draw.real(0.1, 2), draw.real(1e-2, 0.5)
    over = {"axis": tuple(range(1, len(x.shape) - 1)), "keepdims": True}
    expected = gamma * (real(x) - real(x).mean(**over)) / np.sqrt(real(x).var(**over) + epsilon) + beta
    check_by_hand(layer(name, x, gamma=gamma, beta=beta, epsilon=epsilon), expected.astype(dtype), tolerance=None)


@for_operators(CHANNEL_SHUFFLE=[*NETWORK_TYPES, "int32"])
@property_test()
def test_channel_shuffle(draw, name, dtype):
    shape, groups = list(draw.shape(min_rank=1)), draw.integer(1, 4)
    axis = draw.axis(len(shape))
    each = shape[axis]
    shape[axis] *= groups
    x = draw.input(dtype, shape)
    order = [group * each + member for member in range(each) for group in range(groups)]
    check_by_hand(layer(name, x, num_groups=groups, axis=axis), np.take(x.value, order, axis))


def test_a_shuffle_to_another_scale():
    x = model_input(np.int8([0, 2, 4, 6, 8, 10]), Quant(1.0))
    y = layer("CHANNEL_SHUFFLE", x, out=Spec("int8", Quant(2.0, -1)), num_groups=2, axis=0)
    check_by_hand(y, np.int8([-1, 2, 0, 3, 1, 4]))


PAIR = [1.0, 2.0]


@pytest.mark.parametrize(
    ("name", "parameters", "options", "message"),
    [
        ("CHANNEL_SHUFFLE", [], {"num_groups": 3, "axis": 1}, "axis 1 has 2 channels, which do not make 3 equal"),
        ("CHANNEL_SHUFFLE", [], {"num_groups": 0, "axis": 1}, "num_groups is 0"),
        ("CHANNEL_SHUFFLE", [], {"num_groups": 1}, "its option axis is missing"),
        ("BATCH_NORMALIZATION", [PAIR, [1.0], PAIR, PAIR], {"epsilon": 0}, r"its variance has shape \[1\]"),
        ("BATCH_NORMALIZATION", [PAIR] * 4, {"epsilon": -1}, "epsilon is -1"),
        ("INSTANCE_NORMALIZATION", [], {"epsilon": 1, "beta": 0}, "its option gamma is missing"),
        ("INSTANCE_NORMALIZATION", [], {"epsilon": 1, "beta": 0, "gamma": 1}, "must have axes between"),
    ],
)
def test_mistakes(name, parameters, options, message):
    assert_fails(layer(name, model_input([PAIR]), *parameters, **options), message)
