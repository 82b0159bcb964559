"""What a folder holds as a whole: a comparison, a replay, an answer, or work on tableaux."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from breeder.document import Document, Paragraph, Shown, Table
from breeder.runs import layout
from breeder.runs.results import Results, reading
from phonology.errors import InputError
from phonology.tables import read_table, read_text

if TYPE_CHECKING:
    import pandas as pd


class FolderKind(NamedTuple):
    """What a kind of folder has to show."""

    table: str  # the main one
    figure: str  # without its suffix, if there is one
    caption: str
    details: dict[str, str]  # the tables that the report adds to the summary, with their titles


_KINDS = {
    "comparison": FolderKind(
        "comparison.csv",
        "comparison",
        "The measures with their intervals, and the mean learning curves",
        {"differences.csv": "All paired differences"},
    ),
    "replay": FolderKind(
        "ranking.csv",
        "predictions",
        "Each condition's predictions beside the participants' accuracy",
        {"participants.csv": "The fit to each participant"},
    ),
    "fit": FolderKind("weights.csv", "fit", "Predicted probabilities against observed shares", {}),
    "tableaux": FolderKind(
        "trajectory.csv", "trajectory", "Weights and probabilities over the steps of learning", {}
    ),
    layout.PROBLEM_KIND: FolderKind(layout.CONSTRAINTS, "", "", {layout.WORDS: "Every word"}),
    "suggestions": FolderKind(layout.TABLE, "", "", {}),
    "pareto": FolderKind("front.csv", "front", "The most accurate tree of each size", {}),
    "bounds": FolderKind(
        "replications.csv",
        "bounds",
        "The margins by which each bound held",
        {"replications.csv": "Replications"},
    ),
}
_WORD_COLUMNS = ("stem", "input", "word")
_TEXT_COLUMNS = (
    *("constraint", "condition", "learner", "folder", "participant", "output", "cell"),
    *_WORD_COLUMNS,
)


def has_overview(results: Results) -> bool:
    """Whether the folder as a whole has more to say than any one run."""
    return results.kind in _KINDS


def summary_of(results: Results) -> Document:
    """A folder's saved document. One from before format 3 is made again, if its files allow."""
    if not (results.folder / layout.DOCUMENT).exists() and results.manifest["format"] < 3:
        with suppress(InputError):
            if document := _remade(results):
                return document
    return results.document()


def _remade(results: Results) -> Document | None:
    # Each of these is slow to import.
    if results.kind == "experiment":
        from breeder.runs.summary import summary_document

        with reading(results.folder / layout.SUMMARY):
            return summary_document(results.name, results.experiment, results.rows())
    if results.kind == "comparison":
        from breeder.analysis.comparison.comparison import Comparison

        return Comparison(results).document()
    if results.kind == layout.PROBLEM_KIND:
        from breeder.search.alternations.answer import Answer
        from breeder.search.alternations.solved import Solved

        return Answer(Solved(results)).document()
    if results.kind == "replay" and results.manifest["format"] == 2:
        from breeder.analysis.participants.reporting import replay_document

        overview = Overview(results)
        with reading(results.folder / "replay.json") as path:
            is_fitted = json.loads(read_text(path))["lapse"] is None
            ranking = overview.table().astype({"standard_error": float})
            people = len({row["participant"] for row in overview.rows("participants.csv")})
            return replay_document(results.name, ranking, people, is_fitted)
    if results.kind == "fit":
        return _old_fit(results)
    if results.kind == "tableaux" and results.manifest["format"] == 1:
        return None if (results.folder / layout.SUMMARY).is_file() else _last_weights(results)
    return None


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
        last = {row["learner"]: row for row in Overview(results).to_list()}
        names = [name for name in [*last.values()][0] if name.startswith("w(")]  # noqa: RUF015
        rows = [[name[2:-1], *(float(row[name]) for row in last.values())] for name in names]
    return Document("", [Table(["constraint", *last], rows, formats="z.4f", most=None)])


class Overview(Shown):
    """A folder's summary and main table. It prints as `breeder inspect` shows it."""

    note = ""

    def __init__(self, results: Results) -> None:
        self.results, self.kind = results, _KINDS[results.kind]

    @property
    def figure(self) -> Path:
        """Folders of format 1 have no SVG."""
        path = self.results.folder / f"{self.kind.figure}.svg"
        return path if path.is_file() else path.with_suffix(".png")

    def document(self) -> Document:
        summary = summary_of(self.results)
        conditions = list(self.results.condition_folders().values())
        hints = [
            f"For a condition's grammars, name its folder, such as {c}." for c in conditions[:1]
        ]
        if self.results.has_runs:
            hints.append("For a run's constraints in full, add --run 1.")
        return Document(summary.title, [*summary.blocks, *map(Paragraph, hints)])

    __repr__ = Shown.__str__

    def text(self, *_: object) -> str:
        return str(self)

    def to_list(self, *_: object) -> list[dict[str, Any]]:
        """The rows of the main table."""
        return self.rows(self.kind.table)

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

    def detail(self, name: str) -> Table:
        """One of the folder's tables, for the report."""
        rows = self.rows(name)
        columns = {key: [row[key] for row in rows] for key in (rows[0] if rows else ())}
        return Table.of_columns(columns, caption=name, formats="z.6g", links=_WORD_COLUMNS)

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_list())

    def drawing(self, *_: object) -> Any:
        self.results.check_has_runs()
        raise InputError("To draw the constraints of a problem, name a run, as in --run 1.")


def _number(cell: str) -> float | str | None:
    try:
        return json.loads(cell) if cell else None
    except ValueError:
        return cell
