"""Recursive mating (section 7)."""

from breeder.evolution.editing import count_dependents, tidy
from breeder.evolution.rng import Rng, below, random_bits
from breeder.evolution.rows import copy_rows, unsigned
from breeder.evolution.rules import Rules
from phonology.jit import helper, lowest_bit
from phonology.trees import genome as g
from phonology.trees.genome import Genome

_DEMANDS = (1 << g.NOT) - 1
_ROOTS, _CONSTITUENTS, _BOTH = 1, 2, 3  # what hangs from a pair of nodes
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
def _inherit_or_not(parent: Genome, at: int, child: Genome, end: int, rng: Rng) -> int:
    """An unpaired dependent is inherited intact or deleted, with probability 1/2."""
    rows = parent[unsigned(at), g.SPAN] & -(random_bits(rng) & 1)
    for row in range(rows):  # one row is copied in line, and more would take a call
        copy_rows(parent, at + row, child, end + row, 1)
    return end + rows


@helper
def _mate_inputs(
    mother: Genome, a: int, father: Genome, b: int, child: Genome, end: int, rules: Rules, rng: Rng
) -> int:
    """Below two Roots, whose offspring is the child's last row, like pairs with like."""
    root, last_a, last_b = (
        end - 1,
        a + mother[unsigned(a), g.SPAN] - 1,
        b + father[unsigned(b), g.SPAN] - 1,
    )
    for kind in (g.INPUT, g.CHANGE):
        ours = a < last_a and mother[unsigned(a + 1), g.KIND] == kind
        theirs = b < last_b and father[unsigned(b + 1), g.KIND] == kind
        a, b = a + ours, b + theirs
        if ours and theirs:
            _mate_nodes(mother[unsigned(a)], father[unsigned(b)], child[unsigned(end)], rules, rng)
            end += 1
        elif ours or theirs:
            end = _inherit_or_not(mother if ours else father, a if ours else b, child, end, rng)
    child[unsigned(root), g.SPAN] = end - root
    return end


@helper(forceinline=True)
def _mate_roots(
    mother: Genome, a: int, father: Genome, b: int, child: Genome, end: int, rules: Rules, rng: Rng
) -> int:
    """Add to the child the offspring of the Roots below two rows. Returns its new length."""
    our_count, their_count = mother[unsigned(a), g.SPAN] - 1, father[unsigned(b), g.SPAN] - 1
    has_inputs = (mother[0, g.FLAGS] | father[0, g.FLAGS]) & g.FAITHFUL
    if has_inputs:  # and so rows below its Roots
        our_count, their_count = count_dependents(mother, a), count_dependents(father, b)
    a, b = a + 1, b + 1
    while our_count | their_count:
        ours, theirs = _next_pair(our_count, their_count, rng)
        if ours and theirs:
            _mate_nodes(mother[unsigned(a)], father[unsigned(b)], child[unsigned(end)], rules, rng)
            end += 1
            if has_inputs:
                end = _mate_inputs(mother, a, father, b, child, end, rules, rng)
        else:
            end = _inherit_or_not(mother if ours else father, a if ours else b, child, end, rng)
        a += mother[unsigned(a), g.SPAN] if has_inputs and ours else ours
        b += father[unsigned(b), g.SPAN] if has_inputs and theirs else theirs
        our_count, their_count = our_count - ours, their_count - theirs
    return end


@helper(forceinline=True)
def _holds(tree: Genome, at: int) -> int:
    has_some = tree[unsigned(at), g.SPAN] > 1
    return has_some << (tree[unsigned(at + has_some), g.KIND] != g.ROOT)


@helper(forceinline=True)
def mate_genomes(mother: Genome, father: Genome, child: Genome, rules: Rules, rng: Rng) -> None:
    """Write one offspring into `child`, which must have room for both parents.

    The recursion over constituents is a loop. A count that is waiting has a byte for each level
    above, and the SPAN of an unfinished node of the child holds its parent's row.
    """
    if father[0, g.FLAGS] & _FIXED_FAITHFULNESS == _FIXED_FAITHFULNESS:
        copy_rows(mother, 0, child, 0, mother[0, g.SPAN])
        return
    a = b = end = parent = depth = our_waiting = their_waiting = 0
    our_count = their_count = 1
    while True:
        while our_count | their_count:
            ours, theirs = _next_pair(our_count, their_count, rng)
            our_count, their_count, node = our_count - ours, their_count - theirs, end
            if not theirs:
                end, a = (
                    _inherit_or_not(mother, a, child, end, rng),
                    a + mother[unsigned(a), g.SPAN],
                )
                continue
            if not ours:
                end, b = (
                    _inherit_or_not(father, b, child, end, rng),
                    b + father[unsigned(b), g.SPAN],
                )
                continue
            holds = _holds(mother, a) | _holds(father, b)
            is_alike = mother[unsigned(a), g.KIND] == father[unsigned(b), g.KIND]
            if is_alike:
                _mate_nodes(
                    mother[unsigned(a)], father[unsigned(b)], child[unsigned(node)], rules, rng
                )
                end += 1
            if not is_alike or holds == _BOTH:
                # Unlike levels cannot pair, so one parent gives the node, or all its dependents.
                donor, at = (mother, a) if random_bits(rng) & 1 else (father, b)
                copy_rows(donor, at + is_alike, child, end, donor[unsigned(at), g.SPAN] - is_alike)
                end = node + donor[unsigned(at), g.SPAN]
            elif holds == _CONSTITUENTS:
                child[unsigned(node), g.SPAN], parent, depth = parent, node, depth + 1
                our_waiting = our_waiting << 8 | our_count
                their_waiting = their_waiting << 8 | their_count
                our_count, their_count = count_dependents(mother, a), count_dependents(father, b)
                a, b = a + 1, b + 1
                continue
            else:
                end = _mate_roots(mother, a, father, b, child, end, rules, rng)
            child[unsigned(node), g.SPAN] = end - node
            a, b = a + mother[unsigned(a), g.SPAN], b + father[unsigned(b), g.SPAN]
        if not depth:
            break
        node, parent, depth = parent, child[unsigned(parent), g.SPAN], depth - 1
        child[unsigned(node), g.SPAN] = end - node
        our_count, our_waiting = our_waiting & 255, our_waiting >> 8
        their_count, their_waiting = their_waiting & 255, their_waiting >> 8
    if end > max(rules.max_rows, mother[0, g.SPAN]):
        # As with DEAP's staticLimit, a parent stands in for an offspring that is too large.
        copy_rows(mother, 0, child, 0, mother[0, g.SPAN])
    else:
        tidy(child, rules)
