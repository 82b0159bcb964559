"""A document, its three renderings and its saved form."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import msgspec

from breeder.document.blocks import Block, Figure
from breeder.document.html import as_html, style
from breeder.document.latex import NEEDS, as_latex
from breeder.document.text import as_text
from phonology.errors import InputError
from phonology.latex import whole_document
from phonology.tables import write_bytes, write_text

SUMMARY, SAVED = "summary.txt", "summary.json"


class Document(msgspec.Struct):
    """A title and blocks.

    >>> from breeder.document import Paragraph, Table
    >>> weights = Table(["constraint", "weight"], [["Max", 1.5], ["Dep", 0.25]])
    >>> print(Document("A grammar", [weights, Paragraph("It is short.")]))
    A grammar
    <BLANKLINE>
    constraint  weight
    Max           1.50
    Dep           0.25
    <BLANKLINE>
    It is short.
    """

    title: str
    blocks: Sequence[Block]

    def __post_init__(self) -> None:
        self.blocks = list(self.blocks)

    def text(self) -> str:
        """For a terminal, without a line break at the end."""
        return "\n\n".join(filter(None, [self.title, *map(as_text, self.blocks)]))

    def latex(self, whole: bool = True) -> str:
        """A whole LaTeX document, or only the blocks, to paste into one."""
        body = "\n\n".join(filter(None, map(as_latex, self.blocks)))
        return whole_document(self.title, body) if whole else NEEDS + body

    def html(self) -> str:
        """One element with its own style, as a notebook shows it."""
        title = f"<h3>{escape(self.title)}</h3>" if self.title else ""
        body = "".join(map(as_html, self.blocks))
        return f'<div class="document"><style>{style()}</style>{title}{body}</div>'

    __str__ = text
    _repr_html_ = html

    def save(self, folder: Path) -> None:
        """Write a folder's summary.txt, and the summary.json that `inspect` and `report` show."""
        blocks = [_saved(block) if isinstance(block, Figure) else block for block in self.blocks]
        write_text(folder / SUMMARY, self.text() + "\n")
        write_bytes(folder / SAVED, msgspec.json.encode(Document(self.title, blocks)) + b"\n")

    @classmethod
    def saved(cls, folder: Path) -> "Document":
        """What `save` wrote."""
        path = folder / SAVED
        try:
            document = msgspec.json.decode(path.read_bytes(), type=cls)
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror}).") from error
        except ValueError as error:
            raise InputError(f"{path} is damaged ({error}).") from error
        for block in document.blocks:
            if isinstance(block, Figure) and not str(block.image).startswith("data:image/"):
                block.image = folder / Path(str(block.image)).name
        return document


def _saved(figure: Figure) -> Figure:
    is_file = isinstance(figure.image, Path)
    return Figure(figure.image.name if is_file else figure.address(), figure.caption)


class Shown:
    """A result that prints, typesets and shows in a notebook whatever its `document` holds."""

    __slots__ = ()

    def document(self) -> Document:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.document().text()

    __repr__ = __str__

    def latex(self) -> str:
        """A whole LaTeX document."""
        return self.document().latex()

    def _repr_html_(self) -> str:
        return self.document().html()
