"""The exponents that turn some stems into some forms.

One pair can be described in many ways: sulat → sumulat has -um- before the first vowel, or -mu-
after it. Each pair takes the description that is shortest once the other pairs share it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import chain
from math import log

from breeder.search.alternations.exponents import (
    EDGE,
    END,
    START,
    WHOLE,
    Edit,
    Exponent,
    Marking,
    Pivot,
    reduplicated,
)
from breeder.search.alternations.settings import SOUND
from breeder.search.alternations.sounds import (
    MAIN,
    REMEMBERED,
    Sounds,
    is_vowel,
    segment_of,
    shared_ends,
    shared_start,
    stress_of,
)
from phonology.features.chart import Chart

# A reduplicant is C, CV, CVC, the same as far as the second vowel, or the whole stem.
COPIES = (*(Pivot(vowel, offset) for vowel in (1, 2) for offset in (0, 1, 2)), WHOLE)
# An infix or a change lies one sound from the edge, or beside one of the two nearest vowels.
PIVOTS = (*(Pivot(vowel, offset) for vowel in (1, 2) for offset in (0, 1, -1)), Pivot(0, 1))

Part = tuple[int, Edit | Pivot]  # a side, and an edit or the extent of a copy
Reading = list[list[Part]]  # for each difference, the parts that would describe it
Difference = tuple[int, int, Sounds]  # a stretch of the stem, and what stands in its place


def length_of(part: Edit | Pivot) -> float:
    """What it costs to write down: its sounds, and one more for its place."""
    if isinstance(part, Pivot):
        return 2 * SOUND
    return SOUND * (1 + len(part.old) + len(part.new) - shared_start(part.old, part.new))


def exponents_between(pairs: Sequence[tuple[Sounds, Sounds]], chart: Chart) -> list[Exponent]:
    """For each stem and form, an exponent that makes the one from the other.

    >>> from phonology import IPA
    >>> pairs = [("sulat", "sumulat"), ("bili", "bumili"), ("pasok", "pumasok")]
    >>> set(exponents_between([(tuple(a), tuple(b)) for a, b in pairs], IPA)).pop().start.edits
    (Edit(pivot=Pivot(vowel=1, offset=0), old=(), new=('u', 'm')),)
    """
    readings = [_readings(stem, form, chart) for stem, form in pairs]

    @cache
    def contexts(side: int, pivot: Pivot, length: int) -> Counter[Sounds]:
        places = ((stem[::side], pivot.place(stem, side, chart)) for stem, _ in pairs)
        return Counter(stem[at : at + length] for stem, at in places if at is not None)

    def chosen(counts: Counter[Part]) -> list[list[Part]]:
        @cache
        def cost(part: Part) -> float:
            """For one stem: its share of the description, and of saying which stems have it."""
            (side, what), having, fitting = part, counts[part] or 1, len(pairs)
            if isinstance(what, Edit) and what.old:
                fitting = contexts(side, what.pivot, len(what.old))[what.old]
            return round(log(max(fitting / having, 1)) + length_of(what) / having, 9)

        best = ([[min(parts, key=cost) for parts in each] for each in own] for own in readings)
        return [min(own, key=lambda parts: sum(map(cost, parts))) for own in best]

    # At first a part counts for every pair that could have it, and then for those that took it.
    could = ({part for each in own for parts in each for part in parts} for own in readings)
    took = chosen(Counter(chain.from_iterable(could)))
    exponents = []
    for (stem, form), parts in zip(pairs, chosen(Counter(chain(*took))), strict=True):
        exponent = _assembled(parts)
        attached = exponent.attach(stem, chart)
        if not attached or attached.sounds != form:  # two of its parts got in each other's way
            exponent = Exponent(end=Marking(END, (Edit(EDGE, stem[::-1], form[::-1]),)))
        exponents.append(exponent)
    return exponents


def _assembled(parts: Sequence[Part]) -> Exponent:
    markings = []
    for side in (START, END):
        own = [what for where, what in parts if where == side]
        edits = sorted(what for what in own if isinstance(what, Edit))
        copy = next((what for what in own if isinstance(what, Pivot)), None)
        markings.append(Marking(side, tuple(edits), copy))
    return Exponent(*markings)


@lru_cache(maxsize=REMEMBERED)
def _readings(stem: Sounds, form: Sounds, chart: Chart) -> list[Reading]:
    """Without a reduplicant, and with each that the form has room for."""
    readings = [_edits(stem, form, chart)]
    for side in (START, END):
        outermost = segment_of(stem[::side][0])
        for copy in COPIES if form.count(outermost) > stem.count(outermost) else ():
            doubled, rest = reduplicated(stem, side, copy, chart), iter(form)
            if doubled and all(sound in rest for sound in doubled.sounds):
                readings.append([[(side, copy)], *_edits(doubled.sounds, form, chart)])
    return readings


def _edits(stem: Sounds, form: Sounds, chart: Chart) -> Reading:
    reading: Reading = []
    for whole in _differences(_as_stressed_in(form, stem), form):
        for difference in _split(stem, whole, chart):
            slid = _slides(stem, difference)
            parts = [part for each in slid for part in _descriptions(stem, each, chart)]
            if any(edit.pivot == EDGE and not edit.old for _, edit in parts):
                # The -əd of wedəd is no -də- before a final d.
                parts = [(side, edit) for side, edit in parts if not edit.old]
            reading.append([*sorted(parts, key=_remoteness)])
    return reading


def _as_stressed_in(form: Sounds, stem: Sounds) -> Sounds:
    """A stem that loses its main stress to an affix needs no edit for that."""
    if any(stress_of(sound) for sound in stem):
        plain = tuple(sound.removeprefix(MAIN) for sound in stem)
        if any(form[at : at + len(plain)] == plain for at in range(len(form))):
            return plain
    return stem


def _differences(stem: Sounds, form: Sounds) -> Iterator[Difference]:
    start, end = shared_ends(stem, form)
    old, new = stem[start : len(stem) - end], form[start : len(form) - end]
    if set(old).isdisjoint(new):
        if old or new:
            yield start, start + len(old), new
        return
    for tag, first, last, begin, stop in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            yield start + first, start + last, new[begin:stop]


def _split(stem: Sounds, difference: Difference, chart: Chart) -> list[Difference]:
    """At an edge, p → bi is a change of p to b, and a suffix."""
    first, last, new = difference
    if first == last or (first > 0 and last < len(stem)):
        return [difference]
    outwards = START if last == len(stem) else END
    pairs = zip(stem[first:last][::outwards], new[::outwards], strict=False)
    alike = [is_vowel(one, chart) == is_vowel(other, chart) for one, other in pairs]
    count = [*alike, False].index(False)
    changed, affix = new[::outwards][:count][::outwards], new[::outwards][count:][::outwards]
    edge = last if outwards == START else first
    return [(first, last, changed), (edge, edge, affix)] if affix else [difference]


def _slides(stem: Sounds, difference: Difference) -> Iterator[Difference]:
    """What is only added or only lost may be so further left, with the same result."""
    first, last, new = difference
    yield difference
    while first and not (new and last > first) and stem[first - 1] == (new or stem[:last])[-1]:
        first, last, new = first - 1, last - 1, new and (new[-1], *new[:-1])
        yield first, last, new


def _descriptions(stem: Sounds, difference: Difference, chart: Chart) -> Iterator[tuple[int, Edit]]:
    first, last, new = difference
    for side, at, rest in ((END, len(stem) - last, first), (START, first, len(stem) - last)):
        if at and not rest:
            continue  # it is at the other edge
        old, passed = stem[first:last][::side], stem[::side][:at]
        for pivot in PIVOTS:
            if pivot.place(stem, side, chart) == at:
                yield side, Edit(pivot, old, new[::side])
        yield side, Edit(EDGE, passed + old, passed + new[::side])


def _remoteness(part: tuple[int, Edit]) -> int:
    """Of two descriptions that cost the same, the one nearer its edge wins."""
    return part[1].pivot.vowel + abs(part[1].pivot.offset)
