"""Reading one Root from the notation: a segment, a cover symbol or a bundle of features."""

import re
import unicodedata

from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart, describe, spelling
from phonology.features.geometry import GREEK_NAMES, Geometry
from phonology.features.ipa import DIACRITICS, signed, with_diacritics
from phonology.features.unknown import advice
from phonology.trees import genome as g
from phonology.trees.packing import set_value

COVER_SYMBOLS = {"X": "", "C": "-syll", "V": "+syll", "N": "-syll +nas"}
INDEX = r"(?:[≠!]?=?[₀-₉]+|(?:[=≠_]|!=)\d+)"

_WORD = rf"(?:(?!{INDEX})\w)+"
_FEATURE = re.compile(
    rf"""(?P<sign>[+-])?\ ?
    (?:(?P<greek>[{g.GREEK}])\ ?|(?P<spelled>{"|".join(GREEK_NAMES)})\ )?
    (?P<name>{_WORD})""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(rf"[ -]({_WORD})")
_SEGMENT = re.compile(rf"(?:(?!{INDEX})[^ ,;])+")
_END_OF_TERM = re.compile(rf"({INDEX})?(?:[ ,;]+|(?=[+-])|$)")
# Names of constraints and constituents, which would otherwise be read letter by letter.
_A_NAME = re.compile(
    r"[A-Z][a-z]{3}|^(Max|Dep)|^(?i:(no)?coda|onset|nucleus|rh?[iy]me|stress|tier|vowel|word)$"
)
_ADVICE = {
    "+-±": "Features go in brackets, as in [+nas]. After a bundle, a syllable's edge is ]σ.",
    "()?": "Nothing is optional. Write a constraint for each case, or … for any stretch.",
    "{}|,": "There is no either-or. Write a constraint for each case, or the features they share.",
    "*": "Nothing repeats. Write … for any stretch, or add a tier: on tier V",
    "0123456789ᵢⱼ": "An index is written C₁ or C=1, and … stands for any stretch.",
    "/_→>": "Write the banned sequence itself, as in *[+voice]#, and not a rule.",
    "'’‘": "Write ʼ (U+02BC) for an ejective, and ˈσ or ^sigma for stress.",
    "μ": "There are no moras or feet. A long segment is [+long].",
}


def set_index(row: list[int], node: int, text: str, geometry: Geometry) -> None:
    """Give a node the index that is written ₁, =1, ≠₁ or !=1."""
    digits = unicodedata.normalize("NFKC", text.lstrip("=≠!_"))
    if digits == "0":
        raise InputError(f"there is no C₀. {_ADVICE['*']}")
    if g.letter(row, node):
        raise InputError(f"{geometry.names[node]} has two indices.")
    set_value(row, node, "-" * (text[0] in "≠!") + digits, geometry)


def read_segments(text: str, chart: Chart) -> list[list[int]]:
    """A Root for each segment or cover symbol."""
    if text not in chart.table:
        _refuse_names(text, chart.geometry)
    return [_root(piece, chart) for piece in _pieces(text, chart)]


def _refuse_names(text: str, geometry: Geometry) -> None:
    spaced = "For a run of segments, put spaces between them."
    if len(text) > 2 and text.isalpha() and (node := geometry.find(text)):
        bundle = f"[{'+' * geometry.is_binary(node)}{geometry.names[node]}]"
        raise InputError(f"features go in brackets, as in {bundle}. {spaced}")
    if _A_NAME.search(text):
        raise InputError(
            f"{text!r} looks like a name. Spell out what is banned, as in *C]σ for NoCoda. "
            f"Only Max, Dep and Ident(voice) have names, with no star. {spaced}"
        )


def _pieces(text: str, chart: Chart) -> list[str]:
    """The chart's segments, and cover symbols with their diacritics."""
    pieces: list[str] = []
    for piece in chart.split(text):
        if pieces and spelling(piece) in DIACRITICS and _is_cover(pieces[-1], chart):
            pieces[-1] += piece * (piece not in pieces[-1])
        else:
            pieces.append(piece)
    return pieces


def _is_cover(piece: str, chart: Chart) -> bool:
    marks = set(spelling(piece[1:]))
    return piece[0] in COVER_SYMBOLS and marks <= DIACRITICS.keys() and not chart.symbol(piece)


def _root(piece: str, chart: Chart) -> list[int]:
    root, geometry = g.row(g.ROOT), chart.geometry
    if _is_cover(piece, chart):
        values = with_diacritics(signed(COVER_SYMBOLS[piece[0]]), spelling(piece[1:]))
        for name, sign in values.items():
            if (node := geometry.find(name)) is None:
                raise InputError(
                    f"{piece} needs the feature {name}, which the chart lacks. X is any segment."
                )
            _add_feature(root, node, sign, geometry)
    elif symbol := chart.symbol(piece):
        root[g.PRESENT], root[g.PLUS] = chart.masks(symbol)
    else:
        raise InputError(f"{describe(piece)} is not a segment. {_advice(piece)}".rstrip())
    return root


def _advice(piece: str) -> str:
    if piece[0].isupper() and piece[0] not in COVER_SYMBOLS:
        return f"The cover symbols are {', '.join(COVER_SYMBOLS)}. Other classes need features."
    return next((text for signs, text in _ADVICE.items() if piece[0] in signs), advice(piece))


def read_bundle(text: str, chart: Chart) -> list[int]:
    """The Root that stands between brackets. Features refine a cover symbol or alter a segment."""
    if text in chart.table and text != "nucleus" and chart.geometry.find(text) is None:
        return _root(text, chart)
    root, geometry, text, at = g.row(g.ROOT), chart.geometry, text.strip(), 0
    segment = index = ""
    while at < len(text):
        if feature := _feature_at(text, at, geometry):
            node, value, end = feature
            _add_feature(root, node, value, geometry, end[1])
        else:
            word = _SEGMENT.match(text, at)
            ending = word and _END_OF_TERM.match(text, word.end())
            if not (word and ending):
                raise InputError(f"[{text}] is not a list of features.")
            end, index = ending, ending[1] or index
            if word[0] == "nucleus":
                root[g.FLAGS] |= g.HEAD
            elif not _is_one_segment(word[0], chart):
                raise InputError(_why_no_feature(text, at, geometry))
            elif segment:
                raise InputError(f"[{text}] names two segments, but a bundle describes one.")
            else:
                segment = word[0]
        at = end.end()
    if segment:
        _underlay(root, segment, chart)
    if index:
        set_index(root, 0, index, geometry)
    return root


def _feature_at(text: str, at: int, geometry: Geometry) -> tuple[int, str, re.Match[str]] | None:
    """The node, the value and the end of the term that starts here, if it names a feature."""
    term = _FEATURE.match(text, at)
    if not term or term[0].strip() == "nucleus":
        return None
    name, end = term["name"], term.end()
    more = _NEXT_WORD.match(text, end)  # as in [+spread glottis]
    if more and not geometry.find(more[1]) and geometry.find(name + more[0]):
        name, end = name + more[0], more.end()
    node, ending = geometry.find(name), _END_OF_TERM.match(text, end)
    value = term["sign"] or ""
    if term["greek"] or term["spelled"]:
        value = value.strip("+") + (term["greek"] or g.GREEK[GREEK_NAMES.index(term["spelled"])])
    return (node, value, ending) if node is not None and ending else None


def _is_one_segment(text: str, chart: Chart) -> bool:
    first, *others = _pieces(text, chart)
    return not others and (_is_cover(first, chart) or bool(chart.symbol(first)))


def _why_no_feature(text: str, at: int, geometry: Geometry) -> str:
    term = _FEATURE.match(text, at)
    if text[at] in "±0":
        return "a feature is +, - or a variable. Leave it out to allow any value."
    if not term or geometry.find(term["name"]) is not None:
        return f"[{text}] is not a list of features, such as [-son +voice]."
    name = term["name"]
    if name.casefold().startswith("stress"):
        return "stress belongs to a syllable, as in ˈσ or ˈ[σ … V … ]σ."
    brackets = "" if term["sign"] else " A run of segments takes no brackets."
    return f"there is no feature {name!r}. {suggestion(name, geometry.names[1:])}{brackets}"


def _underlay(root: list[int], segment: str, chart: Chart) -> None:
    """Fill in, from a segment or cover symbol, what a bundle's own features leave open."""
    base, geometry = _root(segment, chart), chart.geometry
    shared = root[g.PRESENT] & base[g.PRESENT] & geometry.binary
    differing = root[g.PLUS] ^ base[g.PLUS] | g.variables(root)
    if _is_cover(segment, chart) and (clash := shared & differing):
        name = geometry.names[clash.bit_length() - 1]
        raise InputError(f"{segment} already has another value for {name}.")
    root[g.PRESENT] |= base[g.PRESENT]
    root[g.PLUS] |= base[g.PLUS] & ~shared


def _add_feature(
    root: list[int], node: int, value: str, geometry: Geometry, index: str | None = None
) -> None:
    name = geometry.names[node]
    if index and (value.strip("+") or geometry.is_binary(node)):
        raise InputError(f"{value}{name} cannot take an index. A feature's variable is α{name}.")
    if geometry.is_binary(node):
        if root[g.PRESENT] >> node & 1:
            raise InputError(f"{name} is given twice in one bundle.")
        set_value(root, node, value or None, geometry)
    elif index or value.strip("+"):
        set_index(root, node, index or _as_index(value, node, geometry), geometry)
    else:
        set_value(root, node, None, geometry)


def _as_index(value: str, node: int, geometry: Geometry) -> str:
    """[αPlace] is [Place₁]. Lower down, [αCor] would suggest a minus that class nodes lack."""
    name = geometry.names[node]
    if value == "-" or geometry.parent[node]:
        raise InputError(
            f"{name} is a class node, which has no minus: [{name}] demands it, and nothing can "
            "demand its absence. Name what the other segments have, or use a chart in which "
            f"{name} is a binary feature."
        )
    number = g.GREEK.index(value[-1]) + 1
    if number > g.INDICES:
        raise InputError(f"the variable of {name} is one of {', '.join(g.GREEK[: g.INDICES])}.")
    return f"{'≠' if value[0] == '-' else '='}{number}"
