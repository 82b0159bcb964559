"""What a saved grammar makes of any words, and how well that agrees with people's ratings."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from breeder.experiment.columns import STAR
from breeder.experiment.transcriptions import Fault, list_faults, read_each
from breeder.experiment.wordlists import WordList
from breeder.runs.layout import DIGITS
from breeder.runs.results import Results, Saved
from phonology.errors import InputError
from phonology.features.language import foreign_segments, foreign_weight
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
    """Words with NaN on either side are left out. A figure is NaN if either side is all alike.

    >>> print(agreement([-3, -1, -1, 0], [0, 0, 1, 1]))
    Spearman's rho 0.707, Pearson's r 0.688, AUC 0.875 (4 words)
    """
    ours, theirs = np.asarray(harmony, float), np.asarray(ratings, float)
    if ours.shape != theirs.shape:
        raise InputError(f"There are {ours.size} words, but {theirs.size} ratings.")
    known = ~np.isnan(ours + theirs)
    ours, theirs = ours[known], theirs[known]
    if len(ours) < 2:
        raise InputError("A correlation needs at least two words with ratings.")
    from scipy import stats  # which takes longer to import than most lists do to score

    auc, good = None, theirs == theirs.max()
    if len(np.unique(theirs)) == 2:
        wins = stats.mannwhitneyu(ours[good], ours[~good], method="asymptotic").statistic
        auc = float(wins / (good.sum() * (~good).sum()))
    if not (np.ptp(ours) and np.ptp(theirs)):
        return Agreement(len(ours), math.nan, math.nan, auc)
    rho, r = (float(test(ours, theirs).statistic) for test in (stats.spearmanr, stats.pearsonr))
    return Agreement(len(ours), rho, r, auc)


@dataclass(frozen=True, eq=False)
class Scores:
    """Some words under one of a folder's grammars.

    A word of a file that cannot be read has no segments, NaN for its harmony, and one of `faults`.

    Parameters
    ----------
    results
        The folder, opened.
    words
        The words to score.
    run, trial
        Which grammar. By default the first run's last.
    source
        The table that the words came from, if any.
    faults
        Why each unreadable word could not be read, by its text.
    """

    results: Results
    words: Sequence[Word] = field(repr=False)
    run: int | None = None
    trial: int | None = None
    source: WordList | None = field(default=None, repr=False)
    faults: Mapping[str, Fault] = field(default_factory=dict, repr=False)

    @cached_property
    def harmony(self) -> NDArray[np.float64]:
        """Higher is better. Rounding keeps equal sums equal, whatever their order."""
        harmony = np.full(len(self.words), np.nan)
        read = [at for at, word in enumerate(self.words) if word.segments]
        if read:
            harmony[read] = self.results.harmony(
                [self.words[at] for at in read], self.run, self.trial
            )
        return harmony.round(DIGITS) + 0.0

    def violations(self) -> Iterator[list[tuple[str, int, float]]]:
        """For each word: the raw trees that match it, how often, and their weights."""
        chart = self.results.chart
        trees, weights = self.results.history(self.run).grammar(self.trial).heaviest_first()
        names, heaviest, cost = list(map(str, trees)), weights.tolist(), foreign_weight(chart)
        for first in range(0, len(self.words), _WORDS_AT_ONCE):
            words = self.words[first : first + _WORDS_AT_ONCE]
            read = [self.results.word(word) for word in words if word.segments]
            table = iter(mark_table(trees, read, chart).T if read else ())
            lacking = foreign_segments([word.segments for word in words], chart)
            for word, foreign in zip(words, map(Counter, lacking), strict=True):
                marks = next(table) if word.segments else np.zeros(0)
                yield [(f"*{segment} (foreign)", n, cost) for segment, n in foreign.items()] + [
                    (names[at], int(marks[at]), heaviest[at]) for at in np.flatnonzero(marks)
                ]

    def notes(self) -> list[str]:
        """Lines on the words that cannot be read, and on segments that the lexicon lacks."""
        lines, chart = [], self.results.chart
        if self.faults and self.source:
            bad = [row for row in self.source.places() if row[1] in self.faults]
            lines.append(f"{len(bad):,} of {len(self.words):,} words cannot be read:")
            lines += list_faults(bad, self.faults)
        lacking = foreign_segments([word.segments for word in self.words], chart)
        if foreign := Counter(chain.from_iterable(lacking)):
            listed = ", ".join(f"{segment} ({n:,})" for segment, n in foreign.most_common())
            lines.append(f"Not in the lexicon, and so worth -{foreign_weight(chart):.1f}: {listed}")
        return lines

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
            "harmony": [None if math.isnan(h) else h for h in self.harmony.tolist()],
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
    folder: Saved,
    words: str | Path | Iterable[Word | str],
    run: int | None = None,
    trial: int | None = None,
    *,
    columns: Mapping[str, str] | None = None,
) -> Scores:
    """Score words by the grammar in any run folder. They are read as its own words were.

    Parameters
    ----------
    folder : path or Results
        What a command saved.
    words : path, or list of words
        Every row of a file is scored, with NaN if it cannot be read. In a list, that is an error.
    run, trial : int, optional
        By default the first run, at its end.
    columns : dict, optional
        The name or number of the words' column, as in `{"word": "IPA"}`.

    >>> score("results/english", ["blɪk", "bnɪk"]).harmony  # doctest: +SKIP
    """
    results = Results.of(folder)
    if not isinstance(words, str | PathLike):
        return Scores(results, list(map(results.word, words)), run, trial)
    source = WordList(words, columns)
    bare = {text: text.removeprefix(STAR) for text in source.texts}
    read, faults = read_each(bare.values(), results.chart, phrases=False)
    typed = {text: read.get(bare[text]) or Word(text, (), ()) for text in bare}
    listed = [typed[t] if bare[t] == t else typed[t]._replace(text=t) for t in source.texts]
    unread = {text: faults[bare[text]] for text in bare if bare[text] in faults}
    return Scores(results, listed, run, trial, source, unread)
