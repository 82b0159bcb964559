"""The rows of a table of candidates, whichever tool's layout it has.

OTSoft, maxent.ot, hgR and Prickett's learner all write an input, an output, a frequency, perhaps
a hidden structure, and then marks. They differ in the header and in which cells they leave blank.
"""

import itertools
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from breeder.maxent.tableaux import MAX_COUNT, MAX_MARKS, Flags, Floats, Matrix
from phonology.errors import InputError
from phonology.tables import MAX_HEADER_ROW, Row, Table

ROLE_NAMES = {
    "input": ["input", "inputs", "ur", "underlying"],
    "output": ["output", "outputs", "sr", "surface", "overt", "candidate", "candidates", "word"],
    "frequency": [
        *["frequency", "frequencies", "freq", "count", "counts", "tokens", "observed", "winner"],
        *["probability", "prob", "p", "n"],
    ],
    "hidden": ["hidden", "hr", "hidden structure"],
}
_ROLES = {name: role for role, names in ROLE_NAMES.items() for name in names}
_STARS = re.compile(r"\*[*! ]*")
_BLOCK_CELLS = 1_000_000


@dataclass
class Sheet:
    """A table's candidate rows by column. A blank frequency is NaN."""

    table: Table
    first_row: int
    roles: dict[str, int]
    constraints: list[str]
    short_names: dict[str, str]
    labels: dict[str, list[str]]
    frequencies: Floats
    marks: Matrix

    @cached_property
    def has_marks(self) -> Flags:
        return (self.marks != 0).sum(axis=1) > 0

    def error(self, index: int, role: str, message: str) -> InputError:
        row = self.table.rows[self.first_row + index]
        return self.table.error(row, self.roles.get(role), message)


def read_sheet(table: Table, known: Collection[str] = ()) -> Sheet:
    """Find the header and read the rows below it.

    `known` constraint names show that a table without frequencies is meant to have none.
    """
    header_row, roles = _find_header(table)
    header = table.rows[header_row]
    columns = _mark_columns(table, header, roles, known)
    constraints = header.cells[columns]
    first_row, short_names = header_row + 1, {}
    for row in table.rows[first_row : first_row + 1]:
        if all(_ROLES.get(row[at].casefold()) == role or not row[at] for role, at in roles.items()):
            short_names = _short_names(constraints, row.cells[columns])
            first_row += 1
    if first_row == len(table.rows):
        raise table.error(header, None, "there are no candidates below this header.")

    labels: dict[str, list[str]] = {role: [] for role in roles if role != "frequency"}
    frequencies: list[float] = []
    blocks = []
    block_rows = 1 + _BLOCK_CELLS // len(header)
    large = (len(table.rows) - first_row) * len(constraints) > 4 * _BLOCK_CELLS
    for start in range(first_row, len(table.rows), block_rows):
        rows = list(table.rows[start : start + block_rows])
        _check_lengths(table, rows, len(header))
        block = _read_marks(table, rows, columns)
        blocks.append(_sparse(block) if large else block)
        frequencies.extend(_frequency(table, row, roles.get("frequency")) for row in rows)
        for role, cells in labels.items():
            cells.extend(row[roles[role]] for row in rows)
    stacked = _stacked(blocks) if large else np.concatenate(blocks)
    return Sheet(
        table, first_row, roles, constraints, short_names, labels, np.array(frequencies), stacked
    )


def _find_header(table: Table) -> tuple[int, dict[str, int]]:
    """The header's place among the rows, and the column of each role."""
    for index, row in enumerate(table.rows[:MAX_HEADER_ROW]):
        indent = next(column for column, cell in enumerate(row) if cell)
        roles = _named_roles(row, indent)
        if "output" in roles and len(roles) > 1:
            return index, roles
        if indent >= 3:  # OTSoft names only the constraints.
            return index, {"input": indent - 3, "output": indent - 2, "frequency": indent - 1}
    if not table.rows:
        raise InputError(f"{table.path}: the file is empty.")
    raise table.error(
        table.rows[0],
        None,
        "this is not the header of a table of tableaux. Name the columns Input, Output and "
        "Frequency, and then the constraints; or leave the first three blank, as OTSoft does.",
    )


