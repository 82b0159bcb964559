"""Many typed words at once: the chart that they call for, and all that cannot be read."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from phonology.errors import InputError
from phonology.features.chart import Chart, spelling
from phonology.features.ipa import IPA, IpaChart
from phonology.features.language import look_alikes, with_distinctions
from phonology.features.orthography import ALPHABETS
from phonology.features.tone import with_tone
from phonology.features.unknown import UnknownSymbol
from phonology.words import Word, read_word

_MOST_CAUSES, _EXAMPLES = 30, 3
_LONG_TOKEN = (
    "a token between spaces is more than one segment. Put a gloss or a count in a column of its "
    "own, and a phrase between slashes."
)


class Fault(NamedTuple):
    """Why a word cannot be read: in a sentence, and as each cause that it shares with others."""

    message: str
    causes: list[str]


def read_each(
    texts: Iterable[str], chart: Chart, phrases: bool = True
) -> tuple[dict[str, Word], dict[str, Fault]]:
    """The words that can be read, and the faults of the rest, each by its text.

    Without `phrases`, spaces separate segments, unless the word stands between slashes.
    """
    words, faults = {}, {}
    for text in dict.fromkeys(texts):
        try:
            words[text] = read_word(text, chart)
        except InputError as error:
            faults[text] = Fault(str(error), _causes(text, error, chart))
    if not phrases and chart.orthography:
        spaced = [t for t, w in words.items() if " " in t and t[0] not in "/[" and not w.source]
        tokens = set(" ".join(spaced).split())
        if long := {token for token in tokens if not chart.is_one_segment(token)}:
            for text in (text for text in spaced if not long.isdisjoint(text.split())):
                del words[text]
                faults[text] = Fault(f"Cannot read the word {text!r}: {_LONG_TOKEN}", [_LONG_TOKEN])
    return words, faults


def _causes(text: str, error: InputError, chart: Chart) -> list[str]:
    """One unknown symbol is not left to hide another."""
    cause = error.__cause__ or error
    if isinstance(cause, UnknownSymbol):
        rest = spelling(text).replace(spelling(cause.symbol), "")
        try:
            read_word(rest, chart)
        except InputError as further:
            if isinstance(further.__cause__, UnknownSymbol) and len(rest) < len(spelling(text)):
                return [str(cause), *_causes(rest, further, chart)]
    return [str(cause)]


def list_faults(rows: Iterable[tuple[str, str]], faults: Mapping[str, Fault]) -> list[str]:
    """A line for each cause, the commonest first, from the place and text of each faulty row."""
    by_cause = defaultdict(list)
    for place, text in rows:
        for cause in faults[text].causes:
            by_cause[cause].append(f"{text[:40]!r} ({place})" if place else repr(text[:40]))
    ordered = sorted(by_cause.items(), key=lambda item: -len(item[1]))
    lines = [
        f"  {len(found):,} × {cause} As in {', '.join(found[:_EXAMPLES])}."
        for cause, found in ordered[:_MOST_CAUSES]
    ]
    more = len(ordered) - _MOST_CAUSES
    return lines + [f"  And {more:,} rarer causes."] * (more > 0)


def refusal(
    source: object, rows: Sequence[tuple[str, str]], faults: Mapping[str, Fault]
) -> InputError:
    """One error for all the rows of a file, each a place and a text, that cannot be read."""
    bad = [(place, text) for place, text in rows if text in faults]
    (place, text), *rest = bad
    where = ", ".join(str(part) for part in (source, place) if part)
    lines = [f"{where}: " * bool(where) + faults[text].message]
    if rest or len(faults[text].causes) > 1:
        lines += [f"In all, {len(bad):,} of {len(rows):,} words cannot be read:"]
        lines += list_faults(bad, faults)
    return InputError("\n".join(lines))


def segment_counts(words: Iterable[Word]) -> dict[str, int]:
    """How often each segment occurs, the commonest first."""
    counts = Counter(chain.from_iterable([word.segments for word in words]))
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def keeping_contrasts(chart: Chart, words: Collection[Word]) -> Chart:
    """The chart with any further features that it takes to tell these words' segments apart."""
    inputs = chain.from_iterable(word.source or () for word in words)
    return with_distinctions(chart, [*segment_counts(words), *inputs])


def reading_notes(
    chart: Chart, words: Collection[Word], counts: Mapping[str, int] | None = None
) -> list[str]:
    """Lines for a summary that show how some words were read, from their `segment_counts`."""
    counts = counts or segment_counts(words)
    segments: Counter[str] = Counter()
    tones: Counter[str] = Counter()
    for symbol, count in counts.items():
        bare, marks = chart.split_tone(symbol)
        segments[bare] += count
        tones[with_tone("a", marks)] += count * bool(marks)
    notes = [
        f"{len(found)} {name}, the commonest first: {' '.join(dict(found.most_common()))}"
        for name, found in [("segments", segments), ("tones", +tones)]
        if found
    ]
    if (typed := chart.orthography) and typed.spellings:
        text = ALPHABETS[typed.alphabet]("\n".join([word.text for word in words]))
        text = unicodedata.normalize("NFD", text).replace("g", "ɡ")
        used = [f"{k} as {v}" for k, v in typed.spellings.items() if spelling(k) in text]
        notes += [f"Spellings: {', '.join(used)}"] * bool(used)
    if isinstance(chart, IpaChart) and chart.distinctions:
        added = [f"[+{name}] {' '.join(plus)}" for name, plus in chart.distinctions.items()]
        notes.append(f"Features added to tell segments apart: {'; '.join(added)}")
    if alike := look_alikes(chart, segments) + look_alikes(IPA, +tones):
        groups = "; ".join(map(" = ".join, alike))
        notes.append(f"These have the same features, so no tree tells them apart: {groups}")
    return notes
