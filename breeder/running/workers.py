"""Doing many calls here, in worker processes, or on a Dask cluster."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from typing import Any, TypeVar

from phonology.errors import InputError

T = TypeVar("T")

LOST = "A worker died. The finished runs are safe, and --resume finishes the rest."


def as_completed(
    function: Callable[..., T], calls: Iterable[tuple[Any, ...]], jobs: int, scheduler: str | None
) -> Iterator[T]:
    """The results in any order. `jobs` is as in joblib, where -1 means one for each core."""
    if jobs == 1 and scheduler is None:
        yield from (function(*arguments) for arguments in calls)
        return
    import joblib

    with contextlib.ExitStack() as stack:
        deaths: tuple[type[Exception], ...] = (BrokenExecutor,)
        if scheduler is not None:
            distributed = _dask()
            stack.enter_context(distributed.Client(scheduler, timeout=10))
            stack.enter_context(joblib.parallel_config(backend="dask"))
            jobs, deaths = -1, (distributed.KilledWorker,)
        parallel = joblib.Parallel(jobs, return_as="generator_unordered", max_nbytes=None)
        try:
            yield from parallel(joblib.delayed(function)(*arguments) for arguments in calls)
        except deaths as error:
            raise InputError(LOST) from error


def _dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError('A cluster needs Dask. Install it with: pip install ".[dask]"') from None
    return distributed
