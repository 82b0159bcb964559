"""Tableaux and tables of results for LaTeX."""

from collections.abc import Collection
from typing import Any

from breeder.document import Document
from breeder.maxent.formats.reading import Source
from breeder.maxent.printing import results_table, tableaux_document
from breeder.maxent.tableaux import PerConstraint


def latex_tableaux(
    tableaux: Source,
    weights: PerConstraint,
    *,
    temperature: float = 1.0,
    inputs: Collection[str] = (),
    document: bool = False,
) -> str:
    """A `tabular` for each tableau, with IPA for the `tipa` package; or a whole document.

    Parameters
    ----------
    tableaux, weights, temperature, inputs
        As in `text_tableaux`.
    document
        Whether to write a whole document.
    """
    return tableaux_document(tableaux, weights, temperature, inputs).latex(whole=document)


def latex_table(table: Any) -> str:
    """A `tabular` of columns by name, or of a data frame such as `compare_fits` gives."""
    return Document("", [results_table(table)]).latex(whole=False)
