"""Small random trees, which keep a settled population looking in new places.

A ban on two classes may pay only once both are right, so that no line of small steps leads to it.
Each tree is cut out of the loser of some error, around a place where it differs from the winner.
So it marks that loser, and mentions nothing that the words lack.
"""

from typing import NamedTuple

import numpy as np

from breeder.evolution.editing import drop_features, set_letter, tidy
from breeder.evolution.rng import Rng, any_bit, below, chance
from breeder.evolution.rules import Rules
from breeder.maxent.tableaux import Floats
from breeder.search.contests import Pairs
from breeder.search.settings import SHAPES
from phonology.jit import helper, kernel, lowest_bit, popcount
from phonology.matching import corpus as c
from phonology.matching import planes as p
from phonology.matching.corpus import Bits, Corpus, Integers
from phonology.matching.planes import NONE, ONE, spread, spread_left
from phonology.trees import genome as g
from phonology.trees.genome import Genome

ROWS = 14
_ABOVE = (1 << g.SYLLABLE) - 2  # a bit for each level between the word and the syllable
_TRIES = 8  # at a feature that tells a segment from another


class _Place(NamedTuple):
    """A place in a loser, as a bit of a block."""

    losers: Corpus
    winners: Corpus
    block: int
    bit: np.uint64


def immigrants(
    count: int, pairs: Pairs, tiers: Integers, rules: Rules, rng: Rng
) -> tuple[Genome, Integers]:
    """Rows, and where each tree starts. `tiers` are the two masks of each that the user gave.

    Tiers, gaps and variables are left out if their rate of mutation is 0.
    """
    won, lost, blocks = pairs.winners.planes, pairs.losers.planes, pairs.losers.block
    unlike = won ^ lost
    held = (lost[p.WORD_START] | lost[p.WITHIN_WORD] << ONE)[blocks] & pairs.spans
    segmental = np.bitwise_or.reduce(unlike[p.FEATURES :])[blocks] & held
    prosodic = np.bitwise_or.reduce(unlike[: p.STRESSED + 1])[blocks] & held
    sites = np.where(segmental, segmental, np.where(prosodic, prosodic, held))
    has_prosody = rules["properties"][0, g.SYLLABLE] & g.STRESSED or rules["levels"][0] & _ABOVE
    of_syllables = np.zeros(len(sites))  # the chance that a tree is, by error
    if has_prosody and rules["syllables"][0]:
        of_syllables = np.where(segmental, SHAPES.prosodic, 1 - SHAPES.prosodic)
    trees = np.zeros((count if len(sites) else 0, ROWS, g.COLUMNS), np.int64)
    _cut_all(trees, pairs, sites, of_syllables, tiers, rules, rng)
    return trees.reshape(-1, g.COLUMNS), np.arange(len(trees)) * ROWS


@helper(forceinline=True)
def _plane(site: _Place, plane: int) -> np.uint64:
    return site.losers.planes[plane, site.block]


@helper(forceinline=True)
def _first(bits: np.uint64) -> np.uint64:
    return bits & ~bits + ONE


@helper
def _one_of(bits: np.uint64, rng: Rng) -> np.uint64:
    for _ in range(below(rng, popcount(bits))):
        bits &= bits - ONE
    return _first(bits)


@helper
def _around(site: _Place, kind: int, bit: np.uint64) -> np.uint64:
    """The positions of the constituent that holds a bit. There are none outside a foot."""
    within = _plane(site, p.PER_KIND * kind + p.WITHIN)
    whole = spread_left(spread(bit, within), within)
    return whole if whole & _plane(site, p.PER_KIND * kind + p.START) else NONE


@helper
def _value(corpus: Corpus, block: int, bit: np.uint64, node: int, side: int) -> int:
    """Of a node of the geometry in a segment: 0 if it is absent, 1 if present, and 2 if plus."""
    has, plus = corpus.nodes[node, c.IS_PRESENT] + side, corpus.nodes[node, c.IS_PLUS] + side
    return (corpus.planes[has, block] & bit != 0) + (corpus.planes[plus, block] & bit != 0)


