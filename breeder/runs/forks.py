"""Workers that are copies of this process, and so begin with its imports and kernels loaded."""

import multiprocessing
import os
import pickle
import traceback
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from breeder.process import T, deaf_to_ctrl_c, start_worker


def can_fork() -> bool:
    """It is safe on Linux, in a process with one thread: another might be holding a lock."""
    is_allowed = not multiprocessing.current_process().daemon
    return is_allowed and len(list(Path("/proc/self/task").glob("*"))) == 1


def starmap(
    jobs: int, function: Callable[..., T], calls: Sequence[tuple[Any, ...]]
) -> Generator[T, None, None]:
    """The results in any order. A worker waits until its last is taken, so memory stays flat."""
    context, workers = multiprocessing.get_context("fork"), {}
    taken, parent = context.Value("q", 0), os.getpid()

    def work(pipe: Connection) -> None:
        start_worker(parent)
        try:
            while (at := _take(taken)) < len(calls):
                pipe.send((function(*calls[at]), None))
        except Exception as error:
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            pipe.send((None, _portable(error)))

    try:
        with deaf_to_ctrl_c():
            for _ in range(min(jobs, len(calls))):
                ours, theirs = context.Pipe(duplex=False)
                with theirs:
                    worker = context.Process(target=work, args=(theirs,))
                    worker.start()
                workers[ours] = worker
        for _ in calls:
            yield _next_result(workers)
    finally:
        for pipe, worker in workers.items():
            worker.kill()
            worker.join()
            pipe.close()


def _take(counter: Any) -> int:
    with counter.get_lock():
        counter.value += 1
        return int(counter.value - 1)


def _portable(error: Exception) -> Exception:
    """A user's operator may raise an exception that does not survive pickling."""
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(error.__notes__[-1])
    return error


def _next_result(workers: dict[Any, Any]) -> Any:
    while workers:
        pipe: Any = wait(list(workers))[0]
        try:
            result, error = pipe.recv()
        except (EOFError, OSError):
            pipe.close()
            worker = workers.pop(pipe)
            worker.join()
            if worker.exitcode:
                break
            continue
        if error:
            raise error
        return result
    raise BrokenExecutor
