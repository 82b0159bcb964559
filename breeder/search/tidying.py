"""Offspring made fit to read, and sized, before they are screened."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from breeder.evolution.editing import drop_features
from breeder.evolution.genotypes import Members
from breeder.evolution.pool import Reals
from breeder.evolution.rng import scramble
from breeder.evolution.rules import Rules
from breeder.search.settings import TUNING
from phonology.features.chart import VOWEL
from phonology.jit import helper, kernel, lowest_bit, popcount
from phonology.matching.corpus import FIRST, LAST, SEGMENT, Bits, Corpus, Inventory
from phonology.matching.matcher import keep_class, letter, variables
from phonology.trees import genome as g
from phonology.trees.genome import Genome
from phonology.trees.packed_trees import PackedTrees

MOST_LEAVES = 4  # Roots, and constituents without dependents
MOST_NODES = 6

_VISIBLE, _MEMBERS, _WITHOUT = range(3)  # rows of the alphabet's scratch space
_VOWELS = 0  # the first of the plain tiers
_EDGES = g.LEFT | g.RIGHT
_OF_A_SYLLABLE = (g.HEAD | g.ONSET | g.CODA | g.HEAVY) * (1 + (1 << g.NOT))


class SizedTrees(NamedTuple):
    """Trees end to end. Those with one `meaning` pick out the same segments in the same way."""

    rows: Genome
    starts: Members
    meaning: Bits
    size: Reals  # infinite if the tree is ill made

    def take(self, chosen: Members) -> "SizedTrees":
        return SizedTrees(self.rows, self.starts[chosen], self.meaning[chosen], self.size[chosen])

    def genome(self, at: int) -> Genome:
        return PackedTrees(self.rows, self.starts).genome(at)

    def novel(self, known: Bits) -> Members:
        """The place of the smallest well-made tree with each meaning that is not known already."""
        places = np.flatnonzero(np.isfinite(self.size) & ~np.isin(self.meaning, known))
        places = places[np.argsort(self.size[places], kind="stable")]
        return places[firsts(self.meaning[places])]


def firsts(keys: Members | Bits | Reals) -> Members:
    """Where each key first occurs, in order."""
    return np.sort(np.unique(keys, return_index=True)[1])


class Tidier:
    """Judges trees by the natural classes of an inventory.

    The vowels, the consonants and any given `tiers` are plain tiers, which are no complication.
    """

    def __init__(
        self, inventory: Inventory, rules: Rules, tiers: Iterable[Sequence[str]] = ()
    ) -> None:
        count, self.rules, self.complication = len(inventory.symbols), rules, TUNING.complication
        # With each segment as a word, a natural class is a row of bits.
        self.alphabet = inventory.corpus(
            np.arange(count), np.zeros(count, np.int64), np.ones(count, np.int64)
        )
        symbols = set(inventory.symbols)
        vowels = {symbol for symbol in symbols if inventory.chart.sonority(symbol) == VOWEL}
        plain = [vowels, symbols - vowels, symbols, *tiers]
        self.plain = np.zeros((len(plain), self.alphabet.planes.shape[1]), np.uint64)
        for row, members in zip(self.plain, plain, strict=True):
            numbers = [inventory.number[symbol] for symbol in members]
            np.bitwise_or.at(row, self.alphabet.block[numbers], self.alphabet.positions[numbers])

    def __call__(self, rows: Genome, starts: Members, keep_all: bool = False) -> SizedTrees:
        """Copies of some trees, without the features that exclude no segment.

        An ill-made tree has an infinite size, unless we must `keep_all`.
        """
        copies = PackedTrees(rows, starts).copied(np.arange(len(starts)))
        trees = SizedTrees(*copies, np.empty(len(starts), np.uint64), np.empty(len(starts)))
        _tidy_all(trees, self.alphabet, self.plain, self.complication, self.rules, keep_all)
        return trees


@helper
def _is_among(members: Bits, classes: Bits) -> bool:
    for listed in classes:
        unlike = 0
        for i in range(len(members)):
            unlike += members[i] != listed[i]
        if not unlike:
            return True
    return False


@helper
def _is_mixed(members: Bits, kind: Bits) -> bool:
    """Whether a class has members both inside and outside another."""
    inside = outside = False
    for i in range(len(members)):
        inside |= members[i] & kind[i] != 0
        outside |= members[i] & ~kind[i] != 0
    return inside and outside


@helper(forceinline=True)
def _members(node: Genome, alphabet: Corpus, among: Bits, out: Bits) -> int:
    """Find a row's natural class, and count its segments."""
    for i in range(len(out)):
        out[i] = among[i]
    keep_class(out, node, alphabet.planes, alphabet.nodes, alphabet.binary)
    count = 0
    for bits in out:
        count += popcount(bits)
    return count