@helper
def _describe(
    node: Genome, site: _Place, bit: np.uint64, others: np.uint64, rules: Rules, rng: Rng
) -> None:
    """Give a row a feature of a segment that one of the `others` lacks, or that its winner does."""
    losers, side = site.losers, site.losers.inputs if node[g.KIND] == g.INPUT else 0
    is_rivalled = bit == site.bit and node[g.KIND] == g.ROOT and node[g.PRESENT] == 1
    rivals, rival = (site.winners, bit) if is_rivalled else (losers, _one_of(others & ~bit, rng))
    node[g.PRESENT] |= 1
    for _ in range(_TRIES if rules.features & ~node[g.PRESENT] else 0):
        feature = any_bit(rng, rules.features & ~node[g.PRESENT])
        value = _value(losers, site.block, bit, feature, side)
        may_lack = rules.negate and rules.classes >> feature & 1
        if (value or may_lack) and value != _value(rivals, site.block, rival, feature, side):
            node[g.PRESENT] |= rules.path[feature]
            node[g.PLUS] |= (value != 1) << feature
            return


@helper(forceinline=True)
def _plane_of(kind: int, flag: int) -> int:
    if flag < g.FIRST_PROPERTY:
        return p.PER_KIND * kind + (p.HEAD if 1 << flag == g.HEAD else p.PARSED)
    return p.PROPERTIES + flag - g.FIRST_PROPERTY


@helper
def _annotate(node: Genome, site: _Place, bit: np.uint64, rules: Rules, rng: Rng) -> None:
    """Give a row a property of what it was cut from."""
    if rules.properties[node[g.KIND]]:
        flag = any_bit(rng, rules.properties[node[g.KIND]])
        holds = _plane(site, _plane_of(node[g.KIND], flag)) & bit
        node[g.FLAGS] |= 1 << (flag if holds else flag + g.NOT)


@helper
def _append(tree: Genome, parent: int, kind: int) -> int:
    at = tree[0, g.SPAN]
    tree[at, g.KIND], tree[at, g.SPAN], tree[at, g.PRESENT] = kind, 1, 1
    for above in range(parent + 1):
        tree[above, g.SPAN] += above + tree[above, g.SPAN] == at
    return at


@helper
def _correspond(
    tree: Genome, root: int, site: _Place, bit: np.uint64, rules: Rules, rng: Rng
) -> None:
    """Have a Root ask for what the loser did to its input there, or else for what that was."""
    losers, flags = site.losers, 0
    for flag, plane in ((g.DELETED, p.DELETED), (g.INSERTED, p.INSERTED), (g.MOVED, p.MOVED)):
        flags |= flag if _plane(site, plane) & bit else 0
    changed, rest = 0, 0 if flags else rules.features & ~1
    while rest:
        feature = lowest_bit(rest)
        rest &= rest - 1
        before = _value(losers, site.block, bit, feature, losers.inputs)
        changed |= (before != _value(losers, site.block, bit, feature, 0)) << feature
    tree[root, g.FLAGS] |= flags
    segments = _plane(site, p.SEGMENT)
    if flags != g.INSERTED and (chance(rng, SHAPES.input) or not flags | changed):
        node = tree[_append(tree, root, g.INPUT)]
        for _ in range(1 + chance(rng, SHAPES.feature)):
            _describe(node, site, bit, segments, rules, rng)
    if flags != g.DELETED and chance(rng, SHAPES.feature):
        _describe(tree[root], site, bit, segments, rules, rng)
    if changed:
        tree[_append(tree, root, g.CHANGE), g.PRESENT] = rules.path[any_bit(rng, changed)]


