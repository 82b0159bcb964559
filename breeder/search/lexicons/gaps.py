"""A list's plain gaps, which are neighbours that chance would often give, and bans on them.

Breeding misses some of these. A ban such as *[+nas +ant][-son Dor] needs all four features before
it spares the real words, and until then it gains nothing.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from breeder.maxent.tableaux import Floats
from breeder.search.settings import DECIMALS, LEARNING
from phonology.features.chart import VOWEL
from phonology.matching.corpus import Inventory
from phonology.trees.parser import parse
from phonology.trees.respelling import Spelling, feature_classes, is_writable
from phonology.trees.tree import Tree


def gaps_in(bigrams: Floats) -> Floats:
    """How often chance would give each pair of neighbours that never occurs, and 0 for the others.

    `bigrams` are counts by segment and next segment. The last row and column are the word's edges.
    """
    gaps = np.outer(bigrams.sum(axis=1), bigrams.sum(axis=0)) / bigrams.sum() * (bigrams == 0)
    gaps[-1, -1] = 0
    return gaps


def bans_on_gaps(
    bigrams: Floats, inventory: Inventory, price: float, tier: str = ""
) -> Iterator[Tree]:
    """For each gap in turn, the two classes that cover most gaps for their size and exceptions."""
    gaps, (spellings, members) = gaps_in(bigrams), _natural_classes(inventory)
    costs = price * np.array([len(spelling) or 1 for spelling in spellings])
    while gaps.max() >= LEARNING.least_gap:
        first, second = np.unravel_index(gaps.round(DECIMALS).argmax(), gaps.shape)
        lefts, rights = np.flatnonzero(members[:, first]), np.flatnonzero(members[:, second])
        if len(lefts) and len(rights):
            worth = gaps - LEARNING.spared * bigrams
            gains = members[lefts] @ worth @ members[rights].T - costs[lefts, None] - costs[rights]
            left, right = np.unravel_index(gains.round(DECIMALS).argmax(), gains.shape)
            left, right = lefts[left], rights[right]
            gaps *= 1 - np.outer(members[left], members[right])
            pair = _written(spellings[left], inventory) + _written(spellings[right], inventory)
            yield parse(f"*{pair} on tier {tier}" if tier else f"*{pair}", inventory.chart)
        gaps[first, second] = 0


@lru_cache(maxsize=1)  # every tier asks for the same
def _natural_classes(inventory: Inventory) -> tuple[list[Spelling], Floats]:
    """Each class of vowels or of consonants in its fewest features, and last the word's edge."""
    size, values = len(inventory.symbols), feature_classes(inventory.chart, inventory.symbols)
    known: dict[int, Spelling] = {members: (value,) for value, members in reversed(values.items())}
    simple, last = dict(known), known
    for _ in range(LEARNING.class_features - 1):
        last = {
            a & b: (*one, *other)
            for a, one in last.items()
            for b, other in simple.items()
            if a & b not in known and is_writable((*one, *other), inventory.chart.geometry)
        }
        known |= last
    vowels = sum(1 << at for at in range(size) if inventory.sonority[at] == VOWEL)
    plain = {m: spelling for m, spelling in known.items() if bool(m & vowels) != bool(m & ~vowels)}
    plain[1 << size] = ()
    packed = np.array([list(mask.to_bytes(size // 8 + 1, "little")) for mask in plain], np.uint8)
    return list(plain.values()), np.unpackbits(packed, 1, size + 1, "little").astype(float)


def _written(spelling: Spelling, inventory: Inventory) -> str:
    geometry, values = inventory.chart.geometry, []
    for node, plus in spelling:
        # On a class node, the bit for plus demands that it be absent.
        signs = ("-", "+") if geometry.is_binary(node) else ("", "-")
        values.append(signs[plus] + geometry.names[node])
    return f"[{' '.join(values)}]" if spelling else "#"
