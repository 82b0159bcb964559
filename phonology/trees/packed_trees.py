"""Many trees in one array, for code that stores them without reading a genome's columns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonology.features.chart import Chart
from phonology.jit import kernel
from phonology.trees import genome as g
from phonology.trees.packing import ALLOWED_FLAGS, FACETS
from phonology.trees.tree import Tree

Places = NDArray[np.int64]


class PackedTrees(NamedTuple):
    """Tree number n starts at the row `starts[n]`."""

    rows: g.Genome
    starts: Places

    @classmethod
    def from_padded(cls, genomes: g.Genome) -> "PackedTrees":
        """The trees of an array that gives each the same number of rows."""
        count, length = genomes.shape[:2]
        return cls(genomes.reshape(-1, g.COLUMNS), np.arange(count) * length)

    def copied(self, numbers: Places) -> "PackedTrees":
        """Some of the trees end to end, without their flags `FROZEN`."""
        starts = self.starts[numbers]
        spans = self.rows[starts, g.SPAN]
        places = np.cumsum(spans) - spans
        rows = self.rows.take(np.repeat(starts - places, spans) + np.arange(spans.sum()), axis=0)
        rows[places, g.FLAGS] &= ~g.FROZEN
        return PackedTrees(rows, places)

    def genome(self, number: int) -> g.Genome:
        start = self.starts[number]
        return self.rows[start : start + self.rows[start, g.SPAN]].copy()

    @property
    def tiers(self) -> Places:
        """For each tree, the nodes that a segment on its tier has, and those that are plus."""
        return self.rows[self.starts, g.PRESENT : g.LETTER]

    def equal_to(self, tree: Tree, numbers: Places) -> Places:
        """The places among some numbers of those that are a given tree."""
        genome, starts = tree.genome, self.starts[numbers]
        alike = np.flatnonzero(self.rows[starts, g.SPAN] == len(genome))
        rows = self.rows[starts[alike, None] + np.arange(len(genome))]
        return alike[(rows == genome).all(axis=(1, 2))]

    @property
    def signs(self) -> Places:
        """1 for each reward, and -1 for each penalty."""
        return np.where(self.rows[self.starts, g.FLAGS] & g.REWARD, 1, -1)

    @property
    def is_faithfulness(self) -> NDArray[np.bool_]:
        return np.not_equal(self.rows[self.starts, g.FLAGS] & g.FAITHFUL, 0)


def is_well_formed(rows: g.Genome, chart: Chart) -> bool:
    """Whether the kernels can be trusted with genomes that lie end to end, as a file has them."""
    flags = np.zeros(len(ALLOWED_FLAGS), np.int64)  # 0 for a level that the chart lacks
    for kind in [*chart.hierarchy.labels, *FACETS]:
        flags[kind] = ALLOWED_FLAGS[kind] | g.FROZEN
    nodes, binary = (1 << len(chart.geometry.names)) - 1, chart.geometry.binary
    return bool(_is_well_formed(np.ascontiguousarray(rows), flags, nodes, binary))


@kernel
def _is_well_formed(rows: g.Genome, flags: NDArray[np.int64], nodes: int, binary: int) -> bool:
    """From the last row back, so that a row's dependents have been checked before it is."""
    next_tree = len(rows)
    for at in range(len(rows) - 1, -1, -1):
        row, kind, span = rows[at], rows[at, g.KIND], rows[at, g.SPAN]
        if not (0 <= kind < len(flags) and flags[kind]) or row[g.FLAGS] & ~flags[kind]:
            return False
        letters = row[g.LETTER] | row[g.LETTER + 1] | row[g.LETTER + 2]
        if (row[g.PRESENT] | row[g.PLUS]) & ~nodes or letters & ~row[g.PRESENT]:
            return False
        if row[g.LETTER + 2] & ~binary:  # an index above 3
            return False
        end = at + 1  # of those of its dependents that have been passed
        while end < next_tree and end - at < span and rows[end, g.KIND] > kind:
            end += rows[end, g.SPAN]
        if end - at != span or span > g.MAX_NODES or (kind == g.WORD and end != next_tree):
            return False
        if kind == g.WORD:
            next_tree = at
    return next_tree == 0
