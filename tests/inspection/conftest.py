import shutil

import pytest
from click.testing import CliRunner
from support.saved_runs import FIXED, QUICK, run_text

import breeder
from breeder.cli import main


@pytest.fixture(scope="session")
def bred(tmp_path_factory):
    return breeder.run("voicing", tmp_path_factory.mktemp("bred") / "out", QUICK)


@pytest.fixture(scope="session")
def fixed(tmp_path_factory):
    return run_text(tmp_path_factory.mktemp("fixed"), FIXED)


@pytest.fixture(scope="session")
def maxent(tmp_path_factory):
    settings = {"runs": 1, "trials": 60, "learner": "maxent", "maxent.size": 4}
    return breeder.run("voicing", tmp_path_factory.mktemp("maxent") / "out", settings)


@pytest.fixture
def copy(bred, tmp_path):
    """Without its checksums, so that it can be edited."""
    return shutil.copytree(bred.folder, tmp_path / "copy", ignore=lambda *_: [".breeder"])


@pytest.fixture
def command():
    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke
