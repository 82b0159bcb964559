"""Diagrams in a grid of characters."""

import math
from collections import defaultdict
from collections.abc import Sequence

from wcwidth import wcswidth

from phonology.drawing.diagram import Diagram, Label, place, shift, tiers_of

_BETWEEN_NODES, _BETWEEN_TREES, _NARROWEST_CAPTION = 2, 5, 24
_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_JOINTS = " │││─┘┐┤─└┌├─┴┬┼"  # by the ways in which lines leave a cell

Pieces = list[tuple[int, str]]  # pieces of text, each with its column


def to_text(diagrams: Sequence[Diagram]) -> str:
    """The diagrams side by side, with their captions below."""
    nodes = [node for diagram in diagrams for node in diagram.top.walk()]
    line_of, line = {}, 0
    for tier in tiers_of(diagrams):
        line += any(node.is_head for node in nodes if node.tier == tier)
        line_of[tier], line = line, line + 2
    height = max(line_of[node.tier] + len(node.lines) for node in nodes)
    rows: dict[int, Pieces] = {}
    start = 0
    for diagram in diagrams:
        tree_width = int(place(diagram.top, _reach, _BETWEEN_NODES, math.floor))
        caption = diagram.caption_lines(max(tree_width, _NARROWEST_CAPTION))
        width = max([tree_width, *map(wcswidth, caption)])
        shift(diagram.top, start + (width - tree_width) // 2)
        for node in diagram.top.walk():
            for line, text in enumerate(_label(node), line_of[node.tier]):
                rows.setdefault(line, []).append((int(node.x) - _reach(node)[0], text))
        for (line, column), stroke in _strokes(diagram.top, line_of).items():
            rows.setdefault(line, []).append((column, stroke))
        for line, text in enumerate(caption, height + 1):
            rows.setdefault(line, []).append((start + (width - wcswidth(text)) // 2, text))
        start += width + _BETWEEN_TREES
    return "\n".join(_joined(rows.get(line, [])) for line in range(max(rows) + 1))


def _note(node: Label) -> str:
    return f" {node.note}" if " " in node.note and "{" not in node.note else node.note


def _label(node: Label) -> list[str]:
    if not node.is_matrix:
        left, right = "L " if node.left else "", " R" if node.right else ""
        return [left + node.lines[0] + _note(node) + right]
    width, count = max(map(wcswidth, node.lines)), len(node.lines)
    brackets = ["[]"] if count == 1 else ["⎡⎤", *["⎢⎥"] * (count - 2), "⎣⎦"]
    return [
        pair[0] + line + " " * (width - wcswidth(line)) + pair[1]
        for line, pair in zip(node.lines, brackets, strict=True)
    ]


def _reach(node: Label) -> tuple[int, int]:
    width = wcswidth(_label(node)[0])
    before = 2 * node.left + (width - 2 * node.left - 2 * node.right - len(_note(node))) // 2
    return before, width - before


def _strokes(top: Label, line_of: dict[int, int]) -> dict[tuple[int, int], str]:
    """The character at each line and column. Lines run across just below a label, and then down."""
    ways: defaultdict[tuple[int, int], int] = defaultdict(int)
    heavy = {}
    for node in top.walk():
        across = line_of[node.tier] + 1
        for below in node.joined:
            start, end = int(node.x), int(below.x)
            ways[across, start] |= _UP
            ways[across, end] |= _DOWN
            for column in range(min(start, end), max(start, end)):
                ways[across, column] |= _RIGHT
                ways[across, column + 1] |= _LEFT
            for line in range(across + 1, line_of[below.tier]):
                ways[line, end] |= _UP | _DOWN
                if below.is_head:
                    heavy[line, end] = "┃"
    return {cell: _JOINTS[own] for cell, own in ways.items()} | heavy


def _joined(row: Pieces) -> str:
    line, end = "", 0
    for column, text in sorted(row):
        line += " " * (column - end) + text
        end = column + wcswidth(text)
    return line
