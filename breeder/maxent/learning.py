"""Gradual learners: gradient descent (Pater and Staubs 2013) and Winnow-MaxEnt (Moreton 2019)."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from breeder.evolution.rng import new_rng
from breeder.maxent import updates
from breeder.maxent.formats.reading import Source, given_tableaux
from breeder.maxent.priors import NO_PRIOR, Prior
from breeder.maxent.tableaux import Floats, Indices, PerConstraint, Tableaux, check_whole
from breeder.maxent.trajectory import Trajectory
from phonology.errors import InputError, check_among, suggestion

RULES = ("gradient", "winnow")
SAMPLING = ("tableau", "datum", "output")
MAX_RECORDED = 100_000_000
_SHORTHANDS: dict[str, Collection[str]] = {"all": SAMPLING, "none": ()}
_USUAL_STEPS = _USUAL_RECORDS = 1000
# The compiled loop cannot be interrupted, so it comes back after about this many marks.
_MARKS_A_CALL = 100_000_000

Order: TypeAlias = Sequence[int] | Sequence[tuple[int, int]] | Sequence[tuple[str, str]] | NDArray


@dataclass(frozen=True)
class Learner:
    """An update rule with its settings.

    Parameters
    ----------
    rule
        "gradient" or "winnow".
    rate
        The learning rate, which is Winnow's ε.
    sample
        What is drawn at each step instead of averaged over: any of "tableau", "datum" and "output"
        (the learner's own), or "all" or "none". By default gradient descent samples nothing, which
        makes it the batch learner, and Winnow everything.
    window
        Average over this many of the latest data.
    prior
        Pulls the weights towards its μ.
    initial
        The starting weights. By default 0, or 1 for Winnow.
    negative
        Whether weights may go below 0.

    Examples
    --------
    >>> bait = Tableaux.from_arrays([[1, 0], [0, 1]], [0.9, 0.1])
    >>> Learner(rate=1, initial=[6, 4]).learn(bait, steps=1).final.round(3)
    array([5.219, 4.781])
    """

    rule: str = "gradient"
    rate: float = 0.1
    sample: Collection[str] | None = None
    window: int = 1
    prior: Prior = NO_PRIOR
    initial: PerConstraint | None = None
    negative: bool = False

    def __post_init__(self) -> None:
        check_among(self.rule, RULES, "rule")
        for kind in self.sampled:
            if kind not in SAMPLING:
                raise InputError(f"cannot sample {kind!r}. {suggestion(kind, SAMPLING)}")
        if not 0 < self.rate < math.inf:
            raise InputError(f"the rate must be above 0, not {self.rate}.")
        check_whole(1, window=self.window)
        if self.negative and self.rule == "winnow":
            raise InputError("Winnow only multiplies weights, so it cannot make them negative.")

    @property
    def sampled(self) -> Collection[str]:
        if self.sample is None:
            return SAMPLING if self.rule == "winnow" else ()
        if isinstance(self.sample, str):
            return _SHORTHANDS.get(self.sample, self.sample.replace(",", " ").split())
        return self.sample

    @property
    def usual_weight(self) -> float:
        return 1.0 if self.rule == "winnow" else 0.0

    def learn(
        self,
        tableaux: Source,
        steps: int | None = None,
        *,
        order: Order | None = None,
        runs: int = 1,
        seed: int | None = 0,
        every: int | None = None,
    ) -> Trajectory:
        """Learn for some steps, and record the weights at the start, at `every`-th and at the end.

        There are 1000 steps by default, or one for each entry of an order.
        `order` gives the data in place of sampling tableaux, and repeats if `steps` outlasts it.
        It lists tableaux by number, or pairs of a tableau and its observed candidate, by number
        (from 0 within the tableau) or by name. A run depends only on the seed and its own number.
        """
        tableaux = given_tableaux(tableaux)
        trials = _trials(tableaux, order)
        if not tableaux.counts.any():  # The order is then all the data there are.
            tableaux = tableaux.with_counts(np.bincount(trials[:, 1], None, len(tableaux.counts)))
        steps = (len(trials) or _USUAL_STEPS) if steps is None else steps
        check_whole(1, steps=steps, runs=runs, every=every)
        check_whole(0, seed=seed)
        every = every or math.ceil(steps / _USUAL_RECORDS)
        online = "tableau" in self.sampled or len(trials) > 0
        if self.window > 1 and not online:
            raise InputError("a window needs data in order, or sampled tableaux.")
        if not tableaux.counts.any():
            raise InputError("there is nothing to learn: no output has a frequency above 0.")
        if not self.sampled:
            runs = 1
        shape = (runs, math.ceil(steps / every) + 1, len(tableaux.constraints))
        if max(math.prod(shape), min(self.window, steps)) > MAX_RECORDED:
            raise InputError(
                f"that would keep more than {MAX_RECORDED:,} numbers. "
                "Record less often, with a larger `every`, or make fewer runs."
            )

        data, rule = _data(tableaux), self._rule(tableaux)
        tableau, datum, output = (kind in self.sampled for kind in SAMPLING)
        schedule = updates.Schedule(tableau, datum, output, trials, every)
        share_seen = self.window / len(tableaux) if online else 1
        marks_a_step = share_seen * (len(data.marks) + len(data.offsets)) + shape[2]
        stride = math.ceil(_MARKS_A_CALL / marks_a_step)
        seeds = np.random.SeedSequence(seed).generate_state(runs, np.uint64).tolist()
        weights, errors = np.zeros(shape), np.zeros(shape[:2])
        weights[:, 0] = self._initial(tableaux)
        for run, rng in enumerate(map(new_rng, seeds)):
            state = updates.State(
                weights=weights[run, 0].copy(),
                tally=np.zeros(1),
                window=np.zeros((min(self.window, steps), 2), np.intp),
                masses=np.zeros(len(data.offsets)),
                difference=np.zeros(shape[2]),
                weight_history=weights[run],
                error_history=errors[run],
            )
            for first in range(0, steps, stride):
                updates.advance(data, rule, schedule, state, rng, first, min(first + stride, steps))
            weights[run, -1], errors[run, -1] = state.weights, state.tally[0]
        if not np.isfinite(weights).all():
            raise InputError(f"the weights overflowed at a rate of {self.rate:g}. Lower the rate.")
        return Trajectory(tableaux, np.append(np.arange(0, steps, every), steps), weights, errors)

    def _initial(self, tableaux: Tableaux) -> Floats:
        given = self.usual_weight if self.initial is None else self.initial
        weights = tableaux.finite(given, "initial")
        name = tableaux.constraints[weights.argmin()]
        if self.rule == "winnow" and weights.min() <= 0:
            raise InputError(
                f"Winnow multiplies weights, so each must start above 0, and {name!r} does not."
            )
        if weights.min() < 0 and not self.negative:
            raise InputError(f"{name!r} starts below 0, but negative weights were not asked for.")
        return weights

    def _rule(self, tableaux: Tableaux) -> updates.Rule:
        # A step weighs one observation, so it gets one observation's share of the prior.
        penalty, observations = self.prior.on(tableaux), tableaux.counts.sum()
        precision, l1 = penalty.precision / observations, penalty.l1 / observations
        winnow = self.rule == "winnow"
        # A longer step under a tight prior would overshoot μ, further each time.
        rate = math.log1p(self.rate) if winnow else self.rate
        rates = rate / np.maximum(1, rate * precision)
        floor = -math.inf if self.negative else 0.0
        decays = bool(penalty.applies.any())
        return updates.Rule(winnow, rates, floor, decays, penalty.mu, precision, l1)


def matched_learners(rules: Collection[str], **settings: Any) -> list[Learner]:
    """Learners that differ only in their rule. If Winnow is among them, its defaults hold for all.

    Parameters
    ----------
    rules
        Any of "gradient" and "winnow".
    **settings
        The other arguments of `Learner`.

    Examples
    --------
    >>> [learner.initial for learner in matched_learners(["gradient", "winnow"])]
    [1.0, 1.0]
    """
    leader = Learner("winnow" if "winnow" in rules else "gradient", **settings)
    initial = leader.usual_weight if leader.initial is None else leader.initial
    return [replace(leader, rule=rule, sample=leader.sampled, initial=initial) for rule in rules]


def _data(tableaux: Tableaux) -> updates.Data:
    from scipy.sparse import csr_array

    marks = csr_array(tableaux.marks)
    cumulative = np.cumsum(tableaux.counts)
    total = cumulative[-1]
    # A power of two keeps the guide's intervals exact.
    intervals = 2 ** (len(cumulative).bit_length() + 2)
    return updates.Data(
        mark_edges=marks.indptr.astype(np.uint64),
        mark_columns=marks.indices.astype(np.uint32),
        marks=marks.data,
        offsets=np.zeros(marks.shape[0]) if tableaux.offsets is None else tableaux.offsets,
        output_edges=tableaux.outputs_by_tableau.edges,
        row_edges=tableaux.rows_by_output.edges,
        tableau_of=tableaux.outputs_by_tableau.owner,
        tableau_shares=tableaux.totals / total,
        output_shares=np.nan_to_num(tableaux.observed),
        cumulative=cumulative / total,
        guide=np.searchsorted(cumulative / total, np.arange(intervals) / intervals, side="right"),
    )


def _trials(tableaux: Tableaux, order: Order | None) -> Indices:
    """A tableau and a datum for each entry of an order."""
    if order is None:
        return np.zeros((0, 2), np.intp)
    given = np.asarray(order)
    if given.dtype.kind in "UO" and given.shape[1:] == (2,):
        outputs = np.array([tableaux.find(*pair) for pair in given.tolist()])
        return np.column_stack([tableaux.outputs_by_tableau.owner[outputs], outputs])
    if given.dtype.kind not in "iu" or not given.ndim or given.shape[1:] not in ((), (2,)):
        raise InputError("an order lists tableaux by number, or pairs of tableau and candidate.")
    given = given.astype(np.intp)
    chosen = given if given.ndim == 1 else given[:, 0]
    if not len(chosen) or chosen.min() < 0 or chosen.max() >= len(tableaux):
        raise InputError(f"an order must list tableaux from 0 to {len(tableaux) - 1}.")
    if given.ndim == 1:
        if (empty := tableaux.totals[chosen] == 0).any():
            name = tableaux.inputs[chosen[empty.argmax()]]
            raise InputError(f"the order has {name!r}, in whose tableau nothing was observed.")
        return np.column_stack([chosen, np.full_like(chosen, updates.EVERY_OUTPUT)])
    by_tableau, candidates = tableaux.outputs_by_tableau, given[:, 1]
    if (absent := (candidates < 0) | (candidates >= by_tableau.sizes[chosen])).any():
        raise InputError(f"entry {absent.argmax()} of the order has no such candidate.")
    return np.column_stack([chosen, by_tableau.edges[chosen] + candidates])
