"""What a candidate changed in its input: the marks of Max, Dep and Ident."""

from collections.abc import Sequence
from functools import cache

from phonology.features.chart import Chart
from phonology.features.geometry import bits

# Marks are listed as Max, Dep, and then Ident of each node of the geometry in turn.
MAX, DEP, IDENT = 0, 1, 2

Link = tuple[str | None, str | None]


def difference(first: str, second: str, chart: Chart) -> int:
    """The nodes that one segment has and the other lacks, or has with the other value."""
    (present, plus), (other_present, other_plus) = chart.masks(first), chart.masks(second)
    return present ^ other_present | plus ^ other_plus


def align(source: Sequence[str], surface: Sequence[str], chart: Chart) -> tuple[Link, ...]:
    """Pair input with output segments by the fewest edits, and then the fewest changed features.

    >>> from phonology import IPA
    >>> align("bad", "ata", IPA)
    (('b', None), ('a', 'a'), ('d', 't'), (None, 'a'))
    """

    @cache
    def best(i: int, j: int) -> tuple[int, int, tuple[Link, ...]]:
        steps: list[tuple[int, int, Link]] = []
        if i < len(source) and j < len(surface):
            changed = difference(source[i], surface[j], chart).bit_count()
            steps.append((changed > 0, changed, (source[i], surface[j])))
        if i < len(source):
            steps.append((1, 0, (source[i], None)))
        if j < len(surface):
            steps.append((1, 0, (None, surface[j])))
        options = [
            (edits + more_edits, features + more_features, (link, *links))
            for edits, features, link in steps
            for more_edits, more_features, links in [best(i + bool(link[0]), j + bool(link[1]))]
        ]
        return min(options, key=lambda option: option[:2], default=(0, 0, ()))

    return best(0, 0)[2]


def faithfulness_marks(source: Sequence[str], surface: Sequence[str], chart: Chart) -> list[int]:
    """The marks of every faithfulness constraint. Ident of a class node covers all below it."""
    geometry = chart.geometry
    marks = [0] * (IDENT + len(geometry.names))
    if source == surface:
        return marks
    for before, after in align(source, surface, chart):
        if before is None or after is None:
            marks[DEP if before is None else MAX] += 1
            continue
        touched = 0
        for node in bits(difference(before, after, chart)):
            touched |= geometry.path[node]
        for node in bits(touched):
            marks[IDENT + node] += 1
    return marks
