"""What all the runs in a folder share: the words, and how a grammar is judged on them."""

from bisect import bisect_left
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from breeder.experiment.stimuli import TEST, WINNER
from breeder.inspection.reading import Reading
from breeder.results.folder import Results
from phonology.errors import InputError
from phonology.tree import Tree

Reals = NDArray[np.float64]


class Study:
    """A folder of results, opened for inspection."""

    def __init__(self, results: Results) -> None:
        self.results, self.name = results, results.name
        self.evidence = results.evidence
        self._readings: dict[Tree, Reading] = {}

    @property
    def is_bred(self) -> bool:
        """Whether the grammars are populations, which change on errors alone."""
        return self.results.settings.learner == "breeder"

    @cached_property
    def sides(self) -> dict[str, NDArray[np.int64]]:
        """Where the losers and the winners are among the words."""
        task = self.results.experiment.task
        rows = [row for row in task.stimuli if row.phase != TEST]
        return {
            "losers": np.unique(task.numbers(row for row in rows if row.label != WINNER)),
            "winners": np.unique(task.numbers(row for row in rows if row.label == WINNER)),
        }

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

    def run_or_first(self, run: int | None) -> int:
        """The number of a run that is there."""
        return int(self.results.file(run, "_").parent.name)


Folder = Study | Results | str | Path


def opened(folder: Folder) -> Study:
    if isinstance(folder, Study):
        return folder
    results = folder if isinstance(folder, Results) else Results(folder)
    if results.manifest.get("kind") == "comparison":
        raise InputError(f"{results.folder} is a comparison. Name the folder of one condition.")
    return Study(results)
