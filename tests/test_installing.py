"""The package works when it is installed away from the checkout."""

import configparser
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TABLEAUX = """input,candidate,frequency,Ident(voice)
bad,bad,0,0
bad,bat,20,1
bada,bada,20,0
bada,bata,0,1
"""


def call(*command, folder):
    done = subprocess.run([*map(str, command)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def options():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    return setup["options"]


def oldest_versions():
    return [each.replace(">=", "==") for each in options()["install_requires"].split()]


def test_every_package_is_listed():
    found = {
        ".".join(marker.parent.relative_to(ROOT).parts)
        for top in ("breeder", "phonology")
        for marker in (ROOT / top).rglob("__init__.py")
    }
    assert set(options()["packages"].split()) == found | {"breeder_experiments"}


@pytest.mark.slow
@pytest.mark.skipif(not (ROOT / ".git").exists() or not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize(("source", "libraries"), [("wheel", "oldest"), ("git", "newest")])
def test_an_installed_copy_does_each_job(source, libraries, tmp_path):
    if libraries == "oldest" and sys.version_info >= (3, 13):
        pytest.skip("The oldest libraries are older than this Python.")
    call(sys.executable, "-m", "venv", "env", folder=tmp_path)
    pip, pytest_, breeder = (tmp_path / "env" / "bin" / n for n in ("pip", "pytest", "breeder"))
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        call(pip, "wheel", "--no-deps", package, folder=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    pins = oldest_versions() if libraries == "oldest" else []
    call(pip, "install", package, "pytest", *pins, folder=tmp_path)

    assert "18 of 50 runs passed" in call(breeder, "run", "voicing", folder=tmp_path)
    call(breeder, "run", "devoicing", "--runs", 1, "--preset", "explore", folder=tmp_path)
    call(breeder, "report", "results/devoicing", folder=tmp_path)
    assert (tmp_path / "results" / "devoicing" / "report.html").stat().st_size > 10_000
    assert "/kod/" in call(breeder, "solve", "lumi", folder=tmp_path)
    (tmp_path / "words.txt").write_text("\n".join(map("".join, product("ptkm", "aiu", repeat=2))))
    call(breeder, "learn", "words.txt", "--set", "generations=3", folder=tmp_path)
    (tmp_path / "tableaux.csv").write_text(TABLEAUX)
    call(breeder, "fit", "tableaux.csv", folder=tmp_path)
    call(breeder, "suggest", "tableaux.csv", folder=tmp_path)
    call(pytest_, shutil.copy(ROOT / "tests" / "test_kernel_cache.py", tmp_path), folder=tmp_path)
