"""A pair of models for each rule of tflite-micro. test_tflite_micro.py holds both against the real thing."""

from functools import partial

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from harness import Graph, Quant, Spec, Tensor, constant, custom_op, model_input, op, pack
from harness.control_flow import branch, while_loop
from targets.case import Case
from targets.samples import POST_PROCESS, WINDOW, altered, fed, model_of, per_channel, sample, unquantized

LSTM = "UNIDIRECTIONAL_SEQUENCE_LSTM"
INT8 = Quant(1 / 128)


def pair(rule, make, accepted, refused):
    """The two models that `make` gives for two arguments."""
    return Case("tflite-micro", rule, partial(make, accepted), partial(make, refused))


def change(rule, make, spoil):
    """A model as `make` gives it, and after `spoil`."""
    return pair(rule, lambda step: step(make()), lambda model: model, spoil)


def types(name, accepted, refused):
    return pair(f"{name}.types", partial(sample, name), accepted, refused)


def field(rule, name, dtype, /, **fields):
    """A sample, before and after `altered`."""
    return change(rule, partial(sample, name, dtype), partial(altered, **fields))


def option(rule, name, **options):
    return pair(rule, lambda given: sample(name, **given), {}, options)


def rank(rule, name, accepted, refused):
    return pair(rule, lambda axes: sample(name, shape=(2,) * axes), accepted, refused)


def ones(dtype, *shape, quant=None):
    return model_input(np.ones(shape, dtype), quant)


def floats(*shape):
    return Spec("float32", None, shape)


def operand(operator, position, value):
    """Replaces an input with None or a constant."""
    operator.inputs[position] = None if value is None else constant(value)
    return operator


def edited(operator, edit):
    """The file after `edit(tables)`."""
    tables = model_of(operator).tables()
    edit(tables)
    return pack(tables)


def with_offset_constant(operator):
    """The file, with its last constant after the FlatBuffer."""
    tables, offset = model_of(operator).tables(), 4096
    buffer = tables.buffers[-1]
    data, buffer.data, buffer.offset, buffer.size = bytes(buffer.data), None, offset, len(buffer.data)
    return pack(tables).ljust(offset, b"\0") + data


def with_unused(dtype):
    return Graph(sample("NEG").outputs, keep=[Tensor(dtype)])


def sparse_product(is_sparse):
    product = operand(sample("FULLY_CONNECTED"), 1, np.arange(8, dtype=np.float32).reshape(2, 4))
    tables = model_of(product).tables()
    if is_sparse:
        columns = schema.DimensionMetadataT(format=schema.DimensionType.SPARSE_CSR)
        columns.arraySegments, columns.arrayIndices = schema.Int32VectorT([0, 3, 4]), schema.Int32VectorT([0, 1, 2, 3])
        columns.arraySegmentsType = columns.arrayIndicesType = schema.SparseIndexVector.Int32Vector
        weights = tables.subgraphs[0].tensors[-1]
        weights.sparsity = schema.SparsityParametersT([0, 1], [], [schema.DimensionMetadataT(denseSize=2), columns])
        tables.buffers[weights.buffer].data = tables.buffers[weights.buffer].data[:16]
    return pack(tables)


def slice_of_two(new_axes):
    out = floats(1, 2) if new_axes else floats(2)
    return op("STRIDED_SLICE", ones("float32", 2), [0], [2], [1], out=out, new_axis_mask=new_axes)


def filtered(name, shape, channels):
    """An int8 convolution whose filter covers its input."""
    weights, bias = constant(np.ones(shape, np.int8), INT8), constant(np.ones(channels, np.int32), Quant(2**-14))
    x, out = ones("int8", 1, *shape[1:], quant=INT8), Spec("int8", INT8, (1, 1, 1, channels))
    options = {"depth_multiplier": 1} if name == "DEPTHWISE_CONV_2D" else {}
    return op(name, x, weights, bias, out=out, **WINDOW, **options).producer


def svdf(bias_scale=2**-30):
    return altered(sample("SVDF", "int8"), inputs=[3], quant=Quant(bias_scale))


