"""The search on a user's own tableaux: one constraint at a time, while each passes the test."""

import dataclasses
from functools import cached_property
from typing import NamedTuple

import numpy as np

from breeder.maxent.fitting import Fit, fit
from breeder.maxent.likelihood import Likelihood
from breeder.maxent.priors import Prior
from breeder.maxent.tableaux import Floats, Tableaux, dense
from breeder.search.contests import Contests, Fixed
from breeder.search.errors import Errors
from breeder.search.loop import search
from breeder.search.model import Constraint, Model, Objective
from breeder.search.population import Population
from breeder.search.settings import SearchSettings
from breeder.search.significance import Bonferroni, Items
from breeder.search.stepwise import Stepwise
from phonology.describing.evidence import Evidence
from phonology.describing.textbook import usable_constraints
from phonology.matching.corpus import Inventory
from phonology.trees.tree import Tree

LEVEL = 0.05  # of the test
MOST_SUGGESTIONS, MOST_AT_ONCE = 8, 3
# At a price of 0.5, breeding found long trees by chance more often than their shares allowed.
PRICE, SIGMA2 = 0.8, 100.0
ROUNDS, MORE_ROUNDS = 2, 4  # of each search, and of those for a step that shows promise
MASKING = 0.5  # counts that shrink to this share may be hiding further constraints
COUNTED_TREES = 2000  # random trees, which stand for all that the search can find
TRIED_RIVALS = 25
INDISTINGUISHABLE = 2.0  # a difference in log-likelihood


class ForwardStep(NamedTuple):
    """A model, its fit to the effective counts, and for each tree the fit without it and its p."""

    model: Model
    full: Fit
    without: list[Fit]
    p_values: list[float]

    @property
    def passes(self) -> bool:
        return max(self.p_values, default=0) < LEVEL


