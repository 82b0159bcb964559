"""`breeder compare` and the folder that it leaves."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import sparse, stats
from support.commands import contents
from support.conditions import cross

import breeder
from breeder.analysis.comparison.conditions import read_factors
from breeder.cli import main
from breeder.experiment import documents
from phonology.errors import InputError

DESIGN = """
kind = "comparison"
experiment = "voicing"

[settings]
runs = 4
trials = 100
population = 100
zeta = 0.1
test = { winners = ["pad"], losers = ["bat"] }

[conditions.start]
given = { constraint = [{ tree = "*[-voice]]σ", weight = 1, freeze = ["form"] }] }
"$idle/..$" = { epsilon = 0, mutation.exposure = 0 }

[follow]
coda = "*[-voice]]σ"
"""
OUT = Path("out")


def command(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line))
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    home = tmp_path_factory.mktemp("finished")
    (home / "design.toml").write_text(DESIGN, encoding="utf-8")
    return breeder.compare(home / "design.toml", home / "out")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, finished):
    shutil.copytree(finished.folder.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def unrendered(monkeypatch):
    """Figures are built and saved, but not rendered, which takes most of a small job's time."""
    monkeypatch.setattr("breeder.figures.figure_bytes", lambda figure, suffix: b"")


def test_the_table_counts_runs_that_never_get_there(finished):
    table = pd.read_csv(OUT / "comparison.csv")
    pd.testing.assert_frame_equal(table, finished.table(), check_dtype=False, atol=1e-6)
    given, idle = (row for _, row in table.iterrows())
    waits = pd.read_csv(OUT / given["folder"] / "runs.csv")["trials_to_criterion"]
    assert (given["success_rate"], given["trials_to_criterion"]) == (1, sorted(waits)[1])
    assert given["generalisation"] > 0.9
    assert idle[["success_rate", "reached", "trials_spent"]].tolist() == [0, 0, 100]
    assert idle[["generalisation", "grammar_size", "weight:coda"]].tolist() == [0.5, 0, 0]
    assert idle[["trials_to_criterion", "abruptness"]].isna().all()


def test_seeds_are_matched_and_differences_paired(finished):
    runs = finished.runs().set_index(["start", "run"])
    assert runs.loc["given", "seed"].tolist() == runs.loc["$idle/..$", "seed"].tolist()
    gaps = runs.loc["$idle/..$", "errors"] - runs.loc["given", "errors"]
    (found,) = finished.differences("errors", "start").itertuples()
    assert (found.pairs, found.difference) == (4, gaps.mean())
    assert found.high - found.difference == pytest.approx(3.1824 * gaps.sem(), rel=1e-4)


def test_the_summary_draws_a_conclusion_from_the_figures_that_are_plotted(finished):
    summary = " ".join((OUT / "summary.txt").read_text("utf-8").split())
    # Four pairs that all differ one way: 2 / 2⁴.
    assert (
        "Success rate: start=given leads with 1.00, but that could be chance. "
        "start=$idle/..$ is 1.00 behind (p = 0.125)."
    ) in summary
    spent = finished.table()["trials_spent"]
    assert f"trials to criterion: start=given leads with {spent[0]:.0f}, and the lead is" in summary
    assert f"-1.00 {spent[1] - spent[0]:.0f} (" in summary
    assert "Grammar size: the fewest" in summary
    panel = finished.figure().axes[2]
    assert " ".join(panel.get_title().split()) == "Mean trials to criterion"
    assert panel.collections[1].get_offsets()[:, 0].tolist() == spent.tolist()
    saved = pd.read_csv(OUT / "differences.csv").set_index("measure")
    waits = finished.runs().pivot(index="run", columns="start", values="trials_spent").T.to_numpy()
    assert saved["p"]["trials_spent"] == pytest.approx(stats.ttest_rel(*waits).pvalue, abs=1e-6)