def softmax_to_int16(zero_point):
    return altered(sample("SOFTMAX", "int8"), outputs=[0], dtype="int16", quant=Quant(2**-16, zero_point))


def int4_product():
    return altered(sample("FULLY_CONNECTED", "int8"), inputs=[1], dtype="int4")


def table(quant):
    return op("EMBEDDING_LOOKUP", model_input([0, 1]), constant(np.int8([[1], [2]]), quant), out=floats(2, 1))


def coordinates(count):
    return op("GATHER_ND", ones("float32", *[1] * count), [[0] * count], out=floats(1))


def concatenation(count):
    return op("CONCATENATION", *[ones("float32", 1)] * count, out=floats(count))


def comparison(scale):
    return altered(sample("LESS", "int8"), inputs=[0], quant=Quant(scale))


def intermediates(shape):
    lstm = sample(LSTM, "int8")
    lstm.intermediates[0].shape = shape
    return lstm


def lstm_operands(count):
    lstm = sample(LSTM)
    del lstm.inputs[count:]
    return lstm


def choice(dtype):
    negate = lambda x: op("NEG", x, out=floats(2))  # noqa: E731
    return branch(ones(dtype, 1), negate, negate, ones("float32", 2), out=floats(2))


def loop(size):
    """Its state starts with one element, and its body gives `size`."""
    return while_loop(
        lambda x: op("LESS", x, [2.0], out=Spec("bool", None, [1])),
        lambda x: op("ADD", x, [1.0] * size, out=floats(size)),
        ones("float32", 1),
    )


def variables(container):
    names = [{"container": place, "shared_name": "state"} for place in ("", container)]
    handles = [op("VAR_HANDLE", out=Spec("resource"), **name) for name in names]
    return Graph([], keep=[op("ASSIGN_VARIABLE", handle, ones("float32", 1), out=[]) for handle in handles])


def detection(**options):
    post_process = sample(POST_PROCESS)
    post_process.custom_options = flexbuffers.Dumps(flexbuffers.Loads(post_process.custom_options) | options)
    return post_process


def decoder(version=1):
    """One bit for each element picks from a table of two."""
    header = [0, 1, 0, 0, version, 1, 2, *[0] * 9]
    code, lookup = constant(np.uint8([0b01010101])), constant(np.uint8([*header, 3, 5]))
    return custom_op("TFLM_DECODE", code, lookup, out=Spec("int8", None, [8])).producer


SUBTRACTION = """alternate_one_minus_smoothing alternate_smoothing clamping min_signal_remaining num_channels
    one_minus_smoothing smoothing smoothing_bits spectral_subtraction_bits"""
STACKING = {"num_channels": 4, "stacker_left_context": 0, "stacker_right_context": 0, "stacker_step": 1}
# The inputs and outputs, each as a type and its sizes, and the options.
CUSTOM = {
    "BasicClassifier": ([("int32", 3), ("int32", 2), ("int32", 2)], [("bool", 2), ("int32", 2)], {}),
    "CIRCULAR_BUFFER": ([("int8", 1, 1, 1, 2)], [("int8", 1, 3, 1, 2)], {"cycles_max": 1}),
    "SignalEnergy": ([("int16", 4)], [("uint32", 2)], {"end_index": 2, "start_index": 0}),
    "SignalFftAutoScale": ([("int16", 4)], [("int16", 4), ("int32",)], {}),
    "SignalFilterBank": ([("uint32", 4), *[("int16", 4)] * 5], [("uint64", 2)], {"num_channels": 2}),
    "SignalFilterBankLog": ([("uint32", 4)], [("int16", 4)], {"input_correction_bits": 1, "output_scale": 1}),
    "SignalFilterBankSpectralSubtraction": (
        [("uint32", 1)],
        [("uint32", 1)] * 2,
        dict.fromkeys(SUBTRACTION.split(), 1),
    ),
    "SignalFilterBankSquareRoot": ([("uint64", 4), ("int32",)], [("uint32", 4)], {}),
    "SignalFramer": ([("int16", 4)], [("int16", 2, 2), ("bool",)], {"frame_size": 2, "frame_step": 2, "prefill": True}),
    "SignalOverlapAdd": ([("int16", 2, 4)], [("int16", 4)], {"T": 7, "frame_step": 2}),
    "SignalPCAN": ([("uint32", 4), ("uint32", 4), ("int16", 125)], [("uint32", 4)], {"snr_shift": 6}),
    "SignalRfft": ([("int16", 8)], [("int16", 10)], {"T": 7, "fft_length": 8}),
    "SignalStacker": ([("int16", 4)], [("int16", 4), ("bool",)], STACKING),
}


