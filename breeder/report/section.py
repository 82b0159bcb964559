"""A folder of runs as the top of the page shows it. A comparison has one for each condition."""

from math import ceil
from pathlib import Path
from typing import Any

from breeder.analysis.inspection.overview import summary_of
from breeder.analysis.inspection.solutions import Solutions
from breeder.analysis.inspection.study import Study, opened
from breeder.experiment import documents
from breeder.report.catalogue import Data
from breeder.report.lookup import rendered
from breeder.report.runs import Batch, Explored, noting
from breeder.runs.results import Results, reading

FEWEST_REPLAYS, MOST_REPLAYS = 10, 50
MOST_BIRTHS = 6_000_000  # a few seconds' work, and enough for the paper's runs that pass
MOST_BIRTHS_ALONE = 30_000_000  # for the first run, so that a long one has its ancestry too
MOST_SKETCHES = 200


class FolderSection:
    """`rows` sum up the runs by number. `batches` have all that the page can show of some."""

    def __init__(self, name: str, folder: Path, is_summed_up: bool = False) -> None:
        """If the top of the page has summed it up, it needs no summary of its own."""
        self.name, self.folder, self.title = name, folder, ""
        self.problems: list[str] = []
        self.summary: list[list[str]] = []
        self.settings: dict[str, Any] = {}
        self.versions: dict[str, str] = {}
        self.rows: dict[int, Data] = {}
        self.batches: list[Batch] = []
        self.study: Study | None = None
        with noting(self.problems, folder):
            if not is_summed_up:
                summary = summary_of(Results(folder))
                self.title, self.summary = summary.title, list(map(rendered, summary.blocks))
        with noting(self.problems, folder):
            self._read(opened(folder))

    def _read(self, study: Study) -> None:
        self.study, results = study, study.results
        self.versions = results.manifest.get("versions", {})
        name = study.settings_file
        with noting(self.problems, self.folder), reading(self.folder / name) as path:
            self.settings = documents.flattened(documents.read_document(path))
        for run in results.finished():
            self.rows[run] = {"run": run}
            with noting(self.problems, self.folder):
                self.rows[run] |= results.result(run)
        planned = self.settings.get("runs")
        if isinstance(planned, int) and len(self.rows) < planned:
            done = f"Only {len(self.rows):,} of the {planned:,} runs are there."
            self.problems.append(f"{done} Repeat their command with --resume to finish them.")

    def plan(self, explored: int, replayed: int | None, share: float) -> dict[int, bool]:
        """The runs to explore, and whether to replay each. `share` is ours of the usual budget."""
        runs = list(self.rows)[:explored]
        if replayed is not None:
            return {run: place < replayed for place, run in enumerate(runs)}
        chosen, births = set[int](), 0
        # A run that never learns breeds on every other trial, so it is the slowest to replay.
        passed = [run for run in runs if self.rows[run].get("success")]
        others = [run for run in runs if run not in passed][: max(FEWEST_REPLAYS - len(passed), 0)]
        for run in [*passed, *others][: ceil(MOST_REPLAYS * share)]:
            cost = self._births(run)
            if births + cost <= share * (MOST_BIRTHS if chosen else MOST_BIRTHS_ALONE):
                chosen.add(run)
                births += cost
        return {run: run in chosen for run in runs}

    def _births(self, run: int) -> int:
        """About how many there were: a generation for each error."""
        return int(self.rows[run].get("errors", 0) * self.settings.get("population", 0))

    @property
    def explored(self) -> dict[int, Explored]:
        return {run: each for batch in self.batches for run, each in batch.runs.items()}

    def faults(self) -> list[str]:
        ours = (problem for each in self.explored.values() for problem in each.problems)
        return list(dict.fromkeys([*self.problems, *ours]))

    def solutions(self) -> list[Data]:
        return Solutions(
            (self.rows[run], each.ending)
            for run, each in self.explored.items()
            if each.ending is not None and "accuracy" in self.rows[run]
        ).to_list()

    def index(self, path: str) -> Data:
        """What the page needs before any run is unpacked. `path` leads from the page to here."""
        shown = ("run", "accuracy", "success", "trials_to_criterion", "errors", "solution")
        rows = {run: {key: row.get(key) for key in shown} for run, row in self.rows.items()}
        for number, batch in enumerate(self.batches):
            for run in batch.runs:
                rows[run]["batch"] = number
        for place, (run, explored) in enumerate(self.explored.items()):
            if explored.ending:
                rows[run]["solution"] = explored.ending.name
            if place < MOST_SKETCHES:
                rows[run]["sketch"] = explored.sketch
        head = {"name": self.name, "folder": path, "criterion": self.settings.get("criterion")}
        # The page opens on the run that a search chose, or else on the first that passed.
        usual = min(
            self.explored or self.rows,
            key=lambda run: (self.rows[run].get("cost", 0), not self.rows[run].get("success")),
            default=None,
        )
        return head | {"usual": usual, "rows": list(rows.values())}
