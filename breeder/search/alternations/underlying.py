"""Choosing underlying forms, which are hidden structure, by expectation maximisation.

A morpheme has one form u, with P(u | words) ∝ P(u) · Π P(word | input with u). The grammar learns
from every choice at once, each counted by that probability. A neutralisation can be predicted in
one direction only, so the forms that keep the contrast come to win.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import log

import numpy as np

from breeder.experiment.changes import Changes
from breeder.experiment.gen import Gen, derived
from breeder.maxent.tableaux import Floats
from breeder.search.alternations.morphemes import (
    Form,
    Lexicon,
    Morpheme,
    Options,
    Segments,
    joined,
    rows_of,
    stem_options,
)
from breeder.search.alternations.rivals import Rivals
from breeder.search.alternations.settings import TUNING
from breeder.search.contests import Contests
from phonology.grammar import Grammar
from phonology.words import Word

_LEAST = -12.0  # the log-probability of an exception


def derivation(form: Form, lexicon: Lexicon) -> Word:
    """A word as the output of its morphemes, unless it came with an input."""
    if not form.cell:
        return form.word
    return derived(joined(*(lexicon[morpheme] for morpheme in form.morphemes)), form.word)


class Hypotheses:
    """The search's Gen while the underlying forms are in doubt. Each call weighs them again.

    Every form of a stem is tried with every form of one affix, the other affix being its first.
    """

    def __init__(self, forms: Sequence[Form], options: Options) -> None:
        self._options = [(morpheme, each) for morpheme in options for each in options[morpheme]]
        number = {option: at for at, option in enumerate(self._options)}
        self._morpheme = np.repeat(np.arange(len(options)), [*map(len, options.values())])
        self._is_stem = np.array([morpheme.kind == "stem" for morpheme, _ in self._options])
        self._lengths = np.array([len(form) for _, form in self._options])
        self.words, parts, places = [], [], []
        for place, form in enumerate(forms):
            prefixes, stems, suffixes = (options[morpheme] for morpheme in form.morphemes)
            pairs = [(prefixes[0], each) for each in suffixes]
            pairs += [(each, suffixes[0]) for each in prefixes[1:]]
            for choice in ((prefix, stem, suffix) for prefix, suffix in pairs for stem in stems):
                self.words.append(derived(joined(*choice), form.word))
                parts.append(
                    [number[option] for option in zip(form.morphemes, choice, strict=True)]
                )
                places.append(place)
        self._parts, self._form = np.array(parts), np.array(places)
        self._counts = np.array([form.count for form in forms])[self._form]
        self.beliefs = self._normalised(np.zeros(len(number)))

    def start(self, gen: Gen) -> Rivals:
        self._rivals = Rivals(gen, self.words)
        return self._rivals

    def __call__(self, grammar: Grammar, progress: float) -> Contests:
        if progress > TUNING.warm:  # until then the grammar knows little but faithfulness
            self.update(grammar, ((progress - TUNING.warm) / (1 - TUNING.warm)))
        shares = self.beliefs[self._parts].prod(axis=1)
        shares /= np.bincount(self._form, shares)[self._form]
        return self._rivals.weigh(self._counts * shares * (shares > TUNING.least_share))

    def update(self, grammar: Grammar, progress: float) -> None:
        """One step of mean-field inference. An affix's many words count for little at first."""
        fits = np.maximum(self._rivals.log_probabilities(grammar), _LEAST)
        for side in (1, 0, 2):
            own, others = self._parts[:, side], np.delete(self._parts, side, axis=1)
            weights = self.beliefs[others].prod(axis=1) + 1e-9
            _, group = np.unique(self._form * len(self.beliefs) + own, return_inverse=True)
            weights /= np.bincount(group, weights)[group]
            scores = np.bincount(own, weights * fits, len(self.beliefs))
            words = np.bincount(own, weights, len(self.beliefs))
            if side != 1:
                scores *= TUNING.affix_words / np.maximum(words, TUNING.affix_words)
            scores = (scores - TUNING.segment * self._lengths) * (
                TUNING.heat + (1 - TUNING.heat) * progress
            )
            self.beliefs = np.where(words > 0, self._normalised(scores), self.beliefs)

    def lexicon(self) -> Lexicon:
        """The likeliest form of each morpheme."""
        order = np.argsort(-self.beliefs.round(6), kind="stable")
        best = dict(self._options[at] for at in order[::-1])
        return {morpheme: best[morpheme] for morpheme, _ in self._options}

    def _normalised(self, scores: Floats) -> Floats:
        peaks = np.full(self._morpheme[-1] + 1, -np.inf)
        np.maximum.at(peaks, self._morpheme, scores)
        odds = np.exp(scores - peaks[self._morpheme])
        return odds / np.bincount(self._morpheme, odds)[self._morpheme]


