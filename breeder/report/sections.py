"""A run folder as a section of the page. What is damaged is left out, and said to be."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from breeder.experiment import documents
from breeder.experiment.course import Curve
from breeder.inspection.pedigree import Pedigree, replay
from breeder.inspection.solutions import Solutions, chief
from breeder.inspection.study import Study, opened
from breeder.inspection.timeline import Timeline
from breeder.report import runs
from breeder.report.cards import Data
from breeder.results import layout
from breeder.results.folder import reading
from breeder.results.macro import MacroConstraint
from phonology.errors import InputError
from phonology.tables import read_text

SKETCH_POINTS = 60
MOST_SKETCHES = 200


@contextmanager
def noting(problems: list[str], folder: Path) -> Iterator[None]:
    """Note a fault and carry on. The page may be mailed, so paths start inside the folder."""
    try:
        yield
    except InputError as error:
        problems.append(without_path(error, folder))


def without_path(error: InputError, folder: Path) -> str:
    return str(error).replace(str(folder / "_")[:-1], "")


def summary_of(folder: Path, problems: list[str]) -> list[str]:
    """The paragraphs of summary.txt."""
    with noting(problems, folder), reading(folder / layout.SUMMARY) as path:
        return read_text(path).strip().split("\n\n")
    return []


class Replays:
    """Replays runs for their ancestry: a given number, or else until some work is spent."""

    BIRTHS = 25_000_000  # about those of the paper's fifty runs
    MOST_RUNS = 50

    def __init__(self, runs: int | None, share: float) -> None:
        self.runs = max(int(self.MOST_RUNS * share), 1) if runs is None else runs
        self.births = self.BIRTHS * share if runs is None else float("inf")
        self.refusal: str | None = None  # why there will be no more; empty if that is plain

    def of(self, study: Study, run: int, curve: Curve | None) -> Pedigree | None:
        if not study.is_bred:
            self.refusal = ""
        if self.refusal is not None or curve is None or self.runs <= 0:
            return None
        births = int(curve["population"] @ curve["error"])
        if births > self.births:
            return None
        self.runs, self.births = self.runs - 1, self.births - births
        try:
            return replay(study, run)
        except InputError as error:
            self.refusal = without_path(error, study.results.folder)
            return None


class Section:
    """`rows` sum up the runs. `details` has, for some of them, all that the page can show."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self.problems: list[str] = []
        self.summary = summary_of(folder, self.problems)
        self.settings: dict[str, Any] = {}
        self.versions: dict[str, str] = {}
        self.rows: list[Data] = []
        self.details: dict[int, Data] = {}
        self.solutions: list[Data] = []
        self.study: Study | None = None
        self.finished: list[int] = []
        self.refusal: str | None = None
        with noting(self.problems, folder):
            self.settings = documents.flattened(documents.read_document(folder / layout.SETTINGS))
        with noting(self.problems, folder):
            self.study = opened(folder)
            self.versions = self.study.results.manifest.get("versions", {})
            self.finished = self.study.results.finished()
            planned = self.settings.get("runs", 0)
            if len(self.finished) < planned:
                done = f"Only {len(self.finished):,} of the {planned:,} runs are there."
                self.problems.append(f"{done} --resume finishes them.")
        self.problems = list(dict.fromkeys(self.problems))

    def gather(
        self, explored: int, detail: runs.Detail, replays: Replays, tick: Callable[[], object]
    ) -> None:
        """Read every run's result, and the first few runs in full."""
        if self.study is None:
            return
        ends = []
        for place, run in enumerate(self.finished):
            row: Data = {"run": run}
            with noting(self.problems, self.folder):
                row |= self.study.results.result(run)
            if place < explored:
                macros = self._explore(self.study, row, detail, replays)
                if macros is not None and "accuracy" in row:
                    ends.append((row, chief(macros)))
            self.rows.append(row)
            tick()
        self.solutions, self.refusal = Solutions(ends).to_list(), replays.refusal

    def _explore(
        self, study: Study, row: Data, detail: runs.Detail, replays: Replays
    ) -> list[MacroConstraint] | None:
        """Add a run's details. Returns its last grammar, if that can be read."""
        run, curve, last = row["run"], None, None
        data: Data = {"problems": []}
        with noting(data["problems"], self.folder):
            curve = study.results.curve(run)
            data["curve"] = runs.curve_data(curve, detail)
            if len(self.rows) < MOST_SKETCHES:
                kept = runs.spread(len(curve["trial"]), SKETCH_POINTS)
                row["sketch"] = [runs.rounded(curve[name][kept]) for name in ("trial", "accuracy")]
        with noting(data["problems"], self.folder):
            timeline = Timeline(study, run)
            data |= runs.grammar_data(timeline, curve, replays.of(study, run, curve), detail)
            last = list(timeline.macros(len(timeline.trials) - 1).values())
        self.problems += data["problems"]
        self.details[run] = data
        return last
