"""Bans that are presumed to hold until a list of clusters shows otherwise.

Such a list says which clusters are absent, but not which of those are worse. Other languages do:
they more often have a cluster that breaks fewer bans on a single feature, and least often one
that goes against sonority. These bans have a prior mean above 0, so that each keeps some weight
even where others have already ruled out all that it marks.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from breeder.evolution.genotypes import end_to_end
from breeder.lexicon.tidying import Tidier
from phonology import genome as g
from phonology.geometry import Geometry, bits

SONORITY, SONORITY_FACTOR = ("son", "approx", "cons"), 4.0


class Presumption(NamedTuple):
    genome: g.Genome
    mean: float


def presumptions(geometry: Geometry, tidy: Tidier, mean: float) -> dict[int, Presumption]:
    """By its meaning: each ban such as *[+voice][-voice] or *[Lab][Lab], and its prior mean.

    Both a rise and a fall in sonority are among them. The list overrules the one that it has.
    """
    sonority = list(map(geometry.find, SONORITY))
    bans = [
        Presumption(_pair(geometry, node, signs), mean * (SONORITY_FACTOR if is_slope else 1))
        for node in bits(int(tidy.rules["features"][0]) & ~1 if mean else 0)
        for signs in product((0, 1) if geometry.is_binary(node) else (0,), repeat=2)
        for is_slope in [node in sonority and signs[0] != signs[1]]
    ]
    bans.sort(key=lambda ban: ban.mean)  # of two with one meaning, the later is kept
    brood = tidy(*end_to_end([ban.genome for ban in bans]))
    return {
        int(brood.meaning[at]): ban
        for at, ban in enumerate(bans)
        if np.isfinite(brood.size[at]) and (brood.genome(at)[1:, g.PRESENT] > 1).all()
    }


def _pair(geometry: Geometry, node: int, signs: tuple[int, ...]) -> g.Genome:
    genome = np.array([g.row(g.WORD), g.row(g.ROOT), g.row(g.ROOT)])
    genome[0, g.SPAN] = len(genome)
    genome[1:, g.PRESENT], genome[1:, g.PLUS] = geometry.path[node], np.array(signs) << node
    return genome
