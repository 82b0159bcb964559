"""One run as the data that the page explores."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.analysis.inspection.ancestry import Lines
from breeder.analysis.inspection.dynamics import innovators, part_curves, phase_starts
from breeder.analysis.inspection.pedigree import Pedigree
from breeder.analysis.inspection.timeline import Timeline
from breeder.experiment.task import Numbers, Reals
from breeder.experiment.trial_sequence import Curve
from breeder.report.cards import Data, card
from breeder.runs.macro import MacroConstraint
from phonology.describing.generality import more_general

MOST_PARTS, MOST_OF_A_LEXICON = 10, 300
_DIGITS = 3


class Detail(NamedTuple):
    """How much of a run goes into the page."""

    points: int  # of a curve
    frames: int  # grammars
    constraints: int  # of those heaviest at the end, and as many of those that ever were


def rounded(values: NDArray[Any]) -> list[Any]:
    return list((np.nan_to_num(values).round(_DIGITS) + 0).tolist())  # which turns -0 into 0


def spread(length: int, most: int) -> Numbers:
    """At most some places in a sequence, evenly spread, with its first and last."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(np.int64)


def curve_data(curve: Curve, detail: Detail) -> Data:
    kept = spread(len(curve["trial"]), detail.points)
    columns = [name for name in ("trial", "accuracy", "probability", "error") if name in curve]
    parts = list(part_curves(curve).items())[:MOST_PARTS]
    return {name: rounded(curve[name][kept]) for name in columns} | {
        "parts": [[name, rounded(values[kept])] for name, values in parts],
        "phases": list(phase_starts(curve).items()),
        "thinned": len(kept) < len(curve["trial"]),
    }


def grammar_data(
    timeline: Timeline, curve: Curve | None, pedigree: Pedigree | None, detail: Detail
) -> Data:
    """The chief macro-constraints, each with its weight in some frames of the run."""
    study, coloured = timeline.study, innovators(timeline)
    numbers = _chosen(timeline, coloured, detail.constraints)
    weights = timeline.weights(numbers)
    snapshots = _frames(timeline, weights, detail.frames)
    weights, trials = weights[:, snapshots], timeline.trials[snapshots]
    primes = {number: timeline.in_its_prime(number) for number in numbers.tolist()}
    macros = [macro for _, macro in primes.values()]
    study.forms.fill(macros)
    lines = Lines(pedigree, study.forms) if pedigree is not None else None
    cards = [card(timeline, number, *prime, lines) for number, prime in primes.items()]
    for data, row in zip(cards, weights, strict=True):
        data["weights"] = row.round(6).tolist()
    frames: Data = {
        name: rounded(column[snapshots]) for name, column in timeline.diversity().items()
    }
    frames |= {kind: rounded(total[snapshots]) for kind, total in timeline.totals().items()}
    frames["until"] = _good_until(timeline, trials, curve).tolist()
    if not study.is_lexicon:
        harmonies = timeline.harmonies(snapshots)
        _add_rivals(timeline, macros, cards)
        frames["accuracy"] = _add_losses(timeline, trials, harmonies, weights, macros, cards)
        if curve is not None:
            frames["pair"] = _pairs(timeline, trials, harmonies, macros, curve)
    counted = timeline.history.amounts.dtype.kind in "iu"
    return {
        "frames": frames,
        "constraints": cards,
        "coloured": len(coloured),
        "quantum": timeline.history.quantum if counted else None,
    }


def _chosen(timeline: Timeline, first: list[int], most: int) -> Numbers:
    everything = np.arange(len(timeline.is_inert))
    final = MOST_OF_A_LEXICON if timeline.study.is_lexicon else most
    last = timeline.heaviest(len(timeline.trials) - 1)
    last = last[: final + int(timeline.is_faithfulness[last].sum())]
    inert = everything[timeline.is_inert & (timeline.peaks > 0)]
    founder = inert[np.argsort(-timeline.peaks[inert], kind="stable")][:1].tolist()
    chosen = dict.fromkeys([*first, *last.tolist(), *timeline.leaders(most).tolist(), *founder])
    return np.array(list(chosen), np.int64)


def _frames(timeline: Timeline, weights: Reals, most: int) -> Numbers:
    """Snapshots spread half over the trials, and half over the movement of the weights."""
    if len(timeline.trials) <= most:
        return np.arange(len(timeline.trials))
    moved = np.r_[0, np.abs(np.diff(weights)).sum(axis=0).cumsum()]
    progress = timeline.trials / timeline.trials[-1] + moved / (moved[-1] or 1)
    return np.unique(np.searchsorted(progress, np.linspace(0, progress[-1], most)))


def _good_until(timeline: Timeline, trials: Numbers, curve: Curve | None) -> Numbers:
    """For each frame, the last trial after which it was still the grammar."""
    if curve is None or not timeline.study.is_bred:
        return trials
    errors = np.r_[curve["trial"][curve["error"] == 1], curve["trial"][-1] + 1]
    return np.maximum(errors[np.searchsorted(errors[:-1], trials, "right")] - 1, trials)


def _add_rivals(timeline: Timeline, macros: list[MacroConstraint], cards: list[Data]) -> None:
    """Give each card the places of the active constraints that are more general."""
    rivals = more_general([macro.tree for macro in macros], timeline.study.evidence)
    for macro, data, others in zip(macros, cards, rivals, strict=True):
        data["general"] = [
            at for at in others if macros[at].is_like(macro) and not cards[at]["inert"]
        ]


def _add_losses(
    timeline: Timeline,
    trials: Numbers,
    harmonies: Reals,
    weights: Reals,
    macros: list[MacroConstraint],
    cards: list[Data],
) -> list[float]:
    """Give each card the accuracy that is lost without it in each frame. Returns the accuracy."""
    accuracy = timeline.study.accuracy
    frames = list(zip(harmonies, trials.tolist(), strict=True))
    whole = np.array([accuracy(*frame) for frame in frames])
    for macro, data, row in zip(macros, cards, weights, strict=True):
        without, marks = whole.copy(), macro.sign * macro.marks.astype(float)
        for at in () if data["inert"] else np.flatnonzero(row):
            without[at] = accuracy(frames[at][0] - row[at] * marks, frames[at][1])
        data["lost"] = rounded(whole - without)
    return rounded(whole)


def _pairs(
    timeline: Timeline,
    trials: Numbers,
    harmonies: Reals,
    macros: list[MacroConstraint],
    curve: Curve,
) -> list[Data | None]:
    """For each frame, the winner and the loser of its trial, with their harmonies and marks."""
    place = {word.text: at for at, word in enumerate(timeline.study.evidence.words)}
    marks = np.array([macro.sign * macro.marks for macro in macros]).reshape(-1, len(place))
    pairs: list[Data | None] = []
    for trial, harmony in zip(trials.tolist(), harmonies, strict=True):
        words = [text for side in ("winner", "loser") for text in curve[side][trial - 1 : trial]]
        if not words or not place.keys() >= set(words):
            pairs.append(None)
            continue
        places = [place[word] for word in words]
        pairs.append(
            {"words": words, "harmony": rounded(harmony[places]), "marks": marks.T[places].tolist()}
        )
    return pairs
