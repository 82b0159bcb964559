import io
import json
import math
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.sparse import csr_array
from support.tableau_samples import EXPERIMENTS, bait
from support.tex import compiled

from breeder import maxent, run_on_tableaux
from breeder.cli import main
from breeder.maxent.latex import latex_table
from breeder.maxent.saving import trajectory_columns
from phonology import InputError

TABLE = "Input,Output,Frequency,NoCoda,Max\npat,pat,20,1,0\npat,pa,10,0,1\npat,pa.ta,80,0,0\n"
BUNDLED = {
    path.stem: document
    for path in EXPERIMENTS.glob("*.toml")
    if (document := tomllib.loads(path.read_text())).get("kind") in ("tableaux", "bounds")
}


@pytest.fixture
def breeder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)
    Path("w.csv").write_text("Max,2\nNoCoda,1\n")

    def breeder(line, status=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return breeder


def table(text):
    return pd.read_csv(io.StringIO(text), sep="\t")


def test_fit_prints_json_and_takes_priors(breeder):
    plain = json.loads(breeder("fit t.csv --json"))
    assert plain["weights"] == pytest.approx({"NoCoda": math.log(4), "Max": math.log(8)})
    assert plain["log_likelihood"] == pytest.approx(
        sum(n * math.log(n / 110) for n in (20, 10, 80))
    )
    Path("p.csv").write_text("Constraint,Mu,Sigma\nMax,7,0.00001\n")
    pinned = json.loads(breeder("fit t.csv --json --prior p.csv --sigma2 1e9"))
    assert pinned["weights"]["Max"] == pytest.approx(7)
    assert "sigma2 must be" in breeder("fit t.csv --sigma2 0", status=2)
    assert "nowhere.csv" in breeder("fit nowhere.csv", status=2)


def test_a_plain_fit_imports_nothing_slow(breeder):
    script = (
        "import sys; from breeder.cli import main; main(['fit', 't.csv'], standalone_mode=False); "
        "print({'scipy', 'pandas', 'numba', 'matplotlib', 'networkx'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert printed.endswith("set()\n")


def test_saved_weights_predict_new_tableaux(breeder):
    breeder("fit t.csv --out fit")
    Path("new.csv").write_text("Input,Output,Max,NoCoda\nbit,bit,0,1\nbit,bi,1,0\n")
    for weights in ("fit", "fit/grammar.json", "fit/weights.csv"):
        predicted = table(breeder(f"tableaux predict new.csv --weights {weights}"))["predicted"]
        assert predicted.tolist() == pytest.approx([2 / 3, 1 / 3])
    warm = table(breeder("tableaux predict new.csv --weights fit --temperature 0.5"))
    assert warm["predicted"].tolist() == pytest.approx([0.8, 0.2])
    assert "--overwrite" in breeder("fit t.csv --out fit", status=2)
    assert "already exists" in breeder("tableaux predict t.csv --weights fit --plot fit/fit.png", 2)


def test_compare_drops_each_constraint_and_keeps_the_prior(breeder):
    tests = table(breeder("tableaux compare t.csv --tsv")).set_index("grammar")
    assert tests["nested_in"].dropna().to_dict() == {"without NoCoda": "t", "without Max": "t"}
    shrunk = table(breeder("tableaux compare t.csv --drop Max --sigma2 1e-12 --tsv"))
    assert shrunk["log_likelihood"].tolist() == pytest.approx([110 * math.log(1 / 3)] * 2)


def test_cross_validate_and_simulate(breeder):
    scores = table(breeder("tableaux cross-validate t.csv --sigma2 0.001,10 --l1 1000 --tsv"))
    assert scores.set_index("prior")["held_out"].idxmax() == "sigma2=10"
    summary = table(breeder("tableaux simulate t.csv --weights w.csv --runs 50 --tsv"))
    assert summary["median"].tolist() == pytest.approx([1, 2], abs=0.2)


def test_both_rules_learn_from_the_same_start_and_order(breeder):
    Path("order.csv").write_text("input,output\npat,pa\npat,pat\n")
    both = table(breeder("tableaux learn t.csv --rule gradient --rule winnow --order order.csv"))
    assert both["learner"].tolist() == ["gradient"] * 3 + ["winnow"] * 3
    assert both.loc[both["step"] == 0, "w(Max)"].tolist() == [1, 1]
    assert both.loc[both["step"] == 1, "w(Max)"].max() < 1


def test_users_text_stays_text(tmp_path):
    names = [r"\input{x}_$^&%#~", "=A1"]
    tableaux = maxent.Tableaux.from_arrays(
        [[1, 0], [0, 1]], [3, 1], constraints=names, inputs=["$a_"], outputs=["[ŋ̥a]", "*'b--<c>"]
    )
    maxent.save_fit(maxent.fit(tableaux), tmp_path)
    maxent.save_trajectories({"$_": maxent.Learner().learn(tableaux, 2)}, tmp_path)
    assert "\n =A1," in (tmp_path / "weights.csv").read_text()
    assert list(maxent.read_weights(tmp_path / "weights.csv")) == names
    assert r"\input" not in (tmp_path / "tableaux.tex").read_text()
    compiled((tmp_path / "tableaux.tex").read_text(), tmp_path)


def test_a_fit_is_saved_with_numbers_for_names_and_no_marks_at_all(tmp_path):
    tableaux = maxent.Tableaux.from_arrays(csr_array((2, 1)), [1, 1], inputs=[7], outputs=[1, 2])
    maxent.save_fit(maxent.fit(tableaux, maxent.Prior(sigma2=49)), tmp_path)
    assert json.loads((tmp_path / "grammar.json").read_text())["prior"]["sigma2"] == {"C1": 49}
    assert json.loads((tmp_path / "tableaux.json").read_text())["inputs"] == ["7"]


def test_learners_with_different_constraints_share_a_table():
    learned = {"all": bait(), "less": bait().without("NoCoda")}
    columns = trajectory_columns({k: maxent.Learner().learn(t, 1) for k, t in learned.items()})
    assert pd.isna(columns["w(NoCoda)"]).tolist() == [False, False, True, True]


def test_a_long_tableau_keeps_its_observed_and_its_likely_candidates():
    tableaux = maxent.Tableaux.from_arrays([[n] for n in range(100)], [0] * 99 + [1])
    lines = maxent.text_tableaux(tableaux, [1]).splitlines()
    assert [line.lstrip("→").split()[1] for line in lines[2:-1]] == [*map(str, range(1, 30)), "100"]
    assert lines[-1] == "(and 70 less likely)"


def test_the_plot_pools_single_trials_without_hiding_a_misfit():
    trials = maxent.Tableaux.from_arrays([[1], [0]] * 4, [1, 0] * 3 + [0, 1], 2)
    points = maxent.plot_fit(trials, [0]).axes[0].collections[0].get_offsets()
    assert points.tolist() == [[0.75, 0.5], [0.25, 0.5]]
    assert len(maxent.plot_fit(bait(), [1, 2]).axes[0].collections[0].get_offsets()) == 2


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_experiment_repeats_from_its_saved_settings(name, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "breeder.figures.save_figure", lambda figure, *paths: [p.touch() for p in paths]
    )
    summary = run_on_tableaux(name, tmp_path / "first", {"seed": 3, "runs": 4})
    assert summary.startswith(BUNDLED[name]["description"])
    assert len(list(tmp_path.glob("first/*.png"))) == 1
    assert run_on_tableaux(tmp_path / "first/experiment.toml", tmp_path / "second") == summary


def test_a_mistyped_setting_gets_a_suggestion(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'sigma2'"):
        run_on_tableaux("dutch", tmp_path, {"sigma": 1})


def test_a_table_of_results_is_typeset_with_its_text_as_text():
    table = latex_table({"grammar": ["50% ʃ"], "log_likelihood": [-1.5], "p": [2.5e-12]})
    assert r"\begin{tabular}{lrr}" in table
    assert r"50\% \textesh{} & $-$1.5000 & $2.5 \times 10^{-12}$ \\" in table


def test_a_comparison_under_a_prior_leaves_out_the_columns_of_the_test(breeder):
    assert "chi2" in breeder("tableaux compare t.csv --latex")
    assert "chi2" not in breeder("tableaux compare t.csv --sigma2 1")


def test_a_chart_is_not_ignored_for_want_of_constraints(breeder):
    assert "--constraints" in breeder("fit t.csv --features chart.csv", status=2)


def test_a_prior_that_leaves_every_winner_ahead_is_no_bad_fit():
    ranked = maxent.Tableaux.from_arrays([[0, 1], [1, 0], [0, 0], [0, 1]], [1, 0, 1, 0], 2)
    assert "badly" not in str(maxent.fit(ranked, maxent.Prior(sigma2=4)))
    clashing = maxent.Tableaux.from_arrays([[0, 1], [1, 0], [1, 0], [0, 1]], [1, 0, 1, 0], 2)
    assert "badly" in str(maxent.fit(clashing, maxent.Prior(sigma2=4)))
