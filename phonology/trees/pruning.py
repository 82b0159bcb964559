"""Every way to make a tree one step smaller, the largest steps first."""

from collections.abc import Iterator, Sequence

import numpy as np

from phonology.features.geometry import Geometry, bits
from phonology.trees import genome as g

Row = tuple[int, ...]
Rows = tuple[Row, ...]

_EDGES = g.LEFT | g.RIGHT
_PRUNABLE = _EDGES | g.SKIP | g.PER_PAIR | g.PROPERTY_FLAGS


def prunings(rows: Rows, geometry: Geometry) -> Iterator[Rows]:
    """Well-formed trees that each lack some node, property, anchor, variable or tier of this one.

    Where either of two parts could go, the order decides. Whole constituents and Roots go before
    features, features before edges and properties, and the chart's first features go last.
    """
    smaller = _prunings(rows, geometry)
    return map(_with_own_kind, smaller) if rows[0][g.FLAGS] & g.FAITHFUL else smaller


def _prunings(rows: Rows, geometry: Geometry) -> Iterator[Rows]:
    if rows[0][g.PRESENT]:
        yield _with(rows, 0, without_nodes(rows[0], -1))
    parents = [at for at, row in enumerate(rows) if row[g.SPAN] > 1]
    for at in parents:
        yield from _fewer_dependents(rows, at)
    for at, row in enumerate(rows):
        for smaller in _fewer_features(row, geometry):
            yield _with(rows, at, smaller)
    for at, row in enumerate(rows):
        for bit in bits(row[g.FLAGS] & _PRUNABLE):
            yield _with(rows, at, _without_flags(row, 1 << bit))
    for at in parents:
        yield from _fewer_levels(rows, at)


def _with_own_kind(rows: Rows) -> Rows:
    """A tree that no longer mentions the input is a markedness constraint."""
    if any(row[g.KIND] > g.ROOT or row[g.FLAGS] & g.OF_THE_INPUT for row in rows):
        return rows
    return _with(rows, 0, _without_flags(rows[0], g.FAITHFUL))


def _set(row: Row, column: int, value: int) -> Row:
    return (*row[:column], value, *row[column + 1 :])


def _with(rows: Rows, at: int, row: Row) -> Rows:
    return (*rows[:at], row, *rows[at + 1 :])


def _without_flags(row: Row, flags: int) -> Row:
    return _set(row, g.FLAGS, row[g.FLAGS] & ~flags)


def without_nodes(row: Sequence[int], nodes: int) -> Row:
    """A row that lacks some nodes, with their values and variables."""
    return (*row[: g.PRESENT], *[mask & ~nodes for mask in row[g.PRESENT :]])


def _replaced(rows: Rows, start: int, end: int, new: Rows = ()) -> Rows:
    """With other rows in place of some whole subtrees."""
    lost = end - start - len(new)
    before = [
        _set(row, g.SPAN, row[g.SPAN] - lost) if at + row[g.SPAN] > start else row
        for at, row in enumerate(rows[:start])
    ]
    return (*before, *new, *rows[end:])


def _fewer_dependents(rows: Rows, parent: int) -> Iterator[Rows]:
    """Without one dependent. One at an edge is tried first with the anchor that holds it there."""
    at, end = parent + 1, parent + rows[parent][g.SPAN]
    while at < end:
        after = at + rows[at][g.SPAN]
        smaller = _replaced(rows, at, after)
        is_first, is_last = at == parent + 1, after == end
        if is_first and not is_last:
            smaller = _with(smaller, at, _without_flags(smaller[at], g.SKIP))
        if anchors := rows[parent][g.FLAGS] & (g.LEFT * is_first | g.RIGHT * is_last):
            yield _with(smaller, parent, _without_flags(smaller[parent], anchors))
        # An empty constituent matches nothing, and would hide why this tree matches nothing.
        if anchors != _EDGES or rows[0][g.PRESENT]:
            yield smaller
        at = after


def _fewer_levels(rows: Rows, at: int) -> Iterator[Rows]:
    """With a node's Roots hung directly from it, or with its dependents in its place."""
    end, first = at + rows[at][g.SPAN], rows[at + 1]
    if first[g.KIND] >= g.ROOT:
        return
    if roots := tuple(row for row in rows[at + 1 : end] if row[g.KIND] >= g.ROOT):
        yield _replaced(rows, at + 1, end, roots)
    if at:
        first = _set(first, g.FLAGS, first[g.FLAGS] | rows[at][g.FLAGS] & g.SKIP)
        yield _replaced(rows, at, end, (first, *rows[at + 2 : end]))


def _fewer_features(row: Row, geometry: Geometry) -> Iterator[Row]:
    below = row[g.PRESENT] & ~1
    if not below and not row[g.LETTER] | row[g.LETTER + 1]:
        return
    variables, is_change = g.variables(list(row)), row[g.KIND] == g.CHANGE
    if below and not is_change:
        yield without_nodes(row, ~1)
    for bit in (*bits(below & ~geometry.binary), *reversed(list(bits(below & geometry.binary)))):
        lost = geometry.subtree[bit]
        # Left behind, the nodes above an absent or changed one would make demands of their own.
        if is_change or lost & row[g.PLUS] & ~geometry.binary & ~variables:
            for above in reversed(list(bits(geometry.path[bit] & ~variables & ~1))):
                lost |= (not below & ~lost & geometry.below[above]) << above
        if not is_change or below & ~lost:  # Ident(Root) is no simpler than Ident(voice)
            yield without_nodes(row, lost)
    for bit in bits(variables & ~geometry.binary):
        yield _set(without_nodes(row, 1 << bit), g.PRESENT, row[g.PRESENT])


def renamed(genome: g.Genome, binary: int) -> g.Genome:
    """The same constraint with its variables in order of appearance: α, then β, and 1, then 2."""
    rows = genome.tolist()
    names: dict[bool, dict[int, tuple[int, bool]]] = {True: {}, False: {}}
    for row in rows:
        for bit in bits(g.variables(row)):
            is_feature = bool(binary >> bit & 1)
            known = names[is_feature]
            first = len(known) + 1, not row[g.PLUS] >> bit & 1
            number, is_inverted = known.setdefault(g.letter(row, bit), first)
            g.set_letter(row, bit, number)
            row[g.PLUS] ^= is_inverted << bit
    return np.array(rows, np.int64)
