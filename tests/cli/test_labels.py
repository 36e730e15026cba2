"""Top classes, and the files that name them."""

from pathlib import Path

import numpy as np
import pytest

from harness import Quant, model_input


@pytest.fixture
def labelled(cli):
    """The labels that the command gives to four classes, in order."""
    cli.echo_model((1, 4))
    np.save("x.npy", [[4.0, 3, 2, 1]])

    def labels(text, *flags):
        Path("labels.txt").write_bytes(text.encode())
        (top,) = cli.json("run", "x.npy", "--labels", "labels.txt", *flags)["outputs"][0]["top"]
        return [entry["label"] for entry in top]

    return labels


@pytest.mark.parametrize(
    "text",
    [
        "ant\nbee, wild\ncafé\ndog",
        "\ufeffant\r\nbee, wild\r\ncafé\r\ndog\r\n\r\n \r\n",
        "ant\rbee, wild\rcafé\rdog\r",
        "\n ant \n\nbee, wild\t\n\ncafé\n\ndog\n",
        "0 ant\n1  bee, wild\n2\tcafé\n 3 dog\n",
        "\ufeff0: ant\n1: bee, wild\n2:café\n3,dog\n",
        "1. ant\n2. bee, wild\n3. café\n4. dog\n",
        "1) ant\n2) bee, wild\n3) café\n4) dog\n",
        "0 - ant\n1 - bee, wild\n2 : café\n3 - dog\n",
        '0,ant\r\n1,"bee, wild"\r\n2,café\r\n3,dog\r\n',
        "3 dog\n0 ant\n2 café\n1 bee, wild\n",
    ],
)
def test_labels_as_people_save_them(cli, labelled, text):
    assert labelled(text) == ["ant", "bee, wild", "café", "dog"]
    assert "warning" not in cli.stderr


@pytest.mark.parametrize(
    "names", [["0", "1", "2", "3"], ["1 cent", "2 cents", "5 cents", "10 cents"], ["0 a", "b", "2 c", "3.5"]]
)
def test_numbers_that_are_no_indices_stay(labelled, names):
    assert labelled("\n".join(names)) == names


def test_classes_may_go_unnamed(labelled):
    assert labelled("0 ant\n3 dog") == labelled("ant\n\n\ndog") == ["ant", None, None, "dog"]
    assert labelled("1 b\n2 c\n3 d") == [None, "b", "c", "d"]


def test_a_background_label_is_skipped_aloud(cli, labelled):
    assert labelled("Background\na\nb\nc\nd") == ["a", "b", "c", "d"]
    assert '5 labels for 4 classes, so the first, "Background", is skipped' in cli.stderr


@pytest.mark.parametrize(
    ("text", "counts", "offset", "expected"),
    [
        ("a\nb\nc\nd\ne", "5 labels for 4 classes", "1", ["b", "c", "d", "e"]),
        ("a\nb\nc", "3 labels for 4 classes", "-1", [None, "a", "b", "c"]),
        ("0 a\n1 b\n2 c", "3 labels for 4 classes", "0", ["a", "b", "c", None]),
        ("a", "1 label for 4 classes", "0", ["a", None, None, None]),
    ],
)
def test_another_count_needs_an_offset(cli, labelled, text, counts, offset, expected):
    assert labelled(text, "--label-offset", offset) == expected
    message = cli.run_error("x.npy", "--labels", "labels.txt", "-o", "out.npy")
    assert counts in message
    assert f"--label-offset {offset}" in message
    assert not Path("out.npy").exists()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_another_encoding_is_named_as_the_cause(cli, labelled, encoding):
    Path("labels.txt").write_bytes("ant\nbee\ncafé\ndog".encode(encoding))
    assert '"labels.txt": it is not UTF-8' in cli.run_error("x.npy", "--labels", "labels.txt")


def test_top_classes_of_a_quantised_batch(cli):
    cli.echo_model((2, 3), "uint8", Quant(0.25, 1))
    np.save("x.npy", np.uint8([[2, 5, 5], [3, 0, 1]]))
    Path("labels.txt").write_text("a\nb\n\x1b[2J")
    assert cli("run", "model.tflite", "x.npy", "--labels", "labels.txt", "--top", "2").splitlines() == [
        "x: uint8 2x3",
        "           score  class",
        "  item 0  1.0000      1  b",
        "          1.0000      2  \\x1b[2J",
        "  item 1  0.5000      0  a",
        "          0.0000      2  \\x1b[2J",
    ]


def test_nan_ranks_last(cli):
    cli.echo_model((1, 1, 1, 3))
    np.save("x.npy", [[[[np.nan, -np.inf, 1]]]])
    (top,) = cli.json("run", "x.npy", "--top", "9")["outputs"][0]["top"]
    assert [entry["class"] for entry in top] == [2, 1, 0]


def test_labels_find_their_output(cli):
    Path("labels.txt").write_text("a\nb\nc")
    cli.model([model_input(np.zeros(shape, np.float32)) for shape in [(1, 4), (1, 3), (1, 5, 3)]])
    outputs = cli.json("run", "--zero-missing", "--labels", "labels.txt")["outputs"]
    assert [output["top"] is not None for output in outputs] == [False, True, False]
    cli.echo_model((1, 5, 3))
    assert "the model gives float32 1x5x3" in cli.run_error("--zero-missing", "--labels", "labels.txt")
