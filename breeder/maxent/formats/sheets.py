"""The rows of a table of candidates, as labels, frequencies and marks."""

import itertools
import logging
import math
import re
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from breeder.experiment.columns import role_of
from breeder.maxent.formats.headers import Header, read_header
from breeder.maxent.tableaux import MAX_COUNT, MAX_MARKS, Flags, Floats, Groups, Matrix, dense
from phonology.errors import InputError
from phonology.tables import CELL_BREAK, InputTable, PackedRows, Row

_STARS = re.compile(r"\*[*! ]*")
_NOT_AVAILABLE = "NA"  # as R writes a blank
_BLOCK_CELLS = 250_000
_DENSE_CELLS = 4_000_000
_FEWEST_NUMBERED = 3

_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|all|overall|∑):?", re.IGNORECASE)
# The usual steps from weights to a likelihood, as they are headed in a sheet for Excel's Solver.
_STEP = re.compile(
    r"h|harmony|score|penalty|e\^?\(?-?(h|harmony)\)?|exp ?\(.*\)|maxent( (value|score))?|z"
    r"|p\*?|pr|(ln|log) ?\(?p(rob)?\)?|(log.?)?likelihood|ll|error|%|percent(age)?|proportion"
    r"|(pred|predicted|obs|observed|expected)([ _.].*)?",
    re.IGNORECASE,
)


@dataclass
class Sheet:
    """A table's candidate rows by column. A blank frequency is NaN."""

    table: InputTable
    header: Header
    labels: dict[str, list[str]]
    frequencies: Floats
    marks: Matrix

    @cached_property
    def has_marks(self) -> Flags:
        return (self.marks != 0).sum(axis=1) > 0

    def error(self, index: int, role: str, message: str) -> InputError:
        row = self.table.rows[self.header.first_row + index]
        return self.table.error(row, self.header.roles.get(role), message)

    def place_of_output(self, index: int) -> str:
        line = self.table.rows.lines[self.header.first_row + index]
        return f"row {line}, column {self.header.roles['output'] + 1}"


def read_sheet(table: InputTable, known: Collection[str] = ()) -> Sheet:
    """Find the header and read the rows below it. `known` is as for `read_header`."""
    table = _without_ot_help(table)
    header = read_header(table, known)
    rows = table.rows[header.first_row :]
    marks = _read_marks(table, header, rows)
    labels = {role: rows.column(column) for role, column in header.roles.items()}
    frequencies = np.full(len(rows), math.nan)
    if texts := labels.pop("frequency", None):
        column = header.roles["frequency"]
        frequencies = _parsed(texts, lambda at: _frequency(table, rows[at], column))
    inputs = labels.get("input", [])
    if _NOT_AVAILABLE in inputs and all(
        name and (name != before or name == _NOT_AVAILABLE)
        for before, name in itertools.pairwise(inputs)
    ):  # No input is repeated or blank, so this is no input called NA.
        labels["input"] = ["" if name == _NOT_AVAILABLE else name for name in inputs]
    sheet = Sheet(table, header, labels, frequencies, marks)
    # A name is not enough, since H may be a constraint and sum a word. The numbers must agree.
    _refuse_total_rows(sheet)
    _refuse_calculated_columns(sheet)
    _refuse_row_numbers(sheet)
    return sheet


def _without_ot_help(table: InputTable) -> InputTable:
    """OT-Help's files are OTSoft's, with comments that start /** and options at the end."""
    texts = table.rows.texts
    marked = [
        at for at, text in enumerate(texts) if text.startswith(("[end", "[End", "[END", "/**"))
    ]
    if not marked:
        return table
    end = next((at for at in marked if texts[at].casefold() == "[end of tableaux]"), len(texts))
    if end + 1 < len(texts):
        logging.getLogger(__name__).warning("%s: its options for OT-Help are not used.", table.path)
    return replace(table, rows=table.rows.where([not t.startswith("/**") for t in texts[:end]]))


def _parsed(texts: Sequence[Hashable], value_at: Callable[[int], float]) -> Floats:
    """Each distinct text is parsed once, where it first stands."""
    firsts: dict[Hashable, int] = {}
    places = np.fromiter(map(firsts.setdefault, texts, itertools.count()), np.intp, len(texts))
    values = np.zeros(len(texts))
    for place in firsts.values():
        values[place] = value_at(place)
    return values[places]


def _frequency(table: InputTable, row: Row, column: int) -> float:
    value = math.nan if row[column] == _NOT_AVAILABLE else table.count(row, column, math.nan)
    if value < 0 or value > MAX_COUNT:
        raise table.error(row, column, f"a frequency must be from 0 to {MAX_COUNT:g}.")
    return value


