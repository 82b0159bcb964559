"""What the search learns from: sets of candidates with observed frequencies, and Gen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from breeder.maxent.tableaux import Floats, Groups, Indices, Matrix
from breeder.maxent.updates import exponentiate
from phonology.features.chart import Chart
from phonology.grammar import Grammar
from phonology.jit import helper, kernel, lowest_bit, popcount
from phonology.matching.corpus import Bits, Corpus, lay_out, place
from phonology.matching.matcher import ENDS, count_marks, match
from phonology.matching.planes import ONE
from phonology.trees.genome import FLAGS, PER_PAIR, Genome, sign_of
from phonology.words import Word


class Fixed(NamedTuple):
    """Columns of marks that are no trees, such as a user's own. They are always in the model.

    Each weight has a Gaussian prior, and stays at 0 or above unless it is `signed`.
    """

    marks: Matrix  # by candidate and column
    mu: ArrayLike = 0.0
    sigma2: ArrayLike = 100.0
    signed: ArrayLike = False


class Prediction(NamedTuple):
    """Σ count · ln P, and how often each candidate is expected and was observed.

    An observation is shared among its hidden parses as the grammar would share it.
    """

    log_likelihood: float
    expected: Floats
    observed: Floats


class Column(NamedTuple):
    """Where a constraint's marks differ from those of the contest's reference, and by how much."""

    candidates: NDArray[np.int32]
    differences: NDArray[np.float32]
    rate: float = 0.0  # its mean marks on an observed word


class Pairs(NamedTuple):
    """Two corpora that line up bit for bit, so that one XOR shows where their marks differ."""

    winners: Corpus
    losers: Corpus
    starts: Bits  # by block: the first bit of each pair
    spans: Bits  # by pair: its bits
    marks: NDArray[np.int8]  # scratch space, by side and pair


@dataclass(frozen=True, eq=False)
class Contests:
    """Candidate words in competition. P(candidate) ∝ exp(offset + harmony) within a contest.

    Parameters
    ----------
    words : Corpus
        Every candidate, contest after contest. With hidden structure a candidate is one parse,
        and an output is several consecutive candidates.
    counts : array of float
        How often each output was observed.
    outputs_by_contest, parses_by_output : Groups
        How many outputs each contest has, and how many candidates each output.
    offsets : array of float, optional
        A fixed part of each candidate's harmony.
    fixed : Fixed, optional
        Columns of marks whose weights are fitted along with those of the trees.
    exception : float
        What a tree's mark counts for if the reference has it and a rival does not. Above 1, a
        tendency gets no weight unless it is obeyed so many times as often as it is broken.

    >>> from phonology import IPA, read_word
    >>> pat, pa = read_word("pat"), read_word("pa")
    >>> contests = Contests.of([{pat: 1, pa: 3}], IPA)
    >>> contests.predict(np.log([1.0, 3.0])).expected
    array([1., 3.])
    """

    words: Corpus
    counts: Floats
    outputs_by_contest: Groups
    parses_by_output: Groups
    offsets: Floats | None = None
    fixed: Fixed | None = None
    exception: float = 1.0

    @classmethod
    def of(
        cls, contests: Sequence[Mapping[Word | tuple[Word, ...], float]], chart: Chart
    ) -> "Contests":
        """From each contest's outputs and their counts. An output is a word, or its parses."""
        outputs = [(o,) if isinstance(o, Word) else o for contest in contests for o in contest]
        return cls(
            lay_out([parse for output in outputs for parse in output], chart),
            np.array([count for contest in contests for count in contest.values()], float),
            Groups(np.array([len(contest) for contest in contests])),
            Groups(np.array([len(output) for output in outputs])),
        )

    def __len__(self) -> int:
        return len(self.outputs_by_contest)

    def __call__(self, grammar: Grammar, progress: float) -> "Contests":
        """Contests that are given are their own Gen."""
        return self

    @cached_property
    def candidates(self) -> Groups:
        """The candidates of each contest."""
        return Groups(self.outputs_by_contest.sum(self.parses_by_output.sizes))

    @cached_property
    def references(self) -> Indices:
        """For each candidate, the first of its contest's most frequent output."""
        by_contest = self.outputs_by_contest
        is_top = self.counts == by_contest.spread(by_contest.max(self.counts))
        firsts = np.where(is_top, self.parses_by_output.edges[:-1], len(self.words.block))
        return self.candidates.spread(-by_contest.max(-firsts))

    def predict(self, harmony: Floats) -> Prediction:
        """What follows from the candidates' harmonies, offsets included."""
        expected, observed = np.empty(len(harmony)), np.zeros(len(harmony))
        edges = self.outputs_by_contest.edges, self.parses_by_output.edges
        value = _predict(harmony, self.counts, *edges, expected, observed)
        return Prediction(value, expected, observed)

    def columns(self, genomes: Sequence[Genome]) -> list[Column]:
        """The fixed columns, and then those of some trees. The latest are remembered."""
        known = dict(self._known)
        self._known.clear()
        for genome in genomes:
            key = genome.tobytes()
            self._known[key] = known.get(key) or self._column(genome)
        return self._fixed_columns + [self._known[genome.tobytes()] for genome in genomes]

    def pairs(self, winners: Indices, losers: Indices) -> Pairs:
        """Some candidates side by side with others."""
        lengths = np.bitwise_count(self.words.positions).astype(np.int64)
        widths = np.maximum(lengths[winners], lengths[losers])
        block, spans = np.empty(len(widths), np.int64), np.empty(len(widths), np.uint64)
        starts = np.zeros(place(widths, block, spans), np.uint64)
        np.bitwise_or.at(starts, block, spans & -spans)
        won, lost = (
            _copied(self.words, side, block, spans, len(starts)) for side in (winners, losers)
        )
        return Pairs(won, lost, starts, spans, np.empty((2, len(spans)), np.int8))

    @cached_property
    def _known(self) -> dict[bytes, Column]:
        return {}

    @cached_property
    def _rivals(self) -> tuple[NDArray[np.int32], Pairs]:
        """All candidates but the references, each beside its own."""
        rivals = np.flatnonzero(self.references != np.arange(len(self.references)))
        return rivals.astype(np.int32), self.pairs(self.references[rivals], rivals)

    @cached_property
    def _fixed_columns(self) -> list[Column]:
        if self.fixed is None:
            return []
        marks = sparse.csr_array(self.fixed.marks, dtype=np.float32)
        table = (marks - marks[self.references]).tocsc()
        parts = (np.split(part, table.indptr[1:-1]) for part in (table.indices, table.data))
        return [Column(at.astype(np.int32), by) for at, by in zip(*parts, strict=True)]

    def _column(self, genome: Genome) -> Column:
        rivals, pairs = self._rivals
        places, differences = np.empty((2, len(rivals) + 1), np.int32)
        found, marks = _fill_column(np.array(genome), pairs, places, differences)
        signed = differences[:found].astype(np.float32) * -sign_of(genome)
        if self.exception != 1:
            signed[signed < 0] *= self.exception
        return Column(rivals[places[:found]], signed, marks / max(len(rivals), 1))


