"""Doing many calls here, in worker processes, or on a Dask cluster, and showing the progress."""

import contextlib
import os
import sys
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from breeder.process import SAFE, call_from, deaf_to_ctrl_c, start_worker
from breeder.runs import forks
from phonology.errors import InputError

T = TypeVar("T")
Calls = Iterable[tuple[Any, ...]]
Workers = Callable[[Callable[..., Any], Calls], Generator[Any, None, None]]

MAX_JOBS = 1024
LINE_SECONDS = 30


@contextlib.contextmanager
def workers(jobs: int = 1, scheduler: str | None = None, most: int = MAX_JOBS) -> Iterator[Workers]:
    """Gives a function like `itertools.starmap`, whose results come in any order.

    `jobs` is as in joblib, where -1 means one for each core. There will be at `most` so many calls.
    """
    if jobs == 0 or jobs > MAX_JOBS:
        raise InputError(f"jobs cannot be {jobs}. Give 1 to {MAX_JOBS}, or -1 for one a core.")
    if scheduler is not None:
        from breeder.runs import cluster

        with cluster.connect(scheduler) as client:
            yield partial(cluster.starmap, client)
    elif jobs == 1 or most <= 1:
        yield lambda function, calls: (function(*arguments) for arguments in calls)
    else:
        yield partial(_in_processes, jobs)


def _in_processes(jobs: int, function: Callable[..., T], calls: Calls) -> Generator[T, None, None]:
    try:
        if forks.can_fork():
            yield from forks.starmap(_count(jobs), function, list(calls))
        else:
            yield from _in_new_processes(jobs, function, calls)
    except BrokenExecutor as error:
        raise InputError(f"A worker died. {SAFE}") from error


def _count(jobs: int) -> int:
    if jobs > 0:
        return jobs
    import joblib

    return int(joblib.effective_n_jobs(jobs))


def _in_new_processes(jobs: int, function: Callable[..., T], calls: Calls) -> Iterator[T]:
    import joblib

    parallel = joblib.Parallel(
        jobs,
        backend="loky",
        return_as="generator_unordered",
        max_nbytes=None,
        initializer=start_worker,
        initargs=(os.getpid(),),
    )
    call, home = joblib.delayed(call_from), str(Path.cwd())
    with warnings.catch_warnings():
        # joblib would advise on the calls that are dropped when the caller has to stop.
        warnings.filterwarnings("ignore", r"\d+ tasks", UserWarning, "joblib")
        with deaf_to_ctrl_c():
            results = parallel(call(home, function, *arguments) for arguments in calls)
        yield from results


def tracked(runs: Iterable[T], name: str, done: int, total: int, unit: str = "run") -> Iterator[T]:
    """Pass on the runs, with a bar on a terminal and a few plain lines anywhere else.

    `done` of the `total` were finished before.
    """
    if sys.stderr.isatty():
        from tqdm import tqdm

        class Bar(tqdm):
            monitor_interval = 0  # or it would start a thread, which rules out forking

        with Bar(desc=name, total=total, initial=done, unit=unit, leave=False, miniters=1) as bar:
            for run in runs:
                yield run
                bar.update()
        return
    due = time.monotonic() + LINE_SECONDS
    for count, run in enumerate(runs, done + 1):
        yield run
        if count == total or time.monotonic() >= due:
            print(f"{name}: {count} of {total} {unit}s", file=sys.stderr, flush=True)
            due = time.monotonic() + LINE_SECONDS
