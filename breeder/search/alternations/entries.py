"""The words of a problem, from a table in any of its layouts or from a list."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import NamedTuple

from breeder.experiment import columns as col
from phonology.errors import InputError
from phonology.tables import FilePath, Row, Table, is_remarks, read_table

STEM = "spelling"  # the role of a column called stem, lemma or the like
_ROLES = ("word", "input", STEM, "cell", "frequency", "gloss")
_BLANK = re.compile(r"[-–—?]*|N/?A")
_FEATURES = re.compile(r"[A-Z][A-Z0-9.]*(;[^;\s]+)+")  # as UniMorph names a cell
_CELL_NAME = re.compile(
    r"[123]?(sg|pl|du)\d?|sing(ular)?|plur(al)?|dual|nom|acc|gen|dat|loc|abl|erg|abs|masc|fem|"
    r"past|pres(ent)?|fut(ure)?|base|(im)?perfect|[a-z]{2,}tive"
)


class Entry(NamedTuple):
    """A word of a problem as text, with its input or else its stem and cell."""

    word: str
    input: str = ""
    stem: str = ""
    cell: str = ""
    frequency: float = 1.0
    gloss: str = ""
    place: str = ""


Source = FilePath | Iterable[Sequence[str | float]]


def entries_of(source: Source, columns: Mapping[str, str]) -> tuple[list[Entry], list[str]]:
    """The words that were observed, and notes on what was not read."""
    if isinstance(source, str | PathLike):
        entries, notes = _read(read_table(source), columns)
    else:
        entries, notes = [_listed(row, number) for number, row in enumerate(source, 1)], []
    return [
        entry._replace(word=variant.strip())
        for entry in entries
        if entry.frequency and not _BLANK.fullmatch(entry.word)
        for variant in entry.word.split("~")
    ], notes


def rows_by_role(
    table: Table, header: Row, roles: Sequence[str], columns: Mapping[str, str]
) -> tuple[list[Row], set[str], list[str]]:
    """The rows below a header, the roles that have a column, and the other columns' names."""
    chosen = {STEM if role == "stem" else role: name for role, name in columns.items()}
    if "word" in roles and not {"word", "transcription"} & set(map(col.role_of, header)):
        chosen.setdefault("word", "")  # or else the stems would be taken for the words
    rows, others = col.records(table, header, roles, chosen)
    return rows, set(col.find(table, header, roles, chosen)[0]), others


def _listed(row: Sequence[str | float], number: int) -> Entry:
    texts = [cell for cell in row if isinstance(cell, str)]
    counts = [float(cell) for cell in row if not isinstance(cell, str)]
    is_sound = len(counts) < 2 and all(0 <= n < float("inf") for n in counts) and all(texts[:-1])
    if isinstance(row, str) or len(texts) not in (2, 3) or not is_sound:
        raise InputError(
            f"Item {number} should be (input, word) or (stem, cell, word), with a count if you "
            f"wish, not {row!r}."
        )
    given = (texts[0], "", "") if len(texts) == 2 else ("", texts[0], texts[1])
    return Entry(texts[-1], *given, (*counts, 1.0)[0], place=f"item {number}")


