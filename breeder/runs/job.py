"""Work that fills a result folder, and the one way in which it is carried out."""

import contextlib
import importlib
import json
import time
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypedDict

import msgspec

from breeder.experiment.user_modules import as_recorded
from breeder.process import SAFE
from breeder.runs import layout, record
from breeder.runs.folder import Folder, claim
from breeder.runs.layout import MANIFEST, Files
from breeder.runs.results import Results
from breeder.runs.scratch import Scratch
from breeder.runs.workers import Workers, tracked, workers
from phonology.errors import InputError, located
from phonology.features.chart import Chart
from phonology.features.ipa import IPA

CHECKPOINT_SECONDS = 20.0


class Checkpoint:
    """Where a long run may save itself, and when."""

    def __init__(self, path: Path, seconds: float) -> None:
        self.path, self._seconds = path, seconds
        self._due: float | None = None

    def is_due(self) -> bool:
        """True once an interval. The first begins at the first call, wherever the run is made."""
        now = time.monotonic()
        self._due = now + self._seconds if self._due is None else self._due
        if is_due := now >= self._due:
            self._due = now + self._seconds
        return is_due


class Job:
    """Some runs, each of which depends on its number alone, and a summary of them.

    A job is sent to the workers, so it must pickle. To be resumed, a folder must have been begun
    with the same `settings`, `sources`, `definition` and `chart`.
    """

    kind: str
    name: str
    chart: Chart = IPA
    place = ""  # begins its messages, if it is a part of another job
    runs = 0
    progress = False  # whether a run may show its own, being the only one
    is_timed = False  # only in a comparison, since the files of a timed run do not repeat
    keeps_runs = True  # if not, their files are only there until the summary is
    settings: Mapping[str, Any] = MappingProxyType({})  # with dotted keys
    sources: Mapping[str, str] = MappingProxyType({})  # digests of inputs that it does not copy
    definition: Mapping[str, bytes] = MappingProxyType({})  # files that say what is run
    details: Mapping[str, Any] = MappingProxyType({})  # more for the manifest
    parts: Mapping[str, "Job"] = MappingProxyType({})  # with a result folder each, by its name
    inputs: Sequence[Path] = ()  # the files and folders that it reads
    outputs: Sequence[str] = ()  # the files that `summarise` writes

    def rehearse(self) -> None:
        """Do a little of the work, to find faults early and to compile once for all workers."""

    def run(self, number: int, checkpoint: Checkpoint) -> Files:
        """The files of one run, which are numbered from 1."""
        raise NotImplementedError

    def extend(self, folder: Folder) -> bool:
        """Raise `runs`, if those in `folder` leave the answer in doubt. Returns whether it did."""
        return False

    def summarise(self, folder: Folder, draft: Path) -> None:
        """Write the `outputs` into `draft`, from the runs in `folder`."""
        raise NotImplementedError

    def run_name(self, number: int) -> str:
        """Where a run's files are in the folder."""
        return layout.run_name(number, layout.RUNS if self.keeps_runs else layout.CHECKPOINTS)


class Options(TypedDict, total=False):
    """The keywords of `carry_out`, which every function that writes a folder passes on."""

    jobs: int
    scheduler: Any  # an address, or a Dask client
    resume: bool
    overwrite: bool
    progress: bool
    checkpoint_seconds: float


def carry_out(
    job: Job,
    out: str | Path | None = None,
    *,
    jobs: int = 1,
    scheduler: Any = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
) -> Results:
    """Fill the folder `out`. Its files are the same whatever the workers or the interruptions."""
    check_out(out)
    if out is None:
        if resume:
            raise InputError("There is nothing to resume without a folder. Give one as out.")
        scratch = Scratch()  # which the results then keep alive
        out = scratch.path
    job.progress = progress and job.runs == 1
    inputs = [path for each in (job, *job.parts.values()) for path in each.inputs]
    with claim(out, _names(job), inputs, resume=resume, overwrite=overwrite) as top:
        _begin(job, top)
        placed = [(part, top.part(name)) for name, part in job.parts.items()]
        for part, folder in placed:
            _begin(part, folder)
        placed.append((job, top))
        missing = [_missing(*each) for each in placed]
        for (each, _), numbers in zip(placed, missing, strict=True):
            if numbers:
                with _in_place(each):
                    each.rehearse()
        while True:
            total, left = sum(each.runs for each, _ in placed), sum(map(len, missing))
            with workers(jobs, scheduler, most=left) as team:
                saved = _make_runs(placed, missing, team, checkpoint_seconds)
                unit, shown = "run" if job.keeps_runs else "part", progress and total > 1
                steps = tracked(saved, job.name, total - left, total, unit) if shown else saved
                with contextlib.closing(saved), ThreadPoolExecutor(1) as meanwhile:
                    for step, _ in enumerate(steps):
                        if step == 0 and jobs != 1 and layout.FIGURE in job.outputs:
                            # Import matplotlib while the workers are busy.
                            meanwhile.submit(importlib.import_module, "breeder.figures")
            if not job.extend(top):
                break
            missing = [_missing(*each) for each in placed]
        for each, folder in placed:
            if each.keeps_runs or not all(map(folder.is_whole, each.outputs)):
                with folder.writing(leaves_edits=True) as draft:
                    each.summarise(folder, draft)
    return Results(out)


