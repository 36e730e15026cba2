#!/usr/bin/env python3
"""Check Litho's GPU backends against LiteRT's reference kernels, and time them beside LiteRT's own GPU path."""

import argparse
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import compiled_model, options
from ai_edge_litert import interpreter as litert
from numpy.typing import NDArray

import litho
from arguments import find_models, positive
from engines import sample_inputs
from report import format_mean, format_ratio, model_cell, table_heading, table_row
from timing import take_turns

Arrays = list[NDArray[Any]]
Infer = Callable[[], Arrays]

BACKENDS = ["vulkan", "gles"]
PEER = "LiteRT"
TOLERANCE = 1e-4  # Of a float output's largest value.


def infer_with(interpreter: Any, inputs: Arrays) -> Infer:
    """From arrays of the host to arrays of the host."""
    interpreter.allocate_tensors()
    sources = [detail["index"] for detail in interpreter.get_input_details()]
    results = [detail["index"] for detail in interpreter.get_output_details()]

    def infer() -> Arrays:
        for index, value in zip(sources, inputs, strict=True):
            interpreter.set_tensor(index, value)
        interpreter.invoke()
        return [interpreter.get_tensor(index) for index in results]

    return infer


def load_peer(model: Path, reference: Any, inputs: Arrays) -> tuple[Infer, bool]:
    """LiteRT's GPU path in float32, and whether it leaves no operator to the CPU."""
    accelerators = compiled_model.HardwareAccelerator
    settings = options.Options(accelerators.GPU | accelerators.CPU, gpu_options=options.GpuOptions(enforce_f32=True))
    compiled = compiled_model.CompiledModel.from_file(str(model), options=settings)
    # Its buffers are in the order of the model's signature, which need not be that of the model's inputs.
    signature = compiled.get_signature_by_index(0)
    details = compiled.get_input_tensor_details(signature["key"])
    by_name = {detail["name"]: value for detail, value in zip(reference.get_input_details(), inputs, strict=True)}
    values = [by_name[details[name]["name"]] for name in signature["inputs"]]
    sources, results = compiled.create_input_buffers(0), compiled.create_output_buffers(0)
    types = [
        (math.prod(detail["shape"]), np.dtype(detail["dtype"])) for detail in (b.get_tensor_details() for b in results)
    ]

    def infer() -> Arrays:
        for buffer, value in zip(sources, values, strict=True):
            buffer.write(value)
        compiled.run_by_index(0, sources, results)
        return [buffer.read(*size_and_type) for buffer, size_and_type in zip(results, types, strict=True)]

    infer()
    return infer, compiled.is_fully_accelerated()


def find_fault(actual: Arrays, expected: Arrays) -> str | None:
    """Integers must be equal."""
    for position, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        allowed = TOLERANCE * np.abs(theirs[np.isfinite(theirs)]).max(initial=0) if theirs.dtype.kind == "f" else 0
        wrong = np.count_nonzero(~np.isclose(ours, theirs, rtol=0, atol=allowed, equal_nan=True))
        if wrong:
            return f"{wrong} of the {theirs.size} elements of output {position} differ from LiteRT's reference"
    return None


def measure(model: Path, args: argparse.Namespace) -> tuple[dict[str, float], bool]:
    """The seconds of each backend that is right and of the peer, and whether the peer left the CPU nothing."""
    reference = litert.Interpreter(str(model), experimental_op_resolver_type=litert.OpResolverType.BUILTIN_REF)
    inputs = sample_inputs(reference)
    expected = infer_with(reference, inputs)()
    runs, is_whole = {}, True
    for backend in args.backends:
        try:
            infer = infer_with(litho.Interpreter(model_path=model, backends=[backend], device=args.device), inputs)
            fault = find_fault(infer(), expected)
        except (RuntimeError, ValueError) as error:
            fault = str(error)
        if fault is None:
            runs[backend] = infer
        else:
            print(f"{backend} fails on {model}: {fault}", file=sys.stderr)
    try:
        runs[PEER], is_whole = load_peer(model, reference, inputs)
    except (RuntimeError, ValueError) as error:
        print(f"{PEER} refuses {model}: {error}", file=sys.stderr)
    return take_turns(runs, args.rounds), is_whole


def speed_up(seconds: dict[str, float], backend: str) -> float | None:
    return seconds[PEER] / seconds[backend] if PEER in seconds and backend in seconds else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help=".tflite files, or folders of them")
    parser.add_argument("--backends", nargs="+", choices=BACKENDS, default=BACKENDS, help="default: both")
    parser.add_argument("--device", default="", help="Litho's, by a part of its name (default: the best)")
    parser.add_argument("--rounds", type=positive, default=7, help="for each engine and model (default: %(default)s)")
    args = parser.parse_args()
    models = find_models(args.models)

    cells = [f"{PEER}, ms", *(cell for backend in args.backends for cell in (f"{backend}, ms", f"over {PEER}"))]
    print(table_heading("model", cells))
    results = []
    for model in models:
        try:
            seconds, is_whole = measure(model, args)
        except (RuntimeError, ValueError) as error:
            print(f"{model} was not checked: {error}", file=sys.stderr)
            continue
        results.append(seconds)
        times = {engine: f"{time * 1e3:.3g}" for engine, time in seconds.items()}
        cells = [times.get(PEER, "-") + " (part CPU)" * (not is_whole)]
        for backend in args.backends:
            cells += [times.get(backend, "failed"), format_ratio(speed_up(seconds, backend))]
        print(table_row([model_cell(model.stem), *cells]), flush=True)
    cells = [""]
    for backend in args.backends:
        cells += ["", format_mean(speed_up(seconds, backend) for seconds in results)]
    print(table_row(["geometric mean", *cells]))
    if any(backend not in seconds for seconds in results for backend in args.backends):
        return 1
    return 0 if len(results) == len(models) else 2


if __name__ == "__main__":
    sys.exit(main())
