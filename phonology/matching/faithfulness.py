"""Correspondence: which segment of its input each segment of an output comes from."""

from collections.abc import Sequence

from phonology.features.chart import Chart

NONE = -1  # the place of a segment that has no correspondent

Link = tuple[str | None, str | None]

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
    # The least cost of aligning what is left from each pair of places, and the step to take.
    best = [[(0, 0, 0)] * (columns + 1) for _ in range(rows + 1)]
    for i in range(rows, -1, -1):
        for j in range(columns - (i == rows), -1, -1):
            steps = []
            if i < rows and j < columns:
                changed = (ours[i][0] ^ theirs[j][0] | ours[i][1] ^ theirs[j][1]).bit_count()
                misplaced = morphemes is not None and morphemes[0][i] != morphemes[1][j]
                cost = _EDIT + _FEATURE * changed if changed else 0
                steps.append((cost + misplaced, 1, 1))
            if i < rows:
                steps.append((_EDIT, 1, 0))
            if j < columns:
                steps.append((_EDIT, 0, 1))
            pair = ours[i : i + 2]
            if chart.hierarchy.metathesis and len(pair) == 2 and pair[::-1] == theirs[j : j + 2]:
                steps.append((_SWAP, 2, 2))
            totals = [(cost + best[i + di][j + dj][0], di, dj) for cost, di, dj in steps]
            best[i][j] = min(totals, key=lambda total: total[0])
    origins: list[int] = []
    i = 0
    while len(origins) < columns:
        _, di, dj = best[i][len(origins)]
        origins += reversed(range(i, i + di)) if di == dj else [NONE] * dj
        i += di
    return tuple(origins)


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


def align(source: Sequence[str], surface: Sequence[str], chart: Chart) -> tuple[Link, ...]:
    """The segments that correspond, in the output's order.

    >>> from phonology import IPA
    >>> align("bad", "ata", IPA)
    (('b', None), ('a', 'a'), ('d', 't'), (None, 'a'))
    """
    return tuple(
        (None if i == NONE else source[i], None if j == NONE else surface[j])
        for i, j in positions_of(origins_of(source, surface, chart), len(source))
    )
