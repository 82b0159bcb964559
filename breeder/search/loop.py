"""The search: breed a short weighted grammar for any contests.

It minimises, over sets of trees and their weights w ≥ 0 (see `Objective`),

    -Σ count · ln P(output)  +  Σ (w - μ)² / 2σ²  +  price · Σ size

The paper's breeder is a theory of learning. This is a tool for analysts, with the same operators.
"""

from collections.abc import Iterator

from breeder.search.contests import ContestMaker
from breeder.search.errors import Errors
from breeder.search.model import Model, Objective
from breeder.search.population import Population
from breeder.search.stepwise import Stepwise


def search(
    gen: ContestMaker,
    objective: Objective,
    population: Population,
    rounds: int,
    model: Model | None = None,
) -> Iterator[Model]:
    """Yield a better model after each round.

    Parameters
    ----------
    gen : ContestMaker
        Makes each round's contests. Contests that are given are their own Gen.
    objective : Objective
        The price of a tree, the priors, and any trees that are given.
    population : Population
        Breeds the candidates with its toolbox, and holds the state of the random numbers.
    rounds : int
        Each has three generations.
    model : Model, optional
        From an earlier search with the same given trees, to carry on from.

    >>> from breeder.search.contests import Contests
    >>> from breeder.search.settings import SearchSettings
    >>> from phonology import IPA, read_word
    >>> from phonology.matching.corpus import Inventory
    >>> pairs = [("pa", "ba"), ("at", "ad"), ("ika", "iga"), ("si", "zi")]
    >>> contests = Contests.of([{read_word(a): 50, read_word(b): 0} for a, b in pairs], IPA)
    >>> settings = SearchSettings(offspring=500, immigrants=500)
    >>> population = Population(Inventory("pbtdkɡszai", IPA), [read_word("pa")], settings, seed=1)
    >>> *_, model = search(contests, Objective(price=3, sigma2=10), population, 2)
    >>> model.grammar(IPA).marks(["sapi", "zapi", "zabi"]).tolist()
    [[0, 1, 2]]
    """
    model = model or Model.of(objective)
    for done in range(1, rounds + 1):
        contests = gen(model.grammar(population.chart), done / rounds)
        prediction = Stepwise(contests, objective, model).prediction
        errors = Errors(contests, prediction, population.settings.errors, population.rng)
        candidates = population.candidates(model, errors, objective)
        model = Stepwise(contests, objective, model, candidates).improve().model()
        yield model
