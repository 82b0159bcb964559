"""All the runs of an experiment, or of several, into run folders."""

import contextlib
import copy
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from breeder.experiment.loading import Experiment, load
from breeder.runs import folders, layout
from breeder.runs.destination import Destination
from breeder.runs.progress import tracked
from breeder.runs.results import Results
from breeder.runs.simulation import CHECKPOINT_SECONDS, simulate
from breeder.runs.workers import SAFE, Workers, workers
from phonology.errors import InputError

REHEARSED_TRIALS = 8


def run(
    experiment: str | Path | Experiment,
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
) -> Results:
    """Run an experiment and save it in the folder `out`.

    `settings` override the experiment's, as in `{"runs": 10, "mutation.gain": 0.2}`. `scheduler`
    is the address of a Dask scheduler. The files are the same wherever the runs are made, and
    whether or not they were interrupted and resumed.
    """
    check_intent(resume, overwrite)
    destination = Destination(load(experiment, settings, preset), Path(out))
    rehearse(destination.experiment)
    with ready([destination], jobs, scheduler) as team, folders.held(out) as folder:
        if resume and destination.is_begun:
            destination.check_same()
        else:
            # It may have been stopped while it was writing down what to run.
            found = {path.name for path in folders.results_in(folder)}
            unbegun = resume and found <= destination.definition.keys()
            folders.check_free(folder, overwrite or unbegun, destination.names, destination.inputs)
            destination.begin()
        name = destination.experiment.name if progress else None
        fill([destination], team, name, checkpoint_seconds)
        return destination.finish()


def check_intent(resume: bool, overwrite: bool) -> None:
    if resume and overwrite:
        raise InputError("A folder can be resumed or overwritten, but not both.")


def rehearse(experiment: Experiment) -> None:
    """Take a few trials of each phase, to find any fault before a folder is touched.

    This also compiles the kernels, so that workers need not each do it.
    """
    experiment.trials(0)
    short = copy.copy(experiment)
    short.stages = [s._replace(trials=min(s.trials, REHEARSED_TRIALS)) for s in experiment.stages]
    simulate(short, 1)


@contextlib.contextmanager
def ready(
    destinations: Sequence[Destination], jobs: int, scheduler: str | None
) -> Iterator[Workers[Any]]:
    """Workers that can make these runs. Those of a cluster may lack a module that we have."""
    with workers(jobs, scheduler) as team:
        if scheduler is not None:
            list(team(rehearse, ((each.experiment,) for each in destinations)))
        yield team


def fill(
    destinations: Sequence[Destination],
    team: Workers[tuple[int, int, layout.Files]],
    label: str | None,
    checkpoint_seconds: float,
) -> None:
    """Make the runs that some folders lack. With a `label`, show the progress."""
    total = sum(len(destination.numbers) for destination in destinations)
    done = total - sum(1 for destination in destinations for _ in destination.missing())
    calls = (
        (place, destination.experiment, number, destination.checkpoint(number), checkpoint_seconds)
        for place, destination in enumerate(destinations)
        for number in destination.missing()
    )
    with contextlib.closing(team(_simulate_for, calls)) as finished:
        for place, number, files in tracked(finished, label, done, total) if label else finished:
            try:
                destinations[place].save(number, files)
            except OSError as error:
                problem = f"run {number} cannot be saved. {error.strerror}"
                raise InputError(f"{destinations[place].folder}: {problem}. {SAFE}") from error


def _simulate_for(place: int, *arguments: Any) -> tuple[int, int, layout.Files]:
    return place, *simulate(*arguments)
