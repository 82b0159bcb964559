"""Showing how far the runs have got: a bar on a terminal, and a few plain lines anywhere else."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

LINE_SECONDS = 30


def tracked(runs: Iterable[T], name: str, done: int, total: int) -> Iterator[T]:
    """Pass on the runs as they finish. `done` of the `total` were finished before."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(desc=name, total=total, initial=done, unit="run", leave=False) as bar:
            for run in runs:
                yield run
                bar.update()
        return
    due = time.monotonic() + LINE_SECONDS
    for count, run in enumerate(runs, done + 1):
        yield run
        if count == total or time.monotonic() >= due:
            print(f"{name}: {count} of {total} runs", file=sys.stderr, flush=True)
            due = time.monotonic() + LINE_SECONDS
