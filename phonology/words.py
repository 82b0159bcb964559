"""From typed text to a word: its segments, syllables and stress."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from phonology.errors import InputError
from phonology.features.chart import NOT_A_SEGMENT, VOWEL, Chart
from phonology.features.ipa import IPA
from phonology.features.unknown import UnknownSymbol

MAX_WORD = 64  # segments: a word must fit in the matcher's 64 bits

# The roles of a segment in its word.
STARTS_SYLLABLE, IS_NUCLEUS, IS_STRESSED = 1, 2, 4

DOT, PRIMARY, SECONDARY = -1, -2, -3
_APOSTROPHES = ("'", "’", "‘")
_BOUNDARIES = {".": DOT, "ˈ": PRIMARY, "ˌ": SECONDARY} | dict.fromkeys(_APOSTROPHES, PRIMARY)
_MAX_TEXT = 100 * MAX_WORD  # characters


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
    *source, surface = text.replace("->", "→").split("→")
    try:
        if len(text) > _MAX_TEXT:
            raise InputError(f"it is too long. The limit is {MAX_WORD} segments.")
        if len(source) > 1:
            raise InputError("it has more than one arrow.")
        segments, skeleton = _segments(surface, chart)
        underlying = _segments(source[0], chart)[0] if source else None
        return Word(text, segments, syllabify(skeleton), underlying)
    except InputError as error:
        shown = text if len(text) <= 80 else text[:77] + "..."
        raise InputError(f"Cannot read the word {shown!r}: {error}") from error


def _segments(text: str, chart: Chart) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The segments, and the skeleton that `syllabify` takes."""
    pieces = tuple(chart.pieces(text))
    segments, skeleton = pieces, tuple(map(chart.sonority, pieces))
    if NOT_A_SEGMENT in skeleton:
        segments, skeleton = _with_boundaries(pieces, skeleton)
    if len(segments) > MAX_WORD:
        raise InputError(f"it has more than {MAX_WORD} segments, which is the limit.")
    if not segments:
        raise InputError("it has no segments.")
    return segments, skeleton


def _with_boundaries(
    pieces: Sequence[str], levels: Sequence[int]
) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """Account for the pieces that are not segments."""
    segments, skeleton = [], []
    for at, piece in enumerate(pieces):
        if levels[at] != NOT_A_SEGMENT:
            segments.append(piece)
            skeleton.append(levels[at])
        elif piece in _APOSTROPHES and skeleton[-1:] == [0]:
            raise InputError(
                f"the apostrophe after {segments[-1]} is ambiguous. "
                "Write ʼ (U+02BC) for an ejective, and ˈ or .' for stress."
            )
        elif piece in _BOUNDARIES:
            skeleton.append(_BOUNDARIES[piece])
        elif piece != "+" and not (piece == "-" and at in (0, len(pieces) - 1)):
            raise UnknownSymbol(piece)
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
    for before, item, after in zip((DOT, *skeleton), skeleton, (*skeleton[1:], DOT), strict=False):
        if item >= 0:
            levels.append(item)
            continue
        # A stress mark between an onset and its vowel, as in bənˈænə, opens no new syllable.
        in_onset = (after == VOWEL and before != VOWEL) or VOWEL not in levels[max(starts) :]
        if item == DOT or not in_onset:
            starts.add(len(levels))
        if item == PRIMARY:
            stress = len(levels)
    if stress == len(levels):
        raise InputError("a stress mark goes before its syllable. Write ʼ for an ejective.")
    vowels = [at for at, level in enumerate(levels) if level == VOWEL]
    for before, vowel in pairwise(vowels):
        if starts.isdisjoint(range(before + 1, vowel + 1)) and not (dotted and vowel == before + 1):
            starts.add(onset_start(levels, vowel))
    roles = bytearray(len(levels))
    for start, end in pairwise(sorted(starts | {len(levels)})):
        if stress is not None and start <= stress < end:
            roles[start:end] = [IS_STRESSED] * (end - start)
        roles[start] |= STARTS_SYLLABLE
        if VOWEL in levels[start:end]:
            roles[levels.index(VOWEL, start)] |= IS_NUCLEUS
    return bytes(roles)


def onset_start(levels: Sequence[int], vowel: int) -> int:
    start = vowel
    while levels[start - 1] < levels[start]:
        start -= 1
    return start
