"""Why a grammar answers as it does: the tableaux of any words."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace

from breeder.analysis.inspection.alternations import (
    Derivations,
    SolvedDerivations,
    TrainedDerivations,
    by_input,
)
from breeder.analysis.inspection.columns import BRED_COLUMNS, Columns, SavedGrammar, numbered
from breeder.analysis.inspection.reading import MarkedWord
from breeder.analysis.inspection.study import Folder, Study, opened
from breeder.analysis.inspection.unsaved import Unsaved, is_unsaved
from breeder.document import Document, Paragraph, Shown, Tableau, build_tableau
from breeder.document.blocks import Block
from breeder.document.tableau import COLUMNS
from breeder.experiment.gen import input_of
from breeder.experiment.task import Reals
from breeder.experiment.wordlists import WordList, is_bare_list
from breeder.runs import layout
from breeder.runs.competition import Explained
from breeder.runs.results import Results
from breeder.wording import in_slashes, listed
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.features.language import foreign_segments, foreign_weight
from phonology.matching.marking import matches
from phonology.tables import TableSource
from phonology.trees.tree import Tree
from phonology.words import Word, read_word

if TYPE_CHECKING:
    from breeder.analysis.inspection.fits import FitTableaux


class Explanation(Shown):
    """What `why` returns: a tableau for each input, and where its constraints match the words.

    `words`, `harmony`, `probability` and `others` have an item for each row of all the `tableaux`.
    """

    def __init__(self, parts: Sequence[Explained], title: str, note: str = "") -> None:
        self.parts, self.title, self.note = parts, title, note
        self.tableaux = [part.tableau for part in parts]
        self.words = [word for part in parts for word in part.words]
        rows = [row for tableau in self.tableaux for row in tableau.rows]
        self.harmony = np.array([row.harmony for row in rows])
        self.others = np.array([row.others for row in rows])
        self.probability = np.array([1.0 if r.probability is None else r.probability for r in rows])

    def document(self) -> Document:
        blocks: list[Block] = [Paragraph(self.note)] if self.note else []
        for tableau, words, trees in self.parts:
            columns = list(tableau.columns)
            for at, tree in enumerate(trees):
                marked = (w for w, row in zip(words, tableau.rows, strict=True) if row.marks[at])
                # The input is in the tableau's corner already.
                places = ", ".join(output_text(str(MarkedWord.by(tree, word))) for word in marked)
                columns[at] = replace(columns[at], gloss=f"{columns[at].gloss}, in {places}")
            blocks.append(replace(tableau, columns=columns))
        return Document(self.title, blocks)

    def latex(self) -> str:
        """The tableaux, to paste into a document that loads `tipa`."""
        return Document("", self.tableaux).latex(whole=False)

    def to_list(self) -> list[dict[str, Any]]:
        """Plain data for each row. A fit's candidates are not words, and have no segments."""
        found: list[dict[str, Any]] = []
        for tableau, words, trees in self.parts:
            for at, row in enumerate(tableau.rows):
                constraints: list[dict[str, Any]] = [
                    {"constraint": column.name, "weight": column.weight, "marks": _whole(marks)}
                    for column, marks in zip(tableau.columns, row.marks, strict=True)
                ]
                for constraint, tree in zip(constraints, trees, strict=False):
                    constraint["places"] = matches(tree, words[at]) if constraint["marks"] else []
                found.append(
                    {
                        "input": tableau.input.strip("/"),
                        "word": words[at].text if words else row.candidate,
                        "harmony": round(row.harmony, layout.DIGITS),
                        "probability": self.probability.item(len(found)),
                        "others": round(row.others, layout.DIGITS) + 0,
                        "segments": words[at].segments if words else None,
                        "constraints": constraints,
                    }
                )
        return found


def _whole(number: float) -> float:
    return int(number) if number.is_integer() else number


