"""A harmonic grammar: what every learner returns, and what scores every word."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonology.errors import InputError
from phonology.jit import kernel
from phonology.matching.corpus import Corpus, lay_out
from phonology.matching.marking import count
from phonology.trees.tree import Tree, shared_chart
from phonology.words import Word, listed_words, read_word

WordsOrCorpus = Iterable[Word | str] | Corpus

_MOST_MARKS = 1_000_000  # that are held at a time


class Grammar(NamedTuple):
    """Constraints with a weight each.

    Parameters
    ----------
    trees : list of Tree
        The constraints, all on one feature chart.
    weights : array of float
        In the same order. A penalty's weight counts against a word, and a reward's for it.

    >>> from phonology import parse
    >>> grammar = Grammar([parse("*C]σ"), parse("*[σ V")], np.array([2.0, 0.5]))
    >>> grammar.harmony(["pa", "pat", "at"]).tolist()
    [0.0, -2.0, -2.5]
    """

    trees: list[Tree]
    weights: NDArray[np.float64]

    def marks(self, words: WordsOrCorpus) -> NDArray[np.int8]:
        """How often each constraint (a row) matches each word (a column)."""
        return count([tree.genome for tree in self.trees], self._laid_out(words))

    def harmony(self, words: WordsOrCorpus) -> NDArray[np.float64]:
        """Σ ±weight · marks for each word. Higher is better."""
        if (needed := len(self.trees)) != len(self.weights):
            raise InputError(f"Give a weight for each tree: {needed}, not {len(self.weights)}.")
        corpus = self._laid_out(words)
        total = np.zeros(len(corpus.block))
        signed = np.array([tree.sign for tree in self.trees]) * self.weights
        step = 1 + _MOST_MARKS // max(len(total), 1)
        for first in range(0, len(signed), step):
            genomes = [tree.genome for tree in self.trees[first : first + step]]
            _add_weighted(count(genomes, corpus), signed[first : first + step], total)
        return total

    def heaviest_first(self) -> "Grammar":
        """The same grammar in order of weight. Ties keep their order."""
        order = np.argsort(-np.asarray(self.weights), kind="stable")
        return Grammar([self.trees[at] for at in order], np.asarray(self.weights)[order])

    def _laid_out(self, words: WordsOrCorpus) -> Corpus:
        if isinstance(words, Corpus):
            return words
        listed = listed_words(words)
        if not self.trees:  # there is no chart to read them by, and only their number matters
            listed = ["a" for _ in listed]
        chart = shared_chart(self.trees)
        return lay_out([read_word(w, chart) for w in listed], chart)


@kernel
def _add_weighted(
    marks: NDArray[np.int8], weights: NDArray[np.float64], total: NDArray[np.float64]
) -> None:
    """Unlike a matrix product, this adds in the same order on every machine."""
    for tree, weight in enumerate(weights):
        for word in range(len(total)):
            total[word] += weight * marks[tree, word]
