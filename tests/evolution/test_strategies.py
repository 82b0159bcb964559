"""Beyond the paper: other ways to start, pair and survive, and functions as settings."""

import random
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner
from deap import tools
from support.experiments import VOICING, loaded, rows

import breeder
from breeder.cli import main
from phonology import InputError, mark_table, parse

CLONAL = {"mating": False, "mutation.exposure": 0, "retries": 0, "zeta": 1e-6}
SMALL = {"population": 60, "zeta": 0.01, "mutation.exposure_below": 1, "retries": 3, "trials": 40}
GOOD, BAD = parse("*[-voice]]σ"), parse("*[+voice]]σ")


def test_random_individuals_are_varied_viable_and_within_the_limits():
    settings = {"limits.nodes": 3, "limits.features": ["voice", "high"], "polarity": "both"}
    toolbox = breeder.toolbox("voicing", settings)
    random.seed(0)
    trees = tools.initRepeat(list, toolbox.individual, 200)
    labels = [Counter(label for _, label in tree.nodes(data="label")) for tree in trees]
    assert toolbox.assess(trees).viable.all()
    assert len(set(trees)) > 80 and {tree.sign for tree in trees} == {1, -1}
    assert max(count["Syll"] + count["Root"] for count in labels) == 3
    assert not any(count["cons"] for count in labels)


def test_a_random_start_follows_the_runs_seed_and_keeps_the_starting_constraints():
    given = {"constraint": [{"tree": "*[+nas]", "weight": 0.05}], "start": "random"}
    toolbox = breeder.toolbox("voicing", SMALL | given)
    first, again, other = (breeder.Run(toolbox, seed).population() for seed in (1, 1, 2))
    assert first == again != other
    assert (len(first), first[:5]) == (60, [parse("*[+nas]")] * 5)


def test_assess_agrees_with_the_marks(tmp_path):
    experiment = loaded(tmp_path, VOICING)
    trees = [parse(t) for t in ("*[Lab]", "+[+voice]]σ", "*p#", "*[+high +low]", "*[σ b", "*[Lab]")]
    found = breeder.toolbox(experiment).assess(trees)
    winners, losers = zip(*found.pairs, strict=True)
    signs = np.array([[tree.sign] for tree in trees])
    d = signs * (mark_table(trees, winners) - mark_table(trees, losers))
    assert len(set(found.pairs)) == 18 * 18
    assert (found.cases == d).all()
    assert found.accuracy == pytest.approx((np.sign(d).mean(axis=1) + 1) / 2)
    assert found.viable.tolist() == [True, True, True, False, True, True]
    assert found.size.tolist() == [len(tree.nodes) for tree in trees]
    assert len(breeder.toolbox(experiment).assess([]).accuracy) == 0


def sizes_by_generation(settings):
    """The largest tree of each generation, where larger is fitter."""
    toolbox = breeder.toolbox("voicing", SMALL | {"selection": "random", "zeta": 1e-6} | settings)
    toolbox.register("evaluate", lambda tree: (len(tree),))
    run = breeder.Run(toolbox, 1)
    return np.array([sorted(map(len, run.population())) for _ in run.advance()])


def test_the_elite_and_plus_survival_never_lose_the_best():
    assert (np.diff(sizes_by_generation({})[:, -1]) < 0).any()
    assert (np.diff(sizes_by_generation({"elitism": 3})[:, -3:], axis=0) >= 0).all()
    assert (np.diff(sizes_by_generation({"survival": "plus"}), axis=0) >= 0).all()


def test_comma_survival_keeps_the_best_of_lambda_offspring():
    toolbox = breeder.toolbox("voicing", CLONAL | {"survival": "comma", "offspring": 400})
    run = breeder.Run(toolbox, 1, population=[GOOD, BAD] * 50)
    next(run.advance())
    assert run.population() == [GOOD] * 100
    assert run.operators.evaluations == 100 + 400


def test_fitter_partners_spread_the_fitter_tree_faster_than_random_ones():
    def share(partner):
        settings = {"selection": "random", "partner": partner, "mutation.exposure": 0}
        toolbox = breeder.toolbox("voicing", settings | {"zeta": 1e-9})
        run = breeder.Run(toolbox, 1, population=[GOOD, BAD] * 3000)
        next(run.advance())
        return run.population().count(GOOD) / 6000

    assert (share("fitter"), share("random")) == pytest.approx((0.625, 0.5), abs=0.03)


@pytest.mark.parametrize("migrants", [0, 2])
def test_islands_meet_only_by_migration_round_the_ring(migrants):
    settings = {"islands": 3, "migrants": migrants, "migration_interval": 4, "selection": "best"}
    trees = [GOOD, BAD, parse("*ω")]
    run = breeder.Run(breeder.toolbox("voicing", CLONAL | settings), 1, population=trees * 10)
    for _ in run.advance():
        population = run.population()
        islands = [Counter(population[at : at + 10]) for at in (0, 10, 20)]
        moved = migrants * (run.generation == 4)
        assert islands == [
            Counter({trees[at]: 10 - moved, trees[at - 1]: moved}) for at in range(3)
        ]
        if run.generation == 4:
            break
    assert run.generation == 4


