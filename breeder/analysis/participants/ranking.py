"""Replaying every participant under each of some settings, and ranking those by likelihood."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import msgspec
import numpy as np
import pandas as pd

from breeder.analysis.comparison.conditions import Design, Factors, combinations
from breeder.analysis.participants.learners import Replayer
from breeder.analysis.participants.likelihood import LAPSES, Estimates, Likelihoods, fit, too_close
from breeder.analysis.participants.reporting import plot_predictions, replay_document
from breeder.analysis.participants.sessions import Session, read_sessions
from breeder.analysis.participants.tables import participant_row, ranked, trial_rows
from breeder.evolution.history import npz_bytes
from breeder.experiment import documents
from breeder.experiment.callables import digests_of_code
from breeder.experiment.loading import IN_MEMORY, read_settings
from breeder.experiment.settings import Settings
from breeder.figures import save_figure
from breeder.runs import layout, record
from breeder.runs.folder import Folder
from breeder.runs.job import Checkpoint, Job, Options, carry_out, digests_of
from breeder.runs.on_stimuli import files_named
from breeder.runs.results import Result, Results
from phonology.errors import InputError, located
from phonology.features.chart import Chart
from phonology.tables import TableSource, is_path, write_bytes, write_columns

MOST_RUNS = 3000  # for a participant in a condition, unless `runs` says otherwise
FILTERS = 8  # in a round. Their disagreement gives the Monte Carlo error.
FEWEST_PARTICLES, MOST_PARTICLES = 25, 200  # in a filter, which doubles from round to round
MOST_INDIVIDUALS = 500_000  # in a filter, whose runs are all in memory at once
CLOSE_ENOUGH = 0.25  # a Monte Carlo error in ln L that is not worth more runs

UNNAMED = "responses"  # for a table that is no file
SETTINGS, ESTIMATES = "replay.json", "estimates.npz"
TABLES = "ranking.csv", "participants.csv", "predictions.csv"
FIGURES = "predictions.png", "predictions.svg"


@dataclass(eq=False, repr=False)
class Replay(Result):
    """The tables of a replay. docs/participants.md describes their columns."""

    ranking: pd.DataFrame
    participants: pd.DataFrame
    predictions: pd.DataFrame
    results: Results


def replay_participants(
    table: TableSource,
    out: str | Path | None = None,
    vary: Factors | None = None,
    *,
    experiment: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    preset: str | None = None,
    lapse: float | None = None,
    **options: Unpack[Options],
) -> Replay:
    """Predict each participant's trials, and find the likelihood of their responses.

    Parameters
    ----------
    table : file, data frame or rows
        A row a trial, with the columns participant, winner, loser, and response or correct.
    vary : mapping, optional
        Settings to cross and rank, as in `breeder.compare`: `{"learner": ["breeder", "maxent"]}`.
    experiment : str or Path, optional
        Gives the learner's settings and the chart. The words are the table's.
    lapse : float, optional
        The share of responses that are guesses. By default it is fitted for each condition.
    out, settings, preset, **options
        As in `breeder.run`. `runs` is the most to spend on a participant in a condition.
    """
    if lapse is not None and not 0 <= lapse <= 1:
        raise InputError(f"A lapse rate is from 0 to 1, not {lapse}.")
    sessions = read_sessions(table)
    file = Path(table) if is_path(table) else None
    path = documents.find(experiment) if experiment else file or IN_MEMORY
    fixed = {**(settings or {}), **({"preset": preset} if preset else {})}
    conditions = _conditions(path, vary or {}, fixed)
    job = _ReplayJob(file, path, sessions, conditions, lapse)
    results = carry_out(job, out, **options)
    return Replay(*job.tables, results)


class _ReplayJob(Job):
    """A run of the job is one round of learners' runs, for one participant in one condition."""

    kind = "replay"
    outputs = (SETTINGS, *TABLES, *layout.SUMMARIES, *FIGURES)

    def __init__(
        self,
        table: Path | None,
        experiment: Path,
        sessions: list[Session],
        conditions: dict[str, tuple[Settings, Chart]],
        lapse: float | None,
    ) -> None:
        self.experiment, self.sessions, self.conditions = experiment, sessions, conditions
        self.name = table.stem if table else UNNAMED
        self.chart, self.lapse = next(iter(conditions.values()))[1], lapse
        self.lapses = LAPSES if lapse is None else np.array([lapse], float)
        self.plan = [(name, at, 0) for name in conditions for at in range(len(sessions))]
        self.runs, self.inputs = len(self.plan), [table or experiment, experiment]
        self.by_condition = {name: msgspec.to_builtins(s) for name, (s, _) in conditions.items()}
        self.settings = {"lapse": lapse} | documents.flattened(self.by_condition)
        sources = digests_of({"the responses": table})
        if table is None:
            sources["the responses"] = record.digest(repr(sessions).encode())
        for own, _ in conditions.values():
            self.inputs += files_named(own, experiment.parent)
            sources |= digests_of_code(own, experiment.parent)
            sources |= digests_of({own.bias: experiment.parent / own.bias} if own.bias else {})
        self.sources = sources

    def rehearse(self) -> None:
        for session in self.sessions:  # A bad word is better found now than after hours of runs.
            session.experiment(self.experiment, *next(iter(self.conditions.values())))

    def run(self, number: int, checkpoint: Checkpoint) -> layout.Files:
        name, at, round_ = self.plan[number - 1]
        session, (settings, chart) = self.sessions[at], self.conditions[name]
        with located(f"With {name}, for {session.participant!r}"):
            experiment = session.experiment(self.experiment, settings, chart)
            replayer = Replayer(experiment, session, self.lapses)
            filters = [range(1, 2)] if replayer.is_exact else list(_rounds(settings))[round_]
            found = {"log_likelihoods": np.array([replayer.estimate(runs) for runs in filters])}
            found["runs"] = np.array([len(runs) for runs in filters])
            if not round_:
                found["chances"], found["missed"] = replayer.predictions(range(1, filters[-1].stop))
        return {ESTIMATES: npz_bytes(found)}

    def extend(self, folder: Folder) -> bool:
        """Plan another round for each condition whose place in the ranking is in doubt."""
        estimates = self._estimates(folder)
        fits = self._fits(estimates)
        doubtful = {name for pair in too_close(fits) for name in pair} if len(fits) > 1 else fits
        latest = {name: round_ for name, _, round_ in self.plan}
        self.plan += [
            (name, at, latest[name] + 1)
            for name, (settings, _) in self.conditions.items()
            if name in doubtful and fits[name].error > CLOSE_ENOUGH
            if latest[name] + 1 < len(list(_rounds(settings)))
            for at, own in enumerate(estimates[name])
            if len(own.runs) > 1
        ]
        planned, self.runs = self.runs, len(self.plan)
        return self.runs > planned

    def _saved(self, folder: Folder, number: int, *fields: str) -> list[Any]:
        with np.load(folder.path / self.run_name(number) / ESTIMATES) as saved:
            return [saved[field] for field in fields]

    def _estimates(self, folder: Folder) -> dict[str, list[Estimates]]:
        """By condition and participant."""
        numbers, estimates = defaultdict(list), defaultdict(list)
        for number, (name, at, _) in enumerate(self.plan, 1):
            numbers[name, at].append(number)
        for (name, _), own in numbers.items():
            rounds = (self._saved(folder, number, "log_likelihoods", "runs") for number in own)
            values, runs = map(np.concatenate, zip(*rounds, strict=True))
            estimates[name].append(Estimates(values, runs, *self._saved(folder, own[0], "missed")))
        return estimates

    def _fits(self, estimates: Mapping[str, list[Estimates]]) -> dict[str, Likelihoods]:
        """The likeliest condition first."""
        rng = np.random.default_rng(0)
        fits = {name: fit(own, self.lapses, rng) for name, own in estimates.items()}
        return dict(sorted(fits.items(), key=lambda item: -item[1].total))

    def summarise(self, folder: Folder, draft: Path) -> None:
        estimates = self._estimates(folder)
        fits, each, trials = self._fits(estimates), [], []
        for number, (name, at, round_) in enumerate(self.plan, 1):
            if not round_:
                who = {"condition": name, "participant": self.sessions[at].participant}
                runs = int(estimates[name][at].runs.sum())
                each.append(
                    who | participant_row(self.sessions[at], fits[name], at) | {"runs": runs}
                )
                (chances,) = self._saved(folder, number, "chances")
                trials += [who | row for row in trial_rows(self.sessions[at], chances.tolist())]
        participants = pd.DataFrame(each)
        ranking, predictions = ranked(participants, fits), pd.DataFrame(trials)
        self.tables = ranking, participants, predictions
        saved = layout.manifest(self.kind, self.name, self.chart)
        saved |= {"lapse": self.lapse, "conditions": self.by_condition}
        write_bytes(draft / SETTINGS, layout.as_json(saved))
        for name, frame in zip(TABLES, self.tables, strict=True):
            cells = frame.round(6).convert_dtypes().astype(object).where(frame.notna(), None)
            write_columns(draft / name, cells)
        replay_document(self.name, ranking, len(self.sessions), self.lapse is None).save(draft)
        save_figure(plot_predictions(predictions), *(draft / name for name in FIGURES))


