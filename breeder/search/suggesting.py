"""Find the constraints that an analysis is missing: the search, on a user's own tableaux."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, xlogy

from breeder.experiment import transcriptions
from breeder.maxent.fitting import fit
from breeder.maxent.formats.reading import Source, given_tableaux
from breeder.maxent.likelihood import Likelihood, one_thread
from breeder.maxent.priors import Prior
from breeder.maxent.resampling import drawn_responses
from breeder.maxent.tableaux import Floats, Tableaux
from breeder.runs.workers import workers
from breeder.search.contests import Contests, Fixed, Prediction
from breeder.search.errors import Errors
from breeder.search.loop import search
from breeder.search.model import Constraint, Model, Objective
from breeder.search.population import Population
from breeder.search.settings import SUGGESTING, SearchSettings
from breeder.search.stepwise import Stepwise
from breeder.search.suggestions import Found, Suggestions
from phonology.describing.evidence import Evidence
from phonology.describing.probes import structure_of_tree
from phonology.describing.simplest import simplify_all
from phonology.describing.textbook import textbook_constraints
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.chart_files import given_chart
from phonology.features.language import chart_for
from phonology.matching.corpus import Inventory, lay_out
from phonology.trees.respelling import Respeller
from phonology.trees.tree import Tree
from phonology.words import Word

SETTINGS = SearchSettings(offspring=1500, immigrants=4000, errors=3000)


class Chance(NamedTuple):
    """The best scores, gain - price · size, that the search found in data with nothing missing.

    The best of very many chance gains has a Gumbel distribution of scale 1, so exp(-score) is
    exponential, and a few searches tell its rate.

    >>> chance = Chance(np.array([0.5, 2.0, 1.0]))
    >>> round(chance.p_value(chance.threshold(0.05)), 3)
    0.05
    """

    scores: Floats

    def p_value(self, score: float) -> float:
        odds = np.logaddexp(0, -score - logsumexp(-self.scores))
        return float(-np.expm1(-len(self.scores) * odds))

    def threshold(self, level: float) -> float:
        odds = np.expm1(-np.log1p(-level) / len(self.scores))
        return float(-np.log(odds) - logsumexp(-self.scores))


@one_thread()
def suggest(
    tableaux: Source,
    *,
    features: str | Path | Chart | None = None,
    negative: bool = False,
    seed: int = 0,
    jobs: int = 1,
) -> Suggestions:
    """Breed short constraints against what the constraints of some tableaux leave unexplained.

    Parameters
    ----------
    tableaux : Tableaux, path or data frame
        As for `maxent.fit`. The candidates are words.
    features : path or Chart, optional
        The chart of their symbols. Without one they are IPA.
    negative : bool
        Whether the weights of the tableaux' own constraints may go below 0.
    seed : int
        The same seed gives the same result.
    jobs : int
        Processes for the searches of simulated data. They do not change the result.

    Returns
    -------
    Suggestions
        Best first. It is empty if nothing gains more than the search would find by chance.

    >>> from breeder.maxent import tableaux_from_words
    >>> data = {
    ...     "bad": {"bat": 40, "bad": 0}, "lab": {"lap": 40, "lab": 0},
    ...     "ida": {"ida": 40, "ita": 0}, "dul": {"dul": 40, "tul": 0},
    ...     "kot": {"kot": 40, "kod": 0},
    ... }
    >>> found = suggest(tableaux_from_words(data, ["Ident(voice)"]))
    >>> len(found), round(found.before.log_likelihood), round(found.after.log_likelihood)
    (1, -135, 0)
    """
    given = given_tableaux(tableaux)
    chart = given_chart(features)
    words, chart = _words(given, chart)
    # Winners and proportions stand for many observations, until their dispersion says otherwise.
    observed = given.with_counts(
        given.counts * (SUGGESTING.observations if given.are_shares else 1)
    )
    symbols = {symbol for word in words for symbol in (*word.segments, *(word.source or ()))}
    inventory, rng = Inventory(sorted(symbols), chart), np.random.default_rng(seed)
    variances = SUGGESTING.sigma2 / np.minimum(Likelihood(given).scales, 1) ** 2
    prior = Prior(sigma2=variances)
    before = fit(observed, prior, negative=negative, seed=seed)
    contests = Contests(
        lay_out(words, chart),
        observed.counts,
        given.outputs_by_tableau,
        given.rows_by_output,
        given.offsets,
        Fixed(given.marks, 0, variances, negative),
    )
    objective = Objective(SUGGESTING.price, SUGGESTING.sigma2, most=0)
    model = Model.of(objective)._replace(fixed_weights=before.weights)
    shapes = list({word.roles: word for word in words}.values())
    populations = partial(Population, inventory, shapes, SETTINGS)
    with workers(jobs) as team:
        calls = (
            (contests, populations, objective, model, own)
            for own in rng.spawn(SUGGESTING.simulations)
        )
        chance = Chance(np.sort(list(team(_best_by_chance, calls))))
    population = populations(seed)
    contests, objective, model = _significant(contests, objective, model, chance, population, rng)

    evidence = Evidence(words, chart)
    found = [
        Found(tree, chance.p_value(score), rivals[: SUGGESTING.rivals])
        for score, (tree, *rivals) in _Rivals(contests, objective, population, evidence).of(model)
    ]
    return Suggestions(given, contests.counts, evidence, found, prior, negative, seed)


def _words(tableaux: Tableaux, chart: Chart) -> tuple[list[Word], Chart]:
    """A word for each row, and the chart that reads them as `fit --constraints` does.

    Inputs and hidden parses are read too, unless they are mere labels.
    """
    inputs = [tableaux.inputs[at] for at in tableaux.rows_by_tableau.owner]
    texts = [tableaux.outputs[at] for at in tableaux.rows_by_output.owner]
    chart = chart_for(texts, chart)
    words, faults = transcriptions.read_each(texts, chart)
    if faults:
        rows = [(f"In the tableau for {name!r}", t) for name, t in zip(inputs, texts, strict=True)]
        hint = "Candidates must be words, in IPA or in the symbols of --features."
        raise InputError(f"{transcriptions.refusal('', rows, faults)}\n{hint}")
    chart = transcriptions.keeping_contrasts(chart, words.values())

    def read(fuller: Sequence[str]) -> None:
        found, faults = transcriptions.read_each(fuller, chart)
        if not faults:
            texts[:] = fuller
            words.update(found)

    read(tableaux.parses or texts)
    read([f"{name} → {text}" for name, text in zip(inputs, texts, strict=True)])
    return [words[text] for text in texts], chart


def _simulated(contests: Contests, prediction: Prediction, rng: np.random.Generator) -> Contests:
    """The same contests, answered as often by the grammar."""
    by_contest = contests.outputs_by_contest
    totals = np.ceil(by_contest.sum(contests.counts).round(6))
    chances = contests.parses_by_output.sum(prediction.expected) + np.finfo(float).tiny
    return replace(contests, counts=drawn_responses(by_contest, chances, totals, rng))


@one_thread()
def _best_by_chance(
    contests: Contests,
    populations: Callable[[int], Population],
    objective: Objective,
    model: Model,
    rng: np.random.Generator,
) -> float:
    """The best score in a search that admits nothing, of answers that the model itself gave."""
    answers = _simulated(contests, Stepwise(contests, objective, model).prediction, rng)
    model = Stepwise(answers, objective, model).fit().model()
    population = populations(int(rng.integers(2**62)))
    models = search(answers, objective, population, SUGGESTING.rounds, model)
    return max((score for each in models for score in each.runners_up.values()), default=0.0)


def _significant(
    given: Contests,
    objective: Objective,
    model: Model,
    chance: Chance,
    population: Population,
    rng: np.random.Generator,
) -> tuple[Contests, Objective, Model]:
    """The constraints that pass the bar, and the counts on which they do.

    Enough constraints would explain anything. So they are let in two at a time, and each pair
    must pass on counts that allow for the dispersion that it leaves.
    """

    def bred(contests: Contests, model: Model) -> Model:
        return [*search(contests, objective, population, SUGGESTING.rounds, model)][-1]

    objective = replace(objective, threshold=max(chance.threshold(SUGGESTING.level), 0))
    contests = given
    while len(model.constraints) == objective.most < SUGGESTING.most:
        objective = replace(objective, most=objective.most + 2)
        contests, model = given, bred(given, model)
        if model.constraints:
            model = bred(given, model)
            contests = _independent(given, objective, model, rng)
            model = Stepwise(contests, objective, model).improve().model()
    if model.constraints:
        objective = replace(objective, threshold=max(chance.threshold(SUGGESTING.further), 0))
        model = bred(contests, model)
    return contests, objective, model


def _independent(
    contests: Contests, objective: Objective, model: Model, rng: np.random.Generator
) -> Contests:
    """With counts divided until the model's deviance is that of its own answers.

    This is a quasi-likelihood. Without it, words with habits of their own would each earn a
    constraint. Counts stay as they are if chance explains the excess.
    """

    def fitted(data: Contests) -> tuple[Prediction, float]:
        prediction = Stepwise(data, objective, model).fit().prediction
        totals = data.outputs_by_contest.sum(data.counts)
        ceiling = xlogy(data.counts, data.counts).sum() - xlogy(totals, totals).sum()
        return prediction, 2 * (ceiling - prediction.log_likelihood)

    margin = SUGGESTING.margin
    while True:
        prediction, deviance = fitted(contests)
        answers = (_simulated(contests, prediction, rng) for _ in range(SUGGESTING.simulations))
        usual = max(fmean(fitted(each)[1] for each in answers), 1)
        totals = contests.outputs_by_contest.sum(contests.counts)
        dispersion = min(deviance / usual, totals[totals > 0].mean())
        if dispersion < 1.05 or deviance < usual + margin * np.sqrt(2 * usual):
            return contests
        contests, margin = replace(contests, counts=contests.counts / dispersion), 0


class _Rivals:
    """Finds the trees that would do about as well as a model's constraints."""

    def __init__(
        self, contests: Contests, objective: Objective, population: Population, evidence: Evidence
    ) -> None:
        self.stepwise = partial(Stepwise, contests, objective)
        self.contests, self.objective, self.population = contests, objective, population
        self.evidence, self.chart = evidence, population.chart
        self.respelled = Respeller(self.chart, population.inventory.symbols)
        known = (tree for _, tree in textbook_constraints(self.chart))
        self.familiar = population.admit(
            tree for tree in known if structure_of_tree(tree) <= evidence.structure
        )

    def of(self, model: Model) -> list[tuple[float, list[Tree]]]:
        """For each constraint, its score and its rivals, the best of which takes its place.

        That may leave another constraint with nothing to do. It goes, and the rest start again.
        """
        ranked: dict[Constraint, tuple[float, list[Constraint]]] = {}
        while waiting := [at for at, each in enumerate(model.constraints) if each not in ranked]:
            score, rivals, swapped = self._ranked(model, waiting[0])
            ranked[rivals[0]] = score, rivals
            model = self.stepwise(swapped).improve().model()._replace(runners_up=model.runners_up)
            if len(model.constraints) < len(swapped.constraints):
                ranked.clear()
        return [(score, self._written(rivals)) for score, rivals in ranked.values()]

    def _ranked(self, model: Model, at: int) -> tuple[float, list[Constraint], Model]:
        """Among those that the data cannot tell apart, a familiar one is best."""
        own, rest, margin = model.constraints[at], model.without(at), SUGGESTING.indistinguishable
        base = self.stepwise(rest).fit()
        errors = Errors(self.contests, base.prediction, SETTINGS.errors, self.population.rng)
        bred = self.population.relatives([own, *model.runners_up], errors, self.objective)
        others = self.stepwise(model, [*self.familiar, *bred]).substitutes(at)
        fits = {
            each: self.stepwise(rest.plus(each, model.weights[at])).fit()
            for each in [own, *others[: SUGGESTING.tried]]
        }

        def rank(each: Constraint) -> tuple[bool, float, float]:
            excess = fits[each].cost - fits[own].cost - margin * (each in self.familiar)
            return fits[each].cost > base.cost, round(excess, 1), self.respelled.cost(each.genome)

        order = sorted(fits, key=rank)
        best = fits[order[0]]
        least = best.prediction.log_likelihood - margin
        return (
            base.cost - best.cost + self.objective.threshold,
            [each for each in order if fits[each].prediction.log_likelihood > least],
            best.model(),
        )

    def _written(self, rivals: list[Constraint]) -> list[Tree]:
        """A familiar tree stays whole, although these words might not need all its parts."""
        trees = [Tree.from_genome(each.genome, self.chart) for each in rivals]
        pairs = zip(rivals, trees, simplify_all(trees, self.evidence), strict=True)
        chosen = (whole if each in self.familiar else simple for each, whole, simple in pairs)
        plain = (Tree.from_genome(self.respelled(tree.genome), self.chart) for tree in chosen)
        return list(dict.fromkeys(plain))
