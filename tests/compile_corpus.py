"""Compiles each small model in a folder, and holds it to the reference backend under ASan and UBSan.

GCC builds that program with every warning an error. Clang, whose warnings do not depend on optimisation, only reads it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import litho
from harness.generated_c import SANITIZERS, STRICT

COMMAND = Path(litho.__file__).with_name("litho")
MOST_BYTES = 1 << 20
CUSTOM_OPERATORS = {"TFLite_Detection_PostProcess"}
NARROW_WEIGHTS = {"int8", "uint8", "int4"}


def is_dynamic_range(operator):
    dtypes = [str(tensor.dtype) for tensor in operator.inputs if tensor is not None]
    return "float32" in dtypes and not NARROW_WEIGHTS.isdisjoint(dtypes)


def reason_to_skip(path):
    """Why a model is not expected to compile. It goes by the file, and never by what the generator says."""
    facts = json.loads(subprocess.check_output([COMMAND, "inspect", "--json", path]))
    if facts["cannot_run"]:
        return "Litho does not run it"
    if {row["name"] for row in facts["operator_kinds"] if row["custom"]} - CUSTOM_OPERATORS:
        return "it has custom operators"
    if any(-1 in port["shape_signature"][1:] for port in facts["inputs"] + facts["outputs"]):
        return "it has dynamic shapes"
    model = litho.Model(path)
    operators = [operator for subgraph in range(len(facts["subgraphs"])) for operator in model.operators(subgraph)]
    if any(port["dtype"] == "string" for port in facts["inputs"] + facts["outputs"]):
        return "it has strings"
    if any(map(is_dynamic_range, operators)):
        return "it has dynamic-range weights"
    return None


def verify(path, arguments):
    """A verdict, and its details."""
    if reason := reason_to_skip(path):
        return "skipped", reason
    environment = os.environ | {"CC": "gcc", "CFLAGS": " ".join([*STRICT, *SANITIZERS])}
    with tempfile.TemporaryDirectory() as folder:
        for command in (
            [COMMAND, "compile", path, "-o", folder, *arguments, "--verify"],
            ["clang-19", *STRICT, "-fsyntax-only", "-DMODEL_CALLBACKS", Path(folder, "model.c")],
        ):
            run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            if run.returncode != 0:
                return "FAILED", run.stdout + run.stderr
    return "matches", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to `litho compile`.")
    parser.add_argument("models", type=Path, nargs="+", help="files, or folders of them")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args, arguments = parser.parse_known_args()
    paths = [path for each in args.models for path in (sorted(each.glob("*.tflite")) if each.is_dir() else [each])]
    paths = [path for path in paths if path.stat().st_size < MOST_BYTES]
    counts = dict.fromkeys(["matches", "skipped", "FAILED"], 0)
    with ThreadPoolExecutor(args.jobs) as pool:
        for path, (verdict, details) in zip(paths, pool.map(lambda path: verify(path, arguments), paths), strict=True):
            counts[verdict] += 1
            print(f"{verdict:8}{path.name}  {details}".rstrip(), flush=True)
    print("{matches} match, {skipped} were skipped and {FAILED} failed.".format(**counts))
    sys.exit(counts["FAILED"] > 0 or counts["matches"] == 0)


if __name__ == "__main__":
    main()
