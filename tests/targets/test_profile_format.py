"""Profiles as users write them: rows, types, `extends`, and mistakes."""

import re
from pathlib import Path

import pytest

import litho
from harness import custom_op, model_input, op
from harness.control_flow import composite
from targets.case import content, findings_of
from targets.samples import grouped, sample

EXAMPLE = re.search(r"```toml\n(.*?)```", (Path(__file__).parents[2] / "docs/profiles.md").read_text(), re.DOTALL)[1]
BASE = """
description = "the base"
operator = [{ builtin = ["ABS", "ADD", "MUL"], types = "float32" }]
rule.flat = { operators = "ABS", require = "inputs[0].rank == 1" }
rule.plain = { operators = "ADD", require = "options.fused_activation_function == NONE" }
"""


def broken_rules(target, model):
    return [finding.rule for finding in findings_of(target.check(content(model)))]


def test_the_example_in_the_manual(profile):
    target = profile(EXAMPLE.removeprefix("format = 1\n"))
    assert (target.name, target.product_version) == ("my-npu", "2.1")
    assert target.check(content(sample("CONV_2D", "int8"))).operators[0].becomes == {"NPU": "Convolution"}
    assert broken_rules(target, sample("CONV_2D", "int8", stride_w=4)) == []
    assert broken_rules(target, sample("CONV_2D", "int8", stride_w=4, padding="SAME")) == ["small-stride"]
    assert broken_rules(target, sample("CONV_2D")) == ["CONV_2D.types"]
    assert broken_rules(target, sample("ABS")) == ["operator"]
    assert target.table()[0] == litho.SupportRow(
        name="",
        operators=("CONV_2D", "DEPTHWISE_CONV_2D"),
        becomes={"NPU": "Convolution"},
        verdict="yes",
        types=("int8, int8|int4, int32 -> int8",),
        restrictions=("stride_w must be at most 3 and stride_h must be at most 3, if padding is SAME",),
        notes=(),
    )
    assert target.restrictions()[0] == "each operand must not be of dynamic shape"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    text = EXAMPLE + 'reason = """\ntwo\nlines, café"""\n'
    (tmp_path / "unix.toml").write_bytes(text.encode())
    (tmp_path / "WINDOWS.TOML").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    unix, windows = litho.Target(tmp_path / "unix.toml"), litho.Target(tmp_path / "WINDOWS.TOML")
    assert windows.table() == unix.table()
    assert windows.restrictions()[0] == "two lines, café"


def test_the_first_row_that_fits_is_taken(profile):
    target = profile("""operator = [
        { builtin = "CONV_2D", name = "Grouped", when = "operator.groups > 1", verdict = "unknown", reason = "new" },
        { builtin = "CONV_*", notes = "fast" },
        { custom = "Flex*", verdict = "no", hint = "do without" },
        { custom = "*" }]""")
    assert target.check(content(sample("CONV_2D"))).operators[0].notes == ("fast",)
    assert findings_of(target.check(content(grouped()))) == [
        litho.Finding("unknown", "operator", "new", "CONV_2D", "", "")
    ]
    assert findings_of(target.check(content(custom_op("FlexErf", [1.0]))))[0].hint == "do without"
    assert broken_rules(target, custom_op("ABS", [1.0])) == []
    assert broken_rules(target, sample("ABS")) == ["operator"]


def test_types_speak_of_the_chosen_operands(profile):
    target = profile("""other_types = "unknown"
        type_sets = { byte = ["int8", "uint8"] }
        operator = [{ builtin = "QUANTIZE", types = "byte", types_of = "outputs" },
                    { builtin = "ADD", types = "*, byte -> byte", other_types = "no" }]""")
    x = model_input([1.0], name="x")
    assert broken_rules(target, op("QUANTIZE", x, out="uint8")) == []
    (finding,) = findings_of(target.check(content(op("QUANTIZE", x, out="int16"))))
    assert (finding.verdict, finding.limit) == ("unknown", "int8 or uint8")
    (finding,) = findings_of(target.check(content(op("ADD", x, x, out="int8"))))
    assert (finding.verdict, finding.found) == ("no", "float32, float32 -> int8")
    assert broken_rules(target, op("ADD", x, None, out="int8")) == []


