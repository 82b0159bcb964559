"""A saved grammar as the columns of a tableau."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from breeder.analysis.inspection.study import Study
from breeder.evolution.history import History
from breeder.runs.competition import Explained
from breeder.runs.macro import MacroConstraint, classify
from phonology.describing.evidence import Evidence
from phonology.describing.simplest import simplify
from phonology.grammar import Grammar
from phonology.trees.tree import Tree
from phonology.words import Word

BRED_COLUMNS = 5  # an evolved grammar has a long tail of light constraints


class SavedGrammar:
    """One snapshot of a run. `raw` has its trees, a macro-constraint after another."""

    def __init__(self, study: Study, history: History, snapshot: int) -> None:
        numbers, amounts = history.entries(snapshot)
        trees, amounts = list(map(history.tree, numbers[amounts != 0])), amounts[amounts != 0]
        self.study, self.macros = study, list[MacroConstraint]()
        self.raw = Grammar(trees, amounts * history.quantum).heaviest_first()
        self.macro_of = np.arange(len(trees))
        if study.has_trials and trees:
            self.macros = classify(trees, amounts, history.quantum, study.evidence)
            members, weights = zip(*(each for m in self.macros for each in m.members), strict=True)
            self.raw = Grammar(list(members), np.array(weights))
            sizes = [len(macro.members) for macro in self.macros]
            self.macro_of = np.repeat(np.arange(len(sizes)), sizes)


class Columns:
    """Macro-constraints, heaviest first, each split where its trees mark some words differently.

    The training words confound trees that new words may tell apart. Each part then has a column, so
    that its marks times its weight are just what it adds to harmony.
    """

    def __init__(
        self, grammar: SavedGrammar, words: Sequence[Word], marks: NDArray[np.int8] | None = None
    ) -> None:
        """`marks` are those of the raw trees on the words, if they are known."""
        self.grammar, self.words = grammar, words
        marks = grammar.raw.marks(words) if marks is None else marks
        parts: dict[tuple[int, bytes], list[int]] = {}
        for at, macro in enumerate(grammar.macro_of.tolist()):
            parts.setdefault((macro, marks[at].tobytes()), []).append(at)
        weights = np.array([grammar.raw.weights[part].sum().round(9) for part in parts.values()])
        order = np.argsort(-weights, kind="stable")
        self._heaviest = np.array([part[0] for part in parts.values()], int)[order]
        self.trees = [grammar.raw.trees[at] for at in self._heaviest]
        self.weights, self.marks = weights[order], marks[self._heaviest]
        self._names: dict[int, Tree] = {}

    def named(self, column: int) -> Tree:
        """The name that `inspect` gives it, unless that would mark these words differently."""
        if column not in self._names:
            self._names[column] = self._name(column)
        return self._names[column]

    def _name(self, column: int) -> Tree:
        tree, grammar = self.trees[column], self.grammar
        if not grammar.macros:
            return tree
        macro = grammar.macros[grammar.macro_of[self._heaviest[column]]]
        if self._agrees(macro.tree, column):
            return macro.tree
        if self._agrees(form := grammar.study.simplest([tree])[0], column):
            return form
        return simplify(tree, self._all_words)

    def _agrees(self, tree: Tree, column: int) -> bool:
        return bool((self._evidence.marks([tree.genome])[0] == self.marks[column]).all())

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.words, self.grammar.study.results.chart)

    @cached_property
    def _all_words(self) -> Evidence:
        known = self.grammar.study.evidence
        return Evidence([*self.words, *known.sample.words], known.chart)


def numbered(explained: Explained) -> Explained:
    """With its columns numbered in a row, since the parts of macro-constraints have no rank."""
    for number, column in enumerate(explained.tableau.columns, 1):
        column.number = number
    return explained
