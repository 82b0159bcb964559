"""The search on contests of every shape, against `breeder.maxent` and planted grammars."""

import dataclasses
import itertools
import random

import msgspec
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from breeder import maxent
from breeder.evolution.genotypes import end_to_end
from breeder.evolution.rng import new_rng
from breeder.search.contests import Contests, Fixed, as_matrix
from breeder.search.errors import Errors, Prospects
from breeder.search.loop import search
from breeder.search.model import Given, Model, Objective
from breeder.search.population import Population, confined_trees
from breeder.search.settings import SearchSettings
from breeder.search.stepwise import Stepwise
from phonology import IPA, Grammar, Tree, mark_table, parse, read_word
from phonology.describing.textbook import textbook_constraints
from phonology.errors import InputError
from phonology.matching.corpus import Inventory

SEGMENTS = "ptkbdɡsnaiu"
QUICK = SearchSettings(offspring=2000, immigrants=3000)
PLANTED = Grammar([parse("*[-son +voice]#"), parse("*[+nas][-voice]")], np.array([3.0, 2.0]))


def random_contests(grammar, count=150, parses=1, seed=0):
    """Two to six outputs of any length, drawn 30 times by a grammar."""
    rng, draws, contests = random.Random(seed), np.random.default_rng(seed), []
    for _ in range(count):
        outputs = [
            tuple(
                read_word("".join(rng.choices(SEGMENTS, k=rng.randint(1, 7))))
                for _ in range(rng.randint(1, parses))
            )
            for _ in range(rng.randint(2, 6))
        ]
        odds = np.array([np.exp(grammar.harmony(output)).sum() for output in outputs])
        contests.append(dict(zip(outputs, draws.multinomial(30, odds / odds.sum()), strict=True)))
    return Contests.of(contests, IPA)


def searched(contests, objective, settings=QUICK, rounds=4):
    population = Population(Inventory(SEGMENTS, IPA), [read_word("pa.tan")], settings, seed=1)
    return list(search(contests, objective, population, rounds))


def marks_like(tree, model, contests):
    marks = model.grammar(IPA).marks(contests.words)
    return (marks == Grammar([tree], np.ones(1)).marks(contests.words)).all(axis=1).any()


def test_columns_are_differences_of_marks():
    contests = random_contests(PLANTED, parses=3)
    trees = [parse(text) for text in ("*C", "+V V", "*C]σ", "*[αback][-αback] on tier V")]
    marks = Grammar(trees, np.ones(4)).marks(contests.words).T * np.array([1, -1, 1, 1])
    columns = as_matrix(contests.columns([tree.genome for tree in trees]), len(marks))
    assert (columns.toarray() == marks - marks[contests.references]).all()


def as_tableaux(contests, marks):
    sizes, parses = contests.outputs_by_contest.sizes, contests.parses_by_output.sizes
    return maxent.Tableaux.from_arrays(
        marks, contests.counts, sizes, rows_per_output=parses, offsets=contests.offsets
    )


@pytest.mark.parametrize("parses", [1, 3])
def test_weights_and_cost_are_those_of_the_maxent_learner(parses):
    contests, rng = random_contests(PLANTED, parses=parses), np.random.default_rng(0)
    own = rng.integers(0, 3, (len(contests.references), 2))
    contests = dataclasses.replace(
        contests, offsets=rng.normal(size=len(own)) / 4, fixed=Fixed(own, [1, 0], [0.5, 9])
    )
    objective = Objective(1, 1, given=(Given(PLANTED.trees[0], 5, 0.1), Given(PLANTED.trees[1])))
    model = Stepwise(contests, objective, Model.of(objective)).fit(1e-9).model()
    tableaux = as_tableaux(contests, np.c_[own, PLANTED.marks(contests.words).T])
    best = maxent.fit(tableaux, maxent.Prior([1, 0, 5, 0], [0.5, 9, 0.1, 100]), restarts=0)
    assert np.r_[model.fixed_weights, model.weights] == pytest.approx(best.weights, abs=1e-3)
    assert model.cost == pytest.approx(best.descent.cost)


@pytest.mark.parametrize("size", [200, 100_000])
def test_a_sample_of_errors_stands_for_the_gradient(size):
    contests, objective = random_contests(PLANTED), Objective(1, 1)
    prediction = Stepwise(contests, objective, Model.of(objective)).prediction
    slopes = []
    for seed in range(40):
        errors = Errors(contests, prediction, size, new_rng(seed))
        assert len(errors) <= size + 1
        slopes.append(errors.cases([t.genome for t in PLANTED.trees], size * 2) @ errors.masses)
    gradient = maxent.gradient(as_tableaux(contests, PLANTED.marks(contests.words).T), [0, 0])
    error = np.std(slopes, axis=0) / np.sqrt(len(slopes))
    assert (abs(np.mean(slopes, axis=0) - gradient) < 4 * error + 1e-3 * abs(gradient)).all()
    assert (error < 0.1 * abs(gradient)).all()


@pytest.mark.parametrize("parses", [1, 2])
def test_a_planted_grammar_is_found_and_the_cost_never_rises(parses):
    contests = random_contests(PLANTED, 300, parses)
    models = searched(contests, Objective(price=3, sigma2=10))
    assert all(marks_like(tree, models[-1], contests) for tree in PLANTED.trees)
    assert len(models[-1].constraints) == 2
    assert all(new.cost <= old.cost + 1e-3 for old, new in itertools.pairwise(models))


