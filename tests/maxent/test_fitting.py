import math

import numpy as np
import pytest
from scipy import optimize, sparse
from support.tableau_samples import EXPERIMENTS, bait, dutch, random_tableaux

from breeder.maxent import Prior, Tableaux, bounded_outputs, fit, gradient, newton, read_tableaux
from phonology import InputError


@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize(
    "prior", [Prior(), Prior(1, 2), Prior(0, l1=0.7), Prior(0.5, 3, 0.4), Prior(-1, l1=1)], ids=str
)
def test_the_optimum_meets_the_conditions_for_one(prior, negative):
    """The cost is convex, so it is enough that no weight gains by a move up or down."""
    for seed in range(25):
        tableaux = random_tableaux(seed, offsets=seed % 2, most=10 ** (seed % 4))
        result = fit(tableaux, prior, negative=negative)
        w = result.weights
        slope = (w - prior.mu) / prior.sigma2 - gradient(tableaux, w)
        up = slope + prior.l1 * np.where(w >= prior.mu, 1, -1)
        down = -slope + prior.l1 * np.where(w <= prior.mu, 1, -1)
        assert result.converged
        assert negative or w.min() >= 0
        assert up.min() > -1e-6
        assert down[negative | (w > 0)].min(initial=0) > -1e-6


def test_sparse_and_dense_marks_give_one_fit():
    for seed in range(5):
        fits = [
            fit(random_tableaux(seed, hidden=True, kind=kind), Prior(sigma2=5), restarts=2)
            for kind in (np.asarray, sparse.csr_array)
        ]
        assert fits[0].weights == pytest.approx(fits[1].weights, abs=1e-6)
        assert str(fits[0]) == str(fits[1])


@pytest.mark.parametrize("initial", [[800, 0], [0, 800], [1e5, 1e5]])
def test_a_fit_recovers_from_huge_starting_weights(initial):
    assert fit(bait(), initial=initial).probabilities == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize("count", [1e-6, 1, 1e12])
@pytest.mark.parametrize("mark", [1e-4, 1, 1e6])
def test_the_units_of_counts_and_marks_do_not_matter(count, mark):
    tableaux = Tableaux.from_arrays([[mark, 0], [0, 0], [0, 1]], np.array([1, 4, 2]) * count)
    result = fit(tableaux)
    assert result.converged
    assert result.weights * [mark, 1] == pytest.approx([math.log(4), math.log(2)])
    assert result.diagnosis[:3] == ([], [], [])


def test_a_tight_prior_pins_a_weight():
    result = fit(bait((90, 10)), Prior({"NoCoda": 3.3}, {"NoCoda": 1e-20}))
    assert result.converged
    assert result.weights == pytest.approx([3.3, 3.3 + math.log(9)])


def test_l1_leaves_dutch_with_faith_alone():
    weights = fit(dutch(), Prior(l1=0.1)).weights
    assert weights[:4].tolist() == [0, 0, 0, 0]
    assert weights[4] == pytest.approx(3.44, abs=0.005)


def test_devoicing_with_hidden_underlying_forms():
    result = fit(read_tableaux(EXPERIMENTS / "devoicing-hidden-urs.csv"), Prior(sigma2=10))
    observed = result.probabilities[result.tableaux.counts > 0]
    assert result.weights == pytest.approx([1.9574, 0.6513, 2.1194, 0.5588, 0], abs=5e-5)
    assert observed == pytest.approx([0.821, 0.748, 0.983, 0.813], abs=5e-4)


def test_restarts_get_past_a_saddle_and_say_how_many_did():
    # Either parse would do, but with equal weights the slope is 0 and neither gets ahead.
    tableaux = Tableaux.from_arrays([[2, 0], [0, 2], [1, 1]], [1, 0], rows_per_output=[2, 1])
    assert fit(tableaux, restarts=0).probabilities[0] == pytest.approx(2 / 3)
    result = fit(tableaux)
    assert result.probabilities[0] == pytest.approx(1)
    assert "reached from 9 of 10 starts" in str(result)
    assert fit(tableaux, restarts=30).starts == 31


def test_a_search_that_runs_out_says_so(monkeypatch):
    monkeypatch.setattr(newton, "MAX_STEPS", 1)
    result = fit(bait())
    assert not result.converged
    assert "Not converged" in str(result)


