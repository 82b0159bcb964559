"""Doing many calls here, in worker processes, or on a Dask cluster, and showing the progress."""

import contextlib
import itertools
import multiprocessing
import os
import sys
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

from breeder.process import SAFE, deaf_to_ctrl_c, start_worker
from breeder.runs.parcels import Parcel
from phonology.errors import InputError

T = TypeVar("T")
Calls = Iterable[tuple[Any, ...]]
Workers = Callable[[Callable[..., Any], Calls], Generator[Any, None, None]]

MAX_JOBS = 1024
LINE_SECONDS = 30
ENDING_SECONDS = 0.05  # for the threads of the last pool to end

_inherited: list[Callable[[], Any]] = []  # in a forked worker, all the calls


@contextlib.contextmanager
def workers(jobs: int = 1, scheduler: Any = None, most: int = MAX_JOBS) -> Iterator[Workers]:
    """Gives a function like `itertools.starmap`, whose results come in any order.

    `jobs` is as in joblib, where -1 means one for each core. There will be at `most` so many calls.
    """
    if not isinstance(jobs, Integral) or jobs == 0 or jobs > MAX_JOBS:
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
        if _can_fork():
            yield from _in_forks(jobs, function, list(calls))
        else:
            yield from _in_new_processes(jobs, function, calls)
    except BrokenExecutor as error:
        raise InputError(f"A worker died. {SAFE}") from error


def _can_fork() -> bool:
    """It is safe on Linux, in a process with one thread: another might be holding a lock."""
    if sys.platform != "linux" or multiprocessing.current_process().daemon:
        return False
    deadline = time.monotonic() + ENDING_SECONDS
    while len(list(Path("/proc/self/task").glob("*"))) != 1:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.001)
    return True


def _in_forks(jobs: int, function: Callable[..., T], calls: list[Any]) -> Iterator[T]:
    """Copies of this process begin with its kernels loaded, which saves seconds in each."""
    import joblib
    from joblib.externals.loky import ProcessPoolExecutor

    count = min(joblib.effective_n_jobs(jobs), len(calls) or 1)
    start = os.getpid(), [partial(function, *arguments) for arguments in calls]
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(count, context=context, initializer=_inherit, initargs=start)
    futures = (pool.submit(_call_inherited, at) for at in range(len(calls)))
    try:
        with deaf_to_ctrl_c():
            pending = set(itertools.islice(futures, 2 * count))  # few, so that memory stays flat
        while pending:
            done, pending = wait(pending, return_when=FIRST_COMPLETED)
            pending.update(itertools.islice(futures, len(done)))
            yield from (future.result() for future in done)
    finally:
        pool.shutdown(kill_workers=True)


def _inherit(parent: int, calls: list[Callable[[], Any]]) -> None:
    start_worker(parent)
    _inherited[:] = calls


def _call_inherited(at: int) -> Any:
    return _inherited[at]()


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
    with warnings.catch_warnings():
        # joblib would advise on the calls that are dropped when the caller has to stop.
        warnings.filterwarnings("ignore", r"\d+ tasks", UserWarning, "joblib")
        with deaf_to_ctrl_c():
            results = parallel(joblib.delayed(Parcel(function, arguments))() for arguments in calls)
        yield from results


def tracked(steps: Iterable[T], name: str, done: int, total: int, unit: str = "run") -> Iterator[T]:
    """Pass on the steps, with a bar on a terminal and a few plain lines anywhere else.

    `done` of the `total` were finished before.
    """
    if sys.stderr.isatty():
        from tqdm import tqdm

        class Bar(tqdm):
            monitor_interval = 0  # or it would start a thread, which rules out forking

        with Bar(desc=name, total=total, initial=done, unit=unit, leave=False, miniters=1) as bar:
            for step in steps:
                yield step
                bar.update()
        return
    due = time.monotonic() + LINE_SECONDS
    for count, step in enumerate(steps, done + 1):
        yield step
        if count == total or time.monotonic() >= due:
            print(f"{name}: {count} of {total} {unit}s", file=sys.stderr, flush=True)
            due = time.monotonic() + LINE_SECONDS
