"""Every tree up to a size: the constraints that the MaxEnt learner has by default.

A tree's size is the count of its constituents, Roots, features, properties, edges, heads and gaps,
with two for a variable. Class nodes that a feature implies are free, so `*[-voice]]σ` has size 4.
Levels, properties and faithfulness take part only where they make a difference to the words.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np

from breeder.evolution.pool import VIABLE, Pool, contrast_of
from breeder.evolution.rules import fitted, make_rules
from breeder.experiment.variation import Limits, Mutation
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.geometry import bits
from phonology.matching.corpus import lay_out
from phonology.matching.faithfulness import difference
from phonology.matching.marking import count
from phonology.roles import STARTS_SYLLABLE
from phonology.trees import genome as g
from phonology.trees.families import Family, Fillings, Frames, bound, filled, fillings, one_node
from phonology.words import Word

MAX_TREES = 3_000_000
MAX_MARKS = 50_000_000  # distinct constraints times words
_FRAME_COST = 30  # what a frame counts for against that limit, in trees
_BATCH_TREES, _BATCH_MARKS = 2000, 2_000_000


class TreeSpace:
    """The trees that `limits` allow, as they differ on some words."""

    def __init__(self, words: Sequence[Word], chart: Chart, limits: Limits) -> None:
        self.chart, self.limits, self.words = chart, limits, words
        segments = sorted({s for word in words for s in (*word.segments, *(word.source or ()))})
        self._rules = make_rules(chart, Mutation(), fitted(limits, words, chart))
        contrastive = 0
        for segment in segments:
            contrastive |= difference(segments[0], segment, chart)
        self._features = int(self._rules["features"][0]) & ~1
        self._variables = [0] + [
            node for node in bits(self._features) if chart.geometry.subtree[node] & contrastive
        ]
        self._corpus = lay_out(words, chart)
        self._segments = self._pool([Word(s, (s,), (STARTS_SYLLABLE,)) for s in segments])
        self._classes: set[bytes] = set()
        self._placements: set[tuple[int, bytes]] = set()
        # Each size is worked out once, after the smaller ones whose classes it must not repeat.
        self._bundles, self._properties = cache(self._new_bundles), cache(self._new_properties)
        self._fillings = cache(self._new_fillings)

    def distinct(self, size: int, variables: bool) -> list[tuple[int, g.Genome]]:
        """The first of the smallest trees for each way of marking the words, with its size."""
        advice = "Lower maxent.size, or list fewer limits.features, levels or properties."
        families, work = [], 0
        for own_size, family in self._families(size, variables):
            families.append((own_size, family))
            work += family.total() + _FRAME_COST
            if work > MAX_TREES:
                raise InputError(
                    f"There are over {MAX_TREES:,} trees of size {size}, the limit. {advice}"
                )
        pool, found, seen = self._pool(self.words), [], set[bytes]()
        most = 1 + min(_BATCH_TREES, _BATCH_MARKS // len(self.words))
        sized = (
            (own_size, tree)
            for own_size, family in families
            for stack in family.genomes(most)
            for tree in stack
        )
        while batch := list(islice(sized, most)):
            sizes, trees = zip(*batch, strict=True)
            found += [(sizes[at], trees[at].copy()) for at in _novel(pool, trees, seen)]
            if len(found) * len(self.words) > MAX_MARKS:
                raise InputError(
                    f"Over {len(found):,} trees of size {size} differ on {len(self.words):,} "
                    f"words, and the limit is {MAX_MARKS:,} marks. {advice}"
                )
        return found

    def _pool(self, words: Sequence[Word]) -> Pool:
        return Pool(lay_out(words, self.chart), contrast_of(words, self.chart), self._rules)

    def _new_bundles(self, size: int) -> list[tuple[int, int]]:
        """Masks for each class of the words' segments that takes this many features to name."""
        if not size:
            return [(1, 0)]
        geometry = self.chart.geometry
        # On a class node, plus means that it is absent. Only tone needs that.
        values = [
            (geometry.path[node], plus << node)
            for node in bits(self._features)
            for plus in range(1 + ((geometry.binary | geometry.tone) >> node & 1))
        ]
        grown = [
            (present | path, plus | value)
            for present, plus in self._bundles(size - 1)
            for path, value in values
            if not present & path & (geometry.binary | (plus | value) & geometry.tone)
        ]
        trees = one_node(g.ROOT, fillings((0, *masks) for masks in grown))
        return [grown[at] for at in _novel(self._segments, trees, self._classes)]

    def _new_properties(self, kind: int, size: int) -> list[int]:
        """Flags for each set of the words' nodes that takes this many properties to pick out."""
        if not size:
            self._placed_anew(kind, [g.HEAD | g.HEAD << g.NOT, 0, g.HEAD])  # none, all and heads
            return [0]
        allowed = int(self._rules["properties"][0, kind])
        flags = [1 << bit for bit in bits((allowed | allowed << g.NOT) & ~g.HEAD)]
        smaller = self._properties(kind, size - 1)
        return self._placed_anew(kind, [own | flag for own in smaller for flag in flags])

    def _placed_anew(self, kind: int, options: list[int]) -> list[int]:
        """Those flags that pick out other nodes than any before, by their number and places."""
        own, novel = fillings((flags, 0, 0) for flags in options), []
        tables = [count(list(one_node(kind, own, later)), self._corpus) for later in (False, True)]
        for flags, marks in zip(options, np.hstack(tables), strict=True):
            if (kind, marks.tobytes()) not in self._placements:
                self._placements.add((kind, marks.tobytes()))
                novel.append(flags)
        return novel

    def _new_fillings(self, kind: int, size: int) -> Fillings:
        """What a row of this kind can gain for this size. The top row stands for the tier."""
        if kind == g.CHANGE:
            paths = [self.chart.geometry.path[node] for node in self._variables]
            return fillings((0, path, 0) for path in paths if size == 1)
        if kind in (g.WORD, g.INPUT):
            return fillings((0, *masks) for masks in self._bundles(size))
        return fillings(
            (flags, *masks)
            for share in (range(size + 1) if kind == g.ROOT else [size])
            for flags in self._properties(kind, share)
            for masks in self._bundles(size - share)
        )

    def _frames(self) -> Frames:
        rules, kinds = self._rules[0], self.chart.hierarchy.by_kind
        dependents = {
            kind: [below for below in kinds if rules["dependents"][kind] >> below & 1]
            for kind in kinds
        }
        # Gradient alignment is for stress, which makes a difference if some syllables lack it.
        has_stress = g.STRESSED << g.NOT in self._properties(g.SYLLABLE, 1)
        edits = [1 << bit for bit in bits(int(rules["edits"]))]
        return Frames(dependents, edits, pairs=has_stress)

    def _families(self, largest: int, variables: bool) -> Iterator[tuple[int, Family]]:
        frames, geometry = self._frames(), self.chart.geometry
        for size in range(1, largest + 1):
            for spare in reversed(range(size)):
                for frame in frames.of_size(size - spare, spare):
                    if len(frame) - 1 > self.limits.nodes:
                        continue
                    for pairs in range(1 + spare // 2) if variables else [0]:
                        for each in bound(frame, pairs, self._variables, geometry):
                            for family in filled(each, spare - 2 * pairs, self._fillings, geometry):
                                yield size, family


def _novel(pool: Pool, trees: Iterable[g.Genome], seen: set[bytes]) -> list[int]:
    """Which trees are viable, and mark the pool's words in a way that is new to `seen`."""
    pool.keep_only(np.empty(0, np.int64))
    numbers = pool.add(list(trees))
    novel = []
    for at in np.flatnonzero(pool.scores.traits[numbers] & VIABLE).tolist():
        marks = pool.scores.marks[numbers[at]].tobytes()
        if marks not in seen:
            seen.add(marks)
            novel.append(at)
    return novel