def why(
    folder: Folder,
    words: TableSource = (),
    run: int | None = None,
    trial: int | None = None,
    top: int | None = None,
) -> Explanation:
    """The tableaux of some words, seen or new, under a saved grammar.

    Only the candidates of one input compete. Without words, the tableau is of a trial's own winner
    and loser, as the learner met them.

    Parameters
    ----------
    folder, run, trial
        As in `inspect`, but a problem's run is by default its best.
    words
        A list or a table of words that compete with each other. Where the folder has inputs, each
        is an input, an output or a stem, and is shown among all its rivals.
    top
        How many constraints get a column. By default 5, or more for a problem or a fit.
    """
    if isinstance(words, str):
        raise InputError(f"Give a list of words, as in [{words!r}].")
    words = list(words) if isinstance(words, Iterator) else words
    words = list(words if is_bare_list(words) else WordList(words).texts)
    if is_unsaved(folder):
        return _unsaved(Unsaved(folder, run, trial), words, top)
    results = folder.results if isinstance(folder, Study) else Results.of(folder)
    if results.kind == "fit":
        from breeder.analysis.inspection.fits import FitTableaux  # slow to import

        return _fitted(FitTableaux.saved(results), words, top, results.name)
    if words and results.kind == layout.PROBLEM_KIND and trial is None:
        title = results.name if run is None else f"{results.name}, run {run}"
        top = COLUMNS if top is None else top
        return Explanation(_derived(SolvedDerivations(results, run), words, top), title)
    study = opened(folder if isinstance(folder, Study) else results)
    run, top = study.run_or_first(run), BRED_COLUMNS if top is None else top
    history = results.history(run)
    snapshot, shown, note = study.moment(run, history.trials, trial)
    if is_choice := not words:
        curve, met = study.curve(run), shown if trial is None else trial
        if not study.has_trials or not 0 < met <= len(curve["trial"]):
            raise InputError("Give the words to compare.")
        # An input for which Gen makes no other output has no loser.
        words = [text for side in ("winner", "loser") if (text := curve[side][met - 1])]
        snapshot, shown, note = study.moment(run, history.trials, met - 1)
    grammar, title = SavedGrammar(study, history, snapshot), study.heading(run, shown)
    given = list(map(results.word, words))
    if is_choice:
        choice = _compared(grammar, given, top, observed=[1, 0][: len(given)])
        return Explanation([choice], title, note)
    if study.has_inputs and not all(word.text in study.bare_words for word in given):
        derivations = TrainedDerivations(grammar)
        if len(derivations.distinct(given)) == len(given) or not all(w.source for w in given):
            return Explanation(_derived(derivations, given, top), title, note)
    notes = [note]
    if not all(w.source for w in given) and any(t.is_faithfulness for t in grammar.raw.trees):
        notes.append("A word with no input counts as faithful. Give one as in 'bad → bat'.")
    foreign = foreign_segments([word.segments for word in given], results.chart)
    if lacking := dict.fromkeys(chain(*foreign)):
        notes.append(f"The language lacks {listed(lacking)}, which is counted under others.")
    parts = [_compared(grammar, group, top) for group in by_input(given, results.chart).values()]
    return Explanation(parts, title, " ".join(filter(None, notes)))


def _fitted(fit: "FitTableaux", words: list[Word | str], top: int | None, name: str) -> Explanation:
    """Without words, the tableau that fits worst."""
    places = fit.find(words) if words else fit.worst_first[:1]
    return Explanation([Explained(tableau) for tableau in fit.tableaux(places, top)], name)


def _unsaved(result: Unsaved, words: list[Word | str], top: int | None) -> Explanation:
    if fit := result.fit():
        return _fitted(fit, words, top, result.name)
    if not words:
        raise InputError("Give the words to compare.")
    chart = next((tree.chart for tree in result.grammar().trees), IPA)
    given = [read_word(word, chart) for word in words]
    grammar, parts, top = result.grammar(given), [], COLUMNS if top is None else top
    for group in by_input(given, chart).values():
        tableau = _among(group, *grammar, grammar.marks(group), chart, columns=top)
        trees = [grammar.trees[column.number - 1] for column in tableau.columns]
        parts.append(Explained(tableau, group, trees))
    return Explanation(parts, result.name)


def _among(
    words: list[Word], trees: list[Tree], weights: Reals, marks: Any, chart: Chart, **options: Any
) -> Tableau:
    """The tableau of just these words, which have one input or none."""
    given = in_slashes(input_of(words[0], chart).text) if words[0].source else ""
    labels, costs = [output_text(word.text) for word in words], foreign_costs(words, chart)
    rivals = len(words)
    return build_tableau(
        given, labels, trees, weights, marks, others=costs, rivals=rivals, **options
    )


def _derived(derivations: Derivations, typed: Sequence[Word | str], top: int) -> list[Explained]:
    found = [word for each in typed for word in derivations.find(each)]
    return derivations.tableaux(derivations.distinct(found), found, top)


def _compared(grammar: SavedGrammar, words: list[Word], top: int, **options: Any) -> Explained:
    study, chart = grammar.study, grammar.study.results.chart
    # Columns that all the test items call for are the same whichever of them are compared.
    is_new = study.has_trials and not set(words) <= set(study.evidence.words)
    split = Columns(grammar, [*words, *study.test_words] if is_new else words)
    table = split.trees, split.weights, split.marks[:, : len(words)]
    tableau = _among(words, *table, chart, columns=top, named=split.named, **options)
    trees = [split.named(column.number - 1) for column in tableau.columns]
    return numbered(Explained(tableau, words, trees))


def output_text(text: str) -> str:
    return text.replace("->", "→").rpartition("→")[2].strip()


def foreign_costs(words: Sequence[Word], chart: Chart) -> Reals:
    """What each word's harmony loses for its segments that the language lacks."""
    foreign = foreign_segments([word.segments for word in words], chart)
    return -foreign_weight(chart) * np.array([len(each) for each in foreign], float)
