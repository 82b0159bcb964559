"""An analysis: entries, their lexical choices and a grammar. It says what new words would be.

P(word | known words) ∝ Σ P(entry) · P(known words | entry) · P(word | entry)
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from math import exp
from typing import NamedTuple

import numpy as np

from breeder.experiment.changes import AT_END, AT_START, IN_AFFIX, IN_ROOT
from breeder.search.alternations.choices import Choice, Choices, normalised
from breeder.search.alternations.differences import exponents_between
from breeder.search.alternations.exponents import END, START, Exponent, Marking
from breeder.search.alternations.lexicon import (
    Entries,
    Entry,
    Paradigm,
    StemPrior,
    candidate,
    listing_cost,
)
from breeder.search.alternations.problem import Form
from breeder.search.alternations.processes import Phonology
from breeder.search.alternations.settings import GUESSES, HEARINGS, SOUND, TRIED
from breeder.search.alternations.sounds import (
    Sounds,
    distance,
    segment_of,
    sounds_of,
    stressed_like,
)
from phonology.words import Word

NEGLIGIBLE = 5e-5  # a probability that is 0 to four decimals


class Output(NamedTuple):
    """A word's probability, and its likeliest parse: a candidate with its input."""

    probability: float
    parse: Word


Forecast = dict[Sounds, Output]


