"""Every tree up to a size: the constraints that the MaxEnt learner has by default.

A tree's size is the count of its syllables, Roots, features, edges, heads and gaps, with two for a
variable. Class nodes that a feature implies are free, so `*[-voice]]σ` has size 4.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from breeder.evolution.pool import VIABLE, Pool, contrast_of
from breeder.evolution.rules import evolvable, make_rules
from breeder.experiment.variation import Limits, Mutation
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.geometry import bits
from phonology.matching.corpus import lay_out
from phonology.matching.faithfulness import difference
from phonology.trees import genome as g
from phonology.words import STARTS_SYLLABLE, Word

MAX_TREES = 3_000_000
MAX_MARKS = 50_000_000  # distinct constraints times words
_FRAME_COST = 30  # as many trees as take the time of one frame
_BATCH_MARKS = 2_000_000

Rows = list[list[int]]
Masks = NDArray[np.int64]  # PRESENT and PLUS of some bundles


class Family(NamedTuple):
    """Trees of one frame. Each of the rows in `slots` takes any of its own bundles."""

    frame: Rows
    slots: list[int]
    bundles: list[Masks]

    def total(self) -> int:
        return math.prod(map(len, self.bundles))

    def genomes(self, batch: int) -> Iterator[g.Genome]:
        """The trees, stacked at most `batch` at a time."""
        shape, frame = [1, *map(len, self.bundles)], np.array(self.frame)
        for first in range(0, self.total(), batch):
            numbers = np.arange(first, min(first + batch, self.total()))
            trees = np.repeat(frame[None], len(numbers), axis=0)
            choices = np.unravel_index(numbers, shape)[1:]
            for slot, bundles, chosen in zip(self.slots, self.bundles, choices, strict=True):
                trees[:, slot, g.PRESENT : g.PLUS + 1] |= bundles[chosen]
            yield trees


class TreeSpace:
    """The trees that `limits` allow, as they differ on some words."""

    def __init__(self, words: Sequence[Word], chart: Chart, limits: Limits) -> None:
        self.chart, self.limits, self.words = chart, limits, words
        segments = sorted({segment for word in words for segment in word.segments})
        limits = msgspec.structs.replace(limits, features=evolvable(chart, limits, segments))
        self._rules = make_rules(chart, Mutation(), limits)
        contrastive = 0
        for segment in segments:
            contrastive |= difference(segments[0], segment, chart)
        self._features = int(self._rules["features"][0]) & ~1
        self._variables = [0] + [
            node for node in bits(self._features) if chart.geometry.subtree[node] & contrastive
        ]
        self._segments = [Word(s, (s,), (STARTS_SYLLABLE,)) for s in segments]
        self._bundles: list[Masks] = [np.array([[1, 0]])]
        self._classes: set[bytes] = set()

    def distinct(self, size: int, variables: bool) -> list[tuple[int, g.Genome]]:
        """The first of the smallest trees for each way of marking the words, with its size."""
        advice = "Lower maxent.size, or list fewer limits.features."
        families, work = [], 0
        for own_size, family in self._families(size, variables):
            families.append((own_size, family))
            work += family.total() + _FRAME_COST
            if work > MAX_TREES:
                raise InputError(
                    f"There are over {MAX_TREES:,} trees of size {size}, the limit. {advice}"
                )
        pool, found = self._pool(self.words), []
        seen: set[bytes] = set()
        for own_size, family in families:
            for trees in family.genomes(1 + _BATCH_MARKS // len(self.words)):
                found += [(own_size, trees[at].copy()) for at in _novel(pool, trees, seen)]
                if len(found) * len(self.words) > MAX_MARKS:
                    raise InputError(
                        f"Over {len(found):,} trees of size {size} differ on {len(self.words):,} "
                        f"words, and the limit is {MAX_MARKS:,} marks. {advice}"
                    )
        return found

    def _pool(self, words: Sequence[Word]) -> Pool:
        return Pool(lay_out(words, self.chart), contrast_of(words, self.chart), self._rules)

    def _bundles_of(self, size: int) -> Masks:
        """A bundle for each class of the words' segments that takes this many features to name."""
        geometry = self.chart.geometry
        while len(self._bundles) <= size:
            values = [
                (geometry.path[node], plus << node)
                for node in bits(self._features)
                for plus in range(1 + geometry.is_binary(node))
            ]
            grown = [
                (present | path, plus | value)
                for present, plus in self._bundles[-1].tolist()
                for path, value in values
                if not present & path & geometry.binary
            ]
            masks = np.array(grown, np.int64).reshape(-1, 2)
            frame = _under(g.row(g.WORD), [g.row(g.ROOT)])
            batches = Family(frame, [1], [masks]).genomes(len(masks) + 1)
            pool = self._pool(self._segments)
            kept = [at for trees in batches for at in _novel(pool, trees, self._classes)]
            self._bundles.append(masks[kept])
        return self._bundles[size]

    def _families(self, largest: int, variables: bool) -> Iterator[tuple[int, Family]]:
        for size in range(1, largest + 1):
            for frame_size in range(1, size + 1):
                for frame in _frames(frame_size, self.limits.syllables):
                    if len(frame) - 1 > self.limits.nodes:
                        continue
                    spare = size - frame_size
                    for pairs in range(1 + variables * spare // 2):
                        for bound in self._bound(frame, pairs):
                            for family in self._filled(bound, spare - 2 * pairs):
                                yield size, family

    def _filled(self, frame: Rows, features: int) -> Iterator[Family]:
        """The ways to share some features among a frame's Roots and its tier."""
        slots = [0] * frame[0][g.PRESENT]
        slots += [at for at, row in enumerate(frame) if row[g.KIND] == g.ROOT]
        for shares in itertools.combinations_with_replacement(slots, features):
            if frame[0][g.PRESENT] and 0 not in shares:
                continue
            bundles = [self._bundles_of(shares.count(slot)) for slot in slots]
            for at, slot in enumerate(slots):
                if taken := g.variables(frame[slot]) & self.chart.geometry.binary:
                    bundles[at] = bundles[at][bundles[at][:, 0] & taken == 0]
            yield Family(frame, slots, bundles)

    def _bound(self, frame: Rows, count: int) -> Iterator[Rows]:
        """The frame with `count` variables, each on the same node of two Roots or syllables."""
        geometry = self.chart.geometry
        places = [
            (first, second, node)
            for first, second in itertools.combinations(range(1, len(frame)), 2)
            if count and frame[first][g.KIND] == frame[second][g.KIND]
            for node in (self._variables if frame[first][g.KIND] == g.ROOT else [0])
        ]
        for chosen in itertools.combinations(places, count):
            if len({(at, node) for *pair, node in chosen for at in pair}) < 2 * count:
                continue
            for agreements in itertools.product((1, 0), repeat=count):
                rows = [row.copy() for row in frame]
                for number, (first, second, node) in enumerate(chosen):
                    for at, sign in ((first, 1), (second, agreements[number])):
                        g.set_letter(rows[at], node, number + 1)
                        rows[at][g.PRESENT] |= geometry.path[node]
                        rows[at][g.PLUS] |= sign << node
                yield rows


def _novel(pool: Pool, trees: g.Genome, seen: set[bytes]) -> list[int]:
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


def _frames(size: int, syllables: bool) -> Iterator[Rows]:
    """The trees of exactly this size that have no features yet."""
    for tier in (0, 1):
        for flags, spare in _flagged([g.LEFT, g.RIGHT], size):
            word = g.row(g.WORD, flags)
            word[g.PRESENT] = tier
            for kind in (g.SYLLABLE, g.ROOT) if syllables and spare else (g.ROOT,):
                for below in _siblings(kind, spare, one_head=kind == g.SYLLABLE):
                    yield _under(word, below)


def _siblings(kind: int, size: int, one_head: bool, marks: int = g.HEAD) -> Iterator[Rows]:
    """Runs of syllables or Roots of exactly this size. The first may have the given marks."""
    if not size:
        yield []
    edges = [g.LEFT, g.RIGHT] if kind == g.SYLLABLE else []
    for flags, spare in _flagged(edges + [m for m in (g.HEAD, g.SKIP) if m & marks], size - 1):
        later = g.SKIP | (marks & ~flags if one_head else marks) & g.HEAD
        for inside in range(spare + 1 if kind == g.SYLLABLE else 1):
            for roots in _siblings(g.ROOT, inside, one_head=True):
                for rest in _siblings(kind, spare - inside, one_head, later):
                    yield _under(g.row(kind, flags), roots) + rest


def _flagged(flags: list[int], size: int) -> Iterator[tuple[int, int]]:
    """Each choice among some flags that fits in a size, and how much of the size is left."""
    for count in range(min(size, len(flags)) + 1):
        for chosen in itertools.combinations(flags, count):
            yield sum(chosen), size - count


def _under(top: list[int], below: Rows) -> Rows:
    rows = [top.copy(), *below]
    rows[0][g.SPAN] = len(rows)
    return rows
