"""Each job at its defaults goes through every command that shows it."""

import pytest
from support.pages import output_of

import breeder


@pytest.mark.slow
@pytest.mark.filterwarnings("error::breeder.report.page.ReportWarning")
@pytest.mark.parametrize(
    ("job", "word"),
    [("run devoicing --runs 1", "pab"), ("learn {words}", "tiki"), ("solve lumi", "kot")],
)
def test_every_constraint_has_an_origin_and_every_command_works(job, word, tmp_path):
    words = [a + v + b + v + c for a in "ptkbd" for b in "ptkbdn" for c in "ptn" for v in "aiu"]
    (tmp_path / "words.txt").write_text("\n".join(words), encoding="utf-8")
    folder = tmp_path / "out"
    output_of(f"breeder {job.format(words=tmp_path / 'words.txt')} --out '{folder}' --quiet")
    grammar = breeder.inspect(folder, run=1)
    assert str(grammar.leading[0].tree) in output_of(f"breeder inspect '{folder}' --run 1")
    assert "harmony" in output_of(f"breeder why '{folder}' {word}")
    for entry in grammar.leading[: 3 if grammar.study.has_trials else None]:
        assert breeder.ancestry(folder, entry.rank).steps[-1].form == entry.macro.form
    output_of(f"breeder report '{folder}' --quiet")
