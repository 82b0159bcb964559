"""Stimuli arranged for a learner: numbered words, and the contests that they meet in."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.experiment.stimuli import LOSER, MADE, TEST, WINNER, Stimulus, input_of
from phonology.errors import InputError, located
from phonology.features.chart import Chart
from phonology.matching.corpus import Corpus, lay_out
from phonology.words import Word, read_word

Numbers = NDArray[np.int64]
Reals = NDArray[np.float64]


class Contest(NamedTuple):
    """Stimuli that compete. A trial shows all of a fixed set, and draws from any other contest."""

    winners: list[Stimulus]
    losers: list[Stimulus]
    fixed: bool

    def most_shown(self) -> int:
        """The most candidates that one trial can have."""
        if self.fixed:
            return len({row.word for row in self.winners + self.losers})
        return len(self.losers) + 1

    def among(self, group: str) -> "Contest":
        """A group's winners against its losers. A side with none of the group competes whole."""
        if self.fixed:
            return self
        winners, losers = ([r for r in side if r.group == group] or side for side in self[:2])
        return Contest(winners, losers, False)


class Task:
    """The words of an experiment, numbered phase by phase, with test items last."""

    def __init__(self, stimuli: Sequence[Stimulus], phases: Sequence[str], chart: Chart) -> None:
        self.stimuli, self.phases, self.chart = list(stimuli), list(phases), chart
        self.words: list[Word] = []
        self.number: dict[str, int] = {}
        self.seen: dict[str, int] = {}  # how many words the learner has met by each phase
        self.contests: dict[str, list[Contest]] = {}
        for phase in (*phases, TEST):
            rows = [stimulus for stimulus in stimuli if stimulus.phase == phase]
            for stimulus in rows:
                self._add_word(stimulus)
            self.seen[phase] = len(self.words)
            self.contests[phase] = self._contests(row for row in rows if row.label)
        self.training_words = self.words[: self.seen[phases[-1]]]
        self.test_items = [row for row in stimuli if row.phase == TEST]
        self.rated = [row for row in self.test_items if row.rating is not None]
        self.has_near_misses = any(
            not contest.fixed and contest.losers[0].label == MADE
            for contest in self.contests[phases[-1]]
        )

    @cached_property
    def corpus(self) -> Corpus:
        return lay_out(self.words, self.chart)

    def numbers(self, stimuli: Iterable[Stimulus]) -> Numbers:
        """Where some stimuli are in `words`."""
        return np.array([self.number[stimulus.word] for stimulus in stimuli], np.int64)

    def _add_word(self, stimulus: Stimulus) -> None:
        if stimulus.word not in self.number:
            with located(stimulus.place):
                self.words.append(read_word(stimulus.word, self.chart))
            self.number[stimulus.word] = len(self.number)

    def _contests(self, rows: Iterable[Stimulus]) -> list[Contest]:
        sets = defaultdict(list)
        for row in rows:
            sets[row.set].append(row)
        return [self._contest(name, members) for name, members in sets.items()]

    def _contest(self, name: str, members: list[Stimulus]) -> Contest:
        winners = [row for row in members if row.label == WINNER]
        losers = [row for row in members if row.label in (LOSER, MADE)]
        first = members[0]
        what = f"the set {name!r}" if name else f"the phase {first.phase!r}"
        if not winners:
            raise InputError(f"{first.place}: {what} has no winner.")
        if not losers and not (name and len({row.word for row in winners}) > 1):
            hint = " Every row of a set needs its name, so unmerge any merged cells." * bool(name)
            raise InputError(f"{first.place}: {what} has no loser.{hint}")
        forms = {self.words[self.number[row.word]][1:] for row in winners}
        for row in losers:
            if self.words[self.number[row.word]][1:] in forms:
                raise InputError(f"{row.place}: {row.word!r} is both winner and loser in {what}.")
        # Near misses are met one at a time, but the outputs of an input make one tableau.
        are_near_misses = not input_of(first.word) and any(row.label == MADE for row in losers)
        return Contest(winners, losers, bool(name) and not are_near_misses)
