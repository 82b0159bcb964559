"""What a saved grammar makes of any words, and how well that agrees with people's ratings."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from breeder.document import Block, Document, Paragraph, Shown, Table
from breeder.experiment.columns import STAR
from breeder.experiment.transcriptions import Fault, list_faults, read_each
from breeder.experiment.wordlists import WordList, is_bare_list
from breeder.runs.layout import DIGITS, LEXICON_KIND
from breeder.runs.lone_grammar import with_grammar
from breeder.runs.results import Results, Saved
from breeder.runs.wordlikeness import wordlikeness
from phonology.errors import InputError, suggestion
from phonology.features.language import foreign_segments, foreign_weight
from phonology.grammar import Grammar
from phonology.matching.marking import mark_table
from phonology.tables import DataFrame, TableSource, as_frame
from phonology.words import Word

_WORDS_AT_ONCE = 5000


class Agreement(NamedTuple):
    """How scores go with ratings. There is an `auc` only if the ratings take two values."""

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
class Scores(Shown):
    """Some words under one of a folder's grammars.

    A word of a file that cannot be read has no segments, NaN for its harmony, and one of `faults`.

    Parameters
    ----------
    results, words, run, trial
        As in `score`, with the folder opened and the words read.
    source
        The table that the words came from, if any.
    faults
        Why each unreadable word could not be read, by its text.
    frame
        The source, if it was a data frame.
    """

    results: Results
    words: Sequence[Word] = field(repr=False)
    run: int | None = None
    trial: int | None = None
    source: WordList | None = field(default=None, repr=False)
    faults: Mapping[str, Fault] = field(default_factory=dict, repr=False)
    frame: "DataFrame | None" = field(default=None, repr=False)

    @cached_property
    def harmony(self) -> NDArray[np.float64]:
        """Is it possible? Minus the weighted sum of its marks, so higher is better."""
        return self._scored(Results.harmony)

    @cached_property
    def wordlikeness(self) -> NDArray[np.float64]:
        """How like a word is it? Its log probability and a constant, in a lexicon's folder."""
        if "wordlikeness" not in self.measures:
            raise InputError(f"{self.results.name} was not learned from a lexicon. Use harmony.")
        return self._scored(wordlikeness)

    @property
    def measures(self) -> list[str]:
        """The scores that this folder gives."""
        return ["harmony", "wordlikeness"] if self.results.kind == LEXICON_KIND else ["harmony"]

    def _scored(self, measure: Callable[..., NDArray[np.float64]]) -> NDArray[np.float64]:
        """Rounding keeps equal sums equal, whatever their order."""
        scores = np.full(len(self.words), np.nan)
        if read := [at for at, word in enumerate(self.words) if word.segments]:
            words = [self.words[at] for at in read]
            scores[read] = measure(self.results, words, self.run, self.trial)
        return scores.round(DIGITS) + 0.0

    def violations(self) -> Iterator[list[tuple[str, int, float]]]:
        """For each word: the raw trees that match it, how often, and their weights."""
        chart, (trees, weights) = self.results.chart, self.to_grammar()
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

    def agreement(self, ratings: str | ArrayLike, measure: str = "harmony") -> Agreement:
        """Of one of the `measures` with some ratings, or with a column of the word list."""
        if measure not in self.measures:
            raise InputError(f"There is no {measure!r}. {suggestion(measure, self.measures)}")
        if isinstance(ratings, str):
            if self.source is None:
                raise InputError("These words come from no table, so give the ratings themselves.")
            ratings = self.source.numbers(ratings)
        return agreement(getattr(self, measure), ratings)

    def columns(self, violations: bool = False) -> dict[str, list[Any]]:
        """`word`, `harmony`, the word list's other columns, `wordlikeness` and `violations`."""
        ours = {"word": [word.text for word in self.words], "harmony": _cells(self.harmony)}
        last: dict[str, list[Any]] = {}
        if "wordlikeness" in self.measures:
            last["wordlikeness"] = _cells(self.wordlikeness)
        if violations:
            last["violations"] = ["; ".join(starmap(_mark, each)) for each in self.violations()]
        for name, cells in (self.source.others() if self.source else {}).items():
            while name in ours or name in last:
                name = f"given_{name}"
            ours[name] = cells
        return ours | last

    def document(self) -> Document:
        blocks: list[Block] = [Table.of_columns(self.columns()), *map(Paragraph, self.notes())]
        return Document(f"Scores by {self.results.name}", blocks)

    def to_grammar(self) -> Grammar:
        """The trees and weights that give the harmonies, heaviest first."""
        return self.results.history(self.run).grammar(self.trial).heaviest_first()

    def to_frame(self, violations: bool = False) -> DataFrame:
        """A row a word. A data frame that was scored keeps its index and its columns' types."""
        table = as_frame(self.columns(violations))
        if self.frame is None or self.source is None:
            return table
        given = self.frame.iloc[np.array(self.source.rows.lines) - 1]
        table.index = given.index
        for name in self.source.others().keys() & set(given.columns):
            table[f"given_{name}" if f"given_{name}" in table else name] = given[name].array
        return table


def _cells(scores: NDArray[np.float64]) -> list[Any]:
    return [None if math.isnan(each) else each for each in scores.tolist()]


def _mark(name: str, marks: int, weight: float) -> str:
    return f"{name} ({weight:.2f} ×{marks})" if marks > 1 else f"{name} ({weight:.2f})"


def score(
    folder: Saved,
    words: TableSource,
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
    words : path, table, or list of words
        Every row of a table is scored, with NaN if it cannot be read. In a list, that is an error.
    run, trial : int, optional
        By default the first run, at its end.
    columns : dict, optional
        The name or number of the words' column, as in `{"word": "IPA"}`.

    >>> score("results/english", ["blɪk", "bnɪk"]).harmony  # doctest: +SKIP
    """
    results = with_grammar(folder)
    words = list(words) if isinstance(words, Iterator) else words
    if is_bare_list(words):
        return Scores(results, list(map(results.word, words)), run, trial)
    source = WordList(words, columns)
    frame: Any = words if source.table.has_names and hasattr(words, "iloc") else None
    if frame is not None:
        source.restore_blank_rows(len(frame))
    bare = {text: text.removeprefix(STAR) for text in source.texts}
    read, faults = read_each(bare.values(), results.chart, phrases=False)
    typed = {text: read.get(bare[text]) or Word(text, (), ()) for text in bare}
    listed = [typed[t] if bare[t] == t else typed[t]._replace(text=t) for t in source.texts]
    unread = {text: faults[bare[text]] for text in bare if bare[text] in faults}
    return Scores(results, listed, run, trial, source, unread, frame)
