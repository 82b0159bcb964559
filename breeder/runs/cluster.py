"""Doing many calls on a Dask cluster.

joblib's Dask backend would do them in this process if the cluster had only one thread at first.
"""

import contextlib
import itertools
import logging
import multiprocessing
import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from breeder.process import SAFE, start_worker
from breeder.runs.parcels import Parcel
from phonology.errors import InputError

try:
    import dask
    import distributed
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError
except ImportError:
    raise InputError('A cluster needs Dask. Install it with: pip install ".[dask]"') from None

IDLE_SECONDS = 60

_THREAD = threading.local()


@contextlib.contextmanager
def connect(address: Any) -> Iterator[Any]:
    """A client of a scheduler that has workers. A client of the caller's is left open."""
    if isinstance(address, distributed.Client):
        if address.status != "running":
            raise InputError("The Dask client is closed.")
        _await_workers(address, address.scheduler.address)
        yield address
        return
    address = getattr(address, "scheduler_address", address)  # a cluster has one
    if not (isinstance(address, str) and address.strip()):  # Dask would start its own cluster
        raise InputError(
            f"The scheduler's address is empty or not text: {address!r}. "
            "Give one like tcp://127.0.0.1:8786."
        )
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler can be reached at {address}: {error}.") from None
    with _without_dask_logs(), contextlib.closing(client):
        _await_workers(client, address)
        yield client


@contextlib.contextmanager
def _without_dask_logs() -> Iterator[None]:
    """A client that loses its scheduler logs tracebacks, where one message of ours will do."""
    with contextlib.ExitStack() as stack:
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        yield


def _await_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, dask.config.get("distributed.comm.timeouts.connect"))
    except TimeoutError:
        raise InputError(f"The scheduler at {address} has no workers.") from None


def starmap(
    client: Any, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]]
) -> Generator[Any, None, None]:
    """The results in any order. Few calls wait at a time, so that memory stays flat."""
    left = iter(calls)
    pending = distributed.as_completed(loop=client.loop)
    try:
        while True:
            room = 2 + 2 * sum(client.nthreads().values()) - pending.count()
            for arguments in itertools.islice(left, max(room, 0)):
                pending.add(client.submit(_call, Parcel(function, arguments), pure=False))
            if pending.is_empty():
                return
            yield next(pending).result()
    except distributed.KilledWorker as error:
        raise InputError(f"A run lost its worker again and again. {SAFE}") from error
    except (CancelledError, CommClosedError, ClosedClientError, ConnectionError) as error:
        raise InputError(f"The scheduler was lost. {SAFE}") from error


def _call(parcel: Parcel) -> Any:
    """Make the call in a process that this thread of a Dask worker keeps for itself.

    Dask's own threads draw on `random`, and would upset a user's operator that does.
    """
    if not hasattr(_THREAD, "executor"):
        # A daemon may have no children, lest they be orphaned. Ours end when it does.
        multiprocessing.current_process().daemon = False
        start = {"initializer": start_worker, "initargs": (os.getpid(),)}
        _THREAD.executor = ProcessPoolExecutor(1, timeout=IDLE_SECONDS, **start)
    try:
        return _THREAD.executor.submit(parcel).result()
    except BrokenExecutor as error:
        del _THREAD.executor
        raise InputError(f"A worker died. {SAFE}") from error
