"""From chosen breeders to offspring: partners, attempts and retries (sections 7 and 8)."""

from collections.abc import Callable
from typing import Any, NamedTuple

from breeder.evolution.editing import copy_rows
from breeder.evolution.genotypes import (
    DRAFT_ROWS,
    VACANT,
    Members,
    Store,
    commit,
    draft_of,
    find_slot,
)
from breeder.evolution.mating import mate_genomes
from breeder.evolution.mutation import UNCONDITIONED, mutate_genome
from breeder.evolution.pool import VIABLE, Reals, Scores, assess, outline
from breeder.evolution.rng import Rng, below, chance
from breeder.evolution.rules import Rules
from breeder.evolution.shortcuts import Odds, is_hopeless, next_hope, odds_of
from phonology.jit import helper, kernel
from phonology.matching.corpus import Corpus
from phonology.trees import genome as g
from phonology.trees.genome import Genome

FAILED = -1


class Litter(NamedTuple):
    """A generation's births. The last two have no rows unless ancestry is being recorded."""

    mothers: Members  # the chosen breeders, as numbers in the pool
    partners: Members  # places in `mothers`
    offspring: Members
    mutations: Members  # as `mutation.kinds_in` reads them
    unmutated: Genome  # each offspring before mutation, padded to one length


@kernel
def choose_partners(fitness: Reals, partners: Members, rng: Rng) -> None:
    """For each breeder, a random breeder of equal or greater fitness, which may be itself."""
    for at in range(len(partners)):
        partner = below(rng, len(fitness))
        while fitness[partner] < fitness[at]:
            partner = below(rng, len(fitness))
        partners[at] = partner


@helper(inline="always")
def retry(
    attempt: Callable[..., tuple[int, int]],
    means: Any,
    litter: Litter,
    traits: Members,
    retries: int,
) -> None:
    """Breed each pair until an offspring is viable, or accept the last that is not.

    `attempt` is told how many attempts are left. It returns the offspring, or FAILED if there are
    attempts to spare, and how many it used. This runs compiled for our operators and as plain
    Python for a user's.
    """
    for birth in range(len(litter.mothers)):
        mother, father = litter.mothers[birth], litter.mothers[litter.partners[birth]]
        child, left = (mother if traits[mother] & g.FROZEN_FORM else FAILED), retries + 1
        while child == FAILED:
            child, used = attempt(means, litter, birth, mother, father, left)
            left -= used
        litter.offspring[birth] = child


class _Means(NamedTuple):
    store: Store
    scores: Scores
    corpus: Corpus
    rules: Rules
    rng: Rng
    largest: int  # the most rows that an offspring can have
    odds: Odds


@helper(forceinline=True)
def _attempt(
    means: _Means, litter: Litter, birth: int, mother: int, father: int, left: int
) -> tuple[int, int]:
    store, scores, rules, rng = means.store, means.scores, means.rules, means.rng
    ours, theirs = store.rows[store.start[mother] :], store.rows[store.start[father] :]
    used, foregone = 1, UNCONDITIONED
    if left > 1:
        traits = scores.traits[mother], scores.traits[father]
        wait, known = next_hope(*traits, scores.contrast, means.odds, rules, rng)
        # The last attempt is kept whatever it is, so it is always made in full.
        used, foregone = (int(wait) + 1, known) if wait < left - 1 else (left, UNCONDITIONED)
    at, last = draft_of(store), used == left
    child, cloned = store.rows[at:], mother == father or not chance(rng, rules.mating)
    if cloned:
        copy_rows(ours, 0, child, 0, ours[0, g.SPAN])
    else:
        mate_genomes(ours, theirs, child, rules, rng)
    if len(litter.unmutated):
        copy_rows(child, 0, litter.unmutated[birth], 0, child[0, g.SPAN])
    mutations = mutate_genome(child, rules, rng, foregone)
    if len(litter.mutations):
        litter.mutations[birth] = mutations
    number = mother
    if mutations or not cloned:
        doubtful = not (last or scores.traits[mother] & VIABLE)
        if doubtful and is_hopeless(outline(child, scores.contrast), scores.contrast):
            return FAILED, used
        slot = find_slot(store, at)
        number = store.slots[slot]
        if number == VACANT:
            number = store.size[0]
            found = assess(child, means.corpus, rules, scores.marks[number], scores.contrast)
            scores.traits[number] = found
            # A failure is remembered too, if that leaves room for the births to come.
            births = len(litter.mothers) - birth + 1
            roomy = number + births < len(store.start) and (
                at + births * means.largest + DRAFT_ROWS <= len(store.rows)
            )
            if last or found & VIABLE or roomy:
                commit(store, slot)
    return (number if last or scores.traits[number] & VIABLE else FAILED), used


@kernel
def breed(
    litter: Litter,
    store: Store,
    scores: Scores,
    corpus: Corpus,
    all_rules: Rules,
    retries: int,
    largest: int,
    rng: Rng,
) -> None:
    """Fill in the litter's offspring. The store must have room for them at their largest."""
    rules = all_rules[0]
    means = _Means(store, scores, corpus, rules, rng, largest, odds_of(rules))
    retry(_attempt, means, litter, scores.traits, retries)
