"""Words as arrays, and the words that are one edit away from them.

A word of n segments has 2n + 1 slots: the odd ones hold its segments, and the even ones are the
gaps around them. An edit gives one slot another filler, which is a segment or BLANK. So one rule
changes, adds and deletes segments, and every edit can be undone by another.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonology.features.chart import VOWEL
from phonology.jit import helper, kernel
from phonology.matching.corpus import BLANK, Corpus, Integers, Inventory
from phonology.words import IS_NUCLEUS, IS_STRESSED, MAX_WORD, STARTS_SYLLABLE, Word

UNSTRESSED = -1


class Strings(NamedTuple):
    """Words as numbers of segments. As an index, BLANK is the last place of a table of fillers."""

    segments: NDArray[np.int16]  # a row a word, with at least one BLANK at its end
    lengths: Integers
    stress: Integers  # where each word's stressed vowel is
    sonority: Integers  # by filler
    shortest: int
    longest: int

    def take(self, words: Integers) -> "Strings":
        return self._replace(
            segments=self.segments[words], lengths=self.lengths[words], stress=self.stress[words]
        )


class Edits(NamedTuple):
    """Some words, each with a filler for one of its slots."""

    word: Integers
    slot: Integers
    filler: Integers

    def take(self, chosen: Integers) -> "Edits":
        return Edits(*(column[chosen] for column in self))

    def undone(self, strings: Strings) -> "Edits":
        """The same slots with the fillers that they had."""
        own = np.where(self.slot % 2, strings.segments[self.word, self.slot // 2], BLANK)
        return self._replace(filler=own.astype(np.int64))

    def lengths(self, strings: Strings) -> Integers:
        return strings.lengths[self.word] - self.slot % 2 + (self.filler != BLANK)


def as_strings(words: Sequence[Word], inventory: Inventory) -> Strings:
    lengths = np.array([len(word.segments) for word in words], np.int64)
    inside = np.arange(lengths.max() + 1) < lengths[:, None]
    segments, roles = np.full(inside.shape, BLANK, np.int16), np.zeros(inside.shape, np.uint8)
    symbols = chain.from_iterable(word.segments for word in words)
    segments[inside] = np.fromiter(map(inventory.number.__getitem__, symbols), np.int16)
    roles[inside] = [role & 7 for word in words for role in word.roles]
    stressed = roles & (IS_NUCLEUS | IS_STRESSED) == IS_NUCLEUS | IS_STRESSED
    return Strings(
        segments,
        lengths,
        np.where(stressed.any(axis=1), stressed.argmax(axis=1), UNSTRESSED),
        np.array([*map(inventory.chart.sonority, inventory.symbols), 0]),
        int(lengths.min()),
        int(lengths.max()),
    )


def lay_out_edits(strings: Strings, edits: Edits, inventory: Inventory) -> Corpus:
    """The edited words. An empty slot keeps its place, so all fillers of a slot line up."""
    widths = strings.lengths[edits.word] + 1 - edits.slot % 2
    segments, roles = np.empty(widths.sum(), np.int64), np.zeros(widths.sum(), np.uint8)
    _spell(strings, edits, segments, roles, np.empty((2, MAX_WORD), np.int64))
    return inventory.corpus(segments, roles, widths)


def lay_out_strings(strings: Strings, inventory: Inventory) -> Corpus:
    """The words as they are."""
    words = np.arange(len(strings.lengths))
    return lay_out_edits(
        strings, Edits(words, np.ones_like(words), words).undone(strings), inventory
    )


@helper(forceinline=True)
def surroundings(strings: Strings, word: int, slot: int) -> tuple[np.int64, ...]:
    """What is before a slot, in it and after it. BLANK stands for an edge of the word too."""
    at, row = slot // 2, strings.segments[word]
    return np.int64(row[at - 1]), np.int64(row[at] if slot % 2 else BLANK), row[at + slot % 2]


@helper(forceinline=True)
def may_fill(strings: Strings, word: int, slot: int, filler: int) -> bool:
    """An edit keeps a word within the lexicon's lengths, and leaves it its stressed vowel."""
    length = strings.lengths[word] - slot % 2 + (filler != BLANK)
    keeps_stress = slot != 2 * strings.stress[word] + 1 or strings.sonority[filler] == VOWEL
    return strings.shortest <= length <= strings.longest and keeps_stress


@kernel
def _spell(
    strings: Strings, edits: Edits, segments: Integers, roles: NDArray[np.uint8], scratch: Integers
) -> None:
    first = 0
    for edit, word in enumerate(edits.word):
        at, added = edits.slot[edit] // 2, 1 - edits.slot[edit] % 2
        end, stress = first + strings.lengths[word] + added, strings.stress[word]
        for place in range(strings.lengths[word]):
            segments[first + place + added * (place >= at)] = strings.segments[word, place]
        segments[first + at] = edits.filler[edit]
        stress += added * (stress >= at)
        _syllabify(segments[first:end], stress, strings.sonority, roles[first:end], scratch)
        first = end


@helper(forceinline=True)
def _syllabify(
    segments: Integers, stress: int, sonority: Integers, roles: NDArray[np.uint8], scratch: Integers
) -> None:
    """The roles that `read_word` gives a word without dots. A blank joins the syllable before."""
    levels, places = scratch[0], scratch[1]
    count, has_vowel = 0, False
    roles[0] = STARTS_SYLLABLE
    for at, segment in enumerate(segments):
        if segment != BLANK:
            levels[count], places[count] = sonority[segment], at
            if levels[count] == VOWEL:
                roles[at] |= IS_NUCLEUS
                if has_vowel:
                    onset = count
                    while levels[onset - 1] < levels[onset]:
                        onset -= 1
                    roles[places[onset]] |= STARTS_SYLLABLE
                has_vowel = True
            count += 1
    if stress != UNSTRESSED:
        while not roles[stress] & STARTS_SYLLABLE:
            stress -= 1
        roles[stress] |= IS_STRESSED
        while stress + 1 < len(roles) and not roles[stress + 1] & STARTS_SYLLABLE:
            stress += 1
            roles[stress] |= IS_STRESSED
