"""Gen's candidates as arrays, and the kernel that turns them into syllables and feet.

An input is a row of slots: one for each segment, with empty ones between them. A candidate fills
each slot with a segment or with nothing, and may make a vowel the head of a foot.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonology import roles as r
from phonology.features.chart import VOWEL
from phonology.jit import helper, kernel
from phonology.matching.corpus import BLANK, Integers, syllabify_in_place
from phonology.words import Word

# A slot holds 1 more than the number of its segment, or 0, and these bits. A head has a foot to
# itself unless it is that of a trochee or an iamb.
SEGMENT = (1 << 16) - 1
PRIMARY, SECONDARY, TROCHEE, IAMB, SWAPPED = (1 << bit for bit in range(16, 21))
HEAD = PRIMARY | SECONDARY
BEYOND = -2  # in place of a segment, in the slots past the end of a short input
_ODD = 0x2545F4914F6CDD1D  # a multiplier for hashing

Slots = NDArray[np.int32]


class Inputs(NamedTuple):
    """A row an input and a column a slot."""

    words: Sequence[Word]
    segments: Integers
    roles: Integers
    places: Integers  # as `places_in` gives them
    stride: int  # from one segment's slot to the next


class Candidates(NamedTuple):
    """A row a candidate. Two with one `surface` are parses of one output of one input."""

    owner: Integers  # the row of its input
    slots: Slots
    surface: Integers
    identity: Integers
    harmony: NDArray[np.float64]

    def take(self, rows: NDArray[np.int64 | np.bool_]) -> "Candidates":
        return Candidates(*(column[rows] for column in self))  # type: ignore[arg-type]

    def best(self, count: int) -> "Candidates":
        """At most so many of each input, the most harmonic first."""
        order = np.lexsort((-self.harmony.round(9), self.owner))
        return self.take(order[_ranks(self.owner[order]) < count])

    def best_parses(self, count: int) -> "Candidates":
        """At most so many of each output: the most harmonic, and of equals those with like feet."""
        if len(self.owner) <= count:
            return self
        alike = np.maximum(*((self.slots & shape > 0).sum(axis=1) for shape in (TROCHEE, IAMB)))
        order = np.lexsort((-alike, -self.harmony.round(9), self.surface))
        return self.take(np.sort(order[_ranks(self.surface[order]) < count]))


def _ranks(keys: Integers) -> Integers:
    """For each of some sorted keys, how many equal ones come before it."""
    return np.arange(len(keys)) - np.searchsorted(keys, keys)


def united(*parts: Candidates) -> Candidates:
    """Each candidate once, in the order of first appearance."""
    every = Candidates(*map(np.concatenate, zip(*parts, strict=True)))
    return every.take(np.sort(np.unique(every.identity, return_index=True)[1]))


class Aligned(NamedTuple):
    """Candidates aligned with their inputs, end to end. One that is ill formed has no length."""

    segments: Integers
    sources: Integers
    roles: Integers
    slots: Integers  # that each position came from
    lengths: Integers
    surface: Integers
    identity: Integers


@helper(forceinline=True)
def _hashed(key: int, value: int) -> int:
    key = (key + value + 1) * _ODD
    return key ^ key >> 29


@helper
def _align(
    slots: Integers, sources: Integers, roles: Integers, stride: int, out: Aligned, first: int
) -> int:
    """Write a candidate's positions from `first` on. Returns how many, or 0 if it is ill formed."""
    at, affix, is_resized, is_empty = first, roles[stride - 1] & r.IS_AFFIX, False, True
    for slot in range(len(slots)):
        segment, source = (slots[slot] & SEGMENT) - 1, max(sources[slot], BLANK)
        if segment == BLANK and source == BLANK:
            continue
        if source != BLANK:  # an inserted segment joins the morpheme before it
            affix = roles[slot] & r.IS_AFFIX
        out.segments[at], out.sources[at], out.slots[at] = segment, source, slot
        out.roles[at] = roles[slot] | affix
        is_resized, is_empty = is_resized or min(segment, source) < 0, is_empty and segment < 0
        at += 1
    for i in range(first, at):
        if is_resized:
            out.roles[i] &= ~(r.STARTS_SYLLABLE | r.IS_OFFGLIDE)
        if slots[out.slots[i]] & SWAPPED and not (i > first and out.roles[i - 1] & r.IS_MOVED):
            if i + 1 == at or min(out.segments[i + 1], out.sources[i + 1]) == BLANK:
                return 0
            for column in (out.segments, out.sources, out.slots):
                column[i], column[i + 1] = column[i + 1], column[i]
            out.roles[i] |= r.IS_MOVED
    return 0 if is_empty or at - first > r.MAX_WORD else at - first


