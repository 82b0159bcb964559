"""Workers, signals and full disks, with real processes."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.commands import contents, ended, start, wait_until

import breeder
from breeder.cli import main

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

# While the file `trap` exists, a process stops in mid-run once two runs are saved.
SCHEME = """
import os, random, time
from pathlib import Path

def select(population, k):
    while Path("trap").exists() and len([*Path("out/runs").glob("*")]) >= 2:
        if any(Path("out/checkpoints").glob("*.npz")):
            Path(f"{os.getpid()}.stuck").touch()
            time.sleep(0.02)
        else:
            break
    return random.choices(population, [each.fitness.values[0] for each in population], k=k)
"""
SETTINGS = {"runs": 8, "trials": 30, "population": 60, "selection": "trapped:select"}
RUN = "run voicing --out out " + " ".join(f"--set {key}={value}" for key, value in SETTINGS.items())


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    home = tmp_path_factory.mktemp("unbroken")
    (home / "trapped.py").write_text(SCHEME)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        breeder.run("voicing", "out", SETTINGS)
    return contents(home / "out")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "trapped.py").write_text(SCHEME)
    monkeypatch.chdir(tmp_path)
    yield
    Path("trap").unlink(missing_ok=True)


def stuck():
    return [int(path.stem) for path in Path().glob("*.stuck")]


def trapped(jobs):
    Path("trap").touch()
    process = start(f"{RUN} --jobs {jobs} --checkpoint 0")
    wait_until(lambda: len(stuck()) == jobs or process.poll() is not None)
    assert process.poll() is None, process.stderr.read()
    return process


def check_resumes(unbroken):
    saved = contents(Path("out/runs"))
    assert 0 < len(saved) < 8 * 5
    assert all(content == unbroken[f"runs/{name}"] for name, content in saved.items())
    assert not Path("out/runs.csv").exists()
    made = {path: path.stat().st_mtime_ns for path in Path("out/runs").glob("*/*")}
    Path("trap").unlink(missing_ok=True)
    breeder.run("voicing", "out", SETTINGS, resume=True)
    assert contents(Path("out")) == unbroken
    assert made == {path: path.stat().st_mtime_ns for path in made}


def test_workers_give_the_same_files_and_a_tidy_log(unbroken):
    assert ended(start(f"{RUN} --jobs 2")).splitlines()[-1:] == ["voicing: 8 of 8 runs"]
    assert contents(Path("out")) == unbroken


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c(unbroken, jobs):
    process = trapped(jobs)
    os.killpg(process.pid, signal.SIGINT)
    assert ended(process, 130).strip().splitlines()[-1].startswith("Interrupted.")
    check_resumes(unbroken)


def test_a_second_command_is_refused_until_the_first_is_killed(unbroken):
    process = trapped(2)
    for option in ("--resume", "--overwrite"):
        second = CliRunner().invoke(main, ["run", "voicing", "--out", "out", option])
        assert (second.exit_code, "Another command" in second.stderr) == (2, True)
    process.kill()
    # The workers hold the pipes too, so this returns only when no orphan is left.
    process.communicate(timeout=20)
    assert any(Path("out/checkpoints").glob("*.npz"))
    check_resumes(unbroken)


def test_a_killed_worker(unbroken):
    process = trapped(2)
    os.kill(stuck()[0], signal.SIGKILL)
    assert "A worker died. The finished runs are safe" in ended(process, 2)
    check_resumes(unbroken)


def test_a_full_disk(unbroken):
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs to limit another process")
    process = trapped(1)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (500, 500))
    Path("trap").unlink()
    assert "run 3 cannot be saved. File too large" in ended(process, 2)
    check_resumes(unbroken)


def test_a_terminal_gets_a_bar():
    import pty

    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", 0) as screen, os.fdopen(theirs, "w") as terminal:
        pytest.importorskip("termios").tcsetwinsize(terminal, (24, 80))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "stderr", terminal)
            breeder.run("voicing", "out", {"runs": 2, "trials": 5}, progress=True)
        assert b"0/2" in screen.read(1000)


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """A scheduler and two workers, which are started away from the user's module."""
    distributed = pytest.importorskip("distributed")
    (tmp_path / "elsewhere").mkdir()
    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 0}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**local) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen(command, cwd="elsewhere", stderr=subprocess.PIPE) for _ in "12"]
        try:
            wait_until(lambda: len(scheduler.scheduler.workers) == 2)
            yield scheduler, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.communicate()


def test_dask_survives_a_lost_worker_and_reports_a_lost_scheduler(unbroken, cluster):
    scheduler, workers = cluster
    process = start(f"{RUN} --scheduler {scheduler.scheduler_address}")
    wait_until(lambda: Path("out/manifest.json").exists() or process.poll() is not None)
    states = list(scheduler.scheduler.workers.values())
    wait_until(lambda: any(state.processing for state in states) or process.poll() is not None)
    assert process.poll() is None, process.stderr.read()
    busy = max(states, key=lambda state: len(state.processing))
    next(worker for worker in workers if worker.pid == busy.pid).kill()
    ended(process)
    assert contents(Path("out")) == unbroken

    process = start(f"run voicing --out lost --scheduler {scheduler.scheduler_address}")
    wait_until(lambda: Path("lost/runs/0001").exists() or process.poll() is not None)
    scheduler.close()
    assert "The scheduler was lost. The finished runs are safe" in ended(process, 2)


def test_a_dask_client_is_a_scheduler_and_is_sent_a_function():
    distributed = pytest.importorskip("distributed")
    settings = SETTINGS | {"runs": 2, "selection": lambda population, k: population[::-1][:k]}
    breeder.run("voicing", "here", settings)
    local = {"processes": False, "threads_per_worker": 1, "n_workers": 1, "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(host="127.0.0.1", protocol="tcp://", **local) as client:
        breeder.run("voicing", "there", settings, scheduler=client)
        assert client.status == "running"
    assert contents(Path("here")) == contents(Path("there"))


def test_a_scheduler_that_is_not_there_costs_no_results():
    dask = pytest.importorskip("dask")
    breeder.run("voicing", "out", {"runs": 1, "trials": 5})
    before = contents(Path("out"))
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = CliRunner().invoke(main, [*RUN.split(), "--overwrite", "--scheduler", address])
    assert result.exit_code == 2
    assert f"No Dask scheduler can be reached at {address}" in result.stderr
    assert contents(Path("out")) == before