def _read_marks(table: InputTable, header: Header, rows: PackedRows) -> Matrix:
    """Sparse if the table is large and mostly empty."""
    step = 1 + _BLOCK_CELLS // len(header.row)
    blocks = (_read_block(table, header, rows[at : at + step]) for at in range(0, len(rows), step))
    sizes, constraints, values = map(np.concatenate, zip(*blocks, strict=True))
    by_row, shape = Groups(sizes), (len(rows), len(header.constraints))
    if math.prod(shape) > max(_DENSE_CELLS, 2 * len(values)):
        from scipy.sparse import csr_array

        return csr_array((values, constraints, by_row.edges.astype(np.int32)), shape)
    marks = np.zeros(shape)
    marks[by_row.owner, constraints] = values
    return marks


def _read_block(
    table: InputTable, header: Header, rows: PackedRows
) -> tuple[NDArray, NDArray, Floats]:
    """How many marks other than 0 each row has, and their constraints and values.

    Most cells are blank or 0, and those are passed over as bytes, with no string made for them.
    """
    by_row = Groups(np.array([text.count(CELL_BREAK) + 1 for text in rows.texts]))
    if (too_long := by_row.sizes > len(header.row)).any():
        row = rows[int(too_long.argmax())]
        message = f"{row.cells[-1]!r} is in a column that has no name in the header."
        raise table.error(row, len(row) - 1, message)
    content = CELL_BREAK.join([*rows.texts, ""]).encode()
    codes = np.frombuffer(content, np.uint8)
    ends = np.flatnonzero(codes == ord(CELL_BREAK))
    starts = np.concatenate([[0], ends[:-1] + 1])
    cells = np.flatnonzero(ends - starts > (codes[starts] == ord("0")))
    owners = np.searchsorted(by_row.edges, cells, side="right") - 1
    columns = cells - by_row.edges[owners]
    wanted = list(header.constraints.values())
    kept = np.isin(columns, wanted)
    cells, owners, columns = cells[kept], owners[kept], columns[kept]
    spans = zip(starts[cells].tolist(), ends[cells].tolist(), strict=True)
    values = _parsed(
        [content[start:end] for start, end in spans],
        lambda at: _mark(table, header, rows[owners[at]], int(columns[at])),
    )
    marked = values != 0
    constraints = np.searchsorted(wanted, columns[marked]).astype(np.int32)
    return np.bincount(owners[marked], minlength=len(rows)), constraints, values[marked]


def _mark(table: InputTable, header: Header, row: Row, column: int) -> float:
    """A number, or asterisks to count."""
    if _STARS.fullmatch(row[column]) or row[column] == _NOT_AVAILABLE:
        return row[column].count("*")
    try:
        value = table.number(row, column)
    except InputError as error:
        name = header.row[column]
        raise InputError(f"{error} The column is read as the marks of {name!r}.") from None
    if abs(value) > MAX_MARKS:
        raise table.error(row, column, f"a mark may be no larger than {MAX_MARKS:g}.")
    return value


def _refuse_total_rows(sheet: Sheet) -> None:
    for role, labels in sheet.labels.items():
        names = set(filter(_TOTAL.fullmatch, set(labels)))
        if role == "output" and "hidden" not in sheet.labels:
            names.add("")
        for row in (row for row, label in enumerate(labels) if label in names):
            if _is_total(sheet, row):
                name = repr(labels[row]) if labels[row] else "this"
                raise sheet.error(
                    row,
                    role,
                    f"{name} adds up the rows above it. Delete the row, or move it up if "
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
            has_fractions = bool((dense(sheet.marks[:, [index]]) % 1).any())
            is_calculated = has_fractions or _is_weighted_sum(sheet.marks, index)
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


def _refuse_row_numbers(sheet: Sheet) -> None:
    """Marks may run 1, 2, 3 within one tableau, and ID may be short for Ident."""
    size, inputs = len(sheet.frequencies), set(sheet.labels.get("input", ())) - {""}
    fullest = (sheet.marks != 0).sum(axis=0) >= max(size - 1, _FEWEST_NUMBERED)
    for index, (name, column) in enumerate(sheet.header.constraints.items()):
        if fullest[index]:
            own = dense(sheet.marks[:, [index]]).ravel()
            is_serial = len(inputs) > 1 and size > 5 and (np.diff(np.sort(own)) == 1).all()
            counts_up = ((np.diff(own) == 1) | (own[1:] == 1)).all() and own.max() > 1
            if is_serial or (role_of(name) == "id" and (counts_up or len(set(own)) == size)):
                problem = f"{name!r} numbers the rows, and would be fitted as a constraint."
                raise sheet.table.error(sheet.header.row, column, f"{problem} Call it Notes.")


def _is_weighted_sum(marks: Matrix, index: int) -> bool:
    """Whether the other columns give this one exactly, as they do a harmony."""
    own, others = dense(marks[:, [index]]).ravel(), marks[:, np.arange(marks.shape[1]) != index]
    weights = np.linalg.lstsq(dense(others.T @ others), others.T @ own)[0]
    return bool(own.any()) and np.allclose(others @ weights, own, atol=1e-6)
