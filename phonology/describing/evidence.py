"""A list of words, prepared once so that many trees can be compared on it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from phonology.describing.probes import random_words, words_to_match
from phonology.describing.structure import Structure, structure_of_words
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.matching.corpus import lay_out
from phonology.matching.marking import count
from phonology.trees import genome as g
from phonology.trees.pruning import Rows
from phonology.trees.respelling import Respeller
from phonology.trees.tree import Tree, shared_chart
from phonology.words import Word, listed_words, read_word

SAMPLE_SIZE = 1000


class Evidence:
    """Words on which to compare trees. Functions that take `words` also take one of these.

    Parameters
    ----------
    words : list of str or Word
        Faithfulness needs candidates, as in "bad → bat".
    chart : Chart
        That of the trees.

    >>> Evidence(["pad", "bat"]).inventory
    ['a', 'b', 'd', 'p', 't']
    """

    def __init__(self, words: Iterable[Word | str], chart: Chart = IPA) -> None:
        if isinstance(words, str):
            raise InputError(f"Give a list of words, as in [{words!r}].")
        self.words = [read_word(word, chart) for word in listed_words(words)]
        if not self.words:
            raise InputError("There are no words to compare constraints on.")
        self.chart = chart
        self.corpus = lay_out(self.words, chart)
        self.prunings: dict[Rows, Rows] = {}  # what `simplify` has found, a step for each tree
        self._made_for: dict[Tree, Evidence] = {}

    @cached_property
    def inventory(self) -> list[str]:
        """The segments that occur in the words, or in their inputs."""
        sides = (side for word in self.words for side in (word.segments, word.source or ()))
        return sorted(set(chain.from_iterable(sides)))

    @cached_property
    def structure(self) -> Structure:
        """What the words have beyond segments and syllables."""
        return structure_of_words(self.words, self.inventory, self.chart)

    @cached_property
    def sample(self) -> "Evidence":
        """Some of the words, evenly spread, on which most differences show at little cost."""
        step = len(self.words) // SAMPLE_SIZE
        return Evidence(self.words[::step], self.chart) if step > 1 else self

    @cached_property
    def made_up(self) -> "Evidence":
        """Random words of the same segments, with the same kinds of structure."""
        return Evidence(random_words(self.inventory, self.structure, self.chart), self.chart)

    def made_for(self, tree: Tree) -> "Evidence":
        """Words of the same segments that are built to match a tree, or else the random ones."""
        if tree not in self._made_for:
            words = words_to_match(tree, self.inventory, self.structure)
            self._made_for[tree] = Evidence(words, self.chart) if words else self.made_up
        return self._made_for[tree]

    @cached_property
    def respell(self) -> Respeller:
        """Writes classes of these segments in familiar features."""
        return Respeller(self.chart, self.inventory)

    def marks(self, genomes: Sequence[g.Genome]) -> NDArray[np.int8]:
        """A row of marks for each genome."""
        return count(genomes, self.corpus)

    def same_marks(self, genome: g.Genome, others: Sequence[g.Genome]) -> list[int]:
        """The places of those others that give every word the marks that a genome does."""
        marks = self.sample.marks([genome, *others])
        places = np.flatnonzero((marks[1:] == marks[0]).all(axis=1))
        marks = self.marks([genome, *(others[at] for at in places.tolist())])
        return places[(marks[1:] == marks[0]).all(axis=1)].tolist()


Words = Evidence | Iterable[Word | str]


def prepared(words: Words, trees: Sequence[Tree]) -> Evidence:
    """The words as evidence about some trees, all of which must share their chart."""
    if not isinstance(words, Evidence):
        return Evidence(words, shared_chart(trees))
    shared_chart(trees, words.chart)
    return words
