"""Which constraints earn a place in the grammar, and at what weights.

The cost of a grammar is minus the log-likelihood of some forced choices, plus a Gaussian prior on
its weights, plus a price for each constraint. A quadratic model of that cost says which constraint
to add, drop or swap once all the other weights have adjusted. The true cost has the last word.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.evolution.genotypes import Members
from breeder.evolution.pool import Reals
from breeder.search.batches import Batch
from breeder.search.terms import Costs
from phonology.jit import kernel
from phonology.trees.genome import Genome

Flags = NDArray[np.bool_]

NOBODY = -1
_MOST_MOVES, _MOST_REFUSALS = 60, 12
_LEAST_GAIN, _LEAST_CURVATURE = 0.05, 1e-3
_ALIKE = 0.8  # the squared cosine at which two columns count as one constraint


class Grammar(NamedTuple):
    """Weighted constraints. A constraint's `worth` is about what would be lost without it."""

    genomes: list[Genome]
    weights: Reals
    worth: Reals
    background: Reals  # the weights of a batch's first columns, which are no part of harmony

    @classmethod
    def unweighted(cls, genomes: list[Genome]) -> "Grammar":
        return cls(genomes, np.zeros(len(genomes)), np.zeros(len(genomes)), np.empty(0))

    def take(self, kept: Members) -> "Grammar":
        genomes = [self.genomes[at] for at in kept]
        return Grammar(genomes, self.weights[kept], self.worth[kept], self.background)

    def weights_in(self, batch: Batch) -> Reals:
        """In the order of a batch's columns. Any background that is new has no weight yet."""
        new = np.zeros(len(batch.variances) - len(self.background))
        return np.r_[self.background, new, self.weights]


def chance_of_error(odds: Reals) -> Reals:
    return 0.5 + 0.5 * np.tanh(0.5 * odds)


