"""Lists of words, as the UCLA Phonotactic Learner takes them or as tables with a header."""

from breeder.experiment.settings import MAX_FREQUENCY
from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart
from phonology.tables import FilePath, Row, read_table
from phonology.words import IS_NUCLEUS, IS_STRESSED, PRIMARY, Word, read_word, syllabify

MAX_WORDS = 2_000_000
_FREQUENCY_NAMES = ("frequency", "freq", "count")


class WordList:
    """A file with a word on each row: under the header `word`, or else in the first column."""

    def __init__(self, path: FilePath) -> None:
        self.table = table = read_table(path, composed=False)
        if len(table.rows) > MAX_WORDS:
            raise InputError(f"{path}: there are more than {MAX_WORDS:,} words, the limit.")
        header = table.find_header("word")
        # Further down a bare list, "word" is a word.
        if header and header.line > table.rows[0].line and len(header) <= len(table.rows[0]):
            header = None
        self.header = header
        self.rows: list[Row] = list(table.records("word") if header else table.rows)
        if not self.rows:
            raise InputError(f"{path}: there are no words.")
        self._word: int | str = "word" if header else 0
        self.texts = [row[self._word] for row in self.rows]

    def read(self, chart: Chart) -> list[Word]:
        """The word on each row."""
        known: dict[str, Word] = {}
        for row, text in zip(self.rows, self.texts, strict=True):
            if text not in known:
                try:
                    known[text] = read_word(text, chart)
                except InputError as error:
                    raise self.table.error(row, None, str(error)) from None
        return [known[text] for text in self.texts]

    def frequencies(self) -> list[float]:
        """From the column `frequency`, or without a header from the second. By default 1."""
        named = (name for name in _FREQUENCY_NAMES if self.rows[0].position(name) is not None)
        column: int | str = next(named, "frequency") if self.header else 1
        values = [self.table.number(row, column, 1.0) for row in self.rows]
        for row, value in zip(self.rows, values, strict=True):
            if not 0 <= value <= MAX_FREQUENCY:
                raise self.table.error(row, column, f"a frequency is from 0 to {MAX_FREQUENCY:g}.")
        return values

    def others(self) -> dict[str, list[str]]:
        """Every column but the words. Without a header they are `label`, `label2` and so on."""
        width = max(map(len, self.rows))
        names = self.header or ["word", "label", *(f"label{n}" for n in range(2, width))][:width]
        return {
            name: [row[at] for row in self.rows]
            for at, name in enumerate(names)
            if name and name.casefold() != "word"
        }

    def numbers(self, name: str) -> list[float]:
        """One of the `others` as numbers, with NaN for an empty cell."""
        names = [other.casefold() for other in self.others()]
        if name.casefold() not in names:
            hint = suggestion(name, list(self.others())) if names else ""
            raise InputError(f"{self.table.path}: no column is called {name!r}. {hint}".rstrip())
        column = name if self.header else 1 + names.index(name.casefold())
        return [self.table.number(row, column, float("nan")) for row in self.rows]


def resyllabified(word: Word, chart: Chart) -> Word:
    """A word with the syllables that sonority gives it, whatever was written. Stress stays.

    The losers that a learner makes can only be divided by rule, so the winners must be too.

    >>> from phonology import IPA
    >>> resyllabified(read_word("atˈla.s"), IPA).transcription()
    'a.ˈtlas'
    """
    skeleton = list(map(chart.sonority, word.segments))
    for at, role in enumerate(word.roles):
        if role & IS_STRESSED and role & IS_NUCLEUS:
            skeleton.insert(at, PRIMARY)
    roles = syllabify(tuple(skeleton))
    return word if roles == word.roles else word._replace(roles=roles)
