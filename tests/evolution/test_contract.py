"""Whatever is in the toolbox is what runs, and the kernels only stand in for their equals."""

import copy
import functools
import multiprocessing
import random
import time
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from deap import algorithms, base, creator, gp, tools
from support.distributions import assert_same_distribution, p_value

import breeder
from breeder.evolution.packed import PackedPopulation
from breeder.evolution.plugin import SCHEMES
from phonology import InputError, Tree, marks, parse

SMALL = {"population": 60, "zeta": 0.1, "mutation.exposure_below": 1, "retries": 3, "trials": 40}
CLONAL = {"mating": False, "mutation.exposure": 0, "retries": 0, "zeta": 1e-6}
MIXED = [
    "*[-voice]]σ",
    "*[+voice]]σ",
    "*[Lab]",
    "*[+high]",
    "+[Dor]",
    "*[σ[Cor]",
    "*[+tense]",
    "*ω",
]

creator.create("Least", base.Fitness, weights=(-1.0,))
creator.create("Small", breeder.Individual, fitness=creator.Least, born=list)
creator.create("Both", base.Fitness, weights=(1.0, -1.0))
creator.create("Paired", breeder.Individual, fitness=creator.Both)
creator.create("Most", base.Fitness, weights=(1.0,))
creator.create("Mine", breeder.Individual, fitness=creator.Most)


def opaque(function):
    return lambda *arguments, **keywords: function(*arguments, **keywords)


def winnow(individuals, k):
    return [t for t in individuals for _ in range(int(t.fitness.values[0] + random.random()))]


def roulette(individuals, k):
    return random.choices(individuals, [tree.fitness.values[0] for tree in individuals], k=k)


def sus(individuals, k):
    ranked = sorted(individuals, key=lambda tree: tree.fitness, reverse=True)
    edges = np.cumsum([tree.fitness.values[0] for tree in ranked])
    return [
        ranked[at] for at in edges.searchsorted((random.random() + np.arange(k)) * edges[-1] / k)
    ]


def tournament(individuals, k):
    return [max(random.choices(individuals, k=3), key=lambda t: t.fitness) for _ in range(k)]


def by_cases(individuals, k):
    def one():
        left, count = individuals, len(individuals[0].fitness.values)
        for case in random.sample(range(count), count):
            top = max(tree.fitness.values[case] for tree in left)
            left = [tree for tree in left if tree.fitness.values[case] == top]
        return random.choice(left)

    return [one() for _ in range(k)]


