"""The packed form of a tree, on which the kernels work.

A genome is a run of rows of integers, each node before its dependents. All the features below a
Root are in that Root's row, as bit masks over the geometry. A row gives the span of its own
subtree, so genomes can lie end to end in one array.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonology import hierarchy

Genome = NDArray[np.int64]

# The columns of a row. PRESENT says which nodes of the geometry there are, bit 0 being the row's
# own node, and PLUS which are plus. In the top row the two describe its tier, if it has one.
# The three columns from LETTER spell the number of each node's variable in binary, 0 for none;
# PLUS is then set for α or "same", and clear for -α or "different". On a class node with no
# variable, PLUS demands that the segment lack it.
KIND, FLAGS, SPAN, PRESENT, PLUS, LETTER = range(6)
LETTER_BITS = 3
COLUMNS = LETTER + LETTER_BITS

# KIND. Below a Root, and in this order, there may be a row for the features of its input and one
# for the features in which it must differ from that.
WORD, FOOT, SYLLABLE = hierarchy.WORD, hierarchy.FOOT, hierarchy.SYLLABLE
MORPHEME, ROOT = hierarchy.MORPHEME, hierarchy.ROOT
INPUT, CHANGE = ROOT + 1, ROOT + 2

# FLAGS. SKIP lets anything come between a node and the sibling before it.
LEFT, RIGHT, HEAD, SKIP, REWARD = 1, 2, 4, 8, 16
# These belong to an individual, not to its tree.
FROZEN_FORM, FROZEN_WEIGHT = 32, 64
FROZEN = FROZEN_FORM | FROZEN_WEIGHT
# Of the top row: whether any row mentions the input, and whether marks are counted by pairs.
FAITHFUL, PER_PAIR = 128, 256
# The properties. A node demands one by its bit, and the opposite by that bit shifted by NOT.
FIRST_PROPERTY, NOT = 10, 32
PARSED = 1 << FIRST_PROPERTY - 1
STRESSED, HEAVY, SUPERHEAVY, ONSET, CODA, AFFIX, INITIAL, FINAL, DELETED, INSERTED, MOVED = (
    1 << FIRST_PROPERTY + place for place in range(11)
)
DEMANDED = HEAD | 2 * MOVED - PARSED
PROPERTY_FLAGS = DEMANDED | DEMANDED << NOT
_EDITS = DELETED | INSERTED | MOVED
OF_THE_INPUT = _EDITS | _EDITS << NOT
SECONDARY = STRESSED | HEAD << NOT  # a syllable that is stressed, but not the head


class Property(NamedTuple):
    """Something that holds of a constituent or a segment, or does not."""

    flag: int
    name: str
    opposite: str
    kinds: tuple[int, ...]


_HIGHER = tuple(range(WORD + 1, SYLLABLE))
PROPERTIES = (
    Property(HEAD, "head", "nonhead", _HIGHER),
    Property(HEAD, "primary", "nonprimary", (SYLLABLE,)),
    Property(HEAD, "root", "affix", (MORPHEME,)),
    Property(HEAD, "nucleus", "margin", (ROOT,)),
    Property(STRESSED, "stressed", "unstressed", (SYLLABLE, ROOT)),
    Property(HEAVY, "heavy", "light", (SYLLABLE, ROOT)),
    Property(SUPERHEAVY, "superheavy", "nonsuperheavy", (SYLLABLE,)),
    Property(PARSED, "parsed", "unparsed", _HIGHER),
    Property(PARSED, "footed", "unfooted", (SYLLABLE, ROOT)),
    Property(ONSET, "onset", "nononset", (ROOT,)),
    Property(CODA, "coda", "noncoda", (ROOT,)),
    Property(AFFIX, "affix", "root", (ROOT,)),
    Property(INITIAL, "initial", "noninitial", (ROOT,)),
    Property(FINAL, "final", "nonfinal", (ROOT,)),
    Property(DELETED, "deleted", "kept", (ROOT,)),
    Property(INSERTED, "inserted", "underlying", (ROOT,)),
    Property(MOVED, "moved", "unmoved", (ROOT,)),
)
# For each kind of node, the flag that each name stands for.
PROPERTY_NAMES = {
    kind: {
        name: flag
        for each in PROPERTIES
        if kind in each.kinds
        for name, flag in ((each.name, each.flag), (each.opposite, each.flag << NOT))
    }
    for kind in range(CHANGE + 1)
}

GREEK = "αβγδεζη"  # variables over the values of features
# Variables over whole nodes. Each multiplies the matcher's worst case by the length of the word.
INDICES = 3

MAX_NODES = 193  # the longest word, with a syllable and a foot for each segment


def row(kind: int, flags: int = 0) -> list[int]:
    """A node with no dependents."""
    return [kind, flags, 1, int(kind != WORD), 0, *[0] * LETTER_BITS]


def properties(node: list[int]) -> list[str]:
    """The names of a node's properties. Only on a morpheme is being the head listed as one."""
    flags = node[FLAGS] if node[KIND] == MORPHEME else node[FLAGS] & ~HEAD
    return [name for name, flag in PROPERTY_NAMES[node[KIND]].items() if flags & flag]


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


def absent(node: list[int], binary: int) -> int:
    """The class nodes that a row demands a segment to lack."""
    return node[PLUS] & ~(binary | node[LETTER] | node[LETTER + 1] | node[LETTER + 2])


def is_faithfulness(genome: Genome) -> bool:
    """Whether a tree mentions the input."""
    return bool(genome.item(FLAGS) & FAITHFUL)


def size_of(tree: Any, below: Any) -> int:
    """How much is written in a tree. `below` has the dependents of each node of the geometry.

    Each constituent, Root, property, anchor, gap, variable and tier counts one, and so does each
    feature or class node that has none below it. This runs as Python and compiled.
    """
    size = 0
    for at in range(tree[0][SPAN]):
        node = tree[at]
        size += node[PRESENT] & 1 if node[KIND] <= ROOT else node[PRESENT] == 1
        flags = node[FLAGS] & ~(REWARD | FROZEN | FAITHFUL)
        for mask in (flags, node[LETTER] | node[LETTER + 1] | node[LETTER + 2]):
            while mask:
                size, mask = size + 1, mask & mask - 1
        bit, rest = 1, node[PRESENT] >> 1
        while rest:
            size += rest & 1 == 1 and not node[PRESENT] & below[bit]
            bit, rest = bit + 1, rest >> 1
    return size


def sign_of(genome: Genome) -> int:
    """What a mark does to harmony: 1 for a reward, -1 for a penalty."""
    return 1 if genome.item(FLAGS) & REWARD else -1


def as_reward(genome: Genome) -> Genome:
    """A copy whose marks raise harmony."""
    genome = genome.copy()
    genome[0, FLAGS] |= REWARD
    return genome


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
    return 1 + sum(mask.bit_count() for mask in genome[:, PRESENT].tolist())


def dependents(rows: list[list[int]], parent: int) -> list[int]:
    """Where the rows directly below a row are."""
    places, at = [], parent + 1
    while at < parent + rows[parent][SPAN]:
        places.append(at)
        at += rows[at][SPAN]
    return places
