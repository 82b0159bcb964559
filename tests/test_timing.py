import sys

import pytest

from benchmarks.timing import process


def test_the_memory_of_a_command_is_its_own():
    ballast = b"x" * 200_000_000
    assert process(sys.executable, "-S", "-c", "pass").megabytes < 50 < len(ballast) / 2**20
    assert 95 < process(sys.executable, "-S", "-c", "b'x' * 100_000_000").megabytes < 150


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(RuntimeError, match="no such luck"):
        process(sys.executable, "-c", "raise SystemExit('no such luck')")
