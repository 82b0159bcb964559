"""Learning, scoring and sampling, from Python and from the command line."""

import json
import unicodedata
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from support.commands import contents
from support.lexicons import QUICK, harmonic_words, is_harmonic, lexicon_of

import breeder
from breeder.cli import main
from breeder.runs.scoring import agreement
from breeder.search.settings import LexiconSettings
from phonology import InputError, mark_table, parse
from phonology.tables import read_table

WORDS = harmonic_words()
BRIEF = QUICK | {"generations": 4, "choices": 8000}
CHART = "\tson\tcont\tlab\nP\t-\t-\t+\nT\t-\t-\t-\nS\t-\t+\t-\nL\t+\t+\t-\nNG\t+\t-\t-\n"
ONSETS = {"P": 300, "T": 300, "S": 300, "L": 200, "P L": 90, "S T": 80, "S P": 60, "S L": 3}


def command(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def cells(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    return breeder.learn(WORDS, tmp_path_factory.mktemp("lexicon") / "out", QUICK)


def test_harmony_is_found_with_no_tier_given(learned):
    good = learned.harmony(["pintek", "pontuk", "tikelpin", "sulnodut"])
    assert (good > learned.harmony(["pintok", "pontik", "tikelpun", "silnodut"]) + 2).all()
    assert (learned.harmony(["pitek", "kodut"]) > learned.harmony(["pited", "kodub"]) + 1).all()
    assert learned.result()["accuracy"] > 0.75
    assert learned.result()["perplexity_as_bred"] < 10


def test_the_table_of_constraints_is_true_of_the_lexicon(learned):
    rows = list(read_table(learned.file(1, "constraints.csv")).records("constraint"))
    trees, weights = learned.history().grammar()
    assert {parse(r["constraint"]): float(r["weight"]) for r in rows} == dict(
        zip(trees, weights, strict=True)
    )
    for row in rows:
        marks = dict(zip(WORDS, mark_table([row["constraint"]], WORDS)[0], strict=True))
        exceptions = list(filter(None, row["exceptions"].split("; ")))
        assert int(row["observed"]) == sum(marks.values())
        assert len(exceptions) == min(5, np.count_nonzero(list(marks.values())))
        assert all(marks[word] for word in exceptions)
    assert float(rows[0]["expected"]) > 10 * int(rows[0]["observed"])


def test_inspect_and_report_open_the_folder(learned):
    listed = json.loads(command("inspect", learned.folder, "--json").stdout)
    assert len(listed) == learned.result()["grammar_size"]
    command("inspect", learned.folder, "--trial", 0)
    command("report", learned.folder)
    assert learned.curve()["accuracy"][0] == 0.5


def test_every_constraint_has_an_ancestry_that_starts_from_a_random_tree(learned):
    trees = learned.history().grammar().trees
    lines = [breeder.ancestry(learned, tree) for tree in trees]
    for tree, line in zip(trees, lines, strict=True):
        births = list(map(line.pedigree.birth, line.line))
        assert births[0].cause in ("founder", "immigrant") and births[-1].tree == tree
        assert all(a.tree in b.parents and a.trial <= b.trial for a, b in pairwise(births))
    assert any("mutation (" in step.cause for line in lines for step in line.steps)
    assert "was born at generation" in command("ancestry", learned.folder).stdout


def test_files_depend_on_the_seed_and_not_on_the_workers(tmp_path):
    for name, seed, jobs in (("a", 1, 1), ("b", 1, 2), ("c", 2, 1)):
        breeder.learn(WORDS, tmp_path / name, BRIEF | {"runs": 2, "seed": seed}, jobs=jobs)
    a, b, c = (contents(tmp_path / name) for name in "abc")
    assert a == b
    assert a["runs.csv"] != c["runs.csv"]


def test_bare_onsets_with_repeats_or_with_counts(tmp_path):
    chart = written(tmp_path / "chart.txt", CHART)
    lists = {
        "repeats": "".join(f"{onset}\r\n" * count for onset, count in ONSETS.items()),
        "counts": "".join(f"{onset}\t{count}\n" for onset, count in ONSETS.items()),
        "table": "\ufeffGloss,Word,Freq\n" + "".join(f"x,{o},{n}\n" for o, n in ONSETS.items()),
    }
    quick = [f"--set={key}={value}" for key, value in QUICK.items()]
    harmonies = []
    for name, text in lists.items():
        words = written(tmp_path / f"{name}.txt", text)
        command("learn", words, "--features", chart, "--out", tmp_path / name, *quick)
        tested = ["P L", "S L", "L P", "P", "NG"]
        harmonies.append(breeder.score(tmp_path / name, tested).harmony.tolist())
    assert harmonies[0] == harmonies[1] == harmonies[2]
    common, rare, absent, single, unused = harmonies[0]
    assert common > rare > absent
    assert single > unused + 1
    common, rare, absent = breeder.score(tmp_path / "counts", ["P L", "S L", "L P"]).wordlikeness
    assert common - 2 > rare > absent + 1


def test_given_constraints_stay_and_the_grammar_keeps_to_its_size(tmp_path):
    given = ["*[+lat][+lat][+lat][+lat]", "*[αback][-αback] on tier V", "*V"]
    results = breeder.learn(WORDS, tmp_path, QUICK | {"constraints": given, "grammar_size": 6})
    history = results.history()
    grammar = dict(zip(*history.grammar(), strict=True))
    assert all(parse(text) in grammar for text in given)
    assert grammar[parse(given[1])] > 2
    assert max(len(history.entries(at)[0]) for at in range(len(history.trials))) == 6


@pytest.mark.parametrize("tiers", [[], ["V"]])
def test_a_given_tier_is_used_where_none_may_evolve(tiers):
    plain = BRIEF | {"mutation": {"tier": 0, "skip": 0}, "syllables": False, "tiers": tiers}
    grammar = " ".join(map(str, breeder.learn(WORDS, settings=plain).to_grammar().trees))
    assert ("on tier" in grammar) == bool(tiers)
    assert "σ" not in grammar


def test_a_confined_grammar_has_only_the_users_bans(tmp_path):
    own = written(tmp_path / "own.txt", "*[αback][-αback] on tier V\n*[+lat][+lat]\n")
    grammar = breeder.learn(WORDS, settings=BRIEF | {"confine": str(own)}).to_grammar()
    assert grammar.marks(["pitok", "pited", "ptek"]).sum(axis=0).tolist() == [1, 0, 0]
    with pytest.raises(InputError, match="ban structures"):
        breeder.learn(WORDS, settings={"confine": str(written(own, "+V\n"))})


def test_without_breeding_no_tree_has_a_parent():
    results = breeder.learn(WORDS, settings=BRIEF | {"offspring": 0, "strictness": 0})
    assert results.result()["accuracy"] > 0.65
    assert (results.history().arrays["births"][:, 1:3] == -1).all()


@pytest.mark.parametrize("selection", ["tournament", "lexicase"])
def test_other_selection_schemes(tmp_path, selection):
    results = breeder.learn(WORDS, tmp_path, BRIEF | {"selection": selection})
    assert results.result()["accuracy_as_bred"] > 0.65


def test_two_words_give_an_empty_grammar_that_every_command_opens(tmp_path):
    results = breeder.learn(["pa", "ti"], tmp_path, BRIEF)
    assert results.harmony(["ap"]).tolist() == [0]
    assert "is empty" in (tmp_path / "summary.txt").read_text(encoding="utf-8")
    for name in ("inspect", "report", "sample"):
        command(name, tmp_path)


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        ("", [], "no words"),
        ("pa\npa\n", [], "at least 2 different words"),
        ("pa\nt#a\n", [], "row 2: Cannot read the word 't#a'"),
        ("pa\t3\nta\tmany\n", [], "row 2, column 2"),
        ("pa\t3\nta\t-1\n", [], "a frequency is from 0"),
        ("pa\ntad → tat\n", [], "has an input"),
        ("pa\nta\n", ["--tier", "[+nas]"], "No segment of the words"),
        ("pa\nta\n", ["--constraint", "Max"], "Max does not"),
        ("pa\nta\n", ["--set", "generation=3"], "generations"),
        ("pa\nta\n", ["--jobs", "0"], "jobs cannot be 0"),
    ],
)
def test_bad_input_names_its_cause_and_makes_no_folder(tmp_path, text, options, complaint):
    words = written(tmp_path / "words.txt", text)
    assert (
        complaint in command("learn", words, "--out", tmp_path / "out", *options, status=2).stderr
    )
    assert not (tmp_path / "out").exists()


