"""Small edits to a genome, which mating and mutation are made of.

A `tree` starts at a top row and has room to grow after its last.
"""

from breeder.evolution.rows import copy_rows, unsigned
from breeder.evolution.rules import Rules
from phonology.jit import helper, lowest_bit
from phonology.matching.matcher import letter, variables
from phonology.trees import genome as g
from phonology.trees.genome import Genome

set_letter, absent = helper(g.set_letter), helper(g.absent)


@helper(forceinline=True)
def count_dependents(tree: Genome, parent: int) -> int:
    count, at, end = 0, parent + 1, parent + tree[parent, g.SPAN]
    while at < end:
        count, at = count + 1, at + tree[unsigned(at), g.SPAN]
    return count


@helper(forceinline=True)
def dependent(tree: Genome, parent: int, number: int) -> int:
    """The row of a dependent, or the row after the last."""
    at = parent + 1
    for _ in range(number):
        at += tree[at, g.SPAN]
    return at


@helper(forceinline=True)
def parent_of(tree: Genome, at: int) -> int:
    parent = at - 1
    while parent + tree[parent, g.SPAN] <= at:
        parent -= 1
    return parent


@helper
def splice(tree: Genome, parent: int, at: int, change: int) -> None:
    """Remove rows from `at` on or, if `change` is positive, have that many stand there twice."""
    end = tree[0, g.SPAN]
    if change > 0:
        copy_rows(tree, at, tree, at + change, end - at)
    else:
        copy_rows(tree, at - change, tree, at, end - at + change)
    for above in range(parent + 1):
        if above + tree[above, g.SPAN] > parent:
            tree[above, g.SPAN] += change


@helper
def insert_node(tree: Genome, parent: int, at: int, kind: int) -> None:
    splice(tree, parent, at, 1)
    for column in range(g.COLUMNS):
        tree[at, column] = 0
    tree[at, g.KIND], tree[at, g.SPAN], tree[at, g.PRESENT] = kind, 1, 1


@helper(forceinline=True)
def drop_features(node: Genome, mask: int) -> None:
    for column in range(g.PRESENT, g.COLUMNS):
        node[column] &= ~mask


@helper
def drop_variable(node: Genome, bit: int, rules: Rules) -> None:
    """A feature goes with its variable. Any other node stays."""
    if rules.binary >> bit & 1:
        drop_features(node, 1 << bit)
    else:
        set_letter(node, bit, 0)
        node[g.PLUS] &= ~(1 << bit)


@helper
def tidy(tree: Genome, rules: Rules) -> None:
    """Restore the rules that hold across nodes: where two marks clash, the first one stays."""
    # A word has one main stress, and a syllable one nucleus. Each is HEAD once it has been met.
    stress = nucleus = in_syllable = faithful = is_first = 0
    indexed = 0  # a byte for each index, which says what kind of node it is on
    for at in range(tree[0, g.SPAN]):
        node = tree[unsigned(at)]
        kind, flags = node[g.KIND], node[g.FLAGS]
        if kind == g.ROOT:
            flags &= ~nucleus
            nucleus |= flags & in_syllable
        elif kind == g.SYLLABLE:
            flags &= ~stress
            stress, nucleus, in_syllable = stress | flags & g.HEAD, 0, g.HEAD
        elif kind < g.ROOT:
            nucleus = in_syllable = 0
        else:
            faithful = 1
            for column in range(g.PLUS, g.COLUMNS if kind == g.CHANGE else 0):
                node[column] = 0
        node[g.FLAGS] = flags & ~((flags & g.DEMANDED) << g.NOT | g.SKIP * is_first)
        is_first = node[g.SPAN] > 1
        faithful |= flags & g.OF_THE_INPUT
        if not (node[g.PLUS] | variables(node)) & ~rules.binary:
            continue
        _keep_features(node, rules)
        rest = variables(node) & ~rules.binary
        while rest:
            bit = lowest_bit(rest)
            rest &= rest - 1
            shift, bearer = 8 * letter(node, bit), min(kind, g.ROOT) + bit
            if not indexed >> shift & 255:
                indexed |= bearer << shift
            elif indexed >> shift & 255 != bearer:
                drop_variable(node, bit, rules)
    tree[0, g.FLAGS] = tree[0, g.FLAGS] & ~g.FAITHFUL | g.FAITHFUL * (faithful != 0)


@helper(forceinline=True)
def _keep_features(node: Genome, rules: Rules) -> None:
    """A class node that has gained a feature is no longer absent."""
    rest = absent(node, rules.binary)
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        node[g.PLUS] &= ~(((node[g.PRESENT] & rules.below[bit]) != 0) << bit)
