"""Stimuli arranged for a learner: numbered words, and the contests that they meet in."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.experiment import gen
from breeder.experiment.production import ProducedInput, Producer
from breeder.experiment.settings import MAX_STIMULI, Made
from breeder.experiment.stimuli import LOSER, MADE, TEST, WINNER, Stimulus, input_of
from phonology.errors import InputError, located
from phonology.features.chart import Chart
from phonology.matching.corpus import Corpus, lay_out
from phonology.words import Word, read_word

Numbers = NDArray[np.int64]
Reals = NDArray[np.float64]

RIVAL = "rival"  # the label of a place in a tableau, which Gen fills anew as a run goes on


class Contest(NamedTuple):
    """Stimuli that compete. A trial shows all of a fixed set, and draws from any other contest."""

    winners: list[Stimulus]
    losers: list[Stimulus]
    fixed: bool

    @property
    def is_produced(self) -> bool:
        """Whether it is an input that was given no losers, and so competes with all of Gen."""
        has_input = bool(input_of(self.winners[0].word))
        return has_input and all(row.label == RIVAL for row in self.losers[:1])

    @property
    def is_near_misses(self) -> bool:
        return not self.fixed and any(row.label == MADE for row in self.losers[:1])

    def most_shown(self) -> int:
        """The most candidates that one trial can have."""
        if self.fixed:
            return len({row.word for row in self.winners + self.losers})
        return len(self.losers) + 1

    def by_group(self) -> dict[str, "Contest"]:
        """Each group's winners against its losers. A side with none of the group competes whole."""
        groups: dict[str, Contest] = defaultdict(lambda: Contest([], [], False))
        for row in self.winners:
            groups[row.group].winners.append(row)
        for row in self.losers:
            groups[row.group].losers.append(row)
        if self.fixed:
            return dict.fromkeys(groups, self)
        return {
            name: Contest(own.winners or self.winners, own.losers or self.losers, False)
            for name, own in groups.items()
        }


class Task:
    """The words of an experiment, numbered phase by phase, with test items last."""

    def __init__(
        self, stimuli: Sequence[Stimulus], phases: Sequence[str], chart: Chart, made: Made
    ) -> None:
        self.stimuli, self.phases, self.chart = list(stimuli), list(phases), chart
        self.words: list[Word] = []
        self.number: dict[str, int] = {}
        self.seen: dict[str, int] = {}  # how many words the learner has met by each phase
        self.contests: dict[str, list[Contest]] = {}
        self.producers: dict[str, Producer] = {}  # of the phases that have any
        self.made = made
        for phase in (*phases, TEST):
            rows = [stimulus for stimulus in stimuli if stimulus.phase == phase]
            for row in rows:
                if row.word not in self.number:
                    self.number[row.word] = len(self.words)
                    self.words.append(self._read(row))
            self.contests[phase] = self._contests(rows)
            if produced := [contest for contest in self.contests[phase] if contest.is_produced]:
                self._add_producer(phase, produced, made.count)
            self.seen[phase] = len(self.words)
        self.training_words = self.words[: self.seen[phases[-1]]]
        self.test_items = [row for row in stimuli if row.phase == TEST]
        self.rated = [row for row in self.test_items if row.rating is not None]
        self.has_near_misses = any(each.is_near_misses for each in self.contests[phases[-1]])

    @cached_property
    def corpus(self) -> Corpus:
        return lay_out(self.words, self.chart)

    def numbers(self, stimuli: Iterable[Stimulus]) -> Numbers:
        """Where some stimuli are in `words`."""
        return np.array([self.number[stimulus.word] for stimulus in stimuli], np.int64)

    def _add_producer(self, phase: str, contests: list[Contest], count: int) -> None:
        """Gen learns its kinds of change from training alone. Only training needs rivals."""
        trained = [
            self._read(row)
            for row in self.stimuli
            if row.label == WINNER and row.phase != TEST and input_of(row.word)
        ]
        inputs = [gen.input_of(self._read(contest.winners[0]), self.chart) for contest in contests]
        producer = self.producers[phase] = Producer(trained, inputs, self.chart)
        observed = [[*dict.fromkeys(self.numbers(c.winners).tolist())] for c in contests]
        if phase == TEST:
            producer.tableaux += map(ProducedInput, inputs, observed, [[]] * len(inputs))
            return
        numbers = [number for own in observed for number in own]
        parsed = producer.parsed([self.words[number] for number in numbers])
        for number, word in zip(numbers, parsed, strict=True):
            self.words[number] = word
        found = producer.most_faithful(inputs, max(count, *map(len, observed)))
        for contest, source, own, outputs in zip(contests, inputs, observed, found, strict=True):
            right, first = {gen.output_of(self.words[at]) for at in own}, len(self.words)
            self.words += [word for word, _ in outputs if gen.output_of(word) not in right][:count]
            rivals, model = list(range(first, len(self.words))), contest.winners[0]
            for at in rivals:
                self.number[name := f"{RIVAL} {at}"] = at
                contest.losers.append(model._replace(word=name, label=RIVAL, frequency=1.0))
            producer.tableaux.append(ProducedInput(source, own, rivals))
            if len(self.words) > MAX_STIMULI:
                problem = f"with their rivals there are over {MAX_STIMULI:,} stimuli, the limit"
                raise InputError(f"{model.place}: {problem}. Lower made.count.")

    def _read(self, stimulus: Stimulus) -> Word:
        with located(stimulus.place):
            return read_word(stimulus.word, self.chart)

    def _contests(self, rows: Iterable[Stimulus]) -> list[Contest]:
        sets = defaultdict(list)
        for row in rows:
            if row.label:
                sets[row.set].append(row)
        return [self._contest(name, members) for name, members in sets.items()]

    def _contest(self, name: str, members: list[Stimulus]) -> Contest:
        winners = [row for row in members if row.label == WINNER]
        losers = [row for row in members if row.label in (LOSER, MADE)]
        first = members[0]
        what = f"the set {name!r}" if name else f"the phase {first.phase!r}"
        if not winners:
            raise InputError(f"{first.place}: {what} has no winner.")
        sources = {input_of(row.word) for row in winners}
        if not losers and len(sources) > 1:
            raise InputError(f"{first.place}: {what} has several inputs, and so needs losers.")
        if not (losers or any(sources) or (name and len({row.word for row in winners}) > 1)):
            hint = "Every row of a set needs its name, so unmerge any merged cells." if name else ""
            raise InputError(f"{first.place}: {what} has no loser. {hint}".rstrip())
        forms = {self.words[at]._replace(text="") for at in self.numbers(winners)}
        for row in losers:
            if self.words[self.number[row.word]]._replace(text="") in forms:
                raise InputError(f"{row.place}: {row.word!r} is both winner and loser in {what}.")
        # Near misses are met a few at a time, but the outputs of an input make one tableau.
        are_near_misses = not input_of(first.word) and any(row.label == MADE for row in losers)
        return Contest(winners, losers, bool(name) and not are_near_misses)
