"""The words that a grammar is learned from."""

import zlib
from collections import defaultdict
from functools import cached_property
from itertools import chain, product

import numpy as np

from breeder.experiment.settings import MAX_FREQUENCY
from breeder.experiment.wordlists import Entries
from breeder.maxent.tableaux import Floats, Groups
from breeder.search.lexicons.strings import Strings, as_strings
from breeder.search.settings import LEARNING
from phonology.describing.evidence import Evidence
from phonology.errors import InputError
from phonology.features.chart import VOWEL
from phonology.features.ipa import IpaChart
from phonology.features.tone import split_tone, with_tone
from phonology.matching.corpus import Inventory
from phonology.words import Word, read_word

FEWEST_WORDS = 2
_EXAMPLES = 500


def _order(entry: tuple[Word, float]) -> tuple[int, str, float]:
    word, frequency = entry
    return zlib.crc32(" ".join(word.segments).encode()), word.text, frequency


class Lexicon:
    """Distinct words with their frequencies. A word that is listed twice counts twice.

    They stand in an order that is as good as random, and that the list's own does not affect.

    Its `kind` is "words" or "clusters". By default it is clusters if most entries have no vowel
    and at most three segments.

    >>> from breeder.experiment.wordlists import read_lexicon
    >>> lexicon = Lexicon(read_lexicon(["pata", "pa.ta", "pat.a"]))
    >>> [word.text for word in lexicon.words], lexicon.frequencies, lexicon.kind
    (['pa.ta', 'pat.a'], array([2., 1.]), 'words')
    """

    def __init__(self, entries: Entries, kind: str = "auto") -> None:
        self.chart, self.name, self.notes = entries.chart, entries.name, entries.notes
        first: dict[object, Word] = {}
        totals: dict[object, float] = defaultdict(float)
        listed = zip(entries.words, entries.frequencies, strict=True)
        for word, frequency in sorted(listed, key=_order):
            if word.source:
                raise InputError(
                    f"{self.name}: {word.text!r} has an input. List surface forms only."
                )
            first.setdefault((word.segments, word.roles), word)
            totals[word.segments, word.roles] += frequency
        if len(first) < FEWEST_WORDS:
            raise InputError(
                f"{self.name}: a lexicon needs at least {FEWEST_WORDS} different words."
            )
        self.words: list[Word] = list(first.values())
        self.frequencies: Floats = np.array([*totals.values()])
        lengths = self.strings.lengths
        is_cluster = ~Groups(lengths).max(self.strings.is_vowel) & (lengths <= 3)
        self.kind = kind if kind != "auto" else "clusters" if is_cluster.mean() > 0.5 else "words"

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def inventory(self) -> Inventory:
        """What losers are made of: all of a user's chart, or the IPA segments that occur.

        Each vowel comes with every tone, so that a tone that some vowels lack can be banned there.
        """
        used, chart = set(chain.from_iterable(word.segments for word in self.words)), self.chart
        listed = [] if isinstance(chart, IpaChart) else chart.table
        vowels = [split_tone(s) for s in used.difference(listed) if chart.sonority(s) == VOWEL]
        bases, tones = ({each[part] for each in vowels if each[1]} for part in (0, 1))
        toned = (with_tone(*each) for each in product(bases, tones))
        return Inventory(sorted(used.union(listed, toned)), chart)

    @property
    def unused(self) -> list[str]:
        """The segments of the inventory that no word has."""
        return np.delete(self.inventory.symbols, self.strings.segments).tolist()

    @cached_property
    def examples(self) -> Evidence:
        """Words enough to describe a tree by: a fair sample, and each segment by itself."""
        alone = (read_word(symbol, self.chart) for symbol in self.inventory.symbols)
        return Evidence([*self.words[:_EXAMPLES], *alone], self.chart)

    @cached_property
    def strings(self) -> Strings:
        return as_strings(self.words, self.inventory)

    @cached_property
    def tokens(self) -> Floats:
        """The frequencies, scaled up if they are shares or rates, so that the rarest is 1."""
        return np.minimum(self.frequencies / min(self.frequencies.min(), 1), MAX_FREQUENCY)

    def held_out(self, share: float, rng: np.random.Generator) -> Floats:
        """How many of each word's tokens to set aside. Some are always left to learn from.

        A whole word goes with all its tokens, or the frequent ones would be on both sides. Nothing
        goes from a list of clusters with hardly any counts, where each absence is taken for a gap.
        """
        parts = np.ones(len(self))
        if self.kind == "clusters":
            parts, share = np.ceil(self.tokens), share * (self.tokens.mean() >= LEARNING.repeats)
        aside = rng.binomial(parts.astype(np.int64), share)
        return self.tokens * (aside / parts) * (aside < parts).any()

    def evidence(self, tokens: Floats, power: float) -> Floats:
        """How much each entry counts for.

        Among words, frequencies only shift weight from one to another. A list of clusters stands
        for the many words that hold them.

        >>> from breeder.experiment.wordlists import read_lexicon
        >>> lexicon = Lexicon(read_lexicon({"tapa": 1, "pata": 9}))
        >>> lexicon.evidence(lexicon.tokens, 0.5)
        array([0.5, 1.5])
        """
        damped, types = np.where(tokens > 0, tokens**power, 0), np.count_nonzero(tokens)
        total = max(types, LEARNING.cluster_words) if self.kind == "clusters" else types
        return damped * total / damped.sum()
