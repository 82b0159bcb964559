"""The names of the familiar constraints that a tree amounts to. textbook.toml lists them."""

import tomllib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from importlib.resources import files
from typing import Literal, NamedTuple

from phonology import genome as g
from phonology.chart import Chart
from phonology.errors import InputError
from phonology.evidence import Evidence, Words, prepared
from phonology.generality import generalise_alike
from phonology.parser import parse
from phonology.simplest import renamed
from phonology.tree import Tree

Scope = Literal["always", "segments", "words"]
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
def textbook_constraints(chart: Chart) -> tuple[tuple[str, Tree], ...]:
    """Each way of writing each familiar constraint that the chart has the features for."""
    geometry, found = chart.geometry, []
    nodes = list(enumerate(geometry.names))[1:]
    fillers = {
        "{F}": [name for bit, name in nodes if geometry.is_binary(bit)],
        "{N}": [name for bit, name in nodes if not geometry.is_binary(bit)],
    }
    listed = tomllib.loads((files("phonology") / "textbook.toml").read_text("utf-8"))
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
    # The sample narrows the field, so that few familiar constraints meet a whole lexicon.
    similar: dict[bytes, list[tuple[str, Tree]]] = {}
    for entry, marks in zip(
        known, evidence.sample.marks([t.genome for _, t in known]), strict=True
    ):
        similar.setdefault(marks.tobytes(), []).append(entry)
    return [
        _names(tree, similar.get(marks.tobytes(), []), evidence)
        for tree, marks in zip(given, evidence.sample.marks([t.genome for t in given]), strict=True)
    ]


def _names(tree: Tree, similar: list[tuple[str, Tree]], evidence: Evidence) -> list[TextbookName]:
    def named(scope: Scope, entries: list[tuple[str, Tree]]) -> list[TextbookName]:
        forms = dict(reversed(entries))
        return [TextbookName(name, scope, forms[name]) for name in dict(entries)]

    top = tree.genome[0]
    if not similar or top[g.KIND] == g.FAITHFULNESS or top[g.FLAGS] & g.REWARD:
        return []
    plain = renamed(tree.genome, tree.chart.geometry.binary).tobytes()
    if same := [entry for entry in similar if entry[1].genome.tobytes() == plain]:
        return named("always", same)
    marks = evidence.marks([tree.genome])[0]
    is_telling = marks.min() < marks.max()
    if not is_telling and len(set(evidence.probes.fingerprint(tree))) == 1:
        return []
    if alike := [entry for entry in similar if generalise_alike(tree, entry[1], evidence)]:
        return named("segments", alike)
    if not is_telling:
        return []
    return named("words", [e for e in similar if (evidence.marks([e[1].genome]) == marks).all()])
