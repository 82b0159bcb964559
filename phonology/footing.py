"""The ways to group a word's syllables into feet, which a listener does not hear."""

from collections.abc import Iterator
from functools import cache

from phonology import roles as r
from phonology.words import Roles, Word

_STRONG, _WEAK = r.IN_FOOT | r.IS_SECONDARY, r.IN_FOOT
# A stray syllable, a foot of one syllable, a trochee and an iamb, as the roles of their syllables.
_UNITS = (
    (0,),
    (_STRONG | r.STARTS_FOOT,),
    (_STRONG | r.STARTS_FOOT, _WEAK),
    (_WEAK | r.STARTS_FOOT, _STRONG),
)
_METRICAL = r.STRESS | r.STARTS_FOOT | r.IN_FOOT


def footings(word: Word, restress: bool = False) -> Iterator[Word]:
    """The word with each grouping into feet of one or two syllables, and one stress each.

    Parameters
    ----------
    word : Word
        Any feet that it has are ignored.
    restress : bool
        Whether to ignore its stress too, and try every head and every place for the main stress.
        The number of words then trebles with each syllable.

    >>> from phonology import read_word
    >>> [each.transcription() for each in footings(read_word("pa.ˈta.ki"))]
    ['pa(ˈta)ki', 'pa(ˈta.ki)', '(pa.ˈta)ki']
    """
    syllables = word.syllables()
    heard = tuple(word.roles[syllable.start] & r.STRESS for syllable in syllables)
    bare = [role & ~_METRICAL for role in word.roles]
    for parse in _parses(tuple(None if restress else bool(stress) for stress in heard)):
        strong = [at for at, role in enumerate(parse) if role & r.IS_SECONDARY]
        as_heard = [at for at in strong if heard[at] & r.IS_STRESSED]
        for primary in [[at] for at in strong] if restress else [as_heard]:
            roles = bare.copy()
            for at, (syllable, role) in enumerate(zip(syllables, parse, strict=True)):
                if at in primary:
                    role = role & ~r.IS_SECONDARY | r.IS_STRESSED
                for place in syllable:
                    roles[place] |= role if place == syllable.start else role & ~r.STARTS_FOOT
            yield word._replace(roles=tuple(roles))


def _parses(stresses: tuple[bool | None, ...]) -> Iterator[Roles]:
    """Each run of units that has these stresses, where None allows either."""
    if not stresses:
        yield ()
    for unit in _fitting(stresses[:2]):
        for rest in _parses(stresses[len(unit) :]):
            yield unit + rest


@cache
def _fitting(stresses: tuple[bool | None, ...]) -> list[Roles]:
    return [
        unit
        for unit in _UNITS
        if len(unit) <= len(stresses)
        and all(s in (None, bool(role & r.STRESS)) for role, s in zip(unit, stresses, strict=False))
    ]
