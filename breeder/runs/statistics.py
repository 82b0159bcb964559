"""Figures that describe a learning curve, and intervals for figures across runs."""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z_95 = NormalDist().inv_cdf(0.975)
FOOT = 0.1  # the share of the way to the criterion at which a rise is taken to begin


class Estimate(NamedTuple):
    """A figure and its 95% interval. What the runs cannot tell is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


def wilson_interval(successes: int, runs: int) -> tuple[float, float]:
    """Wilson's 95% interval for a rate.

    Every `breeder run` prints one, and importing scipy.stats for it would add a tenth to the time.

    >>> [round(end, 3) for end in wilson_interval(17, 50)]
    [0.224, 0.478]
    """
    centre = successes + Z_95**2 / 2
    reach = Z_95 * math.sqrt(successes * (runs - successes) / runs + Z_95**2 / 4)
    return max(0, centre - reach) / (runs + Z_95**2), min(1, (centre + reach) / (runs + Z_95**2))


def rate_of(successes: int, runs: int) -> Estimate:
    return Estimate(successes / runs, *wilson_interval(successes, runs))


def margin(variance: Any, count: int) -> Any:
    """Half the width of Student's 95% interval for a mean."""
    from scipy import stats

    return stats.t.ppf(0.975, count - 1) * np.sqrt(variance / count)


def mean_of(values: ArrayLike, least: float = -math.inf, most: float = math.inf) -> Estimate:
    """The mean of the values that are not NaN, with Student's interval, cut to what is possible.

    >>> [round(figure, 2) for figure in mean_of([1, 2, 3, math.nan], least=0)]
    [2.0, 0, 4.48]
    """
    known = np.asarray(values, float)
    known = known[~np.isnan(known)]
    if len(known) < 2:
        return Estimate(*known.tolist())
    centre, reach = float(known.mean()), float(margin(known.var(ddof=1), len(known)))
    return Estimate(centre, max(least, centre - reach), min(most, centre + reach))


def paired_p(differences: ArrayLike) -> float:
    """The two-sided p of a paired t test. NaN differences are left out.

    If all that are not 0 have one size, as with pass and fail, it is the exact sign test's.

    >>> paired_p([1, 1, 1, 0]), round(paired_p([1, 2, 3]), 3)
    (0.25, 0.074)
    """
    from scipy import stats

    gaps = np.asarray(differences, float).round(9)
    gaps = gaps[~np.isnan(gaps)]
    unequal = gaps[gaps != 0]
    if not len(unequal):
        return 1.0 if len(gaps) else math.nan
    if np.ptp(np.abs(unequal)) == 0:
        return float(stats.binomtest(int((unequal > 0).sum()), len(unequal)).pvalue)
    return float(stats.ttest_1samp(gaps, 0).pvalue)


def median_wait(waits: ArrayLike) -> Estimate:
    """The trial by which half the runs had got there, where a run that never did is NaN.

    All are cut off at the same trial, so this is Kaplan and Meier's median. The interval is the
    exact one from order statistics.

    >>> median_wait([10, 20, 30, 40, 50, 60, math.nan])
    Estimate(value=40.0, low=10.0, high=nan)
    """
    from scipy import stats

    times = np.nan_to_num(np.asarray(waits, float), nan=np.inf)
    middle = np.quantile(times, 0.5, method="inverted_cdf")
    figures = middle, *stats.quantile_test(times).confidence_interval()
    return Estimate(*(float(each) if np.isfinite(each) else math.nan for each in figures))


def trials_to_criterion(accuracy: NDArray[np.float64], criterion: float) -> int | None:
    """The number of trials after which accuracy was first above the criterion, if it ever was."""
    above = np.flatnonzero(accuracy > criterion)
    return int(above[0]) + 1 if len(above) else None


def abruptness(accuracy: NDArray[np.float64], criterion: float) -> float | None:
    """How far a curve sags below a straight line on its way to the criterion.

    A line gives 0, a late step nearly 1, and an early rise that levels off less than 0.

    >>> abruptness(np.linspace(0.5, 1, 7), 0.99), abruptness(np.repeat([0.5, 1], 101), 0.9) > 0.99
    (0.0, True)
    """
    progress = _progress(accuracy, criterion)
    if progress is None:
        return None
    return round(1 - 2 * float(np.trapezoid(progress)) / (len(progress) - 1), 6) + 0.0  # never -0.0


def rise_trials(accuracy: NDArray[np.float64], criterion: float) -> int | None:
    """The trials from when a curve was last within a tenth of its start to the criterion."""
    progress = _progress(accuracy, criterion)
    return None if progress is None else int(np.argmax(progress[::-1] <= FOOT))


def _progress(accuracy: NDArray[np.float64], criterion: float) -> NDArray[np.float64] | None:
    """The curve up to the criterion, from 0 at its start to 1. None if it made no such climb."""
    end = trials_to_criterion(accuracy, criterion)
    if end is None or end == 1:
        return None
    return ((accuracy[:end] - accuracy[0]) / (accuracy[end - 1] - accuracy[0])).clip(0, 1)
