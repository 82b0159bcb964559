import math

import numpy as np
import pytest
from scipy import stats
from support.tableau_samples import bait, dutch, random_tableaux

from breeder import maxent
from breeder.maxent import Prior, Tableaux, fit, resampling
from phonology import InputError

THREE = Tableaux.from_arrays([[0, 0], [1, 0], [0, 1]], [50, 20, 30])


def test_the_likelihood_ratio_is_the_g_test():
    table = maxent.compare_fits({"small": fit(THREE.without("C2")), "full": fit(THREE)})
    g_test = stats.power_divergence([50, 30], lambda_="log-likelihood")
    assert table.index.tolist() == ["full", "small"]
    assert table.loc["small", ["chi2", "p"]].tolist() == pytest.approx(list(g_test))
    assert table.loc["full", "aic_weight"] == pytest.approx(1 / (1 + math.exp(1 - g_test[0] / 2)))


def test_no_ratio_test_without_nesting_or_with_a_prior():
    namesake = Tableaux.from_arrays([[0], [2], [1]], [50, 20, 30])
    for small in (fit(namesake), fit(THREE.without("C2"), Prior(sigma2=1))):
        assert maxent.compare_fits({"small": small, "full": fit(THREE)})["p"].isna().all()


def test_fits_to_different_data_are_not_compared():
    with pytest.raises(InputError, match="differ"):
        maxent.compare_fits({"a": fit(bait((1, 0))), "b": fit(bait((0, 1)))})


@pytest.mark.parametrize("by", ["token", "tableau"])
def test_folds_hold_out_everything_once(by):
    tableaux = random_tableaux(4)
    folds = np.array(resampling.held_out_counts(tableaux, 3, by, np.random.default_rng(0)))
    assert folds.sum(axis=0).tolist() == tableaux.counts.tolist()
    if by == "token":
        assert np.ptp(folds.sum(axis=1)) <= 1
    else:
        assert (tableaux.outputs_by_tableau.sum(folds.T) > 0).sum(axis=1).max() == 1


def test_leaving_one_out_has_the_score_that_it_must():
    priors = {"none": Prior(), "flat": Prior(sigma2=1e-12)}
    table = maxent.cross_validate(bait((8, 2)), priors, folds=10)
    assert table.loc["none", "held_out"] == pytest.approx(8 * math.log(7 / 9) + 2 * math.log(1 / 9))
    assert table.loc["flat", ["training", "held_out"]].tolist() == pytest.approx([-6.931472] * 2)
    assert table.loc["none", "behind"] == 0


def test_proportions_are_not_taken_for_counts():
    with pytest.raises(InputError, match="whole counts"):
        maxent.cross_validate(dutch(), {"none": Prior()}, by="token")
    with pytest.raises(InputError, match="how many responses"):
        maxent.simulate(dutch(), 1)


def test_simulated_weights_scatter_as_their_standard_errors_say():
    truth = fit(THREE.with_counts(THREE.counts * 10))
    runs = maxent.simulate(THREE, truth.weights, 300, responses=1000)
    by_constraint = runs.groupby("constraint")["weight"]
    assert by_constraint.mean().tolist() == pytest.approx(truth.weights, abs=0.02)
    assert by_constraint.std().tolist() == pytest.approx(truth.standard_errors, rel=0.15)
    assert maxent.summarise_simulation(runs)["detected"].tolist() == [1, 1]
