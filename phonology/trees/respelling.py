"""Bred constraints in the features that a phonologist would choose.

The search cannot tell [Rad] from [+syll] where both pick out the vowels of a lexicon. A reader can,
and so can a nonce word with a new vowel. Respelling changes no mark on the lexicon's segments.
"""

import heapq
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations, product
from operator import and_, or_

import numpy as np

from phonology.features.chart import VOWEL, Chart
from phonology.features.geometry import Geometry, bits, usual_name
from phonology.trees import genome as g
from phonology.trees.pruning import renamed, without_nodes
from phonology.trees.tree import Tree

# Any other feature costs 1. Two of those are plainer than an unfamiliar one.
_UNFAMILIAR = 2.2
_COSTS = {"syll": 0.8, "son": 0.9, "cons": 0.95, "back": 0.95} | dict.fromkeys(
    ("Rad", "place", "Lar", "delrel", "dist", "labiodental", "tap", "trill", "front"), _UNFAMILIAR
)
_REPEAT_COST = 0.1
_MOST_FEATURES, _MOST_OPTIONS = 3, 5
_MOST_CHOICES = (_MOST_OPTIONS + 1) ** 3  # enough to try every way of spelling four classes

# A node of the geometry, and 1 if it is plus, or is a class node and absent.
Value = tuple[int, int]
Spelling = tuple[Value, ...]


def feature_cost(name: str) -> float:
    """How unfamiliar a feature is. One such as [is_ɝ] only keeps two symbols apart."""
    if name.startswith(("is_", "distinct")):
        return 2 * _UNFAMILIAR
    return _COSTS.get(usual_name(name), 1.0)


def feature_classes(chart: Chart, symbols: Sequence[str]) -> dict[Value, int]:
    """The segments that have each value, as a bit mask."""
    paths = chart.geometry.path
    return {
        (node, plus): sum(1 << at for at, symbol in enumerate(symbols) if symbol in members)
        for node, plus in product(range(1, len(paths)), (0, 1))
        for members in [set(chart.natural_class(paths[node], plus << node, symbols))]
    }


def is_writable(spelling: Spelling, geometry: Geometry) -> bool:
    """No node may stand with one below it: a row cannot tell [Place -Dor] from [-Dor]."""
    nodes = sum({1 << node for node, _ in spelling})
    return not any(nodes & geometry.subtree[node] & ~(1 << node) for node, _ in spelling)


