"""Putting the report together."""

import base64
import hashlib
import json
import os
import warnings
from contextlib import suppress
from importlib.resources import files
from math import ceil, inf
from pathlib import Path
from typing import Any
from uuid import uuid4

import jinja2

from breeder.analysis.inspection.columns import BRED_COLUMNS
from breeder.analysis.inspection.overview import has_overview
from breeder.analysis.inspection.unsaved import Unsaved, is_unsaved
from breeder.document.html import style
from breeder.document.latex import NEEDS
from breeder.document.tableau import WIDEST_NAMES
from breeder.experiment.wordlists import WordList
from breeder.report.frames import Detail
from breeder.report.runs import explore
from breeder.report.section import FolderSection
from breeder.report.top import Top
from breeder.runs.folder import add_file, writing_file
from breeder.runs.layout import REPORT
from breeder.runs.results import Results, Saved
from breeder.runs.workers import tracked, workers
from phonology.errors import InputError, located
from phonology.latex import fitted
from phonology.tables import TableSource, write_text

MOST_EXPLORED, MOST_ADDED = 1000, 10_000
# The more runs, the less of each, so that the file can still be mailed.
_DETAIL = {  # by the most runs, with the fields in order
    10: Detail(2000, 160, 8, 30, 30, 200, 20_000, 100_000, 100_000, 2000),
    100: Detail(2000, 160, 8, 1, 0, 40, 2000, 2000, 2000, 200),
    300: Detail(500, 60, 5, 1, 0, 20, 500, 0, 500, 0),
    inf: Detail(200, 24, 3, 1, 0, 0, 200, 0, 200, 0),
}
_SCRIPTS = "elements saving charts tableau lookup tables card explorer overview main"
_BATCHES, _LEAST_BATCH = 40, 5
_WORTH_WORKERS = 20  # runs; for fewer, starting the workers takes longer than it saves


class ReportWarning(RuntimeWarning):
    """Something that a report should show is missing from it."""


def write_report(
    folder: Saved,
    out: str | Path | None = None,
    *,
    words: TableSource = (),
    runs: int = MOST_EXPLORED,
    ancestry: int | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> Path:
    """Write one HTML file on any folder of results, and return its path.

    Parameters
    ----------
    folder
        As in `inspect`.
    out : str or Path, optional
        By default report.html in the folder, or NAME.html for a result that was not saved. Only a
        report that nobody has edited is ever replaced.
    words : file, data frame or list
        Invented words, or inputs, to add to those that can be looked up.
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
    source = Unsaved(folder) if is_unsaved(folder) else Results.of(folder)

    def page(home: Path) -> str:
        if isinstance(source, Unsaved):
            return _of_unsaved(source, words)
        return _of_folder(source, home, words, runs, ancestry, jobs, progress)

    if out is None and isinstance(source, Results) and source.is_saved:
        add_file(source.folder, REPORT, page(source.folder))
        return source.folder / REPORT
    if (path := Path(out or f"{source.name}.html")).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the name of a report must end in .html.")
    with writing_file(path, []):
        write_text(path, page(path.parent))
    return path


def _of_folder(
    results: Results,
    home: Path,
    words: TableSource,
    runs: int,
    ancestry: int | None,
    jobs: int,
    progress: bool,
) -> str:
    """`home` is where the page will lie."""
    if results.has_runs:
        sections = {
            results.folder: FolderSection(results.name, results.folder, has_overview(results))
        }
    else:
        conditions = results.condition_folders().items()
        sections = {
            each: FolderSection(name, each) for name, each in conditions if _may_have_runs(each)
        }
    added = _added(words, results.name, list(sections.values()))
    count = max(len(sections), 1)
    replayed = None if ancestry is None else ceil(ancestry / count)
    plans = {
        place: section.plan(ceil(runs / count), replayed, 1 / count)
        for place, section in sections.items()
    }
    total = sum(map(len, plans.values()))
    detail = next(detail for most, detail in _DETAIL.items() if total <= most)
    size, report_id = max(total // _BATCHES, _LEAST_BATCH), uuid4()
    calls = (
        (place, dict(list(plan.items())[at : at + size]), detail, added, report_id)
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
    top = Top.of(results, added) if has_overview(results) else None
    faults = [*(top.problems if top else ()), *(f for s in sections.values() for f in s.faults())]
    if faults:
        more = f" The page lists {len(faults) - 1:,} more." if faults[1:] else ""
        warnings.warn(f"The report is incomplete. {faults[0]}{more}", ReportWarning, 4)
    place = _path_from(home, results.folder) if results.is_saved else ""
    return _render(results.name, place, top, list(sections.values()), len(added))


def _may_have_runs(condition: Path) -> bool:
    """One that cannot be opened keeps its section, to say so."""
    with suppress(InputError):
        return Results(condition).has_runs
    return True


def _of_unsaved(result: Unsaved, words: TableSource) -> str:
    if _is_given(words):
        raise InputError(f"Words cannot be added to the report of a {result.name}. Use `why`.")
    top = Top(Path())
    top.add_document(result.document())
    if fit := result.fit():
        top.add_fit(fit)
    return _render(result.name, "", top, [], 0)


def _is_given(words: TableSource) -> bool:
    return not isinstance(words, tuple | list) or len(words) > 0


def _added(source: TableSource, name: str, sections: list[FolderSection]) -> list[str]:
    """Some words, if every section's chart can read them."""
    if not _is_given(source):
        return []
    if not sections:
        raise InputError(f"{name} has no trees, so it can judge no new words.")
    listed = WordList(source)
    if len(listed.texts) > MOST_ADDED:
        raise InputError(f"{listed.table.path}: a report can add at most {MOST_ADDED:,} words.")
    for study in filter(None, (section.study for section in sections)):
        for place, text in listed.places():
            with located(f"{listed.table.path}, {place}"):
                study.results.word(text)
    return listed.texts


def _path_from(home: Path, folder: Path) -> str:
    """The page may be mailed, so it says only how to get from where it lies to its folder."""
    with suppress(ValueError):  # they are on different drives
        return Path(os.path.relpath(folder.resolve(), home.resolve())).as_posix()
    return f"/{folder.resolve().as_posix()}"


def _render(
    name: str, place: str, top: Top | None, sections: list[FolderSection], added: int
) -> str:
    """`place` leads from the page to the folder. It is empty for a result that was not saved."""
    assets = files("breeder.report")
    script = "\n".join((assets / f"{file}.js").read_text("utf-8") for file in _SCRIPTS.split())
    has_conditions = any(section.name != name for section in sections)
    index: dict[str, Any] = {
        "folder": place,
        "sections": [
            each.index(f"{place}/{each.folder.name}" if place and has_conditions else place)
            for each in sections
        ],
        "columns": BRED_COLUMNS,
        "widestNames": WIDEST_NAMES,
        "latex": (NEEDS + fitted("@@")).split("@@"),
    }
    study = sections[0].study if sections else None
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False, default=str)
    return environment.from_string((assets / "page.html").read_text("utf-8")).render(
        name=name,
        top=top,
        added=added,
        has_conditions=has_conditions,
        sections=sections,
        index=index,
        unit=study.unit if study else "trial",
        style=(assets / "style.css").read_text("utf-8") + style(),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
