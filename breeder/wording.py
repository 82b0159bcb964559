"""Numbers, lists and tables as text for a terminal."""

import math
import numbers
from collections.abc import Iterable, Sequence
from itertools import zip_longest


def counted(number: float, noun: str) -> str:
    """A number with its noun.

    >>> counted(1703, "tableau"), counted(1, "start")
    ('1,703 tableaux', '1 start')
    """
    ending = "" if number == 1 else "x" if noun == "tableau" else "s"
    return f"{number:,.15g} {noun}{ending}"


def listed(names: Iterable[str]) -> str:
    """One or more names as a phrase.

    >>> listed(["Max", "Dep", "Onset"])
    'Max, Dep and Onset'
    """
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def in_slashes(text: str) -> str:
    """An input, whether or not it was typed so.

    >>> in_slashes("pad"), in_slashes("/pad/")
    ('/pad/', '/pad/')
    """
    return f"/{text[1:-1] if text[:1] + text[-1:] in ('//', '[]') else text}/"


def aligned(rows: Iterable[Sequence[str]], sides: str) -> str:
    """Cells of one or more lines, in columns. `sides` has an l or an r for each column."""
    from wcwidth import wcswidth  # slow to import, for those who only count

    parted = ([cell.strip().split("\n") for cell in row] for row in rows)
    lines = [line for row in parted for line in zip_longest(*row, fillvalue="")]
    columns = []
    for cells, side in zip(zip(*lines, strict=True), sides, strict=True):
        widths = [len(cell) if cell.isascii() else wcswidth(cell) for cell in cells]
        widest = max(widths)
        gaps = (" " * (widest - width) for width in widths)
        columns.append([c + g if side == "l" else g + c for c, g in zip(cells, gaps, strict=True)])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def cell_text(value: object, style: str) -> str:
    """A fraction in the given style, anything else as it prints, and nothing if missing."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    is_fraction = isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral)
    return format(value, style) if is_fraction else str(value)


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def with_error(value: float, error: float) -> str:
    """An estimate and its standard error, to the first digit of that, or to the second after a 1.

    >>> with_error(16081.4, 52), with_error(3.27, 0.14)
    ('16,080 ± 50', '3.27 ± 0.14')
    """
    digits = -math.floor(math.log10(error / 2))
    return " ± ".join(f"{round(x, digits):,.{max(digits, 0)}f}" for x in (value, error))
