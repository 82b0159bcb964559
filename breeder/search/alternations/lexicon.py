"""What is stored for each stem, and what it costs to write down."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from math import exp, log
from typing import NamedTuple

from breeder.experiment.gen import input_of, output_of
from breeder.search.alternations.differences import length_of
from breeder.search.alternations.exponents import Exponent, Marking
from breeder.search.alternations.problem import Form
from breeder.search.alternations.settings import SMOOTHING, SOUND
from breeder.search.alternations.sounds import REMEMBERED, Sounds, aligned, is_vowel, sounds_of
from phonology.features.chart import Chart
from phonology.words import Word

Paradigm = Sequence[Form]  # the words of one stem or, where inputs are given, of one input
Paradigms = Mapping[str, Paradigm]


class Entry(NamedTuple):
    """A stem's underlying form, and the exponent of each of its words. None lists a word whole."""

    underlying: Sounds
    forms: Paradigm
    exponents: Sequence[Exponent | None]

    def words(self) -> Iterator[tuple[Form, Exponent | None]]:
        return zip(self.forms, self.exponents, strict=True)

    @property
    def is_lone(self) -> bool:
        """With one cell alone, nothing shows where the stem ends or what it hides."""
        return is_lone(self.forms)

    def input(self, form: Form, exponent: Exponent, chart: Chart) -> Word:
        if not form.cell:
            return input_of(form.word, chart)
        attached = exponent.attach(self.underlying, chart)
        assert attached is not None
        return attached.word()


Entries = dict[str, Entry]  # by the stem's name, or by the input


def is_lone(paradigm: Paradigm) -> bool:
    return bool(paradigm[0].cell) and all(form.cell == paradigm[0].cell for form in paradigm)


def paradigms_of(forms: Iterable[Form], chart: Chart) -> dict[str, list[Form]]:
    paradigms = defaultdict(list)
    for form in forms:
        paradigms[form.stem if form.cell else input_of(form.word, chart).text].append(form)
    return dict(paradigms)


def candidate(given: Word, word: Word, chart: Chart) -> Word:
    """A word as an output of an input."""
    origins = aligned(given.segments, word.segments, chart)
    text = f"{given.text} → {word.text.rpartition('→')[2].strip()}"
    return Word(text, word.segments, word.roles, given.segments, given.roles, origins)


class Derivation(NamedTuple):
    """A word that the grammar is to derive, with its part in the observations of its cell."""

    name: str
    form: Form
    word: Word  # as a candidate
    share: float


def derivations_of(entries: Mapping[str, Entry], chart: Chart) -> list[Derivation]:
    derivations = []
    for name, entry in entries.items():
        inputs = {form: entry.input(form, e, chart) for form, e in entry.words() if e is not None}
        totals, counts = defaultdict[object, float](float), defaultdict[object, float](float)
        for form, given in inputs.items():
            totals[form.cell, given] += form.count
            counts[form.cell, given, output_of(form.word)] += form.count
        for form, given in inputs.items():
            share = counts[form.cell, given, output_of(form.word)] / totals[form.cell, given]
            derivations.append(Derivation(name, form, candidate(given, form.word, chart), share))
    return derivations


class StemPrior:
    """P(underlying form), from other stems, with Witten-Bell smoothing.

    Most alternations are at a stem's end, so each sound is predicted from what follows it: whether
    that is a vowel, then which sound it is, and then which two.
    """

    def __init__(self, chart: Chart, stems: Iterable[Sounds] = ()) -> None:
        self._chart = chart
        self._counts: dict[object, Counter[str]] = defaultdict(Counter)
        self._totals = Counter[object]()
        for stem in stems:
            self.count(stem, 1)

    def count(self, stem: Sounds, times: int) -> None:
        for sound, contexts in _contexts(stem, self._chart):
            for context in contexts:
                self._totals[context] += times
                self._counts[context][sound] += times
                if not self._counts[context][sound]:
                    del self._counts[context][sound]

    @contextmanager
    def without(self, stems: Sequence[Sounds]) -> Iterator[None]:
        """A stem is no evidence for itself."""
        for stem in stems:
            self.count(stem, -1)
        yield
        for stem in stems:
            self.count(stem, 1)

    def total_cost(self, stems: Iterable[Sounds]) -> float:
        """Of some more stems, each given those before it."""
        total = 0.0
        for stem in stems:
            total += self.cost(stem)
            self.count(stem, 1)
        return total

    def cost(self, stem: Sounds) -> float:
        total = 0.0
        for sound, contexts in _contexts(stem, self._chart):
            chance = exp(-SOUND)
            for context in contexts:
                if counts := self._counts.get(context):
                    spare = SMOOTHING * (len(counts) + 1)
                    chance = (counts[sound] + spare * chance) / (self._totals[context] + spare)
            total -= log(chance)
        return total


@lru_cache(maxsize=REMEMBERED)
def _contexts(stem: Sounds, chart: Chart) -> list[tuple[str, tuple[object, ...]]]:
    """ "" stands for an edge."""
    sounds = ("", *stem, "", "")
    found: list[tuple[str, tuple[object, ...]]] = []
    for sound, following, third in zip(sounds, sounds[1:], sounds[2:], strict=False):
        if following:
            found.append((sound, (None, is_vowel(following, chart), following, (following, third))))
        else:
            found.append((sound, (None, "")))
    return found


def listing_cost(form: Form, words: int) -> float:
    """To say which of so many words is listed, and to spell it."""
    return log(words) + SOUND * (len(sounds_of(form.word)) + 1)


def lexicon_cost(entries: Mapping[str, Entry], chart: Chart) -> float:
    """The underlying forms, the exponents and the listed words, but not which stem has which."""
    total = StemPrior(chart).total_cost(e.underlying for e in entries.values() if e.underlying)
    words = sum(len(entry.forms) for entry in entries.values())
    markings: set[tuple[str, Marking]] = set()
    for entry in entries.values():
        for form, exponent in entry.words():
            if exponent is None:
                total += listing_cost(form, words)
            elif form.cell:
                markings.update((form.cell, marking) for marking in exponent)
    parts = {(m.side, part) for _, m in markings for part in (*m.edits, m.copy) if part}
    return total + SOUND * len(markings) + sum(length_of(part) for _, part in parts)
