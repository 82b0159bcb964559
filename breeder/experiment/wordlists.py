"""Lists of words: bare, with counts, or as WikiPron, ipa-dict, CLDF and CorpusTools save them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress
from operator import itemgetter
from typing import NamedTuple, TypeGuard

from breeder.experiment import columns as col
from breeder.experiment import observed, transcriptions
from phonology.collector import collector_paused
from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart, spelling
from phonology.features.chart_files import given_chart
from phonology.features.ipa import IpaChart
from phonology.features.language import STRAY, Spellings, alphabet_of, chart_for, with_distinctions
from phonology.features.orthography import VOWEL_LETTERS
from phonology.tables import (
    MAX_HEADER_ROW,
    FilePath,
    InputTable,
    PackedRows,
    Row,
    TableSource,
    is_number,
    is_path,
    is_remarks,
    read_table,
)
from phonology.words import Word

MAX_WORDS = 2_000_000

_ROLES = ("word", *observed.ROLES)
_NAMING = set(col.NAMES) - {"notes", "id", "class"}  # the roles that show a row to be a header
_SAMPLE = 500  # rows, to judge a column by
_ENCLOSED = re.compile(r"/[^/]+/|\[[^][]+\]")
_VARIANTS = re.compile(rf"(?:{_ENCLOSED.pattern})(?:[,;~ ]+(?:{_ENCLOSED.pattern}))+")
_IPA_LETTER = re.compile("[\u0250-\u02ffŋθðæβχ]")
# No segment is written with three plain letters, as most words of a title or a gloss are.
_LONG_TOKEN = re.compile(r"[^\W\d_\u02b0-\u02ff]{3}")
_TITLE = re.compile(r"[A-Z0-9#]|\S{4} | \S{4}")
_CONSONANT = rf"[^\W\d{VOWEL_LETTERS}A-Z\u02b0-\u02ff]"
_SYLLABLE = re.compile(rf"{_CONSONANT}.*[{VOWEL_LETTERS}A-Z]|[{VOWEL_LETTERS}].*{_CONSONANT}")
_CLDF_ALIAS = re.compile(r"[^\s/]+/(?=\S)")


class WordList:
    """A table with a word on each row, in the column that its header or its content points to.

    `rows` and `texts` run in step. A row that lists variants stands once for each.
    """

    def __init__(self, source: TableSource, columns: Mapping[str, str] | None = None) -> None:
        self.table = table = read_table(source, composed=False, limit=MAX_WORDS)
        self.chosen = chosen = dict(columns or {})
        if table.has_names and table.rows:
            self.header: Row | None = table.rows[0]
        elif is_path(source) or table.rows.width() > 1:
            self.header = _header(table, chosen.values())
        else:
            self.header = None  # A list of words may start with "form".
        if header := self.header:
            words_only = {role: name for role, name in chosen.items() if role == "word"}
            if table.has_names and len(header) == 1:
                words_only.setdefault("word", "1")
            places = col.find(table, header, ["word"], words_only)[0]
            rows = table.under(header)
        else:
            rows = table.rows
            places = {"word": _column_of_words(table, chosen)}
        if "word" not in places:
            problem = f"no column is called 'word' or 'IPA'. {col.how_to_name('word')}"
            raise table.error(self.header or rows[0], None, problem)
        if not rows:
            raise InputError(f"{table.path}: there are no words.")
        self.column, self.rows = places["word"], rows
        self.texts = self._spaced(rows.column(self.column))
        if any(map(_VARIANTS.fullmatch, self.texts)):
            variants = list(map(_variants, self.texts))
            kept = [at for at, listed in enumerate(variants) for _ in listed]
            self.rows = PackedRows([rows.lines[at] for at in kept], [rows.texts[at] for at in kept])
            self.texts = list(chain.from_iterable(variants))

    def _spaced(self, texts: list[str]) -> list[str]:
        """Other programs' ways to separate segments, as ours."""
        name = self.header[self.column].casefold() if self.header else ""
        if name == "segments":
            # CLDF writes a source's own symbol before a slash, and _ between words.
            return self._or_forms([_CLDF_ALIAS.sub("", t).replace(" _ ", " + ") for t in texts])
        if name == "transcription" and _has_dots_between_segments(texts[:_SAMPLE]):
            return [text.replace(".", " ") for text in texts]
        return texts

    def _or_forms(self, texts: list[str]) -> list[str]:
        """CLDF's `Form` stands in for missing segments, unless it is mostly a spelling."""
        column = {name.casefold(): at for name, at in self._others().items()}.get("form")
        if column is None or all(texts):
            return texts
        pairs = list(zip(texts, self.rows.column(column), strict=True))
        agree = [spelling(text).replace(" ", "") == spelling(form) for text, form in pairs if text]
        return [text or form for text, form in pairs] if 2 * sum(agree) > len(agree) else texts

    def restore_blank_rows(self, count: int) -> None:
        """So that each of a data frame's `count` rows has a place."""
        blank = set(range(1, count + 1)).difference(self.rows.lines)
        rows = [*zip(self.rows.lines, self.rows.texts, self.texts, strict=True)]
        rows = sorted(rows + [(line, "", "") for line in blank], key=itemgetter(0))
        lines, cells, self.texts = map(list, zip(*rows, strict=True))
        self.rows = PackedRows(lines, cells)

    def places(self) -> list[tuple[str, str]]:
        """Each word's row, for messages, and its text."""
        return list(zip(map("row {}".format, self.rows.lines), self.texts, strict=True))

    def read(self, chart: Chart) -> list[Word]:
        """The word on each row. All must be readable."""
        words, faults = transcriptions.read_each(self.texts, chart)
        if faults:
            raise transcriptions.refusal(self.table.path, self.places(), faults)
        return [words[text] for text in self.texts]

    def others(self) -> dict[str, list[str]]:
        """Every column but the words. Without a header they are `label`, `label2` and so on."""
        return {name: self.rows.column(at) for name, at in self._others().items()}

    def _others(self) -> dict[str, int]:
        if self.header:
            return {name: at for at, name in enumerate(self.header) if name and at != self.column}
        rest = [at for at in range(self.rows.width()) if at != self.column]
        return {f"label{n + 1 if n else ''}": at for n, at in enumerate(rest)}

    def numbers(self, name: str) -> list[float]:
        """One of the `others` as numbers, with NaN for an empty cell."""
        places = {other.casefold(): at for other, at in self._others().items()}
        if name.casefold() not in places:
            hint = suggestion(name, list(self._others())) if places else ""
            raise InputError(f"{self.table.path}: no column is called {name!r}. {hint}".rstrip())
        at = places[name.casefold()]
        return [math.nan if col.is_missing(r[at]) else self.table.number(r, at) for r in self.rows]


