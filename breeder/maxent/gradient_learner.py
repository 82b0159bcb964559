"""The MaxEnt learner of Pater and Staubs (2013), on the trials that a breeder would meet."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from breeder.evolution.genotypes import Genotypes, end_to_end
from breeder.evolution.history import History, Recorder
from breeder.experiment.loading import Experiment
from breeder.experiment.schedule import NOBODY, Trials, expected_trials
from breeder.experiment.stimuli import Stimulus
from breeder.experiment.task import Numbers, Reals
from breeder.experiment.trial_sequence import TrialSequence
from breeder.learner import Outcome
from breeder.maxent.likelihood import Likelihood, one_thread
from breeder.maxent.tableaux import Tableaux
from phonology.grammar import Grammar
from phonology.matching.marking import count
from phonology.trees import genome as g
from phonology.trees.tree import Tree

MOST_SNAPSHOTS = 100
SIMPLICITY = 8.0  # how many times as fast a tree learns as one that is a size larger
_WIDEST_BINARY = 0.5  # the spread of a constraint that gives half the words one mark
# Weights are kept to this many binary places. Finer differences are rounding, which varies with the
# processor, and would decide whether a weight is 0 and which of two equals is heavier.
_GRAIN = 2.0**-40
_BLOCK_WEIGHTS = 2_000_000  # how many are held at a time


class ConstraintSet(NamedTuple):
    """Constraints with their marks on an experiment's words. A reward's marks are negative."""

    genomes: list[g.Genome]
    marks: NDArray[np.int8]  # by word and constraint
    initial: Reals
    frozen: NDArray[np.bool_]
    slack: Numbers  # how far below `maxent.size` a tree is; 0 for one that was named


def signed_marks(genomes: list[g.Genome], marks: NDArray[np.int8]) -> NDArray[np.int8]:
    """Marks by constraint and word, laid out as in `ConstraintSet`."""
    signs = np.array([-g.sign_of(genome) for genome in genomes], np.int8)
    return np.ascontiguousarray(marks.T * signs)


class GradientLearner:
    """Real weights on a fixed set of constraints, which follow the gradient of the likelihood."""

    def __init__(self, experiment: Experiment, constraints: ConstraintSet) -> None:
        self.experiment, self.constraints = experiment, constraints
        # Scoring every word after every trial is most of the work, and single precision halves it.
        # Only the batch learner's weights depend on those scores.
        precision = np.float64 if experiment.settings.maxent.batch else np.float32
        self._marks: Reals = self.constraints.marks.astype(precision)  # on the present words
        if "steps" not in experiment.prepared:
            experiment.prepared["steps"] = list(map(self._steps_in, experiment.task.phases))
        self._steps = experiment.prepared["steps"]

    def _spread(self, stimuli: list[Stimulus]) -> Reals:
        """The mean squared difference between a constraint's marks on two of some words."""
        marks = self.constraints.marks[np.unique(self.experiment.task.numbers(stimuli))]
        # Unlike `var`, these sums make no copy of the marks in floating point.
        squares = np.einsum("wc,wc->c", marks, marks, dtype=np.int64)
        scatter = squares - marks.sum(axis=0, dtype=np.int64) ** 2 / len(marks)
        return 2 * scatter / max(len(marks) - 1, 1)

    def _steps_in(self, phase: str) -> Reals:
        """Each constraint's step size, such that a wrong answer moves harmonies by about the rate.

        Faithfulness is scaled apart, or the mass of markedness would drown it.
        """
        settings, constraints = self.experiment.settings.maxent, self.constraints
        contests = self.experiment.task.contests[phase]
        shares = np.where(constraints.frozen, 0.0, 1.0)
        spreads = np.zeros(len(shares))
        for winners, losers, _ in contests:
            spreads += len(winners) * self._spread(winners + losers)
        spreads /= sum(len(contest.winners) for contest in contests)
        if settings.steps == "scaled":
            # Shrink the steps of trees whose marks vary widely, such as the many that count length.
            # The lesser spread spares one that only tells every winner from its own loser.
            overall = self._spread([row for c in contests for row in c.winners + c.losers])
            shares /= np.maximum(np.minimum(spreads, overall) / _WIDEST_BINARY, 1) ** 2
            shares *= SIMPLICITY**constraints.slack
        family = np.array([g.is_faithfulness(tree) for tree in constraints.genomes], int)
        totals = np.bincount(family, shares * spreads)[family]
        return settings.rate * shares / np.where(totals > 0, totals, 1)

    def learn(self, seed: int) -> Outcome:
        sequence, budget = self.experiment.sequence(seed), self.experiment.settings.history
        trees, length = Genotypes(), len(sequence)
        numbers = trees.add(*end_to_end(self.constraints.genomes))
        # Weights change fastest at first, so that is where most of the snapshots are.
        snapshots = min(MOST_SNAPSHOTS, budget // (4 * len(numbers)))
        due = {0, length, *(np.linspace(0, 1, snapshots) ** 2 * length).round().tolist()}
        due |= {*(np.flatnonzero(np.diff(sequence.trials.phase)) + 1).tolist()}
        recorder, sizes = Recorder(length, budget), []
        for weights in self.take(sequence):
            sizes.append(int(np.count_nonzero(weights)))
            if sequence.trial in due:
                # A tree that was given twice is one entry, and a grammar is never without entries.
                totals = np.bincount(numbers, weights)
                weighty = np.flatnonzero(totals) if totals.any() else numbers[:1]
                recorder.keep(sequence.trial, trees, weighty, totals[weighty].astype(np.float32))
        history = History(recorder.arrays(1.0), self.experiment.chart)
        return Outcome(history, sequence.curve() | {"population": sequence.by_trial(sizes)})

    def take(self, sequence: TrialSequence) -> Iterator[Reals]:
        """Take all the trials, and yield the weights at the start and after each trial."""
        phases, weights = sequence.trials.phase, self.constraints.initial
        length, rates = 1 + _BLOCK_WEIGHTS // max(self._marks.shape), self._rates(sequence.trials)
        with one_thread():
            self._assess(sequence, weights, self._harmonies(weights))
            yield weights
            for trials in np.split(np.arange(len(sequence)), np.flatnonzero(np.diff(phases)) + 1):
                phase = phases[trials[0]]
                gradient = self._gradient_in(phase)
                while (first := sequence.trial) <= trials[-1]:
                    end = int(min(first + length, trials[-1] + 1, sequence.next_search))
                    path = np.empty((end - first, len(weights)))
                    for trial, row in enumerate(path, first):
                        slope = gradient(weights, sequence.trials.candidates[trial])
                        step = rates[trial] * self._steps[phase] * slope
                        weights = np.maximum(weights + np.rint(step / _GRAIN) * _GRAIN, 0, out=row)
                    for row, harmony in zip(path, self._harmonies(path), strict=True):
                        sequence.until_error(sequence.trial + 1)
                        self._assess(sequence, row, harmony)
                        yield row

    def _rates(self, trials: Trials) -> Reals:
        """Each trial's share of the full step, which shrinks as its words both win and lose.

        With a constant step the weights would chase the latest of two variants for ever.
        """
        rates = np.ones(len(trials.phase))
        if self.experiment.settings.maxent.batch:
            return rates
        for phase in np.unique(trials.phase):
            lost, contradictions = set(), Counter[int]()
            for trial in np.flatnonzero(trials.phase == phase):
                winner, *losers = shown = trials.candidates[trial].tolist()
                rates[trial] = 1 / (1 + sum(contradictions[word] for word in shown))
                if winner in lost:
                    contradictions[winner] += 1
                lost.update(losers)
        return rates

    def _assess(self, sequence: TrialSequence, weights: Reals, harmony: Reals) -> None:
        if sequence.trial == sequence.next_search:
            genomes, chart = self.constraints.genomes, self.experiment.chart
            weighty = np.flatnonzero(weights)
            trees = [Tree.from_genome(genomes[at], chart) for at in weighty]
            sequence.search(Grammar(trees, weights[weighty]))
            marks = signed_marks(genomes, count(genomes, sequence.corpus))
            self._marks = marks.astype(self._marks.dtype)
            harmony = self._harmonies(weights)
        sequence.assess(harmony)

    def _harmonies(self, weights: Reals) -> Reals:
        return -(weights.astype(self._marks.dtype) @ self._marks.T).astype(float)

    def _gradient_in(self, phase: int) -> Callable[[Reals, Numbers], Reals]:
        """The gradient of the log-likelihood, given the weights and a trial's candidates."""
        experiment, settings = self.experiment, self.experiment.settings
        if not settings.maxent.batch:
            return self._of_trial
        stage, words = experiment.stages[phase], sparse.eye_array(len(self._marks))
        trials, shares = expected_trials(experiment.task, stage, settings.choices, settings.noise)
        choices = [row[row != NOBODY] for row in trials]
        by_word = Likelihood(Tableaux.from_choices(words, choices, counts=shares))
        return partial(self._of_all, by_word)

    def _of_trial(self, weights: Reals, shown: Numbers) -> Reals:
        """The marks that the learner expects, less the winner's."""
        marks = self._marks[shown[shown != NOBODY]].astype(float)
        return softmax(-(marks @ weights)) @ (marks - marks[0])

    def _of_all(self, by_word: Likelihood, weights: Reals, shown: Numbers) -> Reals:
        """Pairs far outnumber words, so `by_word` has a constraint for each word.

        The chain rule turns its gradient into that of the real constraints.
        """
        gradient = by_word.at(-self._harmonies(weights)).gradient
        return gradient @ self._marks
