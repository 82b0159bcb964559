"""Gen for alternations and stress: the candidates of an input, and a search for the best of them.

The search sweeps along the word with a beam, so it finds outputs with any number of changes.
"""

import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from breeder.experiment import candidates as c
from breeder.experiment.candidates import Aligned, Candidates, Inputs, Slots, united
from breeder.experiment.changes import (
    ANYWHERE,
    Changes,
    changes_in,
    faithfulness_for,
    origins,
    places_in,
)
from phonology import roles as r
from phonology.features.chart import VOWEL, Chart
from phonology.grammar import Grammar
from phonology.matching.corpus import BLANK, Corpus, Integers, Inventory
from phonology.matching.faithfulness import NONE
from phonology.words import Word, read_word

WIDTH = 32  # of the beam, when nothing hangs on speed
BATCH = 128  # inputs that are searched together

_STARTS = r.STARTS_SYLLABLE | r.STARTS_MORPHEME | r.STARTS_FOOT


def input_of(word: Word, chart: Chart) -> Word:
    """The input of a candidate, as a word of its own."""
    if not word.source:
        return word
    text = word.text.replace("->", "→").partition("→")[0].strip()
    if "ˈ" in text and not any(role & r.STRESS for role in word.source_roles):
        # A candidate that is typed whole keeps no stress of its input.
        return read_word(text, chart)
    return Word(text, word.source, word.source_roles or (0,) * len(word.source))


def derived(given: Word, output: Word) -> Word:
    """An output as a candidate of an input."""
    text = f"{given.text} → {output.text}"
    return Word(text, output.segments, output.roles, given.segments, given.roles)


def output_of(word: Word) -> tuple[tuple[str, int], ...]:
    """What can be heard of a word: its segments and the stress on its nuclei."""
    stresses = (role & r.STRESS if role & r.IS_NUCLEUS else 0 for role in word.roles)
    return tuple(zip(word.segments, stresses, strict=True))


