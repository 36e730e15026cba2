"""One small, valid use of each operator, in any element type, with the true shapes of its results.

A sample is a harness `Operator`, which a test alters into the case that it needs.
"""

import math
from dataclasses import dataclass

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from harness import Graph, Model, Quant, Spec, Tensor, constant, custom_op, model_input, op, pack, variable
from harness.graph import Operator

PICTURE = (1, 4, 4, 2)
QUANTS = {"int8": Quant(1 / 128), "uint8": Quant(1 / 128, 128), "int16": Quant(1 / 32768)}
WINDOW = {"padding": "VALID", "stride_w": 1, "stride_h": 1}
VOLUME_WINDOW = WINDOW | {"stride_d": 1}
POST_PROCESS = "TFLite_Detection_PostProcess"

_RECIPES = {}


def sample(name, dtype="float32", shape=PICTURE, **options) -> Operator:
    """8-bit types and int16 are quantised. `shape` is the input's, for the operators that take any rank."""
    result = _RECIPES[name](name, _Kind(dtype, tuple(shape)))
    first = result[0] if isinstance(result, list) else result
    operator = first if isinstance(first, Operator) else first.producer
    operator.options |= options
    return operator


def names() -> list[str]:
    return sorted(_RECIPES)


def altered(operator, *, inputs=(), outputs=(), **fields) -> Operator:
    """Sets fields of the inputs and outputs at these positions."""
    for tensor in [operator.inputs[i] for i in inputs] + [operator.outputs[i] for i in outputs]:
        vars(tensor).update(fields)
    return operator


def fed(operator, *positions) -> Operator:
    """Turns the constants at these positions into inputs of the model."""
    return altered(operator, inputs=positions, role="input")


def unquantized(operator) -> Operator:
    return altered(operator, inputs=range(len(operator.inputs)), outputs=range(len(operator.outputs)), quant=None)


def per_channel(operator, position, axis=0) -> Operator:
    """Gives an input a scale for each index along `axis`."""
    tensor = operator.inputs[position]
    tensor.quant = Quant([tensor.quant.scale] * tensor.shape[axis], tensor.quant.zero_point, axis)
    return operator


def grouped(dtype="float32") -> Operator:
    """A CONV_2D of two groups."""
    conv = sample("CONV_2D", dtype)
    return altered(conv, inputs=[1], shape=(2, 2, 2, 1), value=conv.inputs[1].value[..., :1])


def model_of(operator) -> Model:
    return Model(Graph(operator.outputs, keep=[operator]))


def with_sparse_weights(operator) -> bytes:
    """The file, with input 1 stored in the sparse form that leaves nothing out."""
    model = model_of(operator)
    tables = model.tables()
    weights = tables.subgraphs[0].tensors[model.main.index(operator.inputs[1])]
    weights.sparsity = schema.SparsityParametersT(
        traversalOrder=list(range(len(weights.shape))),
        dimMetadata=[schema.DimensionMetadataT(denseSize=size) for size in weights.shape],
    )
    return pack(tables)


@dataclass
class _Kind:
    """Makes tensors of one element type. Their elements are ones."""

    dtype: str
    shape: tuple[int, ...]

    def out(self, *shape):
        return Spec(self.dtype, QUANTS.get(self.dtype), shape or self.shape)

    def tensor(self, make, shape):
        stored = {"string": "S1", "int4": "int8", "bfloat16": "uint16"}.get(self.dtype, self.dtype)
        tensor = make(np.ones(shape, stored), QUANTS.get(self.dtype))
        tensor.dtype = self.dtype
        return tensor

    def x(self, *shape):
        return self.tensor(model_input, shape or self.shape)

    def fixed(self, *shape):
        return self.tensor(constant, shape)

    def weights(self, *shape):
        return _Kind("int8" if self.dtype == "int16" else self.dtype, shape).fixed(*shape)

    def bias(self, size):
        if self.dtype not in QUANTS:
            return self.fixed(size)
        scale = QUANTS[self.dtype].scale * QUANTS["int8"].scale
        return constant(np.ones(size, "int64" if self.dtype == "int16" else "int32"), Quant(scale))

    def state(self, *shape):
        return variable(self.dtype, shape, QUANTS.get(self.dtype))


def _recipe(operators):
    def register(make):
        _RECIPES.update(dict.fromkeys(operators.split(), make))
        return make

    return register


def _plain(dtype, *shape):
    return Spec(dtype, None, shape)


