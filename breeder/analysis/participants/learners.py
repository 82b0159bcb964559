"""Learners that sit a participant's session: left to themselves, or yoked to the responses."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.special import log_softmax

from breeder.analysis.participants.likelihood import best_insight, log_likelihoods, with_lapses
from breeder.analysis.participants.sessions import Session
from breeder.evolution.plugin import Toolbox, toolbox
from breeder.evolution.run import Run
from breeder.experiment.loading import Experiment
from breeder.experiment.schedule import NOBODY
from breeder.experiment.task import Numbers, Reals
from breeder.runs.constraint_set import gradient_learner

USUAL_LAPSE = 0.1  # steers the sampling of paths while the rate is still to be fitted


class Replayer:
    """A learner in one session. `experiment` is the session's own, and runs are given by number."""

    def __init__(self, experiment: Experiment, session: Session, lapses: Reals) -> None:
        self.experiment, self.lapses, trials = experiment, lapses, session.trials
        self.is_maxent = experiment.settings.learner == "maxent"
        # MaxEnt is deterministic, unless it has to make losers.
        self.is_exact = self.is_maxent and all(len(trial.shown) > 1 for trial in trials)
        self.shown = np.full((len(trials), max(len(trial.shown) for trial in trials)), NOBODY)
        for row, trial in zip(self.shown, trials, strict=True):
            row[: len(trial.shown)] = [experiment.task.number[word] for word in trial.shown]
        self.responses = np.array([trial.response for trial in trials])
        self.teaches = np.array([trial.teaches for trial in trials])
        self.answered = np.flatnonzero(self.responses != NOBODY)
        self.options = (self.shown[self.answered] != NOBODY).sum(axis=1)

    def predictions(self, numbers: Sequence[int]) -> tuple[Reals, Reals]:
        """The chance of each candidate on each trial, in runs that never saw the responses.

        With it comes `Estimates.missed`, from the share of those runs that still only guess.
        """
        chances, guessing = np.zeros(self.shown.shape), 0
        for number in numbers:
            log_chances, harmony = self._free_run(number)
            chances += np.exp(log_chances)
            if not self.is_maxent and np.ptp(harmony[self.shown[self.shown != NOBODY]]) == 0:
                guessing += 1
        insight = best_insight(self.responses[self.answered] == 0, self.options, self.lapses)
        with np.errstate(divide="ignore"):
            return chances / len(numbers), insight + np.log(guessing / len(numbers))

    def estimate(self, numbers: Sequence[int]) -> Reals:
        """ln of an unbiased estimate of the responses' likelihood, for each lapse rate."""
        weights = np.full(len(numbers), -np.log(len(numbers)))
        if not len(self.answered):
            return np.zeros(len(self.lapses))
        # The gradient does not depend on the learner's own answers, so its free runs are its paths.
        if self.is_maxent:
            given = self.answered, self.responses[self.answered]
            paths = np.array([self._free_run(number)[0][given] for number in numbers])
        else:
            paths, weights = self._particle_filter(numbers, weights)
        return log_likelihoods(paths, weights, self.options, self.lapses)

    @cached_property
    def _toolbox(self) -> Toolbox:
        return toolbox(self.experiment)

    def _harmonies(self, seed: int) -> Iterator[Reals]:
        """At the start, and after each trial that teaches."""
        if self.is_maxent:
            sequence = self.experiment.sequence(seed)
            yield from (sequence.harmony for _ in gradient_learner(self.experiment).take(sequence))
            return
        run = Run(self._toolbox, seed)
        while True:
            yield run.sequence.harmony
            run.step()
            run.warn_if_outgrown()

    def _free_run(self, number: int) -> tuple[Reals, Reals]:
        """ln P of each candidate on each trial, and the harmonies at the end."""
        harmonies = self._harmonies(self.experiment.seed_of(number))
        levels, harmony = np.empty(self.shown.shape), next(harmonies)
        for at, teaches in enumerate(self.teaches):
            levels[at] = harmony[self.shown[at]]
            harmony = next(harmonies) if teaches else harmony
        return _log_chances(levels, self.shown), harmony

    def _particle_filter(self, numbers: Sequence[int], weights: Reals) -> tuple[Reals, Reals]:
        """The paths and log weights of breeders that answer as the participant did.

        A breeder learns from its own errors, so one that gave these responses made these errors.
        When a few runs hold most of the weight, the unlikely ones give way to copies of the likely.
        """
        seeds, count = [self.experiment.seed_of(number) for number in numbers], len(numbers)
        runs, rng = [Run(self._toolbox, seed) for seed in seeds], np.random.default_rng(seeds)
        for run in runs:
            run.sequence.dictated[:] = self.responses[self.teaches]
        lapse = self.lapses[0] if len(self.lapses) == 1 else USUAL_LAPSE
        shown, responses = self.shown[self.answered], self.responses[self.answered]
        # A grammar changes only at a trial that may be an error, unless it decays.
        turns = np.flatnonzero(self.teaches & ((self.responses != 0) | runs[0].decays_every_trial))
        stretches = np.split(np.arange(len(shown)), np.searchsorted(self.answered, turns, "right"))
        paths, explained = np.zeros((count, len(shown))), np.zeros(count)
        lessons = np.cumsum(self.teaches)[turns].tolist()
        for stretch, taught in itertools.zip_longest(stretches, lessons):
            levels = np.array([run.sequence.harmony[shown[stretch]] for run in runs])
            chances = _log_chances(levels, shown[stretch])
            paths[:, stretch] = chances[:, np.arange(len(stretch)), responses[stretch]]
            if taught is None:
                break
            explained += with_lapses(paths[:, stretch], self.options[stretch], lapse).sum(axis=1)
            total = np.logaddexp.reduce(weights + explained)
            shares = np.exp(weights + explained - total)
            if 1 / (shares @ shares) < count / 2:
                models = _resampled(shares, rng)
                for at in np.flatnonzero(models != np.arange(count)):
                    runs[at].imitate(runs[models[at]])
                paths, explained = paths[models], explained[models]
                # Weights leave out what the responses explained, so any lapse rate can be tried.
                weights = total - np.log(count) - explained
            for run in runs:
                run.step(taught - run.trial)
        return paths, weights


def _log_chances(levels: Reals, shown: Numbers) -> Reals:
    levels = np.where(shown == NOBODY, -np.inf, levels)
    return log_softmax(levels, axis=-1) if levels.size else levels


def _resampled(shares: Reals, rng: np.random.Generator) -> Numbers:
    """Systematic resampling. A run that survives keeps its own place."""
    count = len(shares)
    drawn = np.searchsorted(np.cumsum(shares)[:-1], (rng.random() + np.arange(count)) / count)
    copies, models = np.bincount(drawn, minlength=count), np.arange(count)
    models[copies == 0] = np.repeat(models, np.maximum(copies - 1, 0))
    return models
