"""The packed form of a tree, on which the kernels work.

A genome is a run of rows of integers: the PrWd, then each syllable followed by its Roots. All that
hangs below a Root is in that Root's row, as bit masks over the geometry. A row gives the span of
its own subtree, so genomes can lie end to end in one array.
"""

import numpy as np
from numpy.typing import NDArray

Genome = NDArray[np.int64]

# The columns of a row. PRESENT says which nodes of the geometry there are, bit 0 being the row's
# own node, and PLUS which are plus. In a PrWd's row the two describe its tier, if it has one.
# The three columns from LETTER spell the number of each node's variable in binary, 0 for none;
# PLUS is then set for α or "same", and clear for -α or "different".
KIND, FLAGS, SPAN, PRESENT, PLUS, LETTER = range(6)
LETTER_BITS = 3
COLUMNS = LETTER + LETTER_BITS

# KIND. A faithfulness constraint is one row, whose PRESENT is its place in the list of marks.
WORD, SYLLABLE, ROOT, FAITHFULNESS = range(4)

# FLAGS. SKIP lets anything come between a node and the sibling before it.
LEFT, RIGHT, HEAD, SKIP, REWARD = 1, 2, 4, 8, 16
# These belong to an individual, not to its tree.
FROZEN_FORM, FROZEN_WEIGHT = 32, 64
FROZEN = FROZEN_FORM | FROZEN_WEIGHT

GREEK = "αβγδεζη"  # variables over the values of features
# Variables over whole nodes. Each multiplies the matcher's worst case by the length of the word.
INDICES = 3

MAX_NODES = 129  # the longest word, with a syllable for each segment


def row(kind: int, flags: int = 0) -> list[int]:
    """A node with no dependents."""
    return [kind, flags, 1, int(kind in (SYLLABLE, ROOT)), 0, *[0] * LETTER_BITS]


def letter(node: list[int], bit: int) -> int:
    """The number of the variable on one node of the geometry, or 0."""
    return (
        (node[LETTER] >> bit & 1)
        | (node[LETTER + 1] >> bit & 1) << 1
        | (node[LETTER + 2] >> bit & 1) << 2
    )


def set_letter(node: list[int], bit: int, number: int) -> None:
    """Put a variable on one node of the geometry. 0 takes it off."""
    for place in range(LETTER_BITS):
        node[LETTER + place] = node[LETTER + place] & ~(1 << bit) | (number >> place & 1) << bit


def variables(node: list[int]) -> int:
    """The nodes of the geometry that carry a variable."""
    return node[LETTER] | node[LETTER + 1] | node[LETTER + 2]


def sign_of(genome: Genome) -> int:
    """What a mark does to harmony: 1 for a reward, -1 for a penalty."""
    return 1 if genome.item(FLAGS) & REWARD else -1


def frozen_flags(genome: Genome) -> int:
    """FROZEN_FORM, FROZEN_WEIGHT, both or neither."""
    return int(genome.item(FLAGS) & FROZEN)


def with_frozen_flags(genome: Genome, flags: int) -> Genome:
    """The genome with those flags in place of its own. It is copied only if they differ."""
    if difference := frozen_flags(genome) ^ flags:
        genome = genome.copy()
        genome[0, FLAGS] ^= difference
    return genome


def node_count(genome: Genome) -> int:
    """How many nodes the tree's graph has."""
    if genome.item(KIND) == FAITHFULNESS:
        return 1
    return 1 + sum(mask.bit_count() for mask in genome[:, PRESENT].tolist())


def dependents(rows: list[list[int]], parent: int) -> list[int]:
    """Where the syllables or Roots directly below a row are."""
    places, at = [], parent + 1
    while at < parent + rows[parent][SPAN]:
        places.append(at)
        at += rows[at][SPAN]
    return places
