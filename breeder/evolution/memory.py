"""Judging trees on the last few trials, in place of the last error alone. Not in the paper."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from breeder.evolution.genotypes import Members, Store
from breeder.evolution.pool import Pool, PoolScores, Reals
from breeder.experiment.schedule import NOBODY
from breeder.experiment.settings import Settings
from breeder.experiment.trial_sequence import TrialSequence
from phonology.jit import helper, kernel
from phonology.trees import genome as g

_NEGLIGIBLE = 1e-4
_HALVINGS = 16
_FREE_SIZE = 5  # or parsimony would fill the population with trees too small to say anything
_FINENESS = 16  # parts of a copy, in which expected changes in numbers are counted
_OVERSHOOT = 1.5  # a step may go this many times as far as the likelihood rises along it


class Memory(NamedTuple):
    """Distinct pairs of a winner and a loser, each with the errors to be expected on it."""

    winners: Members
    losers: Members
    errors: Reals
    base: float  # of the fitness
    parsimony: float
    usual_size: float = 0.0
    focus: float = 0.0
    oddity: float = 0.0

    def fitness(self, pool: Pool, members: Members) -> Reals:
        """base^(z - parsimony · √Σp · size), where z = Σ p·d / √(Σ p·d²) and p is a pair's errors.

        Unlike d on one trial, z does not reward a constraint for merely having many marks. It grows
        as √Σp, and so must the cost of size, or errors that never cease would pay for memorising.

        A positive z is first multiplied by (z / the best z)^focus. Otherwise many poor constraints
        grow together, and end the errors before a good one has spread.
        """
        kinds, z = pool.census(members)[0], np.empty(len(pool.genotypes))
        _consistency(kinds, pool.scores, self.winners, self.losers, self.errors, z)
        useful = kinds[z[kinds] > 0]
        z[useful] *= (z[useful] / z[useful].max(initial=0)) ** self.focus
        cost = self.parsimony * np.sqrt(self.errors.sum())
        z[kinds] -= cost * (_sizes(pool, kinds, self.oddity) - self.usual_size)
        # Without rounding, the last bits would rank those that are equal.
        return self.base ** z[members].round(9).clip(-127, 127)


def remembered(sequence: TrialSequence, pool: Pool, members: Members, settings: Settings) -> Memory:
    """The errors of the grammar that a generation will lead to: an implicit Euler step.

    If the present grammar's errors decided, then where the feedback conflicts each generation
    would overshoot further than the last.
    """
    shown = sequence.trials.candidates[max(0, sequence.trial - settings.memory) : sequence.trial]
    harmony = np.where(shown == NOBODY, -np.inf, sequence.harmony[shown])
    kinds, counts = pool.census(members)
    counts = counts * (pool.scores.traits[kinds] & g.FROZEN_WEIGHT == 0)
    usual_size = counts @ _sizes(pool, kinds, settings.oddity) / max(counts.sum(), 1)

    def memory_at(levels: Reals) -> Memory:
        pairs = _pairs(shown, _errors(levels, settings.noise))
        base = 1 + settings.epsilon
        return Memory(*pairs, base, settings.parsimony, usual_size, settings.focus, settings.oddity)

    def step_of(memory: Memory) -> Reals:
        """What selection by it is expected to add to the harmonies."""
        offspring = counts * memory.fitness(pool, kinds)
        growth = _FINENESS * (offspring * counts.sum() / (offspring.sum() or 1) - counts)
        zeta = settings.zeta / _FINENESS
        return pool.harmony(kinds, growth.round().astype(np.int64), zeta)[shown]

    def slope(step: Reals, share: float) -> float:
        """Of the log-likelihood along a step, when a share of it has been taken."""
        errors = _errors(harmony + share * step, settings.noise)
        return round(float((errors * (step[:, :1] - step[:, 1:])).sum()), 9)

    plain = step_of(memory_at(harmony))
    whole = slope(plain, 0)
    taken = _last_share(lambda share: slope(plain, share) > share * whole)
    memory = memory_at(harmony + taken * plain)
    # That steadies one direction. If the step would still overshoot in another, it is shortened.
    step = step_of(memory)
    if slope(step, 0) > 0 > slope(step, 1 / _OVERSHOOT):
        share = _OVERSHOOT * _last_share(lambda share: slope(step, share) > 0)
        memory = memory._replace(base=memory.base**share)
    return memory


def _last_share(holds: Callable[[float], bool]) -> float:
    """The point between 0 and 1 up to which something holds, by bisection."""
    share = 0.0
    for halving in range(1, _HALVINGS + 1):
        if holds(share + 0.5**halving):
            share += 0.5**halving
    return share


def _errors(harmony: Reals, noise: float) -> Reals:
    """The chance of choosing each loser of each trial, times the chance that its label is true."""
    odds = np.exp(harmony - harmony.max(axis=1, keepdims=True))
    chances = odds / odds.sum(axis=1, keepdims=True)
    if not 0 < noise < 0.5:
        return chances[:, 1:]
    named, losers = chances[:, :1], np.maximum(np.isfinite(harmony).sum(axis=1) - 1, 1)[:, None]
    earned = (1 - noise - noise / losers) * named
    return chances[:, 1:] * earned / (earned + noise / losers)


def _pairs(shown: Members, errors: Reals) -> tuple[Members, Members, Reals]:
    trials, rivals = np.nonzero(errors > _NEGLIGIBLE)
    pairs = shown[trials, 0] << 32 | shown[trials, rivals + 1]
    keys, inverse = np.unique(pairs, return_inverse=True)
    totals = np.bincount(inverse, errors[trials, rivals]).astype(float)
    return keys >> 32, keys & (1 << 32) - 1, totals


def _sizes(pool: Pool, kinds: Members, oddity: float) -> Reals:
    sizes, odd = np.empty((2, len(kinds)))
    _measure(kinds, pool.genotypes.store, pool.rules["below"][0], sizes, odd)
    return np.maximum(sizes, _FREE_SIZE) + oddity * odd


_size_of = helper(g.size_of)


@kernel
def _measure(kinds: Members, store: Store, below: Members, sizes: Reals, odd: Reals) -> None:
    for at, kind in enumerate(kinds):
        tree = store.rows[store.start[kind] :]
        # A tier costs only its features, so where the words cannot tell, a pattern holds at any
        # distance.
        sizes[at] = _size_of(tree, below) - (tree[0, g.PRESENT] & 1)
        odd[at] = _odd_parts(tree)


@helper
def _odd_parts(tree: g.Genome) -> int:
    """What phonologists seldom write, and accidents of a few words often need.

    That is a segment of no class, a segment's weight, each segment after the second, and an edge or
    a constituent on a tier.
    """
    has_tier = tree[0, g.PRESENT] > 0
    count = int(has_tier and tree[0, g.FLAGS] & (g.LEFT | g.RIGHT) > 0)
    roots = 0
    for at in range(1, tree[0, g.SPAN]):
        flags = tree[at, g.FLAGS]
        if tree[at, g.KIND] == g.ROOT:
            roots += 1
            is_bare = tree[at, g.PRESENT] == 1 and not tree[at, g.LETTER] | tree[at, g.LETTER + 1]
            count += is_bare and not tree[0, g.FLAGS] & g.FAITHFUL
            count += flags & (g.HEAVY | g.HEAVY << g.NOT) > 0
        elif tree[at, g.KIND] < g.ROOT:
            count += has_tier
    return count + max(roots - 2, 0)


@kernel
def _consistency(
    kinds: Members, scores: PoolScores, winners: Members, losers: Members, errors: Reals, z: Reals
) -> None:
    for kind in kinds:
        marks, total, spread = scores.marks[kind], 0.0, 0.0
        for pair, p in enumerate(errors):
            d = np.int64(marks[np.uint64(losers[pair])]) - marks[np.uint64(winners[pair])]
            total, spread = total + p * d, spread + p * (d * d)
        sign = -1 if scores.traits[kind] & g.REWARD else 1
        z[kind] = sign * total / np.sqrt(spread) if spread else 0.0
