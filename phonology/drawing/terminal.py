"""Diagrams in a grid of characters."""

import math
from collections.abc import Sequence

from wcwidth import wcswidth

from phonology.drawing.diagram import Diagram, Node, place, shift, tiers_of

_BETWEEN_NODES, _BETWEEN_TREES, _NARROWEST_CAPTION = 2, 5, 24
# By whether a line leaves upward, downward, to the left and to the right.
_JOINTS = {"1100": "│", "0011": "─", "0101": "┌", "0110": "┐", "0111": "┬"}
_JOINTS |= {"1011": "┴", "1111": "┼", "1101": "├", "1110": "┤"}

Row = list[tuple[int, str]]  # pieces of text, each with its column


def to_text(diagrams: Sequence[Diagram]) -> str:
    """The diagrams side by side, with their captions below."""
    nodes = [node for diagram in diagrams for node in diagram.top.walk()]
    line_of, line = {}, 0
    for tier in tiers_of(diagrams):
        line += any(node.is_head for node in nodes if node.tier == tier)
        line_of[tier], line = line, line + 2
    height = max(line_of[node.tier] + len(node.lines) for node in nodes)
    rows: dict[int, Row] = {}
    start = 0
    for diagram in diagrams:
        tree_width = int(place(diagram.top, _reach, _BETWEEN_NODES, math.floor))
        caption = diagram.caption_lines(max(tree_width, _NARROWEST_CAPTION))
        width = max([tree_width, *map(wcswidth, caption)])
        shift(diagram.top, start + (width - tree_width) // 2)
        for node in diagram.top.walk():
            for line, column, text in _pieces(node, line_of):
                rows.setdefault(line, []).append((column, text))
        for line, text in enumerate(caption, height + 1):
            rows.setdefault(line, []).append((start + (width - wcswidth(text)) // 2, text))
        start += width + _BETWEEN_TREES
    return "\n".join(_joined(rows.get(line, [])) for line in range(max(rows) + 1))


def _label(node: Node) -> list[str]:
    if not node.is_matrix:
        return ["L " * node.left + node.lines[0] + " R" * node.right]
    width, count = max(map(wcswidth, node.lines)), len(node.lines)
    brackets = ["[]"] if count == 1 else ["⎡⎤", *["⎢⎥"] * (count - 2), "⎣⎦"]
    return [
        pair[0] + line + " " * (width - wcswidth(line)) + pair[1]
        for line, pair in zip(node.lines, brackets, strict=True)
    ]


def _reach(node: Node) -> tuple[int, int]:
    width = wcswidth(_label(node)[0])
    before = 2 * node.left + (width - 2 * node.left - 2 * node.right) // 2
    return before, width - before


def _pieces(node: Node, line_of: dict[int, int]) -> list[tuple[int, int, str]]:
    """A node's label and the lines to its dependents, each piece with its line and column."""
    line, x = line_of[node.tier], int(node.x)
    pieces = [(at, x - _reach(node)[0], text) for at, text in enumerate(_label(node), line)]
    if columns := [int(dependent.x) for dependent in node.linked]:
        first, last = columns[0], columns[-1]
        ways = ((c == x, c in columns, c > first, c < last) for c in range(first, last + 1))
        pieces.append((line + 1, first, "".join(_JOINTS["%d%d%d%d" % way] for way in ways)))  # noqa: UP031
    for dependent in node.linked:
        stem = "┃" if dependent.is_head else "│"
        pieces += [(at, int(dependent.x), stem) for at in range(line + 2, line_of[dependent.tier])]
    return pieces


def _joined(row: Row) -> str:
    line, end = "", 0
    for column, text in sorted(row):
        line += " " * (column - end) + text
        end = column + wcswidth(text)
    return line
