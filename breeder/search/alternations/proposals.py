"""Rival lexicons for some paradigms. Nothing here decides among them: the cost does."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from breeder.search.alternations.differences import exponents_between
from breeder.search.alternations.exponents import END, START, Exponent
from breeder.search.alternations.lexicon import Entries, Entry, Paradigm, Paradigms, derivations_of
from breeder.search.alternations.problem import Form, Problem
from breeder.search.alternations.segmenting import (
    Affixes,
    Marked,
    Row,
    Slot,
    exponent_in,
    in_its_class,
    segmentations,
)
from breeder.search.alternations.settings import FEW, TRIED
from breeder.search.alternations.sounds import (
    SWAP,
    Kind,
    Sounds,
    correspondents,
    kind_of,
    kinds_between,
    segment_of,
    shared_start,
    sounds_of,
    stressed_like,
)
from breeder.search.alternations.underlying import first_stems, other_shapes
from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart
from phonology.words import read_word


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

    def obeyed(self, entries: Entries) -> Entries:
        """A dictated affix may have rarer rivals. The words of a commoner one are listed whole."""
        if not self.affixes:
            return entries
        counts = Counter(
            (form.cell, marking.side, marking.affix)
            for entry in entries.values()
            for form, exponent in entry.words()
            for marking in exponent or ()
        )

        def allowed(form: Form, exponent: Exponent | None) -> Exponent | None:
            for marking in exponent or ():
                slot = form.cell, marking.side
                own, wanted = marking.affix, self.affixes.get(slot, marking.affix)
                if own != wanted and counts[*slot, own] >= counts[*slot, wanted]:
                    return None
            return exponent

        return {
            name: entry._replace(exponents=[allowed(*word) for word in entry.words()])
            for name, entry in entries.items()
        }


@dataclass(frozen=True)
class Proposal:
    """A way of making entries.

    Parameters
    ----------
    regular
        Each cell's usual exponent. The cell that stems are best taken from is the first.
    stores_stress
        If not, the grammar must place it.
    has_classes
        Whether each word has affixes of its own, in place of the regular ones.
    is_abstract
        If not, a stem is its first word less the affixes, and hides no contrast.
    phonological
        The kinds of change that are left to the grammar, or None for all that are not `lexical`.
        Any other is made part of a word's exponent.
    avoided
        Kinds of change that are to be seen the other way round.
    """

    chart: Chart
    dictated: Dictated
    regular: Mapping[str, Exponent]
    stores_stress: bool
    has_classes: bool = False
    is_abstract: bool = True
    phonological: frozenset[Kind] | None = None
    lexical: frozenset[Kind] = frozenset()
    avoided: frozenset[Kind] = frozenset()

    def is_lexical(self, kind: Kind) -> bool:
        return kind in self.lexical or kind.alternation in self.lexical

    def is_phonological(self, kind: Kind) -> bool:
        return not self.is_lexical(kind) if self.phonological is None else kind in self.phonological

    def entries(self, paradigms: Paradigms) -> Entries:
        rows = self.rows(paradigms)
        if self.is_abstract:
            guesses = first_stems(rows, self.chart, self.avoided, self.is_lexical)
        else:
            guesses = [_without_affixes(row[0]) for row in rows]
        stems = dict(zip(paradigms, guesses, strict=True)) | dict(self.dictated.stems)
        wanted = {}
        for (name, forms), row in zip(paradigms.items(), rows, strict=True):
            for form, (cell, exponent, word) in zip(self._in_order(forms), row, strict=True):
                wanted[name, form] = Marked(
                    cell, exponent, self._input(stems[name], exponent, word)
                )
        exponents = exponents_for(wanted, stems, self.chart)
        return {
            name: Entry(stems[name], forms, [exponents[name, form] for form in forms])
            for name, forms in paradigms.items()
        }

    def rows(self, paradigms: Paradigms) -> list[Row]:
        rows: list[Row] = [
            [Marked(f.cell, self.regular.get(f.cell, Exponent()), self._heard(f)) for f in own]
            for own in map(self._in_order, paradigms.values())
        ]
        return [in_its_class(row, self.chart) for row in rows] if self.has_classes else rows

    def moves(self, paradigms: Paradigms, entries: Entries) -> Iterator["Move"]:
        """Changes to try on it, or on a better one, given the entries that it has led to."""
        kinds = [kind for kind, stems in _kinds_in(entries, self.chart).most_common() if stems > 1]
        shapes = (
            other_shapes(self.rows(paradigms), self.chart) if kinds and not self.has_classes else []
        )
        shapes = [(slot, form) for slot, form in shapes if slot not in self.dictated.affixes]
        for kind in kinds[:TRIED]:
            turned = [
                (slot, form)
                for slot, form in reversed(shapes)
                if kinds_between(self._affix(slot), form, self.chart) == (kind,)
            ]
            yield Move(dict(turned), avoided=frozenset([kind]))
        for slot, form in shapes[: 2 * TRIED]:
            yield Move({slot: form})
        for alternation in [*dict.fromkeys(kind.alternation for kind in kinds)][:TRIED]:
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

    def _in_order(self, forms: Paradigm) -> list[Form]:
        return sorted(forms, key=lambda form: self._ranks.get(form.cell, len(self._ranks)))

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {cell: rank for rank, cell in enumerate(self.regular)}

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
    inputs: Mapping[tuple[str, Form], Marked], stems: Mapping[str, Sounds], chart: Chart
) -> dict[tuple[str, Form], Exponent]:
    """For each word of each stem, an exponent that gives its input: the supposed one if it can."""
    by_cell, exponents = defaultdict(list), {}
    for key, (cell, exponent, sounds) in inputs.items():
        by_cell[cell].append(key)
        attached = exponent.attach(stems[key[0]], chart)
        if attached and attached.sounds == sounds:
            exponents[key] = exponent
    for keys in by_cell.values():
        if not all(key in exponents for key in keys):
            pairs = [(stems[name], inputs[name, form].word) for name, form in keys]
            exponents = dict(zip(keys, exponents_between(pairs, chart), strict=True)) | exponents
    return exponents


def first_proposals(paradigms: Paradigms, dictated: Dictated, chart: Chart) -> Iterator[Proposal]:
    """With no phonology; with one exponent for each cell, and all else phonology; with classes."""
    forms = [form for own in paradigms.values() for form in own]
    cells = _by_plainness(forms)
    is_stressed = any(sounds_of(form.word) != form.word.segments for form in forms)
    for stores_stress in (True, False) if is_stressed else (True,):
        bare = Proposal(chart, dictated, dict.fromkeys(cells, Exponent()), stores_stress)
        found = segmentations(bare.rows(paradigms), dictated.affixes, chart)
        cuts = [{cell: exponent_in(cell, affixes) for cell in cells} for affixes in found]
        if not dictated.affixes:
            abstract = replace(bare, regular=cuts[0], phonological=frozenset())
            words = [row[0].word for row in bare.rows(paradigms) if row[0].cell == cells[0]]
            base = {cells[0]: _usual_part(cuts[0][cells[0]], words)}
            plain = replace(abstract, regular=cuts[0] | base, is_abstract=False)
            yield from (plain, abstract, replace(plain, has_classes=True))
            cuts.append(_commonest(plain.entries(paradigms), cells))
        for regular in {(*each.values(),): each for each in cuts}.values():
            proposal = replace(bare, regular=regular)
            kinds = _kinds_in(proposal.entries(paradigms), chart)
            rare = frozenset(kind for kind, stems in kinds.items() if stems <= FEW)
            if len(rare) > FEW:
                yield replace(proposal, lexical=rare)
            yield proposal
        if not dictated.affixes:
            yield replace(bare, has_classes=True)


def _usual_part(exponent: Exponent, words: Sequence[Sounds]) -> Exponent:
    """As much of some affixes as three words in four have. The rest may be their stems'."""
    affixes = []
    for affix, side in zip(exponent.affixes, (START, END), strict=True):
        shared = sorted(shared_start(affix[::side], word[::side]) for word in words)
        affixes.append(affix[::side][: shared[len(shared) // 4]][::side])
    return Exponent.of(*affixes)


def _without_affixes(marked: Marked) -> Sounds:
    (prefix, suffix), stem = marked.exponent.affixes, marked.word
    if stem[: len(prefix)] == prefix:
        stem = stem[len(prefix) :]
    if stem[len(stem) - len(suffix) :] == suffix:
        stem = stem[: len(stem) - len(suffix)]
    return stem or marked.word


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
