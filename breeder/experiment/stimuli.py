"""Stimuli as one flat list, from tables, word lists and templates."""

import difflib
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from breeder.experiment.settings import MAX_FREQUENCY, MAX_STIMULI, Group, Settings, Source
from breeder.experiment.templates import Templates, tidy
from phonology.chart import Chart
from phonology.errors import InputError, located, suggestion
from phonology.ipa import IPA
from phonology.tables import MAX_HEADER_ROW, Row, Table, read_table

# A loser that the learner made for itself is MADE. An item that is only scored has no label.
WINNER, LOSER, MADE = "winner", "loser", "made"
TEST = "test"  # the phase of items that are never trained on
TRAINING = "training"  # the phase of items that name none

YES, NO = ("yes", "y", "true", "1", "1.0"), ("no", "n", "false", "0", "0.0")
_GOOD = (WINNER, "win", "positive", "legal", "grammatical", "conforming", "good", "+", *YES)
_BAD = (LOSER, "lose", "negative", "illegal", "ungrammatical", "nonconforming", "bad", "foil", "-")
LABELS = dict.fromkeys(_GOOD, WINNER) | dict.fromkeys(_BAD + NO, LOSER) | {MADE: MADE}

_ARROW = re.compile("→|->")


class Stimulus(NamedTuple):
    """A row of a stimulus table. Rows that share a `set` compete with each other alone."""

    word: str
    label: str
    frequency: float = 1.0
    group: str = ""
    set: str = ""
    phase: str = TRAINING
    rating: float | None = None
    place: str = ""  # where it was written, for messages


COLUMNS = Stimulus._fields[:-1]


def input_of(word: str) -> str:
    """What stands before the arrow of `input → output`, if there is one."""
    *source, _ = _ARROW.split(word)
    return source[0].strip() if source else ""


def candidate(source: str, output: str) -> str:
    return f"{source} → {output}" if source else output


def is_like_a_test(phase: str) -> bool:
    return bool(re.search("test|generali[sz]|held.?out|transfer", phase))


