"""What each participant saw and answered, read from a table with a row a trial."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from breeder.experiment import columns, transcriptions
from breeder.experiment.columns import LOSER, NO, WINNER, YES
from breeder.experiment.loading import Experiment
from breeder.experiment.schedule import NOBODY
from breeder.experiment.settings import MAX_STIMULI, Settings
from breeder.experiment.stimuli import (
    TEST,
    TRAINING,
    Stimulus,
    candidate,
    chart_of,
    input_of,
    phase_name,
)
from phonology.errors import InputError
from phonology.features.chart import Chart, spelling
from phonology.tables import InputTable, Row, TableSource, read_table

MAX_ROWS = 1_000_000

_COLUMNS = ("participant", "trial", "input", "winner", "response", "correct", "feedback", "phase")


class Trial(NamedTuple):
    """A forced choice or, if only one word is shown, an exposure to that word."""

    number: float
    shown: tuple[str, ...]  # the winner first
    response: int  # a place in `shown`, or NOBODY
    teaches: bool
    place: str


class Session(NamedTuple):
    """One participant's trials, in order."""

    participant: str
    trials: list[Trial]

    def experiment(self, path: Path, settings: Settings, chart: Chart) -> Experiment:
        """The experiment whose training is this session's, with the settings of the one at `path`.

        It has only these words, so participants may have been taught different patterns.
        """
        stimuli, listed = [], set()
        for _, shown, _, teaches, place in self.trials:
            name = " / ".join(shown) if len(shown) > 1 else input_of(shown[0])
            phase = TRAINING if teaches else TEST
            for at, word in enumerate(shown[:1] if (name, phase) in listed else shown):
                label = LOSER if at else WINNER
                stimuli.append(Stimulus(word, label, set=name, phase=phase, place=place))
            listed.add((name, phase))
        own = msgspec.structs.replace(
            settings,
            trials=sum(trial.teaches for trial in self.trials),
            order="given",
            phase=(),
            choices=None,
            noise=0.0,
            seed=settings.seed << 32 | zlib.crc32(self.participant.encode()),
        )
        return Experiment(path, own, stimuli, chart_of(stimuli, own, chart))


def read_sessions(source: TableSource) -> list[Session]:
    """A table with the columns participant and winner. docs/participants.md lists the others."""
    table = read_table(source, limit=MAX_ROWS)
    header = table.header("winner")
    losers = columns.loser_columns(header) or ["loser"]
    roles = [*_COLUMNS, *map(columns.role_of, losers)]
    rows, others = columns.records(table, header, roles, {}, option="")
    if rows and rows[0].position("participant") is None:
        table.header("participant", "winner")  # which says what is missing
    if rows and rows[0].position("feedback") is None:
        columns.refuse_stray_tests(table, rows, others if rows[0].position("phase") is None else [])
        _refuse_doubtful_phases(table, rows)
    words = {row[name] for row in rows for name in ("winner", *losers)}
    doubtful = transcriptions.placeholders([word for word in words if not columns.is_blank(word)])
    sessions: dict[str, dict[float, Trial]] = defaultdict(dict)
    for row in rows:
        if name := next((name for name in losers if row[name] in doubtful), None):
            raise table.error(row, name, doubtful[row[name]].message)
        for column in ("participant", "winner"):
            if not row[column]:
                raise table.error(row, column, f"the {column} is missing.")
        trials = sessions[row["participant"]]
        number = len(trials) + 1 if row.position("trial") is None else table.number(row, "trial")
        if number in trials:
            problem = f"{row['participant']!r} has another trial {number:g}"
            raise table.error(
                row, "trial", f"{problem}. Number each one's trials straight through."
            )
        trials[number] = _trial(table, row, number, losers)
    if not sessions:
        raise table.error(header, None, "there are no trials below the header.")
    for participant, trials in sessions.items():
        if not any(trial.teaches for trial in trials.values()):
            raise InputError(f"{table.path}: {participant!r} has no trial to learn from.")
        if len(trials) > MAX_STIMULI:
            raise InputError(
                f"{table.path}: {participant!r} has over {MAX_STIMULI:,} trials, the limit."
            )
    return [Session(name, sorted(trials.values())) for name, trials in sessions.items()]


def _refuse_doubtful_phases(table: InputTable, rows: Sequence[Row]) -> None:
    """With no column for feedback, a phase's name must show whether its choices teach."""
    phases = {phase_name(row["phase"]): row for row in reversed(rows) if row["phase"]}
    for name, row in reversed(phases.items()):
        if len(phases) > 1 and not (columns.is_like_a_test(name) or columns.is_like_training(name)):
            problem = f"does the phase {row['phase']!r} give feedback? Add a column 'feedback'"
            raise table.error(row, "phase", f"{problem} of yes and no, or call the phase 'test'.")


def _trial(table: InputTable, row: Row, number: float, losers: list[str]) -> Trial:
    outputs = [row["winner"], *(row[name] for name in losers if not columns.is_blank(row[name]))]
    if len(set(map(spelling, outputs))) < len(outputs):
        raise table.error(row, None, "the same word is shown twice.")
    response, feedback = _response(table, row, outputs), _flag(table, row, "feedback")
    is_test = columns.is_like_a_test(phase_name(row["phase"]))
    if len(outputs) == 1 and (is_test or response != NOBODY):
        raise table.error(row, None, "there is no loser. Only forced choices can be predicted.")
    if feedback is None and row.position("feedback") is not None and len(outputs) > 1:
        raise table.error(row, "feedback", "write yes or no.")
    teaches = len(outputs) == 1 or (not is_test if feedback is None else feedback)
    source = "" if columns.is_blank(row["input"]) else row["input"]
    shown = tuple(candidate(source, output) for output in outputs)
    return Trial(number, shown, response, teaches, f"{table.path}, row {row.line}")


def _response(table: InputTable, row: Row, outputs: list[str]) -> int:
    chosen, correct = spelling(row["response"]), _flag(table, row, "correct")
    options = list(map(spelling, outputs))
    if chosen in options:
        if correct is not None and correct != (chosen == options[0]):
            raise table.error(
                row, "correct", f"it disagrees with the response {row['response']!r}."
            )
        return options.index(chosen)
    if not _is_missing(row["response"]):
        problem = f"{row['response']!r} is none of the words shown ({', '.join(outputs)})"
        raise table.error(row, "response", f"{problem}. Give the word, or use the column correct.")
    if correct is None:
        return NOBODY
    if not correct and len(outputs) > 2:
        raise table.error(row, "correct", "which loser was chosen? Give the response.")
    return 0 if correct else 1


def _flag(table: InputTable, row: Row, column: str) -> bool | None:
    text = row[column].casefold()
    if text in (*YES, "correct", *NO, "incorrect"):
        return text in (*YES, "correct")
    if column == "feedback" and text == "none":
        return False
    if not _is_missing(row[column]):
        raise table.error(row, column, f"write yes or no, or 1 or 0, not {row[column]!r}.")
    return None


def _is_missing(cell: str) -> bool:
    return columns.is_missing(cell) or cell.casefold() == "na"
