import json
from collections import Counter

import numpy as np
import pytest
from support.saved_runs import QUICK, learn_harmony, run_text

import breeder
import phonology
from breeder.analysis.inspection import study as lexicons
from breeder.analysis.inspection.reading import MarkedWord
from breeder.analysis.inspection.solutions import Ending, Solutions
from phonology import InputError


def mean_chance(harmony, winners, losers):
    return np.mean([1 / (1 + np.exp(harmony(b) - harmony(a))) for a in winners for b in losers])


def test_a_known_grammar_is_read_exactly(fixed):
    grammar = breeder.inspect(fixed)
    codas, parochial, reward = grammar.active
    assert [str(entry.tree) for entry in grammar.active] == [
        "*[-voice]]σ",
        "*[+high][-voice]",
        "+[+voice Lab]]σ",
    ]
    assert (codas.weight, codas.count, codas.first_trial) == (2.0, 200, 0)
    assert [(str(v.tree), v.weight) for v in codas.variants] == [
        ("*[-voice]]σ", 1.5),
        ("*[σ[+voice]", 0.5),
    ]
    # Only the stimuli make the codas look more general than *[+high][-voice]: pi.ta parts them.
    assert not (parochial.more_general or codas.more_general or reward.more_general)
    assert codas.reading.coverage == {"losers": (8, 8), "winners": (0, 8)}
    assert [str(each) for each in codas.reading.classes] == ["[-voice] = {p, t}"]
    assert all(each.word.text[-1] in "pt" for each in codas.reading.marked)
    assert all(each.word.text[-1] in "bd" for each in codas.reading.spared)


def test_more_general_holds_beyond_the_stimuli_and_cut_lists_say_so(tmp_path):
    given = ", ".join(
        f'{{tree = "{tree}", weight = {weight}}}'
        for tree, weight in [("*[+round]", 3), ("*[-round]", 2), ("*[+round][-voice]", 1)]
    )
    text = f"""
    runs = 1
    trials = 1
    epsilon = 0
    mating = false
    mutation.exposure = 0
    winners = ["{{p,t,k}}{{u,o,i}}{{b,d}}"]
    losers = ["{{b,d}}{{u,o,i}}{{p,t,k}}"]
    constraint = [{given}]
    """
    grammar = breeder.inspect(run_text(tmp_path, text))
    rounded, unrounded, narrow = grammar.active
    assert (unrounded.macro.marks > rounded.macro.marks).all()
    assert not rounded.more_general and rounded in narrow.more_general
    assert "and 16 more" in " ".join(grammar.text(top=1).split())  # of the 24 with u or o


def test_a_solution_is_shown_by_a_run_that_passed_with_that_form():
    ends = [("*a", 0), ("*a", 0), ("*b", 0), ("*b", 1), ("*a", 0)]
    [found] = Solutions(
        (
            {"run": run, "success": passed, "accuracy": 1, "trials_to_criterion": 9},
            Ending(form, 1),
        )
        for run, (form, passed) in enumerate(ends, 1)
    ).to_list()
    assert (found["solution"], found["examples"]) == ("*b", {"*a": 1, "*b": 4})


def test_accuracy_lost_is_what_the_words_would_lose(fixed):
    winners = [a + v + b for a in "pt" for v in "ai" for b in "bd"]
    losers = [word[::-1] for word in winners]

    def rest(word):
        return -0.4 * (word[1:] in ("ip", "it")) + 0.2 * (word[-1] == "b")

    whole = mean_chance(lambda word: rest(word) - 2 * (word in losers), winners, losers)
    grammar = breeder.inspect(fixed)
    assert grammar.accuracy == pytest.approx(whole)
    lost = whole - mean_chance(rest, winners, losers)
    assert grammar[0].accuracy_lost == pytest.approx(lost, abs=1e-6)