class Gen:
    """Makes the candidates of any input.

    Parameters
    ----------
    changes, inventory
        What it may do, and the segments that it knows.
    joins
        As from `joins_in`.
    unspoken
        Segments that an input may have, but no output.
    footings
        The most parses that it keeps of one output. Their number doubles with each foot.
    rhythms
        The periods, in syllables, of stress patterns from which it also searches. A beam alone
        loses the beat in a long word.

    >>> from phonology import IPA, parse, read_word
    >>> gen = Gen.of([read_word("bad → bat")], IPA, also=[read_word("tab+pa")])
    >>> grammar = Grammar([parse("*[-son +voice]]σ"), parse("Ident(voice)")], np.array([9.0, 4]))
    >>> (word, probability), *_ = gen.produce(grammar, [read_word("badab")])[0]
    >>> word.transcription(), round(probability, 2)
    ('ba.dap', 0.96)
    """

    def __init__(
        self,
        changes: Changes,
        inventory: Inventory,
        joins: NDArray[np.bool_],
        unspoken: Collection[str] = (),
        footings: int = sys.maxsize,
        rhythms: Sequence[int] = (),
    ) -> None:
        self.changes, self.inventory, self.chart = changes, inventory, inventory.chart
        self._joins, self._stride = joins, changes.most_inserted + 1
        self._unspoken, self._most_footings, self._rhythms = unspoken, footings, rhythms
        rows = [self._fillings(symbol) for symbol in inventory.symbols] + [[], self._fillings("")]
        most = max(map(len, rows))
        table = np.array([row + [(0, 0)] * (most - len(row)) for row in rows], np.int32)
        self._options, self._places = table[..., 0], table[..., 1]

    @classmethod
    def of(cls, words: Sequence[Word], chart: Chart, also: Iterable[Word] = ()) -> "Gen":
        """A Gen that makes, anywhere in a word, the kinds of change that some candidates show.

        Of the words in `also` it learns only the segments.
        """
        known = {s for word in (*words, *also) for s in (*word.segments, *(word.source or ()))}
        inventory = Inventory(sorted(known), chart)
        inputs = [input_of(word, chart) for word in words]
        candidates = [
            word._replace(source=given.segments, source_roles=given.roles)
            for word, given in zip(words, inputs, strict=True)
        ]
        changes = changes_in(candidates, chart).widened(inventory.symbols, chart)
        changes = changes._replace(links=dict.fromkeys(changes.links, ANYWHERE))
        return cls(changes, inventory, joins_in(words, onsets_of(words), chart))

    def faithfulness(self) -> list[str]:
        """Few constraints that between them mark every change, in the notation."""
        return faithfulness_for(self.changes, self.chart)

    def produce(
        self, grammar: Grammar, inputs: Sequence[Word], width: int = WIDTH, top: int = WIDTH
    ) -> list[list[tuple[Word, float]]]:
        """The `top` outputs of each input, the best first, with their probabilities.

        An output stands as its best parse. Probabilities are shares among the candidates found.
        """
        outputs: list[list[tuple[Word, float]]] = []
        for start in range(0, len(inputs), BATCH):
            laid = self.inputs(inputs[start : start + BATCH])
            found = self.search(laid, grammar, width)
            _, firsts, output = np.unique(found.surface, return_index=True, return_inverse=True)
            odds = np.exp(found.harmony - found.harmony[np.searchsorted(found.owner, found.owner)])
            shares = np.bincount(output, odds / np.bincount(found.owner, odds)[found.owner])
            best = found.take(firsts)._replace(harmony=shares.astype(float))
            best = best.take(np.argsort(firsts)).best(top)
            outputs += [[] for _ in laid.words]
            rows = zip(best.owner, self.words(laid, best), best.harmony.tolist(), strict=True)
            for owner, word, share in rows:
                outputs[start + owner].append((word, share))
        return outputs

    def inputs(self, words: Sequence[Word]) -> Inputs:
        """Words as rows of slots. Syllables that were typed stay while no segment comes or goes."""
        stride, longest = self._stride, max(len(word.segments) for word in words)
        segments = np.full((len(words), stride * (longest + 1) - 1), c.BEYOND)
        roles, places = np.zeros((2, *segments.shape), np.int64)
        kept = r.MORPHOLOGY if self.changes.stresses else r.MORPHOLOGY | r.STRESS
        for row, word in enumerate(words):
            end = stride * (len(word.segments) + 1) - 1
            own = slice(stride - 1, end, stride)
            segments[row, :end] = BLANK
            segments[row, own] = [self.inventory.number[symbol] for symbol in word.segments]
            roles[row, own] = word.roles
            roles[row] &= kept | r.STARTS_SYLLABLE | r.IS_OFFGLIDE if "." in word.text else kept
            widths = [stride - 1, 1] * len(word.roles) + [stride - 1]  # of each gap and segment
            places[row, :end] = np.repeat(places_in(word.roles), widths)
        return Inputs(words, segments, roles, places, stride)

    def parses(
        self, inputs: Inputs, owner: Integers, words: Sequence[Word], grammar: Grammar | None = None
    ) -> tuple[Candidates, Integers]:
        """The footings of some outputs of those inputs, and the `surface` of each output.

        An output that Gen cannot make has no parse.
        """
        slots = np.array([self._slots(word, inputs.segments.shape[1]) for word in words], np.int32)
        sources = inputs.segments[owner]
        is_option = self._options[sources] == slots[..., None] & ~c.HEAD
        is_option &= self._places[sources] & inputs.places[owner, :, None] > 0
        is_made = (is_option.any(axis=2) | (sources == c.BEYOND)).all(axis=1)
        found = self._made(inputs, owner[is_made], slots[is_made], grammar)
        return self._footings(inputs, found, grammar), self._aligned(inputs, owner, slots).surface

    def around(self, inputs: Inputs, some: Candidates) -> Candidates:
        """Some candidates, those that differ from one in a slot, and their faithful rivals."""
        slots = range(some.slots.shape[1])
        moved = (self._moved(inputs, some.owner, some.slots, slot) for slot in slots)
        faithful = self._faithful(inputs, np.unique(some.owner))
        return united(some, *(self._made(inputs, *each) for each in (faithful, *moved)))

    def search(
        self, inputs: Inputs, grammar: Grammar, width: int, among: Integers | None = None
    ) -> Candidates:
        """The best candidates found for each input, or for some, in order of input and harmony.

        One sweep goes each way from the faithful candidate, and a third goes on from both.
        """
        faithful = self._faithful(inputs, np.arange(len(inputs.words)) if among is None else among)
        start = self._made(inputs, *faithful, grammar)
        segments, places = inputs.segments[faithful[0]], inputs.places[faithful[0], :, None]
        choices = (self._places[segments] & places > 0).sum(axis=2)
        slots = np.flatnonzero((choices > 1).any(axis=0)).tolist()

        def distinct(some: Candidates) -> Candidates:
            """Footings that the grammar does not tell apart would crowd all else out of a beam."""
            if not self.changes.stresses:
                return some
            return united(some._replace(identity=some.surface + (some.harmony * 1e6).astype(int)))

        def sweep(beam: Candidates, order: Iterable[int]) -> Candidates:
            fresh = [start] * self._stride
            for slot in order:
                # A change may pay only with the next, so the latest are kept whatever they cost.
                parents = united(beam, *fresh)
                owner, held = np.r_[parents.owner, faithful[0]], np.r_[parents.slots, faithful[1]]
                new = self._made(inputs, *self._moved(inputs, owner, held, slot), grammar)
                new = distinct(new)
                beam, fresh = united(beam, new).best(width), [*fresh[1:], new.best(width // 2)]
            return beam

        beats = (
            self._made(inputs, faithful[0], each, grammar) for each in self._beats(faithful[1])
        )
        both = united(*beats, sweep(start, slots), sweep(start, reversed(slots)))
        found = united(both, sweep(both, slots)).best(3 * width)
        if not self.changes.stresses:
            return found
        found = found.best(width)
        heads = self._made(inputs, found.owner, found.slots & ~(c.TROCHEE | c.IAMB), grammar)
        found = self._footings(inputs, heads, grammar)
        return found.best(len(found.owner))

    def corpus(self, inputs: Inputs, some: Candidates) -> Corpus:
        """Candidates laid out for the matcher."""
        return self._corpus(self._aligned(inputs, some.owner, some.slots))

    def words(self, inputs: Inputs, some: Candidates) -> list[Word]:
        """Candidates as words, each with its input and its correspondence."""
        aligned, symbols = self._aligned(inputs, some.owner, some.slots), self.inventory.symbols
        words = []
        columns = aligned.segments, aligned.sources, aligned.roles, aligned.slots // self._stride
        positions = zip(*(column.tolist() for column in columns), strict=True)
        for owner, length in zip(some.owner.tolist(), aligned.lengths.tolist(), strict=True):
            segments, roles, places, starts = [], list[int](), [], 0
            for _ in range(length):
                segment, source, role, place = next(positions)
                starts |= role & _STARTS
                if segment != BLANK:
                    segments.append(symbols[segment])
                    dropped = r.IS_MOVED if roles else r.IS_MOVED | r.STARTS_MORPHEME
                    roles.append((role | starts) & ~dropped)
                    places.append(NONE if source == BLANK else place)
                    starts = 0
            given = inputs.words[owner]
            word = Word("", tuple(segments), tuple(roles), given.segments, given.roles, (*places,))
            text = f"{given.text} → {word.transcription(chart=self.chart)}"
            words.append(word._replace(text=text))
        return words

    def _beats(self, slots: Slots) -> Iterator[Slots]:
        """Some words stressed at even steps, in feet of one shape. The first or last is main."""
        is_vowel = self.inventory.sonority[slots - 1] == VOWEL
        before = is_vowel.cumsum(axis=1) - 1
        after = before[:, -1:] - before
        for period in self._rhythms if self.changes.stresses == r.STRESS else ():
            for phase, shape, is_first in product(
                range(period), (c.TROCHEE, c.IAMB), (True, False)
            ):
                has_room = (after if shape == c.TROCHEE else before) > 0
                heads = is_vowel & has_room & (before % period == phase)
                number = heads.cumsum(axis=1)
                stresses = np.where(
                    number == (1 if is_first else number[:, -1:]), c.PRIMARY, c.SECONDARY
                )
                yield (slots | heads * (stresses | shape)).astype(np.int32)

    def _footings(self, inputs: Inputs, found: Candidates, grammar: Grammar | None) -> Candidates:
        """The ways of widening the feet of some candidates, which have one syllable each."""
        for slot in np.flatnonzero((found.slots & c.HEAD).any(axis=0)):
            heads = found.take(found.slots[:, slot] & c.HEAD > 0)
            for shape in (c.TROCHEE, c.IAMB):
                wider = heads.slots.copy()
                wider[:, slot] |= shape
                found = united(found, self._made(inputs, heads.owner, wider, grammar))
            found = found.best_parses(self._most_footings)
        return united(found)

    def _fillings(self, symbol: str) -> list[tuple[int, int]]:
        """What the slot of a segment may hold, and in which places. "" is an empty slot."""
        number, changes = self.inventory.number | {"": BLANK}, self.changes
        heads = {0: [], r.IS_STRESSED: [c.PRIMARY], r.STRESS: [c.PRIMARY, c.SECONDARY]}
        shapes = (0, c.TROCHEE, c.IAMB)
        feet = [0, *(head | shape for head in heads[changes.stresses] for shape in shapes)]
        outputs = {new: at for (old, new), at in changes.links.items() if old == symbol}
        if symbol in self._unspoken:
            outputs = dict.fromkeys(outputs, ANYWHERE)
        else:
            outputs = {symbol: ANYWHERE} | outputs
        fillings = [
            (number[new] + 1 | foot, places)
            for new, places in outputs.items()
            for foot in (feet if self.inventory.sonority[number[new]] == VOWEL else [0])
        ]
        if changes.metathesis and symbol and symbol not in self._unspoken:
            fillings.append((number[symbol] + 1 | c.SWAPPED, ANYWHERE))
        return fillings

    def _slots(self, word: Word, count: int) -> list[int]:
        """An output's slots, with a foot for each stress alone. Empty if it inserts too much."""
        slots, stride, latest, free = [0] * count, self._stride, NONE, 0
        heads = {0: 0, r.IS_STRESSED: c.PRIMARY, r.IS_SECONDARY: c.SECONDARY}
        for (symbol, stress), place in zip(output_of(word), origins(word, self.chart), strict=True):
            if place == NONE and free % stride == stride - 1:
                return [0] * count
            slot = free if place == NONE else stride * (place + 1) - 1
            head = heads[stress] if self.changes.stresses else 0
            swapped = c.SWAPPED if NONE < place < latest else 0
            slots[slot] = self.inventory.number[symbol] + 1 | head | swapped
            latest, free = max(latest, place), max(free, slot + 1)
        return slots

    def _faithful(self, inputs: Inputs, owner: Integers) -> tuple[Integers, Slots]:
        """Each segment's first filling is itself, unless it is unspoken."""
        return owner, self._options[inputs.segments[owner], 0]

    def _moved(
        self, inputs: Inputs, owner: Integers, slots: Slots, slot: int
    ) -> tuple[Integers, Slots]:
        """Candidates with anything else in one slot. A new main stress displaces the old."""
        sources = inputs.segments[owner, slot]
        options, places = self._options[sources], self._places[sources]
        is_new = (places & inputs.places[owner, slot, None] > 0) & (options != slots[:, slot, None])
        if 0 < slot % self._stride < self._stride - 1:  # insertions fill a gap from the left
            is_new &= slots[:, slot - 1, None] > 0
        rows, columns = np.nonzero(is_new)
        moved, new = slots[rows], options[rows, columns]
        if self.changes.stresses and self.changes.one_main_stress:
            displaced = (moved & c.PRIMARY > 0) & (new[:, None] & c.PRIMARY > 0)
            old = moved[displaced]
            moved[displaced] = (
                old ^ c.HEAD if self.changes.stresses == r.STRESS else old & c.SEGMENT
            )
        moved[:, slot] = new
        return owner[rows], moved

    def _aligned(self, inputs: Inputs, owner: Integers, slots: Slots) -> Aligned:
        needs_stress = bool(self.changes.stresses) and not self.changes.may_be_unstressed
        room, scratch = np.empty((4, slots.size), np.int64), np.empty(slots.shape[1], np.int64)
        by_candidate = np.empty((3, len(owner)), np.int64)
        out = Aligned(*room, *by_candidate)
        tables = inputs.segments, inputs.roles, self.inventory.sonority, self._joins
        used = c.align_all(owner, slots, *tables, inputs.stride, needs_stress, scratch, out)
        return Aligned(*room[:, :used], *by_candidate)

    def _corpus(self, aligned: Aligned) -> Corpus:
        lengths = aligned.lengths[aligned.lengths > 0]
        return self.inventory.corpus(aligned.segments, aligned.roles, lengths, aligned.sources)

    def _made(
        self,
        inputs: Inputs,
        owner: Integers,
        slots: Slots,
        grammar: Grammar | None = None,
    ) -> Candidates:
        """Those that are well formed, with their harmonies if there is a grammar."""
        aligned = self._aligned(inputs, owner, slots)
        made = Candidates(owner, slots, aligned.surface, aligned.identity, np.zeros(len(owner)))
        made = made.take(aligned.lengths > 0)
        if grammar is None or not len(made.owner):
            return made
        return made._replace(harmony=grammar.harmony(self._corpus(aligned)))


def onsets_of(words: Iterable[Word]) -> set[tuple[str, ...]]:
    """What comes before the nucleus in the syllables of some words."""
    return {
        word.segments[syllable.start : at]
        for word in words
        for syllable in word.syllables()
        for at in syllable
        if word.roles[at] & r.IS_NUCLEUS
    }


def joins_in(
    words: Iterable[Word], onsets: Iterable[Sequence[str]], chart: Chart
) -> NDArray[np.bool_]:
    """Which steps in sonority some onsets take, and whether two vowels share a syllable."""
    joins = np.zeros((VOWEL + 1, VOWEL + 1), np.bool_)
    for onset in onsets:
        for pair in pairwise(map(chart.sonority, onset)):
            joins[pair] = True
    joins[VOWEL, VOWEL] = any(role & r.IS_OFFGLIDE for word in words for role in word.roles)
    return joins
