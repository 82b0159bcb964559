"""The MaxEnt likelihood and its derivatives (Pater and Staubs 2013), with hidden structure.

Everything is computed from differences of harmony, so that no weight is too large.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from threadpoolctl import ThreadpoolController

from breeder.maxent.formats.reading import Source, with_weights
from breeder.maxent.tableaux import (
    Flags,
    Floats,
    Groups,
    Indices,
    Matrix,
    PerConstraint,
    Tableaux,
    dense,
)
from phonology.errors import InputError

# Far below any share that matters, and far above the subnormal numbers, which are slow.
_LEAST_LOG_SHARE = -200.0
_BLOCK_CELLS = 4_000_000
# Above this share of filled cells, a dense product is faster than a sparse one.
_DENSE_ENOUGH = 0.06

_POOLS = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS threads gain little on these shapes, and cost several times over on a busy machine."""
    with _POOLS.limit(limits=1, user_api="blas"):
        yield


def harmonies(tableaux: Tableaux, weights: Floats) -> Floats:
    """The harmony of each row. `weights` may hold several grammars, one a column."""
    harmony = tableaux.marks @ -weights
    return harmony if tableaux.offsets is None else (harmony.T + tableaux.offsets).T


def log_probabilities(tableaux: Tableaux, harmony: Floats) -> Floats:
    """ln P of each output: the sum over its parses against the sum over its tableau."""
    by_tableau = tableaux.outputs_by_tableau
    mass = softmax(harmony, tableaux.rows_by_output)[0] if tableaux.hidden else harmony
    return mass - by_tableau.spread(softmax(mass, by_tableau)[0])


def probabilities(tableaux: Source, weights: PerConstraint, temperature: float = 1.0) -> Floats:
    """The probability of each output.

    Parameters
    ----------
    tableaux
        `Tableaux`, or a file or data frame for `read_tableaux`.
    weights
        One number for all constraints, one for each, or a mapping by name.
    temperature
        Harmonies are divided by this.

    Examples
    --------
    >>> bait = Tableaux.from_arrays([[1, 0], [0, 1]], [0.9, 0.1])
    >>> probabilities(bait, [6, 4]).round(3)
    array([0.119, 0.881])
    """
    check_temperature(temperature)
    tableaux, weights = with_weights(tableaux, weights)
    return np.exp(log_probabilities(tableaux, harmonies(tableaux, weights) / temperature))


def check_temperature(temperature: float) -> None:
    if not 0 < temperature < np.inf:
        raise InputError(f"the temperature must be above 0, not {temperature}.")


def log_likelihood(tableaux: Source, weights: PerConstraint) -> float:
    """Σ count · ln P over the outputs.

    Parameters
    ----------
    tableaux, weights
        As in `probabilities`.
    """
    tableaux, weights = with_weights(tableaux, weights)
    return Likelihood(tableaux).at(weights).value


def gradient(tableaux: Source, weights: PerConstraint) -> Floats:
    """The gradient of the log-likelihood: expected marks less observed marks.

    Parameters
    ----------
    tableaux, weights
        As in `probabilities`.

    Examples
    --------
    >>> bait = Tableaux.from_arrays([[1, 0], [0, 1]], [0.9, 0.1])
    >>> gradient(bait, [6, 4]).round(3)
    array([-0.781,  0.781])
    """
    tableaux, weights = with_weights(tableaux, weights)
    return Likelihood(tableaux).at(weights).gradient


def softmax(harmony: Floats, groups: Groups) -> tuple[Floats, Floats]:
    """ln Σ exp(harmony) of each group, and each item's share of that sum."""
    peaks = groups.max(harmony)
    shares = harmony - groups.spread(peaks)
    np.exp(np.maximum(shares, _LEAST_LOG_SHARE, out=shares), out=shares)
    sums = groups.sum(shares)
    shares /= groups.spread(sums)
    return peaks + np.log(sums), shares


