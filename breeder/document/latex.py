"""Blocks as LaTeX that fits the line, with no package that a minimal TeX lacks."""

import math
import re
import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from breeder.document import blocks
from breeder.document.tableau import Tableau
from phonology.latex import escape, fitted

NEEDS = "% Needs \\usepackage{tipa}, and \\usepackage{graphicx} to fit the line\n"
_WIDEST_CELL = 44  # characters
_LINES_AT_ONCE = 28  # a long table is set in parts, between which the page may break
_SCIENTIFIC = re.compile(r"(-?[\d.]+)e([-+]\d+)")


def as_latex(block: blocks.Block) -> str:
    match block:
        case blocks.Heading(text):
            return rf"\section*{{{_prose(text)}}}"
        case blocks.Paragraph(text) | blocks.Verbatim(text):
            return _prose(text)
        case blocks.Bullets(items, caption):
            listed = "".join(f"\\item\\relax {_prose(item)}\n" for item in items)
            return (
                f"{_prose(caption)}\n\\begin{{itemize}}\n{listed}\\end{{itemize}}" if items else ""
            )
        case blocks.Table():
            return _captioned(block.caption, _table(block))
        case Tableau():
            return _captioned(block.caption, _tableau(block))
        case blocks.Figure(image, caption):
            return _captioned(caption, image.fitted_forest()) if block.is_drawing else ""


def _prose(text: str) -> str:
    """A line may break between the bundles of a constraint, which has few spaces."""
    return "\\par\n".join(map(escape, text.splitlines())).replace("{]}{[}", r"{]}\allowbreak{[}")


def _captioned(caption: str, body: str) -> str:
    return f"\\noindent {_prose(caption)}\\par\\nopagebreak\n{body}" if caption else body


def _tabular(columns: str, lines: Sequence[str]) -> str:
    body = "\n".join([r"\hline", *lines, r"\hline"])
    return fitted(f"\\begin{{tabular}}{{{columns}}}\n{body}\n\\end{{tabular}}")


def _row(cells: Sequence[str], numbers: Sequence[bool]) -> str:
    pairs = zip(cells, numbers, strict=True)
    return " & ".join(_number(c) if is_number else escape(c) for c, is_number in pairs) + r" \\"


def _number(text: str) -> str:
    if parts := _SCIENTIFIC.fullmatch(text):
        return rf"${parts[1]} \times 10^{{{int(parts[2])}}}$"
    return escape(text.replace("-", "−"))


def _wrapped(cells: Sequence[str], numbers: Sequence[bool]) -> list[str]:
    """A row as one or more lines."""
    wrapper = textwrap.TextWrapper(_WIDEST_CELL, break_long_words=False, break_on_hyphens=False)
    pieces = ([part for line in c.splitlines() for part in wrapper.wrap(line)] for c in cells)
    return [_row(line, numbers) for line in zip_longest(*pieces, fillvalue="")]


def _table(table: blocks.Table) -> str:
    numbers = [kind == blocks.NUMBER for kind in table.kinds]
    head = (
        [*_wrapped(table.header, [False for _ in numbers]), r"\hline"] if any(table.header) else []
    )
    lines = [line for row in table.rows for line in _wrapped(row, numbers)]
    count = max(math.ceil(len(lines) / _LINES_AT_ONCE), 1)
    parts = (
        lines[len(lines) * at // count : len(lines) * (at + 1) // count] for at in range(count)
    )
    columns = "".join("r" if is_number else "l" for is_number in numbers)
    return "\n".join(_tabular(columns, head + part) for part in parts if columns)


def _tableau(tableau: Tableau) -> str:
    header, weights, rows, labels, notes = tableau.cells()
    numbers = [at >= labels for at in range(len(header))]
    lines = [_row(header, [False for _ in header]), _row(weights, numbers), r"\hline\hline"]
    lines += [_row(row, numbers) for row in rows]
    columns = ["c" if is_number else "l" for is_number in numbers]
    table = _tabular(f"|{''.join(columns[:labels])}||{'|'.join(columns[labels:])}|", lines)
    if not notes:
        return table
    key = "\\\\\n".join(map(_prose, notes))
    return f"{table}\\nopagebreak\n{{\\footnotesize\\raggedright\\noindent {key}\\par}}\\medskip"
