"""The compile cache never stops a command, and never runs stale code."""

import importlib
import os
import resource
import shutil
import subprocess
import sys

import filelock
import numba
import pytest
from numba.core import event

from phonology import kernel_cache

SOURCES = {
    "some_constants": "FIRST, SECOND = 1, 20\n",
    "some_helpers": """
from typing import NamedTuple
import some_constants
from phonology.jit import helper, kernel, subroutine

class Pair(NamedTuple):
    left: int
    right: int

@helper
def unused():
    return 0

@subroutine
def hundreds(count):
    return 100 + hundreds(count - 1) if count else 0

@kernel
def second():
    return some_constants.SECOND

@helper
def offset(count, scale=1):
    return hundreds(count * scale) + second()
""",
    "program": """
from some_helpers import Pair, unused, offset
from some_constants import FIRST
from phonology.jit import kernel

@kernel
def total(pair):
    return FIRST + offset(3) + 4000 * pair.left

answer = total(Pair(1, 2))
""",
}
COMPILED, KEPT = "compiled", "kept"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports the program afresh, and gives its answer and where its code came from."""
    for name, text in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def run(and_then=lambda program: program.answer):
        with event.install_recorder("numba:compile") as compilations:
            answer = and_then(importlib.import_module("program"))
        for name in SOURCES:
            sys.modules.pop(name, None)
        return answer, COMPILED if compilations.buffer else KEPT

    return run


def test_any_edit_that_matters_is_compiled_and_no_other(run, tmp_path):
    assert run() == (4321, COMPILED)
    for name, old, new, expected in [
        ("some_helpers", "return 0", "return 7  # of no use", (4321, KEPT)),
        ("some_constants", "1, 20", "2, 20", (4322, COMPILED)),
        ("some_constants", "2, 20", "2, 30", (4332, COMPILED)),
        ("some_helpers", "100", "200", (4632, COMPILED)),
        ("some_helpers", "scale=1", "scale=0", (4032, COMPILED)),
        ("some_helpers", "left: int\n    right", "right: int\n    left", (8032, COMPILED)),
    ]:
        path = tmp_path / f"{name}.py"
        path.write_text(path.read_text().replace(old, new))
        assert run() == expected, new


def test_another_process_runs_the_kept_code(run):
    run()
    check = (
        "from numba.core import event\n"
        "with event.install_recorder('numba:compile') as compilations: import program\n"
        "print(program.answer, compilations.buffer)"
    )
    paths = {"PYTHONPATH": os.pathsep.join([sys.path[0], os.getenv("PYTHONPATH", "")])}
    command = [sys.executable, "-c", check]
    assert subprocess.check_output(command, env=os.environ | paths).strip() == b"4321 []"


def test_code_for_further_types_is_kept_too(run):
    def with_floats(program):
        return program.total(program.Pair(0.5, 2.0))

    run()
    assert [run(with_floats), run(with_floats)] == [(2321, COMPILED), (2321, KEPT)]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc", "checksum"])
def test_a_damaged_file_is_compiled_again_and_mended(run, tmp_path, pattern):
    run()
    for damage in (lambda whole: whole[:9], lambda whole: whole[:-900] + b"\xff" * 900):
        (path,) = (tmp_path / "cache").rglob(pattern)
        path.write_bytes(damage(path.read_bytes()))
        assert run() == (4321, COMPILED)
    assert run() == (4321, KEPT)


def test_a_kernel_that_another_process_is_compiling_is_waited_for(run, tmp_path, monkeypatch):
    run()
    (checksum,) = (tmp_path / "cache").rglob("checksum")
    finished = checksum.parent.rename(tmp_path / "finished")
    monkeypatch.setattr(kernel_cache, "_wait_for", lambda folder, _: finished.rename(folder))
    assert run() == (4321, KEPT)


def test_a_stalled_process_holds_nobody_up_for_ever(run, tmp_path, monkeypatch):
    run()
    (checksum,) = (tmp_path / "cache").rglob("checksum")
    shutil.rmtree(checksum.parent)
    monkeypatch.setattr(kernel_cache, "PATIENCE", 0.1)
    with filelock.FileLock(f"{checksum.parent}.lock"):
        assert run() == (4321, COMPILED)
    assert run() == (4321, KEPT)


def test_with_nowhere_to_write_it_compiles_each_time(run, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "program.py" / "cache"))
    assert run() == run() == (4321, COMPILED)
    assert list(tmp_path.rglob("*.nb?")) == []


def test_a_full_disk_costs_only_the_keeping(run):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        first = run()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [first, run(), run()] == [(4321, COMPILED), (4321, COMPILED), (4321, KEPT)]


def test_other_packages_keep_their_own_cache_folder(run, tmp_path):
    run()
    assert numba.config.CACHE_DIR in ("", str(tmp_path / "cache"))