class ContestMaker(Protocol):
    """A Gen, as the search sees it. It makes the contests of each round of the search."""

    def __call__(self, grammar: Grammar, progress: float) -> Contests:
        """The contests on which to improve a grammar, at a `progress` above 0 and up to 1.

        Return the same object as before if nothing has changed, since it remembers its marks.
        Fixed columns keep their places from one round to the next, and more may follow them.
        """


def as_matrix(columns: Sequence[Column], candidates: int) -> sparse.csc_array:
    """Columns side by side."""
    ends = np.cumsum([0, *(len(column.candidates) for column in columns)], dtype=np.int32)
    rows = np.concatenate([np.empty(0, np.int32), *(c.candidates for c in columns)])
    values = np.concatenate([np.empty(0, np.float32), *(c.differences for c in columns)])
    return sparse.csc_array((values, rows, ends), (candidates, len(columns)))


def _copied(words: Corpus, chosen: Indices, block: Indices, spans: Bits, blocks: int) -> Corpus:
    planes = np.zeros((len(words.planes), blocks), np.uint64)
    _copy_words(words.planes, words.block[chosen], words.positions[chosen], planes, block, spans)
    work = np.empty((len(words.work), blocks), np.uint64)
    return words._replace(planes=planes, block=block, positions=spans, work=work)


