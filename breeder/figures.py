"""The look that all figures share."""

import io
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from phonology.errors import InputError
from phonology.tables import write_bytes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442"]
GREY = "#999999"
_DASHES = ["-", "--", ":", "-."]
_UNDATED: dict[str, Any] = {".png": None, ".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def new_figure(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (7, 4), **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as from `pyplot.subplots` but with no global state."""
    figure = Figure(figsize=size, layout="constrained")
    style: Any = {
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with mpl.rc_context(style):
        return figure, figure.subplots(rows, columns, **options)


def line_style(number: int) -> dict[str, Any]:
    """A colour for each line, and other dashes once those run out. Yellow lines are too faint."""
    dashes, colour = divmod(number, len(PALETTE) - 1)
    return {"color": PALETTE[colour], "linestyle": _DASHES[dashes % len(_DASHES)]}


def literal(text: str, longest: int | None = None) -> str:
    """A user's text, cut to length, and safe from being typeset as mathematics."""
    if longest and len(text) > longest:
        text = text[: longest - 1] + "…"
    return text.replace("$", r"\$")


def figure_bytes(figure: Figure, suffix: str) -> bytes:
    """The content of a .png, .pdf or .svg file. Equal figures give equal files."""
    file = io.BytesIO()
    with mpl.rc_context({"svg.hashsalt": "breeder"}):
        figure.savefig(file, format=suffix[1:], dpi=150, metadata=_UNDATED[suffix])
    return file.getvalue()


def save_figure(figure: Figure, *paths: str | Path) -> None:
    """Write a figure in the format that each name implies."""
    layout = figure.get_layout_engine()
    for path in paths:
        if (suffix := Path(path).suffix.lower()) not in _UNDATED:
            raise InputError(f"{path}: the name must end in .png, .pdf or .svg.")
        write_bytes(path, figure_bytes(figure, suffix))
        figure.set_layout_engine(None)  # it is laid out now, which takes as long as drawing
    figure.set_layout_engine(layout)


def save_copies(figure: Figure, stem: Path) -> None:
    """One copy to look at, one for a paper, and one for the report."""
    save_figure(figure, *map(stem.with_suffix, _UNDATED))
