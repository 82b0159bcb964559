"""Tableaux for LaTeX."""

from collections.abc import Collection

from breeder.maxent.reporting import Grid, grids
from breeder.maxent.tableaux import PerConstraint, Tableaux

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
    # These would be curled, or joined into dashes.
    | {"'": r"\textquotesingle{}", "`": r"\textasciigrave{}", '"': r"\textquotedbl{}", "-": "-{}"}
)
_PREAMBLE = r"""% Compile with xelatex or lualatex. Each tableau gets a page of its own size.
\documentclass[multi=tableau,border=6pt]{standalone}
\usepackage{fontspec}
\IfFontExistsTF{Charis SIL}{\setmainfont{Charis SIL}}{%
  \IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}}{}}
\newenvironment{tableau}{}{}
\begin{document}
"""


def latex_tableaux(
    tableaux: Tableaux,
    weights: PerConstraint,
    *,
    temperature: float = 1.0,
    inputs: Collection[str] = (),
    document: bool = False,
) -> str:
    """A `tabular` for each tableau, which needs no package; or a whole document of them."""
    tabulars = [_tabular(grid) for grid in grids(tableaux, weights, temperature, inputs)]
    if not document:
        return "\n\n".join(tabulars)
    pages = "".join(f"\\begin{{tableau}}%\n{each}%\n\\end{{tableau}}\n" for each in tabulars)
    return _PREAMBLE + pages + "\\end{document}\n"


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
    """The first cells are text, the rest numbers. Braces keep [ and * from the line break."""
    text = ["{" + cell.translate(_ESCAPES) + "}" for cell in cells[:texts]]
    return " & ".join(text + [cell.replace("-", "$-$") for cell in cells[texts:]]) + r" \\"