def _named_roles(header: Row, indent: int) -> dict[str, int]:
    roles: dict[str, int] = {}
    for column, name in enumerate(header):
        role = _ROLES.get(name.casefold())
        # Among the constraints, a name such as N or SR is more likely one of them.
        if role and (column < indent + len(ROLE_NAMES) or len(name) > 2):
            roles.setdefault(role, column)
    if roles.get("frequency") == indent + 2:
        # As in maxent.ot, the two columns before the frequency may have any names.
        unnamed = [at for at in (indent, indent + 1) if at not in roles.values()]
        missing = [role for role in ("input", "output") if roles.get(role, math.inf) > indent + 2]
        roles |= dict(zip(missing, unnamed, strict=False))
    return roles


def _mark_columns(
    table: Table, header: Row, roles: dict[str, int], known: Collection[str]
) -> slice:
    """The constraints stand together, before or after the other columns."""
    others = [at for at, name in enumerate(header) if name and at not in roles.values()]
    if not others:
        return slice(0, 0)
    first, last = others[0], others[-1]
    if any(first < at < last for at in roles.values()):
        message = f"{header[first]!r} is not Input, Output, Frequency or Hidden."
        raise table.error(header, first, f"{message} Remove it, or move it to the constraints.")
    if "frequency" not in roles and header[first] not in known:
        raise table.error(
            header,
            first,
            f"{header[first]!r} could hold frequencies or marks. Call the column Frequency, "
            "or put a column of that name before it.",
        )
    seen: dict[str, int] = {}
    for column in range(min(first, *roles.values()), len(header)):
        name = header[column]
        if column in roles.values():
            continue
        if not name:
            raise table.error(header, column, "this constraint has no name.")
        if seen.setdefault(name, column) != column:
            message = f"column {seen[name] + 1} is also called {name!r}. Rename one."
            raise table.error(header, column, message)
    return slice(first, last + 1)


def _check_lengths(table: Table, rows: list[Row], most: int) -> None:
    for row in rows:
        if len(row) > most:
            message = f"{row.cells[-1]!r} is in a column that has no name in the header."
            raise table.error(row, len(row) - 1, message)


def _short_names(constraints: list[str], shorts: list[str]) -> dict[str, str]:
    pairs = zip(shorts, constraints, strict=False)
    return {short: name for short, name in pairs if short and shorts.count(short) == 1}


def _frequency(table: Table, row: Row, column: int | None) -> float:
    if column is None:
        return math.nan
    value = table.number(row, column, math.nan)
    if value < 0 or value > MAX_COUNT:
        raise table.error(row, column, f"a frequency must be from 0 to {MAX_COUNT:g}.")
    return value


def _read_marks(table: Table, rows: list[Row], columns: slice) -> Floats:
    first, width = columns.start, columns.stop - columns.start
    blanks = [""] * width
    cells: list[str] = []
    for row in rows:
        own = row.cells[columns]
        cells += own
        cells += blanks[len(own) :]
    # Each distinct text is parsed once, where it first stands.
    firsts: dict[str, int] = {}
    places = np.fromiter(map(firsts.setdefault, cells, itertools.count()), np.intp, len(cells))
    values = np.zeros(len(cells))
    for place in firsts.values():
        values[place] = _mark(table, rows[place // width], first + place % width)
    return values[places].reshape(len(rows), width)


def _mark(table: Table, row: Row, column: int) -> float:
    """Blank is 0, and ** is 2."""
    if _STARS.fullmatch(row[column]):
        return row[column].count("*")
    value = table.number(row, column, 0.0)
    if abs(value) > MAX_MARKS:
        raise table.error(row, column, f"a mark may be no larger than {MAX_MARKS:g}.")
    return value


def _sparse(block: Floats) -> Matrix:
    from scipy.sparse import csr_array

    return csr_array(block)


def _stacked(blocks: list[Matrix]) -> Matrix:
    from scipy.sparse import vstack

    marks = vstack(blocks, format="csr")
    return marks.toarray() if marks.nnz > math.prod(marks.shape) / 2 else marks
