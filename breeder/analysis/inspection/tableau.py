"""Why a grammar answers as it does: a tableau for any words."""

import textwrap
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from breeder.analysis.inspection.grammar import DIGITS, WIDTH, heading, moment
from breeder.analysis.inspection.reading import Marked
from breeder.analysis.inspection.study import Folder, opened
from breeder.experiment.task import Reals
from breeder.grid import Grid
from breeder.runs.macro import MacroConstraint, classify
from breeder.wording import listed
from phonology.describing.english import gloss
from phonology.describing.evidence import Evidence
from phonology.errors import InputError
from phonology.features.language import foreign_segments, foreign_weight
from phonology.trees.tree import Tree
from phonology.words import Word

COLUMNS = 5


class Column(NamedTuple):
    """A constraint's marks on the words of a tableau. A penalty's count against a word."""

    tree: Tree
    weight: float
    sign: int
    places: list[Marked]

    @property
    def marks(self) -> list[int]:
        return [self.sign * len(each.places) for each in self.places]


class Tableau:
    """Words that compete, with the constraints that do most to part them.

    `others` is the harmony that all the remaining constraints add to each word, with the `costs`
    of any segments that the language lacks.
    """

    def __init__(
        self,
        words: list[Word],
        macros: list[MacroConstraint],
        costs: Reals,
        top: int,
        title: str,
        note: str,
    ) -> None:
        self.words, self.title, self.note = words, title, note
        size = len(words)
        parts = np.array([m.sign * float(m.weight) * m.marks[:size] for m in macros], float)
        parts = parts.reshape(len(macros), size)
        ranked = np.lexsort((-np.abs(parts).max(axis=1), -np.ptp(parts, axis=1)))
        shown = [at for at in ranked.tolist() if parts[at].any()][:top]
        self.columns = [
            Column(macro.tree, macro.weight, macro.sign, [Marked.by(macro.tree, w) for w in words])
            for macro in (macros[at] for at in sorted(shown))
        ]
        self.harmony = parts.sum(axis=0) + costs
        self.others = np.delete(parts, shown, axis=0).sum(axis=0) + costs
        odds = np.exp(self.harmony - self.harmony.max())
        self.probability = odds / odds.sum()

    def grid(self) -> Grid:
        """Two rows of headings, and then a row a word."""
        columns = [["", "weight", *(word.text for word in self.words)]]
        for column in self.columns:
            marks = (str(mark or "") for mark in column.marks)
            columns.append([str(column.tree), f"{column.weight:.2f}", *marks])
        if self.others.any():
            columns.append(["others", "", *(f"{value:z.2f}" for value in self.others)])
        columns.append(["harmony", "", *(f"{value:z.2f}" for value in self.harmony)])
        if len(self.words) > 1:
            columns.append(["probability", "", *(f"{value:.3f}" for value in self.probability)])
        rows = [list(row) for row in zip(*columns, strict=True)]
        return Grid(rows, "l".ljust(len(columns), "r"))

    def latex(self) -> str:
        """A `tabular` for a document that loads `tipa`."""
        return self.grid().latex()

    def to_list(self) -> list[dict[str, Any]]:
        """Plain data for each word."""
        return [
            {
                "word": word.text,
                "harmony": round(float(self.harmony[at]), DIGITS),
                "probability": float(self.probability[at]),
                "others": round(float(self.others[at]), DIGITS),
                "segments": word.segments,
                "constraints": [
                    {
                        "constraint": str(column.tree),
                        "weight": column.weight,
                        "marks": column.marks[at],
                        "places": column.places[at].places,
                    }
                    for column in self.columns
                ],
            }
            for at, word in enumerate(self.words)
        ]

    def __repr__(self) -> str:
        grid, labels = self.grid(), [""] * len(self.columns)
        if len(grid.text().partition("\n")[0]) > WIDTH:  # a table that wraps is no use
            numbers = [f"C{at + 1}" for at in range(len(labels))]
            grid.rows[0][1 : 1 + len(labels)] = numbers
            labels = [f"{number}  " for number in numbers]
        key = [
            textwrap.fill(
                f"{label}{column.tree}  {gloss(column.tree)}", WIDTH, subsequent_indent=" " * 6
            )
            + "\n   "
            + ", ".join(str(each) for each in column.places if each.places)
            for label, column in zip(labels, self.columns, strict=True)
        ]
        head, table = "\n".join(filter(None, [self.title, self.note])), grid.text()
        return "\n\n".join(filter(None, [head, table, "\n".join(key)]))


def why(
    folder: Folder,
    words: Iterable[Word | str] = (),
    run: int | None = None,
    trial: int | None = None,
    top: int = COLUMNS,
) -> Tableau:
    """The tableau of some words, seen or new, after a trial of a saved run.

    Without words, it is of the trial's own winner and loser, as the learner met them.

    Parameters
    ----------
    folder
        The results of a command, as a path or opened.
    words
        The candidates, which compete with each other.
    run
        The run's number, from 1. By default the first.
    trial
        The trial after which to take the grammar. By default the last.
    top
        How many constraints get a column.
    """
    if isinstance(words, str):
        raise InputError(f"Give a list of words, as in [{words!r}].")
    study = opened(folder)
    run = study.run_or_first(run)
    history = study.results.history(run)
    snapshot, shown, note = moment(study, run, history.trials, trial)
    if not (words := list(words)):
        curve, met = study.curve(run), shown if trial is None else trial
        if not study.has_trials or not 0 < met <= len(curve["trial"]):
            raise InputError("Give the words to compare.")
        words = [curve[side][met - 1] for side in ("winner", "loser")]
        snapshot, shown, note = moment(study, run, history.trials, met - 1)
    given = list(map(study.results.word, words))
    # Trees that the training words confound get columns of their own if these words part them.
    known = study.evidence.words if study.has_trials else []
    evidence = Evidence([*given, *known], study.results.chart)
    numbers, amounts = history.entries(snapshot)
    trees = list(map(history.tree, numbers))
    macros = classify(trees, amounts, history.quantum, evidence, not study.has_trials)
    notes = [note]
    if any(macro.is_faithfulness for macro in macros) and not all(word.source for word in given):
        notes.append("A word with no input counts as faithful. Give one as in 'bad → bat'.")
    chart = study.results.chart
    foreign = foreign_segments([word.segments for word in given], chart)
    costs = -foreign_weight(chart) * np.array([len(each) for each in foreign])
    if lacking := dict.fromkeys(chain(*foreign)):
        notes.append(f"The language lacks {listed(lacking)}, which is counted under others.")
    note = " ".join(filter(None, notes))
    return Tableau(given, macros, costs, top, heading(study, run, shown), note)
