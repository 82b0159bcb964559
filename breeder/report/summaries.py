"""The plain text of a summary as paragraphs, lists and tables, whatever command wrote it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wcwidth import wcswidth

from breeder.grid import NEEDS_TIPA, Grid, latex_row, tabular

_CELL = re.compile(r"\S+(?: \S+)*")
_WRAP = re.compile(r"(?<=.{80})(?<!\.)\n")  # a break that only the width of a terminal called for
_NUMBER = re.compile(r"(-?\d[\d,]*\.?\d*(e[-+]\d+)?)?")


class Block(NamedTuple):
    """`kind` is "heading", "text", "list", "table" or, for other aligned text, "verbatim"."""

    kind: str
    text: str  # above a list or a table, its title
    items: tuple[str, ...] = ()
    grid: Grid | None = None
    latex: str = ""


def blocks(summary: str) -> Iterator[Block]:
    r"""A paragraph is a table from its first line that has two spaces between words.

    >>> [table] = blocks("Weights:\nconstraint  weight\nNo coda       1.50")
    >>> table.text, table.grid.rows
    ('Weights', [['constraint', 'weight'], ['No coda', '1.50']])
    """
    # A line that ends in a colon is the title of what follows it.
    for paragraph in re.split(r"\n\n+", summary.replace(":\n\n", ":\n").strip("\n")):
        title, *items = re.split(r"\n- ", paragraph)
        lines = paragraph.splitlines()
        aligned = [at for at, line in enumerate(lines) if len(_CELL.findall(line)) > 1]
        if re.fullmatch("[A-Z]{4,}", paragraph):
            yield Block("heading", paragraph.capitalize())
        elif items:
            yield Block("list", title.rstrip(":"), tuple(" ".join(each.split()) for each in items))
        elif not aligned:
            is_indented = "\n  " in paragraph
            yield Block("verbatim", paragraph) if is_indented else _text(paragraph)
        elif grid := _grid(lines[aligned[0] : aligned[-1] + 1]):
            yield table(" ".join(lines[: aligned[0]]).rstrip(":"), grid)
            if below := lines[aligned[-1] + 1 :]:
                yield _text("\n".join(below))
        else:
            yield Block("verbatim", paragraph)


def _text(paragraph: str) -> Block:
    return Block("text", _WRAP.sub(" ", paragraph))


def table(title: str, grid: Grid) -> Block:
    """A tableau has its weights in the second row."""
    names, *rows = grid.rows
    if rows[0][0] in ("", "weight"):
        return Block("table", title, grid=grid, latex=NEEDS_TIPA + grid.latex())
    lines = [latex_row(names, "l" * len(names)), r"\hline"] * any(names)
    lines += [latex_row(row, grid.sides) for row in rows]
    return Block("table", title, grid=grid, latex=NEEDS_TIPA + tabular(grid.sides, lines))


def sides_of(rows: list[list[str]]) -> str:
    """An r for each column of numbers, and an l for any other."""
    columns = zip(*rows[1:], strict=True)
    return "".join("r" if all(map(_NUMBER.fullmatch, column)) else "l" for column in columns)


def _grid(lines: list[str]) -> Grid | None:
    """Cells that overlap are in one column. Without headings, the first row is blank."""
    cells = [
        (wcswidth(line[: cell.start()]), wcswidth(line[: cell.end()]), row, cell.group())
        for row, line in enumerate(lines)
        for cell in _CELL.finditer(line)
    ]
    columns: list[list[str]] = []
    edge = -1
    for start, end, row, text in sorted(cells):
        if start > edge:
            columns.append([""] * len(lines))
        if columns[-1][row]:
            return None
        columns[-1][row], edge = text, max(edge, end)
    rows = [list(row) for row in zip(*columns, strict=True)]
    if any(map(_NUMBER.fullmatch, filter(None, rows[0]))):
        rows.insert(0, [""] * len(columns))
    has_figures = any(cell.lstrip("-")[:1].isdigit() for row in rows[1:] for cell in row)
    has_headings = len(rows) > 1 and all(re.fullmatch("[a-z ]+", cell) for cell in rows[0])
    return Grid(rows, sides_of(rows)) if has_figures or has_headings else None
