"""Diagrams as small SVG images, which take the colour of the text around them."""

from collections.abc import Sequence
from html import escape

from phonology.drawing.diagram import Diagram
from phonology.drawing.scene import HEAVY, SMALL, THIN, Point, compose

_EM = 14  # pixels
_FONTS = "DejaVu Sans,Noto Sans,Segoe UI,Lucida Grande,sans-serif"


def to_svg(diagrams: Sequence[Diagram], description: str) -> str:
    """An `<svg>` element that also stands alone as a file. Screen readers say `description`."""
    scene = compose(diagrams)
    width, height = round(scene.width * _EM), round(scene.height * _EM)
    texts = "".join(
        f'<text x="{text.x * _EM:.0f}" y="{text.y * _EM:.0f}"'
        + ("" if text.is_centred else ' text-anchor="start"')
        + (f' font-size="{SMALL * _EM:.0f}"' if text.is_small else "")
        + f">{escape(text.text, quote=False)}</text>"
        for text in scene.texts
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" role="img" aria-label="{escape(description)}"'
        f' font-family="{_FONTS}" font-size="{_EM}" text-anchor="middle" fill="currentColor">'
        f"{_path(scene.thin, THIN)}{_path(scene.heavy, HEAVY)}{texts}</svg>"
    )


def _path(strokes: list[list[Point]], weight: float) -> str:
    if not strokes:
        return ""
    moves = "".join("M" + " ".join(f"{x * _EM:.0f} {y * _EM:.0f}" for x, y in s) for s in strokes)
    return (
        f'<path d="{moves}" fill="none" stroke="currentColor" stroke-width="{weight * _EM:.0f}"/>'
    )