def best(individuals, k):
    return (
        sorted(individuals, key=lambda t: t.fitness, reverse=True)[: len(individuals) // 2] * k
    )[:k]


REWRITTEN = {
    "winnow": winnow,
    "roulette": roulette,
    "sus": sus,
    "tournament": tournament,
    "lexicase": by_cases,
    "best": best,
    "random": lambda individuals, k: random.choices(individuals, k=k),
}


def next_generations(toolbox, count=400):
    """Many successors of one small population after its fifth error, and what was compiled."""
    run = breeder.Run(toolbox, 1, population=[parse(text) for text in MIXED])
    start, successors = run.members, []
    for _ in range(5):
        run.present(1000)
    for _ in range(count):
        run.reproduce([run.evaluate(PackedPopulation(start))])
        successors.append(np.bincount(run.members, minlength=len(MIXED)))
    return np.array(successors), run.compiled


@functools.cache
def compiled_generations(scheme, policy):
    settings = CLONAL | {"selection": scheme, "policy": policy, "epsilon": 0.6}
    successors, compiled = next_generations(breeder.toolbox("voicing", settings), 1200)
    assert all(compiled.values())
    return successors


def outcomes(successors):
    """Each tree's number of copies, in generations of its own so that they are independent."""
    return [(at % len(MIXED), row[at % len(MIXED)]) for at, row in enumerate(successors.tolist())]


@pytest.mark.parametrize("how", ["forced", "decorated", "rewritten"])
@pytest.mark.parametrize(
    ("scheme", "policy"), [*((name, "fixed") for name in SCHEMES), ("winnow", "free")]
)
def test_every_scheme_chooses_alike_however_it_is_called(scheme, policy, how):
    settings = {"selection": scheme, "policy": policy, "epsilon": 0.6, "compiled": how != "forced"}
    toolbox = breeder.toolbox("voicing", CLONAL | settings)
    if how == "decorated":
        toolbox.decorate("select", opaque)
    elif how == "rewritten":
        toolbox.register("select", REWRITTEN[scheme])
    successors, compiled = next_generations(toolbox)
    expected = compiled_generations(scheme, policy)
    assert not compiled["select"]
    assert compiled["mutate"] == (how != "forced")
    assert_same_distribution(outcomes(successors), outcomes(expected))
    assert successors.sum(1).std() == pytest.approx(expected.sum(1).std(), rel=0.2)


def test_that_comparison_tells_schemes_apart():
    first, second = (compiled_generations(name, "fixed") for name in ("winnow", "roulette"))
    assert p_value(outcomes(first[:400]), outcomes(second)) < 1e-4


RATES = breeder.Mutation(exposure=0.7, exposure_below=0.7, gain=0.4, invert=0.3)
LIMITED = {
    "limits": {"nodes": 3, "features": ["voice", "ant"], "restrictions": ["[-voice Cor]"]},
    "selection": "random",
    "retries": 2,
}


def in_python(toolbox):
    """Our operators, as a user would wrap them to return new, bare trees."""
    mate, mutate = toolbox.mate, toolbox.mutate
    toolbox.register("mate", lambda a, b: mate(Tree(a), Tree(b)))
    toolbox.register("mutate", lambda a: mutate(Tree(a), limits=toolbox.limits))


def fitter(breeders):
    fitness = np.array([tree.fitness.values[0] for tree in breeders])
    return [breeders[random.choice(np.flatnonzero(fitness >= own))] for own in fitness]


VARIATION = {
    "forced": lambda toolbox: setattr(toolbox, "compiled", False),
    "mate decorated": lambda toolbox: toolbox.decorate("mate", opaque),
    "mutate decorated": lambda toolbox: toolbox.decorate("mutate", opaque),
    "clone decorated": lambda toolbox: toolbox.decorate("clone", opaque),
    "partner decorated": lambda toolbox: toolbox.decorate("partner", opaque),
    "partner rewritten": lambda toolbox: toolbox.register("partner", fitter),
    "rewritten": in_python,
    "own class": lambda toolbox: None,
}


@functools.cache
def first_offspring(how, size):
    toolbox = breeder.toolbox("voicing", LIMITED | {"zeta": 1e-9})
    toolbox.register("mutate", breeder.mutate, rates=RATES)  # which is told no limits
    VARIATION.get(how, id)(toolbox)
    kind = creator.Mine if how == "own class" else breeder.Individual
    parents = [kind(parse(text)) for text in ("*[+voice Cor]]σ", "*[-voice]]σ", "*[σ[Cor]")]
    run = breeder.Run(toolbox, 1, population=parents * (size // 3))
    next(run.advance())
    assert all(run.compiled.values()) == (how in ("compiled", "own class"))
    assert {type(tree) for tree in run.population()} == {kind}
    return [str(tree) for tree in run.population()]


@pytest.mark.parametrize("how", VARIATION)
def test_offspring_are_alike_however_they_are_bred(how):
    assert_same_distribution(first_offspring(how, 1500), first_offspring("compiled", 15_000))


@pytest.mark.parametrize("settings", [{}, {"selection": "lexicase"}, {"memory": 5}])
def test_a_decorated_evaluate_and_watching_leave_the_run_as_it_is(settings):
    plain, decorated = (breeder.toolbox("voicing", SMALL | settings) for _ in range(2))
    decorated.decorate("evaluate", opaque)
    expected, log = breeder.evolve(plain, seed=1)
    found, its_log = breeder.evolve(decorated, seed=1, halloffame=tools.HallOfFame(1))
    assert found == expected
    assert [tree.fitness for tree in found] == [tree.fitness for tree in expected]
    assert "evaluate" in log[-1]["compiled"] and "evaluate" not in its_log[-1]["compiled"]


def test_fitness_can_be_rewritten_in_python():
    toolbox = breeder.toolbox("voicing", SMALL)
    run = breeder.Run(toolbox, 1)

    def evaluate(tree):
        curve = run.curve()
        winner, loser = (curve[side][curve["error"] == 1][-1] for side in ("winner", "loser"))
        return (1.25 ** (marks(tree, loser) - marks(tree, winner)),)

    toolbox.register("evaluate", evaluate)
    run.step(15)
    assert run.population() == breeder.evolve(breeder.toolbox("voicing", SMALL), 15, 1)[0]


@pytest.mark.parametrize("decorated", [False, True])
@pytest.mark.parametrize(
    ("scheme", "keywords"), [(tools.selLexicase, {}), (tools.selEpsilonLexicase, {"epsilon": 0.1})]
)
def test_any_lexicase_gets_a_case_for_each_recent_error(scheme, keywords, decorated):
    toolbox = breeder.toolbox("voicing", CLONAL | {"lexicase_cases": 6})
    toolbox.register("select", scheme, **keywords)
    if decorated:
        toolbox.decorate("select", opaque)
    population, log = breeder.evolve(toolbox, 30, 1, population=[parse("*[Lab]")] * 4)
    errors = [row for row in log if row["error"]][:-7:-1]
    d = [marks("*[Lab]", row["loser"]) - marks("*[Lab]", row["winner"]) for row in errors]
    assert population[0].fitness.values == pytest.approx([1.25**each for each in d])


def test_compiled_lexicase_goes_by_the_users_cases():
    toolbox = breeder.toolbox("voicing", CLONAL | {"selection": "lexicase"})
    toolbox.register("evaluate", lambda tree: (marks(tree, "ad"), marks(tree, "ka") * 0.5))
    given = [parse(text) for text in ("*[-voice]]σ", "*[+voice]]σ", "*[σ[Dor]")] * 30
    population, log = breeder.evolve(toolbox, 6, 1, population=given)
    assert set(map(str, population)) == {"*[+voice]]σ", "*[σ[Dor]"}
    assert "select" in log[-1]["compiled"]


@pytest.mark.parametrize("scheme", ["roulette", "sus"])
def test_no_fitness_at_all_is_treated_as_deap_treats_it(scheme):
    found = []
    for compiled in (True, False):
        toolbox = breeder.toolbox("voicing", CLONAL | {"selection": scheme, "compiled": compiled})
        toolbox.register("evaluate", lambda tree: (0.0,))
        found.append(breeder.evolve(toolbox, 10, 1, population=list(map(parse, MIXED)))[0])
    assert found[0] == found[1]
    assert len(set(found[0])) == (len(MIXED) if scheme == "roulette" else 1)


@pytest.mark.parametrize("compiled", [True, False])
def test_a_minimised_fitness_is_minimised_and_reported(compiled):
    toolbox = breeder.toolbox("voicing", SMALL | {"selection": "tournament", "compiled": compiled})
    toolbox.register("evaluate", lambda tree: (len(tree),))
    toolbox.register("individual", creator.Small, parse("*[σ[+nas][+ant]]σ σ"))
    toolbox.register("population", tools.initRepeat, list, toolbox.individual)
    statistics, fame = tools.Statistics(lambda tree: tree.fitness.values[0]), tools.HallOfFame(1)
    statistics.register("mean", np.mean)
    population, log = breeder.evolve(toolbox, seed=1, stats=statistics, halloffame=fame)
    assert {(type(tree), type(tree.fitness)) for tree in population} == {
        (creator.Small, creator.Least)
    }
    assert len({id(tree.born) for tree in population}) == 60
    assert [tree.fitness.values for tree in population] == [(len(tree),) for tree in population]
    assert log[-1]["mean"] == np.mean([len(tree) for tree in population]) < 5
    assert fame[0].fitness.values == (len(fame[0]),) <= (min(map(len, population)),)


@pytest.mark.parametrize("own_class", [False, True])
def test_two_objectives_reach_nsga2_and_the_pareto_front(own_class):
    settings = {"survival": "plus", "survive": "deap.tools:selNSGA2", "selection": "random"}
    settings |= {} if own_class else {"fitness_weights": [1, -1]}
    toolbox = breeder.toolbox("voicing", SMALL | settings)
    toolbox.register("evaluate", lambda tree: (toolbox.assess([tree]).accuracy[0], len(tree)))
    kind, front = creator.Paired if own_class else breeder.Individual, tools.ParetoFront()
    given = [kind(parse(text)) for text in ("*[-voice]]σ σ", "*[+cons -voice]]σ", "*ω")] * 10
    population, _ = breeder.evolve(toolbox, 30, 1, population=given, halloffame=front)
    assert {tree.fitness.values for tree in front} == {(0.5, 1), (1, 5)}
    assert {(0.5, 1), (1, 5)} <= {tree.fitness.values for tree in population}


@pytest.mark.parametrize("decorated", [False, True])
@pytest.mark.parametrize(
    ("kind", "result", "message"),
    [
        (creator.Small, (1.0,), "must be maximised"),
        (creator.Paired, (1.0, 2.0), "Winnow takes one fitness value"),
        (creator.Paired, (1.0,), "a number for each"),
        (breeder.Individual, 1.0, "must return a tuple"),
        (breeder.Individual, (-1.0,), "not < 0"),
        (breeder.Individual, (np.nan,), "NaN"),
    ],
)
def test_a_fitness_that_cannot_be_used_is_refused(kind, result, message, decorated):
    toolbox = breeder.toolbox("voicing", SMALL)
    toolbox.register("evaluate", lambda tree: result)
    if decorated:
        toolbox.decorate("select", opaque)
    with pytest.raises(InputError, match=message):
        breeder.evolve(toolbox, seed=1, population=[kind(parse("*σ"))] * 3)


def test_a_fitness_class_with_its_own_order_is_obeyed():
    creator.create("Feasible", base.ConstrainedFitness, weights=(1.0,))
    creator.create("Checked", breeder.Individual, fitness=creator.Feasible)
    toolbox = breeder.toolbox("voicing", CLONAL | {"selection": "tournament"})
    _, log = breeder.evolve(toolbox, 10, 1, population=[creator.Checked(parse("*σ"))] * 3)
    assert log[-1]["compiled"].split() == ["evaluate", "partner", "mutate"]


def test_an_operator_registered_during_a_run_takes_over():
    toolbox, seen = breeder.toolbox("voicing", SMALL | {"mating": False}), []

    def anneal(run):
        seen.append(set(run.population()))
        toolbox.register("mutate", breeder.mutate, rates=breeder.Mutation(exposure=0))

    breeder.evolve(toolbox, seed=1, callbacks=[anneal])
    assert len(seen[0]) > 1
    assert seen[-1] <= seen[0]


def test_deaps_history_follows_lines_of_descent():
    toolbox, history = breeder.toolbox("voicing", SMALL | {"retries": 0}), tools.History()
    toolbox.decorate("mate", history.decorator)
    toolbox.decorate("mutate", history.decorator)
    founders = toolbox.population(n=10)
    history.update(founders)
    population, log = breeder.evolve(toolbox, 20, 1, population=founders)
    genealogy = nx.DiGraph(history.getGenealogy(population[0]))
    assert nx.dag_longest_path_length(genealogy) == 2 * log[-1]["gen"] > 4
    assert history.genealogy_history[population[0].history_index] == population[0]
    assert [tree.history_index for tree in founders] == list(range(1, 11))


@pytest.mark.parametrize("compiled", [True, False])
def test_attributes_are_inherited(compiled):
    def evaluate(tree):
        tree.age = getattr(tree, "age", 0) + 1
        return (1.0,)

    toolbox = breeder.toolbox("voicing", CLONAL | {"compiled": compiled})
    toolbox.register("evaluate", evaluate)
    founder = parse("*[-voice]")
    founder.nodes[1]["colour"], founder.graph["name"], founder.family = "red", "mine", ["a"]
    (last,), log = breeder.evolve(toolbox, 20, 1, population=[founder])
    assert (last.nodes[1]["colour"], last.graph["name"], last.family) == ("red", "mine", ["a"])
    assert last.age == sum(log.select("nevals")) == log[-1]["gen"] + 1


def test_what_select_notes_on_individuals_reaches_the_partners_and_the_elite():
    def select(individuals, k):
        for tree in individuals:
            tree.seen = getattr(tree, "seen", 0) + 1
        return individuals

    toolbox = breeder.toolbox("voicing", CLONAL | {"elitism": 1})
    toolbox.register("select", select)
    population, log = breeder.evolve(toolbox, 20, 1, population=[parse("*σ")] * 4)
    assert [tree.seen for tree in population] == [log[-1]["gen"]] * 4
    toolbox.register("select", tools.selNSGA2)
    toolbox.register("partner", lambda breeders: tools.selTournamentDCD(breeders, len(breeders)))
    assert len(breeder.evolve(toolbox, 20, 1, population=[parse("*σ")] * 4)[0]) == 4


def test_an_evaluate_may_repair_its_individual():
    def repair(tree):
        tree.nodes[3]["value"] = "+"
        return (1.0,)

    toolbox = breeder.toolbox("voicing", CLONAL)
    toolbox.register("evaluate", repair)
    run = breeder.Run(toolbox, 1, population=[parse("*[-voice]")])
    next(run.advance())
    toolbox.register("evaluate", lambda tree: (1.0,))
    assert run.population() == [parse("*[+voice]")]


@pytest.mark.parametrize(
    "how",
    [nx.freeze, Tree.copy, lambda t: t.copy(as_view=True), lambda t: t.subgraph(list(t))],
    ids=["freeze", "copy", "view", "subgraph"],
)
def test_views_of_an_individual_are_the_same_constraint(how):
    toolbox = breeder.toolbox("voicing", CLONAL)
    twin = how(breeder.Individual(parse("*[-voice]")))
    assert str(twin) == "*[-voice]"
    (last,), _ = breeder.evolve(toolbox, 5, 1, population=[twin])
    assert last == parse("*[-voice]") and not nx.is_frozen(last)


def test_copies_still_belong_to_their_experiment():
    population, _ = breeder.evolve(breeder.toolbox("voicing", SMALL), seed=1)
    for how in (Tree.copy, breeder.Individual, creator.Small):
        assert str(breeder.macro_constraints(list(map(how, population)))[0]) == str(
            breeder.macro_constraints(population)[0]
        )


def test_under_deaps_loops_no_offspring_breaks_a_restriction():
    def broken(restrictions):
        random.seed(0)
        toolbox = breeder.toolbox("voicing", SMALL | {"limits.restrictions": restrictions})
        toolbox.register("mutate", breeder.mutate, rates=RATES)
        parents = [breeder.Individual(parse(text)) for text in ("*[+high]", "*[+low -high]")] * 150
        for tree in parents:
            tree.environment = toolbox.environment
        offspring = algorithms.varAnd(parents, toolbox, 1, 1)
        return sum("+high" in str(t) and "+low" in str(t) and "][" not in str(t) for t in offspring)

    assert broken(["[+high +low]"]) == 0 < broken([])


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_process_pool_can_map_our_evaluate(method):
    expected, _ = breeder.evolve(breeder.toolbox("voicing", SMALL), 12, 1)
    toolbox = breeder.toolbox("voicing", SMALL)
    with multiprocessing.get_context(method).Pool(1) as pool:
        toolbox.register("map", pool.map)
        population, log = breeder.evolve(toolbox, 12, 1)
        algorithms.eaSimple(toolbox.population(n=5), toolbox, 0.5, 0.5, 2, verbose=False)
    assert population == expected
    assert "evaluate" not in log[-1]["compiled"]


def test_deaps_limits_and_penalties_decorate_our_operators():
    toolbox = breeder.toolbox("voicing", SMALL | {"selection": "tournament"})
    for entry in ("mate", "mutate"):
        toolbox.decorate(entry, gp.staticLimit(key=len, max_value=5))
    toolbox.decorate("evaluate", tools.DeltaPenalty(lambda tree: len(tree) < 5, 0.125))
    run = breeder.Run(toolbox, 1, population=[parse("*[-voice]]σ"), parse("*σ")] * 30)
    seen = run.population() + [tree for _ in run.advance(15) for tree in run.population()]
    assert max(map(len, seen)) == 5
    assert all((len(tree) == 5) == (tree.fitness.values == (0.125,)) for tree in seen)


def test_deaps_other_loops_run_on_the_toolbox():
    random.seed(1)
    toolbox = breeder.toolbox("voicing", SMALL | {"selection": "tournament", "start": "random"})
    for loop in (algorithms.eaMuPlusLambda, algorithms.eaMuCommaLambda):
        last, _ = loop(toolbox.population(), toolbox, 60, 120, 0.3, 0.7, 15, verbose=False)
        assert toolbox.assess(last).accuracy.mean() > 0.8


def test_a_toolbox_without_an_experiment_is_refused():
    with pytest.raises(InputError, match=r"breeder\.toolbox"):
        breeder.evolve(base.Toolbox(), 10)


@pytest.mark.parametrize(
    ("entry", "setting"), [("elite", {"elitism": 1}), ("migrate", {"islands": 2})]
)
def test_an_entry_is_called_or_else_refused_for_its_missing_setting(entry, setting):
    def evolve(settings):
        toolbox, calls = breeder.toolbox("voicing", SMALL | settings), []
        toolbox.register(entry, lambda given, k=0: calls.append(k) or given[:k])
        breeder.evolve(toolbox, seed=1)
        return calls

    assert evolve(setting | {"migration_interval": 1})
    with pytest.raises(InputError, match=f"{entry} is registered.*Set {min(setting)}"):
        evolve({})


@pytest.mark.parametrize("seed", [0, 5])
def test_a_toolboxs_seed_gives_the_experiments_first_run(seed):
    toolbox = breeder.toolbox("voicing", SMALL | {"seed": seed})
    expected, _ = breeder.evolve(toolbox, seed=np.int64(toolbox.experiment.seed_of(1)))
    assert breeder.evolve(toolbox)[0] == expected != breeder.evolve(toolbox, seed=seed)[0]
    assert algorithms.eaGenerateUpdate(toolbox, 40, verbose=False)[0] == expected


def test_a_toolbox_for_another_learner_is_refused():
    with pytest.raises(InputError, match="'maxent' has none"):
        breeder.toolbox("voicing", {"learner": "maxent"})


def test_a_copy_of_a_toolbox_runs_its_own_entries():
    toolbox = breeder.toolbox("voicing", SMALL | {"mating": False})
    twin = copy.copy(toolbox)
    twin.unregister("mutate")
    for box, is_clonal in [(twin, True), (toolbox, False)]:
        box.strategy.start(seed=1)
        last, _ = algorithms.eaGenerateUpdate(box, 20, verbose=False)
        assert (set(last) == {parse("*ω")}) == is_clonal
    toolbox.decorate("update", opaque)
    with pytest.raises(InputError, match="before you decorate"):
        copy.copy(toolbox)


@pytest.mark.parametrize(("size", "wrap"), [(20, None), (22, None), (20, opaque)])
def test_deaps_recipe_for_nsga2_runs(size, wrap):
    settings = {"survival": "plus", "fitness_weights": [1, -1]}
    toolbox = breeder.toolbox("voicing", SMALL | settings)
    toolbox.register("evaluate", lambda tree: (toolbox.assess([tree]).accuracy[0], len(tree)))
    toolbox.register("select", wrap(tools.selTournamentDCD) if wrap else tools.selTournamentDCD)
    toolbox.register("survive", tools.selNSGA2)
    given = [parse("*[-voice]]σ"), parse("*ω"), *[parse("*[+voice]]σ σ")] * (size - 2)]
    population, _ = breeder.evolve(toolbox, 20, 1, population=given)
    assert len(population) == size
    assert {(0.5, 1), (1, 5)} <= {tree.fitness.values for tree in population}
    assert given[-1] not in population


def test_watching_counts_as_no_evaluation():
    _, plain = breeder.evolve(breeder.toolbox("voicing", SMALL), seed=1)
    watchers = {"halloffame": tools.HallOfFame(1), "callbacks": [lambda run: not run.population()]}
    _, watched = breeder.evolve(breeder.toolbox("voicing", SMALL), seed=1, **watchers)
    assert watched.select("nevals") == plain.select("nevals")


def test_no_statistic_takes_the_name_of_a_column():
    own, other = tools.Statistics(len), tools.Statistics(len)
    own.register("accuracy", max)
    for stats in (own, tools.MultiStatistics(size=own), tools.MultiStatistics(accuracy=other)):
        with pytest.raises(InputError, match="column 'accuracy' already"):
            breeder.evolve(breeder.toolbox("voicing", SMALL), seed=1, stats=stats)


@pytest.mark.parametrize("shared", [False, True])
def test_seeded_runs_repeat_in_threads(shared):
    def slow_winnow(individuals, k):
        time.sleep(0.001)  # which lets another thread in
        return winnow(individuals, k)

    def new_toolbox():
        toolbox = breeder.toolbox("voicing", SMALL | {"survival": "plus"})
        toolbox.register("select", slow_winnow)
        return toolbox

    def evolve(seed):
        return breeder.evolve(common if shared else new_toolbox(), seed=seed)[0]

    common = new_toolbox()
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(evolve, range(3))) == list(map(evolve, range(3)))


@pytest.mark.parametrize("constraints", [[], [{"tree": "*σ σ σ σ", "weight": 1}]])
def test_a_registered_individual_makes_the_population(constraints):
    settings = {"selection": "tournament", "constraint": constraints}
    toolbox = breeder.toolbox("voicing", SMALL | settings)
    toolbox.register("evaluate", lambda tree: (len(tree),))
    twin, long = copy.copy(toolbox), parse("*[σ[+nas][+ant]]σ σ")
    twin.register("individual", creator.Small, long)
    assert long in twin.population() and long not in toolbox.population()
    population, _ = breeder.evolve(twin, seed=1)
    assert {type(tree) for tree in population} == {creator.Small}
    assert np.mean([len(tree) for tree in population]) < len(long) - 1
