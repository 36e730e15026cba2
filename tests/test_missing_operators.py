"""A model with an operator that Litho lacks opens, and its refusal says what to do."""

import json
import subprocess

import numpy as np
import pytest
from flatbuffers import flexbuffers

import litho
from harness import Model, Spec, custom_op, model_input, op, property_test

RESULT = Spec("float32", shape=[2])


def refusal(result):
    interpreter = litho.Interpreter(model_content=bytes(Model(result)))
    assert interpreter.get_output_details()[0]["shape"].tolist() == [2]
    with pytest.raises(litho.UnsupportedError) as caught:
        interpreter.allocate_tensors()
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("ethos-u", "the model that was given to Vela"),
        ("edgetpu-custom-op", "the model that was given to edgetpu_compiler"),
        ("DISPATCH_OP", "NPU"),
        ("FlexAddV2", "without SELECT_TF_OPS"),
        ("SignalRfft", "TFLite Micro's signal library"),
        ("Sinh", "export the model without it"),
        ("", "export the model without it"),
    ],
)
def test_a_custom_operator(name, advice):
    message = refusal(custom_op(name, model_input([1.0, 2.0]), out=RESULT))
    assert f'custom "{name}"' in message
    assert advice in message
    content = bytes(Model(custom_op(name, model_input([1.0, 2.0]), out=RESULT)))
    [finding] = litho.check(content, "reference").operators[0].findings
    assert message.endswith(f"{finding.reason}; {finding.hint}")


@pytest.mark.parametrize("name", ["CALL", "CONCAT_EMBEDDINGS", "STABLEHLO_CUSTOM_CALL"])
def test_a_builtin_that_litert_lacks_too(name):
    assert "LiteRT" in refusal(op(name, model_input([1.0, 2.0]), out=RESULT))


def test_a_custom_operator_is_counted_apart_from_the_builtin_of_its_name(litho_command, tmp_path):
    path = Model(custom_op("ABS", op("ABS", model_input([1.0, 2.0])), out=RESULT)).save(tmp_path / "model.tflite")
    kinds = json.loads(subprocess.check_output([litho_command, "inspect", "--json", path]))["operator_kinds"]
    assert [(kind["name"], kind["custom"], kind["count"]) for kind in kinds] == [("ABS", False, 1), ("ABS", True, 1)]


@property_test()
def test_damaged_custom_options_do_not_keep_a_model_from_opening(draw):
    options = {"count": 3, "flag": True, "list": [1, 2.5], "map": {"a": "b"}, "real": 0.1, "text": "words"}
    whole = np.frombuffer(flexbuffers.Dumps(options), np.uint8)
    for _ in range(20):
        damaged = whole[draw.rng.choice([0, 0, draw.rng.integers(whole.size)]) :].copy()
        damaged[draw.rng.integers(damaged.size, size=2)] = draw.rng.integers(256, size=2)
        assert "Unknown" in refusal(custom_op("Unknown", model_input([1.0, 2.0]), out=RESULT, custom_options=damaged))
