"""Putting the report together."""

import base64
import gzip
import hashlib
import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from tqdm import tqdm

from breeder.report.runs import Detail
from breeder.report.sections import Replays, Section, noting, summary_of
from breeder.results import layout
from breeder.results.folder import Results, reading
from breeder.running.destination import REPORT
from phonology.errors import InputError
from phonology.tables import write_text

MOST_EXPLORED = 1000
# The more runs, the less of each, so that the file can still be mailed.
_DETAIL = [(100, Detail(2000, 160, 8)), (300, Detail(500, 60, 5)), (0, Detail(200, 24, 3))]
_SCRIPTS = ["elements.js", "charts.js", "card.js", "explorer.js", "overview.js", "main.js"]
_ROW = ("run", "accuracy", "success", "trials_to_criterion", "errors", "constraint", "sketch")


def write_report(
    folder: Results | str | Path,
    out: str | Path | None = None,
    *,
    runs: int = MOST_EXPLORED,
    ancestry: int | None = None,
    progress: bool = False,
) -> Path:
    """Write one HTML file on a run folder or a comparison, by default into it as report.html.

    `runs` is how many runs can be explored, and `ancestry` how many are replayed for it. By
    default that is up to fifty, as far as the work of the paper's simulation goes. A comparison
    shares both among its conditions.
    """
    results = folder if isinstance(folder, Results) else Results(folder)
    path = results.folder / REPORT if out is None else Path(out)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the name of a report must end in .html.")
    comparison = _comparison(results) if results.manifest.get("kind") == "comparison" else None
    places = comparison["folders"] if comparison else {results.name: results.folder}
    sections = [Section(name, place) for name, place in places.items()]
    each = -(-runs // len(sections))
    explored = sum(min(len(section.finished), each) for section in sections)
    detail = next(detail for most, detail in _DETAIL if explored <= most or not most)
    total = sum(len(section.finished) for section in sections)
    replayed = None if ancestry is None else -(-ancestry // len(sections))
    with tqdm(desc="report", total=total, unit="run", disable=not progress, delay=1) as bar:
        for section in sections:
            section.gather(each, detail, Replays(replayed, 1 / len(sections)), bar.update)
    write_text(path, _render(results.name, comparison, sections))
    return path


def _comparison(results: Results) -> dict[str, Any]:
    from breeder.comparison.folder import FIGURE  # which needs pandas

    folder, figure = results.folder, ""
    problems: list[str] = []
    with reading(folder / layout.MANIFEST):
        listed = results.manifest["conditions"]
        folders = {each["name"]: folder / Path(each["folder"]).name for each in listed}
    summary = summary_of(folder, problems)
    with noting(problems, folder), reading(folder / FIGURE) as path:
        figure = base64.b64encode(path.read_bytes()).decode()
    return {"folders": folders, "summary": summary, "figure": figure, "problems": problems}


def _packed(data: Any) -> str:
    """Compressed, so that the page need only unpack the run that is being looked at."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _render(name: str, comparison: dict[str, Any] | None, sections: list[Section]) -> str:
    assets = files("breeder.report")
    script = "\n".join((assets / file).read_text("utf-8") for file in _SCRIPTS)
    index = [
        {
            "criterion": section.settings.get("criterion"),
            "refusal": section.refusal,
            "rows": [{key: row[key] for key in _ROW if key in row} for row in section.rows],
        }
        for section in sections
    ]
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["packed"] = _packed
    environment.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False, default=str)
    return environment.from_string((assets / "page.html").read_text("utf-8")).render(
        name=name,
        comparison=comparison,
        sections=sections,
        index=index,
        style=(assets / "style.css").read_text("utf-8"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
