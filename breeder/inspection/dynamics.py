"""What is worth marking on a run's learning curve."""

from typing import NamedTuple

import numpy as np

from breeder.experiment.course import Curve
from breeder.experiment.measures import RATING
from breeder.experiment.stimuli import TEST
from breeder.inspection.study import Reals
from breeder.inspection.timeline import Timeline
from breeder.results.macro import MacroConstraint

MOST_INNOVATIONS = 6  # as many as there are colours to tell apart
LEAST_SHARE = 0.05  # of the greatest weight that any active constraint reached


class Innovation(NamedTuple):
    """A macro-constraint in its prime, and the trial at which that rise of it began."""

    number: int
    macro: MacroConstraint
    trial: int


def innovators(timeline: Timeline) -> list[int]:
    """The few macro-constraints that came to matter, the heaviest at the end first."""
    leaders = timeline.leaders(MOST_INNOVATIONS)
    leaders = leaders[
        timeline.peaks[leaders] >= LEAST_SHARE * timeline.peaks[leaders].max(initial=0)
    ]
    return list(leaders[np.argsort(-timeline.weights(leaders)[:, -1], kind="stable")].tolist())


def innovations(timeline: Timeline) -> list[Innovation]:
    primes = {number: timeline.in_its_prime(number) for number in innovators(timeline)}
    return [
        Innovation(number, macro, timeline.arrival(number, snapshot))
        for number, (snapshot, macro) in primes.items()
    ]


def part_curves(curve: Curve) -> dict[str, Reals]:
    """The accuracy on each group, phase and set of test items, by a name fit for a legend."""
    return {
        name.removeprefix("group:").replace(":", ": ", int(not name.startswith("group:"))): values
        for name, values in curve.items()
        if ":" in name or name in (TEST, RATING)
    }


def phase_starts(curve: Curve) -> dict[str, int]:
    """The trials that were done when each phase began, if there are several."""
    if "phase" not in curve:
        return {}
    names, firsts = np.unique(curve["phase"], return_index=True)
    return dict(sorted(zip(names, firsts.tolist(), strict=True), key=lambda item: item[1]))
