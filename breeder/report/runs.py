"""Runs as the data that the page explores, read here or in a worker process."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

import numpy as np

from breeder.analysis.inspection.alternations import TrainedDerivations
from breeder.analysis.inspection.columns import BRED_COLUMNS, SavedGrammar
from breeder.analysis.inspection.replaying import replay_into
from breeder.analysis.inspection.solutions import Ending
from breeder.analysis.inspection.study import Study, opened, part_curves, phase_starts
from breeder.analysis.inspection.timeline import Timeline
from breeder.evolution.history import BIRTHS
from breeder.experiment.trial_sequence import Curve
from breeder.report.catalogue import Catalogue, Data, spread
from breeder.report.frames import MOST_OF_A_LEXICON, Detail, RunFrames
from breeder.report.lookup import of_derivations, packed
from phonology.collector import collector_paused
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
def _study(folder: Path, report_id: UUID) -> Study:
    """Runs share many constraints, so a process keeps what it has found for one report."""
    return opened(folder)


@collector_paused()
def explore(
    folder: Path, plan: Mapping[int, bool], detail: Detail, added: Sequence[str], report_id: UUID
) -> Batch:
    """`plan` gives the runs, and whether to replay each for its ancestry."""
    study, catalogue = _study(folder, report_id), None
    unread: list[str] = []
    with noting(unread, folder):
        catalogue = Catalogue(study, detail.words, detail.others, added)
    data: Data = {"runs": {}}
    runs = {}
    for run, is_replayed in plan.items():
        problems, sketch, ending, curve = [*unread], None, None, None
        own: Data = {"problems": problems, "isBred": study.is_bred, "noAncestry": []}
        with noting(problems, folder):
            curve = study.bred_curve(run)
            own["curve"] = _curve_data(curve, detail)
            kept = spread(len(curve["trial"]), SKETCH_POINTS)
            sketch = np.nan_to_num([curve["trial"], curve["accuracy"]])[:, kept].round(3).tolist()
        with noting(problems, folder):
            if catalogue:
                timeline, pedigree = Timeline(study, run), None
                with noting(own["noAncestry"], folder):
                    if (is_replayed and study.is_bred) or BIRTHS in timeline.history.arrays:
                        pedigree = replay_into(study, run, timeline.history)
                share = detail if is_replayed else detail._replace(in_full=detail.unreplayed)
                own |= RunFrames(timeline, share, catalogue).to_dict(curve, pedigree)
                if study.has_trials:
                    ending = Ending.of([timeline.final[number] for number in timeline.solution])
                own |= _last_words(timeline, detail, catalogue, added)
        data["runs"][run], runs[run] = own, Explored(problems, sketch, ending)
    return Batch(folder, runs, packed(data | catalogue.to_dict() if catalogue else data))


def _last_words(
    timeline: Timeline, detail: Detail, catalogue: Catalogue, added: Sequence[str]
) -> Data:
    """What can be looked up under the last grammar alone."""
    study, data = timeline.study, Data()
    if catalogue.others or study.has_inputs:
        grammar = SavedGrammar(study, timeline.history, timeline.last)
        if catalogue.others:
            most = max(detail.named, detail.rows) if study.has_trials else MOST_OF_A_LEXICON
            data["last"] = catalogue.last_frame(grammar, most)
        if study.has_inputs:
            derivations = TrainedDerivations(grammar)
            data["ready"] = of_derivations(derivations, added, detail.inputs, BRED_COLUMNS)
    return data


def _curve_data(curve: Curve, detail: Detail) -> Data:
    kept = spread(len(curve["trial"]), detail.points)
    columns = [name for name in ("trial", "accuracy", "probability", "error") if name in curve]
    parts = list(part_curves(curve).items())
    return {name: curve[name][kept].round(3) for name in columns} | {
        "parts": [[name, values[kept].round(3)] for name, values in parts[:MOST_PARTS]],
        "partCount": len(parts),
        "phases": list(phase_starts(curve).items()),
        "thinned": len(kept) < len(curve["trial"]),
    }
