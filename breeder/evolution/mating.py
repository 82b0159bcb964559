"""Recursive mating (section 7)."""

from breeder.evolution.editing import copy_rows, count_dependents, tidy
from breeder.evolution.rng import Rng, below, random_bits
from breeder.evolution.rules import Rules
from phonology.jit import helper, lowest_bit
from phonology.trees import genome as g
from phonology.trees.genome import Genome


@helper(forceinline=True)
def _mate_nodes(ours: Genome, theirs: Genome, child: Genome, rules: Rules, rng: Rng) -> None:
    """One row from two: each mark and value from either parent, and unpaired features or not."""
    tosses = random_bits(rng)
    child[g.KIND], child[g.SPAN] = ours[g.KIND], 1
    inherited = tosses | g.FROZEN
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
    rows = parent[at, g.SPAN] & -(random_bits(rng) & 1)
    copy_rows(parent, at, child, end, rows)
    return end + rows


@helper(forceinline=True)
def _mate_roots(
    mother: Genome, a: int, father: Genome, b: int, child: Genome, end: int, rules: Rules, rng: Rng
) -> int:
    """Add to the child the offspring of the Roots below two rows. Returns its new length."""
    last_a, last_b = a + mother[a, g.SPAN] - 1, b + father[b, g.SPAN] - 1
    while a < last_a or b < last_b:
        ours, theirs = _next_pair(last_a - a, last_b - b, rng)
        a, b = a + ours, b + theirs
        if ours and theirs:
            _mate_nodes(mother[a], father[b], child[end], rules, rng)
            end += 1
        else:
            end = _inherit_or_not(mother if ours else father, a if ours else b, child, end, rng)
    return end


@helper(forceinline=True)
def mate_genomes(mother: Genome, father: Genome, child: Genome, rules: Rules, rng: Rng) -> None:
    """Write one offspring into `child`, which must have room for both parents."""
    if mother[0, g.KIND] == g.FAITHFULNESS or father[0, g.KIND] == g.FAITHFULNESS:
        copy_rows(mother, 0, child, 0, mother[0, g.SPAN])
        return
    _mate_nodes(mother[0], father[0], child[0], rules, rng)
    our_kind = mother[1, g.KIND] if mother[0, g.SPAN] > 1 else 0
    their_kind = father[1, g.KIND] if father[0, g.SPAN] > 1 else 0
    a = b = end = 1
    if our_kind and their_kind and our_kind != their_kind:
        # A syllable cannot pair with a Root, so one parent gives all the dependents.
        parent = mother if random_bits(rng) & 1 else father
        end = parent[0, g.SPAN]
        copy_rows(parent, 1, child, 1, end - 1)
    elif g.ROOT in (our_kind, their_kind):
        end = _mate_roots(mother, 0, father, 0, child, end, rules, rng)
    else:
        our_count, their_count = count_dependents(mother, 0), count_dependents(father, 0)
        while our_count or their_count:
            ours, theirs = _next_pair(our_count, their_count, rng)
            if ours and theirs:
                syllable = end
                _mate_nodes(mother[a], father[b], child[syllable], rules, rng)
                end = _mate_roots(mother, a, father, b, child, end + 1, rules, rng)
                child[syllable, g.SPAN] = end - syllable
            else:
                end = _inherit_or_not(mother if ours else father, a if ours else b, child, end, rng)
            if ours:
                a, our_count = a + mother[a, g.SPAN], our_count - 1
            if theirs:
                b, their_count = b + father[b, g.SPAN], their_count - 1
    child[0, g.SPAN] = end
    if end > max(rules.max_rows, mother[0, g.SPAN]):
        # As with DEAP's staticLimit, a parent stands in for an offspring that is too large.
        copy_rows(mother, 0, child, 0, mother[0, g.SPAN])
    elif end > 1:
        tidy(child, rules)
