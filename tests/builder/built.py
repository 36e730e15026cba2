"""Runs what the builder made."""

import numpy as np

import litho
from harness import assert_same, run_litho, run_oracle


def random(shape, dtype="float32", low=-2, high=2):
    """The same for the same arguments."""
    rng = np.random.default_rng(list(shape))
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype in ("int8", "uint8", "int16"):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return np.asarray(rng.uniform(low, high, shape)).astype(dtype)


def assert_gives(model: litho.Model, inputs, expected, tolerance=None):
    for backends in (["reference"], ["cpu", "reference"]):
        (actual,) = run_litho(bytes(model), [inputs], backends=backends)
        for ours, theirs in zip(actual, expected, strict=True):
            assert_same(ours, theirs, tolerance)


def assert_as_litert(model: litho.Model, *inputs, oracle="reference"):
    """LiteRT takes the file, and Litho gives its results, which are returned."""
    (expected,) = run_oracle(bytes(model), [list(inputs)], oracle)
    assert_gives(model, list(inputs), expected)
    return expected
