"""The parts of a document. They hold plain data, so that a folder can save them as JSON."""

import base64
import numbers
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from breeder.document.tableau import Tableau
from breeder.wording import cell_text, is_missing
from phonology.errors import InputError

MOST_ROWS = 60
Content = Literal["text", "number", "notation"]  # what a column holds
TEXT: Content = "text"
NUMBER: Content = "number"
NOTATION: Content = "notation"


class Heading(Struct, tag=True):
    text: str


class Paragraph(Struct, tag=True):
    """Plain text, not yet wrapped. A line break in it is kept."""

    text: str


class Bullets(Struct, tag=True):
    items: Sequence[str]
    caption: str = ""


class Verbatim(Struct, tag=True):
    """Text that is laid out already, such as the summary of a folder that saved no document."""

    text: str


class Table(Struct, tag=True):
    """Rows of text, numbers or trees. None and NaN are blank, and so may the header be.

    Parameters
    ----------
    header, rows, caption
        The cells are turned into text at once.
    formats
        How fractions are written: one format, or formats by column name with the rest as usual.
    most
        How many rows a terminal or a notebook shows. It says how many more there are.
    links
        The columns whose cells the report looks up when they are chosen: stems, words or inputs.
    kinds
        TEXT, NUMBER or NOTATION for each column. By default its cells decide.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    formats: str | Mapping[str, str] = "z.2f"
    most: int | None = MOST_ROWS
    links: Sequence[str] = ()
    kinds: Sequence[Content] = ()

    def __post_init__(self) -> None:
        columns = list(zip(*self.rows, strict=True)) or [() for _ in self.header]
        self.header = list(self.header) or ["" for _ in columns]
        self.kinds = list(self.kinds or map(_kind, columns))
        if not len(self.header) == len(columns) == len(self.kinds):
            raise ValueError("a table's header and rows differ in length")
        texts = (
            [cell_text(cell, self._format(name)) for cell in column]
            for name, column in zip(self.header, columns, strict=True)
        )
        self.rows = [list(row) for row in zip(*texts, strict=True)]

    @classmethod
    def of_columns(cls, columns: Mapping[str, Iterable[Any]], **options: Any) -> "Table":
        """From columns by name, or a data frame. An underscore in a name is shown as a space."""
        header = [str(name).replace("_", " ") for name in columns]
        return cls(header, list(zip(*(columns[name] for name in columns), strict=True)), **options)

    def _format(self, name: str) -> str:
        return self.formats if isinstance(self.formats, str) else self.formats.get(name, "z.2f")

    def cut(self, most: int | None) -> tuple[Sequence[Sequence[str]], str]:
        """The first rows, and a remark on the rest."""
        if most is None or len(self.rows) <= most:
            return self.rows, ""
        return self.rows[:most], f"(and {len(self.rows) - most:,} more)"


def _kind(cells: Sequence[Any]) -> Content:
    filled = [c for c in cells if (c != "" if isinstance(c, str) else not is_missing(c))]
    if filled and all(isinstance(cell, numbers.Number) for cell in filled):
        return NUMBER
    return TEXT if all(isinstance(cell, str | numbers.Number) for cell in filled) else NOTATION


class Figure(Struct, tag=True):
    """A plot or some trees. Text and LaTeX show the trees, and HTML shows both.

    `image` is a `Drawing`, a function that returns a matplotlib figure, or the `Path` of an SVG or
    PNG file in the folder that the document is saved in. Nothing is drawn until it is shown.
    """

    image: Any
    caption: str = ""

    @property
    def is_drawing(self) -> bool:
        return hasattr(self.image, "forest")

    def address(self) -> str:
        """The image as a data: address, in which a browser runs no script."""
        if isinstance(self.image, str):  # it was drawn when its document was saved
            return self.image
        medium = "svg+xml"
        if isinstance(self.image, Path):
            if not self.image.is_file():
                raise InputError(f"{self.image} is missing.")
            content = self.image.read_bytes()
            medium = "png" if self.image.suffix == ".png" else medium
        elif self.is_drawing:
            content = self.image.svg().encode()
        else:
            from breeder.figures import figure_bytes

            content = figure_bytes(self.image(), ".svg")
        return f"data:image/{medium};base64,{base64.b64encode(content).decode()}"


Block = Heading | Paragraph | Bullets | Verbatim | Table | Tableau | Figure
