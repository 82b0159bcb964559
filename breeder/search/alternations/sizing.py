"""How much a constraint has to say, as an analyst of alternations would count it.

A problem has few words, so thousands of trees fit it. The size decides among them.
"""

from collections.abc import Sequence

import numpy as np

from breeder.evolution.genotypes import end_to_end
from breeder.evolution.rules import Rules
from breeder.experiment.gen import Gen
from breeder.maxent.tableaux import Floats, Indices
from breeder.search.alternations.settings import COSTS, Costs
from breeder.search.errors import Errors
from breeder.search.population import Population
from breeder.search.settings import SearchSettings
from breeder.search.tidying import SizedTrees
from phonology.describing.textbook import textbook_constraints
from phonology.features.geometry import usual_name
from phonology.jit import helper, kernel, lowest_bit, popcount
from phonology.matching.corpus import SEGMENT, Bits, Corpus
from phonology.matching.matcher import keep_class, variables
from phonology.trees import genome as g
from phonology.trees.genome import Genome
from phonology.words import Word

_MINOR = ("Rad", "place", "Lar", "delrel", "dist", "labiodental", "tap", "trill", "front", "approx")
_EDGES = g.LEFT | g.RIGHT
# Properties that analysts seldom ask of a segment.
_ROUNDABOUT = (
    g.ONSET | g.CODA | g.INITIAL | g.FINAL | g.HEAVY | g.OF_THE_INPUT & g.DEMANDED
) << g.NOT
_ROUNDABOUT |= g.HEAVY | g.HEAD | g.HEAD << g.NOT


class ProblemPopulation(Population):
    """Where segments alternate, the textbook's constraints are among the immigrants, and cost less.

    For stress alone, every constraint has to be bred.
    """

    def __init__(
        self, gen: Gen, words: Sequence[Word], settings: SearchSettings, seed: int
    ) -> None:
        super().__init__(gen.inventory, words, settings, seed)
        self._tidier, self.tidy = self.tidy, self._sized  # type: ignore[assignment]
        names = map(usual_name, self.chart.geometry.names)
        self._features = np.array(
            [COSTS.major if n == "syll" else COSTS.minor if n in _MINOR else 1.0 for n in names]
        )
        known = textbook_constraints(self.chart) if gen.changes.links else ()
        self._textbook = end_to_end([tree.genome for _, tree in known])
        self._familiar = self._tidier(*self._textbook).meaning

    def immigrants(self, errors: Errors) -> tuple[Genome, Indices]:
        (rows, starts), (more, others) = super().immigrants(errors), self._textbook
        return np.concatenate([more, rows]), np.r_[others, starts + len(more)]

    def _sized(self, rows: Genome, starts: Indices) -> SizedTrees:
        tidier = self._tidier
        trees = tidier(rows, starts)
        _size_all(trees, tidier.alphabet, tidier.plain[0], self._features, COSTS, tidier.rules)
        trees.size[np.isin(trees.meaning, self._familiar)] *= COSTS.familiar
        return trees


@helper
def _members(node: Genome, top: Genome, alphabet: Corpus, vowels: Bits) -> tuple[int, int]:
    """How many vowels and how many consonants of a tree's tier are in a row's class."""
    members, vocalic, others = alphabet.work[0], 0, 0
    for i in range(len(members)):
        members[i] = alphabet.planes[SEGMENT, i]
    for row in (node, top):
        keep_class(members, row, alphabet.planes, alphabet.nodes, alphabet.binary)
    for i in range(len(members)):
        vocalic += popcount(members[i] & vowels[i])
        others += popcount(members[i] & ~vowels[i])
    return vocalic, others


@helper
def _features(node: Genome, named: int, features: Floats, costs: Costs, rules: Rules) -> float:
    """A feature that is `named` already costs less, and a variable less again."""
    rest, size = node[g.PRESENT] & ~1 | variables(node) & 1, 0.0
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        if variables(node) >> bit & 1:
            size += costs.variable * (features[bit] if rules.binary >> bit & 1 else 1)
        elif not rest & rules.subtree[bit]:
            is_absent = (node[g.PLUS] & ~rules.binary) >> bit & 1
            size += (
                features[bit] * (costs.repeat if named >> bit & 1 else 1) + costs.absent * is_absent
            )
    return size


@helper
def _size(
    tree: Genome, alphabet: Corpus, vowels: Bits, features: Floats, costs: Costs, rules: Rules
) -> float:
    top, named, roots, changes = tree[0], 0, 0, 0
    size = costs.edge * popcount(top[g.FLAGS] & (_EDGES | g.PER_PAIR))
    if top[g.PRESENT]:
        is_vocalic = not _members(top, top, alphabet, vowels)[1]
        size += costs.tier * (1 if is_vocalic else 3) + _features(top, 0, features, costs, rules)
        size += costs.tier_edge * popcount(top[g.FLAGS] & _EDGES)
    for at in range(1, top[g.SPAN]):
        node = tree[at]
        kind, flags = node[g.KIND], node[g.FLAGS]
        size += costs.edge * popcount(flags & _EDGES)
        if kind < g.ROOT:
            size += costs.morpheme if kind == g.MORPHEME else costs.constituent
            size += costs.prosody * (popcount(flags & g.PROPERTY_FLAGS) + (flags & g.SKIP != 0))
            size += costs.gap * popcount(variables(node))
            continue
        size += _features(node, named, features, costs, rules)
        named |= node[g.PRESENT]
        if kind == g.CHANGE:
            size += costs.any_change * (node[g.PRESENT] == 1)
        elif kind == g.INPUT:
            is_deleted = tree[at - 1, g.FLAGS] & g.DELETED
            size += np.inf if node[g.PRESENT] == 1 else costs.input * (not is_deleted)
        else:
            is_faithful = node[g.SPAN] > 1 or flags & g.OF_THE_INPUT
            roots, changes = roots + 1, changes + bool(is_faithful)
            size += costs.root + costs.gap * (flags & g.SKIP != 0)
            size += costs.property * popcount(flags & g.PROPERTY_FLAGS & ~g.OF_THE_INPUT)
            size += costs.roundabout * popcount(flags & _ROUNDABOUT)
            size += costs.mixed * (
                not is_faithful and min(_members(node, top, alphabet, vowels)) > 0
            )
    return size + costs.context * (roots - 1) * (changes > 0) + costs.long * max(roots - 2, 0)


@kernel
def _size_all(
    trees: SizedTrees, alphabet: Corpus, vowels: Bits, features: Floats, costs: Costs, rules: Rules
) -> None:
    for number, start in enumerate(trees.starts):
        if np.isfinite(trees.size[number]):
            trees.size[number] = costs.tree + _size(
                trees.rows[start:], alphabet, vowels, features, costs, rules[0]
            )
