"""What the data cannot settle: confounded weights, unbounded ones, and standard errors."""

from typing import NamedTuple

import numpy as np

from breeder.maxent.likelihood import Point, one_thread, scatter
from breeder.maxent.newton import Objective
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


@one_thread()
def diagnose(objective: Objective, point: Point, tolerance: float) -> Diagnosis:
    """Examine the optimum at which a descent with the given tolerance stopped."""
    tableaux = objective.likelihood.tableaux
    spread = _spread(objective, objective.likelihood.row_totals > 0)
    inert = objective.likelihood.inert
    unbounded = _unbounded(objective, point, spread, tolerance)
    return Diagnosis(
        _names(tableaux, np.flatnonzero(inert)),
        [_names(tableaux, group) for group in _linked(_flat_directions(spread, ~inert))],
        _names(tableaux, np.flatnonzero(unbounded)),
        np.where(unbounded, np.nan, _standard_errors(objective, point, inert)),
    )


def _spread(objective: Objective, among: Flags) -> Floats:
    """How the marks of some rows vary within tableaux, in units of the largest marks."""
    tableaux, scales = objective.likelihood.tableaux, objective.likelihood.scales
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


def _unbounded(objective: Objective, point: Point, spread: Floats, tolerance: float) -> Flags:
    """The weights that are held up only by candidates whose probability is on its way to 0."""
    likelihood = objective.likelihood
    alive = point.expected > 100 * objective.threshold(tolerance)
    alive[likelihood.observed_rows] |= point.observed > 1e-5 * likelihood.row_counts
    suspects = ~objective.penalty.applies & (point.weights != 0)
    if not suspects.any() or alive[likelihood.row_totals > 0].all():
        return np.zeros_like(suspects)
    escapes = _flat_directions(_spread(objective, alive), suspects)
    escapes -= _flat_directions(spread, suspects)
    involved = np.diag(escapes) > _INVOLVED
    if not involved.any():
        return involved
    # Among very many candidates all are rare, so see whether weights sent further out come back.
    push = escapes @ (point.weights * likelihood.scales)
    further = objective.descend(point.weights + push / likelihood.scales, tolerance).point
    return involved & (
        (further.weights - point.weights) * likelihood.scales @ push > push @ push / 10
    )


def _standard_errors(objective: Objective, point: Point, inert: Flags) -> Floats:
    """From the curvature, with weights that rest on the floor or on an L1 prior's μ held fixed."""
    mu, precision, l1 = objective.penalty
    free = (point.weights > objective.floor) & ~((l1 > 0) & (point.weights == mu))
    free &= ~inert | (precision > 0)
    curvature = objective.curvature(point)[np.ix_(free, free)]
    units = np.sqrt(np.maximum(np.diag(curvature), 1e-100))
    values, vectors = np.linalg.eigh(curvature / np.outer(units, units))
    curved = values > _FLAT
    variances = vectors[:, curved] ** 2 @ (1 / values[curved])
    settled = np.sum(vectors[:, ~curved] ** 2, axis=1) <= _INVOLVED
    errors = np.full(len(free), np.nan)
    errors[free] = np.where(settled, np.sqrt(variances) / units, np.nan)
    return errors


def _names(tableaux: Tableaux, columns: Indices) -> list[str]:
    return [tableaux.constraints[column] for column in columns]