@helper
def _trim(node: Genome, alphabet: Corpus, among: Bits, out: Bits, rules: Rules) -> bool:
    """Drop a row's idle features, the chart's last first. False means that its class is empty."""
    count = _members(node, alphabet, among, out)
    for bit in range(len(alphabet.nodes) - 1 if count else 0, 0, -1):
        if node[g.PRESENT] & rules.subtree[bit] == 1 << bit and not variables(node) >> bit & 1:
            node[g.PRESENT] ^= 1 << bit
            if _members(node, alphabet, among, alphabet.work[_WITHOUT]) == count:
                drop_features(node, 1 << bit)
            else:
                node[g.PRESENT] ^= 1 << bit
    return count > 0


@helper
def _constants(node: Genome, members: Bits, alphabet: Corpus) -> int:
    """The variables of a row that have the same value in every member of its class."""
    rest = constants = variables(node)
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        for plane in alphabet.planes[alphabet.nodes[bit, FIRST] : alphabet.nodes[bit, LAST]]:
            if _is_mixed(members, plane):
                constants &= ~(1 << bit)
    return constants


@helper
def _variables_pair_off(tree: Genome) -> bool:
    """Whether each variable stands on the same node of exactly two rows."""
    for at in range(1, tree[0, g.SPAN]):
        rest = variables(tree[at])
        while rest:
            bit, uses = lowest_bit(rest), 0
            rest &= rest - 1
            for other in range(1, tree[0, g.SPAN]):
                alike = min(tree[other, g.KIND], g.ROOT) == min(tree[at, g.KIND], g.ROOT)
                uses += alike and letter(tree[other], bit) == letter(tree[at], bit)
            if uses != 2:
                return False
    return True


@helper
def _is_plain(tree: Genome, rules: Rules) -> bool:
    """A gap or an index relates two things and no more, and a gap has no use for a tier."""
    leaves = gaps = indices = 0
    for node in tree[1 : tree[0, g.SPAN]]:
        leaves += node[g.KIND] == g.ROOT or (node[g.KIND] < g.ROOT and node[g.SPAN] == 1)
        gaps, indices = gaps | node[g.FLAGS] & g.SKIP, indices | variables(node) & ~rules.binary
    if not 0 < leaves <= (2 if gaps or indices else MOST_LEAVES):
        return False
    if tree[0, g.FLAGS] & g.PER_PAIR and not gaps:
        return False
    return not (gaps and tree[0, g.PRESENT]) and _variables_pair_off(tree)


@helper
def _tier_into_classes(tree: Genome) -> None:
    """With a gap, *[-cont] … [+sg] on tier [-son] is *[-son -cont] … [-son +sg].

    So one mutation leads from neighbours on a tier to any distance.
    """
    if tree[0, g.SPAN] != 3 or not tree[1, g.KIND] == tree[2, g.KIND] == g.ROOT:
        return
    if tree[2, g.FLAGS] & g.SKIP and not variables(tree[1]) | variables(tree[2]):
        for root in tree[1:3]:
            root[g.PLUS] |= tree[0, g.PLUS] & ~root[g.PRESENT]
            root[g.PRESENT] |= tree[0, g.PRESENT]
        tree[0, g.PRESENT] = tree[0, g.PLUS] = 0


