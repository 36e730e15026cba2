"""The real Vela confirms each case of its profile, and what the profile says of its rewrites."""

import contextlib
import functools

import numpy as np
import pytest

import litho
from harness import OracleRefusedError, Tensor, constant, custom_op, op, run_oracle
from targets.case import content
from targets.cases.ethos_u55 import CASES, dilated, ones, x, y

number = functools.partial(y, dtype="int32")


def left_on_cpu(file):
    return run_oracle(file, [], "vela")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.rule)
def test_vela_takes_all_of_the_accepted_model_and_not_of_the_refused_one(case):
    assert left_on_cpu(case.accepted_bytes()) == []
    if case.rule != "dense":  # What Vela makes of sparse weights is undefined.
        with contextlib.suppress(OracleRefusedError):
            assert left_on_cpu(case.refused_bytes()) != []


def sized_by_batch(name, *, shows_size=False):
    """As Keras writes a layer for a batch of any size."""
    data = x(1, 2, 2, 1)
    shape = op("SHAPE", data, out=number(4), out_type="int32")
    batch = op("STRIDED_SLICE", shape, [0], [1], [1], out=number(), shrink_axis_mask=1)
    size = op("PACK", batch, 2, 2, 1, out=number(4), values_count=4)
    if name == "RESHAPE":
        return [op(name, data, size, out=y(1, 2, 2, 1)), *[size] * shows_size]
    return op(name, size, ones(1, 1, 1, 1), data, out=y(1, 2, 2, 1), padding="SAME", stride_h=1, stride_w=1)


def doubled_by_shape():
    data = x(1, 2, 2, 1)
    size = op("SLICE", op("SHAPE", data, out=number(4), out_type="int32"), [1], [2], out=number(2))
    return op("RESIZE_BILINEAR", data, op("MUL", size, 2, out=number(2)), out=y(1, 4, 4, 1))


def dilated_with_a_second_reader():
    result = dilated()
    return [result, op("RELU", result.producer.inputs[0], out=y(4, 3, 3, 2))]


def compiled():
    """Its scratch has no data, no producer and no scale."""
    return custom_op("ethos-u", constant(np.zeros(16, "uint8")), Tensor("uint8", shape=[64]), x(4), out=y(4))


REWRITES = {
    "size of a reshape": (lambda: sized_by_batch("RESHAPE"), 0),
    "size of a resize": (doubled_by_shape, 0),
    "size that is an output": (lambda: sized_by_batch("RESHAPE", shows_size=True), 3),
    "size of a transposed convolution": (lambda: sized_by_batch("TRANSPOSE_CONV"), 3),
    "dilation of a sequence": (lambda: dilated(by_rows=True), 0),
    "dilation with an activation": (lambda: dilated(activation="RELU"), 2),
    "dilation with a second reader": (dilated_with_a_second_reader, 2),
    "compiled already": (compiled, 0),
}


@pytest.mark.parametrize("name", REWRITES)
def test_as_many_operators_are_refused_as_vela_leaves_after_its_rewrites(name):
    model, count = REWRITES[name]
    report = litho.check(content(model), "ethos-u55")
    assert len(left_on_cpu(content(model))) == count
    assert sum(entry.verdict != "yes" for entry in report.operators) == count
