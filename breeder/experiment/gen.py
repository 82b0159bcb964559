"""Gen for alternations and stress: the candidates of an input, and a search for the best of them.

An input is a row of slots: one for each segment, with empty ones between them. A candidate fills
each slot with a segment or with nothing, and may make a vowel the head of a foot. The search sweeps
along the word with a beam, so it finds outputs that change any number of slots at once.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
from phonology.jit import helper, kernel
from phonology.matching.corpus import BLANK, Corpus, Integers, Inventory, syllabify_in_place
from phonology.matching.faithfulness import NONE
from phonology.words import Word, read_word

WIDTH = 32  # of the beam, when nothing hangs on speed

# A slot holds 1 more than the number of its segment, or 0, and these bits. A head has a foot to
# itself unless it is that of a trochee or an iamb.
SEGMENT = (1 << 16) - 1
PRIMARY, SECONDARY, TROCHEE, IAMB, SWAPPED = (1 << bit for bit in range(16, 21))
HEAD = PRIMARY | SECONDARY
_BEYOND = -2  # in place of a segment, in the slots past the end of a short input
BATCH = 256  # inputs that are searched together


class Inputs(NamedTuple):
    """A row an input and a column a slot."""

    words: Sequence[Word]
    segments: Integers
    roles: Integers
    places: Integers  # as `places_in` gives them


class Candidates(NamedTuple):
    """A row a candidate. Two with one `surface` are parses of one output of one input."""

    owner: Integers  # the row of its input
    slots: NDArray[np.int32]
    surface: Integers
    identity: Integers
    harmony: NDArray[np.float64]

    def take(self, rows: NDArray[np.int64 | np.bool_]) -> "Candidates":
        return self._make(column[rows] for column in self)

    def best(self, count: int) -> "Candidates":
        """At most so many of each input, the most harmonic first."""
        order = np.lexsort((-self.harmony.round(9), self.owner))
        owners = self.owner[order]
        return self.take(order[np.arange(len(order)) - np.searchsorted(owners, owners) < count])


def united(*parts: Candidates) -> Candidates:
    """Each candidate once, in the order of first appearance."""
    every = Candidates(*map(np.concatenate, zip(*parts, strict=True)))
    return every.take(np.sort(np.unique(every.identity, return_index=True)[1]))


class _Spelled(NamedTuple):
    """Candidates aligned with their inputs, end to end. One that is ill formed has no length."""

    segments: Integers
    sources: Integers
    roles: Integers
    slots: Integers  # that each position came from
    lengths: Integers
    surface: Integers
    identity: Integers


def input_of(word: Word, chart: Chart) -> Word:
    """The input of a candidate, as a word of its own."""
    if not word.source:
        return word
    text = word.text.replace("->", "→").partition("→")[0].strip()
    if "ˈ" in text and not any(role & r.STRESS for role in word.source_roles):
        return read_word(
            text, chart
        )  # a candidate that is typed whole keeps no stress of its input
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
    """Makes the candidates of any input. Build one with `Gen.of`.

    >>> from phonology import IPA, parse, read_word
    >>> gen = Gen.of([read_word("bad → bat")], IPA, also=[read_word("tab+pa")])
    >>> grammar = Grammar([parse("*[-son +voice]]σ"), parse("Ident(voice)")], np.array([9.0, 4]))
    >>> (word, probability), *_ = gen.produce(grammar, [read_word("badab")])[0]
    >>> word.transcription(), round(probability, 2)
    ('ba.dap', 0.96)
    """

    def __init__(self, changes: Changes, inventory: Inventory, joins: NDArray[np.bool_]) -> None:
        self.changes, self.inventory, self.chart = changes, inventory, inventory.chart
        self._joins, self._stride = joins, changes.most_inserted + 1
        rows = [self._fillings(symbol) for symbol in inventory.symbols] + [[], self._fillings("")]
        most = max(map(len, rows))
        table = np.array([row + [(0, 0)] * (most - len(row)) for row in rows], np.int32)
        self._options, self._places = table[..., 0], table[..., 1]

    @classmethod
    def of(
        cls,
        words: Sequence[Word],
        chart: Chart,
        also: Iterable[Word] = (),
        onsets: Iterable[Sequence[str]] | None = None,
        anywhere: bool = True,
    ) -> "Gen":
        """A Gen that makes the kinds of change that some candidates show.

        Parameters
        ----------
        words : sequence of Word
            Observed outputs, each with its input.
        chart : Chart
            The features by which a change is widened to other segments.
        also : iterable of Word
            Further words, whose segments it must know. Their changes teach it nothing.
        onsets : iterable of sequences of str, optional
            A cluster begins a syllable only if its steps in sonority occur in these. By default
            they are the onsets of `words`.
        anywhere : bool
            If false, a change is made only where its like was seen: in affixes, at the start of a
            root, at its end, or inside it.
        """
        known = {s for word in (*words, *also) for s in (*word.segments, *(word.source or ()))}
        inventory = Inventory(sorted(known), chart)
        joins = np.zeros((VOWEL + 1, VOWEL + 1), np.bool_)
        for onset in onsets_of(words) if onsets is None else onsets:
            for pair in pairwise(map(chart.sonority, onset)):
                joins[pair] = True
        joins[VOWEL, VOWEL] = any(role & r.IS_OFFGLIDE for word in words for role in word.roles)
        inputs = [input_of(word, chart) for word in words]
        words = [
            w._replace(source=i.segments, source_roles=i.roles)
            for w, i in zip(words, inputs, strict=True)
        ]
        changes = changes_in(words, inventory.symbols, chart)
        if anywhere:
            changes = changes._replace(links=dict.fromkeys(changes.links, ANYWHERE))
        return cls(changes, inventory, joins)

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
            best = (
                found.take(firsts)
                ._replace(harmony=shares.astype(float))
                .take(np.argsort(firsts))
                .best(top)
            )
            outputs += [[] for _ in laid.words]
            rows = zip(best.owner, self.words(laid, best), best.harmony.tolist(), strict=True)
            for owner, word, share in rows:
                outputs[start + owner].append((word, share))
        return outputs

    def neighbours(self, words: Sequence[Word]) -> list[list[Word]]:
        """For each observed candidate, the other outputs that are faithful or one change away."""
        inputs = self.inputs([input_of(word, self.chart) for word in words])
        observed, _ = self.parses(inputs, np.arange(len(words)), words)
        found = self.around(inputs, observed)
        found = found.take(~np.isin(found.surface, observed.surface))
        rivals: list[list[Word]] = [[] for _ in words]
        for owner, word in zip(found.owner, self.words(inputs, found), strict=True):
            rivals[owner].append(word)
        return rivals

    def inputs(self, words: Sequence[Word]) -> Inputs:
        """Words as rows of slots. Syllables that were typed stay while no segment comes or goes."""
        stride, longest = self._stride, max(len(word.segments) for word in words)
        segments = np.full((len(words), stride * (longest + 1) - 1), _BEYOND)
        roles, places = np.zeros((2, *segments.shape), np.int64)
        kept = r.MORPHOLOGY | r.STRESS * (not self.changes.stresses)
        for row, word in enumerate(words):
            end = stride * (len(word.segments) + 1) - 1
            own, typed = slice(stride - 1, end, stride), "." in word.text
            segments[row, :end] = BLANK
            segments[row, own] = [self.inventory.number[symbol] for symbol in word.segments]
            roles[row, own] = word.roles
            roles[row] &= kept | (r.STARTS_SYLLABLE | r.IS_OFFGLIDE) * typed
            places[row, :end] = np.repeat(
                places_in(word.roles), ([stride - 1, 1] * (len(word.roles) + 1))[:-1]
            )
        return Inputs(words, segments, roles, places)

    def parses(
        self, inputs: Inputs, owner: Integers, words: Sequence[Word]
    ) -> tuple[Candidates, Integers]:
        """Every footing of some outputs of those inputs, and the `surface` of each output.

        An output that Gen cannot make has no parse.
        """
        slots = np.array([self._slots(word, inputs.segments.shape[1]) for word in words], np.int32)
        is_made = (self._options[inputs.segments[owner]] == slots[..., None] & ~HEAD) & (
            self._places[inputs.segments[owner]] & inputs.places[owner, :, None] > 0
        )
        is_made = (is_made.any(axis=2) | (inputs.segments[owner] == _BEYOND)).all(axis=1)
        found = self._made(inputs, owner[is_made], slots[is_made])
        for slot in np.flatnonzero((found.slots & HEAD).any(axis=0)):
            heads = found.take(found.slots[:, slot] & HEAD > 0)
            for shape in (TROCHEE, IAMB):
                wider = heads.slots.copy()
                wider[:, slot] |= shape
                found = united(found, self._made(inputs, heads.owner, wider))
        return united(found), self._spelled(inputs, owner, slots).surface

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

        def sweep(beam: Candidates, order: Iterable[int]) -> Candidates:
            fresh = [start] * self._stride
            for slot in order:
                # A change may pay only with the next, so the latest are kept whatever they cost.
                parents = united(beam, *fresh)
                owner, held = np.r_[parents.owner, faithful[0]], np.r_[parents.slots, faithful[1]]
                new = self._made(inputs, *self._moved(inputs, owner, held, slot), grammar)
                beam, fresh = united(beam, new).best(width), [*fresh[1:], new.best(width // 2)]
            return beam

        both = united(sweep(start, slots), sweep(start, reversed(slots)))
        return united(both, sweep(both, slots)).best(3 * width)

    def corpus(self, inputs: Inputs, some: Candidates) -> Corpus:
        """Candidates laid out for the matcher."""
        return self._corpus(self._spelled(inputs, some.owner, some.slots))

    def words(self, inputs: Inputs, some: Candidates) -> list[Word]:
        """Candidates as words, each with its input and its correspondence."""
        spelled, symbols, words = (
            self._spelled(inputs, some.owner, some.slots),
            self.inventory.symbols,
            [],
        )
        columns = spelled.segments, spelled.sources, spelled.roles, spelled.slots // self._stride
        positions = zip(*(column.tolist() for column in columns), strict=True)
        for owner, length in zip(some.owner.tolist(), spelled.lengths.tolist(), strict=True):
            segments, roles, places, starts = [], list[int](), [], 0
            for _ in range(length):
                segment, source, role, place = next(positions)
                starts |= role & _STARTS
                if segment != BLANK:
                    segments.append(symbols[segment])
                    roles.append((role | starts) & ~r.IS_MOVED & ~(r.STARTS_MORPHEME * (not roles)))
                    places.append(NONE if source == BLANK else place)
                    starts = 0
            given = inputs.words[owner]
            word = Word("", tuple(segments), tuple(roles), given.segments, given.roles, (*places,))
            words.append(
                word._replace(text=f"{given.text} → {word.transcription(chart=self.chart)}")
            )
        return words

    def _fillings(self, symbol: str) -> list[tuple[int, int]]:
        """What the slot of a segment may hold, and in which places. "" is an empty slot."""
        number, changes = self.inventory.number | {"": BLANK}, self.changes
        heads = [PRIMARY] * bool(changes.stresses) + [SECONDARY] * (changes.stresses == r.STRESS)
        feet = [0, *(head | shape for head in heads for shape in (0, TROCHEE, IAMB))]
        outputs = {symbol: ANYWHERE} | {
            new: at for (old, new), at in changes.links.items() if old == symbol
        }
        return [
            (number[new] + 1 | foot, places)
            for new, places in outputs.items()
            for foot in (feet if self.inventory.sonority[number[new]] == VOWEL else [0])
        ] + [(number[symbol] + 1 | SWAPPED, ANYWHERE)] * bool(symbol and changes.metathesis)

    def _slots(self, word: Word, count: int) -> list[int]:
        """An output's slots, with a foot for each stress alone. Empty if it inserts too much."""
        slots, stride, latest, free = [0] * count, self._stride, NONE, 0
        heads = {0: 0, r.IS_STRESSED: PRIMARY, r.IS_SECONDARY: SECONDARY}
        for (symbol, stress), place in zip(output_of(word), origins(word, self.chart), strict=True):
            if place == NONE and free % stride == stride - 1:
                return [0] * count
            slot = free if place == NONE else stride * (place + 1) - 1
            slots[slot] = self.inventory.number[symbol] + 1 | SWAPPED * (NONE < place < latest)
            slots[slot] |= heads[stress] * bool(self.changes.stresses)
            latest, free = max(latest, place), max(free, slot + 1)
        return slots

    def _faithful(self, inputs: Inputs, owner: Integers) -> tuple[Integers, NDArray[np.int32]]:
        return owner, np.maximum(inputs.segments[owner] + 1, 0).astype(np.int32)

    def _moved(
        self, inputs: Inputs, owner: Integers, slots: NDArray[np.int32], slot: int
    ) -> tuple[Integers, NDArray[np.int32]]:
        """Candidates with anything else in one slot. A new main stress displaces the old."""
        sources = inputs.segments[owner, slot]
        options, places = self._options[sources], self._places[sources]
        is_new = (places & inputs.places[owner, slot, None] > 0) & (options != slots[:, slot, None])
        if 0 < slot % self._stride < self._stride - 1:  # insertions fill a gap from the left
            is_new &= slots[:, slot - 1, None] > 0
        rows, columns = np.nonzero(is_new)
        moved, new = slots[rows], options[rows, columns]
        if self.changes.stresses:
            displaced = (moved & PRIMARY > 0) & (new[:, None] & PRIMARY > 0)
            old = moved[displaced]
            moved[displaced] = old ^ HEAD if self.changes.stresses == r.STRESS else old & SEGMENT
        moved[:, slot] = new
        return owner[rows], moved

    def _spelled(self, inputs: Inputs, owner: Integers, slots: NDArray[np.int32]) -> _Spelled:
        room = np.empty((4, slots.size), np.int64)
        out = _Spelled(*room, *np.empty((3, len(owner)), np.int64))
        needs_stress = bool(self.changes.stresses) and not self.changes.may_be_unstressed
        tables = inputs.segments, inputs.roles, self.inventory.sonority, self._joins
        scratch = np.empty(slots.shape[1], np.int64)
        used = _spell(owner, slots, *tables, self._stride, needs_stress, scratch, out)
        return _Spelled._make([*room[:, :used], *out[4:]])

    def _corpus(self, spelled: _Spelled) -> Corpus:
        lengths = spelled.lengths[spelled.lengths > 0]
        return self.inventory.corpus(spelled.segments, spelled.roles, lengths, spelled.sources)

    def _made(
        self,
        inputs: Inputs,
        owner: Integers,
        slots: NDArray[np.int32],
        grammar: Grammar | None = None,
    ) -> Candidates:
        """Those that are well formed, with their harmonies if there is a grammar."""
        spelled = self._spelled(inputs, owner, slots)
        made = Candidates(owner, slots, spelled.surface, spelled.identity, np.zeros(len(owner)))
        made = made.take(spelled.lengths > 0)
        if grammar is None or not len(made.owner):
            return made
        return made._replace(harmony=grammar.harmony(self._corpus(spelled)))


