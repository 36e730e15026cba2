#!/usr/bin/env python3
"""What a model costs besides its latency: memory, the time to a first result, batches and surplus threads."""

import argparse
import contextlib
import multiprocessing
import os
import re
import statistics
import time
from pathlib import Path

import litho
from engines import ENGINES, feed
from report import model_cell, table_heading, table_row
from timing import take_turns

STARTS = 7
ROUNDS = 7
BATCH = 10


def start(engine: str, model: Path) -> tuple[float, int]:
    """Seconds from opening the file to the first result, and the peak resident megabytes of this process."""
    began = time.perf_counter()
    ENGINES[engine](model, 1)()
    seconds = time.perf_counter() - began
    return seconds, int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def start_in_turn(model: Path) -> list[list[float]]:
    """The medians of `start` for Litho and for XNNPACK, each time in a new process."""
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        turns = [[pool.apply(start, (engine, model)) for engine in ("litho", "xnnpack")] for _ in range(STARTS)]
    return [[statistics.median(turn[engine][figure] for turn in turns) for engine in (0, 1)] for figure in (0, 1)]


def scaling(model: Path) -> list[str]:
    batched = litho.Interpreter(model_path=model)
    for detail in batched.get_input_details():
        batched.resize_tensor_input(detail["index"], [BATCH * detail["shape"][0], *detail["shape"][1:]])
    cores = len(os.sched_getaffinity(0))
    runs = {name: ENGINES["litho"](model, n) for name, n in [("one", 1), ("all", cores), ("surplus", 4 * cores)]}
    with contextlib.suppress(RuntimeError):  # Some models fix their batch.
        runs["batch"] = feed(batched)
    times = take_turns(runs, ROUNDS)
    batch = f"{times['batch'] / times['one']:.1f}x" if "batch" in times else "-"
    return [batch, f"{times['surplus'] / times['all']:.2f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help=".tflite files")
    columns = ["first result, ms", "XNNPACK's", "peak MB", "XNNPACK's", f"a batch of {BATCH}", "4 threads a core"]
    models = parser.parse_args().models
    print(table_heading("model", columns))
    for model in models:
        seconds, megabytes = start_in_turn(model)
        cells = [*(f"{value * 1e3:.0f}" for value in seconds), *(f"{value:.0f}" for value in megabytes)]
        print(table_row([model_cell(model.stem), *cells, *scaling(model)]), flush=True)


if __name__ == "__main__":
    main()
