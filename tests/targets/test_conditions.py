"""The language of rules: what conditions mean, and how they are worded."""

import re
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers
from hypothesis import given, settings
from hypothesis import strategies as st

import litho
from harness import Graph, Quant, Spec, constant, custom_op, model_input, op
from targets.case import content, findings_of
from targets.samples import sample, with_sparse_weights

ROOT = Path(__file__).parents[2]
EVERY_OPERATOR = 'operator = [{ builtin = "*", custom = "*" }]\n'


def convolution():
    x = model_input(np.zeros([1, 6, 8, 4], np.int8), Quant(0.5, -3), name="x", shape_signature=[-1, 6, 8, 4])
    weights = constant(np.full([3, 1, 1, 2], -2, np.int8), Quant([0.25, 0.5, 1]), name="w")
    y = Spec("int8", Quant(0.5, -3), [1, 3, 4, 3], name="y")
    return op("CONV_2D", x, weights, None, out=y, padding="SAME", stride_w=2, stride_h=2, op_version=3)


def judged(profile, require, model=convolution, more=""):
    return profile(f'{EVERY_OPERATOR}[rule.r]\nrequire = "{require}"\n{more}').check(content(model))


@pytest.mark.parametrize(
    "fact",
    [
        "inputs[0].present and not inputs[2].present and not inputs[9].present",
        "inputs[0].type == int8 and inputs[0].type != 'uint8' and inputs[0].type == outputs[0].type",
        "inputs[0].rank == 4 and inputs[0].elements == 192",
        "inputs[0].shape == [1, 6, 8, 4] and inputs[0].shape != [1, 6, 8]",
        "inputs[0].shape[-1] == 4 and inputs[0].shape[[1, 2]] == [6, 8] and inputs[0].shape[1 + 1] == 8",
        "inputs[0].shape[1..-2] == [6, 8] and inputs[0].shape[-9..0] == [1] and inputs[0].shape[1 + 1..9] == [8, 4]",
        "count(inputs[0].shape[0..-5]) == 0 and sorted(inputs[0].shape) == [1, 4, 6, 8]",
        "inputs[0].needed and outputs[0].needed and not operator.dilates",
        "inputs[0].shape_signature[0] == -1 and inputs[0].dynamic and not outputs[0].dynamic",
        "inputs[0].shape <= 8 and inputs[0].shape in [1, 4, 6, 8] and inputs[0].shape not in [2, 3]",
        "inputs[0].shape in [[2], [1, 6, 8, 4]]",
        "inputs[0].shape[[1, 2]] / outputs[0].shape[[1, 2]] == 2",
        "inputs[-2].constant and inputs[0].constant == false and inputs[1].foldable",
        "inputs[1].values == -2 and sum(abs(inputs[1].values)) == 12 and count(inputs[1].values) == 6",
        "not inputs[0].variable and not inputs[1].sparse and not inputs[1].per_block",
        "inputs[0].quantized and not inputs[0].per_channel and inputs[1].per_channel",
        "inputs[0].scale == 1 / 2 and inputs[0].zero_point == -3 and inputs[1].quantized_axis == 0",
        "inputs[0].scale * inputs[1].scale == [0.125, 0.25, 0.5]",
        "inputs[0].quantization == outputs[0].quantization and inputs[0].quantization != inputs[1].quantization",
        "inputs[0].producer == '' and outputs[0].producer == CONV_2D and inputs[0].readers == 1",
        "inputs[0].graph_input and outputs[0].graph_output and not inputs[1].graph_input",
        "options.padding == SAME and options.stride_w == 2 and options.fused_activation_function in [NONE, RELU]",
        "operator.name == CONV_2D and operator.version == 3 and operator.groups == 2 and operator.subgraph == 0",
        "operator.input_count == 3 and operator.output_count == 1",
        "model.subgraph_count == 1 and model.operator_count == 1 and model.bytes > 100",
        "2 + 3 * 4 == 14 and (2 + 3) * 4 == 20 and 8 - 4 - 2 == 2 and 7 % 4 == 3 and -(1 + 1) == -2",
        "min(3, [2, 5]) == 2 and max(3, [2, 5]) == 5 and product([2, 5]) == 10",
        "floor(2.5) == 2 and ceil(2.5) == 3 and 1e3 == 1000",
        "1 < 2 and 2 <= 2 and 3 > 2 and 2 >= 2 and not 2 < 2 and not 2 > 2",
        "true or false and false",
        "1 / 0 > 1e308 and -1 / 0 < -1e308 and not (0 / 0 == 1 or 0 / 0 != 1 or 1 % 0 < 1)",
        pytest.param("[1, 1] in [(" * 30 + "1" + ")]" * 30, id="nested lists"),
    ],
)
def test_fact_holds_and_its_opposite_does_not(profile, fact):
    assert judged(profile, fact).verdict == "yes"
    assert judged(profile, f"not ({fact})").verdict == "no"


