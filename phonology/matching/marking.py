"""How often, and where, constraints match words."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.matching.corpus import Corpus, lay_out
from phonology.matching.matcher import fill_marks
from phonology.trees import genome as g
from phonology.trees.parser import parse
from phonology.trees.tree import Tree
from phonology.words import Word, read_word


def count(genomes: Sequence[g.Genome], corpus: Corpus) -> NDArray[np.int8]:
    """The marks of packed trees on a corpus, with a row for each tree."""
    table = np.empty((len(genomes), len(corpus.block)), np.int8)
    if len(genomes):
        fill_marks(np.concatenate(genomes), corpus, table)
    return table


def mark_table(
    constraints: Iterable[Tree | str], words: Iterable[Word | str], chart: Chart | None = None
) -> NDArray[np.int64]:
    """How often each constraint (a row) matches each word (a column).

    Text is read with `chart`, or else with the chart of the trees, or else as IPA.

    >>> mark_table(["*C]σ", "*[σ V"], ["ak.ta", "pa", "ik.tal"]).tolist()
    [[1, 0, 2], [1, 0, 1]]
    """
    given = [constraints] if isinstance(constraints, str | Tree) else list(constraints)
    words = [words] if isinstance(words, str | Word) else words
    chart = chart or next((tree.chart for tree in given if isinstance(tree, Tree)), IPA)
    trees = [parse(tree, chart) if isinstance(tree, str) else tree for tree in given]
    if any(tree.chart != chart for tree in trees):
        raise InputError("The constraints are not all built on the same feature chart.")
    read = [read_word(word, chart) if isinstance(word, str) else word for word in words]
    return count([tree.genome for tree in trees], lay_out(read, chart)).astype(np.int64)


def marks(constraint: Tree | str, word: Word | str) -> int:
    """How often a constraint matches a word: once for each place where a match can end.

    >>> marks("*[+cons]", "pat"), marks("*s…ʃ", "sasaʃ")
    (2, 1)
    """
    return int(mark_table([constraint], [word])[0, 0])


def matches(tree: Tree, word: Word | str) -> list[list[int]]:
    """For each mark, the positions of the segments in the shortest match that earns it.

    A syllable in which the tree names no Root is listed whole. So is a word.

    >>> matches(parse("*s…ʃ"), "sasaʃ")
    [[2, 4]]
    """
    read = read_word(word, tree.chart) if isinstance(word, str) else word
    genome, corpus = tree.genome, lay_out([read], tree.chart)
    everywhere = list(range(len(read.segments)))
    if len(genome) == 1:
        return [everywhere] * int(count([genome], corpus)[0, 0])
    syllables = {syllable.start: list(syllable) for syllable in read.syllables()}
    leaves = [row for row in range(1, len(genome)) if genome[row, g.SPAN] == 1]

    def fits(rows: list[int], first: int, last: int) -> bool:
        """Hold some rows to a stretch of the word, from now on, and try the tree."""
        corpus.pins[rows] = (2 << last) - (1 << first)
        return bool(count([genome], corpus)[0, 0])

    found = []
    for end in everywhere:
        corpus.pins[leaves] = (2 << end) - 1
        if not fits(leaves[-1:], end, end):
            continue
        leftwards = range(end, -1, -1)
        start = next(first for first in leftwards if fits(leaves[:-1], first, end))
        covered: list[int] = []
        position = end + 1
        for row in reversed(leaves):
            position = next(at for at in range(position - 1, start - 1, -1) if fits([row], at, at))
            covered += [position] if genome[row, g.KIND] == g.ROOT else syllables[position]
        found.append(sorted(covered))
    return found
