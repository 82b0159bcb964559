"""What a tree's Roots stand for: a class of segments, or one segment."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from phonology.features.chart import VOWEL, Chart
from phonology.trees import genome as g
from phonology.trees.notation import write_root
from phonology.trees.tree import Tree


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
    if tree.is_faithfulness:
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
