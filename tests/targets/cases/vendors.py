"""Each rule of the profiles that rest on vendors' documents, with its verdicts worked out from those documents."""

import numpy as np

from harness import Graph, Model, Quant, Signature, Spec, constant, model_input, op
from targets import vendor_types
from targets.case import Case
from targets.samples import altered, fed, grouped, per_channel, sample, unquantized, with_sparse_weights

LRN = "LOCAL_RESPONSE_NORMALIZATION"
FIVE_AXES = (1, 1, 4, 4, 2)


def with_input(operator, position, tensor):
    operator.inputs[position] = tensor
    return operator


def with_weights(name, dtype):
    return with_input(sample(name), 1, sample(name, dtype).inputs[1])


def with_float16_weights(name):
    weights = sample(name, "float16").inputs[1]
    return with_input(sample(name), 1, op("DEQUANTIZE", weights, out=Spec("float32", None, weights.shape)))


def with_open_sizes(signature, dtype="float32"):
    return altered(sample("RELU", dtype), inputs=[0], outputs=[0], shape_signature=signature)


def with_unread_input(value):
    relu = sample("RELU")
    return Model(Graph(relu.outputs, [*relu.inputs, model_input(value)]))


def with_two_signatures(dtype):
    first, second = (Graph(sample("RELU", dtype).outputs) for _ in range(2))
    return Model(first, {"second": Signature(second, {"x": second.inputs[0]}, {"y": second.outputs[0]})})


