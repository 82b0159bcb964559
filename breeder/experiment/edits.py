"""Small changes to a word that keep its stress and its way of being syllabified."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from breeder.experiment.settings import Edit
from breeder.experiment.templates import tidy
from phonology.errors import InputError
from phonology.features.chart import VOWEL, Chart
from phonology.matching.faithfulness import align
from phonology.words import (
    DOT,
    IS_NUCLEUS,
    IS_STRESSED,
    MAX_WORD,
    PRIMARY,
    STARTS_SYLLABLE,
    Word,
    read_word,
    syllabify,
)


class Slot(NamedTuple):
    """A segment, with the prosody that stays on it when its neighbours change."""

    segment: str
    stressed: bool = False
    after_dot: bool = False  # only in words that the usual rule would syllabify otherwise


Form = tuple[Slot, ...]
Change = tuple[Edit, int, str]  # what to do, where, and with which segment


def form_of(word: Word, chart: Chart) -> Form:
    stressed = [at for at, role in enumerate(word.roles) if role & IS_STRESSED]
    head = [at for at in stressed if word.roles[at] & IS_NUCLEUS] or stressed[:1]
    plain = tuple(Slot(segment, at in head) for at, segment in enumerate(word.segments))
    if _roles(plain, chart) == word.roles:
        return plain
    dots = [at > 0 and bool(role & STARTS_SYLLABLE) for at, role in enumerate(word.roles)]
    return tuple(slot._replace(after_dot=dot) for slot, dot in zip(plain, dots, strict=True))


def faithful_form(word: Word, chart: Chart) -> Form:
    """A candidate's input, with the prosody of its output."""
    outputs, slots = iter(form_of(word, chart)), []
    for before, after in align(word.source or (), word.segments, chart):
        slot = next(outputs) if after else Slot("")
        slots += [slot._replace(segment=before)] if before else []
    vowels = [at for at, slot in enumerate(slots) if chart.sonority(slot.segment) == VOWEL]
    if any(role & IS_STRESSED for role in word.roles) and not any(s.stressed for s in slots):
        at = vowels[0] if vowels else 0
        slots[at] = slots[at]._replace(stressed=True)
    return tuple(slots)


def changes(
    form: Form, edit: Edit, replacements: Mapping[str, Sequence[str]], chart: Chart
) -> list[Change]:
    """Every edit of one kind. `replacements` has what each segment, or "", may become."""
    places = range(len(form))
    if edit == "change":
        return [(edit, at, new) for at in places for new in replacements[form[at].segment]]
    if edit == "insert":
        room = range(len(form) + 1 if len(form) < MAX_WORD else 0)
        return [(edit, at, new) for at in room for new in replacements[""]]
    if edit == "delete":
        return [(edit, at, "") for at in places if not form[at].stressed and len(form) > 1]
    if edit == "swap":
        return [(edit, at, "") for at in places[:-1]]
    vowels = [at for at in places if chart.sonority(form[at].segment) == VOWEL]
    return [(edit, at, "") for at in vowels if any(slot.stressed for slot in form)]


def changed(form: Form, change: Change) -> Form:
    edit, at, segment = change
    if edit == "stress":
        return tuple(slot._replace(stressed=place == at) for place, slot in enumerate(form))
    before, after = form[:at], form[at + 1 :]
    if edit == "insert":
        return (*before, Slot(segment), *form[at:])
    if edit == "change":
        return (*before, form[at]._replace(segment=segment), *after)
    if not after:
        return before
    if edit == "delete":
        dot = form[at].after_dot or after[0].after_dot
        return (*before, after[0]._replace(after_dot=dot), *after[1:])
    first, second = form[at], after[0]
    swapped = second._replace(after_dot=first.after_dot), first._replace(after_dot=second.after_dot)
    return (*before, *swapped, *after[1:])


def pronounced(form: Form, chart: Chart) -> Word:
    """The word of a form. Its dots go if they would leave a syllable without a vowel."""
    segments, roles = tuple(slot.segment for slot in form), _roles(form, chart)
    if 0 < count(roles, IS_NUCLEUS) < count(roles, STARTS_SYLLABLE):
        roles = _roles(tuple(slot._replace(after_dot=False) for slot in form), chart)
    return Word("", segments, roles)


def spelled(word: Word, chart: Chart) -> str:
    """Text that reads as this word, with spaces if its symbols would run together."""
    text = word.transcription()
    try:
        is_clear = read_word(text, chart)[1:3] == word[1:3]
    except InputError:
        is_clear = False
    return tidy(text if is_clear else word.transcription(" "))


def count(roles: bytes, role: int) -> int:
    return sum(bool(own & role) for own in roles)


def _roles(form: Form, chart: Chart) -> bytes:
    skeleton = []
    for at, (segment, stressed, after_dot) in enumerate(form):
        skeleton += [DOT] * (after_dot and at > 0) + [PRIMARY] * stressed
        skeleton.append(chart.sonority(segment))
    return syllabify(tuple(skeleton))
