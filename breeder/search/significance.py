"""The test that a suggestion must pass. It counts evidence by item, and allows for the search.

Counts are divided by a design effect (Williams 1982), the gain in log-likelihood gets an F test,
and its p-value gets a weighted Bonferroni correction.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc, xlogy

from breeder.maxent.fitting import Fit
from breeder.maxent.items import item_numbers, numbered
from breeder.maxent.tableaux import Floats, Indices, Tableaux
from breeder.search.contests import Contests
from breeder.search.model import Constraint
from breeder.search.settings import DECIMALS

# The correlations that are tried. Each is 10% above the last, which is fine enough.
_CORRELATIONS = np.r_[0, np.geomspace(1e-9, 1, 218)]


class EffectiveCounts(NamedTuple):
    """Counts of independent observations, and the degrees of freedom of that estimate."""

    counts: Floats
    freedom: float


class Items:
    """The tokens of some tableaux, by item. Trials that repeat a tableau are pooled."""

    def __init__(self, tableaux: Tableaux) -> None:
        self.tableaux, self.numbers = tableaux, item_numbers(tableaux)
        by_tableau = tableaux.outputs_by_tableau
        trials = [
            (item, tableaux.inputs[at], *tableaux.outputs[by_tableau.span(at)])
            for at, item in enumerate(self.numbers.tolist())
        ]
        # A pool is all the trials of one tableau, and a cell is one output of a pool.
        pools = by_tableau.spread(numbered(trials))
        places = np.arange(len(pools)) - by_tableau.spread(by_tableau.edges[:-1])
        keys, self._cells = np.unique(np.c_[pools, places], axis=0, return_inverse=True)
        self._pools = keys[:, 0]
        self._observed = _sums(self._cells, tableaux.counts)
        self._tokens = _sums(self._pools, self._observed)
        totals = self.sum(tableaux.counts)
        self.count = int(np.count_nonzero(totals))
        self._item_tokens = by_tableau.spread(np.maximum(totals, 1)[self.numbers])

    def sum(self, values: Floats) -> Floats:
        """For each item, from a value for each output."""
        return _sums(self.numbers, self.tableaux.outputs_by_tableau.sum(values))

    def effective(self, fit: Fit) -> EffectiveCounts:
        """An item's n tokens count as n / (1 + (n - 1)ρ), where ρ is their correlation.

        ρ is the least that accounts for how far the items stray from the fitted grammar. If no
        item ever varies, nothing shows that its tokens are separate choices, so ρ is 1.
        """
        tableaux = self.tableaux
        if _sums(self._pools, self._observed > 0).max() == 1:
            return EffectiveCounts(
                tableaux.counts / self._item_tokens, self.count - _parameters(fit)
            )
        trial_tokens = tableaux.outputs_by_tableau.spread(tableaux.totals)
        expected = _sums(self._cells, fit.probabilities * trial_tokens)
        shares = expected / np.maximum(self._tokens, 1e-300)[self._pools]
        squares, cubes = (_sums(self._pools, shares**power) for power in (2, 3))
        variances = np.where(self._tokens > 0, 1 - squares, 0)
        # Satterthwaite's count of the free choices, in which a near-certain one hardly counts.
        choices = variances.sum() ** 2 / (squares - 2 * cubes + squares**2).sum()
        left = choices - _parameters(fit)
        several = self._tokens > 1  # A lone token says nothing of a correlation.
        misses, tokens = _sums(self._pools, (self._observed - expected) ** 2), self._tokens[several]
        scatter = misses[several] / tokens / _design_effect(tokens, _CORRELATIONS[:, None])
        enough = scatter.sum(axis=1) <= variances[several].sum() * left / choices
        correlation = _CORRELATIONS[enough.argmax()] if enough.any() else 1.0
        return EffectiveCounts(
            tableaux.counts / _design_effect(self._item_tokens, correlation),
            left * self.count / np.count_nonzero(self._tokens),
        )

    def p_value(self, full: Fit, rest: Fit, freedom: float) -> float:
        """Of what some constraints gain, had they been the only ones tried.

        The item that gains most is left out, since one word can be an exception to anything.
        """
        counts = full.tableaux.counts
        if self.count > 1:
            gains = self.sum(xlogy(counts, full.probabilities) - xlogy(counts, rest.probabilities))
            is_kept = self.numbers != gains.round(DECIMALS).argmax()
            counts = counts * self.tableaux.outputs_by_tableau.spread(is_kept)
        gain = full.refitted(counts).value - rest.refitted(counts).value
        if gain <= 0 or freedom <= 0:
            return 1.0
        added = [name not in rest.tableaux.constraints for name in full.tableaux.constraints]
        statistic = 2 * gain / sum(added) / _speaker_effect(full, added)
        # A weight may not be negative, so the test is one-sided.
        return float(fdtrc(sum(added), freedom, statistic) / 2 ** sum(added))


class Bonferroni:
    """Shares the chance of a false alarm among the constraints that a search can find.

    A constraint's share is in proportion to exp(-price · size), so the shortest need the least
    evidence. Trees that tell the same candidates apart count once.
    """

    def __init__(self, contests: Contests, tried: Sequence[Constraint], price: float) -> None:
        ordered = sorted(tried, key=lambda each: -each.size)
        columns = contests.columns([each.genome for each in ordered])
        sizes = {
            column.candidates.tobytes() + column.differences.tobytes(): each.size
            for each, column in zip(ordered, columns[len(columns) - len(ordered) :], strict=True)
            if len(column.candidates)
        }
        self.price, self.total = price, np.exp(-price * np.fromiter(sizes.values(), float)).sum()

    def corrected(self, p_value: float, sizes: Floats) -> float:
        """For trees of these sizes, found together."""
        tests = np.prod(np.maximum(self.total * np.exp(self.price * sizes), 1))
        return float(min(p_value * tests, 1))


def _sums(groups: Indices, values: NDArray) -> Floats:
    return np.bincount(groups, values).astype(float)


def _design_effect(tokens: Floats, correlation: float | Floats) -> Floats:
    return 1 + np.maximum(tokens - 1, 0) * correlation


def _parameters(fit: Fit) -> int:
    """How many of the weights have had any say in the probabilities."""
    used = np.flatnonzero(fit.weights.round(6))
    return int(np.linalg.matrix_rank(fit.descent.point.information[np.ix_(used, used)], 1e-6))


def _speaker_effect(fit: Fit, columns: list[bool]) -> float:
    """How many times the variance of some weights grows, at most, once speakers may differ."""
    if fit.tableaux.speakers is None:
        return 1.0
    errors = fit.standard_errors_by.get("speaker", fit.standard_errors)
    return float(np.nanmax((errors / fit.standard_errors)[columns] ** 2, initial=1))
