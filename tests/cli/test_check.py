"""`litho check` as text and as JSON. The `npu` fixture has the profile and the model."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from harness import Graph, Spec, custom_op, model_input, op
from harness.control_flow import while_loop

CHECK = ("check", "model.tflite")
ON_NPU = (*CHECK, "--target", "npu.toml")


def cells(line):
    return re.split(r"\s{2,}", line.strip())


def test_details_group_like_findings_with_refusals_first(cli, npu):
    summary, refused, unknown = (part.splitlines() for part in cli(*ON_NPU, status=1).split("\n\n"))
    assert cli.stderr == ""
    # "first", "wider" and "last" cross: 8 + 23 + 4 floats.
    assert list(map(cells, summary)) == [
        ["npu: no"],
        ["operators", "2 of 5 (40.0%)"],
        ["MACs", "124 of 744 (16.7%)"],
        ["partitions", "2"],
        ["crossing", "140 B"],
    ]
    heading, rule, limit, hint, *operators = map(cells, refused)
    assert heading == ["no, for 2 FULLY_CONNECTED: the layer is too wide"]
    assert (rule, hint) == (["rule", "narrow"], ["hint", "split the layer"])
    assert limit[0] == "limit"
    assert "16" in limit[1]
    assert [(index, name, output) for index, name, _, output in operators] == [
        ("1", "FULLY_CONNECTED", '-> "wide"'),
        ("2", "FULLY_CONNECTED", '-> "wider"'),
    ]
    assert "20" in operators[0][2]
    assert "23" in operators[1][2]
    assert unknown[0] == "unknown, for 1 TANH: the manual is silent"
    assert cells(unknown[-1])[:2] == ["4", "TANH"]


def test_json(cli, npu):
    report = json.loads(cli(*ON_NPU, "--json", status=1))
    assert list(report) == ["path", "targets"]
    (target,) = report["targets"]
    operators = target.pop("operators")
    assert [(group["verdict"], group["operator_count"]) for group in target["obstacles"]] == [("no", 2), ("unknown", 1)]
    assert list(target.pop("obstacles")[0]) == ["verdict", "rule", "reason", "hint", "operator_count"]
    assert target == {
        "name": "npu",
        "description": "A small accelerator",
        "product_version": "2.1",
        "source": "Its manual",
        "verdict": "no",
        "operator_count": 5,
        "supported_operator_count": 2,
        "macs": 744,
        "supported_macs": 124,
        "partitions": 2,
        "crossing_bytes": 140,
        "findings": [],
    }
    assert [entry["verdict"] for entry in operators] == ["yes", "no", "no", "yes", "unknown"]
    (finding,) = operators[1].pop("findings")
    assert operators[1] == {
        "subgraph": 0,
        "index": 1,
        "name": "FULLY_CONNECTED",
        "output": "wide",
        "verdict": "no",
        "becomes": {"NPU": "Dense"},
        "notes": ["The bias is free"],
    }
    assert "20" in finding.pop("found")
    assert "16" in finding.pop("limit")
    assert finding == {"verdict": "no", "rule": "narrow", "reason": "the layer is too wide", "hint": "split the layer"}


@pytest.mark.parametrize(("name", "status"), [("RELU", 0), ("TANH", 1), ("ABS", 1)])
def test_the_status_is_0_only_if_every_named_target_says_yes(cli, npu, name, status):
    cli.model(op(name, model_input([1.0])))
    assert cli("check", "--target", "reference", "model.tflite").startswith("reference: yes\n")
    cli(*ON_NPU, "--target", "reference", status=status)
    report = json.loads(cli(*CHECK, "--target", "reference", "--target", "npu.toml", "--json", status=status))
    assert [target["name"] for target in report["targets"]] == ["reference", "npu"]


def test_the_overview_has_a_line_for_each_target_and_status_0(cli):
    cli.model(op("RELU", custom_op("Mystery", model_input([1.0]))))
    names = [target["name"] for target in json.loads(cli("targets", "--json"))["targets"]]
    rows = {row[0]: row[1:] for row in map(cells, cli(*CHECK).splitlines()[2:])}
    assert list(rows) == names
    assert rows["reference"][:3] == ["no", "50.0%", "-"]
    assert rows["reference"][3].startswith("1 Mystery: ")
    targets = {target["name"]: target for target in cli.json("check")["targets"]}
    assert list(targets) == names
    assert [targets["reference"][key] for key in ["verdict", "supported_operator_count", "operators"]] == [
        "no",
        1,
        None,
    ]


def test_the_models_findings_come_first_and_subgraphs_are_numbered(cli, npu):
    cli.model(while_loop(lambda x: op("LESS", x, 9, out="bool"), lambda x: op("ADD", x, 1), model_input(0)))
    _, whole, less = cli(*ON_NPU, status=1).split("\n\n")
    assert whole.startswith("no, for the model: it has no control flow\n")
    assert cells(less.splitlines()[-1])[:2] == ["1:0", "LESS"]


def test_an_operator_that_breaks_a_rule_twice_counts_once(cli):
    Path("npu.toml").write_text('format = 1\n[[operator]]\nbuiltin = "ADD"\n[rule.flat]\nrequire = "inputs.rank == 1"')
    cli.model(op("ADD", model_input([[1.0]]), model_input([[[1.0]]])))
    assert "no, for 1 ADD: " in cli(*ON_NPU, status=1)


def test_a_group_names_up_to_three_kinds_of_operator(cli, npu):
    x = op("ABS", op("SIN", op("COS", op("SIN", model_input([1.0])))))
    cli.model(x)
    assert "no, for 1 ABS, 1 COS, 2 SIN: " in cli(*ON_NPU, status=1)
    cli.model(op("EXP", x))
    assert "no, for 5 operators: " in cli(*ON_NPU, status=1)


def test_a_long_name_is_cut_in_text_and_whole_in_json(cli, npu):
    name = "fused;" * 200
    cli.model(op("FULLY_CONNECTED", model_input([[True]], name=name), [[1.0]], None, out=Spec("float32", name=name)))
    assert cells(cli(*ON_NPU, status=1).splitlines()[-1])[2:] == ["input 0 is bool", f'-> "{name[:100]}"...']
    assert json.loads(cli(*ON_NPU, "--json", status=1))["targets"][0]["operators"][0]["output"] == name


def test_a_share_is_100_percent_only_for_all(cli, npu):
    def product(x, units):
        return op(
            "FULLY_CONNECTED",
            x,
            np.ones((units, 1), np.float32),
            None,
            out=Spec("float32", shape=(len(x.value), units)),
        )

    cli.model([product(model_input(np.zeros((9000, 1), np.float32)), 16), product(model_input([[0.0]]), 17)])
    assert "144 k of 144 k (99.9%)" in cli(*ON_NPU, status=1)


def test_no_operators_and_no_outputs(cli, npu):
    cli.echo_model((1,))
    assert "0 of 0" in cli(*ON_NPU)
    x = model_input([1.0])
    cli.model(Graph(x, keep=[custom_op("Sink", x, out=[])]))
    assert "Sink (custom)" in cli(*ON_NPU, status=1)
    assert json.loads(cli(*ON_NPU, "--json", status=1))["targets"][0]["operators"][0]["output"] is None


@pytest.mark.parametrize("name", [b"\x1b[31m\nred", b"\xff\xc3", "\u202e\x9b".encode()])
def test_names_stay_text(cli, npu, name):
    cli.named_model(name)
    for text in [cli(*CHECK), cli(*ON_NPU, "--target", "reference", status=1)]:
        assert all(line.isprintable() and not line.startswith("red") for line in text.split("\n"))
    (entry,) = json.loads(cli(*ON_NPU, "--json", status=1))["targets"][0]["operators"]
    assert entry["name"] == entry["output"] == name.decode(errors="replace")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--target referense", '"reference"'),
        ("--target missing.toml", "missing.toml"),
        ("--target reference --target broken.toml", "broken.toml"),
        ("--target", "--target"),
        ("--html model.tflite", "would overwrite the model"),
        ("--html link.html", "would overwrite the model"),
        ("--html other.tflite", "names a model or a profile"),
        ("--html npu.toml --target npu.toml", "names a model or a profile"),
        ("--html nowhere/page.html", "nowhere/page.html"),
        ("--html .", "not a regular file"),
    ],
)
def test_bad_usage_changes_no_file(cli, npu, arguments, cause):
    Path("broken.toml").write_text("format = 1\nnmae = 'x'\n")
    Path("old.html").write_text("an earlier report")
    Path("link.html").symlink_to("model.tflite")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    page = [] if "--html" in arguments else ["--html", "old.html"]
    assert cause in cli.error(*CHECK, *page, *arguments.split())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
