"""Words laid out for the matcher, with a bit for each position.

Whole words are packed into blocks of 64 positions. A plane has a bit for each position of the
corpus, set where some fact holds: the segment is [+voice], say, or begins a syllable.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonology.features.chart import Chart
from phonology.jit import helper, kernel, lowest_bit
from phonology.matching.faithfulness import IDENT, faithfulness_marks
from phonology.trees.genome import GREEK, INDICES, MAX_NODES
from phonology.words import IS_NUCLEUS, IS_STRESSED, MAX_WORD, STARTS_SYLLABLE, Word

Bits = NDArray[np.uint64]
Integers = NDArray[np.int64]

BLANK = -1  # a position that holds no segment, which keeps two words in step

# The first planes. From a position that is "within", the next is in the same syllable or word.
SYLLABLE_START, NUCLEUS, STRESSED, WORD_START, WITHIN_SYLLABLE, WITHIN_WORD, FINAL = range(7)
assert (1 << SYLLABLE_START, 1 << NUCLEUS, 1 << STRESSED) == (
    STARTS_SYLLABLE,
    IS_NUCLEUS,
    IS_STRESSED,
)
# Then a syllable's identity in binary: the number of the first syllable of its word that it equals.
SYLLABLE_IDENTITY, SYLLABLE_IDENTITY_BITS = 7, 6
# Then three planes for each node of the geometry, and last the identities of the class nodes.
FEATURES = SYLLABLE_IDENTITY + SYLLABLE_IDENTITY_BITS
IS_MINUS, IS_PLUS, IS_PRESENT = range(3)
SEGMENT = FEATURES + IS_PRESENT

VARIABLES = len(GREEK) + INDICES
WORK_ROWS = 4 + 3 * VARIABLES


class Corpus(NamedTuple):
    """Everything that the matcher reads, and its scratch space."""

    planes: Bits  # by plane and block
    block: Integers  # by word
    positions: Bits  # by word: its bits in its block
    nodes: Integers  # by node of the geometry: its subtree, and its first and last identity planes
    binary: int
    edits: NDArray[np.int8]  # by faithfulness constraint and word; no columns if no word has input
    pins: Bits  # by row of a genome: the positions where it may match
    work: Bits
    bindings: Integers


class Inventory:
    """Some segments of a chart, numbered, with the planes that each is on."""

    def __init__(self, symbols: Sequence[str], chart: Chart) -> None:
        self.symbols, self.chart = list(symbols), chart
        self.number = {symbol: number for number, symbol in enumerate(self.symbols)}
        geometry = chart.geometry
        masks = np.array([chart.masks(s) for s in self.symbols], np.int64).reshape(-1, 2)
        present, plus = masks.T
        count = len(geometry.names)
        facts = [
            mask >> node & 1
            for node in range(count)
            for mask in (present & ~plus & geometry.binary, plus, present)
        ]
        self.nodes = np.zeros((count, 3), np.int64)
        for node, subtree in enumerate(geometry.subtree):
            if geometry.is_binary(node):
                first = FEATURES + 3 * node + IS_PLUS
                self.nodes[node] = subtree, first, first + 1
                continue
            kinds, identity = np.unique(masks & subtree, axis=0, return_inverse=True)
            if node == 0:
                self.identity = identity.astype(np.int64)
            first = FEATURES + len(facts)
            facts += [identity >> bit & 1 for bit in range(max(len(kinds) - 1, 0).bit_length())]
            self.nodes[node] = subtree, first, FEATURES + len(facts)
        # For each segment, its planes as bits of as many integers as they need.
        table = np.zeros((len(self.symbols), -(-len(facts) // 64) * 64), np.uint8)
        table[:, : len(facts)] = np.transpose(facts)
        self.facts = np.packbits(table, axis=1, bitorder="little").view("<u8")
        self.plane_count = FEATURES + len(facts)

    def corpus(self, segments: Integers, roles: NDArray[np.uint8], lengths: Integers) -> Corpus:
        """Lay out words given end to end, as numbers of segments (or BLANK) with their roles.

        The layout depends on the lengths alone, so corpora with equal lengths line up bit for bit.
        """
        if len(lengths) and not 1 <= lengths.min() <= lengths.max() <= MAX_WORD:
            raise ValueError(f"A word has 1 to {MAX_WORD} positions.")
        block, positions = np.empty(len(lengths), np.int64), np.empty(len(lengths), np.uint64)
        blocks = _place(lengths, block, positions)
        corpus = Corpus(
            planes=np.zeros((self.plane_count, blocks), np.uint64),
            block=block,
            positions=positions,
            nodes=self.nodes,
            binary=self.chart.geometry.binary,
            edits=np.zeros((IDENT + len(self.nodes), 0), np.int8),
            pins=np.full(MAX_NODES, ~np.uint64(0)),
            work=np.empty((WORK_ROWS, blocks), np.uint64),
            bindings=np.empty((VARIABLES, 5), np.int64),
        )
        staging = np.zeros((1 + self.facts.shape[1], MAX_WORD), np.uint64)
        starts = np.empty(MAX_WORD + 1, np.int64)
        _fill(segments, roles, lengths, self.facts, self.identity, staging, starts, corpus)
        return corpus


def lay_out(words: Sequence[Word], chart: Chart) -> Corpus:
    """The corpus of some words."""
    symbols = list(chain.from_iterable(word.segments for word in words))
    inventory = Inventory(sorted(set(symbols)), chart)
    corpus = inventory.corpus(
        np.fromiter(map(inventory.number.__getitem__, symbols), np.int64, len(symbols)),
        np.frombuffer(bytearray().join(word.roles for word in words), np.uint8),
        np.array([len(word.segments) for word in words], np.int64),
    )
    if not any(word.source for word in words):
        return corpus
    edits = [faithfulness_marks(w.source or w.segments, w.segments, chart) for w in words]
    return corpus._replace(edits=np.ascontiguousarray(np.transpose(edits), np.int8))


@kernel
def _place(lengths: Integers, block: Integers, positions: Bits) -> int:
    """Give each word its block and its bits there. Returns the number of blocks."""
    blocks, used = 0, MAX_WORD
    for word, length in enumerate(lengths):
        if used + length > MAX_WORD:
            blocks, used = blocks + 1, 0
        block[word] = blocks - 1
        positions[word] = ~np.uint64(0) >> np.uint64(MAX_WORD - length) << np.uint64(used)
        used += length
    return blocks


@kernel
def _fill(
    segments: Integers,
    roles: NDArray[np.uint8],
    lengths: Integers,
    facts: Bits,
    identity: Integers,
    staging: Bits,
    starts: Integers,
    corpus: Corpus,
) -> None:
    """Gather the facts about each position of a block in `staging`, then turn them into planes."""
    first = 0
    for word, length in enumerate(lengths):
        offset, end = lowest_bit(corpus.positions[word]), first + length
        _stage_prosody(segments[first:end], roles[first:end], identity, starts, staging[0, offset:])
        for at in range(length):
            if segments[first + at] != BLANK:
                for column in range(facts.shape[1]):
                    staging[1 + column, offset + at] = facts[segments[first + at], column]
        first = end
        if word + 1 == len(lengths) or corpus.block[word + 1] != corpus.block[word]:
            for plane in range(len(corpus.planes)):
                fact = plane if plane < FEATURES else plane - FEATURES + 64
                column, shift, gathered = staging[fact // 64], np.uint64(fact % 64), np.uint64(0)
                for at in range(len(column)):
                    gathered |= (column[at] >> shift & np.uint64(1)) << np.uint64(at)
                corpus.planes[plane, corpus.block[word]] = gathered
            for column in staging:
                for at in range(len(column)):
                    column[at] = 0


@helper
def _stage_prosody(
    segments: Integers, roles: NDArray[np.uint8], identity: Integers, starts: Integers, out: Bits
) -> None:
    length, syllables = len(segments), 0
    for at in range(length):
        if at == 0 or roles[at] & STARTS_SYLLABLE:
            starts[syllables] = at
            syllables += 1
    starts[syllables] = length
    for syllable in range(syllables):
        start, end, twin = starts[syllable], starts[syllable + 1], 0
        while not _alike(segments[starts[twin] : starts[twin + 1]], segments[start:end], identity):
            twin += 1
        for at in range(start, end):
            out[at] = (
                roles[at] & (IS_NUCLEUS | IS_STRESSED)
                | (at == start) << SYLLABLE_START
                | (at == 0) << WORD_START
                | (at + 1 < end) << WITHIN_SYLLABLE
                | (at + 1 < length) << WITHIN_WORD
                | (end == length) << FINAL
                | twin << SYLLABLE_IDENTITY
            )


@helper
def _alike(first: Integers, second: Integers, identity: Integers) -> bool:
    """Whether two syllables have the same segments, blanks aside."""
    i = j = 0
    while True:
        while i < len(first) and first[i] == BLANK:
            i += 1
        while j < len(second) and second[j] == BLANK:
            j += 1
        if i == len(first) or j == len(second):
            return i == len(first) and j == len(second)
        if identity[first[i]] != identity[second[j]]:
            return False
        i, j = i + 1, j + 1
