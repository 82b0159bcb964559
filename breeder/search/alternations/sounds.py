"""Forms as strings of sounds, and the changes that turn one into another.

A sound is a segment, with a stress mark in front if it is a stressed vowel.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from breeder.experiment.changes import aligned_origins, shift
from breeder.experiment.gen import output_of
from phonology import roles as r
from phonology.features.chart import VOWEL, Chart
from phonology.matching.faithfulness import NONE, difference, positions_of
from phonology.words import Word

Sounds = tuple[str, ...]
Origins = tuple[int, ...]  # for each sound, its place in the form that it came from, or NONE

REMEMBERED = 1 << 16
MAIN = "ˈ"


class Kind(NamedTuple):
    """What some changes have in common if one rule might make them all."""

    action: str
    of_vowels: bool = False
    detail: int | str = 0  # the shift in features, or the segment that is inserted

    @property
    def alternation(self) -> "Kind":
        """What it has in common with the same change the other way round."""
        if isinstance(self.detail, str) or not self.detail:
            return Kind("come and go", self.of_vowels) if self != SWAP else self
        gained, lost = divmod(self.detail, 1 << 64)
        return Kind("alternate", self.of_vowels, gained | lost)


SWAP = Kind("swap")

_MARKS = {0: "", r.IS_STRESSED: "ˈ", r.IS_SECONDARY: "ˌ"}
_STRESSES = {"ˈ": r.IS_STRESSED, "ˌ": r.IS_SECONDARY}


@lru_cache(maxsize=REMEMBERED)
def sounds_of(word: Word) -> Sounds:
    """What can be heard of a word.

    >>> from phonology import read_word
    >>> sounds_of(read_word("paˈta"))
    ('p', 'a', 't', 'ˈa')
    """
    return tuple(_MARKS[stress] + segment for segment, stress in output_of(word))


def segment_of(sound: str) -> str:
    return sound.lstrip("ˈˌ")


def stress_of(sound: str) -> int:
    """As a role."""
    return _STRESSES.get(sound[:1], 0)


def stressed_like(segment: str, model: str) -> str:
    return _MARKS[stress_of(model)] + segment


@lru_cache(maxsize=REMEMBERED)
def unstressed(sounds: Sounds) -> Sounds:
    return tuple(map(segment_of, sounds))


def is_vowel(sound: str, chart: Chart) -> bool:
    return chart.sonority(segment_of(sound)) == VOWEL


@lru_cache(maxsize=REMEMBERED)
def vowels_in(sounds: Sounds, chart: Chart) -> tuple[int, ...]:
    return tuple(at for at, sound in enumerate(sounds) if is_vowel(sound, chart))


def shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    """For how many sounds two forms begin alike."""
    for at, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return at
    return min(len(first), len(second))


def shared_ends(first: Sounds, second: Sounds) -> tuple[int, int]:
    """For how many sounds two forms begin alike, and for how many of the rest they end alike."""
    start = shared_start(first, second)
    return start, shared_start(first[start:][::-1], second[start:][::-1])


@lru_cache(maxsize=REMEMBERED)
def aligned(source: Sounds, surface: Sounds, chart: Chart) -> Origins:
    """The alignment with the fewest changes. Stress is no change."""
    source, surface = unstressed(source), unstressed(surface)
    start, end = shared_ends(source, surface)
    last = len(source) - end
    middle = aligned_origins(source[start:last], surface[start : len(surface) - end], chart)
    moved = (NONE if at == NONE else start + at for at in middle)
    return (*range(start), *moved, *range(last, len(source)))


def correspondents(source: Sounds, surface: Sounds, chart: Chart) -> Iterator[tuple[str, str]]:
    """Each sound of the source with what it became. "" stands for no sound."""
    olds, news = (*source, ""), (*surface, "")
    for old, new in positions_of(aligned(source, surface, chart), len(source)):
        yield olds[old], news[new]


@lru_cache(maxsize=REMEMBERED)
def kind_of(old: str, new: str, chart: Chart) -> Kind | None:
    """Deletions of vowels are one kind, and of consonants another. None is no change."""
    old, new = segment_of(old), segment_of(new)
    if old == new:
        return None
    if not old:
        return Kind("insert", is_vowel(new, chart), new)
    if not new:
        return Kind("delete", is_vowel(old, chart))
    return Kind("change", is_vowel(old, chart), shift(old, new, chart))


@lru_cache(maxsize=REMEMBERED)
def kinds_between(source: Sounds, surface: Sounds, chart: Chart) -> tuple[Kind, ...]:
    """The kinds of change that turn one form into another, each once."""
    if source == surface:
        return ()
    kinds = [kind_of(old, new, chart) for old, new in correspondents(source, surface, chart)]
    kept = [at for at in aligned(source, surface, chart) if at != NONE]
    if kept != sorted(kept):
        kinds.append(SWAP)
    return tuple(kind for kind in dict.fromkeys(kinds) if kind)


@lru_cache(maxsize=REMEMBERED)
def distance(source: Sounds, surface: Sounds, chart: Chart) -> float:
    """The changes from one form to another. One of few features counts for less than 1."""
    total = 0.0
    for old, new in correspondents(unstressed(source), unstressed(surface), chart):
        if not old or not new:
            total += 1
        elif old != new:
            features = difference(old, new, chart).bit_count()
            total += (features + 1) / (features + 2)
    return total


def roles_of(sounds: Sounds, is_affix: Iterable[bool]) -> tuple[int, ...]:
    """The roles that give some sounds their stress and their morphemes."""
    roles: list[int] = []
    for sound, affixal in zip(sounds, is_affix, strict=True):
        role = stress_of(sound) | (r.IS_AFFIX if affixal else 0)
        if roles and (role ^ roles[-1]) & r.IS_AFFIX:
            role |= r.STARTS_MORPHEME
        roles.append(role)
    return tuple(roles)
