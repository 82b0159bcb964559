"""The one way in and out for tables and text files, as people save them (see docs/files.md)."""

import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload

from phonology.delimited import NumberedRows, split_cells, table_bytes, write_table
from phonology.errors import InputError, suggestion
from phonology.textfiles import FilePath, decode, read_bytes, read_text, write_text
from phonology.workbooks import is_workbook, workbook_rows

__all__ = [
    "FilePath",
    "Row",
    "Table",
    "read_table",
    "read_text",
    "table_bytes",
    "write_table",
    "write_text",
]

MAX_HEADER_ROW = 50

_CELL_BREAK = "\0"  # No text that is read holds this character.
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_PERHAPS_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_AS_ASCII = str.maketrans("−‐‑‒–—－＋．０１２３４５６７８９", "-------+.0123456789")


@dataclass(slots=True)
class Row:
    """A row's cells: `row[0]` is the first, and a record also has `row["word"]`.

    A cell that is not there is empty.

    >>> Row(1, ["pa"])[5]
    ''
    """

    line: int
    cells: list[str]
    columns: Mapping[str, int] | None = None

    def position(self, column: int | str) -> int | None:
        """A column's index, or None for a name that the header lacks."""
        return (self.columns or {}).get(_folded(column)) if isinstance(column, str) else column

    def __getitem__(self, column: int | str) -> str:
        index = self.position(column)
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)


@dataclass
class _PackedRows(Sequence[Row]):
    """Rows kept as one string each: a list would spend eight bytes on every empty cell."""

    lines: list[int]
    texts: list[str]

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        if isinstance(index, slice):
            return _PackedRows(self.lines[index], self.texts[index])
        return Row(self.lines[index], self.texts[index].split(_CELL_BREAK))

    def __len__(self) -> int:
        return len(self.lines)


@dataclass
class Table:
    """The rows of a file that are not blank. The delimiter of a workbook is "".

    >>> rows = [Row(1, ["Pilot"]), Row(3, ["Word", "Count"]), Row(4, ["pa", "2,5"])]
    >>> table = Table(Path("pilot.csv"), rows, ";")
    >>> [(row["word"], table.number(row, "count")) for row in table.records("word")]
    [('pa', 2.5)]
    """

    path: Path
    rows: Sequence[Row]
    delimiter: str

    def below_title(self) -> Sequence[Row]:
        """The rows from the first with several cells on, for a table whose columns are unnamed.

        Not for word lists, where a row of one cell may be a word.
        """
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
        header = self.header(*names)
        self._refuse_repeats(header, header)
        return self._below(header)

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

    def error(self, row: Row, column: int | str | None, message: str) -> InputError:
        """An error to raise, which names the file, the row and (unless None) the column."""
        place = f"{self.path}, row {row.line}"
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

    def _below(self, header: Row) -> Iterator[Row]:
        columns = {_folded(name): index for index, name in enumerate(header) if name}
        for row in self.rows:
            if row.line <= header.line:
                continue
            if self.delimiter and len(row) > len(header):  # Its cells may have slipped sideways.
                raise self.error(
                    row,
                    len(row) - 1,
                    f"{row[-1]!r} is in a column that has no name in row {header.line}. Name the "
                    f"column, or put double quotes around any cell that holds {self.delimiter!r}.",
                )
            yield Row(row.line, row.cells, columns)

    def _refuse_repeats(self, header: Row, names: Iterable[str]) -> None:
        wanted = {_folded(name) for name in names if name}
        first_columns: dict[str, int] = {}
        for column, name in enumerate(map(_folded, header)):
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
        hint = suggestion(name, others) if others else ""
        message = f"no column is called {name!r} (the header needs {needed}). {hint}"
        return self.error(likeliest, None, message.rstrip())


def read_table(path: FilePath, *, composed: bool = True) -> Table:
    """Read a workbook, or text whose cells are separated by tabs, commas or semicolons.

    Cells are text, stripped and in composed Unicode (NFC) unless `composed` is false. Blank rows
    are dropped, and so are the empty cells at the end of a row.
    """
    delimiter, raw_rows = _raw_rows(path)
    rows = _PackedRows([], [])
    for line, cells in raw_rows:
        if text := _CELL_BREAK.join(map(str.strip, cells)).rstrip(_CELL_BREAK):
            rows.lines.append(line)
            rows.texts.append(unicodedata.normalize("NFC", text) if composed else text)
    return Table(Path(path), rows, delimiter)


def _raw_rows(path: FilePath) -> tuple[str, NumberedRows]:
    content = read_bytes(path)
    if is_workbook(content):
        return "", workbook_rows(content, path)
    return split_cells(decode(content, path), path)


@functools.lru_cache(maxsize=4096)
def _read_number(text: str) -> tuple[float, str]:
    """The value (NaN if there is none), and the mark in it if that might separate thousands."""
    text = text.translate(_AS_ASCII)
    value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
    thousands = _PERHAPS_THOUSANDS.fullmatch(text)
    return value, thousands[1] if thousands else ""


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _missing(names: Iterable[str], among: Iterable[str]) -> list[str]:
    present = set(map(_folded, among))
    return [name for name in names if _folded(name) not in present]
