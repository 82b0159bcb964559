"""Reading the text notation into a tree. docs/notation.md describes it."""

import re
import unicodedata

from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.trees import genome as g
from phonology.trees.packing import checked
from phonology.trees.tokens import CONTENTS, Token, sign, tokenize
from phonology.trees.tree import Tree

MAX_LENGTH = 150_000  # characters: enough to spell out the largest tree

Rows = list[list[int]]

_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "‑": "-", "∗": "*", "𝜎": "σ", "⋯": "…"})
_NAMED = re.compile(
    r"""(?:
      (?P<edit>(?i:max|dep))(?i:-io)?
        (?:-(?P<cover>[A-Z])|\ ?\((?P<class>.+)\)|-?(?P<bundle>\[.+\]))?
    | (?i:ident(?:-io)?)\ ?[-(\[]+\ ?±?(?P<feature>[^][(){}]+)[)\]]*
    | \*?(?i:map)\ ?\((?P<input>\[[^][]*\]|[^][,]+),(?P<output>.+)\)
    | (?i:linearity(?:-io)?)
    )(?P<properties>\{[^{}]*\})?""",
    re.VERBOSE,
)
_ON_TIER = re.compile(r"\bon tier\b", re.IGNORECASE)
_PER_PAIR = re.compile(r" per pair\b", re.IGNORECASE)


def parse(text: str, chart: Chart = IPA) -> Tree:
    """The tree that some notation stands for.

    Parameters
    ----------
    text : str
        A constraint, as docs/notation.md describes.
    chart : Chart
        The features and the hierarchy that it names.

    >>> print(parse("*[-sonorant, +voice]]sigma"))
    *[-son +voice]]σ
    """
    try:
        if len(text) > MAX_LENGTH:
            raise InputError(f"it has more than {MAX_LENGTH} characters, which is the limit.")
        plain = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
        rows = _rows(_spelled_out(" ".join(plain.split()), chart), chart)
        return Tree.from_genome(checked(rows, chart), chart)
    except InputError as error:
        shown = text if len(text) <= 120 else text[:117] + "..."
        raise InputError(f"Cannot read the constraint {shown!r}: {error}") from None


def _spelled_out(text: str, chart: Chart) -> str:
    """The pattern that the name of a faithfulness constraint stands for."""
    if not (named := _NAMED.fullmatch(text)):
        return text
    if named["edit"]:
        segment = named["cover"] or named["class"] or named["bundle"] or "[]"
        if segment[0] in "+-" or (segment[2:].isalpha() and chart.geometry.find(segment)):
            segment = f"[{segment}]"
        pattern = f"{segment}→∅" if named["edit"].lower() == "max" else f"∅→{segment}"
    elif named["feature"]:
        pattern = f"[Δ{chart.geometry.names[chart.geometry.index(named['feature'])]}]"
    else:
        pattern = f"{named['input']}→{named['output']}" if named["input"] else "[]{moved}"
    if len(tokenize(pattern, chart)) > 1:
        raise InputError("a faithfulness constraint with a name is about one segment.")
    return f"*{pattern}{named['properties'] or ''}"


def _rows(text: str, chart: Chart) -> Rows:
    text, counted = _PER_PAIR.subn("", text)
    top = g.row(g.WORD, g.REWARD * text.startswith("+") | g.PER_PAIR * bool(counted))
    pattern, *tiers = _ON_TIER.split(text[1:] if text.startswith(("*", "+", "-")) else text)
    if tiers:
        tokens = tokenize(tiers[0], chart)
        tier = [row for token in tokens for row in token.rows]
        if len(tiers) > 1 or len(tier) != 1 or tokens[0].kind != "root" or tier[0][g.FLAGS]:
            raise InputError("a tier is one bundle of features, as in: on tier [+syll]")
        top[g.PRESENT :] = tier[0][g.PRESENT :]
    level = chart.hierarchy.levels[0]
    names = "|".join([level.symbol, level.ascii, level.label])
    others = "|Wd|[wW]ord" if level.label == "PrWd" else ""
    pattern = re.sub(
        rf"^ ?\[_?(?:{names})(?<![a-z](?=[a-z]))|\]_?(?:{names}{others}) ?$",
        lambda _: level.brackets,
        pattern,
    )
    tokens = _stress_as_syllable(tokenize(pattern, chart), chart)
    for end, anchor in ((0, g.LEFT), (-1, g.RIGHT)):
        if tokens and tokens[end].kind == "edge":
            del tokens[end]
            top[g.FLAGS] |= anchor
    if not tokens:
        raise InputError(f"it names nothing to match. *{level.symbol} matches every word.")
    if any(token.kind == "edge" for token in tokens):
        raise InputError(f"{level.brackets} marks an edge of the word, so it comes first or last.")
    return _with_dependents(top, tokens)


