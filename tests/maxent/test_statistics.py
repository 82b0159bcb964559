import json
import math
from dataclasses import replace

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
    shifted = replace(THREE.without("C2"), offsets=np.array([0, 0, -0.5]))
    for small in (fit(namesake), fit(shifted), fit(THREE.without("C2"), Prior(sigma2=1))):
        assert maxent.compare_fits({"small": small, "full": fit(THREE)})["p"].isna().all()


def test_fits_to_different_data_are_not_compared():
    with pytest.raises(InputError, match="differ"):
        maxent.compare_fits({"a": fit(bait((1, 0))), "b": fit(bait((0, 1)))})


@pytest.mark.parametrize("by", ["token", "tableau", "item"])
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


def test_a_seed_and_a_number_of_responses_must_be_whole_and_not_negative():
    for call in (
        lambda: fit(THREE, seed=-1),
        lambda: maxent.Learner().learn(THREE, seed=-1),
        lambda: maxent.cross_validate(THREE, {"none": Prior()}, seed=-1),
        lambda: maxent.simulate(THREE, 1, seed=-1),
        lambda: maxent.simulate(THREE, 1, responses=1.5),
    ):
        with pytest.raises(InputError, match="must be a whole number"):
            call()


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


def words_with_habits(seed, words=40, trials=3):
    """Each word comes up in several trials, and leans its own way from a weight of 1."""
    rng = np.random.default_rng(seed)
    kept = rng.binomial(20, 1 / (1 + np.exp(np.tile(rng.normal(1, 0.8, words), trials))))
    inputs = [f"word {number}" for number in range(words)] * trials
    counts = np.column_stack([kept, 20 - kept]).ravel()
    return Tableaux.from_arrays([[1], [0]] * len(kept), counts, 2, inputs=inputs)


def test_errors_by_item_match_the_scatter_of_weights_over_samples_of_words():
    fits = [fit(words_with_habits(seed)) for seed in range(100)]
    scatter = np.std([each.weights for each in fits])
    assert np.mean([each.standard_errors for each in fits]) < 0.5 * scatter
    by_item = [each.standard_errors_by["item"] for each in fits]
    assert np.mean(by_item) == pytest.approx(scatter, rel=0.2)


def test_the_error_by_item_is_that_of_the_items_mean_share():
    tableaux = words_with_habits(0)
    shares = tableaux.observed[::2].reshape(3, -1).mean(axis=0)
    on_log_odds = stats.sem(shares) / (shares.mean() * (1 - shares.mean()))
    assert fit(tableaux).to_frame()["error_by_item"].tolist() == pytest.approx([on_log_odds])


def test_named_items_and_speakers_take_the_place_of_inputs():
    tableaux = words_with_habits(0)
    trials = [f"trial {number}" for number in range(len(tableaux))]
    expected = fit(tableaux).standard_errors_by["item"]
    for unit in ("item", "speaker"):
        named = replace(tableaux, inputs=trials, **{f"{unit}s": tableaux.inputs})
        assert fit(named).standard_errors_by[unit] == pytest.approx(expected)
    assert fit(named).standard_errors_by["item"] < 0.8 * expected


def test_the_bootstrap_draws_whole_items():
    result = fit(words_with_habits(0), bootstrap=200)
    weight, _, error, low, high = result.to_frame().iloc[0]
    assert low < weight < high
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.2)
    assert json.loads(maxent.fit_json(result))["low"] == {"C1": low}
    assert "200 fits, with items drawn" in str(result)


def test_trials_of_one_word_are_no_proportions_and_are_named_once():
    counts, outputs = [1, 0, 0, 1, 0, 1] * 2, ["pat", "pa"] * 6
    trials = Tableaux.from_arrays([[1], [0]] * 6, counts, 2, inputs=["pat"] * 6, outputs=outputs)
    printed = " ".join(str(fit(trials)).split())
    assert "badly" not in printed and printed.count("pat → pat (by pa)") == 1


def test_one_item_has_no_error_by_item_and_no_bootstrap():
    assert list(fit(THREE).to_frame()) == ["weight", "standard_error"]
    with pytest.raises(InputError, match="only one"):
        fit(THREE, bootstrap=10)
