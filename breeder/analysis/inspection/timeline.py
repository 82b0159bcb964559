"""The rise and fall of a run's macro-constraints."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breeder.analysis.inspection.study import Folder, opened
from breeder.experiment.task import Numbers, Reals
from breeder.runs.macro import MacroConstraint, classify
from breeder.runs.solution import solution_of
from phonology.trees.tree import Tree

MOST_MAIN = 6  # constraints on a chart: as many as there are colours to tell apart
LEAST_SHARE = 0.05  # of the greatest weight that any markedness constraint reached
LISTED = 10  # active constraints, in the table of a grammar
_MARKS_AT_ONCE = 500_000


class Timeline:
    """A run's history with its trees sorted into macro-constraints, which are numbered from 0.

    Parameters
    ----------
    folder, run
        As in `inspect`.
    """

    def __init__(self, folder: Folder, run: int | None = None) -> None:
        from scipy.sparse import csr_array  # slow to import, and a summary needs none

        self.study = opened(folder)
        self.run = self.study.run_or_first(run)
        self.history = history = self.study.results.history(self.run)
        self.trials, self.last = history.trials, len(history.trials) - 1
        self.macro_of, self.is_inert = self._classes()
        self.is_faithfulness = np.zeros_like(self.is_inert)
        self.is_faithfulness[self.macro_of[history.trees.is_faithfulness]] = True
        self.is_faithfulness &= ~self.is_inert
        self.is_markedness = ~self.is_inert & ~self.is_faithfulness
        # The weights, with a row for each macro-constraint and a column for each snapshot.
        snapshots = np.repeat(np.arange(len(self.trials)), np.diff(history.bounds))
        cells = history.amounts.astype(float), (self.macro_of[history.numbers], snapshots)
        self._rows = csr_array(cells, (len(self.is_inert), len(self.trials))) * history.quantum
        self._rows.eliminate_zeros()
        self._columns = self._rows.tocsc()
        self._tree_counts = np.bincount(snapshots[history.amounts != 0], None, len(self.trials))

    def _classes(self) -> tuple[Numbers, NDArray[np.bool_]]:
        """The macro-constraint of each tree, and whether each of those is inert."""
        trees = np.arange(len(self.history.starts))
        if not self.study.has_trials:
            return trees, np.zeros(len(trees), bool)
        # A hash stands for a tree's marks, which may be those of a whole lexicon.
        hashes: list[int] = []
        for _, marks in self._marks(trees):
            hashes += map(hash, marks.view(f"V{marks.shape[1]}")[:, 0].tolist())
        keys = np.array(hashes, np.int64) ^ self.history.trees.signs
        _, firsts, classes = np.unique(keys, return_index=True, return_inverse=True)
        order = np.argsort(firsts)  # of appearance
        is_inert = [np.ptp(marks, axis=1) == 0 for _, marks in self._marks(firsts[order])]
        return np.argsort(order)[classes], np.concatenate(is_inert)

    def _marks(self, trees: Numbers) -> Iterator[tuple[Numbers, NDArray[np.int8]]]:
        """Some of the trees at a time, with their marks on the training words."""
        evidence = self.study.evidence
        for some in np.array_split(trees, len(trees) * len(evidence.words) // _MARKS_AT_ONCE + 1):
            yield some, self.history.marks(some, evidence.corpus)

    def macros(self, snapshot: int, only: int | None = None) -> dict[int, MacroConstraint]:
        """A snapshot's macro-constraints, or one of them, by number and heaviest first."""
        history, study = self.history, self.study
        numbers, amounts = history.entries(snapshot)
        kept = amounts != 0
        if only is not None:
            kept &= self.macro_of[numbers] == only
        trees = list(map(history.tree, numbers[kept]))
        macro_of = dict(zip(map(id, trees), self.macro_of[numbers[kept]].tolist(), strict=True))
        found = classify(
            trees, amounts[kept], history.quantum, study.evidence, not study.has_trials
        )
        return {macro_of[id(macro.members[0][0])]: macro for macro in found}

    def course(self, macro: int) -> Reals:
        """A macro-constraint's weight in every snapshot."""
        cells, weights = slice(*self._rows.indptr[macro : macro + 2]), np.zeros(len(self.trials))
        weights[self._rows.indices[cells]] = self._rows.data[cells]
        return weights

    def weights(self, macros: Sequence[int] | Numbers) -> Reals:
        """A row for each of some macro-constraints, with its `course`."""
        return np.array(list(map(self.course, macros))).reshape(-1, len(self.trials))

    def heaviest(self, snapshot: int) -> Numbers:
        """The macro-constraints of a snapshot, the heaviest first."""
        cells = slice(*self._columns.indptr[snapshot : snapshot + 2])
        macros: Numbers = self._columns.indices[cells]
        return macros[np.argsort(-self._columns.data[cells], kind="stable")]

    def harmonies(self, snapshots: Numbers) -> Reals:
        """A row for each of some snapshots, with the harmony of every training word."""
        weights, signs = self._columns[:, snapshots], self.history.trees.signs
        examples = np.unique(self.macro_of, return_index=True)[1]  # a tree of each
        harmony = np.zeros((len(snapshots), len(self.study.evidence.words)))
        for some, marks in self._marks(examples[np.unique(weights.indices)]):
            harmony += weights[self.macro_of[some]].T @ (signs[some, None] * marks)
        return harmony

    def totals(self) -> dict[str, Reals]:
        """The weight of each kind of macro-constraint in every snapshot."""
        return {
            "markedness": self.is_markedness @ self._rows,
            "faithfulness": self.is_faithfulness @ self._rows,
            "inert": self.is_inert @ self._rows,
        }

    def diversity(self) -> dict[str, NDArray[Any]]:
        """Columns with a row a snapshot.

        `effective` is how many equally heavy macro-constraints would have the same entropy.
        """
        sizes, macros = np.abs(self._columns.data), np.diff(self._columns.indptr)
        snapshots = np.repeat(np.arange(len(macros)), macros)
        shares = sizes / np.bincount(snapshots, sizes)[snapshots]
        entropy = -np.bincount(snapshots, shares * np.log(shares), len(macros))
        return {
            "trial": self.trials,
            "trees": self._tree_counts,
            "macro_constraints": macros,
            "effective": np.where(macros > 0, np.exp(entropy), 0),
        }

    @cached_property
    def peaks(self) -> Reals:
        """The greatest weight that each macro-constraint reached."""
        peaks = np.zeros(len(self.is_inert))
        np.maximum.at(peaks, self._columns.indices, self._columns.data)
        return peaks

    def leaders(self, count: int) -> Numbers:
        """The markedness constraints that reached the greatest weights, the greatest first."""
        ranked = np.argsort(-self.peaks, kind="stable")
        return ranked[self.is_markedness[ranked] & (self.peaks[ranked] > 0)][:count]

    @cached_property
    def final(self) -> dict[int, MacroConstraint]:
        """The macro-constraints at the end."""
        return self.macros(self.last)

    @cached_property
    def solution(self) -> list[int]:
        """The macro-constraints on which the last predictions depend, the chief one first."""
        if not self.study.has_trials:
            return []
        found = solution_of(list(self.final.values()), self.study.results.experiment.task)
        return [number for each in found for number, macro in self.final.items() if macro is each]

    @cached_property
    def ending(self) -> list[int]:
        """The macro-constraints that `breeder inspect` lists at the end, the solution first."""
        last = self.heaviest(self.last)
        return [*self.solution, *last[~self.is_inert[last]][:LISTED].tolist()]

    @cached_property
    def main(self) -> list[int]:
        """The few markedness constraints that came to matter: the solution, then the heaviest."""
        last = self.heaviest(self.last)
        ending = last[self.is_markedness[last]][: MOST_MAIN // 2]
        ranked = dict.fromkeys([*ending.tolist(), *self.leaders(MOST_MAIN).tolist()])
        least = LEAST_SHARE * self.peaks[self.is_markedness].max(initial=0)
        chosen = [macro for macro in ranked if self.peaks[macro] >= least][:MOST_MAIN]
        chosen.sort(key=lambda macro: -self.course(macro)[-1])
        return list(dict.fromkeys([*self.solution, *chosen]))[:MOST_MAIN]

    def as_named(self, macro: int) -> tuple[int, MacroConstraint]:
        """The snapshot that a macro-constraint is named from, and what it was then.

        Its members change, and its name with them. One that ends among the heaviest has the name
        that it ends with, and any other the name that it had near its peak.
        """
        if macro in self.ending:
            return self.last, self.final[macro]
        snapshot = self.last_near_peak(macro)
        return snapshot, self.macros(snapshot, macro)[macro]

    def heaviest_member(self, macro: int, snapshot: int) -> Tree:
        numbers, amounts = self.history.entries(snapshot)
        members = np.flatnonzero(self.macro_of[numbers] == macro)
        return self.history.tree(numbers[members[np.abs(amounts[members]).argmax()]])

    def first_trial(self, macro: int) -> int:
        """The trial of the first snapshot that has a macro-constraint."""
        return int(self.trials[self.course(macro).nonzero()[0][0]])

    def last_near_peak(self, macro: int) -> int:
        """The last snapshot in which a macro-constraint has half of its peak weight."""
        sizes = np.abs(self.course(macro))
        return int(np.flatnonzero(sizes >= sizes.max() / 2)[-1])

    def arrival(self, macro: int, snapshot: int) -> int:
        """The trial since which a macro-constraint of some snapshot has been there unbroken."""
        absent = np.flatnonzero(self.course(macro)[:snapshot] == 0)
        return int(self.trials[absent[-1] + 1 if len(absent) else 0])

    def rise(self, macro: int) -> int:
        """The trial at which the rise to its peak began, or 0 if that is unseen, as in MaxEnt."""
        trial = self.arrival(macro, self.last_near_peak(macro))
        return trial if self.study.invents_trees and trial > self.trials[0] else 0

    def life(self, macro: int) -> str:
        """When a macro-constraint was first seen, when it rose to its peak, and how it ended."""
        weights, peak, unit = self.course(macro), self.last_near_peak(macro), self.study.unit
        first, arrival = self.first_trial(macro), self.arrival(macro, peak)
        is_new = first > self.trials[0]
        origin = "from the first saved grammar" if first else "from the start"
        text = f"first at {unit} {first}" if is_new else origin
        if arrival > first:
            text += f"; without a break from {unit} {arrival}"
        if not len(absent := np.flatnonzero(weights[peak:] == 0)):
            stayed = is_new and first == arrival
            return f"{text}, and from then on to the end" if stayed else f"{text} to the end"
        text += f"; gone by {unit} {self.trials[peak + absent[0]]}"
        if weights[-1]:
            return f"{text}; back from {unit} {self.arrival(macro, self.last)} to the end"
        if (seen := np.flatnonzero(weights)[-1]) > peak + absent[0]:
            text += f"; seen again, last at {unit} {self.trials[seen]}"
        return text
