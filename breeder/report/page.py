"""Putting the report together."""

import base64
import hashlib
import json
from importlib.resources import files
from pathlib import Path
from typing import Any
from uuid import uuid4

import jinja2

from breeder.report.exploring import explore, noting
from breeder.report.runs import Detail
from breeder.report.sections import Section, summary_of
from breeder.runs.folder import add_file
from breeder.runs.layout import REPORT
from breeder.runs.results import Results, reading
from breeder.runs.workers import tracked, workers
from phonology.errors import InputError
from phonology.tables import write_text

MOST_EXPLORED = 1000
# The more runs, the less of each, so that the file can still be mailed.
_DETAIL = [(100, Detail(2000, 160, 8)), (300, Detail(500, 60, 5)), (0, Detail(200, 24, 3))]
_SCRIPTS = ["elements.js", "charts.js", "card.js", "explorer.js", "overview.js", "main.js"]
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
    """Write one HTML file on a run folder or a comparison, by default into it as report.html.

    `runs` is how many runs can be explored, and `ancestry` how many are replayed for it. By
    default that is as many as take a few seconds, those that passed first. A comparison
    shares both among its conditions.
    """
    results = Results.of(folder)
    path = results.folder / REPORT if out is None else Path(out)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the name of a report must end in .html.")
    conditions = results.condition_folders()
    places = conditions or {results.name: results.folder}
    sections = {place: Section(name, place) for name, place in places.items()}
    count = len(sections)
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
    comparison = _comparison(results.folder) if conditions else None
    page = _render(results.name, comparison, list(sections.values()))
    if out is None:
        add_file(results.folder, REPORT, page)
    else:
        write_text(path, page)
    return path


def _comparison(folder: Path) -> dict[str, Any]:
    from breeder.analysis.comparison.comparison import FIGURE  # which needs pandas

    problems: list[str] = []
    summary, figure = summary_of(folder, problems), ""
    with noting(problems, folder), reading(folder / FIGURE) as path:
        figure = base64.b64encode(path.read_bytes()).decode()
    return {"summary": summary, "figure": figure, "problems": problems}


def _render(name: str, comparison: dict[str, Any] | None, sections: list[Section]) -> str:
    assets = files("breeder.report")
    script = "\n".join((assets / file).read_text("utf-8") for file in _SCRIPTS)
    study = sections[0].study
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False, default=str)
    return environment.from_string((assets / "page.html").read_text("utf-8")).render(
        name=name,
        comparison=comparison,
        sections=sections,
        index=[section.index() for section in sections],
        unit=study.unit if study else "trial",
        style=(assets / "style.css").read_text("utf-8"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
