"""Who breeds, and with whom. Each scheme takes a population's fitness and returns places in it.

Winnow is the paper's. The others choose as their namesakes in `deap.tools` do.
"""

import numpy as np

from breeder.evolution.genotypes import Members
from breeder.evolution.pool import Reals
from breeder.evolution.rng import Rng, below, uniform, uniforms
from breeder.evolution.rows import unsigned
from breeder.experiment.settings import MAX_POPULATION
from phonology.jit import kernel


class Expected(int):
    """A `k` that need not be met exactly, since the caller sets the population's size later."""


def winnow(fitness: Reals, k: int, rng: Rng) -> Members:
    """Each as often as its fitness, and then deleted or duplicated at random to make an exact k."""
    # Offspring far beyond k would be bred just to be deleted at random.
    ceiling = 4 * k + 100 if isinstance(k, Expected) else MAX_POPULATION
    chosen = rounded_at_random(fitness, ceiling, rng)
    if isinstance(k, Expected):
        return chosen
    chosen = chosen if len(chosen) else np.arange(len(fitness))
    # DEAP's algorithms mate neighbours, and copies of one individual lie side by side.
    return chosen[resize(len(chosen), k, rng)][uniforms(rng, k).argsort()]


@kernel
def are_counts(fitness: Reals) -> bool:
    """Whether all are finite and not negative."""
    wrong = 0
    for r in fitness:
        wrong += not 0 <= r < np.inf
    return not wrong


@kernel(allocates=True)
def rounded_at_random(fitness: Reals, ceiling: int, rng: Rng) -> Members:
    """With fitness r, floor(r) offspring and one more with probability r - floor(r) (section 2).

    If the fitnesses sum to more than `ceiling`, they are scaled down to it.
    """
    total = 0.0
    for r in fitness:
        total += r
    scale = ceiling / total if total > ceiling else 1.0
    chosen, count = np.empty(int(scale * total) + len(fitness) + 2, np.int64), 0
    for at, r in enumerate(fitness):
        offspring = int(scale * r + uniform(rng))
        chosen[unsigned(count)] = at
        for extra in range(1, offspring):
            chosen[count + extra] = at
        count += offspring
    return chosen[:count]


@kernel(allocates=True)
def resize(count: int, size: int, rng: Rng) -> Members:
    """`size` places out of `count`, by deleting or duplicating at random (section 2)."""
    places = np.empty(max(count, size), np.int64)
    for at in range(len(places)):
        places[at] = at if at < count else below(rng, count)
    for last in range(count - 1, size - 1, -1):
        places[below(rng, last + 1)] = places[last]
    return places[:size]


def roulette(fitness: Reals, k: int, rng: Rng) -> Members:
    """Where every fitness is 0, nobody is chosen."""
    return _on_the_wheel(fitness, uniforms(rng, k if fitness.any() else 0))


def universal(fitness: Reals, k: int, rng: Rng) -> Members:
    """Stochastic universal sampling: evenly spaced pointers, the fittest first on the wheel."""
    order = _fittest_first(fitness)
    return order[_on_the_wheel(fitness[order], (uniforms(rng, 1) + np.arange(k)) / k)]


def tournament(fitness: Reals, k: int, rng: Rng, tournsize: int) -> Members:
    rivals = at_random(fitness, k * tournsize, rng).reshape(k, tournsize)
    return rivals[np.arange(k), fitness[rivals].argmax(axis=1)]


def best(fitness: Reals, k: int, rng: Rng) -> Members:
    return _fittest_first(fitness)[:k]


def best_share(fitness: Reals, k: int, rng: Rng, share: float = 0.5) -> Members:
    return np.resize(best(fitness, max(1, round(share * len(fitness))), rng), k)


def at_random(fitness: Reals, k: int, rng: Rng) -> Members:
    return (uniforms(rng, k) * len(fitness)).astype(np.int64)


def lexicase(cases: Reals, k: int, rng: Rng) -> Members:
    """Filter by the best score on each case in turn, in a new order each time. A row a member."""
    rows = np.ascontiguousarray(cases[:, ::-1] + 0.0)  # adding 0 turns -0 into 0
    keys = rows.view(f"V{rows[0].nbytes}").ravel()
    order = keys.argsort(kind="stable")
    bounds = np.flatnonzero(np.r_[True, keys[order[1:]] != keys[order[:-1]], True])
    return order[_lexicase(np.ascontiguousarray(rows[order[bounds[:-1]]].T), bounds, k, rng)]


@kernel(allocates=True)
def _lexicase(profiles: Reals, bounds: Members, k: int, rng: Rng) -> Members:
    """Members with the same scores on every case stand or fall together, as one profile."""
    chosen, order = np.empty(k, np.int64), np.arange(len(profiles))
    alive = np.empty(profiles.shape[1], np.int64)
    for pick in range(k):
        count = len(alive)
        for at in range(count):
            alive[at] = at
        for turn in range(len(order)):
            if count == 1:
                break
            other = turn + below(rng, len(order) - turn)
            order[turn], order[other] = order[other], order[turn]
            scores, top, kept = profiles[order[turn]], -np.inf, 0
            for at in range(count):
                top = max(top, scores[alive[at]])
            for at in range(count):
                alive[kept] = alive[at]
                kept += scores[alive[at]] == top
            count = kept
        chosen[pick] = bounds[alive[0]] + below(rng, bounds[alive[0] + 1] - bounds[alive[0]])
    return chosen


@kernel(allocates=True)
def fitter_partners(fitness: Reals, rng: Rng) -> Members:
    """For each breeder, a random breeder of equal or greater fitness, which may be itself."""
    partners, at = np.empty(len(fitness), np.int64), 0
    while at < len(partners):  # without a branch, which could not be predicted
        partners[unsigned(at)] = partner = below(rng, len(fitness))
        at += fitness[unsigned(partner)] >= fitness[unsigned(at)]
    return partners


def random_partners(fitness: Reals, rng: Rng) -> Members:
    return at_random(fitness, len(fitness), rng)


def ranks(fitness: Reals) -> Reals:
    """One number a row, in DEAP's order: by the first objective, and ties by the next."""
    if fitness.shape[1] == 1:
        return fitness[:, 0]
    return np.unique(fitness, axis=0, return_inverse=True)[1].ravel().astype(float)


def _fittest_first(fitness: Reals) -> Members:
    return np.argsort(-fitness, kind="stable")


def _on_the_wheel(fitness: Reals, pointers: Reals) -> Members:
    edges = np.cumsum(fitness)
    return np.searchsorted(edges[:-1], pointers * edges[-1])
