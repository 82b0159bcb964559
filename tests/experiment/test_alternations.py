import json
import math

import numpy as np
import pytest
from support.experiments import from_table, loaded, rows, written

import breeder
from breeder.evolution.run import Run
from breeder.experiment.documents import BUNDLED
from breeder.experiment.gen import Gen
from breeder.runs.simulation import simulate
from phonology import IPA, InputError, read_word

FROZEN = ["form", "weight"]
# Neither mutation nor selection, so that the grammar stays as it is given.
STILL = {"population": 1, "mutation.exposure": 0, "mating": False, "faithfulness": False}
DEVOICING = "input,word,phase\nbad,bat,training\ndabad,dabat,training\npa,pa,training\n"


def fixed(weights):
    given = [{"tree": tree, "weight": w, "freeze": FROZEN} for tree, w in weights.items()]
    return STILL | {"constraint": given, "runs": 1, "trials": 10}


def run(folder, table, settings):
    return breeder.run(written(folder, table, "stimuli.csv"), folder / "out", settings)


def test_the_score_is_the_probability_of_producing_the_answer(tmp_path):
    settings = fixed({"*[-son +voice]]σ": 3, "Ident(voice)": 1})
    results = run(tmp_path, DEVOICING + "dab,dap,test\n", settings)
    onset, coda = 1 / (1 + math.exp(-1)), 1 / (1 + math.exp(-2))
    (item,) = rows(results.folder / "items.csv")
    assert (float(item["probability"]), item["produced"]) == (
        pytest.approx(onset * coda, 1e-5),
        "dap",
    )
    assert results.result(1)["test"] == pytest.approx(onset * coda, 1e-5)
    training = onset * coda, onset**2 * coda, 1
    assert results.result(1)["accuracy"] == pytest.approx(np.mean(training), 1e-5)
    gen = Gen.of([read_word("bad → bat")], IPA, also=[read_word("dap")])
    (_, best), *_ = gen.produce(results.history(1).grammar(), [read_word("dab")])[0]
    assert best == pytest.approx(onset * coda)


def test_the_candidates_are_the_same_whatever_the_answer(tmp_path):
    answers = ["dap", "dab", "tap", "tab", "das"]
    table = "input,word,phase,set\nbad,bat,training,\npa,pa,training,\n"
    table += "".join(f"dab,{answer},test,{answer}\n" for answer in answers)
    items = rows(run(tmp_path, table, fixed({"Ident(voice)": 1})).folder / "items.csv")
    chances = [float(item["probability"]) for item in items]
    assert chances[-1] == 0 and sum(chances) == pytest.approx(1, 1e-5)
    assert {item["produced"] for item in items} == {"dab"}


def test_inspect_shows_the_accuracy_of_production(tmp_path):
    settings = fixed({"*[-son +voice]": 9}) | {"made.count": 1}
    results = run(tmp_path, "input,word\nbadabad,badabat\npata,pata", settings)
    assert breeder.inspect(results, 1).accuracy == pytest.approx(0.5, abs=0.001)


def test_the_rivals_are_what_the_grammar_wrongly_prefers(tmp_path):
    settings = fixed({"*[-son +voice]": 9}) | {"made.count": 1}
    experiment = from_table(tmp_path, "input,word\nbadabad,badabat\npata,pata", settings)
    learner = Run(breeder.toolbox(experiment), 1)
    learner.step(10)
    assert set(learner.curve()["loser"]) == {"badabad → pa.ta.pat", ""}
    assert learner.accuracy == pytest.approx(0.5, abs=0.001)


def test_given_candidates_compete_by_input_and_bring_faithfulness(tmp_path):
    text = 'winners = ["bad -> bat", "nap -> nap"]\nlosers = ["bad -> bad", "nap -> nam"]\n'
    text += (
        '[test]\nsets = [["pit -> pit", "pit -> put"]]\n[[constraint]]\ntree = "Max"\nweight = 2'
    )
    experiment = loaded(tmp_path, text)
    assert [len(contest.losers) for contest in experiment.task.contests["training"]] == [1, 1]
    starts = [(start.tree, start.weight) for start in experiment.settings.constraint]
    assert starts == [("Max", 2), ("Dep", 0.1), ("Ident(son)", 0.1), ("Ident(voice)", 0.1)]
    assert len(loaded(tmp_path, text, {"faithfulness": False}).settings.constraint) == 1


