"""First guesses at the prefix and the suffix of each word, which allow for changes of sound."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from breeder.search.alternations.exponents import END, START, Exponent
from breeder.search.alternations.settings import TRIED
from breeder.search.alternations.sounds import REMEMBERED, Sounds, distance, is_vowel, segment_of
from phonology.features.chart import Chart


class Marked(NamedTuple):
    """A word of a stem, with the exponent that it is supposed to have."""

    cell: str
    exponent: Exponent
    word: Sounds


Row = Sequence[Marked]  # the words of one stem
Slot = tuple[str, int]  # a cell and a side
Affixes = dict[Slot, Sounds]

_ROWS = 24  # on which two shapes of an affix are compared


def exponent_in(cell: str, affixes: Affixes) -> Exponent:
    return Exponent.of(affixes[cell, START], affixes[cell, END])


def segmentations(rows: Sequence[Row], fixed: Affixes, chart: Chart) -> list[Affixes]:
    """Up to three sets of affixes, each of which no one change would describe more briefly.

    A description is the sounds of the morphemes, and the changes that turn the inputs into the
    words. The searches start from no affixes, short ones and long ones, and are ever readier to
    make a change that saves a sound: one is worth a third of a change, a half and two thirds.
    """
    found = defaultdict(list)
    for row in rows:
        for (cell, _, word), (start, end) in zip(row, _shared_part(row, chart), strict=True):
            found[cell, START].append(word[:start])
            found[cell, END].append(word[end:])
    tried = {s: [fixed[s]] if s in fixed else _outer_parts(own, s[1]) for s, own in found.items()}
    starts = {
        1 / 3: {slot: fixed.get(slot, ()) for slot in found},
        1 / 2: {slot: own[0] for slot, own in tried.items()},
        2 / 3: {slot: fixed.get(slot, _central(own, chart)) for slot, own in found.items()},
    }
    optima = [_shortest(rows, start, worth, tried, chart) for worth, start in starts.items()]
    return list({(*each.values(),): each for each in optima}.values())


def in_its_class(row: Row, chart: Chart) -> list[Marked]:
    """Each word with its own affixes: all that lies beyond the stem that its row shares.

    That stem takes in consonants that merely alternate, such as the k and ɡ of sak, saɡen, saɡu.
    """

    def alternate(places: list[int]) -> bool:
        pairs = list(zip(row, places, strict=True))
        if not all(0 <= at < len(each.word) for each, at in pairs):
            return False
        sounds = {each.word[at] for each, at in pairs}
        sonorities = {chart.sonority(segment_of(sound)) for sound in sounds}
        return len(sounds) <= 2 and len(sonorities) == 1 and not is_vowel(min(sounds), chart)

    starts, ends = map(list, zip(*_shared_part(row, chart), strict=True))
    while alternate(ends):
        ends = [at + 1 for at in ends]
    while alternate([at - 1 for at in starts]):
        starts = [at - 1 for at in starts]
    if starts == ends:
        return [each._replace(exponent=Exponent()) for each in row]
    return [
        Marked(cell, Exponent.of(word[:start], word[end:]), word)
        for (cell, _, word), start, end in zip(row, starts, ends, strict=True)
    ]


def plainest_stem(row: Row, chart: Chart, worth: float = 0) -> tuple[float, Sounds]:
    """Of what is left of each word without its affixes, the one that needs the fewest changes.

    Returns their number too, with `worth` added for each of the stem's sounds.
    """
    stems = dict.fromkeys(_stripped(exponent, word, chart) for _, exponent, word in row)

    def length(stem: Sounds) -> float:
        total = len(stem) * worth
        for _, exponent, word in row:
            attached = exponent.attach(stem, chart)
            total += distance(attached.sounds, word, chart) if attached else len(word)
        return round(total, 6)

    return min(((length(stem), stem) for stem in stems), key=itemgetter(0))


def _shared_part(row: Row, chart: Chart) -> list[tuple[int, int]]:
    """Where each word has a longest stretch that all of them have, stress and tone aside."""
    plain = [[chart.split_tone(segment_of(sound))[0] for sound in each.word] for each in row]
    shared = plain[0]
    for other in plain[1:]:
        start, _, size = SequenceMatcher(None, shared, other, False).find_longest_match()
        shared = shared[start : start + size]
    found = (SequenceMatcher(None, shared, own, False).find_longest_match() for own in plain)
    return [(start, start + size) for _, start, size in found]


def _outer_parts(remainders: Sequence[Sounds], side: int) -> list[Sounds]:
    """What might be an affix, with first the longest that most of some remainders have."""
    counts = Counter(
        each[::side][:length][::side] for each in remainders for length in range(1, len(each) + 1)
    )
    usual = [each for each, count in counts.items() if 2 * count > len(remainders)]
    others = [each for each, _ in counts.most_common(2 * TRIED)]
    return list(dict.fromkeys([max(usual, key=len, default=()), (), *others]))


def _central(forms: Sequence[Sounds], chart: Chart) -> Sounds:
    counts = dict(Counter(forms).most_common(2 * TRIED))
    return min(counts, key=lambda a: sum(n * distance(a, b, chart) for b, n in counts.items()))


def _shortest(
    rows: Sequence[Row],
    affixes: Affixes,
    worth: float,
    tried: Mapping[Slot, list[Sounds]],
    chart: Chart,
) -> Affixes:
    """Change an affix at a time while that shortens the description of the rows that have it."""
    having = defaultdict(list)
    for row in rows:
        for cell in {each.cell for each in row}:
            having[cell].append(row)

    def length(slot: Slot, form: Sounds) -> float:
        changed, total = affixes | {slot: form}, worth * len(form)
        exponents = {cell: exponent_in(cell, changed) for cell in having}
        for row in having[slot[0]][:_ROWS]:
            marked = [Marked(cell, exponents[cell], word) for cell, _, word in row]
            total += plainest_stem(marked, chart, worth)[0]
        return round(total, 6)

    before = None
    for _ in range(TRIED):
        if affixes == before:
            break
        before = affixes
        for slot, forms in tried.items():
            options = list(dict.fromkeys([affixes[slot], *forms]))
            if len(options) > 1:
                lengths = [length(slot, form) for form in options]
                affixes = affixes | {slot: options[lengths.index(min(lengths))]}
    return affixes


@lru_cache(maxsize=REMEMBERED)
def _stripped(exponent: Exponent, word: Sounds, chart: Chart) -> Sounds:
    prefix, suffix = exponent.affixes
    starts = range(min(len(prefix) + 2, len(word)))
    start = min(starts, key=lambda at: distance(prefix, word[:at], chart))
    ends = range(max(len(word) - len(suffix) - 1, start + 1), len(word) + 1)
    return word[start : min(ends, key=lambda at: distance(suffix, word[at:], chart))]
