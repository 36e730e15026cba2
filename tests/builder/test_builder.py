import dataclasses

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

import litho
from builder.built import assert_as_litert, assert_gives, random
from harness import Graph, Model, assert_same, model_input, op, run_litho
from litho import GraphBuilder, Tensor
from targets import samples


def tables(model):
    """The file, as LiteRT's own schema reads it."""
    return schema.ModelT.InitFromPackedBuf(bytes(model))


def function(operator, operand, dtype="int32", shape=()):
    b = GraphBuilder()
    return b.build(b.add(operator, b.input(dtype, shape), operand))


def test_a_float_network():
    b = GraphBuilder()
    x = b.input(np.float32, [1, 9, 9, 3], name="picture")
    y = b.add("CONV_2D", x, random([8, 3, 3, 3]), random([8]), stride_h=2, stride_w=2, fused_activation_function="relu")
    y = b.add("DEPTHWISE_CONV_2D", y, random([1, 2, 2, 16]) / 9, random([16]), padding="VALID")
    scores = b.add("SOFTMAX", b.add("MEAN", y, [1, 2]), out={"name": "scores"})
    assert (y.tensor.shape, scores.tensor.shape) == ((1, 4, 4, 16), (1, 16))
    model = b.build(scores, y)
    probabilities, _ = assert_as_litert(model, random([1, 9, 9, 3]))
    assert np.ptp(probabilities) > 0.01  # A beta of 0, the format's default, would make them equal.
    assert tables(model).subgraphs[0].operators[1].builtinOptions.depthMultiplier == 2

    interpreter = litho.Interpreter(model_content=model)
    details = interpreter.get_input_details() + interpreter.get_output_details()[:1]
    assert [(detail["name"], detail["index"]) for detail in details] == [("picture", x.index), ("scores", scores.index)]