@helper(forceinline=True)
def _written(node: Genome, rules: Rules) -> int:
    """A row's features. A node with dependents goes unwritten, and an index counts as one."""
    rest, written = node[g.PRESENT] & ~1, variables(node) & 1
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        if not rest & rules.subtree[bit]:
            written |= 1 << bit
    return written


@helper
def _size(tree: Genome, odd_classes: int, complication: float, rules: Rules) -> float:
    """1, and 1 for each feature, property, edge, input and change, and more for each complication.

    A feature counts once however many Roots have it, since most restrictions that reach any
    distance are about one feature. The complications are each level of the hierarchy that is used,
    a gap, a Root with no features and no input, each leaf beyond two, and each of the
    `odd_classes`. A variable is half of one.
    """
    named = leaves = levels = bound = 0
    complications, marks = odd_classes, popcount(tree[0, g.FLAGS] & (_EDGES | g.PER_PAIR))
    for node in tree[1 : tree[0, g.SPAN]]:
        kind, flags = node[g.KIND], node[g.FLAGS]
        named, bound = named | _written(node, rules), bound + popcount(variables(node))
        marks += popcount(flags & (_EDGES | g.PROPERTY_FLAGS)) + (kind > g.ROOT)
        marks += kind > g.ROOT and node[g.PRESENT] == 1  # the whole segment stands for a feature
        leaves += kind == g.ROOT or (kind < g.ROOT and node[g.SPAN] == 1)
        levels |= 1 << kind if kind < g.ROOT else (flags & _OF_A_SYLLABLE != 0) << g.SYLLABLE
        is_bare = node[g.PRESENT] == node[g.SPAN] == 1 and not flags & g.OF_THE_INPUT
        complications += (flags & g.SKIP != 0) + (kind == g.ROOT and is_bare)
    complications += popcount(levels) + max(leaves - 2, 0)
    features = popcount(named) + popcount(_written(tree[0], rules))
    return 1 + features + marks + complication * (complications + bound / 4)


@kernel
def _tidy_all(
    trees: SizedTrees,
    alphabet: Corpus,
    plain: Bits,
    complication: float,
    all_rules: Rules,
    keep_all: bool,
) -> None:
    rules, work = all_rules[0], alphabet.work
    for number, start in enumerate(trees.starts):
        tree = trees.rows[start:]
        _tier_into_classes(tree)
        is_sound, meaning, odd_classes, fixed = _is_plain(tree, rules), np.uint64(0), 0, 0
        is_faithful = tree[0, g.FLAGS] & g.FAITHFUL  # whose tier sees inputs too
        for at in range(tree[0, g.SPAN] if is_sound or keep_all else 0):
            node, members = tree[at], work[_MEMBERS if at else _VISIBLE]
            if at and node[g.KIND] not in (g.ROOT, g.INPUT):
                meaning = scramble(meaning + np.uint64(node[g.PRESENT]))
            else:
                among = work[_VISIBLE] if at and not is_faithful else alphabet.planes[SEGMENT]
                is_sound &= _trim(node, alphabet, among, members, rules)
                # A variable that cannot vary hides a plain value.
                constants = _constants(node, members, alphabet)
                is_sound &= not constants & (rules.binary | fixed)
                fixed |= constants
                if not at:
                    odd_classes += not _is_among(members, plain)
                elif node[g.PRESENT] > 1:
                    # A class with vowels and consonants is more often a trick than a fact.
                    odd_classes += _is_mixed(members, plain[_VOWELS])
                for bits in members:
                    meaning = scramble(meaning + bits)
            bound = variables(node)
            for fact in (
                node[g.KIND] + 16 * node[g.SPAN],
                node[g.FLAGS],
                bound,
                bound & node[g.PLUS],
            ):
                meaning = scramble(meaning + np.uint64(fact))
        if tree[0, g.PRESENT] == 1:  # a tier that hides nothing
            tree[0, g.PRESENT] = 0
        trees.meaning[number] = meaning
        is_kept = is_sound or keep_all
        trees.size[number] = _size(tree, odd_classes, complication, rules) if is_kept else np.inf
