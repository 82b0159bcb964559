"""Drawing trees and words in any medium."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from phonology.drawing.diagram import Diagram
from phonology.drawing.forest import to_fitted, to_forest
from phonology.drawing.labels import of_constraint, of_word, own_caption
from phonology.drawing.svg import to_svg
from phonology.errors import InputError, check_among
from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.latex import whole_document
from phonology.tables import FilePath, write_bytes, write_text
from phonology.trees.exchange import to_graphml, to_json
from phonology.trees.parser import parse
from phonology.trees.tree import Tree
from phonology.words import Word, read_word

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Drawable = Tree | Word | str

TEXT_FORMATS = ["text", "svg", "forest", "tex", "json", "graphml"]
_SUFFIXES = {".txt": "text"} | {f".{f}": f for f in ("svg", "pdf", "png", "tex", "json", "graphml")}
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


class Drawing:
    """Constraints or words side by side. It prints as text, and a notebook shows it as a picture.

    Parameters
    ----------
    trees : Tree, Word, str, or a list of them
        Text is read as a constraint.
    captions : list of str, str or bool
        One for each tree. True gives each its notation, and False gives none.
    chart : Chart
        That of the words, and of constraints given as text.
    expand : bool
        Whether to show the features of whole segments too.

    >>> print(Drawing("*[-son +voice]]σ", captions=False))
         *PrWd
           │
           σ R
           │
         Root
       ┌───┴────┐
    [−son]     Lar
                │
            [+voice]
    """

    def __init__(
        self,
        trees: Drawable | Iterable[Drawable],
        captions: Sequence[str] | str | bool = True,
        *,
        chart: Chart = IPA,
        expand: bool = False,
    ) -> None:
        given = [trees] if isinstance(trees, Drawable) else list(trees)
        if not given:
            raise InputError("There is nothing to draw.")
        items = [parse(item, chart) if isinstance(item, str) else item for item in given]
        self._words = [item if isinstance(item, Word) else None for item in items]
        self._names = [_name(i, chart) if isinstance(i, Word) else str(i) for i in items]
        self.trees = [Tree.from_word(i, chart) if isinstance(i, Word) else i for i in items]
        if isinstance(captions, bool):
            captions = [own_caption(name) if captions else "" for name in self._names]
        elif isinstance(captions, str):
            captions = [captions]
        if len(captions) != len(given):
            raise InputError(f"Give a caption for each tree: {len(given)}, not {len(captions)}.")
        self.captions = [_UNPRINTABLE.sub(" ", caption) for caption in captions]
        self.expand = expand

    @cached_property
    def _diagrams(self) -> list[Diagram]:
        tops = [
            of_word(word, tree.view(), tree.chart, self.expand)
            if word
            else of_constraint(tree.view(), tree.chart, self.expand)
            for tree, word in zip(self.trees, self._words, strict=True)
        ]
        return list(map(Diagram, tops, self.captions))

    def text(self) -> str:
        """For a terminal."""
        from phonology.drawing.terminal import to_text  # its table of widths is slow to load

        return to_text(self._diagrams)

    def svg(self) -> str:
        """A small `<svg>` element in the colour of the text around it. It needs no matplotlib."""
        return to_svg(self._diagrams, _UNPRINTABLE.sub(" ", "; ".join(self._names)))

    def forest(self) -> str:
        """LaTeX to paste into a document that loads `forest` and `tipa`."""
        return to_forest(self._diagrams)

    def fitted_forest(self) -> str:
        """The same in rows that fit the line."""
        return to_fitted(self._diagrams)

    def tex(self) -> str:
        """A whole LaTeX document."""
        return whole_document("", self.fitted_forest()).rstrip()

    def json(self) -> str:
        """A line for each tree, which `phonology.from_json` reads."""
        return "\n".join(map(to_json, self.trees))

    def graphml(self) -> str:
        """The one tree, as `phonology.from_graphml` reads it."""
        if len(self.trees) > 1:
            raise InputError("A GraphML file holds one tree. Draw each by itself, or use JSON.")
        return to_graphml(self.trees[0])

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """Paint on matplotlib axes, shrinking to fit them, or else on a new figure."""
        from phonology.drawing.figure import to_axes

        return to_axes(self._diagrams, axes)

    def render(self, format: str) -> str:
        """The drawing in one of `TEXT_FORMATS`."""
        check_among(format, TEXT_FORMATS, "format")
        return str(getattr(self, format)())

    def save(self, path: FilePath, format: str | None = None) -> None:
        """Write a file, in the format that its name implies unless one is given."""
        format = format or _SUFFIXES.get(Path(path).suffix.lower())
        if format is None:
            raise InputError(f"{path}: the name must end in one of {', '.join(_SUFFIXES)}.")
        if format in ("pdf", "png"):
            from phonology.drawing.figure import to_image

            write_bytes(path, to_image(self._diagrams, format))
        else:
            write_text(path, self.render(format) + "\n")

    __str__ = text
    _repr_svg_ = svg


def _name(word: Word, chart: Chart) -> str:
    """A word as it was typed, unless it has since been given other feet or stress."""
    if word.text and read_word(word.text, chart).roles == word.roles:
        return word.text
    return word.transcription("", chart)
