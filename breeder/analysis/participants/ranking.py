"""Replaying every participant under each of some settings, and ranking those by likelihood."""

import itertools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import pandas as pd

from breeder.analysis.participants.learners import Replayed, replay_session
from breeder.analysis.participants.likelihood import best_lapse
from breeder.analysis.participants.reporting import plot_predictions, summarise
from breeder.analysis.participants.sessions import Session, read_sessions
from breeder.experiment import documents
from breeder.experiment.documents import MAX_CONDITIONS, NO_PRESET
from breeder.experiment.loading import read_settings
from breeder.experiment.schedule import NOBODY
from breeder.experiment.settings import Settings
from breeder.figures import save_figure
from breeder.runs import folders, layout
from breeder.runs.progress import tracked
from breeder.runs.workers import workers
from phonology.errors import InputError, located
from phonology.features.chart import Chart
from phonology.tables import write_bytes, write_table, write_text

USUAL_RUNS = 200
MAX_RUNS, MAX_INDIVIDUALS = 2000, 5_000_000  # a participant's runs are all in memory at once

RECORD, FIGURE = "replay.json", "predictions.png"


class Replay(NamedTuple):
    """The tables of a replay. docs/participants.md describes their columns."""

    ranking: pd.DataFrame
    participants: pd.DataFrame
    predictions: pd.DataFrame


FILES = (RECORD, *(f"{name}.csv" for name in Replay._fields), layout.SUMMARY, FIGURE)


def replay_participants(
    table: str | Path,
    out: str | Path | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    *,
    experiment: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    preset: str | None = None,
    lapse: float | None = None,
    jobs: int = 1,
    overwrite: bool = False,
    progress: bool = False,
) -> Replay:
    """Predict each participant's trials, and find the likelihood of their responses.

    `experiment` gives the learner's settings and the chart; the words are the table's. `vary` lists
    values of settings to cross. Without a `lapse` rate, one is fitted for each condition.
    """
    if lapse is not None and not 0 <= lapse <= 1:
        raise InputError(f"A lapse rate is from 0 to 1, not {lapse}.")
    sessions = read_sessions(table)
    path = documents.find(experiment) if experiment else Path(table)
    conditions = _conditions(path, vary or {}, {"preset": preset, **(settings or {})})
    if out is not None:
        folders.check_free(out, overwrite, FILES, [Path(table), path])
    for session in sessions:  # A bad word is better found now than after hours of runs.
        session.experiment(path, *next(iter(conditions.values())))
    calls = [(name, s, path, *conditions[name], lapse) for name in conditions for s in sessions]
    with workers(jobs) as team:
        done = team(_replay, calls)
        replayed = dict(tracked(done, Path(table).stem, 0, len(calls)) if progress else done)
    replay = _tabulate(list(conditions), sessions, replayed, lapse)
    if out is not None:
        _save(replay, folders.claim(out, overwrite, FILES), Path(table).stem, conditions, lapse)
    return replay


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


def _replay(
    name: str, session: Session, path: Path, settings: Settings, chart: Chart, lapse: float | None
) -> tuple[tuple[str, str], Replayed]:
    with located(f"With {name}, for {session.participant!r}"):
        replayed = replay_session(session.experiment(path, settings, chart), session, lapse)
    return (name, session.participant), replayed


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


def _save(
    replay: Replay,
    folder: Path,
    name: str,
    conditions: Mapping[str, tuple[Settings, Chart]],
    lapse: float | None,
) -> None:
    record = layout.manifest("replay", name, next(iter(conditions.values()))[1])
    settings = {label: msgspec.to_builtins(own) for label, (own, _) in conditions.items()}
    write_bytes(folder / RECORD, layout.as_json(record | {"lapse": lapse, "conditions": settings}))
    for title, frame in replay._asdict().items():
        cells = frame.round(6).convert_dtypes().astype(object).where(frame.notna(), None)
        write_table(folder / f"{title}.csv", list(frame), cells.itertuples(index=False))
    summary = summarise(name, replay.ranking, replay.participants, lapse is None)
    write_text(folder / layout.SUMMARY, summary)
    save_figure(plot_predictions(replay.predictions), folder / FIGURE)
