"""Find the constraints that an analysis is missing: the search, on a user's own tableaux."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np
from scipy.special import xlogy

from breeder.experiment import documents
from breeder.maxent.formats.reading import Source, given_tableaux
from breeder.maxent.likelihood import one_thread
from breeder.maxent.resampling import held_out_counts
from breeder.maxent.tableaux import Tableaux
from breeder.runs.folder import writing_file
from breeder.search.settings import SearchSettings
from breeder.search.significance import Items
from breeder.search.suggester import Suggester
from breeder.search.suggestions import FOLDS, Suggestions
from breeder.search.tableau_words import candidate_words, in_order
from phonology.describing.evidence import Evidence
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.chart_files import given_chart
from phonology.tables import FilePath, is_path

SETTINGS = SearchSettings(offspring=1500, immigrants=2000, errors=3000)
TOKENS_OF_A_PROPORTION = 100  # at most: the items' scatter decides what they count for


@one_thread()
def suggest(
    tableaux: Source,
    settings: Mapping[str, Any] | None = None,
    *,
    features: FilePath | Chart | None = None,
    negative: bool = False,
    seed: int = 0,
    jobs: int = 1,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> Suggestions:
    """Breed short constraints against what the constraints of some tableaux leave unexplained.

    Parameters
    ----------
    tableaux, negative, seed
        As in `maxent.fit`. The candidates are words. A suggestion's weight is never negative.
    settings : dict, optional
        Changes to the search, such as `confine`, `tiers`, `selection`, `mate` or `mutate`.
    features : path or Chart, optional
        The chart of the words' symbols. Without one they are IPA.
    jobs : int
        The most processes to use. The search needs only one.
    out : path, optional
        A file for the tableaux with their new columns.
    overwrite : bool
        Whether to replace that file even if it is the user's own.

    Returns
    -------
    Suggestions
        Best first. It is empty if nothing gains more than the search would find by chance.

    >>> from breeder.maxent import tableaux_from_words
    >>> data = {
    ...     "bad": {"bat": 36, "bad": 4}, "lab": {"lap": 35, "lab": 5},
    ...     "maz": {"mas": 37, "maz": 3}, "ida": {"ida": 36, "ita": 4},
    ...     "dul": {"dul": 38, "tul": 2}, "ita": {"ita": 35, "ida": 5},
    ...     "asa": {"asa": 37, "aza": 3}, "pul": {"pul": 36, "bul": 4},
    ... }
    >>> found = suggest(tableaux_from_words(data, ["Ident(voice)"]), {"confine": "textbook"})
    >>> len(found), found.after.log_likelihood > found.before.log_likelihood + 50
    (1, True)
    """
    if jobs == 0:
        raise InputError("jobs cannot be 0. Give 1 or more, or -1 for one a core.")
    files = [str(each) for each in (tableaux, features) if is_path(each)]
    with writing_file(str(out), files, overwrite) if out else nullcontext():
        given = given_tableaux(tableaux)
        ordered, rows = in_order(given)
        found = Suggestions(_suggester(ordered, settings, features, negative, seed), given, rows)
        if out:
            found.save(out)
    return found


@one_thread()
def held_out_run(
    tableaux: Source,
    *,
    settings: Mapping[str, Any] | None = None,
    features: FilePath | Chart | None = None,
    negative: bool = False,
    seed: int = 0,
) -> dict[str, Any]:
    """For `compare`: the `constraints` and `cost` of a search that never sees a fifth of the items.

    `held_out` is a token's mean log-likelihood there, with each item counting once.
    """
    ordered, _ = in_order(given_tableaux(tableaux))
    hidden = held_out_counts(ordered, FOLDS, "item", np.random.default_rng(seed))[0]
    seen = ordered.with_counts(ordered.counts - hidden)
    suggester, items = _suggester(seen, settings, features, negative, seed), Items(ordered)
    step, _ = suggester.run()
    tokens, scores = items.sum(hidden), items.sum(xlogy(hidden, step.full.probabilities))
    return {
        "held_out": float(np.mean(scores[tokens > 0] / tokens[tokens > 0])),
        "cost": suggester.cost(step),
        "constraints": step.model.grammar(suggester.evidence.chart).trees,
    }


def _suggester(
    tableaux: Tableaux,
    settings: Mapping[str, Any] | None,
    features: FilePath | Chart | None,
    negative: bool,
    seed: int,
) -> Suggester:
    chosen = documents.changed(SETTINGS, settings)
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}.")
    if tableaux.are_shares and not tableaux.has_whole_counts:
        tableaux = tableaux.with_counts(tableaux.counts * TOKENS_OF_A_PROPORTION)
    evidence = Evidence(*candidate_words(tableaux, given_chart(features)))
    return Suggester(tableaux, evidence, chosen, negative, int(seed))
