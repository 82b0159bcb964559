"""The losers that a learner makes for words that come with none (section 3).

They depend on the stimuli alone. Those of training use the segments of training, and of the test
items they know only that none may be one, whatever its label.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

import numpy as np

from breeder.experiment import edits
from breeder.experiment.edits import Change, Form
from breeder.experiment.settings import MAX_STIMULI, Edit, Made
from breeder.experiment.stimuli import LOSER, MADE, TEST, WINNER, Stimulus, input_of
from phonology import roles as r
from phonology.errors import InputError, located
from phonology.features.chart import VOWEL, Chart
from phonology.features.tone import with_tone
from phonology.matching.faithfulness import difference
from phonology.roles import MAX_WORD
from phonology.words import Roles, Word, read_word

_PROSODIC = {"stress": r.STRESS, "foot": r.IN_FOOT}  # edits of prosody, and what each needs


def with_near_misses(stimuli: Sequence[Stimulus], settings: Made, chart: Chart) -> list[Stimulus]:
    """The stimuli, with losers after each winner that has neither those nor an input."""
    contested = {(row.phase, row.set) for row in stimuli if row.label in (LOSER, MADE)}
    phases = {phase for phase, _ in contested}

    def is_alone(row: Stimulus) -> bool:
        # A set without a loser, among sets that have them, is a slip that `Task` reports.
        may_be = not input_of(row.word) and (not row.set or row.phase not in phases)
        return bool(row.label == WINNER and (row.phase, row.set) not in contested and may_be)

    if not any(map(is_alone, stimuli)):
        return list(stimuli)
    winners: dict[str, dict[str, Word]] = defaultdict(dict)
    tested = []
    for row in stimuli:
        with located(row.place):
            word = read_word(row.word, chart)
        if row.phase == TEST and not word.source:
            tested.append(word)
        if row.label == WINNER and not word.source:
            winners[row.phase][row.word] = word
    trained = [word for phase, words in winners.items() if phase != TEST for word in words.values()]
    makers = {
        phase: NearMissMaker([*words.values(), *trained], [], settings, chart)
        if phase == TEST
        else NearMissMaker([*words.values()], trained + tested, settings, chart)
        for phase, words in winners.items()
    }
    complete: list[Stimulus] = []
    done = set()
    for row in stimuli:
        if alone := is_alone(row):
            row = row._replace(set=f"near {row.word}")
        complete.append(row)
        if alone and (row.phase, row.set) not in done:
            done.add((row.phase, row.set))
            made = makers[row.phase].losers(winners[row.phase][row.word])
            if not made:
                raise InputError(
                    f"{row.place}: no loser can be made for {row.word!r}: every edit gives a "
                    "winner or a test item. Give losers, or other made.edits."
                )
            model = Stimulus("", MADE, 1.0, row.group, row.set, row.phase, None, row.place)
            complete += [model._replace(word=text) for text in made]
        if len(complete) > MAX_STIMULI:
            raise InputError(
                f"{row.place}: with the losers that are made, there are over {MAX_STIMULI:,} "
                "stimuli, the limit. Lower made.count."
            )
    return complete


class NearMissMaker:
    """Makes losers from the segments of `models`. None is one of them, or of `barred`."""

    def __init__(self, models: list[Word], barred: list[Word], settings: Made, chart: Chart):
        self.settings, self.chart, self._rng = settings, chart, np.random.default_rng(0)
        self.inventory = sorted({s for word in models for s in word.segments})
        self._vowels = {s for s in self.inventory if chart.sonority(s) == VOWEL}
        self._winners: dict[object, set[Roles]] = defaultdict(set)
        for word in models + barred:
            self._winners[self._sounds(word)].add(_prosody(word))
        self._distances = {segment: self._distances_from(segment) for segment in self.inventory}
        self._tones = self._other_tones()
        is_tonal = any(chart.split_tone(segment)[1] for segment in self.inventory)
        shown = reduce(or_, {role for word in models for role in word.roles}, 0)
        self._stress_ways = [edits.TOGGLE, edits.SHIFT] if shown & r.IS_SECONDARY else []
        has = {"foot": shown & r.IN_FOOT, "tone": is_tonal, "syllable": False}
        self._edits = [edit for edit in settings.edits if has.get(edit, True)]

    def losers(self, winner: Word) -> list[str]:
        texts = (edits.spelled(word, self.chart) for word in self._near_misses(winner))
        return list(itertools.islice(filter(None, texts), self.settings.count))

    def _changes(self, form: Form, edit: Edit) -> list[Change]:
        """Every edit of one kind."""
        places = range(len(form))
        if edit in ("change", "tone"):
            options = self._distances if edit == "change" else self._tones
            return [(edit, at, new) for at in places for new in options.get(form[at].segment, ())]
        if edit == "insert" and len(form) < MAX_WORD:
            return [(edit, at, new) for at in range(len(form) + 1) for new in self.inventory]
        if edit == "delete" and len(form) > 1:
            return [(edit, at, "") for at in places if not form[at].prosody & r.STRESS]
        if edit == "swap":
            return [(edit, at, "") for at in places[:-1]]
        if any(slot.prosody & _PROSODIC.get(edit, 0) for slot in form):
            ways = edits.FOOT_SHAPES if edit == "foot" else ["", *self._stress_ways]
            vowels = [at for at in places if form[at].segment in self._vowels]
            return [(edit, at, way) for way in ways for at in vowels]
        return []

    def _near_misses(self, winner: Word) -> Iterator[Word]:
        """Each segment takes a turn to change, and then each other kind of edit takes one."""
        form, found, queues = edits.form_of(winner, self.chart), set(), []
        for edit in self._edits:
            changes = self._changes(form, edit)
            changes = [changes[at] for at in self._rng.permutation(len(changes))]
            if edit == "change":
                queues += self._nearest_first(form, changes)
            else:
                # A syllable's prosody has as many turns as a segment has.
                has_more = edit in ("foot", "tone") or (edit == "stress" and self._stress_ways)
                turns = len(winner.syllables()) if has_more else 1
                queues += [changes[turn::turns] for turn in range(turns)]
        queues = [queues[at] for at in self._rng.permutation(len(queues))]
        sources = [self._losing(form, changes, winner) for changes in queues]
        if "syllable" in self.settings.edits:
            sources.append(self._shortened(form, winner))
        for word in _in_turn(sources):
            if word not in found:
                found.add(word)
                yield word

    def _nearest_first(self, form: Form, changes: list[Change]) -> list[list[Change]]:
        """By segment. A minimal pair shows which feature matters, and a distant one does not."""
        queues: list[list[Change]] = [[] for _ in form]
        for change in sorted(changes, key=lambda c: self._distances[form[c[1]].segment][c[2]]):
            queues[change[1]].append(change)
        return queues

    def _losing(self, form: Form, changes: list[Change], winner: Word) -> Iterator[Word]:
        for change in changes:
            word = edits.pronounced(edits.changed(form, change, self.chart), self.chart)
            if self._loses(word, change[0] in _PROSODIC) and _is_sayable(word, winner):
                yield word

    def _shortened(self, form: Form, winner: Word) -> Iterator[Word]:
        """Without a weak syllable. No other edit makes a well-formed word that is too short."""
        for syllable in winner.syllables():
            rest = (*form[: syllable.start], *form[syllable.stop :])
            if rest and not winner.roles[syllable.start] & (r.STRESS | r.IN_FOOT):
                word = edits.pronounced(rest, self.chart)
                if self._loses(word, by_prosody=False):
                    yield word

    def _loses(self, word: Word, by_prosody: bool) -> bool:
        namesakes = self._winners.get(self._sounds(word), ())
        return _prosody(word) not in namesakes if by_prosody else not namesakes

    def _sounds(self, word: Word) -> tuple[tuple[int, int], ...]:
        """Two symbols with the same features are one sound to any constraint."""
        return tuple(map(self.chart.masks, word.segments))

    def _distances_from(self, old: str) -> dict[str, int]:
        """In features, to the other vowels if it is a vowel, or else to the other consonants."""
        kin = [new for new in self.inventory if (new in self._vowels) == (old in self._vowels)]
        return {new: difference(old, new, self.chart).bit_count() for new in kin if new != old}

    def _other_tones(self) -> dict[str, list[str]]:
        """A vowel, or any bearer of a tone, may take another. It may have none if a vowel does."""
        split = {segment: self.chart.split_tone(segment) for segment in self.inventory}
        bearers = {s: (base, own) for s, (base, own) in split.items() if own or s in self._vowels}
        tones = sorted({own for _, own in bearers.values()})
        return {
            segment: [with_tone(base, marks) for marks in tones if marks != own]
            for segment, (base, own) in bearers.items()
        }


def _prosody(word: Word) -> Roles:
    return tuple(role & ~r.MORPHOLOGY for role in word.roles)


def _is_sayable(word: Word, model: Word) -> bool:
    return edits.count(word.roles, r.IS_NUCLEUS) > 0 or not edits.count(model.roles, r.IS_NUCLEUS)


def _in_turn(sources: list[Iterator[Word]]) -> Iterator[Word]:
    while sources:
        source = sources.pop(0)
        if (word := next(source, None)) is not None:
            sources.append(source)
            yield word