def test_a_rule_names_rows_or_leaves_them_out(profile):
    target = profile("""operator = [{ builtin = "CONV_2D", name = "Grouped", when = "operator.groups > 1" },
                                    { builtin = ["CONV_2D", "ABS"] }]
        rule.others = { except = ["Grouped", "ABS"], require = "false" }
        rule.remark = { operators = "Grouped", note = "slow" }""")
    assert broken_rules(target, sample("CONV_2D")) == ["others"]
    assert broken_rules(target, sample("ABS")) == []
    entry = target.check(content(grouped())).operators[0]
    assert (entry.verdict, entry.notes) == ("yes", ("slow",))


@pytest.mark.parametrize(("subgraphs", "verdict"), [("all", "no"), ("first", "yes")])
def test_which_subgraphs_are_read(profile, subgraphs, verdict):
    target = profile(f'subgraphs = "{subgraphs}"\noperator = [{{ builtin = "STABLEHLO_COMPOSITE" }}]')
    model = composite(lambda x: op("ABS", x), model_input([1.0]), out="float32")
    assert target.check(content(model)).verdict == verdict


def test_a_child_adds_replaces_and_drops(profile):
    profile(BASE, "base.toml")
    child = profile(
        """extends = "../base.toml"
        drop = ["plain", "MUL"]
        operator = [{ builtin = ["ABS", "NEG"], types = "int32" }]
        rule.flat = { operators = "ABS", require = "inputs[0].rank == 4" }""",
        "folder/child.toml",
    )
    assert (child.name, child.description) == ("child", "the base")
    assert broken_rules(child, sample("ABS", "int32")) == []
    assert broken_rules(child, sample("ABS", "float32", [2])) == ["ABS.types", "flat"]
    assert broken_rules(child, sample("ADD", fused_activation_function="RELU")) == []
    assert broken_rules(child, sample("MUL")) == ["operator"]
    assert [row.operators for row in child.table()] == [("ABS",), ("NEG",), ("ADD",)]


def test_a_child_of_a_built_in_profile(profile):
    child = profile('extends = "sentis-cpu"\ndrop = "ABS"\nother_operators = "no"')
    assert [broken_rules(child, sample(name)) for name in ["ABS", "NEG"]] == [["operator"], []]


def test_a_cycle_of_parents_is_an_error(tmp_path):
    (tmp_path / "a.toml").write_text('format = 1\nextends = "b.toml"')
    (tmp_path / "b.toml").write_text('format = 1\nextends = "./a.toml"')
    with pytest.raises(ValueError, match=r'a.toml": line 2: .*b.toml": line 2: .*it extends itself'):
        litho.Target(tmp_path / "a.toml")


def test_a_chain_of_parents_has_a_limit(tmp_path):
    (tmp_path / "0.toml").write_text('format = 1\nsource = "the first"')
    for depth in range(1, 65):
        (tmp_path / f"{depth}.toml").write_text(f'format = 1\nextends = "{depth - 1}.toml"')
    assert litho.Target(tmp_path / "63.toml").source == "the first"
    with pytest.raises(ValueError, match="more than 64 deep"):
        litho.Target(tmp_path / "64.toml")


def test_sets_of_types_build_on_earlier_ones(profile):
    sets = ", ".join(f'set{n} = ["set{n + 1}", "set{n + 1}"]' for n in reversed(range(60)))
    target = profile(f'type_sets = {{ set60 = "int8", {sets} }}\n[[operator]]\nbuiltin = "ABS"\ntypes = "set0"')
    assert target.table()[0].types == ("int8",)


