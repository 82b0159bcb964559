"""Tableaux under some weights: as a table of predictions, and laid out for the reader."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np

from breeder.document import Document, Table, Tableau, build_tableau
from breeder.maxent.formats.reading import Source, with_weights
from breeder.maxent.likelihood import check_temperature, harmonies, probabilities, softmax
from breeder.maxent.tableaux import Columns, Floats, PerConstraint, Tableaux, dense
from phonology.errors import InputError, suggestion
from phonology.tables import DataFrame, as_frame

MOST_RIVALS, MOST_COLUMNS = 29, 20
TABLEAUX_FILE = "tableaux.json"


def text_tableaux(
    tableaux: Source,
    weights: PerConstraint,
    *,
    temperature: float = 1.0,
    inputs: Collection[str] = (),
) -> str:
    """Tableaux for the terminal: all of them, or those of some inputs.

    Parameters
    ----------
    tableaux, weights, temperature
        As in `probabilities`.
    inputs
        Only the tableaux of these inputs. By default all.

    Examples
    --------
    >>> bait = Tableaux.from_arrays(
    ...     [[1, 0], [0, 1]], [9, 1], constraints=["NoCoda", "Faith"],
    ...     inputs=["/bait/"], outputs=["bait", "bai"],
    ... )
    >>> print(text_tableaux(bait, [6, 4]))
    /bait/  NoCoda  Faith  harmony  observed  probability
    weight    6.00   4.00
    bait        -1           -6.00     0.900        0.119
    → bai              -1    -4.00     0.100        0.881
    """
    return tableaux_document(tableaux, weights, temperature, inputs).text()


def tableaux_document(
    tableaux: Source, weights: PerConstraint, temperature: float, inputs: Collection[str]
) -> Document:
    check_temperature(temperature)
    tableaux, weights = with_weights(tableaux, weights)
    wanted = set(inputs) or set(tableaux.inputs)
    if unknown := wanted.difference(tableaux.inputs):
        hint = suggestion(min(unknown), tableaux.inputs[:100])
        raise InputError(f"no tableau has the input {min(unknown)!r}. {hint}")
    places = (at for at, name in enumerate(tableaux.inputs) if name in wanted)
    return Document("", list(built(tableaux, weights, temperature, places)))


def built(
    tableaux: Tableaux,
    weights: Floats,
    temperature: float,
    places: Iterable[int],
    columns: int = MOST_COLUMNS,
) -> Iterator[Tableau]:
    """Some of the tableaux. A long one keeps its most probable or most observed rows."""
    owners = tableaux.rows_by_output.owner
    for at in places:
        span, given = tableaux.rows_by_tableau.span(at), tableaux.inputs[at]
        outputs = [tableaux.outputs[owner] for owner in owners[span]]
        parses = None if tableaux.parses is None else tableaux.parses[span]
        if parses is None and tableaux.hidden:
            parses = [f"parse {number}" for number, _ in enumerate(outputs, 1)]
        bare = [output.strip("[]") for output in outputs]
        yield build_tableau(
            given,
            outputs,
            tableaux.constraints,
            weights,
            dense(tableaux.marks[span]).T,
            keep=[bare.index(given.strip("/"))] if given.strip("/") in bare else (),
            observed=tableaux.observed[owners[span]],
            parses=parses,
            others=0.0 if tableaux.offsets is None else tableaux.offsets[span],
            temperature=temperature,
            rivals=MOST_RIVALS,
            columns=columns,
        )


def to_saved(tableaux: Tableaux, weights: Floats) -> dict[str, Any]:
    """Plain data for all of a fit's tableaux. Only the marks that are not 0 are listed."""
    rows, columns = tableaux.marks.nonzero()
    return {
        "weights": dict(zip(tableaux.constraints, weights.tolist(), strict=True)),
        "inputs": list(tableaux.inputs),
        "outputs": list(tableaux.outputs),
        "parses": None if tableaux.parses is None else list(tableaux.parses),
        "counts": tableaux.counts.tolist(),
        "sizes": tableaux.outputs_by_tableau.sizes.tolist(),
        "rows_per_output": tableaux.rows_by_output.sizes.tolist(),
        "offsets": None if tableaux.offsets is None else tableaux.offsets.tolist(),
        "marks": [each.tolist() for each in (rows, columns, dense(tableaux.marks[rows, columns]))],
    }


def from_saved(saved: dict[str, Any]) -> tuple[Tableaux, Floats]:
    from scipy.sparse import csr_array

    rest = dict(saved)
    weights, (rows, columns, marks) = rest.pop("weights"), rest.pop("marks")
    matrix = csr_array(
        (marks, (rows, columns)), (sum(rest["rows_per_output"]), len(weights)), float
    )
    return Tableaux.from_arrays(matrix, constraints=weights, **rest), np.array([*weights.values()])


def results_table(table: Any) -> Table:
    """Weights, or the figures that compare some fits, from columns by name or a data frame."""
    columns = table if isinstance(table, dict) else with_index(table)
    formats = {name.replace("_", " "): "z.4f" for name in columns} | {"p": ".3g", "df": "g"}
    return Table.of_columns(columns, formats=formats, most=None)


def with_index(frame: DataFrame) -> DataFrame:
    """A data frame with its index as the first column, if that has a name."""
    return frame.reset_index(drop=frame.index.name is None)


def predict(tableaux: Source, weights: PerConstraint, temperature: float = 1.0) -> DataFrame:
    """A row for each output, with its frequency, harmony, and observed and predicted shares.

    The harmony of an output with several parses is ln Σ exp(harmony) over them.

    Parameters
    ----------
    tableaux, weights, temperature
        As in `probabilities`.

    Examples
    --------
    >>> bait = Tableaux.from_arrays([[1, 0], [0, 1]], [9, 1], outputs=["bait", "bai"])
    >>> predict(bait, [6, 4])[["output", "harmony", "observed", "predicted"]].round(3)
      output  harmony  observed  predicted
    0   bait     -6.0       0.9      0.119
    1    bai     -4.0       0.1      0.881
    """
    return as_frame(prediction_columns(tableaux, weights, temperature))


def prediction_columns(tableaux: Source, weights: PerConstraint, temperature: float) -> Columns:
    tableaux, weights = with_weights(tableaux, weights)
    by_tableau = tableaux.outputs_by_tableau
    return {
        "tableau": by_tableau.owner + 1,
        "input": by_tableau.spread(np.array(tableaux.inputs, dtype=object)),
        "output": tableaux.outputs,
        "frequency": tableaux.counts,
        "harmony": softmax(harmonies(tableaux, weights), tableaux.rows_by_output)[0],
        "observed": tableaux.observed,
        "predicted": probabilities(tableaux, weights, temperature),
    }
