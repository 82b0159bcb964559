"""The names of the familiar constraints that a tree amounts to. textbook.toml lists them."""

import tomllib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from importlib.resources import files
from typing import Literal, NamedTuple

from phonology.describing.classes import sides
from phonology.describing.evidence import Evidence, Words, prepared
from phonology.describing.generality import generalise_alike
from phonology.describing.probes import structure_of_tree
from phonology.describing.simplest import simplify_all
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.trees.notation import write_root
from phonology.trees.parser import parse
from phonology.trees.pruning import renamed
from phonology.trees.tree import Tree
from phonology.trees.view import Node, is_variable, row_of

Scope = Literal["always", "segments", "words"]
Entry = tuple[str, Tree]
_CAVEATS = {"always": "", "segments": " (with these segments)", "words": " (on these words only)"}


class TextbookName(NamedTuple):
    """A familiar constraint, and how far a tree is the same as it.

    Parameters
    ----------
    name
        Such as "NoCoda".
    scope
        "always" if the two are one tree; "segments" if no word made of the segments at hand is
        found to part them; "words" if they agree on the given words but not on others.
    tree
        The familiar constraint.
    """

    name: str
    scope: Scope
    tree: Tree

    def __str__(self) -> str:
        return self.name + _CAVEATS[self.scope]


@lru_cache(maxsize=8)
def textbook_constraints(chart: Chart) -> tuple[Entry, ...]:
    """Each way of writing each familiar constraint that the chart has the features for.

    Parameters
    ----------
    chart
        The features, such as `IPA`.
    """
    geometry, found = chart.geometry, []
    nodes = list(enumerate(geometry.names))[1:]
    fillers = {
        "{F}": [name for bit, name in nodes if (geometry.binary & ~geometry.tone) >> bit & 1],
        "{N}": [name for bit, name in nodes if not geometry.is_binary(bit)],
    }
    listed = tomllib.loads((files("phonology.describing") / "textbook.toml").read_text("utf-8"))
    for name, forms in listed.items():
        slot = "{N}" if "{N}" in name else "{F}"
        for filler in fillers[slot] if slot in name else [""]:
            for form in forms:
                with suppress(InputError):
                    tree = parse(form.replace(slot, filler), chart)
                    found.append((name.replace(slot, filler), tree))
    return tuple(found)


def textbook_names(trees: Iterable[Tree], words: Words) -> list[list[TextbookName]]:
    """For each tree, the familiar constraints that are closest to being the same as it.

    Only names of the widest scope are given. To mark all the words alike earns no name.

    Parameters
    ----------
    trees : list of Tree
        The constraints.
    words : list of str or Word, or Evidence
        They give the segments at hand, and say whether there are feet, tones, morphemes or inputs.

    >>> from phonology import parse
    >>> trees = map(parse, ["*[-son +voice]]σ", "*[-cont +voice]]σ", "*[+voice]#"])
    >>> for names in textbook_names(trees, ["bat", "pad"]):
    ...     print(names[0])
    Final devoicing
    Final devoicing (with these segments)
    Final devoicing (on these words only)
    """
    given = list(trees)
    evidence = prepared(words, given)
    known = textbook_constraints(evidence.chart)

    # The sample narrows the field, so that few familiar constraints meet a whole lexicon.
    sampled = evidence.sample.marks([tree.genome for tree in [*given, *(t for _, t in known)]])
    similar: dict[bytes, list[Entry]] = {}
    for entry, row in zip(known, sampled[len(given) :], strict=True):
        similar.setdefault(row.tobytes(), []).append(entry)
    names = []
    for tree, row in zip(given, sampled, strict=False):
        scope, entries = _widest(tree, similar.get(row.tobytes(), []), evidence)
        forms = dict(reversed(entries))
        names.append([TextbookName(name, scope, forms[name]) for name in dict(entries)])
    return names


def _as_map(tree: Tree) -> list[Entry]:
    """*Map has a member for each pair of classes, so its names are not listed."""
    top, chart = tree.view(), tree.chart
    if len(top.dependents) != 1 or top != Node(top.level, top.dependents):
        return []
    pair = sides(root := top.dependents[0])
    if len(pair) < 2 or root.properties or root.changed or not all(n.features for n in pair):
        return []
    return [(f"*Map({', '.join(write_root(row_of(n, chart), chart) for n in pair)})", tree)]


def _widest(tree: Tree, similar: list[Entry], evidence: Evidence) -> tuple[Scope, list[Entry]]:
    """Of the entries that agree with a tree on the sample, those that agree with it furthest."""
    if tree.sign > 0:
        return "words", []
    plain = renamed(tree.genome, tree.chart.geometry.binary).tobytes()
    if same := [entry for entry in similar if entry[1].genome.tobytes() == plain] or _as_map(tree):
        return "always", same
    marks, *theirs = evidence.marks([tree.genome, *(form.genome for _, form in similar)])
    # Where nothing is footed, *σ is not Parse-σ.
    at_hand = evidence.structure | structure_of_tree(tree)
    agreeing = [
        entry
        for entry, own in zip(similar, theirs, strict=True)
        if (own == marks).all() and structure_of_tree(entry[1]) <= at_hand
    ]
    if not agreeing:
        return "words", []
    is_telling = marks.min() < marks.max()
    if is_telling or len(set(evidence.probes.fingerprint(tree))) > 1:
        fingerprint = evidence.probes.fingerprint
        likely = [entry for entry in agreeing if fingerprint(entry[1]) == fingerprint(tree)]
        if alike := [entry for entry in likely if generalise_alike(tree, entry[1], evidence)]:
            return "segments", alike
    if not is_telling:
        return "words", []
    # Words on which a constraint's variables do nothing are no evidence of agreement or the OCP.
    pruned = simplify_all([form for _, form in agreeing], evidence)
    return "words", [
        entry
        for entry, simplest in zip(agreeing, pruned, strict=True)
        if _has_variables(simplest) == _has_variables(entry[1])
    ]


def _has_variables(tree: Tree) -> bool:
    nodes = [each for node in tree.view().walk() for each in sides(node) or [node]]
    return any(is_variable(value) for n in nodes for value in (n.index, *n.features.values()))