def rule(require, operators="CONV_2D"):
    return f'[rule.r]\noperators = "{operators}"\nrequire = "{require}"'


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('descripton = "x"', 2, 'did you mean "description"?'),
        ("product_version = 2.1", 2, "must be a string"),
        ('name = "a\\u001b[2J"', 2, "control character"),
        ('name = "open', 2, "not valid TOML"),
        ('other_operators = "yes"', 2, 'must be "no" or "unknown"'),
        ('extends = "sentis-cpy"', 2, 'did you mean "sentis-cpu"?'),
        ('extends = "missing.toml"', 2, "No such file"),
        ('extends = "sentis-cpu"\ndrop = "CONV2D"', 3, 'did you mean "CONV_2D"?'),
        ('type_sets = { int8 = ["int16"] }', 2, "already the name of a type"),
        ('[[operators]]\nbuiltin = "ABS"', 2, 'did you mean "operator"?'),
        ('[[operator]]\nbuiltin = [\n"ABS",\n"conv2d"]', 5, 'did you mean "CONV_2D"?'),
        ('[[operator]]\nbuiltin = "ABS"\ntype = "int8"', 4, 'did you mean "types"?'),
        ('[[operator]]\nbuiltin = "ABS"\ntypes = "flaot32"', 4, 'did you mean "float32"?'),
        ('[[operator]]\nbuiltin = "ABS"\ntypes = []', 4, "is empty"),
        ('[[operator]]\nbuiltin = "ABS"\ntypes = "int8, int16"', 4, 'expected "->"'),
        ('[[operator]]\nbuiltin = "ABS"\ntypes_of = "input[0]"', 4, 'did you mean "inputs"?'),
        ('[[operator]]\nbuiltin = "ABS"\nwhen = "true"', 2, 'needs a "name"'),
        ('[[operator]]\nbuiltin = "ABS"\n[[operator]]\nbuiltin = "ABS"', 5, "an earlier row always takes"),
        ('[[operator]]\ntypes = "int8"', 2, 'needs "builtin" or "custom"'),
        ('[rule.r]\nhint = "x"', 2, 'needs either "require" or "note"'),
        ('[rule.r]\nrequires = "true"', 3, 'did you mean "require"?'),
        ('[rule.r]\nwhen = "inputs.constant"\nrequire = "outputs.constant"', 2, "two groups"),
        ('[rule.r]\nnote = "x"\nverdict = "no"', 4, 'means nothing without "require"'),
        ('[[operator]]\nbuiltin = "ABS"\ntypes_of = "outputs"', 4, 'means nothing without "types"'),
        ('[[operator]]\nbuiltin = "ABS"\nextends = "armnn"', 4, "this table takes builtin, custom"),
        ('[rule.operator]\nrequire = "true"', 2, "cannot name a rule"),
        ('name = ""', 2, "is empty"),
        (rule("inputs[0..1024, 0..1024].present"), 4, "more than 1025 positions"),
        (rule("true", "SOFT_MAX"), 3, 'did you mean "SOFTMAX"?'),
        (rule("options.strides_w == 1"), 4, 'did you mean "stride_w"?'),
        (rule("options.stride_w == 1", "ADD"), 4, 'none of its operators has the option "stride_w"'),
        (rule("options.padding == VALLID"), 4, 'did you mean "VALID"?'),
        (rule("options.padding == 1"), 4, "padding cannot be compared with 1"),
        (rule("inputs[0].rnak == 1"), 4, 'did you mean "rank"?'),
        (rule("inputs[0].quantised"), 4, 'did you mean "quantized"?'),
        (rule("input[0].rank == 1"), 4, 'did you mean "inputs"?'),
        (rule("inputs[0].type == in8"), 4, 'did you mean "int8"?'),
        (rule("inputs[0].producer == RESHAP"), 4, 'did you mean "RESHAPE"?'),
        (rule("inputs[0].rank = 1"), 4, 'did you mean "=="?'),
        (rule("inputs[0].rank"), 4, "neither true nor false"),
        (rule("inputs[0].type < 3"), 4, "is not a number"),
        (rule("1 <= inputs[0].rank <= 3"), 4, "expected the end"),
        (rule("model.tensors.constant"), 2, "cannot name a group of the model's tensors"),
        (rule("(" * 100 + "true" + ")" * 100), 4, "nests more than"),
        (rule("1" + " + 1" * 2000 + " == 2"), 4, "the most is"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_is_named_with_its_line(profile, text, line, message):
    with pytest.raises(ValueError, match=rf'npu.toml": line {line}: .*{re.escape(message)}'):
        profile(text)


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (b"", "does not begin with `format = 1`"),
        (b"format = 2\nnew_key = 1", "reads format 1: update Litho"),
        pytest.param(b"a" + b".a" * 20_000 + b" = 1", "nested too deep", id="deep key"),
        pytest.param(b"a" + b".a" * 300_000 + b" = 1", "more than 20000 dots", id="deeper key"),
        (b"fromat = 1", 'did you mean "format"'),
        ("format = 1".encode("utf-16"), "UTF-16: save it as UTF-8"),
        ('format = 1\nname = "café"'.encode("cp1252"), "not valid TOML.*utf-8"),
    ],
)
def test_a_file_that_is_no_profile(tmp_path, stored, message):
    (tmp_path / "npu.toml").write_bytes(stored)
    with pytest.raises(ValueError, match=message):
        litho.Target(tmp_path / "npu.toml")


def test_a_misspelt_target():
    with pytest.raises(ValueError, match='did you mean "reference"'):
        litho.Target("refrence")