def onsets_of(words: Iterable[Word]) -> set[tuple[str, ...]]:
    """What comes before the nucleus in the syllables of some words."""
    return {
        word.segments[syllable.start : at]
        for word in words
        for syllable in word.syllables()
        for at in syllable
        if word.roles[at] & r.IS_NUCLEUS
    }


_STARTS = r.STARTS_SYLLABLE | r.STARTS_MORPHEME | r.STARTS_FOOT
_ODD = 0x2545F4914F6CDD1D


@helper(forceinline=True)
def _hashed(key: int, value: int) -> int:
    key = (key + value + 1) * _ODD
    return key ^ key >> 29


@helper
def _align(
    slots: Integers, sources: Integers, roles: Integers, stride: int, out: _Spelled, first: int
) -> int:
    """Write a candidate's positions from `first` on. Returns how many, or 0 if it is ill formed."""
    at, affix, is_resized, is_empty = first, roles[stride - 1] & r.IS_AFFIX, False, True
    for slot in range(len(slots)):
        segment, source = (slots[slot] & SEGMENT) - 1, max(sources[slot], BLANK)
        if segment == BLANK and source == BLANK:
            continue
        if source != BLANK:  # an inserted segment joins the morpheme before it
            affix = roles[slot] & r.IS_AFFIX
        out.segments[at], out.sources[at], out.slots[at] = segment, source, slot
        out.roles[at] = roles[slot] | affix
        is_resized, is_empty = is_resized or min(segment, source) < 0, is_empty and segment < 0
        at += 1
    for i in range(first, at):
        if is_resized:
            out.roles[i] &= ~(r.STARTS_SYLLABLE | r.IS_OFFGLIDE)
        if slots[out.slots[i]] & SWAPPED and not (i > first and out.roles[i - 1] & r.IS_MOVED):
            if i + 1 == at or min(out.segments[i + 1], out.sources[i + 1]) == BLANK:
                return 0
            for column in (out.segments, out.sources, out.slots):
                column[i], column[i + 1] = column[i + 1], column[i]
            out.roles[i] |= r.IS_MOVED
    return 0 if is_empty or at - first > r.MAX_WORD else at - first


