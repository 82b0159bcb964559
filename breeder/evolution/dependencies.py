"""Mutations that the paper's simulation leaves off: variables, tiers, levels and inputs."""

from breeder.evolution.editing import (
    drop_features,
    drop_variable,
    insert_node,
    parent_of,
    set_letter,
    splice,
)
from breeder.evolution.rng import Rng, any_bit, below, random_bits
from breeder.evolution.rules import Rules
from phonology.jit import helper, lowest_bit, popcount
from phonology.matching.matcher import letter, variables
from phonology.trees import genome as g
from phonology.trees.genome import Genome

# A bit for each letter that a variable may have. They are numbered from 1.
_FEATURE_LETTERS = (1 << len(g.GREEK) + 1) - 2
_NODE_LETTERS = (1 << g.INDICES + 1) - 2


@helper
def _any_row(tree: Genome, kind: int, other_than: int, rng: Rng) -> int:
    """A random row of one kind, or 0 if there is none."""
    chosen = seen = 0
    for at in range(1, tree[0, g.SPAN]):
        if tree[at, g.KIND] == kind and at != other_than:
            seen += 1
            chosen = at if below(rng, seen) == 0 else chosen
    return chosen


@helper
def flatten(tree: Genome, rules: Rules) -> bool:
    """Hang the Roots directly from the word or, if they are there already, from one syllable."""
    rows, at = tree[0, g.SPAN], 1
    if rows > 1 and tree[1, g.KIND] == g.ROOT:
        if rules.syllables and rows < rules.max_rows:
            insert_node(tree, at - 1, at, g.SYLLABLE)
            tree[1, g.SPAN] = rows
        return tree[0, g.SPAN] != rows
    while at < tree[0, g.SPAN]:
        if tree[at, g.KIND] < g.ROOT:
            splice(tree, 0, at, -1)
        else:
            at += 1
    return rows > 1


@helper
def bind(tree: Genome, rules: Rules, rng: Rng) -> bool:
    """Make two syllables, two Roots, or a node below two Roots, agree or differ."""
    if tree[0, g.SPAN] < 3:
        return False
    first = 1 + below(rng, tree[0, g.SPAN] - 1)
    second = _any_row(tree, tree[first, g.KIND], first, rng)
    is_segment = tree[first, g.KIND] in (g.ROOT, g.INPUT)
    if not second or not (is_segment or tree[first, g.KIND] == g.SYLLABLE):
        return False
    bit = 0
    if is_segment:
        # Half the time a value that is there becomes the variable, which generalises the tree.
        mentioned = (tree[first, g.PRESENT] | tree[second, g.PRESENT]) & (rules.features | 1)
        bit = any_bit(rng, mentioned if random_bits(rng) & 1 else rules.features | 1)
    is_feature = rules.binary >> bit & 1
    free = _FEATURE_LETTERS if is_feature else _NODE_LETTERS
    for at in range(1, tree[0, g.SPAN]):
        rest = variables(tree[at]) & (rules.binary if is_feature else ~rules.binary)
        while rest:
            free &= ~(1 << letter(tree[at], lowest_bit(rest)))
            rest &= rest - 1
    if not free:
        return False
    for at in (first, second):
        set_letter(tree[at], bit, lowest_bit(free))
        tree[at, g.PRESENT] |= rules.path[bit]
        tree[at, g.PLUS] |= 1 << bit
    tree[max(first, second), g.PLUS] ^= random_bits(rng) & 1 << bit
    return True


@helper
def unbind(tree: Genome, rules: Rules, rng: Rng) -> bool:
    """Remove every occurrence of one variable."""
    chosen = seen = 0
    for at in range(1, tree[0, g.SPAN]):
        count = popcount(variables(tree[at]))
        seen += count
        chosen = at if count and below(rng, seen) < count else chosen
    if not chosen:
        return False
    bit = any_bit(rng, variables(tree[chosen]))
    number = letter(tree[chosen], bit)
    # Features have letters of their own, apart from those of other nodes.
    alike = rules.binary if rules.binary >> bit & 1 else ~rules.binary
    for at in range(1, tree[0, g.SPAN]):
        rest = variables(tree[at]) & alike
        while rest:
            if letter(tree[at], lowest_bit(rest)) == number:
                drop_variable(tree[at], lowest_bit(rest), rules)
            rest &= rest - 1
    return True


@helper
def gain_tier(tree: Genome, rules: Rules, rng: Rng) -> None:
    """A tier of one feature: half the time, if it can be, one that a Root mentions already.

    The tier takes over that feature, and stands in for the Roots between the first and the last,
    so that a constraint on one distance becomes one on any distance in a single step.
    """
    tree[0, g.PRESENT] = 1
    options, plus = rules.features & ~1, random_bits(rng)
    model = _any_row(tree, g.ROOT, tree[0, g.SPAN], rng)
    mentioned = tree[model, g.PRESENT] & options & ~variables(tree[model])
    if mentioned and random_bits(rng) & 1:
        options, plus = mentioned, tree[model, g.PLUS]
    if options:
        bit = any_bit(rng, options)
        tree[0, g.PRESENT], tree[0, g.PLUS] = rules.path[bit], plus & rules.binary & 1 << bit
        for at in range(tree[0, g.SPAN] - 1, 0, -1):
            if tree[at, g.KIND] == g.ROOT:
                _project(tree, at, bit, rules)


