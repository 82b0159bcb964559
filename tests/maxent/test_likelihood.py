import numpy as np
import pytest
from scipy import optimize, sparse
from support.tableau_samples import bait, plain_log_likelihood, random_tableaux

from breeder import maxent
from breeder.maxent import Tableaux, likelihood
from phonology import InputError


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("hidden", [False, True])
def test_value_and_derivatives_agree_with_the_plain_formula(kind, hidden, monkeypatch):
    monkeypatch.setattr(likelihood, "_BLOCK_CELLS", 16)
    for seed in range(10):
        tableaux = random_tableaux(seed, hidden=hidden, offsets=True, kind=kind)
        weights = np.random.default_rng(seed).normal(size=len(tableaux.constraints))
        point = likelihood.Likelihood(tableaux).at(weights)
        slopes = optimize.approx_fprime(weights, lambda w, t=tableaux: plain_log_likelihood(t, w))
        bends = optimize.approx_fprime(weights, lambda w, t=tableaux: maxent.gradient(t, w))
        assert point.value == pytest.approx(plain_log_likelihood(tableaux, weights))
        assert point.gradient == pytest.approx(slopes, abs=1e-4)
        assert point.information.ravel() == pytest.approx(-bends.ravel(), abs=1e-4)


def test_a_weight_of_800_does_not_overflow():
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert maxent.probabilities(bait(), [800, 801]) == pytest.approx([0.7310586, 0.2689414])
        assert maxent.log_likelihood(bait(), [800, 0]) == pytest.approx(-720)
        assert maxent.gradient(bait(), [-800, 0]) == pytest.approx([0.1, -0.1])


def test_temperature_divides_harmony():
    warm = maxent.probabilities(bait(), {"faith": 4, "NoCoda": 6}, temperature=2)
    assert warm == pytest.approx(maxent.probabilities(bait(), [3, 2]))


@pytest.mark.parametrize("function", [maxent.probabilities, maxent.text_tableaux])
def test_a_temperature_must_be_above_0(function):
    with pytest.raises(InputError, match="temperature must be above 0"):
        function(bait(), [6, 4], temperature=-1)


@pytest.mark.parametrize("given", [{"counts": [1, 2]}, {"words": ["a"]}, {"offsets": [0, 0, 0]}])
def test_forced_choices_refuse_a_list_of_the_wrong_length(given):
    with pytest.raises(InputError, match=f"{min(given)} has . entries"):
        Tableaux.from_choices([[1], [0]], [(0, 1)], **given)


def test_forced_choices_carry_each_words_offset():
    choices = Tableaux.from_choices([[0], [1], [3]], [(1, 0), (0, 2)], offsets=[0, 1, 3])
    assert maxent.probabilities(choices, [1]) == pytest.approx([0.5] * 4)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (([[1], [np.nan]], [1, 0]), "marks must be numbers"),
        (([[1], [0]], [1, -1]), "counts must be"),
        (([[1], [0]], [1, 0, 0]), "counts has 3 entries"),
        (([[1], [0], [2]], [1, 0, 0], 2), "add up to 3"),
        (([[1], [0]], [1, 0], [2, 0]), "at least 1"),
        (([1, 0], [1, 0]), "at least one row"),
    ],
)
def test_arrays_that_do_not_fit_together_are_refused(arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        Tableaux.from_arrays(*arguments)


@pytest.mark.parametrize(
    ("weights", "complaint"),
    [
        ({"NoCoda": 1}, "no number for 'Faith'"),
        ({"NoCoda": 1, "Fiath": 1}, "Did you mean 'Faith'"),
        ([1, 2, 3], "2 numbers"),
        ([1, np.inf], "finite"),
    ],
)
def test_weights_must_match_the_constraints(weights, complaint):
    with pytest.raises(InputError, match=complaint):
        maxent.probabilities(bait(), weights)
