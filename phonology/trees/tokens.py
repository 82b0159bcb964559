"""Cutting the text notation into tokens: Roots, constituents, their edges, and gaps."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.trees import genome as g
from phonology.trees.bundles import ADVICE, INDEX, read_bundle, read_segments, set_index
from phonology.trees.notation import borrowed_signs, is_bare_root
from phonology.trees.packing import property_flags

_UNCLOSED = re.compile(r"\[[+-]\w[^][]*+(?=\[|$)")
_SUFFIX = re.compile(rf"(?P<index>{INDEX})|\{{(?P<names>[^{{}}]*)\}}")
# As in σ́, σ̆ and σμμ.
_SHORTHAND = re.compile("([\u0301\u0306]?)(?:_?([μµ]{1,3}))?")
_BY_ACCENT = {"": 0, "\u0301": g.STRESSED, "\u0306": g.STRESSED << g.NOT}
_BY_STRESS_MARK = {"ˌ": g.SECONDARY} | dict.fromkeys("ˈ^'’‘", g.HEAD)
_BY_MORAS = [0, g.HEAVY << g.NOT, g.HEAVY, g.SUPERHEAVY]
CONTENTS = ("root", "gap", "empty")  # what has no level of its own


class Token(NamedTuple):
    """`rows` are a Root's, or one for the constituent that the token is part of."""

    kind: str  # a group of `_pattern`, or "root"
    rows: list[list[int]]
    text: str = ""

    @property
    def row(self) -> list[int]:
        return self.rows[0]

    @property
    def level(self) -> int:
        return self.row[g.KIND]


def sign(kind: str, level: int = g.ROOT, flags: int = 0) -> Token:
    """A token that the text implies."""
    return Token(kind, [g.row(level, flags)])


@lru_cache(maxsize=8)
def _pattern(chart: Chart) -> tuple[re.Pattern[str], dict[str, int]]:
    """The tokens, but for signs that a chart has borrowed, and the level that each name is of."""
    (top, *inner), borrowed = chart.hierarchy.by_kind.items(), borrowed_signs(chart)
    names = {name: kind for kind, level in inner for name in (level.symbol, level.ascii)}
    signs = {each: kind for kind, level in inner for each in level.brackets} | {"$": g.SYLLABLE}

    def free(characters: str) -> str:
        return re.escape("".join(each for each in characters if each not in borrowed)) + "\0"

    name = f"(?:{'|'.join(sorted(names, key=len, reverse=True))})"
    label, stress = rf"_?(?:{name}|[{free('$')}])", free("ˈˌ^'’‘")
    pairs = [level.brackets for _, level in inner if not level.is_separated]
    opening, closing = (free("".join(pair[side] for pair in pairs)) for side in (0, 1))
    between = free("$" + "".join(level.brackets for _, level in inner if level.is_separated))
    edge = re.escape(top[1].brackets)
    # [sigmatic] is a bundle, and no syllable's bracket, if the chart has such a node.
    alike = [each for each in chart.geometry.names if each.startswith(tuple(names))]
    node = "|".join(rf"{each}{INDEX}?[]\ ,]" for each in alike) or "\0"
    return re.compile(
        rf"""\ ?(?:
          (?P<open>[{stress}]?(?:\[(?!{node}){label}|{name}\[(?!{label})|[{opening}]))
        | (?P<close>\]{label}|[{closing}])
        | (?P<constituent>[{stress}]?{name})
        | (?P<bundle>\[[^][]*\](?!_?{name}))
        | (?P<bare_open>\[)
        | (?P<bare_close>\])
        | (?P<gap>…|\.\.\.)
        | (?P<separator>[{between}])
        | (?P<edge>{edge})
        | (?P<arrow>→|->)
        | (?P<slash>/)
        | (?P<empty>[{free("∅0")}]|{top[1].symbol}|{top[1].ascii})
        | (?P<stress>[{stress}])
        | (?P<segments>.(?:(?!{name}|{INDEX}|\{{[^{{}}]*\}}|->)
            [^][\ …→/{edge}{between}{stress}{opening}{closing}])*)
        )""",
        re.VERBOSE,
    ), names | signs


def tokenize(text: str, chart: Chart) -> list[Token]:
    """The tokens of a pattern, with each Root's input joined to it."""
    tokens: list[Token] = []
    text, at = text.rstrip(), 0
    if unclosed := _UNCLOSED.search(text):
        raise InputError(f"the features in {unclosed[0].rstrip()!r} need a closing bracket.")
    pattern, levels = _pattern(chart)
    if re.search(r"\[[+-]\w[^][]*\]_?(σ|sigma)", text):
        raise InputError(ADVICE["+-±"])
    while at < len(text):
        found = pattern.match(text, at)
        assert found
        kind = next(name for name, matched in found.groupdict().items() if matched)
        matched, at = found[kind], found.end()
        if kind == "bundle":
            tokens.append(Token("root", read_bundle(matched[1:-1], chart)))
        elif kind == "segments":
            if _SUFFIX.match(matched) and matched not in chart.table:
                raise InputError(f"it makes no sense from {text[found.start(kind) :][:20]!r} on.")
            tokens += [Token("root", [root]) for root in read_segments(matched, chart)]
        else:
            flags = _BY_STRESS_MARK.get(matched[0], 0)
            level = levels.get(matched.strip("ˈˌ^'’‘[]_"), g.ROOT)
            tokens.append(Token(kind, [g.row(level, flags)], matched))
        at = _read_suffixes(text, at, tokens[-1], chart)
        if len(tokens) > 8 * g.MAX_NODES:
            raise InputError(f"a tree is limited to {g.MAX_NODES - 1} constituents and Roots.")
    return _pair_brackets(_join_arrows(_join_slashes(tokens)))


