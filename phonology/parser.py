"""Reading the text notation into a tree. docs/notation.md describes it."""

import re
import unicodedata
from typing import NamedTuple

from phonology import genome as g
from phonology.chart import Chart, describe, spelling
from phonology.errors import InputError
from phonology.faithfulness import DEP, IDENT, MAX
from phonology.ipa import DIACRITICS, IPA, signed, with_diacritics
from phonology.notation import GREEK_NAMES
from phonology.packing import checked, set_value
from phonology.tree import Tree

MAX_LENGTH = 50_000  # characters: enough to spell out the largest tree

COVER_SYMBOLS = {"X": "", "C": "-syll", "V": "+syll", "N": "-syll +nas"}

_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "∗": "*", "’": "'", "‘": "'"})
_SIGMA = r"(?:σ|sigma|\$)"
_INDEX = r"(?:[≠!]?=?[₀-₉]+|(?:[=≠_]|!=)\d+)"
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<open>(?P<open_stress>[ˈ'^])?\[{_SIGMA})
    | (?P<close>\]{_SIGMA})
    | (?P<syllable>(?P<stress>[ˈ'^])?{_SIGMA})
    | (?P<bundle>\[[^][]*\])
    | (?P<gap>…|\.\.\.)
    | (?P<dot>\.)
    | (?P<edge>\#)
    | (?P<empty>∅|ω|omega|0)
    | (?P<segments>(?:(?!{_SIGMA}|{_INDEX})[^][\s\#.…ˈ^])+)
    )(?P<index>{_INDEX})?""",
    re.VERBOSE,
)
_TERM = re.compile(
    rf"""(?P<sign>[+-])?\s*
    (?:(?P<greek>[{g.GREEK}])(?=\s*\w)\s*|(?P<spelled>{"|".join(GREEK_NAMES)})\s+)?
    (?P<name>(?:(?!{_INDEX})[^\s,])+)(?P<index>{_INDEX})?[\s,]*""",
    re.VERBOSE,
)
_FAITHFULNESS = re.compile(r"(max|dep)|ident\s*[(\[]\s*(.+?)\s*[)\]]", re.IGNORECASE)
_ON_TIER = re.compile(r"\bon\s+tier\b")


class _Token(NamedTuple):
    kind: str  # a group of _TOKEN, or "root"
    row: list[int]


def parse(text: str, chart: Chart = IPA) -> Tree:
    """The tree that some notation stands for.

    >>> print(parse("*[-sonorant, +voice]]sigma"))
    *[-son +voice]]σ
    """
    try:
        if len(text) > MAX_LENGTH:
            raise InputError(f"it has more than {MAX_LENGTH} characters, which is the limit.")
        rows = _rows(unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY).strip(), chart)
        return Tree.from_genome(checked(rows, chart.geometry), chart)
    except InputError as error:
        shown = text if len(text) <= 120 else text[:117] + "..."
        raise InputError(f"Cannot read the constraint {shown!r}: {error}") from None


def _rows(text: str, chart: Chart) -> list[list[int]]:
    if named := _FAITHFULNESS.fullmatch(text):
        top = g.row(g.FAITHFULNESS)
        edits = {"max": MAX, "dep": DEP}
        top[g.PRESENT] = (
            edits[named[1].lower()] if named[1] else IDENT + chart.geometry.index(named[2])
        )
        return [top]
    top = g.row(g.WORD, g.REWARD if text.startswith("+") else 0)
    pattern, *tiers = _ON_TIER.split(text[1:] if text.startswith(("*", "+")) else text)
    if tiers:
        tier = _tokens(tiers[0], chart)
        if len(tiers) > 1 or [t.kind for t in tier] != ["root"] or tier[0].row[g.FLAGS]:
            raise InputError("a tier is one bundle of features, as in: on tier [+syll]")
        top[g.PRESENT :] = tier[0].row[g.PRESENT :]
    tokens = _tokens(pattern, chart)
    for end, anchor in ((0, g.LEFT), (-1, g.RIGHT)):
        if tokens and tokens[end].kind == "edge":
            del tokens[end]
            top[g.FLAGS] |= anchor
    kinds = {token.kind for token in tokens}
    if not tokens:
        raise InputError("it names nothing to match. *ω matches every word.")
    if "edge" in kinds:
        raise InputError("# marks an edge of the word, so it comes first or last.")
    rows = [top]
    if kinds & {"open", "close", "syllable", "dot"}:
        rows += _syllables(_loosen(tokens, top), top[g.FLAGS])
    else:
        rows += _run(_loosen(tokens, top))
    top[g.SPAN] = len(rows)
    return rows


def _tokens(text: str, chart: Chart) -> list[_Token]:
    tokens: list[_Token] = []
    text, at = text.rstrip(), 0
    while at < len(text):
        found = _TOKEN.match(text, at)
        if not found:
            raise InputError(_why_not(text[at:].lstrip()))
        at = found.end()
        kind = next(name for name, matched in found.groupdict().items() if matched)
        if kind == "bundle":
            tokens.append(_Token("root", _bundle(found[kind][1:-1], chart)))
        elif kind == "segments":
            tokens += [_Token("root", root) for root in _segments(found[kind], chart)]
        else:
            head = g.HEAD if found["stress"] or found["open_stress"] else 0
            tokens.append(_Token(kind, g.row(g.SYLLABLE, head)))
        if found["index"]:
            if kind not in ("bundle", "segments", "syllable", "close"):
                raise InputError(f"an index follows a segment or σ, not {found[kind]!r}.")
            set_value(tokens[-1].row, 0, _index(found["index"]), chart.geometry)
        if len(tokens) > 5 * g.MAX_NODES:
            raise InputError(f"a tree is limited to {g.MAX_NODES - 1} syllables and Roots.")
    return tokens


def _why_not(rest: str) -> str:
    if rest[0] in "ˈ^":
        return "stress belongs to a syllable, as in ˈσ or ˈ[σ … V … ]σ."
    if rest[0] in "[]":
        return f"the bracket at {rest[:20]!r} has no partner. A syllable's edges are [σ and ]σ."
    return f"it makes no sense from {rest[:20]!r} on."


def _index(text: str) -> str:
    digits = unicodedata.normalize("NFKC", text.lstrip("=≠!_"))
    return "-" * (text[0] in "≠!") + digits


def _segments(text: str, chart: Chart) -> list[list[int]]:
    """A Root for each segment or cover symbol."""
    roots = []
    for piece in [text] if text in chart.table else chart.split(text):
        cover, marks = piece[0], spelling(piece[1:])
        root = g.row(g.ROOT)
        if symbol := chart.symbol(piece):
            root[g.PRESENT], root[g.PLUS] = chart.masks(symbol)
        elif cover in COVER_SYMBOLS and set(marks) <= DIACRITICS.keys():
            for name, sign in with_diacritics(signed(COVER_SYMBOLS[cover]), marks).items():
                _add_feature(root, sign, name, chart)
        elif piece == "'":
            raise InputError(_why_not("ˈ"))
        else:
            unknown = describe(piece) if len(piece) == 1 else repr(piece)
            raise InputError(f"{unknown} is not a segment. Features go in brackets: [+nas]")
        roots.append(root)
    return roots


def _bundle(text: str, chart: Chart) -> list[int]:
    root, text, at = g.row(g.ROOT), text.strip(), 0
    geometry = chart.geometry
    while at < len(text):
        term = _TERM.match(text, at)
        if not term:
            raise InputError(f"[{text}] is not a list of features.")
        at, name, value = term.end(), term["name"], term["sign"] or ""
        if term["greek"] or term["spelled"]:
            variable = term["greek"] or g.GREEK[GREEK_NAMES.index(term["spelled"])]
            value = value.strip("+") + variable
        if term["index"]:
            node = geometry.index(name)
            if value or geometry.is_binary(node):
                raise InputError(f"{name} cannot take an index. A feature's variable is α{name}.")
            if g.letter(root, node):
                raise InputError(f"{name} has two indices.")
            set_value(root, node, _index(term["index"]), geometry)
        elif not value and name == "nucleus":
            root[g.FLAGS] |= g.HEAD
        elif not value and geometry.find(name) is None and _is_segment(name, chart):
            present, plus = _segments(name, chart)[0][g.PRESENT : g.PLUS + 1]
            if root[g.PRESENT] & present & geometry.binary:
                raise InputError(f"[{text}] gives a feature twice.")
            root[g.PRESENT] |= present
            root[g.PLUS] |= plus
        else:
            _add_feature(root, value, name, chart)
    return root


def _is_segment(text: str, chart: Chart) -> bool:
    return text in COVER_SYMBOLS or (bool(chart.symbol(text)) and len(chart.split(text)) == 1)


def _add_feature(root: list[int], value: str, name: str, chart: Chart) -> None:
    geometry = chart.geometry
    node = geometry.index(name)
    if not geometry.is_binary(node):
        if value not in ("", "+"):
            name = geometry.names[node]
            raise InputError(f"{name} is there or not, and takes no value. Write [{name}].")
        value = ""
    elif root[g.PRESENT] >> node & 1:
        raise InputError(f"{name} is given twice in one bundle.")
    set_value(root, node, value or None, geometry)


def _loosen(tokens: list[_Token], node: list[int]) -> list[_Token]:
    """Take … off the ends of a run, and with it the node's anchor on that side."""
    for end, anchor in ((0, g.LEFT), (-1, g.RIGHT)):
        while tokens and tokens[end].kind == "gap":
            del tokens[end]
            node[g.FLAGS] &= ~anchor
    if not tokens and not node[g.FLAGS] & g.LEFT:
        node[g.FLAGS] &= ~g.RIGHT
    return tokens


def _run(tokens: list[_Token]) -> list[list[int]]:
    """The Roots of a run, each marked if … comes before it."""
    kinds = [token.kind for token in tokens]
    if "empty" in kinds and len(tokens) > 1:
        raise InputError("∅ and ω stand for a word or syllable with nothing named in it.")
    for before, token in zip(kinds, tokens[1:], strict=False):
        token.row[g.FLAGS] |= g.SKIP * (before == "gap")
    return [token.row for token in tokens if token.kind == "root"]


def _syllables(tokens: list[_Token], word_anchors: int) -> list[list[int]]:
    """Syllables and their Roots. An unwritten edge is pinned if something stands against it."""
    tokens = _dots_as_brackets(tokens)
    rows: list[list[int]] = []
    at, skip = 0, 0
    while at < len(tokens):
        token = tokens[at]
        if token.kind == "gap":
            at, skip = at + 1, g.SKIP
            continue
        syllable, roots = token.row, []
        if token.kind == "syllable":
            at += 1
        else:
            opened = token.kind == "open"
            if not opened:
                syllable = g.row(g.SYLLABLE)
            if opened or (not skip and (rows or word_anchors & g.LEFT)):
                syllable[g.FLAGS] |= g.LEFT
            start = at = at + opened
            while at < len(tokens) and tokens[at].kind in ("root", "gap", "empty"):
                at += 1
            closed = at < len(tokens) and tokens[at].kind == "close"
            while not closed and at > start and tokens[at - 1].kind == "gap":
                at -= 1
            if at == start:
                raise InputError("a syllable's brackets need something in them. σ is any syllable.")
            touching = tokens[at].kind != "gap" if at < len(tokens) else word_anchors & g.RIGHT
            syllable[g.FLAGS] |= g.RIGHT * bool(touching)
            roots = _run(_loosen(tokens[start:at], syllable))
            if closed:
                syllable[g.PLUS :] = tokens[at].row[g.PLUS :]
                at += 1
        syllable[g.FLAGS] |= skip
        syllable[g.SPAN] += len(roots)
        rows += [syllable, *roots]
        skip = 0
    return rows


def _dots_as_brackets(tokens: list[_Token]) -> list[_Token]:
    """A dot closes the syllable of a segment before it, and opens that of one after it."""
    result = []
    for at, token in enumerate(tokens):
        if token.kind != "dot":
            result.append(token)
            continue
        neighbours = {"close": tokens[max(at - 1, 0) : at], "open": tokens[at + 1 : at + 2]}
        if not any(t.kind in ("root", "syllable") for side in neighbours.values() for t in side):
            raise InputError("a dot marks the edge of a syllable, next to a segment.")
        for kind, side in neighbours.items():
            if side and side[0].kind == "root":
                result.append(_Token(kind, g.row(g.SYLLABLE)))
    return result
