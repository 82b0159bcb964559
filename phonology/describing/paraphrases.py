"""A tree's own classes, set in the frames in which phonologists write constraints.

Breeding finds a ban on two sibilants as `*[][] on tier [+strid]` as readily as
`*[+strid] … [+strid]`, and no pruning leads from one to the other.
"""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from phonology.describing.evidence import Evidence
from phonology.describing.probes import Structure, structure_of_tree
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.trees import genome as g
from phonology.trees.families import Family, Frame, fillings
from phonology.trees.parser import parse
from phonology.trees.tree import Tree

# Each X takes a class. Where two frames do as well, the earlier is shown.
FRAMES = (
    *("*X", "*X]σ", "*[σ X", "*X #", "*# X", "*X{stressed}", "*X{unstressed}"),
    *("*X X", "*X … X", "*X X on tier V", "*X X on tier C"),
    *("*X X]σ", "*[σ X X", "*X X #", "*# X X", "*X X X"),
)
_MOST_ROOTS = 4  # a tree with more is no roundabout way to write any of those


def paraphrases(tree: Tree, evidence: Evidence) -> list[Tree]:
    """Plain trees that give the words the same marks as this one, easiest to read first."""
    roots = tree.genome[tree.genome[:, g.KIND] == g.ROOT]
    if tree.is_faithfulness or not 0 < len(roots) <= _MOST_ROOTS:
        return []
    classes = fillings((0, *masks) for masks in _classes(tree.genome[0], roots, evidence))
    if not len(classes):
        return []
    found = []
    for frame, structure in _frames(tree.chart):
        slots = [at for at, row in enumerate(frame) if row[g.KIND] == g.ROOT]
        if len(slots) > len(roots) or not structure <= evidence.structure:
            continue
        family = Family(frame, slots, [classes] * len(slots))
        for genomes in family.genomes(family.total()):
            genomes[:, 0, g.FLAGS] |= tree.genome[0, g.FLAGS] & g.REWARD
            alike = evidence.same_marks(tree.genome, genomes)
            found += [Tree.from_genome(genomes[at], tree.chart) for at in alike]
    plain = dict.fromkeys(map(evidence.respell.tree, found))
    return sorted(plain, key=evidence.respell.effort)


def _classes(tier: g.Genome, roots: g.Genome, evidence: Evidence) -> list[tuple[int, int]]:
    """The masks of the vowels and of the consonants, and of those of each Root on the tier."""
    kinds = [np.array(frame[0]) for frame, _ in _frames(evidence.chart) if frame[0][g.PRESENT]]
    own = [root | tier for root in roots if not g.variables(root.tolist())]
    distinct: dict[tuple[str, ...], tuple[int, int]] = {}
    for row in [*kinds, *(row | kind for row in own for kind in kinds), *own]:
        masks = int(row[g.PRESENT]) | 1, int(row[g.PLUS])
        if segments := evidence.chart.natural_class(*masks, evidence.inventory):
            distinct.setdefault(tuple(segments), masks)
    return list(distinct.values())


@lru_cache(maxsize=8)
def _frames(chart: Chart) -> list[tuple[Frame, Structure]]:
    """Those that the chart can write. It may have no [syll]."""
    frames = []
    for text in FRAMES:
        with suppress(InputError):
            tree = parse(text.replace("X", "[]"), chart)
            frames.append((tree.genome.tolist(), structure_of_tree(tree)))
    return frames