def is_bare_list(source: TableSource) -> TypeGuard[Iterable[str | Word]]:
    """Whether this is a plain list of words, and so no table. An iterator is used up."""
    if isinstance(source, str | Mapping) or hasattr(source, "columns"):
        return False
    return isinstance(source, Iterable) and all(isinstance(word, str | Word) for word in source)


def _header(table: InputTable, chosen: Iterable[str]) -> Row | None:
    """The first row of column names, unless words stand above it: "word" may be a word."""
    named = {str(name).casefold() for name in chosen if name and not str(name).isdecimal()}
    for index, row in enumerate(table.rows[:MAX_HEADER_ROW]):
        roles = set(map(col.role_of, row))
        is_named = bool(roles & {"transcription", "word"} or named & set(map(str.casefold, row)))
        if index == 0 or len(row) > 1:
            is_named = is_named or any(len(c) > 3 and col.role_of(c) in _NAMING for c in row)
        if is_named and not any(is_number(c) or _is_marked_as_speech(c) for c in row):
            above = table.rows[:index]
            if all(len(title) < len(row) or _is_title(title) for title in above):
                return row
    return None


def _is_title(row: Row) -> bool:
    return bool(_TITLE.search(row[0])) and not any(map(_is_marked_as_speech, row))


def _is_marked_as_speech(cell: str) -> bool:
    """Whether a cell stands between slashes, or has spaces between its segments."""
    is_enclosed = cell.startswith("/") and cell.endswith("/")
    return is_enclosed or (" " in cell and not _LONG_TOKEN.search(cell))


