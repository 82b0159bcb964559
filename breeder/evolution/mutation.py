"""Recursive mutation (section 7). Each function returns a bit for each kind that it applied."""

from breeder.evolution.dependencies import (
    bind,
    correspond,
    flatten,
    gain_feature,
    gain_tier,
    lose_feature,
    unbind,
    wrap,
)
from breeder.evolution.editing import (
    absent,
    count_dependents,
    dependent,
    drop_features,
    insert_node,
    splice,
    tidy,
)
from breeder.evolution.rng import Rng, any_bit, below, chance, coin
from breeder.evolution.rules import Rules
from breeder.experiment.variation import Mutation
from phonology.jit import helper, lowest_bit
from phonology.matching.matcher import variables
from phonology.trees import genome as g
from phonology.trees.genome import Genome

KINDS = Mutation.__struct_fields__[2:]
_BITS = [1 << kind for kind in range(len(KINDS))]
GAIN, LOSE, DUPLICATE, DESIGNATE, UNDESIGNATE, REDESIGNATE, SET_ANCHOR, UNSET_ANCHOR = _BITS[:8]
INVERT, BIND, UNBIND, SKIP, TIER, FLATTEN, SPECIFY, RELAX = _BITS[8:16]
ANNOTATE, UNANNOTATE, WRAP, NEGATE, PAIRS, CORRESPOND = _BITS[16:]

# `shortcuts` tosses some of a mutation's coins beforehand, and passes on a `condition`. It is one
# of these two, or else 2n if the top is exposed, nothing happens to the first n Roots that are
# reached, and the next is exposed. It is 2n + 1 if that Root also gains a feature.
UNCONDITIONED, LOSES_AT_THE_TOP = -1, -2


def kinds_in(applied: int) -> list[str]:
    """The names of the mutations in a result."""
    return [name for bit, name in enumerate(KINDS) if applied >> bit & 1]


@helper(forceinline=True)
def _mutate_dependents(tree: Genome, at: int, must_lose: bool, rules: Rules, rng: Rng) -> int:
    """The mutations of the top node or a constituent."""
    applied, count = 0, count_dependents(tree, at)
    if count and (must_lose or chance(rng, rules.lose)):
        lost = dependent(tree, at, below(rng, count))
        splice(tree, at, lost, -tree[lost, g.SPAN])
        applied, count = applied | LOSE, count - 1
    if count and chance(rng, rules.duplicate):
        model = dependent(tree, at, below(rng, count))
        if tree[0, g.SPAN] + tree[model, g.SPAN] <= rules.max_rows:
            splice(tree, at, model, tree[model, g.SPAN])
            applied, count = applied | DUPLICATE, count + 1
    if chance(rng, rules.gain) and tree[0, g.SPAN] < rules.max_rows:
        kind = tree[at + 1, g.KIND] if count else g.ROOT
        if rules.wrap and not (count and kind == g.ROOT):
            kinds = rules.dependents[tree[at, g.KIND]]
            if count:  # Roots and constituents are never siblings
                kinds &= ~(1 << g.ROOT)
            kind = any_bit(rng, kinds | 1 << kind)
        elif not at and not count and rules.syllables and not (rules.flatten and coin(rng)):
            kind = g.SYLLABLE
        insert_node(tree, at, dependent(tree, at, below(rng, count + 1)), kind)
        applied, count = applied | GAIN, count + 1
    for anchor in (g.LEFT, g.RIGHT):
        is_set = tree[at, g.FLAGS] & anchor
        if chance(rng, rules.unset_anchor if is_set else rules.set_anchor):
            tree[at, g.FLAGS] ^= anchor
            applied |= UNSET_ANCHOR if is_set else SET_ANCHOR
    if count > 1 and chance(rng, rules.skip):
        tree[dependent(tree, at, 1 + below(rng, count - 1)), g.FLAGS] ^= g.SKIP
        applied |= SKIP
    if not count:
        return applied
    head, place = 0, at + 1
    while head < count and not tree[place, g.FLAGS] & g.HEAD:
        head, place = head + 1, place + tree[place, g.SPAN]
    if head == count:
        if chance(rng, rules.designate):
            tree[dependent(tree, at, below(rng, count)), g.FLAGS] |= g.HEAD
            applied |= DESIGNATE
    elif chance(rng, rules.undesignate):
        tree[place, g.FLAGS] &= ~g.HEAD
        applied |= UNDESIGNATE
    elif count > 1 and chance(rng, rules.redesignate):
        tree[place, g.FLAGS] &= ~g.HEAD
        tree[dependent(tree, at, (head + 1 + below(rng, count - 1)) % count), g.FLAGS] |= g.HEAD
        applied |= REDESIGNATE
    return applied


@helper
def _mutate_properties(node: Genome, rules: Rules, rng: Rng) -> int:
    """The mutations of an exposed constituent's or Root's own properties."""
    applied, held = 0, node[g.FLAGS] & g.PROPERTY_FLAGS & ~g.OF_THE_INPUT
    if held and chance(rng, rules.unannotate):
        node[g.FLAGS] ^= 1 << any_bit(rng, held)
        applied |= UNANNOTATE
    if rules.properties[node[g.KIND]] and chance(rng, rules.annotate):
        flag = 1 << any_bit(rng, rules.properties[node[g.KIND]])
        node[g.FLAGS] &= ~(flag | flag << g.NOT)
        node[g.FLAGS] |= flag << g.NOT if coin(rng) else flag
        applied |= ANNOTATE
    return applied


