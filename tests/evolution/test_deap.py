"""The plugin, used through stock DEAP alone."""

import pickle
import random

import networkx as nx
import numpy as np
import pytest
from deap import algorithms, base, creator, tools

import breeder
from phonology import InputError, Tree, marks, parse

SMALL = {"population": 60, "zeta": 0.1, "mutation.exposure_below": 1, "retries": 3, "trials": 40}


@pytest.fixture
def toolbox():
    random.seed(0)
    return breeder.toolbox("voicing", SMALL)


def test_individuals_are_graphs_that_clone_and_pickle(toolbox):
    assert isinstance(toolbox, base.Toolbox)
    population, _ = breeder.evolve(toolbox, seed=1)
    individual = max(population, key=len)
    individual.history_index = 7
    for twin in (toolbox.clone(individual), pickle.loads(pickle.dumps(individual))):
        assert isinstance(twin, nx.DiGraph)
        assert (twin, twin.fitness, twin.history_index) == (individual, individual.fitness, 7)
        twin.nodes[0]["left"] = not twin.nodes[0].get("left")
        del twin.fitness.values
        assert twin != individual
        assert individual.fitness.valid


def test_editing_one_member_leaves_its_equals_alone(toolbox):
    first, second = toolbox.population(n=2)
    first.add_edge(first.root, "new")
    first.nodes["new"]["label"] = "Syll"
    assert (str(first), str(second)) == ("*σ", "*ω")


def test_ea_simple_with_a_hall_of_fame_statistics_and_history(toolbox):
    toolbox.register("evaluate", lambda tree: (1.0 + marks(tree, "pata") - marks(tree, "pa") / 2,))
    toolbox.register("select", tools.selTournament, tournsize=3)
    history, fame = tools.History(), tools.HallOfFame(3)
    toolbox.decorate("mate", history.decorator)
    toolbox.decorate("mutate", history.decorator)
    statistics = tools.Statistics(lambda tree: tree.fitness.values[0])
    statistics.register("best", max)
    population = toolbox.population(n=40)
    history.update(population)
    _, log = algorithms.eaSimple(population, toolbox, 0.5, 1, 25, statistics, fame, verbose=False)
    assert log[-1]["best"] > log[0]["best"]
    assert len({str(tree) for tree in fame}) == 3
    assert len(history.getGenealogy(fame[0])) > 1


def test_ea_simple_runs_on_the_toolbox_as_it_comes(toolbox):
    population = toolbox.population(n=20) + [breeder.Individual(parse("*[-voice]]σ"))] * 3
    assert [toolbox.evaluate(tree) for tree in population[19:21]] == [(1.0,), (1.25,)]
    final, _ = algorithms.eaSimple(population, toolbox, 0, 0, 30, verbose=False)
    assert breeder.macro_constraints(final, ["bat", "pad"])[0].tree == parse("*[-voice]]σ")


def test_classes_made_by_deaps_creator_work(toolbox):
    creator.create("Smaller", base.Fitness, weights=(-1.0,))
    creator.create("Constraint", Tree, fitness=creator.Smaller)
    toolbox.register("evaluate", lambda tree: (len(tree),))
    toolbox.register("select", tools.selTournament, tournsize=3)
    population = [creator.Constraint(parse("*[σ[+nas][+ant]]σ σ")) for _ in range(30)]
    final, _ = algorithms.eaSimple(population, toolbox, 0.5, 1, 20, verbose=False)
    assert type(final[0]) is creator.Constraint
    assert min(map(len, final)) < len(parse("*[σ[+nas][+ant]]σ σ"))


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        (None, {}),
        ("explore", {}),
        (None, {"noise": 0.5, "selection": "lexicase", "islands": 2, "migration_interval": 2}),
        (None, {"policy": "decay", "decay_on": "trial"}),
    ],
)
def test_ea_generate_update_is_the_same_model_as_evolve(preset, settings):
    toolbox = breeder.toolbox("voicing", SMALL | settings, preset)
    run = toolbox.strategy.start(seed=3)
    last, _ = algorithms.eaGenerateUpdate(toolbox, 40, tools.HallOfFame(1), verbose=False)
    population, log = breeder.evolve(breeder.toolbox("voicing", SMALL | settings, preset), seed=3)
    assert last == population
    assert [tree.fitness for tree in last] == [tree.fitness for tree in population]
    assert run.curve()["accuracy"].tolist() == log.select("accuracy")
    assert len(set(population)) > 5