class Respeller:
    """Sets of an inventory's segments are bit masks here.

    >>> from phonology import IPA, Tree, parse
    >>> respelled = Respeller(IPA, "ptbdmiu")
    >>> print(Tree.from_genome(respelled(parse("*[Rad][-delrel +voice]").genome)))
    *[+syll][-son +voice]
    """

    def __init__(self, chart: Chart, symbols: Sequence[str]) -> None:
        self.geometry, self.everything = chart.geometry, (1 << len(symbols)) - 1
        self.symbols = list(symbols)
        self.costs = [feature_cost(name) for name in self.geometry.names]
        self.costs[0] = _UNFAMILIAR  # the whole segment, as in Ident(Root)
        self.classes = feature_classes(chart, symbols)
        self._vowels = sum(1 << at for at, s in enumerate(symbols) if chart.sonority(s) == VOWEL)
        names = list(map(usual_name, self.geometry.names))
        self._place = sum(1 << node for node, name in enumerate(names) if name == "place")
        # Only coronals have [strid], so [-strid] is an indirect way to say that they are.
        self._negative = {(node, 0) for node, name in enumerate(names) if name == "strid"}
        self._absences = {(n, 1) for n in range(len(self.costs)) if not self.geometry.is_binary(n)}
        self._known: dict[tuple[Spelling, int, int], list[Spelling]] = {}
        self._respelled: dict[bytes, g.Genome] = {}  # many trees have the same paraphrases

    def __call__(self, genome: g.Genome) -> g.Genome:
        if (key := genome.tobytes()) not in self._respelled:
            self._respelled[key] = self._respell(genome)
        return self._respelled[key]

    def _respell(self, genome: g.Genome) -> g.Genome:
        rows, options = genome.tolist(), {}
        for node in bits(reduce(or_, map(g.variables, rows)) & self.geometry.binary):
            rows = self._rebound(rows, node)
        visible = -1
        for at, row in enumerate(rows):
            if row[g.PRESENT] > 1 and row[g.KIND] != g.CHANGE:
                rows[at], own = self._taken_apart(row)
                among = visible & self._members(rows[at])
                options[at] = self._options(own, among, g.variables(row))
                # In a faithfulness tree, a segment may be on the tier by its input alone.
                visible = visible if at or g.is_faithfulness(genome) else self._class(own, among)
        for at, spelling in zip(options, self._plainest(options.values()), strict=True):
            rows[at] = self._with(rows[at], spelling)
        return renamed(np.array(rows, np.int64), self.geometry.binary)

    def tree(self, tree: Tree) -> Tree:
        """The same for a tree."""
        return Tree.from_genome(self(tree.genome), tree.chart)

    def with_symbols(self, tree: Tree) -> Tree:
        """With its symbol for each class of one segment that takes more than two plain features."""
        genome = tree.genome.copy()
        for row in genome[1:]:
            members = self._members(row.tolist()) if row[g.KIND] == g.ROOT else 0
            if members.bit_count() != 1 or g.variables(row.tolist()) or self.cost(row[None]) <= 2:
                continue
            whole = row.copy()
            whole[[g.PRESENT, g.PLUS]] = tree.chart.masks(self.symbols[members.bit_length() - 1])
            if self._members(whole.tolist()) == members:
                row[:] = whole
        return Tree.from_genome(genome, tree.chart)

    def effort(self, tree: Tree) -> float:
        """How hard a tree is to read: the cost of its features, and 1 for each other sign.

        A property is two signs. A place that takes in both vowels and consonants costs more.
        """
        genome = tree.genome
        top, *rows = genome.tolist()
        classes = [
            self._members(top) & self._members(r) for r in rows if r[g.PRESENT] & self._place
        ]
        mixed = sum(bool(each & self._vowels and each & ~self._vowels) for each in classes)
        signs = int(genome[0, g.PRESENT] > 0)  # the tier
        for kind, flags, span, *_ in genome.tolist():
            signs += flags.bit_count() + (flags & g.PROPERTY_FLAGS).bit_count()
            # An edge's sign names its constituent, as in ]σ.
            signs += kind != g.WORD and (span == 1 or not flags)
        has_features = np.isin(genome[:, g.KIND], (g.WORD, g.ROOT, g.INPUT, g.CHANGE))
        return round(self.cost(genome[has_features]) + signs + _UNFAMILIAR * mixed, 6)

    def cost(self, genome: g.Genome) -> float:
        """How unfamiliar a tree's features are."""
        masks, below = genome[:, g.PRESENT].tolist(), self.geometry.below
        return sum(self.costs[n] for mask in masks for n in bits(mask) if not mask & below[n])

    def _rebound(self, rows: list[list[int]], old: int) -> list[list[int]]:
        """With the variables of one feature on the plainest that splits their classes alike."""
        bound = [at for at, row in enumerate(rows) if g.letter(row, old)]
        visible, bare = -1 if rows[0][g.FLAGS] & g.FAITHFUL else self._members(rows[0]), rows.copy()
        for at in bound:
            bare[at] = list(without_nodes(rows[at], 1 << old))

        def split(node: int) -> list[list[int]]:
            return [[each & self.classes[node, plus] for each in classes] for plus in (0, 1)]

        classes = [visible & self._members(bare[at]) for at in bound]
        taken = reduce(or_, (bare[at][g.PRESENT] for at in bound))
        lacked = reduce(or_, (g.absent(bare[at], self.geometry.binary) for at in bound))
        free = self.geometry.binary & ~reduce(
            or_, (self.geometry.subtree[n] for n in bits(lacked)), taken
        )
        alike = [node for node in bits(free) if sorted(split(node)) == sorted(split(old))]
        new = min([old, *alike], key=self.costs.__getitem__)
        is_inverted = split(new) != split(old)  # which matters if another feature has the variable
        for at in bound:
            bare[at] = self._with(bare[at], ((new, (rows[at][g.PLUS] >> old & 1) ^ is_inverted),))
            g.set_letter(bare[at], new, g.letter(rows[at], old))
        return bare

    def _members(self, row: list[int]) -> int:
        """A variable asks only that a segment have its node."""
        members = self._class(self._taken_apart(row)[1], self.everything)
        for node in bits(g.variables(row) & ~1):
            members &= self.classes[node, 0] | self.classes[node, self.geometry.is_binary(node)]
        return members

    def _class(self, spelling: Spelling, among: int) -> int:
        return reduce(and_, map(self.classes.__getitem__, spelling), among)

    def _cost(self, values: Spelling) -> float:
        """A feature that a tree repeats is paid for once, which keeps *[+high][-high] as it is."""
        binary = {node for node, _ in values if self.geometry.is_binary(node)}
        places = [node for node, _ in values if node not in binary]
        features = sum(self.costs[node] for node in sorted([*binary, *places]))
        features += _UNFAMILIAR * len(self._negative.intersection(values))
        return features + _REPEAT_COST * (len(values) + len(self._absences.intersection(values)))

    def _plainest(self, options: Iterable[list[Spelling]]) -> tuple[Spelling, ...]:
        """A spelling for each class. They share features, so this is a beam search over them."""

        def cost(choice: tuple[Spelling, ...]) -> float:
            return self._cost(sum(choice, ()))

        choices: list[tuple[Spelling, ...]] = [()]
        for spellings in options:
            if len(choices) > _MOST_CHOICES:
                choices = heapq.nsmallest(_MOST_CHOICES, choices, key=cost)
            choices = [(*choice, spelling) for choice in choices for spelling in spellings]
        return min(choices, key=cost)

    def _options(self, own: Spelling, among: int, bound: int) -> list[Spelling]:
        """A class's present spelling, and the plainest others. Variables are on `bound` nodes."""
        wanted, key = self._class(own, among), (own, among, bound)
        if not wanted:  # any contradiction would spell it
            return [own]
        if key not in self._known:
            true = [
                (node, plus)
                for (node, plus), has in self.classes.items()
                if not wanted & ~has and among & ~has and not bound >> node & 1
            ]
            others = [
                spelling
                for size in range(1, min(len(own) + 1, _MOST_FEATURES) + 1)
                for spelling in combinations(true, size)
                if self._class(spelling, among) == wanted and is_writable(spelling, self.geometry)
            ]
            self._known[key] = [own, *sorted(others, key=self._cost)[:_MOST_OPTIONS]]
        return self._known[key]

    def _taken_apart(self, row: list[int]) -> tuple[list[int], Spelling]:
        """A row with nothing but its variables, and the values that were written beside them."""
        kept = reduce(or_, (self.geometry.path[node] for node in bits(g.variables(row))), 1)
        bare = list(without_nodes(row, ~kept))
        return bare, tuple(
            (node, row[g.PLUS] >> node & 1)
            for node in bits(row[g.PRESENT] & ~kept)
            if not row[g.PRESENT] & self.geometry.below[node]
        )

    def _with(self, row: list[int], spelling: Spelling) -> list[int]:
        for node, plus in spelling:
            row[g.PRESENT] |= self.geometry.path[node]
            row[g.PLUS] |= plus << node
        return row
