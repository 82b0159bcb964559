"""Breeding the grammar that derives some words from their inputs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from breeder.maxent.tableaux import Flags
from breeder.search.alternations.lexicon import Derivation
from breeder.search.alternations.processes import Phonology
from breeder.search.alternations.rivals import Rivals
from breeder.search.alternations.settings import FAITHFULNESS_SIGMA2, HEARINGS, ProblemSettings
from breeder.search.loop import search
from breeder.search.model import Constraint, Given, Model, Objective
from breeder.search.population import Population
from breeder.search.stepwise import Stepwise
from phonology.describing.evidence import Evidence
from phonology.describing.textbook import usable_constraints
from phonology.trees.parser import parse
from phonology.words import Word

_COST = attrgetter("cost")


class GrammarSearch:
    """The search on one set of derivations.

    The user's constraints are given. So is faithfulness, with a prior that is high.
    """

    def __init__(
        self,
        derivations: Sequence[Derivation],
        phonology: Phonology,
        offered: Sequence[Constraint],
        settings: ProblemSettings,
        rng: np.random.Generator,
    ) -> None:
        gen, self._settings, self._rng = phonology.gen(), settings, rng
        # Two cells with one input and two words are no variants: the grammar gives one of them.
        self._is_invariable = [each.share == 1 for each in derivations]
        # A word is evidence once, however frequent. Counts matter only among an input's variants.
        counts = [
            HEARINGS if each.share == 1 else max(each.form.count, HEARINGS * each.share)
            for each in derivations
        ]
        self.rivals = Rivals(gen, [each.word for each in derivations], np.array(counts))
        own = list(dict.fromkeys(parse(text, gen.chart) for text in settings.constraints))
        given = [Given(tree, 0, settings.sigma2) for tree in own]
        for tree in (parse(name, gen.chart) for name in gen.faithfulness()):
            if tree not in own:
                given.append(Given(tree, settings.faithfulness, FAITHFULNESS_SIGMA2))
        self._objective = Objective(
            price=settings.price,
            sigma2=settings.sigma2,
            strictness=settings.strictness,
            given=tuple(given),
            most=max(settings.grammar_size, len(given)),
        )
        self._offered = offered

    @cached_property
    def population(self) -> Population:
        gen, seed = self.rivals.gen, int(self._rng.integers(1 << 31))
        examples = self.rivals.examples()
        if not (gen.changes.links or gen.changes.metathesis):  # trees need not look at inputs
            examples = [Word(word.text, word.segments, word.roles) for word in examples]
        population = Population(gen.inventory, examples, self._settings, seed)
        population.generation = max((each.generation for each in self._offered), default=0)
        if gen.changes.links:
            population.offer(usable_constraints(Evidence(examples, gen.chart)))
        return population

    def weighed(self) -> Model:
        """The best of the offered constraints, with no breeding."""
        return self._improved(Model.of(self._objective), self._offered)

    def sketched(self, bound: float = np.inf) -> Model:
        """A quick grammar, against the first rivals. From nothing, the price falls from a height,
        so that what is true of many words is found first."""
        model = self.weighed()
        for factor in () if self._offered else (4, 2):
            (model,) = search(self.rivals.contests, self._priced(factor), self.population, 1, model)
        return self._bred(self._fitted(model), bound)

    def finished(self, restarts: int) -> Model:
        """Where a grammar derives all the words, no one change of constraints pays. So some are
        taken out, others are bred in their place, and the better of the two grammars is kept."""
        best = self._tested(self.sketched())
        for _ in range(restarts):
            bred = [at for at, each in enumerate(best.constraints) if each.size]
            if not bred:
                break
            out = self._rng.choice(bred, 1 + self._rng.integers(len(bred)), replace=False)
            model = best
            for at in sorted(out, reverse=True):
                model = model.without(at)
            model = self._bred(self._fitted(model))
            model = self._improved(model, [best.constraints[at] for at in out])
            if model.cost < best.cost - self._objective.price / 2:
                best = min(self._tested(model), self._improved(best), key=_COST)
        return self._fitted(best)

    def fails(self, model: Model) -> Flags:
        """Which words get less than half of their observed share."""
        chances = np.exp(self.rivals.log_probabilities(model.grammar(self.rivals.gen.chart)))
        return chances.round(9) <= np.where(self._is_invariable, 1, self.rivals.shares) / 2

    def _tested(self, model: Model) -> Model:
        """Breed on until Gen finds no new rival that matters."""
        for _ in range(self._settings.rounds):
            if self.fails(model).any():  # the search underrates what would mend a confident error
                *_, other = search(
                    self.rivals.contests, self._priced(1 / 3), self.population, 2, model
                )
                model = min(model, self._improved(other), key=_COST)
            self.rivals(model.grammar(self.population.chart))
            before, model = model, self._fitted(model)
            if model.cost - before.cost < 2 * self._objective.price:
                break
            model = self._bred(model)
        return model

    def _priced(self, factor: float) -> Objective:
        """A higher price goes with lower weights."""
        usual = self._objective
        return replace(usual, price=usual.price * factor, sigma2=usual.sigma2 / max(factor, 1))

    def _bred(self, model: Model, bound: float = np.inf) -> Model:
        """Until a round gains nothing, or so little that two more would not reach the bound."""
        for _ in range(self._settings.rounds):
            before = model
            (model,) = search(self.rivals.contests, self._objective, self.population, 1, model)
            if before.cost - model.cost < max(self._objective.price, (model.cost - bound) / 2):
                break
        return model

    def _fitted(self, model: Model) -> Model:
        return Stepwise(self.rivals.contests, self._objective, model).fit().model()

    def _improved(self, model: Model, offered: Sequence[Constraint] = ()) -> Model:
        stepwise = Stepwise(self.rivals.contests, self._objective, model, offered)
        return stepwise.improve().fit().model()
