"""How often the word of each row was observed. Word lists and problems agree on this."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from breeder.experiment import columns as col
from breeder.experiment.settings import MAX_FREQUENCY
from phonology.errors import InputError, suggestion
from phonology.tables import InputTable, PackedRows

ROLES = ("frequency", "label", "language", "phase")


def observed_counts(
    table: InputTable,
    rows: PackedRows,
    places: Mapping[str, int],
    language: str | None = None,
    blank: float = 0.0,
    words: Sequence[str] = (),
) -> tuple[list[float], list[str]]:
    """Each row's count, which is 0 if it is left out, and notes on those that are.

    `places` has the column of each role. An empty count is `blank`, unless all are empty. Given
    the `words`, those that are starred or blank are left out as well.
    """
    cells = {role: rows.column(places[role]) for role in ROLES if role in places}
    counts, reasons = [1.0] * len(rows), {}
    if any(cells.get("frequency", ())):
        counts = _counts(table, rows, places["frequency"], cells["frequency"], blank)
        if not blank:
            reasons["they have no count"] = list(map(col.is_missing, cells["frequency"]))
    if "label" in cells:
        reasons["they are labelled illegal"] = _losers(table, rows, places["label"], cells["label"])
    if "phase" in cells:
        reasons["they are test items"] = list(map(col.is_like_a_test, cells["phase"]))
    if "language" in cells or language:
        reasons["they are of another language"] = _foreign(table, cells.get("language"), language)
    reasons["they are starred"] = [word.startswith(col.STAR) for word in words]
    reasons["they are blank"] = list(map(col.is_blank, words))
    notes = []
    for reason, flags in reasons.items():
        if any(flags):
            notes.append(left_out(reason, sum(flags), len(rows)))
            counts = [0.0 if flag else count for flag, count in zip(flags, counts, strict=True)]
    return counts, notes


def left_out(reason: str, count: int, total: int) -> str:
    return f"Left out, because {reason}: {count:,} of {total:,} words."


def refuse_unused_labels(
    table: InputTable, rows: PackedRows, unused: Mapping[str, int], settled: Collection[str]
) -> None:
    """No column that will be ignored may sort words into legal and illegal."""
    for name, at in unused.items():
        is_known = col.role_of(name.strip("'")) in ("gloss", "spelling", "word", col.LOSER)
        if "label" not in settled and not is_known and col.names_losers(rows.column(at)):
            problem = f"column {name} seems to mark some words as illegal."
            raise InputError(f"{table.path}: {problem} {col.how_to_name('label')}")


def _counts(
    table: InputTable, rows: PackedRows, column: int, cells: Sequence[str], blank: float
) -> list[float]:
    values: dict[str, float] = {}
    for at, cell in enumerate(cells):
        if cell not in values:
            values[cell] = blank if col.is_missing(cell) else table.count(rows[at], column)
            if not 0 <= values[cell] <= MAX_FREQUENCY:
                raise table.error(rows[at], column, f"a frequency is from 0 to {MAX_FREQUENCY:g}.")
    return [values[cell] for cell in cells]


def _losers(table: InputTable, rows: PackedRows, column: int, cells: Sequence[str]) -> list[bool]:
    """A row with no label wins, unless only the winners are labelled."""
    labels = {cell: col.LABELS.get(cell.casefold()) for cell in dict.fromkeys(cells) if cell}
    for cell, label in labels.items():
        if label is None:
            problem = f"{cell!r} is not a label such as legal or illegal."
            advice = "If the column has none, say --column label="
            raise table.error(rows[cells.index(cell)], column, f"{problem} {advice}")
    unlabelled = col.LOSER if set(labels.values()) == {col.WINNER} else col.WINNER
    return [labels.get(cell, unlabelled) == col.LOSER for cell in cells]


def _foreign(table: InputTable, cells: Iterable[str] | None, language: str | None) -> list[bool]:
    if cells is None:
        raise InputError(f"{table.path}: no column names the language of each word.")
    names = sorted(set(filter(None, cells)))
    if language not in names and (language or len(names) > 1):
        raise InputError(
            f"{table.path}: keep one of its languages, as `learn --language` does, or pool them "
            f"with --column language=. {suggestion(language or '', names)}"
        )
    return [bool(language) and cell != language for cell in cells]
