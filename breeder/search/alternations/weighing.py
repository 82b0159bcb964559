"""What some entries cost, once a grammar has been bred for them and for their lexical choices.

cost = -ln P(words | entries, grammar) - ln P(entries) + price · size(grammar)
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from math import sqrt

import numpy as np

from breeder.search.alternations.analysis import Analysis
from breeder.search.alternations.choices import Choices
from breeder.search.alternations.exponents import Exponent
from breeder.search.alternations.grammar_search import GrammarSearch
from breeder.search.alternations.lexicon import Derivation, Entries, derivations_of, lexicon_cost
from breeder.search.alternations.preferences import bred_preferences
from breeder.search.alternations.problem import Form
from breeder.search.alternations.processes import Phonology, Surface
from breeder.search.alternations.proposals import Dictated, Proposal, exponents_for
from breeder.search.alternations.segmenting import Marked
from breeder.search.alternations.settings import (
    CHOICE_DISCOUNT,
    CHOICE_SIGMA2,
    FEW,
    HEARINGS,
    SOUND,
    TRIED,
    ProblemSettings,
)
from breeder.search.alternations.sounds import kinds_between
from breeder.search.model import Constraint, Model, Objective
from breeder.search.settings import DECIMALS
from phonology.features.chart import Chart


class Effort(Enum):
    """How long to breed."""

    NONE = "only the constraints at hand are weighed"
    SKETCH = "against the rivals one change away"
    FULL = "against all that Gen can find"


@dataclass(frozen=True)
class Draft:
    """An analysis with its cost, and with what the search needs to go on from it."""

    analysis: Analysis
    cost: float
    model: Model | None = None  # of the grammar
    choosing: Sequence[Constraint] = ()  # the constraints on lexical choices
    choice_cost: float = 0.0  # their part in the cost
    proposal: Proposal | None = None
    narrow: Sequence[Collection[Form]] = ()  # the few words that need one change or constraint

    @property
    def bred(self) -> list[Constraint]:
        return [each for each in self.model.constraints if each.size] if self.model else []


@dataclass(frozen=True)
class Weigher:
    chart: Chart
    surface: Surface
    dictated: Dictated
    settings: ProblemSettings
    rng: np.random.Generator

    def draft(
        self,
        entries: Entries,
        before: Draft | None,
        effort: Effort,
        bound: float = np.inf,
        restarts: int = 0,
    ) -> Draft | None:
        """Breed on from the constraints `before`. None means that the cost is not below the bound.

        A word that the grammar does not derive becomes an exception, and the grammar is bred again.
        """
        offered, grammar_effort = before.bred if before else [], effort
        while True:
            entries = self.dictated.obeyed(entries)
            derivations = derivations_of(entries, self.chart)
            phonology = Phonology.of([each.word for each in derivations], self.surface, self.chart)
            cost, model, narrow = _stated(entries, phonology), None, []
            if cost >= bound:
                return None
            if not derivations or (phonology.is_idle and not self.settings.constraints):
                break
            search = GrammarSearch(derivations, phonology, offered, self.settings, self.rng)
            if not search.rivals.can_be_made.any():
                entries = self.excepted(entries, {each.form for each in derivations}, phonology)
                continue
            if grammar_effort is Effort.NONE:
                model = search.weighed()
            elif grammar_effort is Effort.SKETCH:
                model = search.sketched(bound - cost)
            else:
                model = search.finished(restarts)
            phonology = replace(phonology, grammar=model.grammar(self.chart))
            failed = {derivations[at].form for at in np.flatnonzero(search.fails(model))}
            if not failed:
                cost, narrow = cost + model.cost, self._narrow(derivations, search, model)
                break
            entries = self.excepted(entries, failed, phonology)
            offered = [each for each in model.constraints if each.size]
            if grammar_effort is Effort.SKETCH:
                grammar_effort = Effort.NONE
            restarts = 0
        if cost >= bound:
            return None
        draft = Draft(self._analysis(entries, phonology), cost, model, narrow=narrow)
        if before:
            draft = replace(draft, choosing=before.choosing, proposal=before.proposal)
        draft = self.with_choices(draft, effort)
        return draft if draft.cost < bound else None

    def extended(self, draft: Draft, entries: Entries) -> Draft:
        """For more entries, under the same grammar, and with no lexical choices weighed yet."""
        phonology, fits, doubtful = draft.analysis.phonology, dict[Form, float](), entries
        while doubtful:
            derivations = derivations_of(doubtful, self.chart)
            found = phonology.log_probabilities([each.word for each in derivations])
            failed = {}
            for each, fit in zip(derivations, found, strict=True):
                if round(np.exp(fit), DECIMALS) <= each.share / 2:
                    failed[each.form] = each.name
                fits[each.form] = 0.0 if each.form in failed else each.share * fit
            doubtful = self.excepted({n: entries[n] for n in failed.values()}, failed, phonology)
            entries = entries | doubtful
        cost = self.settings.price * sum(each.size for each in draft.bred)
        cost -= HEARINGS * sum(fits.values())
        return replace(draft, analysis=self._analysis(entries, phonology), cost=cost, choice_cost=0)

    def completed(self, draft: Draft, entries: Entries) -> Draft:
        """An extended draft, with its last entries and their cost."""
        phonology = draft.analysis.phonology
        cost = draft.cost + _stated(entries, phonology)
        return replace(draft, analysis=self._analysis(entries, phonology), cost=cost)

    def with_choices(self, draft: Draft, effort: Effort, discount: float = 1) -> Draft:
        """With constraints bred for its lexical choices, and with what those cost."""
        rounds = {Effort.NONE: 0, Effort.SKETCH: TRIED, Effort.FULL: self.settings.rounds}[effort]
        choices, settings = draft.analysis.choices, self.settings
        objective = Objective(settings.price / discount, CHOICE_SIGMA2, most=settings.grammar_size)
        choosing, cost = bred_preferences(
            choices, objective, draft.choosing, rounds, settings, self.rng
        )
        cost += choices.cost()
        total = round(draft.cost - draft.choice_cost + cost, 4)
        return replace(draft, cost=total, choosing=choosing, choice_cost=cost)

    def refined(self, draft: Draft, effort: Effort = Effort.FULL) -> Draft:
        """Once the entries are settled, weak trends in their choices are worth having too."""
        return self.with_choices(draft, effort, CHOICE_DISCOUNT)

    def excepted(self, entries: Entries, forms: Collection[Form], phonology: Phonology) -> Entries:
        """Each of these words gets an exponent that gives it as it is, or else is listed whole."""
        inputs = {
            (name, form): Marked(form.cell, Exponent(), phonology.heard(form.word))
            for name, entry in entries.items()
            for form in entry.forms
            if form in forms and form.cell and not entry.is_lone
        }
        stems = {name: entries[name].underlying for name, _ in inputs}
        new = exponents_for(inputs, stems, self.chart)

        def exponent(name: str, form: Form, old: Exponent | None) -> Exponent | None:
            if form not in forms:
                return old
            given = old.attach(stems[name], self.chart) if old and name in stems else None
            return new[name, form] if given and given.sounds != inputs[name, form].word else None

        return {
            name: entry._replace(exponents=[exponent(name, *word) for word in entry.words()])
            for name, entry in entries.items()
        }

    def _analysis(self, entries: Entries, phonology: Phonology) -> Analysis:
        choices = Choices(entries.values(), self.chart)
        return Analysis(entries, phonology, choices, frozenset(self.dictated.stems))

    def _narrow(
        self, derivations: Sequence[Derivation], search: GrammarSearch, model: Model
    ) -> list[Collection[Form]]:
        needing: dict[object, list[Derivation]] = defaultdict(list)
        for each in derivations:
            for kind in kinds_between(each.word.source or (), each.word.segments, self.chart):
                needing[kind].append(each)
        for at, constraint in enumerate(model.constraints):
            if constraint.size:
                places = np.flatnonzero(search.fails(model.without(at))).tolist()
                needing[constraint] = [derivations[place] for place in places]
        few = (own for own in needing.values() if 0 < len({each.name for each in own}) <= FEW)
        invariable = (own for own in few if all(each.share == 1 for each in own))
        return list(dict.fromkeys(tuple(each.form for each in own) for own in invariable))


def chance_difference(words: int) -> float:
    """How far two costs for so many words may differ by chance."""
    return SOUND * sqrt(words)


def _stated(entries: Entries, phonology: Phonology) -> float:
    """The lexicon, two sounds for each kind of change, and a third for what is inserted."""
    sounds = sum(3 if kind.action == "insert" else 2 for kind in phonology.kinds)
    return lexicon_cost(entries, phonology.chart) + SOUND * sounds