@_recipe("""ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH L2_NORMALIZATION LEAKY_RELU LOG LOGICAL_NOT NEG RELU RELU6
    RELU_0_TO_1 RELU_N1_TO_1 ROUND RSQRT SIGN SIN SQRT SQUARE TANH ZEROS_LIKE LOCAL_RESPONSE_NORMALIZATION CAST""")
def _unary(name, k):
    return op(name, k.x(), out=k.out())


@_recipe("""ADD ADD_N ATAN2 BITWISE_XOR DIV FLOOR_DIV FLOOR_MOD LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM MUL POW
    RIGHT_SHIFT SQUARED_DIFFERENCE SUB""")
def _binary(name, k):
    return op(name, k.x(), k.x(), out=k.out())


@_recipe("EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL")
def _comparison(name, k):
    return op(name, k.x(), k.x(), out=_plain("bool", *k.shape))


@_recipe("LOGISTIC SOFTMAX LOG_SOFTMAX")
def _probability(name, k):
    """LiteRT fixes the quantisation of these results."""
    quants = {"int8": Quant(1 / 256, -128), "uint8": Quant(1 / 256), "int16": QUANTS["int16"]}
    if name == "LOG_SOFTMAX":
        quants = {"int8": Quant(1 / 16, 127), "uint8": Quant(1 / 16, 255)}
    options = {"beta": 1.0} if name == "SOFTMAX" else {}
    return op(name, k.x(), out=Spec(k.dtype, quants.get(k.dtype), k.shape), **options)


@_recipe("MEAN SUM REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD")
def _reduction(name, k):
    return op(name, k.x(), [1], out=k.out(k.shape[0], 1, *k.shape[2:]), keep_dims=True)


@_recipe("ARG_MAX ARG_MIN")
def _position(name, k):
    return op(name, k.x(), len(k.shape) - 1, out=_plain("int32", *k.shape[:-1]), output_type="int32")


@_recipe("AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D")
def _pool(name, k):
    return op(name, k.x(), out=k.out(1, 3, 3, 2), filter_width=2, filter_height=2, **WINDOW)


@_recipe("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR")
def _resize(name, k):
    return op(name, k.x(), [8, 8], out=k.out(1, 8, 8, 2))


@_recipe("PAD PADV2 MIRROR_PAD")
def _pad(name, k):
    value = [k.fixed()] * (name == "PADV2")
    return op(name, k.x(), [[0, 0], [1, 1], [1, 1], [0, 0]], *value, out=k.out(1, 6, 6, 2))


@_recipe("SELECT SELECT_V2")
def _select(name, k):
    return op(name, model_input(np.ones(k.shape, bool)), k.x(), k.x(), out=k.out())


@_recipe("RANDOM_STANDARD_NORMAL RANDOM_UNIFORM")
def _random(name, k):
    return op(name, list(k.shape), out=k.out())


@_recipe("LSTM UNIDIRECTIONAL_SEQUENCE_LSTM")
def _lstm(name, k):
    """Quantised, it has 16-bit gates, or in uint8 the basic kernel, which is the only one for that type."""
    shape = (1, 2) if name == "LSTM" else (1, 3, 2)
    quantized = k.dtype in QUANTS
    cell = variable("int16", (1, 2), Quant(2**-11)) if quantized else k.state(1, 2)
    options = {"fused_activation_function": "TANH"}
    if k.dtype == "uint8" and name == "LSTM":
        outputs = [k.out(1, 2), Spec("int16", cell.quant, (1, 2)), k.out(1, 4), Spec("int16", Quant(2**-12), (1, 8))]
        inputs = k.x(1, 2), k.state(1, 2), k.weights(8, 4), k.bias(8), cell
        return op(name, *inputs, out=outputs, kernel_type="BASIC", **options)
    gates = [*(Spec("int16", Quant(2**-12), [0]) for _ in range(4)), Spec("int8", QUANTS["int8"], [0])] * quantized
    weights, biases = [k.weights(2, 2) for _ in range(8)], [k.bias(2) for _ in range(4)]
    inputs = k.x(*shape), *weights, *[None] * 3, *biases, None, None, k.state(1, 2), cell, *[None] * 4
    return op(name, *inputs, out=k.out(*shape), intermediates=gates, **options)


@_recipe("SVDF")
def _svdf(name, k):
    wide = _Kind("int16" if k.dtype == "int8" else k.dtype, ())
    inputs = k.x(1, 2), k.weights(2, 2), wide.fixed(2, 3), k.bias(2), wide.state(1, 6)
    return op(name, *inputs, out=k.out(1, 2), rank=1, fused_activation_function="RELU")


