"""Times several things fairly on a machine whose speed drifts."""

import statistics
import time
from collections.abc import Mapping

from engines import Run

ROUND_SECONDS = 0.05
PAUSE_SECONDS = 0.02  # Idle workers spin for a while. They must not take a core from the next engine.


def seconds_per_run(run: Run) -> float:
    """The mean over one round, after a run that wakes the threads and warms the caches."""
    time.sleep(PAUSE_SECONDS)
    run()
    runs, elapsed, start = 0, 0.0, time.perf_counter()
    while elapsed < ROUND_SECONDS:
        run()
        runs, elapsed = runs + 1, time.perf_counter() - start
    return elapsed / runs


def take_turns(runs: Mapping[str, Run], rounds: int) -> dict[str, float]:
    """The seconds that each takes: the median of rounds that they take in turn."""
    times = [{name: seconds_per_run(run) for name, run in runs.items()} for _ in range(rounds)]
    return {name: statistics.median(turn[name] for turn in times) for name in runs}
