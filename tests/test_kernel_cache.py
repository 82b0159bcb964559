"""The compile cache never stops a command, and never runs stale code."""

import contextlib
import os
import subprocess
import sys

import filelock
import pytest

from phonology import kernel_cache
from phonology.jit import kernel

CONSTANTS = "FIRST, SECOND = 1, 20\n"
HELPERS = """
from typing import NamedTuple
import constants
from phonology.jit import helper, subroutine

class Pair(NamedTuple):
    left: int
    right: int

@helper
def unused():
    return 0

@subroutine
def hundreds(scale):
    return 300 * scale

@helper
def offset(scale=1):
    return hundreds(scale) + constants.SECOND
"""
PROGRAM = """
from helpers import Pair, unused, offset
from constants import FIRST
from phonology.jit import kernel

@kernel
def total(pair):
    return FIRST + offset() + 4000 * pair.left

print(total(Pair(1, 2)), sum(total.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    """Gives the program's result, and whether it was taken from the cache."""
    for name, text in {"constants": CONSTANTS, "helpers": HELPERS, "program": PROGRAM}.items():
        (tmp_path / f"{name}.py").write_text(text)

    def run(**environment):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | environment
        done = subprocess.run(
            [sys.executable, "-B", tmp_path / "program.py"], env=environment, capture_output=True
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return tuple(map(int, done.stdout.split()))

    return run


def test_any_edit_that_matters_is_compiled_and_no_other(run, tmp_path):
    assert run() == (4321, 0)
    for name, old, new, expected in [
        ("helpers", "return 0", "return 7  # of no use", (4321, 1)),
        ("constants", "1, 20", "2, 20", (4322, 0)),
        ("constants", "2, 20", "2, 30", (4332, 0)),
        ("helpers", "300", "500", (4532, 0)),
        ("helpers", "scale=1", "scale=0", (4032, 0)),
        ("helpers", "left: int\n    right", "right: int\n    left", (8032, 0)),
    ]:
        path = tmp_path / f"{name}.py"
        path.write_text(path.read_text().replace(old, new))
        assert run() == expected, new


def test_a_damaged_file_is_compiled_again_and_mended(run, tmp_path):
    run()
    (path,) = (tmp_path / "cache").glob("total-*")
    whole = path.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:900] + b"\xff" * 50 + whole[950:]):
        path.write_bytes(damaged)
        assert run() == (4321, 0)
    assert run() == (4321, 1)


def test_a_kept_kernel_finds_its_subroutine_wherever_that_was_compiled(run, tmp_path):
    run()
    (path,) = (tmp_path / "cache").glob("hundreds-*")
    path.unlink()
    assert run() == (4321, 1)  # which compiles it again, under another symbol
    assert path.exists()
    assert run() == (4321, 1)


def test_a_kernel_that_another_process_is_compiling_is_waited_for(tmp_path, monkeypatch):
    @kernel
    def answer():
        return 42

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    answer()
    (path,) = (tmp_path / "cache").glob("answer-*")
    code, again = path.read_bytes(), kernel(answer.py_func)
    path.unlink()

    @contextlib.contextmanager
    def held_by_another(_):
        path.write_bytes(code)
        yield

    monkeypatch.setattr(kernel_cache, "_lock_for", held_by_another)
    assert (again(), sum(again.stats.cache_hits.values())) == (42, 1)


def test_a_stalled_process_holds_nobody_up_for_ever(run, tmp_path):
    run()
    (path,) = (tmp_path / "cache").glob("total-*")
    path.unlink()
    with filelock.FileLock(path.parent / "locks" / path.name):
        assert run() == (4321, 0)
    assert run() == (4321, 1)


def test_with_nowhere_to_write_it_compiles_each_time(run, tmp_path):
    nowhere = str(tmp_path / "program.py" / "home")
    homeless = {"NUMBA_CACHE_DIR": "", "HOME": nowhere, "XDG_CACHE_HOME": nowhere}
    assert run(**homeless) == run(**homeless) == (4321, 0)
