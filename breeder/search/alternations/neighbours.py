"""Stems that end alike may be marked alike, beyond what any short constraint can say.

`forgive` is likely to go as `give` does. So a marking gains or loses by how much oftener the stems
with the longest shared ending take it than the constraints expect. The same holds at the start.
Not every lexicon works so, and its own stems say how far it does.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from math import exp, log

from breeder.search.alternations.choices import MANY, Choices, Item, Odds, normalised
from breeder.search.alternations.exponents import END, START, Exponent, Marking
from breeder.search.alternations.settings import SMOOTHING, SOUND
from breeder.search.alternations.sounds import Sounds

Family = list[tuple[Sounds, Exponent]]

_STRENGTHS = (0.0, 0.5, 1.0)  # the best is chosen on so many stems, each without itself:
_TESTED = 1600
_LARGEST_FAMILY = 24  # more neighbours would only take longer


class Neighbours:
    """The stems of each large cell that has rivals, by their edges."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._families: dict[tuple[str, int, Sounds], Family] = defaultdict(list)
        cells = [cell for cell in choices.contested if len(choices.taken[cell]) > MANY]
        taken = [(stem, cell, exponent) for cell in cells for stem, exponent in choices.taken[cell]]
        for stem, cell, exponent in taken:
            for side in (side for side in (START, END) if len(choices.markings(cell, side)) > 1):
                for length in range(1, len(stem) + 1):
                    self._families[cell, side, stem[::side][:length]].append((stem, exponent))
        tried = taken[:: 1 + len(taken) // _TESTED]
        found = self._lifts([(stem, cell) for stem, cell, _ in tried], is_left_out=True)

        def fit(strength: float) -> float:
            pairs = zip(found, tried, strict=True)
            return round(sum(_lifted(*each, strength).get(own[2], 0) for each, own in pairs), 6)

        self.strength = max(_STRENGTHS, key=fit)

    def odds(self, items: Sequence[Item]) -> list[Odds]:
        """Those of `Choices.odds`, in the light of each stem's neighbours."""
        if not self.strength:
            return self._choices.odds(items)
        return [_lifted(*each, self.strength) for each in self._lifts(items, is_left_out=False)]

    def _lifts(self, items: Sequence[Item], is_left_out: bool) -> list[tuple[Odds, Odds]]:
        """Each item's odds, and what its neighbours would add to them."""
        families = [
            [self._family(*item, side, is_left_out) for side in (START, END)] for item in items
        ]
        asked = dict.fromkeys(items)
        for (_, cell), own in zip(items, families, strict=True):
            asked |= dict.fromkeys((stem, cell) for stem, _ in chain(own[0][1], own[1][1]))
        usual, found = dict(zip(asked, self._choices.odds([*asked]), strict=True)), []
        for (stem, cell), own in zip(items, families, strict=True):
            lifts = dict.fromkeys(usual[stem, cell], 0.0)
            for at, (allowance, family) in enumerate(own):
                observed = Counter(exponent[at] for _, exponent in family)
                expected: dict[Marking, float] = defaultdict(float)
                for exponent, level in chain(*(usual[other, cell].items() for other, _ in family)):
                    expected[exponent[at]] += exp(level)
                for each in lifts:
                    lifts[each] += log(
                        (observed[each[at]] + allowance) / (expected[each[at]] + allowance)
                    )
            found.append((usual[stem, cell], lifts))
        return found

    def _family(
        self, stem: Sounds, cell: str, side: int, is_left_out: bool
    ) -> tuple[float, Family]:
        """An allowance for chance, and the stems that share most of one side."""
        for length in range(len(stem), 0, -1):
            family = self._families.get((cell, side, stem[::side][:length]), [])[:_LARGEST_FAMILY]
            if family := [each for each in family if not is_left_out or each[0] != stem]:
                by_chance = len(self._choices.taken[cell]) * exp(-SOUND * length)
                return 1 / SMOOTHING + by_chance, family
        return 1.0, []


def _lifted(odds: Odds, lifts: Odds, strength: float) -> Odds:
    return normalised({e: odds[e] + strength * lifts[e] for e in odds}) if odds else odds
