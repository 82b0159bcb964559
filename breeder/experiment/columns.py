"""The columns of a user's table. One that is ignored must not be one that was meant to count."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence

from phonology.tables import Row, Table

_LOSER_COLUMN = re.compile(r"loser[ _.]?\d*")
_MOST_PHASES = 20  # a column with more values than this holds something else, such as glosses


def is_like_a_test(phase: str) -> bool:
    return bool(re.search("test|generali[sz]|held.?out|transfer", phase.casefold()))


def loser_columns(header: Row) -> list[str]:
    """loser, loser2 and so on."""
    return [name for name in map(str.casefold, header) if _LOSER_COLUMN.fullmatch(name)]


def other_columns(table: Table, header: Row, known: Collection[str]) -> list[str]:
    """The columns that will be ignored. None of them may look like a slip for one that is read."""
    names = [name.casefold() for name in header if name]
    others, absent = [n for n in names if n not in known], [n for n in known if n not in names]
    for name in others:
        meant = difflib.get_close_matches(name, absent, 1, 0.8)
        if meant := meant or [full for full in absent if len(name) > 3 and full.startswith(name)]:
            problem = f"Did you mean {meant[0]!r}? If not, give it a name that is less like that."
            raise table.error(header, None, f"the column {name!r} would be ignored. {problem}")
    return others


def refuse_stray_labels(
    table: Table, header: Row, rows: Sequence[Row], others: Iterable[str], labels: Collection[str]
) -> None:
    """Without labels every word wins, which is wrong if the labels go by another name."""
    for name in others:
        values = {row[name].casefold() for row in rows}
        if name in ("loser", "losers") or len(values) == 2 < len(rows) or values <= set(labels):
            raise table.error(
                header,
                None,
                f"no column is called 'label'. If {name!r} tells winners from losers, rename it. "
                "If all the words are winners, add a label column that says so.",
            )


def refuse_stray_tests(table: Table, rows: Sequence[Row], others: Iterable[str]) -> None:
    """Without phases every row is trained on, which is wrong if they go by another name."""
    for name in others:
        values = {row[name] for row in rows}
        if 1 < len(values) <= _MOST_PHASES and (tests := set(filter(is_like_a_test, values))):
            row = next(row for row in rows if row[name] in tests)
            raise table.error(
                row,
                name,
                f"this says {row[name]!r}, but the row would be trained on, because no column is "
                "called 'phase'. Rename the column, or add one that says 'training' or 'test'.",
            )
