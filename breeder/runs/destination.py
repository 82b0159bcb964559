"""A run folder while it is being filled."""

import hashlib
import itertools
import os
import warnings
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from breeder.experiment import documents
from breeder.experiment.loading import Experiment
from breeder.experiment.settings import outgrown_message
from breeder.runs import folders, layout
from breeder.runs.constraint_set import constraint_set
from breeder.runs.items import mean_item_table
from breeder.runs.results import Results
from breeder.runs.summary import summarise
from phonology.errors import InputError
from phonology.tables import write_bytes, write_table, write_text

REPORT = "report.html"
PLOTTED_RUNS = 1000  # the figure's examples come from this many, so that memory stays flat

_RUN_FILES = (layout.RESULT, layout.CURVE, layout.POPULATION, layout.HISTORY, layout.ITEMS)
_UNFINISHED = (
    f"{layout.CHECKPOINTS}/[0-9]*-*.npz",
    f"{layout.CHECKPOINTS}/{folders.DRAFTS}",
    *(f"{layout.CHECKPOINTS}/tmp*/[0-9]*/{name}" for name in _RUN_FILES),
)


class PopulationLimitWarning(RuntimeWarning):
    """Some runs ended early, because their populations grew too large."""


class Destination:
    """Where an experiment's runs go."""

    def __init__(self, experiment: Experiment, folder: Path) -> None:
        self.experiment, self.folder = experiment, folder
        self.definition = layout.definition(experiment)
        if experiment.settings.learner == "maxent":
            self.definition |= constraint_set(experiment).files
        self.numbers = range(1, experiment.settings.runs + 1)
        # A worker that is left over from other settings must not leave a checkpoint for ours.
        self._digest = hashlib.sha256(b"".join(self.definition.values())).hexdigest()[:12]

    @property
    def names(self) -> list[str]:
        """Patterns for all the files. The manifest is the first to go and the last to come."""
        tables = [layout.TABLE, layout.ITEMS, layout.SUMMARY, layout.FIGURE, REPORT]
        runs = [f"{layout.RUNS}/[0-9]*/{name}" for name in _RUN_FILES]
        return [layout.MANIFEST, *self.definition, *tables, *runs, *_UNFINISHED]

    @property
    def inputs(self) -> list[Path]:
        """The files and run folders that the experiment was read from."""
        experiment = self.experiment
        texts = {f"{experiment.name}.toml", *_texts(msgspec.to_builtins(experiment.settings))}
        named = (experiment.folder / text for text in texts if text)
        # Unlike pathlib, this takes a text that could be no file's name.
        return [path for path in named if os.path.exists(path)]  # noqa: PTH110

    @property
    def is_begun(self) -> bool:
        return (self.folder / layout.MANIFEST).exists()

    def check_same(self) -> None:
        """Refuse to add to runs that were made in any other way."""
        refusal = f"{self.folder} cannot be resumed"
        check_resumable(self.folder, "experiment")
        then = documents.flattened(documents.read_document(self.folder / layout.SETTINGS))
        text = self.definition[layout.SETTINGS].decode()
        now = documents.flattened(documents.parse(text, layout.SETTINGS))
        for key in then | now:
            if then.get(key) != now.get(key):
                change = f"{key} was {then.get(key)!r}, and is now {now.get(key)!r}"
                raise InputError(f"{refusal} with other settings: {change}.")
        if Results(self.folder).chart != self.experiment.chart:
            raise InputError(f"{refusal} with other features.")
        for name, content in self.definition.items():
            if name != layout.SETTINGS and (self.folder / name).read_bytes() != content:
                raise InputError(f"{refusal} with other {Path(name).stem}.")

    def begin(self) -> None:
        """Clear the folder, and say in it what is to be run."""
        folders.clear(self.folder, self.names)
        manifest = layout.manifest("experiment", self.experiment.name, self.experiment.chart)
        for name, content in (
            self.definition | {layout.MANIFEST: layout.as_json(manifest)}
        ).items():
            write_bytes(self.folder / name, content)

    def missing(self) -> Iterator[int]:
        """The runs that are yet to be made. A power cut can leave a file empty."""
        names = [n for n in _RUN_FILES if n != layout.ITEMS or self.experiment.task.test_items]
        for number in self.numbers:
            paths = (layout.run_folder(self.folder, number) / name for name in names)
            if not all(path.is_file() and path.stat().st_size for path in paths):
                yield number

    def checkpoint(self, number: int) -> Path:
        (self.folder / layout.CHECKPOINTS).mkdir(exist_ok=True)
        return (self.folder / layout.CHECKPOINTS / f"{number}-{self._digest}.npz").absolute()

    def save(self, number: int, files: layout.Files) -> None:
        home, checkpoint = layout.run_folder(self.folder, number), self.checkpoint(number)
        home.parent.mkdir(exist_ok=True)
        if home.exists():  # damaged, and the user may have put something of their own in it
            for name, content in files.items():
                write_bytes(home / name, content)
        else:
            layout.write_run(self.folder, number, files)
        checkpoint.unlink(missing_ok=True)

    def finish(self) -> Results:
        """Write the table, the summary and the figure."""
        from breeder.figures import save_figure
        from breeder.runs.curves import plot_curves

        folders.remove(self.folder, _UNFINISHED)
        results, settings = Results(self.folder), self.experiment.settings
        first = [results.result(number) for number in self.numbers[:PLOTTED_RUNS]]

        def rows() -> Iterator[dict[str, Any]]:
            return itertools.chain(first, map(results.result, self.numbers[PLOTTED_RUNS:]))

        # Without the notation the table is ASCII, which every program reads the same way.
        columns = [name for name in first[0] if name not in ("constraint", "weight")]
        write_table(self.folder / layout.TABLE, columns, (map(row.get, columns) for row in rows()))
        if items := self.experiment.task.test_items:
            paths = (results.file(number, layout.ITEMS) for number in self.numbers)
            write_bytes(self.folder / layout.ITEMS, mean_item_table(items, paths))
        write_text(self.folder / layout.SUMMARY, summarise(results.name, settings, rows()))
        save_figure(plot_curves(results, first), self.folder / layout.FIGURE)
        if outgrown := sum(row["outgrown"] for row in rows()):
            message = f"{self.folder}: {outgrown} of the runs ended early."
            warnings.warn(f"{message} {outgrown_message(settings)}", PopulationLimitWarning, 3)
        return results


def check_resumable(folder: Path, kind: str) -> None:
    """Refuse results of another kind, or from another version."""
    manifest = Results(folder).manifest
    if manifest.get("kind") != kind:
        held = f"its results are of the kind {manifest.get('kind')!r}, not {kind!r}"
        raise InputError(f"{folder} cannot be resumed: {held}.")
    begun, ours = manifest.get("versions", {}).get(layout.PACKAGE), version(layout.PACKAGE)
    if begun != ours:
        raise InputError(f"{folder} cannot be resumed by version {ours}: {begun} began it.")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
