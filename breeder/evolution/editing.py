"""Small edits to a genome, which mating and mutation are made of.

A `tree` starts at a PrWd's row and has room to grow after its last.
"""

from breeder.evolution.rules import Rules
from phonology.jit import helper, lowest_bit
from phonology.matching.matcher import letter, variables
from phonology.trees import genome as g
from phonology.trees.genome import Genome

set_letter = helper(g.set_letter)


@helper(forceinline=True)
def copy_rows(source: Genome, start: int, target: Genome, place: int, count: int) -> None:
    for row in range(count):
        old, new = source[start + row], target[place + row]
        for column in range(g.COLUMNS):
            new[column] = old[column]


@helper(forceinline=True)
def count_dependents(tree: Genome, parent: int) -> int:
    count, at, end = 0, parent + 1, parent + tree[parent, g.SPAN]
    while at < end:
        count, at = count + 1, at + tree[at, g.SPAN]
    return count


@helper(forceinline=True)
def dependent(tree: Genome, parent: int, number: int) -> int:
    """The row of a dependent, or the row after the last."""
    at = parent + 1
    for _ in range(number):
        at += tree[at, g.SPAN]
    return at


@helper
def splice(tree: Genome, parent: int, at: int, change: int) -> None:
    """Remove rows from `at` on or, if `change` is positive, have that many stand there twice."""
    end = tree[0, g.SPAN]
    if change > 0:
        for row in range(end - 1, at - 1, -1):
            copy_rows(tree, row, tree, row + change, 1)
    else:
        copy_rows(tree, at - change, tree, at, end - at + change)
    tree[0, g.SPAN] += change
    if parent:
        tree[parent, g.SPAN] += change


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
    word_head = syllable_head = 0
    indexed = 0  # a byte for each index, which says what kind of node it is on
    for at in range(1, tree[0, g.SPAN]):
        node = tree[at]
        if node[g.KIND] == g.SYLLABLE:
            node[g.FLAGS] &= ~word_head
            word_head, syllable_head = word_head | node[g.FLAGS] & g.HEAD, 0
        elif tree[1, g.KIND] == g.SYLLABLE:
            node[g.FLAGS] &= ~syllable_head
            syllable_head |= node[g.FLAGS] & g.HEAD
        if tree[at - 1, g.KIND] < node[g.KIND]:
            node[g.FLAGS] &= ~g.SKIP
        rest = variables(node) & ~rules.binary
        while rest:
            bit = lowest_bit(rest)
            rest &= rest - 1
            shift, kind = 8 * letter(node, bit), node[g.KIND] + bit
            if not indexed >> shift & 255:
                indexed |= kind << shift
            elif indexed >> shift & 255 != kind:
                drop_variable(node, bit, rules)
