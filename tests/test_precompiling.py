"""The process that compiles alongside a command."""

import os
from pathlib import Path

import joblib
import pytest
from support.commands import ended, start, wait_until

from breeder.cli.precompiling import rehearse_all, rehearse_breeding
from breeder.evolution.breeding import breed

on_linux = pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="It reads /proc.")


@pytest.fixture
def compiling(tmp_path):
    """Starts a command with nothing compiled, and gives it with its notice and its children."""
    processes = []

    def compiling(**more):
        own = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}
        processes.append(process := start("marks '*C' pat", env=os.environ | own | more))
        notice = process.stderr.readline()
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        return process, notice, [Path("/proc", child) for child in children]

    yield compiling
    for process in processes:
        process.kill()
        process.communicate()


def test_the_rehearsal_keeps_up_with_the_commands(tmp_path):
    rehearse_all(tmp_path)
    assert len(list(tmp_path.glob("*/summary.txt"))) == 3
    used = list(breed.signatures)
    rehearse_breeding()
    assert breed.signatures == used


@on_linux
@pytest.mark.skipif(joblib.cpu_count() < 2, reason="There is no spare core.")
@pytest.mark.parametrize("is_killed", [False, True])
def test_it_ends_with_the_command(compiling, tmp_path, is_killed):
    process, notice, (child,) = compiling()
    assert "The result is kept" in notice
    if is_killed:
        process.kill()
        wait_until(lambda: not (child / "cwd").exists())
    else:
        ended(process)
        assert not child.exists()
        assert [path.name for path in tmp_path.iterdir()] == ["cache"]


@on_linux
@pytest.mark.parametrize("name", ["SLURM_JOB_ID", "LOKY_MAX_CPU_COUNT"])
def test_it_takes_no_core_that_was_not_given(compiling, name):
    _, notice, children = compiling(**{name: "1"})
    assert notice.startswith("Compiling")
    assert children == []


@on_linux
def test_the_notice_says_if_nothing_can_be_kept(compiling):
    _, notice, children = compiling(NUMBA_CACHE_DIR=f"{__file__}/cache")
    assert "set NUMBA_CACHE_DIR" in notice
    assert children == []
