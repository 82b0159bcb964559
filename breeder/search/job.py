"""Runs of the search as a job, whatever is being learned."""

import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
import tomli_w
from numba.core import event

from breeder.document import Document
from breeder.experiment import documents
from breeder.experiment.callables import digests_of_code
from breeder.experiment.loading import run_seed
from breeder.learner import Outcome
from breeder.maxent.likelihood import one_thread
from breeder.runs import layout
from breeder.runs.job import Checkpoint, Job, digests_of
from breeder.runs.results import Results
from phonology.features.chart import Chart
from phonology.tables import is_path, write_table

T = TypeVar("T")

DIGITS = 4


class Finding(NamedTuple):
    """What one run found."""

    outcome: Outcome
    held_out: float | None  # how well it does on data that it never saw. Higher is better.
    cost: float | None  # what the search minimised
    figures: Mapping[str, float]  # more columns for runs.csv
    files: layout.Files  # more for the run's folder


class SearchJob(Job):
    """A subclass gives `kind`, `find` and `summarise`.

    `settings` has `runs` and `seed`, `data` is the saved copy of what is learned from, and `given`
    are the arguments that may have named a file.
    """

    outputs: tuple[str, ...] = (layout.TABLE, *layout.SUMMARIES)
    held_out_meaning = ""  # for the key of a comparison

    def __init__(
        self, name: str, chart: Chart, settings: Any, data: layout.Files, given: Iterable[object]
    ) -> None:
        self.name, self.chart, self.runs, self.seed = name, chart, settings.runs, settings.seed
        document = msgspec.to_builtins(settings)
        self.settings = documents.flattened(document)
        self.sources, self.inputs = sources_of(settings, given)
        self.definition = {layout.LEXICON_SETTINGS: tomli_w.dumps(document).encode(), **data}

    def find(self, seed: int) -> Finding:
        """One run. It may show its own progress if `self.progress`."""
        raise NotImplementedError

    @one_thread()
    def run(self, number: int, checkpoint: Checkpoint) -> layout.Files:
        seed = run_seed(self.seed, number)
        find = partial(self.find, seed)
        found, seconds = timed(find) if self.is_timed else (find(), None)
        history, curve = found.outcome.history, found.outcome.curve
        figures: dict[str, float | None] = {"accuracy": curve["accuracy"][-1], **found.figures}
        figures |= {"held_out": found.held_out, "cost": found.cost}
        if self.is_timed:
            figures["seconds"] = seconds
        result = {
            "run": number,
            "seed": seed,
            **{name: _rounded(value) for name, value in figures.items()},
            "trials": int(curve["trial"][-1]),
            "grammar_size": len(found.outcome.grammar.trees),
        }
        sizes = np.diff(history.bounds)
        columns = {"trial": curve["trial"], "accuracy": curve["accuracy"], "grammar_size": sizes}
        return {
            layout.RESULT: layout.as_json(result),
            layout.CURVE: layout.columns_file(columns),
            layout.HISTORY: history.to_bytes(),
            **found.files,
        }


def sources_of(settings: Any, given: Iterable[object]) -> tuple[dict[str, str], list[Path]]:
    """A search's `Job.sources` and `Job.inputs`."""
    confined = {"the list of constraints": Path(settings.confine)} if settings.confine else {}
    inputs = [*(Path(each) for each in given if is_path(each)), *confined.values()]
    return digests_of_code(settings, Path.cwd()) | digests_of(confined), inputs


def write_summary(results: Results, document: Document, draft: Path) -> None:
    rows = results.rows()
    write_table(draft / layout.TABLE, list(rows[0]), (row.values() for row in rows))
    document.save(draft)


def timed(run: Callable[[], T]) -> tuple[T, float]:
    """A run's result and CPU time. If it had to load or compile kernels, it is timed again."""
    with event.install_recorder("numba:compiler_lock") as loading:
        began, result = time.process_time(), run()
    if loading.buffer:
        began, result = time.process_time(), run()
    return result, time.process_time() - began


def _rounded(figure: float | None) -> float | None:
    return None if figure is None else round(float(figure), DIGITS)
