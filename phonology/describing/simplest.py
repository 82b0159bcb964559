"""A tree without its neutral junk, and the distinct hypotheses among many trees."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from phonology.describing.evidence import Evidence, Words, prepared
from phonology.describing.generality import generalise_alike
from phonology.matching.matcher import fill_marks
from phonology.trees import genome as g
from phonology.trees.pruning import Rows, prunings, renamed
from phonology.trees.tree import Tree

_TREES_AT_ONCE = 20_000_000  # divided by the number of words, which bounds the tables of marks
_MOST_REMEMBERED = 200_000


class Variant(NamedTuple):
    """A simplest form, and the places in a list of the trees that come down to it.

    Parameters
    ----------
    tree
        The simplest form.
    members
        The places of its trees in the list that `variants` was given.
    """

    tree: Tree
    members: list[int]


def simplify(tree: Tree, words: Words) -> Tree:
    """The tree without each node, property, edge, variable and tier that changes no mark.

    Parameters
    ----------
    tree : Tree
        The constraint.
    words : list of str or Word, or Evidence
        Those whose marks must stay the same.

    >>> from phonology import parse
    >>> print(simplify(parse("*V[-son -voice Lar Place]]σ#"), ["bat", "pad", "dap"]))
    *[-voice]]σ
    """
    return simplify_all([tree], words)[0]


def simplify_all(trees: Iterable[Tree], words: Words) -> list[Tree]:
    """`simplify` for each tree, much faster than one at a time.

    Parameters
    ----------
    trees, words
        As in `simplify`.
    """
    given = list(trees)
    evidence = prepared(words, given)
    starts = [tuple(map(tuple, tree.genome.tolist())) for tree in given]
    distinct = list(dict.fromkeys(starts))
    steps = evidence.prunings
    if len(steps) > _MOST_REMEMBERED:
        steps.clear()
    size = max(_TREES_AT_ONCE // len(evidence.words), 1)
    for at in range(0, len(distinct), size):
        _prune(distinct[at : at + size], evidence, steps)
    genomes: dict[Rows, g.Genome] = {}
    simplest = []
    for rows in starts:
        while steps[rows] != rows:
            rows = steps[rows]
        if rows not in genomes:
            genomes[rows] = renamed(np.array(rows, np.int64), evidence.chart.geometry.binary)
        simplest.append(Tree.from_genome(genomes[rows], evidence.chart))
    return simplest


def _marks(trees: list[Rows], evidence: Evidence) -> list[bytes]:
    rows = np.fromiter(chain.from_iterable(chain.from_iterable(trees)), np.int64)
    table = np.empty((len(trees), len(evidence.words)), np.int8)
    fill_marks(rows.reshape(-1, g.COLUMNS), evidence.corpus, table)
    return [marks.tobytes() for marks in table]


def _prune(trees: list[Rows], evidence: Evidence, steps: dict[Rows, Rows]) -> None:
    """Record in `steps` the first harmless pruning of each tree, of that pruning, and so on.

    A tree with none leads to itself. All trees try their next pruning in one call to the matcher,
    and one that reaches a tree already met stops there.
    """
    geometry, sample = evidence.chart.geometry, evidence.sample
    trees = [rows for rows in trees if rows not in steps]
    if not trees:
        return
    steps.update(zip(trees, trees, strict=True))
    live = [
        (rows, prunings(rows, geometry), on_sample, on_all)
        for rows, on_sample, on_all in zip(
            trees, _marks(trees, sample), _marks(trees, evidence), strict=True
        )
    ]
    while live:
        tries = [(state, smaller) for state in live if (smaller := next(state[1], None))]
        live = []
        outcomes = _marks([smaller for _, smaller in tries], sample)
        for (state, smaller), marks in zip(tries, outcomes, strict=True):
            rows, _, on_sample, on_all = state
            if marks != on_sample or (
                sample is not evidence and _marks([smaller], evidence) != [on_all]
            ):
                live.append(state)
                continue
            steps[rows] = smaller
            if smaller not in steps:
                steps[smaller] = smaller
                live.append((smaller, prunings(smaller, geometry), on_sample, on_all))


def variants(trees: Iterable[Tree], words: Words) -> list[Variant]:
    """The trees in groups that would generalise differently, the largest group first.

    Trees share a group if their simplest forms mark any word of these segments alike.

    Parameters
    ----------
    trees, words
        As in `simplify`.

    >>> from phonology import parse
    >>> trees = map(parse, ["*[-voice]]σ", "*[σ[-son +voice]", "*V[-son -voice]]σ"])
    >>> for tree, members in variants(trees, ["bat", "pad", "dap", "tab"]):
    ...     print(tree, members)
    *[-voice]]σ [0, 2]
    *[σ[+voice] [1]
    """
    given = list(trees)
    evidence = prepared(words, given)
    places: dict[Tree, list[int]] = {}
    for at, form in enumerate(simplify_all(given, evidence)):
        places.setdefault(form, []).append(at)
    similar: dict[bytes, list[Variant]] = {}
    for form in sorted(places, key=lambda t: (t.complexity, -len(places[t]), str(t))):
        groups = similar.setdefault(evidence.made_up.marks([form.genome]).tobytes(), [])
        group = next((v for v in groups if generalise_alike(v.tree, form, evidence)), None)
        if group is None:
            groups.append(group := Variant(form, []))
        group.members.extend(places[form])
        group.members.sort()
    found = [group for groups in similar.values() for group in groups]
    return sorted(found, key=lambda group: (-len(group.members), group.members[0]))
