"""Passing over attempts that must fail, without changing the distribution of offspring.

Nine attempts in ten are made while almost nothing is viable. For some pairs an attempt can only
succeed if a rare coin comes up. Tossing that coin first makes the wait for a hopeful attempt
geometric, so it can be drawn at once.
"""

from typing import NamedTuple

import numpy as np

from breeder.evolution.chance import Rng, uniform
from breeder.evolution.mutation import LOSES_AT_THE_TOP, UNCONDITIONED
from breeder.evolution.pool import BLIND, SYLLABLES, Contrast
from breeder.evolution.rules import Rules
from phonology import genome as g
from phonology.genome import Genome
from phonology.jit import helper


class Odds(NamedTuple):
    """Logarithms of the chances that the rare coins do not come up."""

    apply: bool
    no_loss: float  # at the top
    no_gain: float  # at a Root whose parent is exposed


@helper(forceinline=True)
def odds_of(rules: Rules) -> Odds:
    other_routes = rules.specify or rules.bind or rules.tier or rules.flatten
    loss, gain = rules.exposure * rules.lose, rules.exposure_below * rules.gain
    usable = not other_routes and 0 < loss < 1 and 0 < gain < 1
    return Odds(usable, np.log1p(-loss), np.log1p(-gain))


@helper(forceinline=True)
def is_hopeless(traits: int, contrast: Contrast) -> bool:
    """Whether a tree can be seen to score all the words alike without matching it."""
    return (traits & BLIND) != 0 or traits >> SYLLABLES > contrast.most_syllables


@helper(forceinline=True)
def _bare_rows(tree: Genome) -> int:
    """The number of rows of a tree with no features, or else 0."""
    features = tree[0, g.PRESENT]
    for row in range(1, tree[0, g.SPAN]):
        features |= tree[row, g.PRESENT] & ~1
    return 0 if features else tree[0, g.SPAN]


@helper(forceinline=True)
def next_hope(
    mother: Genome,
    father: Genome,
    traits: tuple[int, int],
    contrast: Contrast,
    odds: Odds,
    rules: Rules,
    rng: Rng,
) -> tuple[float, int]:
    """How many attempts must fail first, and what is foregone about the next one's mutation."""
    # An offspring has as many syllables as the shorter parent at least, and mutation loses one.
    excess = (min(traits[0], traits[1]) >> SYLLABLES) - contrast.most_syllables
    if not odds.apply:
        return 0.0, UNCONDITIONED
    if excess > 1:
        return np.inf, UNCONDITIONED
    if excess == 1:
        return np.log(1 - uniform(rng)) / odds.no_loss, LOSES_AT_THE_TOP
    if traits[0] & traits[1] & BLIND:
        # An offspring of bare parents is blind too, unless one of its Roots gains a feature.
        ours, theirs = _bare_rows(mother), _bare_rows(father)
        if ours and theirs:
            most_roots = 2 * (ours + theirs) - 1
            some_gain = -np.expm1(most_roots * odds.no_gain)
            wait = np.log(1 - uniform(rng)) / np.log1p(-rules.exposure * some_gain)
            return wait, int(np.log(1 - uniform(rng) * some_gain) / odds.no_gain)
    return 0.0, UNCONDITIONED
