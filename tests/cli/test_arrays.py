""".npy, .npz and raw files, in and out."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness import Graph, Quant, Signature, model_input, op

NUMBER_TYPES = "float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool complex64 complex128"


@pytest.mark.parametrize("dtype", NUMBER_TYPES.split())
def test_every_type_passes_through_in_any_order_of_bytes_and_axes(cli, rng, dtype):
    values = rng.uniform(0, 100, (2, 3, 4)) * rng.integers(0, 2, (2, 3, 4))
    array = (values - 3j if "complex" in dtype else values).astype(dtype)
    cli.echo_model(array.shape, dtype)
    for saved in [array, np.asfortranarray(array.astype(array.dtype.newbyteorder(">")))]:
        np.save("x.npy", saved)
        assert_array_equal(cli.output("x.npy"), array, strict=True)
    expected = array.view(array.real.dtype).ravel().tolist()
    assert cli.json("run", "x.npy")["outputs"][0]["values"] == expected


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (3,), (0, 2)])
def test_npy_versions_and_odd_shapes(cli, rng, version, shape):
    array = rng.random(shape)
    cli.echo_model(shape)
    with open("Données 1.NPY", "wb") as file:
        np.lib.format.write_array(file, np.asarray(array), version)
    assert_array_equal(cli.output("Données 1.NPY"), np.asarray(array, np.float32), strict=True)


@pytest.mark.parametrize("dtype", ["<U5", ">U5", "S9"])
def test_strings(cli, dtype):
    words = ["café", "", "日本語"]
    encoded = [word.encode() for word in words]
    cli.model(model_input(words, name="x"))
    np.save("x.npy", np.array(encoded if dtype == "S9" else words, dtype))
    assert cli.output("x.npy").tolist() == encoded
    assert cli("run", "model.tflite", "x.npy") == 'x: string 3\n  "café" "" "日本語"\n'


def test_float16_converts_as_numpy_does(cli):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    np.save("halves.npy", halves)
    cli.echo_model(halves.shape)
    assert_array_equal(cli.output("halves.npy"), halves.astype(np.float32))

    finite = np.sort(halves[np.isfinite(halves)]).astype(np.float64)
    ties = (finite[1:] + finite[:-1]) / 2
    reals = np.concatenate([ties, ties * (1 + 1e-9), [np.inf, -np.inf, np.nan, 1e-30]])
    np.save("reals.npy", reals)
    cli.echo_model(reals.shape, "float16")
    assert_array_equal(cli.output("reals.npy"), reals.astype(np.float16), strict=True)


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_wide_integers_keep_every_digit(cli, dtype):
    greatest = np.iinfo(dtype).max
    cli.echo_model((1,), dtype)
    np.save("x.npy", np.array([greatest], dtype))
    assert cli("run", "model.tflite", "x.npy").split()[-1] == str(greatest)
    assert cli.json("run", "x.npy")["outputs"][0]["values"] == [greatest]


def test_floats_are_quantised_and_clipping_is_told(cli):
    cli.echo_model((5,), "int8", Quant(0.5, 10))
    np.save("x.npy", [0, 0.25, -0.25, 1.1, 1000])
    assert cli.output("x.npy").tolist() == [10, 11, 9, 12, 127]
    assert "1 of 5 values were clipped to the input's range, -69 to 58.5" in cli.stderr
    assert_array_equal(cli.output("x.npy", "--dequantize"), np.float32([0, 0.5, -0.5, 1, 58.5]), strict=True)


def test_each_channel_has_its_own_scale(cli):
    cli.echo_model((2, 2), "int8", Quant([1, 0.25], axis=0))
    np.save("x.npy", [[1.0, 2], [1, 2]])
    assert cli.output("x.npy").tolist() == [[1, 2], [4, 8]]
    assert cli.output("x.npy", "--dequantize").tolist() == [[1, 2], [1, 2]]


def test_integers_narrow_when_they_fit(cli):
    cli.echo_model((2,), "int32")
    np.save("x.npy", np.int64([-(2**31), 2**31 - 1]))
    assert cli.output("x.npy").tolist() == [-(2**31), 2**31 - 1]


@pytest.mark.parametrize(
    ("dtype", "quant", "array", "cause"),
    [
        ("int32", None, np.int64([2**31]), "2147483648 is out of the range of int32"),
        ("int64", None, np.uint64([2**63]), "out of the range of int64"),
        ("uint64", None, np.int64([-1]), "-1 is out of the range of uint64"),
        ("float32", None, np.float64([1e300]), "out of the range of float32"),
        ("float32", None, np.uint8([1]), "the array is uint8, and the input takes float32"),
        ("int32", None, np.float32([1]), "the array is float32, and the input takes int32"),
        ("int8", Quant(1), np.uint8([1]), "give int8 to feed it unchanged, or floats"),
        ("int8", Quant(1), np.float32([np.nan]), "NaN"),
        ("float32", None, np.float32([[1, 2]]), "the array's shape is 1x2, and the input's is 1"),
        ("float32", None, np.array([{}]), "pickled"),
        ("float32", None, np.zeros(1, [("shape", "f4")]), "named fields"),
        ("float32", None, np.zeros(1, "datetime64[s]"), "M8[s]"),
    ],
)
def test_an_array_that_does_not_suit(cli, dtype, quant, array, cause):
    cli.echo_model((1,), dtype, quant)
    np.save("x.npy", array)
    message = cli.run_error("x.npy")
    assert cause in message
    assert '"x.npy" for input "x"' in message


def test_only_open_sizes_follow_the_array(cli):
    cli.echo_model((1, 3), shape_signature=[-1, 3])
    np.save("rows.npy", np.ones((4, 3)))
    np.save("columns.npy", np.ones((1, 4)))
    assert cli.output("rows.npy").shape == (4, 3)
    assert "resized to 4x3" in cli.stderr
    assert "1x4, and the input's is ?x3" in cli.run_error("columns.npy")
    assert cli.output("columns.npy", "--shape", "x=1x4").shape == (1, 4)
    assert "4x3, and the input's is 2x3" in cli.run_error("rows.npy", "--shape", "2x3")


def test_raw_bytes(cli):
    np.arange(6, dtype="<i2").tofile("x.BIN")
    cli.echo_model((1, 3), "int16", shape_signature=[-1, 3])
    assert cli.output("x.BIN").tolist() == [[0, 1, 2], [3, 4, 5]]
    cli.echo_model((1, 4), "int16", shape_signature=[-1, 4])
    assert "12 bytes, and the input, int16 ?x4, takes a multiple of 8" in cli.run_error("x.BIN")
    cli.echo_model((1, 3), "int16")
    assert "12 bytes, and the input, int16 1x3, takes 6" in cli.run_error("x.BIN")
    cli.echo_model((12,), "bool")
    assert "2 is out of the range of bool" in cli.run_error("x.BIN")


def test_text_is_never_taken_for_raw_bytes(cli):
    cli.echo_model((1,))
    Path("x.csv").write_text("1.5\n")
    assert "for raw bytes, name it .bin" in cli.run_error("x.csv")


@pytest.mark.parametrize("save", [np.save, np.savez, np.savez_compressed])
def test_a_file_cut_anywhere_is_refused(cli, save):
    cli.echo_model((8,))
    with open("whole", "wb") as file:
        save(file, np.arange(8.0))
    assert cli.output("whole").tolist() == list(range(8))
    whole = Path("whole").read_bytes()
    for length in [0, 3, 7, 9, 40, len(whole) // 2, len(whole) - 8]:
        Path("cut.npy").write_bytes(whole[:length])
        assert "cut.npy" in cli.run_error("cut.npy")


def test_strings_of_no_width_are_refused(cli):
    cli.echo_model((3,), "int64")
    header = b"{'descr': '|S0', 'fortran_order': True, 'shape': (3,)}\n"
    Path("x.npy").write_bytes(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + b"abc")
    assert "width of 0" in cli.run_error("x.npy")


def test_a_damaged_npz_member_is_refused(cli):
    cli.echo_model((1,), "int64")
    np.savez("x.npz", x=np.frombuffer(b"original", np.int64))
    Path("x.npz").write_bytes(Path("x.npz").read_bytes().replace(b"original", b"tampered"))
    assert "damaged" in cli.run_error("x.npz")


@pytest.fixture
def subtraction(cli):
    a, b = model_input([0.0], name="graph_a:0"), model_input([0.0], name="graph_b:0")
    difference, total = op("SUB", a, b), op("ADD", a, b)
    graph = Graph([difference, total])
    cli.model(graph, signatures={"": Signature(graph, {"b": b, "a": a}, {"sum": total, "difference": difference})})
    for name, value in [("7.npy", 7.0), ("2.npy", 2.0), ("k=2.npy", 2.0)]:
        np.save(name, [value])
    np.savez_compressed("named.npz", b=[2.0], a=[7.0])
    np.savez("numbered.npz", [7.0], [2.0])
    np.savez("lone.npz", anything=[2.0])
    np.savez("misspelt.npz", a=[7.0], c=[2.0])


@pytest.mark.parametrize(
    "inputs",
    [
        "7.npy 2.npy",
        "b=2.npy a=7.npy",
        "2.npy graph_a:0=7.npy",
        "7.npy k=2.npy",
        "7.npy --threads 1 b=k=2.npy",
        "named.npz",
        "numbered.npz",
        "7.npy lone.npz",
        "7.npy b=named.npz",
    ],
)
def test_inputs_go_by_position_or_name(cli, subtraction, inputs):
    cli("run", "model.tflite", *inputs.split(), "-o", "out.npz")
    assert {name: array.tolist() for name, array in np.load("out.npz").items()} == {"difference": [5], "sum": [9]}


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ("7.npy", 'no file is given for input "b" (float32 1)'),
        ("7.npy 2.npy 2.npy", "one too many: the model has 2 inputs"),
        ("a=7.npy graph_a:0=2.npy", 'input "a" is given more than once'),
        ("c=7.npy", 'no input "c"; it has "a", "b"'),
        ("misspelt.npz", 'no input "c"'),
        ("a=numbered.npz", 'no array named "a"'),
        ("7.npy missing.npy", 'cannot read "missing.npy": No such file'),
        ("7.npy .", "Is a directory"),
        ("named.npz -o out.npy", "2 outputs; name it .npz"),
        ("named.npz -o out.txt", "must end in .npy or .npz"),
        ("named.npz -o named.npz", "would overwrite an input"),
        ("named.npz -o nowhere/out.npz", 'cannot write "nowhere/out.npz"'),
    ],
)
def test_a_refusal_leaves_the_folder_as_it_was(cli, subtraction, inputs, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in cli.run_error(*inputs.split())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_zero_missing_feeds_real_zeros(cli):
    cli.echo_model((2,), "int8", Quant(0.5, -7))
    assert cli.output("--zero-missing").tolist() == [-7, -7]


def test_an_old_output_is_replaced_through_its_link(cli):
    cli.echo_model((1,))
    Path("kept.npy").write_bytes(b"old" * 1000)
    Path("output.npy").symlink_to("kept.npy")
    cli.output("--zero-missing")
    assert Path("output.npy").is_symlink()
    assert np.load("kept.npy").tolist() == [0]


def test_npz_members_have_safe_and_distinct_names(cli):
    cli.model([model_input([0.0], name=name) for name in ["../x", "..\\x", ""]])
    cli("run", "model.tflite", "--zero-missing", "-o", "out.npz")
    assert zipfile.ZipFile("out.npz").namelist() == [".._x.npy", ".._x_2.npy", "output.npy"]


def test_a_long_output_is_summarised(cli):
    cli.echo_model((20,))
    np.save("x.npy", np.arange(20.0)[::-1])
    assert cli("run", "model.tflite", "x.npy").endswith("5 4 ...\n  min 0 at 19, max 19 at 0, mean 9.5\n")