def test_ea_generate_update_goes_on_past_the_experiments_trials_and_obeys_random_seed():
    def final():
        random.seed(5)
        toolbox = breeder.toolbox("voicing", SMALL)
        return algorithms.eaGenerateUpdate(toolbox, 90, verbose=False)[
            0
        ], toolbox.strategy.run.trial

    assert final() == final()
    assert final()[1] == 90


def test_a_toolbox_can_be_pickled_for_other_processes(toolbox):
    breeder.evolve(toolbox, seed=1)
    evaluate = pickle.loads(pickle.dumps(toolbox.evaluate))
    assert evaluate(parse("*[-voice]]σ")) == toolbox.evaluate(parse("*[-voice]]σ")) == (1.25,)


def test_a_users_own_operators_work_in_our_loop(toolbox):
    calls = set()

    def mate(first, second):
        calls.add("mate")
        return first, second

    def mutate(tree):
        if random.random() < 0.1 and len(tree) == 1:
            tree.update(parse("*[+voice]]σ"))
            tree.nodes[4]["value"] = random.choice("+-")
        return (tree,)

    def select(individuals, k):
        calls.add("select")
        return [toolbox.clone(tree) for tree in tools.selTournament(individuals, k, 2)]

    for operator in (mate, mutate, select):
        toolbox.register(operator.__name__, operator)
    state = random.getstate()
    population, log = breeder.evolve(toolbox, seed=1)
    assert random.getstate() == state
    assert calls == {"mate", "select"}
    assert str(breeder.macro_constraints(population)[0].tree) == "*[-voice]]σ"
    assert log[-1]["accuracy"] > 0.9
    random.random()
    assert breeder.evolve(toolbox, seed=1)[0] == population


@pytest.mark.parametrize("name", ["mate", "mutate", "evaluate", "select"])
def test_a_decorator_is_never_bypassed(toolbox, name):
    calls = []
    toolbox.decorate(name, lambda f: lambda *args, **kw: calls.append(1) or f(*args, **kw))
    population, _ = breeder.evolve(toolbox, 10, seed=1)
    assert calls
    assert len(population) == 60


@pytest.mark.parametrize(
    ("scheme", "options"),
    [
        (tools.selWorst, {}),
        (tools.selBest, {"k": 10}),
        (tools.selNSGA2, {}),
        (tools.selEpsilonLexicase, {"epsilon": 0.5}),
        (tools.selDoubleTournament, {"fitness_size": 2, "parsimony_size": 1.4, "fitness_first": 1}),
    ],
)
def test_any_of_deaps_selection_schemes_can_be_registered(toolbox, scheme, options):
    toolbox.register("select", scheme, **options)
    population, _ = breeder.evolve(toolbox, 15, seed=1)
    assert len(population) == 60
    assert len(set(population)) > 1


@pytest.mark.parametrize("name", ["roulette", "sus", "tournament", "lexicase", "best"])
def test_named_schemes_favour_the_constraint_that_helps(name):
    clonal = {"mating": False, "mutation.exposure": 0, "selection": name, "zeta": 1e-6}
    given = [parse("*[-voice]]σ"), parse("*[+voice]]σ")] * 100
    population, _ = breeder.evolve(breeder.toolbox("voicing", clonal), 40, 1, population=given)
    assert population.count(given[0]) > 190


def test_unregistering_switches_variation_off(toolbox):
    toolbox.unregister("mate")
    toolbox.unregister("mutate")
    assert set(map(str, breeder.evolve(toolbox, seed=1)[0])) == {"*ω"}


def test_an_operator_that_breaks_deaps_convention_is_named(toolbox):
    toolbox.register("mutate", lambda tree: tree)
    with pytest.raises(InputError, match=r"mutate must return \(individual,\)"):
        breeder.evolve(toolbox, seed=1)


def test_statistics_hall_of_fame_and_early_stopping(toolbox):
    statistics, fame = tools.Statistics(len), tools.HallOfFame(2)
    statistics.register("nodes", np.mean)
    stop = [lambda run: run.trial >= 20]
    population, log = breeder.evolve(
        toolbox, seed=1, stats=statistics, halloffame=fame, callbacks=stop
    )
    assert 20 <= len(log) < 40
    assert log[-1]["nodes"] == np.mean([len(tree) for tree in population]) > 1
    assert len(fame) == 2
    assert "nodes" in log.stream
