"""Reading some runs in full, here or in a worker process."""

import base64
import gzip
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from breeder.analysis.inspection.pedigree import Pedigree, replay_into
from breeder.analysis.inspection.solutions import Chief, chief
from breeder.analysis.inspection.study import Study, opened
from breeder.analysis.inspection.timeline import Timeline
from breeder.report import runs
from breeder.report.cards import Data
from phonology.errors import InputError

SKETCH_POINTS = 60


class Explored(NamedTuple):
    run: int
    packed: str  # compressed, so that the page need only unpack the run that is looked at
    problems: list[str]
    sketch: list[list[float]] | None  # a few trials, and the accuracy after each
    chief: Chief | None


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


def explore(
    folder: Path, plan: Mapping[int, bool], detail: runs.Detail, occasion: UUID
) -> tuple[Path, list[Explored]]:
    """`plan` gives the runs, and whether to replay each for its ancestry."""
    study = _study(folder, occasion)
    return folder, [_explore(study, run, is_replayed, detail) for run, is_replayed in plan.items()]


def _explore(study: Study, run: int, is_replayed: bool, detail: runs.Detail) -> Explored:
    folder, curve, sketch, found = study.results.folder, None, None, None
    problems: list[str] = []
    data: Data = {"problems": problems}
    with noting(problems, folder):
        curve = study.curve(run)
        data["curve"] = runs.curve_data(curve, detail)
        kept = runs.spread(len(curve["trial"]), SKETCH_POINTS)
        sketch = [runs.rounded(curve[name][kept]) for name in ("trial", "accuracy")]
    with noting(problems, folder):
        timeline = Timeline(study, run)
        pedigree, data["noAncestry"] = _pedigree(timeline, is_replayed)
        data |= runs.grammar_data(timeline, curve, pedigree, detail)
        if not study.is_lexicon:
            found = chief(list(timeline.macros(len(timeline.trials) - 1).values()), study.forms)
        counts = study.counts(run)
        for card in data["constraints"]:
            card["counts"] = counts.get(card["text"])
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    packed = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
    return Explored(run, packed, problems, sketch, found)


def _pedigree(timeline: Timeline, is_replayed: bool) -> tuple[Pedigree | None, str]:
    """A run's pedigree, or else why it has none, if one might have been expected."""
    study, run = timeline.study, timeline.run
    if not study.is_bred:
        return None, ""
    if not is_replayed:
        return (
            None,
            f"This run was not replayed. Use breeder ancestry --run {run}, or report --ancestry.",
        )
    refusals: list[str] = []
    with noting(refusals, study.results.folder):
        return replay_into(study, run, timeline.history), ""
    return None, refusals[0]