@helper
def _choose_tier(top: Genome, site: _Place, tiers: Integers, rules: Rules, rng: Rng) -> np.uint64:
    """Perhaps give a tree a tier that the site is on. Returns the positions that it sees."""
    visible, nodes = _plane(site, p.SEGMENT), site.losers.nodes
    if len(tiers) and chance(rng, SHAPES.tier):
        top[g.PRESENT], top[g.PLUS] = tiers[below(rng, len(tiers))]
    elif rules.tier and chance(rng, SHAPES.tier):
        for _ in range(1 + chance(rng, SHAPES.feature / 2)):
            _describe(top, site, site.bit, visible, rules, rng)
    rest = top[g.PRESENT] & ~1
    while rest:
        feature = lowest_bit(rest)
        rest &= rest - 1
        plus = top[g.PLUS] >> feature & 1
        of_a_class = c.IS_MINUS if plus else c.IS_PRESENT
        fact = c.IS_MINUS + plus if rules.binary >> feature & 1 else of_a_class
        visible &= _plane(site, nodes[feature, fact])
    if top[g.PRESENT] > 1 and visible & site.bit:
        return visible
    top[g.PRESENT] = top[g.PLUS] = 0
    return _plane(site, p.SEGMENT)


@helper
def _run(units: np.uint64, own: np.uint64, count: int, rng: Rng) -> np.uint64:
    """Some consecutive bits of `units`, of which `own` is one."""
    before, total = popcount(units & own - ONE), popcount(units)
    first = max(0, min(before - below(rng, count), total - count))
    run = NONE
    for place in range(min(first + count, total)):
        lowest = _first(units)
        run, units = run | (lowest if place >= first else NONE), units ^ lowest
    return run


@helper
def _bind(
    tree: Genome, first: int, second: int, site: _Place, run: np.uint64, rules: Rules, rng: Rng
) -> None:
    """Put a variable on two Roots, with the signs that hold in the loser."""
    for _ in range(_TRIES):
        feature = any_bit(rng, rules.features | 1)
        one = _value(site.losers, site.block, _first(run), feature, 0)
        other = _value(site.losers, site.block, run & run - ONE, feature, 0)
        if one and other:
            is_same = one == other if rules.binary >> feature & 1 else chance(rng, 0.5)
            for at, sign in ((first, True), (second, is_same)):
                drop_features(tree[at], rules.subtree[feature] if feature else 0)
                set_letter(tree[at], feature, 1)
                tree[at, g.PRESENT] |= rules.path[feature]
                tree[at, g.PLUS] |= sign << feature
            return


@helper
def _enclose(tree: Genome, site: _Place, levels: int, rules: Rules, rng: Rng) -> np.uint64:
    """Name the site's constituent on one of some levels, if it has one. Returns its positions."""
    level = any_bit(rng, levels) if levels else g.WORD
    if level == g.WORD or not _around(site, level, site.bit):
        return _around(site, g.WORD, site.bit)
    node = tree[_append(tree, 0, level)]
    if chance(rng, SHAPES.property / 2):
        _annotate(node, site, site.bit, rules, rng)
    return _around(site, level, site.bit)


@helper
def _anchor(parent: Genome, units: np.uint64, covered: np.uint64, rng: Rng) -> None:
    if covered & _first(units) and chance(rng, SHAPES.edge):
        parent[g.FLAGS] |= g.LEFT
    if covered & units > units & ~covered and chance(rng, SHAPES.edge):
        parent[g.FLAGS] |= g.RIGHT