@dataclass(frozen=True)
class Analysis:
    entries: Entries
    phonology: Phonology
    choices: Choices
    dictated: frozenset[str] = frozenset()  # the stems whose underlying forms a user has fixed

    def of_inputs(self, inputs: Sequence[Word]) -> list[Forecast]:
        return [
            {sounds_of(word): Output(probability, word) for word, probability in outputs}
            for outputs in self.phonology.outputs(inputs)
        ]

    def of_cells(
        self, items: Sequence[tuple[str, str]], known: Mapping[str, Paradigm]
    ) -> list[Forecast]:
        """The words that some cells of some stems might have, given their `known` words."""
        beliefs = self.likely_entries({name: known[name] for name, _ in items})
        asked = [
            (at, entry, chance, cell)
            for at, (name, cell) in enumerate(items)
            for entry, chance in beliefs[name]
            if chance > NEGLIGIBLE
        ]
        odds = self.choices.odds([(e.underlying, cell) for _, e, _, cell in asked])
        chances: list[dict[Word, float]] = [defaultdict(float) for _ in items]
        for (at, entry, chance, cell), own in zip(asked, odds, strict=True):
            rivals = self.choices.rivals(entry.underlying, cell)
            for exponent, level in self.choices.in_class(own, cell, _choices(entry)).items():
                if chance * exp(level) > NEGLIGIBLE:
                    chances[at][rivals[exponent].word()] += chance * exp(level)
        inputs = list(dict.fromkeys(given for own in chances for given in own))
        made = dict(zip(inputs, self.of_inputs(inputs), strict=True))
        return [
            mixture([(chance, made[given]) for given, chance in own.items()]) for own in chances
        ]

    def likely_entries(
        self, paradigms: Mapping[str, Paradigm]
    ) -> dict[str, list[tuple[Entry, float]]]:
        """The entries that fit each stem's words, with their probabilities, the likeliest first."""
        chart, choices = self.phonology.chart, self.choices
        guesses = {name: self._guesses(name, forms) for name, forms in paradigms.items()}
        words = {
            (stem, form, exponent): candidate(
                choices.rivals(stem, form.cell)[exponent].word(), form.word, chart
            )
            for name, own in guesses.items()
            for stem in own
            for form in paradigms[name]
            for exponent in self._fitting(stem, form)
        }
        fits = dict(zip(words, self.phonology.log_probabilities([*words.values()]), strict=True))
        items = list(dict.fromkeys((stem, form.cell) for stem, form, _ in words))
        odds = dict(zip(items, choices.odds(items), strict=True))

        def entry_for(stem: Sounds, forms: Paradigm) -> tuple[Entry, float]:
            entry, total = Entry(stem, [], []), 0.0
            for form in forms:
                own = choices.in_class(odds.get((stem, form.cell), {}), form.cell, _choices(entry))
                levels: dict[Exponent | None, float] = {
                    e: level + HEARINGS * fits.get((stem, form, e), -np.inf)
                    for e, level in own.items()
                }
                levels[None] = -listing_cost(form, self.words)
                best = max(levels, key=lambda exponent: round(levels[exponent], 9))
                entry = Entry(stem, [*entry.forms, form], [*entry.exponents, best])
                total += levels[best] - normalised(levels)[best]
            return entry, total

        found = {}
        for name, own in guesses.items():
            made = [entry_for(stem, paradigms[name]) for stem in own]
            # A form that gives none of the words is no entry, unless no form gives any.
            made = [each for each in made if any(each[0].exponents)] or made
            levels = normalised({at: fit - own[e.underlying] for at, (e, fit) in enumerate(made)})
            order = sorted(levels, key=lambda at: -round(levels[at], 9))
            found[name] = [(made[at][0], exp(levels[at])) for at in order]
        return found

    @cached_property
    def words(self) -> int:
        return sum(len(entry.forms) for entry in self.entries.values())

    @cached_property
    def _prior(self) -> StemPrior:
        return StemPrior(
            self.phonology.chart, (e.underlying for e in self.entries.values() if not e.is_lone)
        )

    def _fitting(self, stem: Sounds, form: Form) -> list[Exponent]:
        """The exponents with which Gen could make a word, if it is in the right places."""
        word, rivals = self.phonology.heard(form.word), self.choices.rivals(stem, form.cell)
        return [e for e, (sounds, _) in rivals.items() if self.phonology.may_give(sounds, word)]

    def _guesses(self, name: str, forms: Paradigm) -> dict[Sounds, float]:
        """Underlying forms that might give some words, with what each costs."""
        present = self.entries.get(name)
        stored = [present.underlying] if present else []
        if name in self.dictated:
            return dict.fromkeys(stored, 0.0)
        counted = stored if present and not present.is_lone else []
        with self._prior.without(counted):
            bared = [stem for form in forms[:TRIED] for stem in self._bared(form)]
            for misses in range(len(forms)):  # as few of the words as can be
                if found := self._likeliest(bared, forms, misses):
                    break
            found = found or [self._nearest(bared, forms[0])]
            undone = [other for stem in stored + found[:TRIED] for other in self._undone(stem)]
            found += self._likeliest(undone, forms, max(misses - 1, 0))
            return {stem: self._prior.cost(stem) for stem in stored + found}

    def _nearest(self, stems: Sequence[Sounds], form: Form) -> Sounds:
        """Where no form gives a word, the one that comes closest."""
        word, chart = self.phonology.heard(form.word), self.phonology.chart

        def remoteness(stem: Sounds) -> float:
            inputs = self.choices.rivals(stem, form.cell).values()
            changes = min((distance(each.sounds, word, chart) for each in inputs), default=np.inf)
            return round(2 * SOUND * changes + self._prior.cost(stem), 9)

        return min([*stems, word], key=remoteness)

    def _likeliest(self, stems: Iterable[Sounds], forms: Paradigm, misses: int) -> list[Sounds]:
        """The cheapest forms from which Gen could make all but so many of some words."""

        def will_do(stem: Sounds) -> bool:
            missed = (form for form in forms if not self._fitting(stem, form))
            return next(islice(missed, misses, None), None) is None

        fitting = filter(will_do, dict.fromkeys(stems))
        cheapest = sorted(fitting, key=lambda stem: round(self._prior.cost(stem), 9))
        return cheapest[: max(GUESSES // len(forms), TRIED)]

    def _bared(self, form: Form) -> Iterator[Sounds]:
        """What is left of a word without an exponent, as in other stems or by cutting it off."""
        word, chart = self.phonology.heard(form.word), self.phonology.chart
        starts, ends = (
            [m for m in own if m.fits(word, chart)] for own in self._inverses(form.cell)
        )
        for start, end in product(starts, ends):
            if stem := Exponent(start, end).attach(word, chart):
                yield stem.sounds
        for first, last in product(
            *(self._cuts(form.cell, side, len(word)) for side in (START, END))
        ):
            if first + last < len(word):
                yield word[first : len(word) - last]

    def _cuts(self, cell: str, side: int, length: int) -> list[int]:
        slack, cuts = (0,) if self.phonology.is_idle else (0, -1, 1), []
        for marking in self.choices.markings(cell, side):
            if marking.copy:
                return list(range(length))
            cuts += [len(marking.affix) + more for more in slack] if marking.affix else [0]
        return list(dict.fromkeys(cuts))

    def _inverses(self, cell: str) -> tuple[list[Marking], list[Marking]]:
        """What must be done to each end of this cell's words to get their underlying forms."""
        if cell not in self._known_inverses:
            pairs = [
                (self.phonology.heard(form.word), entry.underlying)
                for entry in self.entries.values()
                for form, exponent in entry.words()
                if form.cell == cell and exponent is not None and not entry.is_lone
            ]
            exponents = Counter(exponents_between(pairs, self.phonology.chart))
            self._known_inverses[cell] = (
                list(dict.fromkeys(each.start for each, _ in exponents.most_common())),
                list(dict.fromkeys(each.end for each, _ in exponents.most_common())),
            )
        return self._known_inverses[cell]

    @cached_property
    def _known_inverses(self) -> dict[str, tuple[list[Marking], list[Marking]]]:
        return {}

    def _undone(self, stem: Sounds) -> Iterator[Sounds]:
        """The forms that one change would turn into this one."""
        for (old, new), places in self.phonology.links.items():
            for at in range(len(stem) + (not new)):
                after = at + bool(new)
                place = (AT_START if at == 0 else 0) | (AT_END if after == len(stem) else 0)
                if place and not old:
                    place |= IN_AFFIX
                if places & (place or IN_ROOT) and (not new or segment_of(stem[at]) == new):
                    sounds = (stressed_like(old, stem[at] if new else ""),) if old else ()
                    if form := stem[:at] + sounds + stem[after:]:
                        yield form


def _choices(entry: Entry) -> list[Choice]:
    return [(form.cell, marking) for form, exponent in entry.words() for marking in exponent or ()]


def mixture(parts: Sequence[tuple[float, Forecast]]) -> Forecast:
    """Forecasts, each with a weight, as one. The likeliest word is first."""
    totals: dict[Sounds, float] = defaultdict(float)
    best: dict[Sounds, Output] = {}
    for weight, forecast in parts:
        for sounds, (probability, parse) in forecast.items():
            totals[sounds] += weight * probability
            if sounds not in best or round(weight * probability - best[sounds].probability, 9) > 0:
                best[sounds] = Output(weight * probability, parse)
    order = sorted(totals, key=lambda sounds: -round(totals[sounds], 9))
    return {sounds: Output(totals[sounds], best[sounds].parse) for sounds in order}
