"""Fitness over remembered trials, in place of the one that was just lost. Not in the paper.

On a single trial a constraint with many marks is as likely to be far ahead as far behind, and
multiplication rewards that spread. Here d is replaced by a score that only grows with consistency:
z = Σ p·d / √(Σ p·d²), over every remembered loser, where p is the chance that the present grammar
would choose it. Trials that the grammar has mastered thus stop counting.
"""

import numpy as np

from breeder.evolution.genotypes import Members
from breeder.evolution.pool import Pool, Reals, Scores
from breeder.experiment.schedule import NOBODY
from breeder.experiment.trial_sequence import TrialSequence
from phonology.jit import kernel
from phonology.trees import genome as g

_NEGLIGIBLE = 1e-4


def consistency(pool: Pool, members: Members, sequence: TrialSequence, memory: int) -> Reals:
    """Each member's z over the last `memory` trials."""
    shown = sequence.trials.candidates[max(0, sequence.trial - memory) : sequence.trial]
    harmony = np.where(shown == NOBODY, -np.inf, sequence.harmony[shown])
    odds = np.exp(harmony - harmony.max(axis=1, keepdims=True))
    chances = odds / odds.sum(axis=1, keepdims=True)
    trials, rivals = np.nonzero(chances[:, 1:] > _NEGLIGIBLE)
    kinds, _ = pool.census(members)
    scores = np.empty(len(pool.genotypes))
    pairs = shown[trials, 0], shown[trials, rivals + 1]
    _score(kinds, pool.scores, *pairs, chances[trials, rivals + 1], scores)
    return scores[members]


@kernel
def _score(
    kinds: Members, scores: Scores, winners: Members, losers: Members, chances: Reals, z: Reals
) -> None:
    for kind in kinds:
        marks, total, spread = scores.marks[kind], 0.0, 0.0
        for pair, chance in enumerate(chances):
            d = np.int64(marks[np.uint64(losers[pair])]) - marks[np.uint64(winners[pair])]
            total, spread = total + chance * d, spread + chance * (d * d)
        sign = -1 if scores.traits[kind] & g.REWARD else 1
        z[kind] = sign * total / np.sqrt(spread) if spread else 0.0
