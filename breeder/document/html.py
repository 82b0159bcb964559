"""Blocks as HTML, for a notebook and for the report. Whatever a user wrote is escaped."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from importlib.resources import files
from urllib.parse import quote

from breeder.document import blocks
from breeder.document.tableau import Tableau

MOST_IN_A_PAGE = 2000  # rows of a table


def style() -> str:
    return (files("breeder.document") / "style.css").read_text("utf-8")


def as_html(block: blocks.Block, in_page: bool = False) -> str:
    """The report's page has room for longer tables, and a look-up for their words to link to."""
    match block:
        case blocks.Heading(text):
            return f"<h3>{escape(text)}</h3>"
        case blocks.Paragraph(text):
            return f'<p class="lines">{escape(text)}</p>'
        case blocks.Verbatim(text):
            return f'<pre tabindex="0">{escape(text)}</pre>'
        case blocks.Bullets(items, caption):
            listed = "".join(f"<li>{escape(item)}</li>" for item in items)
            return (
                f"<h4>{escape(caption)}</h4><ul>{listed}</ul>" if caption else f"<ul>{listed}</ul>"
            )
        case blocks.Table():
            return _table(block, in_page)
        case Tableau():
            return _tableau(block)
        case blocks.Figure(image, caption):
            if block.is_drawing:
                return _figure("trees", caption, image.svg())
            picture = f'<img src="{escape(block.address())}" alt="{escape(caption)}">'
            return _figure("image", caption, picture)


def _figure(kind: str, caption: str, content: str, notes: Iterable[str] = ()) -> str:
    label = escape(caption or kind.capitalize())
    below = "".join(f'<p class="aside">{escape(note)}</p>' for note in notes if note)
    return (
        f'<figure class="{kind}"><figcaption><span>{escape(caption)}</span></figcaption>'
        f'<div class="scroll" tabindex="0" role="group" aria-label="{label}">{content}</div>'
        f"{below}</figure>"
    )


@lru_cache(maxsize=4096)
def _notation(text: str) -> str:
    """A line may break after a space or between bundles, but never after a feature's sign."""
    pieces = re.split(r"(?<= )|(?<=\])(?=\[)", text)
    return "".join(f'<span class="piece">{escape(piece)}</span>' for piece in pieces)


def _content(text: str, kind: str) -> str:
    if kind == blocks.NUMBER:
        return escape(text).replace("-", "−")
    return _notation(text) if kind == blocks.NOTATION else escape(text)


def _links(text: str) -> str:
    """Words with commas between them are looked up one at a time."""
    words = filter(None, text.split(", "))
    return ", ".join(f'<a href="#words={quote(w)}&amp;at=lookup">{escape(w)}</a>' for w in words)


def _row(contents: Iterable[str], classes: Sequence[str], tag: str = "td") -> str:
    """The first cell names its row."""
    cells = []
    for at, (content, name) in enumerate(zip(contents, classes, strict=True)):
        own = tag if at else "th"
        cells.append(f'<{own} class="{name}">{content}</{own}>')
    return f"<tr>{''.join(cells)}</tr>"


def _table(table: blocks.Table, in_page: bool) -> str:
    rows, more = table.cut(MOST_IN_A_PAGE if in_page else table.most)
    linked = [in_page and name in table.links for name in table.header]
    head = _row(map(escape, table.header), table.kinds, "th") if any(table.header) else ""
    body = ""
    for row in rows:
        cells = zip(row, table.kinds, linked, strict=True)
        contents = (_links(c) if is_link else _content(c, kind) for c, kind, is_link in cells)
        body += _row(contents, table.kinds)
    content = f'<table class="plain"><thead>{head}</thead><tbody>{body}</tbody></table>'
    return _figure("table", table.caption, content, [more])


def _tableau(tableau: Tableau) -> str:
    header, weights, rows, labels, notes = tableau.cells()
    kinds = [blocks.TEXT if at < labels else blocks.NUMBER for at in range(len(header))]
    classes: list[str] = list(kinds)
    if header[-1] == "probability":  # which stays in sight when the rest scrolls
        classes[-1] += " probability"
    head = _row(map(_notation, header), classes, "th")
    body = "".join(_row(map(_content, row, kinds), classes) for row in [weights, *rows])
    content = f'<table class="tableau"><thead>{head}</thead><tbody>{body}</tbody></table>'
    return _figure("contest", tableau.caption, content, notes)
