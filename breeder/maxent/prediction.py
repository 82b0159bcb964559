"""A grammar's predictions as a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from breeder.maxent.formats.reading import Source, given_tableaux
from breeder.maxent.likelihood import checked_weights, harmonies, probabilities, softmax
from breeder.maxent.tableaux import Columns, PerConstraint, Tableaux, as_frame

if TYPE_CHECKING:
    import pandas as pd


def predict(tableaux: Source, weights: PerConstraint, temperature: float = 1.0) -> pd.DataFrame:
    """A row for each output, with its frequency, harmony, and observed and predicted shares.

    The harmony of an output with several parses is ln Σ exp(harmony) over them.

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
