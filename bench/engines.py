"""Litho and its peers, each loaded with the same inputs and ready to be timed."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import interpreter as litert
from numpy.typing import NDArray

import litho

Run = Callable[[], object]


def sample_inputs(interpreter: Any) -> list[NDArray[Any]]:
    """Noise for samples; zeros for what may be an index, a size or a mask."""
    rng = np.random.default_rng(0)

    def sample(shape: NDArray[np.int32], dtype: np.dtype[Any]) -> NDArray[Any]:
        if dtype.kind == "f":
            return np.asarray(rng.uniform(-1, 1, shape), dtype)
        if dtype.kind in "iu" and dtype.itemsize <= 2:
            return np.asarray(rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, endpoint=True), dtype)
        return np.zeros(shape, dtype)

    return [sample(detail["shape"], np.dtype(detail["dtype"])) for detail in interpreter.get_input_details()]


def feed(interpreter: Any) -> Run:
    interpreter.allocate_tensors()
    for detail, value in zip(interpreter.get_input_details(), sample_inputs(interpreter), strict=True):
        interpreter.set_tensor(detail["index"], value)
    invoke: Run = interpreter.invoke
    return invoke


def load_litho(model: Path, threads: int) -> Run:
    return feed(litho.Interpreter(model_path=model, num_threads=threads))


def load_xnnpack(model: Path, threads: int) -> Run:
    """LiteRT's default on a CPU."""
    return feed(litert.Interpreter(model_path=str(model), num_threads=threads))


def load_openvino(model: Path, threads: int) -> Run:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # Or it reports to an analytics service.
    import openvino  # noqa: PLC0415

    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
    request = openvino.Core().compile_model(str(model), "CPU", settings).create_infer_request()
    request.infer(sample_inputs(litho.Interpreter(model_path=model)))
    return lambda: request.infer(share_outputs=True)


ENGINES: dict[str, Callable[[Path, int], Run]] = {
    "litho": load_litho,
    "xnnpack": load_xnnpack,
    "openvino": load_openvino,
}
