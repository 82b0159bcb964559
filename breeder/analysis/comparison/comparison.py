"""Running an experiment under several conditions, and reading the result as data frames."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from breeder.analysis.comparison import measures
from breeder.analysis.comparison.conditions import Condition, Factors, cross, read_design
from breeder.analysis.comparison.followed import Followed
from breeder.analysis.comparison.plots import plot_comparison
from breeder.analysis.comparison.summary import summarise
from breeder.document import Document
from breeder.experiment import documents
from breeder.figures import save_figure
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Job, Options, carry_out
from breeder.runs.layout import DIGITS
from breeder.runs.on_stimuli import ExperimentJob
from breeder.runs.results import Result, Results, Saved, reading
from breeder.runs.statistics import paired_p
from phonology.errors import InputError, located, suggestion
from phonology.tables import write_table, write_text

TABLE, CURVES, DIFFERENCES = "comparison.csv", "curves.csv", "differences.csv"
FIGURES = "comparison.png", "comparison.svg"

_TAKEN = ("condition", "folder", "runs", "run", "seed", "trials", "constraint", "weight", "measure")


class Comparison(Result):
    """The conditions of a comparison, as they were saved.

    `conditions` has each one's `Results` by name, and `levels` its level of each factor. Every
    data frame begins with the column `condition` and one for each factor.

    Parameters
    ----------
    folder
        What `compare` saved.
    """

    def __init__(self, folder: Saved) -> None:
        self.results = Results.of(folder)
        self.folder, self.manifest = self.results.folder, self.results.manifest
        self._folders = self.results.condition_folders()
        with reading(self.folder / layout.MANIFEST):
            if self.manifest["kind"] != documents.COMPARISON:
                raise InputError(f"{folder} holds no comparison. Open it with breeder.Results.")
            self.name: str = self.manifest["name"]
            self.description: str = self.manifest["description"]
            self.followed: dict[str, str] = self.manifest["follow"]
            listed = self.manifest["conditions"]
            self.levels: dict[str, dict[str, str]] = {c["name"]: c["levels"] for c in listed}
            self.factors = list(listed[0]["levels"])

    @cached_property
    def conditions(self) -> dict[str, Results]:
        if not all((folder / layout.TABLE).exists() for folder in self._folders.values()):
            raise InputError(f"{self.folder} is unfinished. --resume finishes it.")
        return {name: Results(folder) for name, folder in self._folders.items()}

    def runs(self) -> pd.DataFrame:
        """A row for each run of each condition."""
        return self._all_runs.copy()

    def table(self) -> pd.DataFrame:
        """A row a condition. Each measure has its 95% interval in NAME_low and NAME_high."""
        return self._table.copy()

    def curves(self) -> pd.DataFrame:
        """Mean learning curves: `measure`, `trial`, `mean`, `low` and `high`."""
        return self._stacked(self._curves.__getitem__)

    def weights(self, constraints: Mapping[str, str] | None = None) -> pd.DataFrame:
        """The weights of some named macro-constraints, with a row for each saved generation.

        By default they are those that the comparison followed.
        """
        chosen = self.followed if constraints is None else constraints
        return self._stacked(lambda name: pd.concat(self._weights(name, chosen)))

    def differences(self, measure: str, factor: str, baseline: str | None = None) -> pd.DataFrame:
        """How much a column of `runs()` gains over one level of a factor, by default its first.

        Runs are paired by number, and so by seed. The other factors are held still. `p` is that of
        a paired t test, or of the sign test if all the pairs that differ do so by the same amount.
        """
        runs = self.runs()
        _check_among(factor, self.factors, "factor")
        _check_among(measure, list(runs.select_dtypes("number")), "measure")
        levels, column = [each[factor] for each in self.levels.values()], _column(factor)
        _check_among(baseline := baseline or levels[0], levels, "level")
        others = [_column(name) for name in self.factors if name != factor]
        base = runs.loc[runs[column] == baseline, [*others, "run", measure]]
        paired = runs[runs[column] != baseline].merge(base, on=[*others, "run"], suffixes=("", "_"))
        labels = ["condition", *map(_column, self.factors)]
        gaps = paired[labels].assign(gap=paired[measure] - paired[f"{measure}_"])
        rows = [
            (*key, gap.count(), *measures.mean_gap(gap, measure), paired_p(gap))
            for key, gap in gaps.groupby(labels, sort=False)["gap"]
        ]
        return pd.DataFrame(rows, columns=[*labels, "pairs", "difference", "low", "high", "p"])

    @cached_property
    def _all_differences(self) -> pd.DataFrame:
        """The `differences` for each factor and each measure of the summary."""
        lengths = {each.experiment.stages[-1].trials for each in self.conditions.values()}
        columns = ["factor", "measure", "condition", "pairs", "difference", "low", "high", "p"]
        frames = [
            self.differences(measure.of_a_run, factor).assign(factor=factor, measure=measure.name)
            for factor in self.factors
            for measure in measures.shown(self.table())
            # A run that never passes would count for less in the shorter experiment.
            if measure.name != "trials_spent" or len(lengths) == 1
        ]
        return pd.concat(frames, ignore_index=True)[columns]

    def summary(self) -> str:
        """The measures, which condition leads and how surely, and the paired differences."""
        title = f"{self.name}: {self.description}" if self.description else self.name
        return summarise(title, self.levels, self.table(), self.runs(), self._all_differences)

    def document(self) -> Document:
        return self.results.document()

    def to_frame(self) -> pd.DataFrame:
        return self.table()

    def figure(self) -> Figure:
        """The measures with their intervals, above the mean learning curves."""
        return plot_comparison(self.name, self.levels, self.table(), self.curves())

    def write(self, folder: Path) -> None:
        """Write the tables, the summary and the figure."""
        frames = {TABLE: self.table(), CURVES: self.curves(), DIFFERENCES: self._all_differences}
        for name, frame in frames.items():
            cells = frame.round(DIGITS).astype(object).where(frame.notna(), None)
            write_table(folder / name, list(frame), cells.to_numpy().tolist())
        write_text(folder / layout.SUMMARY, self.summary())
        figure = self.figure()
        for name in FIGURES:
            save_figure(figure, folder / name)

    @cached_property
    def _table(self) -> pd.DataFrame:
        return self._stacked(self._row)

    @cached_property
    def _curves(self) -> dict[str, pd.DataFrame]:
        return {name: measures.mean_curves(results) for name, results in self.conditions.items()}

    @cached_property
    def _all_runs(self) -> pd.DataFrame:
        return self._stacked(self._runs.__getitem__)

    @cached_property
    def _runs(self) -> dict[str, pd.DataFrame]:
        frames = {name: measures.by_run(results) for name, results in self.conditions.items()}
        for name, frame in frames.items() if self.followed else ():
            histories = self._weights(name, self.followed, last=True)
            final = pd.concat(histories, ignore_index=True)
            frame[[f"weight:{label}" for label in self.followed]] = final[list(self.followed)]
        return frames

    def _weights(
        self, name: str, constraints: Mapping[str, str], last: bool = False
    ) -> Iterator[pd.DataFrame]:
        results = self.conditions[name]
        followed = Followed(constraints, results.experiment)
        for run in results.finished():
            history = results.history(run)
            snapshots = np.arange(len(history.trials))[-1 if last else 0 :]
            weights = followed.weights(history, snapshots)
            yield pd.DataFrame({"run": run, "trial": history.trials[snapshots]} | weights)

    def _row(self, name: str) -> pd.DataFrame:
        runs, results = self._runs[name], self.conditions[name]
        row: dict[str, Any] = {"folder": results.folder.name, "runs": len(runs)}
        row |= {"reached": runs["trials_to_criterion"].count(), "outgrown": runs["outgrown"].sum()}
        for measure, estimate in measures.estimates(runs, results.experiment.stages[-1].trials):
            row |= zip((measure, f"{measure}_low", f"{measure}_high"), estimate, strict=True)
        return pd.DataFrame([row])

    def _stacked(self, frame_of: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
        frames = []
        for name, levels in self.levels.items():
            frame = frame_of(name).reset_index(drop=True)
            labels = {"condition": name} | {_column(key): level for key, level in levels.items()}
            labels = {key + "_level" * (key in frame): level for key, level in labels.items()}
            frames.append(pd.DataFrame(labels, frame.index).join(frame))
        return pd.concat(frames, ignore_index=True)

    def __repr__(self) -> str:
        return f"Comparison({str(self.folder)!r})"


def _column(factor: str) -> str:
    """A factor's column, which keeps clear of those that the runs have of their own."""
    return f"{factor}_level" if factor in _TAKEN else factor


