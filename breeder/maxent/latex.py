"""Tableaux and tables of results for LaTeX."""

from collections.abc import Collection
from typing import Any

from breeder.document import Document
from breeder.maxent.printing import frame_columns, results_table, tableaux_document
from breeder.maxent.tableaux import PerConstraint, Tableaux


def latex_tableaux(
    tableaux: Tableaux,
    weights: PerConstraint,
    *,
    temperature: float = 1.0,
    inputs: Collection[str] = (),
    document: bool = False,
) -> str:
    """A `tabular` for each tableau, with IPA for the `tipa` package; or a whole document.

    Parameters
    ----------
    tableaux
        The candidates, their marks and their observed frequencies.
    weights
        One number for all constraints, one for each, or a mapping by name.
    temperature
        Harmonies are divided by this.
    inputs
        Only the tableaux of these inputs. By default all.
    document
        Whether to write a whole document.
    """
    return tableaux_document(tableaux, weights, temperature, inputs).latex(whole=document)


def latex_table(table: Any) -> str:
    """A `tabular` of columns by name, or of a data frame such as `compare_fits` gives."""
    columns = table if isinstance(table, dict) else frame_columns(table)
    return Document("", [results_table(columns)]).latex(whole=False)
