"""The kernel that breeds a generation: mating, mutation and retries (sections 7 and 8)."""

from typing import NamedTuple

import numpy as np

from breeder.evolution.genotypes import (
    DRAFT_ROWS,
    VACANT,
    Members,
    Store,
    commit,
    draft_of,
    find_slot,
    start_of,
)
from breeder.evolution.mating import mate_genomes
from breeder.evolution.mutation import UNCONDITIONED, mutate_genome
from breeder.evolution.pool import VIABLE, Scores, assess, outline
from breeder.evolution.rng import Rng, chance
from breeder.evolution.rows import copy_rows, rows_from, unsigned
from breeder.evolution.rules import Rules
from breeder.evolution.shortcuts import Odds, is_hopeless, next_hope, odds_of
from phonology.jit import helper, kernel
from phonology.matching.corpus import Corpus
from phonology.trees import genome as g
from phonology.trees.genome import Genome

FAILED = -1
_UNRECORDED = np.empty((0, 0, g.COLUMNS), np.int64)


class Births(NamedTuple):
    """Numbers in the pool, a row a birth."""

    mothers: Members
    fathers: Members
    offspring: Members
    mutations: Members  # as `mutation.kinds_in` reads them; empty if a user's operators made them
    unmutated: (
        Genome  # each offspring before mutation, padded to one length; empty unless asked for
    )


def empty_births(mothers: Members, fathers: Members, rows: int = 0) -> Births:
    """Births to fill in, with room to record unmutated offspring of so many rows."""
    count = len(mothers)
    unmutated = np.zeros((count, rows, g.COLUMNS), np.int64) if rows else _UNRECORDED
    return Births(mothers, fathers, np.empty(count, np.int64), np.zeros(count, np.int64), unmutated)


class _Context(NamedTuple):
    store: Store
    scores: Scores
    corpus: Corpus
    rules: Rules
    rng: Rng
    largest: int  # the most rows that an offspring can have
    odds: Odds


@helper(forceinline=True)
def _attempt(
    context: _Context, births: Births, birth: int, mother: int, father: int, left: int
) -> tuple[int, int]:
    """An offspring, or FAILED if there are attempts `left` to spare, and how many were used."""
    store, scores, rules, rng = context.store, context.scores, context.rules, context.rng
    ours = rows_from(store.rows, start_of(store, mother))
    theirs = rows_from(store.rows, start_of(store, father))
    traits = scores.traits[unsigned(mother)], scores.traits[unsigned(father)]
    used, foregone = 1, UNCONDITIONED
    if left > 1:
        wait, known = next_hope(*traits, scores.contrast, context.odds, rules, rng)
        # The last attempt is kept whatever it is, so it is always made in full.
        used, foregone = (int(wait) + 1, known) if wait < left - 1 else (left, UNCONDITIONED)
    at, last = draft_of(store), used == left
    child, cloned = rows_from(store.rows, at), mother == father or not chance(rng, rules.mating)
    if cloned:
        copy_rows(ours, 0, child, 0, ours[0, g.SPAN])
    else:
        mate_genomes(ours, theirs, child, rules, rng)
    if len(births.unmutated):
        copy_rows(child, 0, births.unmutated[birth], 0, child[0, g.SPAN])
    mutations = mutate_genome(child, rules, rng, foregone)
    births.mutations[birth] = mutations
    number = mother
    if mutations or not cloned:
        doubtful = not (last or traits[0] & VIABLE)
        if doubtful and is_hopeless(outline(child, scores.contrast), scores.contrast):
            return FAILED, used
        slot = find_slot(store, at)
        number = store.slots[unsigned(slot)]
        if number == VACANT:
            number = store.size[0]
            found = assess(child, context.corpus, rules, scores.marks[number], scores.contrast)
            scores.traits[number] = found
            # A failure is remembered too, if that leaves room for the births to come.
            to_come = len(births.mothers) - birth + 1
            roomy = number + to_come < len(store.start) and (
                at + to_come * context.largest + DRAFT_ROWS <= len(store.rows)
            )
            if last or found & VIABLE or roomy:
                commit(store, slot)
    return (number if last or scores.traits[unsigned(number)] & VIABLE else FAILED), used


@kernel(vectorize=False)
def breed(
    births: Births,
    store: Store,
    scores: Scores,
    corpus: Corpus,
    all_rules: Rules,
    retries: int,
    largest: int,
    rng: Rng,
) -> None:
    """Fill in the offspring. The store must have room for them at their largest."""
    rules = all_rules[0]
    context = _Context(store, scores, corpus, rules, rng, largest, odds_of(rules))
    for birth, mother in enumerate(births.mothers):
        child, left = (mother if scores.traits[mother] & g.FROZEN_FORM else FAILED), retries + 1
        while child == FAILED:
            child, used = _attempt(context, births, birth, mother, births.fathers[birth], left)
            left -= used
        births.offspring[birth] = child
