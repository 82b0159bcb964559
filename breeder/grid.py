"""One tableau laid out in cells, for the terminal or for LaTeX. Every command prints them so."""

from typing import NamedTuple

from breeder.wording import aligned
from phonology.latex import escape

NEEDS_TIPA = "% Needs \\usepackage{tipa}\n"


class Grid(NamedTuple):
    """A row of names and a row of weights, then the candidates. `sides` is as for `aligned`."""

    rows: list[list[str]]
    sides: str
    omitted: int = 0

    def text(self) -> str:
        more = f"\n(and {self.omitted:,} less likely)" * bool(self.omitted)
        return aligned(self.rows, self.sides) + more

    def latex(self) -> str:
        """A `tabular` for a document that loads `tipa`."""
        names, *others = self.rows
        lines = [latex_row(names, "l" * len(names)), *(latex_row(r, self.sides) for r in others)]
        lines[2:2] = [r"\hline\hline"]
        if self.omitted:
            more = f"and {self.omitted:,} less likely"
            lines.append(rf"\multicolumn{{{len(names)}}}{{|l|}}{{{more}}} \\")
        return tabular("|" + self.sides.replace("lr", "l||r").replace("r", "c|"), lines)


def tabular(columns: str, lines: list[str]) -> str:
    body = "\n".join([r"\hline", *lines, r"\hline"])
    return f"\\begin{{tabular}}{{{columns}}}\n{body}\n\\end{{tabular}}"


def latex_row(cells: list[str], sides: str) -> str:
    """Cells on the left are text, and those on the right numbers."""
    pairs = zip(cells, sides, strict=True)
    texts = (escape(cell) if side == "l" else _number(cell) for cell, side in pairs)
    return " & ".join(texts) + r" \\"


def _number(text: str) -> str:
    digits, _, exponent = text.partition("e")
    return rf"${digits} \times 10^{{{int(exponent)}}}$" if exponent else text.replace("-", "$-$")