@helper
def _syllabify(
    segments: Integers, roles: Integers, sonority: Integers, joins: Integers, levels: Integers
) -> None:
    """A consonant that may not begin an onset with the next counts as no less sonorous than it."""
    following, is_typed = VOWEL, roles[0] & r.STARTS_SYLLABLE
    for at in range(len(segments) - 1, -1, -1):
        own = levels[at] = sonority[segments[at]]
        if own == VOWEL and joins[VOWEL, VOWEL] and not is_typed:
            roles[at] |= r.IS_OFFGLIDE
        elif own != VOWEL:
            roles[at] &= ~r.STRESS
        if 0 <= own < following < VOWEL and not joins[own, following]:
            levels[at] = VOWEL - 1
        following = following if own < 0 else own
    syllabify_in_place(levels, roles)


@helper
def _foot(slots: Integers, places: Integers, roles: Integers, needs_stress: bool) -> bool:
    """Mark the stresses and feet on the nuclei. False if feet overlap or lack a main stress."""
    heads = last = awaited = 0
    is_free = False  # whether there is a nucleus at `last`, with no foot
    for at in range(len(roles)):
        held = slots[places[at]]
        if not roles[at] & r.IS_NUCLEUS:
            if held & HEAD:
                return False
            continue
        if held & HEAD:
            if awaited or (held & IAMB and not is_free):
                return False
            roles[at] |= r.IN_FOOT | (r.IS_STRESSED if held & PRIMARY else r.IS_SECONDARY)
            roles[last if held & IAMB else at] |= r.IN_FOOT | r.STARTS_FOOT
        elif awaited:
            roles[at] |= r.IN_FOOT
        last, is_free = at, not roles[at] & r.IN_FOOT
        heads, awaited = heads | held & HEAD, held & TROCHEE
    has_nucleus = last or roles[0] & r.IS_NUCLEUS
    return not awaited and (heads & PRIMARY > 0 or not (needs_stress and has_nucleus))


@kernel
def align_all(
    owners: Integers,
    candidates: Integers,
    sources: Integers,
    input_roles: Integers,
    sonority: Integers,
    joins: Integers,
    stride: int,
    needs_stress: bool,
    scratch: Integers,
    out: Aligned,
) -> int:
    """Fill `out`, and return how many positions that took.

    `joins` says which steps in sonority an onset may take, and whether two vowels may join.
    """
    first = 0
    for number, owner in enumerate(owners):
        slots = candidates[number]
        length = _align(slots, sources[owner], input_roles[owner], stride, out, first)
        end, surface = first + length, _hashed(0, owner)
        segments, roles = out.segments[first:end], out.roles[first:end]
        places, levels = out.slots[first:end], scratch[:length]
        identity, held, had_vowel, has_vowel = surface, 0, False, False
        for at in range(length):
            identity = _hashed(_hashed(identity, places[at]), slots[places[at]])
            held |= slots[places[at]]
            had_vowel |= sonority[out.sources[first + at]] == VOWEL
            has_vowel |= sonority[segments[at]] == VOWEL
        if had_vowel and not has_vowel:
            length = 0
        if length:
            _syllabify(segments, roles, sonority, joins, levels)
        if length and (needs_stress or held & HEAD):
            length *= _foot(slots, places, roles, needs_stress)
            syllabify_in_place(levels, roles)
        for at in range(length):
            if segments[at] != BLANK:
                stress = roles[at] & r.STRESS if roles[at] & r.IS_NUCLEUS else 0
                surface = _hashed(surface, segments[at] << 4 | stress)
        out.lengths[number], out.surface[number], out.identity[number] = length, surface, identity
        first += length
    return first
