"""Judging trees on the last few trials, in place of the last error alone. Not in the paper."""

from typing import NamedTuple

import numpy as np

from breeder.evolution.genotypes import Members
from breeder.evolution.pool import Pool, Reals, Scores
from breeder.experiment.schedule import NOBODY
from breeder.experiment.settings import Settings
from breeder.experiment.trial_sequence import TrialSequence
from phonology.jit import kernel
from phonology.trees import genome as g

_NEGLIGIBLE = 1e-4
_HALVINGS = 8
_FINENESS = 16  # parts of a copy, in which expected changes in numbers are counted


class Memory(NamedTuple):
    """Distinct pairs of a winner and a loser, each with the errors to be expected on it."""

    winners: Members
    losers: Members
    errors: Reals

    def fitness(self, pool: Pool, members: Members, epsilon: float) -> Reals:
        """(1 + ε)^z, where z = Σ p·d / √(Σ p·d²) and p is the expected errors on a pair.

        Unlike d on one trial, z does not reward a constraint for merely having many marks.
        """
        z = np.empty(len(pool.genotypes))
        _consistency(pool.census(members)[0], pool.scores, *self, z)
        # Without rounding, the last bits would rank those that are equal.
        return (1 + epsilon) ** z[members].round(9).clip(-127, 127)


def remembered(sequence: TrialSequence, pool: Pool, members: Members, settings: Settings) -> Memory:
    """The errors of the grammar that a generation will lead to: an implicit Euler step.

    If the present grammar's errors decided, then where the feedback conflicts each generation
    would overshoot further than the last.
    """
    shown = sequence.trials.candidates[max(0, sequence.trial - settings.memory) : sequence.trial]
    harmony = np.where(shown == NOBODY, -np.inf, sequence.harmony[shown])
    present = _pairs(shown, _errors(harmony, settings.noise))
    kinds, counts = pool.census(members)
    counts = counts * (pool.scores.traits[kinds] & g.FROZEN_WEIGHT == 0)
    offspring = counts * present.fitness(pool, kinds, settings.epsilon)
    growth = _FINENESS * (offspring * counts.sum() / (offspring.sum() or 1) - counts)
    step = pool.harmony(kinds, growth.round().astype(np.int64), settings.zeta / _FINENESS)[shown]

    def slope(share: float) -> float:
        """Of the log-likelihood along the step, when a share of it has been taken."""
        errors = _errors(harmony + share * step, settings.noise)
        return float((errors * (step[:, :1] - step[:, 1:])).sum())

    # The share that is taken should be the share of the slope that is left.
    share, whole = 0.0, slope(0)
    for halving in range(1, _HALVINGS + 1):
        further = share + 0.5**halving
        share = further if round(slope(further) - further * whole, 9) > 0 else share
    return _pairs(shown, _errors(harmony + share * step, settings.noise))


def _errors(harmony: Reals, noise: float) -> Reals:
    """The chance of choosing each loser of each trial, times the chance that its label is true."""
    odds = np.exp(harmony - harmony.max(axis=1, keepdims=True))
    chances = odds / odds.sum(axis=1, keepdims=True)
    if not 0 < noise < 0.5:
        return chances[:, 1:]
    named, losers = chances[:, :1], np.maximum(np.isfinite(harmony).sum(axis=1) - 1, 1)[:, None]
    earned = (1 - noise - noise / losers) * named
    return chances[:, 1:] * earned / (earned + noise / losers)


def _pairs(shown: Members, errors: Reals) -> Memory:
    trials, rivals = np.nonzero(errors > _NEGLIGIBLE)
    pairs = shown[trials, 0] << 32 | shown[trials, rivals + 1]
    keys, inverse = np.unique(pairs, return_inverse=True)
    totals = np.bincount(inverse, errors[trials, rivals]).astype(float)
    return Memory(keys >> 32, keys & (1 << 32) - 1, totals)


@kernel
def _consistency(
    kinds: Members, scores: Scores, winners: Members, losers: Members, errors: Reals, z: Reals
) -> None:
    for kind in kinds:
        marks, total, spread = scores.marks[kind], 0.0, 0.0
        for pair, p in enumerate(errors):
            d = np.int64(marks[np.uint64(losers[pair])]) - marks[np.uint64(winners[pair])]
            total, spread = total + p * d, spread + p * (d * d)
        sign = -1 if scores.traits[kind] & g.REWARD else 1
        z[kind] = sign * total / np.sqrt(spread) if spread else 0.0
