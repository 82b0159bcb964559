"""Between a tree's graph and its genome. Packing is where a tree's form is checked."""

from collections.abc import Iterable
from typing import Any

import networkx as nx
import numpy as np

from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart
from phonology.features.geometry import Geometry, bits
from phonology.trees import genome as g

TIER = "Tier"
# With a space in them, these can be no feature's name.
FACETS = {g.INPUT: "Input Root", g.CHANGE: "Changed features"}
FLAG_NAMES = {
    "left": g.LEFT,
    "right": g.RIGHT,
    "head": g.HEAD,
    "skip": g.SKIP,
    "reward": g.REWARD,
    "per_pair": g.PER_PAIR,
}
# All that a genome holds.
ATTRIBUTES = frozenset({"label", "order", "value", "index", "properties", *FLAG_NAMES})
_EDGES = g.LEFT | g.RIGHT
# For each kind of node, every flag that it may have.
ALLOWED_FLAGS = [
    sum(g.PROPERTY_NAMES[kind].values()) | g.SKIP * (kind <= g.ROOT) | _EDGES * (kind < g.ROOT)
    for kind in range(g.CHANGE + 1)
]
ALLOWED_FLAGS[g.WORD] = _EDGES | g.REWARD | g.FAITHFUL | g.PER_PAIR
INDEX_NAMES = [str(index + 1) for index in range(g.INDICES)]
_ALIASES = {"main": "primary", "parsed": "footed", "unparsed": "unfooted", "stem": "root"}


def label_of(kind: int, chart: Chart) -> str:
    """What a kind of node is called in a graph."""
    return FACETS.get(kind) or chart.hierarchy.labels[kind]


def property_flags(names: Iterable[str], kind: int, chart: Chart) -> int:
    """The flags for some names of a node's properties."""
    known, flags = g.PROPERTY_NAMES[kind], 0
    for name in names:
        if not (flag := known.get(name) or known.get(_ALIASES.get(name, ""))):
            choices = suggestion(name, known) if known else ""
            raise InputError(f"a {label_of(kind, chart)} has no property {name!r}. {choices}")
        flags |= flag
    return flags


def flags_by_name(row: list[int]) -> dict[str, Any]:
    """Those of `FLAG_NAMES` that a row has. A morpheme's head is among its properties instead."""
    flags = row[g.FLAGS] & ~g.HEAD if row[g.KIND] == g.MORPHEME else row[g.FLAGS]
    return {name: True for name, flag in FLAG_NAMES.items() if flags & flag}


def unpack(genome: g.Genome, chart: Chart, graph: nx.DiGraph) -> None:
    """Fill an empty graph. Nodes are numbered from 0, each before its dependents."""
    rows, geometry = genome.tolist(), chart.geometry

    # Several times as fast as add_node, which nx.freeze may have replaced on a packed tree anyway.
    nodes, below, above = graph._node, graph._succ, graph._pred

    def add(parent: int | None, **attributes: Any) -> int:
        node = len(nodes)
        nodes[node], below[node], above[node] = attributes, {}, {}
        if parent is not None:
            attributes["order"] = len(below[parent])
            below[parent][node] = above[node][parent] = {}
        return node

    def add_features(top: int, row: list[int]) -> None:
        placed = {0: top}
        for bit in bits(row[g.PRESENT] & ~1):
            parent = placed[geometry.parent[bit]]
            placed[bit] = add(parent, label=geometry.names[bit], **value_of(row, bit, geometry))

    def add_row(at: int, parent: int | None) -> None:
        row, kind = rows[at], rows[at][g.KIND]
        marks = flags_by_name(row)
        if names := g.properties(row):
            marks["properties"] = " ".join(names)
        node = add(parent, label=label_of(kind, chart), **marks, **value_of(row, 0, geometry))
        if kind >= g.ROOT:
            add_features(node, row)
        for dependent in g.dependents(rows, at):
            add_row(dependent, node)
        if kind == g.WORD and row[g.PRESENT]:
            add_features(add(node, label=TIER), row)

    add_row(0, None)


