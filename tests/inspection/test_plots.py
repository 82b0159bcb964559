import pytest
from support.saved_runs import run_text

import breeder
from breeder.figures import PALETTE


def test_innovations_are_marked_where_they_arrived(bred):
    curve, weights = breeder.plot(bred, 1, ["trials", "weights"]).axes
    heaviest = breeder.inspect(bred, 1).leading[0]
    label = weights.get_legend().get_texts()[0].get_text()
    assert label == f"1  {heaviest.tree}  (trial {heaviest.since_trial})"
    assert [note.xy[0] for note in curve.texts if note.get_text() == "1"] == [heaviest.since_trial]
    lines = [line for line in curve.lines if len(line.get_xdata()) == 2]
    assert max(lines, key=lambda line: line.zorder).get_color() == PALETTE[0]
    assert weights.dataLim.y1 == pytest.approx(9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("folder", "name"), [("bred", "a.png"), ("maxent", "a.pdf")])
def test_figures_are_drawn_with_no_missing_glyph(request, folder, name, command, tmp_path):
    results = request.getfixturevalue(folder)
    command("plot", results.folder, "--until", 50, "--out", tmp_path / name)
    command("solutions", results.folder, "--out", tmp_path / f"s{name}")
    assert all(path.stat().st_size > 5000 for path in tmp_path.iterdir())


def test_the_names_of_groups_stay_text(tmp_path):
    text = """
    runs = 1
    trials = 5
    groups."_$\\\\x$" = {winners = ["pa"], losers = ["ba"]}
    """
    results = run_text(tmp_path, text)
    figure = breeder.plot(results, panels=["groups"])
    figure.savefig(tmp_path / "a.svg")  # which would fail if the name were taken for mathematics
    assert len(figure.axes[0].get_legend().get_texts()) == 2


def test_mistakes_are_named(bred, command, tmp_path):
    wrong = command("plot", bred.folder, "--panel", "wieghts", "--out", "a.png", status=2)
    assert "Did you mean 'weights'" in wrong.stderr
    assert ".png" in command("plot", bred.folder, "--out", tmp_path / "a.doc", status=2).stderr
