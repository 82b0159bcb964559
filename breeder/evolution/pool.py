"""The gene pool: the distinct genomes of a run, each with its marks on the words at hand.

A packed population is an array of numbers into the pool.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.evolution.genotypes import Genotypes, Members, Store, end_to_end
from breeder.evolution.rows import unsigned
from breeder.evolution.rules import Rules
from phonology.features.chart import Chart
from phonology.jit import helper, kernel
from phonology.matching.corpus import Corpus
from phonology.matching.faithfulness import difference
from phonology.matching.matcher import fill_marks, variables
from phonology.trees import genome as g
from phonology.trees.genome import Genome
from phonology.words import Word

Reals = NDArray[np.float64]
Marks = NDArray[np.int8]

# A genome's traits are its top row's flags and these. A blind tree mentions nothing in which the
# words differ, and a bare one has no features at all.
VIABLE, BLIND, BARE = 1 << 8, 1 << 9, 1 << 10
# A byte from each of these bits holds a count: of syllables, and of the most Roots side by side.
SYLLABLES, ROOTS = 16, 24


class Contrast(NamedTuple):
    """How the words that the learner has met, which come first in the corpus, differ."""

    words: int
    most_syllables: int
    differing: int  # the nodes of the geometry that differ; every bit if the words' shapes do


class PoolScores(NamedTuple):
    """What the kernels know of each genome of a store."""

    marks: Marks  # by genome and word
    traits: Members
    contrast: Contrast


def contrast_of(words: Sequence[Word], chart: Chart) -> Contrast:
    shapes = {word.roles: word for word in words}
    differing = -1
    if len(shapes) == 1:
        differing = 0
        for first, *others in map(set, zip(*(word.segments for word in words), strict=True)):
            for other in others:
                differing |= difference(first, other, chart)
    most = max((len(word.syllables()) for word in shapes.values()), default=0)
    return Contrast(len(words), most, differing)


@helper(forceinline=True)
def outline(tree: Genome, contrast: Contrast) -> int:
    """The traits that take no matching."""
    mentioned, beyond_features = 1, tree[0, g.PRESENT]
    syllables = roots = most_roots = 0
    flags = tree[0, g.FLAGS] & (VIABLE - 1)
    for row in range(1, tree[0, g.SPAN]):
        has_properties = tree[row, g.FLAGS] >= g.PARSED
        if has_properties or tree[row, g.KIND] not in (g.SYLLABLE, g.ROOT):
            return flags  # the reasoning of `shortcuts` holds for the paper's nodes alone
        mentioned |= tree[row, g.PRESENT]
        beyond_features |= variables(tree[row])
        if tree[row, g.KIND] == g.ROOT:
            roots += 1
        else:
            syllables, roots = syllables + 1, 0
        most_roots = max(most_roots, roots)
    if not (mentioned & contrast.differing or beyond_features):
        flags |= BLIND
    if mentioned == 1:
        flags |= BARE
    return flags | syllables << SYLLABLES | most_roots << ROOTS


@helper(forceinline=True)
def breaks_restriction(tree: Genome, rules: Rules) -> bool:
    """Whether some Root contains a bundle that a hard restriction bans."""
    broken = False
    for node in tree[: tree[0, g.SPAN]]:
        for ban in range(rules.restriction_count):
            clashing = (node[g.PLUS] ^ rules.banned_plus[ban] | variables(node)) & rules.binary
            broken |= not rules.banned[ban] & (~node[g.PRESENT] | clashing)
    return broken


@helper
def traits_of(tree: Genome, marks: Marks, contrast: Contrast, rules: Rules) -> int:
    """A tree is viable unless it breaks a hard restriction or scores all candidates alike."""
    traits = outline(tree, contrast)
    if tree[0, g.FLAGS] & g.FAITHFUL and tree[0, g.FLAGS] & g.FROZEN_FORM:
        return traits | VIABLE
    differing = 0
    for word in range(contrast.words):
        differing |= marks[word] ^ marks[0]
    return traits | VIABLE if differing and not breaks_restriction(tree, rules) else traits


@kernel
def _fill_traits(first: int, last: int, store: Store, scores: PoolScores, rules: Rules) -> None:
    for number in range(first, last):
        tree = store.rows[store.start[number] :]
        scores.traits[number] = traits_of(tree, scores.marks[number], scores.contrast, rules[0])


@kernel
def _census(members: Members, tally: Members, numbers: Members, counts: Members) -> int:
    found = 0
    for member in members:
        numbers[unsigned(found)] = member
        found += tally[unsigned(member)] == 0
        tally[unsigned(member)] += 1
    for at in range(found):
        counts[at], tally[unsigned(numbers[at])] = tally[unsigned(numbers[at])], 0
    return found


@kernel
def _add_marks(
    numbers: Members, counts: Members, marks: Marks, traits: Members, totals: NDArray[np.int32]
) -> None:
    for at, number in enumerate(numbers):
        own, weight = marks[number], counts[at] if traits[number] & g.REWARD else -counts[at]
        for word in range(len(totals)):
            totals[word] += np.int32(weight) * np.int32(own[word])


@kernel
def _fitness(
    members: Members,
    marks: Marks,
    traits: Members,
    pair: tuple[int, int],
    powers: Reals,
    out: Reals,
) -> None:
    winners, losers = marks[:, pair[0]], marks[:, pair[1]]
    for at in range(len(members)):
        number = unsigned(members[at])
        d = np.int64(losers[number]) - winners[number]
        out[at] = powers[unsigned(len(powers) // 2 + (-d if traits[number] & g.REWARD else d))]


def powers_of(base: float) -> Reals:
    """`base` to every power that a difference in marks can be, with the 0th in the middle."""
    return base ** np.arange(-127.0, 128.0)


class Pool:
    """Genomes by number. The numbers hold until `keep_only` is called."""

    def __init__(self, corpus: Corpus, contrast: Contrast, rules: NDArray[Any]) -> None:
        self.corpus, self.rules = corpus, rules
        self.genotypes = Genotypes(16_000, 450_000)  # memory that is not touched costs nothing
        self.has_frozen, self.largest = False, 1  # of the genomes that were added, not bred
        nothing = np.empty((0, len(corpus.block)), np.int8)
        self.scores = PoolScores(nothing, np.empty(0, np.int64), contrast)
        self._fit_scores(0)

    def meet(self, contrast: Contrast, members: Members) -> Members:
        """Judge viability by other words. Returns the members' new numbers."""
        self.scores = self.scores._replace(contrast=contrast)
        return self.keep_only(members)

    def add(self, genomes: list[Genome]) -> Members:
        """The numbers of some genomes."""
        rows, starts = end_to_end(genomes)
        tops = rows[starts]
        frozen = tops[:, g.FLAGS] & g.FROZEN != 0
        self.has_frozen |= bool(frozen.any())
        self.largest = int(tops[:, g.SPAN].max(initial=self.largest))
        return self._add_rows(rows, starts)

    def is_viable(self, genome: Genome) -> bool:
        """Judge a genome without keeping it."""
        store, draft = self.genotypes.store, len(self.genotypes)
        store.rows[store.start[draft] :][: len(genome)] = genome
        self._assess(draft, draft + 1)
        return bool(self.scores.traits[draft] & VIABLE)

    def _add_rows(self, rows: Genome, starts: Members) -> Members:
        known = len(self.genotypes)
        numbers = self.genotypes.add(rows, starts)
        self._fit_scores(known)
        self._assess(known, len(self.genotypes))
        return numbers

    def _assess(self, first: int, last: int) -> None:
        store = self.genotypes.store
        fill_marks(store.rows[store.start[first] :], self.corpus, self.scores.marks[first:last])
        _fill_traits(first, last, store, self.scores, self.rules)

    def _fit_scores(self, known: int) -> None:
        # One row more than the store holds, for the draft.
        room = self.genotypes.capacity + 1
        if room > len(self.scores.traits):
            marks, traits, _ = self.scores
            self.scores = self.scores._replace(
                marks=np.empty((room, marks.shape[1]), np.int8), traits=np.empty(room, np.int64)
            )
            self.scores.marks[:known], self.scores.traits[:known] = marks[:known], traits[:known]
            self._tally = np.zeros(room, np.int64)

    def reserve(self, genomes: int, rows: int) -> None:
        """Make sure that this many more fit."""
        self.genotypes.reserve(genomes, rows)
        self._fit_scores(len(self.genotypes))

    def keep_only(self, members: Members) -> Members:
        """Forget every genome but these. Returns their new numbers."""
        numbers, inverse = np.unique(members, return_inverse=True)
        living = Genotypes(len(numbers), self.genotypes.row_count)
        living.adopt(self.genotypes, numbers)
        self.genotypes.clear()
        return self._add_rows(living.rows, living.store.start[: len(living)])[inverse]

    def census(self, members: Members) -> tuple[Members, Members]:
        """The distinct members, in order of first appearance, and how many there are of each."""
        numbers, counts = np.empty(len(members) + 1, np.int64), np.empty(len(members), np.int64)
        found = _census(members, self._tally, numbers, counts)
        return numbers[:found], counts[:found].copy()

    def harmony(self, numbers: Members, counts: Members, zeta: float) -> Reals:
        """Each word's harmony, when every copy weighs `zeta`."""
        marks, traits, _ = self.scores
        totals = np.zeros(marks.shape[1], np.int32)
        _add_marks(numbers, counts, marks, traits, totals)
        return np.multiply(totals, zeta, dtype=np.float64)

    def fitness(self, members: Members, winner: int, loser: int, powers: Reals) -> Reals:
        """(1 + ε)^d, where d is how much better a member scores the winner (equation 2)."""
        (marks, traits, _), fitness = self.scores, np.empty(len(members))
        _fitness(members, marks, traits, (winner, loser), powers, fitness)
        return fitness

    def signed_marks(self, members: Members, words: Members) -> Members:
        """Marks as they count towards harmony, by member and word."""
        signs = np.where(self.scores.traits[members] & g.REWARD, 1, -1)
        return (signs[:, None] * self.scores.marks[members[:, None], words]).astype(np.int64)
