"""Reading the text notation into a tree. docs/notation.md describes it."""

import re
import unicodedata
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.matching.faithfulness import DEP, IDENT, MAX
from phonology.trees import genome as g
from phonology.trees.bundles import INDEX, read_bundle, read_segments, set_index
from phonology.trees.notation import borrowed_signs
from phonology.trees.packing import checked
from phonology.trees.tree import Tree

MAX_LENGTH = 150_000  # characters: enough to spell out the largest tree

_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "‑": "-", "∗": "*", "𝜎": "σ", "⋯": "…"})
_FAITHFULNESS = re.compile(
    r"(max|dep)(?:-io)?|ident(?:-io)? ?[-(\[]+ ?±?([^][()]+)[)\]]*", re.IGNORECASE
)
_ON_TIER = re.compile(r"\bon tier\b", re.IGNORECASE)
_WORD_BRACKET = re.compile(r"^ ?\[_?(?:ω|omega\b|PrWd)|\]_?(?:ω|omega|PrWd|Wd|[wW]ord) ?$")
_BUNDLE = re.compile(rf" ?(?P<bundle>\[(?P<first>[^][ ,]*+)[^][]*\])(?P<index>{INDEX})?")
_UNCLOSED = re.compile(r"\[[+-]\w[^][]*+(?=\[|$)")
_CONTENTS = ("root", "gap", "empty")  # what can stand inside a syllable


@cache
def _token_pattern(borrowed: str) -> re.Pattern[str]:
    """The tokens, but for the signs that a chart has borrowed for its segments."""

    def free(signs: str) -> str:
        return re.escape("".join(sign for sign in signs if sign not in borrowed))

    sigma, stress, dot = "(?:σ|sigma)", free("ˈ^'’‘"), free(".$")
    label = rf"_?(?:[{free('σ$')}]|sigma)"
    return re.compile(
        rf"""\ ?(?:
          (?P<open>[{stress}]?(?:\[{label}|{sigma}\[(?!{label})))
        | (?P<close>\]{label})
        | (?P<syllable>[{stress}]?{sigma})
        | (?P<bundle>\[[^][]*\](?!_?{sigma}))
        | (?P<bare_open>\[)
        | (?P<bare_close>\])
        | (?P<gap>…|\.\.\.)
        | (?P<dot>[{dot}])
        | (?P<edge>\#)
        | (?P<empty>[{free("∅ω0")}]|omega)
        | (?P<stress>[{stress}])
        | (?P<segments>(?:(?!{sigma}|{INDEX})[^][\ \#…{dot}{stress}])+)
        )(?P<index>{INDEX})?""",
        re.VERBOSE,
    )


class _Token(NamedTuple):
    kind: str  # a group of `_token_pattern`, or "root"
    row: list[int]


def parse(text: str, chart: Chart = IPA) -> Tree:
    """The tree that some notation stands for.

    >>> print(parse("*[-sonorant, +voice]]sigma"))
    *[-son +voice]]σ
    """
    try:
        if len(text) > MAX_LENGTH:
            raise InputError(f"it has more than {MAX_LENGTH} characters, which is the limit.")
        plain = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
        rows = _rows(" ".join(plain.split()), chart)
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
    pattern, *tiers = _ON_TIER.split(text[1:] if text.startswith(("*", "+", "-")) else text)
    if tiers:
        tier = _tokens(tiers[0], chart)
        if len(tiers) > 1 or [t.kind for t in tier] != ["root"] or tier[0].row[g.FLAGS]:
            raise InputError("a tier is one bundle of features, as in: on tier [+syll]")
        top[g.PRESENT :] = tier[0].row[g.PRESENT :]
    tokens = _stress_as_syllable(_tokens(_WORD_BRACKET.sub("#", pattern), chart), chart)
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
    if unclosed := _UNCLOSED.search(text):
        raise InputError(f"the features in {unclosed[0].rstrip()!r} need a closing bracket.")
    pattern = _token_pattern(borrowed_signs(chart))
    while at < len(text):
        found = _known_bundle(text, at, chart) or pattern.match(text, at)
        if not found:
            raise InputError(f"it makes no sense from {text[at : at + 20].lstrip()!r} on.")
        at = found.end()
        kind = next(name for name, matched in found.groupdict().items() if matched)
        if kind == "bundle":
            tokens.append(_Token("root", read_bundle(found[kind][1:-1], chart)))
        elif kind == "segments":
            tokens += [_Token("root", root) for root in read_segments(found[kind], chart)]
        else:
            head = g.HEAD if found[kind][0] in "ˈ^'’‘" else 0
            tokens.append(_Token(kind, g.row(g.SYLLABLE, head)))
        if found["index"]:
            if kind not in ("bundle", "segments", "syllable", "close"):
                raise InputError(f"an index follows a segment or σ, not {found[kind]!r}.")
            set_index(tokens[-1].row, 0, found["index"], chart.geometry)
        if len(tokens) > 5 * g.MAX_NODES:
            raise InputError(f"a tree is limited to {g.MAX_NODES - 1} syllables and Roots.")
    return _pair_brackets(tokens)


def _known_bundle(text: str, at: int, chart: Chart) -> re.Match[str] | None:
    """A bundle that starts like a syllable's bracket, as [sigmatic] does if that is a feature."""
    found = _BUNDLE.match(text, at)
    name = re.sub(INDEX, "", found["first"]) if found else ""
    return found if name.startswith("sigma") and name in chart.geometry.names else None


def _pair_brackets(tokens: list[_Token]) -> list[_Token]:
    """In [CV]σ and [σ CV], a bracket with no σ takes its meaning from its partner."""
    kinds = [token.kind for token in tokens]
    outside = [at for at, kind in enumerate(kinds) if kind not in _CONTENTS]
    for first, second in pairwise(outside):
        if (kinds[first], kinds[second]) in (("bare_open", "close"), ("open", "bare_close")):
            kinds[first], kinds[second] = "open", "close"
    if "bare_open" in kinds or "bare_close" in kinds:
        raise InputError(
            "a bracket has no partner. A syllable's edges are [σ and ]σ, and a word's are #."
        )
    return [_Token(kind, token.row) for kind, token in zip(kinds, tokens, strict=True)]


def _stress_as_syllable(tokens: list[_Token], chart: Chart) -> list[_Token]:
    """ˈV is a vowel in the head syllable. With more around it, the syllable's edges are unclear."""
    kinds = [token.kind for token in tokens]
    if "stress" not in kinds:
        return tokens
    syllabic = chart.geometry.find("syll")
    if kinds != ["stress", "root"] or not syllabic or not tokens[1].row[g.PLUS] >> syllabic & 1:
        raise InputError(
            "stress belongs to a syllable, as in ˈσ or ˈ[σ … V … ]σ. An ejective takes ʼ (U+02BC)."
        )
    gap, close = (_Token(kind, g.row(g.SYLLABLE)) for kind in ("gap", "close"))
    return [_Token("open", tokens[0].row), gap, tokens[1], gap, close]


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
            while at < len(tokens) and tokens[at].kind in _CONTENTS:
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
        if [t.kind for t in neighbours["open"]] == ["dot"]:
            raise InputError("one dot is the edge of a syllable, and three are a gap.")
        if not any(t.kind in ("root", "syllable") for side in neighbours.values() for t in side):
            raise InputError("a dot marks the edge of a syllable, next to a segment.")
        for kind, side in neighbours.items():
            if side and side[0].kind == "root":
                result.append(_Token(kind, g.row(g.SYLLABLE)))
    return result
