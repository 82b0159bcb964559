"""Solving a problem: first the underlying forms, if they are hidden, and then the grammar."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from breeder.learner import Outcome
from breeder.search.alternations.morphemes import Lexicon, rows_of, segmented
from breeder.search.alternations.problem import Problem
from breeder.search.alternations.rivals import Rivals
from breeder.search.alternations.settings import TUNING, ProblemSettings
from breeder.search.alternations.sizing import Sizer
from breeder.search.alternations.underlying import (
    Hypotheses,
    StemPrior,
    derivation,
    likeliest_stems,
)
from breeder.search.history import history_of
from breeder.search.loop import search
from breeder.search.model import Constraint, Given, Model, Objective
from breeder.search.population import Population
from breeder.search.stepwise import Stepwise
from phonology.trees.parser import parse
from phonology.trees.tree import Tree


class Stage(NamedTuple):
    """An analysis, as it stands after some generations."""

    generation: int
    model: Model
    lexicon: Lexicon
    rivals: Rivals

    @property
    def log_probabilities(self) -> np.ndarray:
        return self.rivals.log_probabilities(self.model.grammar(self.rivals.gen.chart))


class Descent:
    """The search on one set of derivations, with restarts.

    Where a grammar derives all the words, no one change of constraints pays. So some are taken out,
    others are bred in their place, and the better of the two grammars is kept.
    """

    def __init__(
        self, rivals: Rivals, own: Sequence[Tree], settings: ProblemSettings, seed: int
    ) -> None:
        gen, self.rivals, self.settings = rivals.gen, rivals, settings
        given = [Given(tree, 0, settings.sigma2) for tree in own]
        for tree in (parse(name, gen.chart) for name in gen.faithfulness()):
            if tree not in own:
                given.append(Given(tree, settings.faithfulness, TUNING.faithfulness_sigma2))
        most = max(settings.grammar_size, len(given))
        self.objective = Objective(
            settings.price, settings.sigma2, settings.strictness, (*given,), most
        )
        self.population = Population(gen.inventory, rivals.examples(), settings, seed)
        self.population.tidy = Sizer(self.population.tidy, gen.chart.geometry)
        self._rng = np.random.default_rng(seed)

    def first(self, offered: Sequence[Constraint]) -> Model:
        model = self._improved(Model.of(self.objective), offered)
        return self.tested(self._bred(model, TUNING.annealing, TUNING.first_price))

    def restarted(self, best: Model) -> Model:
        bred = np.flatnonzero([each.size for each in best.constraints])
        if not len(bred):
            return best
        out = self._rng.choice(bred, 1 + self._rng.integers(min(len(bred), TUNING.ruin)), False)
        kept = np.delete(np.arange(len(best.constraints)), out)
        model = Model([best.constraints[at] for at in kept], best.weights[kept], best.worth[kept])
        model = self._bred(self._fitted(model), TUNING.again, TUNING.again_price)
        model = self._improved(model, [best.constraints[at] for at in out])
        if model.cost > best.cost - self.objective.price / 2:
            return best
        return min(self.tested(model), self._improved(best), key=lambda each: each.cost)

    def tested(self, model: Model, width: int = TUNING.width) -> Model:
        """Breed on until Gen finds no new rival that matters."""
        for _ in range(TUNING.tests):
            self.rivals(model.grammar(self.population.chart), width=width)
            before, model = model, self._fitted(model)
            if model.cost - before.cost < TUNING.slack:
                break
            model = self._bred(model)
        return model

    def _bred(self, model: Model, rounds: int = 0, dearer: float = 1.0) -> Model:
        """Breed until a round gains nothing. For some rounds first, prices fall from a height, so
        that what is true of many words is found before what is true of few."""
        usual = self.objective
        for done in range(self.settings.rounds):
            factor = dearer ** (1 - done / rounds) if done < rounds else 1
            now = replace(
                usual, price=usual.price * factor, sigma2=usual.sigma2 / factor**TUNING.soft
            )
            before = model
            (model,) = search(lambda *_: self.rivals.contests, now, self.population, 1, model)
            if done >= rounds and before.cost - model.cost < usual.price:
                break
        return model

    def _fitted(self, model: Model) -> Model:
        return Stepwise(self.rivals.contests, self.objective, model).fit().model()

    def _improved(self, model: Model, offered: Sequence[Constraint] = ()) -> Model:
        return (
            Stepwise(self.rivals.contests, self.objective, model, offered).improve().fit().model()
        )


class Solver:
    """The search as a learner of one problem."""

    def __init__(self, problem: Problem, settings: ProblemSettings) -> None:
        self.problem, self.settings, self.chart = problem, settings, problem.chart
        self._fixed = problem.fixed(settings.underlying)
        self._own = list(dict.fromkeys(parse(text, self.chart) for text in settings.constraints))
        self._counts = np.array([form.count for form in problem.forms])

    def learn(self, seed: int) -> Outcome:
        return self.outcome(self.stages(seed))[0]

    def outcome(self, stages: Iterable[Stage]) -> tuple[Outcome, Stage]:
        """A run's history, and its last stage. Accuracy is the mean probability of a word."""
        models, accuracy = {}, {}
        for stage in stages:
            models[stage.generation] = stage.model
            accuracy[stage.generation] = np.average(
                np.exp(stage.log_probabilities), None, self._counts
            )
        history = history_of(models, stage.rivals.gen.inventory, len(self._own))
        curve = {
            "trial": [*models],
            "accuracy": [*accuracy.values()],
            "grammar_size": np.diff(history.bounds),
        }
        return Outcome(history, {name: np.array(c) for name, c in curve.items()}), stage

    def cost(self, stage: Stage) -> float:
        """The objective, with the length of the lexicon's description."""
        forms = [form for form in stage.lexicon.values() if form]
        prior = StemPrior(forms, len(stage.rivals.gen.inventory.symbols))
        return stage.model.cost - TUNING.lexicon * float(prior(forms).sum())

    def stages(self, seed: int) -> Iterator[Stage]:
        """The analysis as it improves. The last is the answer."""
        restarts = self.settings.restarts
        if not self.problem.has_paradigms:
            yield from self._grammars({}, None, seed, restarts)
            return
        stage = self._underlying(seed)
        for stage in self._grammars(stage.lexicon, stage, seed + 1, restarts // 2):  # noqa: B020
            yield stage
        yield from self._grammars(self._revised(stage), stage, seed + 2, restarts - restarts // 2)

    def _underlying(self, seed: int) -> Stage:
        forms = self.problem.forms
        hypotheses = Hypotheses(forms, segmented(forms, self._fixed, self.chart))
        rivals = hypotheses.start(self.problem.gen(hypotheses.words))
        descent = Descent(rivals, self._own, self.settings, seed)
        *_, model = search(
            hypotheses, descent.objective, descent.population, TUNING.doubtful_rounds
        )
        hypotheses.update(model.grammar(self.chart), 1)
        return Stage(descent.population.generation, model, hypotheses.lexicon(), rivals)

    def _revised(self, stage: Stage) -> Lexicon:
        """With new stems where a cell is missing or a word is an exception."""
        forms, grammar = self.problem.forms, stage.model.grammar(self.chart)
        rows, cells = rows_of(forms), len({form.cell for form in forms})
        fits = zip(forms, stage.log_probabilities, strict=True)
        doubtful = {form.morphemes[1] for form, fit in fits if fit < -np.log(2)}
        doubtful |= {stem for stem, row in rows.items() if len(row) < cells}
        doubtful -= self._fixed.keys()
        some = [form for form in forms if form.morphemes[1] in doubtful]
        known = [stem for stem, row in rows.items() if len(row) > 1]
        if not some:
            return stage.lexicon
        return stage.lexicon | likeliest_stems(
            some, stage.lexicon, known, stage.rivals.gen, grammar
        )

    def _grammars(
        self, lexicon: Lexicon, before: Stage | None, seed: int, restarts: int
    ) -> Iterator[Stage]:
        words = [derivation(form, lexicon) for form in self.problem.forms]
        rivals = Rivals(self.problem.gen(words), words, self._counts)
        descent = Descent(rivals, self._own, self.settings, seed)
        population = descent.population
        population.generation = before.generation if before else 0
        model = descent.first([c for c in before.model.constraints if c.size] if before else [])
        for _ in range(restarts):
            yield Stage(population.generation, model, lexicon, rivals)
            model = descent.restarted(model)
        model = descent.tested(model, 2 * TUNING.width)
        yield Stage(population.generation, model, lexicon, rivals)
