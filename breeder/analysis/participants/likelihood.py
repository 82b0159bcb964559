"""The likelihood of a participant's responses under a stochastic learner that sometimes lapses.

It is the mean, over the ways that learning can go, of the product of the responses' probabilities.
A product of mean probabilities would be wrong: it takes each response for a new learner's.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from breeder.experiment.task import Numbers, Reals

_LAPSE_GRID = np.linspace(0, 1, 21)


def with_lapses(log_chances: Reals, options: Numbers, lapse: float) -> Reals:
    """ln P of responses, if a share of them are guesses among the options."""
    with np.errstate(divide="ignore"):
        return np.logaddexp(np.log1p(-lapse) + log_chances, np.log(lapse / options))


class Paths(NamedTuple):
    """A weighted sample of the ways that learning went.

    >>> paths = Paths(np.log([[0.9, 0.9], [0.1, 0.1]]), np.log([0.5, 0.5]), np.array([2, 2]))
    >>> np.exp([paths.log_likelihood(lapse) for lapse in (0, 1)]).round(2)
    array([0.41, 0.25])
    """

    log_chances: Reals  # of each response, by path and trial
    log_weights: Reals
    options: Numbers  # how many there were on each trial
    support: float = np.nan  # the fewest runs that ever carried a particle filter's weight

    def log_likelihood(self, lapse: float) -> float:
        totals = with_lapses(self.log_chances, self.options, lapse).sum(axis=1)
        return float(np.logaddexp.reduce(self.log_weights + totals))

    def chance(self) -> float:
        """The log-likelihood of guessing throughout."""
        return -float(np.log(self.options).sum())


def best_lapse(participants: Sequence[Paths]) -> float:
    """The one lapse rate that makes all the responses likeliest."""

    def cost(lapse: float) -> float:
        return -sum(paths.log_likelihood(lapse) for paths in participants)

    # A mixture of paths can have several peaks, so a grid comes first.
    rough, step = min(_LAPSE_GRID, key=cost), _LAPSE_GRID[1]
    bounds = max(rough - step, 0), min(rough + step, 1)
    return float(min(rough, minimize_scalar(cost, bounds=bounds, method="bounded").x, key=cost))