def _stress_as_syllable(tokens: list[Token], chart: Chart) -> list[Token]:
    """ˈV is a vowel in the head syllable. With more around it, the syllable's edges are unclear."""
    kinds = [token.kind for token in tokens]
    if "stress" not in kinds:
        return tokens
    syllabic = chart.geometry.find("syll")
    if kinds != ["stress", "root"] or not syllabic or not tokens[1].row[g.PLUS] >> syllabic & 1:
        raise InputError(
            "stress belongs to a syllable, as in ˈσ or ˈ[σ … V … ]σ. An ejective takes ʼ (U+02BC)."
        )
    opening = sign("open", g.SYLLABLE, tokens[0].row[g.FLAGS])
    return [opening, sign("gap"), tokens[1], sign("gap"), sign("close", g.SYLLABLE)]


def _with_dependents(node: list[int], tokens: list[Token]) -> Rows:
    """A node over some tokens. … at either end takes away its anchor on that side."""
    for end, anchor in ((0, g.LEFT), (-1, g.RIGHT)):
        while tokens and tokens[end].kind == "gap":
            del tokens[end]
            node[g.FLAGS] &= ~anchor
    if not tokens and not node[g.FLAGS] & g.LEFT:
        node[g.FLAGS] &= ~g.RIGHT
    is_flat = all(token.kind in CONTENTS for token in tokens)
    rows = [node, *(_roots(tokens) if is_flat else _constituents(tokens, node[g.FLAGS]))]
    node[g.SPAN] = len(rows)
    return rows


def _roots(tokens: list[Token]) -> Rows:
    """The Roots of a run, each marked if … comes before it."""
    kinds = [token.kind for token in tokens]
    if "empty" in kinds and (len(tokens) > 1 or tokens[0].row[g.FLAGS]):
        raise InputError("∅ and ω stand for a word or syllable with nothing named in it.")
    for before, token in zip(["", *kinds], tokens, strict=False):
        token.row[g.FLAGS] |= g.SKIP * (before == "gap")
        token.row[g.SPAN] = len(token.rows)
    return [row for token in tokens if token.kind == "root" for row in token.rows]


def _constituents(tokens: list[Token], anchors: int) -> Rows:
    """Those of the highest level that is named, and any lower ones between them.

    An unwritten edge is pinned if something stands against it.
    """
    levels = {token.level for token in tokens} - {g.ROOT}
    is_morphological = g.MORPHEME in levels and min(levels) >= g.SYLLABLE
    level = g.MORPHEME if is_morphological else min(levels, default=g.SYLLABLE)
    tokens = _separators_as_brackets(tokens, level)
    rows: Rows = []
    at, skip = 0, 0
    while at < len(tokens):
        token = tokens[at]
        if token.kind == "gap":
            at, skip = at + 1, g.SKIP
            continue
        if (token.kind, token.level) == ("constituent", level):
            own, at = [token.row], at + 1
        else:
            opened = (token.kind, token.level) == ("open", level)
            node = token.row if opened else g.row(level)
            node[g.FLAGS] |= g.LEFT * bool(opened or (not skip and (rows or anchors & g.LEFT)))
            start = at = at + opened
            while at < len(tokens) and tokens[at].level != level:
                at += 1
            closed = at < len(tokens) and tokens[at].kind == "close"
            while not closed and at > start and tokens[at - 1].kind == "gap":
                at -= 1
            if at == start:
                raise InputError("brackets need something in them. σ is any syllable.")
            touching = tokens[at].kind != "gap" if at < len(tokens) else anchors & g.RIGHT
            node[g.FLAGS] |= g.RIGHT * bool(touching)
            inside = tokens[start:at]
            if closed:
                node[g.FLAGS] |= tokens[at].row[g.FLAGS]
                node[g.PLUS :] = tokens[at].row[g.PLUS :]
                at += 1
            is_flat = all(each.kind in CONTENTS for each in inside)
            if opened or closed or (is_flat and level >= g.SYLLABLE):
                own = _with_dependents(node, inside)
            else:
                own = _constituents(inside, node[g.FLAGS])
        own[0][g.FLAGS] |= skip
        rows, skip = rows + own, 0
    return rows


def _separators_as_brackets(tokens: list[Token], level: int) -> list[Token]:
    """A dot closes the syllable of a segment before it, and opens that of one after it.

    So does any other level's separator, for whatever can stand inside that level.
    """
    result = []
    for at, token in enumerate(tokens):
        if (token.kind, token.level) != ("separator", level):
            result.append(token)
            continue
        neighbours = {"close": tokens[max(at - 1, 0) : at], "open": tokens[at + 1 : at + 2]}
        if [(t.kind, t.level) for t in neighbours["open"]] == [("separator", level)]:
            raise InputError(f"one {token.text} is an edge. Of dots, three are a gap.")
        beside = [t for side in neighbours.values() for t in side]
        of_other_levels = [t for t in beside if t.level < g.ROOT and t.level != level]
        if not (of_other_levels or any(t.kind in ("root", "constituent") for t in beside)):
            raise InputError(f"{token.text} marks an edge, next to a segment.")
        for kind, side in neighbours.items():
            inside = ("root",) if level == g.SYLLABLE else ("root", "gap")
            if side and (side[0].kind in inside or side[0] in of_other_levels):
                result.append(sign(kind, level))
    return result
