"""The rows of a table of candidates, as labels, frequencies and marks."""

import itertools
import math
import re
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from breeder.maxent.formats.headers import Header, read_header
from breeder.maxent.tableaux import MAX_COUNT, MAX_MARKS, Flags, Floats, Matrix, Runs
from phonology.errors import InputError
from phonology.tables import CELL_BREAK, PackedRows, Row, Table

_STARS = re.compile(r"\*[*! ]*")
_BLOCK_CELLS = 250_000
_DENSE_CELLS = 4_000_000


@dataclass
class Sheet:
    """A table's candidate rows by column. A blank frequency is NaN."""

    table: Table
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


def read_sheet(table: Table, known: Collection[str] = ()) -> Sheet:
    """Find the header and read the rows below it. `known` is as for `read_header`."""
    header = read_header(table, known)
    rows = table.rows[header.first_row :]
    marks = _read_marks(table, header, rows)
    labels = {role: rows.column(column) for role, column in header.roles.items()}
    frequencies = np.full(len(rows), math.nan)
    if texts := labels.pop("frequency", None):
        column = header.roles["frequency"]
        frequencies = _parsed(texts, lambda at: _frequency(table, rows[at], column))
    return Sheet(table, header, labels, frequencies, marks)


def _parsed(texts: Sequence[Hashable], value_at: Callable[[int], float]) -> Floats:
    """Each distinct text is parsed once, where it first stands."""
    firsts: dict[Hashable, int] = {}
    places = np.fromiter(map(firsts.setdefault, texts, itertools.count()), np.intp, len(texts))
    values = np.zeros(len(texts))
    for place in firsts.values():
        values[place] = value_at(place)
    return values[places]


def _frequency(table: Table, row: Row, column: int) -> float:
    value = table.number(row, column, math.nan)
    if value < 0 or value > MAX_COUNT:
        raise table.error(row, column, f"a frequency must be from 0 to {MAX_COUNT:g}.")
    return value


def _read_marks(table: Table, header: Header, rows: PackedRows) -> Matrix:
    """Sparse if the table is large and mostly empty."""
    step = 1 + _BLOCK_CELLS // len(header.row)
    blocks = (_read_block(table, header, rows[at : at + step]) for at in range(0, len(rows), step))
    sizes, constraints, values = map(np.concatenate, zip(*blocks, strict=True))
    by_row, shape = Runs(sizes), (len(rows), len(header.constraints))
    if math.prod(shape) > max(_DENSE_CELLS, 2 * len(values)):
        from scipy.sparse import csr_array

        return csr_array((values, constraints, by_row.edges.astype(np.int32)), shape)
    marks = np.zeros(shape)
    marks[by_row.owner, constraints] = values
    return marks


def _read_block(table: Table, header: Header, rows: PackedRows) -> tuple[NDArray, NDArray, Floats]:
    """How many marks other than 0 each row has, and their constraints and values.

    Most cells are blank or 0, and those are passed over as bytes, with no string made for them.
    """
    by_row = Runs(np.array([text.count(CELL_BREAK) + 1 for text in rows.texts]))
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


def _mark(table: Table, header: Header, row: Row, column: int) -> float:
    """A number, or asterisks to count."""
    if _STARS.fullmatch(row[column]):
        return row[column].count("*")
    try:
        value = table.number(row, column)
    except InputError as error:
        name = header.row[column]
        raise InputError(f"{error} The column is read as the marks of {name!r}.") from None
    if abs(value) > MAX_MARKS:
        raise table.error(row, column, f"a mark may be no larger than {MAX_MARKS:g}.")
    return value
