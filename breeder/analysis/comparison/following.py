"""The weights of named macro-constraints through a run's saved history."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from breeder.evolution.genotypes import Members
from breeder.evolution.history import History
from breeder.experiment.loading import Experiment
from phonology.describing.evidence import Evidence
from phonology.errors import InputError
from phonology.trees import genome as g
from phonology.trees.parser import parse

_CELLS_AT_ONCE = 5_000_000


class Followed:
    """Constraints by name. Each stands for every tree that has its effect on the training words.

    Marks that all the words get alike have no effect, so they are not counted.
    """

    def __init__(self, constraints: Mapping[str, str], experiment: Experiment) -> None:
        self.names = list(constraints)
        self.evidence = Evidence(experiment.task.training_words, experiment.chart)
        genomes = [parse(text, experiment.chart).genome for text in constraints.values()]
        self.effects = self._effects(genomes)
        for text, effect in zip(constraints.values(), self.effects, strict=True):
            if not effect.any():
                raise InputError(f"{text} marks all the stimuli alike, so it cannot be followed.")

    def weights(self, history: History, snapshots: Members) -> dict[str, NDArray[np.float64]]:
        """Each constraint's weight in some of a history's snapshots."""
        entries = [history.entries(snapshot) for snapshot in snapshots]
        trees = np.unique(np.concatenate([numbers for numbers, _ in entries]))
        belongs = np.zeros((len(history.starts), len(self.names)), bool)
        for some in np.array_split(trees, 1 + len(trees) * self.effects.size // _CELLS_AT_ONCE):
            effects = self._effects([history.genome(number) for number in some])
            belongs[some] = (effects[:, None] == self.effects).all(axis=2)
        totals = np.array([amounts @ belongs[numbers] for numbers, amounts in entries])
        return dict(zip(self.names, history.quantum * totals.T, strict=True))

    def _effects(self, genomes: list[g.Genome]) -> NDArray[np.int16]:
        signs = np.array([g.sign_of(genome) for genome in genomes], np.int16)
        harmony = signs[:, None] * self.evidence.marks(genomes)
        return harmony - harmony[:, :1]
