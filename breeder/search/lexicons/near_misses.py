"""Gen for a word list: forced choices between its words and their near misses (section 3).

Most losers are proposed by how well their new segment suits its neighbours, so that few choices
are obvious. Each choice allows for that: it is judged on the harmony gap plus
ln q(loser) - ln q(winner). The proposals then change what is asked, but not the right weights.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from breeder.evolution.rng import Rng, uniform, uniforms
from breeder.maxent.tableaux import Floats, Groups
from breeder.search.contests import Contests, Fixed
from breeder.search.lexicons.gaps import gaps_in
from breeder.search.lexicons.strings import Edits, Strings, may_fill
from breeder.search.settings import LEARNING
from phonology import roles as r
from phonology.errors import InputError
from phonology.features.chart import VOWEL
from phonology.grammar import Grammar
from phonology.jit import helper, kernel
from phonology.matching.corpus import BLANK, Integers, Inventory


class Proposals(NamedTuple):
    """q(filler | before, after), by the lexicon's pairs of neighbours. BLANK is an edge too."""

    follows: Floats  # by segment and next segment
    totals: Floats  # by what is before and after a slot
    at_random: float  # the share that ignores the neighbours


class ForcedChoices(NamedTuple):
    """Losers, each of which stands for `counts` of all those that could be made."""

    losers: Edits
    counts: Floats
    offsets: Floats  # the log odds of an error, under an empty grammar


