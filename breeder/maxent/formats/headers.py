"""What each column of a table of candidates holds, whichever tool's layout it has.

OTSoft, maxent.ot, hgR and Prickett's learner all write an input, an output, a frequency, perhaps
a hidden structure, and then marks. They differ in the header and in which cells they leave blank.
"""

import math
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from breeder.experiment.columns import role_of
from phonology.errors import InputError
from phonology.tables import MAX_HEADER_ROW, InputTable, Row, is_number, is_remarks

# The roles of a tableau's columns, by those that `role_of` gives or by names of their own.
_ROLES = {"input": "input", "word": "output", "frequency": "frequency", "hidden": "hidden"}
_ROLES |= dict.fromkeys(["winner", "probability", "prob", "p"], "frequency")
_LABEL_COLUMNS = 4  # at most, before the constraints
# The columns that say whose responses to what a tableau holds. They may stand anywhere.
_GROUPINGS = dict.fromkeys(["item", "itemid", "stem"], "item")
_GROUPINGS |= dict.fromkeys(["participant", "speaker", "speakerid"], "speaker")
_ALSO_CONSTRAINTS = ("stem", "root", "subject")


class Header(NamedTuple):
    """The column of each role and of each constraint. Candidates start at `first_row`."""

    row: Row
    first_row: int
    roles: dict[str, int]
    constraints: dict[str, int]
    short_names: dict[str, str]


def read_header(table: InputTable, known: Collection[str]) -> Header:
    """`known` constraint names show that a table without frequencies is meant to have none."""
    index, roles = _find_header(table)
    header, first_row = table.rows[index], index + 1
    below = table.rows[first_row] if first_row < len(table.rows) else Row(0, [])
    if below and all(_role(below[at]) == role or not below[at] for role, at in roles.items()):
        first_row += 1
        # OTSoft tells constraints apart by their short names, so long ones may be shared.
        shared = {name for name, n in Counter(header).items() if name and n > 1}
        names = [below[at] or name if name in shared else name for at, name in enumerate(header)]
        header = Row(header.line, names)
    roles |= _groupings(table, header, roles, first_row)
    if "input" not in roles and "item" in roles:
        roles["input"] = roles.pop("item")
    constraints = _constraint_columns(table, header, roles, known)
    short_names = _short_names(below, constraints) if first_row > index + 1 else {}
    if first_row == len(table.rows):
        raise table.error(header, None, "there are no candidates below this header.")
    return Header(header, first_row, roles, constraints, short_names)


def _find_header(table: InputTable) -> tuple[int, dict[str, int]]:
    """The header's place among the rows, and the column of each role."""
    rows = list(table.rows[:MAX_HEADER_ROW])
    for index, row in enumerate(rows):
        indent = next(column for column, cell in enumerate(row) if cell)
        roles = _named_roles(row, indent)
        if "output" in roles and len(roles) > 1:
            return index, roles
        if indent >= 3 and not _holds_weights(row, rows[index + 1 :]):
            # OTSoft names only the constraints, and passes over a title before the long names.
            above = rows[index - 1]
            is_second = index > 0 and len(above) == len(row) and not is_number(above[indent])
            return index - 1 if is_second else index, {
                "input": indent - 3,
                "output": indent - 2,
                "frequency": indent - 1,
            }
    if not table.rows:
        raise InputError(f"{table.path}: the file is empty.")
    raise table.error(
        table.rows[0],
        None,
        "this is not the header of a table of tableaux. Name the columns Input, Output and "
        "Frequency, and then the constraints; or leave the first three blank, as OTSoft does.",
    )


def _holds_weights(row: Row, below: list[Row]) -> bool:
    """Whether this is a spreadsheet's row of numbers above the names of the constraints."""
    names = list(filter(None, below[0].cells[3:])) if below else []
    are_names = bool(names) and not any(is_number(name) or not name.strip("*! ") for name in names)
    return are_names and all(map(is_number, filter(None, row)))


def _role(name: str) -> str | None:
    return _ROLES.get(role_of(name))


def _named_roles(header: Row, indent: int) -> dict[str, int]:
    roles: dict[str, int] = {}
    labels = _LABEL_COLUMNS + sum(role_of(name) in _GROUPINGS for name in header)
    for column, name in enumerate(header):
        role = _role(name)
        # Among the constraints, a name such as N or SR is more likely one of them.
        if role and (column < indent + labels or len(name) > 2):
            roles.setdefault(role, column)
    if roles.get("frequency") == indent + 2 and not {"input", "output"} <= roles.keys():
        # As in maxent.ot, the two columns before the frequency may have any names.
        unnamed = [at for at in (indent, indent + 1) if at not in roles.values()]
        missing = [role for role in ("input", "output") if roles.get(role, math.inf) > indent + 2]
        roles |= dict(zip(missing, unnamed, strict=False))
    return roles


def _groupings(
    table: InputTable, header: Row, roles: dict[str, int], first_row: int
) -> dict[str, int]:
    found: dict[str, int] = {}
    for column, name in enumerate(header):
        if column in roles.values() or not (role := _GROUPINGS.get(role_of(name))):
            continue
        if name.casefold() in _ALSO_CONSTRAINTS and column > max(roles.values()):
            cells = set(table.rows[first_row:].column(column))
            if all(is_number(cell) or not cell.strip("*! ") for cell in cells):
                continue
        if found.setdefault(role, column) != column:
            problem = f"{name!r} and {header[found[role]]!r} could both be the {role}."
            raise table.error(header, column, f"{problem} Delete one, or call it Notes.")
    return found


def _constraint_columns(
    table: InputTable, header: Row, roles: dict[str, int], known: Collection[str]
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
        role = _role(header[column])
        if role in roles and len(header[column]) > 2:
            raise table.error(
                header,
                column,
                f"{header[column]!r} and {header[roles[role]]!r} could both be the {role}. "
                "Delete one, or rename it if it is a constraint.",
            )
    if any(first < at < last for role, at in roles.items() if role in _ROLES.values()):
        message = f"{header[first]!r} is not Input, Output, Frequency, Hidden, Item or Speaker."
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
