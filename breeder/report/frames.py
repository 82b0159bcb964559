"""The saved grammars of a run that the page holds, which are its frames."""

from typing import NamedTuple

import numpy as np

from breeder.analysis.inspection.ancestry import Ancestry
from breeder.analysis.inspection.grammar import MOST_VARIANTS, variants_of
from breeder.analysis.inspection.pedigree import Pedigree
from breeder.analysis.inspection.study import Study
from breeder.analysis.inspection.timeline import Timeline
from breeder.experiment.task import Numbers, Reals
from breeder.experiment.trial_sequence import Curve
from breeder.report.catalogue import Catalogue, Data
from breeder.runs.macro import MacroConstraint
from phonology.latex import escape

MOST_OF_A_LEXICON, MOST_RAW = 300, 5
_SIDES = "winner", "loser"


class Detail(NamedTuple):
    """How much of a run goes into the page."""

    points: int  # of a curve
    frames: int
    rows: int  # constraints that are heaviest at the end, and as many that ever were
    in_full: int  # that have their variants, and like those on the charts their ancestry
    unreplayed: int  # as many, in a run that is not chosen for its ancestry
    named: int  # constraints in all, besides the heaviest of each frame
    words: int  # that can be looked up
    harmonies: int  # frames times words, beyond which words are looked up in the last frame only
    others: int  # words that can be looked up in the last frame only, such as test items
    inputs: int  # that have their tableaux there


