"""Named constraints in our notation: from a list, a mapping, a text file or a table."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from phonology import IPA, Chart, Tree, parse
from phonology.errors import InputError
from phonology.tables import FilePath, read_table, read_text

Constraints: TypeAlias = Mapping[str, Tree | str] | Iterable[Tree | str] | FilePath

# In any other file, a comma belongs to the notation.
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


def named_trees(constraints: Constraints, chart: Chart | None) -> dict[str, Tree]:
    """Each constraint by its name, or by its notation if it has none."""
    named: Iterable[tuple[str, str, Tree | str]]
    if isinstance(constraints, str | os.PathLike):
        is_table = Path(constraints).suffix.lower() in _TABLES
        named = _rows(constraints) if is_table else _lines(constraints, chart or IPA)
    elif isinstance(constraints, Mapping):
        named = (("", name, constraint) for name, constraint in constraints.items())
    else:
        named = (("", str(constraint), constraint) for constraint in constraints)
    trees: dict[str, Tree] = {}
    for place, name, constraint in named:
        try:
            if name in trees:
                raise InputError(f"two constraints are called {name!r}.")
            trees[name] = (
                parse(constraint, chart or IPA) if isinstance(constraint, str) else constraint
            )
        except InputError as error:
            raise InputError(f"{place}{error}") from None
    if not trees:
        raise InputError("no constraints were given.")
    return trees


def _rows(path: FilePath) -> Iterable[tuple[str, str, str]]:
    """The columns Name and Constraint, of which the first and the header are optional."""
    table = read_table(path)
    if table.find_header("constraint"):
        for row in table.records("constraint"):
            yield f"{path}, row {row.line}: ", row["name"] or row["constraint"], row["constraint"]
        return
    for row in table.rows:
        if len(row) > 2:
            raise table.error(row, None, "without a header, a row is a name and a constraint.")
        yield f"{path}, row {row.line}: ", row[0] or row[1], row[1] or row[0]


def _lines(path: FilePath, chart: Chart) -> Iterable[tuple[str, str, str]]:
    """A constraint a line, after its name and a tab or ": " if it has one."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if text := line.strip():
            place = f"{path}, line {number}: "
            name, separator, notation = text.partition("\t" if "\t" in text else ": ")
            if separator == ": " and _is_notation(text, chart):
                raise InputError(
                    f"{place}the colon could end the name {name!r} or make a segment long. "
                    "Write ː for length, or put * after the name."
                )
            yield place, name.strip(), notation.strip() or text


def _is_notation(text: str, chart: Chart) -> bool:
    try:
        parse(text, chart)
    except InputError:
        return False
    return True
