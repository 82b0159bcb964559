"""Feature charts as the UCLA Phonotactic Learner takes them: a row for each segment.

A TOML file adds a geometry or a prosodic hierarchy to such a table, or to the IPA.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from phonology.errors import InputError, located
from phonology.features.chart import MAX_SEGMENTS, Chart, Dependents, spelling
from phonology.features.geometry import Geometry, is_well_known, typable
from phonology.features.ipa import IPA, IpaChart
from phonology.hierarchy import HIERARCHY, Hierarchy
from phonology.tables import (
    MAX_HEADER_ROW,
    InputTable,
    Row,
    TableSource,
    is_path,
    is_remarks,
    read_table,
)
from phonology.tables.textfiles import read_text

_MOST_ROWS = 100_000  # of a chart for all languages
_SIGNS = dict.fromkeys("0?", "") | dict.fromkeys("+＋", "+") | dict.fromkeys("-−‐‑‒–—－", "-")
_CORNER_LABELS = {"segment", "segments", "symbol", "phone", "phoneme", "sound", "ipa"}


class _Description(msgspec.Struct, forbid_unknown_fields=True):
    features: str | None = None
    geometry: dict[str, list[str]] | None = None
    hierarchy: Hierarchy = HIERARCHY


def read_chart(
    path: TableSource, geometry: Dependents | None = None, words: Iterable[str] | None = None
) -> Chart:
    """Read a table whose columns are features and whose values are +, -, and 0, ? or nothing.

    Parameters
    ----------
    path : path, DataFrame or rows
        A text file or workbook. A feature that no segment has is dropped. Or a .toml file with
        any of `features` (the name of such a table; IPA by default), `geometry` and `hierarchy`.
    geometry : dict, optional
        What hangs from each class node. Features that it omits hang from the Root.
    words : iterable of str, optional
        The words that the chart is for. Of a chart for all languages, which is too long or has
        contours such as "+,-", only the rows that they use are read.

    >>> read_chart("features.txt", {"Root": ["Lar"], "Lar": ["voice"]})  # doctest: +SKIP
    """
    if is_path(path) and Path(path).suffix.lower() == ".toml":
        return _described(Path(path), geometry, words)
    table = read_table(path, limit=_MOST_ROWS)
    header, rows = _header_and_rows(table)
    margin = min(next(at for at, cell in enumerate(row) if cell) for row in rows)
    columns = _features(table, header, rows, margin)
    if words is not None and (len(rows) > MAX_SEGMENTS or any(map(_has_contour, rows))):
        rows = _used(rows, margin, words)
    remarks = {column for column, name in columns.items() if is_remarks(name)}
    segments: dict[str, dict[str, str]] = {}
    lines: dict[str, int] = {}
    for row in rows:
        symbol = row[margin]
        if len(symbol.split()) != 1:
            fault = f"the symbol {symbol!r} has a space in it" if symbol else "there is no symbol"
            raise table.error(row, margin, f"{fault}. Each row starts with its segment.")
        if len(row) == margin + 1:
            raise table.error(row, None, f"{symbol!r} has no values. Give it some, or delete it.")
        if lines.setdefault(symbol, row.line) != row.line:
            raise table.error(
                row, margin, f"the segment {symbol!r} is also in row {lines[symbol]}."
            )
        segments[symbol] = _values(table, row, columns, {margin, *remarks})
    features = [name for column, name in columns.items() if column not in remarks]
    if not segments:
        raise InputError(f"{table.path}: none of its segments occurs in the words.")
    if sum(map(is_well_known, segments)) > max(1, sum(map(is_well_known, features))):
        raise InputError(
            f"{table.path}: the rows are features. A chart has a row for each segment."
        )
    with located(table.path):
        return _hang(segments, features, geometry or {"Root": []})


def given_chart(features: TableSource | Chart | None, words: Iterable[str] | None = None) -> Chart:
    """A chart as it is, a file's as `read_chart` reads it, or else IPA."""
    if isinstance(features, Chart):
        return features
    if features is None or (is_path(features) and not features):
        return IPA
    return read_chart(features, words=words)


def _described(path: Path, geometry: Dependents | None, words: Iterable[str] | None) -> Chart:
    text = read_text(path)
    try:
        given = msgspec.toml.decode(text, type=_Description)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}") from None
    geometry = geometry or given.geometry
    if given.features is None:
        with located(path):
            chart: Chart = IpaChart(geometry) if geometry else IPA
    elif given.features.lower().endswith(".toml"):
        raise InputError(f"{path}: features names a table with a row for each segment.")
    else:
        chart = read_chart(path.parent / given.features, geometry, words)
    return chart.with_hierarchy(given.hierarchy)


