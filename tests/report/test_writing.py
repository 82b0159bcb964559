import pytest
from click.testing import CliRunner

import breeder
from breeder.cli import main
from breeder.report import page
from breeder.report import section as sections
from phonology import InputError


def test_workers_change_nothing(reported, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "_WORTH_WORKERS", 1)
    monkeypatch.setattr(page, "_LEAST_BATCH", 1)
    pages = [breeder.write_report(reported, tmp_path / f"{n}.html", jobs=n) for n in (1, 2)]
    assert pages[0].read_bytes() == pages[1].read_bytes()


def test_only_a_report_is_replaced(reported, tmp_path):
    (path := tmp_path / "index.html").write_text("<title>My thesis</title>")
    with pytest.raises(InputError, match="already exists"):
        breeder.write_report(reported, path)
    assert path.read_text() == "<title>My thesis</title>"
    path.unlink()
    sizes = [breeder.write_report(reported, path, runs=runs).stat().st_size for runs in (0, 1)]
    assert sizes[0] < sizes[1]


def test_a_bad_added_word_is_named_with_its_place(reported, tmp_path):
    (tmp_path / "new.txt").write_text("pad\nb$t\n")
    with pytest.raises(InputError, match=r"new\.txt, row 2.*'b\$t'"):
        breeder.write_report(reported, tmp_path / "a.html", words=tmp_path / "new.txt")


def test_replays_stop_at_their_budget(reported, monkeypatch):
    section = sections.FolderSection("", reported.folder)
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