@helper
def _project(tree: Genome, at: int, bit: int, rules: Rules) -> None:
    """Leave out of a Root what a new tier of that feature says."""
    root, parent = tree[at], parent_of(tree, at)
    root[g.FLAGS] &= ~g.SKIP
    is_inner = parent + 1 < at < parent + tree[parent, g.SPAN] - root[g.SPAN]
    if (root[g.PRESENT] & ~variables(root)) >> bit & 1:
        lose_feature(root, bit, rules)
    elif is_inner and not variables(root):
        splice(tree, parent, at, -root[g.SPAN])


@helper
def lose_feature(root: Genome, leaf: int, rules: Rules) -> None:
    """Class nodes that were only there to hold the feature go with it."""
    for bit in range(leaf, 0, -1):
        holds_nothing = not root[g.PRESENT] & rules.below[bit]
        if rules.path[leaf] >> bit & 1 and holds_nothing:
            drop_features(root, 1 << bit if bit == leaf else 1 << bit & ~variables(root))


@helper
def gain_feature(root: Genome, options: int, rules: Rules, rng: Rng) -> None:
    bit = any_bit(rng, options)
    root[g.PRESENT] |= rules.path[bit]
    root[g.PLUS] |= random_bits(rng) & rules.binary & 1 << bit


@helper
def wrap(tree: Genome, rules: Rules, rng: Rng) -> bool:
    """Dissolve a foot or the like, or put one round one or two constituents, or all the Roots."""
    if tree[0, g.SPAN] == 1:
        return False
    at = 1 + below(rng, tree[0, g.SPAN] - 1)
    kind, parent, rows = tree[at, g.KIND], parent_of(tree, at), tree[at, g.SPAN]
    end = parent + tree[parent, g.SPAN]
    if rules.levels >> kind & 1 and random_bits(rng) & 1:
        has_siblings = rows + 1 < tree[parent, g.SPAN]
        if rows > 1 and tree[at + 1, g.KIND] == g.ROOT and has_siblings:
            return False
        if rows > 1:
            tree[at + 1, g.FLAGS] |= tree[at, g.FLAGS] & g.SKIP
        splice(tree, parent, at, -1)
        return True
    kinds = 1 << kind
    if kind == g.ROOT:
        at, rows = parent + 1, end - parent - 1
    elif kind < g.ROOT and at + rows < end and random_bits(rng) & 1:
        kinds, rows = kinds | 1 << tree[at + rows, g.KIND], rows + tree[at + rows, g.SPAN]
    options = rules.levels & rules.dependents[tree[parent, g.KIND]]
    for level in range(g.ROOT):
        if kinds & ~rules.dependents[level]:  # it could not hold them all
            options &= ~(1 << level)
    if not options or tree[0, g.SPAN] >= rules.max_rows:
        return False
    insert_node(tree, parent, at, any_bit(rng, options))
    tree[at, g.SPAN], tree[at, g.FLAGS] = rows + 1, tree[at + 1, g.FLAGS] & g.SKIP
    return True


@helper
def correspond(tree: Genome, rules: Rules, rng: Rng) -> bool:
    """Make a Root ask one more thing about its input, or ask nothing."""
    at = _any_row(tree, g.ROOT, tree[0, g.SPAN], rng)
    if not at:
        return False
    root, features = tree[at], rules.features & ~1
    was_faithful = root[g.SPAN] > 1 or (root[g.FLAGS] & g.OF_THE_INPUT) != 0
    # Each of the edits is as likely as an input to look at, and a change twice as likely.
    choice = below(rng, popcount(rules.edits) + 3)
    strips = was_faithful and random_bits(rng) & 1 == 1
    root[g.FLAGS] &= ~g.OF_THE_INPUT
    if strips or choice > 2:
        splice(tree, at, at + 1, 1 - root[g.SPAN])
    if strips:
        return True
    kind = g.CHANGE if choice in (1, 2) else g.INPUT
    if choice > 2:
        root[g.FLAGS] |= 1 << any_bit(rng, rules.edits)
        if not root[g.FLAGS] & g.DELETED or root[g.PRESENT] == 1:
            return True
    place = at + 1 + (kind == g.CHANGE and root[g.SPAN] > 1 and tree[at + 1, g.KIND] == g.INPUT)
    if place == at + root[g.SPAN] or tree[place, g.KIND] != kind:
        if tree[0, g.SPAN] >= rules.max_rows:
            return True
        insert_node(tree, at, place, kind)
    if root[g.FLAGS] & g.DELETED:  # what is deleted has features only in the input
        for column in range(g.PRESENT, g.COLUMNS):
            tree[place, column] = root[column]
        drop_features(root, root[g.PRESENT])
        root[g.PRESENT] = 1
    elif features & ~tree[place, g.PRESENT]:
        gain_feature(tree[place], features & ~tree[place, g.PRESENT], rules, rng)
    return True
