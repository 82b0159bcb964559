"""Stepwise selection: which constraints earn a place in the grammar, and at what weights.

A quadratic model of the objective says which constraint to add, drop or swap once all the other
weights have adjusted. The objective itself has the last word.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from breeder.maxent.tableaux import Flags, Floats, Indices, Matrix
from breeder.search.contests import Contests, Prediction, as_matrix
from breeder.search.model import Constraint, Model, Objective
from breeder.search.settings import DECIMALS, TUNING
from phonology.jit import helper, kernel

NO_COLUMN = -1  # in a swap, which then only adds or only drops. It is last in every list.
_NEGLIGIBLE = 1e-3  # in observations, or in log-likelihood


class Stepwise:
    """A model among candidates. The columns are the fixed ones, the model's, and the others."""

    def __init__(
        self,
        contests: Contests,
        objective: Objective,
        model: Model,
        candidates: Sequence[Constraint] = (),
    ) -> None:
        self.contests, self.objective = contests, objective
        self.constraints = [*model.constraints, *candidates]
        columns = contests.columns([each.genome for each in self.constraints])
        self.columns = as_matrix(columns, len(contests.references))
        self.first = first = len(columns) - len(self.constraints)
        sizes = np.r_[np.zeros(first), [each.size for each in self.constraints]]
        self.mu = np.zeros(len(sizes))
        self.precision = objective.precision(sizes, np.array([c.rate for c in columns]))
        self.prices, self.is_signed = objective.prices(sizes), np.zeros(len(sizes), bool)
        self.stays = np.arange(len(sizes)) < first + len(objective.given)
        if fixed := contests.fixed:
            self.mu[:first], self.is_signed[:first] = fixed.mu, fixed.signed
            self.precision[:first] = 1 / np.asarray(fixed.sigma2)
        for at, given in enumerate(objective.given, first):
            self.mu[at], self.precision[at] = given.mu, 1 / given.sigma2
        self.weights, self.worth = np.zeros((2, len(sizes)))
        offsets = contests.offsets
        self.harmony = np.zeros(self.columns.shape[0]) if offsets is None else offsets
        self.cost, start = np.inf, self.weights.copy()
        start[: len(model.fixed_weights)] = model.fixed_weights
        start[first : first + len(model.weights)] = model.weights
        self._accept(start)

    @property
    def inside(self) -> Flags:
        return self.stays | (self.weights != 0)

    @cached_property
    def _rows(self) -> Matrix:
        return self.columns.tocsr()

    def model(self) -> Model:
        kept = self.first + np.flatnonzero(self.inside[self.first :])
        return Model(
            [self.constraints[at - self.first] for at in kept],
            self.weights[kept],
            self.worth[kept],
            self.weights[: self.first],
            self.cost,
            self._runners_up(),
        )

    def substitutes(self, at: int) -> list[Constraint]:
        """The candidates, by how well they would do in the place of one constraint."""
        self._approximate()
        leaving, entering, gains = self._gains()
        order = np.argsort(
            -gains[leaving == self.first + at][0, :NO_COLUMN].round(2), kind="stable"
        )
        return [self.constraints[column - self.first] for column in entering[order]]

    def _runners_up(self) -> dict[Constraint, float]:
        others, margins = np.flatnonzero(~self.inside), (self.worth - self.prices).round(DECIMALS)
        others = others[np.argsort(-margins[others], kind="stable")]
        return {self.constraints[at - self.first]: float(margins[at]) for at in others}

    def fit(self, tolerance: float = _NEGLIGIBLE) -> "Stepwise":
        """Take Newton steps on the weights, until one gains less than the tolerance."""
        before = np.inf
        while before - self.cost > tolerance:
            self._approximate()
            before, change = self.cost, self._solve(self.inside) - self.weights
            for step in (1, 1 / 2, 1 / 4, 1 / 16):
                if self._accept(self.weights + step * change):
                    break
        return self

    def improve(self) -> "Stepwise":
        """Fit the weights roughly. Then add, drop and swap constraints while that pays."""
        self.fit(TUNING.rough_fit * self.objective.price)
        # If a swap gains less than its estimate, so will other swaps that drop the same tree.
        overstated, refusals = np.zeros(len(self.weights) + 1), 0
        tried = np.zeros((len(overstated),) * 2, bool)
        while True:
            leaving, entering, gains = self._gains()
            gains = np.where(tried[np.ix_(leaving, entering)], 0, gains - overstated[leaving, None])
            row, column = np.unravel_index(gains.round(DECIMALS).argmax(), gains.shape)
            if gains[row, column] < _NEGLIGIBLE or refusals == TUNING.refusals:
                return self
            out, new, inside = leaving[row], entering[column], np.append(self.inside, False)
            inside[out], inside[new], tried[out, new] = False, True, True
            if not self._accept(self._solve(inside[:NO_COLUMN])):
                refusals += 1
                if out == NO_COLUMN:
                    tried[:, new] = True
                else:
                    overstated[out] += gains[row, column]

    def _accept(self, weights: Floats) -> bool:
        """Move to some weights if they cost less."""
        harmony, matrix = self.harmony.copy(), self.columns
        _subtract(matrix.indptr, matrix.indices, matrix.data, weights - self.weights, harmony)
        prediction, has_weight = self.contests.predict(harmony), weights != 0
        penalties = self.precision * (weights - self.mu) ** 2 / 2 + self.prices * has_weight
        cost = round(float(penalties.sum()) - prediction.log_likelihood, DECIMALS)
        if cost >= self.cost:
            return False
        self.weights, self.harmony, self.cost = weights, harmony, cost
        self.prediction: Prediction = prediction
        return True

    def _approximate(self) -> None:
        """Near the present weights, the cost is w·curvature·w / 2 - pull·w and a constant."""
        _, expected, observed = self.prediction
        # A confident error has almost no curvature, and would send a Newton step much too far.
        masses = np.maximum(expected, observed / 4)
        upper, rows = np.zeros((len(self.weights),) * 2), self._rows
        edges, mean = self.contests.candidates.edges, np.empty(len(upper))
        _add_covariances(rows.indptr, rows.indices, rows.data, masses, edges, mean, upper)
        information = upper + np.triu(upper, 1).T
        surplus = (expected - observed).astype(np.float32)
        self.pull = self.columns.T @ surplus + information @ self.weights + self.precision * self.mu
        self.alike = information**2 > TUNING.alike * np.outer(*[information.diagonal()] * 2)
        self.alike[self.stays] = False
        self.curvature = information + np.diag(self.precision)

    def _solve(self, inside: Flags) -> Floats:
        """The best weights for some columns, leaving out any that would have to be negative."""
        free, weights = inside.copy(), np.zeros(len(inside))
        while True:
            weights[free] = np.linalg.solve(self.curvature[np.ix_(free, free)], self.pull[free])
            weights[weights.round(DECIMALS) == 0] = 0
            bounded = np.where(self.is_signed, 0, weights).round(DECIMALS)
            if bounded.min(initial=0) >= 0:
                return weights
            free[bounded.argmin()], weights[bounded.argmin()] = False, 0

    def _gains(self) -> tuple[Indices, Indices, Floats]:
        """Who may leave, who may enter, and what each swap would save."""
        inside = self.inside
        ins, outs = np.flatnonzero((self.weights != 0) | self.is_signed), np.flatnonzero(~inside)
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
        self.worth[ins] = np.maximum(weights, 0) ** 2 / (2 * variances)
        self.worth[outs] = added[NO_COLUMN]
        # The prior would favour two copies of one ban, so a newcomer may only replace its like.
        alike = np.vstack([self.alike[np.ix_(ins, outs)], np.zeros(len(outs), bool)])
        added[alike.sum(axis=0) > alike] = 0
        saved = np.where(self.stays[ins], -np.inf, self.prices[ins] - self.worth[ins])
        saved = np.append(saved, 0 if inside.sum() - self.first < self.objective.most else -np.inf)
        gains = np.column_stack([added - self.prices[outs], np.zeros(len(saved))]) + saved[:, None]
        return np.append(ins, NO_COLUMN), np.append(outs, NO_COLUMN), gains


