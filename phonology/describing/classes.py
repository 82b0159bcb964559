"""The classes of segments that a tree's Roots stand for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from phonology.features import tone
from phonology.features.chart import VOWEL, Chart
from phonology.trees.notation import write_root
from phonology.trees.symbols import members
from phonology.trees.tree import Tree
from phonology.trees.view import Node, row_of


class NaturalClass(NamedTuple):
    """One Root of a tree, or its tier, and the segments that it picks out.

    Parameters
    ----------
    notation
        Its features, as in "[-son +voice]".
    segments
        The segments at hand that have them.
    is_tier
        Whether it is the tier.
    """

    notation: str
    segments: list[str]
    is_tier: bool = False

    def __str__(self) -> str:
        text = f"{self.notation} = {{{', '.join(self.segments)}}}"
        return f"tier {text}" if self.is_tier else text


def natural_classes(tree: Tree, inventory: Iterable[str] | None = None) -> list[NaturalClass]:
    """The class of each Root from left to right, after that of its input, and then of the tier.

    Parameters
    ----------
    tree : Tree
        Its Roots see only what is on its tier. Of faithfulness, only classes with features count.
    inventory : list of str, optional
        By default the whole chart, and for a tree about tone its vowels with the usual accents.

    >>> from phonology import parse
    >>> print(*natural_classes(parse("*[+nas][-voice]"), "ptbdmna"), sep="; ")
    [+nas] = {m, n}; [-voice] = {p, t}
    """
    chart, top = tree.chart, tree.view()
    symbols = list(chart.table if inventory is None else inventory)
    roots = [each for node in top.walk() for each in sides(node)]
    if inventory is None and any(tonal(node, chart) for node in (top, *roots)):
        vowels = [symbol for symbol in symbols if chart.sonority(symbol) == VOWEL]
        symbols += [tone.with_tone(v, accent) for v in vowels for accent in tone.USUAL_ACCENTS]
    segments = segments_by_node(top, tree, symbols)
    listed = [node for node in roots if node.features or not tree.is_faithfulness]
    return [
        NaturalClass(write_root(row_of(node, chart), chart), segments[id(node)], node is top)
        for node in ([*listed, top] if top.tier else listed)
    ]


def distinct_classes(tree: Tree, inventory: Iterable[str]) -> list[NaturalClass]:
    """The `natural_classes`, each once. A Root that takes any segment is left out."""
    found = {str(each): each for each in natural_classes(tree, inventory)}
    return [each for each in found.values() if each.notation != "[]"]


def sides(node: Node) -> list[Node]:
    """A Root after its input, if it names one. A constituent has neither."""
    return [each for each in (node.input, node) if each and each.level == "Root"]


def segments_by_node(top: Node, tree: Tree, inventory: Sequence[str]) -> dict[int, list[str]]:
    """The segments that the tier and each Root of a tree's view can match, by the node's `id`."""
    chart = tree.chart
    visible = members(row_of(top, chart), chart, inventory)
    # An input on the tier may have an output that is off it.
    among = inventory if tree.is_faithfulness else visible
    roots = (each for node in top.walk() for each in sides(node))
    return {id(top): visible} | {id(n): members(row_of(n, chart), chart, among) for n in roots}


def tonal(node: Node, chart: Chart) -> list[str]:
    """Those of a node's features that are of tone."""
    return [name for name in node.features if chart.geometry.tone >> chart.geometry.index(name) & 1]
