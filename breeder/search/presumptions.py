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
from breeder.evolution.pool import Reals
from breeder.search.lexicon import Lexicon
from breeder.search.slots import lay_out_strings
from breeder.search.tidying import Tidier
from phonology.features.geometry import Geometry, bits
from phonology.matching.marking import count
from phonology.trees import genome as g

SONORITY, SONORITY_FACTOR = ("son", "approx", "cons"), 4.0
MOST_BROKEN = 0.02  # beyond this, other bans grow only to mark the remaining clusters as much


class Presumption(NamedTuple):
    genome: g.Genome
    mean: float


def presumptions(
    lexicon: Lexicon, evidence: Reals, tidy: Tidier, mean: float
) -> dict[int, Presumption]:
    """By its meaning: each ban such as *[+voice][-voice] or *[Lab][Lab], and its prior mean.

    Those that the list breaks are left out. So onsets get the bans on a fall in sonority, and
    codas those on a rise.
    """
    clusters = evidence * (lexicon.strings.lengths > 1)
    if not (mean and lexicon.is_of_clusters and clusters.any()):
        return {}
    geometry = lexicon.chart.geometry
    sonority = list(map(geometry.find, SONORITY))
    bans = [
        Presumption(_pair(geometry, node, signs), mean * (SONORITY_FACTOR if is_slope else 1))
        for node in bits(int(tidy.rules["features"][0]) & ~1)
        for signs in product((0, 1) if geometry.is_binary(node) else (0,), repeat=2)
        for is_slope in [node in sonority and signs[0] != signs[1]]
    ]
    bans.sort(key=lambda ban: ban.mean)  # of two with one meaning, the later is kept
    genomes = [ban.genome for ban in bans]
    brood = tidy(*end_to_end(genomes))
    marks = count(genomes, lay_out_strings(lexicon.strings, lexicon.inventory))
    is_obeyed = (marks > 0) @ clusters <= MOST_BROKEN * clusters.sum()
    return {
        int(brood.meaning[at]): ban
        for at, ban in enumerate(bans)
        if is_obeyed[at]
        and np.isfinite(brood.size[at])
        and (brood.genome(at)[1:, g.PRESENT] > 1).all()
    }


def _pair(geometry: Geometry, node: int, signs: tuple[int, ...]) -> g.Genome:
    genome = np.array([g.row(g.WORD), g.row(g.ROOT), g.row(g.ROOT)])
    genome[0, g.SPAN] = len(genome)
    genome[1:, g.PRESENT], genome[1:, g.PLUS] = geometry.path[node], np.array(signs) << node
    return genome