class Weighing:
    """A grammar among candidates, which `improve` changes a constraint at a time.

    `costs` are the grammar's and then the candidates'.
    """

    def __init__(
        self, batch: Batch, grammar: Grammar, candidates: list[Genome], costs: Costs
    ) -> None:
        self.genomes, self.first = grammar.genomes + candidates, len(batch.variances)
        self.columns = batch.differences(self.genomes)
        self.rows, self.counts = self.columns.tocsr(), batch.choices.counts.astype(np.float32)
        self.prices, self.means = (np.pad(each, (self.first, 0)) for each in costs[:2])
        self.precision = 1 / np.r_[batch.variances, costs.variances]
        self.is_background = np.arange(len(self.prices)) < self.first
        self.weights = np.r_[grammar.weights_in(batch), np.zeros(len(candidates))]
        self.worth, self.inside = np.zeros(len(self.weights)), self.weights != 0
        self.odds = self._odds(batch.choices.offsets.astype(np.float32), self.weights)
        self.cost = self._cost(self.odds, self.weights, self.inside)

    def grammar(self) -> Grammar:
        kept = np.flatnonzero(self._holding_a_place() & ~self.is_background)
        genomes = [self.genomes[at - self.first] for at in kept]
        return Grammar(genomes, self.weights[kept], self.worth[kept], self.weights[: self.first])

    def runners_up(self) -> list[Genome]:
        """Those that have no place, the nearest to earning one first."""
        others = np.flatnonzero(~self._holding_a_place())
        order = others[np.argsort((self.prices - self.worth)[others], kind="stable")]
        return [self.genomes[at - self.first] for at in order]

    def improve(self, most: int) -> None:
        """Take a Newton step on the weights. Then trade, up to a size of `most` constraints."""
        self._approximate()
        best = self._solve(self._holding_a_place())
        for step in (1, 1 / 2, 1 / 4, 1 / 16):
            if self._accept(self.weights + step * (best - self.weights)):
                break
        # What the model has overstated about losing a constraint, it is likely to overstate again.
        doubts, refusals = np.zeros(len(best) + 1), 0
        tried = np.zeros((len(best) + 1, len(best) + 1), bool)
        for moves in range(_MOST_MOVES + 1):
            leaving, entering, gains = self._gains(most)
            gains = np.where(tried[np.ix_(leaving, entering)], 0, gains - doubts[leaving, None])
            row, column = np.unravel_index(gains.argmax(), gains.shape)
            if (
                gains[row, column] < _LEAST_GAIN
                or refusals == _MOST_REFUSALS
                or moves == _MOST_MOVES
            ):
                return
            out, new, inside = (
                leaving[row],
                entering[column],
                np.append(self._holding_a_place(), False),
            )
            inside[out], inside[new], tried[out, new] = False, True, True
            if not self._accept(self._solve(inside[:NOBODY])):
                refusals += 1
                if out == NOBODY:
                    tried[:, new] = True
                else:
                    doubts[out] += gains[row, column]

    def _holding_a_place(self) -> Flags:
        return self.inside | (self.prices == 0)

    def _odds(self, odds: Reals, change: Reals) -> Reals:
        odds, matrix = odds.copy(), self.columns
        _subtract(matrix.indptr, matrix.indices, matrix.data, change.astype(np.float32), odds)
        return odds

    def _cost(self, odds: Reals, weights: Reals, inside: Flags) -> float:
        surprise = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
        prior = self.precision * weights @ (weights / 2 - self.means) + self.prices[inside].sum()
        return float((surprise * self.counts).sum() + prior)

    def _accept(self, weights: Reals) -> bool:
        odds, inside = self._odds(self.odds, weights - self.weights), weights != 0
        cost = self._cost(odds, weights, inside)
        if cost >= self.cost:
            return False
        self.inside, self.weights, self.odds, self.cost = inside, weights, odds, cost
        return True

    def _approximate(self) -> None:
        """Near the present weights, the cost is w·curvature·w / 2 - pull·w and a constant."""
        errors, rows = chance_of_error(self.odds), self.rows
        # A confident error has almost no curvature, and would send a Newton step much too far.
        spread = self.counts * errors * np.maximum(1 - errors, 0.25)
        upper = np.zeros((len(self.weights),) * 2)
        _add_products(rows.indptr, rows.indices, rows.data, spread, upper)
        information = upper + np.triu(upper, 1).T
        self.pull = self.columns.T @ (self.counts * errors) + information @ self.weights
        self.pull += self.precision * self.means
        self.alike = information**2 > _ALIKE * np.outer(*[information.diagonal()] * 2)
        self.alike[: self.first] = False  # a segment may be banned as well as rare
        self.curvature = information + np.diag(self.precision)

    def _solve(self, inside: Flags) -> Reals:
        """The best weights for some columns, leaving out any that would have to be negative."""
        free, weights = inside.copy(), np.zeros(len(inside))
        while True:
            weights[free] = np.linalg.solve(self.curvature[np.ix_(free, free)], self.pull[free])
            bounded = np.where(self.is_background, 0, weights)
            if bounded.min() >= 0:
                return weights
            free[bounded.argmin()], weights[bounded.argmin()] = False, 0

    def _gains(self, most: int) -> tuple[Members, Members, Reals]:
        """Who may leave, who may enter, and what each swap would save. Both lists end in NOBODY."""
        holding = self._holding_a_place()
        ins, outs = np.flatnonzero(self.inside | self.is_background), np.flatnonzero(~holding)
        inverse = np.linalg.inv(self.curvature[np.ix_(ins, ins)])
        shared = self.curvature[np.ix_(ins, outs)]
        weights, overlap, variances = inverse @ self.pull[ins], inverse @ shared, inverse.diagonal()
        # A newcomer's slope and curvature, once the grammar has adjusted to it, and how much of
        # each it would take over from a constraint that left.
        slopes = self.pull[outs] - weights @ shared
        curvatures = self.curvature[outs, outs] - (shared * overlap).sum(axis=0)
        slopes = np.vstack([slopes + overlap * (weights / variances)[:, None], slopes])
        curvatures = np.vstack([curvatures + overlap**2 / variances[:, None], curvatures])
        added = np.maximum(slopes, 0) ** 2 / (2 * curvatures)
        self.worth[ins], self.worth[outs] = (
            np.maximum(weights, 0) ** 2 / 2 / variances,
            added[NOBODY],
        )
        # The prior would favour two copies of one ban, so a newcomer may only replace its like.
        alike = np.vstack([self.alike[np.ix_(ins, outs)], np.zeros(len(outs), bool)])
        added[alike.sum(axis=0) > alike] = 0
        saved = np.where(self.prices[ins] == 0, -np.inf, self.prices[ins] - self.worth[ins])
        saved = np.append(saved, 0 if holding.sum() - self.first < most else -np.inf)
        gains = np.column_stack([added - self.prices[outs], np.zeros(len(saved))]) + saved[:, None]
        return np.append(ins, NOBODY), np.append(outs, NOBODY), gains


# Unsigned indices spare these two loops the check for a negative one.


@kernel
def _subtract(ends: Members, rows: Members, values: Reals, weights: Reals, odds: Reals) -> None:
    for column, weight in enumerate(weights):
        if weight:
            for at in range(np.uint64(ends[column]), np.uint64(ends[column + 1])):
                odds[np.uint64(rows[at])] -= weight * values[at]


@kernel
def _add_products(
    ends: Members, columns: Members, values: Reals, spread: Reals, out: Reals
) -> None:
    """The upper triangle of Σ spread · row · rowᵀ."""
    for row, mass in enumerate(spread):
        if mass > _LEAST_CURVATURE:
            end = np.uint64(ends[row + 1])
            for first in range(np.uint64(ends[row]), end):
                sums, factor = out[np.uint64(columns[first])], mass * values[first]
                for second in range(first, end):
                    sums[np.uint64(columns[second])] += factor * values[second]