class NearMisses:
    """Draws about `size` choices from words that count for so much `evidence` each.

    With a `closeness` of 0 all fillers are equally likely, and with 1 as likely as bigrams.
    """

    def __init__(
        self, strings: Strings, inventory: Inventory, evidence: Floats, closeness: float, rng: Rng
    ) -> None:
        self.strings, self.inventory, self.evidence, self.rng = strings, inventory, evidence, rng
        self.shortest, self.longest = int(strings.lengths.min()), int(strings.lengths.max())
        self.tiers = {"": np.full(len(strings.sonority), True), "V": strings.sonority == VOWEL}
        self.proposals = _proposals(self.bigrams(), closeness)

    def bigrams(self, tier: str = "") -> Floats:
        """Counts by segment and next segment, on one of `tiers`. The last are the word's edges."""
        size, (padded, _) = len(self.strings.sonority), self._projected(tier)
        weights = self.evidence.repeat(np.diff(np.flatnonzero(padded == BLANK)))
        counts = np.bincount(padded[:-1] % size * size + padded[1:] % size, weights, size * size)
        return counts.reshape(size, size).astype(float)

    def choices(self, size: int) -> ForcedChoices:
        """Spread evenly over the slots. A small lexicon gives all that it has.

        A slot counts for one choice at most, so a large lexicon weighs against the prior only as
        much as its sample does.
        """
        strings, slots = self.strings, 2 * self.strings.lengths + 1
        rate = size / slots.sum() / self.evidence.mean()
        draws = self.evidence * rate
        room = int(draws @ slots) + len(draws) + 1
        out = ForcedChoices(Edits(*np.empty((3, room), np.int64)), *np.empty((2, room)))
        made = _draw(strings, self.shortest, self.longest, draws, self.proposals, out, self.rng)
        moves = stress_moves(strings)
        moves = moves.take(uniforms(self.rng, len(moves.word)) < draws[moves.word])
        if not made + len(moves.word):
            raise InputError("These words have no near misses to learn from. Add more words.")
        return ForcedChoices(
            Edits(
                *(np.r_[one[:made], other] for one, other in zip(out.losers, moves, strict=True))
            ),
            np.r_[out.counts[:made], np.maximum(draws[moves.word], 1)] / max(rate, 1),
            np.r_[out.offsets[:made], np.zeros(len(moves.word))],
        )

    def contests(self, choices: ForcedChoices, segment_sigma2: float = 0.0) -> Contests:
        """Each word and then its loser.

        How long words are is no business of the constraints, so each length has a fixed column.
        Given the variance of its weight, so has each segment, for how common it is.
        """
        strings, losers, size = self.strings, choices.losers, len(choices.counts)
        winners = losers.undone(strings)
        both = Edits(*map(_alternating, winners, losers))
        fillers = np.where(both.filler < BLANK, winners.filler.repeat(2), both.filler)
        lengths = strings.lengths[both.word] - both.slot % 2 + (fillers != BLANK)
        is_longer = lengths > lengths.reshape(-1, 2)[:, ::-1].ravel()
        marks = [_one_hot(lengths - self.shortest, is_longer, self.longest - self.shortest + 1)]
        sigma2 = np.full(marks[0].shape[1], LEARNING.length_sigma2)
        if segment_sigma2:
            marks.append(_one_hot(fillers, fillers != BLANK, len(self.inventory.symbols)))
            sigma2 = np.r_[sigma2, np.full(marks[1].shape[1], segment_sigma2)]
        return Contests(
            both.applied(strings).corpus(self.inventory),
            _alternating(choices.counts, np.zeros(size)),
            Groups(np.full(size, 2)),
            Groups(np.full(2 * size, 1)),
            _alternating(np.zeros(size), choices.offsets),
            Fixed(sparse.hstack(marks), sigma2=sigma2, signed=True),
        )

    def stressing_gaps(self, choices: ForcedChoices, factor: float) -> ForcedChoices:
        """A choice counts `factor` times if its loser has one of the lexicon's plain gaps."""
        word, slot, filler = choices.losers
        at, own = self.strings.edges[word] + word + 1 + slot // 2, np.maximum(filler, BLANK)
        has_gap = np.zeros(len(word), bool)
        for tier, members in self.tiers.items():
            padded, places = self._projected(tier)
            before, after = padded[places[at - 1]], padded[places[at + slot % 2 - 1] + 1]
            is_gap = gaps_in(self.bigrams(tier)) >= LEARNING.least_gap
            has_gap |= np.where(
                members[own] & (own != BLANK),
                is_gap[before, own] | is_gap[own, after],
                is_gap[before, after],
            )
        return choices._replace(
            counts=choices.counts * np.where(has_gap & (filler == own), factor, 1)
        )

    def discounted(self, choices: ForcedChoices, power: float) -> ForcedChoices:
        """Choices count less the more often the stretch around their slot recurs.

        An affix or a root that recurs in a hundred words is not a hundred facts about sounds.
        """
        strings, reach = self.strings, LEARNING.reach
        places = Groups(strings.lengths + 1)  # each segment, and the end of each word
        padded = np.insert(strings.segments, strings.edges.repeat(reach + 1), BLANK)
        firsts = np.arange(places.edges[-1]) + places.owner * reach + 1
        stretches = sliding_window_view(padded.astype(np.int16), 2 * reach + 1)[firsts]
        as_bytes = stretches.view(f"V{stretches[0].nbytes}").ravel()
        kinds = np.unique(as_bytes, return_inverse=True)[1]
        shared = np.bincount(kinds, places.spread(self.evidence))
        own = kinds[places.edges[choices.losers.word] + choices.losers.slot // 2]
        counts = choices.counts / np.maximum(shared[own], 1) ** power
        return choices._replace(counts=counts * (choices.counts.sum() / counts.sum()))

    def _projected(self, tier: str) -> tuple[Integers, Integers]:
        """The tier with a BLANK around each word, and the latest place on it for every segment."""
        padded = np.insert(self.strings.segments, self.strings.edges, BLANK)
        is_seen = self.tiers[tier][padded] | (padded == BLANK)
        return padded[is_seen], is_seen.cumsum() - 1


class Growing:
    """A Gen whose sample doubles as the search goes on: the first bans are plain from a few."""

    def __init__(self, near_misses: NearMisses, size: int) -> None:
        self.near_misses, self.size, self._drawn = near_misses, size, 0

    def __call__(self, grammar: Grammar, progress: float) -> Contests:
        size = self.size >> sum(progress <= point for point in LEARNING.doublings)
        if size != self._drawn:
            self._contests = self.near_misses.contests(self.near_misses.choices(size))
            self._drawn = size
        return self._contests


def stress_moves(strings: Strings) -> Edits:
    """In words with a primary stress: each way to move it, and to add or remove a secondary."""
    words, is_primary = Groups(strings.lengths), strings.roles & r.IS_STRESSED != 0
    is_free = strings.is_vowel & (strings.roles & (r.IS_STRESSED | r.IS_OFFGLIDE) == 0)
    places = np.flatnonzero(is_free & words.spread(words.max(is_primary)))
    fillers = strings.stress_fillers
    word = words.owner[places].repeat(len(fillers))
    slot = 2 * (places.repeat(len(fillers)) - strings.edges[word]) + 1
    return Edits(word, slot, np.tile(fillers, len(places)))


def _alternating(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.column_stack([first, second]).ravel()


def _one_hot(columns: Integers, is_marked: np.ndarray, width: int) -> sparse.csr_array:
    ends = np.r_[0, np.cumsum(is_marked)]
    return sparse.csr_array((np.ones(ends[-1]), columns[is_marked], ends), (len(columns), width))


def _proposals(bigrams: Floats, closeness: float) -> Proposals:
    """A pair that never occurs is proposed as often as chance would give it, to test it."""
    counts = bigrams + gaps_in(bigrams) + LEARNING.smoothing * bigrams.mean()
    follows = (counts / counts.sum(axis=1, keepdims=True)) ** closeness
    return Proposals(follows, follows[:, :BLANK] @ follows[:BLANK] + follows, LEARNING.at_random)


@helper(forceinline=True)
def _proposed(proposals: Proposals, before: int, filler: int, after: int) -> float:
    follows, at_random = proposals.follows, proposals.at_random
    through = follows[before, filler] * follows[filler, after]
    suited = follows[before, after] if filler == BLANK else through
    return (1 - at_random) * suited / proposals.totals[before, after] + at_random / len(follows)


@kernel
def _draw(
    strings: Strings,
    shortest: int,
    longest: int,
    draws: Floats,
    proposals: Proposals,
    out: ForcedChoices,
    rng: Rng,
) -> int:
    """Systematic sampling: a choice is made each time that the expected number passes 1.

    Each word starts afresh. Otherwise words of one length could all get the same few choices.
    """
    made, segments = 0, strings.segments
    for word, expected in enumerate(draws):
        due, first, end = uniform(rng), strings.edges[word], strings.edges[word + 1]
        for slot in range(2 * (end - first) + 1):
            if due + expected < 1:
                due += expected
                continue
            at, is_held = first + slot // 2, slot % 2
            before, own = (
                segments[at - 1] if at > first else BLANK,
                segments[at] if is_held else BLANK,
            )
            after = segments[at + is_held] if at + is_held < end else BLANK
            for filler in range(BLANK, len(strings.sonority) - 1):
                share = _proposed(proposals, before, filler, after)
                due += min(expected * share, 1)
                if due < 1:
                    continue
                due -= 1
                fits = shortest <= end - first - is_held + (filler != BLANK) <= longest
                if filler != own and fits and (not is_held or may_fill(strings, at, filler)):
                    out.losers.word[made], out.losers.slot[made] = word, slot
                    out.losers.filler[made], out.counts[made] = filler, max(expected * share, 1)
                    out.offsets[made] = np.log(_proposed(proposals, before, own, after) / share)
                    made += 1
    return made
