"""A toolbox applied to whole populations, which stay packed while nobody could tell.

Each step means what the toolbox's entry does to real individuals, as it is registered at that
moment. A kernel stands in only for an undecorated function that it is known to equal.
"""

import random
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from inspect import isfunction
from itertools import chain
from operator import is_
from typing import Any

import numpy as np
from deap import base, tools

from breeder.evolution import operators, selection
from breeder.evolution.breeding import Births, breed, empty_births
from breeder.evolution.genotypes import Members
from breeder.evolution.individual import (
    Environment,
    Fitness,
    are_plain,
    genome_of,
    individuals,
)
from breeder.evolution.pool import Pool, Reals
from breeder.evolution.rng import Rng, uniforms
from phonology.collector import collector_paused
from phonology.errors import InputError
from phonology.trees import genome as g
from phonology.trees.tree import Tree

Operator = Callable[..., Any]

# Each function's compiled equal, and the keywords that this takes.
_SCHEMES: dict[Any, tuple[Operator, set[str]]] = {
    operators.select_winnow: (selection.winnow, set()),
    operators.select_best: (selection.best_share, {"share"}),
    tools.selRoulette: (selection.roulette, set()),
    tools.selStochasticUniversalSampling: (selection.universal, set()),
    tools.selTournament: (selection.tournament, {"tournsize"}),
    tools.selBest: (selection.best, set()),
    tools.selRandom: (selection.at_random, set()),
    tools.selLexicase: (selection.lexicase, set()),
}
_NONE: tuple[None, set[str]] = None, set()
_PROPORTIONAL = (operators.select_winnow, tools.selRoulette, tools.selStochasticUniversalSampling)
_PARTNERS = {
    operators.fitter_partners: selection.fitter_partners,
    operators.random_partners: selection.random_partners,
}
_COMPARISONS = ("__lt__", "__le__", "__gt__", "__ge__", "__eq__")
_GENERATORS = threading.RLock()  # All threads share `random`, so their runs take turns with it.


@dataclass(slots=True)
class PackedPopulation:
    """Numbers in a pool, with the members' fitness if it is known."""

    members: Members
    fitness: Reals | None = None  # weighted values: a row a member, a column an objective
    individuals: list[Any] | None = None  # only if some have a class or attributes of a user's

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, places: Members) -> "PackedPopulation":
        return PackedPopulation(
            self.members.take(places),
            None if self.fitness is None else self.fitness.take(places, axis=0),
            self.individuals and [self.individuals[at] for at in places.tolist()],
        )


def function_of(entry: Any) -> tuple[Any, dict[str, Any]]:
    """The function that a toolbox's entry calls, and the keywords that are fixed for it."""
    if type(entry) is not partial or entry.args:
        return entry, {}
    if type(entry.func) is not partial:
        return entry.func, entry.keywords
    function, keywords = function_of(entry.func)
    return function, keywords | entry.keywords


def undecorated(entry: Any) -> Any:
    """The function under an entry's decorators, as far as they let it be seen."""
    while hasattr(entry, "__wrapped__") or isinstance(entry, partial):
        entry = entry.__wrapped__ if hasattr(entry, "__wrapped__") else entry.func
    return entry


def wants_cases(toolbox: base.Toolbox) -> bool:
    """Whether `select` is a kind of lexicase, going by its name."""
    return "lexicase" in getattr(undecorated(toolbox.select), "__name__", "").lower()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Decide what a user's code draws, and leave their generators as they were."""
    with _GENERATORS:
        theirs, numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
        random.seed(seed)
        np.random.seed((seed ^ seed >> 21) % 2**32)  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(theirs)
            np.random.set_state(numpys)  # noqa: NPY002


