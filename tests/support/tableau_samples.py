"""Tableaux for tests, and the likelihood written the slow and obvious way."""

import math
from importlib.resources import files
from pathlib import Path

import numpy as np

from breeder.maxent import Tableaux, read_tableaux

EXPERIMENTS = Path(str(files("breeder_experiments")))
DUTCH_START = [10, 10, 10, 10, 0]


def dutch():
    return read_tableaux(EXPERIMENTS / "dutch-syllables.csv")


def bait(counts=(0.9, 0.1)):
    return Tableaux.from_arrays(
        [[1, 0], [0, 1]],
        counts,
        constraints=["NoCoda", "Faith"],
        inputs=["bait"],
        outputs=["bait", "bai"],
    )


def random_tableaux(seed, *, hidden=False, offsets=False, most=6, kind=np.asarray):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 5, rng.integers(1, 7))
    parses = rng.integers(1, 4 if hidden else 2, sizes.sum())
    marks = rng.integers(0, 3, (parses.sum(), rng.integers(1, 6)))
    counts = rng.integers(1, most + 1, sizes.sum()) * (rng.random(sizes.sum()) < 0.4)
    counts[0] += 1
    return Tableaux.from_arrays(
        kind(marks),
        counts,
        sizes,
        rows_per_output=parses,
        offsets=rng.normal(size=len(marks)) if offsets else None,
    )


def plain_log_likelihood(tableaux, weights):
    offsets = 0 if tableaux.offsets is None else tableaux.offsets
    masses = [math.exp(harmony) for harmony in offsets - tableaux.marks @ weights]
    total = 0.0
    for output, count in enumerate(tableaux.counts):
        rivals = tableaux.rows_by_tableau.span(tableaux.outputs_by_tableau.owner[output])
        own = sum(masses[tableaux.rows_by_output.span(output)])
        total += count * math.log(own / sum(masses[rivals])) if count else 0
    return total
