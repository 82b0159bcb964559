"""A store that numbers genomes, so that equal ones are kept and scored once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.evolution.rng import scramble
from breeder.evolution.rows import copy_rows, prefetch, rows_from, unsigned
from phonology.jit import helper, kernel, subroutine
from phonology.trees import genome as g
from phonology.trees.genome import Genome

Members = NDArray[np.int64]  # numbers of genomes

VACANT = -1
DRAFT_ROWS = 3 * g.MAX_NODES  # room after the last genome, to build the next one in
_WEIGHTS = np.random.SeedSequence(0).generate_state(3, np.uint64) | np.uint64(1)


class Store(NamedTuple):
    """Genome n is `rows[start[n] : start[n + 1]]`. What follows the last is the draft."""

    rows: Genome
    start: Members
    slots: NDArray[np.int32]  # a hash table of numbers
    size: Members  # of one element, so that kernels can change it


@helper(forceinline=True)
def draft_of(store: Store) -> int:
    return start_of(store, store.size[0])


@helper(forceinline=True)
def start_of(store: Store, number: int) -> int:
    return store.start[unsigned(number)]


@helper(forceinline=True)
def _first_slot(store: Store, tree: Genome) -> np.uint64:
    code = np.uint64(0)
    for row in range(tree[0, g.SPAN]):
        node = tree[unsigned(row)]
        shape = node[g.KIND] + (node[g.SPAN] << 4) + (node[g.FLAGS] << 12)
        letters = node[g.LETTER] + 3 * node[g.LETTER + 1] + 5 * node[g.LETTER + 2]
        values = np.uint64(node[g.PLUS] + 9 * letters) * _WEIGHTS[1]
        code = (code ^ code >> np.uint64(29)) * _WEIGHTS[0] + np.uint64(shape)
        code += np.uint64(node[g.PRESENT]) * _WEIGHTS[2] + values
    return scramble(code) & np.uint64(len(store.slots) - 1)


@helper(forceinline=True)
def find_slot(store: Store, at: int) -> Any:
    """The slot that holds the number of the genome at a row, or that is vacant for it."""
    tree = rows_from(store.rows, at)
    slot, mask = _first_slot(store, tree), np.uint64(len(store.slots) - 1)
    while store.slots[slot] != VACANT:
        other = rows_from(store.rows, start_of(store, store.slots[slot]))
        differing = other[0, g.SPAN] ^ tree[0, g.SPAN]
        for row in range(0 if differing else tree[0, g.SPAN]):
            ours, theirs = tree[unsigned(row)], other[unsigned(row)]
            for column in range(g.COLUMNS):
                differing |= ours[column] ^ theirs[column]
        if not differing:
            break
        slot = slot + np.uint64(1) & mask
    return np.int64(slot)


@helper(forceinline=True)
def commit(store: Store, slot: int) -> int:
    """Give the draft the next number."""
    number, at = store.size[0], draft_of(store)
    store.slots[slot], store.start[number + 1] = number, at + store.rows[at, g.SPAN]
    store.size[0] += 1
    return number


@subroutine(vectorize=False)
def _number_of(store: Store, source: Genome, start: int) -> int:
    copy_rows(source, start, store.rows, draft_of(store), source[start, g.SPAN])
    slot = find_slot(store, draft_of(store))
    return commit(store, slot) if store.slots[slot] == VACANT else store.slots[slot]


@kernel
def _add(store: Store, source: Genome, starts: Members, numbers: Members) -> None:
    for i, start in enumerate(starts):
        numbers[i] = _number_of(store, source, start)


@kernel
def _adopt(
    store: Store, source: Genome, start: Members, theirs: Members, known: Members, ours: Members
) -> None:
    for number in theirs:  # a large table is far from the processor, so ask for all slots at once
        if known[number] == VACANT:
            prefetch(store.slots, _first_slot(store, rows_from(source, start[number])))
    for i, number in enumerate(theirs):
        if known[number] == VACANT:
            known[number] = _number_of(store, source, start[number])
        ours[i] = known[number]


@kernel
def _rows_of(source: Genome, starts: Members) -> int:
    rows = 0
    for start in starts:
        rows += source[start, g.SPAN]
    return rows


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

    def has_room(self, genomes: int, rows: int) -> bool:
        store = self.store
        return store.size.item() + genomes < len(store.start) and (
            self.row_count + rows + DRAFT_ROWS <= len(store.rows)
        )

    def reserve(self, genomes: int, rows: int) -> None:
        """Make sure that this many more fit."""
        if not self.has_room(genomes, rows):
            old, starts = self.rows, self.store.start[: len(self)]
            self.store = _empty_store(2 * (len(starts) + genomes), 2 * (len(old) + rows))
            _add(self.store, old, starts, np.empty_like(starts))

    def clear(self) -> None:
        self.store.size[0], self.numbering = 0, object()
        self.store.slots.fill(VACANT)

    def add(self, source: Genome, starts: Members) -> Members:
        """The numbers of the genomes that start at some rows of `source`."""
        self.reserve(len(starts), _rows_of(source, starts))
        numbers = np.empty_like(starts)
        _add(self.store, source, starts, numbers)
        return numbers

    def adopt(self, source: "Genotypes", numbers: Members, known: Members) -> Members:
        """Our numbers for some of another's. `known` remembers them, and starts all VACANT."""
        self.reserve(len(numbers), source.row_count)
        ours = np.empty(len(numbers), np.int64)
        _adopt(self.store, source.store.rows, source.store.start, numbers, known, ours)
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
        np.full(2 << genomes.bit_length(), VACANT, np.int32),
        np.zeros(1, np.int64),
    )
