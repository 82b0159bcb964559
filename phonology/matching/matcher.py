"""The matcher: where a genome matches, in every word of a corpus at once.

It walks the tree from left to right. `here` has a bit for each position where the walk so far can
stand. A Root narrows `here` to its natural class, and addition carries the bits to the right, over
the positions that a tier or a gap lets them pass. A tree with variables is walked once for each
combination of their values that occurs.
"""

import numpy as np
from numpy.typing import NDArray

from phonology.jit import helper, kernel, lowest_bit, popcount
from phonology.matching import corpus as c
from phonology.matching.corpus import Bits, Corpus
from phonology.trees import genome as g
from phonology.trees.genome import Genome

letter, variables = helper(g.letter), helper(g.variables)

NONE, ONE, ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)
FEATURE_VARIABLES = len(g.GREEK)

# Rows of the scratch space. Each variable has three more: a position that holds its present value,
# all those that hold it, and those whose values have been tried.
ENDS, HERE, VISIBLE, AGREEING, SAMPLE = range(5)
HOLDING, TRIED = SAMPLE + c.VARIABLES, SAMPLE + 2 * c.VARIABLES
# Columns of the bindings: what the first occurrence of a variable was. ORDER lists the variables.
USES, PLANE, SIGN, MORE, ORDER = range(5)


@helper(forceinline=True)
def _slide(cursors: np.uint64, passable: np.uint64) -> np.uint64:
    """Move each bit right, to the first position that it cannot pass."""
    return (((cursors & passable) + passable) | cursors) & ~passable


@helper(forceinline=True)
def _spread(cursors: np.uint64, passable: np.uint64) -> np.uint64:
    """Like `_slide`, but keep every position on the way."""
    return (((cursors & passable) + passable) ^ passable) | cursors


@helper
def _keep(bits: Bits, plane: Bits) -> None:
    for i in range(len(bits)):
        bits[i] &= plane[i]


@helper
def _copy(bits: Bits, plane: Bits, mask: np.uint64) -> None:
    for i in range(len(bits)):
        bits[i] = plane[i] & mask


@helper
def keep_class(bits: Bits, node: Genome, planes: Bits, nodes: c.Integers, binary: int) -> None:
    """Keep the segments that have all of a row's nodes and values."""
    present, valued = node[g.PRESENT], binary & ~variables(node)
    rest = present & ~1
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        if not rest & nodes[bit, 0]:  # a node with dependents is implied by them
            fact = node[g.PLUS] >> bit & 1 if valued >> bit & 1 else c.IS_PRESENT
            _keep(bits, planes[c.FEATURES + 3 * bit + fact])


@helper(forceinline=True)
def _variable(node: Genome, bit: int, binary: int) -> int:
    return letter(node, bit) - 1 + (0 if binary >> bit & 1 else FEATURE_VARIABLES)


@helper
def _agreeing(out: Bits, sample: Bits, planes: Bits, source: int, first: int, last: int) -> None:
    """Where the planes from `first` spell what those from `source` spell at `sample`."""
    for i in range(len(out)):
        out[i] = ALL
    for plane in range(first, last):
        theirs, ours = planes[source + plane - first], planes[plane]
        for i in range(len(out)):
            out[i] &= ours[i] if theirs[i] & sample[i] else ~ours[i]


@helper
def _keep_variables(node: Genome, corpus: Corpus, bound: int) -> int:
    """Bind a row's variables or check them. `bound` has a bit for each that is bound already."""
    work, bindings, here = corpus.work, corpus.bindings, corpus.work[HERE]
    rest = variables(node)
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        variable, sign = _variable(node, bit, corpus.binary), node[g.PLUS] >> bit & 1
        binding, sample = bindings[variable], work[SAMPLE + variable]
        if binding[USES] < 2:
            continue
        first, last = corpus.nodes[bit, 1], corpus.nodes[bit, 2]
        if node[g.KIND] == g.SYLLABLE:
            first, last = c.SYLLABLE_IDENTITY, c.FEATURES
        if bound >> variable & 1:
            agreeing, flip = work[AGREEING], NONE if sign == binding[SIGN] else ALL
            _agreeing(agreeing, sample, corpus.planes, binding[PLANE], first, last)
            for i in range(len(here)):
                here[i] &= agreeing[i] ^ flip
            continue
        # Each block takes the value at its first position that has not had its turn.
        holding, tried, more = work[HOLDING + variable], work[TRIED + variable], NONE
        for i in range(len(here)):
            here[i] &= ~tried[i]
            sample[i] = here[i] & (~here[i] + ONE)
        _agreeing(holding, sample, corpus.planes, first, first, last)
        for i in range(len(here)):
            more |= here[i] & ~holding[i]
            here[i] &= holding[i]
        binding[PLANE], binding[SIGN], binding[MORE] = first, sign, more != NONE
        bindings[popcount(bound), ORDER] = variable
        bound |= 1 << variable
    return bound


