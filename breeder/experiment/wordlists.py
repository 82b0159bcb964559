"""Lists of words: bare, with counts, or as WikiPron, ipa-dict, CLDF and CorpusTools save them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

from breeder.experiment import columns as col
from breeder.experiment import transcriptions
from breeder.experiment.settings import MAX_FREQUENCY
from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart, spelling
from phonology.features.chart_files import given_chart
from phonology.features.ipa import IpaChart
from phonology.features.language import STRAY, Spellings, chart_for, with_distinctions
from phonology.features.orthography import VOWEL_LETTERS
from phonology.tables import (
    MAX_HEADER_ROW,
    FilePath,
    PackedRows,
    Row,
    Table,
    is_number,
    is_remarks,
    read_table,
)
from phonology.words import Word

MAX_WORDS = 2_000_000

_ROLES = ("word", "frequency", "label", "language", "phase")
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
    """A file with a word on each row, in the column that its header or its content points to.

    `rows` and `texts` run in step. A row that lists variants stands once for each.
    """

    def __init__(self, path: FilePath, columns: Mapping[str, str] | None = None) -> None:
        self.table = table = read_table(path, composed=False)
        if len(table.rows) > MAX_WORDS:
            raise InputError(f"{path}: there are more than {MAX_WORDS:,} words, the limit.")
        self.chosen = chosen = dict(columns or {})
        self.header = _header(table, chosen.values())
        if header := self.header:
            words_only = {role: name for role, name in chosen.items() if role == "word"}
            places = col.find(table, header, ["word"], words_only)[0]
            rows = table.under(header)
        else:
            rows = table.rows
            places = {"word": _column_of_words(table, chosen)}
        if "word" not in places:
            problem = f"no column is called 'word' or 'IPA'. {col.how_to_name('word')}"
            raise table.error(self.header or rows[0], None, problem)
        if not rows:
            raise InputError(f"{path}: there are no words.")
        self.column = places["word"]
        self.rows, self.texts = rows, self._spaced(rows.column(self.column))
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
            return [_CLDF_ALIAS.sub("", text).replace(" _ ", " + ") for text in texts]
        if name == "transcription" and _has_dots_between_segments(texts[:_SAMPLE]):
            return [text.replace(".", " ") for text in texts]
        return texts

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
        return [self.table.number(row, places[name.casefold()], float("nan")) for row in self.rows]


def _header(table: Table, chosen: Iterable[str]) -> Row | None:
    """The first row of column names, unless words stand above it: "word" may be a word."""
    named = {str(name).casefold() for name in chosen if name and not str(name).isdecimal()}
    for index, row in enumerate(table.rows[:MAX_HEADER_ROW]):
        roles = set(map(col.role_of, row))
        is_named = bool(roles & {"transcription", "word"} or named & set(map(str.casefold, row)))
        if index == 0 or len(row) > 1:
            is_named = is_named or any(len(c) > 3 and col.role_of(c) in col.NAMES for c in row)
        if is_named and not any(is_number(c) or _is_marked_as_speech(c) for c in row):
            above = table.rows[:index]
            if all(len(title) < len(row) or _is_title(title) for title in above):
                return row
    return None


def _is_title(row: Row) -> bool:
    return bool(_TITLE.search(row[0])) and not any(map(_is_marked_as_speech, row))


def _is_marked_as_speech(cell: str) -> bool:
    """Whether a cell stands between slashes, or has spaces between its segments."""
    return cell[:1] + cell[-1:] == "//" or (" " in cell and not _LONG_TOKEN.search(cell))


def _column_of_words(table: Table, chosen: Mapping[str, str]) -> int:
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


def read_lexicon(
    source: FilePath | Mapping[str, float] | Iterable[str],
    features: FilePath | Chart | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    alphabet: str | None = None,
    spellings: Spellings | None = None,
    language: str | None = None,
) -> Entries:
    """Read a word list, with a chart that is fitted to it.

    Parameters
    ----------
    source : path, list of str, or dict from str to frequency
        A few rows that cannot be read are left out, and listed in the notes. Many are refused.
    features : path or Chart, optional
        By default words are IPA.
    columns : dict, optional
        The name or number of the column of a role: "word", "frequency", "label", "language" or
        "phase". "" says that there is none.
    alphabet : str, optional
        "IPA", "ARPAbet" or "X-SAMPA".
    spellings : dict, optional
        What is typed and the segments that it stands for, as in {"sz": "ʂ", "ts": "t s"}.
    language : str, optional
        Which language to take from a table of several.

    >>> entries = read_lexicon({"tʃaɪ": 3, "maɪ": 1})
    >>> entries.words[0].segments, entries.frequencies
    (('t͡ʃ', 'a', 'ɪ̯'), [3.0, 1.0])
    """
    if isinstance(source, str | os.PathLike):
        listed = WordList(source, columns)
        origin, name = str(source), Path(source).stem
        rows, frequencies, notes = _to_learn_from(listed, language)
    else:
        origin, name, notes = "", "lexicon", []
        rows, frequencies = _given(source)
    texts = [text for _, text in rows]
    features = given_chart(features, texts)
    chart = chart_for(texts, features, alphabet, spellings, attested=True)
    words, faults = transcriptions.read_each(texts, chart, phrases=False)
    if faults:
        bad = [row for row in rows if row[1] in faults]
        if len(bad) > STRAY * len(rows):
            raise transcriptions.refusal(origin, rows, faults)
        notes.append(f"Left out, because they cannot be read: {len(bad):,} of {len(rows):,} words.")
        notes += transcriptions.list_faults(bad, faults)
    counts = transcriptions.segment_counts(words.values())
    chart = with_distinctions(chart, counts)
    if isinstance(chart, IpaChart) and chart.orthography:
        chart = chart.changed(inventory=counts)
    found = list(map(words.get, texts))
    return Entries(
        list(filter(None, found)),
        list(compress(frequencies, found)),
        chart,
        transcriptions.reading_notes(chart, words.values(), counts) + notes,
        name,
    )


def _given(words: Mapping[str, float] | Iterable[str]) -> tuple[list[tuple[str, str]], list[float]]:
    pairs = list(words.items() if isinstance(words, Mapping) else ((word, 1) for word in words))
    for text, frequency in pairs:
        if not 0 <= frequency <= MAX_FREQUENCY:
            raise InputError(f"The frequency of {text!r} must be from 0 to {MAX_FREQUENCY:g}.")
    return [("", text) for text, n in pairs if n], [float(n) for _, n in pairs if n]


def _to_learn_from(
    listed: WordList, language: str | None
) -> tuple[list[tuple[str, str]], list[float], list[str]]:
    """The place and text of each word that counts, its frequency, and notes on the rest."""
    table, rows = listed.table, listed.rows
    places, notes = _roles(listed)
    frequencies = [1.0] * len(rows)
    if "frequency" in places:
        column = places["frequency"]
        frequencies = [table.count(row, column, 1.0) for row in rows]
        for row, value in zip(rows, frequencies, strict=True):
            if not 0 <= value <= MAX_FREQUENCY:
                raise table.error(row, column, f"a frequency is from 0 to {MAX_FREQUENCY:g}.")
    reasons = {"they are starred": [text.startswith(col.STAR) for text in listed.texts]}
    if "label" in places:
        reasons["they are labelled illegal"] = [_is_loser(table, r, places["label"]) for r in rows]
    if "phase" in places:
        reasons["they are test items"] = [col.is_like_a_test(r[places["phase"]]) for r in rows]
    if "language" in places or language:
        reasons["they are of another language"] = _is_foreign(
            listed, places.get("language"), language
        )
    for reason, flags in reasons.items():
        if any(flags):
            notes.append(f"Left out, because {reason}: {sum(flags):,} of {len(rows):,} words.")
            frequencies = [0.0 if flag else n for flag, n in zip(flags, frequencies, strict=True)]
    kept = list(compress(listed.places(), frequencies))
    return kept, list(filter(None, frequencies)), notes


def _roles(listed: WordList) -> tuple[dict[str, int], list[str]]:
    """The column of each role, and a note if there was a choice or some are not used."""
    table, header, chosen = listed.table, listed.header, listed.chosen
    if header:
        given = chosen | {"word": header[listed.column]}
        places, others = col.find(table, header, _ROLES, given)
        col.refuse_slips(
            table, header, others, [r for r in _ROLES[1:3] if r not in places | chosen]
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
    for name, at in unused.items() if "label" not in places | chosen else ():
        if col.names_losers(listed.rows.column(at)):
            problem = f"column {name} seems to mark some words as illegal."
            raise InputError(f"{table.path}: {problem} {col.how_to_name('label')}")
    own = repr(header[listed.column]) if listed.header else listed.column + 1
    note = f"The words are column {own}. Not used: {', '.join(unused)}."
    return places, [note] * bool(unused)


def _is_loser(table: Table, row: Row, column: int) -> bool:
    label = col.LABELS.get(row[column].casefold() or col.WINNER)
    if label is None:
        problem = f"{row[column]!r} is not a label such as legal or illegal."
        raise table.error(row, column, f"{problem} If the column has none, say --column label=")
    return label == col.LOSER


def _is_foreign(listed: WordList, column: int | None, language: str | None) -> list[bool]:
    if column is None:
        raise InputError(f"{listed.table.path}: no column names the language of each word.")
    cells = listed.rows.column(column)
    names = list(dict.fromkeys(filter(None, cells)))
    if language not in names and (language or len(names) > 1):
        raise InputError(
            f"{listed.table.path}: name one of its languages with --language, or pool them with "
            f"--column language=. {suggestion(language or '', names)}"
        )
    return [bool(language) and cell != language for cell in cells]
