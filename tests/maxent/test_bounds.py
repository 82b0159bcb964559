import math

import numpy as np
import pytest

from breeder import maxent
from breeder.evolution.rng import new_rng
from breeder.maxent import convergence_check as bounds_check
from phonology import InputError


@pytest.mark.parametrize(("theta", "margin", "d_max"), [(0.1, 0.5, 1), (0.04, 0.2, 4), (1, 2, 3)])
def test_equations_31_and_32_are_the_peak_of_equation_30(theta, margin, d_max):
    spread, x = math.log(7), np.linspace(0, 0.5, 500_001)
    minorant = (
        (theta * x - margin / (2 * d_max) * x**2 - d_max * (x**2 + 2 * x**3)) / spread / d_max
    )
    epsilon = maxent.safe_rate(theta, margin, d_max)
    errors = maxent.sufficient_errors(theta, margin, d_max, spread)
    assert epsilon * d_max == pytest.approx(x[minorant.argmax()], abs=1e-6)
    assert errors == pytest.approx(1 / minorant.max())
    assert margin - theta <= maxent.gap_bound(errors, epsilon, margin, d_max, spread) < margin


def test_equation_37_is_the_integral_of_equation_36():
    epsilon, tau = maxent.safe_rate(0.1, 0.5, 2), np.linspace(0, 3000 * 0.4 / 2, 100_001)
    integral = np.trapezoid(2 * 1.5 * np.exp(0.5 * epsilon * tau), tau) / 3000
    assert maxent.log_odds_bound(3000, 0.1, 0.5, 2, 1.5) == pytest.approx(integral)


def test_the_bounds_refuse_what_they_do_not_cover():
    with pytest.raises(InputError, match="epsilon below"):
        maxent.gap_bound(10, 0.5, 0.5, 3, 1)
    with pytest.raises(InputError, match="theta must be above 0"):
        maxent.safe_rate(0, 0.5, 1)


def test_the_widest_margin_balances_two_losers():
    scores = np.array([[0.0, 0], [-1, 0], [0, -3]])
    assert bounds_check.widest_margin(scores, np.array([True, False, False])) == pytest.approx(0.75)


def test_going_from_error_to_error_is_the_same_as_taking_every_trial():
    scores = np.array([[-1.0, 0, -2], [0, -2, 0]])
    pairs, repeats = np.array([[0, 1], [0, 2]], np.uint32), np.array([1.0, 3.0])
    gaps, totals = np.empty((2, 600, 5))
    for run in range(600):
        arguments = math.log(1.2), math.inf, 5, gaps[run], totals[run], new_rng(run)
        bounds_check._err_repeatedly(scores, pairs, repeats, *arguments)
    trials = maxent.Tableaux.from_choices(-scores.T, pairs, counts=repeats)
    slow = maxent.Learner("winnow", 0.2).learn(trials, 150, runs=600, every=1)
    assert slow.errors[:, -1].min() >= 4
    after_four = slow.weights[np.arange(600), (slow.errors == 4).argmax(axis=1)].sum(axis=1)
    noise = math.hypot(after_four.std(), totals[:, 4].std()) / math.sqrt(600)
    assert abs(after_four.mean() - totals[:, 4].mean()) < 4 * noise


def test_the_proven_bounds_hold():
    for run in range(30):
        replication = bounds_check.replicate(bounds_check.Ranges(), run)
        assert replication.margin_26 > 0
        assert replication.errors_to_reach <= min(replication.t_theta, replication.errors_to_stop)
