"""Tableaux and tables of results for LaTeX."""

from collections.abc import Collection
from typing import Any

from breeder.maxent.reporting import Grid, frame_columns, grids
from breeder.maxent.tableaux import PerConstraint, Tableaux
from breeder.wording import table_cells
from phonology.latex import escape, preamble

_NEEDS = "% Needs \\usepackage{tipa}\n"


def latex_tableaux(
    tableaux: Tableaux,
    weights: PerConstraint,
    *,
    temperature: float = 1.0,
    inputs: Collection[str] = (),
    document: bool = False,
) -> str:
    """A `tabular` for each tableau, with IPA for the `tipa` package; or a document, a page each."""
    tabulars = [_tableau(grid) for grid in grids(tableaux, weights, temperature, inputs)]
    if not document:
        return _NEEDS + "\n\n".join(tabulars)
    pages = "".join(f"\\begin{{tableau}}%\n{each}%\n\\end{{tableau}}\n" for each in tabulars)
    return (
        f"\\documentclass[multi=tableau,border=6pt]{{standalone}}\n{preamble(pages)}\n"
        f"\\newenvironment{{tableau}}{{}}{{}}\n\\begin{{document}}\n{pages}\\end{{document}}\n"
    )


def latex_table(table: Any) -> str:
    """A `tabular` of columns by name, or of a data frame such as `compare_fits` gives."""
    columns = table if isinstance(table, dict) else frame_columns(table)
    (names, *rows), sides = table_cells(columns)
    lines = [_line(names, "l" * len(names)), r"\hline", *(_line(row, sides) for row in rows)]
    return _NEEDS + _tabular(sides, lines)


def _tableau(grid: Grid) -> str:
    names, *others = grid.rows
    lines = [_line(names, "l" * len(names)), *(_line(row, grid.sides) for row in others)]
    lines[2:2] = [r"\hline\hline"]
    if grid.omitted:
        lines.append(rf"\multicolumn{{{len(names)}}}{{|l|}}{{and {grid.omitted:,} less likely}} \\")
    return _tabular("|" + grid.sides.replace("lr", "l||r").replace("r", "c|"), lines)


def _tabular(columns: str, lines: list[str]) -> str:
    body = "\n".join([r"\hline", *lines, r"\hline"])
    return f"\\begin{{tabular}}{{{columns}}}\n{body}\n\\end{{tabular}}"


def _line(cells: list[str], sides: str) -> str:
    """Cells on the left are text, and those on the right numbers."""
    pairs = zip(cells, sides, strict=True)
    texts = (escape(cell) if side == "l" else _number(cell) for cell, side in pairs)
    return " & ".join(texts) + r" \\"


def _number(text: str) -> str:
    digits, _, exponent = text.partition("e")
    return rf"${digits} \times 10^{{{int(exponent)}}}$" if exponent else text.replace("-", "$-$")