@pytest.mark.parametrize("weights_type", ["int8", "int4"])
def test_a_quantised_network(weights_type):
    b = GraphBuilder()
    x = b.add("QUANTIZE", b.input("float32", [1, 6, 6, 2]), out={"scale": 1 / 64, "zero_point": 3})
    scales = np.float32([0.1, 0.05, 0.02])
    weights = Tensor(weights_type, data=random([3, 3, 3, 2], "int8") // 19, scale=scales)
    y = b.add("CONV_2D", x, weights, Tensor(data=[50, -90, 7], scale=scales / 64), out={"scale": 0.05})
    pooled = b.add("MAX_POOL_2D", y, filter_height=2, filter_width=2)
    curves = [b.add(name, pooled) for name in ("SOFTMAX", "TANH", "LOG_SOFTMAX")]
    found = [(value.tensor.scale, value.tensor.zero_point) for value in (pooled, *curves)]
    assert found == [(np.float32(0.05), 0), (1 / 256, -128), (1 / 128, 0), (1 / 16, 127)]
    assert_as_litert(b.build(*curves, b.add("DEQUANTIZE", pooled)), random([1, 6, 6, 2]))


@pytest.mark.parametrize("name", samples.names())
def test_results_are_inferred_as_the_samples_state_them(name):
    dtype = "bool" if name.startswith("LOGICAL") or name in ("REDUCE_ALL", "REDUCE_ANY") else "float32"
    dtype = "int32" if name in ("BITWISE_XOR", "RIGHT_SHIFT", "BROADCAST_ARGS") else dtype
    dtype = "int8" if name.endswith("QUANTIZE") else dtype
    original = samples.model_of(samples.sample(name, dtype))
    b = GraphBuilder()
    made = {}
    for operator in litho.Model(bytes(original)).operators():
        inputs = [tensor and (made.get(tensor.name) or b.add_tensor(tensor)) for tensor in operator.inputs]
        must_state = operator.name in ("QUANTIZE", "READ_VARIABLE", "MULTINOMIAL") or name.endswith("Pool3D")
        out = list(operator.outputs) if must_state else None
        results = b.add(operator.name, *inputs, out=out, is_custom=operator.is_custom, **operator.options)
        for result, stated in zip(results if isinstance(results, tuple) else [results], operator.outputs, strict=True):
            made[stated.name] = result
            assert (result.tensor.dtype, len(result.tensor.shape)) == (stated.dtype, len(stated.shape))
            assert all(
                size in (-1, true) for size, true in zip(result.tensor.shape_signature, stated.shape, strict=True)
            )
            assert -1 not in result.tensor.shape_signature or name in ("WHERE", "BROADCAST_ARGS")

    ours, theirs = (tables(model).subgraphs[0].operators[-1] for model in (b.build(*made.values()), original))
    for key, value in vars(theirs.builtinOptions or schema.PadOptionsT()).items():
        assert np.array_equal(getattr(ours.builtinOptions, key), value) or value is None, key


def test_every_option_and_member_is_written_as_litert_reads_it():
    b = GraphBuilder()
    x = b.input("float32", [2])
    options = {"window_strides": [1, -(2**40)], "window_reversal": [True, False], "precision_config": [2]}
    b.add("STABLEHLO_CONVOLUTION", x, out=x.tensor, input_batch_dimension=2**35, **options)
    b.add("STABLEHLO_CUSTOM_CALL", x, out=x.tensor, call_target_name="é", custom_attributes=b"\xff\0")
    b.add("STABLEHLO_COMPARE", x, x, comparison_direction="LE")
    b.add("BUCKETIZE", x, boundaries=[1, 2])
    b.add("MIRROR_PAD", x, [[1, 1]], mode="SYMMETRIC")
    b.add("ARG_MAX", x, 0, output_type=np.int64)
    model = b.build()
    conv, call, compare, buckets, pad, arg_max = (
        operator.builtinOptions or operator.builtinOptions2 for operator in tables(model).subgraphs[0].operators
    )
    assert [list(conv.windowStrides), list(conv.windowReversal), list(conv.precisionConfig)] == list(options.values())
    assert (conv.inputBatchDimension, conv.featureGroupCount) == (2**35, 1)
    assert (call.callTargetName, bytes(call.customAttributes)) == ("é".encode(), b"\xff\0")
    assert compare.comparisonDirection == schema.StablehloComparisonDirection.STABLEHLO_COMPARISON_DIRECTION_LE
    assert list(buckets.boundaries) == [1, 2]
    assert (pad.mode, arg_max.outputType) == (schema.MirrorPadMode.SYMMETRIC, schema.TensorType.INT64)
    assert model.operators()[1].options["custom_attributes"] == b"\xff\0"


def test_open_sizes_and_arithmetic_on_shapes():
    b = GraphBuilder()
    x = b.input("float32", [2, 3, 4], shape_signature=[-1, 3, 4])
    batch = b.add("SLICE", b.add("SHAPE", x), [0], [1])
    flat = b.add("RESHAPE", x, b.add("CONCATENATION", batch, [-1]))
    doubled = b.add("ADD", x, x)
    found = b.add("WHERE", b.add("GREATER", x, 0.0))
    assert (flat.tensor.shape, flat.tensor.shape_signature[0]) == ((2, 12), -1)
    assert (doubled.tensor.shape_signature, found.tensor.shape_signature) == ((-1, 3, 4), (-1, 3))
    assert_as_litert(b.build(flat, doubled, found), random([5, 3, 4]))


def test_an_operator_that_is_valid_only_once_resized():
    b = GraphBuilder()
    y = b.add("MIRROR_PAD", b.input("float32", [-1, 2]), [[3, 3], [1, 0]])
    assert y.tensor.shape_signature == (-1, 3)
    x = random([4, 2])
    assert_gives(b.build(y), [x], [np.pad(x, [[3, 3], [1, 0]], "reflect")])


def test_loops_and_branches_nest():
    inner = GraphBuilder()
    loop = {"cond_subgraph_index": function("LESS", 100), "body_subgraph_index": function("MUL", 2)}
    doubling = inner.build(inner.add("WHILE", inner.input("int32", []), **loop))
    b = GraphBuilder()
    x = b.input("int32", [])
    y = b.add("IF", b.add("GREATER", x, 0), x, else_subgraph_index=function("SUB", 7), then_subgraph_index=doubling)
    model = b.build(y)
    assert [assert_as_litert(model, np.array(start, np.int32))[0] for start in (3, -1)] == [192, -8]


def test_variables_keep_their_values():
    b = GraphBuilder()
    handle = b.add("VAR_HANDLE", shared_name="total")
    x = b.input("float32", [2])
    assert b.add("ASSIGN_VARIABLE", handle, b.add("MUL", x, 3.0)) == ()
    assert_same(
        assert_as_litert(b.build(b.add("READ_VARIABLE", handle, out=x.tensor)), np.float32([1, 2]))[0],
        np.float32([3, 6]),
    )


def test_constants_are_copied_whatever_their_layout():
    b = GraphBuilder()
    columns = np.arange(6, dtype=">i4").reshape(2, 3).T
    constants = [b.add_tensor(value) for value in (columns, np.array(["é", ""]), np.float16([0.5]), True)]
    columns[:] = 0
    gathered = b.add("GATHER", constants[1], b.input("int32", [2]))
    results = assert_as_litert(b.build(gathered, b.add("NEG", constants[0])), np.int32([1, 0]))
    assert [result.tolist() for result in results] == [[b"", "é".encode()], [[0, -3], [-1, -4], [-2, -5]]]
    assert [value.tensor.dtype for value in constants] == ["int32", "string", "float16", "bool"]


def test_a_custom_operator_that_litho_lacks():
    b = GraphBuilder()
    x = b.input("float32", [4])
    with pytest.raises(litho.UnsupportedError, match=r'custom "Mine".*state the type and shape of each result'):
        b.add("Mine", x, is_custom=True)
    options = {"gain": 0.1, "taps": [1, 300], "mode": "fast", "weights": [0.5], "count": -2}
    y = b.add("Mine", x, is_custom=True, out=Tensor("int32", [2]), **options)
    model = b.build(b.add("Other", b.add("NEG", y), is_custom=True, out=x.tensor, custom_options=b"\1\2"))
    mine, _, other = (operator.customOptions for operator in tables(model).subgraphs[0].operators)
    assert (flexbuffers.Loads(bytes(mine)), bytes(other)) == (options, b"\1\2")
    with pytest.raises(litho.UnsupportedError, match="Mine"):
        run_litho(bytes(model), [[random([4])]])


def quantised(b, scale=0.5):
    return b.input("int8", [2, 4], scale=scale, name="q")


MISTAKES = {
    'no builtin operator "Conv2d"; did you mean "CONV_2D"': lambda b, x: b.add("Conv2d", x),
    "a custom one goes by its own name": lambda b, x: b.add("Mfcc", x),
    'operator 0 .SOFTMAX.: SOFTMAX has no option "bta".*did you mean "beta"': lambda b, x: b.add("SOFTMAX", x, bta=1),
    'did you mean "fused_activation_function"': lambda b, x: b.add("ADD", x, x, activation="RELU"),
    'NEG has no option "axis": it has none': lambda b, x: b.add("NEG", x, axis=1),
    'mode is "REFLEC", and must be one of REFLECT, SYMMETRIC': lambda b, x: b.add("MIRROR_PAD", x, mode="REFLEC"),
    "axis must be an integer, not a real number": lambda b, x: b.add("GATHER", x, 0, axis=1.5),
    "axis has 4294967296, and must be from": lambda b, x: b.add("GATHER", x, 0, axis=2**32),
    "too large for a float32": lambda b, x: b.add("SOFTMAX", x, beta=1e39),
    r"\[2,4\].*\[3\]": lambda b, x: b.add("ADD", x, random([3])),
    "input 1 is missing": lambda b, x: b.add("ADD", x),
    "input 0 is missing": lambda b, x: b.add("NEG"),
    r"output 0: it has the shape \[2,4\], not \[8\]": lambda b, x: b.add("NEG", x, out={"shape": [8]}),
    "it has 2 outputs, and must have 1": lambda b, x: b.add("NEG", x, out=[{}, {}]),
    "state the type of its result": lambda b, x: b.add("CAST", x),
    "state the scale and zero point": lambda b, x: b.add("QUANTIZE", x),
    'its input "q" is quantised, so state the scale': lambda b, _: b.add("MUL", quantised(b), quantised(b)),
    "so state the scale": lambda b, _: b.add("CONCATENATION", quantised(b), quantised(b, 0.25)),
    "it needs the option num_splits": lambda b, x: b.add("SPLIT", 1, x),
    "it would have 1000000 outputs": lambda b, x: b.add("SPLIT", 1, x, num_splits=10**6),
    "values_count disagrees with its inputs": lambda b, x: b.add("PACK", x, x, values_count=3),
    "output_type disagrees": lambda b, x: b.add("ARG_MAX", x, 0, output_type="int64", out="int32"),
    "it needs the option body_subgraph_index": lambda b, x: b.add("WHILE", x),
    "is 0, which is no subgraph that was added": lambda b, _: b.add("CALL_ONCE", init_subgraph_index=0),
    "not both": lambda b, x: b.add("Mine", x, is_custom=True, custom_options=b"x", gain=1),
    "only a custom operator has custom options": lambda b, x: b.add("NEG", x, custom_options=b"x"),
    "belongs to another builder": lambda _, x: GraphBuilder().build(x),
    "add it first": lambda b, x: b.add("NEG", x.tensor),
    'tensor 1 "w": it has 3 scales, but axis 0': lambda b, _: b.input("int8", [2], scale=[1, 2, 3], name="w"),
    "it has 2 scales but 3 zero points": lambda b, _: b.input("int8", [2], scale=[1, 2], zero_point=[1, 2, 3]),
    "it is a constant, and has no data": lambda b, _: b.input("int8", [2], is_constant=True),
    "its shape has the size -2": lambda b, _: b.input("int8", [-2]),
    "is too large": lambda b, _: b.input("int8", [2**30] * 4),
    "no element type 'flaot32'; did you mean 'float32'": lambda b, _: b.input("flaot32", []),
    "the data has 8, which is no int4": lambda *_: Tensor("int4", data=[7, 8]),
    "the data has 300, which is no int8": lambda *_: Tensor("int8", data=[300]),
    "the data has 0.5, which is no int32": lambda *_: Tensor("int32", data=[0.5]),
    "needs a `scale`": lambda *_: Tensor("int8", [], zero_point=3),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_reported_by_its_call_and_the_builder_goes_on(message):
    b = GraphBuilder()
    x = b.input("float32", [2, 4])
    with pytest.raises(ValueError, match=message):
        MISTAKES[message](b, x)
    assert [operator.name for operator in b.build(b.add("ABS", x)).operators()] == ["ABS"]


def test_a_subgraph_that_nests_too_deep_is_refused():
    graph = Graph(op("NEG", model_input(1.0)))
    for _ in range(litho.limits().subgraph_depth):
        graph = Graph(op("STABLEHLO_COMPOSITE", model_input(1.0), decomposition_subgraph_index=graph))
    b = GraphBuilder()
    with pytest.raises(ValueError, match="nest too deep"):
        b.add("STABLEHLO_COMPOSITE", 1.0, decomposition_subgraph_index=litho.Model(bytes(Model(graph))))


def test_a_subgraph_that_cannot_be_written_is_refused():
    sparse = litho.Model(samples.with_sparse_weights(samples.sample("FULLY_CONNECTED")))
    with pytest.raises(ValueError, match="is sparse, which Litho cannot write"):
        GraphBuilder().add("CALL_ONCE", init_subgraph_index=sparse)


def test_the_operators_of_a_file():
    x = model_input(random([1, 4, 4, 1]), name="x")
    weights = random([2, 1, 1, 1])
    content = bytes(Model(op("CONV_2D", x, weights, None, padding="VALID", stride_w=2, fused_activation_function=9)))
    (conv,) = litho.Model(content).operators()
    assert conv.inputs == (Tensor("float32", [1, 4, 4, 1], name="x"), Tensor(data=weights, name="t1"), None)
    assert conv.options == {
        "padding": "VALID",
        "stride_w": 2,
        "stride_h": 0,
        "dilation_w_factor": 1,
        "dilation_h_factor": 1,
        "fused_activation_function": 9,
        "quantized_bias_type": "FLOAT32",
    }
    assert dataclasses.replace(conv) == conv != dataclasses.replace(conv, name="ADD")
    with pytest.raises(ValueError, match="subgraph index 1 is out of range"):
        litho.Model(content).operators(1)
