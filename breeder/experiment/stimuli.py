"""Stimuli as one flat list, from tables, word lists and templates."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from breeder.experiment import columns, transcriptions
from breeder.experiment.columns import LOSER, STAR, WINNER
from breeder.experiment.settings import MAX_FREQUENCY, MAX_STIMULI, Group, Settings, Source
from breeder.experiment.templates import Templates, tidy
from phonology.errors import InputError, located, suggestion
from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.features.language import chart_for
from phonology.tables import MAX_HEADER_ROW, InputTable, Row, TableSource, read_table

# A loser that the learner made for itself is MADE. An item that is only scored has no label.
MADE = "made"
TEST = "test"  # the phase of items that are never trained on
TRAINING = "training"  # the phase of items that name none

LABELS = columns.LABELS | {MADE: MADE}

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


def phase_name(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().casefold()


def gather(
    settings: Settings, path: Path, chart: Chart = IPA, table: TableSource | None = None
) -> list[Stimulus]:
    """The stimuli of any `table`, and all that the experiment file at `path` names."""
    sources: list[tuple[Source, str, str]] = [(settings, TRAINING, "")]
    sources += [
        (phase, phase_name(phase.name), f"phase {phase.name!r}, ") for phase in settings.phase
    ]
    sources += [(settings.test, TEST, "test.")] if settings.test else []
    with located(path):
        typed = chart_for([], chart, settings.alphabet, settings.spellings)
        templates = Templates(settings.classes, typed)
    stimuli = [] if table is None else read_stimuli(table, TRAINING, settings.columns)
    for source, phase, key in sources:
        if source.stimuli is not None:
            stimuli += read_stimuli(path.parent / source.stimuli, phase, settings.columns)
        for name, group in [("", source), *source.groups.items()]:
            place = f"{path}, {key}" + (f"groups.{name}." if name else "")
            model = Stimulus("", "", group.frequency, tidy(name), "", phase, None, place)
            room = MAX_STIMULI + 1 - len(stimuli)
            stimuli += itertools.islice(_listed(group, model, templates), max(room, 0))
    if len(stimuli) > MAX_STIMULI:
        raise InputError(f"{path}: there are more than {MAX_STIMULI:,} stimuli, the limit.")
    declared = {TEST, *(phase for _, phase, _ in sources)}
    for row in stimuli:
        if row.phase not in declared and columns.is_like_a_test(row.phase):
            raise InputError(
                f"{row.place}: the phase {row.phase!r} would be trained on. Call it 'test' if it "
                "should not be, or else list it as a [[phase]]."
            )
    # The candidates for one input compete with each other.
    return [row if row.set else row._replace(set=input_of(row.word)) for row in stimuli]


def chart_of(stimuli: Sequence[Stimulus], settings: Settings, chart: Chart) -> Chart:
    """The chart that reads these stimuli as they were meant. All must be readable."""
    rows = [(row.place, row.word) for row in stimuli if row.label != MADE]
    texts = [text for _, text in rows]
    sides = [side.strip() for text in texts for side in _ARROW.split(text)]
    chart = chart_for(sides, chart, settings.alphabet, settings.spellings)
    words, faults = transcriptions.read_each(texts, chart)
    if faults:
        raise transcriptions.refusal("", rows, faults)
    # A geometry of the user's own says which distinctions the learner is to be deaf to.
    return chart if settings.geometry else transcriptions.keeping_contrasts(chart, words.values())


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
            sides = [templates.expand(template) for template in members]
            if len(sides) < 2:
                raise InputError(f"the set {list(members)} needs a winner and then its losers.")
            if len(set(map(len, sides))) > 1:
                raise InputError(f"the templates of the set {list(members)} differ in size.")
        for rivals in zip(*sides, strict=True):
            name = f"{model.group or 'listed'} {next(numbers)}"
            for at, word in enumerate(rivals):
                yield model._replace(
                    word=word, label=LOSER if at else WINNER, set=name, place=place
                )


def read_stimuli(
    source: TableSource, phase: str = TRAINING, chosen: Mapping[str, str] | None = None
) -> list[Stimulus]:
    """A table with a row for each word, or for each winner with its losers."""
    table = read_table(source, limit=MAX_STIMULI)
    header = _header(table, chosen or {})
    losers = columns.loser_columns(header) if WINNER in map(str.casefold, header) else []
    column = WINNER if losers else "word"
    roles = [column, *COLUMNS[1:], "input", *map(columns.role_of, losers)]
    rows, others = columns.records(table, header, roles, chosen or {}, "--set columns.")
    if not rows:
        raise table.error(header, None, "there are no stimuli below the header.")
    if phase == TRAINING and rows[0].position("phase") is None:
        columns.refuse_stray_tests(table, rows, [*others, "group"])
    if losers:
        stimuli = [each for row in rows for each in _choice(table, row, losers, phase)]
    else:
        labels = _labels(table, header, rows, column, others)
        stimuli = [
            _stimulus(table, row, column, phase, label)
            for row, label in zip(rows, labels, strict=True)
        ]
    # Blanks may stand for training beside tests alone. Otherwise they are merged cells, or slips.
    if any(row["phase"] and _phase(row, phase) != TEST for row in rows):
        for row in rows:
            if not row["phase"]:
                problem = "other rows name their phase, so this one must. Unmerge any merged cells."
                raise table.error(row, "phase", problem)
    return stimuli


def _header(table: InputTable, chosen: Mapping[str, str]) -> Row:
    """The first row that names the words, or winners and losers."""
    if named := chosen.get("word"):
        return table.header(named)
    for row in table.rows[:MAX_HEADER_ROW]:
        roles = set(map(columns.role_of, row))
        if roles & {"word", "transcription"} or (WINNER in roles and columns.loser_columns(row)):
            return row
    return table.header("word")  # which says what is missing


def _labels(
    table: InputTable, header: Row, rows: Sequence[Row], column: str, others: list[str]
) -> Sequence[str | None]:
    """Each row's label, from its column or else from stars, or None if the table has neither."""
    stars = [row[column].startswith(STAR) for row in rows]
    if rows[0].position("label") is not None:
        return [row["label"] or (LOSER if row[column].startswith(STAR) else "") for row in rows]
    if any(stars):
        return [LOSER if star else WINNER for star in stars]
    columns.refuse_stray_labels(table, header, rows, others)
    return [None] * len(rows)


