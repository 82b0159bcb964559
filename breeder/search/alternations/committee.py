"""Several analyses of one problem, each of which was first tested on words that it had not seen.

Together they say how well new words are predicted, and they share the predicting.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from breeder.experiment.gen import input_of
from breeder.search.alternations.analysis import Analysis, Forecast, mixture
from breeder.search.alternations.baseline import by_endings
from breeder.search.alternations.choices import normalised
from breeder.search.alternations.lexicon import Paradigms, is_lone, paradigms_of
from breeder.search.alternations.problem import Form
from breeder.search.alternations.proposals import Dictated
from breeder.search.alternations.settings import MOST_FOLDS, UNFORESEEN, ProblemSettings
from breeder.search.alternations.solver import Solver
from breeder.search.alternations.sounds import sounds_of
from breeder.search.alternations.weighing import Draft, chance_difference
from phonology.features.chart import Chart
from phonology.words import Word

_ENOUGH = 1000  # cells or stems in a fold, beyond which a test would only take longer


class HeldOut(NamedTuple):
    """How many words were hidden, came out right, were all but ruled out, and were copied right."""

    words: int = 0
    right: int = 0
    unforeseen: int = 0
    baseline: int = 0

    @property
    def accuracy(self) -> float | None:
        return self.right / self.words if self.words else None

    @property
    def trust(self) -> float:
        """What is left of a probability. One analysis often foresees what another does not, so the
        share that is held back is that of the words which two would both rule out."""
        return 1 - (self.unforeseen / (self.words + 1)) ** 2


class Committee(NamedTuple):
    """The cheapest analysis is first."""

    analyses: Sequence[Analysis]
    costs: Sequence[float]
    held_out: HeldOut = HeldOut()

    @property
    def shares(self) -> list[float]:
        """Each one's say, which is less only if it is clearly behind."""
        scale = chance_difference(self.analyses[0].words)
        levels = normalised({at: -cost / scale for at, cost in enumerate(self.costs)})
        return [exp(level) for level in levels.values()]

    def of_inputs(self, inputs: Sequence[Word]) -> list[Forecast]:
        return self._agreed(lambda analysis: analysis.of_inputs(inputs))

    def of_cells(self, items: Sequence[tuple[str, str]], known: Paradigms) -> list[Forecast]:
        return self._agreed(lambda analysis: analysis.of_cells(items, known))

    def _agreed(self, forecasts: Callable[[Analysis], list[Forecast]]) -> list[Forecast]:
        shares = [share * self.held_out.trust for share in self.shares]
        every = zip(*map(forecasts, self.analyses), strict=True)
        return [mixture([*zip(shares, own, strict=True)]) for own in every]


def drafts_of(
    forms: Sequence[Form], chart: Chart, dictated: Dictated, settings: ProblemSettings, seed: int
) -> Iterator[tuple[Draft, HeldOut]]:
    """For each fold, an analysis of all the words, and how it did on the fold before it saw it."""
    rng = np.random.default_rng(seed)
    paradigms = paradigms_of(forms, chart)
    for hidden in _folds(paradigms, rng)[: settings.folds] or [{}]:
        left_out = {form for own in hidden.values() for form in own}
        seen = [form for form in forms if form not in left_out]
        draft, held_out = Solver(seen, chart, dictated, settings, rng).solved(), HeldOut()
        if hidden:
            held_out = _tested(draft.analysis, hidden, paradigms_of(seen, chart))
            draft = Solver(forms, chart, dictated, settings, rng).continued(draft)
        yield draft, held_out


Fold = dict[tuple[str, str], list[Form]]  # the variants in a stem's cell, or of an input


def _folds(paradigms: Paradigms, rng: np.random.Generator) -> list[Fold]:
    """Cells are dealt out a stem at a time, so that no fold has all of a stem's. Where inputs are
    given, a fold has all the words of its stems. An input's stem is its rarest morpheme."""
    morphemes = Counter(part for name in paradigms for part in name.split("+"))
    names = [n for n, forms in paradigms.items() if not is_lone(forms)]
    groups = dict[object, Fold]()
    for name in (names[at] for at in rng.permutation(len(names))):
        for form in (paradigms[name][at] for at in rng.permutation(len(paradigms[name]))):
            key = name, form.cell
            group = key if form.cell else min(name.split("+"), key=morphemes.__getitem__)
            groups.setdefault(group, {}).setdefault(key, []).append(form)
    dealt = list(groups.values()) if len(groups) > 1 else []
    return [
        {key: forms for group in dealt[first::MOST_FOLDS][:_ENOUGH] for key, forms in group.items()}
        for first in range(min(len(dealt), MOST_FOLDS))
    ]


def _tested(analysis: Analysis, hidden: Fold, seen: Paradigms) -> HeldOut:
    chart = analysis.phonology.chart
    if next(iter(hidden))[1]:
        forecasts = analysis.of_cells(list(hidden), seen)
    else:
        forecasts = analysis.of_inputs([input_of(own[0].word, chart) for own in hidden.values()])
    copies = by_endings([(name, own[0]) for (name, _), own in hidden.items()], seen, chart)
    right = unforeseen = baseline = 0
    for variants, forecast, copy in zip(hidden.values(), forecasts, copies, strict=True):
        words = {sounds_of(form.word) for form in variants}
        right += next(iter(forecast), None) in words
        unforeseen += sum(forecast[word].probability for word in words & {*forecast}) < UNFORESEEN
        baseline += copy in words
    return HeldOut(len(hidden), right, unforeseen, baseline)
