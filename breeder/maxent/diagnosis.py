"""What the data cannot settle: confounded weights, unbounded ones, and standard errors."""

from typing import NamedTuple

import numpy as np

from breeder.maxent.likelihood import Point, one_thread, scatter
from breeder.maxent.newton import Loss
from breeder.maxent.tableaux import Flags, Floats, Indices, Tableaux

# An eigenvalue this far below the largest is rounding error.
_FLAT = 1e-11
# A weight with less than this share in a flat direction has no part in it.
_INVOLVED = 1e-6


class Diagnosis(NamedTuple):
    """The constraints whose weights should not be read at face value, by name.

    `inert` ones mark all candidates of each tableau alike. Each group in `confounded` can trade
    weight without changing any probability. `unbounded` weights have no finite optimum.
    """

    inert: list[str]
    confounded: list[list[str]]
    unbounded: list[str]
    standard_errors: Floats
    covariance: Floats


@one_thread()
def diagnose(loss: Loss, point: Point, tolerance: float) -> Diagnosis:
    """Examine the optimum at which a descent with the given tolerance stopped."""
    tableaux = loss.likelihood.tableaux
    spread = _spread(loss, loss.likelihood.row_totals > 0)
    inert = loss.likelihood.inert
    unbounded = _unbounded(loss, point, spread, tolerance)
    covariance, settled = _covariance(loss, point, inert)
    return Diagnosis(
        _names(tableaux, np.flatnonzero(inert)),
        [_names(tableaux, group) for group in _linked(_flat_directions(spread, ~inert))],
        _names(tableaux, np.flatnonzero(unbounded)),
        np.where(settled & ~unbounded, np.sqrt(covariance.diagonal()), np.nan),
        covariance,
    )


@one_thread()
def clustered_errors(diagnosis: Diagnosis, point: Point, clusters: Indices) -> Floats:
    """Cluster-robust (sandwich) standard errors, where `clusters` has a number for each tableau.

    They are NaN unless the clusters outnumber the weights. With few clusters the estimate often
    comes out too low, so it is never let below the error that takes tokens as independent.
    """
    tableaux, plain = point.likelihood.tableaux, diagnosis.standard_errors
    has_data = tableaux.totals > 0
    count, free = len(np.unique(clusters[has_data])), np.isfinite(plain).sum()
    choices = (tableaux.outputs_by_tableau.sizes[has_data] - 1).sum()
    if min(count, choices) <= max(free, 1):
        return np.full(len(plain), np.nan)
    correction = count / (count - 1) * (choices - 1) / (choices - free)  # known as CR1
    covariance = diagnosis.covariance
    variances = np.sum(covariance @ point.gradient_scatter(clusters) * covariance, axis=1)
    return np.sqrt(np.maximum(correction * variances, plain**2))


def _spread(loss: Loss, among: Flags) -> Floats:
    """How the marks of some rows vary within tableaux, in units of the largest marks."""
    tableaux, scales = loss.likelihood.tableaux, loss.likelihood.scales
    rows = np.flatnonzero(among)
    owners = tableaux.rows_by_tableau.owner[rows]
    return scatter(tableaux.marks, rows, np.ones(len(rows)), owners) / np.outer(scales, scales)


def _flat_directions(matrix: Floats, columns: Flags) -> Floats:
    """The projection onto those changes to some weights that the matrix does not notice."""
    values, vectors = np.linalg.eigh(matrix[np.ix_(columns, columns)])
    flat = vectors[:, values <= _FLAT * values.max(initial=1.0)]
    projection = np.zeros_like(matrix)
    projection[np.ix_(columns, columns)] = flat @ flat.T
    return projection


def _linked(projection: Floats) -> list[Indices]:
    """The groups of columns that share flat directions."""
    links = np.abs(projection) > _INVOLVED
    groups, waiting = [], links.diagonal().copy()
    while waiting.any():
        group = links[waiting.argmax()]
        while not np.array_equal(group, wider := group | links[group].any(axis=0)):
            group = wider
        groups.append(np.flatnonzero(group))
        waiting &= ~group
    return groups


def _unbounded(loss: Loss, point: Point, spread: Floats, tolerance: float) -> Flags:
    """The weights that are held up only by candidates whose probability is on its way to 0."""
    likelihood = loss.likelihood
    alive = point.expected > 100 * loss.threshold(tolerance)
    alive[likelihood.observed_rows] |= point.observed > 1e-5 * likelihood.row_counts
    suspects = ~loss.penalty.applies & (point.weights != 0)
    if not suspects.any() or alive[likelihood.row_totals > 0].all():
        return np.zeros_like(suspects)
    escapes = _flat_directions(_spread(loss, alive), suspects)
    escapes -= _flat_directions(spread, suspects)
    involved = np.diag(escapes) > _INVOLVED
    if not involved.any():
        return involved
    # In a huge tableau every candidate is rare. So move the weights further out and fit again:
    # only those with a finite optimum return.
    push = escapes @ (point.weights * likelihood.scales)
    further = loss.descend(point.weights + push / likelihood.scales, tolerance).point
    return involved & (
        (further.weights - point.weights) * likelihood.scales @ push > push @ push / 10
    )


def _covariance(loss: Loss, point: Point, inert: Flags) -> tuple[Floats, Flags]:
    """The inverse of the curvature, and the weights that it determines.

    Those that rest on the floor or on an L1 prior's μ are held fixed.
    """
    mu, sigma2, l1 = loss.penalty
    free = (point.weights > loss.floor) & ~((l1 > 0) & (point.weights == mu))
    free &= ~inert | np.isfinite(sigma2)
    curvature = loss.curvature(point)[np.ix_(free, free)]
    units = np.sqrt(np.maximum(np.diag(curvature), 1e-100))
    values, vectors = np.linalg.eigh(curvature / np.outer(units, units))
    curved = values > _FLAT
    factor = vectors[:, curved] / np.outer(units, np.sqrt(values[curved]))
    covariance, settled = np.zeros((len(free),) * 2), free.copy()
    covariance[np.ix_(free, free)] = factor @ factor.T
    settled[free] = np.sum(vectors[:, ~curved] ** 2, axis=1) <= _INVOLVED
    return covariance, settled


def _names(tableaux: Tableaux, columns: Indices) -> list[str]:
    return [tableaux.constraints[column] for column in columns]
