"""The saved grammars of a run that the page holds, which are its frames."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.analysis.inspection.ancestry import Ancestry, Lines
from breeder.analysis.inspection.grammar import MOST_VARIANTS, variants_of
from breeder.analysis.inspection.pedigree import Pedigree
from breeder.analysis.inspection.study import Study
from breeder.analysis.inspection.timeline import (
    Timeline,
    arrival,
    innovators,
)
from breeder.experiment.task import Numbers, Reals
from breeder.experiment.trial_sequence import Curve
from breeder.report.catalogue import Catalogue, Data
from breeder.runs.macro import MacroConstraint
from phonology.latex import escape
from phonology.trees.tree import Tree

MOST_OF_A_LEXICON, MOST_RAW = 300, 5


class Detail(NamedTuple):
    """How much of a run goes into the page."""

    points: int  # of a curve
    frames: int
    described: int  # constraints that are heaviest at the end, and as many that ever were
    in_full: int  # that also have their variants, as the first that `inspect` describes
    named: int  # constraints in all, besides the heaviest of each frame
    words: int  # that can be looked up
    harmonies: int  # frames times words, beyond which words are looked up in the last frame only
    others: int  # words that can be looked up in the last frame only, such as test items
    inputs: int  # that have their tableaux there


def rounded(values: NDArray[Any], digits: int = 3) -> list[Any]:
    """Whole numbers lose their .0, and -0 its sign."""
    cells = np.nan_to_num(values).round(digits).tolist()
    return [int(cell) if cell == int(cell) else cell for cell in cells]


class RunFrames:
    """Some grammars of a run, and the macro-constraints that the page names in them."""

    def __init__(self, timeline: Timeline, curve: Curve | None, detail: Detail) -> None:
        self.timeline, self.study, self.curve, self.detail = timeline, timeline.study, curve, detail
        self.coloured = innovators(timeline)
        self.described = self._described()
        leading = [n for n in (*timeline.solution, *timeline.ending) if n in self.described]
        most = detail.in_full if self.study.has_trials else MOST_OF_A_LEXICON
        self.in_full = list(dict.fromkeys([*leading, *self.described]))[:most]
        self.snapshots = self._snapshots(timeline.weights(np.array(self.described, np.int64)))
        self.trials = timeline.trials[self.snapshots]
        self.ranked = [timeline.heaviest(snapshot) for snapshot in self.snapshots]
        self.numbers = self._named()
        self.weights = timeline.weights(np.array(self.numbers, np.int64))[:, self.snapshots]

    def _described(self) -> list[int]:
        timeline, most = self.timeline, self.detail.described
        last = timeline.heaviest(len(timeline.trials) - 1)
        final = most if self.study.has_trials else MOST_OF_A_LEXICON
        last = last[: final + int(timeline.is_faithfulness[last].sum())]
        inert = np.flatnonzero(timeline.is_inert & (timeline.peaks > 0))
        founder = inert[np.argsort(-timeline.peaks[inert], kind="stable")][:1]
        others = np.r_[last, timeline.leaders(most), founder]
        return list(dict.fromkeys([*self.coloured, *others.tolist()]))

    def _snapshots(self, weights: Reals) -> Numbers:
        """Spread half over the trials, and half over the movement of the weights."""
        trials, most = self.timeline.trials, self.detail.frames
        if len(trials) <= most:
            return np.arange(len(trials))
        moved = np.r_[0, np.abs(np.diff(weights)).sum(axis=0).cumsum()]
        progress = trials / trials[-1] + moved / (moved[-1] or 1)
        chosen = np.searchsorted(progress, np.linspace(0, progress[-1], most - 1))
        return np.union1d(chosen, [len(trials) - 2])  # the grammar that met the last trial

    def _named(self) -> list[int]:
        """The heaviest of every frame, and then as many as there is room for, by their peaks."""
        is_inert, peaks = self.timeline.is_inert, self.timeline.peaks
        firsts = np.concatenate([np.r_[r[:1], r[~is_inert[r]][:1]] for r in self.ranked])
        sure = dict.fromkeys([*self.described, *firsts.tolist()])
        present = np.setdiff1d(np.concatenate(self.ranked), list(sure))
        room = max(self.detail.named - len(self.described), 0)
        return [*sure, *present[np.argsort(-peaks[present], kind="stable")][:room].tolist()]

    @cached_property
    def as_named(self) -> dict[int, tuple[int, MacroConstraint]]:
        """Of the constraints that are described, and of those whose names `inspect` would list."""
        ending = set(self.timeline.ending)
        numbers = [n for n in self.numbers if n in ending or n in self.described]
        found = {number: self.timeline.as_named(number) for number in numbers}
        self.study.forms.fill([found[number][1] for number in self.in_full])
        return found

    @cached_property
    def trees(self) -> list[Tree]:
        """A name for each constraint. Simplifying every member of the minor ones would be slow."""
        timeline = self.timeline
        minor = [number for number in self.numbers if number not in self.as_named]
        members = [
            timeline.heaviest_member(number, timeline.last_near_peak(number)) for number in minor
        ]
        names = dict(zip(minor, self.study.forms.of(members), strict=True))
        shown = self.study.forms.shown
        names |= {number: shown(macro.form) for number, (_, macro) in self.as_named.items()}
        return [names[number] for number in self.numbers]

    @cached_property
    def effects(self) -> Reals:
        """A row a constraint: what a unit of its weight adds to the harmony of each word."""
        rows = [tree.sign * self.study.reading(tree).marks for tree in self.trees]
        return np.array(rows, float).reshape(len(rows), len(self.study.evidence.words))

    @cached_property
    def harmonies(self) -> Reals:
        return self.timeline.harmonies(self.snapshots)

    @cached_property
    def unnamed(self) -> Reals:
        """A row a frame: the harmony of each word from the constraints that are not named."""
        return self.harmonies - self.weights.T @ self.effects

    @cached_property
    def until(self) -> Numbers:
        """For each frame, the last trial after which it was still the grammar."""
        curve, trials = self.curve, self.trials
        if curve is None or not self.study.is_bred:
            return trials
        errors = np.r_[curve["trial"][curve["error"] == 1], curve["trial"][-1] + 1]
        return np.maximum(errors[np.searchsorted(errors[:-1], trials, "right")] - 1, trials)

    def to_dict(self, catalogue: Catalogue, pedigree: Pedigree | None) -> Data:
        timeline, study = self.timeline, self.study
        columns = timeline.diversity() | timeline.totals()
        frames: Data = {name: rounded(each[self.snapshots]) for name, each in columns.items()}
        del frames["effective"]
        frames |= {"until": self.until.tolist(), "unnamed": self._unnamed_harmonies(catalogue)}
        lines = Lines(pedigree, study.forms) if pedigree is not None else None
        constraints = [self._constraint(at, catalogue, lines) for at in range(len(self.numbers))]
        if study.has_trials:
            frames["accuracy"] = self._add_losses(constraints)
        is_counted = timeline.history.amounts.dtype.kind in "iu"
        return {
            "frames": frames,
            "constraints": constraints,
            "choices": self._choices(catalogue),
            "chief": next(map(self.numbers.index, timeline.solution), None),
            "coloured": len(self.coloured),
            "rows": self.detail.described if study.has_trials else MOST_OF_A_LEXICON,
            "quantum": timeline.history.quantum if is_counted else None,
            "refit": study.refit(timeline.run),
        }

    def _unnamed_harmonies(self, catalogue: Catalogue) -> list[list[float] | None]:
        """For each frame: nothing to add, a number a word, or None if there is no room."""
        table = self.unnamed[:, catalogue.listed].round(4)
        needed = np.flatnonzero(table.any(axis=1))
        has_room = len(needed) * table.shape[1] <= self.detail.harmonies
        found: list[list[float] | None] = [[] for _ in table]
        for at in needed:
            found[at] = rounded(table[at], 4) if has_room or at == len(table) - 1 else None
        return found

    def _constraint(self, at: int, catalogue: Catalogue, lines: Lines | None) -> Data:
        timeline, number, tree = self.timeline, self.numbers[at], self.trees[at]
        is_described = at < len(self.described)
        snapshot = (
            self.as_named[number][0] if number in self.as_named else timeline.last_near_peak(number)
        )
        data = {
            "text": catalogue.constraint(tree, number in self.in_full),
            "weights": rounded(self.weights[at], 5),
            "inert": bool(timeline.is_inert[number]),
            "life": timeline.life(number),
            "trial": (trial := int(timeline.trials[snapshot])),
        }
        if not is_described:
            return data
        macro = self.as_named[number][1]
        if number in self.in_full:
            data |= {"general": self._more_general(at), **_members(macro, self.study)}
        return data | {
            "arrival": arrival(timeline, number),
            "bredAs": None if macro.form == tree else str(macro.form),
            "ancestry": lines and _steps(Ancestry(lines, macro.exemplar, trial), catalogue),
        }

    def _more_general(self, at: int) -> list[int]:
        if not self.study.has_trials:
            return []
        marks, reading = np.abs(self.effects), self.study.reading
        return [
            other
            for other in np.flatnonzero((marks >= marks[at]).all(axis=1)).tolist()
            if not self.timeline.is_inert[self.numbers[other]]
            and reading(self.trees[other]).is_more_general(reading(self.trees[at]))
        ]

    def _add_losses(self, constraints: list[Data]) -> list[float]:
        """Say what accuracy each frame loses without its heaviest. Returns the accuracies."""
        accuracy, trials = self.study.accuracy, self.trials.tolist()
        whole = np.array(list(map(accuracy, self.harmonies, trials)))
        lost = np.zeros_like(self.weights)
        for frame, weights in enumerate(self.weights.T):
            # The page orders them by the weights that it is given.
            for at in np.argsort(-weights.round(5), kind="stable")[: self.detail.described]:
                if weights[at] and not constraints[at]["inert"]:
                    without = self.harmonies[frame] - weights[at] * self.effects[at]
                    lost[at, frame] = whole[frame] - accuracy(without, trials[frame])
        for data, row in zip(constraints, lost, strict=True):
            data["lost"] = rounded(row) if row.round(3).any() else []
        return rounded(np.array(self.study.as_saved(self.timeline.run, trials, whole.tolist())))

    def _choices(self, catalogue: Catalogue) -> Data:
        """Trials that the learner met with the grammar of a frame, as columns.

        Each has its winner and loser, and their harmonies from the constraints that are not named.
        """
        curve, words = self.curve, self.study.evidence.words
        rows: list[list[float]] = []
        if curve is not None and self.study.has_trials:
            number_of = {word.text: number for number, word in enumerate(words)}
            length = len(curve["trial"])
            has_room = length <= self.detail.points and len(catalogue.listed) == len(words)
            for frame, (start, until) in enumerate(zip(self.trials, self.until, strict=True)):
                for before in range(start, min(until + 1, length))[0 if has_room else -1 :]:
                    texts = curve["winner"][before], curve["loser"][before]
                    if all(text in number_of for text in texts):
                        pair = [number_of[text] for text in texts]
                        places = map(catalogue.word, pair)
                        rows.append([before + 1, *places, *self.unnamed[frame, pair]])
        names = ["trial", "winner", "loser", "winnerUnnamed", "loserUnnamed"]
        table = np.array(rows).reshape(-1, len(names))
        return {name: rounded(column, 4) for name, column in zip(names, table.T, strict=True)}


def _members(macro: MacroConstraint, study: Study) -> Data:
    variants, reading = variants_of(macro), study.reading(study.forms.shown(macro.form))
    return {
        "variantCount": len(variants),
        "variants": [
            {
                "text": str(variant.tree),
                "weight": variant.weight,
                "gloss": study.reading(variant.tree).gloss,
                "word": (word := reading.word_against(variant.tree)) and word.text,
            }
            for variant in (variants[:MOST_VARIANTS] if variants[1:] else ())
        ],
        "rawCount": len(macro.members),
        "raw": [[str(tree), round(weight, 6)] for tree, weight in macro.members[:MOST_RAW]],
    }


def _steps(ancestry: Ancestry, catalogue: Catalogue) -> list[Data]:
    return [
        {
            "text": catalogue.drawn(step.form),
            "trial": step.birth.trial,
            "cause": step.cause,
            "latex": escape(step.cause),
            "birth": [[role, catalogue.drawn(tree), escape(role)] for role, tree in step.stages()],
        }
        for step in ancestry.steps
    ]
