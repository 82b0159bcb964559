"""Exponents: the ways in which a cell is marked on a stem.

An exponent marks each end of the stem. At the end of the stem everything is counted and written
backwards, so that a suffix is a prefix in a mirror, and one piece of code serves for both.
"""

from functools import lru_cache
from typing import NamedTuple

from breeder.search.alternations.sounds import (
    MAIN,
    REMEMBERED,
    Origins,
    Sounds,
    roles_of,
    shared_start,
    unstressed,
    vowels_in,
)
from phonology import roles as r
from phonology.features.chart import Chart
from phonology.matching.faithfulness import NONE
from phonology.words import Word

START, END = 1, -1  # the sides, as steps through a stem


class Pivot(NamedTuple):
    """The place `offset` sounds past the edge, or past the start of the first or a later vowel."""

    vowel: int = 0
    offset: int = 0

    def place(self, stem: Sounds, side: int, chart: Chart) -> int | None:
        """How far from that side's edge it is, if the stem has it."""
        if self == WHOLE:
            return len(stem)
        at = self.offset
        if self.vowel:
            vowels = vowels_in(stem, chart)
            if len(vowels) < self.vowel:
                return None
            at += vowels[self.vowel - 1] if side == START else len(stem) - 1 - vowels[-self.vowel]
        return at if 0 <= at <= len(stem) else None


EDGE, WHOLE = Pivot(), Pivot(-1)


class Edit(NamedTuple):
    """At a pivot, `old` becomes `new`. With no `old` it is an affix or an infix."""

    pivot: Pivot
    old: Sounds
    new: Sounds

    def place(self, stem: Sounds, side: int, chart: Chart) -> int | None:
        """Where it applies, if it does."""
        at = self.pivot.place(stem, side, chart)
        if at is None or stem[::side][at : at + len(self.old)] != self.old:
            return None
        return at


class Marking(NamedTuple):
    """What is done from one side: the stem is copied as far as a pivot, and then edited."""

    side: int
    edits: tuple[Edit, ...] = ()
    copy: Pivot | None = None

    @property
    def affix(self) -> Sounds:
        """What it adds at the edge, from left to right."""
        return next((e.new[:: self.side] for e in self.edits if e.pivot == EDGE and not e.old), ())

    def fits(self, stem: Sounds, chart: Chart) -> bool:
        """A quick test, which a stem may pass and still have no room for a whole exponent."""
        places = (edit.place(stem, self.side, chart) for edit in self.edits)
        return self.copy is not None or None not in places


class Attached(NamedTuple):
    """A stem with its exponent. The sounds of an affix or a reduplicant have no origin."""

    sounds: Sounds
    origins: Origins

    def word(self) -> Word:
        """As an input to the grammar."""
        roles = roles_of(self.sounds, (origin == NONE for origin in self.origins))
        pieces = zip(self.sounds, roles, strict=True)
        text = "".join("+" + sound if role & r.STARTS_MORPHEME else sound for sound, role in pieces)
        return Word(text, unstressed(self.sounds), roles)


class Exponent(NamedTuple):
    """A prefix, a suffix, an infix, a reduplicant, a change in the stem, or several together.

    >>> from phonology import IPA
    >>> um = Marking(START, (Edit(Pivot(vowel=1), (), ("u", "m")),), copy=Pivot(1, 1))
    >>> Exponent(um).attach(tuple("sulat"), IPA).word().text
    'sumu+sulat'
    >>> Exponent.of(suffix=("a", "n")).attach(tuple("sulat"), IPA).word().text
    'sulat+an'
    """

    start: Marking = Marking(START)
    end: Marking = Marking(END)

    @classmethod
    def of(cls, prefix: Sounds = (), suffix: Sounds = ()) -> "Exponent":
        before = (Edit(EDGE, (), prefix),) if prefix else ()
        after = (Edit(EDGE, (), suffix[::-1]),) if suffix else ()
        return cls(Marking(START, before), Marking(END, after))

    @property
    def affixes(self) -> tuple[Sounds, Sounds]:
        """Its prefix and its suffix, either of which may be empty."""
        return self.start.affix, self.end.affix

    def attach(self, stem: Sounds, chart: Chart) -> Attached | None:
        """None if the stem lacks what it needs."""
        return _attached(self, stem, chart)


def reduplicated(stem: Sounds, side: int, copy: Pivot, chart: Chart) -> Attached | None:
    length = copy.place(stem, side, chart)
    if not length:
        return None
    sounds = unstressed(stem[::side][:length]) + stem[::side]
    origins = (NONE,) * length + tuple(range(len(stem)))[::side]
    return Attached(sounds[::side], origins[::side])


@lru_cache(maxsize=REMEMBERED)
def _attached(exponent: Exponent, stem: Sounds, chart: Chart) -> Attached | None:
    base: Attached | None = Attached(stem, tuple(range(len(stem))))
    for marking in exponent:
        if marking.copy:
            base = reduplicated(stem, marking.side, marking.copy, chart)
    if base is None or (exponent.start.copy and exponent.end.copy):
        return None
    splices = []
    for marking in exponent:
        for edit in marking.edits:
            at = edit.place(base.sounds, marking.side, chart)
            if at is None:
                return None
            splices.append(_splice(edit, at, marking.side, base))
    sounds: Sounds = ()
    origins: Origins = ()
    done = 0
    for first, last, new, theirs in sorted(splices):
        if first < done:
            return None
        sounds += base.sounds[done:first] + new
        origins += base.origins[done:first] + theirs
        done = last
    sounds, origins = sounds + base.sounds[done:], origins + base.origins[done:]
    if not 0 < len(sounds) <= r.MAX_WORD:
        return None
    return Attached(_with_one_main_stress(sounds, origins), origins)


def _splice(edit: Edit, at: int, side: int, base: Attached) -> tuple[int, int, Sounds, Origins]:
    """The stretch that an edit replaces, and its new sounds with their origins, left to right."""
    replaced = base.origins[::side][at : at + len(edit.old)]
    extra = (NONE,) * (len(edit.new) - len(edit.old))
    is_infix = shared_start(edit.old, edit.new) > 0  # as in ab → abge, which names its pivot
    origins = replaced + extra if is_infix else extra + replaced
    first = at if side == START else len(base.sounds) - at - len(edit.old)
    return first, first + len(edit.old), edit.new[::side], origins[: len(edit.new)][::side]


def _with_one_main_stress(sounds: Sounds, origins: Origins) -> Sounds:
    """A stressed affix takes the main stress from the stem."""
    mains = [at for at, sound in enumerate(sounds) if sound.startswith(MAIN)]
    if len(mains) < 2 or NONE not in (origins[at] for at in mains):
        return sounds
    pairs = zip(sounds, origins, strict=True)
    return tuple(sound if origin == NONE else sound.removeprefix(MAIN) for sound, origin in pairs)
