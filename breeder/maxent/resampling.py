"""Fitting again and again: cross-validation of priors, and simulated experiments."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from breeder.maxent.fitting import fit
from breeder.maxent.formats.reading import Source, given_tableaux
from breeder.maxent.items import item_numbers
from breeder.maxent.likelihood import log_likelihood, probabilities
from breeder.maxent.priors import NO_PRIOR, Prior
from breeder.maxent.tableaux import Floats, Groups, PerConstraint, Tableaux, as_frame
from phonology.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_MAX_TOKENS = 10**9 - 1  # numpy's limit for drawing without replacement


def cross_validate(
    tableaux: Source,
    priors: Mapping[str, Prior],
    *,
    folds: int = 5,
    by: str | None = None,
    seed: int | None = 0,
    **options: Any,
) -> pd.DataFrame:
    """For each prior by name, the log-likelihood of held-out data, summed over the folds.

    Every prior meets the same folds. `training` is on the same scale as `held_out`. `behind` is
    the distance to the best prior, with its standard error over the folds.

    Parameters
    ----------
    tableaux
        `Tableaux`, or a file or data frame for `read_tableaux`.
    priors
        The priors to try, by name.
    folds
        How many parts the data are split into.
    by
        What a fold holds out: "token", the default for whole counts, "tableau" or "item".
    seed
        The same seed gives the same result.
    **options
        Keywords for `fit`.
    """
    tableaux = given_tableaux(tableaux)
    if not priors:
        raise InputError("cross-validation needs at least one prior.")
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
) -> pd.DataFrame:
    """Let a grammar answer the experiment many times, and fit each set of answers.

    There is a row for each run and constraint, with the weight, its standard error and whether
    it is unbounded.

    Parameters
    ----------
    tableaux
        `Tableaux`, or a file or data frame for `read_tableaux`.
    weights
        One number for all constraints, one for each, or a mapping by name.
    runs
        How many experiments.
    responses
        For each tableau. By default, as many as were observed.
    temperature
        The answering grammar's harmonies are divided by this.
    prior
        The prior of each fit.
    seed
        The same seed gives the same result.
    **options
        Keywords for `fit`.

    Examples
    --------
    >>> bait = Tableaux.from_arrays([[1], [0]], [20, 80], constraints=["NoCoda"])
    >>> print(round(simulate(bait, [1.4], runs=200)["weight"].median(), 1))
    1.4
    """
    tableaux = given_tableaux(tableaux, weights)
    if runs < 1 or (responses is not None and responses < 1):
        raise InputError("runs and responses must each be at least 1.")
    if responses is None and not (tableaux.totals.any() and tableaux.has_whole_counts):
        raise InputError(
            "the frequencies are not counts, so say how many responses a tableau gets."
        )
    totals = tableaux.totals if responses is None else np.full(len(tableaux), responses)
    chances = probabilities(tableaux, weights, temperature)
    width, by_tableau = len(tableaux.constraints), tableaux.outputs_by_tableau
    rows: list[tuple[float, float, bool]] = []
    for rng in np.random.default_rng(seed).spawn(runs):
        answers = tableaux.with_counts(drawn_responses(by_tableau, chances, totals, rng))
        result = fit(answers, prior, seed=seed, **options)
        unbounded = [name in result.diagnosis.unbounded for name in tableaux.constraints]
        rows += zip(result.weights, result.standard_errors, unbounded, strict=True)
    names = "weight", "standard_error", "unbounded"
    table = as_frame(dict(zip(names, zip(*rows, strict=True), strict=True)))
    table.insert(0, "run", np.repeat(np.arange(1, runs + 1), width))
    table.insert(1, "constraint", list(tableaux.constraints) * runs)
    return table


def summarise_simulation(table: pd.DataFrame) -> pd.DataFrame:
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
    for size in np.unique(by_tableau.sizes):
        alike = np.flatnonzero(by_tableau.sizes == size)
        outputs = by_tableau.items(alike).reshape(-1, size)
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
        raise InputError(
            f"folds must be from 2 to the number of {by}s ({left.sum()}), not {folds}."
        )
    owners = tableaux.outputs_by_tableau.spread(numbers)
    held_out: list[Any] = []
    for remaining in range(folds, 0, -1):
        drawn = rng.multivariate_hypergeometric(left, left.sum() // remaining)
        left = left - drawn
        held_out.append(drawn if by == "token" else drawn[owners] * tableaux.counts)
    return held_out
