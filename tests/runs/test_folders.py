"""What --overwrite and --resume may and may not do to a folder."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.commands import contents

import breeder
from breeder.cli import main
from breeder.runs import folders
from phonology.errors import InputError

SMALL = {"runs": 3, "trials": 12, "population": 50}
OUT = Path("out")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return breeder.run("voicing", tmp_path_factory.mktemp("finished"), SMALL).folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, finished):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(finished, OUT)


def refused(message, experiment="voicing", settings=SMALL, **options):
    before = contents(OUT)
    with pytest.raises(InputError, match=message):
        breeder.run(experiment, OUT, settings, **options)
    assert contents(OUT) == before


def test_results_are_not_replaced_unasked():
    refused("already holds results")
    refused("not both", resume=True, overwrite=True)


def test_a_folder_of_the_users_is_never_taken():
    (OUT / folders.MARKER).unlink()
    refused("not results", overwrite=True)


def test_overwriting_keeps_the_users_files_and_none_of_the_old_results():
    theirs = ["notes.txt", "chart.csv", "plots/curves.png", "runs/notes.txt", "checkpoints/1.txt"]
    for name in [*theirs, "runs/0003/.DS_Store", "report.html"]:
        (OUT / name).parent.mkdir(exist_ok=True)
        (OUT / name).write_text("mine")
    results = breeder.run("voicing", OUT, SMALL | {"runs": 2}, overwrite=True)
    assert [(OUT / name).read_text() for name in theirs] == ["mine"] * len(theirs)
    assert results.finished() == [1, 2]
    assert not (OUT / "report.html").exists()


def test_a_file_of_the_users_that_is_in_the_way():
    (OUT / "runs/0002/tree.svg").write_text("mine")
    refused("tree.svg is not one of the results", overwrite=True)
    (OUT / "weights.csv").write_text("mine")
    with pytest.raises(InputError, match=r"weights\.csv is not one of the results"):
        folders.claim(OUT, overwrite=True)


def test_links_are_not_followed():
    shutil.move(OUT / "runs", "archive")
    (OUT / "runs").symlink_to(Path("archive").resolve())
    refused("not one of the results", overwrite=True)
    assert len(list(Path("archive").glob("*/result.json"))) == 3


def test_a_marker_cannot_name_files_outside_its_folder():
    Path("thesis.txt").write_text("mine")
    with (OUT / folders.MARKER).open("a") as marker:
        marker.write(f"\n../thesis.txt\n{Path('thesis.txt').resolve()}\n")
    folders.claim(OUT, overwrite=True)
    assert Path("thesis.txt").exists()
    assert set(contents(OUT)) == {folders.MARKER, folders.LOCK}


@pytest.mark.parametrize("experiment", ["out/experiment.toml", "out/stimuli.csv", "mine.toml"])
def test_overwriting_spares_what_is_being_run(experiment):
    Path("mine.toml").write_text('stimuli = "out/stimuli.csv"')
    refused("is needed for the new results", experiment, overwrite=True)


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ({"epsilom": 1}, {}, "no setting"),
        ({"selection": "nowhere:select"}, {}, "cannot be loaded"),
        ({"selection": "operator:is_"}, {}, "must return a list"),
        ({"constraint": [{"tree": "*[", "weight": 0.01}]}, {}, r"\*\["),
        ({"choices": 100}, {}, "choices is 100"),
        ({}, {"jobs": 0}, "jobs cannot be 0"),
    ],
)
def test_nothing_is_overwritten_for_settings_that_fail(settings, options, message):
    refused(message, settings=SMALL | settings, overwrite=True, **options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed was 0, and is now 1"),
        ({"runs": 4}, "runs was 3"),
        ({"mutation.gain": 0.2}, "mutation.gain was 0.1"),
        ({"classes.T": ["i"]}, "other stimuli"),
    ],
)
def test_resuming_with_other_settings_is_refused(change, message):
    refused(message, settings=SMALL | change, resume=True)


def test_resuming_mends_what_a_power_cut_leaves(finished):
    (OUT / "runs/0001/history.npz").write_bytes(b"")
    (OUT / "runs/0001/notes.txt").write_bytes(b"mine")
    shutil.rmtree(OUT / "runs/0003")
    (OUT / "checkpoints/tmpabc/0003").mkdir(parents=True)
    (OUT / "checkpoints/tmpabc/0003/curve.csv").write_text("trial")
    (OUT / ".0123456789abcdef.tmp").write_text("run,")
    breeder.run("out/experiment.toml", OUT, resume=True)
    assert contents(OUT) == contents(finished) | {"runs/0001/notes.txt": b"mine"}


def test_resuming_begins_again_only_if_there_is_nothing_to_lose(finished):
    (OUT / "manifest.json").unlink()
    refused("already holds results", resume=True)
    shutil.rmtree(OUT / "runs")
    for name in ("runs.csv", "summary.txt", "curves.png"):
        (OUT / name).unlink()
    breeder.run("voicing", OUT, SMALL, resume=True)
    assert contents(OUT) == contents(finished)


def test_a_population_that_hits_its_limit_is_reported_on_both_streams():
    line = "run voicing --out free --runs 1 --quiet --set policy=free --set population_limit=900"
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == 0
    assert result.stderr.startswith("Warning: free: 1 of the runs ended early.")
    assert "limit of 900" in result.stderr
    assert "limit of 900" in result.stdout
