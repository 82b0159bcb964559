"""The course of a gradual learner, and how well it fits along the way."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from breeder.maxent.likelihood import harmonies, log_probabilities, one_thread
from breeder.maxent.tableaux import Columns, Floats, Indices, Tableaux
from phonology.tables import DataFrame, as_frame

# More outputs than this would make a table too wide to open and a figure too full to read.
MAX_TRACED = 50
_BLOCK_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A learner's weights and errors over time, in each of its runs.

    Parameters
    ----------
    tableaux
        The data that were learned.
    steps
        The steps after which the grammar was recorded.
    weights
        `weights[run, i]` is a run's grammar after `steps[i]` steps.
    errors
        `errors[run, i]` counts the errors up to then: those made if outputs were sampled, or else
        those expected.
    """

    tableaux: Tableaux
    steps: Indices
    weights: Floats
    errors: Floats

    @property
    def mean_weights(self) -> Floats:
        """Recorded steps by constraints, averaged over runs."""
        return self.weights.mean(axis=0)

    @property
    def final(self) -> Floats:
        """The last weights, averaged over runs."""
        return self.weights[:, -1].mean(axis=0)

    @cached_property
    def traced(self) -> Indices:
        """The observed outputs that tables and figures follow: all, or the 50 most frequent."""
        counts = self.tableaux.counts
        frequent = np.argsort(-counts, kind="stable")[:MAX_TRACED]
        return np.sort(frequent[counts[frequent] > 0])

    @property
    def probabilities(self) -> Floats:
        """Recorded steps by traced outputs, averaged over runs."""
        return self._scores[2].mean(axis=0)

    @property
    def log_likelihood(self) -> Floats:
        """Runs by recorded steps."""
        return self._scores[0]

    @property
    def accuracy(self) -> Floats:
        """The mean probability of the observations: runs by recorded steps."""
        return self._scores[1]

    def columns(self) -> Columns:
        columns: Columns = {
            "step": self.steps,
            "errors": self.errors.mean(axis=0),
            "log_likelihood": self.log_likelihood.mean(axis=0),
            "accuracy": self.accuracy.mean(axis=0),
        }
        for name, weights in zip(self.tableaux.constraints, self.mean_weights.T, strict=True):
            columns[f"w({name})"] = weights
        for output, curve in zip(self.traced, self.probabilities.T, strict=True):
            name = f"P({self.tableaux.describe(output)})"
            tableau = self.tableaux.outputs_by_tableau.owner[output] + 1
            columns[f"{name} in tableau {tableau}" if name in columns else name] = curve
        return columns

    def to_frame(self) -> DataFrame:
        """A row for each recorded step, averaged over runs."""
        return as_frame(self.columns()).set_index("step")

    @cached_property
    @one_thread()
    def _scores(self) -> tuple[Floats, Floats, Floats]:
        tableaux, counts = self.tableaux, self.tableaux.counts
        grammars = self.weights.reshape(-1, self.weights.shape[-1])
        block = 1 + _BLOCK_CELLS // tableaux.marks.shape[0]
        observed, scores = np.flatnonzero(counts), []
        for first in range(0, len(grammars), block):
            logs = log_probabilities(tableaux, harmonies(tableaux, grammars[first:][:block].T))
            likelihood = counts[observed] @ logs[observed]
            accuracy = counts[observed] @ np.exp(logs[observed]) / counts.sum()
            scores.append(np.vstack([likelihood, accuracy, np.exp(logs[self.traced])]).T)
        table = np.concatenate(scores).reshape(*self.errors.shape, -1)
        return table[..., 0], table[..., 1], table[..., 2:]
