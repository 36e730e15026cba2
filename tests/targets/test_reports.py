"""A report's totals, backends as targets, and queries about one operator."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import litho
from harness import Graph, Model, Signature, Spec, constant, custom_op, model_input, op
from harness.control_flow import branch
from litho import Operator, Tensor
from targets.case import content, findings_of
from targets.samples import sample

PICTURE = Tensor("float32", [1, 4, 4, 2])
ROW = Spec("float32", shape=[1, 3])


@pytest.fixture(scope="module")
def adder(tmp_path_factory):
    path = tmp_path_factory.mktemp("profile") / "adder.toml"
    path.write_text('format = 1\noperator = [{ builtin = ["ADD", "FULLY_CONNECTED"] }]')
    return litho.Target(path)


def test_totals(adder):
    x = model_input(np.zeros([1, 2], np.float32))
    first = op("FULLY_CONNECTED", x, np.zeros([3, 2], np.float32), out=ROW)
    between = op("BATCH_MATMUL", first, np.zeros([3, 3], np.float32), out=ROW)
    report = adder.check(content([op("ADD", first, between, out=ROW), op("MUL", first, first, out=ROW)]))
    assert [entry.verdict for entry in report.operators] == ["yes", "no", "yes", "no"]
    assert (report.macs, report.supported_macs, report.partitions) == (6 + 9, 6, 2)
    assert report.crossing_bytes == 12 + 12  # `first` crosses once, though two refused operators read it.
    assert not report


def fewest_partitions(sources, is_supported):
    """The fewest runs of supported operators in any order that they could run in."""
    orders = itertools.permutations(range(len(sources)))
    valid = (o for o in orders if all(o.index(s) < o.index(i) for i in o for s in sources[i] if s >= 0))
    return min(sum(key for key, _ in itertools.groupby(is_supported[i] for i in order)) for order in valid)


@given(st.data())
def test_partitions_are_the_fewest(adder, data):
    is_supported = data.draw(st.lists(st.booleans(), min_size=6, max_size=6))
    sources = [data.draw(st.tuples(*[st.integers(-1, i - 1)] * 2)) for i in range(6)]
    tensors = {-1: model_input([1.0])}
    for i, (a, b) in enumerate(sources):
        tensors[i] = op("ADD" if is_supported[i] else "MUL", tensors[a], tensors[b])
    assert adder.check(content(list(tensors.values()))).partitions == fewest_partitions(sources, is_supported)


def test_cpu_says_no_to_what_falls_back():
    model = content(op("ABS", op("BITWISE_XOR", model_input([1]), [1])))
    assert litho.check(model, "reference")
    report = litho.check(model, "cpu")
    (finding,) = report.operators[0].findings
    assert (report.verdict, finding.rule, finding.found) == ("no", "kernel", "BITWISE_XOR")
    assert "cpu,reference" in finding.hint


@pytest.mark.parametrize("backend", ["cpu", "reference"])
@pytest.mark.parametrize("dtype", ["float32", "int8", "int16"])
@pytest.mark.parametrize("name", ["ADD", "CONV_2D", "FULLY_CONNECTED", "MEAN", "RESHAPE", "SOFTMAX", "TRANSPOSE"])
def test_check_query_and_session_agree(backend, dtype, name):
    model = litho.Model(content(sample(name, dtype)))
    try:
        litho.Interpreter(model_content=bytes(model), backends=[backend]).allocate_tensors()
        expected = "yes"
    except litho.UnsupportedError:
        expected = "no"
    assert litho.check(model, backend).verdict == expected
    assert litho.Target(backend).supports(model.operators()[0]).verdict == expected


def test_every_operator_that_litho_lacks_is_found():
    x = model_input(np.zeros([1, 3], np.float32))
    model = custom_op("FlexErf", op("ABS", custom_op("Mine", x, out=ROW), out=ROW), out=ROW)
    report = litho.check(content(model), "reference")
    assert [entry.verdict for entry in report.operators] == ["no", "yes", "no"]
    assert "SELECT_TF_OPS" in report.operators[2].findings[0].hint


def test_subgraphs_that_run_are_checked():
    x = model_input([1.0])
    main = Graph(branch(model_input([True]), lambda t: custom_op("Mine", t), lambda t: op("ABS", t), x, out=x))
    y = model_input([1.0])
    other = Graph(custom_op("Yours", y))
    report = litho.check(bytes(Model(main, {"other": Signature(other, {"y": y}, {"z": other.outputs[0]})})), "cpu")
    assert len(report.operators) == 4
    assert sorted(finding.found for finding in findings_of(report)) == ['custom "Mine"', 'custom "Yours"']


@pytest.mark.parametrize(("signature", "verdict"), [(None, "no"), ([-1], "unknown")])
def test_a_model_that_is_invalid_as_stored_gives_a_finding(signature, verdict):
    model = op("ADD", model_input([1.0, 2.0], shape_signature=signature), [1.0, 2.0, 3.0])
    report = litho.check(content(model), "cpu")
    assert (report.verdict, report.findings[0].rule) == (verdict, "invalid")
    assert "operator 0 (ADD" in report.findings[0].found
    assert report.operators[0].verdict == "unknown"


def test_shapes_that_follow_from_small_constants_are_worked_out():
    sizes = op("CAST", op("DEQUANTIZE", constant([3, 2], dtype="float16"), out="float32"), out="int32")
    assert litho.check(content(op("ABS", op("RESHAPE", model_input(np.ones(6, np.float32)), sizes))), "cpu")


def test_tables_of_backends():
    cpu, reference = ({row.operators[0]: row for row in litho.Target(name).table()} for name in ["cpu", "reference"])
    assert cpu.keys() == reference.keys()
    assert {"float32", "int8", "uint8"} <= set(cpu["CONV_2D"].types) <= set(reference["CONV_2D"].types)
    assert "bool" not in reference["CONV_2D"].types
    assert (cpu["UNIQUE"].verdict, cpu["WHILE"].verdict) == ("no", "unknown")
    assert {row.verdict for row in reference.values()} == {"yes"}


def test_query_of_a_backend():
    reference = litho.Target("reference")
    assert reference.supports(Operator("ADD", [PICTURE, PICTURE], PICTURE))
    mismatch = reference.supports(Operator("ADD", [PICTURE, Tensor("float32", [3])], PICTURE))
    assert (mismatch.verdict, mismatch.findings[0].rule) == ("no", "invalid")
    assert reference.supports(Operator("WHILE", PICTURE, PICTURE)).verdict == "unknown"
    blank = Operator("TRANSPOSE", [PICTURE, Tensor("int32", [4], is_constant=True)], PICTURE)
    (finding,) = reference.supports(blank).findings
    assert (finding.verdict, finding.hint) == ("unknown", "give the data of input 1")


def test_query_of_a_profile(profile):
    target = profile("""operator = [
        { builtin = "CONV_2D", name = "Grouped", when = "operator.groups > 1", notes = "g" },
        { builtin = ["TRANSPOSE", "ABS"] }]
        rule.batch-first = { operators = "TRANSPOSE", require = "inputs[1].values[0] == 0" }
        rule.no-text = { require = "model.tensors.type != string" }""")

    def transposes(permutation):
        return target.supports(Operator("TRANSPOSE", [PICTURE, permutation], PICTURE)).verdict

    assert [transposes([0, 2, 1, 3]), transposes([1, 0, 2, 3])] == ["yes", "no"]
    assert transposes(Tensor("int32", [4], is_constant=True)) == "unknown"
    assert target.supports(Operator("Grouped", [PICTURE, PICTURE], PICTURE)).notes == ("g",)
    assert not target.supports(Operator("ABS", Tensor("string", [1]), PICTURE))


@pytest.mark.parametrize("target", ["cpu", "sentis-cpu"])
def test_a_misspelt_query_is_an_error(target):
    with pytest.raises(ValueError, match='did you mean "SOFTMAX"'):
        litho.Target(target).supports(Operator("SOFTMAXX", PICTURE, PICTURE))
    with pytest.raises(ValueError, match='did you mean "beta"'):
        litho.Target(target).supports(Operator("SOFTMAX", PICTURE, PICTURE, betta=1.0))


def test_a_model_is_a_path_bytes_or_a_model(tmp_path):
    stored = content(sample("ABS"))
    (tmp_path / "m.tflite").write_bytes(stored)
    reports = {litho.check(model, "cpu") for model in [stored, tmp_path / "m.tflite", litho.Model(stored)]}
    assert [report.verdict for report in reports] == ["yes"]
    with pytest.raises(ValueError, match="No such file"):
        litho.check(tmp_path / "missing.tflite", "cpu")


def test_backends_are_listed_before_profiles():
    names = [target.name for target in litho.targets()]
    assert names[:2] == ["cpu", "reference"]
    assert "sentis-cpu" in names


def test_a_misspelt_row_is_suggested():
    x = litho.Tensor("float32", [1, 2, 2, 2])
    with pytest.raises(ValueError, match='did you mean "GroupConv2D"'):
        litho.Target("neuropilot-cpu").supports(litho.Operator("GroupConv2d", x, x))


def test_a_backend_takes_the_place_of_a_profile_of_its_name():
    litho.register_backend("armnn", refusal=lambda op: "never", build=print, description="The real one")
    try:
        assert [target.description for target in litho.targets() if target.name == "armnn"] == ["The real one"]
        assert litho.Target("armnn").description == "The real one"
    finally:
        litho.unregister_backend("armnn")
    assert litho.Target("armnn").description.startswith("Arm NN")
