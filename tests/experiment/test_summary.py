import pytest
from support.experiments import VOICING, written

import breeder
from phonology import InputError

FROZEN = ["form", "weight"]


def summary(folder, text, settings):
    results = breeder.run(
        written(folder, text), folder / "out", {"runs": 2, "trials": 5} | settings
    )
    return (results.folder / "summary.txt").read_text(encoding="utf-8").splitlines(), results


@pytest.mark.parametrize(
    ("weights", "solution"),
    [
        ({"*[+high]": 1.5, "*σ": 20, "*[-voice]]σ": 8}, "*[-voice]]σ"),
        ({"*[-voice]]σ": 8, "*[-voice Cor]]σ": 9}, "*[-voice]]σ"),  # the heavier adds nothing
        ({"*[+high]": 6, "*[-voice]]σ": 0.09}, "*[+high]"),  # though it is of no help
        ({"*[-voice Cor]]σ": 8, "*[-voice Lab]]σ": 8}, "*[-voice Cor]]σ with *[-voice Lab]]σ"),
        ({"*σ": 9, "*[-voice]]σ": 0.01}, "(no markedness that matters)"),
    ],
)
def test_a_solution_is_what_the_predictions_depend_on(tmp_path, weights, solution):
    given = [{"tree": tree, "weight": weight, "freeze": FROZEN} for tree, weight in weights.items()]
    settings = {"constraint": given, "mating": False, "mutation.exposure": 0, "published": [1, 3]}
    text = 'winners = ["{p,t,k}{a,i}{b,d,g}"]\nlosers = ["{b,d,g}{a,i}{p,t,k}"]'
    lines, results = summary(tmp_path, text, settings)
    assert results.result(1)["solution"] == solution
    assert any(line.endswith(solution) for line in lines) == ("*" in solution)
    assert "Published, with its own settings: 1 of 3." in lines


def test_the_test_items_come_first(tmp_path):
    text = VOICING + '[test.groups.reversed]\nwinners = ["zas"]\nlosers = ["saz"]'
    given = [{"tree": "*[-voice]]σ", "weight": 20, "freeze": FROZEN}]
    lines, _ = summary(tmp_path, text, {"constraint": given})
    assert lines[2] == "Mean accuracy on test items: 0.000."
    assert lines[3].startswith("On them, 0 of 2") and lines[6].split() == ["0.000", "reversed"]
    assert lines[8].startswith("In training, 2 of 2")


def test_after_exposure_alone_the_constraint_that_is_named_passes_the_test(tmp_path):
    text = 'winners = ["{p,t,b}{a,i}{p,t}"]\ntest.sets = [["kat", "kad"]]'
    weights = {"*V V": 9, "*[σ V": 9, "*V #": 9, "*[+voice -son] #": 1}
    given = [{"tree": tree, "weight": weight, "freeze": FROZEN} for tree, weight in weights.items()]
    settings = {"constraint": given, "mating": False, "mutation.exposure": 0, "population": 1}
    assert summary(tmp_path, text, settings)[1].result(1)["weight"] == 1


def test_maxent_takes_smaller_trees_where_there_are_too_many_unless_told(tmp_path, monkeypatch):
    monkeypatch.setattr("breeder.maxent.enumeration.MAX_TREES", 20_000)
    lines, _ = summary(tmp_path, VOICING, {"learner": "maxent"})
    assert "MaxEnt had the trees up to size 4, since the next size has too many." in lines
    with pytest.raises(InputError, match="over 20,000 trees of size 5"):
        breeder.run("voicing", tmp_path / "told", {"learner": "maxent", "maxent.size": 5})
