"""The losers that a learner makes for itself (section 3): near misses, and rival outputs.

They depend on the stimuli alone, and those of training on the training stimuli alone.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from breeder.experiment import edits
from breeder.experiment.edits import Form
from breeder.experiment.settings import MAX_STIMULI, Edit, Made
from breeder.experiment.stimuli import LOSER, MADE, TEST, WINNER, Stimulus, candidate, input_of
from phonology.errors import InputError, located
from phonology.features.chart import VOWEL, Chart
from phonology.matching.faithfulness import align, difference
from phonology.words import IS_NUCLEUS, Word, read_word


def with_losers(stimuli: Sequence[Stimulus], settings: Made, chart: Chart) -> list[Stimulus]:
    """The stimuli, with losers after each winner that has none."""
    contested = {(row.phase, row.set) for row in stimuli if row.label in (LOSER, MADE)}
    phases = {phase for phase, _ in contested}

    def is_alone(row: Stimulus) -> bool:
        # A set without a loser, among sets that have them, is a slip that `Task` reports.
        may_be = input_of(row.word) or not row.set or row.phase not in phases
        return bool(row.label == WINNER and (row.phase, row.set) not in contested and may_be)

    if not any(map(is_alone, stimuli)):
        return list(stimuli)
    winners: dict[str, dict[str, Word]] = defaultdict(dict)
    for row in stimuli:
        if row.label == WINNER:
            with located(row.place):
                winners[row.phase][row.word] = read_word(row.word, chart)
    trained = [word for phase, words in winners.items() if phase != TEST for word in words.values()]
    makers = {
        phase: Maker([*words.values(), *trained * (phase == TEST)], trained, settings, chart)
        for phase, words in winners.items()
    }
    complete: list[Stimulus] = []
    done = set()
    for row in stimuli:
        alone, source = is_alone(row), input_of(row.word)
        if alone and not (source and row.set):
            row = row._replace(set=source or f"near {row.word}")
        complete.append(row)
        if alone and (row.phase, row.set) not in done:
            done.add((row.phase, row.set))
            made = makers[row.phase].losers(winners[row.phase][row.word])
            if not made:
                problem = "every edit gives another winner. Give losers, or other made.edits"
                raise InputError(f"{row.place}: no loser can be made for {row.word!r}: {problem}.")
            model = Stimulus("", MADE, 1.0, row.group, row.set, row.phase, None, row.place)
            complete += [model._replace(word=candidate(source, text)) for text in made]
        if len(complete) > MAX_STIMULI:
            raise InputError(
                f"{row.place}: with the losers that are made, there are over {MAX_STIMULI:,} "
                f"stimuli, the limit. Lower made.{'depth' if source else 'count'}."
            )
    return complete


class Maker:
    """Makes losers from the segments of `models`. None is one of them, or of `trained`."""

    def __init__(self, models: list[Word], trained: list[Word], settings: Made, chart: Chart):
        self.models, self.settings, self.chart = models, settings, chart
        self.inventory = sorted({s for w in models for s in (*w.segments, *(w.source or ()))})
        self._winners: dict[object, set[bytes]] = defaultdict(set)
        for word in models + trained:
            self._winners[word.source, self._sounds(word)].add(word.roles)
        self._rng = np.random.default_rng(0)

    def losers(self, winner: Word) -> list[str]:
        words = self._outputs(winner) if winner.source else self._near_misses(winner)
        return [edits.spelled(word, self.chart) for word in words]

    def _near_misses(self, winner: Word) -> Iterator[Word]:
        """The kinds of edit take turns, so that the numerous insertions do not swamp the rest."""
        form, found = edits.form_of(winner, self.chart), set()
        kinds = [self._shuffled(form, edit, winner) for edit in self.settings.edits]
        for word in _in_turn(kinds):
            if word not in found:
                found.add(word)
                yield word
            if len(found) == self.settings.count:
                return

    def _shuffled(self, form: Form, edit: Edit, winner: Word) -> Iterator[Word]:
        changes = edits.changes(form, edit, self._any_segment, self.chart)
        for at in self._rng.permutation(len(changes)):
            word = edits.pronounced(edits.changed(form, changes[at]), self.chart)
            if self._loses(word, winner, edit == "stress") and _is_sayable(word, winner):
                yield word

    def _outputs(self, winner: Word) -> list[Word]:
        """The faithful candidate, and all that are within some edits of it."""
        forms = {edits.faithful_form(winner, self.chart): None}
        for _ in range(self.settings.depth):
            for form, edit in itertools.product(list(forms), self.settings.edits):
                changes = edits.changes(form, edit, self._likely_segment, self.chart)
                forms |= dict.fromkeys(edits.changed(form, change) for change in changes)
                if len(forms) > MAX_STIMULI:
                    break
        faithful, *others = (edits.pronounced(form, self.chart) for form in forms)
        words = dict.fromkeys([faithful, *(word for word in others if _is_sayable(word, winner))])
        return [
            word for word in words if self._loses(word, winner, "stress" in self.settings.edits)
        ]

    def _loses(self, word: Word, winner: Word, by_prosody: bool) -> bool:
        namesakes = self._winners.get((winner.source, self._sounds(word)), ())
        return word.roles not in namesakes if by_prosody else not namesakes

    def _sounds(self, word: Word) -> tuple[tuple[int, int], ...]:
        """Two symbols with the same features are one sound to any constraint."""
        return tuple(map(self.chart.masks, word.segments))

    def _is_vowel(self, segment: str) -> bool:
        return self.chart.sonority(segment) == VOWEL

    @cached_property
    def _any_segment(self) -> dict[str, list[str]]:
        """A vowel may become any other vowel, and a consonant any other consonant."""
        kin = {
            old: [new for new in self.inventory if self._is_vowel(new) == self._is_vowel(old)]
            for old in self.inventory
        }
        return {old: [new for new in kin[old] if new != old] for old in kin} | {"": self.inventory}

    @cached_property
    def _likely_segment(self) -> dict[str, list[str]]:
        """A segment may become its nearest kin, or what it ever becomes in a winner.

        What is inserted is what winners insert, or else the commonest vowel.
        """
        attested: dict[str, set[str]] = defaultdict(set)
        for word in self.models:
            for before, after in align(word.source or (), word.segments, self.chart):
                if word.source and after and before != after:
                    attested[before or ""].add(after)
        vowels = Counter(s for word in self.models for s in word.segments if self._is_vowel(s))
        likely = {"": sorted(attested[""]) or [vowel for vowel, _ in vowels.most_common(1)]}
        for old in self.inventory:
            gaps = {s: difference(old, s, self.chart).bit_count() for s in self._any_segment[old]}
            nearest = {segment for segment, gap in gaps.items() if gap == min(gaps.values())}
            likely[old] = sorted(nearest | attested[old])
        return likely


def _is_sayable(word: Word, model: Word) -> bool:
    return bool(edits.count(word.roles, IS_NUCLEUS) or not edits.count(model.roles, IS_NUCLEUS))


def _in_turn(sources: list[Iterator[Word]]) -> Iterator[Word]:
    while sources:
        source = sources.pop(0)
        if (word := next(source, None)) is not None:
            sources.append(source)
            yield word
