"""The tableaux of a fit, and how far each is from its observations."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from breeder.document import Table, Tableau
from breeder.maxent import printing
from breeder.maxent.likelihood import probabilities
from breeder.maxent.tableaux import Floats, Tableaux
from breeder.runs.results import Results, reading
from phonology.errors import InputError, suggestion
from phonology.tables import read_table, read_text


class FitTableaux:
    """`errors` have the probability that each tableau misplaces, and `losses` what that costs.

    The cost is in log-likelihood, beside predicting the observed shares themselves.
    """

    def __init__(self, given: Tableaux, weights: Floats, printed: Sequence[Table] = ()) -> None:
        self.given, self.weights, self._printed = given, weights, printed
        by_tableau = given.outputs_by_tableau
        predicted = probabilities(given, self.weights).clip(1e-300)
        self.errors = by_tableau.sum(np.nan_to_num(np.abs(given.observed - predicted))) / 2
        ratios = np.where(given.counts > 0, given.observed / predicted, 1)
        self.losses: Floats = by_tableau.sum(given.counts * np.log(ratios))
        self.worst_first = np.lexsort((-self.errors.round(6), -self.losses.round(6))).tolist()

    @classmethod
    def saved(cls, results: Results) -> "FitTableaux":
        printed = []
        if (path := results.folder / printing.TABLEAUX_FILE).is_file():
            with reading(path):
                if isinstance(saved := json.loads(read_text(path)), dict):
                    return cls(*printing.from_saved(saved))
                # Format 2 saved the cells of the first 200.
                printed = [Table(each["rows"][0], each["rows"][1:]) for each in saved]
        return cls(_without_marks(results), np.zeros(1), printed)

    def outputs(self, place: int) -> Sequence[str]:
        return self.given.outputs[self.given.outputs_by_tableau.span(place)]

    def table(self) -> Table:
        """A row for each tableau, the worst first."""
        header = ["input", "log-likelihood lost", "error", "observations"]
        columns = self.given.inputs, self.losses, self.errors, self.given.totals
        rows = [[column[at] for column in columns] for at in self.worst_first]
        caption = "Each tableau, the worst first. Its error is the probability that it misplaces."
        formats = {"error": ".3f", "observations": ".10g"}
        return Table(header, rows, caption, formats, links=["input"])

    def blocks(self, places: Sequence[int]) -> Iterator[Tableau | Table]:
        """Tableaux for the report, which shows those of an old folder as they were printed."""
        for at, tableau in zip(places, self.tableaux(places), strict=True):
            yield self._printed[at] if at < len(self._printed) else tableau

    def tableaux(self, places: Iterable[int], columns: int | None = None) -> Iterator[Tableau]:
        columns = printing.MOST_COLUMNS if columns is None else columns
        return printing.built(self.given, self.weights, 1.0, places, columns)

    def find(self, texts: Sequence[object]) -> list[int]:
        """The places of the tableaux that have some inputs, or else some outputs."""
        inputs, places = self.given.inputs, []
        by_input, by_output = defaultdict(list), defaultdict(list)
        for at, name in enumerate(inputs):
            for text in (name, name.strip("/")):
                by_input[text].append(at)
            for text in self.outputs(at):
                by_output[text].append(at)
        for text in map(str, texts):
            found = by_input[text] or by_output[text]
            if not found:
                hint = suggestion(text, inputs[:100])
                raise InputError(f"No tableau has the input or output {text!r}. {hint}")
            places += found
        return list(dict.fromkeys(places))


def _without_marks(results: Results) -> Tableaux:
    """Before format 3 a fit saved only its outputs' harmonies, which are shown as `others`."""
    with reading(results.folder / "predictions.csv") as path:
        rows = list(read_table(path).records("tableau", "input", "output", "frequency", "harmony"))
        groups = [list(group) for _, group in groupby(rows, lambda row: row["tableau"])]
        return Tableaux.from_arrays(
            np.zeros((len(rows), 1)),
            [float(row["frequency"]) for row in rows],
            [len(group) for group in groups],
            offsets=[float(row["harmony"]) for row in rows],
            inputs=[group[0]["input"] for group in groups],
            outputs=[row["output"] for row in rows],
        )
