"""Whole runs: equation 2, the population policies, frozen constraints and the paper's result."""

from collections import Counter

import numpy as np
import pytest
from support.experiments import loaded

import breeder
from breeder.evolution.mutation import KINDS
from phonology import InputError, mark_table, parse

CLONAL = {"mating": False, "mutation.exposure": 0}


def census(run):
    return Counter(map(str, run.population()))


def starting(*constraints):
    keys = ("tree", "weight", "freeze")
    return {"constraint": [dict(zip(keys, given, strict=False)) for given in constraints]}


@pytest.mark.parametrize("choices", [2, 4])
def test_without_variation_population_sizes_follow_equation_2(choices):
    trees = ["*[-voice]]σ", "*[Lab]", "+[Dor]", "*[+high]"]
    settings = {"policy": "free", "zeta": 1e-6, "population": 40_000, "population_limit": 10**6}
    given = starting(*((tree, 0.01) for tree in trees))
    run = breeder.Run(
        breeder.toolbox("voicing", CLONAL | settings | given | {"choices": choices}), 3
    )
    run.step(16)
    curve, signs = run.curve(), np.array([-1, -1, 1, -1])
    lost = curve["error"] == 1
    d = signs * (
        mark_table(trees, curve["winner"][lost]) - mark_table(trees, curve["loser"][lost])
    ).sum(1)
    assert lost.sum() >= 4
    sizes = census(run)
    assert [sizes[tree] for tree in trees] == pytest.approx(10_000 * 1.25**d, rel=0.06)


def test_harmony_is_zeta_times_the_marks_of_every_member():
    run = breeder.Run(breeder.toolbox("voicing", {"population": 300}, "explore"), 1)
    run.step(40)
    population = run.population()
    signs = np.array([1 if str(tree).startswith("+") else -1 for tree in population])
    marks = mark_table(population, run.experiment.task.words)
    assert np.ptp(run.sequence.harmony) > 0
    assert run.sequence.harmony == pytest.approx(run.settings.zeta * signs @ marks)


def test_nothing_changes_after_a_right_answer():
    run = breeder.Run(breeder.toolbox("voicing", {"mutation.exposure": 1}), 2)
    for _ in range(25):
        before = census(run)
        run.step()
        assert (census(run) != before) == bool(run.curve()["error"][-1])


def test_a_fixed_population_keeps_its_size_and_a_decaying_one_shrinks_by_its_rate():
    _, log = breeder.evolve(breeder.toolbox("voicing", {"mutation.exposure_below": 1}), 100, 1)
    assert set(log.select("population")) == {1000}
    settings = CLONAL | {"policy": "decay", "decay": 0.1, "population": 50_000}
    _, log = breeder.evolve(breeder.toolbox("voicing", settings), 20, 1)
    errors = sum(log.select("error"))
    assert log[-1]["population"] == pytest.approx(50_000 * 0.9**errors, rel=0.03)


def test_a_population_can_die_out():
    toolbox = breeder.toolbox("voicing", {"policy": "decay", "decay": 1})
    population, log = breeder.evolve(toolbox, 30, 1)
    assert (population, log[-1]["accuracy"], len(log)) == ([], 0.5, 30)


def test_a_free_population_stops_at_its_limit():
    settings = {"policy": "free", "zeta": 1e-6, "population_limit": 5000}
    toolbox = breeder.toolbox("voicing", CLONAL | settings | starting(("*[-voice]]σ", 1e-3)))
    with pytest.warns(RuntimeWarning, match="limit of 5,000"):
        population, log = breeder.evolve(toolbox, seed=1)
    assert 3900 < len(population) <= 5100
    assert len(log) < 100


@pytest.mark.parametrize("selection", ["winnow", "tournament", "lexicase"])
def test_frozen_constraints(selection):
    given = starting(
        ("*[+voice]]σ", 0.05, ["form"]),  # works against the pattern
        ("*[Lab]", 0.3, ["form", "weight"]),
        ("*[Dor]", 0.2, ["weight"]),
    )
    settings = {"mutation.exposure_below": 1, "selection": selection, "population": 300}
    run = breeder.Run(breeder.toolbox("voicing", given | settings), 1)
    for _ in run.advance(200):
        frozen = Counter((tree.freeze, str(tree)) for tree in run.population() if tree.freeze)
        assert len(run.members) == 350
        assert frozen[("form",), "*[+voice]]σ"] >= 1
        assert frozen[("form", "weight"), "*[Lab]"] == 30
        assert sum(count for (kind, _), count in frozen.items() if kind == ("weight",)) == 20
    assert frozen[("weight",), "*[Dor]"] < 20


