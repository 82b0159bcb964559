"""The simulation of Moreton (2019), section 4.3: Winnow-MaxEnt against its bounds."""

import math
from collections.abc import Mapping
from typing import Annotated, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from msgspec import Meta, Struct
from scipy.optimize import Bounds, LinearConstraint, milp

from breeder.document import Table
from breeder.evolution.rng import Rng, new_rng
from breeder.figures import new_figure
from breeder.maxent import convergence
from breeder.maxent.tableaux import Floats, Indices
from breeder.maxent.updates import draw, winnowed
from phonology.errors import InputError
from phonology.jit import kernel

MAX_ERRORS = 20_000_000
_MAX_DISCARDS = 1000
# Against the likeliest error, one this many nats less likely is lost in rounding.
_NEGLIGIBLE = 37.0

# For each figure of section 4.3: what it is, where its bound fails, the paper's least and median.
_PUBLISHED = {
    "margin_26": ("26: least margin of the mean gap", 0, 0.0823, 0.9732),
    "factor_32": ("32: t_θ over the errors needed", 1, 3.93, 52.60),
    "margin_37": ("37: margin of the log-odds at t_θ", 0, 1.084, 280.3),
    "margin_37_at_stop": ("37: the same where training stops", 0, math.nan, math.nan),
}

_Several = Annotated[int, Meta(ge=2, le=1000)]
_Some = Annotated[int, Meta(ge=1, le=10_000)]
_Theta = Annotated[float, Meta(gt=0, le=1)]


