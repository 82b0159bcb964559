"""Passing over attempts that must fail, without changing the distribution of offspring.

Nine attempts in ten are made while almost nothing is viable. For some pairs an attempt can only
succeed if a rare coin comes up. Tossing that coin first makes the wait for a hopeful attempt
geometric, so it can be drawn at once.
"""

from typing import NamedTuple

import numpy as np

from breeder.evolution.mutation import LOSES_AT_THE_TOP, UNCONDITIONED
from breeder.evolution.pool import BARE, BLIND, ROOTS, SYLLABLES, VIABLE, Contrast, outline
from breeder.evolution.rng import Rng, uniform
from breeder.evolution.rules import Rules
from phonology.jit import helper
from phonology.trees.genome import Genome


class Odds(NamedTuple):
    """Logarithms of the chances that the rare coins do not come up."""

    usable: bool  # false if other mutations could also make an offspring viable
    no_loss: float  # at the top
    no_exposure: float  # at a Root whose parent is exposed
    no_gain: float  # likewise


@helper(forceinline=True)
def odds_of(rules: Rules) -> Odds:
    other_routes = rules.reshapes or rules.specify or rules.annotate or rules.negate
    loss, exposure = rules.exposure * rules.lose, rules.exposure_below
    usable = not other_routes and min(loss, exposure * rules.gain) > 1e-6
    return Odds(usable, np.log1p(-loss), np.log1p(-exposure), np.log1p(-exposure * rules.gain))


@helper(forceinline=True)
def is_hopeless(tree: Genome, contrast: Contrast) -> bool:
    """Whether a tree can be seen to score all the words alike without matching it."""
    traits = outline(tree, contrast)
    return (traits & BLIND) != 0 or traits >> SYLLABLES & 255 > contrast.most_syllables


@helper(forceinline=True)
def skip_failures(
    left: int, ours: int, theirs: int, contrast: Contrast, odds: Odds, rules: Rules, rng: Rng
) -> tuple[int, int]:
    """The attempts that are left after those that must fail, and the next one's `condition`.

    `ours` and `theirs` are the parents' traits. The last attempt is kept whatever it is, so it is
    always made in full.
    """
    if left == 1 or not odds.usable or (ours | theirs) & VIABLE:
        return left, UNCONDITIONED
    # An offspring has as many syllables as the shorter parent at least, and mutation loses one.
    excess = min(ours >> SYLLABLES & 255, theirs >> SYLLABLES & 255) - contrast.most_syllables
    if excess > 1:
        return 1, UNCONDITIONED
    if excess == 1:
        wait = np.log(1 - uniform(rng)) / odds.no_loss
        return (left - int(wait), LOSES_AT_THE_TOP) if wait < left - 1 else (1, UNCONDITIONED)
    if not ours & theirs & BLIND:
        return left, UNCONDITIONED
    # An offspring of blind parents is blind, unless one of its Roots is exposed and, if both are
    # bare, gains a feature. Toss for as many Roots as an offspring that fits the words can have:
    # mutation adds two to a syllable at most.
    bare = (ours & theirs & BARE) != 0
    quiet = odds.no_gain if bare else odds.no_exposure
    roots = contrast.most_syllables * (max(ours >> ROOTS, theirs >> ROOTS) + 2)
    some_root = 1 - np.exp(roots * quiet)
    wait = np.log(1 - uniform(rng)) / np.log(1 - rules.exposure * some_root)
    which_root = uniform(rng)
    if not wait < left - 1:
        return 1, UNCONDITIONED
    quiet_roots = int(np.log(1 - which_root * some_root) / quiet)
    return left - int(wait), 2 * quiet_roots + (1 if bare else 0)
