"""The words that a grammar is learned from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from breeder.evolution.pool import Reals
from breeder.experiment.wordlists import MAX_FREQUENCY, read_lexicon, resyllabified
from breeder.search.slots import Strings, as_strings
from phonology.errors import InputError
from phonology.features.chart import VOWEL, Chart
from phonology.features.ipa import IpaChart
from phonology.matching.corpus import Inventory
from phonology.words import Word

FEWEST_WORDS = 2
FRAGMENT_LENGTH = 3  # segments, on average
MOST_FRAGMENTS = 1000  # the words that repeats can make a list count for
FEWEST_REPEATS = 10  # of the usual cluster, whatever its list says

Entries = Mapping[str, float] | Iterable[str]


class Lexicon:
    """Distinct words with their frequencies. A word that is listed twice counts twice.

    >>> lexicon = Lexicon(["pata", "pa.ta", "tap"])
    >>> [word.text for word in lexicon.words], lexicon.frequencies
    (['pata', 'tap'], array([2., 1.]))
    """

    def __init__(
        self,
        words: str | Path | Entries,
        features: str | Path | Chart | None = None,
        **reading: Any,
    ) -> None:
        listed = read_lexicon(words, features, **reading)
        self.chart = chart = listed.chart
        self.name, self.notes = listed.name, listed.notes
        entries = zip(listed.words, listed.frequencies, strict=True)
        place = f"{words}: " * isinstance(words, str | Path)
        first: dict[tuple[tuple[str, ...], bytes], Word] = {}
        totals: dict[tuple[tuple[str, ...], bytes], float] = defaultdict(float)
        self.resyllabified = 0  # how many entries were written with other syllables
        for written, frequency in entries:
            if written.source:
                raise InputError(f"{place}{written.text!r} has an input. List surface forms only.")
            if frequency:
                word = resyllabified(written, chart)
                self.resyllabified += word is not written
                first.setdefault(word[1:3], word)
                totals[word[1:3]] += frequency
        if len(first) < FEWEST_WORDS:
            raise InputError(f"{place}a lexicon needs at least {FEWEST_WORDS} different words.")
        self.words: list[Word] = list(first.values())
        self.frequencies: Reals = np.array([*totals.values()])

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def inventory(self) -> Inventory:
        """What losers are made of: all of a user's chart, or the IPA segments that occur."""
        used = set(chain.from_iterable(word.segments for word in self.words))
        listed = [] if isinstance(self.chart, IpaChart) else self.chart.table
        return Inventory(sorted(used.union(listed)), self.chart)

    @cached_property
    def strings(self) -> Strings:
        return as_strings(self.words, self.inventory)

    @cached_property
    def tokens(self) -> Reals:
        """The frequencies, scaled up if they are shares or rates, so that the rarest is 1."""
        return np.minimum(self.frequencies / min(self.frequencies.min(), 1), MAX_FREQUENCY)

    @property
    def is_of_fragments(self) -> bool:
        """Whether the entries are as short as onsets, of which a language has only so many."""
        return bool(self.strings.lengths.mean() <= FRAGMENT_LENGTH)

    @cached_property
    def is_of_clusters(self) -> bool:
        strings = self.strings
        return self.is_of_fragments and VOWEL not in strings.sonority[strings.segments]

    def held_out(self, share: float, rng: np.random.Generator) -> Reals:
        """How many of each word's tokens to set aside. Some are always left to learn from.

        A whole word goes with all its tokens, or the frequent ones would be on both sides. Nothing
        goes from a list of clusters with hardly any counts, where each absence is taken for a gap.
        """
        if self.is_of_clusters and self.tokens.mean() < FEWEST_REPEATS:
            return np.zeros(len(self))
        parts = np.ceil(self.tokens if self.is_of_fragments else np.ones(len(self)))
        aside = rng.binomial(parts.astype(np.int64), share)
        return self.tokens * (aside / parts) * (aside < parts).any()

    def evidence(self, tokens: Reals, power: float) -> tuple[Reals, float]:
        """How much each word counts for, and how often the usual one is repeated.

        Repeats say less about new forms than as many different words would, so they are damped.
        Among whole words they only shift weight from one to another. Each repeat of a fragment
        stands for another word that holds it, and a cluster is in several even if listed once.

        >>> lexicon = Lexicon({"pata": 9, "tapa": 1})
        >>> lexicon.evidence(lexicon.tokens, 0.5)
        (array([1.5, 0.5]), 1.0)
        """
        damped, types = np.where(tokens > 0, tokens**power, 0), np.count_nonzero(tokens)
        if not self.is_of_fragments:
            return damped * types / damped.sum(), 1.0
        least = FEWEST_REPEATS if self.is_of_clusters else 1
        scale = np.clip(MOST_FRAGMENTS, types, max(tokens.sum(), least * types)) / damped.sum()
        return damped * scale, max(float(damped.sum() / types), least)
