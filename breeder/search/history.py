"""A search's models as a `History`, with the births that led to their constraints."""

from collections.abc import Iterable, Mapping

import numpy as np

from breeder.evolution.genotypes import end_to_end
from breeder.evolution.history import BIRTHS, History, Recorder
from breeder.search.model import Constraint, Model
from phonology.describing.description import describe
from phonology.describing.evidence import Evidence
from phonology.describing.structure import structure_of_tree
from phonology.matching.corpus import Inventory
from phonology.roles import STARTS_SYLLABLE
from phonology.trees.genome import Genome
from phonology.trees.tree import Tree
from phonology.words import Word

DIGITS = 4


def history_of(
    models: Mapping[int, Model],
    inventory: Inventory,
    shown: int,
    offered: Iterable[Constraint] = (),
    examples: Evidence | None = None,
) -> History:
    """Bred constraints are saved as they read best, and given or `offered` ones as they are.

    Of those without weight, only the first `shown` are kept. `examples` are words that show
    all that a tree could mark. Without them there are only the segments.
    """
    segments = (Word(symbol, (symbol,), (STARTS_SYLLABLE,)) for symbol in inventory.symbols)
    written = _written(models, examples or Evidence(segments, inventory.chart), set(offered))
    lineage: dict[Constraint, None] = {}
    waiting = [c for model in models.values() for c in model.constraints]
    while waiting:
        constraint = waiting.pop()
        if constraint not in lineage:
            lineage[constraint] = None
            waiting += constraint.parents
    events = {c: event for event, c in enumerate(sorted(lineage, key=lambda c: c.generation))}
    recorder = Recorder(max(models), 0)
    genomes = [written.get(c, c.genome) for c in events]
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
        mother, father, *_ = *(events[parent] for parent in c.parents), -1, -1
        unmutated = numbers[mother] if c.parents else -1
        if c.unmutated is not None:
            (unmutated,) = recorder.genotypes.add(*end_to_end([c.unmutated]))
        births[event] = numbers[event], mother, father, unmutated, c.mutations, c.generation
    return History(recorder.arrays(1.0) | {BIRTHS: births}, inventory.chart)


def _written(
    models: Mapping[int, Model], evidence: Evidence, kept: set[Constraint]
) -> dict[Constraint, Genome]:
    """The last model's trees as they are described, and earlier ones in familiar features."""
    last, written = models[max(models)].constraints, {}
    for c in {c for model in models.values() for c in model.constraints if c.size} - kept:
        tree = Tree.from_genome(c.genome, evidence.chart)
        # Bare segments cannot show that a tree's stress, feet, morphemes or inputs matter.
        if c in last and structure_of_tree(tree) <= evidence.structure:
            written[c] = describe(tree, evidence, exact=True).tree.genome
        else:
            written[c] = evidence.respell(c.genome)
    return written
