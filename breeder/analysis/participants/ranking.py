"""Replaying every participant under each of some settings, and ranking those by likelihood."""

import contextlib
import itertools
import math
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import msgspec
import numpy as np
import pandas as pd

from breeder.analysis.participants.learners import Replayed, replay_session
from breeder.analysis.participants.likelihood import Paths, best_lapse
from breeder.analysis.participants.reporting import plot_predictions, summarise
from breeder.analysis.participants.sessions import Session, read_sessions
from breeder.evolution.history import npz_bytes
from breeder.experiment import documents
from breeder.experiment.documents import MAX_CONDITIONS, NO_PRESET
from breeder.experiment.loading import read_settings
from breeder.experiment.schedule import NOBODY
from breeder.experiment.settings import Settings
from breeder.figures import save_figure
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Checkpoint, Job, Options, carry_out, digests_of
from breeder.runs.on_stimuli import files_named
from breeder.runs.user_code import digests_of_code
from phonology.errors import InputError, located
from phonology.features.chart import Chart
from phonology.tables import write_bytes, write_table, write_text

USUAL_RUNS = 200
MAX_RUNS, MAX_INDIVIDUALS = 2000, 5_000_000  # a participant's runs are all in memory at once

SETTINGS, FIGURE, PATHS = "replay.json", "predictions.png", "paths.npz"


class Replay(NamedTuple):
    """The tables of a replay. docs/participants.md describes their columns."""

    ranking: pd.DataFrame
    participants: pd.DataFrame
    predictions: pd.DataFrame


