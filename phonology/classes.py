"""What a tree's Roots stand for: a class of segments, or one segment."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from phonology import genome as g
from phonology.chart import VOWEL, Chart
from phonology.ipa import DIACRITICS, signed
from phonology.notation import write_root
from phonology.tree import Tree

_FEW_NODES = 4  # a bundle this small reads as a class, even if some segment has no more
_NEAREST_LETTERS, _MOST_DIACRITICS = 12, 3
_USUAL_DIACRITICS = "\u0325\u0329\u032f\u0303\u032aʷʲˤˠʰʼ˞ː"  # in the order they are written


class NaturalClass(NamedTuple):
    """One Root of a tree, or its tier, and the segments that it picks out."""

    notation: str
    segments: list[str]
    is_tier: bool = False

    def __str__(self) -> str:
        return f"{'tier ' * self.is_tier}{self.notation} = {{{', '.join(self.segments)}}}"


def natural_classes(tree: Tree, inventory: Iterable[str] | None = None) -> list[NaturalClass]:
    """The class of each Root from left to right, and then of the tier.

    The inventory is the whole chart unless one is given. A Root sees only what is on the tier.

    >>> from phonology import parse
    >>> print(*natural_classes(parse("*[+nas][-voice]"), "ptbdmna"), sep="; ")
    [+nas] = {m, n}; [-voice] = {p, t}
    """
    chart, (top, *rows) = tree.chart, tree.genome.tolist()
    if top[g.KIND] == g.FAITHFULNESS:
        return []
    visible = members(top, chart, list(chart.table if inventory is None else inventory))
    classes = [
        NaturalClass(write_root(tuple(row), chart), members(row, chart, visible))
        for row in rows
        if row[g.KIND] == g.ROOT
    ]
    if top[g.PRESENT]:
        classes.append(NaturalClass(write_root(tuple(top), chart), visible, is_tier=True))
    return classes


def members(row: Sequence[int], chart: Chart, among: Sequence[str]) -> list[str]:
    """The segments that a Root, or a PrWd's tier, can match. A variable takes either value."""
    unvalued = g.variables(list(row)) & chart.geometry.binary
    return [
        symbol
        for symbol in chart.natural_class(row[g.PRESENT] & ~unvalued, row[g.PLUS], among)
        if not unvalued & ~chart.masks(symbol)[0]
        and (not row[g.FLAGS] & g.HEAD or chart.sonority(symbol) == VOWEL)
    ]


def segment_of(row: Sequence[int], chart: Chart) -> str | None:
    """The symbol for a Root that has exactly the features of one segment."""
    if g.variables(list(row)) & ~1 or row[g.PRESENT] <= 1:
        return None
    return _symbol(row[g.PRESENT], row[g.PLUS] & ~1, chart)


@lru_cache(maxsize=8)
def _letters(chart: Chart) -> tuple[dict[tuple[int, int], str], int]:
    """The first symbol for each set of features, and the nodes that all of them have."""
    letters: dict[tuple[int, int], str] = {}
    shared = -1
    for symbol in chart.table:
        letters.setdefault(chart.masks(symbol), symbol)
        shared &= chart.masks(symbol)[0]
    return letters, shared


@lru_cache(maxsize=1 << 12)
def _symbol(present: int, plus: int, chart: Chart) -> str | None:
    letters, shared = _letters(chart)
    if symbol := letters.get((present, plus)):
        if present.bit_count() > _FEW_NODES or chart.natural_class(present, plus) == [symbol]:
            return symbol
        return None
    if shared & ~present:
        return None

    def distance(masks: tuple[int, int]) -> int:
        return (masks[0] ^ present | masks[1] ^ plus).bit_count()

    def is_compatible(mark: str) -> bool:
        needed, needed_plus = chart.hang(signed(DIACRITICS[mark]))
        return not needed & (~present | (needed_plus ^ plus) & chart.geometry.binary)

    nearest = [letters[masks] for masks in sorted(letters, key=distance)[:_NEAREST_LETTERS]]
    nearest.sort(key=len)  # kʷ, not k͡pʷ
    marks = list(filter(is_compatible, _USUAL_DIACRITICS))
    for count in range(1, _MOST_DIACRITICS + 1):
        for letter in nearest:
            for chosen in combinations(marks, count):
                symbol = chart.symbol(letter + "".join(chosen))
                if symbol and chart.masks(symbol) == (present, plus):
                    return symbol
    return None
