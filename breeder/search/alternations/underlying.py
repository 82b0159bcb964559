"""A first guess at each stem's underlying form, given the exponent of each of its words.

A neutralisation can be predicted in one direction only. So at each place in a stem, the guess is
the alternant from which the others follow most surely.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import product
from math import exp, log
from typing import NamedTuple

from breeder.search.alternations.choices import normalised
from breeder.search.alternations.exponents import END, START
from breeder.search.alternations.segmenting import Row, Slot, plainest_stem
from breeder.search.alternations.settings import SOUND
from breeder.search.alternations.sounds import Kind, Sounds, aligned, distance, kinds_between
from breeder.search.settings import DECIMALS
from phonology.features.chart import Chart
from phonology.matching.faithfulness import NONE

_Context = tuple[str, bool, bool]  # a cell, and whether a site is first, or last, in its stem
_PASSES = 3
_FORBIDDING = 100  # any cost that outweighs all the others would do


class Realisation(NamedTuple):
    """What a word has for its prefix, its suffix and its stem.

    The stem's parts are what stands before its first sound, for that sound, after it, and so on.
    """

    prefix: Sounds
    parts: list[Sounds]
    suffix: Sounds


class _Site(NamedTuple):
    """A place in a stem: what it is in each context, and P(each alternant is underlying)."""

    seen: list[tuple[_Context, Sounds]]
    beliefs: dict[Sounds, float]


def realisations(row: Row, chart: Chart) -> list[Realisation]:
    """A row's words, aligned with its plainest stem."""
    _, stem = plainest_stem(row, chart)
    found = []
    for _, exponent, word in row:
        sounds, origins = exponent.attach(stem, chart) or (stem, tuple(range(len(stem))))
        parts: list[Sounds] = [()] * (2 * len(sounds) + 1)
        place = 0
        for origin, sound in zip(aligned(sounds, word, chart), word, strict=True):
            place = place + place % 2 if origin == NONE else max(place, 2 * origin + 1)
            parts[place] += (sound,)
        own = {origin: at for at, origin in enumerate(origins) if origin != NONE}
        first, last = 2 * min(own.values(), default=0), 2 * max(own.values(), default=0) + 2
        of_stem = []
        for origin, sound in enumerate(stem):  # what its exponent removes says nothing of a sound
            at = own.get(origin)
            of_stem += [(), (sound,)] if at is None else parts[2 * at : 2 * at + 2]
        found.append(
            Realisation(sum(parts[: first + 1], ()), [*of_stem, parts[last]], sum(parts[last:], ()))
        )
    return found


def other_shapes(rows: Sequence[Row], chart: Chart) -> list[tuple[Slot, Sounds]]:
    """The allomorphs of the affixes that several words show, the commonest first."""
    counts: Counter[tuple[Slot, Sounds]] = Counter()
    for row in rows:
        for (cell, exponent, _), found in zip(row, realisations(row, chart), strict=True):
            prefix, suffix = exponent.affixes
            if prefix and found.prefix not in (prefix, ()):
                counts[(cell, START), found.prefix] += 1
            if suffix and found.suffix not in (suffix, ()):
                counts[(cell, END), found.suffix] += 1
    shapes, taken = [], Counter[Slot]()
    for (slot, form), count in counts.most_common():
        taken[slot] += 1
        if count > 1 and taken[slot] <= 2:
            shapes.append((slot, form))
    return shapes


def first_stems(
    rows: Sequence[Row],
    chart: Chart,
    avoided: Collection[Kind],
    is_lexical: Callable[[Kind], bool],
) -> list[Sounds]:
    """Expectation maximisation of P(alternant | underlying sound, cell, edge of the stem).

    Each site is judged by the others, and needs an `avoided` kind of change only if it must. Where
    it alternates in a way that is lexical, it is as in the first word of its row.
    """
    stems = [_sites(row, chart) for row in rows]
    sites = [site for own in stems for site in own]
    counts: dict[Hashable, float] = defaultdict(float)
    sizes = Counter(each.cell for row in rows for each in row)

    def count(site: _Site, sign: int) -> None:
        for (old, belief), (context, new) in product(site.beliefs.items(), site.seen):
            counts[context, old] += sign * belief
            counts[context, old, new] += sign * belief
            counts[context[0], kinds_between(old, new, chart)] += sign * belief

    def cost(context: _Context, old: Sounds, new: Sounds) -> float:
        kinds = kinds_between(old, new, chart)
        if not old and not new:
            return 0.0
        # b → p in a cell makes d → t likelier there.
        strangeness = distance(old, new, chart) if old else SOUND * len(new)
        strangeness /= 1 + max(counts[context[0], kinds], 0)
        times = max(counts[context, old, new], 0) + exp(-strangeness) / 2
        chances = max(counts[context, old], 0) if old else sizes[context[0]]
        return log((chances + 1 / 2) / times) + _FORBIDDING * sum(k in avoided for k in kinds)

    for site in sites:
        count(site, 1)
    doubtful = [site for site in sites if len(site.beliefs) > 1]
    for site in doubtful * _PASSES:
        count(site, -1)
        levels = {
            old: -SOUND * len(old) / 2 - sum(cost(c, old, new) for c, new in site.seen)
            for old in site.beliefs
        }
        site.beliefs.update({old: exp(level) for old, level in normalised(levels).items()})
        count(site, 1)

    def chosen(site: _Site) -> Sounds:
        old = max(site.beliefs, key=lambda old: round(site.beliefs[old], DECIMALS))
        kinds = (kind for _, new in site.seen for kind in kinds_between(old, new, chart))
        return site.seen[0][1] if any(map(is_lexical, kinds)) else old

    return [sum(map(chosen, own), ()) or row[0].word for row, own in zip(rows, stems, strict=True)]


def _sites(row: Row, chart: Chart) -> list[_Site]:
    parts = (found.parts for found in realisations(row, chart))
    columns = [column for column in zip(*parts, strict=True) if any(column)]
    sites = []
    for at, alternants in enumerate(columns):
        is_last = all(() in later for later in columns[at + 1 :])
        contexts = [(each.cell, at == 0, is_last) for each in row]
        beliefs = dict.fromkeys(alternants, 1 / len(set(alternants)))
        sites.append(_Site([*zip(contexts, alternants, strict=True)], beliefs))
    return sites
