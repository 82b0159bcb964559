"""A feature chart: the segments of a language and their features, hung on a geometry."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property, lru_cache, reduce
from itertools import chain
from operator import or_
from typing import Any, Self

from phonology.errors import InputError
from phonology.features.geometry import Geometry, bits, typable, usual_name
from phonology.features.orthography import BREAK, TONE_ACCENTS, Orthography
from phonology.features.tone import split_tone, tone_values
from phonology.features.unknown import UnknownSymbol
from phonology.hierarchy import HIERARCHY, Hierarchy

MAX_SEGMENTS = 2000
SEMIVOWEL, VOWEL = 3, 4  # the top of the sonority scale
NOT_A_SEGMENT = -1

Values = Mapping[str, str]
Dependents = Mapping[str, Sequence[str]]

_LOOK_ALIKES = str.maketrans({"g": "ɡ", ":": "ː"})
_EITHER_LOOK = str.maketrans({"ɡ": "[gɡ]", "ː": "[:ː]"})
_LEAST_MORAIC = {"all": 0, "sonorant": 1, "none": SEMIVOWEL}  # sonority, by `moraic_codas`
_REMEMBERED = 1 << 14
_NO_ACCENTS = str.maketrans("", "", TONE_ACCENTS)
_AS_TYPED = Orthography()
_OF_FORMAT_1 = {"metathesis": False}  # its charts have no hierarchy


def spelling(text: str) -> str:
    """One form for composed and decomposed letters, ASCII g and the colon."""
    return unicodedata.normalize("NFD", text).translate(_LOOK_ALIKES)


def _checked(symbol: str, values: Values) -> dict[str, str]:
    if symbol.split() != [symbol]:
        raise InputError(f"A segment's symbol cannot be empty or hold a space, as {symbol!r} does.")
    for name, value in values.items():
        if value not in ("+", "-", "0", ""):
            raise InputError(f"{name} of {symbol} is {value!r}. Write '+', '-' or '0'.")
    return {typable(name): value for name, value in values.items() if value in ("+", "-")}


class Chart:
    """Segments and their features, with all else that is needed to read a word.

    Parameters
    ----------
    table : dict
        Each segment's values, "+" or "-", without those that it lacks.
    geometry : dict, optional
        What hangs from each class node. By default every feature hangs from the Root.
    orthography : Orthography or None
        How words are typed. With None, as in the charts of format 1, nothing is respelled and a
        token that is not in the table is split.
    inventory : dict, optional
        The segments of one language, and how often each occurs in its word list.
    hierarchy : Hierarchy
        The levels above the segment.

    Charts are equal if they have the same segments, features and levels, however words are read.

    >>> chart = Chart({"p": {"voice": "-"}, "b": {"voice": "+"}, "a": {"syll": "+"}})
    >>> chart.split("bap"), chart.natural_class(*chart.masks("b"))
    (['b', 'a', 'p'], ['b'])
    """

    def __init__(
        self,
        table: Mapping[str, Values],
        geometry: Dependents | None = None,
        orthography: Orthography | None = _AS_TYPED,
        inventory: Mapping[str, int] | None = None,
        hierarchy: Hierarchy = HIERARCHY,
    ) -> None:
        self.orthography, self.inventory = orthography, inventory
        self.hierarchy = HIERARCHY if hierarchy == HIERARCHY else hierarchy  # `is` is quicker
        if len(table) > MAX_SEGMENTS:
            raise InputError(f"There are more than {MAX_SEGMENTS} segments, which is the limit.")
        self.table = {symbol: _checked(symbol, values) for symbol, values in table.items()}
        features = list(dict.fromkeys(name for values in self.table.values() for name in values))
        self.geometry = Geometry(geometry or {"Root": features})
        known, leaves = set(map(usual_name, features)), self.geometry.binary & ~self.geometry.tone
        for node, name in enumerate(self.geometry.names):
            if leaves >> node & 1 and usual_name(name) not in known:
                raise InputError(f"The geometry has {name!r}, but no segment has a value for it.")
        # An exact spelling wins, for the chart that has both g and ɡ.
        self._symbols = {spelling(symbol): symbol for symbol in table}
        self._symbols |= {unicodedata.normalize("NFD", symbol): symbol for symbol in table}
        self._masks: dict[str, tuple[int, int]] = {}
        # A word list repeats a few pieces a million times.
        self._read_piece = lru_cache(_REMEMBERED)(self._piece_and_tones)
        self._read_token = lru_cache(_REMEMBERED)(self._token)
        self.sonority = lru_cache(_REMEMBERED)(self._sonority)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_dict, (self.to_dict(),)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Chart) and self._features == other._features)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(self.geometry.names))

    def __deepcopy__(self, memo: dict[int, Any]) -> "Chart":
        return self

    @cached_property
    def _features(self) -> dict[str, Any]:
        kept = {k: v for k, v in self.to_dict().items() if k not in ("orthography", "inventory")}
        return kept | {"hierarchy": self.hierarchy.levels}

    def to_dict(self) -> dict[str, Any]:
        """Everything that `phonology.chart_from_dict` needs, ready for JSON."""
        saved = {
            "geometry": self.geometry.dependents,
            "segments": self.table,
            "orthography": self.orthography and asdict(self.orthography),
            "inventory": self.inventory,
            "hierarchy": self.hierarchy.to_dict(),
        }
        return {key: value for key, value in saved.items() if value is not None}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """The chart that `to_dict` described."""
        arguments = {"table" if key == "segments" else key: value for key, value in saved.items()}
        typed = saved.get("orthography")
        arguments["hierarchy"] = Hierarchy.from_dict(saved.get("hierarchy", _OF_FORMAT_1))
        arguments["orthography"] = typed and Orthography(**typed)
        return cls(**arguments)

    def changed(self, **parts: Any) -> Self:
        """A chart with some parts of `to_dict` replaced."""
        return self.from_dict(self.to_dict() | parts)

    def with_hierarchy(self, hierarchy: Hierarchy) -> Self:
        """The same segments under other levels or settings."""
        return self.changed(hierarchy=hierarchy.to_dict())

    def values(self, symbol: str) -> Values:
        """The features of a segment of a word, with those of any tone that it bears."""
        bare, marks = self.split_tone(symbol)
        return {**self._bare_values(bare), **tone_values(marks)}

    def _bare_values(self, symbol: str) -> Values:
        if symbol not in self.table:
            raise UnknownSymbol(symbol)
        return self.table[symbol]

    def split_tone(self, symbol: str) -> tuple[str, str]:
        """A segment of a word as the chart's symbol, and the marks of its tone."""
        if symbol in self.table or not self.geometry.tone:
            return symbol, ""
        bare, marks = split_tone(symbol)
        if not marks or self.symbol(symbol):
            return symbol, ""
        return self.symbol(bare) or bare, marks

    def symbol(self, text: str) -> str | None:
        """The chart's spelling of one whole segment, or None if `text` is not one."""
        decomposed = unicodedata.normalize("NFD", text)
        return self._symbols.get(decomposed) or self._symbols.get(spelling(text))

    @cached_property
    def _piece(self) -> re.Pattern[str]:
        symbols = sorted(map(spelling, self.table), key=len, reverse=True)
        # A tone may stand within a symbol, as in áː, unless the chart's own symbols have accents.
        has_accents = any(set(symbol) & set(TONE_ACCENTS) for symbol in symbols)
        gap = "" if has_accents else f"[{TONE_ACCENTS}]*"
        choices = [gap.join(re.escape(c).translate(_EITHER_LOOK) for c in s) for s in symbols]
        return re.compile("|".join([*choices, "."]), re.DOTALL)

    def split(self, text: str) -> list[str]:
        """Segments, longest first. A tone accent follows its segment, by itself, as does any
        other character."""
        found = self._piece.findall(unicodedata.normalize("NFD", text))
        return list(chain.from_iterable(map(self._read_piece, found)))

    def pieces(self, text: str) -> list[str]:
        """Like `split`, for a word as it was typed: in the chart's orthography, perhaps within
        slashes, and perhaps with spaces between its segments."""
        text = text.strip()
        if text[:1] + text[-1:] in ("//", "[]") and not self.symbol(text[:1]):
            text = text[1:-1]
        tokens = self._in_ipa(text).split()
        if len(tokens) == 1:
            return self.split(tokens[0])
        return list(chain.from_iterable(map(self._read_token, tokens)))

    def join(self, pieces: Sequence[str]) -> str:
        """Text that reads as these pieces, with spaces if they would run together."""
        text = "".join(pieces)
        return text if self.pieces(text) == list(pieces) else " ".join(pieces)

    def is_one_segment(self, token: str) -> bool:
        """Whether what stands between spaces is at most one segment, or one diphthong."""
        for part in self._in_ipa(token).split(BREAK):
            levels = [n for n in map(self.sonority, self._read_token(part)) if n != NOT_A_SEGMENT]
            if len(levels) > 1 and (levels.count(VOWEL) != 1 or min(levels) < SEMIVOWEL):
                return False
        return True

    def _in_ipa(self, text: str) -> str:
        return self.orthography.to_ipa(text) if self.orthography else text

    def _piece_and_tones(self, piece: str) -> tuple[str, ...]:
        if symbol := self.symbol(piece):
            return (symbol,)
        bare = piece.translate(_NO_ACCENTS).strip(BREAK)
        first, *rest = self._parts(bare) if bare else [""]
        tones = [mark for mark in piece if mark in TONE_ACCENTS]
        return tuple(filter(None, [first, *tones, *rest]))

    def _parts(self, piece: str) -> list[str]:
        """The segments of what `_piece` found, or else the piece itself."""
        return [self.symbol(piece) or piece]

    def _token(self, token: str) -> list[str]:
        """Like `split`, for what stands between spaces, and so is one segment if it can be."""
        if BREAK in token:
            return list(chain.from_iterable(map(self._read_token, token.split(BREAK))))
        if symbol := token and self.symbol(token):
            return [symbol]
        pieces = self.split(token)
        places = [at for at, piece in enumerate(pieces) if self.sonority(piece) != NOT_A_SEGMENT]
        if len(places) < 2 or not self.orthography:
            return pieces
        segments = [pieces[at] for at in places]
        joined = iter(self._as_one(segments))
        for at in places:
            pieces[at] = next(joined, "")
        return list(filter(None, pieces))

    def _as_one(self, segments: list[str]) -> list[str]:
        """Segments that share a token. With a vowel they may be a syllable or a word of a phrase.
        Without one they are a digraph, which is unknown unless the chart has it."""
        whole = "".join(segments)
        if symbol := self.symbol(whole):
            return [symbol]
        return segments if VOWEL in map(self.sonority, segments) else [whole]

    def masks(self, symbol: str) -> tuple[int, int]:
        """Which nodes of the geometry a segment has, and which of those are plus."""
        if symbol not in self._masks:
            self._masks[symbol] = self.hang(self.values(symbol))
        return self._masks[symbol]

    def hang(self, values: Values) -> tuple[int, int]:
        """Feature values as masks. A class node that is minus takes its dependents with it."""
        geometry = self.geometry
        given = {
            node: value
            for name, value in values.items()
            if (node := geometry.find(name)) is not None
        }
        absent = 0
        for node, value in given.items():
            if value == "-" and not geometry.is_binary(node):
                absent |= geometry.subtree[node]
        present, plus = 1, 0
        for node, value in given.items():
            if not absent >> node & 1:
                present |= geometry.path[node]
                plus |= (value == "+") << node
        return present, plus & geometry.binary

    def natural_class(
        self, present: int, plus: int, among: Sequence[str] | None = None
    ) -> list[str]:
        """The segments that have all these nodes and values, but lack each class node in `plus`."""
        geometry = self.geometry
        valued, lacking = present & geometry.binary, plus & present & ~geometry.binary & ~1
        if lacking:  # the nodes above it are needed only if they hold something else
            leaves = [n for n in bits(present & ~lacking) if not present & geometry.below[n]]
            present = reduce(or_, [geometry.path[leaf] for leaf in leaves], 1)
        return [
            symbol
            for symbol in (self.table if among is None else among)
            for has, has_plus in [self.masks(symbol)]
            if not present & ~has and not lacking & has and not (plus ^ has_plus) & valued
        ]

    def is_moraic(self, symbol: str) -> bool:
        """Whether a segment adds to the weight of a syllable in whose rhyme it stands."""
        return self.sonority(symbol) >= _LEAST_MORAIC[self.hierarchy.moraic_codas]

    def _sonority(self, symbol: str) -> int:
        """0 for an obstruent, then nasal, liquid and glide, up to `VOWEL` for a nucleus."""
        if not self.symbol(self.split_tone(symbol)[0]):
            return NOT_A_SEGMENT
        value = {usual_name(name): sign for name, sign in self.values(symbol).items()}.get
        if value("syll") == "+":
            return VOWEL
        if value("son") != "+":
            return 0
        return 1 if value("nas") == "+" else SEMIVOWEL if value("cons") == "-" else 2
