"""The planes of prosody, and how they follow from the roles of the segments.

A plane is a row of bits, one for each position. Moving right in a word is moving to higher bits, so
addition carries a bit rightwards over a run of positions.
"""

import numpy as np
from numpy.typing import NDArray

from phonology import roles as r
from phonology.hierarchy import Hierarchy
from phonology.jit import helper, lowest_bit
from phonology.trees import genome as g

Bits = NDArray[np.uint64]

NONE, ONE, ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)

# Four planes for each kind of node. From a position that is WITHIN a constituent, the next is in
# the same one. A constituent is PARSED if it lies in one of the next level up.
START, WITHIN, HEAD, PARSED = range(4)
PER_KIND = 4
WORD_START, WITHIN_WORD = START, WITHIN
SYLLABLE_START, WITHIN_SYLLABLE = (PER_KIND * g.SYLLABLE + plane for plane in (START, WITHIN))
# Then one for each other property, in the order of their flags.
PROPERTIES = PER_KIND * (g.ROOT + 1)
STRESSED, HEAVY, SUPERHEAVY, ONSET, CODA, AFFIX, INITIAL, FINAL, DELETED, INSERTED, MOVED = range(
    PROPERTIES, PROPERTIES + 11
)
assert g.MOVED == 1 << g.FIRST_PROPERTY + MOVED - PROPERTIES
# Then, at its start, the number in binary of the first syllable of its word that a syllable equals.
SYLLABLE_IDENTITY = MOVED + 1
# Then the facts about the output's segments, these first, and the same for the input's.
FEATURES = SYLLABLE_IDENTITY + 6
SEGMENT, MORAIC, LONG = range(FEATURES, FEATURES + 3)

# Columns of the table of levels. The first two are roles; a level with separators has no INSIDE.
_STARTS, _INSIDE, _HEAD_RULE = range(3)
_HEAD_RULES = ("stress", "first", "last", "root")
_BY_STRESS, _FIRST, _LAST, _BY_ROOT = range(4)


def level_table(hierarchy: Hierarchy) -> NDArray[np.int64]:
    """The hierarchy as the kernel reads it, by kind. A level that it lacks has a row of zeros."""
    table = np.zeros((g.ROOT, 3), np.int64)
    for kind, level in hierarchy.by_kind.items():
        if kind != g.WORD:
            inside = 0 if level.is_separated else r.inside(kind)
            table[kind] = r.starts(kind), inside, _HEAD_RULES.index(level.head)
    return table


@helper(forceinline=True)
def slide(cursors: np.uint64, passable: np.uint64) -> np.uint64:
    """Move each bit right, to the first position that it cannot pass."""
    return (((cursors & passable) + passable) | cursors) & ~passable


@helper(forceinline=True)
def spread(cursors: np.uint64, passable: np.uint64) -> np.uint64:
    """Like `slide`, but keep every position on the way."""
    return (((cursors & passable) + passable) ^ passable) | cursors


@helper(forceinline=True)
def spread_left(cursors: np.uint64, passable: np.uint64) -> np.uint64:
    """The positions from which `spread` reaches a cursor. No carry runs that way."""
    for power in range(6):
        distance = np.uint64(1 << power)
        cursors |= passable & cursors >> distance
        passable &= passable >> distance
    return cursors


@helper
def _throughout(some: np.uint64, within: np.uint64) -> np.uint64:
    """Every position of the constituents that hold one of these."""
    return spread_left(spread(some, within), within)


@helper(forceinline=True)
def _after(some: np.uint64, within: np.uint64) -> np.uint64:
    """The positions that follow one of these in its constituent."""
    return spread((some & within) << ONE, within)


