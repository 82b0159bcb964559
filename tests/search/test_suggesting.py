"""Suggestions on tableaux from known grammars, from Python and from the command line."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import breeder
from benchmarks.missing import recovered, sampled, stress, syllables, voicing
from breeder import maxent
from breeder.cli import main
from breeder.search.suggesting import Chance
from phonology import Grammar, parse

DEVOICING = """Input,Output,Frequency,Ident(voice)
bad,bat,{won},1
bad,bad,{lost},0
lab,lap,{won},1
lab,lab,{lost},0
maz,mas,{won},1
maz,maz,{lost},0
ida,ida,{won},0
ida,ita,{lost},1
bul,bul,{won},0
bul,pul,{lost},1
kot,kot,{won},0
kot,kod,{lost},1
asa,asa,{won},0
asa,aza,{lost},1
"""


def command(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def devoicing(folder, won=45, lost=5):
    (folder / "devoicing.csv").write_text(DEVOICING.format(won=won, lost=lost), encoding="utf-8")
    return folder / "devoicing.csv"


@pytest.mark.parametrize(
    ("kind", "name"),
    [(voicing, "*[-son αvoice][-son -αvoice]"), (syllables, "Dep"), (stress, "*ˈσ #")],
)
def test_the_constraint_that_was_taken_out_comes_back(kind, name):
    assert recovered(sampled(kind, 0), name, seed=0)[1]


def test_the_last_bits_of_the_data_break_no_tie():
    exact = sampled(voicing, 0).without("*[-son αvoice][-son -αvoice]")
    noise = np.random.default_rng(0).normal(1, 1e-15, len(exact.counts))
    one, other = (
        breeder.suggest(each) for each in (exact, exact.with_counts(exact.counts * noise))
    )
    assert str(one) == str(other)
    assert one[0].p_value == pytest.approx(other[0].p_value, rel=1e-3, abs=0)


def test_a_familiar_constraint_takes_the_place_of_its_pieces():
    name = "*[-son αvoice][-son -αvoice]"
    found = breeder.suggest(sampled(voicing, 102).without(name), seed=102)
    assert found[0].constraint == parse(name)
    assert len({each.constraint for each in found}) == len(found)
    assert min(each.gain for each in found) > 3


def test_faithfulness_names_the_feature_that_changes():
    first = breeder.suggest(sampled(voicing, 100).without("Ident(voice)"))[0]
    assert first.constraint == parse("Ident(voice)")
    assert not any("root}" in str(rival) or "stress" in str(rival) for rival in first.rivals)


def test_an_intact_grammar_gets_no_suggestion_and_no_complaint():
    tableaux = sampled(voicing, 0)
    found = breeder.suggest(tableaux)
    assert list(found) == json.loads(found.to_json())["suggestions"] == []
    assert "Nothing to suggest" in str(found)
    assert "badly" not in str(found) + str(maxent.fit(tableaux))


def test_words_with_habits_of_their_own_earn_no_constraint():
    tableaux = sampled(voicing, 1)
    rng, by_tableau = np.random.default_rng(0), tableaux.outputs_by_tableau
    lots = np.log(maxent.fit(tableaux).probabilities) + rng.gumbel(size=len(tableaux.counts))
    found = breeder.suggest(
        tableaux.with_counts(500 * (lots == by_tableau.spread(by_tableau.max(lots))))
    )
    assert not found
    assert found.after.observations < 5 * len(tableaux)


def test_the_bar_is_passed_by_chance_as_often_as_it_says():
    draws = np.random.default_rng(0).gumbel(3, size=(4000, 9))
    passed = [new > Chance(np.array(old)).threshold(0.1) for new, *old in draws]
    assert np.mean(passed) == pytest.approx(0.1, abs=0.015)


@pytest.mark.parametrize(("won", "lost"), [(45, 5), (1, 0), (0.9, 0.1)])
def test_fit_points_to_suggest_whose_tableaux_fit_well(tmp_path, won, lost):
    path, out = devoicing(tmp_path, won, lost), tmp_path / "more.csv"
    assert "breeder suggest" in " ".join(command("fit", path).stdout.split())
    (first,) = json.loads(command("suggest", path, "--json", "--out", out).stdout)["suggestions"]
    marks = Grammar([parse(first["constraint"])], np.ones(1)).marks(["bad", "bat", "ida", "ita"])[0]
    assert (marks[0] - marks[1], marks[2] - marks[3]) == (1, 0)
    assert {"bad", "lab", "maz"} <= {repair["input"] for repair in first["repairs"]}
    assert first["held_out_gain"] > 0 and first["rivals"]
    assert "badly" not in command("fit", out).stdout
    assert maxent.read_tableaux(out).counts[:2].tolist() == [won, lost]


def test_the_figures_are_those_of_fit_and_do_not_depend_on_the_workers(tmp_path):
    path = devoicing(tmp_path)
    found = breeder.suggest(path)
    assert found.to_json() == breeder.suggest(path, jobs=2).to_json()
    before, after = maxent.fit(path), maxent.fit(found.tableaux)
    assert found[0].gain == pytest.approx(after.log_likelihood - before.log_likelihood, abs=0.05)
    assert found[0].weight == pytest.approx(after.weights[-1], abs=0.05)
    assert str(found[0].constraint) in str(found) and found[0].gloss[:20] in str(found)


def test_one_tableau_has_no_held_out_gain():
    found = breeder.suggest(maxent.tableaux_from_words({"bad": {"bat": 50, "bad": 0}}, ["Max"]))
    assert found[0].held_out_gain is None
    assert "held-out" not in str(found)


def test_hidden_feet_are_read_and_saved(tmp_path):
    rows = ["Input,Output,Hidden,Frequency,Iamb"]
    for a, b, c in (["pa", "ta", "ki"], ["mu", "ni", "so"], ["li", "ko", "na"]):
        parses = {
            f"ˈ{a}{b}{c}": {f"(ˈ{a}{b}){c}": 1},
            f"{a}ˈ{b}{c}": {f"({a}ˈ{b}){c}": 0, f"{a}(ˈ{b}{c})": 1},
            f"{a}{b}ˈ{c}": {f"{a}({b}ˈ{c})": 0},
        }
        for (output, own), count in zip(parses.items(), (0, 40, 0), strict=True):
            rows += [f"{a}{b}{c},{output},{p},{count},{mark}" for p, mark in own.items()]
    (tmp_path / "feet.csv").write_text("\n".join(rows), encoding="utf-8")
    found = breeder.suggest(tmp_path / "feet.csv")
    found.save(tmp_path / "more.csv")
    saved = maxent.fit(tmp_path / "more.csv")
    assert saved.tableaux.parses[0] == "(ˈpata)ki"
    assert saved.log_likelihood > -0.1 > -50 > found.before.log_likelihood


def test_bad_input_is_refused_and_no_file_is_lost(tmp_path):
    path, other = devoicing(tmp_path), tmp_path / "other.csv"
    other.write_text("Input,Output,Frequency,C\nx,Candidate#1,1,0\nx,pa,0,1\n", encoding="utf-8")
    before = path.read_bytes(), other.read_bytes()
    assert "must be words" in command("suggest", other, status=2).stderr
    assert "--overwrite" in command("suggest", path, "--out", other, status=2).stderr
    command("suggest", path, "--out", path, "--overwrite", status=2)
    assert (path.read_bytes(), other.read_bytes()) == before
