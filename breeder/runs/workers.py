"""Doing many calls here, in worker processes, or on a Dask cluster."""

import contextlib
import logging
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

from breeder.process import tune_process
from phonology.errors import InputError

T = TypeVar("T")
Calls = Iterable[tuple[Any, ...]]
Workers = Callable[[Callable[..., T], Calls], Generator[T, None, None]]

MAX_JOBS = 1024
ORPHAN_SECONDS = 0.5
SAFE = "The finished runs are safe, and --resume finishes the rest."


@contextlib.contextmanager
def workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[Workers[Any]]:
    """Gives a function like `itertools.starmap`, whose results come in any order.

    `jobs` is as in joblib, where -1 means one for each core.
    """
    if jobs == 0 or jobs > MAX_JOBS:
        raise InputError(f"jobs cannot be {jobs}. Give 1 to {MAX_JOBS}, or -1 for one a core.")
    if scheduler is not None:
        from breeder.runs import cluster

        with cluster.connect(scheduler) as client:
            yield partial(cluster.starmap, client)
    elif jobs == 1:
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


def call_from(home: str, function: Callable[..., T], *arguments: Any) -> T:
    """A worker may have started elsewhere than in `home`, where the user's modules are."""
    sys.path.append(home)
    try:
        return function(*arguments)
    finally:
        sys.path.remove(home)


def start_worker(parent: int) -> None:
    """The parent alone speaks of compiling, and no worker outlives it."""
    tune_process()
    logging.getLogger("phonology.jit").disabled = True

    def end_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(ORPHAN_SECONDS)
        os._exit(1)

    if os.name == "posix":  # elsewhere a launcher may stand between parent and worker
        threading.Thread(target=end_when_orphaned, daemon=True).start()
