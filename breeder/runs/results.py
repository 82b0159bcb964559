"""Reading a run folder. Nothing that a folder names is ever imported or run."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breeder.document import Document, Paragraph, Shown, Verbatim
from breeder.evolution.history import History
from breeder.experiment import documents
from breeder.experiment.loading import Experiment
from breeder.experiment.settings import Settings
from breeder.experiment.stimuli import read_stimuli
from breeder.experiment.transcriptions import read_each
from breeder.experiment.trial_sequence import Curve
from breeder.experiment.wordlists import WordList
from breeder.runs import format1, layout, record
from breeder.runs.folder import claim
from breeder.runs.macro import MacroConstraint, classify
from breeder.runs.scratch import Scratch, scratch_around
from phonology.describing.evidence import Evidence
from phonology.errors import InputError
from phonology.features.ipa import IPA, chart_from_dict
from phonology.features.language import foreign_segments, foreign_weight
from phonology.grammar import Grammar
from phonology.tables import DataFrame, as_frame, read_table, read_text
from phonology.words import Word, listed_words, read_word

WORD_COLUMNS = ("stem", "input", "word")
_NAMING_COLUMNS = (
    *("constraint", "condition", "learner", "folder", "participant", "output", "cell"),
    *WORD_COLUMNS,
)
# For each kind that saves no runs with trees
MAIN_TABLES = {
    "comparison": "comparison.csv",
    "replay": "ranking.csv",
    "fit": "weights.csv",
    "tableaux": "trajectory.csv",
    "bounds": "replications.csv",
    "pareto": "front.csv",
    "suggestions": layout.TABLE,
}
_DAMAGE = (ValueError, KeyError, TypeError, IndexError, EOFError, zipfile.BadZipFile, zlib.error)


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Turn whatever a missing or damaged file causes into one message."""
    if not path.is_file():
        raise InputError(f"{path} is missing.")
    if record.is_changed(path):
        raise InputError(
            f"{path} is damaged or edited: it fails its checksum. Restore it, or move it away and "
            "repeat the folder's command with --resume."
        )
    with _damage_to(path):
        yield path


