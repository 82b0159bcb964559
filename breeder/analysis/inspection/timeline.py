"""The rise and fall of a run's macro-constraints, and what is worth marking on its curve."""

from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.analysis.inspection.study import Folder, Study, opened
from breeder.evolution.history import History
from breeder.experiment.measures import RATING
from breeder.experiment.stimuli import TEST
from breeder.experiment.task import Numbers, Reals
from breeder.experiment.trial_sequence import Curve
from breeder.runs.macro import MacroConstraint, classify
from breeder.runs.solution import solution_of
from phonology.trees.tree import Tree

MOST_INNOVATIONS = 6  # as many as there are colours to tell apart
LEAST_SHARE = 0.05  # of the greatest weight that any markedness constraint reached
LISTED = 10  # active constraints, in the table of a grammar
_MARKS_AT_ONCE = 20_000_000


def _classes(history: History, study: Study) -> tuple[Numbers, NDArray[np.bool_]]:
    """The macro-constraint of each tree in a history, and whether each of those is inert."""
    if not study.has_trials:
        return np.arange(len(history.starts)), np.zeros(len(history.starts), bool)
    evidence = study.evidence
    size, signs = len(evidence.words), history.trees.signs.tolist()
    numbers: dict[tuple[int, bytes], int] = {}
    macro_of: list[int] = []
    is_inert: dict[int, bool] = {}
    step = max(_MARKS_AT_ONCE // size, 1)
    for first in range(0, len(signs), step):
        last = min(first + step, len(signs))
        table = history.marks(np.arange(first, last), evidence.corpus)
        keys = list(zip(signs[first:last], table.view(f"V{size}")[:, 0].tolist(), strict=True))
        known = dict.fromkeys(keys, 0)
        for sign, marks in known:
            # A digest stands for the marks, which may be those of a whole lexicon.
            number = numbers.setdefault((sign, blake2b(marks).digest()), len(numbers))
            known[sign, marks], is_inert[number] = number, marks == marks[:1] * size
        macro_of += map(known.__getitem__, keys)
    return np.array(macro_of, np.int64), np.array(list(is_inert.values()), bool)


class Timeline:
    """A run's history with its trees sorted into macro-constraints, which are numbered from 0.

    Parameters
    ----------
    folder, run
        As in `inspect`.
    history
        That run's history, if it is already loaded.
    """

    def __init__(
        self, folder: Folder, run: int | None = None, history: History | None = None
    ) -> None:
        self.study = opened(folder)
        self.run = self.study.run_or_first(run)
        self.history = history = history or self.study.results.history(self.run)
        self.trials = history.trials
        self.macro_of, self.is_inert = _classes(history, self.study)
        self.is_faithfulness = np.zeros_like(self.is_inert)
        self.is_faithfulness[self.macro_of[history.trees.is_faithfulness]] = True
        self.is_faithfulness &= ~self.is_inert
        self.is_markedness = ~self.is_inert & ~self.is_faithfulness
        # A cell is one macro-constraint in one snapshot. Most are empty, and are left out.
        present, stride = history.amounts != 0, max(len(self.is_inert), 1)
        snapshots = np.repeat(np.arange(len(self.trials)), np.diff(history.bounds))[present]
        cells = snapshots * stride + self.macro_of[history.numbers[present]]
        cells, inverse = np.unique(cells, return_inverse=True)
        self._snapshots, self._macros = np.divmod(cells, stride)
        self._weights = np.bincount(inverse, history.amounts[present]) * history.quantum
        self._trees = np.bincount(snapshots, minlength=len(self.trials))

    def macros(self, snapshot: int, among: Numbers | None = None) -> dict[int, MacroConstraint]:
        """A snapshot's macro-constraints, or some of them, by number and heaviest first."""
        history = self.history
        numbers, amounts = history.entries(snapshot)
        kept = amounts != 0
        if among is not None:
            kept &= np.isin(self.macro_of[numbers], among)
        trees, study = list(map(history.tree, numbers[kept])), self.study
        macro_of = dict(zip(map(id, trees), self.macro_of[numbers[kept]].tolist(), strict=True))
        found = classify(
            trees, amounts[kept], history.quantum, study.evidence, not study.has_trials
        )
        return {macro_of[id(macro.members[0][0])]: macro for macro in found}

    def weights(self, macros: Numbers) -> Reals:
        """A row for each of some macro-constraints, with its weight in every snapshot."""
        row_of = np.full(len(self.is_inert), -1)
        row_of[macros] = np.arange(len(macros))
        rows, table = row_of[self._macros], np.zeros((len(macros), len(self.trials)))
        table[rows[rows >= 0], self._snapshots[rows >= 0]] = self._weights[rows >= 0]
        return table

    def harmonies(self, snapshots: Numbers) -> Reals:
        """A row for each of some snapshots, with the harmony of every training word."""
        evidence, signs = self.study.evidence, self.history.trees.signs
        harmony = np.zeros((len(snapshots), len(evidence.words)))
        examples = np.unique(self.macro_of, return_index=True)[1]
        present = np.unique(self._macros[np.isin(self._snapshots, snapshots)])
        size = max(_MARKS_AT_ONCE // 8 // max(len(evidence.words), len(self.trials)), 1)
        for at in range(0, len(present), size):
            macros = present[at : at + size]
            weights = self.weights(macros)[:, snapshots].T * signs[examples[macros]]
            harmony += weights @ self.history.marks(examples[macros], evidence.corpus)
        return harmony

    def totals(self) -> dict[str, Reals]:
        """The weight of each kind of macro-constraint in every snapshot."""
        kinds = {
            "markedness": self.is_markedness,
            "faithfulness": self.is_faithfulness,
            "inert": self.is_inert,
        }
        return {
            kind: self._by_snapshot(self._weights * chosen[self._macros])
            for kind, chosen in kinds.items()
        }

    @cached_property
    def first_trials(self) -> Numbers:
        """For each macro-constraint, the trial of the first snapshot that has it."""
        first = np.full(len(self.is_inert), self.trials[-1])
        np.minimum.at(first, self._macros, self.trials[self._snapshots])
        return first

    @cached_property
    def peaks(self) -> Reals:
        """The greatest weight that each macro-constraint reached."""
        peaks = np.zeros(len(self.is_inert))
        np.maximum.at(peaks, self._macros, self._weights)
        return peaks

    def leaders(self, count: int) -> Numbers:
        """The markedness constraints that reached the greatest weights, the greatest first."""
        ranked = np.argsort(-self.peaks, kind="stable")
        return ranked[self.is_markedness[ranked] & (self.peaks[ranked] > 0)][:count]

    def heaviest(self, snapshot: int) -> Numbers:
        """The macro-constraints of a snapshot, the heaviest first."""
        cells = np.flatnonzero(self._snapshots == snapshot)
        return self._macros[cells[np.argsort(-self._weights[cells], kind="stable")]]

    def last_near_peak(self, macro: int) -> int:
        """The last snapshot in which a macro-constraint has half of its peak weight."""
        return int(np.flatnonzero(self.weights(np.array([macro]))[0] >= self.peaks[macro] / 2)[-1])

    @cached_property
    def final(self) -> dict[int, MacroConstraint]:
        """The macro-constraints at the end."""
        return self.macros(len(self.trials) - 1)

    @cached_property
    def solution(self) -> list[int]:
        """The macro-constraints on which the last predictions depend, the chief one first."""
        if not self.study.has_trials:
            return []
        found = solution_of(list(self.final.values()), self.study.results.experiment.task)
        return [number for each in found for number, macro in self.final.items() if macro is each]

    @cached_property
    def ending(self) -> list[int]:
        """The macro-constraints that `breeder inspect` lists at the end."""
        last = self.heaviest(len(self.trials) - 1)
        return [*last[~self.is_inert[last]][:LISTED].tolist(), *self.solution]

    def as_named(self, macro: int) -> tuple[int, MacroConstraint]:
        """The snapshot that a macro-constraint is named from, and what it was then.

        Its members change, and its name with them. One that ends among the heaviest has the name
        that it ends with, and any other the name that it had near its peak.
        """
        if macro in self.ending:
            return len(self.trials) - 1, self.final[macro]
        snapshot = self.last_near_peak(macro)
        return snapshot, self.macros(snapshot, np.array([macro]))[macro]

    def heaviest_member(self, macro: int, snapshot: int) -> Tree:
        numbers, amounts = self.history.entries(snapshot)
        members = np.flatnonzero(self.macro_of[numbers] == macro)
        return self.history.tree(numbers[members[np.abs(amounts[members]).argmax()]])

    def arrival(self, macro: int, snapshot: int) -> int:
        """The trial since which a macro-constraint of some snapshot has been there unbroken."""
        absent = np.flatnonzero(self.weights(np.array([macro]))[0, :snapshot] == 0)
        return int(self.trials[absent[-1] + 1 if len(absent) else 0])

    def life(self, macro: int) -> str:
        """When a macro-constraint was first seen, when it rose to its peak, and how it ended."""
        peak, last, unit = self.last_near_peak(macro), len(self.trials) - 1, self.study.unit
        weights = self.weights(np.array([macro]))[0]
        first, arrival = int(self.first_trials[macro]), self.arrival(macro, peak)
        is_new = first > self.trials[0]
        origin = "from the first saved grammar" if first else "from the start"
        text = f"first at {unit} {first}" if is_new else origin
        if arrival > first:
            text += f"; without a break from {unit} {arrival}"
        if not len(absent := np.flatnonzero(weights[peak:] == 0)):
            stayed = is_new and first == arrival
            return f"{text}, and from then on to the end" if stayed else f"{text} to the end"
        text += f"; gone by {unit} {self.trials[peak + absent[0]]}"
        if weights[last]:
            return f"{text}; back from {unit} {self.arrival(macro, last)} to the end"
        if (seen := np.flatnonzero(weights)[-1]) > peak + absent[0]:
            text += f"; seen again, last at {unit} {self.trials[seen]}"
        return text

    def diversity(self) -> dict[str, NDArray[Any]]:
        """Columns with a row a snapshot.

        `effective` is how many equally heavy macro-constraints would have the same entropy.
        """
        sizes = np.abs(self._weights)
        shares = sizes / self._by_snapshot(sizes)[self._snapshots]
        macros = np.bincount(self._snapshots, minlength=len(self.trials))
        effective = np.exp(-self._by_snapshot(shares * np.log(shares))) * (macros > 0)
        return {
            "trial": self.trials,
            "trees": self._trees,
            "macro_constraints": macros,
            "effective": effective,
        }

    def _by_snapshot(self, values: Reals) -> Reals:
        return np.bincount(self._snapshots, values, len(self.trials)).astype(float)


class Innovation(NamedTuple):
    """A macro-constraint that came to matter, and the trial at which its rise began."""

    number: int
    macro: MacroConstraint
    trial: int


def innovators(timeline: Timeline) -> list[int]:
    """The few markedness constraints that came to matter: the solution, and then the heaviest."""
    last = timeline.heaviest(len(timeline.trials) - 1)
    ending = last[timeline.is_markedness[last]][: MOST_INNOVATIONS // 2]
    ranked = dict.fromkeys([*ending.tolist(), *timeline.leaders(MOST_INNOVATIONS).tolist()])
    least = LEAST_SHARE * timeline.peaks[timeline.is_markedness].max(initial=0)
    chosen = np.array([n for n in ranked if timeline.peaks[n] >= least][:MOST_INNOVATIONS], int)
    heaviest = chosen[np.argsort(-timeline.weights(chosen)[:, -1], kind="stable")].tolist()
    return list(dict.fromkeys([*timeline.solution, *heaviest]))[:MOST_INNOVATIONS]


def arrival(timeline: Timeline, number: int) -> int:
    """When the rise to a constraint's peak began. It is 0 if that was not seen, as in MaxEnt."""
    trial = timeline.arrival(number, timeline.last_near_peak(number))
    return trial if timeline.study.invents_trees and trial > timeline.trials[0] else 0


def innovations(timeline: Timeline) -> list[Innovation]:
    return [
        Innovation(number, timeline.as_named(number)[1], arrival(timeline, number))
        for number in innovators(timeline)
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
