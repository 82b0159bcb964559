"""Putting the report together."""

import base64
import hashlib
import json
import os
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any
from uuid import uuid4

import jinja2

from breeder.analysis.inspection.overview import Overview, has_overview
from breeder.analysis.inspection.tableau import COLUMNS
from breeder.grid import NEEDS_TIPA, Grid
from breeder.maxent.saving import MAX_LISTED_TABLEAUX
from breeder.report import summaries
from breeder.report.frames import Detail
from breeder.report.runs import explore, noting
from breeder.report.section import Section
from breeder.runs.folder import add_file
from breeder.runs.layout import REPORT
from breeder.runs.results import Results, reading
from breeder.runs.workers import tracked, workers
from breeder.wording import cell_text
from phonology.errors import InputError
from phonology.tables import write_text

MOST_EXPLORED, MOST_ROWS = 1000, 1000
# The more runs, the less of each, so that the file can still be mailed.
_DETAIL = [
    (10, Detail(points=2000, frames=160, described=8, named=200, words=20_000, harmonies=100_000)),
    (100, Detail(points=2000, frames=160, described=8, named=40, words=2000, harmonies=2000)),
    (300, Detail(points=500, frames=60, described=5, named=20, words=500, harmonies=0)),
    (0, Detail(points=200, frames=24, described=3, named=0, words=200, harmonies=0)),
]
_SCRIPTS = ["elements", "saving", "charts", "tableau", "card", "explorer", "overview", "main"]
_BATCHES, _LEAST_BATCH = 40, 5
_WORTH_WORKERS = 20  # runs; for fewer, starting the workers takes longer than it saves


def write_report(
    folder: Results | str | Path,
    out: str | Path | None = None,
    *,
    runs: int = MOST_EXPLORED,
    ancestry: int | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> Path:
    """Write one HTML file on any folder of results, and return its path.

    Parameters
    ----------
    folder : str, Path or Results
        What any command wrote.
    out : str or Path, optional
        By default report.html in the folder.
    runs : int
        How many runs can be explored. A comparison shares them among its conditions.
    ancestry : int, optional
        How many are replayed for their ancestry. By default as many as take a few seconds, those
        that passed first.
    jobs : int
        Worker processes, or -1 for one a core. The file is the same either way.
    progress : bool
        Whether to show progress on standard error.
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
        done = ((batch, run) for batch in starmap(explore, calls) for run in batch.runs)
        for batch, run in tracked(done, "report", 0, total) if progress else done:
            if run == min(batch.runs):
                sections[batch.folder].batches.append(batch)
    for section in sections.values():  # workers finish in any order
        section.batches.sort(key=lambda batch: min(batch.runs))
    overview = _overview(Overview(results)) if has_overview(results) else None
    page = _render(results.name, overview, list(sections.values()), path.parent)
    if out is None:
        add_file(results.folder, REPORT, page)
    else:
        write_text(path, page)
    return path


def _overview(overview: Overview) -> dict[str, Any]:
    problems: list[str] = []
    folder, kind = overview.results.folder, overview.kind
    found: dict[str, Any] = {"summary": [], "figure": "", "tableaux": [], "tables": []}
    with noting(problems, folder):
        found["summary"] = list(summaries.blocks(overview.summary))
    with noting(problems, folder):
        found["figure"] = kind.figure and _data_address(overview.figure)
    with noting(problems, folder):
        found["tableaux"] = [summaries.table("", grid) for grid in overview.tableaux()]
    for name, title in kind.details.items():
        if (folder / name).is_file():
            with noting(problems, folder):
                found["tables"].append(_table(name, title, overview.rows(name)))
    found["has_more_tableaux"] = len(found["tableaux"]) == MAX_LISTED_TABLEAUX
    return found | {"kind": kind, "problems": problems}


def _data_address(image: Path) -> str:
    medium = "image/svg+xml" if image.suffix == ".svg" else "image/png"
    with reading(image):
        return f"data:{medium};base64,{base64.b64encode(image.read_bytes()).decode()}"


def _table(name: str, title: str, records: list[dict[str, Any]]) -> dict[str, Any]:
    rows = [[key.replace("_", " ") for key in records[0]] if records else []]
    for row in records[:MOST_ROWS]:
        rows.append([cell_text(x, "z.4g" if _is_small(x) else "z.1f") for x in row.values()])
    grid = Grid(rows, summaries.sides_of(rows), len(records[MOST_ROWS:]))
    return {"file": name, "title": title, "grid": grid}


def _is_small(cell: object) -> bool:
    return isinstance(cell, float) and abs(cell) < 1000


def _path_from(home: Path, folder: Path) -> str:
    """The page may be mailed, so it says only how to get from where it lies to its folder."""
    with suppress(ValueError):  # they are on different drives
        return Path(os.path.relpath(folder.resolve(), home.resolve())).as_posix()
    return f"/{folder.resolve().as_posix()}"


def _blank_tableau(columns: int) -> str:
    """LaTeX with 0 in every cell of its three rows, for the page to fill in."""
    return NEEDS_TIPA + Grid([["0"] * columns] * 3, "l".ljust(columns, "r")).latex()


def _render(name: str, overview: dict[str, Any] | None, sections: list[Section], home: Path) -> str:
    assets = files("breeder.report")
    script = "\n".join((assets / f"{file}.js").read_text("utf-8") for file in _SCRIPTS)
    index = {
        "sections": [section.index(_path_from(home, section.folder)) for section in sections],
        "columns": COLUMNS,
        # Besides its constraints a tableau has words and harmony, and may have two columns more.
        "tableaux": {count: _blank_tableau(count) for count in range(2, COLUMNS + 5)},
    }
    study = sections[0].study if sections else None
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False, default=str)
    return environment.from_string((assets / "page.html").read_text("utf-8")).render(
        name=name,
        overview=overview,
        has_conditions=any(section.name != name for section in sections),
        sections=sections,
        index=index,
        unit=study.unit if study else "trial",
        style=(assets / "style.css").read_text("utf-8"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
