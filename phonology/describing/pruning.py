"""Every way to make a tree one step smaller, the largest steps first."""

from collections.abc import Iterator, Sequence

from phonology.features.geometry import Geometry, bits
from phonology.trees import genome as g

Row = tuple[int, ...]
Rows = tuple[Row, ...]

_EDGES = g.LEFT | g.RIGHT


def prunings(rows: Rows, geometry: Geometry) -> Iterator[Rows]:
    """Well-formed trees that each lack some node, flag, variable or tier of this one.

    Where either of two parts could go, the order decides. Whole syllables and Roots go before
    features, features before edges, and the features that the chart lists first go last.
    """
    top = rows[0]
    if top[g.FLAGS] & g.FAITHFUL:
        return
    if top[g.PRESENT]:
        yield _with(rows, 0, without_nodes(top, -1))
    yield from _fewer_dependents(rows, 0)
    for at, row in enumerate(rows):
        if row[g.KIND] == g.SYLLABLE:
            yield from _fewer_dependents(rows, at)
    for at, row in enumerate(rows):
        for smaller in _fewer_features(row, geometry):
            yield _with(rows, at, smaller)
    for at, row in enumerate(rows):
        for bit in bits(row[g.FLAGS] & (_EDGES | g.HEAD | g.SKIP)):
            yield _with(rows, at, _without_flags(row, 1 << bit))
    roots = tuple(row for row in rows if row[g.KIND] == g.ROOT)
    if roots and rows[1][g.KIND] == g.SYLLABLE:
        yield (_set(top, g.SPAN, 1 + len(roots)), *roots)


def _set(row: Row, column: int, value: int) -> Row:
    return (*row[:column], value, *row[column + 1 :])


def _with(rows: Rows, at: int, row: Row) -> Rows:
    return (*rows[:at], row, *rows[at + 1 :])


def _without_flags(row: Row, flags: int) -> Row:
    return _set(row, g.FLAGS, row[g.FLAGS] & ~flags)


def without_nodes(row: Sequence[int], nodes: int) -> Row:
    """A row that lacks some nodes, with their values and variables."""
    return (*row[: g.PRESENT], *[mask & ~nodes for mask in row[g.PRESENT :]])


def _fewer_dependents(rows: Rows, parent: int) -> Iterator[Rows]:
    """Without one dependent. One at an edge is tried first with the anchor that holds it there."""
    at, end = parent + 1, parent + rows[parent][g.SPAN]
    while at < end:
        after = at + rows[at][g.SPAN]
        smaller = [*rows[:at], *rows[after:]]
        for above in {0, parent}:
            smaller[above] = _set(rows[above], g.SPAN, rows[above][g.SPAN] - (after - at))
        is_first, is_last = at == parent + 1, after == end
        if is_first and not is_last:
            smaller[at] = _without_flags(smaller[at], g.SKIP)
        if anchors := rows[parent][g.FLAGS] & (g.LEFT * is_first | g.RIGHT * is_last):
            yield _with(tuple(smaller), parent, _without_flags(smaller[parent], anchors))
        # An empty word or syllable matches nothing, and would hide why this tree matches nothing.
        if anchors != _EDGES or rows[0][g.PRESENT]:
            yield tuple(smaller)
        at = after


def _fewer_features(row: Row, geometry: Geometry) -> Iterator[Row]:
    below = row[g.PRESENT] & ~1
    if below:
        yield without_nodes(row, ~1)
        for bit in bits(below & ~geometry.binary):
            yield without_nodes(row, geometry.subtree[bit])
        for bit in reversed(list(bits(below & geometry.binary))):
            yield without_nodes(row, 1 << bit)
    for bit in bits(g.variables(list(row)) & ~geometry.binary):
        yield _set(without_nodes(row, 1 << bit), g.PRESENT, row[g.PRESENT])
