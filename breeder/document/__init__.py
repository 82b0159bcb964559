"""What a result shows: one document of blocks, which text, LaTeX and HTML render."""

from breeder.document.blocks import Block, Bullets, Figure, Heading, Paragraph, Table, Verbatim
from breeder.document.document import Document, Shown
from breeder.document.tableau import Tableau, build_tableau

__all__ = [
    "Block",
    "Bullets",
    "Document",
    "Figure",
    "Heading",
    "Paragraph",
    "Shown",
    "Table",
    "Tableau",
    "Verbatim",
    "build_tableau",
]
