import pytest
from click.testing import CliRunner

import breeder
from breeder.cli import main
from breeder.report import page
from breeder.report import section as sections
from breeder.report.summaries import blocks
from breeder.wording import aligned


def test_workers_change_nothing(reported, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "_WORTH_WORKERS", 1)
    monkeypatch.setattr(page, "_LEAST_BATCH", 1)
    pages = [breeder.write_report(reported, tmp_path / f"{n}.html", jobs=n) for n in (1, 2)]
    assert pages[0].read_bytes() == pages[1].read_bytes()


def test_a_summarys_tables_are_read_back_cell_for_cell():
    rows = [["", "*t͡ʃ #", "語 語", "H"], ["weight", "1.50", "0.25", ""], ["ã b", "", "-2", "-0.50"]]
    text, table, note = blocks(f"One.\nTwo.\n\nA title:\n{aligned(rows, 'lrrr')}\n(and 2 more)")
    assert (text.text, table.text, note.text) == ("One.\nTwo.", "A title", "(and 2 more)")
    assert table.grid == (rows, "lrrr", 0) and table.grid.latex() in table.latex
    [headless] = blocks("  0.76  unchanged\n  0.15  devoiced")
    assert headless.grid.rows == [["", ""], ["0.76", "unchanged"], ["0.15", "devoiced"]]
    assert [each.kind for each in blocks("*C  a consonant\n*V  a vowel")] == ["verbatim"]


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
