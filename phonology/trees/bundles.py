"""Reading one Root from the notation: a segment, a cover symbol or a bundle of features."""

import re
import unicodedata

from phonology.errors import InputError, suggestion
from phonology.features import tone
from phonology.features.chart import Chart, spelling
from phonology.features.geometry import GREEK_NAMES, Geometry, bits
from phonology.features.ipa import DIACRITICS, signed, with_diacritics
from phonology.features.unknown import advice, quoted
from phonology.trees import genome as g
from phonology.trees.packing import set_value

COVER_SYMBOLS = {"X": "", "C": "-syll", "V": "+syll", "N": "-syll +nas"} | tone.COVER_SYMBOLS
INDEX = r"(?:[≠!]?=?[₀-₉]+|(?:[=≠_]|!=)\d+)"

_WORD = rf"(?:(?!{INDEX})\w)+"
_FEATURE = re.compile(
    rf"""(?P<sign>[+-])?\ ?
    (?:(?P<greek>[{g.GREEK}])\ ?|(?P<spelled>{"|".join(GREEK_NAMES)})\ )?
    (?P<name>{_WORD})""",
    re.VERBOSE,
)
_CHANGED = re.compile(r"(?<![^ ,;])[Δ∆~] ?(\w*)[ ,;]*")
_NEXT_WORD = re.compile(rf"[ -]({_WORD})")
_SEGMENT = re.compile(rf"(?:(?!{INDEX})[^ ,;])+")
_END_OF_TERM = re.compile(rf"({INDEX})?(?:[ ,;]+|(?=[+-])|$)")
# Names of constraints and constituents, which would otherwise be read letter by letter.
_A_NAME = re.compile(
    r"[A-Z][a-z]{3}|^(Max|Dep)|^(?i:(no)?coda|onset|nucleus|rh?[iy]me|stress|tier|vowel|word)$"
)
ADVICE = {
    "+-±": "Features go in brackets, as in [+nas]. After a bundle, a syllable's edge is ]σ.",
    "()?": "Nothing is optional. Write a constraint for each case, or … for any stretch.",
    "{}|,": "There is no either-or. Write a constraint for each case, or the features they share.",
    "*": "Nothing repeats. Write … for any stretch, or add a tier: on tier V",
    "0123456789ᵢⱼ": "An index is written C₁ or C=1, and … stands for any stretch.",
    "/_→>": "Write the banned sequence itself, as in *[+voice]#, and not a rule.",
    "'’‘": "Write ʼ (U+02BC) for an ejective, and ˈσ or ^sigma for stress.",
    "μ": "Weight is written σ{heavy} or σμμ. A long segment is [+long].",
}


def set_index(row: list[int], node: int, text: str, geometry: Geometry) -> None:
    """Give a node the index that is written ₁, =1, ≠₁ or !=1."""
    digits = unicodedata.normalize("NFKC", text.lstrip("=≠!_"))
    if digits == "0":
        raise InputError(f"there is no C₀. {ADVICE['*']}")
    if g.letter(row, node):
        raise InputError(f"{geometry.names[node]} has two indices.")
    set_value(row, node, f"-{digits}" if text[0] in "≠!" else digits, geometry)


def read_segments(text: str, chart: Chart) -> list[list[int]]:
    """A Root for each segment or cover symbol."""
    if text not in chart.table:
        _refuse_names(text, chart.geometry)
    if chart.orthography and not _is_one_segment(text, chart):
        text = chart.orthography.respelled(text)
    return [_root(piece, chart) for piece in _pieces(text, chart)]


def _refuse_names(text: str, geometry: Geometry) -> None:
    spaced = "For a run of segments, put spaces between them."
    if len(text) > 2 and text.isalpha() and (node := geometry.find(text)):
        bundle = f"[{'+' if geometry.is_binary(node) else ''}{geometry.names[node]}]"
        raise InputError(f"features go in brackets, as in {bundle}. {spaced}")
    if _A_NAME.search(text):
        raise InputError(
            f"{text!r} looks like a name. Spell out what is banned, as in *C]σ for NoCoda. "
            f"Only faithfulness has names, such as Max-V and Ident(voice), with no star. {spaced}"
        )


def _pieces(text: str, chart: Chart) -> list[str]:
    """The chart's segments, and cover symbols with their diacritics."""
    pieces: list[str] = []
    for piece in chart.split(text):
        if pieces and spelling(piece) in DIACRITICS and _is_cover(pieces[-1], chart):
            if piece not in pieces[-1]:
                pieces[-1] += piece
        elif pieces and _bears(pieces[-1], piece, chart):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return pieces


def _bears(piece: str, mark: str, chart: Chart) -> bool:
    """Whether a mark is this segment's tone. Digits are not, since C1 is a mistyped index."""
    can_bear = chart.sonority(piece) > 0 or piece[0] in "VNX"
    return can_bear and mark in tone.MARKS and not mark.isascii() and bool(chart.geometry.tone)


def _is_cover(piece: str, chart: Chart) -> bool:
    piece = chart.split_tone(piece)[0]
    marks = set(spelling(piece[1:]))
    return piece[0] in COVER_SYMBOLS and marks <= DIACRITICS.keys() and not chart.symbol(piece)


