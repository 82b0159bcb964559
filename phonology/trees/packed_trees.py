"""Many trees in one array, for code that stores them without reading a genome's columns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonology.trees import genome as g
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