@pytest.mark.parametrize("trial", [0, 1, 40, 77, 150])
def test_json_lists_the_whole_population_heaviest_first(bred, command, trial):
    found = json.loads(
        command("inspect", bred.folder, "--run", 2, "--trial", trial, "--json").stdout
    )
    weights = [entry["weight"] for entry in found]
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) == pytest.approx(QUICK["population"] * QUICK["zeta"])
    assert {entry["trial"] for entry in found} == {trial}
    words = bred.evidence.words
    marks = phonology.mark_table([entry["constraint"] for entry in found], words)
    assert -np.array(weights) @ marks == pytest.approx(bred.harmony(words, 2, trial))


@pytest.mark.parametrize("folder", ["bred", "maxent"])
def test_accuracy_is_that_of_the_saved_curve(request, folder):
    results = request.getfixturevalue(folder)
    for trial in (1, 13, 60):
        grammar = breeder.inspect(results, trial=trial)
        expected = results.curve()["accuracy"][grammar.trial - 1]
        assert grammar.accuracy == pytest.approx(expected, abs=1e-5)


def test_accuracy_is_that_of_the_trials_phase(tmp_path):
    text = """
    runs = 1
    trials = 30
    learner = "maxent"
    maxent.size = 3
    phase = [
        {name = "first", winners = ["pa", "ta"], losers = ["ba", "da"]},
        {name = "second", winners = ["bi", "pi"], losers = ["pu", "bu"]},
    ]
    test = {winners = ["ka"], losers = ["ga"]}
    """
    results = run_text(tmp_path, text)
    for trial in (30, 31):
        expected = results.curve()["accuracy"][trial - 1]
        assert breeder.inspect(results, trial=trial).accuracy == pytest.approx(expected, abs=1e-5)
    coverage = breeder.inspect(results).study.reading(phonology.parse("*b")).coverage
    assert (coverage["winners in first"], coverage["winners in second"]) == ((0, 2), (1, 2))


def test_the_timeline_agrees_with_each_snapshot_by_itself(bred):
    timeline = breeder.Timeline(bred, 1)
    first, diversity = {}, timeline.diversity()
    for at, trial in enumerate(timeline.trials):
        macros = bred.grammar(1, trial)
        for macro in macros:
            first.setdefault(macro.marks.tobytes(), trial)
        shares = np.array([macro.count for macro in macros]) / QUICK["population"]
        assert diversity["macro_constraints"][at] == len(macros)
        assert diversity["trees"][at] == sum(len(macro.members) for macro in macros)
        assert diversity["effective"][at] == pytest.approx(np.prod(shares**-shares))
    for entry in breeder.inspect(bred, 1):
        assert entry.first_trial == first[entry.macro.marks.tobytes()] <= entry.since_trial
    harmonies = timeline.harmonies(np.arange(len(timeline.trials)))
    assert harmonies[5] == pytest.approx(bred.harmony(bred.evidence.words, 1, timeline.trials[5]))


def test_a_trial_that_was_not_saved_is_said_not_to_be(tmp_path, command):
    results = breeder.run("voicing", tmp_path, QUICK | {"runs": 1, "history": 0})
    grammar = breeder.inspect(results, trial=100)
    assert grammar.trial == 0 and "trial 100 was not saved" in grammar.text()
    assert "not saved" in command("inspect", tmp_path, "--trial", 100, "--json").stderr


def test_a_run_has_one_solution_wherever_it_is_named(bred):
    summary = (bred.folder / "summary.txt").read_text("utf-8")
    for solution in breeder.solutions(bred):
        for form, rows in solution.by_form.items():
            assert {row["solution"] for row in rows} == {form}
            assert form in summary or not any(row["success"] for row in rows)
    for run in bred.finished():
        names = {str(entry.tree) for entry in breeder.inspect(bred, run).active}
        assert bred.result(run)["constraint"] in {*names, ""}


def test_raw_trees_and_drawings_are_an_option_away(fixed, command, tmp_path):
    raw = str(phonology.parse("*V[-son -voice]]σ"))
    assert raw not in command("inspect", fixed.folder).stdout
    shown = command("inspect", fixed.folder, "--raw", "--trees", "--out", tmp_path / "g.svg").stdout
    assert f"1.20  {raw}" in shown and "*PrWd" in shown and "differs on" in shown
    assert "weight 2.00" in (tmp_path / "g.svg").read_text(encoding="utf-8")
    assert breeder.inspect(fixed).table().loc[1, "copies"] == 200


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--run", 9], "no run 9"), (["--trial", 151], "no trial 151"), (["--trial", -1], "0 to 150")],
)
def test_what_is_not_there_is_refused(bred, command, options, message):
    assert message in command("inspect", bred.folder, *options, status=2).stderr


