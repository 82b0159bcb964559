"""A toolbox's operators, made to work on a whole packed population a call.

Our own operators, and the selection schemes of DEAP's that we have equals for, are recognised by
identity and run compiled. Anything else, a decorated operator included, is given individuals.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from deap import base, tools

from breeder.evolution import operators, selection
from breeder.evolution.breeding import FAILED, Litter, breed, retry
from breeder.evolution.genotypes import Members
from breeder.evolution.individual import Fitness, Habitat, Individual, genome_of, individuals
from breeder.evolution.pool import Pool, Reals
from breeder.evolution.rng import Rng, uniforms
from breeder.experiment.settings import Settings
from phonology.errors import InputError
from phonology.trees import genome as g
from phonology.trees.tree import Tree

Cases = Callable[[Members], Members]  # the members' scores on each recent error

_PROPORTIONAL: dict[Any, Any] = {
    tools.selRoulette: selection.roulette,
    tools.selStochasticUniversalSampling: selection.universal,
}
_BY_RANK: dict[Any, Any] = {
    tools.selTournament: selection.tournament,
    tools.selRandom: selection.at_random,
}


def is_registered(operator: Any, function: Any, *keywords: str) -> bool:
    """Whether a toolbox's entry is that very function, with at most those arguments fixed."""
    return (
        isinstance(operator, partial)
        and operator.func == function
        and not operator.args
        and operator.keywords.keys() <= set(keywords)
    )


@contextmanager
def seeded(rng: Rng) -> Iterator[None]:
    """Let the run's seed decide what a user's operator draws, and leave their state as it was."""
    theirs, numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
    seed = int(uniforms(rng, 1)[0] * 2**53)
    random.seed(seed)
    np.random.seed(seed >> 21)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(theirs)
        np.random.set_state(numpys)  # noqa: NPY002


class _Seen(NamedTuple):
    """What one generation's attempts have met already."""

    parents: dict[int, g.Genome]
    viable: dict[bytes, bool]
    numbers: dict[bytes, int]


