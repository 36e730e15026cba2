"""`litho.load`. The models are small enough to work by hand."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import litho
from harness import Graph, Model, Quant, assert_identical, custom_op, model_input, op


def echo(value, **fields):
    return litho.load(bytes(Model(op("RESHAPE", model_input(value, name="x", **fields), [-1]))))


def test_a_path_bytes_or_a_model(model, tmp_path):
    path = model.save(tmp_path / "model.tflite")
    for source in (path, str(path), bytes(model), litho.Model(path)):
        assert_identical(litho.load(source)(np.float32([[1, 2]])), np.float32([[-11, -22]]))
    with pytest.raises(ValueError, match="No such file"):
        litho.load(tmp_path / "absent.tflite")


def test_it_describes_itself(model):
    loaded = litho.load(bytes(model))
    assert loaded.inputs == (litho.Tensor("float32", [1, 2], shape_signature=[-1, 2], name="x"),)
    assert repr(loaded) == "<litho.LoadedModel ('x': float32[-1, 2]) -> ('y': float32[-1, 2])>"


def test_it_is_resized_to_fit(model):
    loaded = litho.load(bytes(model), num_threads=2, backends=["reference"])
    results = [loaded(x=np.ones((rows, 2), np.float32)) for rows in (3, 1, 3)]
    assert [result.tolist() for result in results] == [[[-11, -21]] * rows for rows in (3, 1, 3)]
    with pytest.raises(ValueError, match=r"cannot resize 'x' from \[-1, 2\] to \[1, 3\].*ADD"):
        loaded([[1, 2, 3]])
    with pytest.raises(ValueError, match=r"'x' has the shape \[-1, 2\], and \[2\]"):
        loaded([1, 2])
    assert loaded([[0, 0]]).tolist() == [[-10, -20]]


def test_kept_tensors_are_further_outputs(model):
    loaded = litho.load(bytes(model), keep_tensors=[2, "y", 2], device=None, backends=iter(["cpu"]))
    assert [result.tolist() for result in loaded([[1, 2]])] == [[[-11, -22]], [[11, 22]]]
    assert len(loaded.outputs) == 2


def test_positions_are_the_file_s_and_names_the_signature_s(signed_model):
    loaded = litho.load(bytes(signed_model))
    assert [tensor.name for tensor in loaded.inputs + loaded.outputs] == ["by", "minuend", "added", "less"]
    for outputs in (loaded([1], [5]), loaded([1], minuend=[5]), loaded(minuend=[5], by=[1])):
        added, less = outputs
        assert (added, less, outputs["less"], outputs[0], outputs.names) == (6, 4, 4, 6, ("added", "less"))
    with pytest.raises(KeyError, match=r"no output is named 'more'.*'added', 'less'"):
        outputs["more"]


def test_another_signature(signed_model):
    assert_identical(litho.load(bytes(signed_model), signature="square")(root=[4, 5]), np.int32([16, 25]))
    assert litho.load(bytes(signed_model), signature="again")(p=[5], q=[1])["r"] == 6
    with pytest.raises(ValueError, match=r"'cube'.*'square'"):
        litho.load(bytes(signed_model), signature="cube")


@pytest.mark.parametrize(
    ("by_position", "by_name", "words"),
    [
        ([[1]], {}, r"missing: \['minuend'\]"),
        ([[1]] * 3, {}, "given 3"),
        ([[1]], {"by": [1]}, "'by' was given both"),
        ([[1]], {"other": [1]}, r"no input is named 'other'.*'by', 'minuend'"),
    ],
)
def test_wrong_arguments(signed_model, by_position, by_name, words):
    with pytest.raises(TypeError, match=words):
        litho.load(bytes(signed_model))(*by_position, **by_name)


def test_inputs_of_one_name_go_by_position():
    loaded = litho.load(bytes(Model(op("SUB", model_input([1], name="x"), model_input([1], name="x")))))
    assert loaded([5], [1]) == 4
    with pytest.raises(TypeError, match="more than one input is named 'x'"):
        loaded([5], x=[1])


@pytest.mark.parametrize(
    ("dtype", "given"),
    [
        ("float32", np.float64([0.1])),
        ("float32", np.array([0.1], ">f4")),
        ("float32", [3]),
        ("complex64", [1.5]),
        ("int32", np.int64([-(2**31)])),
        ("uint8", [255]),
        ("bool", [True]),
    ],
)
def test_a_value_that_is_converted(dtype, given):
    assert_identical(echo([0], dtype=dtype)(given), np.asarray(given).astype(dtype))


@pytest.mark.parametrize(
    ("fields", "given", "words"),
    [
        ({"dtype": "float32"}, np.uint8([1]), "'x' takes float32, not uint8"),
        ({"dtype": "float32"}, ["1"], "takes float32"),
        ({"dtype": "float32"}, [1j], "not complex128"),
        ({"dtype": "int8", "quant": Quant(0.5, -3)}, [1.0], "not float64: its scale is 0.5 and its zero point -3"),
        ({"dtype": "int8"}, np.uint8([200]), "200 does not fit"),
        ({"dtype": "uint64"}, [-1], "-1 does not fit"),
        ({"dtype": "bool"}, [1], "takes bool"),
    ],
)
def test_a_value_that_is_refused(fields, given, words):
    with pytest.raises(ValueError, match=words):
        echo([0], **fields)(given)


def test_strings_and_scalars():
    assert echo(["", ""])(["a", "é"]).tolist() == [b"a", "é".encode()]
    assert_identical(litho.load(bytes(Model(op("NEG", model_input(1.0)))))(2.5), np.float32(-2.5))


def test_state_lasts_until_it_is_reset(recurrent_model):
    loaded = litho.load(bytes(recurrent_model))
    assert [loaded([[1, 2]]).tolist() for _ in range(2)] == [[[-2, -4]], [[-4, -8]]]
    loaded.reset_state()
    assert loaded([[1, 2]]).tolist() == [[-2, -4]]


def test_an_unsupported_operator_is_not_blamed_on_a_shape():
    loaded = litho.load(bytes(Model(Graph(custom_op("Mine", model_input([1.0]))))))
    with pytest.raises(litho.UnsupportedError, match="Mine"):
        loaded([1, 2])


def test_threads_may_share_it(model):
    loaded, interval = litho.load(bytes(model)), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda n: loaded([[n, 0]] * (1 + n % 3)).tolist(), range(300)))
    finally:
        sys.setswitchinterval(interval)
    assert results == [[[-n - 10, -20]] * (1 + n % 3) for n in range(300)]
