"""Runs as the data that the page explores, read here or in a worker process."""

import base64
import gzip
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from breeder.analysis.inspection.ancestry import MOST_DRAWN, Ancestry, Lines
from breeder.analysis.inspection.grammar import MOST_VARIANTS, sentence, variants_of
from breeder.analysis.inspection.pedigree import Pedigree, replay_into
from breeder.analysis.inspection.reading import Marked
from breeder.analysis.inspection.solutions import Chief, chief
from breeder.analysis.inspection.study import Study, opened
from breeder.analysis.inspection.timeline import (
    Timeline,
    arrival,
    innovators,
    part_curves,
    phase_starts,
)
from breeder.experiment.task import Numbers, Reals
from breeder.experiment.trial_sequence import Curve
from breeder.runs.macro import MacroConstraint
from phonology.describing.generality import more_general
from phonology.drawing.media import Drawing
from phonology.errors import InputError
from phonology.trees.tree import Tree

MOST_PARTS, MOST_OF_A_LEXICON = 10, 300
MOST_RAW, SKETCH_POINTS = 5, 60
_DIGITS = 3

Data = dict[str, Any]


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
    if study.has_trials:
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
    final = most if timeline.study.has_trials else MOST_OF_A_LEXICON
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


@lru_cache(maxsize=1 << 12)
def _picture(tree: Tree) -> str:
    return Drawing(tree, captions=False).svg()


def card(
    timeline: Timeline, number: int, snapshot: int, macro: MacroConstraint, lines: Lines | None
) -> Data:
    """A macro-constraint as it was in one snapshot."""
    study = timeline.study
    reading, trial = study.reading(macro.tree), int(timeline.trials[snapshot])
    variants = variants_of(macro)
    return {
        "text": str(macro.tree),
        "picture": _picture(macro.tree),
        "gloss": sentence(reading.gloss),
        "names": list(map(str, reading.names)),
        "classes": list(map(str, reading.classes)),
        "reach": reading.reach,
        "marked": list(map(_example, reading.marked)),
        "spared": list(map(_example, reading.spared)),
        "general": [],
        "inert": bool(timeline.is_inert[number]),
        "first": int(timeline.first_trials[number]),
        "arrival": arrival(timeline, number, snapshot),
        "faithfulness": macro.is_faithfulness,
        "trial": trial,
        "variantCount": len(variants),
        "variants": [
            {
                "text": str(variant.tree),
                "weight": variant.weight,
                "gloss": study.reading(variant.tree).gloss,
                "names": study.reading(variant.tree).own_names,
                "word": None if word is None else word.text,
            }
            for variant in variants[:MOST_VARIANTS]
            for word in [reading.word_against(variant.tree)]
        ],
        "rawCount": len(macro.members),
        "raw": [[str(tree), round(weight, 6)] for tree, weight in macro.members[:MOST_RAW]],
        "ancestry": lines and _story(Ancestry(lines, macro.exemplar, trial)),
    }


def _example(marked: Marked) -> Data:
    return {"pieces": marked.pieces(), "marks": len(marked.places)}


def _story(ancestry: Ancestry) -> Data:
    return {
        "earlier": max(len(ancestry.steps) - MOST_DRAWN, 0),
        "steps": [
            {
                "text": str(form),
                "trial": birth.trial,
                "cause": cause,
                "picture": _picture(form),
                "birth": [[role, str(tree), _picture(tree)] for role, tree in birth.stages()],
            }
            for form, birth, cause in ancestry.steps[-MOST_DRAWN:]
        ],
    }


class Explored(NamedTuple):
    run: int
    packed: str  # compressed, so that the page need only unpack the run that is looked at
    problems: list[str]
    sketch: list[list[float]] | None  # a few trials, and the accuracy after each
    chief: Chief | None


@contextmanager
def noting(problems: list[str], folder: Path) -> Iterator[None]:
    """Note a fault and carry on. The page may be mailed, so paths start inside the folder."""
    try:
        yield
    except InputError as error:
        message = str(error).replace(str(folder / "_")[:-1], "")
        problems.append(message.replace(f"{folder} ", f"{folder.name} "))


@lru_cache(maxsize=1)
def _study(folder: Path, occasion: UUID) -> Study:
    """Runs share many constraints, so a process keeps what it has found for one report."""
    return opened(folder)


def explore(
    folder: Path, plan: Mapping[int, bool], detail: Detail, occasion: UUID
) -> tuple[Path, list[Explored]]:
    """`plan` gives the runs, and whether to replay each for its ancestry."""
    study = _study(folder, occasion)
    return folder, [_explore(study, run, is_replayed, detail) for run, is_replayed in plan.items()]


def _explore(study: Study, run: int, is_replayed: bool, detail: Detail) -> Explored:
    folder, curve, sketch, found = study.results.folder, None, None, None
    problems: list[str] = []
    data: Data = {"problems": problems}
    with noting(problems, folder):
        curve = study.curve(run)
        data["curve"] = curve_data(curve, detail)
        kept = spread(len(curve["trial"]), SKETCH_POINTS)
        sketch = [rounded(curve[name][kept]) for name in ("trial", "accuracy")]
    with noting(problems, folder):
        timeline = Timeline(study, run)
        pedigree, data["noAncestry"] = _pedigree(timeline, is_replayed)
        data |= grammar_data(timeline, curve, pedigree, detail)
        if study.has_trials:
            found = chief(list(timeline.macros(len(timeline.trials) - 1).values()), study.forms)
        counts = study.counts(run)
        for card in data["constraints"]:
            card["counts"] = counts.get(card["text"])
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    packed = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
    return Explored(run, packed, problems, sketch, found)


def _pedigree(timeline: Timeline, is_replayed: bool) -> tuple[Pedigree | None, str]:
    """A run's pedigree, or else why it has none, if one might have been expected."""
    study, run = timeline.study, timeline.run
    if not study.is_bred:
        return None, ""
    if not is_replayed:
        return (
            None,
            f"This run was not replayed. Use breeder ancestry --run {run}, or report --ancestry.",
        )
    refusals: list[str] = []
    with noting(refusals, study.results.folder):
        return replay_into(study, run, timeline.history), ""
    return None, refusals[0]
