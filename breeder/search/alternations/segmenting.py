"""First guesses at each cell's prefix and suffix, which allow for changes of sound."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from operator import itemgetter

import numpy as np

from breeder.search.alternations.exponents import END, START, Exponent
from breeder.search.alternations.sounds import REMEMBERED, Sounds, distance, segment_of
from phonology.features.chart import Chart

Row = Sequence[tuple[str, Sounds]]  # the cells and the words of one stem
Slot = tuple[str, int]  # a cell and a side
Affixes = dict[Slot, Sounds]
Regular = Mapping[str, Exponent]  # one for each cell


def regular_exponents(affixes: Affixes) -> dict[str, Exponent]:
    cells = dict.fromkeys(cell for cell, _ in affixes)
    return {cell: Exponent.of(affixes[cell, START], affixes[cell, END]) for cell in cells}


def segmentations(rows: Sequence[Row], fixed: Affixes, chart: Chart) -> list[Affixes]:
    """Up to three sets of affixes, each of which no one change would describe more briefly.

    A description is the sounds of the morphemes, and the changes that turn the inputs into the
    words. The searches start from no affixes, short ones and long ones, and are ever readier to
    make a change that saves a sound.
    """
    found = defaultdict(list)
    for row in rows:
        for (cell, _), (prefix, _, suffix) in zip(row, cut_at_shared_part(row, chart), strict=True):
            found[cell, START].append(prefix)
            found[cell, END].append(suffix)
    tried = {s: [fixed[s]] if s in fixed else _outer_parts(own, s[1]) for s, own in found.items()}
    starts = [
        {slot: fixed.get(slot, ()) for slot in found},
        {slot: own[0] for slot, own in tried.items()},
        {slot: fixed.get(slot, _central(own, chart)) for slot, own in found.items()},
    ]
    worths = np.linspace(0, 1, len(starts) + 4)[2:-2]
    optima = [_shortest(rows, *each, tried, chart) for each in zip(starts, worths, strict=True)]
    return list({(*each.values(),): each for each in optima}.values())


def cut_at_shared_part(row: Row, chart: Chart) -> list[tuple[Sounds, Sounds, Sounds]]:
    """Each word before, in and after a longest stretch that all of them have, prosody aside."""
    plain = [[chart.split_tone(segment_of(sound))[0] for sound in word] for _, word in row]
    shared = plain[0]
    for other in plain[1:]:
        start, _, size = SequenceMatcher(None, shared, other, False).find_longest_match()
        shared = shared[start : start + size]
    cuts = []
    for (_, word), own in zip(row, plain, strict=True):
        _, start, size = SequenceMatcher(None, shared, own, False).find_longest_match()
        cuts.append((word[:start], word[start : start + size], word[start + size :]))
    return cuts


def plainest_stem(
    row: Row, regular: Regular, chart: Chart, worth: float = 0
) -> tuple[float, Sounds]:
    """Of what is left of each word without its affixes, the one that needs the fewest changes.

    Returns their number too, with `worth` added for each of the stem's sounds.
    """
    stems = dict.fromkeys(_stripped(*regular[cell].affixes, word, chart) for cell, word in row)

    def length(stem: Sounds) -> float:
        total = len(stem) * worth
        for cell, word in row:
            attached = regular[cell].attach(stem, chart)
            total += distance(attached.sounds, word, chart) if attached else len(word)
        return round(total, 6)

    return min(((length(stem), stem) for stem in stems), key=itemgetter(0))


def _outer_parts(remainders: Sequence[Sounds], side: int) -> list[Sounds]:
    """What might be an affix, with first the longest that most of some remainders have."""
    counts = Counter(
        each[::side][:length][::side] for each in remainders for length in range(1, len(each) + 1)
    )
    usual = [each for each, count in counts.items() if 2 * count > len(remainders)]
    others = [each for each, _ in counts.most_common(_OPTIONS)]
    return list(dict.fromkeys([max(usual, key=len, default=()), (), *others]))


_OPTIONS = 8


def _central(forms: Sequence[Sounds], chart: Chart) -> Sounds:
    counts = dict(Counter(forms).most_common(3 * _OPTIONS))
    return min(counts, key=lambda a: sum(n * distance(a, b, chart) for b, n in counts.items()))


def _shortest(
    rows: Sequence[Row],
    affixes: Affixes,
    worth: float,
    tried: Mapping[Slot, list[Sounds]],
    chart: Chart,
) -> Affixes:
    """Change an affix at a time while that shortens the description."""
    having = defaultdict(list)
    for row in rows:
        for cell in dict(row):
            having[cell].append(row)

    def length(affixes: Affixes, slot: Slot) -> float:
        regular = regular_exponents(affixes)
        stems = sum(
            plainest_stem(row, regular, chart, worth)[0] for row in having[slot[0]][: 3 * _OPTIONS]
        )
        return round(stems + worth * len(affixes[slot]), 6)

    before = None
    for _ in range(_OPTIONS):
        if affixes == before:
            break
        before = affixes
        for slot, forms in tried.items():
            options = [affixes | {slot: form} for form in dict.fromkeys([affixes[slot], *forms])]
            if len(options) > 1:
                affixes = min(options, key=lambda each: length(each, slot))
    return affixes


@lru_cache(maxsize=REMEMBERED)
def _stripped(prefix: Sounds, suffix: Sounds, word: Sounds, chart: Chart) -> Sounds:
    starts = range(min(len(prefix) + 2, len(word)))
    start = min(starts, key=lambda at: distance(prefix, word[:at], chart))
    ends = range(max(len(word) - len(suffix) - 1, start + 1), len(word) + 1)
    return word[start : min(ends, key=lambda at: distance(suffix, word[at:], chart))]
