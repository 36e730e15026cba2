"""Models travel to other processes."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import litho
from harness import assert_identical, run_oracle

EXAMPLES = Path(__file__).parents[2] / "examples"
X, INNER, Y = 0, 2, 3


class Named(litho.Interpreter):
    def __init__(self, name, content):
        super().__init__(model_content=content)
        self.name = name


def travelled(value):
    return pickle.loads(pickle.dumps(value))


def test_results_travel_under_public_names(model):
    content = bytes(model)
    results = [litho.limits(), litho.backends(), litho.check(content, "ethos-u55"), litho.compile(content)]
    results += [litho.load(content).inputs, litho.Target("cpu").table(), litho.OpResolverType.AUTO]
    assert travelled(results) == results
    assert b"litho._" not in pickle.dumps(results)


def test_another_process_needs_no_file(model, tmp_path, python):
    path = model.save(tmp_path / "model.tflite")
    (tmp_path / "pickle").write_bytes(pickle.dumps(litho.load(path)))
    path.unlink()
    script = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb'))([[1, 2]]).tolist())"
    assert python(script, tmp_path / "pickle") == "[[-11.0, -22.0]]\n"


def test_a_loaded_model_keeps_its_signature_and_options(signed_model):
    assert travelled(litho.load(bytes(signed_model), signature="square"))(root=[3]) == 9
    assert travelled(litho.load(bytes(signed_model))([1], [5]))["less"] == 4
    litho.register_backend("fleeting", refusal=print, build=print)
    try:
        stored = pickle.dumps(litho.load(bytes(signed_model), backends=["fleeting"]))
    finally:
        litho.unregister_backend("fleeting")
    with pytest.raises(ValueError, match="fleeting"):
        pickle.loads(stored)


@pytest.mark.parametrize("duplicate", [travelled, copy.copy, copy.deepcopy])
def test_a_copy_has_state_of_its_own_which_starts_afresh(recurrent_model, duplicate):
    loaded = litho.load(bytes(recurrent_model))
    loaded([[1, 2]])
    assert duplicate(loaded)([[1, 2]]).tolist() == [[-2, -4]]
    assert loaded([[1, 2]]).tolist() == [[-4, -8]]


def test_an_interpreter_keeps_its_shapes_inputs_and_kept_tensors(model):
    interpreter = litho.Interpreter(model_content=bytes(model), keep_tensors=iter(["inner"]))
    interpreter.resize_tensor_input(X, [2, 2])
    interpreter = travelled(interpreter)
    with pytest.raises(RuntimeError, match="allocate_tensors"):
        interpreter.invoke()
    interpreter.allocate_tensors()
    interpreter.set_tensor(X, np.float32([[1, 2], [3, 4]]))
    interpreter = travelled(interpreter)
    interpreter.invoke()
    assert_identical(interpreter.get_tensor(INNER), np.float32([[11, 22], [13, 24]]))


def test_a_subclass_and_its_runner(signed_model):
    interpreter = Named("mine", bytes(signed_model))
    interpreter.square = interpreter.get_signature_runner("square")
    interpreter = travelled(interpreter)
    assert (type(interpreter), interpreter.name) == (Named, "mine")
    assert interpreter.square(root=np.int32([3])) == {"out": 9}
    assert travelled(interpreter.square)(root=np.int32([4])) == {"out": 16}
    assert interpreter.get_tensor(1, 1) == 9


def test_an_error_travels_back():
    assert type(travelled(litho.UnsupportedError("why"))) is litho.UnsupportedError


@pytest.mark.parametrize("make", [litho.Model, litho.load, lambda content: litho.Interpreter(model_content=content)])
def test_a_pickle_has_a_version_and_only_public_names(model, make):
    value = make(bytes(model))
    assert b"litho._" not in pickle.dumps(value)
    state = value.__getstate__()
    assert state["version"] == 1
    with pytest.raises(ValueError, match=r"format version 2.*reads version 1"):
        value.__setstate__(state | {"version": 2})


def test_the_dask_example(tmp_path):
    model = EXAMPLES / "digits/digits.tflite"
    samples = np.random.default_rng(0).integers(-128, 128, (50, 8, 8, 1), np.int8)
    np.save(tmp_path / "samples.npy", samples)
    command = [sys.executable, EXAMPLES / "dask_batch.py", model, "samples.npy", "results.npy", "--part", "16"]
    subprocess.run(command, cwd=tmp_path, timeout=120, check=True)
    expected = run_oracle(model.read_bytes(), [[sample[np.newaxis]] for sample in samples])
    assert_identical(np.load(tmp_path / "results.npy"), np.concatenate([scores for (scores,) in expected]))
