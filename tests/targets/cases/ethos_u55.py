"""Each rule has a function that makes a model, a setting of it that Vela takes whole, and one that it does not."""

import functools
import math

import numpy as np

from harness import Quant, Spec, constant, model_input, op, pack
from targets.case import Case
from targets.samples import QUANTS, altered, fed, model_of, per_channel, sample, unquantized, with_sparse_weights

LSTM = "UNIDIRECTIONAL_SEQUENCE_LSTM"
OTHER = Quant(0.3, 5)


def x(*shape, dtype="int8"):
    return model_input(np.broadcast_to(np.ones((), dtype), shape), QUANTS.get(dtype))


def y(*shape, dtype="int8"):
    return Spec(dtype, QUANTS.get(dtype), shape)


def ones(*shape):
    return constant(np.ones(shape, "int8"), QUANTS["int8"])


def int8(name, **options):
    return sample(name, "int8", **options)


def result(name, dtype="int8", **fields):
    """A sample whose output has other fields."""
    return altered(sample(name, dtype), outputs=[0], **fields)


def operand(name, position, value):
    """A sample with another input."""
    operator = int8(name)
    operator.inputs[position] = value
    return operator


def window(name, size, kernel, stride, padding="SAME"):
    height = math.ceil((size if padding == "SAME" else size - kernel + 1) / stride)
    options = {"padding": padding, "stride_h": stride, "stride_w": 1, "out": y(1, height, 1, 1)}
    if "POOL" in name:
        return op(name, x(1, size, 1, 1), filter_height=kernel, filter_width=1, **options)
    options |= {"depth_multiplier": 1} if "DEPTHWISE" in name else {}
    return op(name, x(1, size, 1, 1), ones(1, kernel, 1, 1), **options)


def transposed(size, stride, padding):
    shape, options = (1, size, size, 1), {"stride_h": stride, "stride_w": stride, "padding": padding}
    return op("TRANSPOSE_CONV", list(shape), ones(1, 3, 3, 1), x(1, 4, 4, 1), out=y(*shape), **options)


def dense_layer(weights, dtype="int8", rank=2):
    out = y(*[1] * (rank - 1), weights.shape[0], dtype=dtype)
    return op("FULLY_CONNECTED", x(1, weights.shape[-1], dtype=dtype), weights, out=out, keep_num_dims=True)


def reduced(name, shape, axes, dtype="int8"):
    kept = [1 if axis in axes else size for axis, size in enumerate(shape)]
    return op(name, x(*shape, dtype=dtype), axes, out=y(*kept, dtype=dtype), keep_dims=True)


def arg_max(shape, axis):
    return op("ARG_MAX", x(*shape), axis, out=y(*np.delete(shape, axis), dtype="int32"), output_type="int32")


def permuted(shape, axes, dtype="int8"):
    return op("TRANSPOSE", x(*shape, dtype=dtype), list(axes), out=y(*(shape[axis] for axis in axes), dtype=dtype))


def resized(size, batch=1, **options):
    return op("RESIZE_BILINEAR", x(batch, 4, 4, 1), [size, size], out=y(batch, size, size, 1), **options)


