"""Breeding the constraints that predict lexical choices, on `stem → stem with exponent`."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil, sqrt

import numpy as np
from scipy import sparse

from breeder.maxent.tableaux import Groups
from breeder.search.alternations.choices import Choice, Choices, Item
from breeder.search.alternations.settings import CHOICE_SIGMA2, CONTESTS, ProblemSettings
from breeder.search.alternations.sounds import Sounds, unstressed
from breeder.search.contests import Contests, Fixed
from breeder.search.loop import search
from breeder.search.model import Constraint, Model, Objective
from breeder.search.population import Population
from breeder.search.stepwise import Stepwise
from phonology.matching.corpus import Corpus


def bred_preferences(
    choices: Choices,
    objective: Objective,
    offered: Sequence[Constraint],
    rounds: int,
    settings: ProblemSettings,
    rng: np.random.Generator,
) -> tuple[list[Constraint], float]:
    """Give some choices their grammar and weights. Returns its constraints, and their cost."""
    made = [
        ((stem, cell), rivals[exponent].sounds)
        for cell in choices.contested
        for stem, exponent in choices.taken[cell]
        if exponent in (rivals := choices.rivals(stem, cell)) and len(rivals) > 1
    ]
    if not made:
        return [], 0.0
    choices.weights = {}  # they are fitted afresh
    made = [made[at] for at in np.sort(rng.permutation(len(made))[:CONTESTS])]
    common = [c for c in choices.fitting if 1 < choices.counts[c] < len(choices.taken[c[0]])]
    corpus, inventory = choices.corpus([item for item, _ in made])
    contests = _contests(choices, made, corpus, common)
    model = Stepwise(contests, objective, Model.of(objective), offered).improve().model()
    if rounds:
        examples = [
            attached.word()._replace(source=unstressed(stem), origins=attached.origins)
            for (stem, cell), _ in made[:: ceil(sqrt(len(made)))]
            for attached in choices.rivals(stem, cell).values()
        ]
        population = Population(inventory, examples, settings, int(rng.integers(1 << 31)))
        patience = ceil(sqrt(len(made)) / 10)  # the more words, the more there is to find
        costs = [model.cost]
        for model in search(contests, objective, population, rounds, model):  # noqa: B020
            costs.append(model.cost)
            if len(costs) > patience and costs[-1 - patience] - model.cost < objective.price:
                break
    fit = Stepwise(contests, objective, model).fit()
    model = fit.model()
    choices.grammar = model.grammar(choices.chart).heaviest_first()
    choices.weights = dict(zip(common, model.fixed_weights.tolist(), strict=True))
    return model.constraints, model.cost + fit.prediction.log_likelihood


def _contests(
    choices: Choices, made: Sequence[tuple[Item, Sounds]], corpus: Corpus, common: Sequence[Choice]
) -> Contests:
    """Exponents that give a stem the same form are the parses of one output."""
    column = {choice: at for at, choice in enumerate(common)}
    counts, row = list[float](), 0
    outputs, parses = list[int](), list[int]()  # the sizes of the groups
    rows, columns = list[int](), list[int]()  # where a candidate has a common marking
    for (stem, cell), taken in made:
        rivals = choices.rivals(stem, cell)
        sizes = {sounds: len([*own]) for sounds, own in groupby(a.sounds for a in rivals.values())}
        counts += [float(sounds == taken) for sounds in sizes]
        outputs.append(len(sizes))
        parses += sizes.values()
        for exponent in rivals:
            own = [column[cell, marking] for marking in exponent if (cell, marking) in column]
            rows += [row] * len(own)
            columns += own
            row += 1
    marks = sparse.csr_array((-np.ones(len(rows)), (rows, columns)), (row, len(common)))
    return Contests(
        corpus,
        np.array(counts),
        Groups(np.array(outputs)),
        Groups(np.array(parses)),
        choices.levels([item for item, _ in made]),
        Fixed(marks, 0.0, CHOICE_SIGMA2, True) if common else None,
    )