def blocks(*sizes):
    operator = with_input(sample("SPACE_TO_BATCH_ND"), 1, constant(list(sizes)))
    return altered(operator, outputs=[0], shape=(sizes[0] * sizes[1], 4 // sizes[0], 4 // sizes[1], 2))


def full_uint8_lstm():
    return altered(sample("LSTM", "int8"), inputs=[0], outputs=[0], dtype="uint8")


def cases(profile, rules):
    return [Case(profile, *rule) for rule in rules]


def type_cases(profile, table, **row_names):
    """One for each operator: a type that it takes, and the first that it does not."""

    def case(name, types):
        refused = next(t for t in ("int32", "float32", "bool", "complex64") if t not in types)
        return Case(
            profile,
            f"{row_names.get(name, name)}.types",
            accepted=lambda: sample(name, types[0]),
            refused=lambda: sample(name, refused),
            accepted_verdict="unknown" if name.endswith("_VARIABLE") else "yes",  # For want of VAR_HANDLE.
        )

    return [case(name, types) for name, types in table.items()]


SENTIS = [
    ("operator", sample("SPACE_TO_DEPTH"), sample("SPACE_TO_BATCH_ND")),
    ("operator", sample("RELU"), sample("CHANNEL_SHUFFLE")),
    ("CONV_2D.types", with_float16_weights("CONV_2D"), with_weights("CONV_2D", "int8")),
    ("one-subgraph", sample("RELU"), with_two_signatures("float32")),
    ("tensor-types", sample("SHAPE", "int64"), sample("SHAPE", "string")),
    ("tensor-types", sample("RANK", "float64"), sample("RANK", "complex128")),
    ("unread-input-types", with_unread_input(1.0), with_unread_input("text")),
    ("constant-types", sample("ADD", "bfloat16"), sample("PRELU", "bfloat16")),
    ("constant-types", unquantized(sample("EMBEDDING_LOOKUP", "int8")), sample("EMBEDDING_LOOKUP", "int4")),
    ("dense-tensors", sample("FULLY_CONNECTED"), with_sparse_weights(sample("FULLY_CONNECTED"))),
    ("no-sign-bit", *(sample("ADD", fused_activation_function=f) for f in ("TANH", "SIGN_BIT"))),
    ("no-quantization", unquantized(sample("ADD", "int8")), sample("ADD", "int8")),
    *(("fixed-second-input", sample(n), fed(sample(n), 1)) for n in ("ARG_MAX", "ARG_MIN", "MULTINOMIAL", "TRANSPOSE")),
    *(("fixed-output-shape", fed(sample(n), 1), fed(sample(n), 0)) for n in ("CONV_3D_TRANSPOSE", "TRANSPOSE_CONV")),
    ("fixed-split-axis", sample("SPLIT"), fed(sample("SPLIT"), 0)),
    *(("fixed-split-sizes", sample("SPLIT_V"), fed(sample("SPLIT_V"), i)) for i in (1, 2)),
    *(("fixed-slice-bounds", sample("SLICE"), fed(sample("SLICE"), i)) for i in (1, 2)),
    *(
        ("fixed-masked-bounds", fed(sample("STRIDED_SLICE"), i), fed(sample("STRIDED_SLICE", **{mask: 1}), i))
        for i, mask in enumerate(["begin_mask", "end_mask", "shrink_axis_mask"], 1)
    ),
    ("no-ellipsis", sample("STRIDED_SLICE", begin_mask=1), sample("STRIDED_SLICE", ellipsis_mask=1)),
    ("no-offset", sample("STRIDED_SLICE"), sample("STRIDED_SLICE", offset=True)),
    ("no-empty-mean", sample("MEAN", shape=(0, 4)), sample("MEAN", shape=(4, 0))),
    ("no-scalar-indices", sample("SPARSE_TO_DENSE"), with_input(sample("SPARSE_TO_DENSE"), 0, constant(2))),
    ("one-to-three-axes", sample("TRANSPOSE_CONV"), sample("TRANSPOSE_CONV", shape=(1, *FIVE_AXES))),
]

NEUROPILOT = [
    ("operator", sample("SQRT"), sample("EXP")),
    ("GroupConv2D.types", grouped("uint8"), grouped("int8")),
    ("CONV_2D.types", sample("CONV_2D", "uint8"), with_weights("CONV_2D", "int8")),
    ("static-shapes", with_open_sizes([1, 4, 4, 2]), with_open_sizes([-1, 4, 4, 2])),
    *(
        ("constant-filter", sample(n), fed(sample(n), 1))
        for n in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")
    ),
    ("constant-filter", grouped(), fed(grouped(), 1)),
    *(
        ("constant-bias", fed(sample("CONV_2D"), 2), fed(sample(n), 2))
        for n in ("DEPTHWISE_CONV_2D", "FULLY_CONNECTED")
    ),
    ("constant-transposed-bias", sample("TRANSPOSE_CONV"), fed(sample("TRANSPOSE_CONV"), 3)),
    ("stored-weights", sample("CONV_2D"), with_float16_weights("CONV_2D")),
    ("unmixed-weights", sample("FULLY_CONNECTED", "uint8"), with_weights("FULLY_CONNECTED", "uint8")),
    ("constant-cell-weights", sample("LSTM", "uint8"), fed(sample("LSTM", "uint8"), 2)),
    ("constant-gate-weights", full_uint8_lstm(), fed(full_uint8_lstm(), 8)),
    *(
        (
            "per-tensor-quantization",
            per_channel(sample("CONV_2D", "uint8"), 1),
            per_channel(sample(n, "uint8"), i, axis),
        )
        for n, i, axis in [("DEQUANTIZE", 0, 3), ("FULLY_CONNECTED", 1, 0), ("PRELU", 1, 2)]
    ),
    *(
        ("no-requantization", *(altered(sample(m, "uint8"), outputs=[0], quant=quant) for m in ("SPACE_TO_DEPTH", n)))
        for n in ("DEPTH_TO_SPACE", "RESHAPE", "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
        for quant in (Quant(1 / 64, 128), Quant(1 / 128, 127))
    ),
    *(("block-size", sample(n), sample(n, block_size=1)) for n in ("DEPTH_TO_SPACE", "SPACE_TO_DEPTH")),
    ("block-shape", blocks(2, 2), blocks(2, 1)),
    *(
        ("four-axes", sample(n), sample(n, shape=shape))
        for n in ("INSTANCE_NORMALIZATION", "L2_NORMALIZATION", "TRANSPOSE")
        for shape in ((4, 4, 2), FIVE_AXES)
    ),
    ("at-most-four-axes", sample("STRIDED_SLICE", shape=(4,)), sample("STRIDED_SLICE", shape=FIVE_AXES)),
    *(
        ("plain-resize", sample(n), sample(n, **{option: True}))
        for n in ("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
        for option in ("align_corners", "half_pixel_centers")
    ),
]

HELIA_AOT = [
    ("operator", sample("SUB", "int8"), sample("DIV", "int8")),
    ("one-subgraph", sample("RELU", "int8"), with_two_signatures("int8")),
    ("fixed-sizes", with_open_sizes([-1, 4, 4, 2], "int8"), with_open_sizes([1, -1, 4, 2], "int8")),
    ("dense-tensors", sample("FULLY_CONNECTED", "int8"), with_sparse_weights(sample("FULLY_CONNECTED", "int8"))),
]

ARMNN = [
    ("operator", sample("SIN"), sample("COS")),
    ("known-types", sample("ARG_MAX", "int64"), with_input(sample("GATHER"), 1, constant(np.int64([0, 3])))),
    ("quantized-integers", sample("ADD", "int8"), unquantized(sample("ADD", "int8"))),
    ("per-tensor-quantization", *(per_channel(sample(n, "int8"), 1) for n in ("CONV_2D", "FULLY_CONNECTED"))),
    ("unmixed-weights", with_float16_weights("CONV_2D"), with_weights("CONV_2D", "int8")),
    ("constant-weights", sample("BATCH_MATMUL"), fed(sample("FULLY_CONNECTED"), 1)),
    ("constant-bias", sample("FULLY_CONNECTED"), fed(sample("FULLY_CONNECTED"), 2)),
    ("constant-parameters", fed(sample("GATHER"), 1), fed(sample("PAD"), 1)),
    ("constant-first-parameter", sample("SPLIT"), fed(sample("SPLIT"), 0)),
    ("fixed-sizes", with_open_sizes([-1, 4, 4, 2]), with_open_sizes([1, 4, 4, -1])),
    ("dense-tensors", sample("FULLY_CONNECTED"), with_sparse_weights(sample("FULLY_CONNECTED"))),
    ("one-group", sample("CONV_2D"), grouped()),
    *(("imported-cell", sample("LSTM"), sample("LSTM", dtype)) for dtype in ("int8", "uint8")),
    ("no-sign-bit", *(sample("CONV_2D", fused_activation_function=f) for f in ("TANH", "SIGN_BIT"))),
]

CASES = [
    *cases("sentis-cpu", SENTIS),
    *cases("sentis-gpu-compute", [("operator", sample("TOPK_V2"), sample(LRN))]),
    *cases("sentis-gpu-pixel", [("operator", sample("ARG_MAX"), sample(n)) for n in (LRN, "TOPK_V2")]),
    *cases("neuropilot-cpu", NEUROPILOT),
    *cases("helia-aot", HELIA_AOT),
    *cases("armnn", ARMNN),
    *type_cases("sentis-cpu", vendor_types.SENTIS),
    *type_cases("neuropilot-cpu", vendor_types.NEUROPILOT, INSTANCE_NORMALIZATION="InstanceNorm"),
    *type_cases("helia-aot", vendor_types.HELIA_AOT),
    *type_cases("armnn", vendor_types.ARMNN),
]