def replay_participants(
    table: str | Path,
    out: str | Path | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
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
    table : str or Path
        A row a trial, with the columns participant, winner, loser, and response or correct.
    out : str or Path, optional
        A folder for the results.
    vary : mapping, optional
        Values of settings to cross and rank, as in `{"learner": ["breeder", "maxent"]}`.
    experiment : str or Path, optional
        Gives the learner's settings and the chart. The words are the table's.
    lapse : float, optional
        The share of responses that are guesses. By default it is fitted for each condition.
    settings, preset, **options
        As in `breeder.run`.
    """
    if lapse is not None and not 0 <= lapse <= 1:
        raise InputError(f"A lapse rate is from 0 to 1, not {lapse}.")
    sessions = read_sessions(table)
    path = documents.find(experiment) if experiment else Path(table)
    conditions = _conditions(path, vary or {}, {"preset": preset, **(settings or {})})
    job = _ReplayJob(Path(table), path, sessions, conditions, lapse)
    with tempfile.TemporaryDirectory() if out is None else contextlib.nullcontext(out) as folder:
        carry_out(job, folder, **options)
    return job.replay


class _ReplayJob(Job):
    """A run is one participant under one condition."""

    kind = "replay"
    outputs = (SETTINGS, *(f"{name}.csv" for name in Replay._fields), layout.SUMMARY, FIGURE)

    def __init__(
        self,
        table: Path,
        experiment: Path,
        sessions: list[Session],
        conditions: dict[str, tuple[Settings, Chart]],
        lapse: float | None,
    ) -> None:
        self.experiment, self.sessions, self.conditions = experiment, sessions, conditions
        self.name, self.chart, self.lapse = table.stem, next(iter(conditions.values()))[1], lapse
        self.pairs = list(itertools.product(conditions, sessions))
        self.runs, self.inputs = len(self.pairs), [table, experiment]
        self.by_condition = {name: msgspec.to_builtins(s) for name, (s, _) in conditions.items()}
        self.settings = {"lapse": lapse} | documents.flattened(self.by_condition)
        sources = digests_of({"the responses": table})
        for own, _ in conditions.values():
            self.inputs += files_named(own, experiment.parent)
            sources |= digests_of_code(own, experiment.parent)
        self.sources = sources

    def rehearse(self) -> None:
        for session in self.sessions:  # A bad word is better found now than after hours of runs.
            session.experiment(self.experiment, *next(iter(self.conditions.values())))

    def run(self, number: int, checkpoint: Checkpoint) -> layout.Files:
        name, session = self.pairs[number - 1]
        with located(f"With {name}, for {session.participant!r}"):
            experiment = session.experiment(self.experiment, *self.conditions[name])
            chances, paths = replay_session(experiment, session, self.lapse)
        return {PATHS: npz_bytes({"chances": chances, **paths._asdict()})}

    def summarise(self, folder: Folder, draft: Path) -> None:
        replayed = {}
        for number, (name, session) in enumerate(self.pairs, 1):
            with np.load(folder.path / self.run_name(number) / PATHS) as saved:
                paths = Paths(*(saved[field][()] for field in Paths._fields))
                replayed[name, session.participant] = Replayed(saved["chances"], paths)
        self.replay = replay = _tabulate(list(self.conditions), self.sessions, replayed, self.lapse)
        record = layout.manifest(self.kind, self.name, self.chart)
        record |= {"lapse": self.lapse, "conditions": self.by_condition}
        write_bytes(draft / SETTINGS, layout.as_json(record))
        for title, frame in replay._asdict().items():
            cells = frame.round(6).convert_dtypes().astype(object).where(frame.notna(), None)
            write_table(draft / f"{title}.csv", list(frame), cells.itertuples(index=False))
        summary = summarise(self.name, replay.ranking, replay.participants, self.lapse is None)
        write_text(draft / layout.SUMMARY, summary)
        save_figure(plot_predictions(replay.predictions), draft / FIGURE)


def _conditions(
    path: Path, vary: Mapping[str, Sequence[Any]], fixed: Mapping[str, Any]
) -> dict[str, tuple[Settings, Chart]]:
    for key, values in vary.items():
        if isinstance(values, str) or not len(values):
            raise InputError(f"Give a list of values for {key}.")
        if documents.flattened(fixed).get(key) is not None:
            raise InputError(f"{key} is both set and varied.")
    if math.prod(map(len, vary.values())) > MAX_CONDITIONS:
        raise InputError(f"That makes more than {MAX_CONDITIONS} conditions, the limit.")
    conditions = {}
    for values in itertools.product(*vary.values()):
        levels = dict(zip(vary, values, strict=True))
        name = " ".join(f"{key}={value}" for key, value in levels.items())
        changes = {"runs": USUAL_RUNS, **fixed, **levels}
        preset = changes.pop("preset")
        settings, chart = read_settings(path, changes, None if preset == NO_PRESET else preset)
        if settings.learner == "maxent" and settings.maxent.batch:
            raise InputError("The batch learner takes no trials in order. Leave maxent.batch off.")
        most = MAX_RUNS
        if settings.learner == "breeder":
            most = min(most, MAX_INDIVIDUALS // settings.population)
        if settings.runs > most:
            raise InputError(
                f"A replay with these settings is limited to {most:,} runs. Lower --runs."
            )
        conditions[name or settings.learner] = settings, chart
    return conditions


def _tabulate(
    conditions: list[str],
    sessions: list[Session],
    replayed: Mapping[tuple[str, str], Replayed],
    lapse: float | None,
) -> Replay:
    fits, trials = [], []
    for name in conditions:
        results = [replayed[name, session.participant] for session in sessions]
        rate = best_lapse([result.paths for result in results]) if lapse is None else lapse
        for session, (chances, paths) in zip(sessions, results, strict=True):
            who = {"condition": name, "participant": session.participant}
            fit = {"log_likelihood": paths.log_likelihood(rate), "chance": paths.chance()}
            fits.append(
                who
                | {"responses": len(paths.options), "lapse": rate}
                | fit
                | {"support": paths.support}
            )
            trials += [who | row for row in _predictions(session, chances.tolist())]
    participants = pd.DataFrame(fits)
    return Replay(_ranked(participants), participants, pd.DataFrame(trials))


def _predictions(session: Session, chances: list[list[float]]) -> list[dict[str, Any]]:
    rows = []
    for (number, shown, response, teaches, _), own in zip(session.trials, chances, strict=True):
        answered = response != NOBODY
        rows.append(
            {
                "trial": int(number) if number % 1 == 0 else number,
                "winner": shown[0],
                "loser": " / ".join(shown[1:]),
                "feedback": int(teaches),
                "response": shown[response] if answered else "",
                "correct": int(response == 0) if answered else None,
                "p_winner": own[0] if len(shown) > 1 else None,
                "p_response": own[response] if answered else None,
            }
        )
    return rows


def _ranked(participants: pd.DataFrame) -> pd.DataFrame:
    """A row a condition, the likeliest first, with the error of its gap over participants."""
    totals = {"responses": "sum", "lapse": "first", "log_likelihood": "sum", "chance": "sum"}
    ranking = participants.groupby("condition", sort=False).agg(totals)
    ranking = ranking.sort_values("log_likelihood", ascending=False, kind="stable")
    each = participants.pivot_table("log_likelihood", "participant", "condition")
    gaps = each.sub(each[ranking.index[0]], axis=0)
    ranking["difference"], ranking["standard_error"] = gaps.sum(), gaps.sem() * len(gaps)
    return ranking.reset_index()