@helper
def _syllabify(
    segments: Integers, roles: Integers, sonority: Integers, joins: Integers, levels: Integers
) -> None:
    """A consonant that may not begin an onset with the next counts as no less sonorous than it."""
    following, is_typed = VOWEL, roles[0] & r.STARTS_SYLLABLE
    for at in range(len(segments) - 1, -1, -1):
        own = levels[at] = sonority[segments[at]]
        if own == VOWEL and joins[VOWEL, VOWEL] and not is_typed:
            roles[at] |= r.IS_OFFGLIDE
        elif own != VOWEL:
            roles[at] &= ~r.STRESS
        if 0 <= own < following < VOWEL and not joins[own, following]:
            levels[at] = VOWEL - 1
        following = following if own < 0 else own
    syllabify_in_place(levels, roles)


@helper
def _foot(slots: Integers, places: Integers, roles: Integers, needs_stress: bool) -> bool:
    """Mark the stresses and feet on the nuclei. False if feet overlap or lack a main stress."""
    heads = last = awaited = 0
    is_free = False  # whether there is a nucleus at `last`, with no foot
    for at in range(len(roles)):
        held = slots[places[at]]
        if not roles[at] & r.IS_NUCLEUS:
            if held & HEAD:
                return False
            continue
        if held & HEAD:
            if awaited or (held & IAMB and not is_free):
                return False
            roles[at] |= r.IN_FOOT | (r.IS_STRESSED if held & PRIMARY else r.IS_SECONDARY)
            roles[last if held & IAMB else at] |= r.IN_FOOT | r.STARTS_FOOT
        elif awaited:
            roles[at] |= r.IN_FOOT
        last, is_free = at, not roles[at] & r.IN_FOOT
        heads, awaited = heads | held & HEAD, held & TROCHEE
    return not awaited and (
        heads & PRIMARY > 0 or not (needs_stress and (last or roles[0] & r.IS_NUCLEUS))
    )


