"""Running an experiment or a search under several conditions."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Unpack

from breeder.analysis.comparison.conditions import Cell, Design, Factors, combinations, read_design
from breeder.analysis.comparison.followed import Followed
from breeder.analysis.comparison.results import FILES, Comparison
from breeder.experiment import documents
from breeder.experiment.loading import load
from breeder.runs.folder import Folder
from breeder.runs.job import Job, Options, carry_out, check_out
from breeder.runs.on_stimuli import ExperimentJob
from phonology.errors import InputError, check_among, located
from phonology.tables import is_path

TASKS = ("run", "learn", "solve", "suggest")

_OTHER_TASKS = "To compare learn, solve or suggest instead, name it with --task."


def compare(
    experiment: Any,
    out: str | Path | None = None,
    vary: Factors | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    task: str | None = None,
    preset: str | None = None,
    follow: Mapping[str, str] | None = None,
    features: Any = None,
    columns: Mapping[str, str] | None = None,
    alphabet: str | None = None,
    spellings: Mapping[str, str] | None = None,
    language: str | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Do a task under each combination of some factors. Run n has one seed in them all.

    Parameters
    ----------
    experiment
        As in `breeder.run`, or the data of another task. A comparison file has factors of its own.
    vary
        Each factor's values, as in `{"selection": ["winnow", my_scheme]}`, or its named groups of
        settings, as in `{"growth": {"none": {}, "free": {"policy": "free"}}}`.
    task
        "run", or else "learn", "solve" or "suggest", which are compared on their held-out score,
        cost and CPU time, in five runs by default.
    follow
        Constraints by name, whose weights are to be reported.
    features, columns, alphabet, spellings, language
        How the data of "learn", "solve" or "suggest" are read, as in those functions.
    out, settings, preset, **options
        As in `breeder.run`. The folder gets a run folder for each condition.
    """
    check_out(out)
    if isinstance(experiment, str) and experiment == "lumi" and not Path(experiment).exists():
        task = task or "solve"  # the one bundled name that is no experiment
    path, design = None, Design(experiment="")
    if is_path(experiment) and (task in (None, "run") or Path(experiment).suffix == ".toml"):
        design = read_design(path := documents.find(experiment))
        experiment = design.experiment
    elif isinstance(experiment, Iterator):  # each condition reads it
        experiment = list(experiment)
    check_among(task := str(task or design.task), list(TASKS), "task")
    fixed = {**(settings or {}), **({"preset": preset} if preset else {})}
    cells = combinations(design, vary or {}, fixed, path.parent if path else Path())
    if not cells[0].levels:
        raise InputError("There is nothing to compare. Say what varies, as in --vary epsilon=0.1,1")
    features = design.features if features is None else features
    given = {"columns": columns, "alphabet": alphabet, "spellings": spellings, "language": language}
    reading: dict[str, Any] = {key: value for key, value in given.items() if value}
    if features is not None:
        reading["features"] = features
    followed, parts = {**design.follow, **(follow or {})}, {}
    for cell in cells:
        with located(f"With {cell.name}"):
            parts[cell.folder] = _job_of(task, experiment, cell, followed, reading)
    job = _ComparisonJob(path, design, cells, parts, followed)
    return Comparison(carry_out(job, out, **options))


def _job_of(
    task: str, source: Any, cell: Cell, followed: Mapping[str, str], reading: Mapping[str, Any]
) -> Job:
    if task == "run":
        if reading:
            raise InputError(f"an experiment takes its {min(reading)} as a setting. {_OTHER_TASKS}")
        try:
            experiment = load(source, cell.changes, cell.preset)
        except InputError as error:
            if is_path(source) and Path(source).suffix == ".toml":
                raise
            raise InputError(f"{error}\n{_OTHER_TASKS}") from None
        Followed(followed, experiment)  # to refuse a bad constraint before any run
        return ExperimentJob(experiment)
    from breeder.analysis.comparison.tasks import task_job  # which imports all of the search

    if followed or cell.preset:
        raise InputError(f"--follow and --preset are for experiments, and not for {task}.")
    return task_job(task, source, cell.changes, reading)


class _ComparisonJob(Job):
    kind = documents.COMPARISON
    outputs = FILES

    def __init__(
        self,
        path: Path | None,
        design: Design,
        cells: list[Cell],
        parts: dict[str, Job],
        followed: Mapping[str, str],
    ) -> None:
        first = parts[cells[0].folder]
        self.name, self.chart, self.parts = path.stem if path else first.name, first.chart, parts
        self.inputs = [path] if path else []
        self.settings = {"the list of conditions": "; ".join(each.name for each in cells)}
        listed = [{"name": c.name, "folder": c.folder, "levels": c.levels} for c in cells]
        self.details = {"description": design.description, "conditions": listed, "follow": followed}
        if meaning := getattr(first, "held_out_meaning", ""):
            self.details |= {"held_out": meaning}
        for cell in cells:
            parts[cell.folder].place = f"With {cell.name}"

    def summarise(self, folder: Folder, draft: Path) -> None:
        Comparison(folder.path).write(draft)
