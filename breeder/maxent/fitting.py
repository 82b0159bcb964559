"""The weights that fit some tableaux best, and what can be said of them."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from breeder.document import Document, Paragraph, Shown, Table
from breeder.maxent.diagnosis import Diagnosis, clustered_errors, diagnose
from breeder.maxent.formats.reading import Source, given_tableaux
from breeder.maxent.harmonic_bounding import bounded_outputs
from breeder.maxent.items import units
from breeder.maxent.likelihood import Likelihood, Point, one_thread, probabilities
from breeder.maxent.newton import Loss, Optimum
from breeder.maxent.priors import NO_PRIOR, Prior
from breeder.maxent.tableaux import Columns, Floats, PerConstraint, Tableaux, check_whole
from breeder.wording import counted, listed
from phonology.errors import InputError
from phonology.tables import DataFrame, as_frame

TOLERANCE = 1e-8
MAX_CONSTRAINTS = 5000
MAX_NAMED_BOUNDED = 10
LEAST_MISFIT, MISFIT_LEVEL = 0.1, 0.01  # in probability, and the chance of a false alarm
FEWEST_STARTS, MOST_STARTS = 10, 100
# For fits that are only compared or counted. The best start goes on to the full tolerance.
_ROUGH_TOLERANCE = 1e-4
_SAME_OPTIMUM = 1e-2


@dataclass(frozen=True, eq=False)
class Fit(Shown):
    """A fitted grammar.

    Parameters
    ----------
    tableaux, prior, tolerance
        What `fit` was given. Call it rather than building one of these.
    starts, reached
        How many starts were tried, and how many ended at the best optimum.
    loss, descent
        The function that was minimised, and where the best start ended.
    resampled
        The weights in each round of the bootstrap, if there was one.
    """

    tableaux: Tableaux
    prior: Prior
    tolerance: float
    starts: int
    reached: int
    loss: Loss = field(repr=False)
    descent: Optimum = field(repr=False)
    resampled: Floats | None = field(default=None, repr=False)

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
        return diagnose(self.loss, self.descent.point, self.tolerance)

    @property
    def standard_errors(self) -> Floats:
        """If tokens are independent. NaN for a weight at a bound, unbounded or not determined."""
        return self.diagnosis.standard_errors

    @cached_property
    def standard_errors_by(self) -> dict[str, Floats]:
        """Cluster-robust standard errors by "item" and, if there are several, by "speaker"."""
        return {
            unit: clustered_errors(self.diagnosis, self.descent.point, numbers)
            for unit, numbers in units(self.tableaux).items()
        }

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

    def refitted(self, counts: Floats) -> Point:
        """The optimum nearest these weights, for other counts of the same outputs."""
        loss = replace(self.loss, likelihood=Likelihood(self.tableaux.with_counts(counts)))
        return loss.descend(self.weights, _ROUGH_TOLERANCE).point

    def columns(self) -> Columns:
        columns: Columns = {
            "constraint": self.tableaux.constraints,
            "weight": self.weights,
            "standard_error": self.standard_errors,
        }
        for unit, errors in self.standard_errors_by.items():
            if not np.isnan(errors).all():
                columns[f"error_by_{unit}"] = errors
        if self.resampled is not None:
            columns["low"], columns["high"] = np.quantile(self.resampled, [0.025, 0.975], axis=0)
        return columns

    def to_frame(self) -> DataFrame:
        """A row for each constraint, with its weight and standard errors."""
        return as_frame(self.columns()).set_index("constraint")

    def document(self) -> Document:
        """What `breeder fit` prints."""
        criteria = {"AIC": self.aic, "AICc": self.aicc, "BIC": self.bic}
        scores = ", ".join(f"{name} {x:.2f}" for name, x in criteria.items() if not math.isnan(x))
        lines = [f"Log-likelihood {self.log_likelihood:z.4f}; {scores}"]
        if self.converged:
            lines.append(f"Converged, to a tolerance of {self.tolerance:g}.")
        if self.starts > 1:
            lines.append(
                f"The best optimum found was reached from {self.reached} of {self.starts} starts."
            )
        if self.resampled is not None:
            lines.append(
                f"Low and high hold the middle 95% of {counted(len(self.resampled), 'fit')}, with "
                f"{listed(f'{unit}s' for unit in self.standard_errors_by)} drawn at random."
            )
        return Document(
            f"{self.tableaux}, {counted(self.observations, 'observation')}",
            [
                Table.of_columns(self.columns(), formats="z.4f", most=None),
                Paragraph("\n".join([*lines, *notes(self)])),
            ],
        )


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
    bootstrap: int = 0,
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
        For those starts, and for the bootstrap.
    tolerance
        The search stops when no slope, over its constraint's largest mark, is above this.
    bootstrap
        How many more fits to make, to items and speakers drawn at random, for 95% intervals.

    Examples
    --------
    >>> bait = Tableaux.from_arrays([[1, 0], [0, 1]], [90, 10], constraints=["NoCoda", "Faith"])
    >>> result = fit(bait)
    >>> result.weights.round(4), result.probabilities.round(4)
    (array([0.    , 2.1972]), array([0.9, 0.1]))
    """
    tableaux = given_tableaux(tableaux)
    _check(tableaux, tolerance)
    check_whole(0, restarts=restarts, seed=seed, bootstrap=bootstrap)
    loss = Loss(Likelihood(tableaux), prior.on(tableaux), -np.inf if negative else 0.0)
    start, starts, reached = loss.penalty.mu, 1, 1
    if initial is not None:
        start = tableaux.finite(initial, "initial")
    if restarts or (restarts is None and tableaux.hidden):
        start, starts, reached = _best_start(loss, start, restarts, seed, tolerance)
    result = Fit(tableaux, prior, tolerance, starts, reached, loss, loss.descend(start, tolerance))
    return replace(result, resampled=_bootstrap(result, bootstrap, seed)) if bootstrap else result


