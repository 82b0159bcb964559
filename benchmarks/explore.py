"""How often the explore preset reaches 0.90 on unseen words."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import breeder
from benchmarks import prosodic_patterns
from benchmarks.patterns import CHOSEN_ON, HELD_OUT, Judged, write_language

RUNS, WINNERS = 5, 50
FIRST_SEED = 1000  # not among those on which the preset was chosen


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    for pattern in prosodic_patterns.HELD_OUT + prosodic_patterns.CHOSEN_ON + CHOSEN_ON + HELD_OUT:
        yield pattern.__name__, _outcome(_tables(pattern, scratch))


def _tables(pattern: Callable[[Random], Judged], scratch: Path) -> list[Path]:
    """Every run has words of its own."""
    seeds = range(FIRST_SEED, FIRST_SEED + RUNS)
    return [write_language(pattern, scratch / f"{seed}.csv", WINNERS, seed) for seed in seeds]


def _outcome(tables: list[Path]) -> str:
    passed, costs = 0, []
    for seed, table in enumerate(tables, FIRST_SEED):
        start = time.process_time()
        _, log = breeder.evolve(breeder.toolbox(table, preset="explore"), seed=seed)
        passed += log[-1]["test"] >= 0.9
        costs.append(time.process_time() - start)
    return f"{passed} of {len(tables)}, {sum(costs) / len(costs):.2f} CPU s a run"