def test_deaps_mig_ring_can_be_registered():
    toolbox = breeder.toolbox("voicing", CLONAL | {"islands": 2, "migration_interval": 1})
    toolbox.register(
        "migrate", tools.migRing, k=1, selection=tools.selBest, replacement=random.sample
    )
    population, _ = breeder.evolve(toolbox, 100, 1, population=[GOOD, BAD] * 20)
    assert population.count(GOOD) > 35


def test_decay_on_every_trial_acts_after_right_answers_too():
    frozen = [
        {"tree": "*[Lab]", "weight": 1e-6, "freeze": ["form"]},
        {"tree": "*[Dor]", "weight": 7e-6, "freeze": ["weight"]},
    ]
    settings = {"policy": "decay", "decay": 0.1, "decay_on": "trial", "population": 50_000}
    toolbox = breeder.toolbox("voicing", CLONAL | settings | {"constraint": frozen})
    population, log = breeder.evolve(toolbox, 20, 1)
    assert 0 < sum(log.select("error")) < 20
    assert log.select("population") == pytest.approx(50_000 * 0.9 ** np.arange(1, 21), rel=0.03)
    assert population.count(parse("*[Dor]")) == 7 and parse("*[Lab]") in population


def test_the_logbook_counts_generations_evaluations_and_different_trees():
    toolbox, calls, different = breeder.toolbox("voicing", SMALL), [], []
    toolbox.decorate("evaluate", lambda evaluate: lambda tree: calls.append(1) or evaluate(tree))
    population, log = breeder.evolve(toolbox, seed=1)
    assert log.select("gen") == np.cumsum(log.select("error")).tolist()
    assert sum(log.select("nevals")) == len(calls)
    assert log[-1]["diversity"] == len(set(population))
    watch = [lambda run: different.append(len(set(run.population())))]
    _, log = breeder.evolve(toolbox, seed=1, callbacks=watch)
    assert [row["diversity"] for row in log if row["error"]] == different


@pytest.mark.parametrize(
    "settings",
    [{"islands": 3, "migration_interval": 2}, {"survival": "plus", "elitism": 2}],
    ids=["islands", "plus"],
)
def test_such_runs_can_be_traced(settings, tmp_path):
    results = breeder.run("voicing", tmp_path, SMALL | settings | {"runs": 1})
    pedigree = breeder.pedigree_of(tmp_path)
    for tree in results.history().grammar().trees:
        birth = pedigree.birth(pedigree.origin(tree))
        assert birth.tree == tree and (birth.parents or tree == parse("*ω"))


MODULE = """
import phonology

def mate(first, second):
    return first, second

def become(individual, text):
    return (phonology.parse(text),)

def size(individual, times=1):
    return (times * len(individual),)

def oneself(breeders):
    return breeders
"""
CODE = {
    "mate": "ours_{}:mate",
    "mutate": "ours_{}:become(text='*[-voice]]σ')",
    "evaluate": "ours_{}:size(times=0.2)",
    "partner": "ours_{}:oneself",
    "survive": "deap.tools:selTournament(tournsize=2)",
    "selection": "deap.tools:selDoubleTournament(fitness_size=2, parsimony_size=1.4, "
    "fitness_first=true)",
}


@pytest.mark.parametrize("setting", CODE)
def test_a_setting_can_name_a_function_that_only_a_run_runs(setting, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"ours_{setting}.py").write_text(MODULE, encoding="utf-8")
    settings = SMALL | {"runs": 1, "trials": 10, setting: CODE[setting].format(setting)}
    population, log = breeder.evolve(breeder.toolbox("voicing", settings), seed=1)
    if setting == "mutate":
        assert set(population) == {GOOD}
    elif setting == "evaluate":
        assert population[0].fitness.values == (0.2 * len(population[0]),)
    elif setting != "survive":
        assert setting[:6] not in log[-1]["compiled"].split()
    breeder.run("voicing", "out", settings)
    with pytest.raises(InputError, match="never run"):
        breeder.pedigree_of("out")


def test_compare_varies_functions_with_arguments(tmp_path):
    vary = f"selection=tournament,{CODE['selection']}"
    line = f"compare voicing --runs 1 --set trials=5 --set population=20 --out {tmp_path} --vary"
    result = CliRunner().invoke(main, [*line.split(), vary])
    assert result.exit_code == 0, result.output
    assert len(rows(tmp_path / "comparison.csv")) == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"selection": "deap.tools:selDoubleTournament"}, "argument: 'fitness_size'"),
        ({"selection": "deap.tools:selBest(share=1)"}, "unexpected keyword argument 'share'"),
        ({"selection": "deap.tools:selBest(3)"}, "write module:function"),
        ({"selection": "deap.tools:selBest(k=len('a'))"}, "write module:function"),
        ({"mutate": "flip"}, "write module:function"),
        ({"mate": "deap.tools:nothing"}, "cannot be loaded"),
        ({"evaluate": "math:pi"}, "not a function"),
        ({"partner": "fiter"}, "Did you mean 'fitter'"),
        ({"elitism": 500, "islands": 2}, "no room"),
        ({"islands": 5, "population": 4}, "5 islands"),
    ],
)
def test_bad_operator_settings_are_explained(settings, message):
    with pytest.raises(InputError, match=message):
        breeder.toolbox("voicing", settings)
