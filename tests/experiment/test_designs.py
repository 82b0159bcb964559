"""The classic designs, and the explore preset on feedback that is noisy or missing."""

import numpy as np
import pytest
from support.conditions import cross
from support.experiments import VOICING, loaded, written

import breeder
from breeder.evolution.memory import Memory
from breeder.evolution.run import Run
from breeder.experiment import documents
from phonology import InputError, parse


@pytest.mark.parametrize("name", ["wilson2006", "white2014", "finley2011", "moreton2008"])
def test_a_design_tests_both_learners_on_words_that_they_never_met(name):
    conditions = cross(documents.find(name), {}, {})
    assert {each.experiment.settings.learner for each in conditions} == {"breeder", "maxent"}
    for condition in conditions:
        task = condition.experiment.task
        tested = {task.words[number][1:] for number in task.numbers(task.test_items)}
        assert len(tested) >= 24 and not tested & {word[1:] for word in task.training_words}


def test_exposure_alone_teaches_a_harmony_that_holds_at_a_new_distance():
    box = breeder.toolbox(documents.BUNDLED / "sibilants-near.csv", {"trials": 500}, "explore")
    # About one run in twelve settles on a local constraint, which gets 0.5.
    assert any(breeder.evolve(box, seed=seed)[1][-1]["test"] > 0.75 for seed in (1, 2, 3))


def test_a_trial_shows_as_many_near_misses_as_are_asked_for(tmp_path):
    text = 'winners = ["{p,t,k}{a,i}{p,t}a"]\nmade.choices = 4'
    shown = loaded(tmp_path, text).trials(0).candidates
    assert shown.shape[1] == 4 and all(len(set(row)) == 4 for row in shown)
    assert loaded(tmp_path, text, {"choices": 3}).trials(0).candidates.shape[1] == 3


def test_explore_settles_under_label_noise_though_words_differ_in_length(tmp_path):
    middle = "{a,ata,ipuka,upitaka}"
    text = f"""winners = ["{{s,z}}{middle}{{s,z}}a", "{{ʃ,ʒ}}{middle}{{ʃ,ʒ}}a"]
        losers = ["{{s,z}}{middle}{{ʃ,ʒ}}a", "{{ʃ,ʒ}}{middle}{{s,z}}a"]"""
    settings = {"noise": 0.1, "trials": 500}
    run = Run(breeder.toolbox(breeder.load(written(tmp_path, text), settings, "explore")), 1)
    run.step(500)
    assert run.curve()["accuracy"][300:].min() > 0.7


@pytest.mark.parametrize(
    ("trees", "gap"),
    [
        (["*[-voice -cont -son]]σ", "*[σ [+voice][+syll][-voice -cont -son]]σ"], 5),
        (["*[+voice][-voice] on tier C", "*[+voice -son][][-voice]"], 1),
    ],
)
def test_parsimony_favours_the_smaller_of_two_equal_trees(tmp_path, trees, gap):
    run = Run(breeder.toolbox(loaded(tmp_path, VOICING)), 1)
    members = run.pool.add([parse(tree).genome for tree in trees])
    tie = np.zeros(1, np.int64)  # a word against itself, so that only size counts
    small, large = Memory(tie, tie, np.array([9.0]), 1.25, 0.5).fitness(run.pool, members)
    assert small / large == pytest.approx(1.25 ** (0.5 * 3 * gap))


def test_an_odd_part_costs_as_much_as_the_setting_says(tmp_path):
    run = Run(breeder.toolbox(loaded(tmp_path, VOICING)), 1)
    trees = ["*[+voice][-voice]", "*[+voice][]", "*# [+voice]{heavy} on tier C", "*C V C"]
    members, tie = run.pool.add([parse(tree).genome for tree in trees]), np.zeros(1, np.int64)
    fitness = Memory(tie, tie, np.array([1.0]), 2, 1, oddity=3).fitness(run.pool, members)
    assert np.log2(fitness[0] / fitness).tolist() == pytest.approx([0, 3, 6, 4])


def test_focus_slows_all_but_the_best_constraints(tmp_path):
    experiment = loaded(tmp_path, 'sets = [["pad", "bat"], ["pad", "bad"]]')
    run, number = Run(breeder.toolbox(experiment), 1), experiment.task.number
    members = run.pool.add([parse(tree).genome for tree in ["*#[+voice]", "*[-voice]#"]])
    pairs = np.array([number["pad"]] * 2), np.array([number["bat"], number["bad"]])
    memory = Memory(*pairs, np.array([1.0, 3.0]), 2, 0)
    for focus, exponents in (0, [2, 1]), (2, [2, 0.25]):
        fitness = memory._replace(focus=focus).fitness(run.pool, members)
        assert np.log2(fitness).tolist() == pytest.approx(exponents)


def test_innate_constraints_are_those_that_the_stimuli_could_show_and_are_recorded(tmp_path):
    settings = {"innate": "textbook", "population": 1000, "trials": 1, "runs": 1}
    results = breeder.run(written(tmp_path, VOICING), tmp_path / "out", settings)
    innate = set(map(parse, results.settings.innate))
    assert parse("*[-son +voice]]σ") in innate
    assert not innate & {parse("*C]σ"), parse("*σ{unstressed heavy}"), parse("Max")}
    founders = [str(each) for each in breeder.toolbox(results.experiment).population()]
    assert founders.count("*ω") == 800 and set(founders) == {"*ω", *results.settings.innate}
    with pytest.raises(InputError, match="innate"):
        loaded(tmp_path, VOICING, {"innate": ["*[+nonsense]"]})
