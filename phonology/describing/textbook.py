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
from phonology.describing.simplest import simplify_all
from phonology.describing.structure import Structure, structure_of_tree
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.trees.genome import Genome, is_faithfulness
from phonology.trees.notation import write_root
from phonology.trees.parser import parse
from phonology.trees.pruning import renamed
from phonology.trees.respelling import feature_cost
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


def textbook_constraints(chart: Chart) -> tuple[Entry, ...]:
    """Each way of writing each familiar constraint that the chart has the features for.

    Parameters
    ----------
    chart
        The features, such as `IPA`.
    """
    return tuple((name, Tree.from_genome(genome, chart)) for name, genome in _listed(chart))


@lru_cache(maxsize=8)
def _listed(chart: Chart) -> list[tuple[str, Genome]]:
    """Genomes, since a tree may be edited, and an equal chart may read words in another way."""
    geometry, found = chart.geometry, []
    nodes = sorted(list(enumerate(geometry.names))[1:], key=lambda node: feature_cost(node[1]))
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
                    found.append((name.replace(slot, filler), tree.genome))
    return found


def usable_constraints(evidence: Evidence) -> list[Tree]:
    """The familiar constraints that ask for no stress, feet, tone or input that the words lack."""
    return [
        Tree.from_genome(g, evidence.chart) for g in _usable(evidence.chart, evidence.structure)
    ]


@lru_cache(maxsize=16)
def _usable(chart: Chart, structure: Structure) -> list[Genome]:
    return [t.genome for _, t in textbook_constraints(chart) if structure_of_tree(t) <= structure]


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
    names = []
    for tree in given:
        scope, entries = _widest(tree, evidence)
        forms = dict(reversed(entries))
        names.append([TextbookName(name, scope, forms[name]) for name in dict(entries)])
    return names


def _widest(tree: Tree, evidence: Evidence) -> tuple[Scope, list[Entry]]:
    """The entries that agree with a tree furthest."""
    plain = Tree.from_genome(renamed(tree.genome, tree.chart.geometry.binary), tree.chart)
    if same := [entry for entry in _with_same_marks(tree, evidence) if entry[1] == plain]:
        return "always", same
    if name := map_name(tree):
        return "always", [(name, tree)]
    likely = attested_entries(tree, evidence.made_up)
    if alike := [entry for entry in likely if generalise_alike(tree, entry[1], evidence)]:
        return "segments", alike
    return "words", attested_entries(tree, evidence)


def attested_entries(tree: Tree, evidence: Evidence) -> list[Entry]:
    """The familiar constraints that give the words this tree's marks, if the words could show them.

    They could not if all get the same marks, or if one of its properties or variables changes no
    mark: where nothing is stressed, *σ{unstressed heavy} is not WSP. Nor could they show any
    context for a tree that needs none.
    """
    marks = evidence.marks([tree.genome])
    entries = _with_same_marks(tree, evidence) if marks.min() < marks.max() else []
    entries = [entry for entry in entries if structure_of_tree(entry[1]) <= evidence.structure]
    if not entries:
        return []
    own, *needed = map(_points, simplify_all([tree, *(form for _, form in entries)], evidence))
    return [
        (name, form)
        for (name, form), points in zip(entries, needed, strict=True)
        if _points(form) <= points and (own or not points)
    ]


def _with_same_marks(tree: Tree, evidence: Evidence) -> list[Entry]:
    if tree.sign > 0:
        return []
    names, genomes = zip(*_listed(evidence.chart), strict=True)
    return [
        (names[at], Tree.from_genome(genomes[at], evidence.chart))
        for at in evidence.same_marks(tree.genome, genomes)
        if is_faithfulness(genomes[at]) == tree.is_faithfulness
    ]


def _points(tree: Tree) -> set[str]:
    """What a constraint is about besides its classes: properties, agreement, or any context."""
    top = tree.view()
    nodes = [each for node in top.walk() for each in sides(node) or [node]]
    points = {name for node in nodes for name in node.properties}
    if any(is_variable(value) for n in nodes for value in (n.index, *n.features.values())):
        points.add("variables")
    if points or len(list(top.walk())) > 2 or top.left or top.right:
        points.add("context")
    return points


def map_name(tree: Tree) -> str:
    """*Map has a member for each pair of classes, so its names are not listed."""
    top, chart = tree.view(), tree.chart
    if len(top.dependents) != 1 or top != Node(top.level, top.dependents):
        return ""
    pair = sides(root := top.dependents[0])
    if len(pair) < 2 or root.properties or root.changed or not all(n.features for n in pair):
        return ""
    return f"*Map({', '.join(write_root(row_of(n, chart), chart) for n in pair)})"
