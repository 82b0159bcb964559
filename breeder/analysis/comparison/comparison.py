"""Running an experiment under several conditions, and reading the result as data frames."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from breeder.analysis.comparison import measures
from breeder.analysis.comparison.conditions import Cell, Design, Factors, combinations, read_design
from breeder.analysis.comparison.followed import Followed
from breeder.analysis.comparison.plots import plot_comparison
from breeder.analysis.comparison.summary import key_blocks, summary_blocks
from breeder.document import Document, Table
from breeder.document import Figure as FigureBlock
from breeder.experiment import documents
from breeder.experiment.loading import load
from breeder.figures import save_figure
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Job, Options, carry_out, check_out
from breeder.runs.layout import DIGITS
from breeder.runs.on_stimuli import ExperimentJob
from breeder.runs.results import Result, Results, Saved, reading
from breeder.runs.statistics import paired_p
from phonology.errors import InputError, check_among, located
from phonology.grammar import Grammar
from phonology.tables import is_path, write_columns

TABLE, CURVES, DIFFERENCES = "comparison.csv", "curves.csv", "differences.csv"
FIGURES = "comparison.png", "comparison.svg"
TASKS = ("run", "learn", "solve", "suggest")
MOST_FOUND, HEAVIEST = 24, 3

_OTHER_TASKS = "To compare learn, solve or suggest instead, name it with --task."
_TAKEN = {"condition", "folder", "runs", "run", "seed", "trials", "constraint", "weight", "measure"}
_TAKEN |= {"held_out", "grammar_size"}  # which are settings of the search too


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
        check_among(factor, self.factors, "factor")
        check_among(measure, list(runs.select_dtypes("number")), "measure")
        levels, column = [each[factor] for each in self.levels.values()], _column(factor)
        check_among(baseline := baseline or levels[0], levels, "level")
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
        if results.kind == "experiment":
            row["reached"] = runs["trials_to_criterion"].count()
            row["outgrown"] = runs["outgrown"].sum()
        for measure, estimate in measures.estimates(runs, results):
            row |= zip((measure, f"{measure}_low", f"{measure}_high"), estimate, strict=True)
        return pd.DataFrame([row])

    def _stacked(self, frame_of: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
        frames = []
        for name, levels in self.levels.items():
            frame = frame_of(name).reset_index(drop=True)
            labels = {"condition": name} | {_column(key): level for key, level in levels.items()}
            labels = {f"{k}_level" if k in frame else k: level for k, level in labels.items()}
            frames.append(pd.DataFrame(labels, frame.index).join(frame))
        return pd.concat(frames, ignore_index=True)

    def __repr__(self) -> str:
        is_saved = self.results.is_saved
        return f"Comparison({str(self.folder)!r})" if is_saved else f"<Comparison of {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Comparison, (self.results,)


def _column(factor: str) -> str:
    """A factor's column, which keeps clear of those that the runs have of their own."""
    return f"{factor}_level" if factor in _TAKEN else factor


def compare(
    experiment: Any,
    out: str | Path | None = None,
    vary: Factors | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    task: str | None = None,
    preset: str | None = None,
    follow: Mapping[str, str] | None = None,
    features: Any = None,
    columns: Mapping[str, str] | None = None,
    alphabet: str | None = None,
    spellings: Mapping[str, str] | None = None,
    language: str | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Do a task under each combination of some factors. Run n has one seed in them all.

    Parameters
    ----------
    experiment
        As in `breeder.run`, or the data of another task. A comparison file has factors of its own.
    vary
        Each factor's values, as in `{"selection": ["winnow", my_scheme]}`, or its named groups of
        settings, as in `{"growth": {"none": {}, "free": {"policy": "free"}}}`.
    task
        "run", or else "learn", "solve" or "suggest", which are compared on their held-out score,
        cost and CPU time, in five runs by default.
    follow
        Constraints by name, whose weights are to be reported.
    features, columns, alphabet, spellings, language
        How the data of "learn", "solve" or "suggest" are read, as in those functions.
    out, settings, preset, **options
        As in `breeder.run`. The folder gets a run folder for each condition.
    """
    check_out(out)
    if isinstance(experiment, str) and experiment == "lumi" and not Path(experiment).exists():
        task = task or "solve"  # the one bundled name that is no experiment
    path, design = None, Design(experiment="")
    if is_path(experiment) and (task in (None, "run") or Path(experiment).suffix == ".toml"):
        design = read_design(path := documents.find(experiment))
        experiment = design.experiment
    elif isinstance(experiment, Iterator):  # each condition reads it
        experiment = list(experiment)
    check_among(task := str(task or design.task), list(TASKS), "task")
    fixed = {**(settings or {}), **({"preset": preset} if preset else {})}
    cells = combinations(design, vary or {}, fixed, path.parent if path else Path())
    if not cells[0].levels:
        raise InputError("There is nothing to compare. Say what varies, as in --vary epsilon=0.1,1")
    features = design.features if features is None else features
    given = {"columns": columns, "alphabet": alphabet, "spellings": spellings, "language": language}
    reading: dict[str, Any] = {key: value for key, value in given.items() if value}
    if features is not None:
        reading["features"] = features
    followed, parts = {**design.follow, **(follow or {})}, {}
    for cell in cells:
        with located(f"With {cell.name}"):
            parts[cell.folder] = _job_of(task, experiment, cell, followed, reading)
    job = _ComparisonJob(path, design, cells, parts, followed)
    return Comparison(carry_out(job, out, **options))


def _job_of(
    task: str, source: Any, cell: Cell, followed: Mapping[str, str], reading: Mapping[str, Any]
) -> Job:
    if task == "run":
        if reading:
            raise InputError(f"an experiment takes its {min(reading)} as a setting. {_OTHER_TASKS}")
        try:
            experiment = load(source, cell.changes, cell.preset)
        except InputError as error:
            if is_path(source) and Path(source).suffix == ".toml":
                raise
            raise InputError(f"{error}\n{_OTHER_TASKS}") from None
        Followed(followed, experiment)
        return ExperimentJob(experiment)
    from breeder.analysis.comparison.tasks import task_job  # which imports all of the search

    if followed or cell.preset:
        raise InputError(f"--follow and --preset are for experiments, and not for {task}.")
    return task_job(task, source, cell.changes, reading)


class _ComparisonJob(Job):
    kind = documents.COMPARISON
    outputs = (TABLE, CURVES, DIFFERENCES, *FIGURES, *layout.SUMMARIES)

    def __init__(
        self,
        path: Path | None,
        design: Design,
        cells: list[Cell],
        parts: dict[str, Job],
        followed: Mapping[str, str],
    ) -> None:
        first = parts[cells[0].folder]
        self.name, self.chart, self.parts = path.stem if path else first.name, first.chart, parts
        self.inputs = [path] if path else []
        self.settings = {"the list of conditions": "; ".join(each.name for each in cells)}
        listed = [{"name": c.name, "folder": c.folder, "levels": c.levels} for c in cells]
        self.details = {"description": design.description, "conditions": listed, "follow": followed}
        if meaning := getattr(first, "held_out_meaning", ""):
            self.details |= {"held_out": meaning}
        for cell in cells:
            parts[cell.folder].place = f"With {cell.name}"

    def summarise(self, folder: Folder, draft: Path) -> None:
        Comparison(folder.path).write(draft)
