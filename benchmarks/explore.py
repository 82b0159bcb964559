"""How often the explore preset, and the paper's settings, reach 0.90 on unseen words."""

import time
from collections.abc import Iterator
from pathlib import Path

import breeder
from benchmarks.patterns import CHOSEN_ON, HELD_OUT, write_language

RUNS, WINNERS = 40, 50
FIRST_SEED = 1000  # not among those on which the preset was chosen


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    for pattern in CHOSEN_ON + HELD_OUT:
        # Every run has words of its own.
        tables = [
            write_language(pattern, scratch / f"{seed}.csv", WINNERS, seed)
            for seed in range(FIRST_SEED, FIRST_SEED + RUNS)
        ]
        outcomes = (_outcome(tables, preset) for preset in ("explore", None))
        yield pattern.__name__, "explore {}; paper {}".format(*outcomes)


def _outcome(tables: list[Path], preset: str | None) -> str:
    passed, costs = 0, []
    for seed, table in enumerate(tables, FIRST_SEED):
        start = time.process_time()
        _, log = breeder.evolve(breeder.toolbox(table, preset=preset), seed=seed)
        passed += log[-1]["test"] >= 0.9
        costs.append(time.process_time() - start)
    return f"{passed} of {len(tables)}, {sum(costs) / len(costs):.2f} CPU s a run"
