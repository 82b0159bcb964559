"""What a generation costs with each selection scheme, and with operators written in Python."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from deap import base, tools

import breeder
from breeder.evolution.packed import PackedPopulation
from breeder.evolution.plugin import SCHEMES
from phonology import mark_table


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    for size in (1000, 10_000):
        settings = {"population": size, "zeta": 10 / size, "noise": 0.5}
        # One varied population, on which every scheme is timed.
        literal = settings | {"mutation.exposure_below": 1}
        start, _ = breeder.evolve(breeder.toolbox("voicing", literal), 100, seed=1)
        toolboxes = {
            name: breeder.toolbox("voicing", settings | {"selection": name}) for name in SCHEMES
        }
        for name in ("select", "mate", "mutate", "evaluate"):
            toolbox = toolboxes[f"{name} in Python"] = breeder.toolbox("voicing", settings)
            toolbox.register("select", tools.selTournament, tournsize=3)
            toolbox.decorate(name, _wrapped)
        winnow = _generation(toolboxes["winnow"], start)
        for name, toolbox in toolboxes.items():
            cost = _generation(toolbox, start)
            yield (
                f"{name}, {size:,} individuals",
                f"{cost * 1e3:.2f} ms, {cost / winnow:.1f} × winnow",
            )
        yield f"assess, {size:,} individuals", _assessment(toolboxes["winnow"], start)


def _assessment(toolbox: base.Toolbox, population: list[Any]) -> str:
    words, times = toolbox.experiment.task.words, [time.process_time()]
    toolbox.assess(population)
    times.append(time.process_time())
    for tree in population:
        mark_table([tree], words)
    times.append(time.process_time())
    once, each = np.diff(times) * 1e3
    return f"{once:.1f} ms, against {each:.0f} ms for a mark_table a tree"


def _wrapped(function: Any) -> Any:
    return lambda *arguments, **keywords: function(*arguments, **keywords)


def _generation(toolbox: base.Toolbox, population: list[Any]) -> float:
    """The median CPU time to breed from one population, once there are twenty errors to recall."""
    run = breeder.Run(toolbox, 2, population=population)
    start, costs = [individual.genome for individual in population], []
    for _ in range(20):
        run.present(len(run.sequence))
    while run.present(len(run.sequence)) and len(costs) < 100 and sum(costs[1:]) < 1:
        island = PackedPopulation(run.pool.add(start))
        run.islands, began = [island], time.process_time()
        run.reproduce([run.evaluate(island)])
        costs.append(time.process_time() - began)
    return median(costs[1:])  # the first may compile
