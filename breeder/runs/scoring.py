"""What a saved grammar makes of any words, and how well that agrees with people's ratings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from breeder.experiment.wordlists import WordList
from breeder.runs.layout import DIGITS
from breeder.runs.results import Results
from phonology.errors import InputError
from phonology.matching.marking import mark_table
from phonology.words import Word

if TYPE_CHECKING:
    import pandas as pd

_WORDS_AT_ONCE = 5000


class Agreement(NamedTuple):
    """How harmonies go with ratings. There is an `auc` only if the ratings take two values."""

    words: int
    spearman: float
    pearson: float
    auc: float | None

    def __str__(self) -> str:
        auc = "" if self.auc is None else f", AUC {self.auc:.3f}"
        return (
            f"Spearman's rho {self.spearman:.3f}, Pearson's r {self.pearson:.3f}{auc} "
            f"({self.words:,} words)"
        )


def agreement(harmony: ArrayLike, ratings: ArrayLike) -> Agreement:
    """Ratings that are NaN are left out. A figure is NaN if either side is all alike.

    >>> print(agreement([-3, -1, -1, 0], [0, 0, 1, 1]))
    Spearman's rho 0.707, Pearson's r 0.688, AUC 0.875 (4 words)
    """
    ours, theirs = np.asarray(harmony, float), np.asarray(ratings, float)
    if ours.shape != theirs.shape:
        raise InputError(f"There are {ours.size} words, but {theirs.size} ratings.")
    ours, theirs = ours[~np.isnan(theirs)], theirs[~np.isnan(theirs)]
    if len(ours) < 2:
        raise InputError("A correlation needs at least two words with ratings.")
    ranks, auc = _ranks(ours), None
    if len(np.unique(theirs)) == 2:
        good = theirs == theirs.max()
        auc = float((ranks[good].mean() - (good.sum() + 1) / 2) / (~good).sum())
    return Agreement(
        len(ours), _correlation(ranks, _ranks(theirs)), _correlation(ours, theirs), auc
    )


def _ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 1, with ties sharing their mean. scipy.stats takes longer to import than to score."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - (ties - 1) / 2)[places]


def _correlation(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else np.nan


@dataclass(frozen=True, eq=False)
class Scores:
    """Some words under one of a folder's grammars."""

    results: Results
    words: Sequence[Word] = field(repr=False)
    run: int | None = None
    trial: int | None = None
    source: WordList | None = field(default=None, repr=False)

    @cached_property
    def harmony(self) -> NDArray[np.float64]:
        """Higher is better. Rounding keeps equal sums equal, whatever their order."""
        return self.results.harmony(self.words, self.run, self.trial).round(DIGITS) + 0.0

    def violations(self) -> Iterator[list[tuple[str, int, float]]]:
        """For each word: the raw trees that match it, how often, and their weights."""
        trees, weights = self.results.history(self.run).grammar(self.trial)
        order = np.argsort(-weights, kind="stable")
        trees, heaviest = [trees[at] for at in order], weights[order].tolist()
        names = list(map(str, trees))
        for first in range(0, len(self.words), _WORDS_AT_ONCE):
            words = self.words[first : first + _WORDS_AT_ONCE]
            for marks in mark_table(trees, words, self.results.chart).T:
                yield [(names[at], int(marks[at]), heaviest[at]) for at in np.flatnonzero(marks)]

    def agreement(self, ratings: str | ArrayLike) -> Agreement:
        """With some ratings, or with the column of the word list that has this name."""
        if isinstance(ratings, str):
            if self.source is None:
                raise InputError("These words come from no table, so give the ratings themselves.")
            ratings = self.source.numbers(ratings)
        return agreement(self.harmony, ratings)

    def columns(self, violations: bool = False) -> dict[str, list[Any]]:
        """`word` and `harmony`, then the word list's other columns, and last the violations."""
        ours: dict[str, list[Any]] = {
            "word": [word.text for word in self.words],
            "harmony": self.harmony.tolist(),
        }
        last = {"violations": list(map(_listed, self.violations()))} if violations else {}
        for name, cells in (self.source.others() if self.source else {}).items():
            while name in ours or name in last:
                name = f"given_{name}"
            ours[name] = cells
        return ours | last

    def to_frame(self, violations: bool = False) -> "pd.DataFrame":
        """A row a word."""
        import pandas as pd

        return pd.DataFrame(self.columns(violations))


def _listed(violations: list[tuple[str, int, float]]) -> str:
    return "; ".join(
        f"{name} ({weight:.2f}{f' ×{marks}' * (marks > 1)})" for name, marks, weight in violations
    )


def score(
    folder: str | Path | Results,
    words: str | Path | Iterable[Word | str],
    run: int | None = None,
    trial: int | None = None,
) -> Scores:
    """Score a file of words, or a list of them, by the grammar in any run folder."""
    results = Results.of(folder)
    source = None
    if isinstance(words, str | PathLike):
        source = WordList(words)
        words = source.read(results.chart)
    return Scores(results, list(map(results.word, words)), run, trial, source)
