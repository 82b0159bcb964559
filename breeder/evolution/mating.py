"""Recursive mating (section 7)."""

from breeder.evolution.editing import copy_rows, count_dependents, tidy
from breeder.evolution.rng import Rng, below, random_bits
from breeder.evolution.rules import Rules
from phonology.jit import helper, lowest_bit
from phonology.trees import genome as g
from phonology.trees.genome import Genome

_DEMANDS = (1 << g.NOT) - 1
_FIXED_FAITHFULNESS = g.FAITHFUL | g.FROZEN_FORM


@helper(forceinline=True)
def _mate_nodes(ours: Genome, theirs: Genome, child: Genome, rules: Rules, rng: Rng) -> None:
    """One row from two: each mark and value from either parent, and unpaired features or not."""
    tosses = random_bits(rng)
    child[g.KIND], child[g.SPAN] = ours[g.KIND], 1
    # A property and its opposite come from the same parent.
    inherited = tosses & _DEMANDS | (tosses & g.DEMANDED) << g.NOT | g.FROZEN
    child[g.FLAGS] = ours[g.FLAGS] & inherited | theirs[g.FLAGS] & ~inherited
    kept, unpaired = ours[g.PRESENT] & theirs[g.PRESENT], ours[g.PRESENT] ^ theirs[g.PRESENT]
    from_ours = random_bits(rng) & kept | ours[g.PRESENT] & unpaired
    tosses = random_bits(rng) if unpaired else 0
    while unpaired:
        top = lowest_bit(unpaired)
        kept |= rules.subtree[top] & unpaired & -(tosses >> top & 1)
        unpaired &= ~rules.subtree[top]
    child[g.PRESENT] = kept
    for column in range(g.PLUS, g.COLUMNS):
        child[column] = (ours[column] & from_ours | theirs[column] & ~from_ours) & kept


@helper(forceinline=True)
def _next_pair(ours: int, theirs: int, rng: Rng) -> tuple[bool, bool]:
    """Which parents give their next dependent, when each has this many left.

    Every order-preserving way to pair off all of the fewer is equally likely.
    """
    fewer, more = min(ours, theirs), max(ours, theirs)
    if fewer == more or (fewer > 0 and below(rng, more) < fewer):
        return True, True
    return ours > theirs, theirs > ours


@helper(forceinline=True)
def _inherit(parent: Genome, at: int, rows: int, child: Genome, end: int) -> int:
    copy_rows(parent, at, child, end, rows)
    return end + rows


@helper(forceinline=True)
def mate_genomes(mother: Genome, father: Genome, child: Genome, rules: Rules, rng: Rng) -> None:
    """Write one offspring into `child`, which must have room for both parents.

    The recursion is a loop. Each count of dependents left has a byte for every pair of nodes that
    is open, and until a node of the child is closed its SPAN holds the row of its parent.
    """
    if father[0, g.FLAGS] & _FIXED_FAITHFULNESS == _FIXED_FAITHFULNESS:
        copy_rows(mother, 0, child, 0, mother[0, g.SPAN])
        return
    a = b = end = parent = depth = our_counts = their_counts = 0
    ours = theirs = True
    while True:
        if not (ours and theirs):
            # An unpaired dependent is inherited intact or deleted, with probability 1/2.
            donor, at = (mother, a) if ours else (father, b)
            end = _inherit(donor, at, donor[at, g.SPAN] & -(random_bits(rng) & 1), child, end)
        elif mother[a, g.KIND] != father[b, g.KIND]:
            donor, at = (mother, a) if random_bits(rng) & 1 else (father, b)
            end = _inherit(donor, at, donor[at, g.SPAN], child, end)
        else:
            _mate_nodes(mother[a], father[b], child[end], rules, rng)
            end += 1
            our_rows, their_rows = mother[a, g.SPAN] - 1, father[b, g.SPAN] - 1
            if our_rows and their_rows and _has_roots(mother, a) != _has_roots(father, b):
                # A constituent cannot stand beside a Root, so one parent gives all the dependents.
                donor, at = (mother, a) if random_bits(rng) & 1 else (father, b)
                child[end - 1, g.SPAN] = donor[at, g.SPAN]
                end = _inherit(donor, at + 1, donor[at, g.SPAN] - 1, child, end)
            elif our_rows or their_rows:
                child[end - 1, g.SPAN], parent = parent, end - 1
                our_counts = our_counts << 8 | count_dependents(mother, a)
                their_counts = their_counts << 8 | count_dependents(father, b)
                a, b, ours, theirs, depth = a + 1, b + 1, False, False, depth + 1
        a += mother[a, g.SPAN] if ours else 0
        b += father[b, g.SPAN] if theirs else 0
        while depth and not (our_counts | their_counts) & 255:
            closed, parent = parent, child[parent, g.SPAN]
            child[closed, g.SPAN] = end - closed
            our_counts, their_counts, depth = our_counts >> 8, their_counts >> 8, depth - 1
        if not depth:
            break
        if child[parent, g.KIND] == g.ROOT and our_counts & 255 and their_counts & 255:
            kinds = mother[a, g.KIND], father[b, g.KIND]  # below a Root, like pairs with like
            ours, theirs = kinds[0] <= kinds[1], kinds[1] <= kinds[0]
        else:
            ours, theirs = _next_pair(our_counts & 255, their_counts & 255, rng)
        our_counts, their_counts = our_counts - ours, their_counts - theirs
    if end > max(rules.max_rows, mother[0, g.SPAN]):
        # As with DEAP's staticLimit, a parent stands in for an offspring that is too large.
        copy_rows(mother, 0, child, 0, mother[0, g.SPAN])
    else:
        tidy(child, rules)


@helper(forceinline=True)
def _has_roots(tree: Genome, at: int) -> bool:
    return tree[at + 1, g.KIND] == g.ROOT
