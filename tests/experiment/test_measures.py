import itertools
import math
from statistics import correlation, mean

import numpy as np
import pytest
from scipy.special import expit
from support.experiments import from_table, loaded

from phonology import Grammar, parse

TABLE = """word,label,group,set,phase,rating
pa,winner,low,,one
pa,winner,low,,one
pi,winner,high,,one
ba,loser,low,,one
bi,loser,high,,one
bu,loser,high,,one
ta,winner,,x,two
da,loser,,x,two
na,loser,,x,two
ka,winner,,,test,6
ki,winner,,,test,5
ɡa,loser,,,test,2
sa,winner,,y,test
za,loser,,y,test
fa,loser,,y,test
ma,,,,test,4
"""


@pytest.mark.parametrize("scale", [0.1, 3, 2000])
def test_measures_agree_with_their_definitions(tmp_path, scale):
    experiment = from_table(tmp_path, TABLE)
    harmony = np.random.default_rng(1).normal(0, scale, len(experiment.task.words))
    h = {word: harmony[number] for word, number in experiment.task.number.items()}

    def chance(word, rivals):
        return 1 / (1 + sum(math.exp(min(h[rival] - h[word], 700)) for rival in rivals.split()))

    def pairwise(winners, losers):
        return mean(chance(*pair) for pair in itertools.product(winners.split(), losers.split()))

    expected = {
        "phase:one": pairwise("pa pi", "ba bi bu"),
        "phase:two": chance("ta", "da na"),
        "group:low": pairwise("pa", "ba"),
        "group:high": pairwise("pi", "bi bu"),
        "test": mean([chance("ka", "ɡa"), chance("ki", "ɡa"), chance("sa", "za fa")]),
        "rating_correlation": correlation([h["ka"], h["ki"], h["ɡa"], h["ma"]], [6, 5, 2, 4]),
    }
    measures = experiment.measures
    assert dict(zip(measures.names, measures(harmony), strict=True)) == pytest.approx(expected)


def test_each_test_item_has_the_chance_of_being_chosen(tmp_path):
    grammar = Grammar([parse("*[+voice -son]"), parse("*i")], np.array([2.0, 0.5]))
    items = {row[0]: row[-3:-1] for row in from_table(tmp_path, TABLE).measures.items(grammar)}
    assert items["ki"] == pytest.approx((-0.5, expit(1.5)))
    assert items["ɡa"] == pytest.approx((-2, mean(expit([-2, -1.5]))))
    assert items["za"] == pytest.approx((-2, 1 / (1 + 2 * math.exp(2))))
    assert items["ma"] == (0, None)


def test_a_learner_that_knows_nothing_is_at_chance(tmp_path):
    experiment = from_table(tmp_path, TABLE)
    values = experiment.measures(np.full(len(experiment.task.words), -10.0))
    assert values == pytest.approx([1 / 2, 1 / 3, 1 / 2, 1 / 2, 4 / 9, 0])


@pytest.mark.parametrize("scale", [0, 0.01, 2, 8, 500])
def test_many_pairs_are_summed_to_eight_decimals(tmp_path, scale):
    classes = '[classes]\nC = ["p", "t", "k", "m", "n", "s"]\nV = ["a", "e", "i", "o", "u"]'
    experiment = loaded(tmp_path, f'winners = ["CVCV"]\nlosers = ["CVCCV"]\n{classes}')
    harmony = np.random.default_rng(2).normal(0, scale, len(experiment.task.words))
    harmony[:900] += scale
    exact = expit(harmony[:900, None] - harmony[900:]).mean()
    assert experiment.measures(harmony)[0] == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize("settings", [{}, {"choices": 2}])
def test_variants_are_scored_on_their_frequencies(tmp_path, settings):
    table = "input,word,label,frequency\n"
    table += "west,west,1,40\nwest,wes,1,30\nwest,west,1,30\nwest,wet,0,1\n"
    measures = from_table(tmp_path, table, settings).measures
    for chances, expected in [((0.7, 0.3, 1e-9), 1), ((0.02, 0.98, 1e-9), 0.32), ((5, 4, 1), 0.8)]:
        assert measures(np.log(chances))[0] == pytest.approx(expected)
