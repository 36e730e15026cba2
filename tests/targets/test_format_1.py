"""A stored profile keeps its meaning. The answers were worked out from docs/profiles.md."""

from pathlib import Path

import numpy as np

import litho
from harness import Graph, Quant, Spec, constant, custom_op, model_input, op
from targets.case import content


def model():
    """All results but the convolution's are stored as scalars."""
    x = model_input(np.zeros([1, 6, 8, 4], np.int8), Quant(0.5, -3), shape_signature=[-1, 6, 8, 4])
    weights = constant(np.full([4, 1, 1, 2], -2, np.int8), Quant([0.25, 0.5, 1, 2]))
    y = Spec("int8", Quant(0.5, -3), [1, 3, 4, 4])
    real = model_input([1.0], shape_signature=[-1])
    return Graph(
        [
            op("CONV_2D", x, weights, None, out=y, padding="SAME", stride_w=2, stride_h=2, op_version=3),
            op("ABS", real),
            op("NEG", real),
            op("LOGISTIC", real),
            custom_op("FlexErf", real),
        ]
    )


def test_a_profile_of_format_1_keeps_its_meaning():
    target = litho.Target(Path(__file__).parent / "format_1/child.toml")
    assert (target.name, target.description) == ("stored", "An accelerator")
    assert (target.product_version, target.source) == ("1.0", "Its manual")

    report = target.check(content(model()))
    assert [finding.rule for finding in report.findings] == ["few-operators", "byte-inputs", "ranked-outputs"]
    assert [[(f.verdict, f.rule, f.hint) for f in entry.findings] for entry in report.operators] == [
        [("no", "replaced", "")],
        [("no", "ABS.types", "quantise it"), ("unknown", "static", "fix them")],
        [("unknown", "operator", "do without it"), ("unknown", "static", "fix them")],
        [("unknown", "LOGISTIC.types", "quantise it"), ("unknown", "static", "fix them")],
        [("no", "operator", "convert with builtins only")],
    ]
    convolution = report.operators[0]
    assert convolution.becomes == {"NPU": "GroupConvolution"}
    assert convolution.notes == ("slow", "shapes", "storage", "quantisation", "graph", "the operator", "arithmetic")
    assert report.operators[2].findings[1].reason == "the manual does not mention open sizes"
    assert report.operators[4].findings[0].reason == "it has no TensorFlow"