def test_one_runs_folder_points_to_the_whole(bred, command):
    refusal = command("inspect", bred.folder / "runs/0002", status=2).stderr
    assert f"Name {bred.folder}, with --run 2." in refusal


def test_a_damaged_run_spoils_no_other(copy, command):
    (copy / "runs/0001/history.npz").write_bytes(b"PK")
    (copy / "runs/0002/curve.csv").unlink()
    assert "history.npz is damaged" in command("inspect", copy, "--trial", 9, status=2).stderr
    assert "accuracy" in command("inspect", copy, "--run", 2, "--trial", 149).stdout
    shown = command("solutions", copy).stdout
    assert "in 2 runs" in shown and "Run 1 is left out" in shown


def test_solutions_join_variants_that_the_stimuli_confound(fixed, bred):
    (solution,) = breeder.solutions(fixed)
    assert solution.forms == Counter({"*[-voice]]σ": 2})
    found = breeder.solutions(bred).to_list()
    assert sorted(run for each in found for run in each["runs"]) == [1, 2, 3]
    assert sum(each["passed"] for each in found) == bred.table()["success"].sum()


@pytest.mark.parametrize(
    ("constraint", "word", "shown"),
    [
        ("*[-voice]]σ", "ˈbat.lip", "ˈba⟨t⟩.li⟨p⟩×2"),
        ("*s…ʃ", "saˈʃa", "⟨s⟩aˈ⟨ʃ⟩a"),
        ("*[+nas][-voice]", "k a n t a", "k a ⟨n . t⟩ a"),
        ("*[-voice]]σ", "bad → bat", "bad → ba⟨t⟩"),
    ],
)
def test_matches_are_shown_in_the_word(constraint, word, shown):
    assert str(MarkedWord.by(phonology.parse(constraint), phonology.read_word(word))) == shown


def test_a_comparison_points_to_its_conditions(tmp_path):
    breeder.compare("voicing", tmp_path, {"epsilon": [0.1, 0.2]}, {"runs": 1, "trials": 3})
    with pytest.raises(InputError, match=r"Name a condition, such as .*1-0\.1"):
        breeder.inspect(tmp_path, run=1)


def test_a_lexicons_constraints_stay_apart_and_unpruned(tmp_path):
    results = learn_harmony(tmp_path)
    trees, weights = results.history().grammar()
    grammar = breeder.inspect(results)
    assert {entry.tree: entry.weight for entry in grammar} == pytest.approx(
        {tree: weight for tree, weight in zip(trees, weights, strict=True) if weight}
    )
    assert all(not entry.is_inert and entry.counts for entry in grammar)
    assert "observed" in grammar.text()
    tableau = breeder.why(results, ["pat", "pad", "ttt"])
    assert tableau.harmony == pytest.approx(results.harmony(["pat", "pad", "ttt"]))


def test_a_sample_of_a_lexicon_keeps_its_rare_segments_and_exceptions(tmp_path, monkeypatch):
    folder = learn_harmony(tmp_path).folder
    (folder / ".breeder").unlink()  # and with it the checksums
    with (folder / "lexicon.csv").open("a", encoding="utf-8") as lexicon:
        lexicon.write("pat͡ʃa,1\n")
    table = "constraint,weight,observed,expected,exceptions\n*n…n,1,2,9,kinin; dunun\n"
    (folder / "runs/0001/constraints.csv").write_text(table, encoding="utf-8")
    monkeypatch.setattr(lexicons, "MOST_WORDS", 4)
    study = lexicons.opened(folder)
    evidence, is_whole = study.evidence, bool(study.sides)
    assert not is_whole and len(evidence.words) < 150 and "t͡ʃ" in evidence.inventory
    assert {"kinin", "dunun"} <= {word.text for word in evidence.words}
