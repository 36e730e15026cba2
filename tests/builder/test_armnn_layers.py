"""Walks the table in docs/armnn.md: each layer is built, asked about and run."""

import re
from pathlib import Path

import ml_dtypes  # noqa: F401  It teaches NumPy the name "bfloat16".
import numpy as np
import pytest

import litho
from builder.built import assert_as_litert, assert_gives, random
from harness.compare import NOT_IN_LITERT_REFERENCE
from litho import GraphBuilder, Tensor

PAGE = Path(__file__).parents[2] / "docs" / "armnn.md"
ROWS = re.findall(r"^\| ([A-Z]\w+) \| ([^|]+) \|", PAGE.read_text(), re.MULTILINE)
CASES = [(layer, name) for layer, cell in ROWS for name in re.findall(r"`(\w+)`", cell)]
PICTURE = (1, 4, 6, 4)
MARGINS = [[0, 0], [1, 2], [2, 1], [0, 0]]


class Layer:
    """A model of one operator, with values for its inputs."""

    def __init__(self, name):
        self.name, self.builder, self.feeds = name, GraphBuilder(), []

    def x(self, shape=PICTURE, dtype="float32", low=-2, **details):
        self.feeds.append(np.asarray(np.roll(random(shape, dtype, low), len(self.feeds))))
        return self.builder.input(dtype, shape, **details)

    def __call__(self, *inputs, **options):
        results = self.builder.add(self.name, *inputs, **options)
        return self.builder.build(*(results if isinstance(results, tuple) else [results]))


def state(dtype, **details):
    return Tensor(dtype, [2, 3], is_variable=True, **details)


def lstm(layer, shape=(2, 5)):
    weights = [random([4, 3, depth])[gate] / 2 for depth in (5, 3) for gate in range(4)]
    rest = *[None] * 3, *random([4, 3]), None, None, state("float32"), state("float32"), *[None] * 4
    return layer(layer.x(shape), *weights, *rest, fused_activation_function="TANH")


def integer_lstm(layer):
    fraction = {"scale": 2**-7}
    weights = [Tensor(data=random([4, 3, depth], "int8")[gate], **fraction) for depth in (5, 3) for gate in range(4)]
    biases = [Tensor(data=bias, scale=2**-14) for bias in random([4, 3], "int32", -9000, 9000)]
    rest = *[None] * 3, *biases, None, None, state("int8", **fraction), state("int16", scale=2**-11), *[None] * 4
    gates = [*[Tensor("int16", [0], scale=2**-12)] * 4, Tensor("int8", [0], **fraction)]
    x = layer.x([2, 5], "int8", **fraction)
    return layer(x, *weights, *rest, intermediates=gates, out=fraction, fused_activation_function="TANH")


def basic_lstm(layer):
    fraction, cell = {"scale": 2**-7, "zero_point": 128}, {"scale": 2**-11}
    weights = Tensor(data=random([12, 8], "uint8"), **fraction)
    bias = Tensor(data=random([12], "int32", -9000, 9000), scale=2**-14)
    x, hidden = layer.x([2, 5], "uint8", **fraction), layer.x([2, 3], "uint8", **fraction)
    out = [fraction, {"dtype": "int16", **cell}, fraction, {"dtype": "int16", "scale": 2**-12}]
    inputs = x, hidden, weights, bias, layer.x([2, 3], "int16", **cell)
    return layer(*inputs, out=out, kernel_type="BASIC", fused_activation_function="TANH")


