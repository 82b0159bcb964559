"""The roles of a segment in its word, as bits, and the syllabifier that completes them."""

from typing import Any

from phonology.features.chart import VOWEL
from phonology.hierarchy import FOOT, MORPHEME, SYLLABLE

MAX_WORD = 64  # positions: a word must fit in the matcher's 64 bits

STARTS_SYLLABLE, IS_NUCLEUS, IS_STRESSED, IS_SECONDARY = 1, 2, 4, 8  # IS_STRESSED is primary
STARTS_MORPHEME, IS_AFFIX = 16, 32
IS_MOVED = 64  # it stands before a segment that it followed in the input
IS_OFFGLIDE = 128  # a vowel in the syllable of the vowel before it
# Then two bits for each level above the syllable.
STARTS_FOOT, IN_FOOT = 256, 512

STRESS = IS_STRESSED | IS_SECONDARY
MORPHOLOGY = STARTS_MORPHEME | IS_AFFIX
_STARTS_HIGHER = sum(STARTS_FOOT << 2 * height for height in range(FOOT))
_OF_THE_SYLLABLE = STRESS | _STARTS_HIGHER << 1
_SHARED = _OF_THE_SYLLABLE | _STARTS_HIGHER  # what a segment passes on to its syllable


def starts(kind: int) -> int:
    """The role of the first segment of a constituent."""
    if kind >= SYLLABLE:
        return STARTS_MORPHEME if kind == MORPHEME else STARTS_SYLLABLE
    return STARTS_FOOT << 2 * (FOOT - kind)


def inside(kind: int) -> int:
    """The role of every segment between the brackets of a level above the syllable."""
    return starts(kind) << 1


def syllabify_in_place(sonorities: Any, roles: Any) -> None:
    """Complete a word's roles. This runs as Python on lists, and compiled on arrays.

    The syllable boundaries that are set stay. Between two vowels with none, one goes before the
    longest run that rises in sonority. Stress and feet spread from any segment to its syllable.
    A position of negative sonority is blank.
    """
    roles[0] |= STARTS_SYLLABLE
    has_vowel, onset, before, anywhere = False, 0, VOWEL, 0
    for at in range(len(roles)):
        sonority, given = sonorities[at], roles[at]
        if given:
            roles[at] &= ~(IS_NUCLEUS | IS_OFFGLIDE)
            has_vowel, anywhere = has_vowel and not given & STARTS_SYLLABLE, anywhere | given
        if sonority < 0:
            continue
        if sonority <= before:
            onset = at
        if sonority == VOWEL:
            if has_vowel and given & IS_OFFGLIDE and before == VOWEL:
                roles[at] |= IS_OFFGLIDE
            else:
                roles[onset] |= STARTS_SYLLABLE * has_vowel
                roles[at] |= IS_NUCLEUS
            has_vowel = True
        before = sonority
    if not anywhere & _SHARED:
        return
    end, shared = len(roles), 0
    for start in range(len(roles) - 1, -1, -1):
        shared |= roles[start]
        if roles[start] & STARTS_SYLLABLE:
            if shared & IS_STRESSED:
                shared &= ~IS_SECONDARY
            for at in range(start, end if shared & _SHARED else start):
                roles[at] = roles[at] & ~_SHARED | shared & _OF_THE_SYLLABLE
            roles[start] |= shared & _STARTS_HIGHER
            end, shared = start, 0
