"""What all the runs in a folder share: the words, and how a grammar is judged on them."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from breeder.analysis.inspection.reading import Reading
from breeder.experiment.measures import RATING
from breeder.experiment.stimuli import TEST
from breeder.experiment.task import Numbers, Reals
from breeder.experiment.trial_sequence import Curve
from breeder.experiment.wordlists import WordList
from breeder.runs import layout
from breeder.runs.macro import MacroConstraint
from breeder.runs.results import Results, Saved, reading
from breeder.wording import with_error
from phonology.describing.description import Description
from phonology.describing.evidence import Evidence
from phonology.describing.simplest import simplify_all
from phonology.errors import InputError
from phonology.tables import read_table
from phonology.trees.tree import Tree
from phonology.words import Word

MOST_WORDS = 10_000  # reading more would take longer than all the rest of an inspection

_CODE_BITS = 21  # of a Unicode character


class Counts(NamedTuple):
    """A constraint's marks in a lexicon, how many were expected, and some words that earn them."""

    observed: float
    expected: float | None
    exceptions: list[str]
    expected_error: float | None = None  # its standard error, which format 1 did not save

    def expected_text(self) -> str:
        if self.expected is None:
            return ""
        if self.expected_error:
            return with_error(self.expected, self.expected_error)
        return f"about {float(f'{self.expected:.2g}'):,.15g}"