def custom(name, **options):
    inputs, outputs, usual = CUSTOM[name]
    results = [Spec(dtype, None, shape) for dtype, *shape in outputs]
    operands = [ones(*operand) for operand in inputs]
    return custom_op(name, *operands, out=results, custom_options=flexbuffers.Dumps(usual | options))[0].producer


def custom_field(rule, name, **fields):
    return change(rule, partial(custom, name), partial(altered, **fields))


ROWS = [
    pair("operator", sample, "SELECT_V2", "SELECT"),
    *(types(name, "int8", "uint8") for name in ["DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "BATCH_MATMUL", "PRELU"]),
    *(types(name, "int8", "uint8") for name in ["SOFTMAX", "CONCATENATION", "SPLIT", "QUANTIZE", "CAST", "DIV"]),
    *(types(name, "int8", "int16") for name in ["EMBEDDING_LOOKUP", "FILL", "ZEROS_LIKE"]),
    *(types(name, "int16", "float16") for name in [LSTM, "DEQUANTIZE", "GREATER", "SELECT_V2", "REVERSE_V2"]),
    *(types(name, "float32", "uint8") for name in ["SVDF", POST_PROCESS]),
    types("BROADCAST_ARGS", "int64", "int16"),
    types("CONV_2D", "int16", "uint8"),
    types("EXP", "float32", "int8"),
    types("MIRROR_PAD", "int8", "int16"),
    types("TRANSPOSE", "int16", "int32"),
    types("ADD", "int32", "int64"),
    types("PACK", "int64", "bool"),
    types("EQUAL", "bool", "int16"),
    types("LESS", "int64", "int16"),
    types("LOGICAL_NOT", "bool", "int32"),
    types("SLICE", "bool", "int64"),
    types("GATHER", "int8", "int32"),
    field("ARG_MAX.types", "ARG_MAX", "float32", outputs=[0], dtype="int64"),
    field("SHAPE.types", "SHAPE", "float32", outputs=[0], dtype="int64"),
    field("ASSIGN_VARIABLE.types", "ASSIGN_VARIABLE", "float32", inputs=[0], dtype="float32"),
    pair("IF.types", choice, "bool", "int32"),
    custom_field("SignalStacker.types", "SignalStacker", inputs=[0], dtype="float32"),
    custom_field("SignalRfft.types", "SignalRfft", inputs=[0], outputs=[0], dtype="int64"),
    *(
        custom_field(f"{name}.types", name, inputs=[0], dtype="int64")
        for name in CUSTOM
        if name not in ("SignalFramer", "SignalRfft", "SignalStacker")
    ),
]

ALLOCATOR = [
    pair("sized-types", with_unused, "float16", "variant"),
    change("inline-constants", partial(sample, "TRANSPOSE"), with_offset_constant),
    change(
        "no-custom-options",
        partial(sample, "NEG"),
        partial(edited, edit=lambda tables: setattr(tables.subgraphs[0].operators[0], "customOptions", [1])),
    ),
    pair("no-empty-results", lambda shape: sample("NEG", shape=shape), (0,), (0, 2)),
    pair("empty-intermediates", intermediates, [0], []),
    rank("six-axes", "CONCATENATION", 6, 7),
]

OPERANDS = [
    field("result-type", "RESHAPE", "float32", outputs=[0], dtype="int32"),
    field("operand-types", "MUL", "float32", inputs=[1], dtype="int32"),
    change("int32-parameters", partial(sample, "MEAN"), lambda mean: operand(mean, 1, np.int64([1]))),
    field("size-list", "FILL", "float32", inputs=[0], shape=(1, 4)),
    field("start-list", "DYNAMIC_UPDATE_SLICE", "float32", inputs=[2], shape=(1, 1)),
    field("parameter-lists", "TRANSPOSE", "float32", inputs=[1], shape=(1, 4)),
    change("depthwise-bias", partial(sample, "DEPTHWISE_CONV_2D"), lambda convolution: operand(convolution, 2, None)),
    change("constant-first-operand", partial(sample, "FILL"), lambda fill: fed(fill, 0)),
    change("constant-parameter", partial(sample, "PAD"), lambda pad: fed(pad, 1)),
    change("constant-split-axis", partial(sample, "SPLIT_V"), lambda split: fed(split, 2)),
    change("constant-bounds", partial(sample, "STRIDED_SLICE"), lambda part: fed(part, 2)),
    rank("four-axes", "STRIDED_SLICE", 4, 5),
    rank("five-axes", "TRANSPOSE", 5, 6),
    rank("float-prelu-axes", "PRELU", 4, 5),
    field("batch-space-axes", "SPACE_TO_BATCH_ND", "float32", inputs=[0], shape=(1, 4, 4, 2, 1)),
    rank("some-axis", "SOFTMAX", 1, 0),
    pair("mean-of-something", lambda size: op("MEAN", ones("float32", 2, size), [1], out=floats(2)), 1, 0),
    field("addend-shapes", "ADD_N", "float32", inputs=[0], shape=(4, 4, 2)),
    pair("ten-inputs", concatenation, 10, 11),
    field("same-elements", "RESHAPE", "float32", outputs=[0], shape=[1]),
    field("true-shapes", "STRIDED_SLICE", "float32", outputs=[0], shape=(1, 1, 4, 2)),
    option("no-activation", "CONCATENATION", fused_activation_function="RELU"),
    option("resize-centres", "RESIZE_BILINEAR", align_corners=True, half_pixel_centers=True),
    pair("plain-slice", slice_of_two, 0, 1),
    pair("positive-permutation", lambda last: operand(sample("TRANSPOSE"), 1, [last, 2, 1, 0]), 3, -1),
    pair("neighbouring-axes", lambda axes: operand(sample("REVERSE_V2"), 1, axes), [-1, 2], [-1, 1]),
    pair("indices-in-range", lambda index: operand(sample("GATHER"), 1, [0, index]), 3, 4),
    pair("five-coordinates", coordinates, 5, 6),
    pair("no-zero-divisor", lambda divisor: operand(sample("FLOOR_DIV"), 1, [1.0, divisor]), 2.0, 0.0),
]

QUANTISATION = [
    change("quantised-arithmetic", partial(sample, "ADD", "int8"), unquantized),
    pair("quantised-abs", lambda dtype: unquantized(sample("ABS", dtype)), "int16", "int8"),
    field("plain-int32", "ADD", "int32", inputs=[0], quant=INT8),
    field("symmetric-int16", "MUL", "int16", inputs=[1], quant=Quant(1 / 32768, 1)),
    field("same-quantisation", "CONCATENATION", "int8", inputs=[1], quant=Quant(1 / 64)),
    field("addend-quantisation", "ADD_N", "int8", inputs=[1], quant=Quant(1 / 64)),
    field("pool-quantisation", "MAX_POOL_2D", "int8", outputs=[0], quant=Quant(1 / 64)),
    field("one-result-scale", "QUANTIZE", "int8", outputs=[0], quant=Quant([1, 2], 0, 3)),
    pair("symmetric-table", table, INT8, Quant(1 / 128, 1)),
    pair("filter-scales", lambda axis: per_channel(filtered("CONV_2D", (3, 1, 1, 2), 3), 1, axis), 0, 3),
    pair("depthwise-scales", lambda axis: per_channel(filtered("DEPTHWISE_CONV_2D", (1, 3, 3, 2), 2), 1, axis), 3, 1),
    change("one-int4-scale", int4_product, lambda product: per_channel(product, 1)),
    field("bias-scale", "FULLY_CONNECTED", "int8", inputs=[2], quant=Quant(1 / 4096)),
    pair("sum-scale", lambda scale: altered(sample("ADD", "int16"), inputs=[0], quant=Quant(scale)), 0.49, 0.5),
    pair("comparison-scale", comparison, 0.99, 1),
    pair("hard-swish-scale", lambda s: altered(sample("HARD_SWISH", "int8"), inputs=[0], quant=Quant(s)), 0.99, 1),
    field("logistic-int8-result", "LOGISTIC", "int8", outputs=[0], quant=Quant(1 / 256)),
    field("sigmoid-int16-result", "TANH", "int16", outputs=[0], quant=Quant(1.0007 / 32768)),
    field("softmax-int8-result", "SOFTMAX", "int8", outputs=[0], quant=Quant(1 / 255, -128)),
    pair("softmax-widened-result", softmax_to_int16, -32768, 0),
    field("softmax-int16-result", "SOFTMAX", "int16", outputs=[0], quant=Quant(1 / 16384)),
    pair("softmax-steps", lambda beta: sample("SOFTMAX", "int8", beta=beta), 2**-18, 2**-19),
    field("log-softmax-result", "LOG_SOFTMAX", "int8", outputs=[0], quant=INT8),
]

STATE = [
    pair("lstm-operands", lstm_operands, 24, 20),
    change("lstm-four-gates", partial(sample, LSTM), lambda lstm: operand(lstm, 12, None)),
    change("lstm-no-variants", partial(sample, LSTM), lambda lstm: operand(lstm, 10, [1.0, 1.0])),
    change("lstm-matrices", partial(sample, LSTM), lambda lstm: operand(lstm, 5, [1.0, 1.0])),
    field("lstm-biases", LSTM, "float32", inputs=[13], shape=(1, 2)),
    field("lstm-state", LSTM, "float32", inputs=[18], role="input"),
    field("svdf-state", "SVDF", "float32", inputs=[4], role="input"),
    pair("svdf-bias", svdf, 2**-30, 2**-14),
    pair("fixed-subgraph-sizes", loop, 1, 2),
    pair("one-container", variables, "", "other"),
]

CUSTOM_OPERATORS = [
    pair("detection-shapes", lambda count: detection(num_classes=count), 1, 3),
    pair("detection-limits", lambda overlap: detection(nms_iou_threshold=overlap), 1.0, 0.0),
    custom_field("circular-buffer-shapes", "CIRCULAR_BUFFER", inputs=[0], shape=(1, 2, 1, 2)),
    custom_field("classifier-shapes", "BasicClassifier", inputs=[2], shape=[3]),
    change("decode-operands", decoder, lambda decode: fed(decode, 0)),
    pair("decode-method", decoder, 1, 2),
    custom_field("signal-vectors", "SignalEnergy", inputs=[0], shape=(1, 4)),
    custom_field("signal-scalars", "SignalFftAutoScale", outputs=[1], shape=[1]),
    custom_field("signal-same-rank", "SignalRfft", outputs=[0], shape=(1, 10)),
    pair("signal-type-option", lambda number: custom("SignalRfft", T=number), 7, 2),
    pair("transform-length", lambda length: custom("SignalRfft", fft_length=length), 8, 4),
    pair("whole-frames", lambda step: custom("SignalFramer", frame_step=step), 2, 3),
    custom_field("overlapped-frames", "SignalOverlapAdd", outputs=[0], shape=(1, 4)),
]

# TFLite Micro runs these refused models, but its results are wrong.
MISCOMPUTED = [
    pair("dense-constants", sparse_product, False, True),
    pair("depth-multiplier", lambda factor: sample("DEPTHWISE_CONV_2D", depth_multiplier=factor), 1, 0),
    pair("one-table-scale", table, INT8, Quant([1, 2])),
    option("lstm-activation", LSTM, fused_activation_function="RELU"),
]

CASES = [*ROWS, *ALLOCATOR, *OPERANDS, *QUANTISATION, *STATE, *CUSTOM_OPERATORS, *MISCOMPUTED]
