"""Cells separated by tabs, commas or semicolons, as spreadsheets save and open them."""

import csv
import functools
import io
import itertools
import numbers
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from phonology.errors import InputError
from phonology.tables.textfiles import FilePath, write_bytes

NumberedRows = Iterator[tuple[int, list[str]]]

MAX_LINES = 10_000_000

_DELIMITER_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons"}
_SAMPLE_CHARACTERS = 20_000
_REMEMBERED = 10_000
_QUOTED = '"[^"]*+(?:""[^"]*+)*+"'
_FORMULA = re.compile(r"\s*(?!-[0-9]+(?:[.,][0-9]+)?\Z)[-=+@]")


def split_cells(text: str, path: FilePath) -> tuple[str, NumberedRows]:
    """The delimiter in the text of the file at `path`, and its rows with their line numbers."""
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{path}: longer than the limit of {MAX_LINES:,} lines for a table.")
    if declaration := re.match(r'"?sep=([\t,;])"?\n', text):  # Excel's way to name the delimiter
        delimiter, text = declaration[1], text[declaration.end() - 1 :]
    else:
        delimiter = _delimiter(text, path)
    return delimiter, _delimited_rows(text, delimiter, path)


def _delimiter(text: str, path: FilePath) -> str:
    """Tab, comma or semicolon. A file of one column counts as separated by tabs."""
    lines = text[:_SAMPLE_CHARACTERS].split("\n")
    sample = "\n".join(line.rstrip() for line in lines if line.strip())
    unquoted = re.sub(rf"(?<![^\n\t,; ]){_QUOTED}", "", sample)
    present = [delimiter for delimiter in _DELIMITER_NAMES if delimiter in unquoted]
    # CleverCSV takes longer to import than most tables take to fit, so plain cases do without it.
    if not present or ("\t" in present and Path(path).suffix.lower() != ".csv"):
        return "\t"
    if len(present) == 1 and present[0] in unquoted.partition("\n")[0]:
        return present[0]

    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    # Left to list the dialects itself, it would take stress marks for quotation marks.
    dialects = [SimpleDialect(delimiter, '"', "") for delimiter in {*present, "\t"}]
    detector = ConsistencyDetector()
    best = detector.get_best_dialects(detector.compute_consistency_scores(sample, dialects))
    if len(best) > 1:
        names = " or by ".join(sorted(_DELIMITER_NAMES[str(each.delimiter)] for each in best))
        raise InputError(
            f"{path}: the columns could be separated by {names}. "
            "Add a first line that says which, such as sep=; or save the table as xlsx."
        )
    return str(best[0].delimiter)


def _delimited_rows(text: str, delimiter: str, path: FilePath) -> NumberedRows:
    padding, in_cell = " \t".replace(delimiter, ""), rf"[^{delimiter}\n]"
    if re.search(f'"[{padding}]', text):  # The parser refuses padding after a quoted cell.
        padded = rf"(?<!{in_cell})( *+{_QUOTED})(?:[{padding}]++(?!{in_cell}))?"
        text = re.sub(padded, r"\1", text)
    # StringIO would copy the text at four bytes a character.
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
    # Most programs that write tabs quote nothing, and SAMPA's mark of stress is a double quote.
    cells = re.finditer(rf'(?<![^\t\n]) *(?:{_QUOTED}(?![^\t\n])|(?P<open>"))', text)
    is_bare = delimiter == "\t" and '"' in text and any(cell["open"] for cell in cells)
    quote = None if is_bare else '"'
    reader = csv.reader(
        lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'{path}, row {line}: a cell starts with " and does not end with one, or is longer '
            f"than {csv.field_size_limit():,} characters. "
            'If the mark belongs to the text, write "a as """a".'
        ) from error


def write_table(
    destination: FilePath | TextIO,
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    *,
    delimiter: str | None = None,
) -> None:
    """Write a table: with commas to a `.csv` file, with tabs to other files and to streams.

    For the sake of spreadsheets, text that would pass for a formula gets a space before it, and
    a file that is not all ASCII gets a byte-order mark. `read_table` drops both.
    A cell that is None is left empty.

    >>> import sys
    >>> write_table(sys.stdout, ["weight", "class"], [(-1.5, "+voice")], delimiter=",")
    weight,class
    -1.5, +voice
    """
    if not isinstance(destination, str | os.PathLike):
        _write_rows(destination, header, rows, delimiter or "\t")
        return
    suffix = Path(destination).suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{destination}: tables are written as .csv or .tsv, which Excel opens.")
    delimiter = delimiter or ("," if suffix == ".csv" else "\t")
    write_bytes(destination, table_bytes(header, rows, delimiter))


def write_columns(destination: FilePath | TextIO, columns: Any) -> None:
    """`write_table`, for columns by name or a data frame. NaN is left empty too."""
    lists = (c.tolist() if hasattr(c, "tolist") else c for _, c in columns.items())
    rows = ([cell if cell == cell else None for cell in row] for row in zip(*lists, strict=True))
    write_table(destination, list(columns), rows)


def table_bytes(
    header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ","
) -> bytes:
    """The content of the file that `write_table` would write."""
    stream = io.StringIO()
    _write_rows(stream, header, rows, delimiter)
    text = stream.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _write_rows(
    stream: TextIO,
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    delimiter: str,
) -> None:
    writer = functools.partial(csv.writer, stream, delimiter=delimiter, lineterminator="\n")
    quoting = writer(quoting=csv.QUOTE_NONNUMERIC)
    plain = writer()
    # Rows are quoted if a reader could take some of their text for a delimiter or a line end.
    tabs_are_evident = delimiter == "\t" and len(header) > 1
    misleading = re.compile("[\r\n\t]" if tabs_are_evident else "[\r\n\t,;]")
    harmless: set[str] = set()  # texts that were written as they are, and often come again
    for row in itertools.chain([header], rows):
        cells, chosen = list(row), plain
        for at, value in enumerate(cells):
            kind = type(value)
            if kind is int or kind is float or (kind is str and value in harmless):
                continue
            cells[at] = cell = _cell(value)
            if isinstance(cell, str) and misleading.search(cell):
                chosen = quoting
            elif isinstance(cell, str) and cell is value and len(harmless) < _REMEMBERED:
                harmless.add(cell)
        (quoting if cells == [""] else chosen).writerow(cells)


def _cell(value: object) -> str | numbers.Number:
    if type(value) is not str and isinstance(value, numbers.Number):
        return value
    text = "" if value is None else str(value)
    # The usual guard, an apostrophe, could not be told from a stress mark when read back.
    if _FORMULA.match(text):
        return " " + text.lstrip()
    return text
