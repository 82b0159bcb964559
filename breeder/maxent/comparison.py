"""Which of several grammars for the same data is best."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import chdtrc, softmax

from breeder.maxent.fitting import Fit
from breeder.maxent.likelihood import harmonies
from breeder.maxent.tableaux import Tableaux
from phonology.errors import InputError


def compare_fits(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """A row for each fit by name, best AIC first, with AICc, BIC and the Akaike weight.

    A fit whose constraints are among those of a larger one is tested against the smallest such
    (`nested_in`) by the likelihood ratio, unless either has a prior.

    Parameters
    ----------
    fits
        Two or more fits to the same observations, by name.

    Examples
    --------
    >>> from breeder.maxent import fit
    >>> full = Tableaux.from_arrays([[1, 0], [0, 1]], [90, 10], constraints=["NoCoda", "Faith"])
    >>> table = compare_fits({"full": fit(full), "no Faith": fit(full.without("Faith"))})
    >>> print(table.loc["no Faith", "nested_in"], table.loc["no Faith", "chi2"].round(1))
    full 73.6
    """
    if len(fits) < 2:
        raise InputError("a comparison needs at least two grammars.")
    first = next(iter(fits))
    data = _observations(fits[first].tableaux)
    for name, fit in fits.items():
        if _observations(fit.tableaux) != data:
            raise InputError(
                f"{name} and {first} differ in their observed outputs or frequencies, "
                "so their likelihoods cannot be compared."
            )
    table = pd.DataFrame.from_dict({name: _row(fits, name) for name in fits}, orient="index")
    table.insert(5, "aic_weight", softmax(-table["aic"].to_numpy() / 2))
    return table.sort_values("aic", kind="stable").rename_axis("grammar")


def _row(fits: Mapping[str, Fit], name: str) -> dict[str, object]:
    fit = fits[name]
    larger = [other for other in fits if _testable(fit, fits[other])]
    against = min(larger, key=lambda other: len(fits[other].weights), default=None)
    chi2 = df = math.nan
    if against is not None:
        chi2 = max(0.0, 2 * (fits[against].log_likelihood - fit.log_likelihood))
        df = len(fits[against].weights) - len(fit.weights)
    return {
        "constraints": len(fit.weights),
        "log_likelihood": fit.log_likelihood,
        "aic": fit.aic,
        "aicc": fit.aicc,
        "bic": fit.bic,
        "nested_in": against,
        "chi2": chi2,
        "df": df,
        "p": chdtrc(df, chi2),  # the tail of χ², without the slow import of scipy.stats
    }


def _observations(tableaux: Tableaux) -> list[tuple[str, str, float]]:
    inputs = tableaux.outputs_by_tableau.spread(np.array(tableaux.inputs, dtype=object))
    rows = zip(inputs, tableaux.outputs, tableaux.counts.tolist(), strict=True)
    return sorted(row for row in rows if row[2])


def _testable(small: Fit, large: Fit) -> bool:
    """Whether the small grammar is the large one with some weights held at 0."""
    inner, outer = small.tableaux, large.tableaux
    if not set(inner.constraints) < set(outer.constraints):
        return False
    if small.loss.penalty.applies.any() or large.loss.penalty.applies.any():
        return False
    if small.loss.floor < large.loss.floor or inner.marks.shape[0] != outer.marks.shape[0]:
        return False
    # A shared name is not enough. Harmonies under random weights stand in for the marks.
    draws = np.random.default_rng(0).random(len(inner.constraints))
    weights = dict(zip(inner.constraints, draws, strict=True))
    ours, theirs = (harmonies(each, each.finite(weights, "weights", 0)) for each in (inner, outer))
    return np.allclose(np.sort(ours), np.sort(theirs))
