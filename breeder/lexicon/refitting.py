"""From everything that is true of a lexicon to the restrictions that it obeys.

Breeding fits tendencies as well as bans, because an unexplained tendency would pass for a ban in
some corner. But a word is not ill-formed for having an uncommon segment. So at the end every
word that breaks a constraint counts against it more heavily. That leaves a constraint
without exceptions alone, lightens one that has some, and culls a mere tendency.
"""

import numpy as np
from scipy import sparse

from breeder.lexicon.batches import Batch
from breeder.lexicon.lexicon import evidence_of
from breeder.lexicon.losers import draw_choices
from breeder.lexicon.search import Search
from breeder.lexicon.weighing import Grammar
from breeder.maxent.fitting import fit
from breeder.maxent.priors import Prior
from breeder.maxent.tableaux import Tableaux

_CULLINGS = 6
_TOLERANCE = 0.05  # observations


def culled(search: Search) -> Grammar:
    """The constraints of a finished search that still earn their price."""
    weighing = search.weighing([], search.chosen.strictness)
    for _ in range(_CULLINGS):
        weighing.improve(search.chosen.grammar_size)
    return weighing.grammar()


def refitted(search: Search, grammar: Grammar) -> Grammar:
    """The best weights on new choices from the whole lexicon, held-out words included."""
    if not grammar.genomes:
        return grammar
    lexicon, chosen, lengths = search.lexicon, search.chosen, len(grammar.by_length)
    evidence = evidence_of(lexicon.tokens, chosen.frequency_power)
    choices = draw_choices(lexicon.strings, evidence, search.proposals, chosen.choices, search.rng)
    columns = Batch(lexicon, choices).differences(grammar.genomes, chosen.strictness)
    offsets, marks = (
        choices.offsets - columns[:, :lengths] @ grammar.by_length,
        columns[:, lengths:],
    )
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
    best = fit(tableaux, Prior(sigma2=chosen.sigma2), initial=grammar.weights, tolerance=_TOLERANCE)
    kept = np.flatnonzero(
        (best.weights > 0) | (np.arange(len(best.weights)) < len(search.given.constraints))
    )
    genomes = [grammar.genomes[at] for at in kept]
    return Grammar(genomes, best.weights[kept], grammar.worth[kept], grammar.by_length)
