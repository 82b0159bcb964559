"""Mating, mutation and selection with DEAP's signatures.

Like DEAP's own operators they edit individuals in place and draw on the `random` module, so that
`random.seed` fixes what they do.
"""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import cycle, islice
from typing import Any, TypeVar

import numpy as np
from deap import tools

from breeder.evolution import selection
from breeder.evolution.individual import Environment, Individual
from breeder.evolution.mating import mate_genomes
from breeder.evolution.mutation import UNCONDITIONED, mutate_genome
from breeder.evolution.pool import Reals, breaks_restriction
from breeder.evolution.rng import Rng, new_rng
from breeder.evolution.rows import copy_rows
from breeder.evolution.rules import Rules, make_rules
from breeder.experiment.settings import MAX_POPULATION
from breeder.experiment.variation import Limits, Mutation
from phonology.errors import InputError
from phonology.jit import kernel
from phonology.trees import genome as g
from phonology.trees.genome import Genome
from phonology.trees.tree import Tree

T = TypeVar("T", bound=Tree)

PAPER_RATES, NO_RATES = Mutation(), Mutation(exposure=0)

rules_for = lru_cache(maxsize=32)(make_rules)

_retried: ContextVar[Limits | None] = ContextVar("retried", default=None)


def mate(first: T, second: T, rate: float = 1.0, limits: Limits | None = None) -> tuple[T, T]:
    """Replace each of two trees with an offspring of both, unless it breaks a hard restriction.

    Parameters
    ----------
    first, second
        The parents, which are edited in place.
    rate
        The probability that each is replaced.
    limits
        What may evolve. By default, the limits of the experiment that `first` comes from.

    Examples
    --------
    >>> from phonology import parse
    >>> mate(parse("*[+nas]"), parse("*[+nas]"))
    (<Tree *[+nas]>, <Tree *[+nas]>)
    """
    chart = first.chart
    if chart != second.chart:
        raise InputError("Trees on different feature charts cannot mate.")
    limits = limits or _environment_of(first).limits
    rules, rng = rules_for(chart, PAPER_RATES, limits), _rng()
    ours, theirs = np.array(first.genome), np.array(second.genome)
    for tree, mother, father in ((first, ours, theirs), (second, theirs, ours)):
        if not _breeds_true(tree) and random.random() < rate:
            _replace(tree, mother, _offspring(mother, father, rules, rng), limits, rules)
    return first, second


def mutate(individual: T, rates: Mutation | None = None, limits: Limits | None = None) -> tuple[T]:
    """Expose a tree to mutation. A mutation that breaks a hard restriction is undone.

    Parameters
    ----------
    individual
        The tree, which is edited in place.
    rates, limits
        The probability of each kind of mutation, and what may evolve. By default, those of the
        experiment that the individual comes from, or else the paper's.

    Examples
    --------
    >>> from phonology import parse
    >>> only_invert = Mutation(
    ...     exposure=1, exposure_below=1, invert=1, gain=0, lose=0, duplicate=0,
    ...     designate=0, set_anchor=0,
    ... )
    >>> mutate(parse("*[+nas][-voice]"), only_invert)
    (<Tree *[-nas][+voice]>,)
    """
    if not _breeds_true(individual):
        environment = _environment_of(individual)
        rates, limits = rates or environment.rates, limits or environment.limits
        rules, genome = rules_for(individual.chart, rates, limits), np.array(individual.genome)
        _replace(individual, genome, _mutant(genome, rules, _rng()), limits, rules)
    return (individual,)


def select_winnow(individuals: Sequence[Any], k: int | None = None) -> list[Any]:
    """Each individual as often as its fitness, rounded at random: Winnow-MaxEnt's update.

    Parameters
    ----------
    individuals
        Each has one fitness value, its expected number of offspring.
    k
        If given, the chosen are deleted or duplicated at random until there are that many. If
        nobody was chosen, that is done to everybody. `evolve` does this after breeding instead.

    Examples
    --------
    >>> from phonology import parse
    >>> individual = Individual(parse("*σ"))
    >>> individual.fitness.values = (2.0,)
    >>> select_winnow([individual])
    [<Individual *σ>, <Individual *σ>]
    """
    if not individuals:
        return []
    weights = individuals[0].fitness.weights
    if len(weights) > 1:
        raise InputError(
            f"Winnow takes one fitness value, not {len(weights)}. Choose another selection scheme."
        )
    fitness = checked_fitness(_first_values(individuals), weights[0])
    if k is not None:
        chosen = selection.winnow(fitness, k, _rng())
    elif fitness.sum() > MAX_POPULATION:
        raise InputError(f"Winnow would select over {MAX_POPULATION:,} individuals, the limit.")
    else:
        chosen = selection.rounded_at_random(fitness, MAX_POPULATION, _rng())
    return [individuals[at] for at in chosen.tolist()]


def select_best(individuals: Sequence[Any], k: int, share: float = 0.5) -> list[Any]:
    """Truncation selection: the best `share` of the individuals take the `k` places in turn.

    Parameters
    ----------
    individuals
        The evaluated population.
    k
        How many to choose.
    share
        The part of the population that breeds. `deap.tools.selBest` of k in k chooses everybody.

    Examples
    --------
    >>> import breeder
    >>> toolbox = breeder.toolbox("voicing")
    >>> toolbox.register("select", select_best, share=0.2)
    """
    best = tools.selBest(individuals, max(1, round(share * len(individuals))))
    return list(islice(cycle(best), k))


def fitter_partners(breeders: Sequence[Any]) -> list[Any]:
    """For each breeder, a random one that is at least as fit by the first objective (section 8)."""
    return [breeders[at] for at in selection.fitter_partners(_first_values(breeders), _rng())]


def random_partners(breeders: Sequence[Any]) -> list[Any]:
    """For each breeder, any breeder."""
    return tools.selRandom(breeders, len(breeders))


def checked_fitness(weighted: Reals, weight: float) -> Reals:
    """The values of one objective, if they can stand for numbers of offspring."""
    if weight <= 0 or not selection.are_counts(weighted):
        raise InputError(
            "Fitness is a number of offspring here, so it must be maximised, finite and not < 0. "
            "Tournament selection in a fixed population takes any fitness."
        )
    return weighted if weight == 1 else weighted / weight


@contextmanager
def retried(limits: Limits) -> Iterator[None]:
    """Leave these limits' restrictions to the caller, who breeds again if one is broken."""
    token = _retried.set(limits)
    try:
        yield
    finally:
        _retried.reset(token)


def _replace(tree: Tree, old: Genome, new: Genome, limits: Limits, rules: Rules) -> None:
    """A tree that does not change keeps its graph, with whatever attributes are on it."""
    if new.tobytes() != old.tobytes():
        caller = _retried.get()
        if (caller and caller.restrictions == limits.restrictions) or not _is_banned(new, rules):
            tree.genome = new


def _first_values(individuals: Sequence[Any]) -> Reals:
    return np.array([individual.fitness.wvalues[0] for individual in individuals], float)


def _environment_of(tree: Tree) -> Environment:
    return getattr(tree, "environment", Individual.environment)


def _rng() -> Rng:
    return new_rng(random.getrandbits(64))


def _breeds_true(tree: Tree) -> bool:
    return "form" in getattr(tree, "freeze", ())


@kernel
def _is_banned(genome: Genome, rules: Rules) -> bool:
    return breaks_restriction(genome, rules[0])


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
