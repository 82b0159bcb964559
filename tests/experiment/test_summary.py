import numpy as np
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


def test_the_constraint_that_is_named_does_the_work(tmp_path):
    weights = {"*[+high]": 9, "*[-voice]]σ": 8}
    given = [{"tree": tree, "weight": weight, "freeze": FROZEN} for tree, weight in weights.items()]
    lines, results = summary(
        tmp_path,
        VOICING,
        {
            "constraint": given,
            "published": [1, 3],
            "mating": False,
            "criterion": 0.6,
            "mutation.exposure": 0,
        },
    )
    assert np.isclose(results.grammar(1)[1].weight, 9)  # after the blank trees
    assert ["2", "8.00", "*[-voice]]σ"] in map(str.split, lines)
    assert [line.split()[0] for line in lines[2:6]] == ["2", "They", "Mean", "Published,"]


def test_the_test_items_come_first(tmp_path):
    text = VOICING + '[test.groups.reversed]\nwinners = ["zas"]\nlosers = ["saz"]'
    given = [{"tree": "*[-voice]]σ", "weight": 20, "freeze": FROZEN}]
    lines, _ = summary(tmp_path, text, {"constraint": given})
    assert lines[2:4] == ["Mean accuracy on test items: 0.000.", "  0.000  reversed"]
    assert lines[4].startswith("On them, 0 of 2") and lines[6].startswith("In training, 2 of 2")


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
