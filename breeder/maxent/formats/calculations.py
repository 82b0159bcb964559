"""Refusing what a spreadsheet has calculated, which would pass for candidates and constraints."""

import re

import numpy as np

from breeder.maxent.formats.sheets import Sheet
from breeder.maxent.tableaux import dense

_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|all|overall|∑):?", re.IGNORECASE)
# The usual steps from weights to a likelihood, as they are headed in a sheet for Excel's Solver.
_STEP = re.compile(
    r"h|harmony|score|penalty|e\^?\(?-?(h|harmony)\)?|exp ?\(.*\)|maxent( (value|score))?|z"
    r"|p\*?|pr|(ln|log) ?\(?p(rob)?\)?|(log.?)?likelihood|ll|error|%|percent(age)?|proportion"
    r"|(pred|predicted|obs|observed|expected)([ _.].*)?",
    re.IGNORECASE,
)


def refuse_calculations(sheet: Sheet) -> None:
    """A name is not enough, since H may be a constraint and sum a word. The numbers must agree."""
    _refuse_total_rows(sheet)
    _refuse_calculated_columns(sheet)


def _refuse_total_rows(sheet: Sheet) -> None:
    for role, labels in sheet.labels.items():
        names = set(filter(_TOTAL.fullmatch, set(labels)))
        for row in (row for row, label in enumerate(labels) if label in names):
            if _is_total(sheet, row):
                raise sheet.error(
                    row,
                    role,
                    f"{labels[row]!r} adds up the rows above it. Delete the row, or move it up if "
                    "it is a candidate.",
                )


def _is_total(sheet: Sheet, row: int) -> bool:
    """Whether a row ends its tableau with that tableau's sum, or the table with the sum of all."""
    size, inputs = len(sheet.frequencies), sheet.labels.get("input")
    if row + 1 == size and _adds_up(sheet, 0, row):
        return True
    if inputs is None or (row + 1 < size and inputs[row + 1] in ("", inputs[row])):
        return False
    first = row
    while first and inputs[first] in ("", inputs[first - 1]):
        first -= 1
    return _adds_up(sheet, first, row)


def _adds_up(sheet: Sheet, first: int, row: int) -> bool:
    """In its frequency if it has one, and in its marks if it has any."""
    counts, marks = np.nan_to_num(sheet.frequencies[first : row + 1]), sheet.marks[first : row + 1]
    pairs = [(counts[-1:], counts.sum()), (dense(marks[-1:]), marks.sum(axis=0))]
    agreed = [np.allclose(2 * own, with_own) for own, with_own in pairs if own.any()]
    return row - first > 1 and bool(agreed) and all(agreed)


def _refuse_calculated_columns(sheet: Sheet) -> None:
    for index, (name, column) in enumerate(sheet.header.constraints.items()):
        if _STEP.fullmatch(name):
            is_calculated = bool((dense(sheet.marks[:, [index]]) % 1).any())
        elif _TOTAL.fullmatch(name):
            own = dense(sheet.marks[:, [index]]).ravel()
            is_calculated = bool(own.any()) and np.allclose(2 * own, sheet.marks.sum(axis=1))
        else:
            continue
        if is_calculated:
            raise sheet.table.error(
                sheet.header.row,
                column,
                f"{name!r} looks calculated from other columns. Delete all such columns, or "
                "rename it if it is a constraint.",
            )
