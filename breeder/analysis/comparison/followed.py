"""The weights of the constraints that a comparison follows."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from breeder.evolution.genotypes import Members
from breeder.evolution.history import History
from breeder.experiment.loading import Experiment
from phonology.describing.evidence import Evidence
from phonology.errors import InputError
from phonology.trees.parser import parse

_CELLS_AT_ONCE = 5_000_000


class Followed:
    """Constraints by name. Each stands for every tree that has its effect on the training words.

    Marks that all the words get alike have no effect, so they are not counted.
    """

    def __init__(self, constraints: Mapping[str, str], experiment: Experiment) -> None:
        self.names = list(constraints)
        if taken := {"run", "trial"}.intersection(constraints):
            raise InputError(f"{min(taken)!r} names a column already. Follow it by another name.")
        self.evidence = Evidence(experiment.task.training_words, experiment.chart)
        self.effects = np.zeros((len(constraints), len(self.evidence.words)), np.int16)
        for row, text in zip(self.effects, constraints.values(), strict=True):
            tree = parse(text, experiment.chart)
            row[:] = _effects(np.array([tree.sign]), self.evidence.marks([tree.genome]))[0]
            if not row.any():
                raise InputError(f"{text} marks all the stimuli alike, so it cannot be followed.")

    def weights(self, history: History, snapshots: Members) -> dict[str, NDArray[np.float64]]:
        """Each constraint's weight in some of a history's snapshots."""
        entries = [history.entries(snapshot) for snapshot in snapshots]
        trees = np.unique(np.concatenate([numbers for numbers, _ in entries]))
        belongs = np.zeros((len(history.starts), len(self.names)), bool)
        for some in np.array_split(trees, 1 + len(trees) * self.effects.size // _CELLS_AT_ONCE):
            effects = _effects(history.trees.signs[some], history.marks(some, self.evidence.corpus))
            belongs[some] = (effects[:, None] == self.effects).all(axis=2)
        totals = np.array([amounts @ belongs[numbers] for numbers, amounts in entries])
        return dict(zip(self.names, history.quantum * totals.T, strict=True))


def _effects(signs: Members, marks: NDArray[np.int8]) -> NDArray[np.int16]:
    """For each tree, the harmony that it gives each word beyond the first."""
    harmony = signs.astype(np.int16)[:, None] * marks
    return harmony - harmony[:, :1]
