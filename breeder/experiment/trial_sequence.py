"""A learner's way through its trials: the forced choices, and the record of how it did."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from breeder.experiment.measures import Measures
from breeder.experiment.schedule import NOBODY, Trials, joined
from breeder.experiment.stimuli import TEST
from breeder.experiment.task import Numbers, Reals, Task
from phonology.grammar import Grammar
from phonology.jit import kernel
from phonology.matching.corpus import lay_out

Curve = dict[str, NDArray[Any]]


class TrialSequence:
    """Any learner can be given one: it need only say what the harmony of each word is.

    Where Gen supplies the rivals, it must also give its grammar to `search` whenever that is due,
    and then score the new `corpus`.
    """

    def __init__(self, task: Task, measures: Measures, trials: Trials) -> None:
        self.task, self.measures, self.trials = task, measures, trials
        self.trial = 0  # how many are done
        self.chosen = np.zeros(len(trials.draws), np.int64)  # a column of the candidates
        self.dictated = np.full(len(trials.draws), NOBODY)  # choices that are not the learner's own
        self.probabilities = np.zeros(trials.candidates.shape)
        self.harmony = np.zeros(len(task.words))
        self.assessed_at: list[int] = []
        self.assessments: list[Reals] = []
        self.words, self.corpus = task.words, task.corpus
        self.produced = np.zeros(len(task.words))  # the probability of each observed output
        self.searches: dict[int, list[str]] = {}  # the words' texts after each, by trial

    def __len__(self) -> int:
        return len(self.chosen)

    def extend(self, more: Trials) -> None:
        """Add trials at the end."""
        self.trials = joined([self.trials, more])
        growth = np.subtract(self.trials.candidates.shape, self.probabilities.shape)
        self.probabilities = np.pad(self.probabilities, [(0, growth[0]), (0, growth[1])])
        self.chosen = np.pad(self.chosen, (0, growth[0]))
        self.dictated = np.pad(self.dictated, (0, growth[0]), constant_values=NOBODY)

    @property
    def next_search(self) -> float:
        """The trial after which one is due: at the start, at intervals and at the end."""
        if not self.task.producers:
            return np.inf
        last, interval = max(self.searches, default=-1), self.task.made.interval
        due = (last // interval + 1) * interval
        return due if last >= len(self) else min(due, len(self))

    def search(self, grammar: Grammar) -> None:
        """Find what a grammar would say for each input, and take its best mistakes as rivals."""
        words, self.produced = self.task.words, np.zeros(len(self.words))
        for phase, producer in self.task.producers.items():
            found = producer.outputs(grammar, is_exact=self.trial == len(self))
            for number, probability in producer.probabilities(found, words).items():
                self.produced[number] = probability
            words = words if phase == TEST else producer.refilled(found, words)
        self.words, self.corpus = words, lay_out(words, self.task.chart)
        self.searches[self.trial] = [word.text for word in words]

    def imitate(self, model: "TrialSequence") -> None:
        """Copy another sequence's choices so far, and its present rivals."""
        self.trial = done = model.trial
        self.chosen[:done] = model.chosen[:done]
        self.trials.candidates[:done] = model.trials.candidates[:done]
        self.words, self.corpus, self.produced = model.words, model.corpus, model.produced
        self.searches = dict(model.searches)

    def assess(self, harmony: Reals) -> None:
        """Take the learner's grammar to be this from now on."""
        self.harmony = harmony
        self.assessed_at.append(self.trial)
        self.assessments.append(self.measures(harmony, self.produced))

    def until_error(self, stop: int) -> bool:
        """Present trials, up to trial `stop`. Returns true as soon as the learner errs."""
        start, (candidates, _, draws) = self.trial, self.trials
        self.trial = _choose(
            self.harmony,
            candidates,
            draws,
            self.dictated,
            start,
            stop,
            self.probabilities,
            self.chosen,
        )
        return self.trial > start and self.chosen[self.trial - 1] != 0

    def latest_error(self) -> tuple[int, int]:
        """The winner of the trial that was just lost, and the word that was chosen over it."""
        shown = self.trials.candidates[self.trial - 1]
        return shown.item(0), shown.item(self.chosen[self.trial - 1])

    def errors(self) -> Numbers:
        """The winner and the word that was chosen over it, for every error so far."""
        trials = np.flatnonzero(self.chosen[: self.trial])
        candidates = self.trials.candidates
        return np.stack([candidates[trials, 0], candidates[trials, self.chosen[trials]]], axis=1)

    @property
    def phase(self) -> int:
        """The number of the phase that the last trial belongs to."""
        return int(self.trials.phase[max(self.trial - 1, 0)])

    @property
    def accuracy(self) -> float:
        """The mean chance of a right answer on the present phase's stimuli."""
        return float(self.assessments[-1][self.phase])

    def by_trial(self, values: Any) -> NDArray[Any]:
        """One value for each assessment, as the value that held after each trial."""
        trials = np.arange(1, self.trial + 1)
        return np.asarray(values)[np.searchsorted(self.assessed_at, trials, "right") - 1]

    def curve(self) -> Curve:
        """Columns with a row a trial. `probability` is that of the right answer, beforehand."""
        done = np.arange(self.trial)
        candidates = self.trials.candidates
        phase, chosen = self.trials.phase[done], self.chosen[done]
        searches = self.searches or {0: [word.text for word in self.words]}
        # An input may have no other output, and then its loser is NOBODY, the last of these.
        words = np.array([[*texts, ""] for texts in searches.values()], object)
        latest = np.searchsorted(list(searches), done, "right") - 1
        values = self.by_trial(self.assessments)
        measures = dict(zip(self.measures.names, values.T, strict=True))
        if not (several := len(self.task.phases) > 1):
            del measures[self.measures.names[0]]  # which is the accuracy again
        return {
            "trial": done + 1,
            **({"phase": np.array(self.task.phases, object)[phase]} if several else {}),
            "winner": words[latest, candidates[done, 0]],
            "loser": words[latest, candidates[done, np.maximum(chosen, 1)]],
            "probability": self.probabilities[done, 0],
            "error": (chosen > 0).astype(np.int64),
            "accuracy": values[done, phase],
            **measures,
        }


@kernel
def _choose(
    harmony: Reals,
    candidates: Numbers,
    draws: Reals,
    dictated: Numbers,
    start: int,
    stop: int,
    probabilities: Reals,
    chosen: Numbers,
) -> int:
    """Choose by equations 1 and 38, up to and including the first error. Returns trials done."""
    for trial in range(start, stop):
        shown, chances = candidates[trial], probabilities[trial]
        count, highest, total = 0, -np.inf, 0.0
        while count < len(shown) and shown[count] != NOBODY:
            highest = max(highest, harmony[shown[count]])
            count += 1
        for at in range(count):
            chances[at] = np.exp(harmony[shown[at]] - highest)
            total += chances[at]
        choice, below = 0, 0.0
        for at in range(count):
            chances[at] /= total
            if below <= draws[trial] and chances[at] > 0:
                choice = at
            below += chances[at]
        chosen[trial] = choice if dictated[trial] == NOBODY else dictated[trial]
        if chosen[trial]:
            return trial + 1
    return max(start, stop)
