"""Measuring a whole process or one Python call."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BREEDER = [sys.executable, "-m", "breeder"]

# A process's peak memory starts from that of its parent, so a small one starts the command.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, megabytes)
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def __str__(self) -> str:
        memory = f", {self.megabytes:.0f} MB" if self.megabytes else ""
        return f"{self.cpu:.3g} CPU s, {self.wall:.3g} s{memory}"


def process(*command: str | Path | int) -> Cost:
    """What one command costs, from start to exit. It must succeed."""
    launch = [sys.executable, "-I", "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launch, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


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
