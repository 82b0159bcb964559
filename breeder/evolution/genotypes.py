"""A store that numbers genomes, so that equal ones are kept and scored once.

Genomes are told apart by fingerprints of 64 bits, which spares fetching their rows. The chance that
any two of 100,000 genomes share one is below 1 in 10⁹.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.evolution.editing import copy_subtree
from breeder.evolution.rng import STEP, scramble
from breeder.evolution.rows import rows_from, unsigned
from phonology.jit import helper, kernel
from phonology.matching.matcher import variables
from phonology.trees import genome as g
from phonology.trees.genome import Genome

Members = NDArray[np.int64]  # numbers of genomes

VACANT = -1
DRAFT_ROWS = 3 * g.MAX_NODES  # room after the last genome, to build the next one in


class Store(NamedTuple):
    """Genome n is `rows[start[n] : start[n + 1]]`. What follows the last is the draft."""

    rows: Genome
    start: Members
    fingerprints: NDArray[np.uint64]
    slots: NDArray[np.int32]  # a hash table of numbers
    size: Members  # of one element, so that kernels can change it


@helper(forceinline=True)
def draft_of(store: Store) -> int:
    return store.start[unsigned(store.size[0])]


@helper(forceinline=True)
def has_room(store: Store, genomes: int, rows: int) -> bool:
    spare_rows = len(store.rows) - DRAFT_ROWS - store.start[store.size[0]]
    return store.size[0] + genomes < len(store.start) and rows <= spare_rows


@helper(forceinline=True)
def fingerprint_of(tree: Genome) -> np.uint64:
    """The sum of a random-looking number for each value in each place (Zobrist hashing)."""
    total = np.uint64(0)
    for row in range(tree[0, g.SPAN]):
        node = tree[unsigned(row)]
        place = row << 16 | node[g.SPAN] << 8 | node[g.KIND] << 4
        for column in (g.FLAGS, g.PRESENT, g.PLUS):
            total += _random_number(node[column], place + column)
        if variables(node):
            for column in range(g.LETTER, g.COLUMNS):
                total += _random_number(node[column], place + column)
    return total


@helper(forceinline=True)
def _random_number(value: int, place: int) -> np.uint64:
    return scramble(np.uint64(value) + np.uint64(place) * STEP)


@helper(forceinline=True)
def find_slot(store: Store, fingerprint: np.uint64) -> np.uint64:
    """The slot that holds the number of a genome, or that is vacant for it."""
    last = unsigned(len(store.slots) - 1)
    slot = fingerprint & last
    while store.slots[slot] != VACANT:
        if store.fingerprints[unsigned(store.slots[slot])] == fingerprint:
            break
        slot = (slot + unsigned(1)) & last
    return slot


@helper(forceinline=True)
def commit(store: Store, slot: np.uint64, fingerprint: np.uint64) -> None:
    """Give the draft the next number."""
    number = store.size[0]
    store.slots[slot], store.fingerprints[number] = number, fingerprint
    store.start[number + 1] = draft_of(store) + store.rows[draft_of(store), g.SPAN]
    store.size[0] += 1


@helper(forceinline=True)
def _number_of(store: Store, tree: Genome, fingerprint: np.uint64) -> int:
    slot = find_slot(store, fingerprint)
    if store.slots[slot] == VACANT:
        copy_subtree(tree, rows_from(store.rows, draft_of(store)))
        commit(store, slot, fingerprint)
    return store.slots[slot]


@kernel
def _add(store: Store, source: Genome, starts: Members, numbers: Members) -> None:
    for at, start in enumerate(starts):
        numbers[at] = _number_of(store, source[start:], fingerprint_of(source[start:]))


@kernel
def _adopt(store: Store, source: Store, theirs: Members, ours: Members) -> None:
    for at, number in enumerate(theirs):
        tree = rows_from(source.rows, source.start[number])
        ours[at] = _number_of(store, tree, source.fingerprints[number])


class Genotypes:
    """A `Store` that grows. Numbers are given in order of arrival, and do not change."""

    def __init__(self, genomes: int = 1024, rows: int = 4096) -> None:
        self.store = _empty_store(genomes, rows)
        self.numbering = object()  # replaced whenever the numbers lose their meaning

    def __len__(self) -> int:
        return self.store.size.item()

    def __getitem__(self, number: int) -> Genome:
        genome = self.store.rows[self.store.start[number] : self.store.start[number + 1]].copy()
        genome.flags.writeable = False
        return genome

    @property
    def capacity(self) -> int:
        return len(self.store.start) - 1

    @property
    def rows(self) -> Genome:
        """All the genomes, end to end."""
        return self.store.rows[: self.row_count]

    @property
    def row_count(self) -> int:
        return self.store.start.item(self.store.size.item())

    def reserve(self, genomes: int, rows: int) -> None:
        """Make sure that this many more fit."""
        if not has_room(self.store, genomes, rows):
            old, numbers = self.store, np.arange(len(self))
            self.store = _empty_store(2 * (len(self) + genomes), 2 * (self.row_count + rows))
            _adopt(self.store, old, numbers, np.empty_like(numbers))

    def clear(self) -> None:
        self.store.size[0], self.numbering = 0, object()
        self.store.slots.fill(VACANT)

    def add(self, source: Genome, starts: Members) -> Members:
        """The numbers of the genomes that start at some rows of `source`."""
        self.reserve(len(starts), int(source[starts, g.SPAN].sum()))
        numbers = np.empty_like(starts)
        _add(self.store, source, starts, numbers)
        return numbers

    def adopt(self, source: "Genotypes", numbers: Members) -> Members:
        """Our numbers for some of another store's genomes, which must be distinct."""
        self.reserve(len(numbers), min(source.row_count, len(numbers) * g.MAX_NODES))
        ours = np.empty(len(numbers), np.int64)
        _adopt(self.store, source.store, numbers, ours)
        return ours


def end_to_end(genomes: list[Genome]) -> tuple[Genome, Members]:
    """Some genomes in one array, and the row where each starts."""
    rows = np.concatenate([np.empty((0, g.COLUMNS), np.int64), *genomes])
    return rows, starts_in(rows)


def starts_in(rows: Genome) -> Members:
    return np.flatnonzero(rows[:, g.KIND] == g.WORD)


def _empty_store(genomes: int, rows: int) -> Store:
    return Store(
        np.empty((rows + DRAFT_ROWS, g.COLUMNS), np.int64),
        np.zeros(genomes + 1, np.int64),
        np.empty(genomes, np.uint64),
        np.full(4 << genomes.bit_length(), VACANT, np.int32),
        np.zeros(1, np.int64),
    )
