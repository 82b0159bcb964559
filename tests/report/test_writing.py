import pytest
from click.testing import CliRunner

import breeder
from breeder.cli import main
from breeder.report import page
from breeder.report import page as sections


def test_workers_change_nothing(reported, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "_WORTH_WORKERS", 1)
    monkeypatch.setattr(page, "_LEAST_BATCH", 1)
    written = breeder.write_report(reported, tmp_path / "a.html", jobs=2)
    assert written.read_bytes() == (reported.folder / "report.html").read_bytes()


def test_replays_stop_at_their_budget(reported, monkeypatch):
    section = sections.Section("", reported.folder)
    assert section.plan(2, None, 1) == {1: True, 2: True}
    assert section.plan(9, 1, 1) == {1: True, 2: False, 3: False}
    monkeypatch.setattr(sections, "MOST_BIRTHS", 0)
    section.rows[1]["success"], section.rows[2]["success"] = 0, 1
    assert section.plan(9, None, 1) == {1: False, 2: True, 3: False}


@pytest.mark.parametrize(("name", "message"), [("runs.csv", ".html"), ("no/a.html", "written")])
def test_a_bad_name_is_refused_and_destroys_nothing(reported, name, message):
    before = (reported.folder / "runs.csv").read_bytes()
    arguments = [
        "report",
        str(reported.folder),
        "--out",
        str(reported.folder / name),
        "--runs",
        "1",
    ]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert (reported.folder / "runs.csv").read_bytes() == before
