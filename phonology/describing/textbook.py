"""The names of the familiar constraints that a tree amounts to. textbook.toml lists them."""

import tomllib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal, NamedTuple

from phonology.describing.evidence import Evidence, Words, prepared
from phonology.describing.generality import generalise_alike
from phonology.describing.simplest import renamed, simplify_all
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.trees import genome as g
from phonology.trees.parser import parse
from phonology.trees.tree import Tree

Scope = Literal["always", "segments", "words"]
Entry = tuple[str, Tree]
_CAVEATS = {"always": "", "segments": " (with these segments)", "words": " (on these words only)"}


class TextbookName(NamedTuple):
    """A familiar constraint, and how far a tree is the same as it.

    The scope is "always" if the two are one tree; "segments" if no word made of the segments at
    hand is found to part them; and "words" if they agree on the given words but not on others.
    """

    name: str
    scope: Scope
    tree: Tree

    def __str__(self) -> str:
        return self.name + _CAVEATS[self.scope]


@lru_cache(maxsize=8)
def textbook_constraints(chart: Chart) -> tuple[Entry, ...]:
    """Each way of writing each familiar constraint that the chart has the features for."""
    geometry, found = chart.geometry, []
    nodes = list(enumerate(geometry.names))[1:]
    fillers = {
        "{F}": [name for bit, name in nodes if geometry.is_binary(bit)],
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

    @cache
    def marks(tree: Tree) -> bytes:
        return evidence.marks([tree.genome]).tobytes()

    # The sample narrows the field, so that few familiar constraints meet a whole lexicon.
    sampled = evidence.sample.marks([tree.genome for tree in [*given, *(t for _, t in known)]])
    similar: dict[bytes, list[Entry]] = {}
    for entry, row in zip(known, sampled[len(given) :], strict=True):
        similar.setdefault(row.tobytes(), []).append(entry)
    names = []
    for tree, row in zip(given, sampled, strict=False):
        agreeing = [e for e in similar.get(row.tobytes(), []) if marks(e[1]) == marks(tree)]
        scope, entries = _widest(tree, agreeing, evidence)
        forms = dict(reversed(entries))
        names.append([TextbookName(name, scope, forms[name]) for name in dict(entries)])
    return names


def _widest(tree: Tree, agreeing: list[Entry], evidence: Evidence) -> tuple[Scope, list[Entry]]:
    """Of the entries that agree with a tree on the words, those that agree with it furthest."""
    genome = tree.genome
    if not agreeing or g.is_faithfulness(genome) or genome[0, g.FLAGS] & g.REWARD:
        return "words", []
    plain = renamed(genome, tree.chart.geometry.binary).tobytes()
    if same := [entry for entry in agreeing if entry[1].genome.tobytes() == plain]:
        return "always", same
    marks = evidence.marks([genome])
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
    return bool(tree.genome[:, g.LETTER :].any())