@helper
def derive_prosody(
    planes: Bits,
    roles: Bits,
    word_starts: np.uint64,
    filled: np.uint64,
    levels: NDArray[np.int64],
    inputs: int,
) -> None:
    """Fill the prosodic planes of one block, given a plane for each bit of the roles.

    A blank joins the constituents of the segment before it, or of the word's first segment, so that
    it changes no mark of a tree that sees only the output.
    """
    segment, source = planes[SEGMENT], planes[SEGMENT + inputs]
    in_word = (filled & ~word_starts) >> ONE
    blank = in_word & ~segment
    first_segment = slide(word_starts, blank)
    planes[WORD_START], planes[WITHIN_WORD] = word_starts, in_word
    primary = roles[lowest_bit(r.IS_STRESSED)] & segment
    affix = roles[lowest_bit(r.IS_AFFIX)]
    parsed = filled
    for kind in range(g.WORD + 1, g.ROOT):
        level, first = levels[kind], PER_KIND * kind
        if not level[_STARTS]:
            continue
        starts = slide(roles[lowest_bit(level[_STARTS])], blank) & segment
        starts = starts & ~first_segment | word_starts
        inside = filled
        if level[_INSIDE]:
            blanks_joined = in_word & ~((segment & ~first_segment) >> ONE)
            inside = _throughout(roles[lowest_bit(level[_INSIDE])] & segment, blanks_joined)
        starts = inside & (starts | ~(inside << ONE))
        within = in_word & (inside & ~starts) >> ONE
        heads = primary if level[_HEAD_RULE] == _BY_STRESS else segment & ~affix
        if level[_HEAD_RULE] == _FIRST:
            heads = starts & ~_after(starts, in_word)
        elif level[_HEAD_RULE] == _LAST:
            heads = starts & ~spread_left(starts >> ONE & in_word, in_word)
        planes[first + START], planes[first + WITHIN] = starts, within
        planes[first + HEAD], planes[first + PARSED] = _throughout(heads, within), parsed
        parsed = inside

    in_syllable, nucleus = planes[WITHIN_SYLLABLE], roles[lowest_bit(r.IS_NUCLEUS)] & segment
    planes[PER_KIND * g.ROOT + HEAD] = nucleus
    planes[PER_KIND * g.ROOT + PARSED] = planes[PER_KIND * g.SYLLABLE + PARSED]
    stressed = primary | roles[lowest_bit(r.IS_SECONDARY)] & segment
    planes[STRESSED] = _throughout(stressed, in_syllable)
    rhyme = spread(nucleus, in_syllable)
    planes[ONSET] = segment & ~rhyme
    planes[CODA] = segment & rhyme & ~nucleus & ~roles[lowest_bit(r.IS_OFFGLIDE)]

    # A long vowel has two moras, and a geminate onset gives one to the syllable before it.
    moraic = nucleus | rhyme & planes[MORAIC]
    long = moraic & planes[LONG] & ~planes[CODA]
    second = long | moraic & _after(moraic, in_syllable)
    third = moraic & _after(second, in_syllable) | long & _after(moraic, in_syllable)
    geminate = planes[SYLLABLE_START] & planes[ONSET] & planes[LONG] & planes[MORAIC]
    closed = geminate >> ONE & in_word
    planes[HEAVY] = _throughout(second | closed, in_syllable)
    planes[SUPERHEAVY] = _throughout(third | closed & spread(second, in_syllable), in_syllable)

    # A deleted segment is at the edge of its morpheme if it was so in the input.
    deleted, edges = source & ~segment, roles[lowest_bit(r.STARTS_MORPHEME)] | word_starts
    in_input = in_word & ~(edges >> ONE)
    in_output = planes[PER_KIND * g.MORPHEME + WITHIN] if levels[g.MORPHEME, _STARTS] else in_word
    planes[INITIAL] = segment & ~_after(segment, in_output) | deleted & ~_after(source, in_input)
    planes[FINAL] = segment & ~spread_left(segment >> ONE & in_output, in_output)
    planes[FINAL] |= deleted & ~spread_left(source >> ONE & in_input, in_input)
    planes[AFFIX], planes[MOVED] = affix, roles[lowest_bit(r.IS_MOVED)]
    planes[DELETED], planes[INSERTED] = deleted, segment & ~source
