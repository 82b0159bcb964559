"""Tableaux for LaTeX."""

from collections.abc import Collection

from breeder.maxent.reporting import Grid, grids
from breeder.maxent.tableaux import PerConstraint, Tableaux
from phonology.latex import escape, preamble


def latex_tableaux(
    tableaux: Tableaux,
    weights: PerConstraint,
    *,
    temperature: float = 1.0,
    inputs: Collection[str] = (),
    document: bool = False,
) -> str:
    """A `tabular` for each tableau, with IPA for the `tipa` package; or a document, a page each."""
    tabulars = [_tabular(grid) for grid in grids(tableaux, weights, temperature, inputs)]
    if not document:
        return "% Needs \\usepackage{tipa}\n" + "\n\n".join(tabulars)
    pages = "".join(f"\\begin{{tableau}}%\n{each}%\n\\end{{tableau}}\n" for each in tabulars)
    return (
        f"\\documentclass[multi=tableau,border=6pt]{{standalone}}\n{preamble(pages)}\n"
        f"\\newenvironment{{tableau}}{{}}{{}}\n\\begin{{document}}\n{pages}\\end{{document}}\n"
    )


def _tabular(grid: Grid) -> str:
    names, *others = grid.rows
    lines = [_line(names, len(names)), *(_line(row, grid.labels) for row in others)]
    lines[2:2] = [r"\hline\hline"]
    if grid.omitted:
        lines.append(rf"\multicolumn{{{len(names)}}}{{|l|}}{{and {grid.omitted:,} less likely}} \\")
    columns = "l" * grid.labels + "||" + "c|" * (len(names) - grid.labels)
    body = "\n".join([r"\hline", *lines, r"\hline"])
    return f"\\begin{{tabular}}{{|{columns}}}\n{body}\n\\end{{tabular}}"


def _line(cells: list[str], texts: int) -> str:
    """The first cells are text, and the rest numbers."""
    text = [escape(cell) for cell in cells[:texts]]
    return " & ".join(text + [cell.replace("-", "$-$") for cell in cells[texts:]]) + r" \\"