def _best_start(
    loss: Loss, start: Floats, restarts: int | None, seed: int | None, tolerance: float
) -> tuple[Floats, int, int]:
    """The best weights that any start leads to, how many were tried, and how many led there."""
    margin = max(_SAME_OPTIMUM * loss.likelihood.unit, 100 * loss.noise)
    rng, costs = np.random.default_rng(seed), list[float]()
    while True:
        descent = loss.descend(start, max(tolerance, _ROUGH_TOLERANCE))
        # An earlier start keeps its place in a tie, so that the seed matters as little as it can.
        if not costs or descent.cost < min(costs) - margin / 10:
            best = descent
        costs.append(descent.cost)
        is_exact = min(costs) <= margin - loss.likelihood.ceiling
        wanted = FEWEST_STARTS if is_exact else MOST_STARTS
        if len(costs) >= (wanted if restarts is None else restarts + 1):
            return best.point.weights, len(costs), sum(cost <= best.cost + margin for cost in costs)
        # Weights are spread over orders of magnitude, so that starts differ in what dominates.
        signs = rng.choice([-1, 1], len(start)) if loss.floor < 0 else 1
        start = signs * rng.lognormal(0, 1.5, len(start))


def _bootstrap(whole: Fit, rounds: int, seed: int | None) -> Floats:
    """Weights refitted to items drawn with replacement. Speakers are drawn independently."""
    tableaux, rng = whole.tableaux, np.random.default_rng(seed)
    has_data = tableaux.totals > 0
    drawn = [np.unique(each[has_data], return_inverse=True)[1] for each in units(tableaux).values()]
    if not drawn[0].any():
        raise InputError("a bootstrap draws items, and these tableaux have only one.")
    found = []
    for _ in range(rounds):
        times = np.ones(len(tableaux))
        for numbers in drawn:
            size = numbers.max() + 1
            times[has_data] *= np.bincount(rng.integers(size, size=size), minlength=size)[numbers]
        counts = tableaux.counts * tableaux.outputs_by_tableau.spread(times)
        found.append(whole.refitted(counts).weights)
    return np.array(found)


def _check(tableaux: Tableaux, tolerance: float) -> None:
    if not tableaux.counts.any():
        raise InputError("there is nothing to fit: no output has a frequency above 0.")
    if len(tableaux.constraints) > MAX_CONSTRAINTS:
        raise InputError(
            f"a fit takes at most {MAX_CONSTRAINTS:,} constraints, "
            f"not {len(tableaux.constraints):,}. The gradual learners have no such limit."
        )
    if not 0 < tolerance < 1:
        raise InputError(f"the tolerance must be between 0 and 1, not {tolerance}.")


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
    if worst := misfit(fit, fit.tableaux.are_shares):
        found.append(
            f"Fits badly: {worst}. If the candidates are words, `breeder suggest` looks for "
            "constraints that are missing."
        )
    if fit.loss.floor == 0 and (bounded := _bounded(fit)):
        found.append(
            "Observed but harmonically bounded, so that no weights can make it the one best "
            f"candidate: {bounded}."
        )
    return found


def misfit(fit: Fit, are_shares: bool) -> str:
    """The worst output, in words, if any is predicted far from its share and not by chance.

    An output that is seen n·q times in n, with probability p, is that far out with a chance
    below exp(-n · KL(q ‖ p)). Winners and proportions (`are_shares`) are taken as exact.
    """
    tableaux, predicted = fit.tableaux, fit.probabilities.clip(1e-12, 1 - 1e-12)
    observed = np.where(np.isnan(tableaux.observed), predicted, tableaux.observed)
    sides = (observed, predicted), (1 - observed, 1 - predicted)
    divergence = sum(q * np.log(np.maximum(q, 1e-300) / p) for q, p in sides)
    surprise = tableaux.outputs_by_tableau.spread(tableaux.totals) * divergence
    is_sure = surprise > np.log(len(observed) / MISFIT_LEVEL)
    is_bad = (np.abs(observed - predicted) > LEAST_MISFIT) & (is_sure | are_shares)
    # A prior keeps a lone winner short of certainty. It fits as long as it is the likelier.
    is_bad &= ~np.isin(observed, (0, 1)) | (np.abs(observed - predicted).round(6) >= 0.5) | is_sure
    if not is_bad.any():
        return ""
    bad = np.flatnonzero(is_bad)
    at = max(bad.tolist(), key=lambda at: (round(surprise[at], 6), observed[at]))
    others = len(np.unique(tableaux.outputs_by_tableau.owner[bad])) - 1
    more = f", with misses in {others:,} more of the tableaux" if others else ""
    return (
        f"{tableaux.describe(at)} is observed at {observed[at]:.2f} and predicted at "
        f"{predicted[at]:.2f}{more}"
    )


def _bounded(fit: Fit) -> str:
    """The first few observed outputs that are harmonically bounded, each named once."""
    named: list[str] = []
    for output, rivals in bounded_outputs(fit.tableaux, fit.weights):
        names = listed(fit.tableaux.outputs[rival] for rival in rivals)
        together = " together" if len(rivals) > 1 else ""
        if (text := f"{fit.tableaux.describe(output)} (by {names}{together})") not in named:
            if len(named) == MAX_NAMED_BOUNDED:
                return "; ".join([*named, "and more"])
            named.append(text)
    return "; ".join(named)