@helper
def _mutate_features(root: Genome, must_gain: bool, rules: Rules, rng: Rng) -> int:
    """The mutations of an exposed Root or tier, and of the exposed nodes below it."""
    applied, exposed = 0, 1
    if root[g.PRESENT] > 1 and chance(rng, rules.relax):
        leaves, rest = 0, root[g.PRESENT] & ~1
        while rest:
            bit = lowest_bit(rest)
            rest &= rest - 1
            if not rest & rules.subtree[bit]:
                leaves |= 1 << bit
        lose_feature(root, any_bit(rng, leaves), rules)
        applied |= RELAX
    if chance(rng, rules.specify) and rules.features & ~root[g.PRESENT]:
        gain_feature(root, rules.features & ~root[g.PRESENT], rules, rng)
        applied |= SPECIFY
    if chance(rng, rules.negate):
        lacking = absent(root, rules.binary)
        bit = any_bit(rng, lacking or rules.classes)
        drop_features(root, rules.subtree[bit])
        root[g.PRESENT] |= rules.path[bit]
        if not lacking:
            root[g.PLUS] |= 1 << bit
        applied |= NEGATE
    while exposed:
        bit = lowest_bit(exposed)
        exposed &= exposed - 1
        if (rules.binary | variables(root)) >> bit & 1 and chance(rng, rules.invert):
            root[g.PLUS] ^= 1 << bit
            applied |= INVERT
        if rules.binary >> bit & 1:
            continue
        present = root[g.PRESENT] & rules.below[bit]
        if present and chance(rng, rules.lose):
            drop_features(root, rules.subtree[any_bit(rng, present)])
            applied |= LOSE
        missing = ~root[g.PRESENT] & rules.below[bit] & rules.features
        if ((must_gain and not bit) or chance(rng, rules.gain)) and missing:
            gain_feature(root, missing, rules, rng)
            applied |= GAIN
        present = root[g.PRESENT] & rules.below[bit]
        while present:
            exposed |= present & -present if chance(rng, rules.exposure_below) else 0
            present &= present - 1
    return applied


@helper
def _mutate_whole_tree(tree: Genome, rules: Rules, rng: Rng) -> int:
    """The mutations that concern a whole tree: its levels, variables, tier and inputs."""
    applied = 0
    if chance(rng, rules.flatten) and flatten(tree, rules):
        applied |= FLATTEN
    if chance(rng, rules.wrap) and wrap(tree, rules, rng):
        applied |= WRAP
    if chance(rng, rules.correspond) and correspond(tree, rules, rng):
        applied |= CORRESPOND
    if chance(rng, rules.pairs):
        tree[0, g.FLAGS] ^= g.PER_PAIR
        applied |= PAIRS
    if chance(rng, rules.unbind) and unbind(tree, rules, rng):
        applied |= UNBIND
    if chance(rng, rules.bind) and bind(tree, rules, rng):
        applied |= BIND
    if chance(rng, rules.tier):
        if tree[0, g.PRESENT]:
            drop_features(tree[0], tree[0, g.PRESENT])
        else:
            gain_tier(tree, rules, rng)
        applied |= TIER
    elif tree[0, g.PRESENT] and chance(rng, rules.exposure_below):
        applied |= _mutate_features(tree[0], False, rules, rng)
    return applied


@helper(forceinline=True)
def mutate_genome(tree: Genome, rules: Rules, rng: Rng, condition: int) -> int:
    """Mutate a tree in place, if its top is exposed to the hazard."""
    if condition == UNCONDITIONED and not chance(rng, rules.exposure):
        return 0
    return _mutate_exposed(tree, rules, rng, condition)


@helper(forceinline=True)
def _mutate_exposed(tree: Genome, rules: Rules, rng: Rng, condition: int) -> int:
    at, quiet_roots = 0, condition >> 1
    applied = _mutate_dependents(tree, at, condition == LOSES_AT_THE_TOP, rules, rng)
    if rules.reshapes or tree[0, g.PRESENT]:
        applied |= _mutate_whole_tree(tree, rules, rng)
    at += 1
    while at < tree[0, g.SPAN]:
        node = tree[at]
        if node[g.KIND] >= g.ROOT:
            if quiet_roots == 0 or (quiet_roots < 0 and chance(rng, rules.exposure_below)):
                must_gain = quiet_roots == 0 and condition & 1 == 1
                applied |= _mutate_features(node, must_gain, rules, rng)
                if rules.annotate or rules.unannotate:
                    applied |= _mutate_properties(node, rules, rng)
            quiet_roots -= 1
            at += 1
        elif chance(rng, rules.exposure_below):
            applied |= _mutate_dependents(tree, at, False, rules, rng)
            if rules.annotate or rules.unannotate:
                applied |= _mutate_properties(node, rules, rng)
            if variables(node) and chance(rng, rules.invert):
                node[g.PLUS] ^= 1
                applied |= INVERT
            at += 1
        else:
            at += node[g.SPAN]
    if applied:
        tidy(tree, rules)
    return applied