def value_of(row: list[int], bit: int, geometry: Geometry) -> dict[str, str]:
    """The `value` of a feature (+, -, α, -α) or the `index` of any other node (1, -1).

    A class node that must be absent has the value -. The features that must change have none.
    """
    if row[g.KIND] == g.CHANGE:
        return {}
    number, plus = g.letter(row, bit), row[g.PLUS] >> bit & 1
    sign = "" if plus else "-"
    if not geometry.is_binary(bit):
        return {"index": f"{sign}{number}"} if number else {"value": "-"} if plus else {}
    return {"value": sign + g.GREEK[number - 1] if number else sign or "+"}


def set_value(row: list[int], bit: int, value: str | None, geometry: Geometry) -> None:
    """Add a node of the geometry to a row, with the value or index that `value_of` would give."""
    name, binary = geometry.names[bit], geometry.is_binary(bit)
    row[g.PRESENT] |= geometry.path[bit]
    if value is None and (not binary or row[g.KIND] == g.CHANGE):
        return
    if row[g.KIND] == g.CHANGE:
        raise InputError(f"As a feature that must change, {name} takes no value.")
    if value == "-" and bit and not binary:
        row[g.PLUS] |= 1 << bit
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


def pack(graph: nx.DiGraph, chart: Chart) -> g.Genome:
    """The genome of a graph, or an error that says why it is not a well-formed tree."""
    top, nodes, geometry = top_of(graph), dict(graph.nodes(data=True)), chart.geometry
    kinds = chart.hierarchy.kinds | {label: kind for kind, label in FACETS.items()}
    rows: list[list[int]] = []
    seen = set()

    def visit(node: Any) -> str:
        if node in seen:
            raise InputError(f"Node {node!r} has two parents, so the graph is not a tree.")
        seen.add(node)
        return str(nodes[node].get("label"))

    def add_features(features: Iterable[Any], parent: int, row: list[int]) -> None:
        for node in features:
            label = visit(node)
            bit = geometry.index(label)
            if bit == 0 or geometry.parent[bit] != parent:
                raise InputError(f"{label} cannot hang from {geometry.names[parent]}.")
            if row[g.PRESENT] >> bit & 1:
                raise InputError(f"A Root has {label} twice.")
            has_value = geometry.is_binary(bit) or nodes[node].get("value") == "-"
            attribute = "value" if has_value else "index"
            _refuse_others(nodes[node], attribute)
            set_value(row, bit, _text(nodes[node].get(attribute)), geometry)
            add_features(graph.succ[node], bit, row)

    def add_row(node: Any, kind: int) -> None:
        at, attributes = len(rows), nodes[node]
        row = g.row(kind, sum(flag for name, flag in FLAG_NAMES.items() if attributes.get(name)))
        row[g.FLAGS] |= property_flags(str(attributes.get("properties", "")).split(), kind, chart)
        rows.append(row)
        _refuse_others(attributes, *FLAG_NAMES, "" if kind == g.WORD else "index")
        if kind != g.WORD:
            set_value(row, 0, _text(attributes.get("index")), geometry)
        dependents = in_order(graph, node)
        if kind >= g.ROOT:
            facets = [each for each in dependents if nodes[each].get("label") in FACETS.values()]
            add_features([each for each in dependents if each not in facets], 0, row)
            dependents = sorted(facets, key=lambda facet: kinds[nodes[facet]["label"]])
        for below in dependents:
            label = visit(below)
            if label == TIER and kind == g.WORD and not row[g.PRESENT]:
                row[g.PRESENT] = 1
                add_features(graph.succ[below], 0, row)
            elif kinds.get(label, g.WORD) > kind:
                add_row(below, kinds[label])
            else:
                raise InputError(f"{label} cannot hang from {label_of(kind, chart)}.")
        row[g.SPAN] = len(rows) - at

    if (label := visit(top)) != label_of(g.WORD, chart):
        raise InputError(f"The top of a tree is labelled {label_of(g.WORD, chart)}, not {label}.")
    add_row(top, g.WORD)
    if len(seen) != len(graph):
        raise InputError("Some nodes of the graph are no part of its tree.")
    return checked(rows, chart)


