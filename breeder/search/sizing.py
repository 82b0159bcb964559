"""How much of a tree there is to understand, which sets its price."""

from breeder.evolution.rules import Rules
from phonology.jit import helper, lowest_bit, popcount
from phonology.matching.corpus import Bits
from phonology.matching.matcher import variables
from phonology.trees import genome as g
from phonology.trees.genome import Genome

DEVICE = 2.5


@helper(forceinline=True)
def _written(node: Genome, rules: Rules) -> int:
    """A row's features. A node with dependents goes unwritten, and an index counts as one."""
    rest, written = node[g.PRESENT] & ~1, variables(node) & 1
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        if not rest & rules.subtree[bit]:
            written |= 1 << bit
    return written


@helper
def is_among(members: Bits, classes: Bits) -> bool:
    for listed in classes:
        unlike = 0
        for i in range(len(members)):
            unlike += members[i] != listed[i]
        if not unlike:
            return True
    return False


@helper
def is_mixed(members: Bits, kind: Bits) -> bool:
    """Whether a class has members both inside and outside another."""
    inside = outside = False
    for i in range(len(members)):
        inside |= members[i] & kind[i] != 0
        outside |= members[i] & ~kind[i] != 0
    return inside and outside


@helper
def size_of(tree: Genome, odd_classes: int, rules: Rules) -> float:
    """One more than the features and edges, times DEVICE for each other thing to be understood.

    A feature counts once however many Roots have it, since most restrictions that reach any
    distance are about one feature. The devices are a gap, a head, a syllable, a featureless Root,
    a third Root, and each of the `odd_classes`. A variable is half of one.
    """
    named = roots = bound = 0
    devices, edges = odd_classes, popcount(tree[0, g.FLAGS])
    for node in tree[1 : tree[0, g.SPAN]]:
        named |= _written(node, rules)
        roots, bound = roots + (node[g.KIND] == g.ROOT), bound + popcount(variables(node))
        edges += popcount(node[g.FLAGS] & (g.LEFT | g.RIGHT))
        devices += popcount(node[g.FLAGS] & (g.HEAD | g.SKIP)) + (node[g.KIND] == g.SYLLABLE)
        devices += node[g.KIND] == g.ROOT and node[g.PRESENT] == 1
    features = popcount(named) + popcount(_written(tree[0], rules))
    return (1 + features + edges) * DEVICE ** (devices + bound / 4 + max(roots - 2, 0))
