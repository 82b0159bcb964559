"""Whether two constraints are the same, and whether one is more general than another."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from operator import or_

import numpy as np

from phonology import roles as r
from phonology.describing.classes import segments_by_node, sides
from phonology.describing.evidence import Evidence, Words, prepared
from phonology.errors import InputError
from phonology.features.chart import VOWEL, Chart
from phonology.trees.tree import Tree
from phonology.trees.view import is_variable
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
    totals, by_word = table.sum(axis=1), np.ascontiguousarray(table.T)
    found = []
    for marks, total in zip(table, totals, strict=True):
        marked = np.flatnonzero(marks)
        some = marked[:: len(marked) // _FIRST_LOOK + 1]
        rivals = np.flatnonzero((totals > total) & (by_word[some] >= marks[some, None]).all(axis=0))
        if len(some) < len(marked):
            rivals = rivals[(table[rivals] >= marks).all(axis=1)]
        found.append(rivals.tolist())
    return found


def marks_as_often(first: Tree, second: Tree, evidence: Evidence) -> bool:
    """Whether no new word is found that the second tree marks more often than the first."""

    def holds(words: Evidence) -> bool:
        ours, theirs = words.marks([first.genome, second.genome])
        return bool((ours >= theirs).all())

    return holds(evidence.made_up) and holds(evidence.made_for(second))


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
    if given := _marked_differently(first, second, evidence):
        return given[0]
    unreadable = None
    for made_up in _probes(first, second, evidence):
        found = _marked_differently(first, second, made_up)
        for word in sorted(found, key=lambda word: _oddness(word, evidence.chart)):
            for text in _transcriptions(word, evidence.chart):
                with suppress(InputError):
                    typed = Evidence([text], evidence.chart)
                    for read in _marked_differently(first, second, typed):
                        if (read.segments, read.syllables()) == (word.segments, word.syllables()):
                            return read
                unreadable = unreadable or word._replace(text=text)
    return unreadable


def generalise_alike(first: Tree, second: Tree, words: Words) -> bool:
    """Whether both ban, or both reward, and no word of these segments is found to part them.

    Parameters
    ----------
    first, second, words
        As in `is_more_general`.
    """
    evidence = prepared(words, [first, second])
    if first.sign != second.sign or _marked_differently(first, second, evidence):
        return False
    probes = _probes(first, second, evidence)
    return not any(_marked_differently(first, second, made_up) for made_up in probes)


def _marked_differently(first: Tree, second: Tree, evidence: Evidence) -> list[Word]:
    ours, theirs = evidence.marks([first.genome, second.genome])
    return [evidence.words[at] for at in np.flatnonzero(ours != theirs).tolist()]


def _probes(first: Tree, second: Tree, evidence: Evidence) -> Iterator[Evidence]:
    """The new words on which two trees might differ, the cheapest to make first."""
    inventory = evidence.inventory
    if first != second and _extension(first, inventory) != _extension(second, inventory):
        yield evidence.made_up
        yield evidence.made_for(first)
        yield evidence.made_for(second)


def _extension(tree: Tree, inventory: list[str]) -> list[object]:
    """A tree with each class given by its members. Equal ones mark every word alike."""
    top = tree.view()
    classes = segments_by_node(top, tree, inventory)
    return [
        (
            node._replace(dependents=(), input=None, features={}, tier=False),
            len(node.dependents),
            {name: value for name, value in node.features.items() if is_variable(value)},
            tree.is_faithfulness and (bool(node.features), bool(node.input)),
            classes.get(id(node)),
        )
        for above in top.walk()
        for node in sides(above) or [above]
    ]


def _transcriptions(word: Word, chart: Chart) -> Iterator[str]:
    """Ways to write a word, the plainest first. A last dot keeps two vowels in one syllable."""
    for space, end in (("", ""), (" ", ""), (" ", " .")):
        text = word.transcription(space, chart) + end
        if word.source and word.source != word.segments:
            source = Word("", word.source, word.source_roles)
            text = f"{source.transcription(space, chart)} → {text}"
        yield text


def _oddness(word: Word, chart: Chart) -> tuple[int, ...]:
    """Least for a short, plain word whose syllables have an onset and one vowel."""
    is_vowel = [chart.sonority(segment) == VOWEL for segment in word.segments]
    odd = sum(
        2 * (sum(is_vowel[each.start : each.stop]) != 1) + is_vowel[each.start]
        for each in word.syllables()
    )
    extras = reduce(or_, word.roles) & ~(r.STARTS_SYLLABLE | r.IS_NUCLEUS)
    return odd, len(word.segments), extras.bit_count()
