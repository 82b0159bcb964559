"""The one way in and out for text files and tables, as people save them."""

import csv
import io
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from phonology.errors import InputError, suggestion

FilePath = str | os.PathLike[str]


def read_text(path: FilePath) -> str:
    """The text of a file, with every line ending in a line feed."""
    try:
        data = Path(path).read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: {error}") from error
    return io.StringIO(text, newline=None).read()


@dataclass(slots=True)
class Row:
    """A row: `row[2]`, or `row["word"]` for a record. A cell that is not there is ""."""

    line: int
    cells: list[str]
    columns: Mapping[str, int] | None = None

    def __getitem__(self, column: int | str) -> str:
        if isinstance(column, str):
            column = (self.columns or {}).get(column.casefold(), len(self.cells))
        return self.cells[column] if column < len(self.cells) else ""

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)


@dataclass
class Table:
    """The rows of a file that are not blank. Columns count from 0, or go by name in records."""

    path: Path
    rows: Sequence[Row]
    delimiter: str

    def find_header(self, *names: str) -> Row | None:
        """The first row that holds all the names, in any letter case, or None."""
        wanted = {name.casefold() for name in names}
        return next((row for row in self.rows[:50] if wanted <= set(map(str.casefold, row))), None)

    def header(self, *names: str) -> Row:
        """Like `find_header`, but a missing column is an error."""
        if header := self.find_header(*names):
            return header
        hint = suggestion(names[0], self.rows[0]) if self.rows else ""
        raise InputError(f"{self.path}: the columns {', '.join(names)} are needed. {hint}")

    def records(self, *names: str) -> Iterator[Row]:
        """The rows below the header that holds `names`. Any column can be read by its name."""
        header = self.header(*names)
        columns = {name.casefold(): index for index, name in enumerate(header)}
        return (Row(row.line, row.cells, columns) for row in self.rows if row.line > header.line)

    def number(self, row: Row, column: int | str, default: float | None = None) -> float:
        """A cell as a finite number. An empty cell is `default`, if one is given."""
        if not row[column] and default is not None:
            return default
        try:
            value = float(row[column].replace("−", "-").replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(row, column, f"{row[column]!r} is not a number.")
        return value

    def error(self, row: Row, column: int | str | None, message: str) -> InputError:
        """An error to raise that names the file, the row and (unless None) the column."""
        name = column + 1 if isinstance(column, int) else repr(column)
        place = "" if column is None else f", column {name}"
        return InputError(f"{self.path}, row {row.line}{place}: {message}")


def read_table(path: FilePath) -> Table:
    """Read a delimited text file or a workbook."""
    numbered: Iterable[tuple[int, Sequence[object]]]
    if Path(path).suffix.lower() in (".xlsx", ".xls", ".ods"):
        from python_calamine import CalamineWorkbook

        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0)
        numbered, delimiter = enumerate(sheet.to_python(skip_empty_area=False), 1), ""
    else:
        import clevercsv

        text = read_text(path)
        dialect = clevercsv.Detector().detect(text[:8000], delimiters=",;\t")
        delimiter = (dialect and dialect.delimiter) or "\t"
        numbered = enumerate(csv.reader(io.StringIO(text), delimiter=delimiter), 1)
    rows = []
    for line, values in numbered:
        texts = (re.sub(r"\.0$", "", str(v)) if isinstance(v, float) else str(v) for v in values)
        cells = [unicodedata.normalize("NFC", cell.strip()) for cell in texts]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
    return Table(Path(path), rows, delimiter)


def write_table(
    destination: FilePath | TextIO,
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    *,
    delimiter: str | None = None,
    verbatim: bool = False,
) -> None:
    """Write a table: with commas to a `.csv` file, with tabs to other files and to streams.

    `verbatim` writes text exactly as given, for programs and not for spreadsheets.
    """
    if isinstance(destination, str | os.PathLike):
        with Path(destination).open("w", encoding="utf-8", newline="") as stream:
            comma = "," if Path(destination).suffix == ".csv" else None
            write_table(stream, header, rows, delimiter=delimiter or comma, verbatim=verbatim)
        return
    writer = csv.writer(destination, delimiter=delimiter or "\t", lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