def _root(piece: str, chart: Chart) -> list[int]:
    root, geometry = g.row(g.ROOT), chart.geometry
    bare, marks = chart.split_tone(piece)
    if _is_cover(bare, chart):
        values = with_diacritics(signed(COVER_SYMBOLS[bare[0]]), spelling(bare[1:]))
        for name, sign in (values | tone.tone_values(marks)).items():
            if (node := geometry.find(name)) is None:
                raise InputError(
                    f"{piece} needs the feature {name}, which the chart lacks. X is any segment."
                )
            _add_feature(root, node, sign, geometry)
    elif symbol := chart.symbol(bare):
        root[g.PRESENT], root[g.PLUS] = chart.masks(
            tone.with_tone(symbol, marks) if marks else symbol
        )
    else:
        raise InputError(f"{quoted(piece)} is not a segment. {_advice(piece)}".rstrip())
    return root


def _advice(piece: str) -> str:
    if piece[0].isupper() and piece[0] not in COVER_SYMBOLS:
        return f"The cover symbols are {', '.join(COVER_SYMBOLS)}. Other classes need features."
    return next((text for signs, text in ADVICE.items() if piece[0] in signs), advice(piece))


def read_bundle(text: str, chart: Chart) -> list[list[int]]:
    """The Root that stands between brackets, and a row for any features that Δ says must change."""
    if text in chart.table or not (names := _CHANGED.findall(text)):
        return [_bundle(text, chart)]
    change = g.row(g.CHANGE)
    for name in filter(None, names):
        change[g.PRESENT] |= chart.geometry.path[chart.geometry.index(name)]
    return [_bundle(_CHANGED.sub("", text), chart), change]


def _bundle(text: str, chart: Chart) -> list[int]:
    """Features refine a cover symbol or alter a segment."""
    if text in chart.table and text != "nucleus" and chart.geometry.find(text) is None:
        return _root(text, chart)
    root, geometry, text, at = g.row(g.ROOT), chart.geometry, text.strip(), 0
    segment, index, named = "", "", 0
    while at < len(text):
        if feature := _feature_at(text, at, geometry):
            node, value, end = feature
            _add_feature(root, node, value, geometry, end[1])
            named |= 1 << node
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
            elif word[0] in tone.COVER_SYMBOLS and _is_cover(word[0], chart):
                _underlay(root, word[0], chart)
            elif segment:
                raise InputError(f"[{text}] names two segments, but a bundle describes one.")
            else:
                segment = word[0]
        at = end.end()
    if segment:
        _underlay(root, segment, chart)
    if index:
        set_index(root, 0, index, geometry)
    for node in bits(named & ~geometry.binary & ~g.variables(root)):
        lacking = g.absent(root, geometry.binary) & geometry.subtree[node]
        below = root[g.PRESENT] & geometry.subtree[node]
        leaves = [each for each in bits(below) if not below & geometry.below[each]]
        if node not in leaves and all(lacking >> leaf & 1 for leaf in leaves):
            raise InputError(
                f"[{text}] needs a feature below {geometry.names[node]} that is there."
            )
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
    return not others and (_is_cover(first, chart) or chart.sonority(first) >= 0)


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
    for node in bits(g.absent(root, geometry.binary)):
        base[g.PRESENT] &= ~geometry.subtree[node]
        base[g.PLUS] &= ~geometry.subtree[node]
    root[g.PRESENT] |= base[g.PRESENT]
    root[g.PLUS] |= base[g.PLUS] & ~shared


def _add_feature(
    root: list[int], node: int, value: str, geometry: Geometry, index: str | None = None
) -> None:
    name, is_lacking = geometry.names[node], value == "-" and node > 0
    if index and (value.strip("+") or geometry.is_binary(node)):
        raise InputError(f"{value}{name} cannot take an index. A feature's variable is α{name}.")
    if geometry.is_binary(node):
        if root[g.PRESENT] >> node & 1:
            raise InputError(f"{name} is given twice in one bundle.")
        set_value(root, node, value or None, geometry)
    elif (root[g.PRESENT] if is_lacking else g.absent(root, geometry.binary)) >> node & 1:
        raise InputError(f"{name} cannot be both there and absent.")
    elif is_lacking:
        set_value(root, node, value, geometry)
    elif index or value.strip("+"):
        set_index(root, node, index or _as_index(value, node, geometry), geometry)
    else:
        set_value(root, node, None, geometry)


def _as_index(value: str, node: int, geometry: Geometry) -> str:
    """[αPlace] is [Place₁]. Lower down, [αCor] could as well mean "coronal or not"."""
    name = geometry.names[node]
    if value == "-" or geometry.parent[node]:
        raise InputError(
            f"{name} is a class node: [{name}] demands it, [-{name}] its absence, and [{name}₁] "
            "that all below it agree. It takes no other variable."
        )
    number = g.GREEK.index(value[-1]) + 1
    if number > g.INDICES:
        raise InputError(f"the variable of {name} is one of {', '.join(g.GREEK[: g.INDICES])}.")
    return f"{'≠' if value[0] == '-' else '='}{number}"
