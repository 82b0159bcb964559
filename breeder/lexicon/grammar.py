"""A probability for every string: a baseline, times the exponential of its harmony."""

from typing import NamedTuple

import numpy as np

from breeder.evolution.pool import Reals
from breeder.lexicon.slots import Edits, Strings, lay_out_edits
from phonology.corpus import Inventory
from phonology.genome import Genome
from phonology.marking import count


class Grammar(NamedTuple):
    """Weighted constraints, and a log weight for each length, which is no part of harmony."""

    genomes: list[Genome]
    weights: Reals
    by_length: Reals  # from a length of 0

    def log_weights(self, strings: Strings, edits: Edits, inventory: Inventory) -> Reals:
        """ln P of each edited word, but for a constant."""
        marks = count(self.genomes, lay_out_edits(strings, edits, inventory))
        return self.by_length[edits.lengths(strings)] - np.einsum("c,cw->w", self.weights, marks)
