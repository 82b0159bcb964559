"""Tableaux under some weights: as a table of predictions, and laid out for the reader."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from breeder.grid import Grid
from breeder.maxent.formats.reading import Source, given_tableaux
from breeder.maxent.likelihood import checked_weights, harmonies, probabilities, softmax
from breeder.maxent.tableaux import Columns, PerConstraint, Tableaux, as_frame, dense
from breeder.wording import cell_text
from phonology.errors import InputError, suggestion

if TYPE_CHECKING:
    import pandas as pd

MAX_SHOWN_ROWS = 30


def text_tableaux(
    tableaux: Tableaux,
    weights: PerConstraint,
    *,
    temperature: float = 1.0,
    inputs: Collection[str] = (),
) -> str:
    """Tableaux for the terminal: all of them, or those of some inputs.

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

    Examples
    --------
    >>> bait = Tableaux.from_arrays(
    ...     [[1, 0], [0, 1]], [9, 1], constraints=["NoCoda", "Faith"],
    ...     inputs=["/bait/"], outputs=["bait", "bai"],
    ... )
    >>> print(text_tableaux(bait, [6, 4]))
    /bait/  NoCoda  Faith      H  predicted  observed
              6.00   4.00
    bait         1         -6.00      0.119     0.900
    bai                 1  -4.00      0.881     0.100
    """
    return "\n\n".join(grid.text() for grid in grids(tableaux, weights, temperature, inputs))


def grids(
    tableaux: Tableaux, weights: PerConstraint, temperature: float, inputs: Collection[str]
) -> Iterator[Grid]:
    """The cells of each tableau. A long one keeps its most probable or most observed rows."""
    for name in inputs:
        if name not in tableaux.inputs:
            hint = suggestion(name, tableaux.inputs[:100])
            raise InputError(f"no tableau has the input {name!r}. {hint}")
    vector = checked_weights(tableaux, weights)
    harmony, owners = harmonies(tableaux, vector), tableaux.rows_by_output.owner
    predicted = probabilities(tableaux, vector, temperature)[owners]
    within_output = softmax(harmony / temperature, tableaux.rows_by_output)[1]
    importance = np.fmax(predicted, tableaux.observed[owners]) * within_output
    labels = 1 if tableaux.parses is None else 2
    totals = ["H", *["P(parse)"] * tableaux.hidden, "predicted", "observed"]
    weight_row = [""] * labels + [f"{weight:z.2f}" for weight in vector] + [""] * len(totals)
    sides = ("l" * labels).ljust(len(weight_row), "r")
    for tableau, name in enumerate(tableaux.inputs):
        if inputs and name not in inputs:
            continue
        span = tableaux.rows_by_tableau.span(tableau)
        shown = span.start + np.sort(np.argsort(-importance[span], kind="stable")[:MAX_SHOWN_ROWS])
        rows, previous = [[*[name, ""][:labels], *tableaux.constraints, *totals], weight_row], -1
        for row, marks in zip(shown, dense(tableaux.marks[shown]), strict=True):
            output = owners[row]
            first, previous = output != previous, output
            shares = predicted[row], tableaux.observed[output]
            rows.append(
                [tableaux.outputs[output] * int(first)]
                + ([] if tableaux.parses is None else [tableaux.parses[row]])
                + [f"{mark:g}" if mark else "" for mark in marks]
                + [f"{harmony[row]:z.2f}"]
                + [f"{predicted[row] * within_output[row]:.3f}"] * tableaux.hidden
                + [cell_text(share, ".3f") if first else "" for share in shares]
            )
        yield Grid(rows, sides, span.stop - span.start - len(shown))


def frame_columns(frame: Any) -> Columns:
    """A data frame's columns, after its index if that has a name."""
    flat = frame.reset_index(drop=frame.index.name is None)
    return {name: flat[name].tolist() for name in flat}


def predict(tableaux: Source, weights: PerConstraint, temperature: float = 1.0) -> pd.DataFrame:
    """A row for each output, with its frequency, harmony, and observed and predicted shares.

    The harmony of an output with several parses is ln Σ exp(harmony) over them.

    Parameters
    ----------
    tableaux
        `Tableaux`, or a file or data frame for `read_tableaux`.
    weights
        One number for all constraints, one for each, or a mapping by name.
    temperature
        Harmonies are divided by this.

    Examples
    --------
    >>> bait = Tableaux.from_arrays([[1, 0], [0, 1]], [9, 1], outputs=["bait", "bai"])
    >>> predict(bait, [6, 4])[["output", "harmony", "observed", "predicted"]].round(3)
      output  harmony  observed  predicted
    0   bait     -6.0       0.9      0.119
    1    bai     -4.0       0.1      0.881
    """
    return as_frame(prediction_columns(given_tableaux(tableaux, weights), weights, temperature))


def prediction_columns(tableaux: Tableaux, weights: PerConstraint, temperature: float) -> Columns:
    by_tableau = tableaux.outputs_by_tableau
    harmony = harmonies(tableaux, checked_weights(tableaux, weights))
    return {
        "tableau": by_tableau.owner + 1,
        "input": by_tableau.spread(np.array(tableaux.inputs, dtype=object)),
        "output": tableaux.outputs,
        "frequency": tableaux.counts,
        "harmony": softmax(harmony, tableaux.rows_by_output)[0],
        "observed": tableaux.observed,
        "predicted": probabilities(tableaux, weights, temperature),
    }
