"""Mating, mutation and Winnow selection with DEAP's signatures.

Like DEAP's own operators they edit individuals in place and draw on the `random` module, so that
`random.seed` fixes what they do.
"""

import random
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from breeder.evolution import selection
from breeder.evolution.editing import copy_rows
from breeder.evolution.mating import mate_genomes
from breeder.evolution.mutation import UNCONDITIONED, mutate_genome
from breeder.evolution.pool import Reals
from breeder.evolution.rng import Rng, new_rng
from breeder.evolution.rules import Rules, make_rules
from breeder.experiment.settings import MAX_POPULATION
from breeder.experiment.variation import Limits, Mutation
from phonology.errors import InputError
from phonology.jit import kernel
from phonology.trees import genome as g
from phonology.trees.genome import Genome
from phonology.trees.tree import Tree

T = TypeVar("T", bound=Tree)

PAPER_RATES, NO_RATES, NO_LIMITS = Mutation(), Mutation(exposure=0), Limits()

rules_for = lru_cache(maxsize=32)(make_rules)


def mate(first: T, second: T, rate: float = 1.0, limits: Limits = NO_LIMITS) -> tuple[T, T]:
    """Replace each of two trees, with probability `rate`, with an offspring of both."""
    if first.chart != second.chart:
        raise InputError("Trees on different feature charts cannot mate.")
    rules, rng = rules_for(first.chart, PAPER_RATES, limits), _rng()
    ours, theirs = first.genome, second.genome
    for tree, mother, father in ((first, ours, theirs), (second, theirs, ours)):
        if not _breeds_true(tree) and random.random() < rate:
            tree.genome = _offspring(np.array(mother), np.array(father), rules, rng)
    return first, second


def mutate(individual: T, rates: Mutation = PAPER_RATES, limits: Limits = NO_LIMITS) -> tuple[T]:
    """Expose a tree to mutation.

    >>> from phonology import parse
    >>> only_invert = Mutation(
    ...     exposure=1, exposure_below=1, invert=1, gain=0, lose=0, duplicate=0,
    ...     designate=0, set_anchor=0,
    ... )
    >>> mutate(parse("*[+nas][-voice]"), only_invert)
    (<Tree *[-nas][+voice]>,)
    """
    if not _breeds_true(individual):
        rules = rules_for(individual.chart, rates, limits)
        individual.genome = _mutant(np.array(individual.genome), rules, _rng())
    return (individual,)


def select_winnow(individuals: Sequence[Any], k: int | None = None) -> list[Any]:
    """Each individual as often as its fitness, rounded at random: Winnow-MaxEnt's update.

    Given `k`, the chosen are then deleted or duplicated at random until there are that many. If
    nobody was chosen, that is done to everybody.
    """
    fitness = checked_fitness([individual.fitness.values[0] for individual in individuals])
    rng = _rng()
    if k is None and fitness.sum() > MAX_POPULATION:
        raise InputError(f"Winnow would select over {MAX_POPULATION:,} individuals, the limit.")
    chosen = selection.winnow(fitness * min(1, MAX_POPULATION / max(fitness.sum(), 1)), rng)
    if k is not None and individuals:
        chosen = chosen if len(chosen) else np.arange(len(individuals))
        # DEAP's algorithms mate neighbours, and copies of one individual lie side by side.
        chosen = np.array(random.sample(chosen[selection.resize(len(chosen), k, rng)].tolist(), k))
    return [individuals[at] for at in chosen.tolist()]


def checked_fitness(values: ArrayLike) -> Reals:
    """Fitness values that can stand for numbers of offspring."""
    fitness = np.array(values, float)
    if not (np.isfinite(fitness) & (fitness >= 0)).all():
        raise InputError("Fitness is a number of offspring here, so it must be finite and not < 0.")
    return fitness


def _rng() -> Rng:
    return new_rng(random.getrandbits(64))


def _breeds_true(tree: Tree) -> bool:
    return bool(getattr(tree, "frozen", 0) & g.FROZEN_FORM)


@kernel(allocates=True)
def _offspring(mother: Genome, father: Genome, rules: Rules, rng: Rng) -> Genome:
    child = np.empty((len(mother) + len(father), g.COLUMNS), np.int64)
    mate_genomes(mother, father, child, rules[0], rng)
    return child[: child[0, g.SPAN]]


@kernel(allocates=True)
def _mutant(genome: Genome, rules: Rules, rng: Rng) -> Genome:
    tree = np.empty((max(len(genome), rules[0].max_rows), g.COLUMNS), np.int64)
    copy_rows(genome, 0, tree, 0, len(genome))
    mutate_genome(tree, rules[0], rng, UNCONDITIONED)
    return tree[: tree[0, g.SPAN]]
