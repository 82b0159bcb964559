"""From everything that is true of a lexicon to the restrictions that it obeys.

Breeding fits tendencies as well as bans, because an unexplained tendency would pass for a ban in
some corner. But a word is not ill-formed for having an uncommon segment. So at the end each
segment gets a weight of its own, outside harmony, and the constraints are chosen again. Exceptions
then count more, which culls a mere tendency. Weight costs evidence, which lightens a narrow gap.
"""

from itertools import compress

import numpy as np
from scipy import sparse

from breeder.maxent.fitting import fit
from breeder.maxent.priors import Prior
from breeder.maxent.tableaux import Tableaux
from breeder.search.lexicon import Lexicon
from breeder.search.search import CANDIDATES, Search
from breeder.search.settings import LexiconSettings
from breeder.search.weighing import Grammar

_SETTLING_PASSES = 3
_STRICT_PART = 6  # one strict generation for so many of the others
_TOLERANCE = 0.05  # observations


def keeps_only_restrictions(lexicon: Lexicon, settings: LexiconSettings) -> bool:
    """Among clusters, how common a segment is belongs to what is being judged."""
    return settings.strictness > 0 and not lexicon.is_of_clusters


def culled(search: Search) -> Grammar:
    """Carry a finished search on, under strict terms, and return its restrictions.

    A broad ban may have been hidden behind several tendencies. So every constraint that the run
    has held is weighed again, and a few more generations look for what is still missing.
    """
    chosen, screen = search.chosen, search.screen
    if not keeps_only_restrictions(search.lexicon, chosen):
        return search.grammar
    search.change_terms(search.strict_terms)
    stays = screen.mostly_obeyed(search.grammar.genomes)
    stays[: len(search.given.constraints)] = True
    search.grammar = search.grammar.take(np.flatnonzero(stays))
    veterans = list(search.veterans.values())
    veterans = list(compress(veterans, screen.mostly_obeyed(veterans)))
    search.weigh([], _SETTLING_PASSES)
    for first in range(0, len(veterans), CANDIDATES):
        search.weigh(veterans[first : first + CANDIDATES])
    search.last_generation += chosen.generations // _STRICT_PART
    for _ in search.generations():
        pass
    search.weigh([], _SETTLING_PASSES)
    return search.grammar


def refitted(search: Search, grammar: Grammar) -> Grammar:
    """The best weights on new choices from the whole lexicon, held-out words included."""
    if not grammar.genomes:
        return grammar
    lexicon, chosen, first = search.lexicon, search.chosen, len(grammar.background)
    evidence, _ = lexicon.evidence(lexicon.tokens, chosen.frequency_power)
    batch = search.draw_batch(evidence, chosen.choices)
    choices, columns = batch.choices, batch.differences(grammar.genomes)
    offsets, marks = choices.offsets - columns[:, :first] @ grammar.background, columns[:, first:]
    telling = np.unique(marks.indices)
    if not len(telling):
        return grammar
    # Each choice is a tableau: a winner with no marks, and a loser with the differences.
    losers, blank = sparse.csr_array(marks)[telling], np.zeros(len(telling))
    rows = (losers.data, losers.indices, np.repeat(losers.indptr, 2)[:-1])
    tableaux = Tableaux.from_arrays(
        sparse.csr_array(rows, (2 * len(telling), len(grammar.genomes))),
        np.column_stack([choices.counts[telling], blank]).ravel(),
        2,
        offsets=np.column_stack([blank, offsets[telling]]).ravel(),
    )
    costs = search.costs(grammar.genomes)
    prior = Prior(mu=costs.means, sigma2=costs.variances)
    best = fit(tableaux, prior, initial=grammar.weights, tolerance=_TOLERANCE)
    is_given = np.arange(len(best.weights)) < len(search.given.constraints)
    return grammar._replace(weights=best.weights).take(
        np.flatnonzero(is_given | (best.weights > 0))
    )
