"""A feature chart: the segments of a language and their features, hung on a geometry."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from phonology.errors import InputError
from phonology.geometry import Geometry, usual_name

MAX_SEGMENTS = 2000
VOWEL = 4  # the top of the sonority scale

Values = Mapping[str, str]
Dependents = Mapping[str, Sequence[str]]

_LOOK_ALIKES = str.maketrans({"g": "ɡ", ":": "ː"})


def spelling(text: str) -> str:
    """One form for composed and decomposed letters, ASCII g and the colon."""
    return unicodedata.normalize("NFD", text).translate(_LOOK_ALIKES)


def describe(character: str) -> str:
    """A character as a message should show it, even if it is invisible."""
    name = unicodedata.name(character, "control character").lower()
    return f"{character!r} (U+{ord(character):04X}, {name})"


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
        self.table = {symbol: dict(values) for symbol, values in table.items()}
        features = list(dict.fromkeys(name for values in table.values() for name in values))
        self.geometry = Geometry(geometry or {"Root": features})
        known = set(map(usual_name, features))
        for node, name in enumerate(self.geometry.names):
            if self.geometry.is_binary(node) and usual_name(name) not in known:
                raise InputError(f"The geometry has {name!r}, but no segment has a value for it.")
        # An exact spelling wins, for the chart that has both g and ɡ.
        self._symbols = {spelling(symbol): symbol for symbol in table} | {s: s for s in table}
        self._masks: dict[str, tuple[int, int]] = {}
        self._sonority: dict[str, int] = {}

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
        return self._symbols.get(text) or self._symbols.get(spelling(text))

    @cached_property
    def _longest_symbol(self) -> re.Pattern[str]:
        symbols = sorted(map(spelling, self.table), key=len, reverse=True)
        return re.compile("|".join(map(re.escape, symbols)) + "|.", re.DOTALL)

    def split(self, text: str) -> list[str]:
        """Segments, longest first. Any other character comes back by itself."""
        pieces = self._longest_symbol.findall(spelling(text))
        return [self.symbol(piece) or piece for piece in pieces]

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

    def sonority(self, symbol: str) -> int:
        """0 for an obstruent, then nasal, liquid and glide, up to `VOWEL` for a nucleus."""
        if symbol not in self._sonority:
            value = {usual_name(name): sign for name, sign in self.values(symbol).items()}.get
            level = 0
            if value("syll") == "+":
                level = VOWEL
            elif value("son") == "+":
                level = 1 if value("nas") == "+" else 3 if value("cons") == "-" else 2
            self._sonority[symbol] = level
        return self._sonority[symbol]
