"""A search's models as a `History`, with the births that led to their constraints."""

from collections.abc import Mapping

import numpy as np

from breeder.evolution.genotypes import end_to_end
from breeder.evolution.history import BIRTHS, History, Recorder
from breeder.search.model import Constraint, Model
from phonology.matching.corpus import Inventory
from phonology.trees.respelling import Respeller

DIGITS = 4


def history_of(models: Mapping[int, Model], inventory: Inventory, shown: int) -> History:
    """Bred constraints are saved in familiar features, and given ones as they are.

    Of those without weight, only the first `shown` are kept.
    """
    respelled = Respeller(inventory.chart, inventory.symbols)
    held = {c for m in models.values() for c in m.constraints}
    lineage: dict[Constraint, None] = {}
    waiting = [c for model in models.values() for c in model.constraints]
    while waiting:
        constraint = waiting.pop()
        if constraint not in lineage:
            lineage[constraint] = None
            waiting += constraint.parents
    events = {c: event for event, c in enumerate(sorted(lineage, key=lambda c: c.generation))}
    recorder = Recorder(max(models), 0)
    genomes = [respelled(c.genome) if c.size and c in held else c.genome for c in events]
    numbers = recorder.genotypes.add(*end_to_end(genomes))
    for trial, model in models.items():
        weights = model.weights.round(DIGITS)
        kept = np.flatnonzero((weights > 0) | (np.arange(len(weights)) < shown))
        trees = numbers[[events[model.constraints[at]] for at in kept]]
        trees, places = np.unique(trees, return_inverse=True)
        recorder.keep(
            trial, recorder.genotypes, trees, np.bincount(places, weights[kept]).astype(float)
        )
    births = np.full((len(events), 6), -1)
    for c, event in events.items():
        parents = [events[parent] for parent in c.parents]
        unmutated = (
            numbers[parents[:1]]
            if c.unmutated is None
            else recorder.genotypes.add(*end_to_end([c.unmutated]))
        )
        births[event] = (
            numbers[event],
            *[*parents, -1, -1][:2],
            [*unmutated, -1][0],
            c.mutations,
            c.generation,
        )
    return History(recorder.arrays(1.0) | {BIRTHS: births}, inventory.chart)