@_recipe("VAR_HANDLE ASSIGN_VARIABLE READ_VARIABLE")
def _variable(name, k):
    handle = op("VAR_HANDLE", out=_plain("resource"), container="", shared_name="state")
    if name == "VAR_HANDLE":
        return handle
    return op(name, handle, out=k.out()) if name == "READ_VARIABLE" else op(name, handle, k.x(), out=[])


@_recipe(POST_PROCESS)
def _post_process(name, k):
    options = {"max_detections": 2, "max_classes_per_detection": 1, "num_classes": 2}
    options |= {"nms_score_threshold": 0.0, "nms_iou_threshold": 0.5}
    options |= {f"{axis}_scale": 10.0 for axis in "yxhw"}
    outputs = [_plain("float32", *shape) for shape in [(1, 2, 4), (1, 2), (1, 2), (1,)]]
    inputs = k.x(1, 3, 4), k.x(1, 3, 2), k.fixed(3, 4)
    return custom_op(name, *inputs, out=outputs, custom_options=flexbuffers.Dumps(options))


def _custom(name, *inputs, out, **options) -> Tensor:
    return custom_op(name, *inputs, out=out, custom_options=flexbuffers.Dumps(options))


@_recipe("AveragePool3D MaxPool3D")
def _pool_3d(name, k):
    window = {"data_format": "NDHWC", "ksize": [1, 2, 2, 2, 1], "strides": [1] * 5, "padding": "VALID"}
    return _custom(name, k.x(1, 2, 2, 2, 2), out=k.out(1, 1, 1, 1, 2), **window)


def _whole(k):
    """The bounds of a slice that takes everything."""
    return [0] * len(k.shape), list(k.shape)


