"""Whether two constraints are the same, and whether one is more general than another."""

from collections.abc import Iterable

import numpy as np

from phonology.describing.evidence import Words, prepared
from phonology.trees.tree import Tree
from phonology.words import Word

_FIRST_LOOK = 64  # words, which rule out most rivals


def is_more_general(first: Tree, second: Tree, words: Words) -> bool:
    """Whether the first gives each word at least as many marks as the second, and some word more.

    Parameters
    ----------
    first, second
        The constraints to compare.
    words
        The words at hand, as text or `Word`s, or an `Evidence` that has prepared them.

    Examples
    --------
    >>> from phonology import parse
    >>> is_more_general(parse("*C]σ"), parse("*[-voice]]σ"), ["bat", "pad", "pa"])
    True
    """
    return bool(more_general([first, second], words)[1])


def more_general(trees: Iterable[Tree], words: Words) -> list[list[int]]:
    """For each tree, the places in the list of those that are more general on the words.

    Parameters
    ----------
    trees, words
        Any number of constraints, and words as in `is_more_general`.
    """
    given = list(trees)
    table = prepared(words, given).marks([tree.genome for tree in given])
    totals = table.sum(axis=1)
    found = []
    for marks, total in zip(table, totals, strict=True):
        rivals, marked = np.flatnonzero(totals > total), np.flatnonzero(marks > 0)
        some = marked[:: len(marked) // _FIRST_LOOK + 1]
        rivals = rivals[(table[np.ix_(rivals, some)] >= marks[some]).all(axis=1)]
        is_settled = len(some) == len(marked)
        found.append([at for at in rivals.tolist() if is_settled or (table[at] >= marks).all()])
    return found


def distinguishing_word(first: Tree, second: Tree, words: Words) -> Word | None:
    """A word that the trees mark differently: one of these, or a new one of the same segments.

    Parameters
    ----------
    first, second, words
        As in `is_more_general`.

    Examples
    --------
    >>> from phonology import parse
    >>> trees = parse("*[-voice]]σ"), parse("*[-voice]#")
    >>> word = distinguishing_word(*trees, ["bat", "pad"])
    >>> len(word.syllables())
    2
    """
    evidence = prepared(words, [first, second])
    marks = evidence.marks([first.genome, second.genome])
    if len(places := np.flatnonzero(marks[0] != marks[1])):
        return evidence.words[places[0]]
    return evidence.probes.difference(first, second)


def generalise_alike(first: Tree, second: Tree, words: Words) -> bool:
    """Whether both ban, or both reward, and no word of these segments is found to part them.

    Parameters
    ----------
    first, second, words
        As in `is_more_general`.
    """
    return first.sign == second.sign and distinguishing_word(first, second, words) is None
