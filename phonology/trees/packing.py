"""Between a tree's graph and its genome. Packing is where a tree's form is checked."""

from typing import Any

import networkx as nx
import numpy as np

from phonology.errors import InputError
from phonology.features.geometry import Geometry, bits
from phonology.matching.faithfulness import IDENT
from phonology.trees import genome as g

LABELS = {g.WORD: "PrWd", g.SYLLABLE: "Syll", g.ROOT: "Root"}
TIER = "Tier"
_KINDS = {label: kind for kind, label in LABELS.items()}
_FLAGS = {"left": g.LEFT, "right": g.RIGHT, "head": g.HEAD, "skip": g.SKIP, "reward": g.REWARD}
ATTRIBUTES = frozenset({"label", "order", "value", "index", *_FLAGS})  # all that a genome holds
_ALLOWED_FLAGS = {
    g.WORD: g.LEFT | g.RIGHT | g.REWARD,
    g.SYLLABLE: g.LEFT | g.RIGHT | g.HEAD | g.SKIP,
    g.ROOT: g.HEAD | g.SKIP,
}
INDEX_NAMES = [str(index + 1) for index in range(g.INDICES)]


def faithfulness_names(geometry: Geometry) -> list[str]:
    """The faithfulness constraints, in the order of their marks."""
    return ["Max", "Dep"][:IDENT] + [f"Ident({name})" for name in geometry.names]


def unpack(genome: g.Genome, geometry: Geometry, graph: nx.DiGraph) -> None:
    """Fill an empty graph. Nodes are numbered from 0, each before its dependents."""
    rows = genome.tolist()

    def add(parent: int | None, **attributes: Any) -> int:
        node = len(graph)
        if parent is not None:
            attributes["order"] = len(graph.succ[parent])
        graph.add_node(node, **attributes)
        if parent is not None:
            graph.add_edge(parent, node)
        return node

    def add_features(top: int, row: list[int]) -> None:
        placed = {0: top}
        for bit in bits(row[g.PRESENT] & ~1):
            parent = placed[geometry.parent[bit]]
            placed[bit] = add(parent, label=geometry.names[bit], **value_of(row, bit, geometry))

    def add_row(at: int, parent: int | None) -> None:
        row = rows[at]
        flags = {name: True for name, flag in _FLAGS.items() if row[g.FLAGS] & flag}
        node = add(parent, label=LABELS[row[g.KIND]], **flags, **value_of(row, 0, geometry))
        for dependent in g.dependents(rows, at):
            add_row(dependent, node)
        if row[g.KIND] == g.ROOT:
            add_features(node, row)
        elif row[g.KIND] == g.WORD and row[g.PRESENT]:
            add_features(add(node, label=TIER), row)

    if rows[0][g.KIND] == g.FAITHFULNESS:
        add(None, label=faithfulness_names(geometry)[rows[0][g.PRESENT]])
    else:
        add_row(0, None)


def value_of(row: list[int], bit: int, geometry: Geometry) -> dict[str, str]:
    """The `value` of a feature (+, -, α, -α) or the `index` of any other node (1, -1)."""
    number, plus = g.letter(row, bit), row[g.PLUS] >> bit & 1
    sign = "" if plus else "-"
    if not geometry.is_binary(bit):
        return {"index": f"{sign}{number}"} if number else {}
    return {"value": sign + g.GREEK[number - 1] if number else sign or "+"}


def set_value(row: list[int], bit: int, value: str | None, geometry: Geometry) -> None:
    """Add a node of the geometry to a row, with the value or index that `value_of` would give."""
    name, binary = geometry.names[bit], geometry.is_binary(bit)
    row[g.PRESENT] |= geometry.path[bit]
    if value is None and not binary:
        return
    variable = (value or "").removeprefix("-")
    names = list(g.GREEK) if binary else INDEX_NAMES
    if variable in names:
        g.set_letter(row, bit, names.index(variable) + 1)
    elif not binary:
        raise InputError(f"The index of a node is one of {', '.join(names)}, not {value!r}.")
    elif value not in ("+", "-"):
        raise InputError(f"{name} needs a value, as in [+{name}], [-{name}] or [α{name}].")
    row[g.PLUS] |= (not str(value).startswith("-")) << bit


def top_of(graph: nx.DiGraph) -> Any:
    """The one node that depends on nothing."""
    tops = [node for node, parents in graph.pred.items() if not parents]
    if len(tops) != 1:
        raise InputError(f"A tree has one top node, but this graph has {len(tops)}.")
    return tops[0]


def in_order(graph: nx.DiGraph, node: Any) -> list[Any]:
    """A node's dependents by their `order`. Those without one come last, as they were added."""
    return sorted(graph.succ[node], key=lambda below: graph.nodes[below].get("order", np.inf))


