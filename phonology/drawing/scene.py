"""Diagrams as texts and strokes on a page, for SVG and matplotlib. Lengths are in ems."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from phonology.drawing.diagram import Diagram, Label, place, shift, tiers_of

SMALL = 0.72  # the size of subscripts
THIN, HEAVY = 0.07, 0.22

_TIER, _LINE, _ASCENT, _DESCENT = 3.0, 1.25, 1.05, 0.42
_BETWEEN_NODES, _BETWEEN_TREES, _MARGIN = 0.8, 2.5, 0.4
_ANCHOR, _BRACKET, _BEFORE_NOTE = 0.7, 0.3, 0.1
_NARROWEST_CAPTION, _CAPTION_LETTER = 26, 0.58
_STEEPNESS = 9  # a line drops at least one unit in this many, to keep clear of labels

Point = tuple[float, float]


class Text(NamedTuple):
    x: float
    y: float  # of the baseline, downward
    text: str
    is_centred: bool = True
    is_small: bool = False


class Scene(NamedTuple):
    width: float
    height: float
    texts: list[Text]
    thin: list[list[Point]]
    heavy: list[list[Point]]
    bent: set[Label]  # those whose line from above would cross another label if it were straight


@lru_cache(maxsize=1 << 12)
def text_width(text: str) -> float:
    """About the width in DejaVu Sans, which is wider than the fonts that may stand in for it."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if letter in "mwMW…@%ɯɰɱʍæœɶ" or unicodedata.east_asian_width(letter) in "WF":
        return 1
    if letter in "iljI.,'ˈː ":
        return 0.32
    if letter in "ftr[]()₁₂₃":
        return 0.42
    if letter in "+−≠#&<>=~^" or (letter.isupper() and not letter.isascii()):
        return 0.86
    return 0.73 if letter.isupper() else 0.64


def compose(diagrams: Sequence[Diagram]) -> Scene:
    """The diagrams side by side on shared tiers, with their captions below."""
    widths = [place(diagram.top, _reach, _BETWEEN_NODES) for diagram in diagrams]
    nodes = [node for diagram in diagrams for node in diagram.top.walk()]
    y_of, y = {}, _MARGIN + _ASCENT
    for tier in tiers_of(diagrams):
        y_of[tier] = y
        spans = [abs(below.x - n.x) for n in nodes if n.tier == tier for below in n.joined]
        y += max(_TIER, _ASCENT + _DESCENT + max(spans, default=0) / _STEEPNESS)
    floor = max(y_of[node.tier] + _LINE * (len(node.lines) - 1) for node in nodes)
    scene, start, bottom = Scene(0, 0, [], [], [], set()), _MARGIN, floor
    for diagram, tree_width in zip(diagrams, widths, strict=True):
        caption = diagram.caption_lines(max(int(tree_width / _CAPTION_LETTER), _NARROWEST_CAPTION))
        width = max([tree_width, *map(text_width, caption)])
        shift(diagram.top, start + (width - tree_width) / 2)
        own = list(diagram.top.walk())
        for node in own:
            _add_label(node, y_of[node.tier], scene)
            _add_lines(node, own, y_of, scene)
        for number, line in enumerate(caption):
            scene.texts.append(Text(start + width / 2, floor + 2.2 + number * _LINE, line))
            bottom = max(bottom, scene.texts[-1].y)
        start += width + _BETWEEN_TREES
    return scene._replace(
        width=start - _BETWEEN_TREES + _MARGIN, height=bottom + _DESCENT + _MARGIN
    )


def _half_width(node: Label) -> float:
    return max(map(text_width, node.lines)) / 2 + _BRACKET * node.is_matrix


def _note_width(node: Label) -> float:
    return SMALL * text_width(node.note) + _BEFORE_NOTE * bool(node.note)


def _reach(node: Label) -> tuple[float, float]:
    half = _half_width(node)
    return half + _ANCHOR * node.left, half + _note_width(node) + _ANCHOR * node.right


def _add_label(node: Label, y: float, scene: Scene) -> None:
    x, half = node.x, _half_width(node)
    if not node.is_matrix:
        scene.texts.append(Text(x, y, node.lines[0]))
    elif len(node.lines) == 1:
        scene.texts.append(Text(x, y, f"[{node.lines[0]}]"))
    else:
        for number, line in enumerate(node.lines):
            scene.texts.append(Text(x - half + _BRACKET, y + number * _LINE, line, False))
        top, bottom = y - 0.9, scene.texts[-1].y + 0.35
        for side in (-1, 1):
            edge, tip = x + side * half, x + side * (half - _BRACKET)
            scene.thin.append([(tip, top), (edge, top), (edge, bottom), (tip, bottom)])
    if node.note:
        scene.texts.append(Text(x + half + _BEFORE_NOTE, y + 0.15, node.note, False, True))
    if node.left:
        scene.texts.append(Text(x - half - 0.4, y + 0.15, "L", is_small=True))
    if node.right:
        scene.texts.append(Text(x + half + _note_width(node) + 0.4, y + 0.15, "R", is_small=True))


def _add_lines(node: Label, nodes: list[Label], y_of: dict[int, float], scene: Scene) -> None:
    """A line that must bend does so at the first tier that it passes, and then drops straight."""
    for below in node.joined:
        line = [(node.x, y_of[node.tier] + _DESCENT), (below.x, y_of[below.tier] - _ASCENT)]
        passed = [y for tier, y in y_of.items() if node.tier < tier < below.tier]
        between = [n for n in nodes if node.tier < n.tier < below.tier] if passed else []
        if any(_crosses(line, other, y_of[other.tier]) for other in between):
            line.insert(1, (below.x, passed[0] - _ASCENT))
            scene.bent.add(below)
        (scene.heavy if below.is_head else scene.thin).append(line)


def _crosses(line: list[Point], node: Label, y: float) -> bool:
    """Whether a line meets a label, or passes on the wrong side of it and so meets its lines."""
    (x0, y0), (x1, y1) = line
    before, after = _reach(node)
    heights = y - _ASCENT, y + _DESCENT + _LINE * (len(node.lines) - 1)
    xs = [x1, *(x0 + (x1 - x0) * (height - y0) / (y1 - y0) for height in heights)]
    return min(xs) < node.x + after and max(xs) > node.x - before
