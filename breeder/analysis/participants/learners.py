"""Learners that sit a participant's session: left to themselves, or yoked to the responses."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from deap import base

from breeder.analysis.participants.likelihood import Paths, with_lapses
from breeder.analysis.participants.sessions import Session
from breeder.evolution.plugin import toolbox
from breeder.evolution.run import Run
from breeder.experiment.loading import Experiment
from breeder.experiment.schedule import NOBODY
from breeder.experiment.task import Numbers, Reals
from breeder.runs.gradient import GradientLearner

USUAL_LAPSE = 0.1  # steers the sampling of paths while the rate is still to be fitted


class Replayed(NamedTuple):
    chances: Reals  # by trial and candidate, averaged over runs that never saw the responses
    paths: Paths


def replay_session(experiment: Experiment, session: Session, lapse: float | None) -> Replayed:
    """`experiment` is the session's own."""
    is_maxent, runs = experiment.settings.learner == "maxent", experiment.settings.runs
    if is_maxent and all(len(trial.shown) > 1 for trial in session.trials):
        runs = 1  # it makes no losers, so nothing is left to chance
    harmonies: Callable[[int], Iterator[Reals]]
    if is_maxent:
        harmonies = partial(_descending, GradientLearner(experiment))
    else:
        harmonies = partial(_breeding, toolbox(experiment))
    seeds = [experiment.seed_of(run + 1) for run in range(runs)]
    shown = _shown(experiment, session)
    log_chances = np.array([_sit(session, shown, harmonies(seed)) for seed in seeds])
    answered = [at for at, trial in enumerate(session.trials) if trial.response != NOBODY]
    # The gradient does not depend on the learner's own answers, so its free runs are its paths.
    if is_maxent or not answered:
        given = log_chances[:, answered, [session.trials[at].response for at in answered]]
        paths = Paths(given, np.full(runs, -np.log(runs)), (shown[answered] != NOBODY).sum(axis=1))
    else:
        paths = _yoked(experiment, session, seeds, USUAL_LAPSE if lapse is None else lapse)
    return Replayed(np.exp(log_chances).mean(axis=0), paths)


def _descending(learner: GradientLearner, seed: int) -> Iterator[Reals]:
    sequence = learner.experiment.sequence(seed)
    return (sequence.harmony for _ in learner.take(sequence))


def _breeding(box: base.Toolbox, seed: int) -> Iterator[Reals]:
    run = Run(box, seed)
    while True:
        yield run.sequence.harmony
        run.step()
        run.warn_if_outgrown()


def _sit(session: Session, shown: Numbers, harmonies: Iterator[Reals]) -> Reals:
    """ln P of each candidate on each trial. `harmonies` changes after each trial that teaches."""
    levels, harmony = np.empty(shown.shape), next(harmonies)
    for at, trial in enumerate(session.trials):
        levels[at] = harmony[shown[at]]
        harmony = next(harmonies) if trial.teaches else harmony
    return _log_chances(levels, shown)


def _log_chances(levels: Reals, shown: Numbers) -> Reals:
    levels = np.where(shown == NOBODY, -np.inf, levels)
    return levels - np.logaddexp.reduce(levels, axis=-1, keepdims=True)


def _shown(experiment: Experiment, session: Session) -> Numbers:
    """The numbers of each trial's words, padded with NOBODY."""
    shown = np.full((len(session.trials), max(len(t.shown) for t in session.trials)), NOBODY)
    for row, trial in zip(shown, session.trials, strict=True):
        row[: len(trial.shown)] = [experiment.task.number[word] for word in trial.shown]
    return shown


def _yoked(experiment: Experiment, session: Session, seeds: list[int], lapse: float) -> Paths:
    """Paths from a particle filter, whose breeders answer as the participant did.

    A breeder learns from its own errors, so one that gave these responses made these errors.
    When a few runs hold most of the weight, the unlikely ones give way to copies of the likely.
    """
    box, rng = toolbox(experiment), np.random.default_rng(experiment.seed_of(0))
    runs, count = [Run(box, seed) for seed in seeds], len(seeds)
    given = np.array([trial.response for trial in session.trials])
    teaches = np.array([trial.teaches for trial in session.trials])
    for run in runs:
        run.sequence.dictated[:] = given[teaches]
    answered = np.flatnonzero(given != NOBODY)
    shown, responses = _shown(experiment, session)[answered], given[answered]
    options = (shown != NOBODY).sum(axis=1)
    # Grammars stand still between the trials that may be errors, unless they decay.
    turns = np.flatnonzero(teaches & ((given != 0) | runs[0].decays_every_trial))
    stretches = np.split(np.arange(len(answered)), np.searchsorted(answered, turns, "right"))
    log_chances, weights = np.zeros((count, len(answered))), np.full(count, -np.log(count))
    explained, support = np.zeros(count), float(count)
    for stretch, taught in itertools.zip_longest(stretches, np.cumsum(teaches)[turns].tolist()):
        levels = np.array([run.sequence.harmony[shown[stretch]] for run in runs])
        chances = _log_chances(levels, shown[stretch])
        log_chances[:, stretch] = chances[:, np.arange(len(stretch)), responses[stretch]]
        explained += with_lapses(log_chances[:, stretch], options[stretch], lapse).sum(axis=1)
        total = np.logaddexp.reduce(weights + explained)
        shares = np.exp(weights + explained - total)
        support = min(support, effective := 1 / (shares @ shares))
        if taught is None:
            break
        if effective < count / 2:
            models = _resampled(shares, rng)
            for at in np.flatnonzero(models != np.arange(count)):
                runs[at].imitate(runs[models[at]])
            log_chances, explained = log_chances[models], explained[models]
            # Weights leave out what the responses explained, so that any lapse rate can be tried.
            weights = total - np.log(count) - explained
        for run in runs:
            run.step(taught - run.trial)
    return Paths(log_chances, weights, options, support)


def _resampled(shares: Reals, rng: np.random.Generator) -> Numbers:
    """Systematic resampling. A run that survives keeps its own place."""
    count = len(shares)
    drawn = np.searchsorted(np.cumsum(shares)[:-1], (rng.random() + np.arange(count)) / count)
    copies, models = np.bincount(drawn, minlength=count), np.arange(count)
    models[copies == 0] = np.repeat(models, np.maximum(copies - 1, 0))
    return models
