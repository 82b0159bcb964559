"""Recursive mating. The quotations are from section 7 of Moreton (2019).

`mother`, `father` and `child` each start at the row of the node in question, so that `mother[0]`
is that node and its dependents follow. "Ours" is the mother's, and "theirs" the father's.
"""

from breeder.evolution.editing import copy_subtree, count_dependents, tidy
from breeder.evolution.rng import Rng, below, coin, random_bits
from breeder.evolution.rows import copy_rows, rows_from
from breeder.evolution.rules import Rules
from phonology.jit import helper, lowest_bit, subroutine
from phonology.trees import genome as g
from phonology.trees.genome import Genome

_FIXED_FAITHFULNESS = g.FAITHFUL | g.FROZEN_FORM
_POSITIVE_FLAGS = (1 << g.NOT) - 1


@helper(forceinline=True)
def mate_genomes(mother: Genome, father: Genome, child: Genome, rules: Rules, rng: Rng) -> None:
    """Write one offspring into `child`, which must have room for both parents."""
    # A faithfulness constraint that breeds true gives nothing to another's offspring.
    if father[0, g.FLAGS] & _FIXED_FAITHFULNESS == _FIXED_FAITHFULNESS:
        copy_subtree(mother, child)
        return
    rows = _mate_constituents(mother, father, child, rules, rng)
    if rows > max(rules.max_rows, mother[0, g.SPAN]):
        # As with DEAP's staticLimit, a parent stands in for an offspring that is too large.
        copy_subtree(mother, child)
    else:
        tidy(child, rules)


@subroutine
def _mate_constituents(
    mother: Genome, father: Genome, child: Genome, rules: Rules, rng: Rng
) -> int:
    """The offspring of two prosodic nodes of one level. Returns how many rows it has.

    "Immediate dependents of each parent node are randomly paired, preserving left-to-right order
    ... Each pair of dependents then breeds to make one node in the offspring."
    """
    _mate_nodes(mother[0], father[0], child[0], rules, rng)
    ours_left, theirs_left = count_dependents(mother, 0), count_dependents(father, 0)
    if ours_left and theirs_left and (mother[1, g.KIND] == g.ROOT) != (father[1, g.KIND] == g.ROOT):
        # Roots cannot pair with constituents, so one parent gives all the dependents.
        donor = mother if coin(rng) else father
        copy_rows(donor, 1, child, 1, donor[0, g.SPAN] - 1)
        child[0, g.SPAN] = donor[0, g.SPAN]
        return child[0, g.SPAN]
    our_row = their_row = rows = 1
    while ours_left or theirs_left:
        ours, theirs = rows_from(mother, our_row), rows_from(father, their_row)
        new = rows_from(child, rows)
        takes_ours, takes_theirs = _next_pair(ours_left, theirs_left, rng)
        if not (takes_ours and takes_theirs):
            rows += _inherit_or_delete(ours if takes_ours else theirs, new, rng)
        elif ours[0, g.KIND] != theirs[0, g.KIND]:  # a foot and a syllable, say
            rows += copy_subtree(ours if coin(rng) else theirs, new)
        elif ours[0, g.KIND] == g.ROOT:
            rows += _mate_roots(ours, theirs, new, rules, rng)
        else:
            rows += _mate_constituents(ours, theirs, new, rules, rng)
        if takes_ours:
            our_row, ours_left = our_row + ours[0, g.SPAN], ours_left - 1
        if takes_theirs:
            their_row, theirs_left = their_row + theirs[0, g.SPAN], theirs_left - 1
    child[0, g.SPAN] = rows
    return rows


@helper(forceinline=True)
def _next_pair(ours_left: int, theirs_left: int, rng: Rng) -> tuple[bool, bool]:
    """Which parents give their next dependent: both, or else the one that has more left.

    Every order-preserving way to pair off all of the fewer is equally likely.
    """
    fewer, more = min(ours_left, theirs_left), max(ours_left, theirs_left)
    if fewer == more or (fewer > 0 and below(rng, more) < fewer):
        return True, True
    return ours_left > theirs_left, theirs_left > ours_left


@helper(forceinline=True)
def _inherit_or_delete(parent: Genome, child: Genome, rng: Rng) -> int:
    """Returns how many rows the child gains."""
    # "An unpaired dependent is either inherited intact or deleted, with probability 1/2."
    rows = copy_subtree(parent, child)
    return rows if coin(rng) else 0


@helper(forceinline=True)
def _mate_roots(mother: Genome, father: Genome, child: Genome, rules: Rules, rng: Rng) -> int:
    """The offspring of two Roots. Beyond the paper, a Root may have an input and a change."""
    _mate_nodes(mother[0], father[0], child[0], rules, rng)
    if mother[0, g.SPAN] == father[0, g.SPAN] == 1:
        return 1
    our_row = their_row = rows = 1
    for kind in range(g.INPUT, g.CHANGE + 1):
        ours, theirs, new = mother[our_row:], father[their_row:], child[rows:]
        has_ours = our_row < mother[0, g.SPAN] and ours[0, g.KIND] == kind
        has_theirs = their_row < father[0, g.SPAN] and theirs[0, g.KIND] == kind
        if has_ours and has_theirs:
            _mate_nodes(ours[0], theirs[0], new[0], rules, rng)
            rows += 1
        elif has_ours or has_theirs:
            rows += _inherit_or_delete(ours if has_ours else theirs, new, rng)
        our_row, their_row = our_row + has_ours, their_row + has_theirs
    child[0, g.SPAN] = rows
    return rows


@helper(forceinline=True)
def _mate_nodes(ours: Genome, theirs: Genome, new: Genome, rules: Rules, rng: Rng) -> None:
    """One node from two, with its features. Each bit of `random_bits` is the toss of a coin."""
    new[g.KIND], new[g.SPAN] = ours[g.KIND], 1

    # It "randomly copies node-level properties (left and right anchors) from the parents".
    # A property and its opposite share a toss, and only the mother passes on being frozen.
    tosses = random_bits(rng)
    from_ours = tosses & _POSITIVE_FLAGS | (tosses & g.DEMANDED) << g.NOT | g.FROZEN
    new[g.FLAGS] = _choose(from_ours, ours[g.FLAGS], theirs[g.FLAGS])

    # "Subfeature nodes common to both parents are paired", and a paired feature "is identical to
    # each of the parents with probability 1/2".
    paired, unpaired = ours[g.PRESENT] & theirs[g.PRESENT], ours[g.PRESENT] ^ theirs[g.PRESENT]
    from_ours = random_bits(rng) & paired | ours[g.PRESENT] & unpaired

    # "Unpaired nodes are either copied intact or deleted, with probability 1/2."
    kept = paired
    tosses = random_bits(rng) if unpaired else 0
    while unpaired:
        highest = lowest_bit(unpaired)  # the geometry numbers a node before those below it
        intact = rules.subtree[highest] & unpaired
        kept |= intact if tosses >> highest & 1 else 0
        unpaired &= ~intact
    new[g.PRESENT] = kept
    for column in range(g.PLUS, g.COLUMNS):
        new[column] = _choose(from_ours, ours[column], theirs[column]) & kept


@helper(forceinline=True)
def _choose(from_ours: int, ours: int, theirs: int) -> int:
    """Our bits where `from_ours` is set, and theirs elsewhere."""
    return ours & from_ours | theirs & ~from_ours
