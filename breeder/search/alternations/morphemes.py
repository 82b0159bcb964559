"""Cutting surface paradigms into a stem for each row, and a prefix and a suffix for each cell."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from math import inf
from operator import itemgetter
from typing import NamedTuple

from breeder.experiment.changes import aligned_origins
from breeder.search.alternations.settings import MORPHOLOGY
from phonology import roles as r
from phonology.features.chart import Chart
from phonology.features.tone import split_tone
from phonology.matching.faithfulness import NONE, difference
from phonology.words import Word

Segments = tuple[str, ...]


class Morpheme(NamedTuple):
    """A stem by its name, or an affix by that of its cell."""

    kind: str  # prefix, stem or suffix
    name: str


Lexicon = dict[Morpheme, Segments]
Options = dict[Morpheme, list[Segments]]
Site = list[Segments]  # what each word of a row has at one place in its stem


@dataclass(frozen=True)
class Form:
    """One cell of one stem's paradigm."""

    stem: str
    cell: str
    word: Word
    count: float = 1.0

    @cached_property
    def morphemes(self) -> tuple[Morpheme, Morpheme, Morpheme]:
        return morphemes_of(self.stem, self.cell)


def morphemes_of(stem: str, cell: str) -> tuple[Morpheme, Morpheme, Morpheme]:
    return Morpheme("prefix", cell), Morpheme("stem", stem), Morpheme("suffix", cell)


def joined(prefix: Segments, stem: Segments, suffix: Segments) -> Word:
    """The input that some morphemes make.

    >>> joined((), ("p", "a", "t"), ("a",)).text
    'pat+a'
    """
    parts = [(prefix, r.IS_AFFIX), (stem, 0), (suffix, r.IS_AFFIX)]
    roles = [role | r.STARTS_MORPHEME * (not at) for part, role in parts for at in range(len(part))]
    roles[0] &= ~r.STARTS_MORPHEME
    text = "+".join("".join(part) for part, _ in parts if part)
    return Word(text, prefix + stem + suffix, tuple(roles))


def rows_of(forms: Iterable[Form]) -> dict[Morpheme, list[Form]]:
    """The forms of each stem."""
    rows = defaultdict(list)
    for form in forms:
        rows[form.morphemes[1]].append(form)
    return rows


def segmentations(rows: Sequence[Sequence[Form]], fixed: Lexicon, chart: Chart) -> list[Lexicon]:
    """Up to three sets of affixes, each of which no one change would describe more briefly.

    A description is the segments of the morphemes, and the edits that turn the inputs into the
    words. The searches start from no affixes, short ones and long ones, and are ever readier to
    make an edit that saves a segment.
    """
    found: Options = {m: [] for row in rows for form in row for m in form.morphemes[::2]}
    for row in rows:
        if len({form.cell for form in row}) > 1:  # one word alone does not show where a stem ends
            for form, (prefix, suffix) in zip(row, _round_the_shared_part(row), strict=True):
                found[form.morphemes[0]].append(prefix)
                found[form.morphemes[2]].append(suffix)
    tried = {m: [fixed[m]] if m in fixed else _outer_parts(m, each) for m, each in found.items()}
    starts = (
        {morpheme: fixed.get(morpheme, ()) for morpheme in found},
        {morpheme: each[0] for morpheme, each in tried.items()},
        {morpheme: fixed.get(morpheme, _central(each, chart)) for morpheme, each in found.items()},
    )
    pairs = zip(starts, MORPHOLOGY.segment_edits, strict=True)
    optima = [_shortest(rows, start, tried, cost, chart) for start, cost in pairs]
    return list({(*each.values(),): each for each in optima}.values())


def allomorphs_of(rows: Sequence[Sequence[Form]], affixes: Lexicon, chart: Chart) -> Options:
    """The commonest other shapes of each affix, if most of its words have it at all."""
    counts: dict[Morpheme, Counter[Segments]] = {morpheme: Counter() for morpheme in affixes}
    for row in (row for row in rows if len(row) > 1):
        _, stem = _plainest_stem(row, affixes, MORPHOLOGY.segment_edits[0], chart)
        for form in row:
            parts, start = _realised(form, stem, affixes, chart), len(affixes[form.morphemes[0]])
            counts[form.morphemes[0]][sum(parts[: 2 * start + 1], ())] += 1
            counts[form.morphemes[2]][sum(parts[2 * (start + len(stem)) :], ())] += 1
    shapes = {}
    for affix, own in counts.items():
        if 2 * own[()] < own.total():
            others = [
                each for each, n in own.most_common() if n > 1 and each not in ((), affixes[affix])
            ]
            shapes[affix] = others[: MORPHOLOGY.allomorphs]
    return shapes


def sites_of(row: Sequence[Form], affixes: Lexicon, chart: Chart) -> list[Site]:
    """A stem's allomorphs, aligned. A site is a segment, or a place where only some have any."""
    _, stem = _plainest_stem(row, affixes, MORPHOLOGY.segment_edits[0], chart)
    allomorphs = []
    for form in row:
        start = 2 * len(affixes[form.morphemes[0]])
        allomorphs.append(_realised(form, stem, affixes, chart)[start : start + 2 * len(stem) + 1])
    sites = [list(site) for site in zip(*allomorphs, strict=True) if any(site)]
    return sites or [[stem] * len(row)]


