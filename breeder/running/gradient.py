"""The MaxEnt learner of Pater and Staubs (2013), on the course that a breeder would take."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from breeder.evolution.genotypes import Genotypes, end_to_end
from breeder.evolution.history import History, Recorder
from breeder.experiment.course import Course
from breeder.experiment.loading import Experiment
from breeder.experiment.schedule import NOBODY, expected_trials
from breeder.experiment.task import Numbers, Reals
from breeder.maxent.learning import Learner
from breeder.maxent.likelihood import Likelihood, one_thread
from breeder.maxent.tableaux import Tableaux
from breeder.running.constraint_set import constraint_set
from phonology import genome as g

MOST_SNAPSHOTS = 100
_BLOCK_WEIGHTS = 2_000_000  # how many are held at a time


class GradientLearner:
    """Real weights on a fixed set of constraints, which follow the gradient of the likelihood."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.constraints = experiment, constraint_set(experiment)
        marks, frozen = self.constraints.marks, self.constraints.frozen
        self._marks = marks.astype(float)
        self._moving = sparse.csr_array(marks * ~frozen).astype(float)
        self._offsets = -self._marks[:, frozen] @ self.constraints.initial[frozen]
        self._steps = [self._steps_in(phase) for phase in experiment.task.phases]

    def _steps_in(self, phase: str) -> Reals:
        """The rate over the mean squared distance between two rivals, whichever of them wins.

        A rate then moves harmonies about as far with ten constraints as with ten thousand.
        Faithfulness has a distance of its own, or the mass of markedness would drown it.
        """
        task, genomes = self.experiment.task, self.constraints.genomes
        distances, count = np.zeros(len(genomes)), 0
        for winners, losers, _ in task.contests[phase]:
            marks = self._marks[np.unique(task.numbers(winners + losers))]
            distances += len(winners) * 2 * marks.var(axis=0, ddof=1) * ~self.constraints.frozen
            count += len(winners)
        family = np.array([genome.item(g.KIND) == g.FAITHFULNESS for genome in genomes], int)
        totals = np.bincount(family, distances / count)[family]
        return self.experiment.settings.maxent.rate / np.where(totals > 0, totals, 1)

    def take(self, course: Course) -> Iterator[Reals]:
        """Take a whole course, and yield the weights at the start and after each trial."""
        candidates, phases, _ = course.trials
        weights = self.constraints.initial
        course.assess(-self._marks @ weights)
        yield weights
        changes = np.flatnonzero(np.diff(phases)) + 1
        length = 1 + _BLOCK_WEIGHTS // max(self._marks.shape)
        edges = np.union1d(changes, np.arange(length, len(course), length))
        with one_thread():
            for block in np.split(np.arange(len(course)), edges):
                if self.experiment.settings.maxent.batch:
                    path = self._in_batch(weights, phases[block[0]], len(block))
                else:
                    path = self._online(weights, phases[block[0]], candidates[block])
                for weights, harmony in zip(path, -(path @ self._marks.T), strict=True):
                    course.until_error(course.trial + 1)
                    course.assess(harmony)
                    yield weights

    def _online(self, weights: Reals, phase: int, candidates: Numbers) -> Reals:
        """A step on each trial's own likelihood."""
        # `Learner` has one rate, but marks that are s times as large make a step s² as long.
        scales = np.sqrt(self._steps[phase])
        tableaux = Tableaux.from_choices(self._moving, _choices(candidates), offsets=self._offsets)
        tableaux.marks.data *= scales[tableaux.marks.indices]
        learner = Learner(rate=1, initial=weights / scales)
        path = learner.learn(tableaux, order=np.arange(len(tableaux)), every=1).weights[0, 1:]
        return path * scales

    def _in_batch(self, weights: Reals, phase: int, steps: int) -> Reals:
        """Steps on the likelihood of the trials that are to be expected.

        Pairs far outnumber words, so the gradient is taken with a constraint for each word, and
        the chain rule turns it into that of the real constraints.
        """
        experiment, settings = self.experiment, self.experiment.settings
        stage, words = experiment.stages[phase], sparse.eye_array(len(self._marks))
        trials, shares = expected_trials(experiment.task, stage, settings.choices, settings.noise)
        likelihood = Likelihood(Tableaux.from_choices(words, _choices(trials), counts=shares))
        moves = self._steps[phase][:, None] * self._moving.T.toarray()
        path = np.empty((steps, len(weights)))
        for step in range(steps):
            gradient = likelihood.at(self._marks @ weights).gradient
            path[step] = weights = np.maximum(weights + moves @ gradient, 0)
        return path


def _choices(candidates: Numbers) -> list[list[int]]:
    return [[word for word in row if word != NOBODY] for row in candidates.tolist()]


def descend(experiment: Experiment, course: Course) -> tuple[History, list[int]]:
    """Take a course. Returns the history, and how many constraints had weight at each point."""
    learner, budget = GradientLearner(experiment), experiment.settings.history
    trees = Genotypes()
    numbers = trees.add(*end_to_end(learner.constraints.genomes))
    # Weights change fastest at first, so that is where most of the snapshots are.
    snapshots = min(MOST_SNAPSHOTS, budget // (4 * len(numbers)))
    due = {0, len(course), *(np.linspace(0, 1, snapshots) ** 2 * len(course)).round().tolist()}
    due |= {*(np.flatnonzero(np.diff(course.trials.phase)) + 1).tolist()}
    recorder, sizes = Recorder(len(course), budget), []
    for weights in learner.take(course):
        sizes.append(int(np.count_nonzero(weights)))
        if course.trial in due:
            # A tree that was given twice is one entry, and a grammar is never without entries.
            totals = np.bincount(numbers, weights)
            weighty = np.flatnonzero(totals) if totals.any() else numbers[:1]
            recorder.keep(course.trial, trees, weighty, totals[weighty].astype(np.float32))
    return History(recorder.arrays(1.0), experiment.chart), sizes
