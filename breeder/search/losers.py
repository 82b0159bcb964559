"""Forced choices between words of the lexicon and near misses that the learner makes (section 3).

Most losers are proposed by how well their new segment suits its neighbours, so that few choices
are obvious. Each choice allows for that: it is judged on the harmony gap plus
ln q(loser) - ln q(winner). The proposals then change what is asked, but not the right weights.
"""

from typing import NamedTuple

import numpy as np

from breeder.evolution.pool import Reals
from breeder.evolution.rng import Rng, uniform
from breeder.search.slots import Edits, Strings, lay_out_edits, may_fill, surroundings
from phonology.errors import InputError
from phonology.jit import helper, kernel
from phonology.matching.corpus import BLANK, Corpus, Inventory

# The share of proposals that ignore the neighbours, so that the firmest bans are tested too.
_AT_RANDOM = 0.25
_REACH = 3  # segments on each side of a slot, which is about a morpheme
_HASH_BASE = 1_000_003


class Proposals(NamedTuple):
    """q(filler | before, after), by the lexicon's pairs of neighbours."""

    follows: Reals  # by segment and next segment
    totals: Reals  # by what is before and after a slot


class Choices(NamedTuple):
    """A batch of trials. Each stands for `counts` of all those that could be made."""

    losers: Edits
    counts: Reals
    offsets: Reals  # the log odds of an error, under an empty grammar


class Pairs(NamedTuple):
    """Winners and their losers, laid out so that they line up bit for bit."""

    winners: Corpus
    losers: Corpus


def proposals_for(strings: Strings, frequencies: Reals, closeness: float) -> Proposals:
    """With a `closeness` of 0 all fillers are equally likely, and with 1 as likely as bigrams."""
    size, after = len(strings.sonority), strings.segments.astype(np.int64)
    inside = np.arange(after.shape[1]) <= strings.lengths[:, None]
    bigrams = np.roll(after, 1, axis=1)[inside] % size * size + after[inside] % size
    weights = np.repeat(frequencies / frequencies.mean(), strings.lengths + 1)
    counts = np.bincount(bigrams, weights, size * size).reshape(size, size)
    counts += 0.02 * counts.sum() / size**2
    follows = (counts / counts.sum(axis=1, keepdims=True)) ** closeness
    return Proposals(follows, follows[:, :BLANK] @ follows[:BLANK] + follows)


def draw_choices(
    strings: Strings, frequencies: Reals, proposals: Proposals, size: int, rng: Rng
) -> Choices:
    """About `size` choices, spread evenly over the slots. A small lexicon gives all that it has.

    The counts add up to about `size` at most, so a large lexicon weighs against the prior only as
    much as its sample does.
    """
    rate = size / (2 * strings.lengths + 1).sum() / frequencies.mean()
    room = int(rate * frequencies @ (2 * strings.lengths + 1)) + len(frequencies) + 1
    edits, counts, offsets = Edits(*np.empty((3, room), np.int64)), *np.empty((2, room))
    made = _draw(strings, frequencies * rate, proposals, Choices(edits, counts, offsets), rng)
    if not made:
        raise InputError("These words have no near misses to learn from. Add more words.")
    return Choices(edits.take(np.arange(made)), counts[:made] / max(rate, 1), offsets[:made])


def discounted(choices: Choices, strings: Strings, frequencies: Reals, power: float) -> Choices:
    """Choices count less the more often the stretch around their slot recurs. The total is kept.

    An affix or a root that recurs in a hundred words is not a hundred facts about sounds.
    """
    width = strings.segments.shape[1]
    padded = np.pad(strings.segments, ((0, 0), (_REACH, _REACH)), constant_values=BLANK)
    stretches = np.zeros(strings.segments.shape, np.int64)
    for first in range(2 * _REACH + 1):
        stretches = stretches * _HASH_BASE + padded[:, first : first + width]
    inside = np.arange(width) <= strings.lengths[:, None]
    kinds = np.unique(stretches[inside], return_inverse=True)[1]
    shared = np.bincount(kinds, np.repeat(frequencies, strings.lengths + 1))
    starts = np.cumsum(strings.lengths + 1) - (strings.lengths + 1)
    places = starts[choices.losers.word] + choices.losers.slot // 2
    counts = choices.counts / np.maximum(shared[kinds[places]], 1) ** power
    return choices._replace(counts=counts * (choices.counts.sum() / counts.sum()))


def lay_out_pairs(strings: Strings, losers: Edits, inventory: Inventory) -> Pairs:
    return Pairs(*(lay_out_edits(strings, e, inventory) for e in (losers.undone(strings), losers)))


@helper(forceinline=True)
def proposed(proposals: Proposals, before: int, filler: int, after: int) -> float:
    follows = proposals.follows
    through = follows[before, filler] * follows[filler, after]
    suited = follows[before, after] if filler == BLANK else through
    return (1 - _AT_RANDOM) * suited / proposals.totals[before, after] + _AT_RANDOM / len(follows)


@kernel
def _draw(strings: Strings, draws: Reals, proposals: Proposals, out: Choices, rng: Rng) -> int:
    """Systematic sampling: a choice is made each time that the expected number passes 1.

    Each word starts afresh. Otherwise words of one length could all get the same few choices.
    """
    made = 0
    for word, expected in enumerate(draws):
        due = uniform(rng)
        for slot in range(2 * strings.lengths[word] + 1):
            if due + expected < 1:
                due += expected
                continue
            before, own, after = surroundings(strings, word, slot)
            for filler in range(BLANK, len(strings.sonority) - 1):
                share = proposed(proposals, before, filler, after)
                due += min(expected * share, 1)
                if due < 1:
                    continue
                due -= 1
                if filler != own and may_fill(strings, word, slot, filler):
                    out.losers.word[made], out.losers.slot[made] = word, slot
                    out.losers.filler[made], out.counts[made] = filler, max(expected * share, 1)
                    out.offsets[made] = np.log(proposed(proposals, before, own, after) / share)
                    made += 1
    return made