def test_starting_constraints_must_fit_in_the_population():
    with pytest.raises(InputError, match="need 2000 copies"):
        breeder.evolve(breeder.toolbox("voicing", starting(("*[Lab]", 20))))


def test_stepping_and_recording_births_change_nothing():
    population, log = breeder.evolve(breeder.toolbox("voicing", {"trials": 300}), seed=9)
    run = breeder.Run(breeder.toolbox("voicing", {"trials": 300}), 9, keep_history=True)
    run.on_births = lambda parents, cohorts: None
    while not run.finished:
        run.step(7)
    assert run.population() == population
    assert run.curve()["probability"].tolist() == log.select("probability")


def test_memory_scores_consistency_over_the_remembered_trials():
    trees = ["*[-voice]]σ", "+[Lab]", "*[+high]", "*ω"]
    toolbox = breeder.toolbox("voicing", CLONAL | {"memory": 10, "zeta": 0.3})
    run = breeder.Run(toolbox, 4, population=[parse(tree) for tree in trees])
    run.step(25)
    shown, harmony = run.sequence.trials.candidates[15:25], run.sequence.harmony
    marks = np.array([[-1], [1], [-1], [-1]]) * mark_table(trees, run.experiment.task.words)
    d = marks[:, shown[:, 0]] - marks[:, shown[:, 1]]
    p = 1 / (1 + np.exp(harmony[shown[:, 0]] - harmony[shown[:, 1]]))
    z = (d @ p) / np.sqrt(np.maximum(d**2 @ p, 1e-300))
    assert [toolbox.evaluate(parse(tree))[0] for tree in trees] == pytest.approx(1.25**z)


@pytest.mark.parametrize("polarity", ["penalty", "reward"])
def test_the_literal_reading_of_mutation_depth_learns(polarity):
    toolbox = breeder.toolbox("voicing", {"mutation.exposure_below": 1, "polarity": polarity})
    runs = [breeder.evolve(toolbox, seed=seed) for seed in range(5)]
    assert sum(log[-1]["accuracy"] > 0.9 for _, log in runs) >= 4
    assert {str(tree)[0] for tree in runs[0][0]} == {"*" if polarity == "penalty" else "+"}


EVERY_MUTATION = {f"mutation.{kind}": 0.1 for kind in KINDS} | {"mutation.exposure_below": 0.7}


@pytest.mark.parametrize(
    ("name", "settings", "errors_and_diversity"),
    [
        ("voicing", {}, [(72, 66), (81, 156)]),
        ("voicing", EVERY_MUTATION, [(34, 899), (28, 816)]),
        ("devoicing", EVERY_MUTATION, [(39, 358), (33, 362)]),
    ],
)
def test_a_seed_gives_the_run_that_it_always_gave(name, settings, errors_and_diversity):
    """Saved folders trace their ancestry by replay. The figures are those of version 0.2.0."""
    for seed, expected in enumerate(errors_and_diversity, 1):
        run = breeder.Run(breeder.toolbox(name, settings), seed)
        run.step(150)
        assert (run.curve()["error"].sum(), run.diversity) == expected


@pytest.mark.slow  # and all but implied by the test above
def test_the_success_rate_is_compatible_with_the_papers():
    toolbox, passed = breeder.toolbox("voicing"), 0
    for number in range(1, 201):
        run = breeder.Run(toolbox, toolbox.experiment.seed_of(number))
        run.step(1000)
        passed += run.accuracy > 0.9
    assert 0.21 <= passed / 200 <= 0.49


def test_constraints_that_are_equally_consistent_are_equally_fit(tmp_path):
    experiment = loaded(
        tmp_path, 'sets = [["ba", "tatatap"]]', {"memory": 7, "zeta": 1e-3} | CLONAL
    )
    toolbox = breeder.toolbox(experiment)
    trees = [parse(text) for text in ("*p", "*t", "*[-voice]")]  # with 1, 3 and 4 marks
    for seed in range(10):
        population, _ = breeder.evolve(toolbox, 20, seed, population=trees * 20)
        assert len({tree.fitness.values for tree in population}) == 1
