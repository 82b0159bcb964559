"""The package works when it is installed away from the checkout."""

import configparser
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def call(*command, folder):
    done = subprocess.run([*map(str, command)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def test_every_package_is_listed():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    found = {
        ".".join(marker.parent.relative_to(ROOT).parts)
        for top in ("breeder", "phonology")
        for marker in (ROOT / top).rglob("__init__.py")
    }
    assert set(setup["options"]["packages"].split()) == found | {"breeder_experiments"}


@pytest.mark.slow
@pytest.mark.skipif(not (ROOT / ".git").exists() or not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_and_reports(source, tmp_path):
    call(sys.executable, "-m", "venv", "env", folder=tmp_path)
    pip, breeder = (tmp_path / "env" / "bin" / name for name in ("pip", "breeder"))
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        call(pip, "wheel", "--no-deps", package, folder=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    call(pip, "install", package, folder=tmp_path)
    assert " of 2 runs passed" in call(breeder, "run", "voicing", "--runs", 2, folder=tmp_path)
    call(breeder, "run", "devoicing", "--runs", 1, "--preset", "explore", folder=tmp_path)
    call(breeder, "report", "results/devoicing", folder=tmp_path)
    assert (tmp_path / "results" / "devoicing" / "report.html").stat().st_size > 10_000