class PackedToolbox:
    """Evaluation, selection, variation and migration, for the populations of one pool."""

    def __init__(self, toolbox: base.Toolbox, pool: Pool, rng: Rng) -> None:
        self.toolbox, self.pool, self.rng = toolbox, pool, rng
        self.environment = toolbox.environment
        self.compiled: dict[str, bool] = {}  # for each entry, whether its last use was compiled
        self.evaluations = 0
        self._copied: tuple[object, dict[int, g.Genome]] = None, {}
        self._ruled: tuple[Any, Any] = None, None  # what `_rules` last saw, and its answer

    @collector_paused()
    def pack(self, trees: Sequence[Any]) -> PackedPopulation:
        """Individuals as a population. It has a fitness if they all have."""
        distinct = list({id(tree): tree for tree in trees}.values())
        chart = self.environment.chart
        if any(tree.chart is not chart and tree.chart != chart for tree in distinct):
            raise InputError("The population is not built on the experiment's feature chart.")
        once = self._with(self.pool.add([genome_of(tree) for tree in distinct]), distinct)
        if len(distinct) == len(trees):
            return once
        place = {id(tree): at for at, tree in enumerate(distinct)}
        return once[np.array([place[id(tree)] for tree in trees])]

    def _with(self, members: Members, trees: list[Any]) -> PackedPopulation:
        fitnesses = [tree.fitness for tree in trees]
        if len({tuple(fitness.weights) for fitness in fitnesses if fitness.wvalues}) > 1:
            raise InputError("The individuals' fitnesses do not all have the same weights.")
        values, fitness = [fitness.wvalues for fitness in fitnesses], None
        if trees and all(values):
            fitness = np.fromiter(chain.from_iterable(values), float).reshape(len(trees), -1)
            if np.isnan(fitness).any():
                raise InputError("A fitness is NaN, which cannot be ranked.")
        return PackedPopulation(
            members, fitness, None if are_plain(trees, self.environment) else trees
        )

    @collector_paused()
    def unpack(self, population: PackedPopulation) -> list[Any]:
        """A population as individuals."""
        if population.individuals:
            return list(population.individuals)
        numbers = population.members.tolist()
        genomes = self.genomes(set(numbers))
        trees = individuals(
            map(genomes.__getitem__, numbers), self.environment, self.pool.has_frozen
        )
        if population.fitness is not None:
            weights, columns = self.weights(population), population.fitness.T.tolist()
            for tree, values in zip(trees, zip(*columns, strict=True), strict=True):
                tree.fitness.weights, tree.fitness.wvalues = weights, values
        return trees

    def genomes(self, numbers: Iterable[int]) -> dict[int, g.Genome]:
        """Some of the pool's genomes. Those of the last call are not copied out again."""
        store, (numbering, known) = self.pool.genotypes, self._copied
        known = known if numbering is store.numbering else {}
        found = {n: known[n] if n in known else store[n] for n in numbers}
        self._copied = store.numbering, found
        return found

    def join(self, *parts: PackedPopulation) -> PackedPopulation:
        """Populations end to end."""
        full = [part for part in parts if len(part.members)]
        if len(full) < 2:
            return (full or parts)[0]
        known = [part.fitness for part in full if part.fitness is not None]
        carried = any(part.individuals for part in full)
        return PackedPopulation(
            np.concatenate([part.members for part in full]),
            np.concatenate(known) if len(known) == len(full) else None,
            [tree for part in full for tree in self.unpack(part)] if carried else None,
        )

    def weights(self, population: PackedPopulation) -> tuple[float, ...]:
        """The weights of an evaluated population's objectives."""
        assert population.fitness is not None
        if population.individuals:
            return tuple(population.individuals[0].fitness.weights)
        weights, count = self.environment.weights, population.fitness.shape[1]
        return weights if len(weights) == count else (1.0,) * count

    def evaluate(self, population: PackedPopulation, seed: int) -> PackedPopulation:
        """The population with its fitness. `seed` is for whatever a user's function draws."""
        toolbox, members = self.toolbox, population.members
        function, keywords = function_of(toolbox.evaluate)
        is_ours = function == toolbox.evaluator.evaluate and keywords.keys() <= {"cases"}
        self.evaluations += len(members)
        compiled = is_ours and function_of(toolbox.map)[0] is map and toolbox.compiled
        self.compiled["evaluate"] = compiled
        if compiled:
            fitness = toolbox.evaluator.fitness(self.pool, members, **keywords)
            if not population.individuals and self.environment.weights == Fitness.weights:
                return PackedPopulation(members, fitness)
            trees, results = self.unpack(population), map(tuple, fitness.tolist())
            _set_fitness(trees, results)
            return self._with(members, trees)
        trees = self.unpack(population)
        genomes = [tree.genome for tree in trees]
        with seeded(seed):
            _set_fitness(trees, toolbox.map(toolbox.evaluate, trees))
        with collector_paused():
            is_repaired = not all(map(is_, genomes, [tree.genome for tree in trees]))
            evaluated = self.pack(trees) if is_repaired else self._with(members, trees)
            del trees  # before the collector can spend time on them
        return evaluated

    def select(
        self, population: PackedPopulation, k: int, entry: str = "select"
    ) -> PackedPopulation:
        """Those that a selection scheme chooses from an evaluated population."""
        if not len(population.members):
            return population
        scheme, fitness = getattr(self.toolbox, entry), population.fitness
        function, keywords = function_of(scheme)
        assert fitness is not None
        equal, known = _SCHEMES.get(function, _NONE) if isfunction(function) else _NONE
        has_equal = keywords.keys() <= known and _compares_as_usual(population)
        if (function if equal else undecorated(scheme)) in _PROPORTIONAL:
            has_equal &= fitness.shape[1] == 1
            fitness = self.offspring_numbers(population)
        elif equal and function is not tools.selLexicase:
            fitness = selection.ranks(fitness)
        self.compiled[entry] = compiled = has_equal and bool(equal) and self.toolbox.compiled
        if compiled and equal:
            return population[equal(fitness, k, self.rng, **keywords)]
        return self._select_individuals(population, () if "k" in keywords else (k,), entry)

    @collector_paused()
    def _select_individuals(
        self, population: PackedPopulation, k: Any, entry: str
    ) -> PackedPopulation:
        trees = self.unpack(population)
        with self._seeded():
            chosen = _selected(getattr(self.toolbox, entry), trees, k)
        packed = self._chosen(chosen, entry)
        if packed.individuals:  # the scheme may have put attributes on parents that live on
            population.individuals = trees
        return packed

    def offspring_numbers(self, population: PackedPopulation) -> Reals:
        """The first objective, if it can stand for expected numbers of offspring."""
        assert population.fitness is not None
        first = _first_objective(population.fitness)
        return operators.checked_fitness(first, self.weights(population)[0])

    def partners(self, breeders: PackedPopulation) -> PackedPopulation:
        """A partner for each breeder."""
        if not len(breeders.members):
            return breeders
        choose = getattr(self.toolbox, "partner", operators.fitter_partners)
        function, keywords = function_of(choose)
        has_equal = isfunction(function) and function in _PARTNERS and not keywords
        self.compiled["partner"] = compiled = has_equal and self.toolbox.compiled
        if compiled and breeders.fitness is not None:
            return breeders[_PARTNERS[function](_first_objective(breeders.fitness), self.rng)]
        trees = self.unpack(breeders)
        with self._seeded():
            chosen = _checked(choose(trees), "partner", len(trees))
        return self._chosen(chosen, "partner")

    def vary(
        self, breeders: PackedPopulation, retries: int, record: bool = False
    ) -> tuple[PackedPopulation, Births]:
        """An offspring of each breeder. With `record`, the births show how each was mutated."""
        toolbox, partners, rules = self.toolbox, self.partners(breeders), self._rules()
        for entry in ("mate", "mutate"):
            if hasattr(toolbox, entry):
                self.compiled[entry] = rules is not None
        if rules is None:
            with self._seeded(), operators.retried(self.environment.limits):
                offspring = self.pack(self._vary_individuals(breeders, partners, retries))
            members = offspring.members
            births = empty_births(breeders.members, partners.members)
            births = births._replace(offspring=members, mutations=members[:0])
        else:
            offspring, births = self._vary_packed(breeders, partners, rules, retries, record)
        if not hasattr(toolbox, "mate"):
            births = births._replace(fathers=births.mothers)
        return offspring, births

    def _vary_packed(
        self,
        breeders: PackedPopulation,
        partners: PackedPopulation,
        rules: Any,
        retries: int,
        record: bool,
    ) -> tuple[PackedPopulation, Births]:
        pool, count = self.pool, len(breeders.members)
        largest = max(rules["max_rows"].item(), pool.largest)
        births = empty_births(breeders.members, partners.members, largest if record else 0)
        pool.reserve(count, largest * count)
        store = pool.genotypes.store
        breed(births, store, pool.scores, pool.corpus, rules, retries, largest, self.rng)
        offspring = PackedPopulation(births.offspring)
        if breeders.individuals:
            offspring.individuals = [deepcopy(mother) for mother in breeders.individuals]
            for at in np.flatnonzero(births.offspring != births.mothers).tolist():
                genome = pool.genotypes[births.offspring[at]]
                offspring.individuals[at].genome = g.with_frozen_flags(genome, 0)
            for child in offspring.individuals:
                del child.fitness.values
        return offspring, births

    def _vary_individuals(
        self, breeders: PackedPopulation, partners: PackedPopulation, retries: int
    ) -> list[Any]:
        """Breed each pair until an offspring is viable, or accept the last (section 8)."""
        toolbox, offspring = self.toolbox, []
        clone = _clone if function_of(toolbox.clone)[0] is deepcopy else toolbox.clone
        mate, mutate = getattr(toolbox, "mate", None), getattr(toolbox, "mutate", None)
        breeds_true = self.pool.scores.traits[breeders.members] & g.FROZEN_FORM != 0
        viable: dict[bytes, bool] = {}
        pairs = zip(self.unpack(breeders), self.unpack(partners), breeds_true.tolist(), strict=True)
        for mother, father, is_frozen in pairs:
            for _ in range(retries + 1):
                child = clone(mother)
                if is_frozen:
                    break
                if mate:
                    child = _child(_checked(mate(child, clone(father)), "mate", 2)[0], mother)
                if mutate:
                    child = _child(_checked(mutate(child), "mutate", 1)[0], mother)
                genome = child.genome
                if (key := genome.tobytes()) not in viable:
                    viable[key] = self.pool.is_viable(genome)
                if viable[key]:
                    break
            if not is_frozen and not child.is_annotated:
                child.genome = genome  # packed again, it is quick to clone and to score
            child.environment, child.freeze = self.environment, getattr(mother, "freeze", ())
            del child.fitness.values
            offspring.append(child)
        return offspring

    def migrate(self, islands: list[PackedPopulation]) -> list[PackedPopulation]:
        """Evaluated islands after an exchange, which DEAP's convention makes in place."""
        demes = [self.unpack(island) for island in islands]
        self.compiled["migrate"] = False
        with self._seeded():
            self.toolbox.migrate(demes)
        return [self.pack(_checked(deme, "migrate")) for deme in demes]

    def _rules(self) -> Any:
        """The kernel's rates and limits, if it does what clone, mate and mutate do."""
        toolbox = self.toolbox
        if not toolbox.compiled:
            return None
        entries = (
            function_of(toolbox.clone),
            function_of(getattr(toolbox, "mate", _NO_MATING)),
            function_of(getattr(toolbox, "mutate", _NO_MUTATION)),
        )
        if entries != self._ruled[0]:
            if [function for function, _ in entries] != _BUILT_IN:
                return None
            seen = tuple((function, dict(keywords)) for function, keywords in entries)
            self._ruled = seen, _rules_of(seen[1][1], seen[2][1], self.environment)
        return self._ruled[1]

    def _seeded(self) -> Any:
        return seeded(int(uniforms(self.rng, 1)[0] * 2**53))

    def _chosen(self, result: Any, entry: str) -> PackedPopulation:
        chosen = _checked(result, entry)
        if not all(hasattr(tree, "fitness") for tree in chosen):
            raise InputError(f"{entry} must return individuals, which have a fitness.")
        packed = self.pack(chosen)
        if chosen and packed.fitness is None and entry == "select":
            # Newcomers, such as random immigrants, need a fitness to be given partners.
            packed = self.evaluate(packed, int(self.rng[0]))
        return packed


