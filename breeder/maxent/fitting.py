"""The weights that fit some tableaux best, and what can be said of them."""

from __future__ import annotations

import itertools
import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from breeder.maxent.diagnosis import Diagnosis, diagnose
from breeder.maxent.formats.reading import Source, given_tableaux
from breeder.maxent.harmonic_bounding import Bounded, bounded_outputs
from breeder.maxent.likelihood import Likelihood, checked_weights, one_thread, probabilities
from breeder.maxent.newton import Descent, Objective
from breeder.maxent.priors import NO_PRIOR, Prior
from breeder.maxent.tableaux import Columns, Floats, PerConstraint, Tableaux, as_frame
from breeder.wording import counted, listed, text_table
from phonology.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

TOLERANCE = 1e-8
MAX_CONSTRAINTS = 5000
MAX_NAMED_BOUNDED = 10
LEAST_MISFIT, MISFIT_LEVEL = 0.1, 0.01  # in probability, and the chance of a false alarm
FEWEST_STARTS, MOST_STARTS = 10, 100
# Starts are only compared, so they stop early; the best goes on to the full tolerance.
_START_TOLERANCE = 1e-4
_SAME_OPTIMUM = 1e-2


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted grammar.

    Parameters
    ----------
    tableaux, prior, tolerance
        What `fit` was given. Call it rather than building one of these.
    starts, reached
        How many starts were tried, and how many ended at the best optimum.
    objective, descent
        The function that was minimised, and where the best start ended.
    """

    tableaux: Tableaux
    prior: Prior
    tolerance: float
    starts: int
    reached: int
    objective: Objective = field(repr=False)
    descent: Descent = field(repr=False)

    def __str__(self) -> str:
        return summary(self)

    @property
    def weights(self) -> Floats:
        """In column order."""
        return self.descent.point.weights + 0.0  # Adding 0 turns -0.0 into 0.0.

    @property
    def grammar(self) -> dict[str, float]:
        """The weights by constraint name."""
        return dict(zip(self.tableaux.constraints, self.weights.tolist(), strict=True))

    @property
    def log_likelihood(self) -> float:
        """Σ count · ln P, without the prior."""
        return self.descent.point.value

    @property
    def converged(self) -> bool:
        """Whether the gradient at the weights was found to be within the tolerance."""
        return self.descent.converged

    @cached_property
    def probabilities(self) -> Floats:
        """The predicted probability of each output."""
        return probabilities(self.tableaux, self.weights)

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return diagnose(self.objective, self.descent.point, self.tolerance)

    @property
    def standard_errors(self) -> Floats:
        """NaN for a weight that is at a bound, has no finite optimum or is not determined."""
        return self.diagnosis.standard_errors

    @property
    def observations(self) -> float:
        return float(self.tableaux.counts.sum())

    @property
    def aic(self) -> float:
        """Every constraint counts as a parameter, here and in AICc and BIC."""
        return 2 * len(self.weights) - 2 * self.log_likelihood

    @property
    def aicc(self) -> float:
        """NaN where there are too few observations to define it."""
        k, n = len(self.weights), self.observations
        return self.aic + 2 * k * (k + 1) / (n - k - 1) if n > k + 1 else math.nan

    @property
    def bic(self) -> float:
        return len(self.weights) * math.log(self.observations) - 2 * self.log_likelihood

    def columns(self) -> Columns:
        return {
            "constraint": self.tableaux.constraints,
            "weight": self.weights,
            "standard_error": self.standard_errors,
        }

    def to_frame(self) -> pd.DataFrame:
        """A row for each constraint, with its weight and standard error."""
        return as_frame(self.columns()).set_index("constraint")


@one_thread()
def fit(
    tableaux: Source,
    prior: Prior = NO_PRIOR,
    *,
    initial: PerConstraint | None = None,
    negative: bool = False,
    restarts: int | None = None,
    seed: int | None = 0,
    tolerance: float = TOLERANCE,
) -> Fit:
    """Find the weights that minimise -Σ count · ln P plus the prior.

    Only hidden structure makes local optima, so by default there are no restarts without it. With
    it there are 100 starts, or as few as 10 once a grammar matches the observed shares exactly.

    Parameters
    ----------
    tableaux
        `Tableaux`, or a file or data frame for `read_tableaux`.
    prior
        By default none.
    initial
        The first start. By default the prior's μ.
    negative
        Whether weights may go below 0.
    restarts
        How many random starts follow the first.
    seed
        For those starts.
    tolerance
        The search stops when no slope, over its constraint's largest mark, is above this.

    Examples
    --------
    >>> bait = Tableaux.from_arrays([[1, 0], [0, 1]], [90, 10], constraints=["NoCoda", "Faith"])
    >>> result = fit(bait)
    >>> result.weights.round(4), result.probabilities.round(4)
    (array([0.    , 2.1972]), array([0.9, 0.1]))
    """
    tableaux = given_tableaux(tableaux)
    _check(tableaux, restarts, tolerance)
    likelihood = Likelihood(tableaux)
    objective = Objective(likelihood, prior.on(tableaux), -np.inf if negative else 0.0)
    first = objective.penalty.mu
    if initial is not None:
        first = checked_weights(tableaux, initial, "initial")
    if restarts == 0 or (restarts is None and not tableaux.hidden):
        return Fit(tableaux, prior, tolerance, 1, 1, objective, objective.descend(first, tolerance))

    margin = max(_SAME_OPTIMUM * likelihood.unit, 100 * objective.noise)
    costs: list[float] = []
    for start in _starts(objective, first, seed):
        descent = objective.descend(start, max(tolerance, _START_TOLERANCE))
        # An earlier start keeps its place in a tie, so that the seed matters as little as it can.
        if not costs or descent.cost < min(costs) - margin / 10:
            best = descent
        costs.append(descent.cost)
        unbeatable = min(costs) <= margin - likelihood.ceiling
        wanted = FEWEST_STARTS if unbeatable else MOST_STARTS
        if len(costs) >= (wanted if restarts is None else restarts + 1):
            break
    reached = sum(cost <= best.cost + margin for cost in costs)
    best = objective.descend(best.point.weights, tolerance)
    return Fit(tableaux, prior, tolerance, len(costs), reached, objective, best)


def _starts(objective: Objective, first: Floats, seed: int | None) -> Iterator[Floats]:
    """Weights spread over orders of magnitude, so that starts differ in what dominates."""
    yield first
    rng = np.random.default_rng(seed)
    while True:
        signs = rng.choice([-1, 1], len(first)) if objective.floor < 0 else 1
        yield signs * rng.lognormal(0, 1.5, len(first))


def _check(tableaux: Tableaux, restarts: int | None, tolerance: float) -> None:
    if not tableaux.counts.any():
        raise InputError("there is nothing to fit: no output has a frequency above 0.")
    if len(tableaux.constraints) > MAX_CONSTRAINTS:
        raise InputError(
            f"a fit takes at most {MAX_CONSTRAINTS:,} constraints, "
            f"not {len(tableaux.constraints):,}. The gradual learners have no such limit."
        )
    if restarts is not None and restarts < 0:
        raise InputError(f"restarts must be 0 or more, not {restarts}.")
    if not 0 < tolerance < 1:
        raise InputError(f"the tolerance must be between 0 and 1, not {tolerance}.")


def summary(fit: Fit) -> str:
    """What `breeder fit` prints."""
    criteria = {"AIC": fit.aic, "AICc": fit.aicc, "BIC": fit.bic}
    scores = ", ".join(f"{name} {x:.2f}" for name, x in criteria.items() if not math.isnan(x))
    lines = [
        f"{fit.tableaux}, {counted(fit.observations, 'observation')}",
        "",
        text_table(fit.columns()),
        "",
        f"Log-likelihood {fit.log_likelihood:z.4f}; {scores}",
    ]
    if fit.converged:
        lines.append(f"Converged, to a tolerance of {fit.tolerance:g}.")
    if fit.starts > 1:
        lines.append(
            f"The best optimum found was reached from {fit.reached} of {fit.starts} starts."
        )
    return "\n".join(
        [*lines, *(textwrap.fill(note, 100, subsequent_indent="  ") for note in notes(fit))]
    )


def notes(fit: Fit) -> list[str]:
    """Plain statements of whatever keeps a fit from being read at face value."""
    found, diagnosis = [], fit.diagnosis
    if not fit.converged:
        found.append(
            f"Not converged: a slope of {fit.descent.slope:.2g} is left, so these weights are not "
            "the optimum. A prior, or marks of more even size, should help."
        )
    if not fit.tableaux.has_whole_counts:
        found.append(
            "The frequencies are not whole numbers, but are taken as counts. If they are "
            "proportions, standard errors, AIC and BIC mean nothing, and a prior pulls harder "
            "than it would on the counts."
        )
    if diagnosis.unbounded:
        found.append(
            f"No finite optimum for {listed(diagnosis.unbounded)}: the fit keeps improving as the "
            "weights grow, because some unobserved candidates can be ruled out entirely. Growth "
            f"stopped at the tolerance of {fit.tolerance:g}, so the sizes mean little. A prior "
            "(--sigma2) gives finite weights."
        )
    found += [
        f"Cannot be told apart: {listed(group)}. In these tableaux, weight can move among them "
        "without changing any probability."
        for group in diagnosis.confounded
    ]
    if diagnosis.inert:
        found.append(
            f"No effect: {listed(diagnosis.inert)}. In each tableau with data, every candidate "
            "gets the same marks, so the data say nothing about the weight."
        )
    if (lone := fit.tableaux.outputs_by_tableau.sizes == 1).any():
        found.append(
            f"Only one candidate, and so nothing to learn, in {counted(lone.sum(), 'tableau')}. "
            f"The first is for {fit.tableaux.inputs[lone.argmax()]!r}; is that input misspelt?"
        )
    if worst := misfit(fit):
        found.append(
            f"Fits badly: {worst}. If the candidates are words, `breeder suggest` looks for "
            "constraints that are missing."
        )
    if fit.objective.floor == 0:
        search = bounded_outputs(fit.tableaux, fit.weights)
        bounded = list(itertools.islice(search, MAX_NAMED_BOUNDED + 1))
        if bounded:
            named = [_bounding(fit.tableaux, each) for each in bounded[:MAX_NAMED_BOUNDED]]
            named += ["and more"] * (len(bounded) > MAX_NAMED_BOUNDED)
            found.append(
                "Observed but harmonically bounded, so that no weights can make it the one best "
                f"candidate: {'; '.join(named)}."
            )
    return found


def misfit(fit: Fit) -> str:
    """The worst output, in words, if any is predicted far from its share and not by chance.

    An output that is seen n·q times in n, with probability p, is that far out with a chance
    below exp(-n · KL(q ‖ p)). Winners and proportions are taken at their word.
    """
    tableaux, predicted = fit.tableaux, fit.probabilities.clip(1e-12, 1 - 1e-12)
    observed = np.where(np.isnan(tableaux.observed), predicted, tableaux.observed)
    sides = (observed, predicted), (1 - observed, 1 - predicted)
    divergence = sum(q * np.log(np.maximum(q, 1e-300) / p) for q, p in sides)
    surprise = tableaux.outputs_by_tableau.spread(tableaux.totals) * divergence
    is_sure = surprise > np.log(len(observed) / MISFIT_LEVEL)
    is_bad = (np.abs(observed - predicted) > LEAST_MISFIT) & (is_sure | tableaux.are_shares)
    if not is_bad.any():
        return ""
    bad = np.flatnonzero(is_bad)
    at = max(bad.tolist(), key=lambda at: (round(surprise[at], 6), observed[at]))
    others = len(np.unique(tableaux.outputs_by_tableau.owner[bad])) - 1
    return (
        f"{tableaux.describe(at)} is observed at {observed[at]:.2f} and predicted at "
        f"{predicted[at]:.2f}" + f", with misses in {others:,} more of the tableaux" * bool(others)
    )


def _bounding(tableaux: Tableaux, bounded: Bounded) -> str:
    rivals = listed(tableaux.outputs[rival] for rival in bounded.rivals)
    together = " together" if len(bounded.rivals) > 1 else ""
    return f"{tableaux.describe(bounded.output)} (by {rivals}{together})"
