"""Tableaux and tables of results for LaTeX."""

from collections.abc import Collection
from typing import Any

from breeder.grid import NEEDS_TIPA, latex_row, tabular
from breeder.maxent.printing import frame_columns, grids
from breeder.maxent.tableaux import PerConstraint, Tableaux
from breeder.wording import table_cells
from phonology.latex import fitted, whole_document


def latex_tableaux(
    tableaux: Tableaux,
    weights: PerConstraint,
    *,
    temperature: float = 1.0,
    inputs: Collection[str] = (),
    document: bool = False,
) -> str:
    """A `tabular` for each tableau, with IPA for the `tipa` package; or a document, a page each.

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
    tabulars = [grid.latex() for grid in grids(tableaux, weights, temperature, inputs)]
    if not document:
        return NEEDS_TIPA + "\n\n".join(tabulars)
    return whole_document("", "\n\n".join(map(fitted, tabulars)))


def latex_table(table: Any) -> str:
    """A `tabular` of columns by name, or of a data frame such as `compare_fits` gives."""
    columns = table if isinstance(table, dict) else frame_columns(table)
    (names, *rows), sides = table_cells(columns)
    lines = [
        latex_row(names, "l" * len(names)),
        r"\hline",
        *(latex_row(row, sides) for row in rows),
    ]
    return NEEDS_TIPA + tabular(sides, lines)
