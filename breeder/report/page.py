"""Putting the report together."""

import base64
import hashlib
import json
from importlib.resources import files
from math import ceil
from pathlib import Path
from typing import Any
from uuid import uuid4

import jinja2

from breeder.analysis.inspection.overview import Overview
from breeder.analysis.inspection.solutions import Solutions
from breeder.analysis.inspection.study import Study, opened
from breeder.experiment import documents
from breeder.report.runs import Data, Detail, Explored, explore, noting
from breeder.runs import layout
from breeder.runs.folder import add_file
from breeder.runs.layout import REPORT
from breeder.runs.results import Results, reading
from breeder.runs.workers import tracked, workers
from phonology.errors import InputError
from phonology.tables import read_text, write_text

MOST_EXPLORED = 1000
MOST_REPLAYS = 50
MOST_BIRTHS = 6_000_000  # a few seconds' work, and enough for the paper's runs that pass
MOST_BIRTHS_ALONE = 30_000_000  # for the first run, so that a long one has its ancestry too
MOST_SKETCHES = 200
# The more runs, the less of each, so that the file can still be mailed.
_DETAIL = [(100, Detail(2000, 160, 8)), (300, Detail(500, 60, 5)), (0, Detail(200, 24, 3))]
_SCRIPTS = ["elements.js", "charts.js", "card.js", "explorer.js", "overview.js", "main.js"]
# The heading of each kind of folder that has no runs of its own, and what its figure shows.
_OVERVIEWS = {
    "comparison": ("Comparison", "The measures with their intervals, and the mean learning curves"),
    "replay": ("Replay", "Each condition's predictions beside the participants' accuracy"),
    "fit": ("Fit", "Predicted probabilities against observed shares"),
    "tableaux": ("Learning", "Weights and probabilities over the steps of learning"),
    "bounds": ("Convergence bounds", "The margins by which each bound held"),
}
_BATCHES, _LEAST_BATCH = 40, 5
_WORTH_WORKERS = 20  # runs; for fewer, starting the workers takes longer than it saves


def summary_of(folder: Path, problems: list[str]) -> list[str]:
    """The paragraphs of summary.txt."""
    with noting(problems, folder), reading(folder / layout.SUMMARY) as path:
        return read_text(path).strip().split("\n\n")
    return []


class Section:
    """`rows` sum up the runs by number. `explored` has all that the page can show of some."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self.problems: list[str] = []
        self.summary = summary_of(folder, self.problems)
        self.settings: dict[str, Any] = {}
        self.versions: dict[str, str] = {}
        self.rows: dict[int, Data] = {}
        self.explored: dict[int, Explored] = {}
        self.study: Study | None = None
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
            self.problems.append(f"{done} --resume finishes them.")

    def plan(self, explored: int, replayed: int | None, share: float) -> dict[int, bool]:
        """The runs to explore, and whether to replay each. `share` is ours of the usual budget."""
        runs = list(self.rows)[:explored]
        if replayed is not None:
            return {run: place < replayed for place, run in enumerate(runs)}
        chosen, births = set[int](), 0
        passed_first = sorted(runs, key=lambda run: not self.rows[run].get("success"))
        for run in passed_first[: ceil(MOST_REPLAYS * share)]:
            cost = self._births(run)
            if births + cost <= share * (MOST_BIRTHS if chosen else MOST_BIRTHS_ALONE):
                chosen.add(run)
                births += cost
        return {run: run in chosen for run in runs}

    def _births(self, run: int) -> int:
        with noting([], self.folder):
            if self.study and self.study.is_bred:
                curve = self.study.curve(run)
                return int(curve["error"] @ curve.get("population", curve["error"]))
        return 0

    def faults(self) -> list[str]:
        ours = (problem for each in self.explored.values() for problem in each.problems)
        return list(dict.fromkeys([*self.problems, *ours]))

    def solutions(self) -> list[Data]:
        return Solutions(
            (self.rows[run], each.chief)
            for run, each in self.explored.items()
            if each.chief is not None and "accuracy" in self.rows[run]
        ).to_list()

    def index(self) -> Data:
        """What the page needs before any run is unpacked."""
        shown = ("run", "accuracy", "success", "trials_to_criterion", "errors", "constraint")
        rows = {run: {key: row.get(key) for key in shown} for run, row in self.rows.items()}
        for run in list(self.explored)[:MOST_SKETCHES]:
            rows[run]["sketch"] = self.explored[run].sketch
        return {"criterion": self.settings.get("criterion"), "rows": list(rows.values())}


def write_report(
    folder: Results | str | Path,
    out: str | Path | None = None,
    *,
    runs: int = MOST_EXPLORED,
    ancestry: int | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> Path:
    """Write one HTML file on any folder of results, by default into it as report.html.

    `runs` is how many runs can be explored, and `ancestry` how many are replayed for it. By
    default that is as many as take a few seconds, those that passed first. A comparison
    shares both among its conditions.
    """
    results = Results.of(folder)
    path = results.folder / REPORT if out is None else Path(out)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the name of a report must end in .html.")
    conditions = results.condition_folders()
    places = {results.name: results.folder} if results.has_runs else conditions
    sections = {place: Section(name, place) for name, place in places.items()}
    count = max(len(sections), 1)
    replayed = None if ancestry is None else -(-ancestry // count)
    plans = {
        place: section.plan(-(-runs // count), replayed, 1 / count)
        for place, section in sections.items()
    }
    total = sum(map(len, plans.values()))
    detail = next(detail for most, detail in _DETAIL if total <= most or not most)
    size, occasion = max(total // _BATCHES, _LEAST_BATCH), uuid4()
    calls = (
        (place, dict(list(plan.items())[at : at + size]), detail, occasion)
        for place, plan in plans.items()
        for at in range(0, len(plan), size)
    )
    with workers(jobs if total >= _WORTH_WORKERS else 1) as starmap:
        done = ((place, each) for place, batch in starmap(explore, calls) for each in batch)
        for place, each in tracked(done, "report", 0, total) if progress else done:
            sections[place].explored[each.run] = each
    for section in sections.values():  # workers finish in any order
        section.explored = dict(sorted(section.explored.items()))
    overview = None if results.has_runs else _overview(Overview(results))
    page = _render(results.name, overview, list(sections.values()))
    if out is None:
        add_file(results.folder, REPORT, page)
    else:
        write_text(path, page)
    return path


def _overview(overview: Overview) -> dict[str, Any]:
    problems: list[str] = []
    folder, summary, figure = overview.results.folder, [], ""
    with noting(problems, folder):
        summary = overview.summary.split("\n\n")
    with noting(problems, folder), reading(overview.figure) as path:
        figure = base64.b64encode(path.read_bytes()).decode()
    title, caption = _OVERVIEWS[overview.results.kind]
    found = {"summary": summary, "figure": figure, "problems": problems}
    return found | {"title": title, "caption": caption}


def _render(name: str, overview: dict[str, Any] | None, sections: list[Section]) -> str:
    assets = files("breeder.report")
    script = "\n".join((assets / file).read_text("utf-8") for file in _SCRIPTS)
    study = sections[0].study if sections else None
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False, default=str)
    return environment.from_string((assets / "page.html").read_text("utf-8")).render(
        name=name,
        overview=overview,
        sections=sections,
        index=[section.index() for section in sections],
        unit=study.unit if study else "trial",
        style=(assets / "style.css").read_text("utf-8"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