class Ranges(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The least and the most of each thing that a replication draws; by default, the paper's."""

    kind: str = "bounds"
    description: str = ""
    runs: Annotated[int, Meta(ge=1, le=1_000_000)] = 10_000
    seed: Annotated[int, Meta(ge=0)] = 0
    constraints: tuple[_Several, _Several] = (2, 20)
    marks: tuple[_Some, _Some] = (1, 4)
    candidates: tuple[_Several, _Several] = (4, 64)
    pairs: tuple[_Some, _Some] = (8, 256)
    theta: tuple[_Theta, _Theta] = (1 / 32, 1 / 8)


class Replication(NamedTuple):
    """One learner. A bound held if its margin is at least 0, or its factor at least 1."""

    constraints: int
    d_max: int
    candidates: int
    pairs: int
    theta: float
    a_max: float
    epsilon: float
    t_theta: float
    errors_to_reach: int
    errors_to_stop: int
    margin_26: float
    factor_32: float
    margin_37: float
    margin_37_at_stop: float


def replicate(ranges: Ranges, run: int) -> Replication:
    """Draw problems until one is fit for use, and learn it."""
    rng = np.random.default_rng([ranges.seed, run])
    for _ in range(_MAX_DISCARDS):
        if found := _attempt(ranges, rng):
            return found
    raise InputError(f"{_MAX_DISCARDS} problems in a row were trivial. Widen the ranges.")


def plot_margins(columns: Mapping[str, Floats]) -> Figure:
    """`columns` are the fields of some replications."""
    figure, axes = new_figure(1, 3, size=(11, 3.2), sharey=True)
    for panel, (key, (label, _, least, median)) in zip(axes, _PUBLISHED.items(), strict=False):
        values = columns[key][np.isfinite(columns[key])]
        panel.ecdf(values, label="these runs")
        panel.plot([least, median], [0, 0.5], "o", clip_on=False, label="the paper's figures")
        panel.set(xlabel=f"Equation {label}", xscale="log")
    axes[0].set(ylabel="Share of replications at or below")
    axes[0].legend(frameon=False, loc="lower right")
    return figure


def margin_table(columns: Mapping[str, Floats]) -> Table:
    """How often each bound failed, and by how much it held, beside the paper's figures."""
    names = "equation", "failures", "least", "paper's least", "median", "paper's median"
    table = []
    for key, (label, limit, least, median) in _PUBLISHED.items():
        found = columns[key]
        table.append((label, (found < limit).sum(), found.min(), least, np.median(found), median))
    return Table(names, table, formats=".4g")


def widest_margin(scores: Floats, positive: np.ndarray) -> float:
    """A_max: a linear programme over weights that sum to 1, a threshold and the gap below it."""
    width = scores.shape[1]
    sides = np.where(positive, 1.0, -1.0)[:, None]
    separation = np.hstack([sides * scores, -sides, np.minimum(sides, 0)])
    best = milp(
        np.r_[np.zeros(width + 1), -1],
        constraints=LinearConstraint(
            np.vstack([separation, np.r_[np.ones(width), 0, 0]]),
            np.r_[np.zeros(len(scores)), 1],
            np.r_[np.full(len(scores), np.inf), 1],
        ),
        bounds=Bounds(np.r_[np.zeros(width), -np.inf, -np.inf]),
    )
    return -best.fun


def _attempt(ranges: Ranges, rng: np.random.Generator) -> Replication | None:
    sizes = ranges.constraints, ranges.marks, ranges.candidates, ranges.pairs
    n, d_max, m, r = (int(rng.integers(min(each), max(each) + 1)) for each in sizes)
    theta = rng.uniform(min(ranges.theta), max(ranges.theta))
    scores = rng.integers(-d_max, 0, (m, n), endpoint=True).astype(float)
    harmony = scores @ rng.random(n)
    middling = harmony[(harmony > harmony.min()) & (harmony < harmony.max())]
    if not len(middling):
        return None
    positive = harmony >= rng.choice(middling)
    winners, losers = (rng.choice(np.flatnonzero(side), r) for side in (positive, ~positive))
    if not scores[winners].any():
        return None

    margin, spread = widest_margin(scores, positive), math.log(n)
    epsilon = convergence.safe_rate(theta, margin, d_max)
    t_theta = convergence.sufficient_errors(theta, margin, d_max, spread)
    if 5 * t_theta > MAX_ERRORS:
        raise InputError(f"a replication could take over {MAX_ERRORS:,} errors. Raise theta.")
    pairs, repeats = np.unique(np.column_stack([winners, losers]), axis=0, return_counts=True)
    gaps, totals = np.empty((2, math.ceil(5 * t_theta)))
    errors = _err_repeatedly(
        np.ascontiguousarray(scores.T),
        pairs.astype(np.uint32),
        repeats.astype(float),
        log_alpha=math.log1p(epsilon),
        criterion=margin - theta / 2,
        at_least=math.ceil(t_theta),
        gaps=gaps,
        totals=totals,
        rng=new_rng(int(rng.integers(2**63))),
    )
    if not errors:
        return None

    t = np.arange(1, errors + 1)
    mean_gap = np.cumsum(gaps[:errors] / totals[:errors]) / t
    reach, stop = (_first(mean_gap >= margin - short) for short in (theta, theta / 2))
    margin_37, margin_37_at_stop = (
        float(gaps[:until].mean() - convergence.log_odds_bound(until, theta, margin, d_max))
        for until in (math.ceil(t_theta), stop)
    )
    slack = mean_gap[:stop] - convergence.gap_bound(t[:stop], epsilon, margin, d_max, spread)
    return Replication(
        *(n, d_max, m, r, theta, margin, epsilon, t_theta, reach, stop),
        *(float(slack.min()), t_theta / reach, margin_37, margin_37_at_stop),
    )


def _first(met: np.ndarray) -> int:
    """After how many errors a criterion was first met; all of them if it never was."""
    return int(met.argmax()) + 1 if met.any() else len(met)


@kernel(allocates=True)
def _err_repeatedly(
    scores: Floats,
    pairs: Indices,
    repeats: Floats,
    log_alpha: float,
    criterion: float,
    at_least: int,
    gaps: Floats,
    totals: Floats,
    rng: Rng,
) -> int:
    """Go from error to error, since right answers change nothing and soon are nearly all.

    Each error's harmony gap and total weight are filled in. The result is their number: `at_least`,
    or more until the mean relative gap has met the criterion; or 0 if it did so at the start.
    """
    n, m = scores.shape
    weights, harmony = np.ones(n), np.empty(m)
    gap, chances, likely = np.empty(len(pairs)), np.empty(len(pairs)), np.empty(len(pairs), np.intp)
    relative_sum, met = 0.0, False
    for error in range(len(gaps)):
        harmony[:] = 0
        for constraint in range(n):
            for candidate in range(m):
                harmony[candidate] += weights[constraint] * scores[constraint, candidate]
        narrowest = math.inf
        for pair in range(len(pairs)):
            gap[pair] = harmony[pairs[pair, 0]] - harmony[pairs[pair, 1]]
            narrowest = min(narrowest, gap[pair])
        # P(error) = 1 / (1 + exp(gap)), scaled by exp(shift) so that it cannot underflow.
        shift, count, total = max(narrowest, 0.0), 0, 0.0
        one = math.exp(-shift)
        for pair in range(len(pairs)):
            likely[count] = pair
            count += gap[pair] - shift < _NEGLIGIBLE
        for index in range(count):
            chances[index] = repeats[likely[index]] / (one + math.exp(gap[likely[index]] - shift))
            total += chances[index]
        pair = likely[draw(chances, 0, count, total, rng)]

        gaps[error], totals[error] = gap[pair], weights.sum()
        relative_sum += gaps[error] / totals[error]
        met |= relative_sum >= criterion * (error + 1)
        if met and (error == 0 or error + 1 >= at_least):
            return error + 1 if error else 0
        for constraint in range(n):
            d = scores[constraint, pairs[pair, 0]] - scores[constraint, pairs[pair, 1]]
            weights[constraint] = winnowed(weights[constraint], d * log_alpha)
    return len(gaps)
