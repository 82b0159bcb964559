"""What each column of a table of candidates holds, whichever tool's layout it has.

OTSoft, maxent.ot, hgR and Prickett's learner all write an input, an output, a frequency, perhaps
a hidden structure, and then marks. They differ in the header and in which cells they leave blank.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

from phonology.errors import InputError
from phonology.tables import MAX_HEADER_ROW, Row, Table, is_remarks

ROLE_NAMES = {
    "input": ["input", "inputs", "ur", "underlying"],
    "output": ["output", "outputs", "sr", "surface", "overt", "candidate", "candidates", "word"],
    "frequency": [
        *["frequency", "frequencies", "freq", "count", "counts", "tokens", "observed", "winner"],
        *["probability", "prob", "p", "n"],
    ],
    "hidden": ["hidden", "hr", "hidden structure"],
}
_ROLES = {name: role for role, names in ROLE_NAMES.items() for name in names}


class Header(NamedTuple):
    """The column of each role and of each constraint. Candidates start at `first_row`."""

    row: Row
    first_row: int
    roles: dict[str, int]
    constraints: dict[str, int]
    short_names: dict[str, str]


def read_header(table: Table, known: Collection[str]) -> Header:
    """`known` constraint names show that a table without frequencies is meant to have none."""
    index, roles = _find_header(table)
    header = table.rows[index]
    constraints = _constraint_columns(table, header, roles, known)
    first_row, short_names = index + 1, {}
    for row in table.rows[first_row : first_row + 1]:
        if all(_ROLES.get(row[at].casefold()) == role or not row[at] for role, at in roles.items()):
            short_names = _short_names(row, constraints)
            first_row += 1
    if first_row == len(table.rows):
        raise table.error(header, None, "there are no candidates below this header.")
    return Header(header, first_row, roles, constraints, short_names)


def _find_header(table: Table) -> tuple[int, dict[str, int]]:
    """The header's place among the rows, and the column of each role."""
    for index, row in enumerate(table.rows[:MAX_HEADER_ROW]):
        indent = next(column for column, cell in enumerate(row) if cell)
        roles = _named_roles(row, indent)
        if "output" in roles and len(roles) > 1:
            return index, roles
        if indent >= 3:  # OTSoft names only the constraints.
            return index, {"input": indent - 3, "output": indent - 2, "frequency": indent - 1}
    if not table.rows:
        raise InputError(f"{table.path}: the file is empty.")
    raise table.error(
        table.rows[0],
        None,
        "this is not the header of a table of tableaux. Name the columns Input, Output and "
        "Frequency, and then the constraints; or leave the first three blank, as OTSoft does.",
    )


def _named_roles(header: Row, indent: int) -> dict[str, int]:
    roles: dict[str, int] = {}
    for column, name in enumerate(header):
        role = _ROLES.get(name.casefold())
        # Among the constraints, a name such as N or SR is more likely one of them.
        if role and (column < indent + len(ROLE_NAMES) or len(name) > 2):
            roles.setdefault(role, column)
    if roles.get("frequency") == indent + 2:
        # As in maxent.ot, the two columns before the frequency may have any names.
        unnamed = [at for at in (indent, indent + 1) if at not in roles.values()]
        missing = [role for role in ("input", "output") if roles.get(role, math.inf) > indent + 2]
        roles |= dict(zip(missing, unnamed, strict=False))
    return roles


def _constraint_columns(
    table: Table, header: Row, roles: dict[str, int], known: Collection[str]
) -> dict[str, int]:
    """The constraints stand together, before or after the other columns."""
    others = [
        column
        for column, name in enumerate(header)
        if column not in roles.values() and not is_remarks(name)
    ]
    named = [column for column in others if header[column]]
    if not named:
        return {}
    first, last = named[0], named[-1]
    for column in named:
        role = _ROLES.get(header[column].casefold())
        if role in roles and len(header[column]) > 2:
            raise table.error(
                header,
                column,
                f"{header[column]!r} and {header[roles[role]]!r} could both be the {role}. "
                "Delete one, or rename it if it is a constraint.",
            )
    if any(first < at < last for at in roles.values()):
        message = f"{header[first]!r} is not Input, Output, Frequency or Hidden."
        raise table.error(header, first, f"{message} Remove it, or move it to the constraints.")
    if "frequency" not in roles and header[first] not in known:
        raise table.error(
            header,
            first,
            f"{header[first]!r} could hold frequencies or marks. Call the column Frequency, "
            "or put a column of that name before it.",
        )
    columns: dict[str, int] = {}
    for column in others:
        if column < min(first, *roles.values()):  # R's row names, or a margin
            continue
        if not (name := header[column]):
            raise table.error(header, column, "this constraint has no name.")
        if columns.setdefault(name, column) != column:
            message = f"column {columns[name] + 1} is also called {name!r}. Rename one."
            raise table.error(header, column, message)
    return columns


def _short_names(row: Row, constraints: dict[str, int]) -> dict[str, str]:
    shorts = [row[column] for column in constraints.values()]
    pairs = zip(shorts, constraints, strict=True)
    return {short: name for short, name in pairs if short and shorts.count(short) == 1}
