"""Whether the table of a problem or of a wug test has a header, and one for it if it has none."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from breeder.experiment import columns as col
from breeder.experiment import observed
from breeder.search.alternations.cells import UNIMORPH, USUAL_NAME, cell_key
from phonology.errors import InputError
from phonology.tables import InputTable, PackedRows, Row, is_number

ROLES = ("word", "input", "stem", "spelling", "cell", "gloss", *observed.ROLES)


def with_header(
    table: InputTable, is_file: bool, columns: Mapping[str, str], cells: Collection[str]
) -> InputTable:
    """The table, with a header put above UniMorph's rows or a list of tuples."""
    if not (rows := table.below_title()):
        raise InputError(f"{table.path}: there are no words.")
    first = rows[0]
    is_named = any(col.role_of(name) in ("stem", "spelling", "gloss", "cell") for name in first)
    tagged = sum(bool(UNIMORPH.fullmatch(features)) for features in rows.column(2))
    # A lemma may be "root", but no header has a cell's name above a column of them.
    is_header = is_named and not (UNIMORPH.fullmatch(first[2]) and first[0] in rows[1:].column(0))
    if not (table.has_names or is_header) and 2 * tagged > len(rows):
        if short := [row for row in rows if not (row[0] and row[2])]:
            raise table.error(short[0], None, "a UniMorph row has a lemma, a word and features.")
        if len(set(rows.column(0))) > len(set(rows.column(1))):
            raise table.error(first, 0, "a UniMorph row has the lemma first, and then the word.")
        return _headed(table, ["stem", "word", "cell"], ((r.line, r.cells[:3]) for r in rows))
    if table.has_names or columns or (is_named and is_file):
        return table
    if {cell_key(name) for name in first} <= set(map(cell_key, cells)):
        return table
    if not is_file and not starts_with_names(rows):
        return _from_tuples(table)
    is_plain = all(re.fullmatch(r"[^A-Z\d]+", name) for name in first)
    if is_file and is_plain and len(first) > 1 and not count_names(first):
        advice = "Add a header, such as input,word or sg,pl. If this is one, capitalise it."
        raise table.error(first, None, f"these may be words, not the names of columns. {advice}")
    return table


def starts_with_names(rows: PackedRows) -> bool:
    """Whether a list of tuples has a header. ("root", "sg", "pat") is a word of the stem 'root'."""
    if not rows or (len(first := rows[0]) == 1 and rows.width() == 1):
        return False
    if any(map(is_number, first)) or any(first[at] in rows[1:].column(at) for at in (0, 1)):
        return False
    is_capitalised = all(re.match("[A-Z][a-z]{2}", name) for name in first)
    is_wide = len(first) > 3 or (len(first) == 3 and first[0] in ("gloss", "stem", "lemma"))
    return is_capitalised or is_wide or count_names(first) == len(first)


def _from_tuples(table: InputTable) -> InputTable:
    """Stressed words, or (input, word), or (stem, cell, word); each with a count if you wish."""
    rows = [
        (row.line, row.cells if len(row) > 1 and is_number(row[-1]) else [*row, "1"])
        for row in table.rows
    ]
    width = min(max(len(cells) for _, cells in rows), 4)
    for number, cells in rows:
        if len(cells) != width and (width, len(cells)) != (4, 3):
            raise InputError(
                f"Item {number} should be (input, word) or (stem, cell, word), with a count if you "
                f"wish, not {tuple(cells[:-1])!r}."
            )
    given = [[], ["input"], ["stem", "cell"]][width - 2]
    filled = (row for row in rows if len(row[1]) == width)  # A cell may have no word.
    return _headed(table, [*given, "word", "frequency"], filled)


def _headed(
    table: InputTable, names: list[str], rows: Iterable[tuple[int, list[str]]]
) -> InputTable:
    return replace(table, rows=PackedRows.of([(0, names), *rows]), has_names=True)


def count_names(row: Row) -> int:
    names = set(map(col.role_of, row))
    return sum(n in (*ROLES, "transcription") or bool(USUAL_NAME.fullmatch(n)) for n in names)
