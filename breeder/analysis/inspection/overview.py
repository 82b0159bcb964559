"""What a folder holds as a whole: a comparison, a replay, an answer, or work on tableaux."""

import json
from typing import Any

from breeder.document import Document, Paragraph, Shown, Table
from breeder.runs import layout
from breeder.runs.results import MAIN_TABLES, Results, reading
from phonology.errors import InputError
from phonology.tables import DataFrame, as_frame, read_text


def has_overview(results: Results) -> bool:
    """Whether the folder as a whole has more to say than any one run."""
    return not results.has_runs or results.kind == layout.PROBLEM_KIND


def summary_of(results: Results) -> Document:
    """A folder's summary. Two kinds saved none before format 3."""
    has_summary = (results.folder / layout.SUMMARY).is_file()
    if results.kind == "fit" and results.manifest["format"] < 3:
        return _old_fit(results)
    if results.kind == "tableaux" and results.manifest["format"] == 1 and not has_summary:
        return _last_weights(results)
    return results.document()


def _old_fit(results: Results) -> Document:
    with reading(results.folder / "grammar.json") as path:
        saved = json.loads(read_text(path))
        weights, errors = saved["weights"], saved["standard_errors"]
        rows = list(zip(weights, weights.values(), errors.values(), strict=True))
        table = Table(["constraint", "weight", "standard error"], rows, formats="z.4f", most=None)
        scores = "Log-likelihood {log_likelihood:z.4f}; AIC {aic:.2f}, BIC {bic:.2f}".format(
            **saved
        )
        title = f"{results.name}: a fit to {saved['observations']:,.15g} observations"
        return Document(title, [table, *map(Paragraph, [scores, *saved["notes"]])])


def _last_weights(results: Results) -> Document:
    """`breeder tableaux learn` saved no summary in format 1."""
    with reading(results.folder / "trajectory.csv"):
        last = {row["learner"]: row for row in results.records("trajectory.csv")}
        names = [name for name in [*last.values()][0] if name.startswith("w(")]  # noqa: RUF015
        rows = [[name[2:-1], *(float(row[name]) for row in last.values())] for name in names]
    return Document("", [Table(["constraint", *last], rows, formats="z.4f", most=None)])


class Overview(Shown):
    """A folder's summary and main table. It prints as `breeder inspect` shows it."""

    note = ""

    def __init__(self, results: Results) -> None:
        self.results = results

    def document(self) -> Document:
        summary = summary_of(self.results)
        conditions = list(self.results.condition_folders().values())
        hints = [
            f"For a condition's grammars, name its folder, such as {c}." for c in conditions[:1]
        ]
        if self.results.has_runs:
            hints.append("For a run's constraints in full, add --run 1.")
        return Document(summary.title, [*summary.blocks, *map(Paragraph, hints)])

    def text(self, *_: object) -> str:
        return str(self)

    def to_list(self, *_: object) -> list[dict[str, Any]]:
        """The rows of the main table."""
        return self.results.records(MAIN_TABLES.get(self.results.kind, layout.CONSTRAINTS))

    def table(self) -> DataFrame:
        return as_frame(self.to_list())

    def drawing(self, *_: object) -> Any:
        self.results.check_has_runs()
        raise InputError("To draw the constraints of a problem, name a run, as in --run 1.")