@lru_cache(maxsize=1 << 16)
def distance(source: Segments, surface: Segments, chart: Chart) -> float:
    """The edits from one string to another. A change of few features counts for less than one."""
    origins = aligned_origins(source, surface, chart)
    pairs = [(source[at], new) for at, new in zip(origins, surface, strict=True) if at != NONE]
    changed = [difference(*pair, chart).bit_count() for pair in pairs if pair[0] != pair[1]]
    return len(source) + len(surface) - 2 * len(pairs) + sum((n + 1) / (n + 2) for n in changed)


def sample_of(forms: Sequence[Form]) -> list[list[Form]]:
    """Enough rows to show each cell's affixes, spread over the table."""
    rows = [*rows_of(forms).values()]
    step, counts, chosen = 1 + len(rows) // MORPHOLOGY.sample, Counter[str](), []
    for row in (row for first in range(step) for row in rows[first::step]):
        if min(counts[form.cell] for form in row) < MORPHOLOGY.sample:
            counts.update(form.cell for form in row)
            chosen.append(row)
    return chosen


def _round_the_shared_part(row: Sequence[Form]) -> list[tuple[Segments, Segments]]:
    """Each word before and after a longest stretch that all of them have, tones aside."""
    words = [form.word.segments for form in row]
    bare = [[split_tone(segment)[0] for segment in word] for word in words]
    shared = bare[0]
    for other in bare[1:]:
        match = SequenceMatcher(None, shared, other, autojunk=False).find_longest_match()
        shared = shared[match.a : match.a + match.size]
    cuts = (SequenceMatcher(None, shared, b, autojunk=False).find_longest_match() for b in bare)
    return [(w[:start], w[start + size :]) for w, (_, start, size) in zip(words, cuts, strict=True)]


def _outer_parts(affix: Morpheme, remainders: Sequence[Segments]) -> list[Segments]:
    """What might be an affix, with first the longest that most of some remainders have."""
    counts = Counter(
        each[:length] if affix.kind == "prefix" else each[-length:]
        for each in remainders
        for length in range(1, len(each) + 1)
    )
    first = max(
        (each for each, n in counts.items() if 2 * n > len(remainders)), key=len, default=()
    )
    return list(dict.fromkeys([first, (), *(each for each, _ in counts.most_common(8))]))


def _central(strings: Sequence[Segments], chart: Chart) -> Segments:
    counts = dict(Counter(strings or [()]).most_common(MORPHOLOGY.sample))
    return min(counts, key=lambda a: sum(n * distance(a, b, chart) for b, n in counts.items()))


def _shortest(
    rows: Sequence[Sequence[Form]], affixes: Lexicon, tried: Options, cost: float, chart: Chart
) -> Lexicon:
    """Change an affix at a time while that shortens the description."""

    def length(affixes: Lexicon) -> float:
        stems = sum(_plainest_stem(row, affixes, cost, chart)[0] for row in rows)
        return round(stems + cost * sum(map(len, affixes.values())), 6)

    least, before = length(affixes), inf
    while least < before:
        before = least
        for morpheme, form in ((m, form) for m in tried for form in tried[m] if form != affixes[m]):
            if (own := length(affixes | {morpheme: form})) < least:
                least, affixes = own, affixes | {morpheme: form}
    return affixes


def _plainest_stem(
    row: Sequence[Form], affixes: Lexicon, cost: float, chart: Chart
) -> tuple[float, Segments]:
    """Of what is left of each word without its affixes, the one with the shortest description."""
    frames = [(affixes[f.morphemes[0]], f.word.segments, affixes[f.morphemes[2]]) for f in row]
    stems = dict.fromkeys(_stripped(*frame, chart) for frame in frames)

    def length(stem: Segments) -> float:
        edits = sum(distance(before + stem + after, word, chart) for before, word, after in frames)
        return round(len(stem) * cost + edits, 6)

    return min(((length(stem), stem) for stem in stems), key=itemgetter(0))


@lru_cache(maxsize=1 << 16)
def _stripped(prefix: Segments, word: Segments, suffix: Segments, chart: Chart) -> Segments:
    starts = range(min(len(prefix) + 2, len(word)))
    start = min(starts, key=lambda at: distance(prefix, word[:at], chart))
    ends = range(max(len(word) - len(suffix) - 1, start + 1), len(word) + 1)
    return word[start : min(ends, key=lambda at: distance(suffix, word[at:], chart))]


def _realised(form: Form, stem: Segments, affixes: Lexicon, chart: Chart) -> list[Segments]:
    """What a word has before each segment of its input, for that segment, and after the last."""
    source = affixes[form.morphemes[0]] + stem + affixes[form.morphemes[2]]
    parts: list[Segments] = [()] * (2 * len(source) + 1)
    place, word = 0, form.word.segments
    for origin, segment in zip(aligned_origins(source, word, chart), word, strict=True):
        place = place + place % 2 if origin == NONE else max(place, 2 * origin + 1)
        parts[place] += (segment,)
    return parts
