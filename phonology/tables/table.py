"""A table that has been read: its header, its records and its numbers."""

import functools
import itertools
import math
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

from phonology.errors import InputError, suggestion
from phonology.tables.delimited import MAX_LINES, NumberedRows, split_cells
from phonology.tables.frames import names_and_rows, numbered_rows
from phonology.tables.rows import CELL_BREAK, PackedRows, Row, folded
from phonology.tables.textfiles import FilePath, decode, is_utf_16, read_blocks
from phonology.tables.workbooks import is_workbook, workbook_rows

TableSource = FilePath | Iterable[Any]  # a path, a data frame or rows

MAX_HEADER_ROW = 50

_REMARKS = re.compile(r"notes?|comments?|remarks?|gloss(es)?", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_PERHAPS_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_AS_ASCII = str.maketrans("−‐‑‒–—－＋．０１２３４５６７８９", "-------+.0123456789")


@dataclass
class InputTable:
    """The rows that are not blank. `path` names them in messages, and only text has a delimiter.

    With `has_names`, as in a data frame, the first row is known to be the header.

    >>> rows = PackedRows.of([(1, ["Pilot"]), (3, ["Word", "Count"]), (4, ["pa", "2,5"])])
    >>> table = InputTable(Path("pilot.csv"), rows, ";")
    >>> [(row["word"], table.number(row, "count")) for row in table.records("word")]
    [('pa', 2.5)]
    """

    path: Path
    rows: PackedRows
    delimiter: str
    has_names: bool = False

    def below_title(self) -> PackedRows:
        """The rows from the first with several cells on, for a table whose columns are unnamed.

        Not for word lists, where a row of one cell may be a word.
        """
        if self.has_names:
            return self.rows
        wide = (index for index, row in enumerate(self.rows[:MAX_HEADER_ROW]) if len(row) > 1)
        return self.rows[next(wide, 0) :]

    def find_header(self, *names: str) -> Row | None:
        """The first row that holds all the names, in any letter case, or else None."""
        return next((row for row in self.rows[:MAX_HEADER_ROW] if not _missing(names, row)), None)

    def header(self, *names: str) -> Row:
        """Like `find_header`, but each of the names must be there, and only once."""
        header = self.find_header(*names)
        if header is None:
            raise self._no_header(names)
        self._refuse_repeats(header, names)
        return header

    def records(self, *names: str) -> Iterator[Row]:
        """The rows below the header that holds `names`, with all columns readable by name."""
        return self.below(self.header(*names))

    def below(self, header: Row, aliases: Mapping[str, int | None] | None = None) -> Iterator[Row]:
        """The rows below a header. `aliases` give columns further names, or with None hide one."""
        names = {folded(name): index for index, name in enumerate(header) if name}
        columns = {name: at for name, at in {**names, **(aliases or {})}.items() if at is not None}
        return (Row(row.line, row.cells, columns) for row in self.under(header))

    def under(self, header: Row) -> PackedRows:
        """Like `below`, with columns by number only."""
        self._refuse_repeats(header, header)
        rows = self.rows[self.rows.lines.index(header.line) + 1 :]
        if len(header) > 1:  # Pasted tables and printed pages repeat their header.
            again = CELL_BREAK.join(header).casefold()
            rows = rows.where([text.casefold() != again for text in rows.texts])
        if self.delimiter and rows.width() > len(header):  # Cells may have slipped sideways.
            row = next(row for row in rows if len(row) > len(header))
            raise self.error(
                row,
                len(row) - 1,
                f"{row[-1]!r} is in a column that has no name in row {header.line}. Name the "
                f"column, or put double quotes around any cell that holds {self.delimiter!r}.",
            )
        return rows

    def number(self, row: Row, column: int | str, default: float | None = None) -> float:
        """A cell as a finite number. An empty cell is `default`, if one is given."""
        text = row[column]
        if not text:
            if default is None:
                raise self.error(row, column, "the cell is empty, but a number is needed.")
            return default
        value, doubtful_mark = _read_number(text)
        if not math.isfinite(value):
            raise self.error(row, column, f"{text!r} is not a plain number, such as 1200 or -0.5.")
        if doubtful_mark and doubtful_mark not in (marks := self._decimal_marks(row, column)):
            whole, decimal = (text.replace(doubtful_mark, mark) for mark in ("", min(marks)))
            raise self.error(row, column, f"{text!r} is ambiguous. Write {whole} or {decimal}.")
        return value

    def count(self, row: Row, column: int | str, default: float | None = None) -> float:
        """Like `number`, for a frequency: 1.500 is no decimal unless its column has others."""
        mark = _read_number(row[column])[1]
        if mark and self.delimiter and (row.position(column), mark) not in self._marks_shown:
            whole, decimal = row[column].replace(mark, ""), f"{row[column]}0"
            raise self.error(
                row, column, f"{row[column]!r} is ambiguous. Write {whole} or {decimal}."
            )
        return self.number(row, column, default)

    def error(self, row: Row, column: int | str | None, message: str) -> InputError:
        """An error to raise, which names the file, the row and (unless None) the column."""
        place = f"{self.path}, row {row.line}" if row.line else f"{self.path}, header"
        if column is not None:
            place += f", column {repr(column) if isinstance(column, str) else column + 1}"
        return InputError(f"{place}: {message}")

    def _decimal_marks(self, row: Row, column: int | str) -> set[str]:
        # Spreadsheets separate cells by semicolons where they write decimals with commas.
        usual = "," if self.delimiter == ";" else "."
        shown = {mark for mark in ".," if (row.position(column), mark) in self._marks_shown}
        return shown or {usual}

    @functools.cached_property
    def _marks_shown(self) -> set[tuple[int, str]]:
        """Columns with the marks that they show to be decimal, as 0,5 does for the comma."""
        shown = set()
        for row in self.rows:
            for column in itertools.compress(itertools.count(), row.cells):
                cell = row.cells[column]
                if "." in cell or "," in cell:
                    value, doubtful_mark = _read_number(cell)
                    if math.isfinite(value) and not doubtful_mark:
                        shown.add((column, "." if "." in cell else ","))
        return shown

    def _refuse_repeats(self, header: Row, names: Iterable[str]) -> None:
        wanted = {folded(name) for name in names if name}
        first_columns: dict[str, int] = {}
        for column, name in enumerate(map(folded, header)):
            if name in wanted and (first := first_columns.setdefault(name, column)) != column:
                message = f"column {first + 1} is also called {header[column]!r}. Rename one."
                raise self.error(header, column, message)

    def _no_header(self, names: Collection[str]) -> InputError:
        needed = ", ".join(map(repr, names))
        if not self.rows:
            return InputError(f"{self.path}: the file is empty. It needs the columns {needed}.")
        likeliest = min(
            self.rows[:MAX_HEADER_ROW], key=lambda row: (len(_missing(names, row)), len(row) < 2)
        )
        name = _missing(names, likeliest)[0]
        others = [cell for cell in _missing(likeliest, names) if cell]
        hint = suggestion(name, others, "Rename one of") if others else ""
        message = f"no column is called {name!r} (the header needs {needed}). {hint}"
        return self.error(likeliest, None, message.rstrip())


def read_table(source: TableSource, *, composed: bool = True, limit: int = MAX_LINES) -> InputTable:
    """Read a workbook, text separated by tabs, commas or semicolons, a data frame, or rows.

    Rows are dicts or named tuples, or else lists or lone cells that stand as the lines of a file
    would. Cells become text, stripped and in composed Unicode (NFC) unless `composed` is false.
    Blank rows are dropped, and so are the empty cells at the end of a row. Reading stops with an
    error as soon as the rows, less a title and a header, are known to pass the `limit`.

    >>> [row.cells for row in read_table([{"word": "pa", "count": 2.0}, {"word": "ta"}]).rows]
    [['word', 'count'], ['pa', '2'], ['ta']]
    """
    names, most = None, limit + MAX_HEADER_ROW
    if is_path(source):
        path = Path(source)
        delimiter, numbered = _rows_of_file(source, limit)
    else:
        path = Path("the data frame" if hasattr(source, "dtypes") else "the rows")
        names, listed = names_and_rows(source)
        delimiter, numbered = "", numbered_rows(names, listed)
    rows = PackedRows.of(numbered, composed, most + 1)
    if len(rows) > most:
        raise _too_long(path, limit)
    return InputTable(path, rows, delimiter, names is not None)


def is_path(source: object) -> TypeGuard[FilePath]:
    """Whether a table is a file, and not a data frame or rows."""
    return isinstance(source, str | os.PathLike)


def is_remarks(name: str) -> bool:
    """Whether a column with this name is for people to read, and holds no data."""
    return bool(_REMARKS.fullmatch(name))


def is_number(text: str) -> bool:
    return math.isfinite(_read_number(text)[0])


def _rows_of_file(path: FilePath, limit: int) -> tuple[str, NumberedRows]:
    blocks: list[bytes] = []
    lines = 0
    for block in read_blocks(path):
        blocks.append(block)
        if not (is_workbook(blocks[0]) or is_utf_16(blocks[0])):  # whose bytes show no lines
            # Lines that are not blank, but for one that the next block may continue.
            lines += max(len(block.translate(None, b" \t,;\0").split()) - 1, 0)
        if lines > limit + MAX_HEADER_ROW:
            raise _too_long(path, limit)
    content = b"".join(blocks)
    blocks.clear()
    if is_workbook(content):
        return "", workbook_rows(content, path)
    return split_cells(decode(content, path), path)


def _too_long(path: FilePath, limit: int) -> InputError:
    return InputError(f"{path}: there are more than {limit:,} rows, the limit.")


@functools.lru_cache(maxsize=4096)
def _read_number(text: str) -> tuple[float, str]:
    """The value (NaN if there is none), and the mark in it if that might separate thousands."""
    text = text.translate(_AS_ASCII)
    value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
    thousands = _PERHAPS_THOUSANDS.fullmatch(text)
    return value, thousands[1] if thousands else ""


def _missing(names: Iterable[str], among: Iterable[str]) -> list[str]:
    present = set(map(folded, among))
    return [name for name in names if folded(name) not in present]