@helper
def _cut_segments(tree: Genome, site: _Place, tiers: Integers, rules: Rules, rng: Rng) -> None:
    """One to three Roots, in the word or in a syllable or morpheme."""
    levels = rules.dependents[g.WORD] & (1 << g.SYLLABLE | 1 << g.MORPHEME)
    whole = _enclose(tree, site, levels if chance(rng, SHAPES.enclosed) else 0, rules, rng)
    parent, visible = tree[0, g.SPAN] - 1, _choose_tier(tree[0], site, tiers, rules, rng)
    is_faithful = rules.correspond > 0 and chance(rng, SHAPES.faithfulness)
    units = (visible | _plane(site, p.DELETED) if is_faithful else visible) & whole
    later = units & ~(site.bit - ONE)  # a markedness tree cannot see what was deleted
    own = _first(later) if later else _one_of(units, rng)
    count = 2 if chance(rng, SHAPES.pair) else 1 + 2 * below(rng, 2)
    is_gapped = count == 2 and rules.skip and not tree[0, g.PRESENT] and chance(rng, SHAPES.gap)
    run = own | _one_of(units & ~own, rng) if is_gapped else _run(units, own, count, rng)
    is_bound = (
        popcount(run) == 2 and rules.bind and not is_faithful and chance(rng, SHAPES.variable)
    )
    rest = run
    while rest:
        bit, at = _first(rest), _append(tree, parent, g.ROOT)
        rest ^= bit
        tree[at, g.FLAGS] = g.SKIP if is_gapped else 0
        if chance(rng, SHAPES.segment_property * (1 + 2 * is_faithful)):
            _annotate(tree[at], site, bit, rules, rng)
        if is_faithful and (bit == own or not bit & visible):
            _correspond(tree, at, site, bit, rules, rng)
            continue
        features = (
            1 + chance(rng, SHAPES.feature) + chance(rng, SHAPES.feature / 3) - bool(is_bound)
        )
        for _ in range(0 if chance(rng, SHAPES.bare) else features):
            _describe(tree[at], site, bit, visible, rules, rng)
    if is_bound:
        _bind(tree, parent + 1, parent + 2, site, run, rules, rng)
    _anchor(tree[parent], units, run, rng)


@helper
def _cut_syllables(tree: Genome, site: _Place, rules: Rules, rng: Rng) -> None:
    """One to four syllables or feet, in the word or in a foot."""
    levels = rules.levels & _ABOVE
    whole = _enclose(tree, site, levels if chance(rng, 2 * SHAPES.enclosed) else 0, rules, rng)
    parent, units = tree[0, g.SPAN] - 1, _plane(site, p.SYLLABLE_START) & whole
    own, count = units & _around(site, g.SYLLABLE, site.bit), 1 + below(rng, 4)
    is_gapped = count == 2 and rules.skip and chance(rng, 2 * SHAPES.gap)
    rest = own | _one_of(units & ~own, rng) if is_gapped else _run(units, own, count, rng)
    if is_gapped and rules.pairs and below(rng, 2):
        tree[0, g.FLAGS] |= g.PER_PAIR
    covered = NONE
    while rest:
        bit = _first(rest)
        kind = any_bit(rng, (0 if parent else levels) | 1 << g.SYLLABLE)
        kind = kind if _around(site, kind, bit) else g.SYLLABLE
        node, covered = tree[_append(tree, parent, kind)], covered | _around(site, kind, bit) | bit
        node[g.FLAGS], rest = g.SKIP if is_gapped else 0, rest & ~covered
        for _ in range(2):
            if chance(rng, SHAPES.property):
                _annotate(node, site, bit, rules, rng)
    _anchor(tree[parent], units, covered, rng)


@kernel
def _cut_all(
    trees: Genome,
    pairs: Pairs,
    sites: Bits,
    prosodic: Floats,
    tiers: Integers,
    all_rules: Rules,
    rng: Rng,
) -> None:
    for tree in trees:
        pair, rules, tree[0, g.SPAN] = below(rng, len(sites)), all_rules[0], 1
        # After an insertion the two words are out of step, so the first difference is the surest.
        places = sites[pair]
        bit = _first(places) if below(rng, 2) else _one_of(places, rng)
        site = _Place(pairs.losers, pairs.winners, pairs.losers.block[pair], bit)
        if chance(rng, prosodic[pair]):
            _cut_syllables(tree, site, rules, rng)
        else:
            _cut_segments(tree, site, tiers, rules, rng)
        tidy(tree, rules)
