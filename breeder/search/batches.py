"""A batch of forced choices, and how each constraint tells its winners from its losers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from breeder.evolution.pool import Reals
from breeder.search.lexicon import Lexicon
from breeder.search.losers import Choices, Pairs, lay_out_pairs
from breeder.search.terms import Terms
from phonology.jit import kernel, popcount
from phonology.matching.matcher import ENDS, match
from phonology.matching.planes import ONE, WORD_START
from phonology.trees.genome import Genome


class Column(NamedTuple):
    """The choices in which the loser has more marks than the winner, or fewer, and by how many."""

    choices: NDArray[np.int32]
    differences: NDArray[np.int8]


class Batch:
    """Choices laid out for the matcher. The columns of the last constraints are remembered.

    How long words are is no business of the constraints, so each length has a column of its own.
    In the last refit so has each segment, for how common it is. The weights of this background are
    fitted with the others.
    """

    def __init__(self, lexicon: Lexicon, choices: Choices, terms: Terms) -> None:
        strings, losers = lexicon.strings, choices.losers
        self.choices, self.size, self._strictness = choices, len(choices.counts), terms.strictness
        self._pairs = lay_out_pairs(strings, losers, lexicon.inventory)
        self._scratch = Column(np.empty(self.size + 1, np.int32), np.empty(self.size + 1, np.int8))
        self._known: dict[bytes, Column] = {}
        had, has = strings.lengths[losers.word], losers.lengths(strings)
        longer, step = np.maximum(had, has) * (had != has), has - had
        lengths = range(strings.shortest, strings.longest + 1)
        self._background = [_sparse(step * (longer == length)) for length in lengths]
        segments = range(len(lexicon.inventory.symbols) if terms.segment_variance else 0)
        gained, lost = (e.filler.astype(np.int16) for e in (losers, losers.undone(strings)))
        self._background += [
            _sparse((gained == segment).view(np.int8) - (lost == segment)) for segment in segments
        ]
        self.variances = np.repeat(
            [terms.sigma2, terms.segment_variance], [len(lengths), len(segments)]
        )

    def differences(self, genomes: Sequence[Genome]) -> sparse.csc_array:
        """A row for each choice. The columns are the background's and then the constraints'.

        A mark that only the winner has counts for 1 + `strictness`.
        """
        known, self._known = self._known, {}
        columns = self._background.copy()
        for genome in genomes:
            key = genome.tobytes()
            self._known[key] = known.get(key) or self._column(genome)
            columns.append(self._known[key])
        ends = np.cumsum([0, *(len(column.choices) for column in columns)], dtype=np.int32)
        rows = np.concatenate([column.choices for column in columns])
        values = np.concatenate([column.differences for column in columns], dtype=np.float32)
        if self._strictness:
            marks = values[ends[len(self._background)] :]
            marks += self._strictness * np.minimum(marks, 0)
        return sparse.csc_array((values, rows, ends), (self.size, len(columns)))

    def odds(self, genomes: Sequence[Genome], weights: Reals) -> Reals:
        """The log odds of an error in each choice. The weights of the background come first."""
        return self.choices.offsets - self.differences(genomes) @ weights.astype(np.float32)

    def _column(self, genome: Genome) -> Column:
        found = _fill_column(np.array(genome), self._pairs, self._scratch)
        return Column(
            self._scratch.choices[:found].copy(), self._scratch.differences[:found].copy()
        )


def _sparse(differences: NDArray[np.integer]) -> Column:
    choices = np.flatnonzero(differences)
    return Column(choices.astype(np.int32), differences[choices].astype(np.int8))


@kernel
def _fill_column(tree: Genome, pairs: Pairs, out: Column) -> int:
    """Only words whose bits differ are looked at. Returns how many have unequal marks."""
    match(tree, pairs.winners)
    match(tree, pairs.losers)
    won, lost = pairs.winners.work[ENDS], pairs.losers.work[ENDS]
    first = found = 0
    for block, starts in enumerate(pairs.winners.planes[WORD_START]):
        unlike = won[block] ^ lost[block]
        while unlike:
            choice = first + popcount(starts & (unlike ^ unlike - ONE)) - 1
            word = pairs.winners.positions[np.uint64(choice)]
            difference = popcount(lost[block] & word) - popcount(won[block] & word)
            out.choices[np.uint64(found)], out.differences[np.uint64(found)] = choice, difference
            found += difference != 0
            unlike &= ~word
        first += popcount(starts)
    return found