def test_what_a_fixed_column_explains_is_not_bred_again():
    contests = random_contests(PLANTED, 300)
    contests = dataclasses.replace(contests, fixed=Fixed(PLANTED.marks(contests.words)[:1].T))
    model = searched(contests, Objective(price=3, sigma2=10))[-1]
    assert len(model.constraints) == 1
    assert marks_like(PLANTED.trees[1], model, contests)
    assert model.fixed_weights == pytest.approx([3], abs=0.4)


def test_contests_without_errors_leave_the_given_trees_alone():
    contests = Contests.of([{read_word("pa"): 3}, {read_word("ta"): 0, read_word("at"): 0}], IPA)
    model = searched(contests, Objective(3, 10, given=(Given(parse("*C"), mu=4),)), rounds=1)[-1]
    assert model.weights == pytest.approx([4])


def test_a_tree_loses_the_gain_that_a_better_one_would_take():
    # The second does just as the first does, and the third does most of that. The fourth is apart.
    sketches = np.array([[1.0, 0, 0], [2, 0, 0], [3, 1, 0], [0, 0, 1], [0, 1, 0]])
    prospects = Prospects(np.array([50, 49, 40, 10, -np.inf]), np.ones(5), sketches)
    assert prospects.best(9).tolist() == [0, 1, 2, 3]
    assert prospects.best_sharing(9).tolist() == [0, 3, 2]


def test_sketches_keep_the_angles_between_trees():
    contests, objective = random_contests(PLANTED), Objective(1, 1)
    prediction = Stepwise(contests, objective, Model.of(objective)).prediction
    errors = Errors(contests, prediction, 900, new_rng(0))
    population = Population(Inventory(SEGMENTS, IPA), [read_word("pa")], QUICK, seed=1)
    trees = population.tidy(*population.immigrants(errors))
    trees = trees.take(np.flatnonzero(np.isfinite(trees.size))[:200])
    places, prospects = errors.screen(trees, objective)
    exact = errors.cases([trees.genome(at) for at in places], 10_000) * np.sqrt(errors.masses)
    true, sketched = (pdist(vectors, "cosine") for vectors in (exact, prospects.sketches))
    assert np.abs(true - sketched).mean() < 0.15
    assert np.corrcoef(true, sketched)[0, 1] > 0.6


def test_an_offspring_comes_of_the_users_mating_or_mutation_and_not_of_both():
    calls = []

    def mate(first, second):
        calls.append("mate")
        return first, second

    def mutate(tree):
        calls.append("mutate")
        return (tree,)

    settings = SearchSettings(offspring=100, immigrants=100, selection="random", mating_rate=0.25)
    population = Population(Inventory(SEGMENTS, IPA), [read_word("pa")], settings, seed=1)
    population.toolbox.register("mate", mate)
    population.toolbox.register("mutate", mutate)
    list(search(random_contests(PLANTED, 20), Objective(1, 1), population, rounds=1))
    assert len(calls) == 300
    assert calls.count("mate") == pytest.approx(75, abs=30)


@pytest.mark.parametrize("header", ["", "constraint\n"])
def test_a_confined_search_chooses_among_its_trees_as_they_were_written(tmp_path, header):
    # The first has an idle feature, and the last is longer than any tree that is bred.
    texts = ["*[-son +voice +cons]#", "*[+nas][+nas]", "+V V V V V"]
    (tmp_path / "own.txt").write_text(header + "\n".join(texts), encoding="utf-8")
    settings = SearchSettings(confine=str(tmp_path / "own.txt"))
    population = Population(Inventory(SEGMENTS, IPA), [read_word("pa.tan")], settings, seed=1)
    population.offer(PLANTED.trees)
    assert len(population.offered) == len(texts)
    *_, model = search(random_contests(PLANTED, 300), Objective(3, 10), population, rounds=2)
    assert model.grammar(IPA).trees == [parse(texts[0])]


def test_a_search_that_is_confined_to_the_textbook_finds_nothing_else():
    settings = SearchSettings(confine="textbook")
    model = searched(random_contests(PLANTED, 300), Objective(3, 10), settings, rounds=1)[-1]
    assert model.constraints
    assert set(model.grammar(IPA).trees) <= {tree for _, tree in textbook_constraints(IPA)}


@pytest.mark.parametrize(
    ("text", "complaint"), [(None, "no file"), ("", "no constraints"), ("*C\n*[+nsa]", "row 2")]
)
def test_a_bad_file_of_constraints_is_refused(tmp_path, text, complaint):
    if text is not None:
        (tmp_path / "own.txt").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=complaint):
        confined_trees(str(tmp_path / "own.txt"), IPA)


def test_an_offered_tree_is_found_where_no_such_tree_can_evolve():
    harmony = Grammar([parse("*[αback][-αback] on tier V")], np.array([3.0]))
    rates = msgspec.structs.replace(QUICK.mutation, bind=0)
    settings = msgspec.structs.replace(QUICK, mutation=rates)
    population = Population(Inventory(SEGMENTS, IPA), [read_word("pa.tan")], settings, seed=1)
    population.offer(harmony.trees)
    *_, model = search(random_contests(harmony, 300), Objective(3, 10), population, rounds=1)
    assert harmony.trees[0] in model.grammar(IPA).trees


def test_a_gap_takes_the_place_of_a_tier():
    population = Population(Inventory(SEGMENTS, IPA), [read_word("pa")], QUICK, seed=1)
    written = parse("*[-cont] … [+voice] on tier [-son]")
    tidied = population.tidy(*end_to_end([written.genome]))
    tree, words = Tree.from_genome(tidied.genome(0)), ["pasab", "nab", "pan", "sab", "tadiɡ"]
    assert np.isfinite(tidied.size[0])
    assert "tier" not in str(tree)
    assert mark_table([tree], words).tolist() == mark_table([written], words).tolist()
