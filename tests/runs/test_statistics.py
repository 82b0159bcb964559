"""Measures of curves, and intervals, against their definitions and against scipy."""

import math

import numpy as np
import pytest
from scipy import stats

from breeder.runs import statistics as s


def test_abruptness_is_about_shape_and_not_speed():
    for length in (200, 2000):
        x = np.linspace(0, 1, length)
        shapes = {0: x, 1 / 3: x**2, -1 / 3: x**0.5, 0.8: (5 * x - 4).clip(0)}
        for expected, shape in shapes.items():
            curve = np.r_[0.5 + 0.4001 * shape, np.ones(50)]
            assert s.abruptness(curve, 0.9) == pytest.approx(expected, abs=0.005)


def test_the_rise_is_counted_from_the_last_time_at_the_foot():
    assert s.rise_trials(np.array([0.5, 0.8, 0.4, 0.52, 0.6, 0.7, 0.95, 0.5]), 0.9) == 3


@pytest.mark.parametrize("curve", [[], [0.5, 0.9], [0.95, 0.5, 1]])
def test_a_curve_that_made_no_climb_has_neither(curve):
    assert s.abruptness(np.array(curve), 0.9) is s.rise_trials(np.array(curve), 0.9) is None


def test_intervals_agree_with_scipy():
    values = np.random.default_rng(0).normal(size=41)
    assert s.mean_of(values)[1:] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    wilson = stats.binomtest(3, 20).proportion_ci(method="wilson")
    assert s.rate_of(3, 20) == pytest.approx((0.15, *wilson))
    exact = stats.quantile_test(values).confidence_interval()
    assert s.median_wait(values) == (np.median(values), *exact)


@pytest.mark.parametrize("limit", [20, 90, 150])
def test_the_median_wait_is_kaplan_and_meiers(limit):
    waits = np.random.default_rng(0).geometric(0.01, 51).astype(float)
    curve = stats.ecdf(stats.CensoredData.right_censored(waits.clip(0, limit), waits > limit)).sf
    halved = [*curve.quantiles[curve.probabilities <= 0.5], math.nan][0]
    found = s.median_wait(np.where(waits > limit, math.nan, waits)).value
    assert found == pytest.approx(halved, nan_ok=True)


def test_too_few_runs_give_no_interval():
    assert np.isnan([*s.mean_of([math.nan]), *s.mean_of([1])[1:], *s.median_wait([1, 2])[1:]]).all()
