"""Data frames and rows in memory. pandas is slow to import, so only making a frame imports it."""

import itertools
import numbers
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from phonology.errors import InputError
from phonology.tables.rows import CELL_BREAK

if TYPE_CHECKING:
    import pandas

DataFrame: TypeAlias = "pandas.DataFrame"


def as_frame(data: Any) -> DataFrame:
    """From columns by name, or from rows that are dicts."""
    import pandas

    return pandas.DataFrame(data)


def names_and_rows(source: Any) -> tuple[list[str] | None, Iterable[Any]]:
    """The names of the columns, if the source keeps them apart from its rows, and the rows."""
    if hasattr(source, "reset_index"):
        return _of_pandas(source)
    if hasattr(source, "iter_rows") and hasattr(source, "columns"):  # polars
        return source.columns, source.iter_rows()
    if isinstance(source, Mapping):
        return _of_dict(source)
    if not isinstance(source, Iterable) and hasattr(source, "to_frame"):  # a result
        return _of_pandas(source.to_frame())
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        kind = type(source).__name__
        raise InputError(f"A table is a path, a data frame or a list of rows, not {kind}.")
    rows = iter(source)
    first = list(itertools.islice(rows, 1))
    rows = itertools.chain(first, rows)
    if first and isinstance(first[0], Mapping):
        records = list(rows)
        if not all(isinstance(record, Mapping) for record in records):
            raise InputError("If one row is a dict, all must be.")
        keys = dict.fromkeys(itertools.chain.from_iterable(records))
        return list(map(cell_text, keys)), (map(record.get, keys) for record in records)
    return getattr(first[0], "_fields", None) if first else None, rows


def numbered_rows(names: list[str] | None, rows: Iterable[Any]) -> Iterator[tuple[int, list[str]]]:
    """Rows count from 1, below any names. A lone value is a row of one cell."""
    if names is not None:
        yield 0, list(names)
    for number, row in enumerate(rows, 1):
        is_cell = isinstance(row, str | bytes) or not isinstance(row, Iterable)
        cells = [cell_text(row)] if is_cell else list(map(cell_text, row))
        if CELL_BREAK in "".join(cells):
            raise InputError(f"Row {number} holds a NUL character, which is not text.")
        yield number, cells


def cell_text(value: object) -> str:
    """Missing values are empty, truth is 1 or 0, and a list is its items between spaces.

    >>> [cell_text(value) for value in (None, float("nan"), True, 2.0, ["p", "a"])]
    ['', '', '1', '2', 'p a']
    """
    if isinstance(value, str):
        return value
    if hasattr(value, "tolist"):  # numpy's numbers and arrays
        value = value.tolist()
    if isinstance(value, list | tuple):
        return " ".join(map(cell_text, value))
    if isinstance(value, bool):
        return str(int(value))
    pandas = sys.modules.get("pandas")  # Its own missing values exist only once it is imported.
    if value is None or (pandas and pandas.isna(value) is True) or value != value:
        return ""
    return str(value).removesuffix(".0") if isinstance(value, numbers.Real) else str(value)


def _of_pandas(source: Any) -> tuple[list[str] | None, Iterable[Any]]:
    """An index is a column if it has a name or holds text."""
    frame = source.to_frame() if source.ndim == 1 else source
    is_unnamed = all(isinstance(name, numbers.Integral) for name in frame.columns)
    # pandas makes up names for the blanks of a header.
    names = [re.sub(r"^Unnamed: \d+$", "", cell_text(name)) for name in frame.columns]
    rows = frame.itertuples(index=False, name=None)
    if any(frame.index.names) and not set(frame.index.names) <= set(frame.columns):
        names = [*map(cell_text, frame.index.names), *names]
        rows = frame.reset_index(allow_duplicates=True).itertuples(index=False, name=None)
    elif not any(frame.index.names) and frame.index.inferred_type == "string":
        is_unnamed |= source.ndim == 1 and source.dtype.kind in "iuf"  # words and their counts
        names, rows = ["", *names], frame.itertuples(name=None)
    return None if is_unnamed else names, rows


def _of_dict(source: Mapping[Any, Any]) -> tuple[list[str] | None, Iterable[Any]]:
    """Columns by name, or else pairs, such as words and their counts."""
    columns = source.values()
    if not all(hasattr(each, "__len__") and not isinstance(each, str) for each in columns):
        return None, source.items()
    if len(set(map(len, columns))) > 1:
        raise InputError("The columns of the dict differ in length.")
    cells = [each.values() if isinstance(each, Mapping) else each for each in columns]
    return list(map(cell_text, source)), zip(*cells, strict=True)