def _conditions(
    path: Path, vary: Factors, fixed: documents.Document
) -> dict[str, tuple[Settings, Chart]]:
    design, conditions = Design(experiment=str(path), settings={"runs": MOST_RUNS}), {}
    for cell in combinations(design, vary, fixed, path.parent):
        settings, chart = read_settings(
            None if path == IN_MEMORY else path, cell.changes, cell.preset
        )
        if settings.learner == "maxent" and settings.maxent.batch:
            raise InputError("The batch learner takes no trials in order. Leave maxent.batch off.")
        if settings.runs < 2:
            raise InputError("A replay needs at least 2 runs, to tell its Monte Carlo error.")
        conditions[cell.name or settings.learner] = settings, chart
    return conditions


def _rounds(settings: Settings) -> Iterator[list[range]]:
    """The numbers of the runs in each filter of each round, until `runs` are spent."""
    largest = max(1, min(MOST_PARTICLES, MOST_INDIVIDUALS // settings.population))
    spent, size, filters = 0, FEWEST_PARTICLES, min(FILTERS, settings.runs)
    while size := min(size, largest, (settings.runs - spent) // filters):
        firsts = range(spent + 1, spent + 1 + filters * size, size)
        yield [range(first, first + size) for first in firsts]
        spent, size = spent + filters * size, 2 * size
