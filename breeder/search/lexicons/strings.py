"""Words as arrays, and the words that are one edit away from them.

A word of n segments has 2n + 1 slots: the odd ones hold its segments, and the even ones are the
gaps around them. An edit gives one slot another filler, which is a segment or BLANK. So one rule
changes, adds and deletes segments, and every edit can be undone by another. A tone is part of its
segment. Two more fillers leave a vowel as it is and change its stress.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from breeder.maxent.tableaux import Flags, Groups
from phonology import roles as r
from phonology.features.chart import VOWEL
from phonology.jit import helper, kernel
from phonology.matching.corpus import BLANK, Corpus, Integers, Inventory
from phonology.words import Word

# The first trades stress with the word's primary vowel. The second adds or removes a secondary.
PRIMARY, SECONDARY = BLANK - 1, BLANK - 2


class Strings(NamedTuple):
    """Words end to end, as numbers of segments. Word n runs from `edges[n]` to `edges[n + 1]`.

    `roles` hold only what the syllabifier cannot supply: morphemes, stress on nuclei, and those
    syllable boundaries that sonority would not give. So they survive an edit.
    """

    segments: Integers
    roles: Integers
    edges: Integers
    sonority: Integers  # by segment, and last for BLANK

    @property
    def lengths(self) -> Integers:
        return np.diff(self.edges)

    @property
    def is_vowel(self) -> Flags:
        return self.sonority[self.segments] == VOWEL

    @property
    def stress_fillers(self) -> Integers:
        """PRIMARY and SECONDARY, if any word has that stress."""
        has = [(self.roles & stress).any() for stress in (r.IS_STRESSED, r.IS_SECONDARY)]
        return np.array([PRIMARY, SECONDARY])[has]

    def take(self, words: Integers) -> "Strings":
        places, edges = Groups(self.lengths).items(words), Groups(self.lengths[words]).edges
        return Strings(self.segments[places], self.roles[places], edges, self.sonority)

    def syllabified(self, inventory: Inventory) -> Integers:
        """The roles in full."""
        roles = self.roles.copy()
        inventory.syllabify(self.segments, roles, self.lengths)
        return roles

    def corpus(self, inventory: Inventory) -> Corpus:
        return inventory.corpus(self.segments, self.syllabified(inventory), self.lengths)


class Edits(NamedTuple):
    """Some words, each with a filler for one of its slots."""

    word: Integers
    slot: Integers
    filler: Integers

    def take(self, chosen: Integers | Flags) -> "Edits":
        return Edits(*(column[chosen] for column in self))

    def undone(self, strings: Strings) -> "Edits":
        """The same slots with the fillers that they had."""
        held = strings.segments.take(strings.edges[self.word] + self.slot // 2, mode="clip")
        return self._replace(filler=np.where(self.slot % 2, held, BLANK))

    def applied(self, strings: Strings) -> Strings:
        """The edited words. An empty slot keeps its place, so all fillers of a slot line up."""
        edges = Groups(strings.lengths[self.word] + 1 - self.slot % 2).edges
        segments, roles = np.empty((2, edges[-1]), np.int64)
        edited = Strings(segments, roles, edges, strings.sonority)
        _apply(self, strings, edited)
        return edited


def as_strings(words: Sequence[Word], inventory: Inventory) -> Strings:
    """Feet are left out, since no edit could say where they go."""
    by_word = Groups(np.array([len(word.segments) for word in words], np.int64))
    symbols = chain.from_iterable(word.segments for word in words)
    segments = np.fromiter(map(inventory.number.__getitem__, symbols), np.int64)
    full = np.fromiter(chain.from_iterable(word.roles for word in words), np.int64)
    roles = full & (r.MORPHOLOGY | r.IS_OFFGLIDE | r.STRESS * (full & r.IS_NUCLEUS != 0))
    strings, starts = Strings(segments, roles, by_word.edges, inventory.sonority), r.STARTS_SYLLABLE
    roles |= full & starts & ~strings.syllabified(inventory)
    # A syllable without a vowel needs the boundary after it too.
    roles |= full & starts & ~strings.syllabified(inventory)
    return strings


@helper(forceinline=True)
def may_fill(strings: Strings, at: int, filler: int) -> bool:
    """A stressed vowel stays a vowel, or the edit could not be undone."""
    return not strings.roles[at] & r.STRESS or strings.sonority[filler] == VOWEL


@kernel
def _apply(edits: Edits, strings: Strings, out: Strings) -> None:
    for edit, word in enumerate(edits.word):
        at, added, filler = edits.slot[edit] // 2, 1 - edits.slot[edit] % 2, edits.filler[edit]
        first, span = strings.edges[word], slice(out.edges[edit], out.edges[edit + 1])
        segments, roles = out.segments[span], out.roles[span]
        for old in range(len(segments) - added):
            new = old + added * (old >= at)
            segments[new], roles[new] = strings.segments[first + old], strings.roles[first + old]
        if added:
            segments[at], roles[at] = BLANK, roles[at - 1 if at else 1] & r.IS_AFFIX
        if filler == SECONDARY:
            roles[at] ^= r.IS_SECONDARY
        elif filler == PRIMARY:
            own = roles[at] & r.STRESS
            for other in range(len(roles)):
                if roles[other] & r.IS_STRESSED:
                    roles[other] = roles[other] & ~r.STRESS | own
            roles[at] = roles[at] & ~r.STRESS | r.IS_STRESSED
        else:
            if (strings.sonority[segments[at]] == VOWEL) != (strings.sonority[filler] == VOWEL):
                _forget_boundaries(segments, roles, at, strings.sonority)
            segments[at] = filler


@helper(forceinline=True)
def _forget_boundaries(segments: Integers, roles: Integers, at: int, sonority: Integers) -> None:
    """Where a vowel comes or goes, sonority divides what lies between the vowels on each side."""
    for before in range(at, -1, -1):
        if before < at and sonority[segments[before]] == VOWEL:
            break
        roles[before] &= ~r.STARTS_SYLLABLE
    for after in range(at + 1, len(segments)):
        roles[after] &= ~r.STARTS_SYLLABLE
        if sonority[segments[after]] == VOWEL:
            break
