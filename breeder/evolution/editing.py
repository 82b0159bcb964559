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


@helper(forceinline=True)
def copy_subtree(source: Genome, target: Genome) -> int:
    """Copy the first node of `source` and all below it. Returns how many rows that is."""
    rows = source[0, g.SPAN]
    for row in range(rows):  # one row is copied in line, and more would take a call
        copy_rows(source, row, target, row, 1)
    return rows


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


@helper(forceinline=True)
def tidy(tree: Genome, rules: Rules) -> None:
    """Restore the rules that hold across nodes: where two marks clash, the first one stays."""
    # A word has one main stress, and a syllable one nucleus. These three are HEAD or 0.
    stress_met = nucleus_met = in_syllable = 0
    is_first = is_faithfulness = False
    bearers = 0  # a byte for each index, which says what kind of node it is on
    for at in range(tree[0, g.SPAN]):
        node = tree[unsigned(at)]
        kind, flags = node[g.KIND], node[g.FLAGS]
        if kind == g.ROOT:
            flags &= ~nucleus_met
            nucleus_met |= flags & in_syllable
        elif kind == g.SYLLABLE:
            flags &= ~stress_met
            stress_met |= flags & g.HEAD
            nucleus_met, in_syllable = 0, g.HEAD
        elif kind < g.ROOT:
            nucleus_met = in_syllable = 0
        else:
            is_faithfulness = True
            if kind == g.CHANGE:  # which names features, and gives them no values
                for column in range(g.PLUS, g.COLUMNS):
                    node[column] = 0
        flags &= ~((flags & g.DEMANDED) << g.NOT)  # a property rules out its opposite
        node[g.FLAGS] = flags & ~g.SKIP if is_first else flags
        is_first = node[g.SPAN] > 1  # of the next row
        is_faithfulness |= flags & g.OF_THE_INPUT != 0
        if (node[g.PLUS] | variables(node)) & ~rules.binary:
            _keep_features(node, rules)
            bearers = _keep_indices(node, bearers, rules)
    tree[0, g.FLAGS] = tree[0, g.FLAGS] & ~g.FAITHFUL | (g.FAITHFUL if is_faithfulness else 0)


@helper
def _keep_indices(node: Genome, bearers: int, rules: Rules) -> int:
    """An index stays only on nodes like the first that bore it. Returns `bearers`, updated."""
    rest = variables(node) & ~rules.binary
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        shift, bearer = 8 * letter(node, bit), min(node[g.KIND], g.ROOT) + bit
        if not bearers >> shift & 255:
            bearers |= bearer << shift
        elif bearers >> shift & 255 != bearer:
            drop_variable(node, bit, rules)
    return bearers


@helper
def _keep_features(node: Genome, rules: Rules) -> None:
    """A class node that has gained a feature is no longer absent."""
    rest = absent(node, rules.binary)
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        if node[g.PRESENT] & rules.below[bit]:
            node[g.PLUS] &= ~(1 << bit)