@kernel
def _copy_words(
    source: Bits, blocks: Indices, positions: Bits, target: Bits, to_blocks: Indices, spans: Bits
) -> None:
    for plane in range(len(source)):
        old, new = source[plane], target[plane]
        for word, held in enumerate(positions):
            bits = (old[np.uint64(blocks[word])] & held) >> np.uint64(lowest_bit(held))
            new[np.uint64(to_blocks[word])] |= bits << np.uint64(lowest_bit(spans[word]))


@helper
def differences_in(
    tree: Genome, pairs: Pairs, places: NDArray[np.int32], differences: NDArray[np.int32]
) -> tuple[int, int]:
    """List the pairs whose loser has more marks or fewer. Returns how many, and the winners' marks.

    Only pairs whose bits differ are looked at.
    """
    first = found = marks = 0
    if tree[0, FLAGS] & PER_PAIR:  # which has more marks than bits
        count_marks(tree, pairs.winners, pairs.marks[0])
        count_marks(tree, pairs.losers, pairs.marks[1])
        for pair, own in enumerate(pairs.marks[0]):
            places[found], differences[found] = pair, pairs.marks[1, pair] - own
            found, marks = found + (differences[found] != 0), marks + own
        return found, marks
    match(tree, pairs.winners)
    match(tree, pairs.losers)
    won, lost = pairs.winners.work[ENDS], pairs.losers.work[ENDS]
    for block, starts in enumerate(pairs.starts):
        unlike = won[block] ^ lost[block]
        while unlike:
            pair = first + popcount(starts & (unlike ^ unlike - ONE)) - 1
            span = pairs.spans[np.uint64(pair)]
            difference = popcount(lost[block] & span) - popcount(won[block] & span)
            places[np.uint64(found)], differences[np.uint64(found)] = pair, difference
            found += difference != 0
            unlike &= ~span
        first, marks = first + popcount(starts), marks + popcount(won[block])
    return found, marks


@kernel
def _fill_column(
    tree: Genome, pairs: Pairs, places: NDArray[np.int32], differences: NDArray[np.int32]
) -> tuple[int, int]:
    return differences_in(tree, pairs, places, differences)


@helper(forceinline=True)
def _share(harmony: Floats, first: int, end: int, total: float, out: Floats) -> float:
    """Share a total among some candidates by exp(harmony). Returns ln Σ exp(harmony)."""
    if end - first == 1:
        out[first] = total
        return harmony[first]
    peak, mass = exponentiate(harmony, first, end, out)
    for at in range(first, end):
        out[at] *= total / mass
    return peak + np.log(mass)


@kernel
def _predict(
    harmony: Floats,
    counts: Floats,
    outputs: Indices,
    parses: Indices,
    expected: Floats,
    observed: Floats,
) -> float:
    """`breeder.maxent` has this sum in numpy, since `fit` must start without numba. That takes
    two to three times as long on forced choices, where this is already a tenth of `learn`."""
    value = 0.0
    for contest in range(len(outputs) - 1):
        first, end, total = outputs[contest], outputs[contest + 1], 0.0
        for output in range(first, end):
            count = counts[output]
            if count:
                value += count * _share(
                    harmony, parses[output], parses[output + 1], count, observed
                )
                total += count
        value -= total * _share(harmony, parses[first], parses[end], total, expected)
    return value
