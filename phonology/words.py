"""From typed text to a word: its segments, syllables and stress."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from phonology.chart import VOWEL, Chart, describe
from phonology.errors import InputError
from phonology.ipa import IPA

MAX_WORD = 64  # segments: a word must fit in the matcher's 64 bits

# The roles of a segment in its word.
STARTS_SYLLABLE, IS_NUCLEUS, IS_STRESSED = 1, 2, 4

DOT, PRIMARY, SECONDARY = -1, -2, -3
_BOUNDARIES = {".": DOT, "ˈ": PRIMARY, "'": PRIMARY, "’": PRIMARY, "‘": PRIMARY, "ˌ": SECONDARY}
_ARROW = re.compile("→|->")


class Word(NamedTuple):
    """A surface form, and the input that it came from if it is a candidate in an alternation."""

    text: str
    segments: tuple[str, ...]
    roles: bytes
    source: tuple[str, ...] | None = None

    def syllables(self) -> list[range]:
        """The positions that each syllable covers."""
        starts = [at for at, role in enumerate(self.roles) if role & STARTS_SYLLABLE]
        return [range(*edges) for edges in pairwise([*starts, len(self.roles)])]

    def transcription(self, space: str = "") -> str:
        """The surface form with its syllables and stress shown."""
        return f"{space}.{space}".join(
            space.join(
                ["ˈ"] * bool(self.roles[s.start] & IS_STRESSED) + [self.segments[at] for at in s]
            )
            for s in self.syllables()
        )


def read_word(text: str, chart: Chart = IPA) -> Word:
    """Split a word into segments and syllables. `input → output` gives a candidate.

    >>> read_word("ˈplant͡ʃaː").transcription()
    'ˈplan.t͡ʃaː'
    """
    *source, surface = _ARROW.split(text)
    try:
        if len(source) > 1:
            raise InputError("it has more than one arrow.")
        segments, skeleton = _segments(surface, chart)
        underlying = _segments(source[0], chart)[0] if source else None
        return Word(text, segments, syllabify(skeleton), underlying)
    except InputError as error:
        shown = text if len(text) <= 80 else text[:77] + "..."
        raise InputError(f"Cannot read the word {shown!r}: {error}") from None


def _segments(text: str, chart: Chart) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The segments, and the skeleton that `syllabify` takes."""
    text = text.strip()
    if text[:1] + text[-1:] in ("//", "[]") and not chart.symbol(text[:1]):
        text = text[1:-1]
    tokens = text.split()
    segments, skeleton = [], []
    for token in tokens:
        whole = chart.symbol(token) if len(tokens) > 1 or token in chart.table else None
        for piece in [whole] if whole else chart.split(token):
            if whole or chart.symbol(piece):
                segments.append(piece)
                skeleton.append(chart.sonority(piece))
            elif piece in _BOUNDARIES:
                skeleton.append(_BOUNDARIES[piece])
            else:
                unknown = describe(piece) if len(piece) == 1 else repr(piece)
                within = f" in {token!r}" if len(tokens) > 1 and token != piece else ""
                raise InputError(f"the symbol {unknown}{within} is not in the feature chart.")
        if len(segments) > MAX_WORD:
            raise InputError(f"it has more than {MAX_WORD} segments, which is the limit.")
    if not segments:
        raise InputError("it has no segments.")
    return tuple(segments), tuple(skeleton)


@lru_cache(maxsize=1 << 16)
def syllabify(skeleton: tuple[int, ...]) -> bytes:
    """The role of each segment, from their sonorities with any boundary marks among them.

    Every vowel heads a syllable, whose onset is the longest run that rises in sonority. In a word
    with dots, vowels with no dot between them share a syllable.
    """
    if skeleton.count(PRIMARY) > 1:
        raise InputError("it has more than one primary stress. Write ˌ for the others.")
    dotted = DOT in skeleton
    levels: list[int] = []
    starts, stress = {0}, None
    for item in skeleton:
        if item >= 0:
            levels.append(item)
            continue
        # A stress mark between an onset and its vowel, as in stˈop, opens no new syllable.
        if item == DOT or VOWEL in levels[max(starts) :]:
            starts.add(len(levels))
        if item == PRIMARY:
            stress = len(levels)
    if stress == len(levels):
        raise InputError("a stress mark goes before its syllable. Write ʼ for an ejective.")
    vowels = [at for at, level in enumerate(levels) if level == VOWEL]
    for before, vowel in pairwise(vowels):
        if starts.isdisjoint(range(before + 1, vowel + 1)) and not (dotted and vowel == before + 1):
            starts.add(_onset(levels, vowel))
    roles = bytearray(len(levels))
    for start, end in pairwise(sorted(starts | {len(levels)})):
        if stress is not None and start <= stress < end:
            roles[start:end] = [IS_STRESSED] * (end - start)
        roles[start] |= STARTS_SYLLABLE
        if VOWEL in levels[start:end]:
            roles[levels.index(VOWEL, start)] |= IS_NUCLEUS
    return bytes(roles)


def _onset(levels: Sequence[int], vowel: int) -> int:
    start = vowel
    while levels[start - 1] < levels[start]:
        start -= 1
    return start