def check_out(out: object) -> None:
    """Catch `run(name, settings)`, where the settings stand in the place of `out`."""
    if not isinstance(out, str | PathLike | None):
        raise InputError(f"out is a folder, not {out!r}. Name the argument, as in settings=...")


def digests_of(paths: Mapping[str, Path | None]) -> dict[str, str]:
    """For `Job.sources`. The keys say what each file is, as in "the tableaux"."""
    return {
        label: record.digest(path.read_bytes())
        for label, path in paths.items()
        if path and path.is_file()
    }


def _names(job: Job) -> Iterator[str]:
    yield from (MANIFEST, *job.definition, *job.outputs)
    if job.runs:
        yield f"{job.run_name(1)}/{layout.RESULT}"
    for home, part in job.parts.items():
        yield from (f"{home}/{name}" for name in _names(part))


def _begin(job: Job, folder: Folder) -> None:
    """Say in the folder what is to be run or, if it says so already, check that it is the same."""
    settings = json.loads(msgspec.json.encode(dict(job.settings)))
    manifest = layout.manifest(job.kind, job.name, job.chart)
    manifest |= {"settings": settings, "sources": dict(job.sources), **job.details}
    if folder.digests.get(MANIFEST) not in (None, record.digest(layout.as_json(manifest))):
        begun = Results(folder.path).manifest
        for difference in _differences(begun, json.loads(layout.as_json(manifest))):
            raise InputError(f"{folder.destination} cannot be resumed {difference}.")
        manifest = begun | dict(job.details)
    for name, content in job.definition.items():
        what = Path(name).stem
        if folder.digests.get(name) not in (None, record.digest(content)):
            raise InputError(f"{folder.destination} cannot be resumed with other {what}.")
    files = {**job.definition, MANIFEST: layout.as_json(manifest)}
    if not all(
        folder.is_whole(name) and folder.digests[name] == record.digest(content)
        for name, content in files.items()
    ):
        folder.write(files)


def _differences(then: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    if then["kind"] != now["kind"]:
        yield f"as the kind {now['kind']!r}: its results are of the kind {then['kind']!r}"
    if then["format"] != now["format"]:
        yield "by this version: an earlier version began it"
    begun, ours = (each["versions"][layout.PACKAGE] for each in (then, now))
    if begun != ours:
        yield f"by version {ours}: {begun} began it"
    old, new = then["settings"], now["settings"]
    for key in old | new:
        if old.get(key) != new.get(key):
            yield f"with other settings: {key} was {old.get(key)!r}, and is now {new.get(key)!r}"
    for label in then["sources"] | now["sources"]:
        if then["sources"].get(label) != now["sources"].get(label):
            yield f"after a change to {label}"
    if then["chart"] != now["chart"]:
        yield "with other features"


def _missing(job: Job, folder: Folder) -> list[int]:
    """The runs that are not there as they were written."""
    if not job.keeps_runs and all(map(folder.is_whole, job.outputs)):
        return []
    files = defaultdict(list)
    for name in folder.digests:
        files[name.rpartition("/")[0]].append(name)
    return [
        number
        for number in range(1, job.runs + 1)
        if not all(map(folder.is_whole, files.get(job.run_name(number), [""])))
    ]


def _make_runs(
    placed: list[tuple[Job, Folder]], missing: Iterable[list[int]], team: Workers, seconds: float
) -> Generator[None, None, None]:
    """Save each run as it comes back, and yield."""
    checkpoints: dict[tuple[int, int], str] = {}
    for place, ((job, folder), numbers) in enumerate(zip(placed, missing, strict=True)):
        # A worker that is left over from other settings must not leave a checkpoint for ours.
        digests = [*job.sources.values(), *map(record.digest, job.definition.values())]
        stamp = record.digest("".join(digests).encode())[:12]
        own = {(place, n): f"{layout.CHECKPOINTS}/{n}-{stamp}.npz" for n in numbers}
        folder.reserve(own.values())
        checkpoints |= own
    if placed[0][0].is_timed:  # Conditions alternate, so that a busy machine slows all alike.
        checkpoints = {key: checkpoints[key] for key in sorted(checkpoints, key=lambda key: key[1])}
    jobs, folders = zip(*placed, strict=True)
    calls = (
        (place, jobs[place], number, Checkpoint((folders[place].path / name).absolute(), seconds))
        for (place, number), name in checkpoints.items()
    )
    with contextlib.closing(team(_run, calls)) as finished:
        for place, number, files in finished:
            job, folder = placed[place]
            try:
                folder.write({f"{job.run_name(number)}/{n}": each for n, each in files.items()})
            except OSError as error:
                problem = f"run {number} cannot be saved. {error.strerror}"
                raise InputError(f"{folder.destination}: {problem}. {SAFE}") from error
            (folder.path / checkpoints[place, number]).unlink(missing_ok=True)
            yield


def _in_place(job: Job) -> contextlib.AbstractContextManager[None]:
    return located(job.place) if job.place else contextlib.nullcontext()


def _run(place: int, job: Job, number: int, checkpoint: Checkpoint) -> tuple[int, int, Files]:
    with as_recorded(job.sources.values()), _in_place(job):
        return place, number, job.run(number, checkpoint)