_BUILT_IN = [deepcopy, operators.mate, operators.mutate]
_NO_MATING = partial(operators.mate, rate=0.0)
_NO_MUTATION = partial(operators.mutate, rates=operators.NO_RATES)


def _selected(scheme: Operator, trees: list[Any], k: tuple[int, ...]) -> Any:
    """A scheme's choice. NSGA-II's tournament needs crowding distances, and chooses in fours."""
    if k and undecorated(scheme) is tools.selTournamentDCD:
        if len(trees) < 4:
            raise InputError("selTournamentDCD needs a population of 4 or more.")
        tools.selNSGA2(trees, len(trees))  # The distances from the last trial are out of date.
        most = len(trees) - len(trees) % 4
        return [tree for _ in range(0, k[0], most) for tree in scheme(trees, most)][: k[0]]
    try:
        return scheme(trees, *k)
    except AttributeError as error:
        if error.name != "crowding_dist":
            raise
    tools.selNSGA2(trees, len(trees))
    return scheme(trees, *k)


def _rules_of(mating: dict[str, Any], mutation: dict[str, Any], environment: Environment) -> Any:
    """The kernel has one size limit, and one list of restrictions for the test of viability."""
    if not (mating.keys() <= {"rate", "limits"} and mutation.keys() <= {"rates", "limits"}):
        return None
    rate, rates = mating.get("rate", 1.0), mutation.get("rates") or environment.rates
    limits, others = (given.get("limits") or environment.limits for given in (mutation, mating))
    restrictions = {each.restrictions for each in (limits, others, environment.limits)}
    if len(restrictions) > 1 or (rate and others.nodes != limits.nodes):
        return None
    return operators.rules_for(environment.chart, rates, limits, rate)


