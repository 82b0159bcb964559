import json

import numpy as np
import pytest
from support.saved_runs import learn_harmony, run_text
from support.tex import compiled

import breeder
import phonology
from phonology.latex import whole_document

NEW_WORDS = ["pad", "bat", "bad", "at.lap", "ˈstɹɛŋθ", "a"]


@pytest.mark.parametrize("folder", ["bred", "maxent", "fixed"])
@pytest.mark.parametrize("top", [0, 2, 10_000])
def test_the_columns_add_up_to_the_harmony_of_the_raw_trees(request, folder, top):
    results = request.getfixturevalue(folder)
    tableau = breeder.why(results, NEW_WORDS, top=top)
    harmony = results.harmony(NEW_WORDS)
    [built] = tableau.tableaux
    shown = [np.dot(row.marks, [column.weight for column in built.columns]) for row in built.rows]
    for column, tree in zip(built.columns, tableau.parts[0].trees, strict=True):
        marks = [tree.sign * phonology.marks(tree, word) for word in NEW_WORDS]
        assert [row.marks[column.number - 1] for row in built.rows] == marks
    assert shown + tableau.others == pytest.approx(harmony)
    assert tableau.probability == pytest.approx(np.exp(harmony) / np.exp(harmony).sum())


def test_new_words_part_what_the_stimuli_confound(fixed, command):
    bad, pat = json.loads(command("why", fixed.folder, "bad", "pat", "--json").stdout)
    assert (bad["harmony"], pat["harmony"]) == (-0.51, -1.51)  # the one founder, *ω, weighs 0.01
    places = {each["constraint"]: each["places"] for each in pat["constraints"]}
    assert places == {"*[-voice]]σ": [[2]], "*[σ[+voice]": [], "*ω": [[0, 1, 2]]}
    assert "⟨b⟩ad" in command("why", fixed.folder, "bad", "pat").stdout


def test_without_words_it_is_the_choice_that_the_learner_faced(bred):
    curve = bred.curve(1)
    for trial in curve["trial"][curve["error"] == 1][-3:]:
        tableau = breeder.why(bred, trial=trial)
        assert tableau.words[1].text == curve["loser"][trial - 1]
        assert tableau.probability[0] == pytest.approx(curve["probability"][trial - 1], abs=1e-6)


def test_only_the_candidates_of_one_input_compete(tmp_path):
    results = breeder.run("devoicing", tmp_path, {"runs": 1, "trials": 2})
    assert {each.input for each in breeder.why(results, ["pap"]).tableaux} == {"/pab/", "/pap/"}
    mixed = breeder.why(results, ["bad → bad", "bad → bat", "pid → pit", "pid → pid"])
    assert [len(each.rows) for each in mixed.tableaux] == [2, 2]
    assert mixed.probability.sum() == pytest.approx(2)
    [new] = breeder.why(results, ["zob"]).tableaux
    assert {row.candidate: row.is_faithful for row in new.rows} == {"zob": True, "zop": False}
    assert breeder.why(results).words


def test_an_input_with_given_losers_competes_with_those(tmp_path):
    text = """
    runs = 1
    trials = 2
    sets = [["bad → bat", "bad → bad", "bad → ba"], ["tab → tap", "tab → tab"]]
    """
    results = run_text(tmp_path, text)
    explanation = breeder.why(results, ["bat"])
    assert {word.text for word in explanation.words} == {"bad → bat", "bad → bad", "bad → ba"}
    odds = np.exp(results.harmony(explanation.words))
    assert explanation.probability == pytest.approx(odds / odds.sum())


def test_results_without_a_folder_are_shown_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trees = [phonology.parse("*[-voice]]σ"), phonology.parse("*[σ[+voice]")]
    grammar = phonology.Grammar(trees, np.array([2.0, 0.5]))
    assert breeder.why(grammar, ["pad", "bat"]).harmony.tolist() == [0, -2.5]
    assert "2.00  *[-voice]]σ" in str(breeder.inspect(grammar))
    run = breeder.Run(breeder.toolbox("voicing", {"population": 50}), seed=1)
    run.step(30)
    population = run.population()
    raw = phonology.Grammar(population, np.full(len(population), 0.01))
    assert breeder.why(population, NEW_WORDS).harmony == pytest.approx(raw.harmony(NEW_WORDS))
    given = breeder.maxent.Tableaux.from_arrays([[1, 0], [0, 1]], [9, 1], inputs=["bait"])
    fit = breeder.maxent.fit(given)
    assert breeder.why(fit, ["bait"]).probability == pytest.approx([0.9, 0.1])
    assert str(breeder.inspect(fit)) == str(fit)
    unsaved = breeder.run("voicing", settings={"runs": 1, "trials": 2})
    names = [breeder.write_report(each).name for each in (grammar, population, fit, unsaved)]
    assert names == ["grammar.html", "population.html", "fit.html", "voicing.html"]
    assert "0.900" not in (tmp_path / "grammar.html").read_text("utf-8")
    assert "0.900" in (tmp_path / "fit.html").read_text("utf-8")


def test_a_segment_that_a_lexicon_lacks_counts_as_it_does_in_a_score(tmp_path):
    results = learn_harmony(tmp_path)
    tableau = breeder.why(results, ["papap", "qapap"])
    assert tableau.harmony == pytest.approx(results.harmony(["papap", "qapap"]))
    assert tableau.others[1] < 0 and "lacks q" in tableau.note
    assert breeder.why(results, ["papap", "ppp"], trial=0).probability.tolist() == [0.5, 0.5]


def test_latex_keeps_notation_as_text(fixed, command, tmp_path):
    shown = command("why", fixed.folder, "ʃat", "pad", "--latex").stdout
    assert shown.isascii() and r"\textesh" in shown
    compiled(whole_document("", shown), tmp_path)


def test_bad_words_are_named(fixed, command):
    assert "'b$t'" in command("why", fixed.folder, "b$t", status=2).stderr
    assert "Give the words" in command("why", fixed.folder, "--trial", 0, status=2).stderr
