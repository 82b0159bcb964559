import json

import numpy as np
import pytest
from support.saved_runs import learn_harmony

import breeder

NEW_WORDS = ["pad", "bat", "bad", "at.lap", "ˈstɹɛŋθ", "a"]


@pytest.mark.parametrize("folder", ["bred", "maxent", "fixed"])
@pytest.mark.parametrize("top", [0, 2, 10_000])
def test_the_columns_add_up_to_the_harmony_of_the_raw_trees(request, folder, top):
    results = request.getfixturevalue(folder)
    tableau = breeder.why(results, NEW_WORDS, top=top)
    harmony = results.harmony(NEW_WORDS)
    shown = sum(column.weight * np.array(column.marks) for column in tableau.columns)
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


def test_a_table_too_wide_for_a_terminal_numbers_its_constraints(maxent):
    tableau = breeder.why(maxent, ["pad", "bat"], top=12)
    head, key = (next(x for x in str(tableau).splitlines() if y in x) for y in ("harmony", "C1  *"))
    assert head.split()[:2] == ["C1", "C2"] and key.startswith(f"C1  {tableau.columns[0].tree}")


def test_words_without_an_input_are_said_to_be_faithful(tmp_path):
    results = breeder.run("devoicing", tmp_path, {"runs": 1, "trials": 2})
    assert "no input" in breeder.why(results, ["bad", "bat"]).note
    assert not breeder.why(results, ["bad → bad", "bad → bat"]).note


def test_a_segment_that_a_lexicon_lacks_counts_as_it_does_in_a_score(tmp_path):
    results = learn_harmony(tmp_path)
    tableau = breeder.why(results, ["papap", "qapap"])
    assert tableau.harmony == pytest.approx(results.harmony(["papap", "qapap"]))
    assert tableau.others[1] < 0 and "lacks q" in tableau.note


def test_latex_keeps_notation_as_text(fixed, command):
    shown = command("why", fixed.folder, "ʃat", "pad", "--latex").stdout
    assert shown.isascii() and r"\textesh" in shown and shown.count(r"\\") == 4


def test_bad_words_are_named(fixed, command):
    assert "'b$t'" in command("why", fixed.folder, "b$t", status=2).stderr
    assert "Give the words" in command("why", fixed.folder, "--trial", 0, status=2).stderr
