"""Observed outputs that no weighting can make the best: harmonic bounding."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from breeder.maxent.formats.reading import Source, given_tableaux
from breeder.maxent.tableaux import Floats, Indices, Tableaux, dense

_TIE = 1e-9
_RANDOM_WITNESSES = 32


class Bounded(NamedTuple):
    """An observed output, and the one rival or the several together that bound it."""

    output: int
    rivals: list[int]


def bounded_outputs(tableaux: Source, likely: Floats | None = None) -> Iterator[Bounded]:
    """The observed outputs that some rival beats under every choice of positive weights.

    With hidden structure, that must hold for each of an output's parses. Offsets play no part.

    Parameters
    ----------
    tableaux
        `Tableaux`, or a file or data frame for `read_tableaux`.
    likely
        Plausible weights, such as fitted ones. They only speed the search.

    Examples
    --------
    >>> tableaux = Tableaux.from_arrays([[2, 2], [3, 0], [0, 3]], [1, 5, 5])
    >>> list(bounded_outputs(tableaux))
    [Bounded(output=0, rivals=[1, 2])]
    """
    tableaux = given_tableaux(tableaux)
    owners = tableaux.rows_by_output.owner
    for output in _suspects(tableaux, likely):
        span = tableaux.rows_by_tableau.span(tableaux.outputs_by_tableau.owner[output])
        marks, own = dense(tableaux.marks[span]), owners[span] == output
        rivals: set[int] = set()
        for parse in marks[own]:
            found = _bounders(marks[~own] - parse)
            if not len(found):
                break
            rivals.update(owners[span][~own][found].tolist())
        else:
            yield Bounded(int(output), sorted(rivals))


def _suspects(tableaux: Tableaux, likely: Floats | None) -> Indices:
    """The observed outputs that win under none of a few trial weightings."""
    width = len(tableaux.constraints)
    witnesses = np.random.default_rng(0).lognormal(0, 2, (_RANDOM_WITNESSES, width))
    if likely is not None:
        witnesses[0] = np.maximum(likely, 1e-3)
    suspect, by_tableau = tableaux.counts > 0, tableaux.outputs_by_tableau
    for weights in witnesses:
        harmony = tableaux.rows_by_output.max(tableaux.marks @ -weights)
        suspect &= harmony < by_tableau.spread(by_tableau.max(harmony))
        if not suspect.any():
            break
    return np.flatnonzero(suspect)


def _bounders(extra: Floats) -> Indices:
    """The rivals that bound a candidate, given the marks that each has in excess of its own."""
    extra = extra[:, extra.any(axis=0)]
    better, worse = extra < 0, extra > 0
    alone = np.flatnonzero(better.any(axis=1) & ~worse.any(axis=1))
    if len(alone):
        return alone[:1]
    # Recursive Constraint Demotion: most candidates win under some strict ranking.
    standing = np.ones(len(extra), dtype=bool)
    while (beaten := standing & worse[:, ~better[standing].any(axis=0)].any(axis=1)).any():
        standing &= ~beaten
    rivals = np.flatnonzero(standing & better.any(axis=1))
    return rivals[_mixture(extra[rivals]) > _TIE] if len(rivals) > 1 else rivals[:0]


def _mixture(extra: Floats) -> Floats:
    """Shares of rivals that together have no more marks anywhere, and fewer somewhere; or zeros."""
    from scipy.optimize import linprog

    best = linprog(extra.sum(axis=1), A_ub=extra.T, b_ub=np.zeros(extra.shape[1]), bounds=(0, 1))
    return best.x if best.success and best.fun < -_TIE else np.zeros(len(extra))
