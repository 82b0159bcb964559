"""Rival lexicons for some paradigms. Nothing here decides among them: the cost does."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from breeder.search.alternations.differences import exponents_between
from breeder.search.alternations.exponents import END, START, Exponent
from breeder.search.alternations.lexicon import Entries, Entry, Paradigms, derivations_of
from breeder.search.alternations.problem import Form, Problem
from breeder.search.alternations.segmenting import (
    Affixes,
    Regular,
    Row,
    Slot,
    cut_at_shared_part,
    regular_exponents,
    segmentations,
)
from breeder.search.alternations.settings import FEW
from breeder.search.alternations.sounds import (
    SWAP,
    Kind,
    Sounds,
    correspondents,
    kind_of,
    kinds_between,
    segment_of,
    sounds_of,
    stressed_like,
)
from breeder.search.alternations.underlying import first_stems, other_shapes
from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart
from phonology.words import read_word

_TRIED = 4  # kinds of change, or shapes of affixes, of each sort of neighbour


class Dictated(NamedTuple):
    """The underlying forms that a user has fixed."""

    stems: Mapping[str, Sounds]
    affixes: Affixes

    @classmethod
    def of(cls, underlying: Mapping[str, str], problem: Problem) -> "Dictated":
        """From forms by the names of stems and cells. In a cell's, - stands for the stem."""
        if underlying and not problem.has_paradigms:
            raise InputError(
                f"{problem.name} gives its inputs, so it has no underlying forms to fix."
            )
        names, stems, affixes = {form.stem for form in problem.forms}, {}, {}

        def read(text: str) -> Sounds:
            return sounds_of(read_word(text, problem.chart))

        for name, text in underlying.items():
            if name in problem.cells and text.count("-") == 1:
                for side, part in zip((START, END), text.strip("/").split("-"), strict=True):
                    affixes[name, side] = read(part) if part else ()
            elif name in names:
                stems[name] = read(text)
            elif name in problem.cells:
                raise InputError(f"Write the form of {name} with - for the stem, as in -z or un-.")
            else:
                hint = suggestion(name, [*problem.cells, *sorted(names)])
                raise InputError(f"{problem.name} has no stem or cell called {name!r}. {hint}")
        return cls(stems, affixes)


class Stems(Enum):
    """Where underlying forms come from."""

    FIRST = "a stem's word in the first cell that it has, less the affixes"
    SHARED = "what all its words share"
    ALTERNANTS = "at each place, the alternant that predicts the others"


@dataclass(frozen=True)
class Proposal:
    """A way of making entries.

    Parameters
    ----------
    regular
        Each cell's usual exponent. The cell that stems are best taken from is the first.
    stores_stress
        If not, the grammar must place it.
    phonological
        The kinds of change that are left to the grammar, or None for all that are not `lexical`.
        Any other is made part of a word's exponent.
    avoided
        Kinds of change that are to be seen the other way round.
    """

    chart: Chart
    dictated: Dictated
    regular: Regular
    stores_stress: bool
    phonological: frozenset[Kind] | None = None
    lexical: frozenset[Kind] = frozenset()
    avoided: frozenset[Kind] = frozenset()
    stems: Stems = Stems.ALTERNANTS

    def is_lexical(self, kind: Kind) -> bool:
        return kind in self.lexical or kind.alternation in self.lexical

    def is_phonological(self, kind: Kind) -> bool:
        return not self.is_lexical(kind) if self.phonological is None else kind in self.phonological

    def entries(self, paradigms: Paradigms) -> Entries:
        cells = dict.fromkeys(form.cell for forms in paradigms.values() for form in forms)
        regular = {
            **self.regular,
            **{cell: Exponent() for cell in cells if cell not in self.regular},
        }
        rows = self.rows(paradigms)
        if self.stems is Stems.ALTERNANTS:
            guesses = first_stems(rows, regular, self.chart, self.avoided, self.is_lexical)
        else:
            guesses = [self._plain_stem(row, regular) for row in rows]
        stems = {
            name: self.dictated.stems.get(name, stem)
            for name, stem in zip(paradigms, guesses, strict=True)
        }
        inputs = {
            (name, form): self._input(stems[name], regular[form.cell], self._heard(form))
            for name, forms in paradigms.items()
            for form in forms
        }
        exponents = exponents_for(inputs, stems, regular, self.chart)
        return {
            name: Entry(stems[name], forms, [exponents[name, form] for form in forms])
            for name, forms in paradigms.items()
        }

    def rows(self, paradigms: Paradigms) -> list[Row]:
        rank = defaultdict(lambda: len(self.regular), {c: at for at, c in enumerate(self.regular)})
        rows = ([(f.cell, self._heard(f)) for f in forms] for forms in paradigms.values())
        return [sorted(row, key=lambda word: rank[word[0]]) for row in rows]

    def moves(self, paradigms: Paradigms, entries: Entries) -> Iterator["Move"]:
        """Changes to try on it, or on a better one, given the entries that it has led to."""
        kinds = [kind for kind, stems in _kinds_in(entries, self.chart).most_common() if stems > 1]
        shapes = other_shapes(self.rows(paradigms), self.regular, self.chart) if kinds else []
        shapes = [(slot, form) for slot, form in shapes if slot not in self.dictated.affixes]
        for kind in kinds[:_TRIED]:
            turned = [
                (slot, form)
                for slot, form in reversed(shapes)
                if kinds_between(self._affix(slot), form, self.chart) == (kind,)
            ]
            yield Move(dict(turned), avoided=frozenset([kind]))
        for slot, form in shapes[: 2 * _TRIED]:
            yield Move({slot: form})
        for alternation in [*dict.fromkeys(kind.alternation for kind in kinds)][:_TRIED]:
            yield Move({}, lexical=frozenset([alternation]))

    def moved(self, move: "Move") -> "Proposal":
        regular = dict(self.regular)
        for (cell, side), form in move.affixes.items():
            prefix, suffix = regular[cell].affixes
            regular[cell] = (
                Exponent.of(form, suffix) if side == START else Exponent.of(prefix, form)
            )
        avoided, lexical = self.avoided | move.avoided, self.lexical | move.lexical
        return replace(self, regular=regular, avoided=avoided, lexical=lexical)

    def _affix(self, slot: Slot) -> Sounds:
        prefix, suffix = self.regular[slot[0]].affixes
        return prefix if slot[1] == START else suffix

    def _heard(self, form: Form) -> Sounds:
        return sounds_of(form.word) if self.stores_stress else form.word.segments

    def _plain_stem(self, row: Row, regular: Regular) -> Sounds:
        cell, word = row[0]
        if self.stems is Stems.SHARED:
            return cut_at_shared_part(row, self.chart)[0][1] or word
        prefix, suffix = regular[cell].affixes
        stem = word[len(prefix) :] if word[: len(prefix)] == prefix else word
        return (stem[: -len(suffix)] if suffix and stem[-len(suffix) :] == suffix else stem) or word

    def _input(self, stem: Sounds, exponent: Exponent, word: Sounds) -> Sounds:
        """A word with its phonological changes undone."""
        attached = exponent.attach(stem, self.chart)
        if not attached or self.phonological == frozenset():
            return word
        kinds = kinds_between(attached.sounds, word, self.chart)
        if SWAP in kinds:
            return attached.sounds if all(map(self.is_phonological, kinds)) else word
        sounds = []
        for old, new in correspondents(attached.sounds, word, self.chart):
            kind = kind_of(old, new, self.chart)
            if not kind or not self.is_phonological(kind):
                sounds.append(new)
            elif old:
                sounds.append(stressed_like(segment_of(old), new or old))
        return tuple(filter(None, sounds))


