"""`litho inspect` and `litho bench`. No test here depends on how long anything takes."""

from pathlib import Path

import numpy as np
import pytest

from harness import Graph, Quant, Signature, Spec, constant, custom_op, model_input, op


@pytest.fixture
def dense(cli):
    """Two layers of 8x8 that share their weights: 64 MACs a row each."""
    x = model_input(np.zeros((1, 8), np.float32), name="x:0", shape_signature=[-1, 8])
    weights, row = constant(np.eye(8, dtype=np.float32)), Spec("float32", shape=(1, 8))
    hidden = op("LOGISTIC", op("FULLY_CONNECTED", x, weights, None, out=row), out=row)
    y = op("FULLY_CONNECTED", hidden, weights, None, out=row)
    graph = Graph(y)
    cli.model(graph, signatures={"serve": Signature(graph, {"x": x}, {"y": y})})


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(keys_in(list(value.values())))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_inspect(cli, dense):
    report = cli.json("inspect")
    assert report["file_bytes"] == Path("model.tflite").stat().st_size
    assert report["signatures"] == [
        {"key": "serve", "subgraph": 0, "inputs": [{"name": "x", "tensor": 0}], "outputs": [{"name": "y", "tensor": 4}]}
    ]
    expected = {"name": "x", "tensor_name": "x:0", "dtype": "float32", "shape": [1, 8], "shape_signature": [-1, 8]}
    assert report["inputs"][0].items() >= expected.items()
    assert report["operator_kinds"] == [
        {"name": "FULLY_CONNECTED", "custom": False, "count": 2, "macs": 128},
        {"name": "LOGISTIC", "custom": False, "count": 1, "macs": 0},
    ]
    assert (report["macs"], report["memory"]["weight_bytes"], report["cannot_run"]) == (128, 256, None)
    assert cli.json("inspect", "--shape", "x=1000x8")["memory"]["activation_bytes"] >= 2 * 32000


def test_inspect_lists_everything_only_on_request(cli, dense):
    assert "operators" not in cli.json("inspect")["subgraphs"][0]
    (subgraph,) = cli.json("inspect", "--full")["subgraphs"]
    assert [operator["inputs"] for operator in subgraph["operators"]] == [[0, 1, -1], [2], [3, 1, -1]]
    assert [tensor["constant_bytes"] for tensor in subgraph["tensors"]] == [0, 256, 0, 0, 0]
    short, full = cli("inspect", "model.tflite"), cli("inspect", "model.tflite", "--full")
    assert '  0  x  float32 ?x8  tensor "x:0"\n' in short
    assert "constant" in full.removeprefix(short)


def test_inspect_shows_a_quantised_range(cli):
    cli.echo_model((2,), "int8", Quant(0.5, -28))
    assert "scale 0.5, zero point -28 (-50 to 77.5)" in cli("inspect", "model.tflite")
    assert cli.json("inspect")["inputs"][0]["quantization"] == {"scales": [0.5], "zero_points": [-28], "axis": 0}


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (custom_op("Mystery", model_input([1.0])), "Mystery"),
        (op("ADD", model_input([1.0, 2.0]), [1.0, 2.0, 3.0]), "ADD"),
    ],
)
def test_inspect_describes_a_model_that_cannot_run(cli, outputs, cause):
    cli.model(outputs)
    report = cli.json("inspect")
    assert cause in report["cannot_run"]
    assert report["memory"]["activation_bytes"] is None
    assert cause in cli("inspect", "model.tflite").partition("Cannot run")[2]


def test_bench(cli, dense):
    report = cli.json("bench", "--runs", "7", "--backends", "reference", "--threads", "2")
    assert (report["runs"], report["backends"], report["threads"], report["profile"]) == (7, ["reference"], 2, None)
    latency = report["latency_ms"]
    assert 0 < latency["min"] <= latency["p50"] <= latency["p90"] == latency["p99"] == latency["max"]
    assert report["memory"]["peak_resident_bytes"] > report["memory"]["activation_bytes"] >= 64


def test_a_profile_accounts_for_every_operator_at_the_shape_that_ran(cli, dense):
    np.save("x.npy", np.ones((5, 8)))
    for flags in [["x.npy"], ["--shape", "x=5x8"]]:
        rows = cli.json("bench", *flags, "--runs", "3", "--profile", "--backends", "reference")["profile"]
        assert sorted(index for row in rows for index in row["operators"]) == [0, 1, 2]
        assert sum(row["macs"] for row in rows) == 5 * 128
        assert {row["backend"] for row in rows} == {"reference"}
        assert rows[0]["gmacs_per_second"] == pytest.approx(rows[0]["macs"] / rows[0]["ms"] / 1e6)
    text = cli("bench", "model.tflite", "--runs", "1", "--profile")
    assert [part for part in ["p50", "GMAC/s", "FULLY_CONNECTED"] if part not in text] == []


def test_a_profile_holds_products_against_the_peak(cli, dense):
    report = cli.json("bench", "--runs", "1", "--profile")
    peak = report["peak_gmacs_per_second"]["float32"]
    shares = [row["gmacs_per_second"] / peak for row in report["profile"]]
    assert [row["share_of_peak"] for row in report["profile"]] == pytest.approx(shares)
    assert cli.json("bench", "--runs", "1", "--profile", "--backends", "reference")["peak_gmacs_per_second"] is None


def test_bench_fills_inputs_of_every_kind(cli):
    values = [[1.0], [1], [True], ["text"], np.int8([1]), np.float16([1]), np.complex64([1]), np.uint64([1])]
    cli.model([model_input(value) for value in values])
    assert cli.json("bench", "--runs", "1", "--warmup", "0", "--seed", "5")["runs"] == 1


def test_the_manual_has_every_json_key(cli, dense):
    manual = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
    reports = [cli.json("inspect", "--full"), cli.json("bench", "--runs", "1", "--profile")]
    reports.append(cli.json("run", "--zero-missing", "--top", "1"))
    assert [key for key in keys_in(reports) if f"`{key}`" not in manual] == []
