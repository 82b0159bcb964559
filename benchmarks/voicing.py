"""The paper's simulation: its speed beside the baseline's, and its success rate."""

import os
import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from deap import algorithms

import breeder
from benchmarks.matching import random_words
from benchmarks.timing import BREEDER, call, median, process
from breeder.runs.statistics import wilson_interval
from phonology import IPA

RUNS, BASELINE_RUNS, ROUNDS = 50, 8, 3


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    command = [*BREEDER, "run", "voicing", "--out", scratch / "voicing", "--overwrite"]
    yield "breeder --help", median(lambda: process(*BREEDER, "--help"))
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(scratch / "cold")):
        yield "the first breeder run voicing, with nothing compiled", process(*command)
        yield from first_uses(BREEDER, scratch)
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


def first_uses(program: Sequence[str], scratch: Path) -> Iterator[tuple[str, str]]:
    """Small jobs by the clock, twice each. The difference is what was left to compile."""
    (scratch / "words.txt").write_text("\n".join(random_words(IPA, 100, range(1, 4))), "utf-8")
    saving = ["--runs", 1, "--out", scratch / "first", "--overwrite"]
    jobs: dict[str, list[Any]] = {
        "marks": ["*C", "pat"],
        "learn": [scratch / "words.txt", "--set", "generations=3", *saving],
        "compare": ["voicing", "--vary", "selection=winnow,tournament,lexicase", *saving],
        "solve": ["lumi", *saving],
    }
    for name, arguments in jobs.items():
        first, second = (process(*program, name, *arguments).wall for _ in range(2))
        yield f"then breeder {name}", f"{first:.2g} s, and {second:.2g} s the second time"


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
