import itertools

import numpy as np
import pytest
from support.tableau_samples import DUTCH_START, bait, dutch, random_tableaux

from breeder import maxent
from breeder.maxent import Learner, Prior, Tableaux, learning
from phonology import InputError

KINDS = ["tableau", "datum", "output"]


def test_the_dutch_syllables_come_in_the_known_order():
    trajectory = Learner(initial=DUTCH_START).learn(dutch(), 10_000, every=1)
    passing = (trajectory.probabilities > 0.5).argmax(axis=0)
    assert dict(zip(dutch().inputs, passing, strict=True)) == {
        **{"CV": 0, "CVC": 87, "V": 150, "VC": 156, "CVCC": 265},
        **{"CCV": 271, "CCVC": 275, "VCC": 296, "CCVCC": 405},
    }
    assert trajectory.final == pytest.approx([4.709, 6.335, 7.936, 8.021, 13.001], abs=5e-4)


@pytest.mark.parametrize(
    "sample", [kinds for size in range(4) for kinds in itertools.combinations(KINDS, size)], ids=str
)
def test_every_kind_of_step_follows_the_one_gradient_on_average(sample):
    tableaux = random_tableaux(4, hidden=True, offsets=True)
    start = np.linspace(0.2, 1, len(tableaux.constraints))
    learner = Learner(rate=1e-9, sample=sample, initial=start, negative=True)
    steps = np.diff(learner.learn(tableaux, 40_000, every=1).weights[0], axis=0) / 1e-9
    expected = maxent.gradient(tableaux, start) / tableaux.counts.sum()
    slack = 4 * steps.std(axis=0) / np.sqrt(len(steps)) + 1e-4
    assert np.all(np.abs(steps.mean(axis=0) - expected) < slack)
    assert (steps.std(axis=0).max() > 0.01) == bool(sample)


@pytest.mark.parametrize("rule", ["gradient", "winnow"])
@pytest.mark.parametrize(
    "prior", [Prior(0.5, 2), Prior(0.3, l1=0.8), Prior(1, 1e-9), Prior(0.2, 4, 0.3)], ids=str
)
def test_batch_learning_ends_at_the_fitted_optimum(rule, prior):
    tableaux = random_tableaux(4)
    final = Learner(rule, sample="none", prior=prior).learn(tableaux, 60_000).final
    assert final == pytest.approx(maxent.fit(tableaux, prior).weights, abs=2e-3)


def test_l2_decay_is_equation_3():
    final = Learner(rate=0.5, initial=[6, 4], prior=Prior(1, 10)).learn(bait(), 1).final
    assert final == pytest.approx([6 + 0.5 * (-0.7808 - 0.5), 4 + 0.5 * (0.7808 - 0.3)], abs=1e-4)


def test_winnow_multiplies_on_an_error_and_only_then():
    tableaux = Tableaux.from_arrays([[2, 0, 1], [0, 1, 1]], [1, 0])
    trajectory = Learner("winnow", rate=0.25).learn(tableaux, 200, runs=5, every=1)
    exponents = trajectory.errors[..., None] * [-2, 1, 0]
    assert trajectory.weights == pytest.approx(1.25**exponents)
    assert 0 < trajectory.errors[:, -1].min() < 30


def test_weights_stay_at_0_unless_they_may_be_negative():
    assert Learner().learn(bait(), 500).weights.min() == 0
    assert Learner(negative=True).learn(bait(), 5000).final == pytest.approx(
        [-1.0986, 1.0986], 1e-4
    )


@pytest.mark.parametrize("window", [1, 3])
def test_a_given_order_and_a_window_take_the_gradient_of_the_latest_data(window):
    tableaux = random_tableaux(4, hidden=True)
    order = [(0, 1), (1, 0), (0, 0), (2, 1), (1, 1)]
    trajectory = Learner(window=window, negative=True).learn(tableaux, 12, order=order, every=1)
    outputs = [tableaux.outputs_by_tableau.edges[t] + c for t, c in order] * 3
    weights = np.zeros(len(tableaux.constraints))
    for step in range(12):
        latest = outputs[max(0, step + 1 - window) : step + 1]
        counts = np.bincount(latest, minlength=len(tableaux.counts)) / len(latest)
        weights += 0.1 * maxent.gradient(tableaux.with_counts(counts), weights)
        assert trajectory.weights[0, step + 1] == pytest.approx(weights)


def test_an_order_can_be_given_by_name_or_by_tableau():
    learner = Learner(initial=DUTCH_START)
    by_name = learner.learn(dutch(), order=[("CVC", "CVC"), ("V", "V")])
    assert by_name.steps.tolist() == [0, 1, 2]
    assert by_name.final == pytest.approx(learner.learn(dutch(), order=[1, 3]).final)


def test_an_order_stands_in_for_missing_frequencies():
    trajectory = Learner().learn(bait((0, 0)), order=[(0, 0), (0, 0), (0, 1)])
    assert trajectory.tableaux.counts.tolist() == [2, 1]
    with pytest.raises(InputError, match="nothing to learn"):
        Learner().learn(bait((0, 0)))


def test_a_run_depends_only_on_its_seed_and_number(monkeypatch):
    learner = Learner(sample="all", window=4, initial=DUTCH_START)
    three = learner.learn(dutch(), 103, runs=3, seed=5, every=10)
    monkeypatch.setattr(learning, "_MARKS_A_CALL", 700)
    two = learner.learn(dutch(), 103, runs=2, seed=5, every=10)
    assert three.steps[-2:].tolist() == [100, 103]
    assert np.array_equal(two.weights, three.weights[:2])
    assert not np.array_equal(three.weights[0], three.weights[1])
    assert not np.array_equal(two.weights, learner.learn(dutch(), 103, runs=2, every=10).weights)


def test_the_table_averages_probabilities_and_not_just_weights():
    trajectory = Learner(sample="all", rate=2).learn(bait(), 20, runs=6)
    each = [maxent.probabilities(bait(), weights)[0] for weights in trajectory.weights[:, -1]]
    last = trajectory.to_frame().loc[20]
    assert last["P(bait → bait)"] == pytest.approx(np.mean(each))
    assert last["accuracy"] == pytest.approx(0.9 * np.mean(each) + 0.1 * (1 - np.mean(each)))
    assert last["w(Faith)"] == pytest.approx(trajectory.final[1])


@pytest.mark.parametrize(
    ("settings", "course", "complaint"),
    [
        ({"rule": "winnow", "initial": [1, 0]}, {}, "'Faith' does not"),
        ({"rule": "winnow", "negative": True}, {}, "cannot make them negative"),
        ({"sample": ["tableaux"]}, {}, "Did you mean 'tableau'"),
        ({"initial": -1}, {}, "starts below 0"),
        ({"window": 5}, {}, "a window needs"),
        ({"rule": "winnow", "rate": 1e300, "initial": [1e300, 1e299]}, {}, "overflowed"),
        ({}, {"order": [(0, 2)]}, "no such candidate"),
        ({}, {"order": [1]}, "from 0 to 0"),
        ({}, {"order": [("bait", "ba")]}, "the candidate 'ba'"),
        ({}, {"steps": 0}, "at least 1"),
        ({}, {"steps": 2.5}, "steps must be a whole number"),
        ({}, {"steps": 10**9, "every": 1}, "Record less often"),
    ],
)
def test_what_cannot_be_learned_is_refused(settings, course, complaint):
    with pytest.raises(InputError, match=complaint):
        Learner(**settings).learn(bait(), **course)
