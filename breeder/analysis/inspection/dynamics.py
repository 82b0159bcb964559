"""What is worth marking on a run's learning curve."""

from typing import NamedTuple

import numpy as np

from breeder.analysis.inspection.timeline import Timeline
from breeder.experiment.measures import RATING
from breeder.experiment.stimuli import TEST
from breeder.experiment.task import Reals
from breeder.experiment.trial_sequence import Curve
from breeder.runs.macro import MacroConstraint

MOST_INNOVATIONS = 6  # as many as there are colours to tell apart
LEAST_SHARE = 0.05  # of the greatest weight that any markedness constraint reached


class Innovation(NamedTuple):
    """A macro-constraint in its prime, and the trial at which that rise of it began."""

    number: int
    macro: MacroConstraint
    trial: int


def innovators(timeline: Timeline) -> list[int]:
    """The few markedness constraints that came to matter, the heaviest at the end first."""
    last = timeline.heaviest(len(timeline.trials) - 1)
    ending = last[timeline.is_markedness[last]][: MOST_INNOVATIONS // 2]
    ranked = dict.fromkeys([*ending.tolist(), *timeline.leaders(MOST_INNOVATIONS).tolist()])
    least = LEAST_SHARE * timeline.peaks[timeline.is_markedness].max(initial=0)
    chosen = np.array([n for n in ranked if timeline.peaks[n] >= least][:MOST_INNOVATIONS], int)
    return list(chosen[np.argsort(-timeline.weights(chosen)[:, -1], kind="stable")].tolist())


def arrival(timeline: Timeline, number: int, snapshot: int) -> int:
    """When a constraint was bred, or 0 if it was there from the start, as all of MaxEnt's are."""
    is_new = timeline.study.is_bred or timeline.study.is_lexicon
    return timeline.arrival(number, snapshot) if is_new else 0


def innovations(timeline: Timeline) -> list[Innovation]:
    primes = {number: timeline.in_its_prime(number) for number in innovators(timeline)}
    return [
        Innovation(number, macro, arrival(timeline, number, snapshot))
        for number, (snapshot, macro) in primes.items()
    ]


def part_curves(curve: Curve) -> dict[str, Reals]:
    """The accuracy on each group, phase and set of test items, by a name fit for a legend."""
    parts = {}
    for name, values in curve.items():
        kind, _, part = name.partition(":")
        if part:
            parts[part if kind == "group" else f"{kind}: {part}"] = values
        elif name in (TEST, RATING):
            parts["r with ratings" if name == RATING else name] = values
    return parts


def phase_starts(curve: Curve) -> dict[str, int]:
    """The trials that were done when each phase began, if there are several."""
    if "phase" not in curve:
        return {}
    names, firsts = np.unique(curve["phase"], return_index=True)
    return dict(sorted(zip(names, firsts.tolist(), strict=True), key=lambda item: item[1]))
