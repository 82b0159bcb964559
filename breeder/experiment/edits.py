"""Small changes to a word that keep the rest of its prosody and its morphemes."""

from itertools import accumulate
from typing import NamedTuple

from breeder.experiment.settings import Edit
from breeder.experiment.templates import tidy
from phonology import roles as r
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.words import Roles, Word, read_word

_FOOTING = r.STARTS_FOOT | r.IN_FOOT
_OF_THE_SEGMENT = r.STARTS_SYLLABLE | r.IS_NUCLEUS | r.IS_OFFGLIDE | r.MORPHOLOGY
# What the edit "foot" may make of a syllable, and of the next: S is strong, w weak and - unfooted.
FOOT_SHAPES = ("-", "S", "Sw", "wS")
# Besides moving the main stress, "stress" may add or remove a secondary one, or shift either.
TOGGLE, SHIFT = "toggle", "shift"


class Morpheme(NamedTuple):
    number: int
    is_affix: bool


class Slot(NamedTuple):
    """A segment, with what stays on it when its neighbours change."""

    segment: str
    prosody: int = 0  # on a nucleus: the roles that give its syllable stress and a foot
    after_dot: bool = False  # only in words that the usual rule would syllabify otherwise
    morpheme: Morpheme = Morpheme(0, False)


Form = tuple[Slot, ...]
Change = tuple[Edit, int, str]  # what to do, where, and with which segment or in which way


def form_of(word: Word, chart: Chart) -> Form:
    roles = word.roles
    numbers = accumulate(bool(role & r.STARTS_MORPHEME) for role in roles)
    slots = [
        Slot(segment, morpheme=Morpheme(number, bool(role & r.IS_AFFIX)))
        for segment, role, number in zip(word.segments, roles, numbers, strict=True)
    ]
    for syllable in word.syllables():
        head = next((at for at in syllable if roles[at] & r.IS_NUCLEUS), syllable.start)
        slots[head] = slots[head]._replace(prosody=roles[syllable.start] & ~_OF_THE_SEGMENT)
    if _roles(tuple(slots), chart) == roles:
        return tuple(slots)
    dots = [at > 0 and bool(role & r.STARTS_SYLLABLE) for at, role in enumerate(roles)]
    return tuple(slot._replace(after_dot=dot) for slot, dot in zip(slots, dots, strict=True))


def changed(form: Form, change: Change, chart: Chart) -> Form:
    edit, at, segment = change
    if edit in ("stress", "foot"):
        roles = _roles(form, chart)
        heads = [
            p for p, role in enumerate(roles) if role & r.IS_NUCLEUS or p == at or form[p].prosody
        ]
        prosody = [form[head].prosody for head in heads]
        (_restress if edit == "stress" else _refoot)(prosody, heads.index(at), segment)
        new = dict(zip(heads, prosody, strict=True))
        return tuple(slot._replace(prosody=new.get(place, 0)) for place, slot in enumerate(form))
    before, after = form[:at], form[at + 1 :]
    if edit == "insert":
        return (*before, Slot(segment, morpheme=form[max(at - 1, 0)].morpheme), *form[at:])
    if edit in ("change", "tone"):
        return (*before, form[at]._replace(segment=segment), *after)
    if not after:
        return before
    if edit == "delete":
        dot = form[at].after_dot or after[0].after_dot
        return (*before, after[0]._replace(after_dot=dot), *after[1:])
    swapped = (
        place._replace(segment=other.segment, prosody=other.prosody)
        for place, other in ((form[at], after[0]), (after[0], form[at]))
    )
    return (*before, *swapped, *after[1:])


def _restress(prosody: list[int], at: int, way: str) -> None:
    """Change the stress of one syllable, given the roles of each."""
    if way == TOGGLE:
        prosody[at] ^= r.IS_SECONDARY * (not prosody[at] & r.IS_STRESSED)
        return
    main = next((place for place, role in enumerate(prosody) if role & r.IS_STRESSED), at)
    other = min(at + 1, len(prosody) - 1) if way == SHIFT else main
    differing = (prosody[at] ^ prosody[other]) & r.STRESS
    prosody[at] ^= differing
    prosody[other] ^= differing


def _refoot(prosody: list[int], at: int, shape: str) -> None:
    """Give some syllables a new shape. What is left of a broken foot stays one if stressed."""
    end = at + len(shape)
    if end > len(prosody):
        return
    had_main = any(role & r.IS_STRESSED for role in prosody[at:end])
    for place, part in enumerate(shape, at):
        footing = 0 if part == "-" else _FOOTING if place == at else r.IN_FOOT
        prosody[place] &= ~(_FOOTING | r.STRESS)
        prosody[place] |= footing | r.IS_SECONDARY * (part == "S")
    if end < len(prosody) and prosody[end] & r.IN_FOOT:
        prosody[end] |= r.STARTS_FOOT
    stop = len(prosody)
    for start in reversed(range(stop)):
        if prosody[start] & _FOOTING != r.IN_FOOT:
            if not any(role & r.STRESS for role in prosody[start:stop]):
                prosody[start:stop] = [role & ~_FOOTING for role in prosody[start:stop]]
            stop = start
    strong = [place for place, role in enumerate(prosody) if role & r.IS_SECONDARY]
    if had_main and strong:
        prosody[min(strong, key=lambda place: (not at <= place < end, abs(place - at)))] ^= r.STRESS


def pronounced(form: Form, chart: Chart) -> Word:
    """The word of a form. Its dots go if they would leave a syllable without a vowel."""
    segments, roles = tuple(slot.segment for slot in form), _roles(form, chart)
    if 0 < count(roles, r.IS_NUCLEUS) < count(roles, r.STARTS_SYLLABLE):
        roles = _roles(tuple(slot._replace(after_dot=False) for slot in form), chart)
    return Word("", segments, roles)


def spelled(word: Word, chart: Chart) -> str | None:
    """Text for a word, with spaces if its symbols would run together. A headless foot has none."""
    for space in ("", " "):
        text = word.transcription(space, chart)
        try:
            again = read_word(text, chart)
        except InputError:
            continue
        if space or (again.segments, again.roles) == (word.segments, word.roles):
            return tidy(text)
    return None


def count(roles: Roles, role: int) -> int:
    return sum(bool(own & role) for own in roles)


def _roles(form: Form, chart: Chart) -> Roles:
    is_dotted = any(slot.after_dot for slot in form[1:])
    has_root = not all(slot.morpheme.is_affix for slot in form)
    roles = [
        slot.prosody
        | r.STARTS_SYLLABLE * slot.after_dot
        | r.IS_OFFGLIDE * (is_dotted and not slot.prosody)
        | r.STARTS_MORPHEME * (slot.morpheme != before.morpheme)
        | r.IS_AFFIX * (slot.morpheme.is_affix and has_root)
        for slot, before in zip(form, (form[0], *form), strict=False)
    ]
    r.syllabify_in_place([chart.sonority(slot.segment) for slot in form], roles)
    return tuple(roles)
