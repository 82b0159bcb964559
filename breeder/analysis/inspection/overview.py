"""What a folder holds as a whole: a comparison, a replay, an answer, or work on tableaux."""

import json
import textwrap
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from breeder.grid import Grid
from breeder.runs import layout, record
from breeder.runs.results import Results, reading
from breeder.wording import text_table
from phonology.errors import InputError
from phonology.tables import read_table, read_text

if TYPE_CHECKING:
    import pandas as pd


class Kind(NamedTuple):
    """What a kind of folder has to show."""

    title: str
    table: str  # the main one
    figure: str  # without its suffix, if there is one
    caption: str
    details: dict[str, str]  # the tables that the report adds to the summary, with their titles


_KINDS = {
    "comparison": Kind(
        "Comparison",
        "comparison.csv",
        "comparison",
        "The measures with their intervals, and the mean learning curves",
        {"differences.csv": "All paired differences"},
    ),
    "replay": Kind(
        "Replay",
        "ranking.csv",
        "predictions",
        "Each condition's predictions beside the participants' accuracy",
        {"participants.csv": "The fit to each participant"},
    ),
    "fit": Kind(
        "Fit",
        "weights.csv",
        "fit",
        "Predicted probabilities against observed shares",
        {"predictions.csv": "Predictions"},
    ),
    "tableaux": Kind(
        "Learning",
        "trajectory.csv",
        "trajectory",
        "Weights and probabilities over the steps of learning",
        {},
    ),
    layout.PROBLEM_KIND: Kind(
        "Answer", layout.CONSTRAINTS, "", "", {layout.WORDS: "Every word, with its closest rival"}
    ),
    "pareto": Kind("Pareto front", "front.csv", "front", "The most accurate tree of each size", {}),
    "bounds": Kind(
        "Convergence bounds",
        "replications.csv",
        "bounds",
        "The margins by which each bound held",
        {"replications.csv": "Replications"},
    ),
}
_TEXT_COLUMNS = (
    *("constraint", "condition", "learner", "folder", "participant"),
    *("input", "output", "stem", "cell", "word"),
)


def has_overview(results: Results) -> bool:
    """Whether the folder as a whole has more to say than any one run."""
    return results.kind in _KINDS


class Overview:
    """A folder's summary and main table. It prints as `breeder inspect` shows it."""

    note = ""

    def __init__(self, results: Results) -> None:
        self.results, self.kind = results, _KINDS[results.kind]

    @property
    def figure(self) -> Path:
        """Folders of format 1 have no SVG."""
        path = self.results.folder / f"{self.kind.figure}.svg"
        return path if path.is_file() else path.with_suffix(".png")

    @cached_property
    def summary(self) -> str:
        folder = self.results.folder
        if self.results.kind == "fit":
            return self._fit()
        if self.results.kind == "tableaux" and not self._has_summary():
            return self._last_weights()
        if self.results.kind == "comparison" and self.results.manifest["format"] == 1:
            from breeder.analysis.comparison.comparison import Comparison

            with suppress(InputError):  # its own summary drew no conclusion, but is whole
                return Comparison(folder).summary().strip()
        with reading(folder / layout.SUMMARY) as path:
            return read_text(path).strip()

    def to_list(self, *_: object) -> list[dict[str, Any]]:
        """The rows of the main table."""
        return self.rows(self.kind.table)

    def tableaux(self) -> list[Grid]:
        """The first of a fit's, if it saved any."""
        if not (path := self.results.folder / "tableaux.json").is_file():
            return []
        with reading(path):
            return [Grid(**each) for each in json.loads(read_text(path))]

    def rows(self, name: str) -> list[dict[str, Any]]:
        """Those of one of the folder's tables. An empty cell is None."""
        with reading(self.results.folder / name) as path:
            header, *rows = read_table(path).rows
        levels = [each["levels"] for each in self.results.manifest.get("conditions", [])]
        textual = {*_TEXT_COLUMNS, *(levels[0] if levels else ())}
        return [
            {
                name: row[at] if name in textual else _number(row[at])
                for at, name in enumerate(header)
            }
            for row in rows
        ]

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_list())

    def drawing(self, *_: object) -> Any:
        self.results.check_has_runs()
        raise InputError("To draw the constraints of a problem, name a run, as in --run 1.")

    def text(self, *_: object) -> str:
        conditions = list(self.results.condition_folders().values())
        hint = [
            f"For a condition's grammars, name its folder, such as {c}." for c in conditions[:1]
        ]
        hint += ["For a run's constraints in full, add --run 1."] * self.results.has_runs
        return "\n\n".join([self.summary, *hint])

    __repr__ = text

    def _fit(self) -> str:
        with reading(self.results.folder / "grammar.json") as path:
            saved = json.loads(read_text(path))
            weights, errors = saved["weights"], saved["standard_errors"]
            columns = {"constraint": weights, "weight": weights.values()}
            scores = f"Log-likelihood {saved['log_likelihood']:z.4f}; AIC {saved['aic']:.2f}"
            return "\n\n".join(
                [
                    f"{self.results.name}: a fit to {saved['observations']:,.15g} observations",
                    text_table(columns | {"standard_error": errors.values()}),
                    f"{scores}, BIC {saved['bic']:.2f}",
                    *(textwrap.fill(note, 100) for note in saved["notes"]),
                ]
            )

    def _has_summary(self) -> bool:
        return (self.results.folder / layout.SUMMARY).resolve() in record.files(self.results.folder)

    def _last_weights(self) -> str:
        """`breeder tableaux learn` saved no summary in format 1."""
        last = {row["learner"]: row for row in self.to_list()}
        if not last:
            raise InputError(
                f"{self.results.folder / self.kind.table} is damaged (it has no rows)."
            )
        names = [name for name in next(iter(last.values())) if name.startswith("w(")]
        weights = {learner: [float(row[n]) for n in names] for learner, row in last.items()}
        return text_table({"constraint": [name[2:-1] for name in names], **weights})


def _number(cell: str) -> float | str | None:
    try:
        return json.loads(cell) if cell else None
    except ValueError:
        return cell