def detection(layer):
    options = {"max_detections": 2, "max_classes_per_detection": 1, "num_classes": 2, "nms_iou_threshold": 0.5}
    options |= {"nms_score_threshold": 0.0, "y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0}
    anchors = np.float32([[centre, centre, 1, 1] for centre in range(6)])
    return layer(layer.x([1, 6, 4]), layer.x([1, 6, 2], low=0.1), anchors, is_custom=True, **options)


def subgraph(name):
    layer = Layer(name)
    return layer(layer.x())


def each(names, recipe):
    return dict.fromkeys(names.split(), recipe)


# By layer, or else by operator.
RECIPES = {
    **each("ABS ELU EXP FLOOR HARD_SWISH L2_NORMALIZATION LOGISTIC LOG_SOFTMAX NEG RANK", lambda f: f(f.x())),
    **each("RELU RELU6 RELU_N1_TO_1 SHAPE SIN SOFTMAX SQUARE TANH INSTANCE_NORMALIZATION", lambda f: f(f.x())),
    **each("LOG RSQRT SQRT", lambda f: f(f.x(low=0.1))),
    **each("ADD DIV MAXIMUM MINIMUM MUL SUB CONCATENATION PACK", lambda f: f(f.x(), f.x(low=0.5))),
    **each("EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL", lambda f: f(f.x(dtype="int32"), f.x([4], "int32"))),
    **each("LOGICAL_AND LOGICAL_OR", lambda f: f(f.x(dtype="bool"), f.x(dtype="bool"))),
    **each("ARG_MAX ARG_MIN MEAN REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM", lambda f: f(f.x(), 2)),
    **each("AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D", lambda f: f(f.x(), filter_height=2, filter_width=3)),
    **each("DEPTH_TO_SPACE SPACE_TO_DEPTH", lambda f: f(f.x(), block_size=2)),
    **each("MIRROR_PAD PAD", lambda f: f(f.x(), MARGINS)),
    **each("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", lambda f: f(f.x(), [7, 5])),
    "BATCH_NORMALIZATION": lambda f: f(f.x(), *(f.x([4], low=0.5) for _ in range(4))),
    "BATCH_TO_SPACE_ND": lambda f: f(f.x([4, 2, 3, 1]), [2, 2], [[0, 1], [0, 0]]),
    "CAST": lambda f: f(f.x(), out="int32"),
    "CHANNEL_SHUFFLE": lambda f: f(f.x(), num_groups=2),
    "CONV_2D": lambda f: f(f.x(), random([3, 2, 2, 4]), random([3])),
    "CONV_3D": lambda f: f(f.x([1, 3, 3, 3, 2]), random([2, 2, 2, 2, 3]), random([3])),
    "DEPTHWISE_CONV_2D": lambda f: f(f.x(), random([1, 2, 2, 8]), random([8])),
    "DEQUANTIZE": lambda f: f(f.x(dtype="int8", scale=0.1, zero_point=4)),
    "FAKE_QUANT": lambda f: f(f.x(), min=-1, max=1.5),
    "FILL": lambda f: f([2, 3], f.x([])),
    "FULLY_CONNECTED": lambda f: f(f.x([2, 5]), random([3, 5]), None),
    "GATHER": lambda f: f(f.x(), [5, 0], axis=2),
    "IF": lambda f: f(
        f.x([1], "bool"), f.x(), then_subgraph_index=subgraph("ABS"), else_subgraph_index=subgraph("NEG")
    ),
    "LEAKY_RELU": lambda f: f(f.x(), alpha=0.2),
    "LOCAL_RESPONSE_NORMALIZATION": lambda f: f(f.x(), radius=1, bias=1, alpha=0.3, beta=0.75),
    "LOGICAL_NOT": lambda f: f(f.x(dtype="bool")),
    "LSTM": lstm,
    "PADV2": lambda f: f(f.x(), MARGINS, 7.0),
    "PRELU": lambda f: f(f.x(), random([1, 1, 4])),
    "QUANTIZE": lambda f: f(f.x(), out={"dtype": "uint8", "scale": 0.02, "zero_point": 120}),
    "RESHAPE": lambda f: f(f.x(), PICTURE),
    "SLICE": lambda f: f(f.x(), [0, 1, 2, 0], [1, 2, 3, -1]),
    "SPACE_TO_BATCH_ND": lambda f: f(f.x(), [2, 2], [[1, 1], [0, 0]]),
    "SPLIT": lambda f: f(2, f.x(), num_splits=3),
    "SPLIT_V": lambda f: f(f.x(), [1, 5], 2),
    "STABLEHLO_COMPOSITE": lambda f: f(f.x(), name="vendor.block", decomposition_subgraph_index=subgraph("TANH")),
    "STRIDED_SLICE": lambda f: f(f.x([9]), [7], [0], [-2]),
    "TFLite_Detection_PostProcess": detection,
    "TRANSPOSE": lambda f: f(f.x(), [0, 3, 1, 2]),
    "TRANSPOSE_CONV": lambda f: f([1, 8, 12, 3], random([3, 2, 2, 4]), f.x(), stride_h=2, stride_w=2),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": lambda f: lstm(f, [2, 4, 5]),
    "Constant": lambda f: f(random(PICTURE), PICTURE),
    "ConvertBf16ToFp32": lambda f: f(f.x(dtype="bfloat16"), out="float32"),
    "ConvertFp16ToFp32": lambda f: f(f.x(dtype="float16"), out="float32"),
    "ConvertFp32ToBf16": lambda f: f(f.x(), out="bfloat16"),
    "ConvertFp32ToFp16": lambda f: f(f.x(), out="float16"),
    "DilatedDepthwiseConvolution": lambda f: f(f.x(), random([1, 2, 2, 4]), random([4]), dilation_w_factor=2),
    "QLstm": integer_lstm,
    "QuantizedLstm": basic_lstm,
}
# The reference kernel of this normalisation leaves the last channel out of each window.
OPTIMISED = NOT_IN_LITERT_REFERENCE | {"LOCAL_RESPONSE_NORMALIZATION"}
# Those that LiteRT cannot run, or cannot hand over.
IN_NUMPY = {
    "BatchNormalization": lambda x, mean, variance, beta, gamma: gamma * (x - mean) / np.sqrt(variance + 1e-4) + beta,
    "ChannelShuffle": lambda x: x[..., [0, 2, 1, 3]],
    "ConvertBf16ToFp32": lambda x: x.astype("float32"),
    "ConvertFp32ToBf16": lambda x: x.astype("bfloat16"),
    "InstanceNormalization": lambda x: (x - x.mean((1, 2))) / x.std((1, 2)),
}


def test_the_table_has_each_of_the_71_layers_once():
    assert len(dict(ROWS)) == len(ROWS) == 71
    assert dict(ROWS).keys() - dict(CASES).keys() == {"StandIn"}


@pytest.mark.parametrize(("layer", "name"), CASES)
def test_layer(layer, name):
    made = Layer(name)
    model = RECIPES.get(layer, RECIPES[name])(made)
    (operator,) = model.operators()
    reference = litho.Target("reference")
    has_subgraphs = any("subgraph" in option for option in operator.options)
    assert (reference.check(model) if has_subgraphs else reference.supports(operator)).verdict == "yes"
    if layer in IN_NUMPY:
        assert_gives(model, made.feeds, [IN_NUMPY[layer](*made.feeds)])
    else:
        assert_as_litert(model, *made.feeds, oracle="optimised" if name in OPTIMISED else "reference")


def test_a_stand_in_is_built_and_refused():
    made = Layer("Unknown")
    model = made(made.x(), is_custom=True, out=Tensor("float32", [3]))
    assert litho.Target("reference").supports(model.operators()[0]).verdict == "no"
    with pytest.raises(litho.UnsupportedError, match="Unknown"):
        litho.Interpreter(model_content=model).allocate_tensors()
