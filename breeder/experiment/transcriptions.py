"""Many typed words at once: the chart that they call for, and all that cannot be read."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from phonology.errors import InputError
from phonology.features.chart import Chart, spelling
from phonology.features.ipa import IPA, IpaChart
from phonology.features.language import STRAY, look_alikes, with_distinctions
from phonology.features.orthography import ALPHABETS, STRESS_DIGITS
from phonology.features.tone import with_tone
from phonology.features.unknown import UnknownSymbol
from phonology.roles import STRESS
from phonology.words import Word, read_word

_MOST_CAUSES, _EXAMPLES = 30, 3
_LONG_TOKEN = (
    "a token between spaces is more than one segment. Put each word on a line of its own, a gloss "
    "or a count in a column of its own, and a phrase between slashes."
)
_SPACED = re.compile(r"(?![/\[]|.*(?:→|->))\S+\s.*", re.DOTALL)
_LONG_WORD = re.compile(r"(?<!\S)\S*[^\W\d_\u02b0-\u02ff]{3}\S*")
_ODD = re.compile(r"[(\d¹²³⁴⁵]|\s\S{3}|\S{3}\s")
_PLACEHOLDER = re.compile(
    "none|missing|unknown|unattested|undefined|empty|tbd|x+|no (form|data)|not (known|attested)"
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
    is_one_segment = cache(chart.is_one_segment)
    for text in dict.fromkeys(texts):
        is_spaced = not phrases and chart.orthography and _SPACED.fullmatch(text)
        if is_spaced and not all(map(is_one_segment, text.split())):
            faults[text] = _fault(text, _LONG_TOKEN)
            continue
        try:
            words[text] = read_word(text, chart)
        except InputError as error:
            faults[text] = Fault(str(error), _causes(text, error, chart))
    return words, faults


def placeholders(texts: Collection[str]) -> dict[str, Fault]:
    """Cells such as "none", which can be read as words. A real word recurs with some affix.

    >>> list(placeholders(["pa", "none"])), list(placeholders(["none", "nonen"]))
    (['none'], [])
    """
    cause = "this looks like a placeholder. Empty the cell, or put a real word between slashes."
    doubtful = set(filter(_PLACEHOLDER.fullmatch, texts))
    if "x" in doubtful and any(len(text) == 1 and text != "x" for text in texts):
        doubtful.remove("x")  # as in a list of onsets
    return {
        text: _fault(text, cause)
        for text in doubtful
        if not any(o != text and (o.startswith(text) or o.endswith(text)) for o in texts)
    }


def slips(words: Collection[Word], chart: Chart, has_gaps: bool = True) -> dict[str, Fault]:
    """Notes and footnotes, which can be read as feet, tones and phrases. Only a few words have any.

    In a table that `has_gaps`, unlike a plain list, there may also be `placeholders`.

    >>> words = [read_word(text) for text in ("pa", "ta", "ka", "ma", "na2", "la (rare)")]
    >>> list(slips(words, IPA))
    ['la (rare)', 'na2']
    """
    odd = [word for word in words if _ODD.search(word.text)]
    is_one_segment = cache(chart.is_one_segment)
    footed = [word for word in odd if "(" in word.text and word.feet()]
    numbered = [
        word
        for word in odd
        if any(chart.split_tone(symbol)[1].isdigit() for symbol in word.segments)
    ]
    spaced = [word for word in odd if _SPACED.fullmatch(word.text)]
    phrases = [w for w in spaced if not all(map(is_one_segment, _LONG_WORD.findall(w.text)))]
    few = max(STRAY * len(words), min(3, len(words) / 5))
    kinds = [
        (phrases, few, "few words have a space, so this looks like a note. Delete it, or put a "
         "phrase between slashes."),
        (numbered, few, "few words have a digit, so this looks like a footnote. Delete it, or "
         "write a tone with an accent."),
        (footed, len(words) / 2, "parentheses enclose a foot, which few words have. Delete any "
         "note, and write variants as a ~ b."),
    ]  # fmt: skip
    faults = placeholders([word.text for word in words]) if has_gaps else {}
    for found, most, cause in kinds:
        if len(found) <= most:
            faults |= {w.text: _fault(w.text, cause) for w in found if not _is_footed(w)}
    return faults


def _is_footed(word: Word) -> bool:
    return " (" not in word.text and any(word.roles[foot.start] & STRESS for foot in word.feet())


def _fault(text: str, cause: str) -> Fault:
    return Fault(f"Cannot read the word {text[:80]!r}: {cause}", [cause])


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
    if len(ordered) > _MOST_CAUSES:
        lines.append(f"  And {len(ordered) - _MOST_CAUSES:,} rarer causes.")
    return lines


def refusal(
    source: object, rows: Sequence[tuple[str, str]], faults: Mapping[str, Fault]
) -> InputError:
    """One error for all the rows of a file, each a place and a text, that cannot be read."""
    bad = [(place, text) for place, text in rows if text in faults]
    (place, text), *rest = bad
    where = ", ".join(str(part) for part in (source, place) if part)
    lines = [f"{where}: {faults[text].message}" if where else faults[text].message]
    if rest or len(faults[text].causes) > 1:
        lines += [f"In all, {len(bad):,} of {len(rows):,} words cannot be read:"]
        lines += list_faults(bad, faults)
    return InputError("\n".join(lines))


def left_out(
    source: object, rows: Sequence[tuple[str, str]], faults: Mapping[str, Fault]
) -> list[str]:
    """Notes on the few rows of a long list that cannot be read. More than a few are refused."""
    bad = [row for row in rows if row[1] in faults]
    if len(bad) > STRAY * len(rows):
        raise refusal(source, rows, faults)
    count = f"Left out, because they cannot be read: {len(bad):,} of {len(rows):,} words."
    return [count, *list_faults(bad, faults)] if bad else []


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
        if marks:
            tones[with_tone("a", marks)] += count
    notes = [
        f"{len(found)} {name}, the commonest first: {' '.join(dict(found.most_common()))}"
        for name, found in [("segments", segments), ("tones", tones)]
        if found
    ]
    if (typed := chart.orthography) and typed.spellings:
        text = ALPHABETS[typed.alphabet]("\n".join([word.text for word in words]))
        text = unicodedata.normalize("NFD", text).replace("g", "ɡ")
        used = [
            f"{k} as {v or 'nothing'}" for k, v in typed.spellings.items() if spelling(k) in text
        ]
        if used:
            notes.append(f"Spellings: {', '.join(used)}")
    if typed and typed.alphabet == STRESS_DIGITS:
        notes.append("Digits are read as stress. If they are tones, set the alphabet to IPA.")
    if isinstance(chart, IpaChart) and chart.distinctions:
        added = [f"[+{name}] {' '.join(plus)}" for name, plus in chart.distinctions.items()]
        notes.append(f"Features added to tell segments apart: {'; '.join(added)}")
    if alike := look_alikes(chart, segments) + look_alikes(IPA, tones):
        groups = "; ".join(map(" = ".join, alike))
        notes.append(f"These have the same features, so no tree tells them apart: {groups}")
    return notes
