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
from concurrent.futures import BrokenExecutor, CancelledError
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from phonology.errors import InputError

T = TypeVar("T")
Calls = Iterable[tuple[Any, ...]]
Workers = Callable[[Callable[..., T], Calls], Generator[T, None, None]]

MAX_JOBS = 1024
ORPHAN_SECONDS = 0.5
SAFE = "The finished runs are safe, and --resume finishes the rest."

_ONE_AT_A_TIME = threading.Lock()


@contextlib.contextmanager
def workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[Workers[Any]]:
    """Gives a function like `itertools.starmap`, whose results come in any order.

    `jobs` is as in joblib, where -1 means one for each core.
    """
    if jobs == 0 or jobs > MAX_JOBS:
        raise InputError(f"jobs cannot be {jobs}. Give 1 to {MAX_JOBS}, or -1 for one a core.")
    if scheduler is not None:
        import joblib

        with _cluster(scheduler) as losses, joblib.parallel_config(backend="dask"):
            yield partial(_in_parallel, losses, n_jobs=-1)
    elif jobs == 1:
        yield lambda function, calls: (function(*arguments) for arguments in calls)
    else:
        losses = {BrokenExecutor: "A worker died."}
        start = {"initializer": _start_worker, "initargs": (os.getpid(),)}
        yield partial(_in_parallel, losses, n_jobs=jobs, backend="loky", **start)


def _in_parallel(
    losses: dict[Any, str], function: Callable[..., T], calls: Calls, **options: Any
) -> Generator[T, None, None]:
    import joblib

    parallel = joblib.Parallel(return_as="generator_unordered", max_nbytes=None, **options)
    call = joblib.delayed(partial(_call, str(Path.cwd()), function))
    try:
        with warnings.catch_warnings():
            # joblib would advise on the calls that are dropped when the caller has to stop.
            warnings.filterwarnings("ignore", r"\d+ tasks", UserWarning, "joblib")
            yield from parallel(call(*arguments) for arguments in calls)
    except tuple(losses) as error:
        cause = next(text for kind, text in losses.items() if isinstance(error, kind))
        raise InputError(f"{cause} {SAFE}") from error


def _call(home: str, function: Callable[..., T], *arguments: Any) -> T:
    """The user's modules may be in `home`, and may draw on `random`, which threads would share."""
    with _ONE_AT_A_TIME:
        sys.path.append(home)
        try:
            return function(*arguments)
        finally:
            sys.path.remove(home)


def _start_worker(parent: int) -> None:
    """The parent alone answers Ctrl-C and speaks of compiling, and no worker outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("phonology.jit").disabled = True

    def end_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(ORPHAN_SECONDS)
        os._exit(1)

    if os.name == "posix":  # elsewhere a launcher may stand between parent and worker
        threading.Thread(target=end_when_orphaned, daemon=True).start()


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[dict[Any, str]]:
    """Connect to a scheduler that has workers. Gives the errors that mean a loss, with causes."""
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError('A cluster needs Dask. Install it with: pip install ".[dask]"') from None
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("The scheduler's address is empty. Give one like tcp://127.0.0.1:8786.")
    patience = dask.config.get("distributed.comm.timeouts.connect")
    try:
        client = distributed.Client(address)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler can be reached at {address}: {error}.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=patience)
        except TimeoutError:
            raise InputError(f"The scheduler at {address} has no workers.") from None
        yield {
            distributed.KilledWorker: "A run lost its worker again and again.",
            CancelledError: f"The scheduler at {address} was lost.",
            ImportError: "The cluster's workers need Constraint Breeder installed.",
        }