def _read_suffixes(text: str, at: int, token: Token, chart: Chart) -> int:
    """Give a token the index and the properties that follow it. Returns where they end."""
    row = token.row
    if token.level == g.SYLLABLE and token.kind != "separator":
        short = _SHORTHAND.match(text, at)
        assert short
        row[g.FLAGS] |= _BY_ACCENT[short[1]] | _BY_MORAS[len(short[2] or "")]
        at = short.end()
    while suffix := _SUFFIX.match(text, at):
        if suffix["index"]:
            if token.kind not in ("root", "constituent", "close"):
                raise InputError(f"an index follows a segment or σ, not {token.text!r}.")
            set_index(row, 0, suffix["index"], chart.geometry)
        else:
            names = suffix["names"].replace(",", " ").split()
            if token.kind not in ("root", "constituent", "open", "close", "empty", "slash") or any(
                map(chart.symbol, names)
            ):
                raise InputError(
                    f"braces hold the properties of what they follow. {ADVICE['{}|,']}"
                )
            row[g.FLAGS] |= property_flags(names, token.level, chart)
        at = suffix.end()
    return at


def _as_input(root: Token) -> list[list[int]]:
    """A Root whose features are asked of the input. Its properties stay its own."""
    if len(root.rows) > 1:
        raise InputError("a segment has one input, and Δ belongs to its output.")
    source = [g.INPUT, 0, *root.row[g.SPAN :]]
    return [g.row(g.ROOT, root.row[g.FLAGS]), source]


def _join_slashes(tokens: list[Token]) -> list[Token]:
    """Between slashes, Roots stand for segments of the input, whatever became of them."""
    joined: list[Token] = []
    is_open = False
    for token in tokens:
        if token.kind == "slash":
            if is_open and joined:
                joined[-1].row[g.FLAGS] |= token.row[g.FLAGS]
            is_open = not is_open
        else:
            is_input = is_open and token.kind == "root"
            joined.append(Token("root", _as_input(token)) if is_input else token)
    if is_open:
        raise InputError(f"a slash has no partner. {ADVICE['/_→>']}")
    return joined


def _join_arrows(tokens: list[Token]) -> list[Token]:
    joined: list[Token] = []
    rest = iter(tokens)
    for token in rest:
        if token.kind != "arrow":
            joined.append(token)
            continue
        before, after = joined.pop() if joined else token, next(rest, token)
        if {before.kind, after.kind} not in ({"root"}, {"root", "empty"}):
            raise InputError("an arrow joins an input segment, or ∅, to its output, as in p→v.")
        root, *change = after.rows
        is_given = [row[g.KIND] for row in before.rows] == [g.ROOT, g.INPUT]
        is_slashed = is_given and before.row[g.PRESENT] == 1
        own, *source = before.rows if is_slashed or before.kind == "empty" else _as_input(before)
        if change and change[0][g.KIND] == g.INPUT:
            raise InputError("slashes go round the input, before the arrow.")
        root[g.FLAGS] |= own[g.FLAGS] | g.INSERTED * (before.kind == "empty")
        if after.kind == "empty":
            root[g.FLAGS] |= g.DELETED
            source = [] if source == [g.row(g.INPUT)] else source
        elif source and not change and is_bare_root(root):
            root[g.FLAGS] |= g.DELETED << g.NOT
        joined.append(Token("root", [root, *source, *change]))
    return joined


def _pair_brackets(tokens: list[Token]) -> list[Token]:
    """In [CV]σ and [σ CV], a bracket with no name takes its meaning from its partner."""
    tokens = list(tokens)
    outside = [at for at, token in enumerate(tokens) if token.kind not in CONTENTS]
    for i, j in pairwise(outside):
        first, second = tokens[i], tokens[j]
        is_round = not any("[" in each.text or "]" in each.text for each in (first, second))
        if (first.kind, second.kind) == ("open", "close") and is_round and j > i + 1:
            raise InputError(f"{ADVICE['()?']} A foot is (σ σ), or [Ft C V … ]Ft.")
    for i, j in pairwise(at for at in outside if tokens[at].kind != "constituent"):
        first, second = tokens[i], tokens[j]
        if (first.kind, second.kind) == ("bare_open", "close"):
            tokens[i] = sign("open", second.level)
        elif (first.kind, second.kind) == ("open", "bare_close"):
            tokens[j] = sign("close", first.level)
    if any(token.kind.startswith("bare") for token in tokens):
        raise InputError(
            "a bracket has no partner. A syllable's edges are [σ and ]σ, and a word's are #."
        )
    return tokens
