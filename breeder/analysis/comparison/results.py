"""A saved comparison, as data frames and as a document."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from breeder.analysis.comparison import measures
from breeder.analysis.comparison.followed import Followed
from breeder.analysis.comparison.plots import plot_comparison
from breeder.analysis.comparison.summary import key_blocks, summary_blocks
from breeder.document import Document, Table
from breeder.document import Figure as FigureBlock
from breeder.experiment import documents
from breeder.figures import save_figure
from breeder.runs import layout
from breeder.runs.layout import DIGITS
from breeder.runs.results import Result, Results, Saved, reading
from breeder.runs.statistics import paired_p
from phonology.errors import InputError, check_among
from phonology.grammar import Grammar
from phonology.tables import write_columns

TABLE, CURVES, DIFFERENCES = "comparison.csv", "curves.csv", "differences.csv"
FIGURES = "comparison.png", "comparison.svg"
FILES = (TABLE, CURVES, DIFFERENCES, *FIGURES, *layout.SUMMARIES)
MOST_FOUND, HEAVIEST = 24, 3

# A factor with one of these names has the column NAME_level in every frame.
_TAKEN = {"condition", "folder", "runs", "run", "seed", "trials", "constraint", "weight", "measure"}
_TAKEN |= {"held_out", "grammar_size"}  # which are settings of the search too
_TAKEN |= {"pairs", "difference", "low", "high", "p"}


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
            self._held_out_meaning: str = self.manifest.get("held_out", "")  # only of a search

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
        return self._curves.copy()

    def weights(self, constraints: Mapping[str, str] | None = None) -> pd.DataFrame:
        """The weights of some named macro-constraints, with a row for each saved generation.

        By default they are those that the comparison followed.
        """
        chosen = self.followed if constraints is None else constraints
        return self._stacked(lambda name: self._weights(name, chosen))

    def differences(self, measure: str, factor: str, baseline: str | None = None) -> pd.DataFrame:
        """How much a column of `runs()` gains over one level of a factor, by default its first.

        Runs are paired by number, and so by seed. The other factors are held still. `p` is that of
        a paired t test, or of the sign test if all the pairs that differ do so by the same amount.
        """
        runs = self._all_runs
        check_among(factor, self.factors, "factor")
        check_among(measure, list(runs.select_dtypes("number")), "measure")
        levels = [each[factor] for each in self.levels.values()]
        check_among(baseline := baseline or levels[0], levels, "level")
        values = runs.set_index(["condition", "run"], drop=False)[measure].unstack("condition")
        names, rows = {tuple(own.values()): name for name, own in self.levels.items()}, []
        for name, own in self.levels.items():
            if own[factor] != baseline:
                gaps = values[name] - values[names[tuple((own | {factor: baseline}).values())]]
                figures = gaps.count(), *measures.mean_gap(gaps, measure), paired_p(gaps)
                rows.append((name, *own.values(), *figures))
        labels = runs.columns[: 1 + len(self.factors)]
        return pd.DataFrame(rows, columns=[*labels, "pairs", "difference", "low", "high", "p"])

    @cached_property
    def _all_differences(self) -> pd.DataFrame:
        """The `differences` for each factor and each measure of the summary."""
        lengths = (each.experiment.stages[-1].trials for each in self.conditions.values())
        has_one_length = self._held_out_meaning or len(set(lengths)) == 1
        columns = ["factor", "measure", "condition", "pairs", "difference", "low", "high", "p"]
        frames = [
            self.differences(measure.of_a_run, factor).assign(factor=factor, measure=measure.name)
            for factor in self.factors
            for measure in self._measures
            # A run that never passes would count for less in the shorter experiment.
            if measure.name != "trials_spent" or has_one_length
        ]
        return pd.concat(frames, ignore_index=True)[columns]

    def summary(self) -> str:
        """The measures, which condition leads and how surely, and the paired differences."""
        return f"{self}\n"

    def document(self) -> Document:
        return self._document(self.figure)

    def _document(self, image: Any) -> Document:
        title = f"{self.name}: {self.description}" if self.description else self.name
        frames = self._table, self._all_runs, self._all_differences
        found = [[name, self._typical(name)] for name in self.conditions]
        blocks = [
            *summary_blocks(self.levels, self._measures, *frames),
            FigureBlock(image),
            Table(["condition", "constraints"], found, "What was found:", most=MOST_FOUND),
            *key_blocks(self._measures),
        ]
        return Document(title, blocks)

    def _typical(self, name: str) -> str:
        """A condition's commonest solution or, if it has none, the head of its first grammar."""
        runs = self._runs[name]
        if column := next((each for each in ("solution", "constraint") if each in runs), None):
            text, count = Counter(runs[column]).most_common(1)[0]
            return f"{text or 'nothing'} (in {count} of {len(runs)} runs)"
        trees = self.to_grammar(condition=name).trees
        return f"{'; '.join(map(str, trees[:HEAVIEST])) or 'nothing'} (the heaviest in run 1)"

    def to_frame(self) -> pd.DataFrame:
        """The same as `table`."""
        return self.table()

    def to_grammar(self, run: int | None = None, condition: str | None = None) -> Grammar:
        """By default that of the first run of the first condition."""
        check_among(condition := condition or next(iter(self.levels)), [*self.levels], "condition")
        return self.conditions[condition].to_grammar(run)

    def save(self, out: str | Path, overwrite: bool = False) -> "Comparison":  # type: ignore[override]
        """Copy the comparison to a folder, and open that."""
        return Comparison(super().save(out, overwrite))

    def figure(self) -> Figure:
        """The measures with their intervals, above the mean learning curves."""
        unit = "Generation" if self._held_out_meaning else "Training trial"
        frames = self.table(), self.curves()
        return plot_comparison(self.name, self.levels, self._measures, *frames, unit)

    def write(self, folder: Path) -> None:
        """Write the tables, the summary and the figure."""
        frames = {TABLE: self.table(), CURVES: self.curves(), DIFFERENCES: self._all_differences}
        for name, frame in frames.items():
            write_columns(folder / name, frame.round(DIGITS))
        save_figure(self.figure(), *(folder / name for name in FIGURES))
        self._document(Path(FIGURES[1])).save(folder)

    @cached_property
    def _measures(self) -> list[measures.Measure]:
        return measures.shown(self._table, self._held_out_meaning)

    @cached_property
    def _table(self) -> pd.DataFrame:
        return self._stacked(
            lambda name: pd.DataFrame(
                [measures.by_condition(self._runs[name], self.conditions[name])]
            )
        )

    @cached_property
    def _curves(self) -> pd.DataFrame:
        return self._stacked(lambda name: measures.mean_curves(self.conditions[name]))

    @cached_property
    def _all_runs(self) -> pd.DataFrame:
        return self._stacked(self._runs.__getitem__)

    @cached_property
    def _runs(self) -> dict[str, pd.DataFrame]:
        frames = {name: measures.by_run(results) for name, results in self.conditions.items()}
        if self.followed:
            for name, frame in frames.items():
                final = self._weights(name, self.followed, last=True)
                frame[[f"weight:{label}" for label in self.followed]] = final[list(self.followed)]
        return frames

    def _weights(
        self, name: str, constraints: Mapping[str, str], last: bool = False
    ) -> pd.DataFrame:
        results = self.conditions[name]
        followed, frames = Followed(constraints, results.experiment), []
        for run in results.finished():
            history = results.history(run)
            snapshots = np.arange(len(history.trials))[-1 if last else 0 :]
            weights = followed.weights(history, snapshots)
            frames.append(pd.DataFrame({"run": run, "trial": history.trials[snapshots]} | weights))
        return pd.concat(frames, ignore_index=True)

    def _stacked(self, frame_of: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
        """Each condition's frame, after columns for its name and levels."""
        stacked = pd.concat({name: frame_of(name) for name in self.levels}).droplevel(1)
        levels = pd.DataFrame.from_dict(self.levels, orient="index")
        taken = _TAKEN.union(stacked)
        levels = levels.rename(columns={name: f"{name}_level" for name in taken})
        return pd.concat([levels.loc[stacked.index], stacked], axis=1).reset_index(
            names="condition"
        )

    def __repr__(self) -> str:
        is_saved = self.results.is_saved
        return f"Comparison({str(self.folder)!r})" if is_saved else f"<Comparison of {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Comparison, (self.results,)
