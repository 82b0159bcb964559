"""The kernel that breeds a generation: mating, mutation and retries (sections 7 and 8)."""

from typing import NamedTuple

import numpy as np

from breeder.evolution.editing import copy_subtree
from breeder.evolution.genotypes import (
    VACANT,
    Members,
    Store,
    commit,
    draft_of,
    find_slot,
    fingerprint_of,
    has_room,
)
from breeder.evolution.mating import mate_genomes
from breeder.evolution.mutation import mutate_genome
from breeder.evolution.pool import BLIND, VIABLE, PoolScores, traits_of
from breeder.evolution.rng import Rng, chance
from breeder.evolution.rows import rows_from, unsigned
from breeder.evolution.rules import Rules
from breeder.evolution.shortcuts import is_hopeless, odds_of, skip_failures
from phonology.jit import kernel
from phonology.matching.corpus import Corpus
from phonology.matching.matcher import count_marks
from phonology.trees import genome as g
from phonology.trees.genome import Genome

_UNRECORDED = np.empty((0, 0, g.COLUMNS), np.int64)


class Births(NamedTuple):
    """Numbers in the pool, a row a birth."""

    mothers: Members
    fathers: Members
    offspring: Members
    mutations: Members  # as `mutation.kinds_in` reads them; empty if a user's operators made them
    unmutated: Genome  # each before mutation, padded to one length; empty unless asked for


def empty_births(mothers: Members, fathers: Members, rows: int = 0) -> Births:
    """Births to fill in, with room to record unmutated offspring of so many rows."""
    count = len(mothers)
    unmutated = np.zeros((count, rows, g.COLUMNS), np.int64) if rows else _UNRECORDED
    return Births(mothers, fathers, np.empty(count, np.int64), np.zeros(count, np.int64), unmutated)


@kernel
def breed(
    births: Births,
    store: Store,
    scores: PoolScores,
    corpus: Corpus,
    all_rules: Rules,
    retries: int,
    largest: int,
    rng: Rng,
) -> None:
    """Fill in the offspring. The store must have room for them at their `largest` number of rows.

    An offspring that is not viable is bred again, until the last attempt, which is kept.
    """
    rules, traits, contrast = all_rules[0], scores.traits, scores.contrast
    odds = odds_of(rules)
    for birth in range(len(births.mothers)):
        mother, father = unsigned(births.mothers[birth]), unsigned(births.fathers[birth])
        ours = rows_from(store.rows, store.start[mother])
        theirs = rows_from(store.rows, store.start[father])
        number = np.int64(mother)
        left = 0 if traits[mother] & g.FROZEN_FORM else retries + 1
        while left:
            left, condition = skip_failures(
                left, traits[mother], traits[father], contrast, odds, rules, rng
            )
            left -= 1
            child = rows_from(store.rows, draft_of(store))
            is_clone = mother == father or not chance(rng, rules.mating)
            if is_clone:
                copy_subtree(ours, child)
            else:
                mate_genomes(ours, theirs, child, rules, rng)
            if len(births.unmutated):
                copy_subtree(child, births.unmutated[birth])
            births.mutations[birth] = mutate_genome(child, rules, rng, condition)
            if left and not births.mutations[birth] and traits[mother] & traits[father] & BLIND:
                continue  # it is as blind as its parents
            if is_clone and not births.mutations[birth]:
                number = np.int64(mother)
            else:
                fingerprint = fingerprint_of(child)
                slot = find_slot(store, fingerprint)
                number = store.slots[slot]
                if number == VACANT:
                    if left and is_hopeless(child, contrast):
                        continue
                    number = store.size[0]
                    count_marks(child, corpus, scores.marks[number])
                    traits[number] = traits_of(child, scores.marks[number], contrast, rules)
                    # A failure is remembered too, if that leaves room for the births to come.
                    to_come = len(births.mothers) - birth + 1
                    is_kept = not left or traits[number] & VIABLE
                    if is_kept or has_room(store, to_come, to_come * largest):
                        commit(store, slot, fingerprint)
            if traits[unsigned(number)] & VIABLE:
                break
        births.offspring[birth] = number
