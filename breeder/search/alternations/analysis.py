"""An analysis: entries, their lexical choices and a grammar. It says what new words would be.

P(word | known words) ∝ Σ P(entry) · P(known words | entry) · P(word | entry)
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp
from typing import NamedTuple

import numpy as np

from breeder.search.alternations.choices import Choice, Choices, normalised
from breeder.search.alternations.exponents import Exponent
from breeder.search.alternations.guesses import Guesser
from breeder.search.alternations.lexicon import (
    Entries,
    Entry,
    Paradigm,
    candidate,
    listing_cost,
)
from breeder.search.alternations.neighbours import Neighbours
from breeder.search.alternations.processes import Phonology
from breeder.search.alternations.settings import HEARINGS
from breeder.search.alternations.sounds import (
    Sounds,
    sounds_of,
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
        odds = self._neighbours.odds([(e.underlying, cell) for _, e, _, cell in asked])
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
        guesses = {name: self._guesser.guesses(name, forms) for name, forms in paradigms.items()}
        words = {
            (stem, form, exponent): candidate(
                choices.rivals(stem, form.cell)[exponent].word(), form.word, chart
            )
            for name, own in guesses.items()
            for stem in own
            for form in paradigms[name]
            for exponent in self._guesser.fitting(stem, form)
            if exponent in choices.rivals(stem, form.cell)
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
    def _neighbours(self) -> Neighbours:
        return Neighbours(self.choices)

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self.entries, self.phonology, self.choices, self.dictated)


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