def _read(table: Table, columns: Mapping[str, str]) -> tuple[list[Entry], list[str]]:
    if not (rows := table.below_title()):
        return [], []
    is_named = any(col.role_of(cell) in (STEM, "gloss", "cell") for cell in rows[0])
    tagged = sum(len(row) > 2 and bool(_FEATURES.fullmatch(row[2])) for row in rows)
    if not is_named and 2 * tagged > len(rows):
        if short := [row for row in rows if len(row) < 3 or not (row[0] and row[2])]:
            raise table.error(short[0], None, "a UniMorph row has a lemma, a word and features.")
        lemmas, words = ({row[at] for row in rows} for at in (0, 1))
        if len(lemmas) > len(words):
            raise table.error(rows[0], 0, "a UniMorph row has the lemma first, and then the word.")
        return [Entry(row[1], "", row[0], row[2], place=f"row {row.line}") for row in rows], []
    header = rows[0]
    _check_header(table, header, rows[1:2], is_named or bool(columns))
    rows, found, others = rows_by_role(table, header, _ROLES, columns)
    if "word" not in found and "input" not in found and "cell" not in found:
        return list(_from_a_row_a_stem(table, header, rows, others)), []
    if "word" not in found:
        raise table.error(header, None, f"no column is called 'word'. {col.how_to_name('word')}")
    rows = [row for row in rows if not _BLANK.fullmatch(row["word"])]
    has_paradigms = {STEM, "cell"} <= found and not all(row["input"] for row in rows)
    needed = [STEM, "cell"] if has_paradigms else ["input"] * ("input" in found)
    if not needed and not any(re.search("[ˈ']", row["word"]) for row in rows):
        problem = "the words need a column 'input', or columns 'stem' and 'cell', or stress marks."
        raise table.error(header, None, f"{problem} For a plain word list, use `breeder learn`.")
    entries = []
    for row in rows:
        if lacking := [role for role in needed if not row[role]]:
            name = "stem" if lacking[0] == STEM else lacking[0]
            raise table.error(row, None, f"the word {row['word']!r} has no {name}.")
        if has_paradigms:
            where = "", row[STEM], row["cell"]
        else:
            where = row["input"] or _unstressed(row["word"]), "", ""
        count = _count(table, row)
        entries.append(Entry(row["word"], *where, count, row["gloss"], f"row {row.line}"))
    is_ignored = has_paradigms and any(row["input"] for row in rows)
    return entries, ["Some words have no input, so none of the inputs was used."] * is_ignored


def _check_header(table: Table, header: Row, below: Sequence[Row], is_named: bool) -> None:
    """A cell may have any name, so words could pass for names, and names for words."""
    is_plain = all(re.fullmatch(r"[^A-Z\d]+", name) for name in header)
    if is_plain and not is_named and len(header) > 1 and not _count_names(header):
        advice = "Add a header, such as input,word or sg,pl. If this is one, capitalise it."
        raise table.error(header, None, f"these may be words, not the names of columns. {advice}")
    if below and _count_names(below[0]) > 1 and "cell" not in map(col.role_of, header):
        advice = "Give each column one name, such as nom.sg."
        raise table.error(below[0], None, f"this looks like a second header. {advice}")


def _count_names(row: Row) -> int:
    names = set(map(col.role_of, row))
    return sum(n in (*_ROLES, "transcription") or bool(_CELL_NAME.fullmatch(n)) for n in names)


def _unstressed(text: str) -> str:
    """In a word with dots, a stress mark may stand for one."""
    return re.sub("[ˈˌ']", "", re.sub(r"(?<=[^.])[ˈˌ']", "." * ("." in text), text))


def _count(table: Table, row: Row) -> float:
    if (count := table.count(row, "frequency", 1.0)) < 0:
        raise table.error(row, "frequency", "a frequency cannot be negative.")
    return count


def _from_a_row_a_stem(
    table: Table, header: Row, rows: Sequence[Row], others: Sequence[str]
) -> Iterator[Entry]:
    """A stem is named by its own column, or else by its gloss, or else by its first word."""
    cells = [name for name in others if not is_remarks(name)]
    if len(cells) < 2:
        raise table.error(
            header,
            None,
            "the header needs 'input' and 'word'; or 'stem', 'cell' and 'word'; or the names of "
            "two or more cells, such as 'singular' and 'plural'.",
        )
    lines: dict[str, int] = {}
    for row in rows:
        words = [row[cell] for cell in cells if not _BLANK.fullmatch(row[cell])]
        stem = row[STEM] or row["gloss"] or next(iter(words), "")
        if words and lines.setdefault(stem, row.line) != row.line:
            if row[STEM]:
                raise table.error(row, None, f"row {lines[stem]} has the stem {stem!r} too.")
            stem = f"{stem} ({row.line})"
        count = _count(table, row)
        for cell in cells:
            place = f"row {row.line}, column {cell!r}"
            yield Entry(row[cell], "", stem, cell, count, row["gloss"], place)