class StemPrior:
    """P(stem), from the bigrams of the other stems, with Witten-Bell smoothing."""

    def __init__(self, stems: Iterable[Segments], kinds: int) -> None:
        self._pairs = Counter(pair for stem in stems for pair in _pairs(stem))
        self._kinds = kinds + 1

    def without(self, stem: Segments) -> "StemPrior":
        other = StemPrior((), self._kinds - 1)
        other._pairs = self._pairs - Counter(_pairs(stem))
        return other

    def __call__(self, stems: Iterable[Segments]) -> Floats:
        firsts, seconds, followers = Counter[str](), Counter[str](), Counter[str]()
        for (first, second), count in self._pairs.items():
            firsts[second] += count
            seconds[first] += count
            followers[second] += 1
        total = seconds.total() + self._kinds / 2

        def chance(segment: str, following: str) -> float:
            spare = followers[following] + 1
            alone = (seconds[segment] + 0.5) / total
            return (self._pairs[segment, following] + spare * alone) / (firsts[following] + spare)

        return np.array([sum(log(chance(*pair)) for pair in _pairs(stem)) for stem in stems])


def _pairs(stem: Segments) -> Iterator[tuple[str, str]]:
    return pairwise(("", *stem, ""))


def likeliest_stems(
    forms: Sequence[Form], lexicon: Lexicon, known: Iterable[Morpheme], gen: Gen, grammar: Grammar
) -> Lexicon:
    """The best form for each stem of these words, now that the affixes and the grammar are known.

    It may hide a change that none of its words shows. The `known` stems say what stems are like.
    """
    rows, known = rows_of(forms), set(known)
    prior = StemPrior((lexicon[stem] for stem in known), len(gen.inventory.symbols))
    options, priors = {}, {}
    for stem, row in rows.items():
        others = prior.without(lexicon[stem]) if stem in known else prior
        seen = [lexicon[stem]] if stem in lexicon else []
        seen = list(dict.fromkeys(seen + stem_options(row, lexicon, gen.chart)))
        undone = list(dict.fromkeys(e for e in _undone(seen[0], gen.changes) if e not in seen))
        best = np.argsort(-others(undone).round(9), kind="stable")[: TUNING.undone // len(row)]
        options[stem] = seen + [undone[at] for at in best]
        priors[stem] = others(options[stem])
    words = [
        derivation(form, {m: each if m == stem else lexicon[m] for m in form.morphemes})
        for stem, row in rows.items()
        for each in options[stem]
        for form in row
    ]
    rivals = Rivals(gen, words)
    fits = iter(np.maximum(rivals.log_probabilities(grammar), _LEAST).tolist())
    chosen = {}
    for stem, row in rows.items():
        scores = TUNING.prior * priors[stem] + [sum(next(fits) for _ in row) for _ in options[stem]]
        chosen[stem] = options[stem][scores.round(6).argmax()]
    return chosen


def _undone(stem: Segments, changes: Changes) -> Iterator[Segments]:
    """The forms that one change would turn into this one."""
    for old, new in changes.links:
        for at in range(len(stem) + 1):
            if not new or stem[at : at + 1] == (new,):
                form = stem[:at] + (old,) * bool(old) + stem[at + bool(new) :]
                yield from [form] * bool(form)
