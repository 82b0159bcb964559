"""Statistical tests, at fixed seeds, that fail by chance about once in ten thousand."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare
from support.experiments import from_table, loaded

from breeder.experiment.schedule import NOBODY, expected_trials
from phonology import InputError

MANY = 20_000
WEIGHTED = """word,label,frequency,group
pa,winner,1,a
ti,winner,3,i
ba,loser,1,a
di,loser,2,i
ɡi,loser,5,i
"""
SETS = 'sets = [["pa", "ba", "ma"], ["ti", "di"]]'


def shown(experiment, seed=1):
    texts = [word.text for word in experiment.task.words]
    rows = experiment.trials(seed).candidates.tolist()
    return [tuple(texts[n] for n in row if n != NOBODY) for row in rows]


def assert_fits(observed, chances):
    counts = Counter(observed)
    assert counts.keys() == chances.keys()
    expected = np.array(list(chances.values())) * counts.total()
    assert chisquare([counts[key] for key in chances], expected).pvalue > 1e-4


@pytest.mark.parametrize("harmonies", [(0, -1), (-900, -899.5), (-1, 0, -2), (3, 1, 2, 2.5, 0)])
def test_choices_follow_equations_1_and_38(tmp_path, harmonies):
    options = ["pa", "ba", "ma", "ta", "ka"][: len(harmonies)]
    sequence = loaded(tmp_path, f"sets = [{options}]", {"trials": MANY}).sequence(2)
    sequence.assess(np.array(harmonies, float))
    while sequence.trial < MANY:
        sequence.until_error(MANY)
    odds = np.exp(np.array(harmonies) - max(harmonies))
    assert np.allclose(sequence.probabilities, odds / odds.sum())
    assert_fits(sequence.chosen.tolist(), dict(enumerate(odds / odds.sum())))
    assert sequence.accuracy == pytest.approx(odds[0] / odds.sum())
    assert (
        len(sequence.errors())
        == sequence.curve()["error"].sum()
        == np.count_nonzero(sequence.chosen)
    )


def test_a_dictated_choice_is_made_however_unlikely(tmp_path):
    sequence = loaded(tmp_path, 'sets = [["pa", "ba", "ma"]]', {"trials": 5}).sequence(0)
    sequence.assess(np.array([0.0, -50, -50]))
    sequence.dictated[3] = 2
    assert sequence.until_error(5) and (sequence.trial, sequence.latest_error()) == (4, (0, 2))


def test_winners_and_losers_are_drawn_by_frequency_and_independently(tmp_path):
    chances = {
        (winner, loser): first / 4 * second / 8
        for winner, first in [("pa", 1), ("ti", 3)]
        for loser, second in [("ba", 1), ("di", 2), ("ɡi", 5)]
    }
    assert_fits(shown(from_table(tmp_path, WEIGHTED, {"trials": MANY})), chances)


def test_several_losers_are_drawn_without_replacement(tmp_path):
    trials = shown(from_table(tmp_path, WEIGHTED, {"trials": MANY, "choices": 3}))
    share = {"ba": 1 / 8, "di": 2 / 8, "ɡi": 5 / 8}
    chances = {
        (a, b): share[a] * share[b] * (1 / (1 - share[a]) + 1 / (1 - share[b]))
        for a, b in [("ba", "di"), ("ba", "ɡi"), ("di", "ɡi")]
    }
    assert_fits([trial[1:] for trial in trials], chances)
    with pytest.raises(InputError, match="choices is 5, but training has too few losers"):
        from_table(tmp_path, WEIGHTED, {"choices": 5}).trials(0)


def test_noise_names_any_loser_of_a_trial_as_its_winner(tmp_path):
    trials = shown(loaded(tmp_path, SETS, {"trials": MANY, "noise": 0.2}))
    chances = {"pa": 0.4, "ba": 0.05, "ma": 0.05, "ti": 0.4, "di": 0.1}
    assert_fits([trial[0] for trial in trials], chances)
    assert {frozenset(t) for t in trials} == {
        frozenset(["pa", "ba", "ma"]),
        frozenset(["ti", "di"]),
    }


def test_noise_leaves_the_order_of_stimuli_alone(tmp_path):
    clean, noisy = (shown(from_table(tmp_path, WEIGHTED, {"noise": n})) for n in (0, 0.3))
    assert clean != noisy and list(map(set, clean)) == list(map(set, noisy))


def test_shuffled_order_shows_all_before_any_again(tmp_path):
    trials = shown(from_table(tmp_path, WEIGHTED, {"trials": 4000, "order": "shuffled"}))
    cycles = np.array([trial[0] for trial in trials]).reshape(-1, 4)
    assert ((cycles == "pa").sum(axis=1) == 1).all()
    assert_fits((cycles == "pa").argmax(axis=1).tolist(), dict.fromkeys(range(4), 0.25))


def test_blocked_order_takes_each_group_with_its_own_losers(tmp_path):
    trials = shown(from_table(tmp_path, WEIGHTED, {"trials": 2000, "order": "blocked"}))
    assert set(trials[:1000]) == {("pa", "ba")}
    assert_fits(trials[1000:], {("ti", "di"): 2 / 7, ("ti", "ɡi"): 5 / 7})


def test_given_order_is_that_of_the_rows(tmp_path):
    settings = {"trials": 6, "order": "given"}
    trials = shown(from_table(tmp_path, "word\npata\nkiti\npata\nkupu", settings))
    assert [trial[0] for trial in trials] == ["pata", "kiti", "pata", "kupu", "pata", "kiti"]
    trials = shown(from_table(tmp_path, "word,label\npa,1\nti,1\nba,0\ndi,0", settings))
    assert trials == [("pa", "ba"), ("ti", "di")] * 3


def test_trials_depend_on_the_seed_but_not_on_the_learner(tmp_path):
    breeding = from_table(tmp_path, WEIGHTED, {"epsilon": 1})
    assert shown(breeding) == shown(from_table(tmp_path, WEIGHTED, {"learner": "maxent"}))
    assert shown(breeding) != shown(breeding, seed=2)


@pytest.mark.parametrize(
    ("text", "name", "choices"),
    [(WEIGHTED, "stimuli.csv", 2), (SETS, "experiment.toml", None)],
)
def test_expected_trials_are_what_is_drawn(tmp_path, text, name, choices):
    experiment = loaded(tmp_path, text, {"trials": MANY, "noise": 0.2}, name)
    rows, shares = expected_trials(experiment.task, experiment.stages[0], choices, 0.2)
    chances = {(r[0], *sorted(r[1:])): p for r, p in zip(rows.tolist(), shares, strict=True)}
    drawn = experiment.trials(3).candidates.tolist()
    assert_fits([(row[0], *sorted(row[1:])) for row in drawn], chances)
