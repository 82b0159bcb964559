"""What words have, and trees ask about, beyond segments and syllables."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain
from operator import or_

from phonology import roles as r
from phonology.describing.classes import tonal
from phonology.features.chart import Chart
from phonology.hierarchy import SYLLABLE, WORD, Level
from phonology.trees.tree import Tree
from phonology.words import Word

# The labels of levels other than the top and the syllable, and any of the four names below.
Structure = frozenset[str]
STRESS, SECONDARY, TONE, INPUT = "any stress", "secondary stress", "any tone", "an input"

_NEEDED_FOR = {
    **dict.fromkeys(("stressed", "unstressed"), STRESS),
    **dict.fromkeys(("footed", "unfooted"), "Ft"),
    **dict.fromkeys(("root", "affix", "initial", "noninitial", "final", "nonfinal"), "Morph"),
    "nonprimary": SECONDARY,
}


def structure_of_words(words: Sequence[Word], inventory: Sequence[str], chart: Chart) -> Structure:
    """What some words have beyond segments and syllables."""
    roles = reduce(or_, set(chain.from_iterable({word.roles for word in words})))
    has = {
        **{level.label: roles & r.starts(kind) for kind, level in _optional_levels(chart)},
        STRESS: roles & r.STRESS,
        SECONDARY: roles & r.IS_SECONDARY,
        TONE: any(chart.masks(symbol)[0] & chart.geometry.tone for symbol in inventory),
        INPUT: any(word.source for word in words),
    }
    return frozenset(name for name in has if has[name])


def structure_of_tree(tree: Tree) -> Structure:
    """What a tree asks about beyond segments and syllables."""
    chart, nodes = tree.chart, list(tree.view().walk())
    optional = {level.label for _, level in _optional_levels(chart)}
    found = {node.level for node in nodes} & optional
    found |= {
        _NEEDED_FOR[name] for node in nodes for name in node.properties if name in _NEEDED_FOR
    }
    has = {
        STRESS: any(node.head and node.level == "Syll" for node in nodes),
        TONE: any(tonal(node, chart) for node in nodes),
        INPUT: tree.is_faithfulness,
    }
    if any({"parsed", "unparsed"} & {*node.properties} for node in nodes):
        found |= optional - {"Morph"}
    return frozenset(found | {name for name in has if has[name]})


def _optional_levels(chart: Chart) -> list[tuple[int, Level]]:
    return [each for each in chart.hierarchy.by_kind.items() if each[0] not in (WORD, SYLLABLE)]
