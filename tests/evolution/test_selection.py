"""Offspring numbers against section 2, and each named scheme against DEAP's own."""

import random

import numpy as np
import pytest
from deap import base, tools
from scipy import stats

import breeder
from breeder.evolution import selection
from breeder.evolution.rng import new_rng
from phonology import InputError

FITNESS = np.array([0.64, 1.0, 1.25, 0.8, 1.0, 2.4414, 1.25, 1.0])
CASES = np.array([[1, 0, 0], [0, 1, 0], [1, 1, -1], [1, 0, 0], [0, 0, 0], [-1, 1, 1], [1, 0, 1]])


class Scored:
    def __init__(self, number, values):
        kind = type("Fitness", (base.Fitness,), {"weights": (1.0,) * len(values)})
        self.number, self.fitness = number, kind(tuple(map(float, values)))


@pytest.mark.parametrize("r", [0.0, 0.64, 1.0, 1.25, 2.4414])
def test_winnow_gives_the_whole_part_for_certain_and_the_rest_by_chance(r):
    counts = np.bincount(
        selection.rounded_at_random(np.full(20_000, r), 10**6, new_rng(1)), minlength=20_000
    )
    assert set(counts) <= {int(r), int(r) + 1}
    assert stats.binomtest(int((counts > int(r)).sum()), 20_000, r % 1).pvalue > 1e-4


@pytest.mark.parametrize("size", [6, 10, 14])
def test_resizing_deletes_or_duplicates_evenly(size):
    rng = new_rng(2)
    counts = np.array(
        [np.bincount(selection.resize(10, size, rng), minlength=10) for _ in range(3000)]
    )
    assert (counts.sum(axis=1) == size).all()
    assert counts.max() == 1 if size <= 10 else counts.min() == 1
    assert stats.chisquare(counts.sum(axis=0)).pvalue > 1e-4


@pytest.mark.parametrize(
    ("ours", "theirs", "scores", "options"),
    [
        (selection.roulette, tools.selRoulette, FITNESS, {}),
        (selection.universal, tools.selStochasticUniversalSampling, FITNESS, {}),
        (selection.tournament, tools.selTournament, FITNESS, {"tournsize": 3}),
        (selection.at_random, tools.selRandom, FITNESS, {}),
        (selection.best, tools.selBest, FITNESS, {}),
        (selection.lexicase, tools.selLexicase, CASES, {}),
    ],
)
def test_a_named_scheme_chooses_as_deaps_does(ours, theirs, scores, options):
    random.seed(4)
    rng, population = new_rng(4), [Scored(n, np.r_[row]) for n, row in enumerate(scores)]
    # Pairs of successive choices show how they depend on each other too, as they do in SUS.
    table = np.zeros((2, len(scores), len(scores)))
    for _ in range(4000):
        first, second, *_ = ours(scores, 3, rng, **options)
        table[0, first, second] += 1
        first, second, *_ = theirs(population, 3, **options)
        table[1, first.number, second.number] += 1
    table = table.reshape(2, -1)
    assert stats.chi2_contingency(table[:, table.any(axis=0)]).pvalue > 1e-4


def test_select_winnow_has_deaps_signature():
    random.seed(0)
    population = [Scored(0, [0]), Scored(1, [3]), Scored(2, [1])]
    assert [each.number for each in breeder.select_winnow(population)] == [1, 1, 1, 2]
    chosen = [each.number for each in breeder.select_winnow(population, 50)]
    assert (len(chosen), set(chosen)) == (50, {1, 2})
    assert len(breeder.select_winnow(population[:1], 2)) == 2


@pytest.mark.parametrize("value", [-1, np.nan, np.inf, 1e12])
def test_winnow_refuses_a_fitness_that_is_no_number_of_offspring(value):
    with pytest.raises(InputError):
        breeder.select_winnow([Scored(0, [value])])
