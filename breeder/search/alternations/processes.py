"""A grammar with its Gen: what becomes of an input."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from breeder.experiment.changes import Changes, Link, changes_in, shift
from breeder.experiment.gen import Gen, joins_in, onsets_of
from breeder.search.alternations.rivals import Rivals
from breeder.search.alternations.settings import BEAM, FOOTINGS
from breeder.search.alternations.sounds import (
    REMEMBERED,
    SWAP,
    Kind,
    Sounds,
    correspondents,
    is_vowel,
    kind_of,
    sounds_of,
    unstressed,
)
from phonology.features.chart import Chart, spelling
from phonology.features.ipa import letters_and_marks
from phonology.features.tone import split_tone, with_tone
from phonology.grammar import Grammar
from phonology.matching.corpus import Inventory
from phonology.words import Word

Outputs = list[tuple[Word, float]]  # of one input with their probabilities, the likeliest first


@dataclass(frozen=True)
class Surface:
    """What a language's words are made of."""

    spoken: frozenset[str]
    joins: list[list[bool]]  # as from `joins_in`

    @classmethod
    def of(cls, words: Sequence[Word], chart: Chart) -> "Surface":
        """Only onsets that begin a word, or that the writer has marked off, are beyond doubt."""
        beginnings = []
        for word in words:
            end = None if "." in word.text else word.syllables()[0].stop
            beginnings.append(Word("", word.segments[:end], word.roles[:end]))
        joins = joins_in(words, onsets_of(beginnings), chart)
        return cls(frozenset(s for word in words for s in word.segments), joins.tolist())


@dataclass(frozen=True)
class Phonology:
    """Gen makes the changes that are `shown`, and their like, in the places where they are."""

    chart: Chart
    surface: Surface
    shown: Changes
    underlying: frozenset[str]  # the segments of the inputs
    grammar: Grammar = Grammar([], np.empty(0))  # noqa: RUF009 (it is never changed)
    _gens: dict[frozenset[str], Gen] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, words: Sequence[Word], surface: Surface, chart: Chart) -> "Phonology":
        """With no grammar yet, for some candidates."""
        underlying = frozenset(segment for word in words for segment in word.source or ())
        return cls(chart, surface, changes_in(words, chart), underlying)

    @property
    def is_idle(self) -> bool:
        """Whether every input is its own only output."""
        return not (self.shown.links or self.shown.metathesis or self.shown.stresses)

    @property
    def kinds(self) -> frozenset[Kind]:
        kinds = frozenset(filter(None, (kind_of(*link, self.chart) for link in self.shown.links)))
        return kinds | {SWAP} if self.shown.metathesis else kinds

    def heard(self, word: Word) -> Sounds:
        """A word without its stress, if that is the grammar's to give."""
        return word.segments if self.shown.stresses else sounds_of(word)

    @cached_property
    def links(self) -> Mapping[Link, int]:
        """Every change that Gen makes, with its places."""
        return self.gen().changes.links

    def may_give(self, source: Sounds, surface: Sounds) -> bool:
        """Whether Gen has all the changes that this needs, in some place or other."""
        if source == surface or self.is_idle:
            return source == surface
        if self.shown.metathesis:
            pairs = correspondents(unstressed(source), unstressed(surface), self.chart)
            return all(old == new or (old, new) in self.links for old, new in pairs)
        # Bit n of `made` says that the source so far may give the first n sounds of the surface.
        places, made = self._places(surface), 1
        for segment in (*unstressed(source), None):
            for _ in range(self.shown.most_inserted):
                made |= (made & places[""]) << 1
            if segment is not None:
                made = (made & places[segment]) << 1 | (made if (segment, "") in self.links else 0)
        return bool(made >> len(surface))

    def _places(self, surface: Sounds) -> dict[str, int]:
        """For each segment, or for none, a bit for each sound of a word that it may become."""
        if surface not in self._known_places:
            places = self._known_places[surface] = defaultdict(int)
            for at, segment in enumerate(unstressed(surface)):
                for old in (segment, *(old for old, new in self.links if new == segment)):
                    places[old] |= 1 << at
        return self._known_places[surface]

    @cached_property
    def _known_places(self) -> dict[Sounds, dict[str, int]]:
        return {}

    def gen(self, new: frozenset[str] = frozenset()) -> Gen:
        """The one that knows some further segments."""
        if new not in self._gens:
            spoken, chart = self.surface.spoken, self.chart
            known = spoken | self.underlying | new
            assimilated = dict(_other_places(self.shown.links, known, chart))
            segments = _reachable(known | {each for _, each in assimilated}, self.shown, chart)
            changed = {old for old, _ in self.shown.links if old}
            unspoken = {each for each in changed - spoken if _is_unspecified(each, spoken, chart)}
            changes = self.shown.widened(segments, chart)
            links = {
                link: at
                for link, at in (assimilated | {**changes.links}).items()
                if link[1] not in unspoken
            }
            self._gens[new] = Gen(
                changes._replace(links=links),
                Inventory(segments, chart),
                np.array(self.surface.joins),
                unspoken,
                FOOTINGS,
                rhythms=(2, 3),
            )
        return self._gens[new]

    def outputs(self, inputs: Sequence[Word], top: int = 3 * BEAM) -> list[Outputs]:
        """The likeliest outputs of each input. They do not depend on the other inputs."""
        return self._by_gen(inputs, lambda gen, some: gen.produce(self.grammar, some, BEAM, top))

    def log_probabilities(self, words: Sequence[Word]) -> list[float]:
        """Of some candidates, among the rivals that are one change away."""
        if self.is_idle:
            return [0.0 if word.source == word.segments else -np.inf for word in words]
        return self._by_gen(
            words,
            lambda gen, some: (
                Rivals(gen, some, grammar=self.grammar).log_probabilities(self.grammar).tolist()
            ),
        )

    def _by_gen(self, words: Sequence[Word], work: Callable[[Gen, list[Word]], list]) -> list:
        """A new segment widens Gen, but only for the words that have it."""
        known, groups = self.gen().inventory.number.keys(), defaultdict(list)
        for at, word in enumerate(words):
            groups[frozenset({*word.segments, *(word.source or ())} - known)].append(at)
        results: dict[int, object] = {}
        for new, places in groups.items():
            for start in range(0, len(places), _BATCH):
                some = places[start : start + _BATCH]
                found = work(self.gen(new), [words[at] for at in some])
                results.update(zip(some, found, strict=True))
        return [results[at] for at in range(len(words))]


