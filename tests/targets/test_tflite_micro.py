"""The real TFLite Micro confirms each case of its profile."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from harness import OracleRefusedError, run_oracle
from targets.cases.tflite_micro import CASES, MISCOMPUTED

TYPE_NAMES = {number: name.lower() for name, number in vars(schema.TensorType).items() if name.isupper()}


def run_on_ones(content, oracle="micro-as-stored"):
    main = schema.ModelT.InitFromPackedBuf(content).subgraphs[0]
    inputs = [np.ones(main.tensors[i].shape, TYPE_NAMES[main.tensors[i].type]) for i in main.inputs]
    return run_oracle(content, [inputs], oracle)[0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.rule)
def test_it_runs_the_accepted_model_and_not_the_refused_one(case):
    run_on_ones(case.accepted_bytes())
    if case in MISCOMPUTED:
        accepted, refused = case.accepted_bytes(), case.refused_bytes()
        assert np.allclose(run_on_ones(accepted), run_on_ones(accepted, "optimised"))
        assert not np.allclose(run_on_ones(refused), run_on_ones(refused, "optimised"))
    else:
        with pytest.raises(OracleRefusedError, match=r"TFLM failed to allocate|invocation failed|status -(6|11)"):
            run_on_ones(case.refused_bytes())
