"""What all the runs in a folder share: the words, and how a grammar is judged on them."""

from bisect import bisect_left
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np

from breeder.analysis.inspection.forms import Forms
from breeder.analysis.inspection.lexicons import Counts, examples, read_counts
from breeder.analysis.inspection.reading import Reading
from breeder.experiment.task import Numbers, Reals
from breeder.experiment.trial_sequence import Curve
from breeder.runs import layout
from breeder.runs.results import Results, reading
from phonology.describing.evidence import Evidence
from phonology.trees.tree import Tree

_OF_TRIALS = ["winner", "loser", "probability", "error"]


class Study:
    """A folder of results, opened for inspection."""

    def __init__(self, results: Results) -> None:
        self.results, self.name = results, results.name
        self.is_lexicon = results.kind == layout.LEXICON_KIND
        self.unit = "generation" if self.is_lexicon else "trial"
        self._readings: dict[Tree, Reading] = {}

    @cached_property
    def _words(self) -> tuple[Evidence, bool]:
        return examples(self.results) if self.is_lexicon else (self.results.evidence, True)

    @property
    def evidence(self) -> Evidence:
        """The training words, or some of a large lexicon's."""
        return self._words[0]

    @cached_property
    def forms(self) -> Forms:
        return Forms(self.evidence)

    @property
    def is_bred(self) -> bool:
        """Whether the grammars are populations, which change on errors alone."""
        return not self.is_lexicon and self.results.settings.learner == "breeder"

    @cached_property
    def sides(self) -> dict[str, Numbers]:
        """Where the losers and the winners are among the words. A lexicon has only words.

        Phases are kept apart, since the winners of one may be the losers of the next.
        """
        if self.is_lexicon:
            evidence, is_whole = self._words
            return {"words": np.arange(len(evidence.words))} if is_whole else {}
        task = self.results.experiment.task
        sides = {}
        for phase in task.phases:
            contests, where = task.contests[phase], f" in {phase}" * (len(task.phases) > 1)
            sides[f"losers{where}"] = task.numbers(row for c in contests for row in c.losers)
            sides[f"winners{where}"] = task.numbers(row for c in contests for row in c.winners)
        return {name: np.unique(places) for name, places in sides.items()}

    def reading(self, tree: Tree) -> Reading:
        if tree not in self._readings:
            self._readings[tree] = Reading(tree, self.evidence, self.sides)
        return self._readings[tree]

    def accuracy(self, harmony: Reals, trial: int) -> float:
        """The mean chance of a right answer in a trial's phase, given the words' harmonies."""
        experiment = self.results.experiment
        everywhere = np.zeros(len(experiment.task.words))  # test items come last, and do not count
        everywhere[: len(harmony)] = harmony
        return float(experiment.measures(everywhere)[bisect_left(self._phase_ends, trial)])

    @cached_property
    def _phase_ends(self) -> list[int]:
        return list(accumulate(stage.trials for stage in self.results.experiment.stages[:-1]))

    def curve(self, run: int) -> Curve:
        """A run's curve, if no column or trial has been cut from it."""
        curve = self.results.curve(run)
        with reading(self.results.file(run, layout.CURVE)):
            needed = ["trial", "accuracy"] + _OF_TRIALS * (not self.is_lexicon)
            if lacking := [name for name in needed if name not in curve]:
                raise ValueError(f"it has no column {lacking[0]}")
            if not self.is_lexicon and len(curve["trial"]) != curve["trial"][-1]:
                raise ValueError("some trials are missing")
        return curve

    def counts(self, run: int) -> dict[str, Counts]:
        """For a lexicon, by the notation of each constraint that the run ended with."""
        return read_counts(self.results, run) if self.is_lexicon else {}

    def run_or_first(self, run: int | None) -> int:
        """The number of a run that is there."""
        return int(self.results.file(run, layout.RESULT).parent.name)


Folder = Study | Results | str | Path


def opened(folder: Folder) -> Study:
    if isinstance(folder, Study):
        return folder
    results = Results.of(folder)
    results.check_has_runs()
    return Study(results)