def test_earlier_results_survive_a_refusal_or_a_failure(learned):
    before = contents(learned.folder)
    with pytest.raises(InputError, match="already holds results"):
        breeder.learn(WORDS, learned.folder)
    with pytest.raises(InputError, match="is needed for the new results"):
        breeder.learn(learned.folder / "lexicon.csv", learned.folder, overwrite=True)
    with pytest.raises(InputError, match="tier"):
        breeder.learn(WORDS, learned.folder, {"tiers": ["[+cg]"]}, overwrite=True)
    assert contents(learned.folder) == before


def test_the_word_word_is_a_header_only_at_the_top(tmp_path):
    for text, count in (("word\npa\nta\n", 2), ("pa\nword\nta\n", 3)):
        assert len(lexicon_of(written(tmp_path / "words.txt", text))) == count


def test_score_keeps_words_as_given_and_passes_labels_on(learned, tmp_path):
    words = ["pitek", unicodedata.normalize("NFD", "pĩtok"), "p i t o k", "-tok", "pi.tek", "pitek"]
    listed = written(tmp_path / "test.txt", "".join(f"{w}\tgroup {len(w)}\n" for w in words))
    header, *rows = cells(command("score", learned.folder, listed, "--violations"))
    assert header == ["word", "harmony", "label", "wordlikeness", "violations"]
    assert [(row[0].strip(), row[2]) for row in rows] == [(w, f"group {len(w)}") for w in words]
    assert [float(row[1]) for row in rows] == pytest.approx(learned.harmony(words))
    assert rows[0][1] == rows[4][1]
    scores = breeder.score(learned, pd.DataFrame({"word": words}))
    totals = [-sum(marks * weight for _, marks, weight in each) for each in scores.violations()]
    assert totals == pytest.approx(scores.harmony)
    assert not breeder.score(learned, words[2:], trial=0).harmony.any()