class Study:
    """A folder of runs, opened for inspection. A subclass says what they learned from."""

    unit = "generation"
    settings_file = layout.LEXICON_SETTINGS
    curve_columns: tuple[str, ...] = ("trial", "accuracy")
    has_trials = False  # forced choices, which give an accuracy and merge trees with equal marks
    is_bred = False  # whether the grammars are populations, which change on errors alone
    invents_trees = True
    is_sampled = False  # whether `evidence` has only some of the words
    has_inputs = False  # whether it was trained or tested on alternations

    def __init__(self, results: Results) -> None:
        self.results, self.name = results, results.name
        self._readings: dict[Tree, Reading] = {}
        self._descriptions: dict[Tree, Description] = {}
        self._curve: dict[int, Curve] = {}  # the last that was read

    @cached_property
    def evidence(self) -> Evidence:
        """The words that constraints are shown by."""
        return self.results.evidence

    @cached_property
    def sides(self) -> dict[str, Numbers]:
        """Where each kind of word, such as the losers, is among those."""
        return {"winners and runners-up": np.arange(len(self.evidence.words))}

    @cached_property
    def test_words(self) -> list[Word]:
        """The test items that have no input, and are not among the `evidence`."""
        return []

    def other_words(self, most: int) -> tuple[list[Word], int]:
        """Some words that have no input and are not `evidence`, and how many more it has."""
        return self.test_words[:most], len(self.test_words[most:])

    @cached_property
    def bare_words(self) -> set[str]:
        """The texts of all its words that have no input."""
        return {word.text for word in (*self.evidence.words, *self.test_words) if not word.source}

    def simplest(self, trees: Iterable[Tree]) -> list[Tree]:
        """Without losers a tree is left as it is, since the best mark no word at all."""
        return simplify_all(trees, self.evidence) if self.has_trials else list(trees)

    def shown(self, macro: MacroConstraint) -> Tree:
        """A macro-constraint's `tree`. Many runs have the same form, and share its description."""
        macro.description = self._descriptions.setdefault(macro.form, macro.description)
        return macro.tree

    def reading(self, tree: Tree) -> Reading:
        if tree not in self._readings:
            self._readings[tree] = Reading(tree, self.evidence, self.sides)
        return self._readings[tree]

    def accuracies(self, harmonies: Reals, trials: ArrayLike) -> Reals:
        """For each row of the words' harmonies, the mean chance of a right answer at its trial."""
        raise InputError(f"{self.results.folder} has no trials to measure accuracy on.")

    def as_saved(self, run: int, trials: Numbers, accuracies: Reals) -> Reals:
        """The accuracies that a run recorded after some trials, or else the ones given.

        They differ where it was scored on what it produced, and not on a fixed list of rivals.
        """
        try:
            saved = self.curve(run)["accuracy"]
        except InputError:
            return accuracies
        is_saved = (trials > 0) & (trials <= len(saved))
        return np.where(is_saved, saved.take(trials - 1, mode="clip"), accuracies)

    def curve(self, run: int) -> Curve:
        """A run's curve, if no column or trial has been cut from it."""
        if run not in self._curve:
            self._curve = {run: self._read_curve(run)}
        return self._curve[run]

    def _read_curve(self, run: int) -> Curve:
        curve = self.results.curve(run)
        with reading(self.results.file(run, layout.CURVE)):
            if lacking := [name for name in self.curve_columns if name not in curve]:
                raise ValueError(f"it has no column {lacking[0]}")
            if self.has_trials and len(curve["trial"]) != curve["trial"][-1]:
                raise ValueError("some trials are missing")
        return curve

    def moment(self, run: int, saved: Numbers, trial: int | None) -> tuple[int, int, str]:
        """The snapshot for a trial, the trial that it is good for, and a note if that is another.

        `saved` are the trials of the run's snapshots.
        """
        trial = int(saved[-1]) if trial is None else trial
        if not saved[0] <= trial <= saved[-1]:
            span = f"{saved[0]} to {saved[-1]}"
            raise InputError(f"Run {run} has no {self.unit} {trial}. It has {span}.")
        snapshot = int(np.searchsorted(saved, trial, "right")) - 1
        taken = int(saved[snapshot])
        if taken == trial or self.unchanged_until(run, saved)[snapshot] >= trial:
            return snapshot, trial, ""
        note = f"The grammar of {self.unit} {trial} was not saved. This is that of {taken}."
        return snapshot, taken, note

    def heading(self, run: int, trial: int) -> str:
        when = f"after {self.unit} {trial}" if trial else "at the start"
        return f"{self.name}, run {run}, {when}"

    def unchanged_until(self, run: int, trials: Numbers) -> Numbers:
        """For the grammar after each of some trials, the last trial after which it still held."""
        if self.is_bred:
            with suppress(InputError):  # a grammar can be shown without its curve
                curve = self.curve(run)
                errors = np.r_[curve["trial"][curve["error"] == 1], curve["trial"][-1] + 1]
                return np.maximum(errors[np.searchsorted(errors[:-1], trials, "right")] - 1, trials)
        return trials

    def counts(self, run: int) -> dict[str, Counts]:
        """By the notation of each constraint that a run ended with, where they were saved."""
        return {}

    def refit(self, run: int) -> int | None:
        """The number of a last step that bred nothing, but refitted the grammar or a part of it.

        Its weights are not comparable with the earlier ones, so charts end before it.
        """
        return None

    def bred_curve(self, run: int) -> Curve:
        """A run's curve up to any refit."""
        end = None if self.refit(run) is None else -1
        return {name: column[:end] for name, column in self.curve(run).items()}

    def run_or_first(self, run: int | None) -> int:
        """The number of a run that is there."""
        return int(self.results.file(run, layout.RESULT).parent.name)


class ExperimentStudy(Study):
    unit, settings_file, has_trials = "trial", layout.SETTINGS, True
    curve_columns = ("trial", "accuracy", "winner", "loser", "probability", "error")

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self.is_bred = self.invents_trees = results.settings.learner == "breeder"
        self.has_inputs = any(word.source for word in results.experiment.task.words)

    @cached_property
    def test_words(self) -> list[Word]:
        task = self.results.experiment.task
        return [word for word in task.words[len(task.training_words) :] if not word.source]

    @cached_property
    def sides(self) -> dict[str, Numbers]:
        """Phases are kept apart, since the winners of one may be the losers of the next."""
        task = self.results.experiment.task
        sides = {}
        for phase in task.phases:
            contests, where = task.contests[phase], f" in {phase}" if task.phases[1:] else ""
            sides[f"losers{where}"] = task.numbers(row for c in contests for row in c.losers)
            sides[f"winners{where}"] = task.numbers(row for c in contests for row in c.winners)
        return {name: np.unique(places) for name, places in sides.items()}

    def accuracies(self, harmonies: Reals, trials: ArrayLike) -> Reals:
        experiment = self.results.experiment
        phases = np.searchsorted(np.cumsum([s.trials for s in experiment.stages[:-1]]), trials)
        # Test items come last, and do not count.
        table = np.zeros((len(harmonies), len(experiment.task.words)))
        table[:, : harmonies.shape[1]] = harmonies
        return np.array(list(map(experiment.measures, table)))[np.arange(len(table)), phases]


