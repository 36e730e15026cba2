"""`litho diff`, and `litho run --keep`."""

import json

import numpy as np
import pytest

from harness import Model, Quant, Spec, constant, model_input, op, run_oracle


@pytest.fixture
def layers(cli, rng):
    """An int8 network whose second operator is one that LiteRT and TFLite Micro round differently."""
    x = model_input(rng.integers(-128, 128, (64, 8), np.int8), Quant(1 / 16), name="x")
    first = op("MAXIMUM", x, constant(np.int8([-100]), x.quant), out=Spec("int8", x.quant, (64, 8), name="first"))
    weights = constant(rng.integers(-2, 3, (16, 8), np.int8), Quant(0.3))
    second = op("FULLY_CONNECTED", first, weights, None, out=Spec("int8", Quant(1 / 16), (64, 16), name="\x1b[2Jdense"))
    third = op("ADD", second, second, out=Spec("int8", Quant(1 / 16), (64, 16), name="sum"))
    cli.model(third)
    np.save("x.npy", x.value)
    content = bytes(Model([first, second, third]))
    return {oracle: run_oracle(content, [[x.value]], oracle)[0] for oracle in ("reference", "micro")}


def diff(cli, *arguments, status):
    return json.loads(cli("diff", "model.tflite", *arguments, "--json", status=status))


@pytest.mark.usefixtures("layers")
def test_backends_agree(cli):
    text = cli("diff", "model.tflite")
    assert "3 of 3 identical" in text
    assert text.endswith("They agree.\n")
    assert cli.stderr == ""
    report = diff(cli, "--rounding", "micro", status=0)
    assert (report["backends"], report["against_backends"]) == (["cpu", "reference"], ["reference"])
    assert (report["against_rounding"], report["differs"], report["first_difference"]) == ("micro", False, None)
    assert [layer["operator_name"] for layer in report["layers"]] == ["MAXIMUM", "FULLY_CONNECTED", "ADD"]


def test_roundings_part_where_the_two_standards_do(cli, layers):
    steps = [np.abs(a.astype(int) - b) for a, b in zip(layers["reference"], layers["micro"], strict=True)]
    expected = [(np.count_nonzero(apart), apart.max()) for apart in steps]
    assert [largest for _, largest in expected] == [0, 1, 2]

    report = diff(cli, "x.npy", "--against-rounding", "micro", "--tolerance", "100", status=1)
    assert [(layer["differing"], layer["largest_difference"]) for layer in report["layers"]] == expected
    assert report["first_difference"] == report["layers"][1]
    assert report["outputs"] == report["layers"][2:]

    text = cli("diff", "model.tflite", "x.npy", "--against-rounding", "micro", status=1)
    assert "first differ at operator 1 (FULLY_CONNECTED" in text
    assert "1 of 3 identical" in text
    assert "2 steps" in text


@pytest.mark.usefixtures("layers")
def test_the_seed_chooses_the_input(cli):
    first, again, other = (diff(cli, "--against-rounding", "micro", "--seed", seed, status=1) for seed in "001")
    assert first == again != other


def test_floats_have_a_tolerance_that_is_a_share_of_the_largest(cli):
    # 5 * 0.3 is just under 1.5 in float. Rounding once gives 1, and rounding twice 2.
    x = model_input(np.int8([[5], [100]]), Quant(1))
    scale = float(np.nextafter(np.float32(0.3), 0, dtype=np.float32))
    dense = op("FULLY_CONNECTED", x, constant(np.int8([[1]]), Quant(scale)), None, out=Spec("int8", Quant(1)))
    cli.model(op("DEQUANTIZE", dense, out="float32"))
    np.save("x.npy", x.value)
    arguments = ("x.npy", "--against-rounding", "micro", "--tolerance")
    (strict,) = diff(cli, *arguments, "0.03", status=1)["outputs"]
    assert (strict["unequal"], strict["differing"], strict["largest_difference"]) == (1, 1, 1)
    assert strict["relative_difference"] == pytest.approx(1 / 30)
    (loose,) = diff(cli, *arguments, "0.04", status=1)["outputs"]
    assert (loose["unequal"], loose["differing"], loose["differs"]) == (1, 0, False)
    assert "The model's outputs agree." in cli("diff", "model.tflite", *arguments, "0.04", status=1)

    cli.model(op("WHERE", op("GREATER", op("DEQUANTIZE", dense, out="float32"), 1.5, out="bool"), out="int64"))
    (places,) = diff(cli, *arguments, "0", status=1)["outputs"]
    assert (places["shape"], places["against_shape"], places["differs"]) == ([1, 2], [2, 2], True)


