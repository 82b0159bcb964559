"""Choosing one underlying form for each stem.

A neutralisation can be predicted in one direction only, so the first guess takes, at each place in
a stem, the alternant from which the others follow most surely. A grammar then revises that guess.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise, product
from math import exp, log
from typing import NamedTuple

import numpy as np

from breeder.experiment.changes import Changes, links_of, shift
from breeder.experiment.gen import Gen, derived
from breeder.maxent.tableaux import Floats
from breeder.search.alternations.morphemes import (
    Form,
    Lexicon,
    Morpheme,
    Segments,
    distance,
    joined,
    rows_of,
    sites_of,
)
from breeder.search.alternations.rivals import Rivals
from breeder.search.alternations.settings import MORPHOLOGY
from breeder.search.settings import DECIMALS
from phonology.features.chart import VOWEL, Chart
from phonology.grammar import Grammar
from phonology.words import Word

Kind = Hashable
_Context = tuple[str, tuple[bool, bool]]  # a cell, and whether a site is first or last in its stem

_SHUNNED, _TINY = 7.0, 1e-12


def derivation(form: Form, lexicon: Lexicon) -> Word:
    """A word as the output of its morphemes, unless it came with an input."""
    if not form.cell:
        return form.word
    return derived(joined(*(lexicon[morpheme] for morpheme in form.morphemes)), form.word)


def kind_of(old: Segments, new: Segments, chart: Chart) -> Kind:
    """What changes have in common if one rule might make them all."""
    if len(old) == len(new) == 1:
        return shift(old[0], new[0], chart)
    return bool(old), bool(new), chart.sonority((old or new)[0]) == VOWEL


def kinds_between(source: Segments, surface: Segments, chart: Chart) -> list[Kind]:
    """The kinds of change that turn one string into another."""
    links = links_of(Word("", surface, (), source), chart) if source else []
    sides = ([(side,) * bool(side) for side in link] for link in links)
    return list(dict.fromkeys(kind_of(old, new, chart) for old, new in sides))


def kinds_in(forms: Sequence[Form], lexicon: Lexicon, chart: Chart) -> list[Kind]:
    """The kinds of change that several stems undergo, the commonest first."""
    counts: Counter[Kind] = Counter()
    for row in rows_of(forms).values():
        words = (derivation(form, lexicon) for form in row)
        own = (k for w in words for k in kinds_between(w.source or (), w.segments, chart))
        counts.update(dict.fromkeys(own, 1))
    return [kind for kind, count in counts.most_common() if count > 1]


class _Site(NamedTuple):
    """A place in a stem: what it is in each context, and P(each alternant is underlying)."""

    stem: Morpheme
    seen: list[tuple[_Context, Segments]]
    beliefs: dict[Segments, float]


def first_stems(
    forms: Sequence[Form], affixes: Lexicon, chart: Chart, shunned: Collection[Kind] = ()
) -> Lexicon:
    """Expectation maximisation of P(alternant | underlying segment, cell, edge of the stem).

    Each site is judged by the other sites. That something is inserted is left for the grammar to
    explain, but what is inserted must be predictable. The `shunned` kinds of change are avoided.
    """
    rows, sites, constants = rows_of(forms), [], MORPHOLOGY
    for stem, row in rows.items():
        own = sites_of(row, affixes, chart)
        for at, alternants in enumerate(own):
            edge = at == 0, all(() in later for later in own[at + 1 :])
            contexts = [(form.cell, edge) for form in row]
            beliefs = dict.fromkeys(alternants, 1 / len(set(alternants)))
            sites.append(_Site(stem, [*zip(contexts, alternants, strict=True)], beliefs))
    counts: dict[Hashable, float] = defaultdict(float)

    def count(site: _Site, sign: int) -> None:
        for (old, belief), (context, new) in product(site.beliefs.items(), site.seen):
            if old or new:
                counts[context, old] += sign * belief
                counts[context, old, new] += sign * belief
            if old != new:
                counts[context[0], kind_of(old, new, chart)] += sign * belief

    def cost(context: _Context, old: Segments, new: Segments) -> float:
        unseen = distance(old, new, chart) if old else constants.new_segment * len(new)
        kind = kind_of(old, new, chart) if old != new else None
        unseen /= 1 + counts[context[0], kind]  # b → p in a cell makes d → t likelier there
        times = counts[context, old, new] + constants.smoothing * exp(-unseen)
        surprise = log((counts[context, old] + constants.smoothing) / max(times, _TINY))
        surprise += constants.insertion * (not old) + constants.deletion * (not new)
        return surprise + _SHUNNED * (kind in shunned)

    for site in sites:
        count(site, 1)
    for site in [each for each in sites if len(each.beliefs) > 1] * constants.passes:
        count(site, -1)
        costs = [
            sum(cost(c, old, new) for c, new in site.seen if old or new) for old in site.beliefs
        ]
        odds = [exp(min(costs) - each) for each in costs]
        site.beliefs.update(zip([*site.beliefs], (each / sum(odds) for each in odds), strict=True))
        count(site, 1)
    stems: Lexicon = defaultdict(tuple)
    for stem, _, beliefs in sites:
        stems[stem] += max(beliefs, key=lambda old: round(beliefs[old], DECIMALS))
    return {stem: stems[stem] or row[0].word.segments for stem, row in rows.items()}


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
    """For each stem of these words, the u with the greatest P(u) · Π P(word | input with u).

    It may hide a change that none of its words shows. The `known` stems say what stems are like.
    To be shorter than the present form gains nothing, or every epenthetic vowel would be left out.
    """
    rows, known = rows_of(forms), set(known)
    prior = StemPrior((lexicon[stem] for stem in known), len(gen.inventory.symbols))
    options, priors = {}, {}
    for stem, row in rows.items():
        others, present = prior.without(lexicon[stem]) if stem in known else prior, lexicon[stem]
        seen = list(dict.fromkeys([present, *_allomorphs(row, lexicon, gen.chart)]))
        every = list(dict.fromkeys([*seen, *_undone(present, gen.changes)]))
        scores = others(every)
        is_shorter = np.array([len(each) < len(present) for each in every])
        scores[is_shorter] = np.minimum(scores[is_shorter], scores[0])
        scores[1:] -= MORPHOLOGY.revision
        best = len(seen) + np.argsort(-scores[len(seen) :].round(9), kind="stable")
        kept = np.r_[np.arange(len(seen)), best[: MORPHOLOGY.undone // len(row)]]
        options[stem], priors[stem] = [every[at] for at in kept], scores[kept]
    words = [
        derivation(form, {m: each if m == stem else lexicon[m] for m in form.morphemes})
        for stem, row in rows.items()
        for each in options[stem]
        for form in row
    ]
    log_probabilities = Rivals(gen, words).log_probabilities(grammar)
    fits = iter(np.maximum(log_probabilities, -MORPHOLOGY.exception).tolist())
    chosen = {}
    for stem, row in rows.items():
        own = np.array([sum(next(fits) for _ in row) for _ in options[stem]])
        # If none of the forms gives any of the words, the present one stays.
        scores = np.where(own > -MORPHOLOGY.exception * len(row), priors[stem] + own, -np.inf)
        chosen[stem] = options[stem][scores.round(DECIMALS).argmax()]
    return chosen


def _allomorphs(row: Sequence[Form], affixes: Lexicon, chart: Chart) -> list[Segments]:
    """The stem as each word has it. One word alone may be cut elsewhere."""
    forms = [sum(parts, ()) for parts in zip(*sites_of(row, affixes, chart), strict=True)]
    if len(row) == 1:
        word, stem = row[0].word.segments, forms[0]
        for start in (at for at in range(len(word)) if word[at : at + len(stem)] == stem):
            forms += [
                word[max(start - 1, 0) : start + len(stem)],
                word[start : start + len(stem) + 1],
            ]
    return [form for form in forms if form]


def _undone(stem: Segments, changes: Changes) -> Iterator[Segments]:
    """The forms that one change would turn into this one."""
    for old, new in changes.links:
        for at in range(len(stem) + 1):
            if not new or stem[at : at + 1] == (new,):
                form = stem[:at] + (old,) * bool(old) + stem[at + bool(new) :]
                yield from [form] * bool(form)
