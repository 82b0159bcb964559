"""How `breeder run` scales: with workers, with the number of runs, and with the size of a run."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import breeder
from benchmarks.timing import BREEDER, call, median, process
from breeder.runs.simulation import simulate

# With random feedback half the trials are errors at any size, so no run is spared work by learning.
STEADY = {"noise": 0.5}
MEDIALS = "{,s,m,n,l,f,ʃ,r,x,z}"
TENFOLD: dict[str, dict[str, Any]] = {
    "population": {"population": 10_000, "zeta": 0.001},
    "trials": {"trials": 10_000},
    "stimuli": {
        "groups.tense.winners": [f"ˈ{{p,t,k}}{MEDIALS}T{{b,d,g}}"],
        "groups.tense.losers": [f"ˈ{{b,d,g}}{MEDIALS}T{{p,t,k}}"],
        "groups.lax.winners": [f"ˈ{{p,t,k}}{MEDIALS}L{{b,d,g}}"],
        "groups.lax.losers": [f"ˈ{{b,d,g}}{MEDIALS}L{{p,t,k}}"],
    },
}


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    yield from sizes()
    yield from memory(scratch)
    yield from speed_up(scratch)


def sizes(runs: int = 4) -> Iterator[tuple[str, object]]:
    def cost(settings: dict[str, Any]) -> float:
        experiment = breeder.load("voicing", STEADY | settings)
        return call(lambda: [simulate(experiment, number + 1) for number in range(runs)]).cpu / runs

    cost({"trials": 10})
    base = cost({})
    yield "One run of voicing with noise 0.5", f"{base:.3g} CPU s"
    for name, settings in TENFOLD.items():
        yield f"Ten times the {name}", f"{cost(settings) / base:.1f} times as long"


def memory(scratch: Path) -> Iterator[tuple[str, object]]:
    short = ("--set", "trials=20", "--set", "population=200")
    for runs in (100, 1000, 5000):
        cost = process(*_voicing(scratch, "--runs", runs, "--quiet", *short))
        yield f"Peak memory of {runs} short runs", f"{cost.megabytes:.0f} MB"


def speed_up(scratch: Path) -> Iterator[tuple[str, object]]:
    """Whole processes by the clock, so this needs two idle cores."""
    for runs, measured in ((50, median), (500, lambda measure: measure())):
        one, two = (
            measured(partial(process, *_voicing(scratch, "--runs", runs, "--jobs", jobs)))
            for jobs in (1, 2)
        )
        yield f"{runs} runs, one worker", one
        yield (
            f"{runs} runs, two workers",
            f"{two.wall:.3g} s, {one.wall / two.wall:.2f} times as fast",
        )


def _voicing(scratch: Path, *options: str | int) -> list[str | Path | int]:
    return [*BREEDER, "run", "voicing", "--out", scratch / "out", "--overwrite", *options]