def test_equal_conditions_have_no_leader_and_unequal_lengths_no_race(unrendered):
    idle = "--runs 2 --set epsilon=0 --set mutation.exposure=0 --set population=20"
    summary = command(f"compare voicing --vary trials=5,9 {idle} --out idle")
    assert "Success rate: none leads. All have 0.00." in summary
    assert "trials=5 leads" not in summary


@pytest.mark.parametrize("name", ["accuracy", "low"])
def test_a_factor_may_be_named_like_a_column(name, unrendered):
    vary = {name: {"short": {"trials": 3}, "long": {"trials": 5}}}
    comparison = breeder.compare("voicing", vary=vary, settings={"runs": 2, "population": 20})
    found = comparison.differences("trials", name)
    assert found[[f"{name}_level", "pairs", "difference"]].values.tolist() == [["long", 2, 2]]


def test_mean_curves_are_those_of_the_runs(finished):
    raw = finished.conditions["start=given"].curves().groupby("trial")["test"]
    ours = finished.curves().query("start == 'given' and measure == 'generalisation'")
    assert ours["mean"].tolist() == pytest.approx(raw.mean().tolist())
    high = (raw.mean() + 3.1824 * raw.sem()).clip(upper=1)
    assert ours["high"].tolist() == pytest.approx(high.tolist(), abs=1e-4)


def test_following_adds_up_the_trees_with_one_effect(finished):
    results, names = finished.conditions["start=given"], {"a": "*[σ[+voice]", "b": "+[+voice]]σ"}
    weights = finished.weights(names).query("start == 'given' and run == 2")
    assert weights["a"].tolist() == weights["b"].tolist()
    assert weights["a"].iloc[0] == 1
    with pytest.raises(InputError, match="'run' names a column"):
        finished.weights({"run": names["a"]})
    is_loser = np.array([word.segments[-1] in "ptk" for word in results.evidence.words])
    for trial, weight in zip(weights["trial"], weights["a"], strict=True):
        alike = [m for m in results.grammar(2, trial) if np.ptp(m.marks - is_loser) == 0]
        assert weight == pytest.approx(sum(macro.weight for macro in alike))


def test_resuming_in_workers_gives_the_same_files(finished):
    first, second = sorted(OUT.glob("[12]-*"))
    shutil.rmtree(first / "runs/0002")
    shutil.rmtree(second)
    (OUT / "comparison.csv").unlink()
    with pytest.raises(InputError, match="unfinished"):
        breeder.Comparison(OUT).table()
    assert "Success rate" in command("run design.toml --out out --resume --jobs 2")
    assert contents(OUT) == contents(finished.folder)


def test_a_condition_is_the_run_that_breeder_run_makes(unrendered):
    (OUT / "1-given/notes.txt").write_text("mine")
    small = "--runs 2 --set trials=9"
    command(f"compare voicing --vary seed=3 --vary mating=true,false {small} --out out --overwrite")
    command(f"run voicing --seed 3 --set mating=false {small} --out alone")
    assert contents(OUT / "2-3-false") == contents(Path("alone"))
    assert sorted(path.name for path in OUT.glob("[12]-*")) == ["1-3-true", "1-given", "2-3-false"]
    assert contents(OUT / "1-given") == {"notes.txt": b"mine"}
    assert breeder.Comparison(OUT).runs()["seed_level"].tolist() == ["3"] * 4


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare design.toml", "already holds results"),
        ("compare design.toml --resume --runs 5", "runs was 4"),
        ("compare design.toml --resume --vary start=given", "list of conditions was"),
        ("run voicing --resume", "of the kind 'comparison'"),
        ("compare voicing --overwrite", "nothing to compare"),
        ("compare voicing --overwrite --vary selection=best,bets", "With selection=bets.*'best'"),
        ("compare voicing --overwrite --vary epsilom=1,2", "Did you mean 'epsilon'"),
        ("compare voicing --overwrite --vary preset=none,nil", "no preset 'nil'"),
        ("compare voicing --overwrite --vary zeta=.5,0.50", "twice"),
        ("compare voicing --overwrite --vary zeta=1 --vary zeta=2", "varied twice"),
        ("compare voicing --overwrite --vary zeta=1,,2", "KEY=A,B"),
        ("compare voicing --overwrite --vary zeta=1,2 --set zeta=3", "both set and varied"),
        ("compare voicing --overwrite --vary zeta=1,2 --follow '*σ'", "cannot be followed"),
        ("compare design.toml --overwrite --vary epsilon=1,2", "both start and epsilon"),
        ("compare design.toml --overwrite --vary start=givn", "Did you mean 'given'"),
        ("compare out/1-given/experiment.toml --overwrite --vary zeta=1,2", "is needed"),
        (f"compare voicing --vary seed={','.join(map(str, range(201)))}", "limit is 200"),
    ],
    ids=lambda text: text[:60],
)
def test_refusals_lose_nothing(finished, line, message):
    assert re.search(message, command(f"{line} --out out", 2))
    assert contents(OUT) == contents(finished.folder)


