"""Diagrams in matplotlib."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from phonology.drawing.diagram import Diagram
from phonology.drawing.scene import HEAVY, SMALL, THIN, Scene, compose

FONT_SIZE = 11  # points
_FONTS = ["DejaVu Sans", "DejaVu Serif"]  # they come with matplotlib, and cover IPA between them
_DOTS_PER_INCH, _MOST_DOTS = 200, 16_000


class _Painting(Artist):
    """Sizes a scene's texts and strokes whenever the axes are drawn, so that they always fit."""

    zorder = -1  # before them

    def __init__(self, scene: Scene, axes: Axes) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._scene, self._frame = scene, axes
        colour = mpl.rcParams["text.color"]
        self._strokes = {
            weight: axes.add_collection(LineCollection(strokes, colors=colour), autolim=False)
            for weight, strokes in ((THIN, scene.thin), (HEAVY, scene.heavy))
        }
        style: dict[str, Any] = {"family": [*_FONTS, *mpl.rcParams["font.family"]]}
        style |= {"parse_math": False, "usetex": False, "in_layout": False, "va": "baseline"}
        self._texts = [
            axes.text(
                text.x, text.y, text.text, ha="center" if text.is_centred else "left", **style
            )
            for text in scene.texts
        ]
        self._fit()

    def draw(self, renderer: Any) -> None:
        self._fit()

    def _fit(self) -> None:
        (left, _), (right, _) = self._frame.transData.transform([(0, 0), (1, 0)])
        em = (right - left) * 72 / self._frame.figure.dpi
        for artist, text in zip(self._texts, self._scene.texts, strict=True):
            artist.set_fontsize(em * (SMALL if text.is_small else 1))
        for weight, strokes in self._strokes.items():
            strokes.set_linewidth(em * weight)


def to_axes(diagrams: Sequence[Diagram], axes: Axes | None = None) -> Axes:
    """Paint on the axes, or on a new figure of just the right size."""
    scene = compose(diagrams)
    if axes is None:
        inches = FONT_SIZE / 72
        axes = Figure((scene.width * inches, scene.height * inches)).add_axes((0, 0, 1, 1))
    # In roomy axes the drawing keeps its natural size. In tight ones it shrinks.
    room, em = axes.get_window_extent(), FONT_SIZE * axes.figure.dpi / 72
    spare = max(room.width / em - scene.width, 0) / 2
    axes.set(xlim=(-spare, scene.width + spare), ylim=(max(scene.height, room.height / em), 0))
    axes.set_aspect("equal", anchor="N")
    axes.set_axis_off()
    axes.add_artist(_Painting(scene, axes))
    return axes


def to_image(diagrams: Sequence[Diagram], kind: str) -> bytes:
    """A PDF or PNG file. Equal diagrams give equal files."""
    figure: Any = to_axes(diagrams).figure
    dots = min(_DOTS_PER_INCH, _MOST_DOTS / max(figure.get_size_inches()))
    file = io.BytesIO()
    with mpl.rc_context({"pdf.fonttype": 42}):  # text that can be selected and searched
        undated = {"CreationDate": None} if kind == "pdf" else None
        figure.savefig(file, format=kind, dpi=dots, metadata=undated)
    return file.getvalue()