def test_outputs_that_differ_only_when_operators_are_fused(cli, rng):
    # Sums of small integers are exact in any order, until the tenth has been folded into the weights.
    x = model_input(rng.integers(-9, 10, (16, 40)).astype(np.float32))
    cli.model(op("MUL", op("FULLY_CONNECTED", x, rng.integers(-9, 10, (16, 40)).astype(np.float32), None), 0.1))
    np.save("x.npy", x.value)
    report = diff(cli, "x.npy", "--tolerance", "0", status=1)
    assert (report["first_difference"], report["outputs"][0]["differs"]) == (None, True)
    assert "differ when operators are fused" in cli("diff", "model.tflite", "x.npy", "--tolerance", "0", status=1)
    assert not diff(cli, "x.npy", status=0)["differs"]


def test_equal_nans_infinities_and_strings_agree(cli):
    x, words = model_input([0.0, 1.0], name="x"), model_input(["a", "b"])
    cli.model([op("DIV", x, [0.0, 0.0]), op("GATHER", words, [1, 0]), x])
    np.save("x.npy", x.value)
    report = diff(cli, "x=x.npy", "--tolerance", "0", status=0)
    assert [(output["operator"], output["unequal"]) for output in report["outputs"]] == [(0, 0), (1, 0), (None, 0)]


@pytest.mark.usefixtures("layers")
def test_bad_usage_of_diff(cli):
    for tolerance in ("-1", "nan", "0,001", "tight"):
        assert "--tolerance" in cli.error("diff", "model.tflite", f"--tolerance={tolerance}")
    assert '"gpu"' in cli.error("diff", "model.tflite", "--against-backends", "gpu")
    cli("diff", "model.tflite", "--backends", "reference")
    assert "both sides have the same backends and rounding" in cli.stderr


def test_run_keeps_tensors_by_name_or_index(cli, layers):
    first, second, third = layers["reference"]
    outputs = cli.json("run", "x.npy", "--keep", "4", "--keep", "first", "--keep", "sum", "--keep", "2")["outputs"]
    assert [output["name"] for output in outputs] == ["sum", "\x1b[2Jdense", "first"]
    assert [output["values"] for output in outputs] == [layer.ravel().tolist() for layer in (third, second, first)]
    cli("run", "--keep", "first", "model.tflite", "x.npy", "-o", "all.npz")
    with np.load("all.npz") as saved:
        assert {name: saved[name].tolist() for name in saved} == {"sum": third.tolist(), "first": first.tolist()}
    assert "name it .npz" in cli.run_error("x.npy", "--keep", "first", "-o", "one.npy")
    for wrong in ("fist", "6", "-1"):
        assert f'--keep: "{wrong}" is neither the name nor the index' in cli.run_error("x.npy", f"--keep={wrong}")


def test_a_name_that_is_another_tensors_index_is_ambiguous(cli):
    x = model_input([3.0], name="1")
    cli.model(op("NEG", op("SQUARE", x, out=Spec("float32", name="square"))))
    np.save("x.npy", x.value)
    assert 'write index=0 ("1") or index=1 ("square")' in cli.run_error("x.npy", "--keep", "1")
    assert cli.json("run", "x.npy", "--keep", "index=1")["outputs"][1]["values"] == [9]