def test_folders_are_safe_and_distinct_whatever_the_values():
    values = ["../..", "CON", "con", "a/b\\c:*?", "ʃ", "", "x" * 500, "[a]."]
    conditions = cross(documents.find("voicing"), {"description": values}, {})
    assert len({condition.folder.casefold() for condition in conditions}) == len(values)
    assert all(re.fullmatch(r"\d[\w.-]{,59}(?<!\.)", each.folder, re.ASCII) for each in conditions)


def test_values_may_hold_commas_and_apostrophes():
    factors = read_factors(["""a="x,y",'p,q',pa'ta,ta'pa,{b=1,c=[2,3]},m:f"""])
    assert factors == {"a": ["x,y", "p,q", "pa'ta", "ta'pa", {"b": 1, "c": [2, 3]}, "m:f"]}


def test_files_are_found_beside_the_comparison_file():
    Path("study").mkdir()
    for name in ("study/base", "study/other", "other"):
        Path(f"{name}.csv").write_text(f"word,label,group\npa,winner,{name}\nba,loser\n")
    design = 'kind = "comparison"\nexperiment = "base.csv"\nvary.stimuli = ["other.csv"]'
    Path("study/design.toml").write_text(design)
    for vary, group in (({}, "study/other"), ({"stimuli": ["other.csv"]}, "other")):
        (condition,) = cross(Path("study/design.toml"), vary, {})
        assert condition.experiment.task.stimuli[0].group == group


def test_presets_are_crossed_with_settings():
    plain, explore = cross(documents.find("voicing"), {"preset": [None, "explore"]}, {"zeta": 1})
    assert plain.experiment.settings == breeder.load("voicing", {"zeta": 1}).settings
    assert explore.experiment.settings == breeder.load("voicing", {"zeta": 1}, "explore").settings


@pytest.mark.parametrize("name", ["abruptness", "generality", "selection", "shj"])
def test_the_questions_are_asked_under_both_readings(name):
    settings = [each.experiment.settings for each in cross(documents.find(name), {}, {})]
    assert {each.mutation.exposure_below for each in settings} == {0.25, 1}


def test_the_six_types_are_those_of_shepard_hovland_and_jenkins():
    conditions = cross(documents.find("shj"), {"model": ["MaxEnt"], "variables": ["with"]}, {})
    neighbours = []
    for condition in conditions:
        words = [row.word for row in condition.experiment.task.stimuli if row.label == "winner"]
        corners = {tuple(sound in "ptkiu" for sound in word[1:]) for word in words}
        assert len(words) == 72
        adjacent = [[sum(np.not_equal(a, b)) == 1 for b in corners] for a in corners]
        neighbours.append("".join(sorted(str(sum(row)) for row in adjacent)))
    # A type is a shape on the cube: a face, two edges, a path, a star, a bend and a point, points.
    assert neighbours == ["2222", "1111", "1122", "1113", "0112", "0000"]


