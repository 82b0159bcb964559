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


def literal(text: str) -> str:
    """A user's text, safe from being typeset as mathematics."""
    return text.replace("$", r"\$")


def figure_bytes(figure: Figure, suffix: str) -> bytes:
    """The content of a .png, .pdf or .svg file. Equal figures give equal files."""
    file = io.BytesIO()
    with mpl.rc_context({"svg.hashsalt": "breeder"}):
        figure.savefig(file, format=suffix[1:], dpi=150, metadata=_UNDATED[suffix])
    return file.getvalue()


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write a figure in the format that the name implies."""
    if (suffix := Path(path).suffix.lower()) not in _UNDATED:
        raise InputError(f"{path}: the name must end in .png, .pdf or .svg.")
    write_bytes(path, figure_bytes(figure, suffix))
