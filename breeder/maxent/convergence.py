"""The convergence bounds of Winnow-MaxEnt, as printed in section 4 of Moreton (2019)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from breeder.maxent.tableaux import Floats
from phonology.errors import InputError


def gap_bound(
    errors: ArrayLike, epsilon: float, margin: float, d_max: float, spread: float
) -> Floats:
    """Equation 26: the least mean relative harmony gap over the first `errors` errors.

    Parameters
    ----------
    errors
        t, the number of errors so far, or an array of them.
    epsilon
        ε, the learning rate.
    margin
        A, the widest harmony gap that weights summing to 1 can give every pair.
    d_max
        The largest difference in marks between a winner and a loser.
    spread
        V, the log of the starting weights' sum over the least: ln n for n equal weights.

    Examples
    --------
    >>> print(gap_bound(1000, epsilon=0.1, margin=0.5, d_max=1, spread=1).round(3))
    0.365
    """
    _check_positive(errors=errors, epsilon=epsilon, d_max=d_max)
    if epsilon * (d_max - 1) >= 1:
        raise InputError(f"the bound needs an epsilon below 1 / (d_max - 1), not {epsilon}.")
    curvature = d_max**2 * epsilon / (1 - (d_max - 1) * epsilon)
    return margin - margin * epsilon / 2 - curvature - spread / (epsilon * np.asarray(errors))


def safe_rate(theta: float, margin: float, d_max: float) -> float:
    """Equation 31: the ε that brings the mean gap within θ of the margin, x_θ / d_max.

    Parameters
    ----------
    theta
        θ, how far short of the margin the learner may stay.
    margin, d_max
        As in `gap_bound`.

    Examples
    --------
    >>> round(safe_rate(0.1, margin=0.5, d_max=1), 4)
    0.0368
    """
    _check_positive(theta=theta, margin=margin, d_max=d_max)
    linear = d_max + margin / (2 * d_max)
    return (math.sqrt(linear**2 + 6 * d_max * theta) - linear) / (6 * d_max) / d_max


def sufficient_errors(theta: float, margin: float, d_max: float, spread: float) -> float:
    """Equation 32: t_θ = 1 / i(x_θ), the number of errors after which it has done so.

    Parameters
    ----------
    theta, margin, d_max, spread
        As in `safe_rate` and `gap_bound`.

    Examples
    --------
    >>> round(sufficient_errors(0.1, margin=0.5, d_max=1, spread=1))
    530
    """
    _check_positive(theta=theta, margin=margin, d_max=d_max, spread=spread)
    t, u = 6 * theta / d_max, 1 + margin / (2 * d_max**2)
    return 54 * spread / ((t + u**2) * (math.sqrt(t + u**2) - u) - t * u / 2)


def log_odds_bound(
    errors: ArrayLike, theta: float, margin: float, d_max: float, least_weight: float = 1.0
) -> Floats:
    """Equation 37: the least mean log-odds of a right answer on error trials, for t ≥ t_θ.

    Its derivation has two gaps (see docs/maxent.md), so it is not a guarantee.

    Parameters
    ----------
    errors, theta, margin, d_max
        As in `safe_rate` and `gap_bound`.
    least_weight
        The least of the starting weights.
    """
    _check_positive(errors=errors, least_weight=least_weight)
    growth, t = margin * safe_rate(theta, margin, d_max) / d_max, np.asarray(errors)
    with np.errstate(over="ignore"):
        return least_weight / (growth * t) * np.expm1(growth * (margin - theta) * t)


def _check_positive(**values: ArrayLike) -> None:
    for name, value in values.items():
        if not np.all(np.asarray(value) > 0):
            raise InputError(f"{name} must be above 0.")
