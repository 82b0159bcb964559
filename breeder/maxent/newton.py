"""Damped Newton descent on minus the log-likelihood plus a prior, within bounds.

scipy's optimisers are not used. Importing them takes as long as all the rest of `breeder fit`, and
none stops at the kink of an L1 prior. L-BFGS-B, which keeps to bounds, stalls in rounding error
and reports success at slopes well above our tolerance. Here the test is the gradient itself.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from breeder.maxent.likelihood import Likelihood, Point
from breeder.maxent.priors import Penalty
from breeder.maxent.tableaux import Floats

MAX_STEPS = 500
# Sums over the data are trusted to this share of their size.
_ROUNDING = 1e-12


class Optimum(NamedTuple):
    """Where a descent ended. `slope` is the steepest way down that is left, per mark."""

    point: Point
    cost: float
    slope: float
    converged: bool


@dataclass(frozen=True)
class Loss:
    """What a fit minimises. `floor` is the least weight: 0, or minus infinity."""

    likelihood: Likelihood
    penalty: Penalty
    floor: float

    @cached_property
    def noise(self) -> float:
        return _ROUNDING * float(self.likelihood.counts.sum())

    def threshold(self, tolerance: float) -> float:
        """A tolerance in observations, but no finer than the arithmetic."""
        return max(tolerance * self.likelihood.unit, self.noise)

    def cost(self, point: Point) -> float:
        return self.penalty.at(point.weights) - point.value

    def curvature(self, point: Point) -> Floats:
        return point.information + np.diag(self.penalty.precision)

    def descend(self, start: Floats, tolerance: float) -> Optimum:
        """Go down from `start` until no weight has a slope above the tolerance."""
        scales, threshold = self.likelihood.scales, self.threshold(tolerance)
        point = self.likelihood.at(np.maximum(start, self.floor))
        cost, damping_rate = self.cost(point), 0.1
        for steps_left in range(MAX_STEPS, -1, -1):
            slopes, low, high = self._smooth_region(point)
            # Under a very tight prior, a weight's rounding error alone gives a steep slope.
            rounding = _ROUNDING * self.penalty.precision * np.abs(point.weights)
            slope = float(np.max(np.maximum(np.abs(slopes) - rounding, 0) / scales))
            if slope <= threshold or not steps_left:
                break
            free = np.flatnonzero(low < high)
            curvature = self.curvature(point)[np.ix_(free, free)]
            if self.likelihood.tableaux.hidden:
                curvature = _convex(curvature)
            # Damping in proportion to the slope bounds a step where the surface is flat, and
            # vanishes at the optimum.
            damping = damping_rate * slope * scales[free] ** 2 + _ROUNDING * np.diag(curvature)
            weights = point.weights.copy()
            weights[free] = _boxed_step(
                curvature + np.diag(damping), slopes[free], weights[free], low[free], high[free]
            )
            step = (weights - point.weights)[free]
            promised = -slopes[free] @ step - step @ curvature @ step / 2
            trial = self.likelihood.at(weights)
            gain, noise = cost - self.cost(trial), self.noise + _ROUNDING * cost
            if promised > 0 and gain > promised / 100 - noise:
                point, cost = trial, self.cost(trial)
                if gain > promised / 2 - noise:
                    damping_rate = max(damping_rate / 4, 1e-6)
            else:
                damping_rate = min(damping_rate * 8, 1e30)
        return Optimum(point, cost, slope, slope <= threshold)

    def _smooth_region(self, point: Point) -> tuple[Floats, Floats, Floats]:
        """The cost's slopes, and how far each weight can go before the floor or L1's kink at μ.

        A weight that rests on either has a slope of 0 and no room.
        """
        weights, (mu, _, l1) = point.weights, self.penalty
        slopes = self.penalty.precision * (weights - mu) - point.gradient
        side = np.where(weights == mu, -np.sign(slopes), np.sign(weights - mu)) * (l1 > 0)
        resting = (weights == mu) & (l1 > 0) & (np.abs(slopes) <= l1)
        slopes += side * l1
        resting |= (weights <= self.floor) & (slopes >= 0)
        resting |= self.likelihood.inert & ~self.penalty.applies  # Its slope is rounding error.
        low = np.maximum(np.where(side > 0, mu, -np.inf), self.floor)
        high = np.where(side < 0, mu, np.inf)
        return np.where(resting, 0, slopes), low, np.where(resting, low, high)


def _convex(curvature: Floats) -> Floats:
    """Make negative eigenvalues positive, so that a step leads away from a saddle."""
    values, vectors = np.linalg.eigh(curvature)
    return (vectors * np.abs(values)) @ vectors.T


def _boxed_step(
    curvature: Floats, slopes: Floats, weights: Floats, low: Floats, high: Floats
) -> Floats:
    """The weights after a Newton step. Any that would leave its range stops at the edge."""
    target = weights.copy()
    free = np.ones(len(weights), dtype=bool)
    while free.any():
        pull = slopes + curvature @ np.where(free, 0, target - weights)
        target[free] = weights[free] - np.linalg.solve(curvature[np.ix_(free, free)], pull[free])
        outside = (target < low) | (target > high)
        if not outside.any():
            break
        target = np.clip(target, low, high)
        free &= ~outside
    return target