class Lifted:
    """`select` and `vary` on packed populations, as a toolbox defines them."""

    def __init__(
        self, toolbox: base.Toolbox, settings: Settings, pool: Pool, habitat: Habitat, rng: Rng
    ) -> None:
        self.toolbox, self.settings, self.pool = toolbox, settings, pool
        self.habitat, self.rng = habitat, rng
        self.is_winnow = is_registered(toolbox.select, operators.select_winnow)
        self.mate, self.mutate = getattr(toolbox, "mate", None), getattr(toolbox, "mutate", None)
        self.rules = None
        if (self.mate is None or is_registered(self.mate, operators.mate, "rate", "limits")) and (
            self.mutate is None or is_registered(self.mutate, operators.mutate, "rates", "limits")
        ):
            given = getattr(self.mate, "keywords", {}) | getattr(self.mutate, "keywords", {})
            rates = given.get("rates", operators.PAPER_RATES) if self.mutate else operators.NO_RATES
            limits = given.get("limits", toolbox.limits)
            mating = given.get("rate", 1.0) if self.mate else 0.0
            self.rules = operators.rules_for(habitat.chart, rates, limits, mating)
            self.max_rows = int(self.rules["max_rows"][0])

    def unpack(self, members: Members, fitness: Reals | None = None) -> list[Individual]:
        """Individuals for a user's code."""
        genomes = {number: self.pool.genotypes[number] for number in set(members.tolist())}
        born = individuals(map(genomes.__getitem__, members.tolist()), self.habitat)
        for individual, value in zip(
            born, () if fitness is None else fitness.tolist(), strict=False
        ):
            individual.fitness.wvalues = (value,)
        return born

    def select(
        self, members: Members, fitness: Reals, k: int, cases: Cases
    ) -> tuple[Members, Reals]:
        """The breeders and their fitness. Winnow alone decides for itself how many there are."""
        scheme, rng = self.toolbox.select, self.rng
        function, given = getattr(scheme, "func", scheme), getattr(scheme, "keywords", {})
        if self.is_winnow:
            chosen = selection.winnow(fitness * min(1, k / max(fitness.sum(), 1)), rng)
        elif not is_registered(scheme, function, "tournsize"):
            return self._select_individuals(members, fitness, k, cases)
        elif function in _PROPORTIONAL:
            chosen = _PROPORTIONAL[function](operators.checked_fitness(fitness), k, rng)
        elif function in _BY_RANK:
            chosen = _BY_RANK[function](fitness, k, rng, **given)
        elif function is tools.selBest:
            # The best k of k would be everybody, so a share of them fill the k places.
            kept = max(1, round(self.settings.best_share * len(members)))
            chosen = np.resize(selection.best(fitness, kept, rng), k)
        elif function is tools.selLexicase:
            chosen = selection.lexicase(cases(members), k, rng)
        else:
            return self._select_individuals(members, fitness, k, cases)
        return members[chosen], fitness[chosen]

    def _select_individuals(
        self, members: Members, fitness: Reals, k: int, cases: Cases
    ) -> tuple[Members, Reals]:
        scheme, population = self.toolbox.select, self.unpack(members, fitness)
        if "lexicase" in getattr(scheme, "__name__", "").lower():
            scores = cases(members).astype(float)
            by_case = type("CaseFitness", (Fitness,), {"weights": (1.0,) * scores.shape[1]})
            for individual, row in zip(population, scores.tolist(), strict=True):
                individual.fitness = by_case(row)
        for individual, value in zip(population, fitness.tolist(), strict=True):
            individual.rank = value  # survives cloning, and decides who may partner whom
        with seeded(self.rng):
            has_k = "k" in getattr(scheme, "keywords", {})
            chosen = _trees(scheme(population) if has_k else scheme(population, k), "select")
        ranks = [getattr(individual, "rank", -np.inf) for individual in chosen]
        return self.pool.add([genome_of(tree) for tree in chosen]), np.array(ranks, float)

    def vary(self, litter: Litter) -> None:
        """Fill in the litter's offspring."""
        pool, retries = self.pool, self.settings.retries
        if self.rules is None:
            with seeded(self.rng):
                retry.py_func(self._attempt, _Seen({}, {}, {}), litter, pool.scores.traits, retries)
            return
        largest = max(self.max_rows, pool.largest)
        pool.reserve(len(litter.mothers), largest * len(litter.mothers))
        store = pool.genotypes.store
        breed(litter, store, pool.scores, pool.corpus, self.rules, retries, largest, self.rng)

    def _attempt(
        self, seen: _Seen, _: Litter, birth: int, mother: int, father: int, left: int
    ) -> tuple[int, int]:
        for parent in (mother, father):
            if parent not in seen.parents:
                seen.parents[parent] = self.pool.genotypes[parent]
        child, partner = individuals((seen.parents[mother], seen.parents[father]), self.habitat)
        frozen = child.frozen
        if self.mate:
            child = _trees(self.mate(child, partner), "mate", 2)[0]
        if self.mutate:
            child = _trees(self.mutate(child), "mutate", 1)[0]
        child.frozen = frozen
        genome = genome_of(child)
        key = genome.tobytes()
        if key not in seen.viable:
            seen.viable[key] = self.pool.is_viable(genome)
        if left > 1 and not seen.viable[key]:
            return FAILED, 1
        if key not in seen.numbers:
            seen.numbers[key] = int(self.pool.add([genome])[0])
        return seen.numbers[key], 1


def _trees(result: Any, operator: str, count: int | None = None) -> list[Any]:
    """What an operator returned, if it kept DEAP's convention."""
    trees = list(result) if isinstance(result, list | tuple) else [None]
    if count not in (None, len(trees)) or not all(isinstance(tree, Tree) for tree in trees):
        expected = {None: "a list of individuals", 1: "(individual,)", 2: "two individuals"}[count]
        raise InputError(f"{operator} must return {expected}, not {type(result).__name__}.")
    return trees