@pytest.mark.parametrize(
    "claim",
    ["inputs[2].rank == 7", "inputs[0].shape[4] == 7", "inputs[0].quantized_axis == 7", "options.block_size == 7"],
)
def test_what_is_absent_breaks_no_rule_and_meets_no_condition(profile, claim):
    for condition in [claim, f"not {claim}"]:
        assert judged(profile, condition).verdict == "yes"
        assert judged(profile, "false", more=f'when = "{condition}"').verdict == "yes"
        assert judged(profile, f"{condition} and false").verdict == "no"


def test_values_that_only_a_run_has_give_unknown(profile):
    (finding,) = findings_of(judged(profile, "inputs[0].values > 0"))
    assert (finding.verdict, finding.found) == ("unknown", 'the value of input 0 ("x") is not known before a run')
    assert judged(profile, "false", more='when = "inputs[0].values > 0"').verdict == "unknown"
    assert judged(profile, "inputs[0].values > 0 or true").verdict == "yes"


@pytest.mark.parametrize("dtype", ["int4", "uint8", "int64", "float16", "float32"])
def test_values_of_each_type_are_read(profile, dtype):
    model = op("ABS", constant([1, 7, 0], dtype=dtype))
    assert judged(profile, "inputs[0].values != [1, 7, 0]", model).verdict == "no"


def test_a_group_is_checked_member_by_member(profile):
    assert judged(profile, "tensors.zero_point == 0", more='when = "tensors.constant"').verdict == "yes"
    (finding,) = findings_of(judged(profile, "tensors.zero_point == 0"))
    assert finding.found == 'the zero point of input 0 ("x") is -3, and likewise 1 more'
    assert judged(profile, "inputs[0..1].present").verdict == "yes"
    assert judged(profile, "inputs[0..2].present").verdict == "no"


def test_rule_about_the_model_is_checked_once(profile):
    report = judged(profile, "not model.tensors.sparse", with_sparse_weights(sample("CONV_2D")))
    assert [finding.rule for finding in report.findings] == ["r"]
    assert (report.verdict, report.operators[0].verdict) == ("no", "yes")
    assert judged(profile, "model.inputs.type == float32").findings[0].found.startswith("the type of model input 0")


def test_weights_behind_a_dequantize_are_foldable(profile):
    weights = op("DEQUANTIZE", constant([1], dtype="float16"), out="float32")
    model = op("ADD", model_input([1.0]), weights)
    fact = "inputs[1].foldable and not inputs[1].constant and not inputs[0].foldable"
    assert judged(profile, f"not ({fact})", model, 'operators = "ADD"').verdict == "no"


def test_options_of_a_custom_operator(profile):
    target = profile("""operator = [{ custom = "Mine" }]
        rule.r = { operators = "Mine", require = "options.size <= 3 and options.mode == 'fast'" }""")

    def verdict(**options):
        return target.check(content(custom_op("Mine", [1.0], custom_options=flexbuffers.Dumps(options)))).verdict

    assert [verdict(size=3, mode="fast"), verdict(size=4, mode="fast"), verdict(mode="slow")] == ["yes", "no", "no"]


@pytest.mark.parametrize(
    ("require", "reason", "found", "limit"),
    [
        (
            "inputs[0].rank <= 3",
            "the rank of input 0 must be at most 3",
            'the rank of input 0 ("x") is 4',
            "at most 3",
        ),
        ("inputs[0].constant", "input 0 must be a constant", 'input 0 ("x") is not a constant', "a constant"),
        (
            "options.padding == SAME and options.stride_w in [1, 3, 4]",
            "padding must be SAME and stride_w must be 1, 3 or 4",
            "stride_w is 2",
            "1, 3 or 4",
        ),
        (
            "options.padding == VALID or options.stride_w * (options.stride_h + 1) < 6",
            "padding must be VALID or stride_w * (stride_h + 1) must be less than 6",
            "padding is SAME and stride_w * (stride_h + 1) is 6",
            "padding is VALID or stride_w * (stride_h + 1) is less than 6",
        ),
        (
            "inputs[0].shape[-1] == outputs[0].shape[3]",
            "the last dimension of input 0 must be dimension 3 of output 0",
            'the last dimension of input 0 ("x") is 4',
            'dimension 3 of output 0 ("y"), which is 3',
        ),
    ],
)
def test_findings_are_worded_from_the_rule(profile, require, reason, found, limit):
    assert findings_of(judged(profile, require, more='hint = "try less"')) == [
        litho.Finding("no", "r", reason, found, limit, "try less")
    ]