def _choice(table: InputTable, row: Row, losers: list[str], phase: str) -> Iterator[Stimulus]:
    """A row with a winner and its losers, as a set."""
    for name in ("label", "rating"):
        if row[name]:
            raise table.error(row, name, f"a {name} needs a row for each word, in a column 'word'.")
    if not (shown := [name for name in losers if row[name]]):
        problem = "each row is one choice, and needs a loser. For lists, use 'word' and 'label'."
        raise table.error(row, losers[0], problem)
    for name in (WINNER, *shown):
        stimulus = _stimulus(table, row, name, phase, WINNER if name == WINNER else LOSER)
        yield stimulus._replace(set=stimulus.set or f"row {row.line}")


def _phase(row: Row, usual: str) -> str:
    phase = phase_name(row["phase"]) or usual
    return TEST if phase == "testing" else phase


def _stimulus(table: InputTable, row: Row, column: str, usual: str, label: str | None) -> Stimulus:
    phase, text = _phase(row, usual), row[column].removeprefix(STAR).strip()
    if usual == TEST and phase != TEST:
        raise table.error(row, "phase", f"these are test items, so the phase cannot be {phase!r}.")
    if not text:
        raise table.error(row, column, "the word is missing.")
    if row.position("input") is not None and bool(row["input"]) == bool(input_of(text)):
        problem = "is in the word as well" if row["input"] else "is missing"
        raise table.error(row, "input", f"the input {problem}.")
    word, typed = candidate(row["input"], text), (label or "").casefold()
    if typed not in LABELS and label is not None and (typed or phase != TEST):
        hint = suggestion(typed, (WINNER, LOSER))
        raise table.error(row, "label", f"a label is winner or loser, not {typed!r}. {hint}")
    is_only_scored = phase == TEST and (label is not None or not input_of(word))
    label = LABELS.get(typed, "" if is_only_scored else WINNER)
    if label == WINNER and row[column].startswith(STAR):
        raise table.error(row, column, f"a star marks a loser, but {row[column]!r} is a winner.")
    is_saved = row.columns is not None and tuple(row.columns) == COLUMNS  # and so has no thousands
    frequency = (table.number if is_saved else table.count)(row, "frequency", 1.0)
    if not 0 < frequency <= MAX_FREQUENCY:
        raise table.error(row, "frequency", f"it must be above 0, and at most {MAX_FREQUENCY:g}.")
    if row["rating"] and phase != TEST:
        raise table.error(row, "rating", "only test items are rated. Give this the phase 'test'.")
    rating = table.number(row, "rating") if row["rating"] else None
    place = f"{table.path}, row {row.line}"
    return Stimulus(word, label, frequency, row["group"], row["set"], phase, rating, place)
