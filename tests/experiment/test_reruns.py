"""What a folder says was run is what was run, and test items have no part in it."""

import json

import numpy as np
import pytest
from support.experiments import VOICING, loaded, rows, written

import breeder
from breeder.runs.simulation import simulate

CHART = ",syll,voice,Lab,high\nP,-,-,+,0\nB,-,+,+,0\nT,-,-,-,0\nTS,-,+,-,0\nAA,+,+,-,-\nI,+,+,-,+\n"
RATED = "word,rating\nzat,1.125\nsa\u0303d,6\nmad,4\n"
EXPERIMENTS = {
    "everything": """
        noise = 0.1
        constraint = [{tree = "*[+voice]", weight = 0.2, freeze = ["weight"]}]
        classes.V = ["a", "i\u0303"]
        geometry = {Root = ["syll", "nas", "high", "Cor", "Lar"], Cor = ["ant"], Lar = ["voice"]}
        [[phase]]
        name = "First language"
        order = "blocked"
        groups."-stops, tense" = {winners = ["{p,t}Vd"], losers = ["{b,d}Vt"], frequency = 1.125}
        groups.pairs.sets = [["-an", "at", "ak"]]
        [[phase]]
        name = "L2"
        winners = ["'{b,d}Vtu"]
        [test]
        stimuli = "rated.csv"
        winners = ["sad"]
        losers = ["zap"]
    """,
    "own chart": """
        learner = "maxent"
        features = "chart.csv"
        winners = ["{P,T}{AA,I}{B,TS}"]
        geometry = {Root = ["high", "Lab", "Lar"], Lab = [], Lar = ["voice"]}
    """,
    "alternation": 'winners = ["bad -> bat", "bada -> bada"]\ntest.winners = ["dab -> dap"]',
}


def contents(folder):
    paths = [path for path in folder.rglob("[!.]*.*") if path.is_file()]
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return files | {"manifest.json": json.loads(files["manifest.json"])}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_folders_own_file_reruns_to_the_same_files(tmp_path, name):
    written(tmp_path, CHART, "chart.csv"), written(tmp_path, RATED, "rated.csv")
    path = written(tmp_path, EXPERIMENTS[name])
    first = breeder.run(path, tmp_path / "first", {"runs": 2, "trials": 20})
    second = breeder.run(first.folder / "experiment.toml", tmp_path / "second")
    assert contents(first.folder) == contents(second.folder)
    assert first.experiment.task.words == breeder.load(path).task.words


@pytest.mark.parametrize("learner", ["breeder", "maxent"])
@pytest.mark.parametrize(
    ("training", "test"),
    [
        (VOICING, 'winners = ["ˈʃuːm.plo", "pad"]\nlosers = ["ɲyx", "bad"]'),
        ('winners = ["{p,t}a{b,d}"]', 'winners = ["ʃuːm", "papa"]'),
        ('winners = ["bad -> bat", "bida -> bida"]', 'winners = ["ʃuːm -> sun", "bad -> ba"]'),
    ],
)
def test_test_items_never_influence_training(tmp_path, learner, training, test):
    settings = {"learner": learner, "trials": 40, "mutation.exposure_below": 1}
    alone = simulate(loaded(tmp_path, training, settings), 1)
    tested = simulate(loaded(tmp_path, f"{training}\n[test]\n{test}", settings), 1)
    assert "items.csv" in tested and "items.csv" not in alone
    for name in ("history.npz", "population.csv"):
        assert alone[name] == tested[name]


def test_each_test_item_has_its_results_by_run_and_on_average(tmp_path):
    text = VOICING + '[test]\nwinners = ["sad", "fib"]\nlosers = ["zat"]\nstimuli = "rated.csv"'
    written(tmp_path, "word\nmun\n", "rated.csv")
    settings = {"learner": "maxent", "runs": 2, "trials": 30}
    results = breeder.run(written(tmp_path, text), tmp_path / "out", settings)
    by_run = [rows(results.file(run, "items.csv")) for run in (1, 2)]
    harmonies = [[float(row["harmony"]) for row in table] for table in by_run]
    assert harmonies[1] == pytest.approx(results.harmony(["mun", "sad", "fib", "zat"], 2), abs=1e-5)
    chances = [float(row["probability"]) for row in by_run[0] if row["label"] == "winner"]
    assert np.mean(chances) == pytest.approx(results.result(1)["test"], abs=1e-5)
    means = rows(results.folder / "items.csv")
    assert [float(row["harmony"]) for row in means] == pytest.approx(
        np.mean(harmonies, 0), abs=1e-5
    )
    assert means[0]["probability"] == ""