def _column_of_words(table: InputTable, chosen: Mapping[str, str]) -> int:
    """Without a header: the first, unless that is spelling and the second is transcription."""
    if "word" in chosen:
        return col.chosen_places(table, _numbered(table.rows), _ROLES, chosen)["word"] or 0
    sample = table.rows[:: 1 + len(table.rows) // _SAMPLE]
    first, second = (
        sum(_is_marked_as_speech(row[at]) or bool(_IPA_LETTER.search(row[at])) for row in sample)
        for at in (0, 1)
    )
    return int(second > len(sample) / 2 and second > first)


def _numbered(rows: PackedRows) -> Row:
    """A stand-in for a missing header, whose columns are known by number."""
    return Row(0, [""] * rows.width())


def _variants(text: str) -> list[str]:
    return _ENCLOSED.findall(text) if _VARIANTS.fullmatch(text) else [text]


def _has_dots_between_segments(texts: Sequence[str]) -> bool:
    """Whether the dots are CorpusTools', and not syllable boundaries."""
    dotted = [text for text in texts if "." in text and " " not in text]
    tokens = ".".join(dotted).split(".")
    syllables = sum(bool(_SYLLABLE.search(spelling(token))) for token in tokens)
    return 2 * len(dotted) > len(texts) and syllables <= STRAY * len(tokens)


class Entries(NamedTuple):
    """The words of a lexicon, the chart that reads them, and lines that say how it did."""

    words: list[Word]
    frequencies: list[float]
    chart: Chart
    notes: list[str]
    name: str


@collector_paused()
def read_lexicon(
    source: TableSource,
    features: FilePath | Chart | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    alphabet: str | None = None,
    spellings: Spellings | None = None,
    language: str | None = None,
) -> Entries:
    """Read a word list, with a chart that is fitted to it. The arguments are those of `learn`.

    A few rows that cannot be read are left out, and listed in the notes. Many are refused.

    >>> entries = read_lexicon({"tʃaɪ": 3, "maɪ": 1})
    >>> entries.words[0].segments, entries.frequencies
    (('t͡ʃ', 'a', 'ɪ̯'), [3.0, 1.0])
    """
    listed = WordList(source, columns)
    if len(listed.rows) == 1 and not listed.header and is_path(source):
        listed = _along_one_line(listed)
    places, notes = _roles(listed)
    blank = 0.0 if listed.header else 1.0  # The UCLA learner's lists may give only some counts.
    observations, left_out = observed.observed_counts(
        listed.table, listed.rows, places, language, blank, listed.texts
    )
    rows = list(compress(listed.places(), observations))
    texts = [text for _, text in rows]
    features = given_chart(features, texts)
    alphabet = alphabet or alphabet_of(texts, features)
    chart = chart_for(texts, features, alphabet, spellings, attested=True)
    words, faults = transcriptions.read_each(texts, chart, phrases=False)
    is_table = listed.rows.width() > 1 + ("frequency" in places)
    for text, fault in transcriptions.slips(words.values(), chart, is_table).items():
        del words[text]
        faults[text] = fault
    notes += left_out + transcriptions.left_out(listed.table.path, rows, faults)
    counts = transcriptions.segment_counts(words.values())
    chart = with_distinctions(chart, counts)
    if isinstance(chart, IpaChart) and chart.orthography:
        chart = chart.changed(inventory=counts)
    found = list(map(words.get, texts))
    return Entries(
        list(filter(None, found)),
        list(compress(filter(None, observations), found)),
        chart,
        transcriptions.reading_notes(chart, words.values(), counts) + notes,
        listed.table.path.stem if is_path(source) else "lexicon",
    )


def _along_one_line(listed: WordList) -> WordList:
    """One word is no lexicon, so a lone row is words between spaces or commas."""
    row = listed.rows[0]
    words = row.cells if len(row) > 1 or _is_marked_as_speech(row[0]) else row[0].split()
    if any(map(is_number, words)):
        return listed
    spread = WordList(words)
    spread.table.path = listed.table.path
    spread.rows.lines = [row.line] * len(spread.rows)
    return spread


def _roles(listed: WordList) -> tuple[dict[str, int], list[str]]:
    """The column of each role, and a note if there was a choice or some are not used."""
    table, header, chosen = listed.table, listed.header, listed.chosen
    if header:
        given = chosen | {"word": str(listed.column + 1)}
        places, others = col.find(table, header, _ROLES, given)
        col.refuse_slips(
            table, header, others, [r for r in ("frequency", "label") if r not in places | chosen]
        )
        unused = {repr(name): header.cells.index(name) for name in others if not is_remarks(name)}
    else:
        header, after = _numbered(listed.rows), listed.column + 1
        found = col.chosen_places(table, header, _ROLES, chosen)
        # As for the UCLA Phonotactic Learner, counts follow the words.
        if "frequency" not in found and after < len(header) and after not in found.values():
            if any(is_number(row[after]) for row in listed.rows):
                found["frequency"] = after
            elif "word" not in chosen and not listed.column:
                row = next(row for row in listed.rows if len(row) > after)
                problem = f"{row[after]!r} is not a count. Say which column has the words, as in"
                raise table.error(row, after, f"{problem} --column 1, or add a header.")
        places = {role: at for role, at in found.items() if at is not None}
        places["word"] = listed.column
        unused = {str(at + 1): at for at in range(len(header)) if at not in places.values()}
    observed.refuse_unused_labels(table, listed.rows, unused, places | chosen)
    if not unused:
        return places, []
    own = repr(header[listed.column]) if listed.header else listed.column + 1
    return places, [f"The words are column {own}. Not used: {', '.join(unused)}."]
