"""Lexical choices: which of a cell's rival exponents a stem takes.

They are contests like any other. Each marking starts from the share of fitting stems that take it.
Constraints on `stem → stem with exponent` adjust that, and a stem's other words show its class.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain, permutations, product
from math import exp, log
from typing import TypeVar

import numpy as np

from breeder.maxent.tableaux import Floats
from breeder.search.alternations.exponents import END, START, Attached, Exponent, Marking
from breeder.search.alternations.lexicon import Entry
from breeder.search.alternations.settings import SMOOTHING
from breeder.search.alternations.sounds import REMEMBERED, Sounds, roles_of, segment_of
from phonology import roles as r
from phonology.features.chart import Chart
from phonology.grammar import Grammar
from phonology.matching.corpus import BLANK, Corpus, Inventory
from phonology.matching.faithfulness import NONE, positions_of

Choice = tuple[str, Marking]  # in a cell
Item = tuple[Sounds, str]  # a stem and a cell
Odds = dict[Exponent, float]  # logarithms

Key = TypeVar("Key")

MANY = 100  # stems in a cell
_RAREST = 1e-4  # the share of them that must take a marking for it to be a rival
_ALLOWANCE = 1 / SMOOTHING  # of a stem, for what has not been seen yet


class Choices:
    """The rival exponents of some entries. A lone word counts only if its cell has no other.

    `grammar`, and the `weights` of the common markings, are empty until they are bred or loaded.
    """

    def __init__(self, entries: Iterable[Entry], chart: Chart) -> None:
        self.chart, self._rivals = chart, dict[Item, dict[Exponent, Attached]]()
        self.grammar, self.weights = Grammar([], np.empty(0)), dict[Choice, float]()
        sure, lone = (defaultdict[str, list[tuple[Sounds, Exponent]]](list) for _ in range(2))
        self.entries = list(entries)
        for entry in self.entries:
            for form, exponent in entry.words():
                if form.cell and exponent is not None:
                    by_cell = lone if entry.is_lone else sure
                    by_cell[form.cell].append((entry.underlying, exponent))
        self.taken: dict[str, list[tuple[Sounds, Exponent]]] = {**lone, **sure}
        self.counts = Counter(
            (cell, marking) for cell, own in self.taken.items() for _, e in own for marking in e
        )
        self._slots: dict[tuple[str, int], dict[Marking, frozenset[str]]] = defaultdict(dict)
        for cell, marking in self.counts:
            needed = frozenset(sound for edit in marking.edits for sound in edit.old)
            count, stems = self.counts[cell, marking], len(self.taken[cell])
            # Odd words multiply with the lexicon, and each would be a rival for every stem it fits.
            is_stray_affix = count == 1 and not needed and stems > MANY
            if count > _RAREST * stems and not is_stray_affix:
                self._slots[cell, marking.side][marking] = needed
        self.contested = [
            cell for cell in self.taken if any(len(self._slots[cell, s]) > 1 for s in (START, END))
        ]

    def markings(self, cell: str, side: int) -> list[Marking]:
        return list(self._slots[cell, side])

    def rivals(self, stem: Sounds, cell: str) -> dict[Exponent, Attached]:
        """The exponents that fit a stem. Those that give it one form stand together."""
        if (stem, cell) not in self._rivals:
            sounds = set(stem)
            sides = (
                [marking for marking, needed in self._slots[cell, side].items() if needed <= sounds]
                for side in (START, END)
            )
            starts, ends = ([m for m in own if m.fits(stem, self.chart)] for own in sides)
            made = (
                (e, e.attach(stem, self.chart)) for e in map(Exponent._make, product(starts, ends))
            )
            self._rivals[stem, cell] = dict(
                sorted(((e, a) for e, a in made if a), key=lambda pair: pair[1].sounds)
            )
        return self._rivals[stem, cell]

    @cached_property
    def fitting(self) -> Counter[Choice]:
        """How many of a cell's stems each marking fits."""
        return Counter(
            (cell, marking)
            for cell in self.contested
            for stem, _ in self.taken[cell]
            for marking in set(chain.from_iterable(self.rivals(stem, cell)))
        )

    def odds(self, items: Sequence[Item]) -> list[Odds]:
        """ln P(exponent) for each stem and cell, by the stem's shape."""
        rivals = [self.rivals(*item) for item in items]
        doubtful = [item for item, own in zip(items, rivals, strict=True) if len(own) > 1]
        harmony = self.levels(doubtful)
        if doubtful and self.grammar.trees:
            harmony += self.grammar.harmony(self.corpus(doubtful)[0])
        levels = iter(harmony.tolist())
        return [
            normalised({e: next(levels) for e in own}) if len(own) > 1 else dict.fromkeys(own, 0.0)
            for own in rivals
        ]

    def in_class(
        self, odds: Odds, cell: str, others: Sequence[Choice], own: Exponent | None = None
    ) -> Odds:
        """Given a stem's other choices. They repeat each other, so only the most telling counts.

        `own` is the exponent that the counts have for this stem, which is no evidence for itself.
        """
        others = [choice for choice in others if choice[0] != cell and choice in self._classes]
        if len(odds) < 2 or not others:
            return odds

        def lift(marking: Marking, other: Choice) -> float:
            """How much oftener the two go together than chance would have them."""
            beside, is_own = self._classes[other], own is not None and marking in own
            together = beside[cell, marking] - is_own
            stems = beside[cell, marking.side] - (own is not None)
            expected = stems * self.counts[cell, marking] / len(self.taken[cell])
            return log((max(together, 0) + _ALLOWANCE) / (max(expected, 0) + _ALLOWANCE))

        for side in (0, 1):
            if len(markings := {exponent[side] for exponent in odds}) > 1:
                lifts = (
                    {marking: lift(marking, other) for marking in markings} for other in others
                )
                given = [normalised({e: odds[e] + each[e[side]] for e in odds}) for each in lifts]
                news = [sum(exp(p[e]) * (p[e] - odds[e]) for e in odds) for p in given]
                odds = given[int(np.round(news, 9).argmax())]
        return odds

    def cost(self) -> float:
        """-ln P of the entries' choices, each given the earlier ones of its stem."""
        contested = set(self.contested)
        words = [
            [(f.cell, e) for f, e in entry.words() if e is not None and f.cell in contested]
            for entry in self.entries
        ]
        pairs = list(zip(self.entries, words, strict=True))
        items = [(entry.underlying, cell) for entry, own in pairs for cell, _ in own]
        every, total = iter(self.odds(items)), 0.0
        for entry, own in pairs:
            earlier: list[Choice] = []
            for cell, exponent in own:
                odds = self.in_class(next(every), cell, earlier, exponent)
                rivals = self.rivals(entry.underlying, cell)
                if exponent in rivals:
                    alike = (
                        e for e, made in rivals.items() if made.sounds == rivals[exponent].sounds
                    )
                    total -= log_sum(odds[each] for each in alike)
                earlier += [(cell, marking) for marking in exponent]
        return total

    def corpus(self, items: Sequence[Item]) -> tuple[Corpus, Inventory]:
        """Each rival of some items, as a candidate whose input is the stem."""
        laid = [
            _laid(stem, each) for stem, cell in items for each in self.rivals(stem, cell).values()
        ]
        olds, news, roles = (list(chain.from_iterable(each)) for each in zip(*laid, strict=True))
        lengths = [len(own) for own, _, _ in laid]
        inventory = Inventory(sorted({*olds, *news} - {""}), self.chart)
        number = inventory.number | {"": BLANK}
        inputs, outputs = (np.array([number[each] for each in side]) for side in (olds, news))
        places, sizes = np.array(roles), np.array(lengths)
        inventory.syllabify(outputs, places, sizes)
        return inventory.corpus(outputs, places, sizes, inputs), inventory

    @cached_property
    def _classes(self) -> dict[Choice, Counter[object]]:
        """For each choice that has rivals, how often each other choice and slot goes with it."""
        classes: dict[Choice, Counter[object]] = defaultdict(Counter)
        for entry in self.entries:
            choices = [
                (form.cell, marking)
                for form, exponent in entry.words()
                for marking in exponent or ()
                if len(self._slots[form.cell, marking.side]) > 1
            ]
            for one, (cell, marking) in permutations(choices, 2):
                if one[0] != cell:
                    classes[one].update([(cell, marking), (cell, marking.side)])
        return dict(classes)

    def levels(self, items: Sequence[Item]) -> Floats:
        """The harmony that each rival of some items has from its markings alone."""
        levels = {
            choice: log((self.counts[choice] - 1 / 2) / fitting) + self.weights.get(choice, 0.0)
            for choice, fitting in self.fitting.items()
        }
        return np.array(
            [
                levels[cell, exponent.start] + levels[cell, exponent.end]
                for stem, cell in items
                for exponent in self.rivals(stem, cell)
            ]
        )


@lru_cache(maxsize=REMEMBERED)
def _laid(stem: Sounds, attached: Attached) -> tuple[Sounds, Sounds, tuple[int, ...]]:
    """A stem and its marked form in step, with "" for a missing segment, and the roles there."""
    positions = positions_of(attached.origins, len(stem))[: r.MAX_WORD]
    olds = tuple("" if at == NONE else segment_of(stem[at]) for at, _ in positions)
    news = tuple("" if at == NONE else attached.sounds[at] for _, at in positions)
    return olds, tuple(map(segment_of, news)), roles_of(news, [not old for old in olds])


def log_sum(levels: Iterable[float]) -> float:
    """ln Σ exp, of a few numbers."""
    listed = list(levels)
    peak = max(listed)
    return peak + log(sum(exp(level - peak) for level in listed))


def normalised(levels: Mapping[Key, float]) -> dict[Key, float]:
    """Logarithms of odds as logarithms of probabilities."""
    total = log_sum(levels.values())
    return {key: level - total for key, level in levels.items()}