def pack(graph: nx.DiGraph, geometry: Geometry) -> g.Genome:
    """The genome of a graph, or an error that says why it is not a well-formed tree."""
    top, nodes = top_of(graph), dict(graph.nodes(data=True))
    rows: list[list[int]] = []
    seen = set()

    def visit(node: Any) -> str:
        if node in seen:
            raise InputError(f"Node {node!r} has two parents, so the graph is not a tree.")
        seen.add(node)
        return str(nodes[node].get("label"))

    def add_features(node: Any, parent: int, row: list[int]) -> None:
        for below in graph.succ[node]:
            label = visit(below)
            bit = geometry.index(label)
            if bit == 0 or geometry.parent[bit] != parent:
                raise InputError(f"{label} cannot hang from {geometry.names[parent]}.")
            if row[g.PRESENT] >> bit & 1:
                raise InputError(f"A Root has {label} twice.")
            attribute = "value" if geometry.is_binary(bit) else "index"
            _refuse_others(nodes[below], attribute)
            set_value(row, bit, _text(nodes[below].get(attribute)), geometry)
            add_features(below, bit, row)

    def add_row(node: Any, kind: int) -> None:
        at = len(rows)
        row = g.row(kind, sum(flag for name, flag in _FLAGS.items() if nodes[node].get(name)))
        rows.append(row)
        _refuse_others(nodes[node], *_FLAGS, "" if kind == g.WORD else "index")
        if kind != g.WORD:
            set_value(row, 0, _text(nodes[node].get("index")), geometry)
        if kind == g.ROOT:
            add_features(node, 0, row)
            return
        for below in in_order(graph, node):
            label = visit(below)
            if label == TIER and kind == g.WORD and not row[g.PRESENT]:
                row[g.PRESENT] = 1
                add_features(below, 0, row)
            elif _KINDS.get(label, g.WORD) > kind:
                add_row(below, _KINDS[label])
            else:
                raise InputError(f"{label} cannot hang from {LABELS[kind]}.")
        row[g.SPAN] = len(rows) - at

    label = visit(top)
    if label == LABELS[g.WORD]:
        add_row(top, g.WORD)
    elif label in (names := faithfulness_names(geometry)):
        rows.append(g.row(g.FAITHFULNESS))
        rows[0][g.PRESENT] = names.index(label)
    else:
        raise InputError(f"The top of a tree is labelled PrWd, not {label}.")
    if len(seen) != len(graph):
        raise InputError("Some nodes of the graph are no part of its tree.")
    return checked(rows, geometry)


def _refuse_others(attributes: dict[str, Any], *allowed: str) -> None:
    """One of our attributes on the wrong kind of node is a slip. Any other is the user's own."""
    for name in attributes.keys() & {"value", "index", *_FLAGS}:
        if attributes[name] and name not in allowed:
            raise InputError(f"{attributes['label']} cannot have the attribute {name!r}.")


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def checked(rows: list[list[int]], geometry: Geometry) -> g.Genome:
    """Rows as a genome, if they obey the rules that hold across nodes."""
    if len(rows) > g.MAX_NODES:
        raise InputError(f"A tree is limited to {g.MAX_NODES - 1} syllables and Roots.")
    if g.variables(rows[0]):
        raise InputError("A tier cannot have variables.")
    indexed: dict[int, str] = {}
    for at, row in enumerate(rows):
        kind = row[g.KIND]
        if stray := row[g.FLAGS] & ~_ALLOWED_FLAGS.get(kind, 0):
            name = next(name for name, flag in _FLAGS.items() if stray & flag)
            raise InputError(f"A {LABELS[kind]} cannot be marked {name}.")
        below = [rows[place] for place in g.dependents(rows, at)]
        kinds = {dependent[g.KIND] for dependent in below}
        if len(kinds) > 1:
            raise InputError("A PrWd has syllables or Roots as its dependents, not both.")
        if below and below[0][g.FLAGS] & g.SKIP:
            raise InputError("A first dependent has nothing to skip from.")
        # Roots directly under the word may each be the nucleus of a syllable.
        if kinds == {kind + 1} and sum(bool(d[g.FLAGS] & g.HEAD) for d in below) > 1:
            raise InputError(f"A {LABELS[kind]} has one head at most.")
        for bit in bits(g.variables(row) & ~geometry.binary):
            name = geometry.names[bit] if bit else LABELS[kind]
            if indexed.setdefault(index := g.letter(row, bit), name) != name:
                raise InputError(f"Index {index} is on both a {indexed[index]} and a {name}.")
    return np.array(rows, dtype=np.int64)