class Move(NamedTuple):
    """Other shapes for some affixes, and more kinds of change that are avoided or lexical."""

    affixes: Affixes
    avoided: frozenset[Kind] = frozenset()
    lexical: frozenset[Kind] = frozenset()


def exponents_for(
    inputs: Mapping[tuple[str, Form], Sounds],
    stems: Mapping[str, Sounds],
    regular: Regular,
    chart: Chart,
) -> dict[tuple[str, Form], Exponent]:
    """For each word of each stem, an exponent that gives its input: the regular one if it can."""
    by_cell, exponents = defaultdict(list), {}
    for name, form in inputs:
        by_cell[form.cell].append((name, form))
    for cell, keys in by_cell.items():
        usual = regular.get(cell, Exponent())
        pairs = [(stems[name], inputs[name, form]) for name, form in keys]
        fits = [(made := usual.attach(stem, chart)) and made.sounds == form for stem, form in pairs]
        own = [usual] * len(keys) if all(fits) else exponents_between(pairs, chart)
        for key, is_regular, exponent in zip(keys, fits, own, strict=True):
            exponents[key] = usual if is_regular else exponent
    return exponents


def openings(paradigms: Paradigms, dictated: Dictated, chart: Chart) -> Iterator[Proposal]:
    """With no phonology, and then with one exponent for each cell and all else phonology."""
    forms = [form for own in paradigms.values() for form in own]
    is_stressed = any(sounds_of(form.word) != form.word.segments for form in forms)
    for stores_stress in (True, False) if is_stressed else (True,):
        bare = Proposal(
            chart, dictated, dict.fromkeys(_by_plainness(forms), Exponent()), stores_stress
        )
        cuts = [
            regular_exponents(each)
            for each in segmentations(bare.rows(paradigms), dictated.affixes, chart)
        ]
        cuts = [{cell: regular[cell] for cell in bare.regular} for regular in cuts]
        if not dictated.affixes:
            plain = replace(bare, regular=cuts[0], phonological=frozenset())
            yield from (replace(plain, stems=stems) for stems in Stems)
            cuts.append(
                _commonest(replace(plain, stems=Stems.FIRST).entries(paradigms), bare.regular)
            )
        for regular in {(*each.values(),): each for each in cuts}.values():
            proposal = replace(bare, regular=regular)
            kinds = _kinds_in(proposal.entries(paradigms), chart)
            rare = frozenset(kind for kind, stems in kinds.items() if stems <= FEW)
            if len(rare) > FEW:
                yield replace(proposal, lexical=rare)
            yield proposal


def _kinds_in(entries: Entries, chart: Chart) -> Counter[Kind]:
    """In how many stems the grammar must make each kind of change."""
    pairs = dict.fromkeys(
        (each.name, kind)
        for each in derivations_of(entries, chart)
        for kind in kinds_between(each.word.source or (), each.word.segments, chart)
    )
    return Counter(kind for _, kind in pairs)


def _by_plainness(forms: Iterable[Form]) -> list[str]:
    """The cells, with first that whose words are many and short."""
    lengths = defaultdict(list)
    for form in forms:
        lengths[form.cell].append(len(form.word.segments))
    return sorted(lengths, key=lambda c: ((sum(lengths[c]) + max(lengths[c])) / len(lengths[c]), c))


def _commonest(entries: Entries, cells: Iterable[str]) -> dict[str, Exponent]:
    counts: dict[Slot, Counter] = defaultdict(Counter)
    for entry in entries.values():
        for form, exponent in entry.words():
            for marking in exponent or ():
                counts[form.cell, marking.side][marking] += 1
    usual = {slot: own.most_common(1)[0][0] for slot, own in counts.items()}
    return {cell: Exponent(usual[cell, START], usual[cell, END]) for cell in cells}
