"""From everything that is true of a lexicon to the restrictions that it obeys.

Breeding fits tendencies as well as bans, because an unexplained tendency would pass for a ban in
some corner. But a word is not ill-formed for having an uncommon segment. So at the end every
word that breaks a constraint counts against it more heavily. That leaves a constraint
without exceptions alone, lightens one that has some, and culls a mere tendency.
"""

from itertools import compress

import numpy as np
from scipy import sparse

from breeder.lexicon.batches import Batch
from breeder.lexicon.losers import draw_choices
from breeder.lexicon.search import CANDIDATES, Search
from breeder.lexicon.weighing import Flags, Grammar
from breeder.maxent.fitting import fit
from breeder.maxent.priors import Prior
from breeder.maxent.tableaux import Tableaux
from phonology.genome import Genome
from phonology.marking import count

_SETTLING_STEPS = 3
_DEARER = 1.5  # times the price of breeding, since a restriction should be plain to see
_MOST_MARKED = 2 / 3  # of the words
_TOLERANCE = 0.05  # observations


def culled(search: Search) -> Grammar:
    """The restrictions among all the constraints that a finished search has ever held.

    A broad ban may have given way to several narrower tendencies, and can now come back.
    """
    chosen, grammar = search.chosen, search.grammar
    if not chosen.strictness:
        return grammar
    is_given = np.arange(len(grammar.genomes)) < len(search.given.constraints)
    grammar = grammar.take(np.flatnonzero(is_given | _mostly_obeyed(grammar.genomes, search)))
    veterans = list(search.veterans.values())
    veterans = list(compress(veterans, _mostly_obeyed(veterans, search)))
    rounds = [veterans[at : at + CANDIDATES] for at in range(0, len(veterans), CANDIDATES)]
    for candidates in [[], *rounds, []]:
        weighing = search.weighing(grammar, candidates, _DEARER * chosen.price, chosen.strictness)
        for _ in range(1 if candidates else _SETTLING_STEPS):
            weighing.improve(chosen.grammar_size)
        grammar = weighing.grammar()
    return grammar


def _mostly_obeyed(genomes: list[Genome], search: Search) -> Flags:
    return (count(genomes, search.screen.errors.winners) > 0).mean(axis=1) < _MOST_MARKED


def refitted(search: Search, grammar: Grammar) -> Grammar:
    """The best weights on new choices from the whole lexicon, held-out words included."""
    if not grammar.genomes:
        return grammar
    lexicon, chosen, lengths = search.lexicon, search.chosen, len(grammar.by_length)
    evidence, _ = lexicon.evidence(lexicon.tokens, chosen.frequency_power)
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
    is_given = np.arange(len(best.weights)) < len(search.given.constraints)
    return grammar._replace(weights=best.weights).take(
        np.flatnonzero(is_given | (best.weights > 0))
    )