@pytest.mark.parametrize(
    ("settings", "preset"), [({}, "explore"), ({"learner": "maxent", "maxent.size": 4}, None)]
)
def test_final_devoicing_is_learned_and_extended_to_new_stems(settings, preset):
    experiment = breeder.load(
        BUNDLED / "devoicing.csv", settings | {"trials": 500, "made.interval": 250}, preset
    )
    result = json.loads(simulate(experiment, 1)["result.json"])
    assert all(result[f"test:{group}"] > 0.8 for group in ("devoiced", "suffixed", "unchanged"))


def test_a_change_at_a_boundary_is_produced_there_and_not_inside_roots(tmp_path):
    lines = ["input,word,phase"]
    for phase, stems in (("training", "paka tapi kuta mipu nuki"), ("test", "pita kapu tuka")):
        for stem in stems.split():
            voiced = stem[0].translate(str.maketrans("ptk", "bdg")) + stem[1:]
            lines += [f"{stem},{stem},{phase}", f"ma+{stem},ma{voiced},{phase}"]
    table, settings = written(tmp_path, "\n".join(lines), "stimuli.csv"), {"runs": 1, "trials": 400}
    results = breeder.run(table, tmp_path / "out", settings, preset="explore")
    said = [row["produced"].replace(".", "") for row in rows(results.folder / "items.csv")]
    assert said == ["pita", "ma+bita", "kapu", "ma+ɡapu", "tuka", "ma+duka"]


@pytest.mark.parametrize(("settings", "preset"), [({}, "explore"), ({"learner": "maxent"}, None)])
def test_both_learners_match_the_frequencies_of_variants(tmp_path, settings, preset):
    table = "input,word,frequency\nnest,nest,8\nnest,nes,2\nsand,sand,3\nsand,san,7\n"
    settings = settings | {"trials": 600, "made.interval": 300}
    experiment = breeder.load(written(tmp_path, table, "stimuli.csv"), settings, preset)
    # Either variant at 50%, or the commoner one always, would score 0.75.
    assert json.loads(simulate(experiment, 1)["result.json"])["accuracy"] > 0.88


@pytest.mark.parametrize("learner", ["breeder", "maxent"])
@pytest.mark.parametrize(
    "bias",
    [
        "input,output,similarity\np,b,0.5\nd,t,0.1\nt,d,1\n",
        "constraint,weight\n*b→p,0.693\n*d→t,2.3",
    ],
)
def test_a_bias_sets_the_odds_of_each_change(tmp_path, learner, bias):
    written(tmp_path, bias, "bias.csv")
    text = 'bias = "bias.csv"\nsets = [["a → a", "a → i"]]\n'
    text += (
        '[test]\nsets = [["ab → ap", "ab → ab"], ["ad → at", "ad → ad"], ["ag → ak", "ag → ag"]]'
    )
    settings = STILL | {"learner": learner, "maxent.constraints": "given", "runs": 1, "trials": 5}
    results = breeder.run(written(tmp_path, text), tmp_path / "out", settings)
    (tmp_path / "bias.csv").unlink()
    again = breeder.run(results.folder / "experiment.toml", tmp_path / "again")
    items = rows(again.folder / "items.csv")
    assert items == rows(results.folder / "items.csv")
    chances = [float(item["probability"]) for item in items[::2]]
    assert chances == pytest.approx([0.5 / 1.5, 0.1 / 1.1, 0.5], abs=0.002)


@pytest.mark.parametrize(
    ("bias", "message"),
    [
        ("input,output,similarity\np,b,0", "row 2, column 'similarity'"),
        ("input,output,similarity\np,b,0.2\np,b,0.3", "row 3: p → b is listed twice"),
        ("input,output,similarity\np,@,0.2", "row 2"),
        ("constraint,weight\nMax,-1", "row 2, column 'weight'"),
        ("from,to,similarity\np,b,0.2", "'input'"),
    ],
)
def test_a_bad_bias_is_refused_with_its_place(tmp_path, bias, message):
    written(tmp_path, bias, "bias.csv")
    with pytest.raises(InputError, match=f"bias.csv.*{message}"):
        from_table(tmp_path, DEVOICING, {"bias": "bias.csv"})


def test_a_folder_keeps_its_hierarchy_and_an_old_depth_is_passed_over(tmp_path):
    text = 'winners = ["pat"]\nruns = 1\ntrials = 2\nmade.depth=2\nhierarchy.moraic_codas="none"'
    results = breeder.run(written(tmp_path, text), tmp_path / "out")
    assert breeder.load(results.folder / "experiment.toml").chart.hierarchy.moraic_codas == "none"
