"""Running a comparison's conditions into one folder."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from breeder.analysis.comparison.conditions import KIND, Condition, Factors, cross, read_design
from breeder.analysis.comparison.folder import CURVES, FIGURE, TABLE, Comparison
from breeder.analysis.comparison.following import Followed
from breeder.experiment import documents
from breeder.runs import folders, layout
from breeder.runs.batch import check_intent, fill, ready, rehearse
from breeder.runs.destination import REPORT, Destination, check_resumable
from breeder.runs.simulation import CHECKPOINT_SECONDS
from phonology.errors import InputError, located
from phonology.tables import write_bytes


def compare(
    experiment: str | Path,
    out: str | Path,
    vary: Factors | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    follow: Mapping[str, str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
) -> Comparison:
    """Run an experiment under each combination of some factors, and save it all in `out`.

    `vary` gives each factor a list of values, as in `{"selection": ["winnow", "best"]}`, or
    named groups of settings, as in `{"growth": {"none": {}, "free": {"policy": "free"}}}`.
    `follow` names constraints whose weights are to be reported. The rest is as in `breeder.run`.
    Run n has the same seed in every condition.
    """
    check_intent(resume, overwrite)
    path = documents.find(experiment)
    design = read_design(path)
    fixed = {**(settings or {}), **({"preset": preset} if preset else {})}
    conditions = cross(path, vary or {}, fixed)
    followed = {**design.follow, **(follow or {})}
    for condition in conditions:
        _check(condition, followed)
    manifest = _manifest(path.stem, design.description, conditions, followed)
    parts = [Destination(each.experiment, Path(out, each.folder)) for each in conditions]
    with ready(parts, jobs, scheduler) as team, contextlib.ExitStack() as locks:
        folder = locks.enter_context(folders.held(out))
        if resume and (folder / layout.MANIFEST).exists():
            _check_same(folder, manifest, parts)
        else:
            _begin(folder, parts, overwrite, path)
        write_bytes(folder / layout.MANIFEST, layout.as_json(manifest))
        for part in parts:
            part.folder.mkdir(exist_ok=True)
            (part.folder / folders.MARKER).touch()
            locks.enter_context(folders.held(part.folder))
            if not part.is_begun:
                part.begin()
        fill(parts, team, path.stem if progress else None, checkpoint_seconds)
        for part in parts:
            part.finish()
        comparison = Comparison(folder)
        comparison.save()
    return comparison


def _check(condition: Condition, followed: Mapping[str, str]) -> None:
    with located(f"With {condition.name}"):
        Followed(followed, condition.experiment)
        rehearse(condition.experiment)


def _manifest(
    name: str, description: str, conditions: list[Condition], followed: dict[str, str]
) -> dict[str, Any]:
    listed = [{"name": c.name, "folder": c.folder, "levels": c.levels} for c in conditions]
    common = layout.manifest(KIND, name, conditions[0].experiment.chart)
    return {**common, "description": description, "conditions": listed, "follow": followed}


def _begin(folder: Path, parts: list[Destination], overwrite: bool, source: Path) -> None:
    names = [layout.MANIFEST, TABLE, CURVES, FIGURE, layout.SUMMARY, REPORT]
    for part in parts:
        inner = (*part.names, folders.DRAFTS, folders.MARKER, folders.LOCK)
        names += [f"{part.folder.name}/{name}" for name in inner]
    inputs = {source, *(path for part in parts for path in part.inputs)}
    folders.check_free(folder, overwrite, names, inputs)
    folders.clear(folder, names)


def _check_same(folder: Path, manifest: dict[str, Any], parts: list[Destination]) -> None:
    check_resumable(folder, KIND)
    then = list(Comparison(folder).levels)
    now = [condition["name"] for condition in manifest["conditions"]]
    if then != now:
        raise InputError(
            f"{folder} cannot be resumed with other conditions than {'; '.join(then)}."
        )
    for part in parts:
        if part.is_begun:
            part.check_same()
    folders.remove(folder, ())
