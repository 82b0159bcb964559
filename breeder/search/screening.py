"""A quick estimate, from a sample of the grammar's errors, of what thousands of trees would gain.

A tree that marks `up` losers and `down` winners among the errors gains about
(up - down)² / (up + down): that is one Newton step on its weight, with the others held still.
"""

from typing import NamedTuple

import numpy as np

from breeder.evolution.genotypes import Members
from breeder.evolution.pool import Reals
from breeder.evolution.rng import Rng, uniforms
from breeder.search.lexicon import Lexicon
from breeder.search.losers import Choices, Pairs, lay_out_pairs
from breeder.search.terms import Terms
from breeder.search.tidying import Brood
from breeder.search.weighing import Flags, chance_of_error
from phonology.jit import helper, kernel, popcount
from phonology.matching.corpus import Bits
from phonology.matching.marking import count
from phonology.matching.matcher import ENDS, match
from phonology.trees.genome import Genome

NET, UNCANCELLED, NET_CHANGE, CHANGES, DOWN_CHANGE, ON_WINNERS = range(6)
_TALLY_BITS = 21
_MOST_MARKED = 2 / 3


class Mothers(NamedTuple):
    """For each offspring: where its mother is among `rows`, her weight and her size."""

    rows: Genome
    starts: Members
    weight: Reals
    size: Reals


class Verdicts(NamedTuple):
    """What each tree promises to gain, less its price. Equal `tallies` suggest equal trees."""

    promise: Reals
    tallies: Members


class Screen:
    """The errors that a grammar would make on some choices, given its log odds of erring."""

    def __init__(
        self, lexicon: Lexicon, choices: Choices, odds: Reals, terms: Terms, size: int, rng: Rng
    ) -> None:
        expected = np.cumsum(choices.counts * chance_of_error(odds))
        self.terms, self.per_error = terms, expected[-1] / size
        points = (np.arange(size) + uniforms(rng, size)) * self.per_error
        erred = np.searchsorted(expected[:-1], points)
        self.errors = lay_out_pairs(lexicon.strings, choices.losers.take(erred), lexicon.inventory)

    def mostly_obeyed(self, genomes: list[Genome]) -> Flags:
        """What most words break is no restriction, however reliably it goes with something else."""
        return (count(genomes, self.errors.winners) > 0).mean(axis=1) < _MOST_MARKED

    def judge(self, brood: Brood, mothers: Mothers | None = None) -> Verdicts:
        """An offspring may pay by itself, beside its mother, or in her place."""
        trees, price, precision = len(brood.size), self.terms.price, 1 / self.terms.sigma2
        mothers = mothers or Mothers(brood.rows, np.zeros(trees, np.int64), *np.zeros((2, trees)))
        tallies = np.empty((trees, ON_WINNERS + 1), np.int64)
        hers = np.empty((2, self.errors.winners.planes.shape[1]), np.uint64)
        _tally(brood.rows, brood.starts, mothers.rows, mothers.starts, self.errors, hers, tallies)
        net, uncancelled, net_change, changes, down_change, _ = tallies.T * self.per_error
        extra, downs = self.terms.strictness, (uncancelled - net) / 2
        net, net_change = net - extra * downs, net_change - extra * down_change
        uncancelled += ((1 + extra) ** 2 - 1) * downs
        slope = np.maximum(net - self.terms.shrinkages(brood.size), 0)
        alone = slope**2 / (uncancelled + 2 * precision)
        # Weight that moves from a mother to her child matters only where the two differ.
        curvature, weight = changes / 2 + 2 * precision, mothers.weight
        moved = np.clip(net_change / curvature, 0, weight)
        beside = net_change * moved - curvature * moved**2 / 2
        instead = (
            net_change * weight - changes * weight**2 / 4 + price * mothers.size * (weight > 0)
        )
        gain = np.maximum.reduce([alone, beside, instead])
        promise = np.where((net > 0) | (weight > 0), gain - price * brood.size, -np.inf)
        shifts = _TALLY_BITS * np.arange(3)
        return Verdicts(promise, (tallies[:, [NET, UNCANCELLED, ON_WINNERS]] << shifts).sum(axis=1))


@helper
def _match_both(tree: Genome, errors: Pairs) -> None:
    match(tree, errors.winners)
    match(tree, errors.losers)


@kernel
def _tally(
    rows: Genome,
    starts: Members,
    pedigree: Genome,
    mothers: Members,
    errors: Pairs,
    hers: Bits,
    tallies: Members,
) -> None:
    """Count bits, without asking which word each is in. Sisters should lie side by side."""
    won, lost = errors.winners.work[ENDS], errors.losers.work[ENDS]
    her_up, her_down, her_ups, her_downs = hers[0], hers[1], 0, 0
    for at, start in enumerate(starts):
        if at == 0 or mothers[at] != mothers[at - 1]:
            _match_both(pedigree[mothers[at] :], errors)
            her_ups = her_downs = 0
            for i in range(len(won)):
                her_up[i], her_down[i] = lost[i] & ~won[i], won[i] & ~lost[i]
                her_ups += popcount(her_up[i])
                her_downs += popcount(her_down[i])
        _match_both(rows[start:], errors)
        ups = downs = changes = marks = 0
        for i in range(len(won)):
            up, down = lost[i] & ~won[i], won[i] & ~lost[i]
            ups, downs, marks = ups + popcount(up), downs + popcount(down), marks + popcount(won[i])
            changes += popcount(up ^ her_up[i] | down ^ her_down[i])
        tally = tallies[at]
        tally[NET], tally[UNCANCELLED], tally[ON_WINNERS] = ups - downs, ups + downs, marks
        tally[NET_CHANGE], tally[CHANGES] = ups - downs - (her_ups - her_downs), changes
        tally[DOWN_CHANGE] = downs - her_downs
