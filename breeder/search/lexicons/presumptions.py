"""Bans that are presumed to hold until a list of clusters shows otherwise.

Such a list says which clusters are absent, but not which of those are worse. Other languages do:
they more often have a cluster that breaks fewer bans on a single feature, and least often one
that goes against sonority. These bans have a prior mean above 0, so that each keeps some weight
even where others have already ruled out all that it marks.
"""

from itertools import product

import numpy as np

from breeder.maxent.tableaux import Floats
from breeder.search.lexicons.lexicon import Lexicon
from breeder.search.lexicons.strings import Strings
from breeder.search.settings import LEARNING
from phonology.grammar import Grammar
from phonology.trees.parser import parse

SONORITY = ("son", "approx", "cons")


def presumptions(lexicon: Lexicon, evidence: Floats, mean: float) -> Grammar:
    """Each ban such as *[+voice][-voice] or *[Lab][Lab], with its prior mean, the highest first.

    Those that the list breaks are left out. So onsets get the bans on a fall in sonority, and
    codas those on a rise.
    """
    chart, inventory = lexicon.chart, lexicon.inventory
    geometry, clusters = chart.geometry, evidence * (lexicon.strings.lengths > 1)
    sonority, trees, means = list(map(geometry.find, SONORITY)), [], []
    for node, name in list(enumerate(geometry.names))[1:] if mean and clusters.any() else ():
        for first, second in product("+-" if geometry.is_binary(node) else [""], repeat=2):
            trees.append(parse(f"*[{first}{name}][{second}{name}]", chart))
            means.append(mean * (LEARNING.sonority if node in sonority and first != second else 1))
    bans = Grammar(trees, np.array(means)).heaviest_first()
    # A ban is known by the pairs of segments that it marks: some, but no whole row or column.
    size = len(inventory.symbols)
    segments = np.indices((size, size)).reshape(2, -1).T.ravel()
    pairs = Strings(segments, 0 * segments, np.arange(0, len(segments) + 1, 2), inventory.sonority)
    marked = bans.marks(pairs.corpus(inventory)).reshape(-1, size, size) > 0
    is_fit = marked.any(axis=(1, 2)) & ~np.any(marked.all(axis=1), axis=1)
    is_fit &= ~np.any(marked.all(axis=2), axis=1)
    broken = (bans.marks(lexicon.strings.corpus(inventory)) > 0) @ clusters
    is_fit &= broken <= LEARNING.most_broken * clusters.sum()
    kept = sorted({marked[at].tobytes(): at for at in np.flatnonzero(is_fit)[::-1]}.values())
    return Grammar([bans.trees[at] for at in kept], bans.weights[kept])
