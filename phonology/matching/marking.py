"""How often, and where, constraints match words."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, product

import numpy as np
from numpy.typing import NDArray

from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.matching.corpus import Corpus, lay_out
from phonology.matching.matcher import fill_marks
from phonology.trees import genome as g
from phonology.trees.parser import parse
from phonology.trees.tree import Tree, shared_chart
from phonology.words import Word, listed_words, read_word

_ANYWHERE = (1 << 64) - 1  # as a pin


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

    Parameters
    ----------
    constraints
        Trees, or text in the notation.
    words
        `Word`s, or their transcriptions.
    chart
        The features in which text is read. By default the trees' own, or else IPA.

    Examples
    --------
    >>> mark_table(["*C]σ", "*[σ V"], ["ak.ta", "pa", "ik.tal"]).tolist()
    [[1, 0, 2], [1, 0, 1]]
    """
    given = [constraints] if isinstance(constraints, str | Tree) else list(constraints)
    chart = chart or next((tree.chart for tree in given if isinstance(tree, Tree)), IPA)
    trees = [parse(tree, chart) if isinstance(tree, str) else tree for tree in given]
    chart = shared_chart(trees, chart)
    read = [read_word(word, chart) for word in listed_words(words)]
    return count([tree.genome for tree in trees], lay_out(read, chart)).astype(np.int64)


def marks(constraint: Tree | str, word: Word | str) -> int:
    """How often a constraint matches a word: once for each place where a match can end.

    Parameters
    ----------
    constraint
        A tree, or text in the notation.
    word
        A `Word`, or its transcription.

    Examples
    --------
    >>> marks("*[+cons]", "pat"), marks("*s…ʃ", "sasaʃ")
    (2, 1)
    """
    return int(mark_table([constraint], [word])[0, 0])


def matches(tree: Tree | str, word: Word | str) -> list[list[int]]:
    """For each mark, the positions of the segments in the shortest match that earns it.

    A constituent in which the tree names nothing is listed whole. A deleted segment has no place.

    Parameters
    ----------
    tree, word
        As for `marks`.

    Examples
    --------
    >>> matches(parse("*s…ʃ"), "sasaʃ")
    [[2, 4]]
    """
    tree = parse(tree) if isinstance(tree, str) else tree
    read = read_word(word, tree.chart)
    genome, corpus = tree.genome.copy(), lay_out([read], tree.chart)
    if len(genome) == 1:
        return [list(range(len(read.segments)))] * int(count([genome], corpus)[0, 0])
    outputs = read.aligned(tree.chart)[1]
    everywhere = list(range(len(outputs)))
    # The output segment at each position of the alignment, or else the next.
    places = list(accumulate(map(bool, outputs), initial=0))
    kinds = [*genome[:, g.KIND].tolist(), g.WORD]
    leaves = [
        row
        for row in range(1, len(genome))
        if kinds[row] == g.ROOT or (kinds[row] < g.ROOT and genome[row, g.SPAN] == 1)
    ]
    firsts = [1 << at for at in everywhere] if genome[0, g.FLAGS] & g.PER_PAIR else [_ANYWHERE]
    genome[0, g.FLAGS] &= ~g.PER_PAIR

    def fits(rows: list[int], first: int, last: int, top: int) -> bool:
        """Hold some rows to a stretch of the word, from now on, and try the tree."""
        corpus.pins[rows] = (2 << last) - (1 << first)
        corpus.pins[1] &= top
        return bool(count([genome], corpus)[0, 0])

    def segments(row: int, position: int) -> list[int]:
        if kinds[row] == g.ROOT:
            return [places[position]] if outputs[position] else []
        whole = read.constituents(kinds[row], tree.chart.hierarchy)
        return next(list(each) for each in whole if each.start == places[position])

    found = []
    for end, top in product(everywhere, firsts):
        corpus.pins[:] = _ANYWHERE
        corpus.pins[leaves] = (2 << end) - 1
        if not fits(leaves[-1:], end, end, top):
            continue
        start = next(first for first in range(end, -1, -1) if fits(leaves[:-1], first, end, top))
        covered: list[int] = []
        position = end + 1
        for row in reversed(leaves):
            leftwards = range(position - 1, start - 1, -1)
            position = next(at for at in leftwards if fits([row], at, at, top))
            covered += segments(row, position)
        found.append(sorted(covered))
    return found