class RunFrames:
    """Some grammars of a run, and the macro-constraints that the page names in them.

    `numbers` are those constraints, with the ones on the charts first. `trees`, `weights` and
    `effects` are in the same order. An effect is what a unit of weight adds to each word's harmony.
    """

    def __init__(self, timeline: Timeline, detail: Detail, catalogue: Catalogue) -> None:
        self.timeline, self.detail, self.catalogue = timeline, detail, catalogue
        self.study = study = timeline.study
        self.rows = detail.rows if study.has_trials else MOST_OF_A_LEXICON
        heaviest = self._heaviest()
        leading = [number for number in timeline.ending if number in heaviest]
        most = detail.in_full if study.has_trials else MOST_OF_A_LEXICON
        self.in_full = list(dict.fromkeys([*leading, *heaviest]))[:most]
        self.snapshots = self._snapshots(heaviest)
        self.trials = timeline.trials[self.snapshots]
        self.numbers = self._named(heaviest)
        self.weights = timeline.weights(self.numbers)[:, self.snapshots]
        # Those that other commands name have the same name here. To find it for each of the rest
        # would be slow, so they go by their heaviest member.
        known = {*timeline.ending, *timeline.main, *self.in_full}.intersection(self.numbers)
        self.macros = {number: timeline.as_named(number) for number in known}
        members = (timeline.heaviest_member(n, self._named_at(n)) for n in self.numbers)
        self.trees = [
            study.shown(self.macros[number][1]) if number in known else form
            for number, form in zip(self.numbers, study.simplest(members), strict=True)
        ]
        effects = [tree.sign * study.reading(tree).marks for tree in self.trees]
        self.effects = np.array(effects, float).reshape(-1, len(study.evidence.words))
        self.harmonies = timeline.harmonies(self.snapshots)
        self.unnamed = self.harmonies - self.weights.T @ self.effects  # from all other constraints

    def _heaviest(self) -> list[int]:
        """Those on the charts, at the end and at their peaks, and the inert one that led."""
        timeline = self.timeline
        last = timeline.heaviest(timeline.last)
        last = last[: self.rows + int(timeline.is_faithfulness[last].sum())]
        inert = np.flatnonzero(timeline.is_inert & (timeline.peaks > 0))
        founder = inert[np.argsort(-timeline.peaks[inert], kind="stable")][:1]
        others = np.r_[last, timeline.leaders(self.detail.rows), founder]
        return list(dict.fromkeys([*timeline.main, *others.tolist()]))

    def _snapshots(self, heaviest: list[int]) -> Numbers:
        """Spread half over the trials, and half over the movement of some weights."""
        trials, most = self.timeline.trials, self.detail.frames
        if len(trials) <= most:
            return np.arange(len(trials))
        moved = np.r_[0, np.abs(np.diff(self.timeline.weights(heaviest))).sum(axis=0).cumsum()]
        progress = trials / trials[-1] + moved / (moved[-1] or 1)
        chosen = np.searchsorted(progress, np.linspace(0, progress[-1], most - 1))
        return np.union1d(chosen, [len(trials) - 2])  # the grammar that met the last trial

    def _named(self, heaviest: list[int]) -> list[int]:
        """Those, the first of every frame, and as many more as there is room for, by peak."""
        is_inert, peaks = self.timeline.is_inert, self.timeline.peaks
        frames = list(map(self.timeline.heaviest, self.snapshots))
        firsts = (first for each in frames for first in (*each[:1], *each[~is_inert[each]][:1]))
        sure = dict.fromkeys([*heaviest, *map(int, firsts)])
        present = np.setdiff1d(np.concatenate(frames), list(sure))
        room = max(self.detail.named - len(heaviest), 0)
        return [*sure, *present[np.argsort(-peaks[present], kind="stable")][:room].tolist()]

    def _named_at(self, number: int) -> int:
        """The snapshot that a constraint is named from."""
        if number in self.macros:
            return self.macros[number][0]
        return self.timeline.last_near_peak(number)

    def to_dict(self, curve: Curve | None, pedigree: Pedigree | None) -> Data:
        timeline, study = self.timeline, self.study
        until = study.unchanged_until(timeline.run, self.trials)
        columns = timeline.diversity() | timeline.totals()
        frames: Data = {name: each[self.snapshots].round(3) for name, each in columns.items()}
        del frames["effective"]
        frames |= {"until": until, "unnamed": self._unnamed_harmonies()}
        constraints = [self._constraint(at, pedigree) for at in range(len(self.numbers))]
        counts, choices = study.counts(timeline.run), None
        for data in constraints:
            if own := counts.get(data["text"]):
                data["counts"] = own.observed, own.expected_text()
        if study.has_trials:
            whole = study.accuracies(self.harmonies, self.trials)
            frames["accuracy"] = study.as_saved(timeline.run, self.trials, whole).round(3)
            for data, lost in zip(constraints, self._losses(whole).round(3), strict=True):
                data["lost"] = lost if lost.any() else []
            choices = curve and self._choices(curve, until)
        is_counted = timeline.history.amounts.dtype.kind in "iu"
        return {
            "frames": frames,
            "constraints": constraints,
            "choices": choices,
            "chief": next(map(self.numbers.index, timeline.solution), None),
            "coloured": len(timeline.main),
            "rows": self.rows,
            "quantum": timeline.history.quantum if is_counted else None,
            "refit": study.refit(timeline.run),
        }

    def _unnamed_harmonies(self) -> list[object]:
        """For each frame: nothing to add, a number a word, or None if there is no room."""
        table = self.unnamed[:, self.catalogue.listed].round(4)
        needed = np.flatnonzero(table.any(axis=1))
        has_room = table[needed].size <= self.detail.harmonies
        found: list[object] = [[] for _ in table]
        for at in needed:
            found[at] = table[at] if has_room or at == len(table) - 1 else None
        return found

    def _constraint(self, at: int, pedigree: Pedigree | None) -> Data:
        timeline, number, tree = self.timeline, self.numbers[at], self.trees[at]
        trial, is_in_full = int(timeline.trials[self._named_at(number)]), number in self.in_full
        data = {
            "text": self.catalogue.constraint(tree, is_in_full or number in timeline.solution),
            "weights": self.weights[at].round(5),
            "inert": timeline.is_inert[number],
            "life": timeline.life(number),
            "trial": trial,
        }
        if not is_in_full and number not in timeline.main:
            return data
        macro = self.macros[number][1]
        if is_in_full:
            data |= {"general": self._more_general(at), **_members(macro, self.study)}
        if pedigree is not None:
            data["ancestry"] = _steps(Ancestry(pedigree, macro.exemplar, trial), self.catalogue)
        bred_as = None if macro.form == tree else str(macro.form)
        return data | {"arrival": timeline.rise(number), "bredAs": bred_as}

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

    def _losses(self, whole: Reals) -> Reals:
        """The accuracy that each frame loses without each constraint, if that is in its table."""
        # The page orders them by the weights that it is given.
        ranks = np.argsort(-self.weights.round(5), axis=0, kind="stable").argsort(axis=0)
        is_wanted = (ranks < self.rows) & (self.weights != 0)
        is_wanted[self.timeline.is_inert[self.numbers]] = False
        lost = np.zeros_like(self.weights)
        for at in np.flatnonzero(is_wanted.any(axis=1)):
            frames = is_wanted[at]
            without = self.harmonies[frames] - np.outer(self.weights[at, frames], self.effects[at])
            lost[at, frames] = whole[frames] - self.study.accuracies(without, self.trials[frames])
        return lost

    def _choices(self, curve: Curve, until: Numbers) -> Data:
        """Trials that the learner met with the grammar of a frame: all, or else each frame's last.

        Each has its winner and loser, and their harmonies from the constraints that are not named.
        """
        words, done = self.study.evidence.words, np.arange(len(curve["trial"]))
        if len(done) > self.detail.points or len(self.catalogue.listed) < len(words):
            done = np.unique(until.clip(max=done[-1]))
        number_of = {word.text: number for number, word in enumerate(words)}
        sides = [[number_of.get(text, -1) for text in curve[side][done]] for side in _SIDES]
        frames = np.searchsorted(self.trials, done, "right") - 1
        is_held = (frames >= 0) & (done <= until[frames]) & (np.min(sides, axis=0) >= 0)
        choices: Data = {"trial": done[is_held] + 1}
        for side, numbers in zip(_SIDES, np.array(sides)[:, is_held], strict=True):
            choices[side] = list(map(self.catalogue.word, numbers.tolist()))
            choices[f"{side}Unnamed"] = self.unnamed[frames[is_held], numbers].round(4)
        return choices


def _members(macro: MacroConstraint, study: Study) -> Data:
    variants, reading = variants_of(macro), study.reading(macro.tree)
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
