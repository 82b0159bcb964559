"""The kinds of change that some inputs undergo, widened by features.

A change of any other kind is never a candidate, as if its faithfulness were undominated.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import groupby, pairwise, product
from operator import and_, or_
from typing import NamedTuple

from phonology import roles as r
from phonology.features.chart import VOWEL, Chart
from phonology.features.geometry import bits
from phonology.matching.faithfulness import NONE, difference, origins_of
from phonology.words import Word

MOST_INSERTED = 3  # segments in a row
LIKENESS = 0.6  # the share of their feature changes that two changes of one kind have in common

# Where in a word a change is made. What happens inside a root may happen at its edges too.
IN_AFFIX, AT_START, AT_END, IN_ROOT = 1, 2, 4, 8
_WHOLE_ROOT = AT_START | AT_END | IN_ROOT
ANYWHERE = IN_AFFIX | _WHOLE_ROOT

_MAIN = r.IS_NUCLEUS | r.IS_STRESSED

Link = tuple[str, str]  # an input segment and its output, either of which may be ""


class Changes(NamedTuple):
    """What Gen may do to an input."""

    links: Mapping[Link, int]  # each with the places where it is made
    most_inserted: int
    metathesis: bool
    stresses: int  # the roles that Gen places, with their feet; 0 if inputs keep their stress
    may_be_unstressed: bool
    one_main_stress: bool = True

    def widened(self, segments: Sequence[str], chart: Chart) -> "Changes":
        """With the like changes of some segments.

        Deletion spreads over a natural class, and a change to the segments that can mirror it.

        >>> from phonology import IPA, read_word
        >>> list(changes_in([read_word("ad → at")], IPA).widened("adtbp", IPA).links)
        [('b', 'p'), ('d', 't')]
        """
        seen, found = self.links, dict(self.links)
        for is_vowel in (False, True):
            kind = [each for each in segments if (chart.sonority(each) == VOWEL) == is_vowel]
            for link, model in _analogues(seen, kind, chart):
                found[link] = found.get(link, 0) | seen[model]
        return self._replace(links=dict(sorted(found.items())))


@lru_cache(maxsize=1 << 16)
def aligned_origins(
    source: tuple[str, ...], surface: tuple[str, ...], chart: Chart
) -> tuple[int, ...]:
    """`origins_of`, remembered. Many words differ only after a beginning that is alike."""
    if source and source[:1] == surface[:1]:
        rest = aligned_origins(source[1:], surface[1:], chart)
        return (0, *(NONE if at == NONE else at + 1 for at in rest))
    return origins_of(source, surface, chart)


def origins(word: Word, chart: Chart) -> tuple[int, ...]:
    """For each segment of a candidate, its place in the input, or NONE."""
    return word.origins or aligned_origins(word.source or word.segments, word.segments, chart)


def links_of(word: Word, chart: Chart) -> list[Link]:
    """What a candidate has deleted, inserted and changed."""
    return [link for link, _ in _edits(word, chart)]


def has_metathesis(word: Word, chart: Chart) -> bool:
    return any(a > b for a, b in pairwise(at for at in origins(word, chart) if at != NONE))


def places_in(roles: Sequence[int]) -> list[int]:
    """The place of each gap and each segment of an input, in turn. A boundary is the affix's."""
    affixes = [role & r.IS_AFFIX for role in roles]
    places = [IN_AFFIX if affixes[0] else AT_START]
    for before, own, after in zip([1, *affixes], affixes, [*affixes[1:], 1], strict=False):
        edges = (AT_START if before else 0) | (AT_END if after else 0)
        places.append(IN_AFFIX if own else edges or IN_ROOT)
        places.append(IN_AFFIX if own or after else IN_ROOT)
    return [*places[:-1], IN_AFFIX if affixes[-1] else AT_END]


def _edits(word: Word, chart: Chart) -> Iterator[tuple[Link, int]]:
    """Each change, with its number among the input's gaps and segments."""
    source, kept, gap = word.source or word.segments, origins(word, chart), 0
    for at, new in zip(kept, word.segments, strict=True):
        if at == NONE:
            yield ("", new), gap
        elif source[at] != new:
            yield (source[at], new), 2 * at + 1
        gap = max(gap, 2 * at + 2)
    yield from (((old, ""), 2 * at + 1) for at, old in enumerate(source) if at not in kept)


