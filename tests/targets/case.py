"""A pair of models for one rule of a built-in profile. Each file in cases/ has a list of them, `CASES`."""

import functools
import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Graph, Model
from harness.graph import Operator


def content(model) -> bytes:
    """From whatever `Model` takes, a `Model`, an operator, the bytes of a file, or a function that gives one."""
    if callable(model):
        model = model()
    if isinstance(model, Operator):
        model = Graph(model.outputs, keep=[model])
    return bytes(model if isinstance(model, Model | bytes | bytearray) else Model(model))


@dataclass(frozen=True)
class Case:
    profile: str
    rule: str
    accepted: Any
    refused: Any
    accepted_verdict: str = "yes"

    def __str__(self):
        return f"{self.profile}:{self.rule}"

    def accepted_bytes(self) -> bytes:
        return content(self.accepted)

    def refused_bytes(self) -> bytes:
        return content(self.refused)


@functools.cache
def all_cases(profile=None) -> list[Case]:
    files = sorted(Path(__file__).with_name("cases").glob("*.py"))
    cases = [case for file in files for case in importlib.import_module(f"targets.cases.{file.stem}").CASES]
    return [case for case in cases if profile in (None, case.profile)]


def findings_of(report):
    """Those about the model, and those about each operator."""
    return [*report.findings, *(finding for entry in report.operators for finding in entry.findings)]