def _has_contour(row: Row) -> bool:
    return any("," in cell and _SIGNS.keys() >= set(cell.split(",")) for cell in row)


def _used(rows: Sequence[Row], margin: int, words: Iterable[str]) -> list[Row]:
    """The rows of the symbols that these words are cut into, longest first."""
    tokens = "\n".join(set(spelling(" ".join(words)).split()))
    possible = [symbol for row in rows if (symbol := spelling(row[margin])) and symbol in tokens]
    longest = "|".join(map(re.escape, sorted(possible, key=len, reverse=True)))
    used = set(re.findall(longest, tokens))
    return [row for row in rows if spelling(row[margin]) in used]


def _header_and_rows(table: InputTable) -> tuple[Row, list[Row]]:
    """The header is what stands above the first values, so that a title may come before it."""
    rows = list(table.rows)
    if spaced := all(len(row) == 1 for row in rows):
        rows = [Row(row.line, row[0].split()) for row in rows]
    valued = (at for at, row in enumerate(rows[:MAX_HEADER_ROW]) if _SIGNS.keys() & row.cells[1:])
    first = next(valued, None)
    if first is None:
        raise InputError(
            f"{table.path}: found no feature values. A chart has a row of feature names, and then "
            "a row for each segment: its symbol, and +, - or 0 for each feature."
        )
    if first == 0:
        raise table.error(rows[0], None, "the names of the features must come above the values.")
    header = max(range(first), key=lambda at: (len(rows[at]) > 1, at))
    width = max(map(len, rows[first:]))
    for row in rows[first:]:
        if spaced and len(row) < width:
            raise table.error(row, None, "a value is missing. Between spaces, write 0 for none.")
    return rows[header], rows[header + 1 :]


def _has_corner(header: Row, rows: Sequence[Row], margin: int) -> bool:
    """Whether the header's first cell stands over the symbols, and so names no feature."""
    if not header[margin] or header[margin].casefold() in _CORNER_LABELS:
        return True
    if is_well_known(header[margin]):
        return False
    longer = sum(len(row) > len(header) for row in rows)
    # Where every value is written out, a few long rows are slips, not the shape of the table.
    return not longer or (2 * longer < len(rows) and all(all(row.cells[margin:]) for row in rows))


def _features(table: InputTable, header: Row, rows: Sequence[Row], margin: int) -> dict[int, str]:
    """The feature whose values are in each column. The symbols are in column `margin`."""
    shift = int(not _has_corner(header, rows, margin))
    columns: dict[str, int] = {}
    for column in range(margin + 1 - shift, len(header)):
        if header[column] and columns.setdefault(name := typable(header[column]), column) != column:
            message = f"the feature {name!r} is also in column {columns[name] + 1}. Rename one."
            raise table.error(header, column, message)
    return {column + shift: name for name, column in columns.items()}


def _values(
    table: InputTable, row: Row, features: dict[int, str], labels: set[int]
) -> dict[str, str]:
    """`labels` are the columns that hold no values, of which the symbol is the first."""
    symbol, values = row[min(labels)], {}
    for column, cell in enumerate(row):
        if column in labels or not cell:
            continue
        if not (name := features.get(column)):
            raise table.error(row, column, f"{cell!r} is in a column that names no feature.")
        if cell not in _SIGNS:
            raise table.error(row, column, f"{name} of {symbol} is {cell!r}. Write +, - or 0.")
        if _SIGNS[cell]:
            values[name] = _SIGNS[cell]
    return values


def _hang(segments: dict[str, dict[str, str]], features: list[str], geometry: Dependents) -> Chart:
    """A chart in which each column is one node, under the name that the geometry gives it."""
    given = Geometry(geometry)
    listed = [name for node, name in enumerate(given.names) if not given.tone >> node & 1]
    names = {feature: feature for feature in features if feature in listed}
    for feature in features:
        node = given.find(feature)
        taken = node is None or node >= len(listed) or given.names[node] in names.values()
        names.setdefault(feature, feature if taken else given.names[node or 0])
    table = {symbol: {names[f]: v for f, v in row.items()} for symbol, row in segments.items()}
    used = set().union(*table.values())
    unused = set(names.values()) - used - set(given.dependents)
    dependents = {
        node: [name for name in below if name not in unused]
        for node, below in given.dependents.items()
    }
    dependents["Root"] += [
        names[feature]
        for feature in features
        if names[feature] in used and names[feature] not in listed
    ]
    return Chart(table, dependents)
