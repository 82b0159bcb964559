"""Which constraints earn a place in the grammar, and at what weights.

The cost of a grammar is minus the log-likelihood of some forced choices, plus a Gaussian prior on
its weights, plus a price for each constraint. A quadratic model of that cost says which constraint
to add, drop or swap once all the other weights have adjusted. The true cost has the last word.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from breeder.evolution.genotypes import Members
from breeder.evolution.pool import Reals
from breeder.lexicon.losers import Choices
from phonology.jit import kernel

Flags = NDArray[np.bool_]

_LEAST_GAIN = 0.05
_MOST_REFUSALS = 12
_LEAST_CURVATURE = 1e-3


class Terms(NamedTuple):
    """What each column of differences may cost."""

    prices: Reals
    precisions: Reals
    tolls: Reals  # for each unit of weight
    fixed: Flags  # always in the grammar
    signed: Flags  # may be negative


def chance_of_error(odds: Reals) -> Reals:
    return 0.5 + 0.5 * np.tanh(0.5 * odds)


class Weighing:
    """A grammar among some candidates, which `improve` changes a constraint at a time."""

    def __init__(
        self, differences: sparse.csc_array, choices: Choices, terms: Terms, weights: Reals
    ) -> None:
        self.differences, self.terms = differences, terms
        self.counts = choices.counts.astype(np.float32)
        self.weights, self.inside = weights, (weights != 0) | terms.fixed
        self.odds = self._odds(choices.offsets.astype(np.float32), weights)
        self.cost = self._cost(self.odds, weights, self.inside)
        self.worth = np.zeros(len(weights))
        self.rows = differences.tocsr()

    def improve(self, most: int, moves: int) -> None:
        """Make up to `moves` changes, with no more than `most` columns in the grammar."""
        self._approximate()
        inside, weights = self._solve(self.inside)
        for step in (1, 0.5, 0.25, 0.1):
            blend = self.weights + step * (weights - self.weights)
            if self._accept(inside if step == 1 else self.inside, blend):
                break
        doubts, refusals = np.zeros(len(weights) + 1), 0
        tried = np.zeros((len(weights) + 1, len(weights) + 1), bool)
        for _ in range(moves):
            leaving, entering, gains = self._gains(most)
            gains -= doubts[leaving, None]
            gains[tried[np.ix_(leaving, entering)]] = 0
            row, column = np.unravel_index(gains.argmax(), gains.shape)
            if gains[row, column] < _LEAST_GAIN or refusals == _MOST_REFUSALS:
                break
            out, new = leaving[row], entering[column]
            tried[out, new] = True
            inside = np.append(self.inside, False)
            inside[out], inside[new] = False, True
            if not self._accept(*self._solve(inside[:-1])):
                refusals += 1
                if out >= 0:
                    doubts[out] += gains[row, column]
                else:
                    tried[:, new] = True
        self._gains(most)

    def _odds(self, odds: Reals, change: Reals) -> Reals:
        odds, matrix = odds.copy(), self.differences
        _subtract(matrix.indptr, matrix.indices, matrix.data, change.astype(np.float32), odds)
        return odds

    def _cost(self, odds: Reals, weights: Reals, inside: Flags) -> float:
        surprise = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
        terms = self.terms
        prior = (terms.precisions * weights / 2 + terms.tolls) @ weights + terms.prices @ inside
        return float((surprise * self.counts).sum() + prior)

    def _accept(self, inside: Flags, weights: Reals) -> bool:
        odds = self._odds(self.odds, weights - self.weights)
        cost = self._cost(odds, weights, inside)
        if cost >= self.cost:
            return False
        self.inside, self.weights, self.odds, self.cost = inside, weights, odds, cost
        return True

    def _approximate(self) -> None:
        """Near the present weights, the cost is w·curvature·w / 2 - pull·w and a constant."""
        errors, rows = chance_of_error(self.odds), self.rows
        # A confident error has almost no curvature, and would send a Newton step far too far.
        spread = self.counts * errors * np.maximum(1 - errors, 0.25)
        upper = np.zeros((len(self.weights),) * 2)
        _add_products(rows.indptr, rows.indices, rows.data, spread, upper)
        information = upper + np.triu(upper, 1).T
        self.pull = self.differences.T @ (self.counts * errors) + information @ self.weights
        self.pull -= self.terms.tolls
        self.curvature = information + np.diag(self.terms.precisions)

    def _solve(self, inside: Flags) -> tuple[Flags, Reals]:
        """The best weights for some columns, leaving out any that would have to be negative."""
        free, weights = inside.copy(), np.zeros(len(inside))
        while True:
            weights[free] = np.linalg.solve(self.curvature[np.ix_(free, free)], self.pull[free])
            worst = np.where(self.terms.signed, 0, weights).argmin()
            if weights[worst] >= 0 or self.terms.signed[worst]:
                return free | self.terms.fixed, weights
            free[worst], weights[worst] = False, 0

    def _gains(self, most: int) -> tuple[Members, Members, Reals]:
        """What each swap would save. The last row and column, numbered -1, stand for nobody."""
        ins, outs = np.flatnonzero(self.inside), np.flatnonzero(~self.inside)
        inverse = np.linalg.inv(self.curvature[np.ix_(ins, ins)])
        shared = self.curvature[np.ix_(ins, outs)]
        weights, overlap, variances = inverse @ self.pull[ins], inverse @ shared, inverse.diagonal()
        slopes = self.pull[outs] - weights @ shared
        curvatures = self.curvature[outs, outs] - (shared * overlap).sum(axis=0)
        taken_over = np.vstack([overlap * (weights / variances)[:, None], np.zeros(len(outs))])
        freed = np.vstack([overlap**2 / variances[:, None], np.zeros(len(outs))])
        added = np.maximum(slopes + taken_over, 0) ** 2 / (2 * (curvatures + freed))
        self.worth[ins], self.worth[outs] = np.maximum(weights, 0) ** 2 / (2 * variances), added[-1]
        saved = np.where(self.terms.fixed[ins], -np.inf, self.terms.prices[ins] - self.worth[ins])
        gains = np.pad(added - self.terms.prices[outs], [(0, 0), (0, 1)])
        gains += np.append(saved, 0 if len(ins) < most else -np.inf)[:, None]
        return np.append(ins, -1), np.append(outs, -1), gains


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