@kernel
def _spell(
    owners: Integers,
    candidates: Integers,
    sources: Integers,
    input_roles: Integers,
    sonority: Integers,
    joins: Integers,
    stride: int,
    needs_stress: bool,
    scratch: Integers,
    out: _Spelled,
) -> int:
    """Fill `out`, and return how many positions that took."""
    first = 0
    for number, owner in enumerate(owners):
        slots = candidates[number]
        length = _align(slots, sources[owner], input_roles[owner], stride, out, first)
        end, surface = first + length, _hashed(0, owner)
        segments, roles, places = (
            out.segments[first:end],
            out.roles[first:end],
            out.slots[first:end],
        )
        identity, marks, has_vowel = surface, 0, (False, False)
        for at in range(length):
            identity = _hashed(_hashed(identity, places[at]), slots[places[at]])
            marks |= slots[places[at]]
            has_vowel = (
                has_vowel[0] or sonority[out.sources[first + at]] == VOWEL,
                has_vowel[1] or sonority[segments[at]] == VOWEL,
            )
        if length:
            _syllabify(segments, roles, sonority, joins, scratch[:length])
        if has_vowel[0] and not has_vowel[1]:
            length = 0
        if length and (needs_stress or marks & HEAD):
            if _foot(slots, places, roles, needs_stress):
                syllabify_in_place(scratch[:length], roles)
            else:
                length = 0
        for at in range(length):
            if segments[at] != BLANK:
                stress = roles[at] & r.STRESS if roles[at] & r.IS_NUCLEUS else 0
                surface = _hashed(surface, segments[at] << 4 | stress)
        out.lengths[number], out.surface[number], out.identity[number] = length, surface, identity
        first += length
    return first