def test_score_correlates_with_ratings(learned, tmp_path):
    table = written(tmp_path / "r.csv", "Rating,Word\n1,pitek\n0,pitok\n,pa\n1,potuk\n0,potik\n")
    lines = command("score", learned.folder, table, "--ratings=rating").stderr.splitlines()[-2:]
    assert [line.split(":")[0] for line in lines] == ["harmony", "wordlikeness"]
    assert all(line.endswith("AUC 1.000 (4 words)") for line in lines)
    refusal = command("score", learned.folder, table, "--ratings=ratng", status=2)
    assert "Rating" in refusal.stderr
    assert not refusal.stdout


def test_scores_are_shown_with_a_blank_for_what_cannot_be_read(learned, tmp_path):
    scores = breeder.score(learned, written(tmp_path / "test.txt", "pitek\npi$ek\n"))
    assert np.isnan(scores.wordlikeness).tolist() == [False, True]
    assert f"{scores.wordlikeness[0]:.2f}" in str(scores)
    assert "1 of 2 words cannot be read" in scores._repr_html_()


def test_agreement_is_scipys():
    rng = np.random.default_rng(0)
    harmony, labels = rng.integers(-5, 1, 80), rng.integers(0, 2, 80)
    found, good, bad = agreement(harmony, labels), harmony[labels == 1], harmony[labels == 0]
    assert found.spearman == pytest.approx(stats.spearmanr(harmony, labels).statistic)
    assert found.auc == pytest.approx(
        stats.mannwhitneyu(good, bad).statistic / good.size / bad.size
    )


def test_an_experiment_can_be_scored_but_not_sampled(tmp_path):
    results = breeder.run("voicing", tmp_path / "out", {"runs": 2, "trials": 100})
    words = written(tmp_path / "words.txt", "pid\nbit\n")
    rows = cells(command("score", results.folder, words, "--run", 2))[1:]
    assert [float(row[1]) for row in rows] == pytest.approx(results.harmony(["pid", "bit"], 2))
    assert len(rows[0]) == 2  # and no wordlikeness
    assert "breeder learn" in command("sample", results.folder, status=2).stderr


def test_samples_are_new_and_obey_the_language(learned):
    drawn = cells(command("sample", learned.folder, "--count", 200, "--seed", 3))[1:]
    words = [word for word, *_ in drawn]
    assert len(set(words) - set(WORDS)) == 200
    assert np.mean(list(map(is_harmonic, words))) > 0.9
    assert [float(row[1]) for row in drawn] == pytest.approx(learned.harmony(words))
    poor = breeder.sample(learned, 5, length=5, most_harmony=-1)
    assert [len(word.segments) for word in poor.words] == [5] * 5
    assert (poor.harmony <= -1).all()


def test_the_manual_gives_every_default():
    docs = Path(__file__).parents[2] / "docs"
    page = "".join((docs / name).read_text("utf-8") for name in ("lexicons.md", "search.md"))
    defaults = msgspec.to_builtins(LexiconSettings())
    del defaults["mutation"]
    assert [k for k, v in defaults.items() if f"| `{k}` | `{json.dumps(v)}` |" not in page] == []
