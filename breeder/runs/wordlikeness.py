"""How like a lexicon's words a word is: the mean of its log probability under three models.

A short grammar knows about classes and distant segments, but has no room for every common or
rare sequence. Trigrams are the reverse. On hidden words their mean does better than either.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from breeder.experiment import documents
from breeder.experiment.wordlists import WordList
from breeder.runs import layout
from breeder.runs.results import Results, reading
from phonology import roles as r
from phonology.words import Roles, Word

EDGE = "#"
DISCOUNT = 0.75  # the usual one

Gram = tuple[Hashable, ...]
Spelling = Callable[[Word], Iterable[Hashable]]


def wordlikeness(
    results: Results, words: Sequence[Word], run: int | None, trial: int | None
) -> NDArray[np.float64]:
    """ln P(word) and a constant, by the folder of a lexicon."""
    words, lexicon = list(map(results.word, words)), results.evidence.words
    with reading(results.folder / layout.LEXICON_SETTINGS) as path:
        kind = documents.read_document(path).get("kind")
    weights = [1.0] * len(lexicon)
    if kind == "clusters":  # whose counts are of the words that hold them
        with reading(results.folder / layout.LEXICON) as path:
            counts = WordList(path).numbers("frequency")
        weights = list(np.array(counts) / min(*counts, 1))
    by_trigrams = [
        Trigrams(lexicon, weights, spelled).log_probabilities(words)
        for spelled in (bare_segments, placed_segments)
    ]
    bred = last_bred(results, run)
    by_grammar = results.harmony(words, run, bred if trial is None else min(trial, bred))
    return np.vstack([by_trigrams, by_grammar]).mean(axis=0)


def last_bred(results: Results, run: int | None) -> int:
    """The last trial whose grammar has the tendencies as well as the restrictions."""
    return int(results.history(run).trials[-1]) - 1


def bare_segments(word: Word) -> Iterable[Hashable]:
    return word.segments


def placed_segments(word: Word) -> Iterable[Hashable]:
    """Each segment with its place, so that the tl of *atlas* is no way to begin a word."""
    return zip(word.segments, _places(word.roles), strict=True)


@cache
def _places(roles: Roles) -> list[str]:
    nuclei = [at for at, role in enumerate(roles) if role & r.IS_NUCLEUS]
    places, margin = [], "initial"
    for at, role in enumerate(roles):
        if role & r.STARTS_SYLLABLE and margin == "coda":
            margin = "onset"
        if role & r.IS_NUCLEUS:
            places.append(f"nucleus {role & r.STRESS}")
            margin = "final" if at == nuclei[-1] else "coda"
        else:
            places.append(margin)
    return places


class Trigrams:
    """P(segment | the two before it), smoothed by interpolated Kneser-Ney.

    Each sequence gives up a little of its count, and that is shared out by the next shorter ones.

    >>> from phonology import read_word
    >>> model = Trigrams([read_word("pat"), read_word("tap")], [1, 1], bare_segments)
    >>> model.log_probabilities(map(read_word, ["pat", "pap", "pta"]))  # doctest: +ELLIPSIS
    [-3.29..., -4.04..., -6.34...]
    """

    def __init__(self, words: Sequence[Word], weights: Iterable[float], spelled: Spelling) -> None:
        self.spelled = spelled
        triples: dict[Gram, float] = defaultdict(float)
        for word, weight in zip(words, weights, strict=True):
            for triple in self._triples(word):
                triples[triple] += weight
        # A shorter sequence counts once for each segment that has come before it.
        pairs = Counter(triple[1:] for triple in triples)
        singles = Counter(pair[1:] for pair in pairs)
        self.counts: dict[Gram, float] = {**triples, **pairs, **singles}
        self.alphabet_size = len(singles) + 1  # one stands for all that the lexicon lacks
        self.totals: dict[Gram, float] = defaultdict(float)
        self.given_up: dict[Gram, float] = defaultdict(float)
        for gram, count in self.counts.items():
            self.totals[gram[:-1]] += count
            self.given_up[gram[:-1]] += min(count, DISCOUNT)

    def probability(self, gram: Gram) -> float:
        """Of its last symbol, after the others."""
        if not gram:
            return 1 / self.alphabet_size
        context, shorter = gram[:-1], self.probability(gram[1:])
        if context not in self.totals:
            return shorter
        kept = max(self.counts.get(gram, 0) - DISCOUNT, 0)
        return (kept + self.given_up[context] * shorter) / self.totals[context]

    def log_probabilities(self, words: Iterable[Word]) -> list[float]:
        of_triple = cache(lambda triple: math.log(self.probability(triple)))
        return [sum(map(of_triple, self._triples(word))) for word in words]

    def _triples(self, word: Word) -> Iterator[Gram]:
        padded = [EDGE, EDGE, *self.spelled(word), EDGE]
        return zip(padded, padded[1:], padded[2:], strict=False)