def _first_objective(fitness: Reals) -> Reals:
    return fitness.ravel() if fitness.shape[1] == 1 else fitness[:, 0].copy()


def _clone(tree: Tree) -> Any:
    return tree.__deepcopy__({})


def _child(result: Tree, mother: Tree) -> Any:
    """An operator may return a bare tree, which then takes the rest from its mother."""
    if hasattr(result, "fitness"):
        return result
    child = _clone(mother)
    child.genome = result.genome
    return child


def _compares_as_usual(population: PackedPopulation) -> bool:
    if not population.individuals:
        return True
    kinds = {type(tree.fitness) for tree in population.individuals}
    return all(getattr(k, c) is getattr(base.Fitness, c) for k in kinds for c in _COMPARISONS)


def _set_fitness(trees: list[Any], results: Any) -> None:
    for tree, values in zip(trees, results, strict=True):
        try:
            tree.fitness.values = values
        except (AssertionError, LookupError, TypeError, ValueError):
            raise InputError(
                "evaluate must return a tuple with a number for each of the fitness's weights, "
                f"{tree.fitness.weights}, not {values!r}."
            ) from None


def _checked(result: Any, entry: str, count: int | None = None) -> Any:
    """What an operator returned, if it kept DEAP's convention."""
    if isinstance(result, list | tuple) and count in (None, len(result)):
        for tree in result:
            if not isinstance(tree, Tree):
                break
        else:
            return result
    expected = {"mutate": "(individual,)", "mate": "two individuals", "partner": "one a breeder"}
    wanted = expected.get(entry, "a list of individuals")
    raise InputError(f"{entry} must return {wanted}, not {type(result).__name__}.")
