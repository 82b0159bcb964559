"""A quick estimate, from a sample of the grammar's errors, of what thousands of trees would gain.

An error is an observed winner and a loser that the grammar might have chosen instead. If a tree
gives the loser d more marks, it gains about (Σ d)² / Σ d² over the errors. That is one Newton step
on its weight, with the other weights held still.
"""

import math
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
SKETCH = 64  # numbers in the summary of which errors a tree would mend
_UNLIKELY_PARSE = 1e-3


class Mothers(NamedTuple):
    """For each offspring: where its mother is among `rows`, her weight, and her price."""

    rows: Genome
    starts: Indices
    weights: Floats
    prices: Floats

    def take(self, chosen: Indices) -> "Mothers":
        return Mothers(self.rows, self.starts[chosen], self.weights[chosen], self.prices[chosen])


class Prospects(NamedTuple):
    """What each tree would gain, its price, and a sketch of its d on every error.

    A sketch adds the errors into a few bins, each with a random sign. That nearly keeps the angle
    between two trees' vectors of d (a count sketch), and so shows how far they do the same work.
    """

    gains: Floats
    prices: Floats
    sketches: Floats

    @property
    def margins(self) -> Floats:
        return (self.gains - self.prices).round(DECIMALS)

    def take(self, chosen: Indices) -> "Prospects":
        return Prospects(*(part[chosen] for part in self))

    def best(self, count: int) -> Indices:
        """The places of the highest margins, among trees that are of some use."""
        margins = self.margins
        useful = np.flatnonzero(np.isfinite(margins))
        return useful[np.argsort(-margins[useful], kind="stable")[:count]]

    def best_sharing(self, count: int) -> Indices:
        """The same once each tree has lost the part of its gain that a better one would take.

        Without this fitness sharing, variants of a few trees soon fill the whole population. A
        larger tree takes nothing, since its lead may vanish once other constraints are added.
        """
        order = self.best(TUNING.finalists)
        gains, prices, sketches = self.take(order)
        lengths = np.linalg.norm(sketches, axis=1, keepdims=True)
        directions = sketches / np.where(lengths.round(DECIMALS) > 0, lengths, np.inf)
        is_rival = np.tri(len(order), k=-1, dtype=bool) & (prices <= prices[:, None])
        cosines = (directions @ directions.T).max(axis=1, where=is_rival, initial=0)
        overlap = (cosines**2).round(4)
        shared = np.where(overlap < 1, gains - overlap * np.maximum(gains, 0), -np.inf)
        return order[Prospects(shared, prices, sketches).best(count)]


class _Sample(NamedTuple):
    """Errors, how many each stands for, and its signed weight in a sketch."""

    pairs: Pairs
    masses: Floats
    in_sketch: Floats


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
        winners, losers, self.masses = winners[kept], losers[kept], masses[kept] / chances[kept]
        self.pairs, self._exception = contests.pairs(winners, losers), contests.exception
        in_sketch = np.sqrt(self.masses) * np.where(uniforms(rng, len(kept)) < 0.5, -1, 1)
        self._all = self._few = _Sample(self.pairs, self.masses, in_sketch)
        if (step := math.ceil(len(kept) / TUNING.first_errors)) > 1:
            pairs = contests.pairs(winners[::step], losers[::step])
            self._few = _Sample(pairs, self.masses[::step] * step, in_sketch[::step].copy())

    def __len__(self) -> int:
        return len(self.masses)

    def cases(self, genomes: list[Genome], most: int) -> Indices:
        """For lexicase selection: how much each tree favours the winner of some errors."""
        favour = count(genomes, self.pairs.losers) - count(genomes, self.pairs.winners)
        return favour[:, :: max(len(self) // most, 1)].astype(np.int64)

    def screen(
        self, trees: SizedTrees, objective: Objective, mothers: Mothers | None = None
    ) -> tuple[Indices, Prospects]:
        """The places of the trees that do best on a few errors, and their prospects on them all."""
        none = np.zeros(len(trees.size))
        mothers = mothers or Mothers(trees.rows, none.astype(np.int64), none, none)
        first = self._prospects(self._few, trees, objective, mothers)
        best = np.sort(first.best(TUNING.finalists))
        if self._few is self._all:
            return best, first.take(best)
        return best, self._prospects(self._all, trees.take(best), objective, mothers.take(best))

    def _prospects(
        self, sample: _Sample, trees: SizedTrees, objective: Objective, mothers: Mothers
    ) -> Prospects:
        """An offspring may pay by itself, beside its mother, or in her place."""
        sums, sketches = np.empty((len(trees.size), MARKS + 1)), np.zeros((len(trees.size), SKETCH))
        scratch = np.zeros((3, len(sample.masses) + 1), np.int32)
        _sum(trees.rows, trees.starts, mothers, sample, scratch, sums, sketches)
        slope, squares, shared, her_slope, her_squares, marks = sums.T
        # Where marks differ by 1 at most, the winner alone has (Σ d² - Σ d) / 2 of them.
        slope = slope - (self._exception - 1) * (squares - slope) / 2
        her_slope = her_slope - (self._exception - 1) * (her_squares - her_slope) / 2
        precision = objective.precision(trees.size, marks / max(len(sample.masses), 1))
        alone = np.maximum(slope, 0) ** 2 / (squares + 2 * precision)
        # Weight that moves from a mother to her child matters only where the two differ.
        change, spread = slope - her_slope, (squares - 2 * shared + her_squares) / 2
        weights = mothers.weights
        moved = np.clip(change / (spread + 2 * precision), 0, weights)
        beside = change * moved - (spread + 2 * precision) * moved**2 / 2
        instead = change * weights - spread * weights**2 / 2 + mothers.prices
        is_of_use = (slope.round(DECIMALS) > 0) | (weights > 0)
        gains = np.where(is_of_use, np.maximum.reduce([alone, beside, instead]), -np.inf)
        return Prospects(gains, objective.prices(trees.size), sketches)


@kernel
def _sum(
    rows: Genome,
    starts: Indices,
    mothers: Mothers,
    sample: _Sample,
    scratch: Indices,
    sums: Floats,
    sketches: Floats,
) -> None:
    """Sisters should lie side by side, so that their mother is matched once."""
    places, differences, hers = scratch[0], scratch[1], scratch[2]
    pairs, masses, in_sketch = sample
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
            sketches[at, error % np.uint64(SKETCH)] += in_sketch[error] * differences[i]
        out = sums[at]
        out[SLOPE], out[SQUARES], out[SHARED], out[MARKS] = slope, squares, shared, marks
        out[MOTHER_SLOPE], out[MOTHER_SQUARES] = her_slope, her_squares
