"""Runs as the data that the page explores, read here or in a worker process."""

import base64
import gzip
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from breeder.analysis.inspection.replaying import replay_into
from breeder.analysis.inspection.solutions import Ending
from breeder.analysis.inspection.study import Study, opened
from breeder.analysis.inspection.timeline import (
    Timeline,
    part_curves,
    phase_starts,
)
from breeder.evolution.history import BIRTHS
from breeder.experiment.trial_sequence import Curve
from breeder.report.catalogue import Catalogue, Data, spread
from breeder.report.frames import Detail, Frames, rounded
from phonology.errors import InputError

MOST_PARTS, SKETCH_POINTS = 10, 60


class Explored(NamedTuple):
    """What the top of the page shows of a run."""

    problems: list[str]
    sketch: list[list[float]] | None  # a few trials, and the accuracy after each
    ending: Ending | None


class Batch(NamedTuple):
    """Some runs of a folder. They are compressed together, and unpacked when one is looked at."""

    folder: Path
    runs: dict[int, Explored]
    packed: str


@contextmanager
def noting(problems: list[str], folder: Path) -> Iterator[None]:
    """Note a fault and carry on. The page may be mailed, so paths start inside the folder."""
    try:
        yield
    except InputError as error:
        message = str(error).replace(str(folder / "_")[:-1], "")
        problems.append(message.replace(f"{folder} ", f"{folder.name} "))


@lru_cache(maxsize=1)
def _study(folder: Path, occasion: UUID) -> Study:
    """Runs share many constraints, so a process keeps what it has found for one report."""
    return opened(folder)


def explore(folder: Path, plan: Mapping[int, bool], detail: Detail, occasion: UUID) -> Batch:
    """`plan` gives the runs, and whether to replay each for its ancestry."""
    study, catalogue = _study(folder, occasion), None
    unread: list[str] = []
    with noting(unread, folder):
        catalogue = Catalogue(study, detail.words)
    runs = {run: _explore(study, run, plan[run], detail, catalogue, [*unread]) for run in plan}
    data = {"runs": {run: data for run, (data, _) in runs.items()}}
    data |= catalogue.to_dict() if catalogue else {}
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    packed = base64.b64encode(gzip.compress(text.encode(), 7, mtime=0)).decode()
    return Batch(folder, {run: explored for run, (_, explored) in runs.items()}, packed)


def _explore(
    study: Study,
    run: int,
    is_replayed: bool,
    detail: Detail,
    catalogue: Catalogue | None,
    problems: list[str],
) -> tuple[Data, Explored]:
    folder, curve, sketch, found = study.results.folder, None, None, None
    data: Data = {"problems": problems, "isBred": study.is_bred}
    with noting(problems, folder):
        curve = study.curve(run)
        if study.refit(run) is not None:
            curve = {name: column[:-1] for name, column in curve.items()}
        data["curve"] = curve_data(curve, detail)
        kept = spread(len(curve["trial"]), SKETCH_POINTS)
        sketch = [rounded(curve[name][kept]) for name in ("trial", "accuracy")]
    with noting(problems, folder):
        if catalogue:
            timeline, pedigree = Timeline(study, run), None
            data["noAncestry"] = []
            with noting(data["noAncestry"], folder):
                if (is_replayed and study.is_bred) or BIRTHS in timeline.history.arrays:
                    pedigree = replay_into(study, run, timeline.history)
            data |= Frames(timeline, curve, detail).to_dict(catalogue, pedigree)
            if study.has_trials:
                found = Ending.of(list(timeline.macros(len(timeline.trials) - 1).values()), study)
            counts = study.counts(run)
            for each in data["constraints"]:
                if own := counts.get(each["text"]):
                    each["counts"] = own.observed, own.expected_text()
    return data, Explored(problems, sketch, found)


def curve_data(curve: Curve, detail: Detail) -> Data:
    kept = spread(len(curve["trial"]), detail.points)
    columns = [name for name in ("trial", "accuracy", "probability", "error") if name in curve]
    parts = list(part_curves(curve).items())
    return {name: rounded(curve[name][kept]) for name in columns} | {
        "parts": [[name, rounded(values[kept])] for name, values in parts[:MOST_PARTS]],
        "partCount": len(parts),
        "phases": list(phase_starts(curve).items()),
        "thinned": len(kept) < len(curve["trial"]),
    }
