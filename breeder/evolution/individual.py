"""A constraint as a DEAP individual."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import chain
from operator import mul
from typing import Any, NamedTuple, Self

import networkx as nx
from deap import base

from breeder.experiment.variation import Limits, Mutation
from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.trees import genome as g
from phonology.trees.tree import Tree
from phonology.words import Word

_FREEZES = {
    0: (),
    g.FROZEN_FORM: ("form",),
    g.FROZEN_WEIGHT: ("weight",),
    g.FROZEN: ("form", "weight"),
}
_PACKED_STATE = frozenset({"_packed", "_chart", "environment", "freeze", "fitness"})
_FITNESS_STATE = frozenset({"weights", "wvalues"})


class Fitness(base.Fitness):
    """Unless it is given other weights, it takes any number of values and maximises them all."""

    weights: tuple[float, ...] = (1.0,)

    @base.Fitness.values.setter
    def values(self, values: Sequence[float]) -> None:
        weights = self.weights
        if len(values) != len(weights):
            if not self.maximises_all:
                raise ValueError(f"{len(values)} values cannot have the weights {weights}.")
            weights = self.weights = (1.0,) * len(values)
        is_single = len(weights) == 1  # and then `map` would take most of the time
        self.wvalues = (values[0] * weights[0],) if is_single else tuple(map(mul, values, weights))

    @property
    def maximises_all(self) -> bool:
        return self.weights.count(1.0) == len(self.weights)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        twin.weights, twin.wvalues = self.weights, self.wvalues
        return twin


class Environment(NamedTuple):
    """What an experiment's individuals share."""

    chart: Chart = IPA
    words: Sequence[Word] = ()  # on which macro-constraints are told apart
    zeta: float = 0.01
    limits: Limits = Limits()  # for a `mate` or `mutate` that is given none
    weights: tuple[float, ...] = Fitness.weights
    rates: Mutation = Mutation()  # for a `mutate` that is given none

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Individual(Tree):
    """A micro-constraint: a tree with a `fitness`. It can be the base of a `deap.creator` class.

    Parameters
    ----------
    tree
        A tree or networkx graph to copy. An individual passes on its `environment`.
    **attributes
        Attributes of the graph, as in networkx.

    Examples
    --------
    >>> from phonology import parse
    >>> individual = Individual(parse("*[-voice]]σ"))
    >>> individual.fitness.values = (1.25,)
    """

    environment = Environment()
    freeze: tuple[str, ...] = ()  # "form", "weight" or both, as for a starting constraint

    def __init__(self, tree: Any = None, **attributes: Any) -> None:
        if isinstance(tree, Tree) and tree._packed is not None and not attributes:
            self._packed = tree._packed
        else:
            super().__init__(tree, **attributes)
        if isinstance(tree, Tree):
            self.chart = tree.chart
        if isinstance(tree, Individual):
            self.environment, self.freeze = tree.environment, tree.freeze
        if "fitness" not in vars(self):  # creator's classes have set theirs already
            self.fitness = Fitness()
            self.fitness.weights = self.environment.weights

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        if not vars(self).keys() <= _PACKED_STATE:
            return super().__deepcopy__(memo)
        twin = memo[id(self)] = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, fitness=self.fitness.__deepcopy__(memo))
        return twin


def individuals(
    genomes: Iterable[g.Genome], environment: Environment, may_be_frozen: bool = True
) -> list[Individual]:
    """Individuals that unpack their graphs only if someone looks."""
    new, chart, weights = Individual.from_genome, environment.chart, environment.weights
    born = [new(genome, chart) for genome in genomes]
    for individual in born:
        fitness = individual.fitness = object.__new__(Fitness)
        individual.environment, fitness.weights = environment, weights
        if may_be_frozen and (frozen := g.frozen_flags(individual.genome)):
            individual.genome = g.with_frozen_flags(individual.genome, 0)
            individual.freeze = _FREEZES[frozen]
    return born


def as_individual(tree: Tree, environment: Environment) -> Any:
    """A copy of a tree that belongs to an experiment, and has a fitness."""
    twin: Any = tree.copy() if nx.is_frozen(tree) else deepcopy(tree)
    if not hasattr(twin, "fitness"):
        if type(twin) is Tree:
            twin.__class__ = Individual
        twin.fitness = Fitness()
    if type(twin.fitness) is Fitness and twin.fitness.maximises_all:
        twin.fitness.weights, twin.fitness.wvalues = environment.weights, ()
    twin.environment = environment
    return twin


def genome_of(tree: Tree) -> g.Genome:
    """A tree's genome, with what is frozen about it if it is an individual."""
    freeze = getattr(tree, "freeze", ())
    return g.with_frozen_flags(tree.genome, frozen_flags(freeze)) if freeze else tree.genome


def frozen_flags(freeze: Sequence[str]) -> int:
    form = g.FROZEN_FORM if "form" in freeze else 0
    return form | g.FROZEN_WEIGHT if "weight" in freeze else form


def are_plain(trees: Sequence[Any], environment: Environment) -> bool:
    """Whether `individuals` could make them again: nothing about them is a user's own."""
    fitnesses = [tree.fitness for tree in trees]
    if not {*map(type, trees), *map(type, fitnesses)} <= {Individual, Fitness}:
        return False
    unusual = (each.weights for each in fitnesses if each.weights != environment.weights)
    if any(set(weights) != {1.0} and tuple(weights) != environment.weights for weights in unusual):
        return False
    return _FITNESS_STATE.issuperset(chain.from_iterable(map(vars, fitnesses))) and all(
        tree.own_attributes().keys() <= _PACKED_STATE and not tree.is_annotated
        for tree in trees
        if not _PACKED_STATE.issuperset(vars(tree))
    )
