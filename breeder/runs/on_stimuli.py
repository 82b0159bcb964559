"""An experiment on stimuli as a job: what is saved of it, and of all its runs together."""

import copy
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import tomli_w

from breeder.experiment import documents
from breeder.experiment.callables import digests_of_code
from breeder.experiment.loading import Experiment
from breeder.experiment.measures import ITEM_COLUMNS
from breeder.experiment.settings import EVERY_TREE, ONLY_GIVEN, Source, outgrown_message
from breeder.experiment.stimuli import COLUMNS
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Checkpoint, Job
from breeder.runs.layout import CHART, CONSTRAINTS, SETTINGS, STIMULI, Files
from breeder.runs.results import Results
from breeder.runs.simulation import item_table, simulate
from breeder.runs.summary import summary_document
from phonology.features.ipa import IpaChart
from phonology.hierarchy import HIERARCHY
from phonology.tables import read_table, table_bytes, write_bytes, write_table

REHEARSED_TRIALS = 8


class PopulationLimitWarning(RuntimeWarning):
    """Some runs ended early, because their populations grew too large."""


class ExperimentJob(Job):
    kind = "experiment"

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.name, self.chart = experiment, experiment.name, experiment.chart
        self.runs, self.definition = experiment.settings.runs, definition(experiment)
        if experiment.settings.learner == "maxent":
            from breeder.runs.constraint_set import gradient_learner

            gradient_learner(experiment)  # prepares what all the runs share, or refuses it
        saved = documents.parse(self.definition[SETTINGS].decode(), SETTINGS)
        self.settings = documents.flattened(saved)
        self.sources = digests_of_code(experiment.settings, experiment.folder)
        self.inputs = files_named(experiment.settings, experiment.folder, f"{self.name}.toml")
        self.outputs = [layout.TABLE, layout.SUMMARY, layout.DOCUMENT, layout.FIGURE]
        if experiment.task.test_items:
            self.outputs.append(layout.ITEMS)

    def rehearse(self) -> None:
        self.experiment.trials(0)
        short = copy.copy(self.experiment)
        short.stages = [s._replace(trials=min(s.trials, REHEARSED_TRIALS)) for s in short.stages]
        simulate(short, 1)

    def run(self, number: int, checkpoint: Checkpoint) -> Files:
        return simulate(self.experiment, number, checkpoint)

    def summarise(self, folder: Folder, draft: Path) -> None:
        from breeder.figures import save_figure
        from breeder.runs.curves import plot_curves

        results, settings = Results(folder.path), self.experiment.settings
        rows = [results.result(number) for number in range(1, self.runs + 1)]
        # Without the notation the table is ASCII, which every program reads the same way.
        columns = [name for name in rows[0] if name not in ("constraint", "solution", "weight")]
        write_table(draft / layout.TABLE, columns, (map(row.get, columns) for row in rows))
        if layout.ITEMS in self.outputs:
            write_bytes(draft / layout.ITEMS, self._mean_items(results))
        summary_document(results.name, self.experiment, rows).save(draft)
        save_figure(plot_curves(results, rows), draft / layout.FIGURE)
        if outgrown := sum(row["outgrown"] for row in rows):
            message = f"{folder.destination}: {outgrown} of the runs ended early."
            warnings.warn(f"{message} {outgrown_message(settings)}", PopulationLimitWarning, 4)

    def _mean_items(self, results: Results) -> bytes:
        items = self.experiment.task.test_items
        totals, produced = np.zeros((len(items), 2)), [Counter[str]() for _ in items]
        for number in range(1, self.runs + 1):
            rows = list(read_table(results.file(number, layout.ITEMS)).records(*ITEM_COLUMNS))
            totals += [[float(row["harmony"]), float(row["probability"] or "nan")] for row in rows]
            for said, row in zip(produced, rows, strict=True):
                said[row["produced"]] += 1
        return item_table(
            (s.word, s.label, s.group, s.set, s.rating, *means, said.most_common(1)[0][0])
            for s, means, said in zip(items, (totals / self.runs).tolist(), produced, strict=True)
        )


def definition(experiment: Experiment) -> Files:
    """The files that say in full what was run. `breeder run` takes the settings file as it is."""
    chart = experiment.chart
    document = _without(msgspec.to_builtins(experiment.settings), Source.__struct_fields__)
    document = _without(document, ["test", "classes", "features", "columns", "bias"])
    document["stimuli"] = STIMULI
    if chart.hierarchy != HIERARCHY:
        document["hierarchy"] = _without(chart.hierarchy.to_dict(), ())
    if (experiment.settings.features or "").lower().endswith(".toml"):
        document["geometry"] = dict(chart.geometry.dependents)
    document["phase"] = [_without(phase, Source.__struct_fields__) for phase in document["phase"]]
    files = {STIMULI: table_bytes(COLUMNS, (row[:-1] for row in experiment.task.stimuli))}
    if experiment.settings.learner == "maxent" and (
        experiment.settings.maxent.constraints not in (EVERY_TREE, ONLY_GIVEN)
    ):
        from breeder.runs.constraint_set import named_trees

        document["maxent"]["constraints"] = CONSTRAINTS
        trees = named_trees(experiment)
        files[CONSTRAINTS] = table_bytes(["constraint"], ([str(tree)] for tree in trees))
    if not isinstance(chart, IpaChart):
        names = list(dict.fromkeys(name for values in chart.table.values() for name in values))
        names.sort(key=lambda name: chart.geometry.find(name) or 0)
        rows = (
            [s, *(values.get(name, "0") for name in names)] for s, values in chart.table.items()
        )
        files[CHART], document["features"] = table_bytes(["", *names], rows), CHART
    return files | {SETTINGS: tomli_w.dumps(document).encode()}


def _without(table: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """TOML has no null, so what is None goes as well."""
    return {
        key: _without(value, ()) if isinstance(value, dict) else value
        for key, value in table.items()
        if key not in keys and value is not None
    }


def files_named(settings: msgspec.Struct, home: Path, *more: str) -> list[Path]:
    """The files and folders that any of some settings names."""
    named = (home / text for text in {*more, *_texts_in(settings)} if text)
    # Unlike pathlib, this takes a text that could be no file's name.
    return [path for path in named if os.path.exists(path)]  # noqa: PTH110


def _texts_in(value: Any) -> Iterator[str]:
    """Every text among some settings."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part)
