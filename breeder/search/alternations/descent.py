"""The search for one set of derivations, with restarts.

Where a grammar derives all the words, no one change of constraints pays. So some are taken out,
others are bred in their place, and the better of the two grammars is kept.
"""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from breeder.search.alternations.rivals import Rivals
from breeder.search.alternations.settings import TUNING, ProblemSettings
from breeder.search.alternations.sizing import ProblemPopulation
from breeder.search.loop import search
from breeder.search.model import Constraint, Given, Model, Objective
from breeder.search.stepwise import Stepwise
from phonology.trees.parser import parse
from phonology.trees.tree import Tree

_COST = attrgetter("cost")


class Descent:
    """`own` are the user's constraints. Faithfulness is given too, with a prior that is high."""

    def __init__(
        self, rivals: Rivals, own: Sequence[Tree], settings: ProblemSettings, seed: int
    ) -> None:
        gen, self.rivals, self._rounds = rivals.gen, rivals, settings.rounds
        given = [Given(tree, 0, settings.sigma2) for tree in own]
        for tree in (parse(name, gen.chart) for name in gen.faithfulness()):
            if tree not in own:
                given.append(Given(tree, settings.faithfulness, TUNING.faithfulness_sigma2))
        self._objective = Objective(
            price=settings.price,
            sigma2=settings.sigma2,
            strictness=settings.strictness,
            given=tuple(given),
            most=max(settings.grammar_size, len(given)),
        )
        self.population = ProblemPopulation(gen, rivals.examples(), settings, seed)
        self._rng = np.random.default_rng(seed)

    def sketched(self, offered: Sequence[Constraint], factor: float) -> Model:
        """A quick grammar at a higher price, which leaves a wrong input as an exception."""
        model = self._improved(Model.of(self._objective), offered, factor)
        return self._bred(model, [2 * factor], factor)

    def first(self, offered: Sequence[Constraint]) -> Model:
        """Prices fall from a height, so that what is true of many words is found first."""
        model = self._improved(Model.of(self._objective), offered)
        return self._tested(self._bred(model, TUNING.first_factors))

    def restarted(self, best: Model) -> Model:
        bred = np.flatnonzero([each.size for each in best.constraints])
        if not len(bred):
            return best
        count = 1 + self._rng.integers(min(len(bred), TUNING.most_dropped))
        out = self._rng.choice(bred, count, replace=False)
        kept = np.delete(np.arange(len(best.constraints)), out)
        model = Model([best.constraints[at] for at in kept], best.weights[kept], best.worth[kept])
        model = self._bred(self._fitted(model), TUNING.restart_factors)
        model = self._improved(model, [best.constraints[at] for at in out])
        if model.cost > best.cost - self._objective.price / 2:
            return best
        return min(self._tested(model), self._improved(best), key=_COST)

    def last(self, model: Model) -> Model:
        """Test it with a wider beam. A lower price stands if it leaves fewer exceptions."""
        model = other = self._tested(model, 2 * TUNING.width)
        for _ in range(TUNING.tests):
            if not self._exceptions(other):
                break
            other = self._bred(other, [], TUNING.repair_factor)
            self.rivals(other.grammar(self.population.chart))
            if self._exceptions(other) < self._exceptions(model):
                model = other
        return self._fitted(model)

    def _tested(self, model: Model, width: int = TUNING.width) -> Model:
        """Breed on until Gen finds no new rival that matters."""
        for _ in range(TUNING.tests):
            if self._exceptions(model):  # the search underrates what would mend a confident error
                cheap = self._priced(TUNING.repair_factor)
                *_, other = search(self.rivals.contests, cheap, self.population, 2, model)
                model = min(model, self._improved(other), key=_COST)
            self.rivals(model.grammar(self.population.chart), width=width)
            before, model = model, self._fitted(model)
            if model.cost - before.cost < TUNING.slack:
                break
            model = self._bred(model, [])
        return model

    def _exceptions(self, model: Model) -> int:
        """The words that Gen can make, but that get less than half of their observed share."""
        rivals = self.rivals
        chances = np.exp(rivals.log_probabilities(model.grammar(self.population.chart)))
        return int(np.sum((chances < rivals.shares / 2) & rivals.can_be_made))

    def _priced(self, factor: float) -> Objective:
        """A higher price goes with lower weights."""
        usual = self._objective
        return replace(usual, price=usual.price * factor, sigma2=usual.sigma2 / max(factor, 1))

    def _bred(self, model: Model, factors: Sequence[float], factor: float = 1.0) -> Model:
        """A round at each of some prices, and then at the last until a round gains nothing."""
        for done in range(self._rounds):
            objective = self._priced(factors[done] if done < len(factors) else factor)
            before = model
            (model,) = search(self.rivals.contests, objective, self.population, 1, model)
            if done >= len(factors) and before.cost - model.cost < objective.price:
                break
        return model

    def _fitted(self, model: Model) -> Model:
        return Stepwise(self.rivals.contests, self._objective, model).fit().model()

    def _improved(
        self, model: Model, offered: Sequence[Constraint] = (), factor: float = 1
    ) -> Model:
        stepwise = Stepwise(self.rivals.contests, self._priced(factor), model, offered)
        return stepwise.improve().fit().model()
