"""Small random trees, which keep a settled population looking in new places.

A ban on two classes may pay only once both are right, so that no line of small steps leads to it.
"""

import numpy as np

from breeder.evolution.editing import set_letter
from breeder.evolution.genotypes import Members
from breeder.evolution.rng import Rng, any_bit, below, chance, random_bits
from breeder.evolution.rules import Rules
from breeder.search.lexicon import Lexicon
from breeder.search.tidying import MOST_ROOTS
from phonology.jit import helper, kernel
from phonology.matching.corpus import BLANK
from phonology.trees import genome as g
from phonology.trees.genome import Genome

_ROWS = MOST_ROOTS + 2
_RIVALS = 4


def segments_to_draw(lexicon: Lexicon) -> Members:
    """The masks of every segment once, and as many again by how often the segments occur."""
    symbols, used = lexicon.inventory.symbols, lexicon.strings.segments
    counts = np.bincount(used[used != BLANK], minlength=len(symbols))
    masks = np.array([lexicon.chart.masks(symbol) for symbol in symbols])
    return masks.repeat(1 + np.round(counts / counts.mean()).astype(np.int64), axis=0)


def immigrants(
    count: int, segments: Members, tiers: Members, rules: Rules, rng: Rng
) -> tuple[Genome, Members]:
    """Rows, and where each tree starts. Segments and the user's tiers are given by their masks.

    A device whose rate of mutation is 0 is left out here too.
    """
    trees = np.zeros((count, _ROWS, g.COLUMNS), np.int64)
    _found(trees, segments, tiers, rules, rng)
    return trees.reshape(-1, g.COLUMNS), np.arange(count) * _ROWS


@helper
def _visible(top: Genome, segments: Members, rules: Rules, rng: Rng) -> tuple[int, int]:
    """The masks of a random segment on a tree's tier."""
    while True:
        present, plus = segments[below(rng, len(segments))]
        if not top[g.PRESENT] & (~present | (top[g.PLUS] ^ plus) & rules.binary):
            return present, plus


@helper
def _contrasts(
    segment: tuple[int, int], top: Genome, segments: Members, rules: Rules, rng: Rng
) -> int:
    """The features of a segment that some other on the tier lacks, or 0 if none is found."""
    present, plus = segment
    for _ in range(_RIVALS):
        its, its_plus = _visible(top, segments, rules, rng)
        differing = present & rules.features & (~its | (plus ^ its_plus) & rules.binary)
        if differing:
            return differing
    return 0


@helper
def _describe(tree: Genome, at: int, count: int, segments: Members, rules: Rules, rng: Rng) -> None:
    """Give a row features of one segment, so that its class has a member but not every member."""
    top, node = tree[0], tree[at]
    segment = _visible(top, segments, rules, rng)
    node[g.PRESENT] |= 1
    for _ in range(count):
        options = _contrasts(segment, top, segments, rules, rng) & ~node[g.PRESENT]
        if options:
            bit = any_bit(rng, options)
            node[g.PRESENT] |= rules.path[bit]
            node[g.PLUS] |= segment[1] & 1 << bit


@helper
def _relate(top: Genome, pair: Genome, segments: Members, rules: Rules, rng: Rng) -> None:
    """Perhaps put a gap between two Roots, and perhaps a variable on both."""
    if rules.skip and not top[g.PRESENT] and chance(rng, 0.35):
        pair[1, g.FLAGS] |= g.SKIP
    options = _contrasts(_visible(top, segments, rules, rng), top, segments, rules, rng)
    if rules.bind and options and chance(rng, 0.2):
        bit = any_bit(rng, options)
        for root in pair:
            set_letter(root, bit, 1)
            root[g.PRESENT] |= rules.path[bit]
            root[g.PLUS] |= 1 << bit
        pair[1, g.PLUS] ^= random_bits(rng) & 1 << bit


@kernel
def _found(trees: Genome, segments: Members, tiers: Members, all_rules: Rules, rng: Rng) -> None:
    rules = all_rules[0]
    for tree in trees:
        top, parent = tree[0], 0
        roots = 2 if chance(rng, 0.75) else 1 if chance(rng, 0.4) else MOST_ROOTS
        if len(tiers) and chance(rng, 0.25):
            top[g.PRESENT], top[g.PLUS] = tiers[below(rng, len(tiers))]
        elif rules.tier and chance(rng, 0.4):
            _describe(tree, 0, 1 + chance(rng, 0.25), segments, rules, rng)
        elif rules.syllables and chance(rng, 0.15):
            parent = 1
            tree[1, g.KIND], tree[1, g.SPAN], tree[1, g.PRESENT] = g.SYLLABLE, 1 + roots, 1
        top[g.SPAN] = 1 + parent + roots
        for anchor in (g.LEFT, g.RIGHT):
            tree[parent, g.FLAGS] |= anchor * chance(rng, 0.4 if parent or roots == 1 else 0.08)
        for at in range(parent + 1, top[g.SPAN]):
            tree[at, g.KIND], tree[at, g.SPAN] = g.ROOT, 1
            features = 0 if chance(rng, 0.15) else 1 + chance(rng, 0.45) + chance(rng, 0.1)
            _describe(tree, at, features, segments, rules, rng)
        if roots == 2:
            _relate(top, tree[parent + 1 : top[g.SPAN]], segments, rules, rng)