def phase_name(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().casefold()


def gather(settings: Settings, path: Path, chart: Chart = IPA) -> list[Stimulus]:
    """All the stimuli that the experiment file at `path` names."""
    sources: list[tuple[Source, str, str]] = [(settings, TRAINING, "")]
    sources += [
        (phase, phase_name(phase.name), f"phase {phase.name!r}, ") for phase in settings.phase
    ]
    sources += [(settings.test, TEST, "test.")] if settings.test else []
    with located(path):
        templates = Templates(settings.classes, chart)
    stimuli: list[Stimulus] = []
    for source, phase, key in sources:
        if source.stimuli is not None:
            stimuli += read_stimuli(path.parent / source.stimuli, phase)
        for name, group in [("", source), *source.groups.items()]:
            place = f"{path}, {key}" + (f"groups.{name}." if name else "")
            model = Stimulus("", "", group.frequency, tidy(name), "", phase, None, place)
            room = MAX_STIMULI + 1 - len(stimuli)
            stimuli += itertools.islice(_listed(group, model, templates), max(room, 0))
    if len(stimuli) > MAX_STIMULI:
        raise InputError(f"{path}: there are more than {MAX_STIMULI:,} stimuli, the limit.")
    declared = {TEST, *(phase for _, phase, _ in sources)}
    for row in stimuli:
        if row.phase not in declared and is_like_a_test(row.phase):
            raise InputError(
                f"{row.place}: the phase {row.phase!r} would be trained on. Call it 'test' if it "
                "should not be, or else list it as a [[phase]]."
            )
    # The candidates for one input compete with each other.
    return [row if row.set else row._replace(set=input_of(row.word)) for row in stimuli]


def _listed(group: Group, model: Stimulus, templates: Templates) -> Iterator[Stimulus]:
    for label, listed in ((WINNER, group.winners), (LOSER, group.losers)):
        place = f"{model.place}{label}s"
        for template in listed:
            with located(place):
                words = templates.expand(template)
            yield from (model._replace(word=word, label=label, place=place) for word in words)
    numbers, place = itertools.count(1), f"{model.place}sets"
    for members in group.sets:
        with located(place):
            columns = [templates.expand(template) for template in members]
            if len(columns) < 2:
                raise InputError(f"the set {list(members)} needs a winner and then its losers.")
            if len(set(map(len, columns))) > 1:
                raise InputError(f"the templates of the set {list(members)} differ in size.")
        for rivals in zip(*columns, strict=True):
            name = f"{model.group or 'listed'} {next(numbers)}"
            for at, word in enumerate(rivals):
                yield model._replace(
                    word=word, label=LOSER if at else WINNER, set=name, place=place
                )


def read_stimuli(path: Path, phase: str = TRAINING) -> list[Stimulus]:
    """A table with the column word, and any of `input` and the other `COLUMNS`."""
    table = read_table(path)
    if len(table.rows) > MAX_STIMULI + MAX_HEADER_ROW:
        raise InputError(f"{path}: there are more than {MAX_STIMULI:,} stimuli, the limit.")
    column = "output" if table.find_header("output") and not table.find_header("word") else "word"
    header, rows = table.header(column), list(table.records(column))
    others = other_columns(table, header, (*COLUMNS, "input", "output"))
    if not rows:
        raise table.error(header, None, "there are no stimuli below the header.")
    is_labelled = rows[0].position("label") is not None
    if not is_labelled:
        _refuse_stray_labels(table, header, rows, others)
    stimuli = [_stimulus(table, row, column, phase, is_labelled) for row in rows]
    if {stimulus.phase for stimulus in stimuli} - {phase, TEST}:
        for row in rows:
            if not row["phase"]:
                raise table.error(row, "phase", "other rows name their phase, so this one must.")
    return stimuli


def other_columns(table: Table, header: Row, known: Collection[str]) -> list[str]:
    """The columns that will be ignored. None of them may look like a slip for one that is read."""
    names = [name.casefold() for name in header if name]
    others, absent = [n for n in names if n not in known], [n for n in known if n not in names]
    for name in others:
        meant = difflib.get_close_matches(name, absent, 1, 0.8)
        if meant := meant or [full for full in absent if len(name) > 3 and full.startswith(name)]:
            problem = f"Did you mean {meant[0]!r}? If not, give it a name that is less like that."
            raise table.error(header, None, f"the column {name!r} would be ignored. {problem}")
    return others


def _refuse_stray_labels(table: Table, header: Row, rows: Sequence[Row], others: list[str]) -> None:
    """Without labels every word wins, which is wrong if the labels go by another name."""
    for name in others:
        values = {row[name].casefold() for row in rows}
        if name in (LOSER, "losers") or len(values) == 2 < len(rows) or values <= LABELS.keys():
            raise table.error(
                header,
                None,
                f"no column is called 'label'. If {name!r} tells winners from losers, rename it. "
                "If all the words are winners, add a label column that says so.",
            )


def _stimulus(table: Table, row: Row, column: str, usual: str, is_labelled: bool) -> Stimulus:
    phase = phase_name(row["phase"]) or usual
    phase = TEST if phase == "testing" else phase
    if usual == TEST != phase:
        raise table.error(row, "phase", f"these are test items, so the phase cannot be {phase!r}.")
    if not row[column]:
        raise table.error(row, column, "the word is missing.")
    if row.position("input") is not None and bool(row["input"]) == bool(input_of(row[column])):
        problem = "is in the word as well" if row["input"] else "is missing"
        raise table.error(row, "input", f"the input {problem}.")
    word, typed = candidate(row["input"], row[column]), row["label"].casefold().replace("−", "-")
    if typed not in LABELS and is_labelled and (typed or phase != TEST):
        hint = suggestion(typed, (WINNER, LOSER))
        raise table.error(row, "label", f"a label is winner or loser, not {typed!r}. {hint}")
    is_only_scored = phase == TEST and (is_labelled or not input_of(word))
    label = LABELS.get(typed, "" if is_only_scored else WINNER)
    frequency = table.number(row, "frequency", 1.0)
    if not 0 < frequency <= MAX_FREQUENCY:
        raise table.error(row, "frequency", f"it must be above 0, and at most {MAX_FREQUENCY:g}.")
    if row["rating"] and phase != TEST:
        raise table.error(row, "rating", "only test items are rated. Give this the phase 'test'.")
    rating = table.number(row, "rating") if row["rating"] else None
    place = f"{table.path}, row {row.line}"
    return Stimulus(word, label, frequency, row["group"], row["set"], phase, rating, place)
