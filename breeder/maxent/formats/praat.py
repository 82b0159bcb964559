"""Praat's OTGrammar and PairDistribution, from its text files, short text files and collections.

Praat reads such a file as a stream of strings, numbers and <choices>. It skips all other words,
and whatever follows an exclamation mark.
"""

import logging
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from breeder.maxent.formats.grouping import Grouping
from breeder.maxent.tableaux import Tableaux
from phonology.errors import InputError
from phonology.tables import FilePath, read_text

_TOKEN = re.compile(
    r'"(?P<text>[^"]*(?:""[^"]*)*)"|![^\n]*|(?P<number>[-+0-9]\S*)|<(?P<choice>\w+)>|\S+'
)
_SMALL_CAPITALS = re.compile(r"\\s\{([^}]*)\}")
_ARROW = re.compile(r"\\->|→")
_LARGEST_EXPONENT = 700
# What a ranking value weighs, under the decision strategies in which that is not the value itself.
_WEIGHT: dict[str, Callable[[float], float]] = {
    "ExponentialHG": lambda value: math.exp(min(value, _LARGEST_EXPONENT)),
    "ExponentialMaximumEntropy": lambda value: math.exp(min(value, _LARGEST_EXPONENT)),
    "LinearOT": lambda value: max(value, 0.0),
    "PositiveHG": lambda value: max(value, 1.0),
}


class OTGrammar(NamedTuple):
    """Its weights by name, each input with its rows, and each row's candidate and marks."""

    weights: dict[str, float]
    tableaux: list[tuple[str, range]]
    candidates: list[str]
    marks: list[list[float]]


class Pair(NamedTuple):
    input: str
    output: str
    weight: float
    place: str


def is_praat(path: FilePath) -> bool:
    if not Path(path).is_file():  # Looking into a pipe would use it up.
        return False
    with Path(path).open("rb") as file:
        head = file.read(64).replace(b"\0", b"")  # Praat writes UTF-16 where ASCII will not do.
    if head.startswith(b"ooBinaryFile"):
        raise InputError(f"{path}: a binary Praat file. In Praat, choose 'Save as text file'.")
    return b"ooTextFile" in head


def read_objects(*paths: FilePath) -> tuple[OTGrammar, list[Pair] | None]:
    """The one grammar in some files, and the one distribution if there is any."""
    objects = [found for path in paths for found in _Stream(path).objects()]
    grammars = [found for found in objects if isinstance(found, OTGrammar)]
    distributions = [found for found in objects if isinstance(found, list)]
    if len(grammars) != 1 or len(distributions) > 1:
        raise InputError(
            f"{' and '.join(map(str, paths))}: one OTGrammar and one PairDistribution are needed, "
            f"not {len(grammars)} and {len(distributions)}."
        )
    return grammars[0], distributions[0] if distributions else None


def as_tableaux(grammar: OTGrammar, pairs: list[Pair]) -> Tableaux:
    """Where the pairs give only what precedes a candidate's arrow, the rest is hidden."""
    overt = grammar.candidates
    if not {pair.output for pair in pairs} <= set(overt):
        overt = [_ARROW.split(candidate)[0].strip() for candidate in overt]
    unplaced: dict[tuple[str, str], float] = defaultdict(float)
    for pair in pairs:
        unplaced[pair.input, pair.output] += pair.weight
    tableaux = []
    for name, span in grammar.tableaux:
        rows = defaultdict(list)
        for row in span:
            rows[overt[row]].append(row)
        outputs = [(output, unplaced.pop((name, output), 0), rows[output]) for output in rows]
        tableaux.append(((name, "", ""), outputs))
    for pair in pairs:
        if pair.weight and (pair.input, pair.output) in unplaced:
            message = f"the grammar has no candidate {pair.output!r} for {pair.input!r}."
            raise InputError(f"{pair.place}: {message}")
    grouping = Grouping(tableaux)
    is_hidden = len(grouping.rows) > len(grouping.outputs)
    parses = [_ARROW.split(each)[-1].strip() for each in grammar.candidates] if is_hidden else None
    marks = [grammar.marks[row] for row in grouping.rows]
    return grouping.with_marks(marks, grammar.weights, parses)


class _Stream:
    def __init__(self, path: FilePath) -> None:
        self.path = path
        self.content = unicodedata.normalize("NFC", read_text(self.path))
        self.tokens = (token for token in _TOKEN.finditer(self.content) if token.lastgroup)
        self.line, self.position = 1, 0
        self.choice = ""  # the latest <choice>, which in a grammar is its decision strategy

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}"

    def objects(self) -> Iterator[OTGrammar | list[Pair]]:
        self.text()
        kind = self.text()
        if kind != "Collection":
            yield self.object(kind)
            return
        for _ in range(self.size()):
            kind, _name = self.text(), self.text()
            yield self.object(kind)

    def object(self, kind: str) -> OTGrammar | list[Pair]:
        name, _, version = kind.partition(" ")
        if name == "PairDistribution":
            return [self.pair() for _ in range(self.size())]
        if name == "OTGrammar" and version in ("", "1", "2"):
            return self.grammar(has_plasticity=version == "2")
        raise InputError(f"{self.place}: a Praat {kind}, not an OTGrammar or a PairDistribution.")

    def pair(self) -> Pair:
        pair = Pair(self.text(), self.text(), self.number(), self.place)
        if pair.weight < 0:
            raise InputError(f"{self.place}: the weight of a pair cannot be negative.")
        return pair

    def grammar(self, has_plasticity: bool) -> OTGrammar:
        if has_plasticity:
            self.number()  # Skip the leak, which files have had since they had plasticities.
        rankings = {}
        for _ in range(self.size(least=1)):
            name = " ".join(_SMALL_CAPITALS.sub(r"\1", self.text()).split())
            if name in rankings:
                raise InputError(f"{self.place}: two constraints are called {name!r}.")
            rankings[name], *_ = (self.number() for _ in range(2 + has_plasticity))
        if [self.number() for _ in range(2 * self.size())]:
            logging.getLogger(__name__).warning("%s: its fixed rankings are not used.", self.path)
        weight = _WEIGHT.get(self.choice, float)
        grammar = OTGrammar({name: weight(value) for name, value in rankings.items()}, [], [], [])
        for _ in range(self.size(least=1)):
            name, size, first = self.text(), self.size(least=1), len(grammar.marks)
            grammar.tableaux.append((name, range(first, first + size)))
            for _ in range(size):
                grammar.candidates.append(self.text())
                grammar.marks.append([self.number() for _ in rankings])
        return grammar

    def text(self) -> str:
        return self.take("text", "a string").replace('""', '"').strip()

    def number(self) -> float:
        word = self.take("number", "a number")
        numerator, _, denominator = word.partition("/")
        try:
            value = float(numerator) / float(denominator or 1)
        except (ValueError, ZeroDivisionError):
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{self.place}: {word!r} is not a number.")
        return value

    def size(self, least: int = 0) -> int:
        value = self.number()
        if value < least or not value.is_integer():
            raise InputError(f"{self.place}: {value:g} is not a count of at least {least}.")
        return int(value)

    def take(self, kind: str, description: str) -> str:
        token = next(self.tokens, None)
        while token and token["choice"]:
            self.choice, token = token["choice"], next(self.tokens, None)
        if token is None:
            raise InputError(f"{self.place}: the file ends where {description} should follow.")
        self.line += self.content.count("\n", self.position, token.start())
        self.position = token.start()
        if token.lastgroup != kind:
            raise InputError(f"{self.place}: {description} is needed, not {token[0]}.")
        return token[kind]
