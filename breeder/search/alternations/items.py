"""What `produce` is asked for."""

from collections.abc import Mapping

from breeder.experiment import columns as col
from breeder.search.alternations.headers import starts_with_names
from breeder.search.alternations.table import MAX_WORDS
from phonology.errors import InputError
from phonology.tables import TableSource, is_path, read_table

Item = str | tuple[str, str]  # an input, or a stem and a cell


def read_items(source: TableSource, columns: Mapping[str, str] | None = None) -> list[Item]:
    """What to produce: the column `input`, or `stem` and `cell`; or else a list of either kind.

    >>> read_items(["pad+a", ("dog", "plural")]), read_items([{"Lemma": "dog", "Cell": "plural"}])
    (['pad+a', ('dog', 'plural')], [('dog', 'plural')])
    """
    table = read_table(source, limit=MAX_WORDS)
    if not (is_path(source) or table.has_names or columns or starts_with_names(table.rows)):
        if wrong := [row.cells for row in table.rows if len(row) > 2]:
            raise InputError(f"An item is an input, or a stem and a cell, not {wrong[0]!r}.")
        return [(row[0], row[1]) if len(row) == 2 else row[0] for row in table.rows]
    if not table.rows:
        raise InputError(f"{table.path}: the file is empty.")
    header = table.below_title()[0]
    roles = ("input", "stem", "spelling", "gloss", "cell")
    places = col.find(table, header, roles, columns or {})[0]
    stem = next((places[role] for role in roles[1:-1] if role in places), None)
    has_cells = stem is not None and "cell" in places
    if not has_cells and "input" not in places:
        raise table.error(header, None, "the header needs 'input', or 'stem' and 'cell'.")
    rows = table.below(header, places | {"stem": stem})
    return [row["input"] or ((row["stem"], row["cell"]) if has_cells else "") for row in rows]
