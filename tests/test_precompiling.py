"""The process that compiles alongside a command."""

import os
import signal
from pathlib import Path

import joblib
import pytest
from numba import typeof
from support.commands import start, wait_until

import breeder
from breeder.cli.precompiling import breed_nobody
from breeder.evolution import breeding, packed

on_linux = pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="It reads /proc.")
RUN = "run voicing --out results"


@pytest.fixture
def compiling(tmp_path):
    """Starts a command with nothing compiled, and gives it with its notice and its children."""
    processes = []

    def compiling(line, **more):
        own = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        processes.append(process := start(line, env=os.environ | own | more, cwd=tmp_path))
        notice = process.stderr.readline()
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        return process, notice, [Path("/proc", child) for child in children]

    yield compiling
    for process in processes:
        process.kill()
        process.communicate()


def test_it_compiles_for_the_types_that_a_run_uses(monkeypatch):
    types, breed = [], breeding.breed

    def noting_types(*arguments):
        types.append(typeof(arguments))
        breed(*arguments)

    for module in (breeding, packed):
        monkeypatch.setattr(module, "breed", noting_types)
    breed_nobody()
    breeder.Run(breeder.toolbox("voicing"), seed=1).step(30)
    assert len(types) > len(set(types)) == 1


@on_linux
@pytest.mark.skipif(joblib.cpu_count() < 2, reason="There is no spare core.")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_it_ends_with_the_command(compiling, tmp_path, ending):
    process, notice, (child,) = compiling(RUN)
    assert "The result is kept" in notice
    process.send_signal(getattr(signal, ending))
    wait_until(lambda: not (child / "cwd").exists())
    assert list((tmp_path / "cache").glob("*/breed-*/checksum")) == []  # it did not just finish


@on_linux
@pytest.mark.parametrize(
    ("line", "environment"),
    [(RUN, {"SLURM_JOB_ID": "1"}), (RUN, {"LOKY_MAX_CPU_COUNT": "1"}), ("marks '*C' pat", {})],
)
def test_it_takes_no_core_that_is_not_given_or_not_needed(compiling, line, environment):
    _, notice, children = compiling(line, **environment)
    assert notice.startswith("Compiling")
    assert children == []


@on_linux
def test_the_notice_says_if_nothing_can_be_kept(compiling):
    _, notice, children = compiling(RUN, NUMBA_CACHE_DIR=f"{__file__}/cache")
    assert "set NUMBA_CACHE_DIR" in notice
    assert children == []
