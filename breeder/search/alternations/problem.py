"""A phonology problem as it is set: inputs and outputs, or paradigms, or stressed words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from breeder.experiment import transcriptions
from breeder.experiment.gen import derived
from breeder.search.alternations.cells import cell_key
from breeder.search.alternations.table import Observation, ProblemTable
from phonology import roles as r
from phonology.collector import collector_paused
from phonology.errors import InputError, located, suggestion
from phonology.features.chart import Chart, spelling
from phonology.features.chart_files import given_chart
from phonology.features.ipa import IPA
from phonology.features.language import Spellings, alphabet_of, chart_for, is_spaced
from phonology.features.orthography import VOWEL_LETTERS
from phonology.tables import TableSource, is_path, read_table, table_bytes
from phonology.words import Word

_FEW_WORDS = 1000  # In a longer table, a few words that cannot be read are left out, not refused.


@dataclass(frozen=True, eq=False)
class Form:
    """One word of a problem: a cell of a stem's paradigm, or else a candidate with its input."""

    stem: str
    cell: str
    word: Word
    count: float = 1.0


@dataclass(frozen=True)
class Problem:
    """`forms` has the word of each observation, as a candidate if it has an input.

    A stem's words stand together, by cell. Stems are sorted by their words, and inputs as text.
    """

    name: str
    chart: Chart
    observations: list[Observation]
    forms: list[Form]
    notes: list[str] = field(default_factory=list)

    @property
    def has_paradigms(self) -> bool:
        return bool(self.observations[0].cell)

    @cached_property
    def cells(self) -> list[str]:
        return sorted({each.cell for each in self.observations if each.cell})

    def cell(self, name: str) -> str:
        """The problem's own spelling of a cell."""
        if name in self.cells:
            return name
        for cell in self.cells:
            if cell_key(cell) == cell_key(name):
                return cell
        raise InputError(f"There is no cell {name!r}. {suggestion(name, self.cells)}")

    def to_bytes(self) -> bytes:
        """The table that `saved_problem` reads."""
        given = ["stem", "cell"] if self.has_paradigms else ["input"]
        names = [*given, "word", "frequency", "gloss"]
        return table_bytes(names, ([getattr(each, n) for n in names] for each in self.observations))

    def spelled(self, word: Word) -> str:
        """What can be heard of a word, written as the problem writes its words."""
        kept = r.STARTS_SYLLABLE | r.IS_NUCLEUS | r.IS_OFFGLIDE | r.STRESS
        bare = Word("", word.segments, tuple(role & kept for role in word.roles))
        text = spelling(bare.transcription(self._space, self.chart))
        text = text if "." in self._text else " ".join(text.replace(".", "").split())
        for typed, meant in self._spellings:
            text = text.replace(meant, typed)
        return unicodedata.normalize("NFC", text)

    @cached_property
    def _text(self) -> str:
        return unicodedata.normalize("NFD", "\n".join(each.word for each in self.observations))

    @cached_property
    def _space(self) -> str:
        return " " if is_spaced([each.word for each in self.observations]) else ""

    @cached_property
    def _spellings(self) -> list[tuple[str, str]]:
        typed = self.chart.orthography.spellings if self.chart.orthography else {}
        pairs = [(spelling(k), spelling(v).replace(" ", self._space)) for k, v in typed.items()]
        pairs.sort(key=lambda pair: -len(pair[1]))
        pairs += [("g", "ɡ"), (":", "ː"), ("'", "ˈ")]
        text, usual = self._text, spelling(self._text)
        return [(k, v) for k, v in pairs if k in text + usual and v and v not in text]