class Suggester:
    """Searches some tableaux, whose rows are the words of `evidence`."""

    def __init__(
        self,
        tableaux: Tableaux,
        evidence: Evidence,
        settings: SearchSettings,
        negative: bool,
        seed: int,
    ) -> None:
        self.tableaux, self.evidence, self.settings = tableaux, evidence, settings
        self.negative, self.seed, self.items = negative, seed, Items(tableaux)
        self._variances = SIGMA2 / np.minimum(Likelihood(tableaux).scales, 1) ** 2
        self.contests = Contests(
            evidence.corpus,
            tableaux.counts,
            tableaux.outputs_by_tableau,
            tableaux.rows_by_output,
            tableaux.offsets,
            Fixed(tableaux.marks, 0, self._variances, negative),
        )
        shapes = list({word.roles: word for word in evidence.words}.values())
        inventory = Inventory(evidence.inventory, evidence.chart)
        self._population = Population(inventory, shapes, settings, seed)
        usable = usable_constraints(evidence)
        # A familiar constraint is likelier than a new one of its size.
        self._familiar = [
            dataclasses.replace(each, size=each.size / 2) for each in self._population.admit(usable)
        ]

    def run(self) -> tuple[ForwardStep, ForwardStep | None]:
        """The last step that passes, which may have no tree, and the one after it, if any.

        While two constraints are missing, each makes the items look too noisy to trust the other.
        So a step that fails may be followed by more, whose trees can then pass together.
        """
        passed = step = self._tested(self.own, self.tableaux.counts)
        failed: list[ForwardStep] = []
        for most in range(1, MOST_SUGGESTIONS + 1):
            step = self._next(step, most, together=len(failed) + 1)
            if len(step.model.constraints) < most:
                break
            if step.passes:
                passed, failed = step, []
                continue
            failed.append(step)
            share = step.full.observations / self.tableaux.counts.sum()
            if len(failed) == MOST_AT_ONCE or share > MASKING:
                break
        return passed, next(iter(failed), None)

    def rivals(self, step: ForwardStep, at: int) -> list[Constraint]:
        """The trees that would do about as well as one of a model's, the best first."""
        contests = dataclasses.replace(self.contests, counts=step.full.tableaux.counts)
        objective, model = Objective(PRICE, SIGMA2), step.model
        own, rest = model.constraints[at], model.without(at)

        def fitted(constraint: Constraint) -> Stepwise:
            return Stepwise(contests, objective, rest.plus(constraint, model.weights[at])).fit()

        errors = self._errors(Stepwise(contests, objective, rest).fit())
        bred = self._population.relatives([own, *model.runners_up], errors, objective)
        others = Stepwise(contests, objective, model, [*self._familiar, *bred]).substitutes(at)
        fits = {each: fitted(each) for each in others[:TRIED_RIVALS]}
        least = fitted(own).prediction.log_likelihood - INDISTINGUISHABLE
        close = [each for each in fits if fits[each].prediction.log_likelihood > least]
        return sorted(close, key=lambda each: round(fits[each].cost, 1))

    def cost(self, step: ForwardStep) -> float:
        """The search's objective on the counts as given, so that runs can be compared."""
        return Stepwise(self.contests, Objective(PRICE, SIGMA2), step.model).fit().cost

    def refit(self, tableaux: Tableaux, start: dict[str, float] | Floats) -> Fit:
        """Under the search's priors. The user's own columns come first."""
        new = np.full(len(tableaux.constraints) - len(self._variances), SIGMA2)
        prior = Prior(sigma2=np.r_[self._variances, new])
        return fit(tableaux, prior, initial=start, negative=self.negative, restarts=0)

    def extended(self, trees: list[Tree]) -> Tableaux:
        """The tableaux with a column for each tree."""
        marks = self.evidence.marks([tree.genome for tree in trees]).T
        names = list(self.tableaux.constraints)
        for tree in trees:  # A user's column may be called what it does not count.
            names.append(f"{tree} (suggested)" if str(tree) in names else str(tree))
        marks = np.hstack([dense(self.tableaux.marks), marks * [-tree.sign for tree in trees]])
        return dataclasses.replace(self.tableaux, marks=marks, constraints=tuple(names))

    @cached_property
    def own(self) -> Model:
        """The user's constraints alone."""
        prior = Prior(sigma2=self._variances)
        own = fit(self.tableaux, prior, negative=self.negative, seed=self.seed)
        return Model([], np.empty(0), np.empty(0), own.weights)

    def _next(self, step: ForwardStep, most: int, together: int) -> ForwardStep:
        """With one more tree. What the counts are worth depends on the trees, and the best trees
        on the counts, so they are found in turn."""
        counts = step.full.tableaux.counts if step.model.constraints else self.tableaux.counts
        model = self._bred(step.model, counts, most, ROUNDS)
        counts = self.items.effective(self._fitted(model, counts)).counts
        step = self._tested(self._bred(model, counts, most, ROUNDS), counts, together)
        if min(step.p_values, default=1) == 1:
            return step
        # A tree that half did the work of two can block both, so start afresh as well.
        counts = step.full.tableaux.counts
        models = [self._bred(each, counts, most, MORE_ROUNDS) for each in (step.model, self.own)]
        return self._tested(min(models, key=lambda each: each.cost), counts, together)

    def _bred(self, model: Model, counts: Floats, most: int, rounds: int) -> Model:
        contests = dataclasses.replace(self.contests, counts=counts)
        objective = Objective(PRICE, SIGMA2, most=most)

        def with_familiar(model: Model) -> Model:
            return Stepwise(contests, objective, model, self._familiar).improve().model()

        *_, model = search(contests, objective, self._population, rounds, with_familiar(model))
        return with_familiar(model)

    def _fitted(self, model: Model, counts: Floats) -> Fit:
        tableaux = self.extended(model.grammar(self.evidence.chart).trees)
        return self.refit(tableaux.with_counts(counts), np.r_[model.fixed_weights, model.weights])

    def _tested(self, model: Model, counts: Floats, together: int = 1) -> ForwardStep:
        """Each tree is tested beside the others, and the weakest few also as one."""
        counts, freedom = self.items.effective(self._fitted(model, counts))
        full = self._fitted(model, counts)
        names = np.array(full.tableaux.constraints[len(self._variances) :], object)
        sizes = np.array([each.size for each in model.constraints])

        def test(*trees: int) -> tuple[Fit, float]:
            rest = self.refit(full.tableaux.without(*names[list(trees)]), full.grammar)
            p_value = self.items.p_value(full, rest, freedom)
            return rest, self._bonferroni.corrected(p_value, sizes[list(trees)])

        tests = [test(at) for at in range(len(names))]
        p_values = np.array([p_value for _, p_value in tests])
        if 1 < together <= len(names):
            weakest = np.argsort(p_values, kind="stable")[-together:]
            p_values[weakest] = np.maximum(p_values[weakest], test(*weakest)[1])
        return ForwardStep(model, full, [rest for rest, _ in tests], p_values.tolist())

    @cached_property
    def _bonferroni(self) -> Bonferroni:
        population = self._population
        tried = [*population.offered, *self._familiar]
        if not self.settings.confine:
            objective = Objective(PRICE, SIGMA2)
            errors = self._errors(Stepwise(self.contests, objective, Model.of(objective)))
            for _ in range(0, COUNTED_TREES, self.settings.immigrants):
                trees = population.tidy(*population.immigrants(errors))
                distinct = trees.novel(trees.meaning[:0])
                tried += [Constraint(trees.genome(at), trees.size[at]) for at in distinct]
        return Bonferroni(self.contests, tried, PRICE)

    def _errors(self, model: Stepwise) -> Errors:
        return Errors(model.contests, model.prediction, self.settings.errors, self._population.rng)
