"""Measuring a whole process or one Python call."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BREEDER = [sys.executable, "-m", "breeder"]


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def __str__(self) -> str:
        memory = f", {self.megabytes:.0f} MB" if self.megabytes else ""
        return f"{self.cpu:.3g} CPU s, {self.wall:.3g} s{memory}"


def process(*command: str | Path | int) -> Cost:
    """What one command costs, from start to exit. It must succeed."""
    with tempfile.TemporaryFile() as complaints:
        start = time.perf_counter()
        child = subprocess.Popen(map(str, command), stdout=subprocess.DEVNULL, stderr=complaints)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            complaints.seek(0)
            raise RuntimeError(f"{command} failed:\n{complaints.read().decode()}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def call(work: Callable[[], object]) -> Cost:
    """What one call costs in this process."""
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return Cost(time.process_time() - cpu, time.perf_counter() - wall, 0)


def median(measure: Callable[[], Cost], repeats: int = 3) -> Cost:
    """The median of each figure, after one uncounted run that warms the caches."""
    measure()
    costs = [measure() for _ in range(repeats)]
    return Cost(*map(statistics.median, zip(*costs, strict=True)))