@contextmanager
def _damage_to(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        remedy = " --resume makes the run again." if path.parent.name.isdecimal() else ""
        raise InputError(f"{path} is damaged ({error}).{remedy}") from error


def _manifest(folder: Path) -> dict[str, Any]:
    with _damage_to(path := folder / layout.MANIFEST):
        if path.is_file():
            with reading(path):
                return dict(json.loads(read_text(path)))
        if not record.is_current(folder) and (found := format1.manifest(folder)):
            return found
    above = folder.parent.parent
    is_one_run = folder.name.isdecimal() and (above / layout.MANIFEST).is_file()
    hint = f" Name {above}, with --run {int(folder.name)}." if is_one_run else ""
    raise InputError(f"{folder} is not a run folder: it has no {layout.MANIFEST}.{hint}")


def _stamp(folder: Path) -> tuple[int, int] | None:
    """It changes when the manifest is replaced."""
    with suppress(OSError):
        status = (folder / layout.MANIFEST).stat()
        return status.st_ino, status.st_mtime_ns
    return None


class Result(Shown):
    """What a job returns. It prints, shows in a notebook, and goes wherever a folder does."""

    results: "Results"

    def document(self) -> Document:
        return self.results.document()

    def to_frame(self) -> DataFrame:
        """Its main table."""
        return self.results.to_frame()

    def to_grammar(self, run: int | None = None) -> Grammar:
        """A run's last trees and weights, heaviest first."""
        return self.results.history(run).grammar().heaviest_first()

    def save(self, out: str | Path, overwrite: bool = False) -> "Results":
        """Copy the results to a folder, and open that."""
        source = self.results.folder
        # Format 1 had no manifest for some kinds.
        files = {layout.MANIFEST: layout.as_json(self.results.manifest)} | record.contents(source)
        with claim(out, files, [source], overwrite=overwrite) as folder:
            folder.write(files)
        return Results(out)


class Results(Result):
    """A folder of results, opened. Runs are numbered from 1.

    Parameters
    ----------
    folder
        What a command saved.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(folder)
        self._opened = _stamp(self._folder)
        self._scratch = scratch_around(self.folder)
        self.manifest = _manifest(self.folder)
        with _damage_to(self.folder / layout.MANIFEST):
            if self.manifest["format"] > layout.FORMAT:
                raise InputError(f"{folder} is in a later format. Upgrade Constraint Breeder.")
            self.kind: str = self.manifest["kind"]
            self.name: str = self.manifest["name"]
            saved = self.manifest.get("chart")
            self.chart = IPA if saved is None else chart_from_dict(saved)

    @classmethod
    def of(cls, source: "Saved") -> "Results":
        """A folder opened, or the folder of any result."""
        if isinstance(results := getattr(source, "results", None), Results):
            return results
        if isinstance(source, str | PathLike):
            return cls(source)
        raise InputError(f"Give a folder or the result of a job, not a {type(source).__name__}.")

    @property
    def folder(self) -> Path:
        """Files are read when they are needed, so they must still be those that were opened."""
        if self._opened and _stamp(self._folder) not in (None, self._opened):
            raise InputError(
                f"These results are gone: {self._folder} has been overwritten since. "
                "To keep two results, give each its own out, or none."
            )
        return self._folder

    @property
    def results(self) -> "Results":  # type: ignore[override]
        return self

    @property
    def is_saved(self) -> bool:
        """If not, no `out` was given, and the folder lasts only as long as this object."""
        return self._scratch is None

    def document(self) -> Document:
        """The summary, as the command printed it."""
        if (self.folder / layout.DOCUMENT).exists():
            with reading(self.folder / layout.DOCUMENT):
                return Document.saved(self.folder)
        if (self.folder / layout.SUMMARY).resolve() in record.files(self.folder):
            with reading(self.folder / layout.SUMMARY) as path:
                return Document("", [Verbatim(read_text(path).rstrip())])
        return Document(self.name, [Paragraph(f"{self.folder} has no summary.")])

    def condition_folders(self) -> dict[str, Path]:
        """A comparison's conditions by name, finished or not. Other folders have none."""
        with _damage_to(self.folder / layout.MANIFEST):
            listed = self.manifest.get("conditions", [])
            return {each["name"]: self.folder / Path(each["folder"]).name for each in listed}

    @property
    def has_runs(self) -> bool:
        """Whether it is of a kind that saves grammars of trees, a run at a time."""
        return self.kind not in MAIN_TABLES

    def check_has_runs(self) -> None:
        if conditions := self.condition_folders():
            example = next(iter(conditions.values()))
            raise InputError(f"{self.folder} is a comparison. Name a condition, such as {example}.")
        if not self.has_runs:
            raise InputError(
                f"{self.folder} is of the kind {self.kind!r}, which saves no runs with trees. "
                "`breeder inspect` and `breeder report` show what it holds."
            )

    @cached_property
    def settings(self) -> Settings:
        if self.kind in layout.SEARCHES:
            raise InputError(f"{self.folder} was learned from a {self.kind}, not in an experiment.")
        self.check_has_runs()
        with reading(self.folder / layout.SETTINGS) as path:
            return documents.convert(documents.read_document(path), Settings, path)

    @cached_property
    def experiment(self) -> Experiment:
        settings = self.settings
        with reading(self.folder / layout.STIMULI) as path:
            stimuli = read_stimuli(path)
        return Experiment(self.folder / f"{self.name}.toml", settings, stimuli, self.chart)

    @cached_property
    def evidence(self) -> Evidence:
        """The words that were trained on."""
        if self.kind == layout.LEXICON_KIND:
            with reading(self.folder / layout.LEXICON) as path:
                words = WordList(path).read(self.chart)
            return Evidence(map(self.word, words), self.chart)
        if self.kind == layout.PROBLEM_KIND:
            with reading(self.folder / layout.WORDS) as path:
                rows = read_table(path).records("best", "rival")
                texts = [text for row in rows for text in (row["best"], row["rival"]) if text]
            return Evidence(read_each(texts, self.chart)[0].values(), self.chart)
        return Evidence(self.experiment.task.training_words, self.chart)

    def word(self, word: Word | str) -> Word:
        """A word as this folder's grammars see it."""
        read = read_word(word, self.chart)
        is_old = self.kind == layout.LEXICON_KIND and self.manifest["format"] == 1
        return format1.resyllabified(read, self.chart) if is_old else read

    def finished(self) -> list[int]:
        """The runs that are there."""
        folders = (self.folder / layout.RUNS).glob("[0-9]*")
        return sorted(int(folder.name) for folder in folders if folder.name.isdecimal())

    def file(self, run: int | None, name: str) -> Path:
        """One of a run's files. By default the run is the first that is there."""
        if run is None or not (self.folder / layout.run_name(run)).is_dir():
            self.check_has_runs()
            finished = self.finished()
            if not finished:
                raise InputError(f"{self.folder} has no finished run. --resume finishes them.")
            if run is not None:
                span = f"{len(finished)} between {finished[0]} and {finished[-1]}"
                raise InputError(f"{self.folder} has no run {run}. It has {span}.")
            run = finished[0]
        return self.folder / layout.run_name(run) / name

    def result(self, run: int | None = None) -> dict[str, Any]:
        """A run's row of runs.csv."""
        with reading(self.file(run, layout.RESULT)) as path:
            return dict(json.loads(read_text(path)))

    def rows(self) -> list[dict[str, Any]]:
        """Every finished run's row."""
        return [self.result(run) for run in self.finished()]

    def curve(self, run: int | None = None) -> Curve:
        """Columns with a row a trial."""
        with reading(self.file(run, layout.CURVE)) as path:
            return layout.read_curve(path)

    def history(self, run: int | None = None) -> History:
        """A run's grammars over time."""
        with reading(self.file(run, layout.HISTORY)) as path, np.load(path) as arrays:
            return History(dict(arrays), self.chart).checked()

    def grammar(self, run: int | None = None, trial: int | None = None) -> list[MacroConstraint]:
        """The macro-constraints after a trial, or at the end, heaviest first."""
        history = self.history(run)
        numbers, amounts = history.entries(history.snapshot_at(trial))
        trees, apart = [history.tree(n) for n in numbers], self.kind in layout.SEARCHES
        return classify(trees, amounts, history.quantum, self.evidence, apart)

    def harmony(
        self, words: Iterable[Word | str], run: int | None = None, trial: int | None = None
    ) -> NDArray[np.float64]:
        """The harmony of any words, by the raw trees. Higher is better.

        A segment that a lexicon lacks counts against a word, though no tree was bred to ban it.
        """
        read = list(map(self.word, listed_words(words)))
        foreign = np.array([*map(len, foreign_segments([w.segments for w in read], self.chart))])
        harmony = self.history(run).grammar(trial).harmony(read)
        return harmony - foreign_weight(self.chart) * foreign

    def table(self) -> DataFrame:
        """A row a run."""
        return as_frame(self.rows())

    def to_frame(self) -> DataFrame:
        """A row a run or, for a kind that saves no runs, its main table."""
        import pandas as pd

        if self.has_runs:
            return self.table()
        with reading(self.folder / MAIN_TABLES[self.kind]) as path:
            return pd.read_csv(path, keep_default_na=False, na_values=[""])

    def records(self, name: str) -> list[dict[str, Any]]:
        """The rows of one of the folder's tables. An empty cell is None."""
        with reading(self.folder / name) as path:
            header, *rows = read_table(path).rows
        levels = [each["levels"] for each in self.manifest.get("conditions", [])]
        textual = {*_NAMING_COLUMNS, *(levels[0] if levels else ())}
        return [
            {key: row[at] if key in textual else _number(row[at]) for at, key in enumerate(header)}
            for row in rows
        ]

    def curves(self, runs: Iterable[int] | None = None) -> DataFrame:
        """A row for each trial of each run."""
        import pandas as pd

        self.file(None, layout.CURVE)  # which says why, if there are no runs
        chosen = self.finished() if runs is None else runs
        frames = [pd.DataFrame({"run": run} | self.curve(run)) for run in chosen]
        return pd.concat(frames, ignore_index=True)

    def __repr__(self) -> str:
        return f"Results({str(self._folder)!r})" if self.is_saved else f"<Results of {self.name}>"

    def __fspath__(self) -> str:
        return str(self.folder)

    def __reduce__(self) -> tuple[Any, ...]:
        """Unsaved results take their files along, since the folder goes with the process."""
        if self.is_saved:
            return Results, (self.folder,)
        return _restored, (record.contents(self.folder),)


Saved = str | Path | Result


def _number(cell: str) -> float | str | None:
    try:
        return json.loads(cell) if cell else None
    except ValueError:
        return cell


def _restored(files: layout.Files) -> Results:
    scratch = Scratch()
    with claim(scratch.path, files, []) as folder:
        folder.write(files)
    return Results(scratch.path)
