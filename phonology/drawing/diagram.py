"""Labels on tiers with lines between them, and the one layout behind every medium."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median


@dataclass(eq=False)
class Label:
    """A node's name, or a matrix with a line for each of the features that hang from one node."""

    lines: list[str]
    tier: int
    below: list["Label"] = field(default_factory=list)
    note: str = ""  # a subscript
    shared: "Label | None" = None  # a segment that hangs from another label, and from this one too
    is_matrix: bool = False
    is_head: bool = False
    is_over_head: bool = False  # rather than over the middle of its dependents
    is_linked: bool = True  # gaps, brackets, inputs and tiers stand among dependents, but are none
    left: bool = False
    right: bool = False
    x: float = 0

    def walk(self) -> Iterator["Label"]:
        yield self
        for node in self.below:
            yield from node.walk()

    @property
    def linked(self) -> list["Label"]:
        return [node for node in self.below if node.is_linked]

    @property
    def joined(self) -> list["Label"]:
        """All the labels to which a line leads down from this one."""
        return [*self.linked, self.shared] if self.shared else self.linked

    @property
    def centre(self) -> list["Label"]:
        """The labels over whose middle it stands."""
        heads = [node for node in self.linked if node.is_head and self.is_over_head]
        return heads[:1] or self.linked or self.below


@dataclass
class Diagram:
    """A tree and its caption."""

    top: Label
    caption: str = ""

    def caption_lines(self, width: int) -> list[str]:
        paragraphs = self.caption.splitlines()
        return [
            line for p in paragraphs for line in textwrap.wrap(p, width, break_on_hyphens=False)
        ]


def tiers_of(diagrams: Sequence[Diagram]) -> list[int]:
    """The tiers that any of the diagrams uses, which they all share."""
    return sorted({node.tier for diagram in diagrams for node in diagram.top.walk()})


def shift(top: Label, distance: float) -> None:
    for node in top.walk():
        node.x += distance


def place(
    node: Label,
    reach: Callable[[Label], tuple[float, float]],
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
    columns = [dependent.x for dependent in node.centre]
    node.x = snap(median(columns)) if columns else start + before
    if (overhang := start + before - node.x) > 0:
        shift(node, overhang)
        end += overhang
    return max(end, node.x + after)
