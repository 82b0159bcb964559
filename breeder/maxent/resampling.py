"""Fitting again and again: cross-validation of priors, and simulated experiments."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from breeder.maxent.fitting import fit
from breeder.maxent.formats.reading import Source, given_tableaux, with_weights
from breeder.maxent.items import item_numbers
from breeder.maxent.likelihood import log_likelihood, probabilities
from breeder.maxent.priors import NO_PRIOR, Prior
from breeder.maxent.tableaux import Floats, Groups, PerConstraint, Tableaux, check_whole
from breeder.wording import counted
from phonology.errors import InputError
from phonology.tables import DataFrame, as_frame

_MAX_TOKENS = 10**9 - 1  # numpy's limit for drawing without replacement


def cross_validate(
    tableaux: Source,
    priors: Mapping[str, Prior],
    *,
    folds: int = 5,
    by: str | None = None,
    seed: int | None = 0,
    **options: Any,
) -> DataFrame:
    """For each prior by name, the log-likelihood of held-out data, summed over the folds.

    Every prior meets the same folds. `training` is on the same scale as `held_out`. `behind` is
    the distance to the best prior, with its standard error over the folds.

    Parameters
    ----------
    priors
        The priors to try, by name.
    folds
        How many parts the data are split into.
    by
        What a fold holds out: "token", the default for whole counts, "tableau" or "item".
    tableaux, seed, **options
        As in `fit`.
    """
    tableaux = given_tableaux(tableaux)
    if not priors:
        raise InputError("cross-validation needs at least one prior.")
    check_whole(0, folds=folds, seed=seed)
    held_out = held_out_counts(tableaux, folds, by, np.random.default_rng(seed))
    scores = np.zeros((2, len(priors), folds))
    for fold, counts in enumerate(held_out):
        seen, unseen = tableaux.with_counts(tableaux.counts - counts), tableaux.with_counts(counts)
        for index, prior in enumerate(priors.values()):
            result = fit(seen, prior, seed=seed, **options)
            scores[:, index, fold] = result.log_likelihood, log_likelihood(unseen, result.weights)
    training, test = scores
    behind = test[test.sum(axis=1).argmax()] - test
    columns = {
        "training": training.sum(axis=1) / (folds - 1),
        "held_out": test.sum(axis=1),
        "behind": behind.sum(axis=1),
        "standard_error": behind.std(axis=1, ddof=1) * np.sqrt(folds),
    }
    return as_frame({"prior": list(priors), **columns}).set_index("prior")


def simulate(
    tableaux: Source,
    weights: PerConstraint,
    runs: int = 1000,
    *,
    responses: int | None = None,
    temperature: float = 1.0,
    prior: Prior = NO_PRIOR,
    seed: int | None = 0,
    **options: Any,
) -> DataFrame:
    """Let a grammar answer the experiment many times, and fit each set of answers.

    There is a row for each run and constraint, with the weight, its standard error and whether
    it is unbounded.

    Parameters
    ----------
    weights, temperature
        The grammar that answers, as in `probabilities`.
    runs
        How many experiments.
    responses
        For each tableau. By default, as many as were observed.
    tableaux, prior, seed, **options
        As in `fit`.

    Examples
    --------
    >>> bait = Tableaux.from_arrays([[1], [0]], [20, 80], constraints=["NoCoda"])
    >>> print(round(simulate(bait, [1.4], runs=200)["weight"].median(), 1))
    1.4
    """
    tableaux, weights = with_weights(tableaux, weights)
    check_whole(1, runs=runs, responses=responses)
    check_whole(0, seed=seed)
    if responses is None and not (tableaux.totals.any() and tableaux.has_whole_counts):
        raise InputError(
            "the frequencies are not counts, so say how many responses a tableau gets."
        )
    totals = tableaux.totals if responses is None else np.full(len(tableaux), responses)
    chances = probabilities(tableaux, weights, temperature)
    rows = []
    for run, rng in enumerate(np.random.default_rng(seed).spawn(runs), 1):
        counts = drawn_responses(tableaux.outputs_by_tableau, chances, totals, rng)
        result = fit(tableaux.with_counts(counts), prior, seed=seed, **options)
        for (name, weight), error in zip(
            result.grammar.items(), result.standard_errors, strict=True
        ):
            row = {"run": run, "constraint": name, "weight": weight, "standard_error": error}
            rows.append(row | {"unbounded": name in result.diagnosis.unbounded})
    return as_frame(rows)


def summarise_simulation(table: DataFrame) -> DataFrame:
    """Each weight's median and middle 95%, and the shares of runs in which it was more than 1.96
    standard errors from 0 (`detected`) or had no finite optimum.

    Parameters
    ----------
    table
        What `simulate` returned.
    """
    table = table.assign(detected=table["weight"].abs() > 1.96 * table["standard_error"])
    by_constraint = table.groupby("constraint", sort=False)
    quantiles = {"median": 0.5, "low": 0.025, "high": 0.975}
    spread = {name: by_constraint["weight"].quantile(share) for name, share in quantiles.items()}
    return as_frame(spread).join(by_constraint[["detected", "unbounded"]].mean())


def drawn_responses(
    by_tableau: Groups, chances: Floats, totals: Floats, rng: np.random.Generator
) -> Floats:
    """Counts of the outputs, when each tableau is answered `totals` times by some chances."""
    counts = np.zeros(len(chances))
    for alike, outputs in by_tableau.by_size:
        shares = chances[outputs] / chances[outputs].sum(axis=1, keepdims=True)
        counts[outputs] = rng.multinomial(totals[alike].astype(np.int64), shares)
    return counts


def held_out_counts(
    tableaux: Tableaux, folds: int, by: str | None, rng: np.random.Generator
) -> list[Floats]:
    """The counts that each fold holds out. Folds differ in size by at most one."""
    if by not in (None, "token", "tableau", "item"):
        raise InputError(f"folds hold out by 'token', 'tableau' or 'item', not by {by!r}.")
    by = by or ("token" if tableaux.has_whole_counts else "tableau")
    if by == "token" and not (tableaux.has_whole_counts and tableaux.counts.sum() <= _MAX_TOKENS):
        raise InputError("holding out tokens needs whole counts that sum to less than a billion.")
    numbers = item_numbers(tableaux) if by == "item" else np.arange(len(tableaux))
    has_data = np.bincount(numbers, tableaux.totals) > 0
    left = (tableaux.counts if by == "token" else has_data).astype(np.int64)
    if not 2 <= folds <= left.sum():
        most = counted(left.sum(), by)
        raise InputError(f"folds must be at least 2 and no more than the {most}, not {folds}.")
    owners = tableaux.outputs_by_tableau.spread(numbers)
    held_out: list[Any] = []
    for remaining in range(folds, 0, -1):
        drawn = rng.multivariate_hypergeometric(left, left.sum() // remaining)
        left = left - drawn
        held_out.append(drawn if by == "token" else drawn[owners] * tableaux.counts)
    return held_out
