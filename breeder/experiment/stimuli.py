"""Stimuli as one flat list, from tables, word lists and templates."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
    # A folder's own table has no placeholders, and no numbers with thousands.
    is_saved = tuple(header) == COLUMNS
    if not is_saved:
        _clear_placeholders(table, rows, column, losers)
    if phase == TRAINING and rows[0].position("phase") is None:
        columns.refuse_stray_tests(table, rows, [*others, "group"])
    has_stars = any(row[column].startswith(STAR) for row in rows)
    if not (losers or has_stars) and rows[0].position("label") is None:
        columns.refuse_stray_labels(table, header, rows, others)
    stimuli: list[Stimulus] = []
    for row in rows:
        if losers:
            labels = _choice(table, row, losers)
        else:
            labels = {column: _label(table, row, _phase(row) or phase, has_stars)}
        model = _conditions(table, row, phase, is_saved)
        if losers and not model.set:
            model = model._replace(set=f"row {row.line}")
        stimuli += [_stimulus(table, row, name, model, label) for name, label in labels.items()]
    # Blanks may stand for training beside tests alone. Otherwise they are merged cells, or slips.
    if any(row["phase"] and _phase(row) != TEST for row in rows):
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


def _clear_placeholders(
    table: InputTable, rows: Sequence[Row], column: str, losers: Iterable[str]
) -> None:
    """Empty the cells that say that they have no value. One that may be a word is refused."""
    words = [name for name in ("input", *losers) if rows[0].position(name) is not None]
    tests = dict.fromkeys(("frequency", "set", "phase", "rating"), columns.is_missing)
    tests["label"] = lambda cell: cell not in LABELS and columns.is_missing(cell)
    for name, is_empty in (tests | dict.fromkeys(words, columns.is_blank)).items():
        if (at := rows[0].position(name)) is not None:
            for row in rows:
                if row[at] and is_empty(row[at]):
                    row.cells[at] = ""
    faults = transcriptions.placeholders([row[name] for row in rows for name in (column, *words)])
    for row, name in itertools.product(rows, words):
        if row[name] in faults:
            raise table.error(row, name, faults[row[name]].message)


def _phase(row: Row) -> str:
    phase = phase_name(row["phase"])
    return TEST if phase == "testing" else phase


def _conditions(table: InputTable, row: Row, usual: str, is_saved: bool) -> Stimulus:
    """All that a row says, but for its words and their labels."""
    phase = _phase(row) or usual
    if usual == TEST and phase != TEST:
        raise table.error(row, "phase", f"these are test items, so the phase cannot be {phase!r}.")
    frequency = (table.number if is_saved else table.count)(row, "frequency", 1.0)
    if not 0 < frequency <= MAX_FREQUENCY:
        raise table.error(row, "frequency", f"it must be above 0, and at most {MAX_FREQUENCY:g}.")
    if row["rating"] and phase != TEST:
        raise table.error(row, "rating", "only test items are rated. Give this the phase 'test'.")
    rating = table.number(row, "rating") if row["rating"] else None
    place = f"{table.path}, row {row.line}"
    return Stimulus("", "", frequency, row["group"], row["set"], phase, rating, place)


def _label(table: InputTable, row: Row, phase: str, has_stars: bool) -> str:
    """From its column, or else from stars. A test item that has none is only scored."""
    if (typed := row["label"].casefold()) in LABELS:
        return LABELS[typed]
    if not typed and row["word"].startswith(STAR):
        return LOSER
    if row.position("label") is None:
        wins = phase != TEST or has_stars or row["input"] or input_of(row["word"])
        return WINNER if wins else ""
    if typed or phase != TEST:
        hint = suggestion(typed, (WINNER, LOSER))
        raise table.error(row, "label", f"a label is winner or loser, not {typed!r}. {hint}")
    return ""


def _choice(table: InputTable, row: Row, losers: list[str]) -> dict[str, str]:
    """The label of each column that is filled, in a row with a winner and its losers."""
    for name in ("label", "rating"):
        if row[name]:
            raise table.error(row, name, f"a {name} needs a row for each word, in a column 'word'.")
    if not (shown := [name for name in losers if row[name]]):
        problem = "each row is one choice, and needs a loser. For lists, use 'word' and 'label'."
        raise table.error(row, losers[0], problem)
    return {WINNER: WINNER} | dict.fromkeys(shown, LOSER)


def _stimulus(table: InputTable, row: Row, column: str, model: Stimulus, label: str) -> Stimulus:
    text = row[column].removeprefix(STAR).strip()
    if not text:
        raise table.error(row, column, "the word is missing.")
    if row.position("input") is not None and bool(row["input"]) == bool(input_of(text)):
        problem = "is in the word as well" if row["input"] else "is missing"
        raise table.error(row, "input", f"the input {problem}.")
    if label == WINNER and row[column].startswith(STAR):
        raise table.error(row, column, f"a star marks a loser, but {row[column]!r} is a winner.")
    return model._replace(word=candidate(row["input"], text), label=label)