_RECIPES |= {
    "BATCH_MATMUL": lambda n, k: op(n, k.x(1, 2, 4), k.x(1, 4, 2), out=k.out(1, 2, 2)),
    "BATCH_NORMALIZATION": lambda n, k: _custom(n, k.x(), *(k.fixed(2) for _ in range(4)), out=k.out(), epsilon=1e-3),
    "BATCH_TO_SPACE_ND": lambda n, k: op(n, k.x(4, 2, 2, 2), [2, 2], [[0, 0], [0, 0]], out=k.out(*PICTURE)),
    "BROADCAST_ARGS": lambda n, k: op(n, k.x(2), k.x(2), out=k.out(2)),
    "BROADCAST_TO": lambda n, k: op(n, k.x(1, 2), [3, 2], out=k.out(3, 2), op_version=2),
    "CHANNEL_SHUFFLE": lambda n, k: _custom(n, k.x(), out=k.out(), num_groups=2, axis=3),
    "CONCATENATION": lambda n, k: op(n, k.x(), k.x(), out=k.out(*k.shape[:-1], 2 * k.shape[-1]), axis=-1),
    "CONV_2D": lambda n, k: op(n, k.x(), k.weights(2, 2, 2, 2), k.bias(2), out=k.out(1, 3, 3, 2), **WINDOW),
    "CONV_3D": lambda n, k: op(
        n, k.x(1, *PICTURE), k.weights(1, 1, 1, 2, 2), k.bias(2), out=k.out(1, *PICTURE), **VOLUME_WINDOW
    ),
    "CONV_3D_TRANSPOSE": lambda n, k: op(
        n, [1, *PICTURE], k.weights(1, 1, 1, 2, 2), k.x(1, *PICTURE), out=k.out(1, *PICTURE), **VOLUME_WINDOW
    ),
    "CUMSUM": lambda n, k: op(n, k.x(), 0, out=k.out()),
    "DEPTH_TO_SPACE": lambda n, k: op(n, k.x(1, 2, 2, 8), out=k.out(*PICTURE), block_size=2),
    "DEPTHWISE_CONV_2D": lambda n, k: op(
        n, k.x(), k.weights(1, 2, 2, 2), k.bias(2), out=k.out(1, 3, 3, 2), depth_multiplier=1, **WINDOW
    ),
    "DEQUANTIZE": lambda n, k: op(n, k.x(), out=_plain("float32", *k.shape)),
    "DYNAMIC_UPDATE_SLICE": lambda n, k: op(n, k.x(4), k.x(2), [1], out=k.out(4)),
    "EMBEDDING_LOOKUP": lambda n, k: op(n, model_input([0, 1]), k.fixed(3, 2), out=k.out(2, 2)),
    "EXPAND_DIMS": lambda n, k: op(n, k.x(4, 2), 0, out=k.out(1, 4, 2)),
    "FAKE_QUANT": lambda n, k: op(n, k.x(), out=k.out(), min=-1.0, max=1.0, num_bits=8),
    "FILL": lambda n, k: op(n, list(k.shape), k.tensor(model_input, ()), out=k.out()),
    "FULLY_CONNECTED": lambda n, k: op(n, k.x(1, 4), k.weights(2, 4), k.bias(2), out=k.out(1, 2)),
    "GATHER": lambda n, k: op(n, k.x(4, 2), [0, 3], out=k.out(2, 2)),
    "GATHER_ND": lambda n, k: op(n, k.x(4, 2), [[0], [3]], out=k.out(2, 2)),
    "INSTANCE_NORMALIZATION": lambda n, k: _custom(n, k.x(), out=k.out(), gamma=1.0, beta=0.0, epsilon=1e-3),
    "MULTINOMIAL": lambda n, k: op(n, k.x(1, 4), 2, out=_plain("int32", 1, 2)),
    "ONE_HOT": lambda n, k: op(n, model_input([0, 1]), 3, k.fixed(), k.fixed(), out=k.out(2, 3), axis=-1),
    "PACK": lambda n, k: op(n, k.x(4, 2), k.x(4, 2), out=k.out(2, 4, 2), values_count=2),
    "PRELU": lambda n, k: op(n, k.x(), k.fixed(1, 1, k.shape[-1]), out=k.out()),
    "QUANTIZE": lambda n, k: op(n, model_input(np.ones(k.shape, np.float32)), out=k.out()),
    "RANGE": lambda n, k: op(n, k.fixed(), constant(np.array(3, k.dtype)), k.fixed(), out=k.out(2)),
    "RANK": lambda n, k: op(n, k.x(), out=_plain("int32")),
    "RESHAPE": lambda n, k: op(n, k.x(), [math.prod(k.shape)], out=k.out(math.prod(k.shape))),
    "REVERSE_V2": lambda n, k: op(n, k.x(), [0], out=k.out()),
    "SCATTER_ND": lambda n, k: op(n, [[0], [3]], k.x(2), [4], out=k.out(4)),
    "SHAPE": lambda n, k: op(n, k.x(), out=_plain("int32", len(k.shape)), out_type="int32"),
    "SLICE": lambda n, k: op(n, k.x(), *_whole(k), out=k.out()),
    "SPACE_TO_BATCH_ND": lambda n, k: op(n, k.x(), [2, 2], [[0, 0], [0, 0]], out=k.out(4, 2, 2, 2)),
    "SPACE_TO_DEPTH": lambda n, k: op(n, k.x(), out=k.out(1, 2, 2, 8), block_size=2),
    "SPARSE_TO_DENSE": lambda n, k: op(n, [2], [4], k.x(1), k.fixed(), out=k.out(4)),
    "SPLIT": lambda n, k: op(n, 3, k.x(), out=[k.out(1, 4, 4, 1)] * 2, num_splits=2),
    "SPLIT_V": lambda n, k: op(n, k.x(), [1, 1], 3, out=[k.out(1, 4, 4, 1)] * 2, num_splits=2),
    "SQUEEZE": lambda n, k: op(n, k.x(), out=k.out(4, 4, 2), squeeze_dims=[0]),
    "STRIDED_SLICE": lambda n, k: op(n, k.x(), *_whole(k), [1] * len(k.shape), out=k.out()),
    "TILE": lambda n, k: op(n, k.x(4, 2), [1, 2], out=k.out(4, 4)),
    "TOPK_V2": lambda n, k: op(n, k.x(1, 4), 2, out=[k.out(1, 2), _plain("int32", 1, 2)]),
    "TRANSPOSE": lambda n, k: op(n, k.x(), list(reversed(range(len(k.shape)))), out=k.out(*reversed(k.shape))),
    "TRANSPOSE_CONV": lambda n, k: op(
        n, [1, 5, 5, 2], k.weights(2, 2, 2, 2), k.x(), k.bias(2), out=k.out(1, 5, 5, 2), **WINDOW
    ),
    "UNPACK": lambda n, k: op(n, k.x(2, 4), out=[k.out(4)] * 2, num=2),
    "WHERE": lambda n, k: op(n, k.x(2), out=_plain("int64", 2, 1)),
}
