"""Correspondence: which segment of its input each segment of an output comes from."""

from collections.abc import Sequence
from functools import cache

from phonology.features.chart import Chart

NONE = -1  # the place of a segment that has no correspondent

# One edit outweighs any number of features, and one feature any number of misplaced segments.
_FEATURE, _EDIT = 1 << 8, 1 << 22
_SWAP = _EDIT + 64 * _FEATURE  # metathesis is rare, so it must save an edit


def difference(first: str, second: str, chart: Chart) -> int:
    """The nodes that one segment has and the other lacks, or has with the other value."""
    (present, plus), (other_present, other_plus) = chart.masks(first), chart.masks(second)
    return present ^ other_present | plus ^ other_plus


def origins_of(
    source: Sequence[str],
    surface: Sequence[str],
    chart: Chart,
    morphemes: tuple[Sequence[int], Sequence[int]] | None = None,
) -> tuple[int, ...]:
    """For each output segment, its place in the input, or NONE if it was inserted.

    The alignment has the fewest edits, and then the fewest changed features. An edit changes,
    deletes or inserts a segment, or swaps two if that saves an edit. `morphemes` numbers the
    morpheme of each segment on either side, and breaks ties.

    >>> from phonology import IPA
    >>> origins_of("bad", "ata", IPA), origins_of("apt", "atp", IPA)
    ((1, 2, -1), (0, 2, 1))
    """
    rows, columns = len(source), len(surface)
    ours, theirs = [chart.masks(s) for s in source], [chart.masks(s) for s in surface]
    if ours == theirs:
        return tuple(range(rows))

    @cache
    def cheapest(i: int, j: int) -> tuple[int, tuple[int, ...]]:
        """The cost and the origins of the rest, from place i of the input and j of the output."""
        if i == rows or j == columns:
            return _EDIT * (rows - i + columns - j), (NONE,) * (columns - j)
        changed = (ours[i][0] ^ theirs[j][0] | ours[i][1] ^ theirs[j][1]).bit_count()
        misplaced = morphemes is not None and morphemes[0][i] != morphemes[1][j]
        # A step has a cost, uses up some input segments, and gives some output ones their origins.
        steps: list[tuple[int, int, tuple[int, ...]]]
        steps = [((_EDIT + _FEATURE * changed if changed else 0) + misplaced, 1, (i,))]
        if changed or misplaced:  # otherwise no step does better than to pair them
            steps += [(_EDIT, 1, ()), (_EDIT, 0, (NONE,))]
            pair = ours[i : i + 2]
            if chart.hierarchy.metathesis and len(pair) == 2 and pair[::-1] == theirs[j : j + 2]:
                steps.append((_SWAP, 2, (i + 1, i)))
        best = None
        for cost, used, origins in steps:
            later_cost, later = cheapest(i + used, j + len(origins))
            if best is None or cost + later_cost < best[0]:
                best = cost + later_cost, origins + later
        assert best
        return best

    origins = cheapest(0, 0)[1]
    cheapest.cache_clear()  # it refers to itself, and so would outlive this call
    return origins


def positions_of(origins: Sequence[int], length: int) -> list[tuple[int, int]]:
    """An alignment as places in the input, of that length, and the output, in the output's order.

    >>> positions_of((1, 2, NONE), 3)
    [(0, -1), (1, 0), (2, 1), (-1, 2)]
    """
    deleted = sorted(set(range(length)).difference(origins), reverse=True)
    positions = []
    for at, origin in enumerate(origins):
        while deleted and deleted[-1] < origin:
            positions.append((deleted.pop(), NONE))
        positions.append((origin, at))
    return positions + [(origin, NONE) for origin in reversed(deleted)]
