"""Figures that describe a learning curve, and intervals for figures across runs."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Z_95 = NormalDist().inv_cdf(0.975)


def wilson_interval(successes: int, runs: int) -> tuple[float, float]:
    """Wilson's 95% interval for a rate.

    >>> [round(end, 3) for end in wilson_interval(17, 50)]
    [0.224, 0.478]
    """
    centre = successes + Z_95**2 / 2
    reach = Z_95 * math.sqrt(successes * (runs - successes) / runs + Z_95**2 / 4)
    return max(0, centre - reach) / (runs + Z_95**2), min(1, (centre + reach) / (runs + Z_95**2))


def trials_to_criterion(accuracy: NDArray[np.float64], criterion: float) -> int | None:
    """The number of trials after which accuracy was first above the criterion, if it ever was."""
    above = np.flatnonzero(accuracy > criterion)
    return int(above[0]) + 1 if len(above) else None
