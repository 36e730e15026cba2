"""What the profiles that rest on vendors' documents say of each type, and of what an operator becomes."""

import functools

import pytest

import litho
from harness import Spec, custom_op, op
from targets import vendor_types
from targets.case import content
from targets.samples import QUANTS, grouped, sample, unquantized

SENTIS = ["sentis-cpu", "sentis-gpu-compute", "sentis-gpu-pixel"]
TYPES = {
    "sentis-cpu": vendor_types.SENTIS,
    "neuropilot-cpu": vendor_types.NEUROPILOT,
    "helia-aot": vendor_types.HELIA_AOT,
    "armnn": vendor_types.ARMNN | vendor_types.ARMNN_OF_ANY_TYPE,
}

target = functools.cache(litho.Target)


def answer(profile, operator):
    return target(profile).check(content(operator)).operators[-1]


def expected_verdict(profile, name, dtype):
    types = TYPES[profile][name]
    if profile == "sentis-cpu" and dtype in QUANTS and "int32" in types:
        return "unknown"
    if profile == "armnn" and name == "LSTM" and dtype in ("int8", "uint8"):
        return "unknown"
    if dtype not in types:
        is_open = profile == "helia-aot" or (profile == "armnn" and name in vendor_types.ARMNN_OF_ANY_TYPE)
        return "unknown" if is_open else "no"
    has_int64_bias = dtype == "int16" and ("CONV" in name or name in ("FULLY_CONNECTED", "LSTM"))
    return "unknown" if has_int64_bias else "yes"


@pytest.mark.parametrize("profile", TYPES)
def test_every_operator_in_every_type(profile):
    pairs = [(name, dtype) for name in TYPES[profile] for dtype in vendor_types.PROBES]
    verdicts = {pair: answer(profile, sample(*pair)).verdict for pair in pairs}
    assert verdicts == {pair: expected_verdict(profile, *pair) for pair in pairs}


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16", "uint32", "int64", "uint64"])
def test_sentis_takes_any_plain_integer_for_its_int(dtype):
    assert answer("sentis-cpu", unquantized(sample("MUL", dtype))).verdict == "yes"
    assert answer("sentis-cpu", unquantized(sample("MEAN", dtype))).verdict == "no"


@pytest.mark.parametrize(
    ("profile", "name", "verdict"),
    [
        *((profile, "RNN", "unknown") for profile in SENTIS),
        *(("sentis-gpu-pixel", name, "no") for name in ("STABLEHLO_ADD", "UNIQUE", "LSTM")),
        ("neuropilot-cpu", "RNN", "no"),
        ("helia-aot", "RNN", "no"),
        ("helia-aot", "VAR_HANDLE", "unknown"),
        ("armnn", "RNN", "no"),
        ("armnn", "FAKE_QUANT", "no"),
        ("armnn", "TILE", "unknown"),
    ],
)
def test_an_operator_is_unknown_only_where_the_source_leaves_it_open(profile, name, verdict):
    x = sample("RELU").inputs[0]
    assert answer(profile, op(name, x, out=Spec("float32", None, x.shape))).verdict == verdict


def test_helia_aot_passes_on_what_vela_compiled():
    x = sample("RELU", "int8").inputs[0]
    assert answer("helia-aot", custom_op("ethos-u", x)).verdict == "yes"
    assert answer("helia-aot", custom_op("other", x)).verdict == "no"


@pytest.mark.parametrize(
    ("profile", "name", "becomes"),
    [
        *((profile, "L2_POOL_2D", {"Sentis": "Square + AveragePool + Sqrt"}) for profile in SENTIS),
        ("sentis-cpu", "UNPACK", {"Sentis": "Select"}),
        ("neuropilot-cpu", "CONV_2D", {"NeuroPilot": "Conv2D", "NNAPI": "CONV_2D"}),
        ("neuropilot-cpu", "RELU_N1_TO_1", {"NeuroPilot": "ReLU1", "NNAPI": "RELU1"}),
        ("neuropilot-cpu", "PADV2", {"NeuroPilot": "Pad", "NNAPI": "PAD_V2"}),
        ("neuropilot-cpu", "LSTM", {"NeuroPilot": "QLSTM", "NNAPI": "QUANTIZED_16BIT_LSTM"}),
        ("helia-aot", "SPLIT_V", {"parser": "parse_split_v"}),
        ("armnn", "PACK", {"ArmNN": "Stack"}),
        ("armnn", "LSTM", {"ArmNN": "Lstm"}),
    ],
)
def test_the_vendors_name_is_reported(profile, name, becomes):
    assert answer(profile, sample(name)).becomes == becomes


@pytest.mark.parametrize("profile", SENTIS)
def test_directml_accelerates_on_the_compute_backend_alone(profile):
    marked = {name for name in vendor_types.SENTIS if "DirectML" in "".join(answer(profile, sample(name)).notes)}
    products = {"BATCH_MATMUL", "CONV_2D", "CONV_3D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV"}
    reductions = {"L2_NORMALIZATION", "REDUCE_ALL", "REDUCE_ANY", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"}
    assert marked == (products | reductions if profile == "sentis-gpu-compute" else set())


@pytest.mark.parametrize(
    ("name", "dtype", "falls_back"),
    [("DIV", "float32", False), ("DIV", "int8", True), ("MEAN", "int16", True), ("ADD", "int16", False)],
)
def test_arm_nn_tells_when_it_needs_its_reference_backend(name, dtype, falls_back):
    assert ("CpuRef" in "".join(answer("armnn", sample(name, dtype)).notes)) == falls_back


@pytest.mark.parametrize(
    ("row", "nnapi", "operator", "refused_type"),
    [
        ("GroupConv2D", "GROUPED_CONV_2D", grouped(), "int8"),
        ("InstanceNorm", "INSTANCE_NORMALIZATION", sample("INSTANCE_NORMALIZATION"), "float16"),
    ],
)
def test_neuropilots_composite_operators(row, nnapi, operator, refused_type):
    neuropilot, becomes = target("neuropilot-cpu"), {"NeuroPilot": row, "NNAPI": nnapi}
    assert [entry.becomes for entry in neuropilot.table() if entry.name == row] == [becomes]
    assert answer("neuropilot-cpu", operator).becomes == becomes

    def query(name, dtype):
        inputs = [litho.Tensor(dtype, x.shape, is_constant=x.role == "constant") for x in operator.inputs]
        return neuropilot.supports(litho.Operator(name, inputs, [litho.Tensor(dtype, operator.outputs[0].shape)]))

    for name in (row, operator.name):
        assert (query(name, "float32").verdict, query(name, "float32").becomes) == ("yes", becomes)
        assert [finding.rule for finding in query(name, refused_type).findings] == [f"{row}.types"]
