"""What the generator refuses, and that `litho check --target c` says the same."""

import numpy as np
import pytest

import litho
from harness import Graph, Model, Spec, custom_op, model_input, op
from harness.control_flow import repeat
from harness.generated_c import check_compiled
from harness.recurrent import symmetric

FOUR = np.arange(4, dtype=np.float32)


def open_input(name):
    return model_input(np.zeros((1, 1, 3), np.float32), name=name, shape_signature=[-1, -1, 3])


def variable_of_two_shapes():
    handle = op("VAR_HANDLE", out="resource", shared_name="v")
    writes = [op("ASSIGN_VARIABLE", handle, model_input(x), out=[]) for x in (FOUR, FOUR[:2])]
    return Graph(op("READ_VARIABLE", handle, out=Spec("float32", shape=(2,))), keep=writes)


REFUSED = {
    "run-time axes": (lambda: op("REVERSE_V2", model_input(FOUR), model_input([0])), "must be constant"),
    "double": (lambda: op("SIGN", model_input(np.float64([1]))), "no arithmetic in float64"),
    "dynamic range": (
        lambda: op("FULLY_CONNECTED", model_input([FOUR.tolist()]), symmetric(np.ones((300, 4)))),
        "dynamic-range",
    ),
    "shape from data": (lambda: op("WHERE", model_input([True]), out="int64"), "shapes depend on data"),
    "growing loop": (
        lambda: repeat(model_input(2), lambda _, x: [op("CONCATENATION", x, x)], model_input(FOUR)),
        "shapes depend on data",
    ),
    "no kernel": (lambda: op("BUCKETIZE", model_input(FOUR), out="int32", boundaries=[1.0]), "no kernel"),
    "custom": (lambda: custom_op("Mine", model_input(FOUR)), r"\[\[custom\]\]"),
    "strings": (lambda: op("RESHAPE", model_input(["a"]), [1, 1]), "a type that C lacks"),
    "open size": (lambda: op("ABS", open_input("x")), "dynamic shape"),
    "variable": (variable_of_two_shapes, "changes its type or shape"),
}


@pytest.mark.parametrize(("build", "reason"), REFUSED.values(), ids=REFUSED)
def test_check_and_compile_give_the_same_reason(build, reason):
    content = bytes(Model(build()))
    with pytest.raises(litho.UnsupportedError, match=reason) as refusal:
        litho.compile(content)
    report = litho.check(content, "c")
    findings = report.findings or [finding for answer in report.operators for finding in answer.findings]
    assert findings
    assert all(finding.reason in str(refusal.value) for finding in findings)


def test_every_refused_operator_is_named():
    x = model_input(FOUR)
    outputs = [custom_op("Mine", x), op("ABS", x), op("REVERSE_V2", x, model_input([0]))]
    with pytest.raises(litho.UnsupportedError, match=r'(?s)2 operators.*"Mine" \(operator 0\).*V2 \(operator 2\)'):
        litho.compile(bytes(Model(outputs)))
    assert [bool(answer.findings) for answer in litho.check(bytes(Model(outputs)), "c").operators] == [1, 0, 1]


def test_every_open_input_is_named_until_it_has_a_shape():
    model = Model(op("ADD", open_input("left"), open_input("right")))
    with pytest.raises(litho.UnsupportedError, match=r'(?s)"left" has the shape \?x\?x3.*--shape.*"right"'):
        litho.compile(bytes(model))
    x = np.arange(30, dtype=np.float32).reshape(2, 5, 3)
    check_compiled(model, [[x, x]], input_shapes={0: x.shape, 1: x.shape})


def test_an_open_batch_is_taken_as_the_file_has_it():
    content = bytes(Model(op("ABS", model_input([[1.0, 2.0]], shape_signature=[-1, 2]))))
    assert litho.compile(content).inputs[0].shape == (1, 2)
    assert not litho.check(content, "c").findings


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"input_shapes": {1: [4]}}, "1 is not the position or the name of one input"),
        ({"input_shapes": {"absent": [4]}}, "'absent' is not the position or the name"),
        ({"max_ram": "64K"}, "`max_ram` must be a whole number of bytes"),
        ({"input_shapes": {0: [-1]}}, "negative size"),
        ({"keep_tensors": [2]}, "index 2 is out of range"),
        ({"max_ram": -1}, "negative"),
        ({"signature": "nope"}, "nope"),
        ({"rounding": "up"}, "rounding"),
        ({"configuration": "missing.toml"}, "missing.toml"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        litho.compile(bytes(Model(op("ABS", model_input(FOUR)))), **options)
