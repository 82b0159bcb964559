"""Working back from a stem's words to the underlying forms that are worth deriving them from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

import numpy as np

from breeder.experiment.changes import AT_END, AT_START, IN_AFFIX, IN_ROOT
from breeder.search.alternations.choices import Choices
from breeder.search.alternations.differences import exponents_between
from breeder.search.alternations.exponents import END, START, Exponent, Marking
from breeder.search.alternations.lexicon import Entries, Paradigm, StemPrior
from breeder.search.alternations.problem import Form
from breeder.search.alternations.processes import Phonology
from breeder.search.alternations.settings import CONTESTS, GUESSES, SOUND, TRIED
from breeder.search.alternations.sounds import (
    Sounds,
    distance,
    segment_of,
    stressed_like,
    unstressed,
)


class Guesser:
    """It strips exponents and undoes changes. The `dictated` stems stay as a user gave them."""

    def __init__(
        self, entries: Entries, phonology: Phonology, choices: Choices, dictated: frozenset[str]
    ) -> None:
        self.entries = entries
        self.phonology = phonology
        self.choices = choices
        self.dictated = dictated
        sure = (entry.underlying for entry in entries.values() if not entry.is_lone)
        self._prior = StemPrior(phonology.chart, sure)
        self._changeable = {old for old, _ in phonology.links}
        self._visible: dict[tuple[str, Sounds], list[list[Marking]]] = {}
        self._known_inverses: dict[str, tuple[list[Marking], list[Marking]]] = {}

    def fitting(self, stem: Sounds, form: Form) -> list[Exponent]:
        """The exponents with which Gen could make a word, if it is in the right places."""
        word, chart = self.phonology.heard(form.word), self.phonology.chart
        if (key := (form.cell, word)) not in self._visible:
            sides = (self.choices.markings(form.cell, side) for side in (START, END))
            self._visible[key] = [[m for m in own if self._may_show(m, word)] for own in sides]
        starts, ends = ([m for m in own if m.fits(stem, chart)] for own in self._visible[key])
        made = ((e, e.attach(stem, chart)) for e in map(Exponent._make, product(starts, ends)))
        return [e for e, given in made if given and self.phonology.may_give(given.sounds, word)]

    def _may_show(self, marking: Marking, word: Sounds) -> bool:
        """Whether a word has all that a marking adds, but for what the grammar may change."""
        if self.phonology.is_idle and marking.affix:
            edge = word[:: marking.side][: len(marking.affix)][:: marking.side]
            if edge != marking.affix:
                return False
        added = {segment_of(sound) for edit in marking.edits for sound in edit.new}
        return added.difference(unstressed(word)) <= self._changeable

    def guesses(self, name: str, forms: Paradigm) -> dict[Sounds, float]:
        """Underlying forms that might give some words, with what each costs."""
        present = self.entries.get(name)
        stored = [present.underlying] if present else []
        if name in self.dictated:
            return dict.fromkeys(stored, 0.0)
        counted = stored if present and not present.is_lone else []
        with self._prior.without(counted):
            bared = [stem for form in forms[:TRIED] for stem in self._bared(form)]
            for misses in range(len(forms)):  # as few of the words as can be
                if found := self._likeliest(bared, forms, misses):
                    break
            found = found or [self._nearest(bared, forms[0])]
            undone = [other for stem in stored + found[:TRIED] for other in self._undone(stem)]
            found += self._likeliest(undone, forms, max(misses - 1, 0))
            return {stem: self._prior.cost(stem) for stem in stored + found}

    def _nearest(self, stems: Sequence[Sounds], form: Form) -> Sounds:
        """Where no form gives a word, the one that comes closest."""
        word, chart = self.phonology.heard(form.word), self.phonology.chart

        def remoteness(stem: Sounds) -> float:
            inputs = self.choices.rivals(stem, form.cell).values()
            changes = min((distance(each.sounds, word, chart) for each in inputs), default=np.inf)
            return round(2 * SOUND * changes + self._prior.cost(stem), 9)

        return min([*stems, word], key=remoteness)

    def _likeliest(self, stems: Iterable[Sounds], forms: Paradigm, misses: int) -> list[Sounds]:
        """The cheapest forms from which Gen could make all but so many of some words."""

        def will_do(stem: Sounds) -> bool:
            missed = (form for form in forms if not self.fitting(stem, form))
            return next(islice(missed, misses, None), None) is None

        fitting = filter(will_do, dict.fromkeys(stems))
        cheapest = sorted(fitting, key=lambda stem: round(self._prior.cost(stem), 9))
        return cheapest[: max(GUESSES // len(forms), TRIED)]

    def _bared(self, form: Form) -> Iterator[Sounds]:
        """What is left of a word without an exponent, as in other stems or by cutting it off."""
        word, chart = self.phonology.heard(form.word), self.phonology.chart
        starts, ends = (
            [m for m in own if m.fits(word, chart)] for own in self._inverses(form.cell)
        )
        for start, end in product(starts, ends):
            if stem := Exponent(start, end).attach(word, chart):
                yield stem.sounds
        for first, last in product(
            *(self._cuts(form.cell, side, len(word)) for side in (START, END))
        ):
            if first + last < len(word):
                yield word[first : len(word) - last]

    def _cuts(self, cell: str, side: int, length: int) -> list[int]:
        slack, cuts = (0,) if self.phonology.is_idle else (0, -1, 1), []
        for marking in self.choices.markings(cell, side):
            if marking.copy:
                return list(range(length))
            cuts += [len(marking.affix) + more for more in slack] if marking.affix else [0]
        return list(dict.fromkeys(cuts))

    def _inverses(self, cell: str) -> tuple[list[Marking], list[Marking]]:
        """What must be done to each end of this cell's words to get their underlying forms."""
        if cell not in self._known_inverses:
            pairs = [
                (self.phonology.heard(form.word), entry.underlying)
                for entry in self.entries.values()
                for form, exponent in entry.words()
                if form.cell == cell and exponent is not None and not entry.is_lone
            ]
            pairs = pairs[:: 1 + len(pairs) // CONTESTS]
            exponents = Counter(exponents_between(pairs, self.phonology.chart))
            self._known_inverses[cell] = (
                list(dict.fromkeys(each.start for each, _ in exponents.most_common())),
                list(dict.fromkeys(each.end for each, _ in exponents.most_common())),
            )
        return self._known_inverses[cell]

    def _undone(self, stem: Sounds) -> Iterator[Sounds]:
        """The forms that one change would turn into this one."""
        for (old, new), places in self.phonology.links.items():
            for at in range(len(stem) + (not new)):
                after = at + bool(new)
                place = (AT_START if at == 0 else 0) | (AT_END if after == len(stem) else 0)
                if place and not old:
                    place |= IN_AFFIX
                if places & (place or IN_ROOT) and (not new or segment_of(stem[at]) == new):
                    sounds = (stressed_like(old, stem[at] if new else ""),) if old else ()
                    if form := stem[:at] + sounds + stem[after:]:
                        yield form
