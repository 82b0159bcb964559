"""A quick estimate, from a sample of the grammar's errors, of what thousands of trees would gain.

An error is an observed winner and a loser that the grammar might have chosen instead. If a tree
gives the loser d more marks, it gains about (Σ d)² / Σ d² over the errors. That is one Newton step
on its weight, with the other weights held still.
"""

from typing import NamedTuple

import numpy as np

from breeder.evolution.rng import Rng, uniforms
from breeder.maxent.tableaux import Floats, Indices
from breeder.search.contests import Contests, Pairs, Prediction, differences_in
from breeder.search.model import Objective
from breeder.search.settings import DECIMALS, TUNING
from breeder.search.tidying import SizedTrees
from phonology.jit import kernel
from phonology.matching.marking import count
from phonology.trees.genome import Genome

SLOPE, SQUARES, SHARED, MOTHER_SLOPE, MOTHER_SQUARES, MARKS = range(6)
_UNLIKELY_PARSE = 1e-3


class Mothers(NamedTuple):
    """For each offspring: where its mother is among `rows`, her weight, and her price."""

    rows: Genome
    starts: Indices
    weights: Floats
    prices: Floats

    def take(self, chosen: Indices) -> "Mothers":
        return Mothers(self.rows, self.starts[chosen], self.weights[chosen], self.prices[chosen])


class Estimates(NamedTuple):
    """What each tree would gain, less its price. Equal `signatures` suggest equal marks."""

    gains: Floats
    signatures: Floats


class Errors:
    """At most `size` of the errors that a prediction implies, which stand for them all."""

    def __init__(self, contests: Contests, prediction: Prediction, size: int, rng: Rng) -> None:
        _, expected, observed = prediction
        candidates, output = contests.candidates, contests.parses_by_output.owner
        winners = np.flatnonzero(observed > _UNLIKELY_PARSE * contests.counts[output])
        where = candidates.owner[winners]
        shares = observed[winners] / candidates.sum(observed)[where]
        losers, repeats = candidates.items(where), candidates.sizes[where]
        masses = shares.repeat(repeats) * expected[losers]
        winners = winners.repeat(repeats)
        masses *= output[winners] != output[losers]
        # Systematic sampling. An error that is sure to be drawn keeps its own mass.
        chances = np.minimum(masses / max(masses.sum() / size, np.finfo(float).tiny), 1)
        kept = np.flatnonzero(np.diff(np.floor(chances.cumsum() + uniforms(rng, 1)), prepend=0))
        self.masses, self._exception = masses[kept] / chances[kept], contests.exception
        self.pairs = contests.pairs(winners[kept], losers[kept])
        step = -(-len(kept) // TUNING.first_errors) or 1
        few = kept[::step]
        self._few = (
            (contests.pairs(winners[few], losers[few]), self.masses[::step] * step)
            if step > 1
            else None
        )

    def __len__(self) -> int:
        return len(self.masses)

    def cases(self, genomes: list[Genome], most: int) -> Indices:
        """For lexicase selection: how much each tree favours the winner of some errors."""
        favour = count(genomes, self.pairs.losers) - count(genomes, self.pairs.winners)
        return favour[:, :: max(len(self) // most, 1)].astype(np.int64)

    def screen(self, trees: SizedTrees, objective: Objective, mothers: Mothers | None) -> Estimates:
        """Where the errors are many, only the trees that do best on a few of them meet them all."""
        none, best = np.zeros(len(trees.size)), np.arange(len(trees.size))
        mothers = mothers or Mothers(trees.rows, none.astype(np.int64), none, none)
        if self._few:
            gains = _estimates(*self._few, trees, objective, mothers, self._exception).gains
            best = np.sort(np.argsort(-gains, kind="stable")[: TUNING.finalists])
        found = Estimates(none - np.inf, none.copy())
        found.gains[best], found.signatures[best] = _estimates(
            self.pairs,
            self.masses,
            trees.take(best),
            objective,
            mothers.take(best),
            self._exception,
        )
        return found


def _estimates(
    pairs: Pairs,
    masses: Floats,
    trees: SizedTrees,
    objective: Objective,
    mothers: Mothers,
    exception: float,
) -> Estimates:
    """An offspring may pay by itself, beside its mother, or in her place."""
    sums, scratch = np.empty((len(trees.size), MARKS + 1)), np.zeros((3, len(masses) + 1), np.int32)
    _sum(trees.rows, trees.starts, mothers, pairs, masses, scratch, sums)
    slope, squares, shared, her_slope, her_squares, marks = sums.T
    # Where marks differ by 1 at most, the winner alone has (Σ d² - Σ d) / 2 of them.
    slope = slope - (exception - 1) * (squares - slope) / 2
    her_slope = her_slope - (exception - 1) * (her_squares - her_slope) / 2
    precision = objective.precision(trees.size, marks / max(len(masses), 1))
    alone = np.maximum(slope, 0) ** 2 / (squares + 2 * precision)
    # Weight that moves from a mother to her child matters only where the two differ.
    change, spread = slope - her_slope, (squares - 2 * shared + her_squares) / 2
    weights = mothers.weights
    moved = np.clip(change / (spread + 2 * precision), 0, weights)
    beside = change * moved - (spread + 2 * precision) * moved**2 / 2
    instead = change * weights - spread * weights**2 / 2 + mothers.prices
    gains = np.maximum.reduce([alone, beside, instead]) - objective.prices(trees.size)
    is_of_use = (slope.round(DECIMALS) > 0) | (weights > 0)
    signatures = slope + np.pi * squares + marks
    return Estimates(
        np.where(is_of_use, gains, -np.inf).round(DECIMALS), signatures.round(DECIMALS)
    )


@kernel
def _sum(
    rows: Genome,
    starts: Indices,
    mothers: Mothers,
    pairs: Pairs,
    masses: Floats,
    scratch: Indices,
    sums: Floats,
) -> None:
    """Sisters should lie side by side, so that their mother is matched once."""
    places, differences, hers = scratch[0], scratch[1], scratch[2]
    her_slope = her_squares = 0.0
    for at, start in enumerate(starts):
        if mothers.weights[at] and (at == 0 or mothers.starts[at] != mothers.starts[at - 1]):
            found, _ = differences_in(
                mothers.rows[mothers.starts[at] :], pairs, places, differences
            )
            her_slope = her_squares = 0.0
            for i in range(len(hers)):
                hers[i] = 0
            for i in range(found):
                hers[places[i]] = differences[i]
                her_slope += masses[places[i]] * differences[i]
                her_squares += masses[places[i]] * differences[i] ** 2
        found, marks = differences_in(rows[start:], pairs, places, differences)
        slope = squares = shared = 0.0
        for i in range(found):
            error = np.uint64(places[i])
            part = masses[error] * differences[i]
            slope, squares = slope + part, squares + part * differences[i]
            shared += part * hers[error]
        out = sums[at]
        out[SLOPE], out[SQUARES], out[SHARED], out[MARKS] = slope, squares, shared, marks
        out[MOTHER_SLOPE], out[MOTHER_SQUARES] = her_slope, her_squares