def strided(strides):
    return op("STRIDED_SLICE", x(4, 4), [0, 0], [4, 4], strides, out=y(*(4 // stride for stride in strides)))


def prelu(dtype, slopes, quant):
    return op("PRELU", x(2, dtype=dtype), constant(slopes, Quant(0.1)), out=Spec(dtype, quant, [2]))


def dilated(dtype="int8", activation="NONE", *, by_rows=False):
    """A dilated convolution as TensorFlow writes it: over pictures, or over a sequence seen as one row."""
    kind = functools.partial(y, dtype=dtype)
    options = {"padding": "VALID", "stride_h": 1, "stride_w": 1, "fused_activation_function": activation}
    if by_rows:
        blocks = op("SPACE_TO_BATCH_ND", x(1, 8, 2), [2], [[0, 0]], out=y(2, 4, 2))
        blocks = op("EXPAND_DIMS", blocks, 1, out=y(2, 1, 4, 2))
        blocks = op("CONV_2D", blocks, ones(2, 1, 2, 2), out=y(2, 1, 3, 2), **options)
        return op("BATCH_TO_SPACE_ND", op("RESHAPE", blocks, [2, 3, 2], out=y(2, 3, 2)), [2], [[0, 0]], out=y(1, 6, 2))
    blocks = op("SPACE_TO_BATCH_ND", x(1, 8, 8, 2, dtype=dtype), [2, 2], [[0, 0]] * 2, out=kind(4, 4, 4, 2))
    blocks = op("CONV_2D", blocks, ones(2, 2, 2, 2), out=kind(4, 3, 3, 2), **options)
    return op("BATCH_TO_SPACE_ND", blocks, [2, 2], [[0, 0]] * 2, out=kind(1, 6, 6, 2))


def without_data(operator):
    """The file, with every constant's buffer left empty."""
    tables = model_of(operator).tables()
    for buffer in tables.buffers:
        buffer.data = None
    return pack(tables)


def signed_as(signature):
    return altered(int8("RELU"), inputs=[0], outputs=[0], shape_signature=signature)


def lstm_with(count):
    operator = int8(LSTM)
    del operator.intermediates[count:]
    return operator


def lstm_of(cells):
    operator = int8(LSTM)
    for tensor in filter(None, [*operator.inputs, *operator.outputs]):
        tensor.shape = [cells if size == 2 else size for size in tensor.shape]
        tensor.value = np.ones(tensor.shape, tensor.dtype)
    return operator


RULES = {
    "static-shapes": (signed_as, [-1, 4, 4, 2], [1, -1, 4, 2]),
    "no-scalars": (lambda shape: op("RELU", x(*shape), out=y(*shape)), [1], []),
    "not-empty": (lambda size: op("CONCATENATION", x(2), x(size), out=y(2 + size)), 1, 0),
    "has-source": (lambda name: without_data(int8(name)), "ADD", "PRELU"),
    "dense": (lambda store: store(int8("FULLY_CONNECTED")), model_of, with_sparse_weights),
    "quantized": (lambda name: unquantized(int8(name)), "PAD", "RELU"),
    "per-tensor": (lambda name: per_channel(int8(name), 1, 0 if name == "CONV_2D" else 2), "CONV_2D", "PRELU"),
    "finite-scales": (lambda scale: result("PAD", quant=Quant(scale)), 1e30, math.inf),
    "scale-size": (lambda scale: result("RELU", quant=Quant(scale)), 2**31, 2**32),
    "output-scale": (lambda scale: result("RELU", quant=Quant(scale)), 1e-9, 0),
    "int32-zero-point": (lambda zero: result("ADD", "int32", quant=Quant(1, zero)), 0, 1),
    "uint8-zero-point": (lambda zero: result("RELU", "uint8", quant=Quant(1, zero)), 0, -1),
    "activation": (lambda name: int8("CONV_2D", fused_activation_function=name), "TANH", "SIGN_BIT"),
    "int32-activation": (lambda name: sample("ADD", "int32", fused_activation_function=name), "NONE", "RELU"),
    "constant-parameters": (lambda name: fed(int8(name), 1), "RESHAPE", "SLICE"),
    "split-axis": (lambda axis: op("SPLIT", axis, x(2, 2), out=[y(1, 2)] * 2, num_splits=2), 0, -2),
    "split-count": (lambda count: int8("SPLIT", num_splits=count), 2, 1),
    "same-shape": (lambda shape: result("ABS", shape=shape), [1, 4, 4, 2], [1, 4, 8]),
    "true-shape": (lambda shape: op("ADD", x(3, 1), x(1, 2), out=y(*shape)), [3, 2], [2, 3]),
    "reshape-elements": (lambda shape: result("RESHAPE", shape=shape), [32], [1]),
    "reshape-scale": (lambda quant: result("RESHAPE", quant=quant), Quant(1 / 128, 5), OTHER),
    "depth-multiplier": (lambda factor: int8("DEPTHWISE_CONV_2D", depth_multiplier=factor), 1, 0),
    "whole-groups": (lambda depth: operand("CONV_2D", 0, x(1, 4, 4, depth)), 4, 6),
    "kept-rank": (lambda rank: dense_layer(ones(2, 2), rank=rank), 2, 3),
    "constant-filter": (lambda name: fed(int8(name), 1), "FULLY_CONNECTED", "CONV_2D"),
    "constant-bias": (lambda value: altered(sample("CONV_2D", "int16"), inputs=[2], value=np.full(2, value)), 1, 2**40),
    "constant-transposed-bias": (lambda position: fed(int8("TRANSPOSE_CONV"), position), 0, 3),
    "input-channels": (lambda depth: dense_layer(ones(1, depth)), 65536, 65537),
    "weight-sum": (
        lambda size: dense_layer(constant(np.full((1, size), 255, "uint8"), Quant(1)), "uint8"),
        32639,
        32640,
    ),
    "convolution-stride": (lambda kernel: window("CONV_2D", 8, kernel, 4), 4, 5),
    "depthwise-stride": (lambda stride: window("DEPTHWISE_CONV_2D", 8, 2, stride), 3, 4),
    "transposed-stride": (lambda stride: transposed(4 * stride, stride, "SAME"), 2, 3),
    "transposed-same-size": (lambda size: transposed(size, 2, "SAME"), 8, 7),
    "transposed-valid-size": (lambda size: transposed(size, 2, "VALID"), 9, 10),
    "weight-matrix": (lambda size: dense_layer(ones(2, size, 4)), 1, 2),
    "run-time-weights": (lambda dtype: dense_layer(x(2, 2), dtype), "int8", "int16"),
    "matrix-size": (lambda depth: op("BATCH_MATMUL", x(1, depth), x(depth, 1), out=y(1, 1)), 65536, 65537),
    "pool-size": (lambda size: window("MAX_POOL_2D", size, size, 1, "VALID"), 256, 257),
    "pool-stride": (lambda size: window("MAX_POOL_2D", size, 4, 4), 8, 9),
    "padded-average": (lambda kernel: window("AVERAGE_POOL_2D", 9, kernel, 1), 8, 9),
    "extremum-quantization": (lambda quant: result("MAXIMUM", quant=quant), QUANTS["int8"], OTHER),
    "slope-type": (lambda slopes: prelu("int16", np.int8(slopes), QUANTS["int16"]), [1, 1], [1, 2]),
    "uint8-slopes": (lambda slopes: prelu("uint8", np.uint8(slopes), OTHER), [1, 11], [1, 9]),
    "softmax-size": (lambda size: op("SOFTMAX", x(size), out=y(size), beta=1), 65536, 65537),
    "softmax-beta": (lambda beta: int8("SOFTMAX", beta=beta), 0, -1),
    "mean-batch": (lambda batch: reduced("MEAN", [batch, 4, 4, 2], [1, 2]), 1, 2),
    "mean-over-channels": (lambda height: reduced("MEAN", [1, height, 4, 2], [3]), 1, 2),
    "mean-size": (lambda width: reduced("MEAN", [1, 256, width, 1], [1, 2], "int16"), 256, 257),
    "sum-size": (lambda size: reduced("SUM", [2, 256, size], [0]), 256, 257),
    "arg-max-axis": (lambda axis: arg_max([2, 3], axis), 1, 0),
    "arg-max-size": (lambda classes: arg_max([1, classes], -1), 127, 128),
    "slice-strides": (strided, [2, 1], [1, 2]),
    "transpose-size": (lambda size: permuted([1, 2, 256, size, 2], [0, 1, 2, 4, 3]), 128, 129),
    "transpose-axes": (lambda rank: permuted([1] * rank, range(rank)), 8, 9),
    "int32-transpose": (lambda axes: permuted([2, 3, 4], axes, "int32"), [1, 0, 2], [2, 1, 0]),
    "resize-factor": (resized, 32, 12),
    "aligned-resize-factor": (lambda size: resized(size, align_corners=True), 13, 16),
    "half-pixel-factor": (lambda size: resized(size, half_pixel_centers=True), 8, 16),
    "resize-batch": (lambda batch: resized(8, batch), 1, 2),
    "lstm-gates": (lambda weights: operand(LSTM, 1, weights), ones(2, 2), None),
    "plain-lstm": (lambda projection: operand(LSTM, 16, projection), None, ones(2, 2)),
    "lstm-cells": (lstm_of, 3, 1),
    "lstm-form": (lstm_with, 5, 4),
    "operator": (int8, "TILE", "REVERSE_V2"),
    "Dilation.types": (dilated, "int8", "float32"),
    "QUANTIZE.types": (lambda dtype: op("QUANTIZE", x(2, dtype=dtype), out=y(2)), "uint8", "float32"),
}

# For each row, a type that it takes and one that it does not.
TYPES = f"""CONV_2D int16 float32, TRANSPOSE_CONV uint8 float32, FULLY_CONNECTED int16 float32, BATCH_MATMUL int8 int16,
    ADD int32 int64, MAXIMUM int16 int32, ABS int16 int32, PAD int16 int32, CONCATENATION int16 int32, LOG int16 uint8,
    HARD_SWISH uint8 int16, ELU int8 uint8, SOFTMAX int16 float32, RESHAPE int32 int64, TRANSPOSE int16 int64,
    SPLIT int16 int32, SPLIT_V int16 int32, ARG_MAX uint8 int16, {LSTM} int16 float32"""
RULES |= {
    f"{name}.types": (functools.partial(sample, name), *types) for name, *types in map(str.split, TYPES.split(","))
}

CASES = [
    Case("ethos-u55", rule, functools.partial(make, accepted), functools.partial(make, refused))
    for rule, (make, accepted, refused) in RULES.items()
]