def changes_in(words: Sequence[Word], chart: Chart) -> Changes:
    """The changes that some candidates show."""
    seen: dict[Link, int] = {}
    for word in words:
        for link, at in _edits(word, chart):
            place = places_in(word.source_roles or [0] * len(word.source or ()))[at]
            seen[link] = seen.get(link, 0) | (_WHOLE_ROOT if place == IN_ROOT else place)
    places = [origins(word, chart) for word in words]
    runs = [len([*run]) for each in places for at, run in groupby(each) if at == NONE]
    stresses = [reduce(or_, word.roles) & r.STRESS for word in words]
    is_predictable = any(map(_is_restressed, words, places))
    return Changes(
        seen,
        min(max(runs, default=0), MOST_INSERTED),
        any(has_metathesis(word, chart) for word in words),
        reduce(or_, stresses, r.IS_STRESSED) if is_predictable else 0,
        not all(stress & r.IS_STRESSED for stress in stresses),
        all(sum(role & _MAIN == _MAIN for role in word.roles) < 2 for word in words),
    )


def faithfulness_for(changes: Changes, chart: Chart) -> list[str]:
    """Few constraints that between them mark every change, in the notation.

    >>> from phonology import IPA
    >>> faithfulness_for(Changes({("d", "t"): AT_END, ("", "ə"): IN_AFFIX}, 1, False, 0, True), IPA)
    ['Dep', 'Ident(voice)']
    """
    geometry, links = chart.geometry, changes.links
    names = []
    if any(not new for _, new in links):
        names.append("Max")
    if any(not old for old, _ in links):
        names.append("Dep")
    left = [difference(old, new, chart) for old, new in links if old and new]
    while left := [nodes for nodes in left if nodes]:
        # Place and tone change as wholes. Any other feature is named.
        covers = Counter(_named(nodes, chart) for nodes in left)
        options = sorted({node for nodes in covers for node in nodes})
        best = max(options, key=lambda node: sum(n for ns, n in covers.items() if node in ns))
        names.append(f"Ident({geometry.names[best]})")
        left = [nodes for nodes in left if not nodes & geometry.subtree[best]]
    return [*names, "Linearity"] if changes.metathesis else names


def _named(nodes: int, chart: Chart) -> tuple[int, ...]:
    geometry = chart.geometry
    gained = [node for node in bits(nodes) if not geometry.is_binary(node)]
    wholes = [n if geometry.parent[n] == 0 else geometry.parent[n] for n in gained]
    hidden = sum({geometry.subtree[node] for node in wholes})
    return (*wholes, *bits(nodes & ~hidden))


def _is_restressed(word: Word, places: Sequence[int]) -> bool:
    given = (*(word.source_roles or [0] * len(word.source or ())), 0)
    return word.source is not None and any(
        role & r.IS_NUCLEUS and (role ^ given[at]) & r.STRESS
        for role, at in zip(word.roles, places, strict=True)
    )


def _analogues(
    seen: Collection[Link], kind: Sequence[str], chart: Chart
) -> Iterator[tuple[Link, Link]]:
    """Changes among the vowels, or among the consonants, each with one like it that was seen."""
    deleted = [old for old, new in seen if not new and old in kind]
    for old, model in product(_smallest_class(deleted, kind, chart), deleted):
        yield (old, ""), (model, "")
    yield from product([(old, new) for old, new in seen if not old and new in kind], repeat=2)
    shifts = {(old, new): shift(old, new, chart) for old, new in seen if new and old in kind}
    for old in kind if shifts else ():
        own = {new: shift(old, new, chart) for new in kind if new != old}
        for link, theirs in shifts.items():
            likeness = {new: _likeness(its, theirs) for new, its in own.items()}
            best = max([LIKENESS, *likeness.values()])
            yield from (((old, new), link) for new, value in likeness.items() if value == best)


def shift(old: str, new: str, chart: Chart) -> int:
    """A bit for each node or plus value that is gained, and one for each that is lost."""
    binary = chart.geometry.binary
    before, after = (has & ~binary | plus for has, plus in map(chart.masks, (old, new)))
    return (after & ~before) << 64 | before & ~after


def _likeness(first: int, second: int) -> float:
    return 2 * (first & second).bit_count() / max(first.bit_count() + second.bit_count(), 1)


def _smallest_class(members: Iterable[str], among: Sequence[str], chart: Chart) -> list[str]:
    if not (masks := [chart.masks(each) for each in members]):
        return []
    plus = masks[0][1]
    return chart.natural_class(
        reduce(and_, (has & ~(its ^ plus) for has, its in masks)), plus, among
    )
