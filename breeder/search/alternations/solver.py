"""Solving a problem: first the underlying forms, if they are hidden, and then the grammar."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from breeder.learner import Outcome
from breeder.maxent.tableaux import Floats
from breeder.search.alternations.descent import Descent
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
from breeder.search.alternations.settings import MORPHOLOGY, ProblemSettings
from breeder.search.alternations.underlying import (
    Kind,
    derivation,
    first_stems,
    kinds_between,
    kinds_in,
    likeliest_stems,
)
from breeder.search.history import history_of
from breeder.search.model import Constraint, Model
from phonology.trees.parser import parse


class Stage(NamedTuple):
    """An analysis, as it stands after some generations."""

    generation: int
    model: Model
    lexicon: Lexicon
    rivals: Rivals

    @property
    def log_probabilities(self) -> Floats:
        return self.rivals.log_probabilities(self.model.grammar(self.rivals.gen.chart))


class Solver:
    """The search as a learner of one problem."""

    def __init__(self, problem: Problem, settings: ProblemSettings) -> None:
        self.problem, self.settings, self.chart = problem, settings, problem.chart
        self._fixed = problem.fixed(settings.underlying)
        self._own = list(dict.fromkeys(parse(text, self.chart) for text in settings.constraints))
        self._counts = [form.count for form in problem.forms]

    def learn(self, seed: int) -> Outcome:
        return self.outcome(self.stages(seed))[0]

    def outcome(self, stages: Iterable[Stage]) -> tuple[Outcome, Stage]:
        """A run's history, and its last stage. Accuracy is the mean probability of a word."""
        models, accuracy = {}, {}
        for stage in stages:
            models[stage.generation] = stage.model
            chances = np.exp(stage.log_probabilities)
            accuracy[stage.generation] = np.average(chances, weights=self._counts)
        history = history_of(models, stage.rivals.gen.inventory, len(self._own))
        curve = {
            "trial": [*models],
            "accuracy": [*accuracy.values()],
            "grammar_size": np.diff(history.bounds),
        }
        return Outcome(history, {name: np.array(c) for name, c in curve.items()}), stage

    def cost(self, stage: Stage) -> float:
        """The objective, with the length of the lexicon's description."""
        return stage.model.cost + MORPHOLOGY.segment * sum(map(len, stage.lexicon.values()))

    def stages(self, seed: int) -> Iterator[Stage]:
        """The analysis as it improves. The last is the answer."""
        forms, stage, lexicon = self.problem.forms, None, {}
        if self.problem.has_paradigms:
            stage = self._first_lexicon(seed)
            lexicon, rows = stage.lexicon, rows_of(forms)
            # A word with no relatives would only confirm the guess at its stem.
            sure = [
                form if rows[form.morphemes[1]][1:] else replace(form, count=MORPHOLOGY.lone)
                for form in forms
            ]
            for factor in MORPHOLOGY.revision_factors:
                stage = self._sketch(sure, lexicon, stage, seed, factor)
                yield stage
                lexicon = self._revised(stage)
        descent = self._descent(forms, lexicon, stage, seed)
        model = descent.first(_bred(stage))
        for _ in range(self.settings.restarts):
            yield Stage(descent.population.generation, model, lexicon, descent.rivals)
            model = descent.restarted(model)
        model = descent.last(model)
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
                sketches[key] = self._sketch(forms, lexicon, before, seed, MORPHOLOGY.factor)
            return sketches[key]

        found = ((tried(each, [], None), each) for each in segmentations(rows, self._fixed, chart))
        best, affixes = min(found, key=lambda pair: self.cost(pair[0]))
        shunned: list[Kind] = []
        shapes = allomorphs_of(rows, affixes, chart)
        others = [(m, form) for m, each in shapes.items() if m not in self._fixed for form in each]
        for kind in kinds_in(forms, best.lexicon, chart)[: MORPHOLOGY.kinds]:
            turned = affixes | {
                m: form for m, form in others if kinds_between(affixes[m], form, chart) == [kind]
            }
            other = tried(turned, [*shunned, kind], best)
            # An underlying form that is richer must not lose for its length.
            saved = max(self.cost(best) - self.cost(other), best.model.cost - other.model.cost)
            if saved > MORPHOLOGY.inertia * best.model.cost:
                best, affixes, shunned = other, turned, [*shunned, kind]
        for change in ({m: form} for m, form in others[: MORPHOLOGY.most_allomorphs]):
            other = tried(affixes | change, shunned, best)
            if self.cost(other) < self.cost(best) - MORPHOLOGY.inertia * best.model.cost:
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
        descent = self._descent(forms, lexicon, before, seed)
        model = descent.sketched(_bred(before), factor)
        return Stage(descent.population.generation, model, lexicon, descent.rivals)

    def _descent(
        self, forms: Sequence[Form], lexicon: Lexicon, before: Stage | None, seed: int
    ) -> Descent:
        words = [derivation(form, lexicon) for form in forms]
        generation = before.generation if before else 0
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
        doubtful |= {stem for stem, row in rows.items() if len(row) < min(cells, MORPHOLOGY.few)}
        doubtful -= self._fixed.keys()
        if not (some := [form for form in forms if form.morphemes[1] in doubtful]):
            return stage.lexicon
        known = [stem for stem, row in rows.items() if len(row) > 1]
        stems = likeliest_stems(some, stage.lexicon, known, stage.rivals.gen, grammar)
        return stage.lexicon | stems


def _bred(stage: Stage | None) -> list[Constraint]:
    return [each for each in stage.model.constraints if each.size] if stage else []
