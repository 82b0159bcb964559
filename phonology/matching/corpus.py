"""Words laid out for the matcher, with a bit for each position.

Whole words are packed into blocks of 64 positions. A plane has a bit for each position of the
corpus, set where some fact holds: the segment is [+voice], say, or begins a syllable. A candidate
is laid out aligned with its input, so a deleted segment is a position with no output.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonology import roles as r
from phonology.features.chart import NOT_A_SEGMENT, Chart
from phonology.jit import helper, kernel, lowest_bit
from phonology.matching import planes as p
from phonology.matching.planes import FEATURES, SEGMENT, Bits
from phonology.roles import MAX_WORD
from phonology.trees.genome import GREEK, INDICES, MAX_NODES
from phonology.words import Word

__all__ = ["BLANK", "SEGMENT", "Bits", "Corpus", "Integers", "Inventory", "lay_out", "place"]

Integers = NDArray[np.int64]

BLANK = -1  # a position that holds no segment, which keeps two words in step

# Columns of `Corpus.nodes`: a node's subtree, the range of planes that spell its identity, and the
# planes of the segments in which it is minus (or absent, if a class node), plus and present.
SUBTREE, FIRST, LAST, IS_MINUS, IS_PLUS, IS_PRESENT = range(6)

VARIABLES = len(GREEK) + INDICES
WORK_ROWS = 5 + 3 * VARIABLES

syllabify_in_place = helper(r.syllabify_in_place)


class Corpus(NamedTuple):
    """Everything that the matcher reads, and its scratch space."""

    planes: Bits  # by plane and block
    block: Integers  # by word
    positions: Bits  # by word: its bits in its block
    nodes: Integers  # by node of the geometry
    binary: int
    inputs: int  # how far the input's planes lie after the output's; 0 if they are the same
    pins: Bits  # by row of a genome: the positions where it may match
    work: Bits
    bindings: Integers


class Inventory:
    """Some segments of a chart, numbered, with the planes that each is on.

    Its tables have a last row for BLANK.
    """

    def __init__(self, symbols: Sequence[str], chart: Chart) -> None:
        self.symbols, self.chart = list(symbols), chart
        self.number = {symbol: number for number, symbol in enumerate(self.symbols)}
        self.sonority = np.array([*map(chart.sonority, self.symbols), NOT_A_SEGMENT], np.int64)
        self.levels = p.level_table(chart.hierarchy)
        geometry, masks = chart.geometry, [chart.masks(symbol) for symbol in self.symbols]
        present, plus = np.array(masks, np.int64).reshape(-1, 2).T
        long = geometry.find("long")
        facts = [
            present & 1,
            np.array(list(map(chart.is_moraic, self.symbols)), bool),
            plus >> long & 1 if long else present & 0,
        ]
        assert tuple(range(FEATURES, FEATURES + len(facts))) == (p.SEGMENT, p.MORAIC, p.LONG)
        lacking = present & ~plus & geometry.binary | ~present & ~geometry.binary
        bits = np.arange(len(geometry.names))[:, None, None]
        by_node = (np.array([lacking, plus, present]) >> bits & 1).astype(bool)
        shared: dict[bytes, int] = {}  # features that divide the segments alike have one plane
        nodes = []
        for node, subtree in enumerate(geometry.subtree):
            planes = []
            for fact in by_node[node]:
                planes.append(shared.setdefault(fact.tobytes(), FEATURES + len(facts)))
                if planes[-1] == FEATURES + len(facts):
                    facts.append(fact)
            if geometry.is_binary(node):
                nodes.append((subtree, planes[1], planes[1] + 1, *planes))
                continue
            kinds: dict[tuple[int, int], int] = {}
            below = [(has & subtree, has_plus & subtree) for has, has_plus in masks]
            identity = np.array([kinds.setdefault(each, len(kinds)) for each in below], np.int64)
            if node == 0:
                self.identity = identity
            first = FEATURES + len(facts)
            facts += [identity >> bit & 1 for bit in range(max(len(kinds) - 1, 0).bit_length())]
            nodes.append((subtree, first, FEATURES + len(facts), *planes))
        self.nodes, self.fact_count = np.array(nodes, np.int64), len(facts)
        # For each segment, its planes as bits of as many integers as they need.
        table = np.zeros((len(self.symbols) + 1, -(-len(facts) // 64) * 64), np.uint8)
        table[:-1, : len(facts)] = np.transpose(facts)
        self.facts = np.packbits(table, axis=1, bitorder="little").view("<u8")

    def syllabify(self, segments: Integers, roles: Integers, lengths: Integers) -> None:
        """Complete the roles of words given end to end, as `roles.syllabify_in_place` does."""
        _syllabify_all(self.sonority[segments], roles, lengths)

    def corpus(
        self,
        segments: Integers,
        roles: NDArray[np.integer],
        lengths: Integers,
        sources: Integers | None = None,
    ) -> Corpus:
        """Lay out words given end to end, as numbers of segments (or BLANK) with their roles.

        `sources` has the input segment (or BLANK) at each position. Without it, each word is its
        own input. The layout depends on the lengths alone, so corpora with equal lengths line up
        bit for bit.
        """
        if len(lengths) and not 1 <= lengths.min() <= lengths.max() <= MAX_WORD:
            raise ValueError(f"A word has 1 to {MAX_WORD} positions.")
        segments, roles, lengths = (np.asarray(a, np.int64) for a in (segments, roles, lengths))
        block, positions = np.empty(len(lengths), np.int64), np.empty(len(lengths), np.uint64)
        blocks = place(lengths, block, positions)
        inputs = 0 if sources is None else self.fact_count
        corpus = empty_corpus(blocks, FEATURES + self.fact_count + inputs)._replace(
            block=block,
            positions=positions,
            nodes=self.nodes,
            binary=self.chart.geometry.binary,
            inputs=inputs,
        )
        _fill(
            segments,
            segments if sources is None else np.asarray(sources, np.int64),
            roles,
            lengths,
            self.facts,
            self.identity,
            self.levels,
            np.empty(MAX_WORD, np.uint64),
            np.empty(MAX_WORD + 1, np.int64),
            corpus,
        )
        return corpus


def empty_corpus(blocks: int = 0, planes: int = 0) -> Corpus:
    """A corpus with some room, but no words."""
    return Corpus(
        planes=np.zeros((planes, blocks), np.uint64),
        block=np.zeros(0, np.int64),
        positions=np.zeros(0, np.uint64),
        nodes=np.zeros((0, 6), np.int64),
        binary=0,
        inputs=0,
        pins=np.full(MAX_NODES, ~np.uint64(0)),
        work=np.empty((WORK_ROWS, blocks), np.uint64),
        bindings=np.empty((VARIABLES, 5), np.int64),
    )


def lay_out(words: Sequence[Word], chart: Chart) -> Corpus:
    """The corpus of some words."""
    has_inputs = any(word.source for word in words)
    laid = [w.aligned(chart) if has_inputs else ((), w.segments, w.roles) for w in words]
    inputs = list(chain.from_iterable(word[0] for word in laid))
    outputs = list(chain.from_iterable(word[1] for word in laid))
    roles = chain.from_iterable(word[2] for word in laid)
    inventory = Inventory(sorted({*inputs, *outputs} - {""}), chart)
    number = (inventory.number | {"": BLANK}).__getitem__
    return inventory.corpus(
        np.fromiter(map(number, outputs), np.int64, len(outputs)),
        np.fromiter(roles, np.int64, len(outputs)),
        np.array([len(word[1]) for word in laid], np.int64),
        np.fromiter(map(number, inputs), np.int64, len(inputs)) if has_inputs else None,
    )


@kernel
def _syllabify_all(sonorities: Integers, roles: Integers, lengths: Integers) -> None:
    first = 0
    for length in lengths:
        syllabify_in_place(sonorities[first : first + length], roles[first : first + length])
        first += length


@kernel
def place(lengths: Integers, block: Integers, positions: Bits) -> int:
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
    sources: Integers,
    roles: Integers,
    lengths: Integers,
    facts: Bits,
    identity: Integers,
    levels: Integers,
    square: Bits,
    starts: Integers,
    corpus: Corpus,
) -> None:
    """A block at a time: gather each position's facts in `square`, and turn them into planes."""
    word = first = 0
    fact_count = len(corpus.planes) - FEATURES - corpus.inputs
    for block in range(corpus.planes.shape[1]):
        planes, used, word_starts = corpus.planes[:, block], 0, p.NONE
        while word < len(lengths) and corpus.block[word] == block:
            word_starts |= p.ONE << np.uint64(used)
            word, used = word + 1, used + lengths[word]
        for side in range(2 if corpus.inputs else 1):
            numbers = sources if side else segments
            for fact in range(0, fact_count, 64):
                for at in range(MAX_WORD):
                    square[at] = facts[numbers[first + at] if at < used else BLANK, fact // 64]
                _transpose(square)
                for bit in range(min(64, fact_count - fact)):
                    planes[FEATURES + side * corpus.inputs + fact + bit] = square[bit]
        for at in range(MAX_WORD):
            square[at] = roles[first + at] if at < used else 0
        _transpose(square)
        filled = p.ALL >> np.uint64(MAX_WORD - used)
        p.derive_prosody(planes, square, word_starts, filled, levels, corpus.inputs)
        _number_syllables(planes, segments[first : first + used], identity, starts)
        first += used


@helper
def _transpose(square: Bits) -> None:
    """Of a 64 by 64 matrix of bits, by swapping ever smaller quadrants."""
    width, mask = 32, np.uint64(0xFFFFFFFF)
    while width:
        shift = np.uint64(width)
        for corner in range(0, 64, 2 * width):
            for row in range(corner, corner + width):
                swapped = (square[row] >> shift ^ square[row + width]) & mask
                square[row] ^= swapped << shift
                square[row + width] ^= swapped
        width >>= 1
        mask ^= mask << np.uint64(width)


@helper
def _number_syllables(
    planes: Bits, segments: Integers, identity: Integers, starts: Integers
) -> None:
    """Give each syllable of a block the number of the first one in its word that it equals."""
    rest, count = planes[p.SYLLABLE_START], 0
    while rest:
        start = lowest_bit(rest)
        here, rest = p.ONE << np.uint64(start), rest & rest - p.ONE
        count, twin = 0 if planes[p.WORD_START] & here else count + 1, 0
        starts[count], starts[count + 1] = start, lowest_bit(rest) if rest else len(segments)
        syllable = segments[start : starts[count + 1]]
        while not _alike(segments[starts[twin] : starts[twin + 1]], syllable, identity):
            twin += 1
        while twin:
            planes[p.SYLLABLE_IDENTITY + lowest_bit(twin)] |= here
            twin &= twin - 1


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
