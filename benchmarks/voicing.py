"""The paper's simulation: its speed beside the baseline's, and its success rate."""

import os
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from deap import algorithms

import breeder
from benchmarks.timing import BREEDER, call, median, process
from breeder.runs.statistics import wilson_interval

RUNS, BASELINE_RUNS, ROUNDS = 50, 8, 3


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    command = [*BREEDER, "run", "voicing", "--out", scratch / "voicing", "--overwrite"]
    yield "breeder --help", median(lambda: process(*BREEDER, "--help"))
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(scratch / "cold")):
        yield "one run, with nothing compiled", process(*command, "--runs", 1)
    ours = median(lambda: process(*command), ROUNDS)
    yield f"breeder run voicing, {RUNS} runs", ours
    if data:
        theirs = process(sys.executable, data / "baseline" / "tuned_breeder.py", BASELINE_RUNS)
        yield f"tuned baseline, {BASELINE_RUNS} runs", theirs
        yield "times as fast, run for run", round(theirs.cpu / BASELINE_RUNS / (ours.cpu / RUNS))
    seeds = iter(range(100))
    toolbox = breeder.toolbox("voicing")
    yield (
        "breeder.evolve, one run",
        median(lambda: call(lambda: breeder.evolve(toolbox, seed=next(seeds))), 9),
    )
    yield "eaGenerateUpdate, one run", median(lambda: call(lambda: _ask_and_tell(next(seeds))), 5)
    for below in (0.25, 1):
        yield f"runs that pass, exposure_below = {below}", _success(below, scratch / str(below))


def _ask_and_tell(seed: int) -> None:
    random.seed(seed)
    algorithms.eaGenerateUpdate(breeder.toolbox("voicing"), 1000, verbose=False)


def _success(below: float, out: Path) -> str:
    settings = {"runs": 200, "mutation.exposure_below": below, "history": 0}
    results = breeder.run("voicing", out, settings)
    table = results.table()
    by_last_pair = sum(results.curve(run)["probability"][-1] > 0.9 for run in results.finished())
    passed = table[table["success"] == 1]
    low, high = wilson_interval(len(passed), len(table))
    return (
        f"{len(passed)} of {len(table)} ({low:.0%} to {high:.0%}), "
        f"at trial {passed['trials_to_criterion'].median():.0f} (median), "
        f"with {table['errors'].mean():.0f} errors a run; "
        f"{by_last_pair} pass on the last trial's own pair"
    )