class Likelihood:
    """The log-likelihood of some tableaux, prepared for evaluation at many weights."""

    def __init__(self, tableaux: Tableaux) -> None:
        self.tableaux = tableaux
        observed = np.flatnonzero(tableaux.counts)
        self.counts = tableaux.counts[observed]
        self.tableau_of_observed = tableaux.outputs_by_tableau.owner[observed]
        self.observed_rows = tableaux.rows_by_output.items(observed)
        self.rows_by_observed = Groups(tableaux.rows_by_output.sizes[observed])
        self.row_totals = tableaux.rows_by_tableau.spread(tableaux.totals)
        self.row_counts = self.rows_by_observed.spread(self.counts)

    @cached_property
    def ceiling(self) -> float:
        """The log-likelihood of the observed shares themselves, which no grammar exceeds."""
        totals = self.tableaux.totals[self.tableau_of_observed]
        return float(self.counts @ np.log(self.counts / totals))

    @cached_property
    def scales(self) -> Floats:
        """Each constraint's largest mark: the unit in which its gradient is measured."""
        marks = self.tableaux.marks
        largest = np.maximum(dense(marks.max(axis=0)), -dense(marks.min(axis=0))).ravel()
        return np.where(largest > 0, largest, 1.0)

    @cached_property
    def inert(self) -> Flags:
        """The constraints that mark all rows alike in each tableau with data."""
        marks, owners = self.tableaux.marks, self.tableaux.rows_by_tableau.owner
        comparable = (owners[1:] == owners[:-1]) & (self.row_totals[1:] > 0)
        return (marks[1:] != marks[:-1]).T @ comparable == 0

    @cached_property
    def unit(self) -> float:
        """What one observation counts for: 1, or less where the counts are proportions."""
        totals = self.tableaux.totals
        return float(totals[totals > 0].min(initial=1.0))

    def at(self, weights: Floats) -> Point:
        harmony = harmonies(self.tableaux, weights)
        log_total, shares = softmax(harmony, self.tableaux.rows_by_tableau)
        log_observed, parse_shares = softmax(harmony[self.observed_rows], self.rows_by_observed)
        value = float(np.sum(self.counts * (log_observed - log_total[self.tableau_of_observed])))
        return Point(self, weights, value, shares * self.row_totals, parse_shares * self.row_counts)


@dataclass
class Point:
    """The log-likelihood at some weights.

    `expected` is how often the grammar would produce each row. `observed` shares each observation
    among its parses as the grammar does, and lines up with `likelihood.observed_rows`.
    """

    likelihood: Likelihood
    weights: Floats
    value: float
    expected: Floats
    observed: Floats

    @cached_property
    def surplus(self) -> Floats:
        """How much more often each row is expected than observed."""
        surplus = self.expected.copy()
        surplus[self.likelihood.observed_rows] -= self.observed
        return surplus

    @cached_property
    def gradient(self) -> Floats:
        return self.likelihood.tableaux.marks.T @ self.surplus

    def gradient_scatter(self, clusters: Indices) -> Floats:
        """Σ g·gᵀ, where g is the gradient of all the tableaux that have one number."""
        tableaux = self.likelihood.tableaux
        owners = tableaux.rows_by_tableau.spread(clusters)
        rows = np.argsort(owners, kind="stable")
        blocks = _blocks(tableaux.marks, rows, self.surplus[rows], owners[rows])
        return sum((_gram(_sums(*block)) for block in blocks), np.zeros((len(self.weights),) * 2))

    @cached_property
    def information(self) -> Floats:
        """Minus the Hessian: how marks vary within tableaux, less how they vary within outputs."""
        likelihood, tableaux = self.likelihood, self.likelihood.tableaux
        rows = np.flatnonzero(self.expected > 1e-14 * likelihood.unit)
        owners = tableaux.rows_by_tableau.owner[rows]
        information = scatter(tableaux.marks, rows, self.expected[rows], owners)
        if tableaux.hidden:
            owners = likelihood.rows_by_observed.owner
            information -= scatter(tableaux.marks, likelihood.observed_rows, self.observed, owners)
        return information


def scatter(marks: Matrix, rows: Indices, masses: Floats, owners: Indices) -> Floats:
    """Σ mass · (marks - mean)(marks - mean)ᵀ over some rows, each about the mean of its group.

    `owners` gives each row's group, in rising order.
    """
    total = np.zeros((marks.shape[1],) * 2)
    for block, mass, groups in _blocks(marks, rows, masses, owners):
        shares = mass / groups.spread(np.sqrt(groups.sum(mass)))
        total += _gram(block * np.sqrt(mass)[:, None]) - _gram(_sums(block, shares, groups))
    return total


def _blocks(
    marks: Matrix, rows: Indices, masses: Floats, owners: Indices
) -> Iterator[tuple[Matrix, Floats, Groups]]:
    """The marks and masses of a few whole groups at a time, to keep the memory small."""
    cuts = np.unique(np.searchsorted(owners, owners[:: max(1, _BLOCK_CELLS // marks.shape[1])]))
    for first, last in zip(cuts, [*cuts[1:], len(rows)], strict=False):
        ends = np.flatnonzero(np.diff(owners[first:last], append=-1)) + 1
        yield marks[rows[first:last]], masses[first:last], Groups(np.diff(ends, prepend=0))


def _sums(block: Matrix, shares: Floats, groups: Groups) -> Matrix:
    if isinstance(block, np.ndarray):
        return groups.sum(block * shares[:, None])
    return type(block)((shares, np.arange(len(shares)), groups.edges)) @ block


def _gram(matrix: Matrix) -> Floats:
    if matrix.size > _DENSE_ENOUGH * matrix.shape[0] * matrix.shape[1]:
        matrix = dense(matrix)
    return dense(matrix.T @ matrix)
