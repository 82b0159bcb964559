"""A tree as nested tuples with plain names in them, and the tree of a word."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from phonology import roles as r
from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart
from phonology.features.geometry import bits
from phonology.trees import genome as g
from phonology.trees.packing import FLAG_NAMES, flags_by_name, property_flags, set_value, value_of
from phonology.words import Word


class Node(NamedTuple):
    """A constituent or a Root of a tree, with all that is below it.

    Parameters
    ----------
    level : str
        A label of the hierarchy, or "Root".
    dependents : tuple of Node
        From left to right.
    left, right, head, skip, reward, per_pair : bool
        As the attributes of a tree's graph. A morpheme's head is the property "root".
    properties : tuple of str
        As they are written in braces.
    features : dict
        Those of a Root, or of the top node's tier, with their values: "+", "-", "α" or "-α". A
        class node has its index, "-" if it must be absent, or "". An implied one is left out.
    tier : bool
        Whether the top node has a tier.
    index : str
        "1" to "3", "-1" to "-3" for "different", or "".
    input : Node, optional
        The Root that this one must come from.
    changed : tuple of str
        The features or class nodes in which it must differ from its input. "Root" is any.

    >>> from phonology import parse
    >>> (syllable,) = parse("*[-voice]]σ{heavy}").view().dependents
    >>> syllable.right, syllable.properties, syllable.dependents[0].features
    (True, ('heavy',), {'voice': '-'})
    """

    level: str
    dependents: tuple["Node", ...] = ()
    left: bool = False
    right: bool = False
    head: bool = False
    skip: bool = False
    properties: tuple[str, ...] = ()
    features: Mapping[str, str] = MappingProxyType({})
    index: str = ""  # type: ignore[assignment]  # the graph's name for it, though tuples have one
    input: "Node | None" = None
    changed: tuple[str, ...] = ()
    tier: bool = False
    reward: bool = False
    per_pair: bool = False

    def walk(self) -> Iterator["Node"]:
        """This node and its dependents at every depth, each before its own."""
        yield self
        for dependent in self.dependents:
            yield from dependent.walk()


def features_of(row: list[int], chart: Chart) -> dict[str, str]:
    """A row's features, and the class nodes that they do not imply."""
    geometry, present = chart.geometry, row[g.PRESENT]
    return {
        geometry.names[bit]: "".join(value_of(row, bit, geometry).values())
        for bit in bits(present & ~1)
        if g.letter(row, bit) or not present & geometry.below[bit]
    }


def view_of(rows: list[list[int]], at: int, chart: Chart) -> Node:
    """The node of one row."""
    row, places = rows[at], g.dependents(rows, at)
    facets = {rows[place][g.KIND]: place for place in places if rows[place][g.KIND] > g.ROOT}
    changed = features_of(rows[facets[g.CHANGE]], chart) or ["Root"] if g.CHANGE in facets else ()
    return Node(
        chart.hierarchy.labels[min(row[g.KIND], g.ROOT)],
        () if facets else tuple(view_of(rows, place, chart) for place in places),
        properties=tuple(g.properties(row)),
        features=features_of(row, chart),
        index=value_of(row, 0, chart.geometry).get("index", ""),
        input=view_of(rows, facets[g.INPUT], chart) if g.INPUT in facets else None,
        changed=tuple(changed),
        tier=not at and bool(row[g.PRESENT]),
        **flags_by_name(row),
    )


def rows_of(node: Node, chart: Chart, kind: int | None = None, depth: int = 0) -> list[list[int]]:
    """The rows of a node, which `packing.checked` has yet to see."""
    kinds, geometry = chart.hierarchy.kinds, chart.geometry
    if node.level not in kinds:
        raise InputError(f"There is no level {node.level!r}. {suggestion(node.level, kinds)}")
    kind = kinds[node.level] if kind is None else kind
    if (kind == g.WORD) != (depth == 0):
        raise InputError(f"The top of a tree, and no other node, is a {chart.hierarchy.labels[0]}.")
    if node.features and g.WORD < kind < g.ROOT:
        raise InputError(f"A {node.level} has properties, and no features.")
    row = g.row(kind, sum(flag for name, flag in FLAG_NAMES.items() if getattr(node, name)))
    row[g.FLAGS] |= property_flags(node.properties, kind, chart)
    row[g.PRESENT] |= node.tier
    for name, value in {**node.features, **({"Root": node.index} if node.index else {})}.items():
        set_value(row, geometry.index(name), value or None, geometry)
    rows = [row]
    for dependent in node.dependents:
        rows += rows_of(dependent, chart, None, depth + 1)
    if node.input:
        rows += rows_of(node.input, chart, g.INPUT, depth + 1)
    if node.changed:
        rows.append(g.row(g.CHANGE))
        for name in node.changed:
            set_value(rows[-1], geometry.index(name), None, geometry)
    row[g.SPAN] = len(rows)
    return rows


def row_of(node: Node, chart: Chart) -> tuple[int, ...]:
    """A Root, or the top node's tier, as `symbols` and `notation.write_root` take it."""
    own = node if node.level == "Root" else Node("Root", features=node.features)
    return tuple(rows_of(own, chart, depth=1)[0])


def is_variable(value: str) -> bool:
    """Whether one of a node's `features` has a Greek letter or an index."""
    return value not in ("", "+", "-")


def rows_of_word(word: Word, chart: Chart) -> list[list[int]]:
    """A word's prosodic tree. Its morphemes need not nest in that, so they are shown on Roots."""
    hierarchy, roles = chart.hierarchy, word.roles
    levels = [kind for kind in hierarchy.by_kind if kind != g.MORPHEME]
    stretches = {kind: word.constituents(kind, hierarchy) for kind in levels}
    is_complex = len(word.morphemes()) > 1
    rows: list[list[int]] = []
    ends: list[tuple[int, int]] = []  # the open rows, and the positions at which they close
    for at, segment in enumerate(word.segments):
        for kind in levels:
            for whole in (each for each in stretches[kind] if each.start == at):
                flags = g.LEFT | g.RIGHT
                if kind != g.WORD and _is_head(word, whole, stretches[kind], kind, chart):
                    flags |= g.HEAD
                if kind == g.SYLLABLE and roles[at] & r.IS_SECONDARY:
                    flags |= g.SECONDARY
                ends.append((len(rows), whole.stop))
                rows.append(g.row(kind, flags))
        flags = g.HEAD * bool(roles[at] & r.IS_NUCLEUS)
        if is_complex:
            flags |= g.AFFIX if roles[at] & r.IS_AFFIX else g.AFFIX << g.NOT
            flags |= g.INITIAL * bool(roles[at] & r.STARTS_MORPHEME)
        rows.append(g.row(g.ROOT, flags))
        rows[-1][g.PRESENT], rows[-1][g.PLUS] = chart.masks(segment)
        for place, stop in ends:
            if stop == at + 1:
                rows[place][g.SPAN] = len(rows) - place
    return rows


def _is_head(word: Word, whole: range, peers: list[range], kind: int, chart: Chart) -> bool:
    rule, roles = chart.hierarchy.by_kind[kind].head, [word.roles[at] for at in whole]
    if rule == "stress":
        return any(role & r.IS_STRESSED for role in roles)
    if rule == "root":
        return not all(role & r.IS_AFFIX for role in roles)
    return whole == peers[0 if rule == "first" else -1]
