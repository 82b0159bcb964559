"""What a drawing of a tree shows, and where: the one layout behind every medium."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median

from phonology.features.chart import Chart
from phonology.features.geometry import Geometry, bits
from phonology.trees import genome as g
from phonology.trees.packing import value_of
from phonology.trees.symbols import segment_of
from phonology.trees.tree import Tree

WORD_TIER, SYLLABLE_TIER, ROOT_TIER = range(3)  # features follow, by their depth in the geometry

_INDEX = str.maketrans("-123", "≠₁₂₃")


@dataclass
class Node:
    """A label, or a matrix with a line for each of the features that hang from one node."""

    lines: list[str]
    tier: int
    below: list["Node"] = field(default_factory=list)
    is_matrix: bool = False
    is_head: bool = False
    is_linked: bool = True  # a gap and a tier stand among the dependents, but are none
    left: bool = False
    right: bool = False
    x: float = 0

    def walk(self) -> Iterator["Node"]:
        yield self
        for node in self.below:
            yield from node.walk()

    @property
    def linked(self) -> list["Node"]:
        return [node for node in self.below if node.is_linked]


@dataclass
class Diagram:
    """A tree and its caption."""

    top: Node
    caption: str = ""

    def caption_lines(self, width: int) -> list[str]:
        paragraphs = self.caption.splitlines()
        return [
            line for p in paragraphs for line in textwrap.wrap(p, width, break_on_hyphens=False)
        ]


def nodes_of(tree: Tree, expand: bool = False, spelled: Sequence[str] | None = None) -> Node:
    """The top of a tree's diagram. Whole segments are symbols, unless `expand` adds features.

    `spelled` gives the segments of a word, whose edges are too obvious to mark.
    """
    rows, chart = tree.genome.tolist(), tree.chart
    if tree.is_faithfulness:
        return Node([str(tree)], WORD_TIER)
    symbols = iter(spelled or ())

    def prosodic(at: int) -> Node:
        row = rows[at]
        flags = row[g.FLAGS] & ~(g.LEFT | g.RIGHT) if spelled else row[g.FLAGS]
        if row[g.KIND] == g.ROOT:
            node = _root(row, next(symbols, None) or segment_of(row, chart), chart, expand)
        elif row[g.KIND] == g.SYLLABLE:
            stress = "ˈ" * bool(flags & g.HEAD)
            node = Node([f"{stress}σ{_index(row, 0, chart.geometry)}"], SYLLABLE_TIER)
        else:
            sign = "" if spelled else "+" if flags & g.REWARD else "*"
            node = Node([f"{sign}PrWd"], WORD_TIER)
        node.left, node.right = bool(flags & g.LEFT), bool(flags & g.RIGHT)
        node.is_head = bool(flags & g.HEAD)
        for place in g.dependents(rows, at):
            dependent = prosodic(place)
            if rows[place][g.FLAGS] & g.SKIP:
                node.below.append(Node(["…"], dependent.tier, is_linked=False))
            node.below.append(dependent)
        return node

    top = prosodic(0)
    if rows[0][g.PRESENT]:
        features = _features(rows[0], 0, ROOT_TIER + 1, chart.geometry)
        top.below.append(Node(["on tier"], ROOT_TIER, features, is_linked=False))
    return top


def _index(row: list[int], bit: int, geometry: Geometry) -> str:
    return value_of(row, bit, geometry).get("index", "").translate(_INDEX)


def _root(row: list[int], symbol: str | None, chart: Chart, expand: bool) -> Node:
    features = [] if symbol and not expand else _features(row, 0, ROOT_TIER + 1, chart.geometry)
    return Node([(symbol or "Root") + _index(row, 0, chart.geometry)], ROOT_TIER, features)


def _features(row: list[int], parent: int, tier: int, geometry: Geometry) -> list[Node]:
    below = row[g.PRESENT] & geometry.below[parent]
    values = [
        value_of(row, bit, geometry)["value"].replace("-", "−") + geometry.names[bit]
        for bit in bits(below & geometry.binary)
    ]
    nodes = [Node(values, tier, is_matrix=True)] if values else []
    for bit in bits(below & ~geometry.binary):
        label = geometry.names[bit] + _index(row, bit, geometry)
        nodes.append(Node([label], tier, _features(row, bit, tier + 1, geometry)))
    return nodes


def tiers_of(diagrams: Sequence[Diagram]) -> list[int]:
    """The tiers that any of the diagrams uses, which they all share."""
    return sorted({node.tier for diagram in diagrams for node in diagram.top.walk()})


def shift(top: Node, distance: float) -> None:
    for node in top.walk():
        node.x += distance


def place(
    node: Node,
    reach: Callable[[Node], tuple[float, float]],
    gap: float,
    snap: Callable[[float], float] = float,
    start: float = 0,
) -> float:
    """Give each node its `x`, from `start` on, and return where the subtree ends.

    `reach` says how far a label extends to the left and right of its `x`. Sister subtrees get
    columns of their own, so nothing can overlap, however far down a matrix hangs.
    """
    before, after = reach(node)
    end = start - gap
    for dependent in node.below:
        end = place(dependent, reach, gap, snap, end + gap)
    columns = [dependent.x for dependent in node.linked]
    node.x = snap(median(columns)) if columns else start + before
    if (overhang := start + before - node.x) > 0:
        shift(node, overhang)
        end += overhang
    return max(end, node.x + after)
