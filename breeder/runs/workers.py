"""Doing many calls here, in worker processes, or on a Dask cluster, and showing the progress."""

import contextlib
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from breeder.process import SAFE, call_from, start_worker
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
    try:
        with warnings.catch_warnings():
            # joblib would advise on the calls that are dropped when the caller has to stop.
            warnings.filterwarnings("ignore", r"\d+ tasks", UserWarning, "joblib")
            with _deaf_to_ctrl_c():
                results = parallel(call(home, function, *arguments) for arguments in calls)
            yield from results
    except BrokenExecutor as error:
        raise InputError(f"A worker died. {SAFE}") from error


@contextlib.contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers that start meanwhile inherit this, so that the parent alone answers Ctrl-C."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, usual)
        yield


def tracked(runs: Iterable[T], name: str, done: int, total: int, unit: str = "run") -> Iterator[T]:
    """Pass on the runs, with a bar on a terminal and a few plain lines anywhere else.

    `done` of the `total` were finished before.
    """
    if sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(desc=name, total=total, initial=done, unit=unit, leave=False) as bar:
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