def _check_among(name: str, choices: list[str], what: str) -> None:
    if name not in choices:
        raise InputError(f"There is no {what} {name!r}. {suggestion(name, choices)}")


def compare(
    experiment: str | Path,
    out: str | Path | None = None,
    vary: Factors | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    follow: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Run an experiment under each combination of some factors. Run n has one seed in them all.

    Parameters
    ----------
    experiment : str or Path
        As in `breeder.run`. A comparison file brings factors of its own.
    out : str or Path
        The folder for the results, which gets a run folder for each condition.
    vary : mapping, optional
        Each factor's values, as in `{"selection": ["winnow", "best"]}`, or its named groups of
        settings, as in `{"growth": {"none": {}, "free": {"policy": "free"}}}`.
    follow : mapping, optional
        Constraints by name, whose weights are to be reported.
    settings, preset, **options
        As in `breeder.run`.
    """
    path = documents.find(experiment)
    fixed = {**(settings or {}), **({"preset": preset} if preset else {})}
    job = _ComparisonJob(path, cross(path, vary or {}, fixed), follow or {})
    return Comparison(carry_out(job, out, **options))


class _ComparisonJob(Job):
    kind = documents.COMPARISON
    outputs = (TABLE, CURVES, DIFFERENCES, *FIGURES, layout.SUMMARY)

    def __init__(self, path: Path, conditions: list[Condition], follow: Mapping[str, str]) -> None:
        design = read_design(path)
        followed = {**design.follow, **follow}
        self.name, self.chart, self.inputs = path.stem, conditions[0].experiment.chart, [path]
        self.parts = {each.folder: _ConditionJob(each, followed) for each in conditions}
        self.settings = {"the list of conditions": "; ".join(each.name for each in conditions)}
        listed = [{"name": c.name, "folder": c.folder, "levels": c.levels} for c in conditions]
        self.details = {"description": design.description, "conditions": listed, "follow": followed}

    def summarise(self, folder: Folder, draft: Path) -> None:
        Comparison(folder.path).write(draft)


class _ConditionJob(ExperimentJob):
    """Its messages say which condition they concern."""

    def __init__(self, condition: Condition, followed: Mapping[str, str]) -> None:
        self._place = f"With {condition.name}"
        with located(self._place):
            Followed(followed, condition.experiment)
            super().__init__(condition.experiment)

    def rehearse(self) -> None:
        with located(self._place):
            super().rehearse()
