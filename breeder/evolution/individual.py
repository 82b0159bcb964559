"""A constraint as a DEAP individual."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from deap import base

from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.trees import genome as g
from phonology.trees.tree import Tree
from phonology.words import Word


class Fitness(base.Fitness):
    """The expected number of offspring."""

    weights = (1.0,)


class Habitat(NamedTuple):
    """What an experiment's individuals share: it gives them their marks and weights."""

    chart: Chart = IPA
    words: Sequence[Word] = ()
    zeta: float = 0.01

    def __deepcopy__(self, memo: dict[int, Any]) -> "Habitat":
        return self


class Individual(Tree):
    """A micro-constraint: a tree with a `fitness`.

    >>> from phonology import parse
    >>> individual = Individual(parse("*[-voice]]σ"))
    >>> individual.fitness.values = (1.25,)
    """

    habitat = Habitat()
    frozen = 0  # FROZEN_FORM, FROZEN_WEIGHT or both

    def __init__(self, tree: Any = None, **attributes: Any) -> None:
        super().__init__(tree, **attributes)
        self.chart = getattr(tree, "chart", IPA)
        self.fitness = Fitness()


def individuals(genomes: Iterable[g.Genome], habitat: Habitat) -> list[Individual]:
    """Individuals that unpack their graphs only if someone looks."""
    born = []
    for genome in genomes:
        if frozen := genome.item(g.FLAGS) & g.FROZEN:
            genome = genome.copy()
            genome[0, g.FLAGS] ^= frozen
        individual = Individual.from_genome(genome, habitat.chart)
        individual.habitat, individual.frozen, individual.fitness = habitat, frozen, Fitness()
        born.append(individual)
    return born


def genome_of(tree: Tree) -> g.Genome:
    """A tree's genome, with what is frozen about it if it is an individual."""
    genome = tree.genome
    if frozen := getattr(tree, "frozen", 0):
        genome = genome.copy()
        genome[0, g.FLAGS] |= frozen
    return genome
