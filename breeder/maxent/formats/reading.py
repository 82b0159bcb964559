"""Tableaux from a file in any of the other tools' formats, or from a data frame."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from breeder.maxent.formats import praat
from breeder.maxent.formats.grouping import Grouping, tableaux_in
from breeder.maxent.formats.sheets import read_sheet
from breeder.maxent.tableaux import Floats, Matrix, PerConstraint, Tableaux, dense
from phonology.errors import InputError
from phonology.tables import FilePath, TableSource, is_path, read_table

if TYPE_CHECKING:
    from breeder.maxent.formats.constraints import Constraints
    from phonology import Chart

Source: TypeAlias = Tableaux | TableSource


def read_tableaux(
    source: TableSource,
    pairs: FilePath | None = None,
    *,
    constraints: Constraints | None = None,
    chart: Chart | None = None,
    minus: str | None = None,
    known: Collection[str] = (),
) -> Tableaux:
    """Read the format of OTSoft, OT-Help, maxent.ot, hgR, Prickett or Praat.

    Parameters
    ----------
    source : path, DataFrame or rows
        A path names a text file or a workbook.
    pairs : path, optional
        The PairDistribution that goes with a Praat OTGrammar.
    constraints : list, dict from names, or path, optional
        Constraints in our notation, which are counted on the outputs and added as columns.
    chart : Chart, optional
        For those constraints. By default outputs are IPA.
    minus : "violation" or "reward", optional
        What -1 means. It is needed where no mark is positive.
    known : collection of str
        Names of constraints. A table whose first constraint is among them needs no frequencies.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"Input": "bait", "Output": ["bait", "bai"], "Frequency": [9, 1]})
    >>> read_tableaux(frame.assign(NoCoda=[1, 0], Faith=[0, 1]))
    <Tableaux: 1 tableau, 2 outputs, 2 constraints>
    """
    if minus not in (None, "violation", "reward"):
        raise InputError(f"minus must be 'violation' or 'reward', not {minus!r}.")
    if is_path(source) and praat.is_praat(source):
        if constraints is not None:
            raise InputError(f"{source}: constraints can be added to a table, not to a Praat file.")
        grammar, found = praat.read_objects(source, *([pairs] if pairs else []))
        if found is None and not known:
            raise InputError(
                f"{source}: an OTGrammar has no frequencies. Give its PairDistribution as well."
            )
        return praat.as_tableaux(grammar, found or [])
    if pairs:
        raise InputError(f"{source}: only a Praat OTGrammar takes a second file, such as {pairs}.")

    sheet = read_sheet(read_table(source), known)
    if sheet.header.constraints:
        sheet.marks = _as_penalties(sheet.marks, minus, sheet.table.path)
    elif constraints is None:
        message = "the header names no constraints. Add their columns, or give --constraints."
        raise sheet.table.error(sheet.header.row, None, message)
    grouping = Grouping(tableaux_in(sheet))
    marks, names = sheet.marks[grouping.rows], list(sheet.header.constraints)
    if constraints is not None:
        from breeder.maxent.formats.constraints import marks_in_sheet

        counted, more_names = marks_in_sheet(sheet, grouping, constraints, chart)
        marks, names = np.hstack([dense(marks), counted]), names + more_names
    tableaux = grouping.with_marks(marks, names, sheet.labels.get("hidden"))
    return dataclasses.replace(tableaux, aliases=sheet.header.short_names)


def given_tableaux(source: Source, known: Collection[str] = ()) -> Tableaux:
    """Tableaux as they are, or else read from a path or a data frame."""
    return source if isinstance(source, Tableaux) else read_tableaux(source, known=known)


def with_weights(source: Source, weights: PerConstraint) -> tuple[Tableaux, Floats]:
    """Tableaux, and a weight for each of their columns.

    Where `weights` name the constraints, a table needs no frequencies.
    """
    tableaux = given_tableaux(source, list(weights.keys()) if hasattr(weights, "keys") else [])
    return tableaux, tableaux.finite(weights, "weights")


def _as_penalties(marks: Matrix, minus: str | None, path: Path) -> Matrix:
    if minus is None and marks.min() < 0 and marks.max() <= 0:
        raise InputError(
            f"{path}: every mark is negative or 0, so -1 could be a violation or a reward. "
            "Say which: set --minus to violation or to reward."
        )
    return 0 - marks if minus == "violation" else marks