def test_standard_errors_and_criteria_of_a_binomial():
    result = fit(Tableaux.from_arrays([[1], [0]], [20, 80]))
    deviance = -2 * (20 * math.log(0.2) + 80 * math.log(0.8))
    assert result.standard_errors == pytest.approx([math.sqrt(1 / 20 + 1 / 80)])
    assert result.aic == pytest.approx(deviance + 2)
    assert result.aicc == pytest.approx(deviance + 2 + 4 / 98)
    assert result.bic == pytest.approx(deviance + math.log(100))
    assert result.to_frame().loc["C1", "weight"] == pytest.approx(math.log(4))


def test_twins_share_their_weight_and_are_named():
    marks = [[1, 1, 0, 2], [0, 0, 0, 2], [0, 0, 1, 2]]
    result = fit(Tableaux.from_arrays(marks, [10, 40, 20]))
    assert result.weights == pytest.approx([math.log(2), math.log(2), math.log(2), 0])
    assert result.diagnosis[:3] == (["C4"], [["C1", "C2"]], [])
    assert np.isnan(result.standard_errors).tolist() == [True, True, False, True]
    assert "Cannot be told apart: C1 and C2" in str(result)


def test_only_the_weight_that_grows_without_end_is_flagged():
    result = fit(Tableaux.from_arrays([[1, 0], [0, 0], [0, 1]], [10, 40, 0]))
    assert result.converged
    assert result.diagnosis.unbounded == ["C2"]
    assert result.standard_errors[0] == pytest.approx(math.sqrt(1 / 10 + 1 / 40))
    assert "No finite optimum for C2:" in str(result)


def test_rare_candidates_in_a_huge_tableau_are_not_taken_for_impossible_ones():
    marks = np.repeat([[0], [1], [2]], [200_000, 1, 200_000], axis=0)
    result = fit(
        Tableaux.from_arrays(marks * [[1, 0]] + (2 - marks) * [[0, 0.1]], marks[:, 0] == 1)
    )
    assert result.diagnosis.unbounded == []


@pytest.mark.parametrize("negative", [False, True])
def test_no_finite_optimum_is_reported_exactly_when_a_linear_programme_finds_an_escape(negative):
    verdicts = set()
    for seed in range(120):
        tableaux = random_tableaux(seed)
        owners = tableaux.outputs_by_tableau.owner
        extra = np.vstack(
            [
                tableaux.marks[owners == owners[output]] - tableaux.marks[output]
                for output in np.flatnonzero(tableaux.counts)
            ]
        )
        best = optimize.linprog(-extra.sum(0), -extra, np.zeros(len(extra)), bounds=(-negative, 1))
        verdicts.add(escapes := -best.fun > 1e-7)
        assert bool(fit(tableaux, negative=negative).diagnosis.unbounded) == escapes, seed
    assert verdicts == {False, True}


def test_an_output_is_bounded_exactly_when_no_positive_weights_let_it_win():
    rng, collective = np.random.default_rng(0), 0
    for _ in range(40):
        marks = rng.integers(0, 6, (8, 3))
        expected = [
            output
            for output, own in enumerate(marks)
            if not optimize.linprog(np.ones(3), own - marks, np.zeros(8), bounds=(1, None)).success
        ]
        found = list(bounded_outputs(Tableaux.from_arrays(marks, np.ones(8))))
        assert [each.output for each in found] == expected
        collective += sum(len(each.rivals) > 1 for each in found)
    assert collective


def test_an_output_with_one_viable_parse_is_not_bounded():
    def bounded(marks):
        tableaux = Tableaux.from_arrays(marks, [1, 0], rows_per_output=[2, 1])
        return "harmonically bounded" in str(fit(tableaux, restarts=0))

    assert not bounded([[2, 1], [0, 5], [1, 1]])
    assert bounded([[2, 1], [1, 5], [1, 1]])


@pytest.mark.parametrize(
    ("prior", "complaint"),
    [
        (Prior(sigma2=0), "sigma2 must be at least"),
        (Prior(l1=-1), "l1 must be 0 or more"),
        (Prior(mu=3), "does nothing without"),
        (Prior(sigma2={"Max": 1}), "no constraint is called 'Max'"),
    ],
)
def test_senseless_priors_are_refused(prior, complaint):
    with pytest.raises(InputError, match=complaint):
        fit(bait(), prior)
