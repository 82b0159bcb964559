"""A phonology problem as it is set: inputs and outputs, or paradigms, or stressed words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, product
from os import PathLike
from pathlib import Path

from breeder.experiment import transcriptions
from breeder.experiment.changes import links_of, shift
from breeder.experiment.gen import Gen, derived, onsets_of
from breeder.search.alternations.entries import Entry, Source, entries_of
from breeder.search.alternations.morphemes import Form, Lexicon, morphemes_of
from breeder.search.alternations.settings import TUNING
from phonology import roles as r
from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart, spelling
from phonology.features.chart_files import given_chart
from phonology.features.ipa import IPA
from phonology.features.language import Spellings, chart_for
from phonology.features.orthography import VOWEL_LETTERS
from phonology.features.tone import split_tone, with_tone
from phonology.tables import FilePath, table_bytes
from phonology.words import Word, read_word

MAX_WORDS, MAX_FEET = 5000, 8


@dataclass(frozen=True)
class Problem:
    """`forms` has the word of each entry, as a candidate if it has an input."""

    name: str
    chart: Chart
    entries: list[Entry]
    forms: list[Form]
    notes: list[str] = field(default_factory=list)

    @property
    def has_paradigms(self) -> bool:
        return bool(self.entries[0].cell)

    def to_bytes(self) -> bytes:
        """A table that reads as this problem."""
        given = ["stem", "cell"] if self.has_paradigms else ["input"]
        names = [*given, "word", "frequency", "gloss"]
        return table_bytes(names, ([getattr(each, n) for n in names] for each in self.entries))

    def gen(self, words: Sequence[Word], also: Iterable[Word] = ()) -> Gen:
        """The Gen of some of its derivations. Any bearer of tone may take any tone."""
        known = [*(form.word for form in self.forms), *also]
        symbols = {s for word in (*known, *words) for s in (*word.segments, *(word.source or ()))}
        parts = [split_tone(symbol) for symbol in symbols]
        kinds = {self.chart.sonority(base) for base, marks in parts if marks}
        bearers = {base for base, _ in parts if self.chart.sonority(base) in kinds}
        toned = [with_tone(*pair) for pair in product(bearers, {marks for _, marks in parts})]
        known += [*words, Word("", tuple(toned), ())]
        return Gen.of(_regular(words, self.chart), self.chart, known, self._onsets, anywhere=False)

    def spelled(self, word: Word) -> str:
        """What can be heard of a word, written as the problem writes its words."""
        kept = r.STARTS_SYLLABLE | r.IS_NUCLEUS | r.IS_OFFGLIDE | r.STRESS
        bare = Word("", word.segments, tuple(role & kept for role in word.roles))
        text = spelling(bare.transcription(self._space, self.chart))
        text = text if "." in self._text else " ".join(text.replace(".", "").split())
        for typed, meant in self._spellings:
            text = text.replace(meant, typed)
        return unicodedata.normalize("NFC", text)

    def fixed(self, underlying: Mapping[str, str]) -> Lexicon:
        """The underlying forms that a user has given, by the names of stems and cells."""
        if underlying and not self.has_paradigms:
            raise InputError(f"{self.name} gives its inputs, so it has no underlying forms to fix.")
        stems, cells = ({getattr(f, side): None for f in self.forms} for side in ("stem", "cell"))
        lexicon: Lexicon = {}
        for name, text in underlying.items():
            prefix, stem, suffix = morphemes_of(name, name)
            if name in cells and text.count("-") == 1:
                parts = dict(zip((prefix, suffix), text.strip("/").split("-"), strict=True))
            elif name in stems:
                parts = {stem: text}
            elif name in cells:
                raise InputError(f"Write the form of {name} with - for the stem, as in -z or un-.")
            else:
                hint = suggestion(name, [*cells, *stems])
                raise InputError(f"{self.name} has no stem or cell called {name!r}. {hint}")
            for morpheme, part in parts.items():
                is_null = not part and morpheme != stem
                lexicon[morpheme] = () if is_null else read_word(part, self.chart).segments
        return lexicon

    @cached_property
    def _onsets(self) -> set[tuple[str, ...]]:
        """Only those that begin a word, or that the writer has marked off, are beyond doubt."""
        words = []
        for entry, form in zip(self.entries, self.forms, strict=True):
            end = None if "." in entry.word else form.word.syllables()[0].stop
            words.append(Word("", form.word.segments[:end], form.word.roles[:end]))
        return onsets_of(words)

    @cached_property
    def _text(self) -> str:
        return unicodedata.normalize("NFD", "\n".join(entry.word for entry in self.entries))

    @cached_property
    def _space(self) -> str:
        return " " * (2 * sum(" " in entry.word for entry in self.entries) > len(self.entries))

    @cached_property
    def _spellings(self) -> list[tuple[str, str]]:
        typed = self.chart.orthography.spellings if self.chart.orthography else {}
        pairs = [(spelling(k), spelling(v).replace(" ", self._space)) for k, v in typed.items()]
        pairs.sort(key=lambda pair: -len(pair[1]))
        pairs += [("g", "ɡ"), (":", "ː"), ("'", "ˈ")]
        text, usual = self._text, spelling(self._text)
        return [(k, v) for k, v in pairs if k in text + usual and v and v not in text]


def read_problem(
    source: Source,
    features: FilePath | Chart | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    alphabet: str | None = None,
    spellings: Spellings | None = None,
) -> Problem:
    """Read a problem, with a chart that is fitted to it. `breeder.solve` describes the arguments.

    >>> read_problem([("pad", "pat"), ("pad+a", "pada")]).forms[0].word.source
    ('p', 'a', 'd')
    """
    path = Path(source) if isinstance(source, str | PathLike) else None
    entries, notes = entries_of(source, columns or {})
    if not 0 < len(entries) <= MAX_WORDS:
        count = f"more than {MAX_WORDS:,} words, the limit" if entries else "no words"
        raise InputError(f"{path or 'The problem'}: there are {count}.")
    rows = [(each.place, text) for each in entries for text in (each.input, each.word) if text]
    chart = given_chart(features)
    chart = _fitted([text for _, text in rows], chart, alphabet, spellings or {})
    words, faults = transcriptions.read_each((text for _, text in rows), chart)
    if faults:
        raise transcriptions.refusal(path or "", rows, faults)
    chart = transcriptions.keeping_contrasts(chart, words.values())
    forms = []
    for entry in entries:
        word, where = words[entry.word], ", ".join(str(p) for p in (path, entry.place) if p)
        if word.source or (entry.input and words[entry.input].source):
            raise InputError(f"{where}: give the input and the word in columns of their own.")
        stresses = [bool(word.roles[each.start] & r.STRESS) for each in word.syllables()]
        if min(stresses.count(True), stresses.count(False)) > MAX_FEET:  # footings would be legion
            raise InputError(f"{where}: a word has at most {MAX_FEET} feet of two syllables.")
        word = derived(words[entry.input], word) if entry.input else word
        forms.append(Form(entry.stem, entry.cell, word, entry.frequency))
    notes += transcriptions.reading_notes(chart, words.values())[1:]
    return Problem(path.stem if path else "problem", chart, entries, forms, notes)


def _regular(words: Sequence[Word], chart: Chart) -> Sequence[Word]:
    """Those with no rare change. To derive the others would take a constraint for each."""
    kinds = [{shift(*k, chart) if all(k) else k for k in links_of(w, chart)} for w in words]
    counts, most = Counter(kind for own in kinds for kind in own), TUNING.rare * len(words)
    kept = [all(counts[kind] > most for kind in own) for own in kinds]
    return [*compress(words, kept)] or words


def _fitted(texts: list[str], chart: Chart, alphabet: str | None, spellings: Spellings) -> Chart:
    """Two vowels may be of two morphemes, so only stress is a reason to guess at a diphthong."""
    fitted = chart_for(texts, chart, alphabet, spellings)
    typed = fitted.orthography
    if chart is not IPA or not typed or any(re.search("[ˈ']", text) for text in texts):
        return fitted
    kept = {k: v for k, v in typed.spellings.items() if k in spellings or not _is_diphthong(k)}
    return fitted.changed(orthography={"alphabet": typed.alphabet, "spellings": kept})


def _is_diphthong(typed: str) -> bool:
    return typed[0] in VOWEL_LETTERS and any(letter in VOWEL_LETTERS for letter in typed[1:])
