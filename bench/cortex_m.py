#!/usr/bin/env python3
"""The MLPerf Tiny models on emulated Cortex-M cores, against TFLite Micro with CMSIS-NN.

The exit status is 1 if a model differs from the reference backend, or if a figure misses its target.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, fields
from pathlib import Path

import litho
from report import format_mean, format_ratio, table_heading, table_row

M4, M55 = "cortex-m4", "cortex-m55"
LEAST_SPEED_UP = {M4: 1.3, M55: 1.2}  # As a geometric mean.
MOST_OF_ARENA = 0.7
FLASH_FOR_A_CHANNEL = 5
FLASH_FOR_CODE = 16_000


@dataclass(frozen=True)
class Figures:
    """As `litho compile --json` names them."""

    instructions: int
    ram_bytes: int
    stack_bytes: int
    flash_bytes: int


@dataclass(frozen=True)
class Baseline:
    """Of tflite-micro 90b983c2 with CMSIS-NN 4ab83cc3. The arena is that on the M4."""

    instructions: dict[str, int]
    flash: dict[str, int]
    arena: int
    weights: int
    channels: int  # That have a scale of their own.

    def limits(self, core: str) -> dict[str, int]:
        return {
            "instructions": self.instructions[core],
            "ram_bytes": int(MOST_OF_ARENA * self.arena),
            "flash_bytes": self.weights + FLASH_FOR_A_CHANNEL * self.channels + FLASH_FOR_CODE,
        }


BASELINES = {
    "mlperf_ad_toycar_i8": Baseline({M4: 573_205, M55: 63_302}, {M4: 304_284, M55: 296_268}, 2_580, 270_880, 0),
    "mlperf_kws_dscnn_i8": Baseline({M4: 7_226_347, M55: 1_696_914}, {M4: 106_612, M55: 97_928}, 22_820, 24_376, 576),
    "mlperf_ic_resnet8_i8": Baseline(
        {M4: 28_505_615, M55: 4_421_980}, {M4: 148_976, M55: 139_232}, 54_996, 78_752, 336
    ),
    "mlperf_vww_mobilenet_i8": Baseline(
        {M4: 22_608_981, M55: 6_034_847}, {M4: 385_964, M55: 377_280}, 100_708, 219_072, 2_736
    ),
}


def measure(model: Path, core: str, rounding: str) -> Figures:
    command = [Path(litho.__file__).with_name("litho"), "compile", model, "--verify", core, "--rounding", rounding]
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run([*map(str, command), "-o", folder, "--json"], stdout=subprocess.PIPE, check=False)
    if result.returncode != 0:
        sys.exit(f"{model} does not compile, or differs from the reference backend on {core}")
    report = json.loads(result.stdout)
    return Figures(*(report[field.name] for field in fields(Figures)))


def speed_ups(core: str, figures: dict[str, Figures]) -> dict[str, float]:
    return {name: BASELINES[name].instructions[core] / ours.instructions for name, ours in figures.items()}


def table(core: str, figures: dict[str, Figures]) -> str:
    columns = ["instructions", "baseline", "fewer by", "RAM", "of its arena", "stack", "flash", "baseline"]
    lines = [table_heading(core, columns)]
    ratios = speed_ups(core, figures)
    for name, ours in figures.items():
        theirs = BASELINES[name]
        counts = [f"{ours.instructions:,}", f"{theirs.instructions[core]:,}", format_ratio(ratios[name])]
        ram = [f"{ours.ram_bytes:,}", f"{ours.ram_bytes / theirs.arena:.0%}", f"{ours.stack_bytes:,}"]
        lines.append(table_row([f"`{name}`", *counts, *ram, f"{ours.flash_bytes:,}", f"{theirs.flash[core]:,}"]))
    return "\n".join([*lines, table_row(["geometric mean", "", "", format_mean(ratios.values()), *[""] * 5])])


def missed_targets(core: str, figures: dict[str, Figures]) -> list[str]:
    misses = [
        f"on {core}, {name}: {key} is {getattr(ours, key)}, above {most}"
        for name, ours in figures.items()
        for key, most in BASELINES[name].limits(core).items()
        if getattr(ours, key) > most
    ]
    mean = statistics.geometric_mean(speed_ups(core, figures).values())
    if mean < LEAST_SPEED_UP[core]:
        misses.append(f"on {core}, the geometric mean is {mean:.2f}x, below {LEAST_SPEED_UP[core]}x")
    return misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds {', '.join(f'{name}.tflite' for name in BASELINES)}")
    parser.add_argument("--rounding", choices=["litert", "micro"], default="litert")
    arguments = parser.parse_args()
    misses = []
    for core in (M4, M55):
        figures = {name: measure(arguments.folder / f"{name}.tflite", core, arguments.rounding) for name in BASELINES}
        print(table(core, figures), end="\n\n", flush=True)
        misses += missed_targets(core, figures)
    if misses:
        sys.exit("\n".join(misses))


if __name__ == "__main__":
    main()
