"""The contests of a problem: each input's observed outputs against the best that Gen can find."""

from collections.abc import Sequence

import numpy as np

from breeder.experiment.candidates import Candidates, united
from breeder.experiment.gen import BATCH, Gen, input_of
from breeder.maxent.likelihood import softmax
from breeder.maxent.tableaux import Flags, Floats, Groups, Indices
from breeder.search.alternations.settings import BEAM
from breeder.search.contests import Contests
from phonology.grammar import Grammar
from phonology.words import Word

_EXAMPLES = 100
_NEIGHBOURLY = 4  # parses of an output whose neighbours are its first rivals
_CLOSE = np.log(1 / 400)  # a rival with lesser odds on the observed output would change no weight


class Rivals:
    """The search's Gen for some observed candidates, which are seen `counts` times each.

    The rivals of an output are at first those one change away. Each call adds those that a grammar
    finds nearly as good. An output's parses are its footings and its alignments with the input.
    """

    def __init__(
        self,
        gen: Gen,
        words: Sequence[Word],
        counts: Floats | None = None,
        grammar: Grammar | None = None,
    ) -> None:
        self.gen, self.words = gen, words
        self.counts = np.ones(len(words)) if counts is None else counts
        given = [input_of(word, gen.chart) for word in words]
        distinct = {(each.segments, each.roles): each for each in given}
        row = {key: number for number, key in enumerate(distinct)}
        self.inputs = gen.inputs([*distinct.values()])
        self.owner = np.array([row[each.segments, each.roles] for each in given])
        observed, self.surface = gen.parses(self.inputs, self.owner, words, grammar)
        self.can_be_made: Flags = np.isin(self.surface, observed.surface)
        _, output = np.unique(self.surface, return_inverse=True)
        totals = np.bincount(output, self.counts)[output]
        self.shares = totals / np.bincount(self.owner, self.counts)[self.owner]
        if len(observed.owner):
            self._keep(
                united(observed, gen.around(self.inputs, observed.best_parses(_NEIGHBOURLY)))
            )

    def __call__(self, grammar: Grammar, progress: float = 1.0) -> Contests:
        pool, present = self.pool, np.unique(self.pool.owner)
        batches = np.split(present, range(BATCH, len(present), BATCH))
        found = united(*(self.gen.search(self.inputs, grammar, BEAM // 2, b) for b in batches))
        best = np.full(len(self.inputs.words), -np.inf)
        is_observed = np.isin(pool.surface, self.surface)
        np.maximum.at(
            best, pool.owner[is_observed], grammar.harmony(self.contests.words)[is_observed]
        )
        is_close = found.harmony > best[found.owner] + _CLOSE
        new = found.take(is_close & ~np.isin(found.identity, pool.identity))
        if len(new.owner):
            self._keep(united(pool, new))
        return self.contests

    def examples(self) -> list[Word]:
        """Enough of the candidates to show what they have: feet, say, or morphemes."""
        rows = np.unique(np.linspace(0, len(self.pool.owner) - 1, _EXAMPLES).astype(np.int64))
        return self.gen.words(self.inputs, self.pool.take(rows))

    def log_probabilities(self, grammar: Grammar) -> Floats:
        """Of each word given its input, among the rivals so far. -inf if Gen cannot make it."""
        if not self.can_be_made.any():
            return np.full(len(self.words), -np.inf)
        contests, harmony = self.contests, grammar.harmony(self.contests.words)
        outputs = softmax(harmony, contests.parses_by_output)[0]
        by_contest = contests.outputs_by_contest
        outputs -= by_contest.spread(softmax(outputs, by_contest)[0])
        surfaces = self.pool.surface[contests.parses_by_output.edges[:-1]]
        return np.where(self.can_be_made, outputs[_places(self.surface, surfaces)], -np.inf)

    def _keep(self, found: Candidates) -> None:
        self.pool = pool = found.take(np.lexsort((found.surface, found.owner)))
        parses = _runs(pool.surface)
        surfaces, owners = pool.surface[parses.edges[:-1]], pool.owner[parses.edges[:-1]]
        counts = np.zeros(len(surfaces))
        np.add.at(counts, _places(self.surface, surfaces), self.counts * self.can_be_made)
        self.contests = Contests(self.gen.corpus(self.inputs, pool), counts, _runs(owners), parses)


def _runs(keys: Indices) -> Groups:
    return Groups(np.diff(np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])))


def _places(keys: Indices, among: Indices) -> Indices:
    """Where each key is. One that is not there has any place."""
    order = np.argsort(among)
    return order[np.searchsorted(among, keys, sorter=order) % len(among)]
