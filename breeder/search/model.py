"""What the search holds: constraints with their descent, and a model that weighs them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from breeder.maxent.tableaux import Floats
from phonology.features.chart import Chart
from phonology.grammar import Grammar
from phonology.trees.genome import Genome
from phonology.trees.tree import Tree

USUAL_SIZE = 7.0


@dataclass(frozen=True, eq=False)
class Constraint:
    """A packed tree and where it came from. One without parents is random, or was given."""

    genome: Genome
    size: float
    generation: int = 0
    parents: tuple["Constraint", ...] = field(default=(), repr=False)
    mutations: int = -1  # as `mutation.kinds_in` reads them; -1 if nobody could see them
    unmutated: Genome | None = None  # if it came of a mating


class Given(NamedTuple):
    """A tree that stays in the grammar at no price, with a Gaussian prior on its weight."""

    tree: Tree
    mu: float = 0.0
    sigma2: float = 100.0


@dataclass(frozen=True)
class Objective:
    """What the search minimises, over sets of trees and their weights w ≥ 0:

        -Σ count · ln P(output)  +  Σ (w - μ)² / 2σ²  +  price · Σ size

    Parameters
    ----------
    price : float
        What a bred tree must gain in log-likelihood for each unit of its size.
    sigma2 : float
        A bred tree has μ = 0 and σ² = sigma2 · 7 / size.
    strictness : float
        Adds this times its mean marks on a winner to its 1/σ², so that what winners break is light.
    given : tuple of Given
        These come first in the grammar, in this order, and may have offspring.
    most : int
        The most trees in a grammar, given ones included.
    """

    price: float
    sigma2: float
    strictness: float = 0.0
    given: tuple[Given, ...] = ()
    most: int = 100

    def prices(self, sizes: Floats) -> Floats:
        """What has no size is given, and free."""
        return self.price * sizes

    def precision(self, sizes: Floats, rates: Floats) -> Floats:
        """The 1/σ² of some bred trees. `rates` are their mean marks on a winner."""
        return sizes / (USUAL_SIZE * self.sigma2) + self.strictness * rates


class Model(NamedTuple):
    """Weighted constraints. A constraint's `worth` is about what would be lost without it."""

    constraints: list[Constraint]
    weights: Floats
    worth: Floats
    fixed_weights: Floats = np.empty(0)
    cost: float = np.inf  # the objective, on the contests that the weights were fitted to
    runners_up: Mapping[Constraint, float] = {}  # by estimated gain less price, the best first

    @classmethod
    def of(cls, objective: Objective) -> "Model":
        """The given trees alone, each at its μ."""
        given = [Constraint(np.array(each.tree.genome), 0.0) for each in objective.given]
        weights = np.array([max(each.mu, 0.0) for each in objective.given])
        return cls(given, weights, np.zeros(len(given)))

    @property
    def genomes(self) -> list[Genome]:
        return [constraint.genome for constraint in self.constraints]

    def without(self, at: int) -> "Model":
        """Less one constraint, with the other weights as they were."""
        rest = self.constraints[:at] + self.constraints[at + 1 :]
        return Model(
            rest, np.delete(self.weights, at), np.delete(self.worth, at), self.fixed_weights
        )

    def plus(self, constraint: Constraint, weight: float) -> "Model":
        """With one more constraint, and the other weights as they were."""
        weights, worth = np.append(self.weights, weight), np.append(self.worth, 0)
        return Model([*self.constraints, constraint], weights, worth, self.fixed_weights)

    def grammar(self, chart: Chart) -> Grammar:
        return Grammar([Tree.from_genome(genome, chart) for genome in self.genomes], self.weights)