class LexiconStudy(Study):
    def __init__(self, results: Results) -> None:
        super().__init__(results)
        with reading(results.folder / layout.LEXICON) as path:
            self._texts = WordList(path).texts
        self.is_sampled = len(self._texts) > MOST_WORDS

    def refit(self, run: int) -> int | None:
        result = self.results.result(run)
        return result["trials"] if "accuracy_as_bred" in result else None

    @cached_property
    def evidence(self) -> Evidence:
        """A large lexicon is sampled.

        The exceptions are added, and so is a word for each pair of adjacent characters, so that the
        rare segments are there.
        """
        results, texts = self.results, self._texts
        if not self.is_sampled:
            return results.evidence
        codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32).astype(np.int64)
        firsts = np.unique(codes[:-1] << _CODE_BITS | codes[1:], return_index=True)[1]
        ends = np.cumsum([len(text) for text in texts])
        owners = np.unique(np.searchsorted(ends, np.r_[firsts, firsts + 1], "right"))
        chosen = {*texts[:: 2 * len(texts) // MOST_WORDS], *(texts[at] for at in owners.tolist())}
        for run in results.finished():
            with suppress(InputError):  # it is reported where the counts are shown
                chosen.update(w for counts in self.counts(run).values() for w in counts.exceptions)
        return Evidence((results.word(text) for text in texts if text in chosen), results.chart)

    def other_words(self, most: int) -> tuple[list[Word], int]:
        texts = [text for text in self._texts if text not in self.bare_words]
        return list(map(self.results.word, texts[:most])), len(texts[most:])

    @cached_property
    def sides(self) -> dict[str, Numbers]:
        """A share of a sample would mislead, so that has none."""
        return {} if self.is_sampled else {"words": np.arange(len(self.evidence.words))}

    def counts(self, run: int) -> dict[str, Counts]:
        with reading(self.results.file(run, layout.CONSTRAINTS)) as path:
            table = read_table(path)
            return {
                row["constraint"]: Counts(
                    table.number(row, "observed"),
                    table.number(row, "expected") if row["expected"] else None,
                    [word for word in row["exceptions"].split("; ") if word],
                    table.number(row, "expected_error") if row["expected_error"] else None,
                )
                for row in table.records("constraint", "observed", "expected", "exceptions")
            }


Folder = Study | Saved

_STUDIES: dict[str, type[Study]] = {
    "experiment": ExperimentStudy,
    layout.LEXICON_KIND: LexiconStudy,
    layout.PROBLEM_KIND: Study,
}


def opened(folder: Folder) -> Study:
    if isinstance(folder, Study):
        return folder
    results = Results.of(folder)
    results.check_has_runs()
    return _STUDIES[results.kind](results)


def part_curves(curve: Curve) -> dict[str, Reals]:
    """The accuracy on each group, phase and set of test items, by a name fit for a legend."""
    parts = {}
    for name, values in curve.items():
        kind, _, part = name.partition(":")
        if part:
            parts[part if kind == "group" else f"{kind}: {part}"] = values
        elif name in (TEST, RATING):
            parts["r with ratings" if name == RATING else name] = values
    return parts


def phase_starts(curve: Curve) -> dict[str, int]:
    """The trials that were done when each phase began, if there are several."""
    if "phase" not in curve:
        return {}
    names, firsts = np.unique(curve["phase"], return_index=True)
    return dict(sorted(zip(names, firsts.tolist(), strict=True), key=lambda item: item[1]))
