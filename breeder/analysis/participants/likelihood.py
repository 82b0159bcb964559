"""The likelihood of a participant's responses under a stochastic learner that sometimes lapses.

It is the mean, over the ways that learning can go, of the product of the responses' probabilities.
A product of mean probabilities would be wrong: it takes each response for a new learner's.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from breeder.experiment.task import Numbers, Reals

# The rates among which a lapse rate is fitted. They are closest where a rate is best determined.
LAPSES = np.sin(np.linspace(0, np.pi / 2, 201)) ** 2
RESAMPLES = 1000
CONFIDENCE = 0.99  # that one condition is likelier than another, for their order to hold


def with_lapses(log_chances: Reals, options: Numbers, lapse: float | Reals) -> Reals:
    """ln P of responses, if a share of them are guesses among the options."""
    with np.errstate(divide="ignore"):
        return np.logaddexp(np.log1p(-lapse) + log_chances, np.log(lapse / options))


def log_likelihoods(paths: Reals, log_weights: Reals, options: Numbers, lapses: Reals) -> Reals:
    """For each lapse rate, from a weighted sample of paths: rows of each response's ln P.

    >>> paths, weights = np.log([[0.9, 0.9], [0.1, 0.1]]), np.log([0.5, 0.5])
    >>> np.exp(log_likelihoods(paths, weights, np.array([2, 2]), np.array([0, 1]))).round(2)
    array([0.41, 0.25])
    """
    totals = [with_lapses(path, options, lapses[:, None]).sum(axis=1) for path in paths]
    return logsumexp(log_weights + np.column_stack(totals), axis=1)


def best_insight(is_right: Numbers, options: Numbers, lapses: Reals) -> Reals:
    """ln P of responses if a learner guesses up to the best-fitting trial, and then knows."""
    sudden = np.where(is_right, 0, -np.inf)
    gains = with_lapses(sudden, options, lapses[:, None]) + np.log(options)
    return gains[:, ::-1].cumsum(axis=1).max(axis=1, initial=0) - np.log(options).sum()


class Estimates(NamedTuple):
    """Independent estimates of one participant's likelihood, each of them unbiased."""

    log_likelihoods: Reals  # by estimate and lapse rate
    runs: Numbers  # behind each
    missed: Reals  # `best_insight`, plus ln of the share of free runs that still only guess

    def pooled(self) -> Reals:
        return logsumexp(self.log_likelihoods, axis=0, b=self.runs[:, None] / self.runs.sum())

    def resampled(self, rng: np.random.Generator) -> Reals:
        """Draws of `pooled` from a Bayesian bootstrap (Rubin 1981), a row a draw.

        A few runs can carry the whole likelihood, and resampling cannot show a better run than any
        in the sample. So two pseudo-observations are added: an estimate as far above the best as
        that is above the next, and a run that finds the pattern at the best moment.
        """
        if len(self.runs) == 1:  # it is exact
            return np.repeat(self.log_likelihoods, RESAMPLES, axis=0)
        second, best = np.sort(self.log_likelihoods, axis=0)[-2:]
        lead = np.subtract(best, second, out=np.zeros(len(best)), where=np.isfinite(second))
        levels = np.vstack([self.log_likelihoods, best + lead, self.missed])
        weights = rng.exponential(size=(RESAMPLES, len(levels))) * [*self.runs, self.runs.max(), 1]
        top = np.nan_to_num(levels.max(axis=0), neginf=0)
        with np.errstate(divide="ignore"):
            return top + np.log(weights @ np.exp(levels - top) / weights.sum(axis=1)[:, None])


class Likelihoods(NamedTuple):
    """One condition's likelihood for all participants, at the lapse rate that suits them best."""

    lapse: float
    each: list[float]  # ln L of each participant
    errors: list[float]  # their Monte Carlo errors
    deviations: Reals  # bootstrap draws of the total's distance from its true value

    @property
    def total(self) -> float:
        return sum(self.each)

    @property
    def error(self) -> float:
        return _root_mean_square(self.deviations)


def fit(participants: Sequence[Estimates], lapses: Reals, rng: np.random.Generator) -> Likelihoods:
    pooled = np.array([estimates.pooled() for estimates in participants])
    best, totals, errors = int(pooled.sum(axis=0).argmax()), np.zeros((RESAMPLES, len(lapses))), []
    for estimates, own in zip(participants, pooled[:, best], strict=True):
        totals += (draws := estimates.resampled(rng))
        errors.append(_root_mean_square(_distances(draws[:, best], own)))
    deviations = _distances(totals.max(axis=1), pooled[:, best].sum())
    return Likelihoods(float(lapses[best]), pooled[:, best].tolist(), errors, deviations)


def too_close(fits: Mapping[str, Likelihoods]) -> list[tuple[str, str]]:
    """The pairs of conditions that more runs might put in the other order."""
    return [
        (first, second)
        for (first, ahead), (second, behind) in itertools.combinations(fits.items(), 2)
        if np.mean(ahead.deviations + behind.deviations < ahead.total - behind.total) < CONFIDENCE
    ]


def _distances(draws: Reals, centre: float) -> Reals:
    """|draws - centre|, rounded. It is 0 where both are ln 0."""
    gaps: Reals = np.subtract(draws, centre, out=np.zeros(len(draws)), where=draws != centre)
    return np.abs(gaps).round(9)


def _root_mean_square(values: Reals) -> float:
    return float(np.sqrt(np.mean(values**2)))