@pytest.mark.parametrize("verb", ["run", "compare"])
def test_a_comparison_file_without_its_kind(verb):
    Path("design.toml").write_text(DESIGN.replace("comparison", "Comparison"), encoding="utf-8")
    assert 'begins with kind = "comparison"' in command(f"{verb} design.toml", 2)


def test_test_items_and_their_groups_lead_the_summary(tmp_path, unrendered):
    path = tmp_path / "stimuli.csv"
    rows = ["pad,1,training,", "bat,0,training,", "sab,1,test,new", "zap,0,test,new"]
    path.write_text("\n".join(["word,label,phase,group", *rows]))
    settings = {"runs": 2, "trials": 5}
    comparison = breeder.compare(path, tmp_path / "tested", {"epsilon": [0.1, 0.2]}, settings)
    header = comparison.summary().splitlines()[2]
    assert header.split()[:6] == ["epsilon", "Runs", "Generalisation", "Test:", "new", "Success"]


def first_k(population, k):
    return (population * k)[:k]


WORDS = [a + b + c + "a" for a in "ptkmn" for b in "aiu" for c in "ptm"]
QUICK = {"runs": 2, "offspring": 100, "immigrants": 100}
TABLEAUX = pd.DataFrame(
    [
        (f"{onset}a{voiced}", f"{onset}a{coda}", 20 * (coda == voiceless), int(coda == voiceless))
        for onset in "lmnsh"
        for voiced, voiceless in ("bp", "dt")
        for coda in (voiced, voiceless)
    ],
    columns=["Input", "Output", "Frequency", "Ident"],
)


def with_sparse_marks(frame):
    """As a very large table is read."""
    tableaux = breeder.maxent.read_tableaux(frame)
    return replace(tableaux, marks=sparse.csr_array(tableaux.marks))


@pytest.mark.parametrize(
    ("task", "data", "settings"),
    [
        ("learn", pd.DataFrame({"word": WORDS}), {"generations": 1, "choices": 1000}),
        ("solve", [(word + "d", word + "t") for word in WORDS[::4]], {"folds": 1}),
        ("suggest", with_sparse_marks(TABLEAUX), {}),
    ],
    ids=["learn", "solve", "suggest"],
)
def test_a_search_is_compared_on_its_held_out_score_its_cost_and_its_time(
    task, data, settings, unrendered
):
    vary = {"selection": ["winnow", first_k]}
    comparison = breeder.compare(data, vary=vary, settings=QUICK | settings, task=task)
    runs = comparison.runs().set_index(["selection", "run"])
    assert runs.loc["winnow", "seed"].tolist() == runs.loc["first_k", "seed"].tolist()
    assert (runs["seconds"] > 0).all()
    table = comparison.to_frame().set_index("selection")
    for measure in ("held_out", "cost", "seconds"):
        means = runs[measure].groupby("selection", sort=False).mean()
        assert table[measure].tolist() == pytest.approx(means.tolist())
    (gap,) = comparison.differences("seconds", "selection")["difference"]
    assert gap == pytest.approx(means["first_k"] - means["winnow"])
    assert "CPU seconds: selection=" in comparison.summary()
    assert "<img" in comparison._repr_html_()


def test_a_comparison_file_names_its_task_and_finds_its_data_beside_it(unrendered):
    Path("study").mkdir()
    Path("study/words.txt").write_text("\n".join(WORDS))
    Path("study/design.toml").write_text(
        'kind = "comparison"\ntask = "learn"\nexperiment = "words.txt"\nvary.price = [1]\n'
        "[settings]\nruns = 1\ngenerations = 1\nchoices = 1000\noffspring = 100\nimmigrants = 100"
    )
    assert "Held-out score" in command("run study/design.toml --out priced")
    alone = breeder.learn(WORDS, settings=breeder.Results("priced/1-1").manifest["settings"])
    assert alone.result().items() < breeder.Results("priced/1-1").result().items()
    line = "compare study/words.txt --task learn --vary price=1,-1 --out bad"
    assert "With price=-1" in command(line, 2)