@helper
def _walk_roots(tree: Genome, parent: int, within: Bits, corpus: Corpus, bound: int) -> int:
    """From the start of a syllable or word, over the Roots that the tree names in it."""
    here, visible, planes = corpus.work[HERE], corpus.work[VISIBLE], corpus.planes
    anchors, end = tree[parent, g.FLAGS], parent + tree[parent, g.SPAN]
    for at in range(parent + 1, end):
        root, first, pin = tree[at], at == parent + 1, corpus.pins[at]
        loose = (first and not anchors & g.LEFT) or (root[g.FLAGS] & g.SKIP) != 0
        for i in range(len(here)):
            cursors = here[i] if first else (here[i] & within[i]) << ONE
            if loose:
                cursors = _spread(cursors, within[i])
            else:
                cursors = _slide(cursors, within[i] & ~visible[i])
            here[i] = cursors & visible[i] & pin
        if root[g.FLAGS] & g.HEAD:
            _keep(here, planes[c.NUCLEUS])
        keep_class(here, root, planes, corpus.nodes, corpus.binary)
        if variables(root):
            bound = _keep_variables(root, corpus, bound)
    empty = end == parent + 1
    if anchors & g.RIGHT and (not empty or anchors & g.LEFT):
        for i in range(len(here)):
            at_edge = NONE if empty else here[i] & ~within[i]
            beyond = here[i] if empty else (here[i] & within[i]) << ONE
            here[i] = at_edge | _slide(beyond, within[i] & ~visible[i]) & ~visible[i]
    return bound


@helper
def _walk(tree: Genome, corpus: Corpus) -> int:
    """Leave in `here` where the tree's matches end. Returns the variables that were bound."""
    here, planes = corpus.work[HERE], corpus.planes
    in_word, in_syllable = planes[c.WITHIN_WORD], planes[c.WITHIN_SYLLABLE]
    starts, anchors, end = planes[c.SYLLABLE_START], tree[0, g.FLAGS], tree[0, g.SPAN]
    _copy(here, planes[c.WORD_START], ALL)
    bound, at = 0, 1
    if end == 1 or tree[1, g.KIND] == g.ROOT:
        return _walk_roots(tree, at - 1, in_word, corpus, bound)
    while at < end:
        syllable, first, pin = tree[at], at == 1, corpus.pins[at]
        loose = (first and not anchors & g.LEFT) or (syllable[g.FLAGS] & g.SKIP) != 0
        for i in range(len(here)):
            cursors = here[i] if first else (_slide(here[i], in_syllable[i]) & in_word[i]) << ONE
            here[i] = (_spread(cursors, in_word[i]) if loose else cursors) & starts[i] & pin
        if syllable[g.FLAGS] & g.HEAD:
            _keep(here, planes[c.STRESSED])
        if anchors & g.RIGHT and at + syllable[g.SPAN] == end:
            _keep(here, planes[c.FINAL])
        if variables(syllable):
            bound = _keep_variables(syllable, corpus, bound)
        bound = _walk_roots(tree, at, in_syllable, corpus, bound)
        at += syllable[g.SPAN]
    return bound


@helper
def match(tree: Genome, corpus: Corpus) -> None:
    """Leave in `corpus.work[ENDS]` a bit for each place where a match ends.

    `tree` starts at a PrWd's row, and may run on past the end of its genome.
    """
    work, bindings = corpus.work, corpus.bindings
    ends, here = work[ENDS], work[HERE]
    _copy(ends, here, NONE)
    _copy(work[VISIBLE], corpus.planes[c.SEGMENT], ALL)
    keep_class(work[VISIBLE], tree[0], corpus.planes, corpus.nodes, corpus.binary)
    for variable in range(c.VARIABLES):
        bindings[variable, USES] = 0
    for at in range(1, tree[0, g.SPAN]):
        rest = variables(tree[at])
        while rest:
            variable = _variable(tree[at], lowest_bit(rest), corpus.binary)
            rest &= rest - 1
            bindings[variable, USES] += 1
            _copy(work[TRIED + variable], here, NONE)
    while True:
        last = popcount(_walk(tree, corpus)) - 1
        for i in range(len(ends)):
            ends[i] |= here[i]
        # Like an odometer: the last variable with values left moves on, and later ones restart.
        while last >= 0 and not bindings[bindings[last, ORDER], MORE]:
            _copy(work[TRIED + bindings[last, ORDER]], here, NONE)
            last -= 1
        if last < 0:
            return
        tried, holding = work[TRIED + bindings[last, ORDER]], work[HOLDING + bindings[last, ORDER]]
        for i in range(len(tried)):
            tried[i] |= holding[i]


@helper
def count_marks(tree: Genome, corpus: Corpus, marks: NDArray[np.int8]) -> None:
    """Fill `marks` with the number that a tree gives to each word."""
    if tree[0, g.KIND] == g.FAITHFULNESS:
        edits = corpus.edits[tree[0, g.PRESENT]]
        for word in range(len(marks)):
            marks[word] = edits[word] if len(edits) else 0
        return
    match(tree, corpus)
    ends, block, positions = corpus.work[ENDS], corpus.block, corpus.positions
    for word in range(len(marks)):
        marks[word] = popcount(ends[np.uint64(block[word])] & positions[word])


@kernel
def fill_marks(genomes: Genome, corpus: Corpus, table: NDArray[np.int8]) -> None:
    """A row of marks for each of the genomes, which lie end to end."""
    at = 0
    for marks in table:
        count_marks(genomes[at:], corpus, marks)
        at += genomes[at, g.SPAN]
