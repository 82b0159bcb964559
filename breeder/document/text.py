"""Blocks for a terminal."""

import textwrap

from breeder.document import blocks
from breeder.document.tableau import Tableau
from breeder.wording import aligned

WIDTH = 100
_NARROWEST_PROSE = 40  # a last column with less room than this is not wrapped


def as_text(block: blocks.Block) -> str:
    match block:
        case blocks.Heading(text):
            return text + "\n" + "-" * min(len(text), WIDTH)
        case blocks.Paragraph(text):
            return _filled(text)
        case blocks.Verbatim(text):
            return text
        case blocks.Bullets(items, caption):
            lines = [_caption(caption), *(_filled(item, "- ", "  ") for item in items)]
        case blocks.Table():
            lines = [_caption(block.caption), *_table(block)]
        case Tableau():
            header, weights, rows, labels, notes = block.cells()
            table = aligned([header, weights, *rows], "l" * labels + "r" * (len(header) - labels))
            lines = [_caption(block.caption), table, *(_filled(note, "", "    ") for note in notes)]
        case blocks.Figure(image, caption):
            lines = [_caption(caption), image.text()] if block.is_drawing else []
    return "\n".join(filter(None, lines))


def _filled(text: str, first: str = "", later: str = "", width: int = WIDTH) -> str:
    wrapper = textwrap.TextWrapper(width, first, later, break_long_words=False)
    wrapper.break_on_hyphens = False  # they are the signs of features
    return "\n".join(map(wrapper.fill, text.splitlines()))


def _caption(text: str) -> str:
    return _filled(text if not text or text.endswith((".", ":")) else f"{text}:")


def _table(table: blocks.Table) -> list[str]:
    body, more = table.cut(table.most)
    rows = [list(row) for row in ([table.header, *body] if any(table.header) else body)]
    if not rows:
        return []
    room = WIDTH - sum(max(map(len, column)) + 2 for column in list(zip(*rows, strict=True))[:-1])
    if table.kinds[-1] == blocks.TEXT and room >= _NARROWEST_PROSE:
        for row in rows:
            row[-1] = _filled(row[-1], width=room)
    sides = "".join("r" if kind == blocks.NUMBER else "l" for kind in table.kinds)
    return [aligned(rows, sides), more]