# Unsigned indices spare these loops the check for a negative one.


@kernel
def _subtract(ends: Indices, rows: Indices, marks: Floats, weights: Floats, out: Floats) -> None:
    for column, weight in enumerate(weights):
        if weight:
            for at in range(np.uint64(ends[column]), np.uint64(ends[column + 1])):
                out[np.uint64(rows[at])] -= weight * marks[at]


@helper(forceinline=True)
def _add_product(
    ends: Indices, columns: Indices, marks: Floats, row: int, mass: float, out: Floats
) -> None:
    end = np.uint64(ends[row + 1])
    for first in range(np.uint64(ends[row]), end):
        sums, factor = out[np.uint64(columns[first])], mass * marks[first]
        for second in range(first, end):
            sums[np.uint64(columns[second])] += factor * marks[second]


@kernel
def _add_covariances(
    ends: Indices,
    columns: Indices,
    marks: Floats,
    masses: Floats,
    contests: Indices,
    sums: Floats,
    out: Floats,
) -> None:
    """The upper triangle of Σ mass · (marks - mean)(marks - mean)ᵀ, about each contest's mean."""
    for contest in range(len(contests) - 1):
        first, end, total = contests[contest], contests[contest + 1], 0.0
        if end - first == 2:  # one of the two is the reference, whose row is empty
            mass = masses[first] * masses[first + 1] / (masses[first] + masses[first + 1])
            if mass > _NEGLIGIBLE:
                _add_product(
                    ends, columns, marks, first + (ends[first] == ends[first + 1]), mass, out
                )
            continue
        for column in range(len(sums)):
            sums[column] = 0
        for row in range(first, end):
            if masses[row] > _NEGLIGIBLE**2:
                _add_product(ends, columns, marks, row, masses[row], out)
                total += masses[row]
                for at in range(ends[row], ends[row + 1]):
                    sums[columns[at]] += masses[row] * marks[at]
        for column, mine in enumerate(sums):
            for other in range(column, len(sums) if mine else 0):
                out[column, other] -= mine * sums[other] / total
