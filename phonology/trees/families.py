"""Trees in bulk: every frame of a size, and every way to fill one with features and properties.

A frame has constituents, Roots, edges, heads, gaps and at most one Root that mentions its input.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phonology.features.geometry import Geometry
from phonology.trees import genome as g

Frame = list[list[int]]
Fillings = g.Genome  # rows with only the flags and features to be added to a row of a frame
_EDGES = [g.LEFT, g.RIGHT]


def fillings(parts: Iterable[tuple[int, int, int]]) -> Fillings:
    """Each has flags, and the masks of the nodes that are present and of those that are plus."""
    given = np.array(list(parts), np.int64).reshape(-1, 3)
    rows = np.zeros((len(given), g.COLUMNS), np.int64)
    rows[:, [g.FLAGS, g.PRESENT, g.PLUS]] = given
    return rows


class Family(NamedTuple):
    """Trees of one frame. Each of the rows in `slots` takes any of its own fillings."""

    frame: Frame
    slots: list[int]
    fillings: list[Fillings]

    def total(self) -> int:
        return math.prod(map(len, self.fillings))

    def genomes(self, batch: int) -> Iterator[g.Genome]:
        """The trees, stacked at most `batch` at a time."""
        shape, frame = [1, *map(len, self.fillings)], np.array(self.frame)
        for first in range(0, self.total(), batch):
            numbers = np.arange(first, min(first + batch, self.total()))
            trees = np.repeat(frame[None], len(numbers), axis=0)
            choices = np.unravel_index(numbers, shape)[1:]
            for slot, own, chosen in zip(self.slots, self.fillings, choices, strict=True):
                trees[:, slot] |= own[chosen]
            yield trees


def one_node(kind: int, own: Fillings, with_later: bool = False) -> g.Genome:
    """A tree of one node for each filling. `with_later` gives a mark for each node after it."""
    below = [g.row(kind), g.row(kind, g.SKIP)] if with_later else [g.row(kind)]
    frame = _under(g.row(g.WORD, g.PER_PAIR * with_later), below)
    trees = np.repeat(np.array(frame)[None], len(own), axis=0)
    trees[:, 1] |= own
    return trees


def filled(
    frame: Frame, size: int, of_size: Callable[[int, int], Fillings], geometry: Geometry
) -> Iterator[Family]:
    """The ways to share a size among a frame's rows, given the fillings for a kind and a size."""
    # A tier, an input and a change are in a frame only to be filled.
    needed = [at for at, row in enumerate(frame) if row[g.KIND] > g.ROOT]
    if frame[0][g.PRESENT]:
        needed.append(0)
    optional = [at for at in range(1, len(frame)) if len(of_size(frame[at][g.KIND], 1))]
    slots = sorted({*needed, *optional})
    for shares in itertools.combinations_with_replacement(slots, size):
        if not all(at in shares for at in needed):
            continue
        own = [of_size(frame[slot][g.KIND], shares.count(slot)) for slot in slots]
        for at, row in enumerate(frame[slot] for slot in slots):
            if taken := g.variables(row) & geometry.binary:
                own[at] = own[at][own[at][:, g.PRESENT] & taken == 0]
            if row[g.FLAGS] & g.HEAD:
                own[at] = own[at][own[at][:, g.FLAGS] & g.HEAD << g.NOT == 0]
        if all(map(len, own)):
            yield Family(frame, slots, own)


def bound(frame: Frame, count: int, nodes: Sequence[int], geometry: Geometry) -> Iterator[Frame]:
    """The frame with `count` variables, each on two syllables or on one of `nodes` of two Roots."""
    choices = {g.SYLLABLE: [0], g.ROOT: nodes}
    places = [
        (first, second, node)
        for first, second in itertools.combinations(range(1, len(frame)), 2)
        if count and frame[first][g.KIND] == frame[second][g.KIND]
        for node in choices.get(frame[first][g.KIND], ())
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


class Frames(NamedTuple):
    """What frames may have."""

    dependents: dict[int, list[int]]  # the kinds of constituent that may hang from each kind
    edits: list[int]  # any of DELETED, INSERTED and MOVED
    pairs: bool  # whether a frame with a gap may count pairs

    def of_size(self, size: int, spare: int) -> Iterator[Frame]:
        """The frames of exactly this size that `spare` features could fill."""
        for tier in (0, 1):
            for flags, left in _flagged([*_EDGES, g.PER_PAIR] if self.pairs else _EDGES, size):
                word = g.row(g.WORD, flags)
                word[g.PRESENT] = tier
                for below in self._below(g.WORD, left):
                    if not flags & g.PER_PAIR or any(row[g.FLAGS] & g.SKIP for row in below):
                        yield _under(word, below)
        if self.edits:
            yield from self._of_faithfulness(size, spare)

    def _of_faithfulness(self, size: int, spare: int) -> Iterator[Frame]:
        plain, source, change = self._replace(edits=[]), g.row(g.INPUT), g.row(g.CHANGE)
        # An edit counts as one. An input or a change counts as its features.
        ways: list[tuple[int, Frame]] = [(edit, []) for edit in self.edits]
        if spare:
            ways += [(0, [source]), (0, [change])]
            ways += [(edit, [source]) for edit in self.edits if edit == g.DELETED]
        for edit, facets in ways:
            for frame in plain.of_size(size - bool(edit), spare):
                for at in (at for at, row in enumerate(frame) if row[g.KIND] == g.ROOT):
                    rows = [row.copy() for row in frame]
                    for above, row in enumerate(rows[: at + 1]):
                        row[g.SPAN] += len(facets) * (above + row[g.SPAN] > at)
                    rows[0][g.FLAGS] |= g.FAITHFUL
                    rows[at][g.FLAGS] |= edit
                    yield [*rows[: at + 1], *facets, *rows[at + 1 :]]

    def _below(self, parent: int, size: int) -> Iterator[Frame]:
        """The dependents of a node are all constituents or all Roots."""
        if size and self.dependents[parent]:
            yield from self._siblings(self.dependents[parent], size, [g.HEAD], False)
        yield from self._siblings([g.ROOT], size, [g.HEAD], one_head=parent == g.SYLLABLE)

    def _siblings(
        self, kinds: list[int], size: int, marks: list[int], one_head: bool
    ) -> Iterator[Frame]:
        """Runs of exactly this size. The first of each may have the given marks."""
        if not size:
            yield []
        for kind in kinds:
            is_root = kind == g.ROOT
            for flags, spare in _flagged(marks if is_root else [*_EDGES, *marks], size - 1):
                has_had_head = one_head and (flags & g.HEAD or g.HEAD not in marks)
                later = [g.SKIP] if has_had_head else [g.HEAD, g.SKIP]
                for inside in range(1 if is_root else spare + 1):
                    for below in [[]] if is_root else self._below(kind, inside):
                        for rest in self._siblings(kinds, spare - inside, later, one_head):
                            yield _under(g.row(kind, flags), below) + rest


def _flagged(flags: list[int], size: int) -> Iterator[tuple[int, int]]:
    """Each choice among some flags that fits in a size, and how much of the size is left."""
    for count in range(min(size, len(flags)) + 1):
        for chosen in itertools.combinations(flags, count):
            yield sum(chosen), size - count


def _under(top: list[int], below: Frame) -> Frame:
    rows = [top.copy(), *below]
    rows[0][g.SPAN] = len(rows)
    return rows
