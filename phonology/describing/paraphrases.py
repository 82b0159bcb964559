"""A tree's own classes, set in the frames in which phonologists write constraints.

Breeding finds a ban on two sibilants as `*[][] on tier [+strid]` as readily as
`*[+strid] … [+strid]`, and no pruning leads from one to the other.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import numpy as np

from phonology.describing.evidence import Evidence
from phonology.describing.structure import Structure, structure_of_tree
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.geometry import bits
from phonology.trees import genome as g
from phonology.trees.families import Family, Fillings, Frame, bound, fillings
from phonology.trees.parser import parse
from phonology.trees.pruning import without_nodes
from phonology.trees.tree import Tree

# Each X takes a class. Where two frames do as well, the earlier is shown.
FRAMES = (
    *("*X", "*X]σ", "*[σ X", "*X #", "*# X", "*X{stressed}", "*X{unstressed}"),
    *("*X X", "*X … X", "*X X on tier V", "*X X on tier C"),
    *("*X X]σ", "*[σ X X", "*X X #", "*# X X", "*X X X"),
)
_MOST_ROOTS = 4  # a tree with more is never equivalent to one of those frames
_TREES_AT_ONCE = 2000


def paraphrases(tree: Tree, evidence: Evidence) -> list[Tree]:
    """Plain trees that give the words the same marks as this one, easiest to read first."""
    top, roots = tree.genome[0], tree.genome[tree.genome[:, g.KIND] == g.ROOT]
    if tree.is_faithfulness or not 0 < len(roots) <= _MOST_ROOTS:
        return []
    classes = _classes(top, roots, evidence)
    if any(g.variables(root) for root in roots.tolist()):
        families = _agreements(classes, evidence)
    else:
        families = _sequences(classes, len(roots), evidence)
    found = []
    for family in families:
        for genomes in family.genomes(_TREES_AT_ONCE):
            genomes[:, 0, g.FLAGS] |= top[g.FLAGS] & g.REWARD
            found += [genomes[at] for at in evidence.same_marks(tree.genome, list(genomes))]
    plain = (evidence.respell.tree(Tree.from_genome(genome, tree.chart)) for genome in found)
    return sorted(dict.fromkeys(plain), key=evidence.respell.effort)


def _sequences(classes: Fillings, most: int, evidence: Evidence) -> Iterator[Family]:
    for frame, structure in _frames(evidence.chart):
        slots = [at for at, row in enumerate(frame) if row[g.KIND] == g.ROOT]
        if len(slots) <= most and structure <= evidence.structure:
            yield Family(frame, slots, [classes] * len(slots))


def _agreements(classes: Fillings, evidence: Evidence) -> Iterator[Family]:
    """Two segments that agree or differ in a feature: on a tier, as neighbours, or far apart."""
    geometry = evidence.chart.geometry
    for text, slots in ("*[][]", [0]), ("*[][]", [1, 2]), ("*[] … []", [1, 2]):
        pair = parse(text, evidence.chart).genome.tolist()
        for frame in bound(pair, 1, list(bits(geometry.binary & ~geometry.tone)), geometry):
            free = classes[classes[:, g.PRESENT] & g.variables(frame[1]) == 0]
            yield Family(frame, slots, [free] * len(slots))


def _classes(tier: g.Genome, roots: g.Genome, evidence: Evidence) -> Fillings:
    """The vowels and the consonants, and those of each Root on the tier, without its variables."""
    kinds = [np.array(frame[0]) for frame, _ in _frames(evidence.chart) if frame[0][g.PRESENT]]
    own = [tier | without_nodes(root, g.variables(root)) for root in roots.tolist()]
    distinct: dict[tuple[str, ...], tuple[int, int, int]] = {}
    for row in [*kinds, *(row | kind for row in own for kind in kinds), *own]:
        present, plus = int(row[g.PRESENT]) | 1, int(row[g.PLUS]) & ~1
        if segments := evidence.chart.natural_class(present, plus, evidence.inventory):
            distinct.setdefault(tuple(segments), (0, present, plus))
    return fillings(distinct.values())


@lru_cache(maxsize=8)
def _frames(chart: Chart) -> list[tuple[Frame, Structure]]:
    """Those that the chart can write. It may have no [syll]."""
    frames = []
    for text in FRAMES:
        with suppress(InputError):
            tree = parse(text.replace("X", "[]"), chart)
            frames.append((tree.genome.tolist(), structure_of_tree(tree)))
    return frames
