"""Solving a problem: first the underlying forms, if they are hidden, and then the grammar."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from breeder.learner import Outcome
from breeder.search.alternations.morphemes import (
    Form,
    Lexicon,
    allomorphs_of,
    rows_of,
    sample_of,
    segmentations,
)
from breeder.search.alternations.problem import Problem
from breeder.search.alternations.rivals import Rivals
from breeder.search.alternations.settings import TUNING, ProblemSettings
from breeder.search.alternations.sizing import Sizer
from breeder.search.alternations.underlying import (
    Kind,
    derivation,
    first_stems,
    kinds_in,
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
        model = self.improved(Model.of(self.objective), offered)
        return self.tested(self.bred(model, TUNING.annealing, TUNING.first_price))

    def restarted(self, best: Model) -> Model:
        bred = np.flatnonzero([each.size for each in best.constraints])
        if not len(bred):
            return best
        out = self._rng.choice(bred, 1 + self._rng.integers(min(len(bred), TUNING.ruin)), False)
        kept = np.delete(np.arange(len(best.constraints)), out)
        model = Model([best.constraints[at] for at in kept], best.weights[kept], best.worth[kept])
        model = self.bred(self._fitted(model), TUNING.again, TUNING.again_price)
        model = self.improved(model, [best.constraints[at] for at in out])
        if model.cost > best.cost - self.objective.price / 2:
            return best
        return min(self.tested(model), self.improved(best), key=lambda each: each.cost)

    def tested(self, model: Model, width: int = TUNING.width) -> Model:
        """Breed on until Gen finds no new rival that matters."""
        for _ in range(TUNING.tests):
            model = self.repaired(model)
            self.rivals(model.grammar(self.population.chart), width=width)
            before, model = model, self._fitted(model)
            if model.cost - before.cost < TUNING.slack:
                break
            model = self.bred(model)
        return model

    def dearer(self, factor: float) -> Objective:
        """The objective with higher prices and lower weights."""
        usual = self.objective
        return replace(usual, price=usual.price * factor, sigma2=usual.sigma2 / factor**TUNING.soft)

    def bred(self, model: Model, rounds: int = 0, dearer: float = 1.0) -> Model:
        """Breed until a round gains nothing. For some rounds first, prices fall from a height, so
        that what is true of many words is found before what is true of few."""
        usual = self.objective
        for done in range(self.settings.rounds):
            factor = dearer ** (1 - done / rounds) if done < rounds else 1
            before = model
            (model,) = search(self.rivals.contests, self.dearer(factor), self.population, 1, model)
            if done >= rounds and before.cost - model.cost < usual.price:
                break
        return model

    def repaired(self, model: Model) -> Model:
        """The search underrates what would mend a confident error. So while there is one, breed at
        a low price, and keep what pays at the usual one."""
        for _ in range(TUNING.repairs):
            fits = self.rivals.log_probabilities(model.grammar(self.population.chart))
            if not (np.exp(fits) < self.rivals.shares / 2)[self.rivals.can_be_made].any():
                break
            cheap = replace(self.objective, price=self.objective.price / TUNING.discount)
            *_, other = search(self.rivals.contests, cheap, self.population, 2, model)
            model = min(model, self.improved(other), key=lambda each: each.cost)
        return model

    def _fitted(self, model: Model) -> Model:
        return Stepwise(self.rivals.contests, self.objective, model).fit().model()

    def improved(self, model: Model, offered: Sequence[Constraint] = ()) -> Model:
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
        return stage.model.cost + TUNING.lexicon * sum(map(len, stage.lexicon.values()))

    def stages(self, seed: int) -> Iterator[Stage]:
        """The analysis as it improves. The last is the answer."""
        forms, stage, lexicon = self.problem.forms, None, {}
        if self.problem.has_paradigms:
            stage = self._first_lexicon(seed)
            lexicon = stage.lexicon
            for factor in (TUNING.em_price, 1)[: TUNING.revisions]:
                stage = self._sketch(forms, lexicon, stage, seed, factor)
                yield stage
                lexicon = self._revised(stage)
        descent = self._descent(forms, lexicon, stage, seed)
        model = descent.first(_bred(stage))
        for _ in range(self.settings.restarts):
            yield Stage(descent.population.generation, model, lexicon, descent.rivals)
            model = descent.restarted(model)
        model = descent.tested(model, 2 * TUNING.width)
        yield Stage(descent.population.generation, model, lexicon, descent.rivals)

    def _first_lexicon(self, seed: int) -> Stage:
        """On a sample, sketch a grammar for each segmentation. Then try the affixes' other shapes,
        and each kind of change the other way round, and keep whatever costs less."""
        rows, chart = sample_of(self.problem.forms), self.chart
        forms = [form for row in rows for form in row]
        sketches: dict[object, Stage] = {}

        def tried(affixes: Lexicon, shunned: list[Kind], before: Stage | None) -> Stage:
            lexicon = self._lexicon(forms, affixes, shunned)
            if (key := (*lexicon.values(),)) not in sketches:
                sketches[key] = self._sketch(forms, lexicon, before, seed, TUNING.try_price)
            return sketches[key]

        found = ((tried(each, [], None), each) for each in segmentations(rows, self._fixed, chart))
        best, affixes = min(found, key=lambda pair: self.cost(pair[0]))
        shunned: list[Kind] = []
        for kind in kinds_in(forms, best.lexicon, chart)[: TUNING.kinds]:
            # An underlying form that is richer must not lose for its length.
            other = tried(affixes, [*shunned, kind], best)
            if other.model.cost < (1 - TUNING.inertia) * best.model.cost:
                best, shunned = other, [*shunned, kind]
        shapes = allomorphs_of(rows, affixes, chart)
        others = [{m: form} for m, each in shapes.items() if m not in self._fixed for form in each]
        for change in others[: TUNING.tries]:
            other = tried(affixes | change, shunned, best)
            if self.cost(other) < self.cost(best) - TUNING.inertia * best.model.cost:
                best, affixes = other, affixes | change
        return best._replace(lexicon=self._lexicon(self.problem.forms, affixes, shunned))

    def _lexicon(self, forms: Sequence[Form], affixes: Lexicon, shunned: list[Kind]) -> Lexicon:
        stems = first_stems(forms, affixes, self.chart, shunned)
        return affixes | {stem: self._fixed.get(stem, form) for stem, form in stems.items()}

    def _sketch(
        self,
        forms: Sequence[Form],
        lexicon: Lexicon,
        before: Stage | None,
        seed: int,
        factor: float,
    ) -> Stage:
        """A grammar at a higher price, which leaves a wrong underlying form as an exception."""
        descent = self._descent(forms, lexicon, before, seed)
        descent.objective = descent.dearer(factor)
        model = descent.bred(
            descent.improved(Model.of(descent.objective), _bred(before)), TUNING.sketch, 2
        )
        return Stage(descent.population.generation, model, lexicon, descent.rivals)

    def _descent(
        self, forms: Sequence[Form], lexicon: Lexicon, before: Stage | None, seed: int
    ) -> Descent:
        words, generation = (
            [derivation(form, lexicon) for form in forms],
            before.generation if before else 0,
        )
        rivals = Rivals(self.problem.gen(words), words, np.array([form.count for form in forms]))
        descent = Descent(rivals, self._own, self.settings, seed + generation)
        descent.population.generation = generation
        return descent

    def _revised(self, stage: Stage) -> Lexicon:
        """With new stems where a cell is missing or a word is an exception."""
        forms, grammar = self.problem.forms, stage.model.grammar(self.chart)
        rows, cells = rows_of(forms), len({form.cell for form in forms})
        fits = zip(forms, stage.log_probabilities, strict=True)
        doubtful = {form.morphemes[1] for form, fit in fits if fit < -np.log(2)}
        doubtful |= {stem for stem, row in rows.items() if len(row) < min(cells, TUNING.few)}
        doubtful -= self._fixed.keys()
        if not (some := [form for form in forms if form.morphemes[1] in doubtful]):
            return stage.lexicon
        known = [stem for stem, row in rows.items() if len(row) > 1]
        stems = likeliest_stems(some, stage.lexicon, known, stage.rivals.gen, grammar)
        return stage.lexicon | stems


def _bred(stage: Stage | None) -> list[Constraint]:
    return [each for each in stage.model.constraints if each.size] if stage else []