@collector_paused()
def read_problem(
    source: TableSource,
    features: TableSource | Chart | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    alphabet: str | None = None,
    spellings: Spellings | None = None,
) -> Problem:
    """Read a problem, with a chart that is fitted to it. `breeder.solve` describes the arguments.

    >>> read_problem([("pad", "pat"), ("pad+a", "pada")]).forms[0].word.source
    ('p', 'a', 'd')
    """
    given = ProblemTable(source, columns or {})
    path, observations, notes = given.table.path, given.observations, given.notes
    rows, chart = _texts(observations), given_chart(features)
    alphabet = alphabet or alphabet_of([each.word for each in observations], chart)
    chart = _fitted(observations, chart, alphabet, spellings or {})
    words, faults = transcriptions.read_each((text for _, text in rows), chart)
    for side in ({each.word for each in observations}, {each.input for each in observations}):
        faults |= transcriptions.slips([words[text] for text in side if text in words], chart)
    if faults and len(observations) <= _FEW_WORDS:
        raise transcriptions.refusal(path, rows, faults)
    notes += transcriptions.left_out(path, rows, faults)
    observations = [
        each for each in observations if each.word not in faults and each.input not in faults
    ]
    read = [word for text, word in words.items() if text not in faults]
    chart = transcriptions.keeping_contrasts(chart, read)
    notes += transcriptions.reading_notes(chart, read)[1:]
    name = path.stem if is_path(source) else "problem"
    return Problem(name, chart, observations, _forms(observations, words, path), notes)


def read_known(source: TableSource, problem: Problem) -> list[Form]:
    """Words of new stems, in the cells of a problem and as its chart reads them."""
    given = ProblemTable(source, {}, problem.cells)
    path, observations = given.table.path, []
    for each in given.observations:
        if not (problem.has_paradigms and each.cell):
            raise InputError("The problem and the known words must both have stems and cells.")
        with located(f"{path}, {each.place}"):
            observations.append(each._replace(cell=problem.cell(each.cell)))
    rows = _texts(observations)
    words, faults = transcriptions.read_each((text for _, text in rows), problem.chart)
    own = [form.word for form in problem.forms]
    slips = transcriptions.slips([*own, *words.values()], problem.chart)
    faults |= {text: fault for text, fault in slips.items() if text in words}
    if faults:
        raise transcriptions.refusal(path, rows, faults)
    return _forms(observations, words, path)


def saved_problem(path: Path, chart: Chart, name: str) -> Problem:
    """What `Problem.to_bytes` wrote, word for word, whatever a user's table would be taken for."""
    table = read_table(path)
    observations = [
        Observation(
            row["word"],
            row["input"],
            row["stem"],
            row["cell"],
            table.number(row, "frequency"),
            row["gloss"],
            f"row {row.line}",
        )
        for row in table.records("word", "frequency")
    ]
    rows = _texts(observations)
    words, faults = transcriptions.read_each((text for _, text in rows), chart)
    if faults:
        raise transcriptions.refusal(path, rows, faults)
    return Problem(name, chart, observations, _forms(observations, words, path))


def _texts(observations: Iterable[Observation]) -> list[tuple[str, str]]:
    return [(each.place, text) for each in observations for text in (each.input, each.word) if text]


def _forms(
    observations: Sequence[Observation], words: Mapping[str, Word], path: Path
) -> list[Form]:
    if not observations:
        raise InputError(f"{path}: there are no words.")
    forms = []
    for each in observations:
        word = words[each.word]
        if word.source or (each.input and words[each.input].source):
            problem = "give the input and the word in columns of their own."
            raise InputError(f"{path}, {each.place}: {problem}")
        word = derived(words[each.input], word) if each.input else word
        forms.append(Form(each.stem, each.cell, word, each.frequency))
    return forms


def _fitted(
    observations: Sequence[Observation], chart: Chart, alphabet: str | None, spellings: Spellings
) -> Chart:
    """Two vowels may be of two morphemes. They are a diphthong only beside stress marks, or if they
    mostly stay together in all of a stem's words, or in both a word and its input."""
    texts = [text for _, text in _texts(observations)]
    fitted = chart_for(texts, chart, alphabet, spellings)
    typed = fitted.orthography
    if chart is not IPA or not typed or any(re.search("[ˈ']", text) for text in texts):
        return fitted
    kin, pairs = defaultdict[str, list[str]](list), list(filter(_is_diphthong, typed.spellings))
    for each in observations:
        kin[each.stem or each.input] += filter(None, [each.input, each.word])
    found = ([pair in text for text in own] for own in kin.values() for pair in pairs)
    stay = [all(each) for each in found if any(each)]
    if 2 * sum(stay) > len(stay):
        return fitted
    kept = {k: v for k, v in typed.spellings.items() if k in spellings or not _is_diphthong(k)}
    return fitted.changed(orthography={"alphabet": typed.alphabet, "spellings": kept})


def _is_diphthong(typed: str) -> bool:
    return typed[0] in VOWEL_LETTERS and any(letter in VOWEL_LETTERS for letter in typed[1:])