def test_names_from_the_model_stay_text(profile):
    model = custom_op("\x1b[2J", model_input([1.0], name=b"\x1b[2J\xff"))
    for require in ["inputs[0].constant", "operator.name == ADD"]:
        (finding,) = findings_of(judged(profile, require, model))
        assert r"\x1b[2J" in finding.found
        assert finding.found.isprintable()


@settings(max_examples=settings().max_examples // 3)
@given(st.data())
def test_no_operands_make_a_rule_fail_to_answer(data):
    """Any operator, with too few operands, omitted ones, and shapes that make no sense."""
    names = [name for name in vars(schema.BuiltinOperator) if name.isupper() and name != "CUSTOM"]
    shapes = st.lists(st.sampled_from([0, 1, 3, 2**31 - 1]), max_size=6)
    specs = st.builds(Spec, st.sampled_from(["int8", "int16", "float32"]), st.sampled_from([None, Quant(0)]), shapes)
    inputs = st.sampled_from([None, [], [-9], [[2**31 - 1] * 2], model_input(np.int8(0), Quant(1))])
    source = op("ABS", model_input([1.0]), out=data.draw(specs))
    operands = data.draw(st.lists(inputs | st.just(source), max_size=4))
    result = data.draw(specs)
    model = litho.Model(content(Graph([op(name, *operands, out=result) for name in names])))
    for target in litho.targets():
        report = target.check(model)
        assert len(report.operators) >= len(names)
        assert (report.verdict == "yes") == (not findings_of(report))


@pytest.mark.parametrize("path", ["docs/profiles.md", "tests/targets/format_1/child.toml"])
def test_every_measure_and_function_is_documented_and_pinned(path):
    rows = re.findall(r'^    \{"(\w+)", ', (ROOT / "src/targets/measures.cc").read_text(), re.MULTILINE)
    text = (ROOT / path).read_text(encoding="utf-8")
    pattern = r"[`.]{0}[`(]" if path.endswith(".md") else r"\.{0}\b|\b{0}\("
    assert len(rows) > 30
    assert [name for name in rows if not re.search(pattern.format(name), text)] == []


@pytest.mark.parametrize(
    ("require", "odd"),
    [
        ("inputs[1].values == 1", {"second": [2.0]}),
        ("inputs[1].type == float32", {"second": [1]}),
        ("inputs[1].rank == 1", {"second": 1.0}),
        ("inputs[1].constant", {"second": model_input([1.0])}),
        ("not inputs[1].quantized", {"second": constant([1.0], Quant(1))}),
        ("operator.version == 1", {"op_version": 2}),
        ("options.fused_activation_function == NONE", {"fused_activation_function": "RELU"}),
    ],
)
def test_one_operator_among_its_like_is_told_apart(profile, require, odd):
    def add(second=(1.0,), **options):
        return op("ADD", model_input([1.0]), second, **options)

    report = judged(profile, require, [add(), add(**odd), add()])
    assert [entry.verdict for entry in report.operators] == ["yes", "no", "yes"]


def test_like_operators_with_other_bounds_are_told_apart(profile):
    x = model_input(np.zeros([2, 3], np.float32))
    model = [op("TRANSPOSE", x, axes, out=Spec("float32", shape=[3, 2])) for axes in ([1, 0], [0, 1])]
    report = judged(profile, "outputs.shape == outputs.computed_shape", model)
    assert [entry.verdict for entry in report.operators] == ["yes", "no"]


def test_like_operators_are_refused_with_their_own_names(profile):
    names = ["a", "b" * 50, "c"]
    report = judged(profile, "inputs[0].rank == 2", [op("ABS", model_input([1.0], name=name)) for name in names])
    assert [entry.findings[0].found for entry in report.operators] == [
        'the rank of input 0 ("a") is 1',
        "the rank of input 0 is 1",
        'the rank of input 0 ("c") is 1',
    ]


def test_like_operators_without_short_names_are_told_apart(profile):
    def add(value):
        x, y = model_input([1.0], name="x" * 50), constant([value], name="y" * 50)
        return op("ADD", x, y, out=Spec("float32", shape=[1], name="z" * 50))

    report = judged(profile, "inputs[1].values == 1", [add(1.0), add(2.0), add(1.0)])
    assert [entry.verdict for entry in report.operators] == ["yes", "no", "yes"]