def _refuse_others(attributes: dict[str, Any], *allowed: str) -> None:
    """One of our attributes on the wrong kind of node is a slip. Any other is the user's own."""
    for name in attributes.keys() & {"value", "index", *FLAG_NAMES}:
        if attributes[name] and name not in allowed:
            raise InputError(f"{attributes['label']} cannot have the attribute {name!r}.")


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def checked(rows: list[list[int]], chart: Chart) -> g.Genome:
    """Rows as a genome, if they obey the rules that hold across nodes."""
    if len(rows) > g.MAX_NODES:
        raise InputError(f"A tree is limited to {g.MAX_NODES - 1} constituents and Roots.")
    if g.variables(rows[0]):
        raise InputError("A tier cannot have variables.")
    geometry = chart.geometry
    indexed: dict[int, str] = {}
    for at, row in enumerate(rows):
        kind, label = row[g.KIND], label_of(row[g.KIND], chart)
        _check_marks(row, label, geometry)
        _check_dependents(kind, [rows[place] for place in g.dependents(rows, at)], chart)
        for bit in bits(g.variables(row) & ~geometry.binary):
            name = geometry.names[bit] if kind >= g.ROOT else label
            if indexed.setdefault(index := g.letter(row, bit), name) != name:
                raise InputError(f"Index {index} is on both a {indexed[index]} and a {name}.")
    genome = np.array(rows, dtype=np.int64)
    genome[0, g.FLAGS] &= ~g.FAITHFUL
    if any(row[g.KIND] > g.ROOT or row[g.FLAGS] & g.OF_THE_INPUT for row in rows):
        genome[0, g.FLAGS] |= g.FAITHFUL
    return genome


def _check_marks(row: list[int], label: str, geometry: Geometry) -> None:
    kind, flags = row[g.KIND], row[g.FLAGS]
    if stray := flags & ~ALLOWED_FLAGS[kind]:
        name = next((name for name, flag in FLAG_NAMES.items() if stray & flag), "with a property")
        raise InputError(f"A {label} cannot be marked {name}.")
    for each in g.PROPERTIES:
        if kind in each.kinds and flags & flags >> g.NOT & each.flag:
            raise InputError(f"A {label} cannot be both {each.name} and {each.opposite}.")
    if kind not in (g.WORD, g.SYLLABLE, g.ROOT, g.INPUT) and g.variables(row):
        raise InputError(f"A {label} cannot have an index. A syllable or a segment can.")
    for bit in bits(g.absent(row, geometry.binary)):
        if row[g.PRESENT] & geometry.below[bit]:
            raise InputError(f"If {geometry.names[bit]} is absent, so is every feature below it.")


def _check_dependents(kind: int, below: list[list[int]], chart: Chart) -> None:
    label, kinds = label_of(kind, chart), [dependent[g.KIND] for dependent in below]
    allowed = FACETS.keys() if kind == g.ROOT else chart.hierarchy.below.get(kind, ())
    for stray in set(kinds).difference(allowed):
        problem = f"{label_of(stray, chart)} cannot hang from {label}."
        if g.MORPHEME in (kind, stray) and kind < g.ROOT:
            problem += " Use {root}, {affix}, {initial} or {final} on a segment."
        raise InputError(problem)
    if kind == g.ROOT and kinds != sorted(set(kinds)):
        raise InputError("A Root has one input, and one list of changed features.")
    if g.ROOT in kinds and len(set(kinds)) > 1:
        raise InputError(f"A {label} has constituents or Roots as its dependents, not both.")
    if below and below[0][g.FLAGS] & g.SKIP:
        raise InputError("A first dependent has nothing to skip from.")
    if kind == g.SYLLABLE and sum(bool(dependent[g.FLAGS] & g.HEAD) for dependent in below) > 1:
        raise InputError(f"A {label} has one head at most.")