_BATCH = 1024  # words whose candidates are held at one time


def _is_unspecified(segment: str, spoken: Iterable[str], chart: Chart) -> bool:
    """Whether it is what two spoken segments have in common, as L is of l and r."""
    is_toneless = chart.geometry.tone and any(split_tone(each)[0] == segment for each in spoken)
    return not is_toneless and len(chart.natural_class(*chart.masks(segment), [*spoken])) > 1


def _other_places(
    links: Mapping[Link, int], segments: frozenset[str], chart: Chart
) -> Iterator[tuple[Link, int]]:
    """A consonant that changes its place alone may take that of any other."""
    geometry = chart.geometry
    if (node := geometry.find("Place")) is None:
        return
    place = geometry.subtree[node]
    ignored = place | 1 << (geometry.find("strid") or node)

    def part(segment: str, nodes: int) -> tuple[int, int]:
        present, plus = chart.masks(segment)
        return present & nodes, plus & nodes

    places = {part(segment, place) for segment in segments if not is_vowel(segment, chart)}
    for (old, new), where in links.items():
        if old and new and not is_vowel(old, chart) and part(old, ~ignored) == part(new, ~ignored):
            for other in dict.fromkeys([*sorted(segments), *chart.table]):
                is_alike = other != old and part(other, ~ignored) == part(old, ~ignored)
                if is_alike and (other in segments or part(other, place) in places):
                    yield (old, other), where


def _reachable(segments: frozenset[str], shown: Changes, chart: Chart) -> list[str]:
    """Some segments, and all that the changes lead to or from. A bearer may take any tone."""
    parts = [chart.split_tone(segment) for segment in segments]
    bases = {base for base, _ in parts}
    for link in shown.links:
        old, new = (chart.split_tone(segment)[0] for segment in link)
        if old and new and old != new:
            kin = [b for b, _ in parts if is_vowel(b, chart) == is_vowel(old, chart)]
            for before, after in ((old, new), (new, old)):
                bases |= {image for base in kin if (image := _image(base, before, after, chart))}
    kinds = {chart.sonority(base) for base, marks in parts if marks}
    bearers = [base for base in bases if chart.sonority(base) in kinds]
    toned = {with_tone(*pair) for pair in product(bearers, {marks for _, marks in parts})}
    return sorted(segments | toned | bases.difference(bearers))


@lru_cache(maxsize=REMEMBERED)
def _image(segment: str, old: str, new: str, chart: Chart) -> str | None:
    """What a segment becomes if its features change as those of `old` do, as ʒ → ʃ by z → s."""
    before, after = (set(letters_and_marks(each)[1]) for each in (old, new))
    text = "".join(c for c in spelling(segment) if c not in before - after)
    texts = [text + "".join(sorted(after - before - set(text))), *chart.table]
    letters, marks = letters_and_marks(segment)
    if marks and chart.symbol(letters) and (bare := _image(letters, old, new, chart)):
        texts.insert(0, bare + marks)  # so ɡʲ becomes kʲ, and not the k̟ that has its features
    wanted, options = shift(old, new, chart), filter(None, map(chart.symbol, texts))
    return next((each for each in options if shift(segment, each, chart) == wanted), None)
