"""The top of the page, for a result that is more than its runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from breeder.analysis.inspection.alternations import SolvedDerivations
from breeder.analysis.inspection.overview import summary_of
from breeder.document import Block, Document, Figure, Heading, Table
from breeder.document.tableau import COLUMNS
from breeder.report import lookup
from breeder.report.runs import noting
from breeder.runs import layout
from breeder.runs.results import WORD_COLUMNS, Results

if TYPE_CHECKING:
    from breeder.analysis.inspection.fits import FitTableaux

WORST = 3  # tableaux of a fit, with which its page leads
# By the kind of folder: the stem of its figure's name, and the caption
_FIGURES = {
    "comparison": ("comparison", "The measures with their intervals, and the mean learning curves"),
    "replay": ("predictions", "Each condition's predictions beside the participants' accuracy"),
    "fit": ("fit", "Predicted probabilities against observed shares"),
    "tableaux": ("trajectory", "Weights and probabilities over the steps of learning"),
    "pareto": ("front", "The most accurate tree of each size"),
    "bounds": ("bounds", "The margins by which each bound held"),
}
# The table that the page adds to the summary, and its title
_DETAILS = {
    "comparison": ("differences.csv", "All paired differences"),
    "replay": ("participants.csv", "The fit to each participant"),
    layout.PROBLEM_KIND: (layout.WORDS, "Every word"),
    "bounds": ("replications.csv", "Replications"),
}


class Top:
    """`blocks` and the folded `details` are rendered. `ready` has the tableaux to look up."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.title = folder, ""
        self.problems: list[str] = []
        self.blocks: list[list[str]] = []
        self.details: dict[str, list[str]] = {}
        self.ready: lookup.Ready | None = None

    @classmethod
    def of(cls, results: Results, added: Sequence[str]) -> "Top":
        top, summary = cls(results.folder), Document("", [])
        with noting(top.problems, top.folder):
            summary = summary_of(results)
        top.add_document(summary)
        with noting(top.problems, top.folder):
            if results.kind == "fit":
                from breeder.analysis.inspection.fits import FitTableaux  # slow to import

                top.add_fit(FitTableaux.saved(results))
            elif results.kind == layout.PROBLEM_KIND:
                # If there is no room for all, the words that the answer names come first.
                derivations, linked = SolvedDerivations(results), _linked(summary)
                top.ready = lookup.of_derivations(
                    derivations, added, lookup.MOST_TABLEAUX, COLUMNS, linked
                )
        if results.kind in _FIGURES and not any(isinstance(b, Figure) for b in summary.blocks):
            stem, caption = _FIGURES[results.kind]
            path = top.folder / f"{stem}.svg"  # which folders of format 1 lack
            top.add(Figure(path if path.is_file() else path.with_suffix(".png"), caption))
        name, title = _DETAILS.get(results.kind, ("", ""))
        if (top.folder / name).is_file():
            with noting(top.problems, top.folder):
                rows = results.records(name)
                columns = {key: [row[key] for row in rows] for key in (rows[0] if rows else ())}
                table = Table.of_columns(columns, caption=name, formats="z.6g", links=WORD_COLUMNS)
                top.details[title] = lookup.rendered(table)
        return top

    def add(self, *blocks: Block) -> None:
        for block in blocks:
            with noting(self.problems, self.folder):  # a figure's file may be missing
                self.blocks.append(lookup.rendered(block))

    def add_document(self, document: Document) -> None:
        self.title = document.title
        self.add(*document.blocks)

    def add_fit(self, fit: "FitTableaux") -> None:
        self.ready = lookup.of_fit(fit)
        self.add(Heading("The tableaux that fit worst"))
        self.blocks += self.ready.tableaux[:WORST]
        self.add(fit.table())


def _linked(document: Document) -> list[str]:
    """The cells of the shorter tables that link to a tableau, such as those of the exceptions."""
    tables = (block for block in document.blocks if isinstance(block, Table))
    return [
        cell.strip("/")
        for table in tables
        for row in table.rows[: lookup.MOST_TABLEAUX // 10]
        for name, cell in zip(table.header, row, strict=True)
        if name in table.links
    ]
