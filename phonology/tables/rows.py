"""The rows of a table."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import overload

CELL_BREAK = "\0"  # No text that is read holds this character.


@dataclass(slots=True)
class Row:
    """A row's cells: `row[0]` is the first, and a record also has `row["word"]`.

    A cell that is not there is empty.

    >>> Row(1, ["pa"])[5]
    ''
    """

    line: int
    cells: list[str]
    columns: Mapping[str, int] | None = None

    def position(self, column: int | str) -> int | None:
        """A column's index, or None for a name that the header lacks."""
        return (self.columns or {}).get(folded(column)) if isinstance(column, str) else column

    def __getitem__(self, column: int | str) -> str:
        index = self.position(column)
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)


@dataclass
class PackedRows(Sequence[Row]):
    """Rows kept as one string each: a list would spend eight bytes on every empty cell."""

    lines: list[int]
    texts: list[str]

    @classmethod
    def of(
        cls, numbered: Iterable[tuple[int, list[str]]], composed: bool = True, most: int = -1
    ) -> "PackedRows":
        """The first `most` rows that are not blank, stripped and with no empty cells at the end."""
        rows = cls([], [])
        for line, cells in numbered:
            text = CELL_BREAK.join(cells)
            if text.split(maxsplit=1) != [text]:  # Most rows have no space to strip.
                text = CELL_BREAK.join(map(str.strip, cells))
            if text := text.rstrip(CELL_BREAK):
                rows.lines.append(line)
                rows.texts.append(unicodedata.normalize("NFC", text) if composed else text)
                if len(rows.lines) == most:
                    break
        return rows

    def where(self, kept: Sequence[object]) -> "PackedRows":
        """The rows whose flags are true."""
        lines, texts = itertools.compress(self.lines, kept), itertools.compress(self.texts, kept)
        return PackedRows(list(lines), list(texts))

    def width(self) -> int:
        """How many cells the longest row has."""
        return 1 + max(map(str.count, self.texts, itertools.repeat(CELL_BREAK)), default=0)

    def column(self, index: int) -> list[str]:
        """One cell of each row, without the cost of splitting what follows it."""
        starts = (text.split(CELL_BREAK, index + 1) for text in self.texts)
        return [cells[index] if index < len(cells) else "" for cells in starts]

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> "PackedRows": ...
    def __getitem__(self, index: int | slice) -> "Row | PackedRows":
        if isinstance(index, slice):
            return PackedRows(self.lines[index], self.texts[index])
        return Row(self.lines[index], self.texts[index].split(CELL_BREAK))

    def __iter__(self) -> Iterator[Row]:
        return map(Row, self.lines, self.cells())

    def cells(self) -> Iterator[list[str]]:
        """Those of each row, without the cost of a `Row`."""
        return map(str.split, self.texts, itertools.repeat(CELL_BREAK))

    def __len__(self) -> int:
        return len(self.lines)


def folded(name: str) -> str:
    """A column's name, as it is compared."""
    return unicodedata.normalize("NFC", name).casefold()
