"""A feature chart: the segments of a language and their features, hung on a geometry."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

from phonology.errors import InputError
from phonology.features.geometry import Geometry, typable, usual_name

MAX_SEGMENTS = 2000
VOWEL = 4  # the top of the sonority scale
NOT_A_SEGMENT = -1

Values = Mapping[str, str]
Dependents = Mapping[str, Sequence[str]]

_LOOK_ALIKES = str.maketrans({"g": "ɡ", ":": "ː"})
_EITHER_LOOK = str.maketrans({"ɡ": "[gɡ]", "ː": "[:ː]"})
_REMEMBERED = 1 << 14


def spelling(text: str) -> str:
    """One form for composed and decomposed letters, ASCII g and the colon."""
    return unicodedata.normalize("NFD", text).translate(_LOOK_ALIKES)


def describe(character: str) -> str:
    """A character or symbol as a message should show it, even if it is invisible."""
    if len(character) > 1:
        return repr(character)
    name = unicodedata.name(character, "control character").lower()
    return f"{character!r} (U+{ord(character):04X}, {name})"


def _checked(symbol: str, values: Values) -> dict[str, str]:
    if symbol.split() != [symbol]:
        raise InputError(f"A segment's symbol cannot be empty or hold a space, as {symbol!r} does.")
    for name, value in values.items():
        if value not in ("+", "-", "0", ""):
            raise InputError(f"{name} of {symbol} is {value!r}. Write '+', '-' or '0'.")
    return {typable(name): value for name, value in values.items() if value in ("+", "-")}


class Chart:
    """Segments and their features. Without a geometry, every feature hangs from the Root.

    `table` gives each segment its values, "+" or "-", and leaves out those that it lacks.

    >>> chart = Chart({"p": {"voice": "-"}, "b": {"voice": "+"}, "a": {"syll": "+"}})
    >>> chart.split("bap"), chart.natural_class(*chart.masks("b"))
    (['b', 'a', 'p'], ['b'])
    """

    def __init__(self, table: Mapping[str, Values], geometry: Dependents | None = None) -> None:
        if len(table) > MAX_SEGMENTS:
            raise InputError(f"There are more than {MAX_SEGMENTS} segments, which is the limit.")
        self.table = {symbol: _checked(symbol, values) for symbol, values in table.items()}
        features = list(dict.fromkeys(name for values in self.table.values() for name in values))
        self.geometry = Geometry(geometry or {"Root": features})
        known = set(map(usual_name, features))
        for node, name in enumerate(self.geometry.names):
            if self.geometry.is_binary(node) and usual_name(name) not in known:
                raise InputError(f"The geometry has {name!r}, but no segment has a value for it.")
        # An exact spelling wins, for the chart that has both g and ɡ.
        self._symbols = {spelling(symbol): symbol for symbol in table}
        self._symbols |= {unicodedata.normalize("NFD", symbol): symbol for symbol in table}
        self._masks: dict[str, tuple[int, int]] = {}
        # A word list repeats a few pieces a million times.
        self._respell = lru_cache(_REMEMBERED)(lambda piece: self.symbol(piece) or piece)
        self.sonority = lru_cache(_REMEMBERED)(self._sonority)
        self.split_token = lru_cache(_REMEMBERED)(self._split_token)

    def __reduce__(self) -> tuple[Any, ...]:
        return Chart, (self.table, self.geometry.dependents)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Chart) and self.to_dict() == other.to_dict())

    def __hash__(self) -> int:
        return hash(tuple(self.geometry.names))

    def __deepcopy__(self, memo: dict[int, Any]) -> "Chart":
        return self

    def to_dict(self) -> dict[str, Any]:
        """Everything that `phonology.chart_from_dict` needs, ready for JSON."""
        return {"geometry": self.geometry.dependents, "segments": self.table}

    def values(self, symbol: str) -> Values:
        """The features of a segment that `split` returned."""
        return self.table[symbol]

    def symbol(self, text: str) -> str | None:
        """The chart's spelling of one whole segment, or None if `text` is not one."""
        decomposed = unicodedata.normalize("NFD", text)
        return self._symbols.get(decomposed) or self._symbols.get(spelling(text))

    @cached_property
    def _piece(self) -> re.Pattern[str]:
        symbols = sorted(map(spelling, self.table), key=len, reverse=True)
        choices = [re.escape(symbol).translate(_EITHER_LOOK) for symbol in symbols]
        return re.compile("|".join([*choices, "."]), re.DOTALL)

    def split(self, text: str) -> list[str]:
        """Segments, longest first. Any other character comes back by itself."""
        return list(map(self._respell, self._piece.findall(unicodedata.normalize("NFD", text))))

    def pieces(self, text: str) -> list[str]:
        """The segments of a word as it was typed, and by itself each character that is not one."""
        text = text.strip()
        if text[:1] + text[-1:] in ("//", "[]") and not self.symbol(text[:1]):
            text = text[1:-1]
        tokens = text.split()
        if len(tokens) == 1:
            return self.split(tokens[0])
        return list(chain.from_iterable(map(self.split_token, tokens)))

    def _split_token(self, token: str) -> list[str]:
        """Like `split`, for what stands between spaces and so is one segment if it can be."""
        symbol = self.symbol(token)
        return [symbol] if symbol else self.split(token)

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
        """The segments that have all these nodes and values."""
        valued = present & self.geometry.binary
        return [
            symbol
            for symbol in (self.table if among is None else among)
            for has, has_plus in [self.masks(symbol)]
            if not present & ~has and not (plus ^ has_plus) & valued
        ]

    def _sonority(self, symbol: str) -> int:
        """0 for an obstruent, then nasal, liquid and glide, up to `VOWEL` for a nucleus."""
        if not self.symbol(symbol):
            return NOT_A_SEGMENT
        value = {usual_name(name): sign for name, sign in self.values(symbol).items()}.get
        if value("syll") == "+":
            return VOWEL
        if value("son") != "+":
            return 0
        return 1 if value("nas") == "+" else 3 if value("cons") == "-" else 2
