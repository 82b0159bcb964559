"""How constraints tell winners from losers: exactly for a few, and roughly for thousands."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from breeder.evolution.genotypes import Members, Store
from breeder.evolution.pool import Reals
from breeder.lexicon.losers import Pairs
from phonology import genome as g
from phonology.corpus import WORD_START, Bits
from phonology.genome import Genome
from phonology.jit import helper, kernel, lowest_bit, popcount
from phonology.matcher import ENDS, match, variables

ONE = np.uint64(1)


class Column(NamedTuple):
    """The choices in which the loser has more marks than the winner, or fewer, and by how many."""

    choices: NDArray[np.int32]
    differences: NDArray[np.int8]


def column_of(genome: Genome, pairs: Pairs) -> Column:
    size = len(pairs.winners.block)
    column = Column(np.empty(size + 1, np.int32), np.empty(size + 1, np.int8))
    found = _fill_column(np.array(genome), pairs, column)
    return Column(column.choices[:found].copy(), column.differences[:found].copy())


def as_matrix(columns: Sequence[Column], choices: int) -> sparse.csc_array:
    ends = np.cumsum([0, *(len(column.choices) for column in columns)], dtype=np.int32)
    rows, values = (np.concatenate(part) for part in zip(*columns, strict=True))
    return sparse.csc_array((values.astype(np.float32), rows, ends), (choices, len(columns)))


@kernel
def _fill_column(tree: Genome, pairs: Pairs, out: Column) -> int:
    match(tree, pairs.winners)
    match(tree, pairs.losers)
    won, lost = pairs.winners.work[ENDS], pairs.losers.work[ENDS]
    first = found = 0
    for block, starts in enumerate(pairs.winners.planes[WORD_START]):
        unlike = won[block] ^ lost[block]
        while unlike:
            choice = first + popcount(starts & (unlike ^ unlike - ONE)) - 1
            word = pairs.winners.positions[choice]
            difference = popcount(lost[block] & word) - popcount(won[block] & word)
            out.choices[found], out.differences[found] = choice, difference
            found += difference != 0
            unlike &= ~word
        first += popcount(starts)
    return found


@helper
def size_of(tree: Genome, costs: Reals) -> float:
    """How much there is to read: Roots, syllables, features, edges, gaps, heads and a tier."""
    size = costs[0] + costs[1] * (tree[0, g.PRESENT] != 0)
    for node in tree[: tree[0, g.SPAN]]:
        size += costs[2] * popcount(node[g.PRESENT] & ~1) + costs[3] * (node[g.KIND] == g.ROOT)
        size += costs[4] * (node[g.KIND] == g.SYLLABLE) + costs[5] * popcount(node[g.FLAGS])
        size += costs[6] * popcount(variables(node))
        size += costs[7] * (node[g.KIND] == g.ROOT and node[g.PRESENT] == 1)
    return size


@kernel
def fill_sizes(store: Store, numbers: Members, sizes: Reals, costs: Reals) -> None:
    for at, number in enumerate(numbers):
        sizes[at] = size_of(store.rows[store.start[number] :], costs)


@kernel
def tally(
    store: Store, offspring: Members, mothers: Members, errors: Pairs, kept: Bits, out: Members
) -> None:
    """For each offspring: its marks on losers less those on winners, and how many do not cancel.

    Then the same for the difference between it and its mother. Sisters should lie side by side.
    """
    won, lost = errors.winners.work[ENDS], errors.losers.work[ENDS]
    her_up, her_down = kept[0], kept[1]
    for at, child in enumerate(offspring):
        if at == 0 or mothers[at] != mothers[at - 1]:
            match(store.rows[store.start[mothers[at]] :], errors.winners)
            match(store.rows[store.start[mothers[at]] :], errors.losers)
            hers = her_marks = 0
            for i in range(len(won)):
                her_up[i], her_down[i] = lost[i] & ~won[i], won[i] & ~lost[i]
                hers += popcount(lost[i]) - popcount(won[i])
                her_marks += popcount(won[i])
        match(store.rows[store.start[child] :], errors.winners)
        match(store.rows[store.start[child] :], errors.losers)
        ups = downs = changes = marks = 0
        for i in range(len(won)):
            up, down = lost[i] & ~won[i], won[i] & ~lost[i]
            ups, downs = ups + popcount(up), downs + popcount(down)
            marks += popcount(won[i])
            changes += popcount(up ^ her_up[i] | down ^ her_down[i])
        out[at, 0], out[at, 1] = ups - downs, ups + downs
        out[at, 2], out[at, 3] = ups - downs - hers, changes
        out[at, 4], out[at, 5] = marks, marks - her_marks
