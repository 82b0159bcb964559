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
from phonology.matching import planes as p
from phonology.matching.corpus import Bits, Corpus
from phonology.matching.planes import ALL, NONE, ONE, slide, spread, spread_left
from phonology.trees import genome as g
from phonology.trees.genome import Genome

letter, variables = helper(g.letter), helper(g.variables)

MAX_MARKS = 127  # which only a tree that counts pairs can reach
FEATURE_VARIABLES = len(g.GREEK)

# Rows of the scratch space. Each variable has three more: a position that holds its present value,
# all those that hold it, and those whose values have been tried.
ENDS, HERE, VISIBLE, AGREEING, UNPAIRED, SAMPLE = range(6)
HOLDING, TRIED = SAMPLE + c.VARIABLES, SAMPLE + 2 * c.VARIABLES
# Columns of the bindings: what the first occurrence of a variable was. ORDER lists the variables.
USES, PLANE, SIGN, MORE, ORDER = range(5)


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
    bound, rest = variables(node), node[g.PRESENT] & ~1
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        fact, plus = c.IS_PRESENT, node[g.PLUS] >> bit & 1
        if not bound >> bit & 1:
            if rest & nodes[bit, c.SUBTREE]:  # a node with dependents is implied by them
                continue
            fact = c.IS_MINUS + plus if binary >> bit & 1 else c.IS_MINUS if plus else fact
        _keep(bits, planes[nodes[bit, fact]])


@helper
def _keep_properties(bits: Bits, node: Genome, planes: Bits) -> None:
    rest = node[g.FLAGS] & g.PROPERTY_FLAGS
    while rest:
        bit, flip = lowest_bit(rest) % g.NOT, ALL if lowest_bit(rest) >= g.NOT else NONE
        rest &= rest - 1
        plane = p.PROPERTIES + bit - g.FIRST_PROPERTY
        if bit < g.FIRST_PROPERTY:
            plane = p.PER_KIND * node[g.KIND] + (p.HEAD if 1 << bit == g.HEAD else p.PARSED)
        holds = planes[plane]
        for i in range(len(bits)):
            bits[i] &= holds[i] ^ flip


@helper
def _keep_changed(bits: Bits, node: Genome, corpus: Corpus) -> None:
    """Keep the segments that differ from their inputs in, or below, each node that a row names."""
    planes, nodes, changed = corpus.planes, corpus.nodes, corpus.work[AGREEING]
    rest = node[g.PRESENT]
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        if rest & nodes[bit, c.SUBTREE]:
            continue
        present = nodes[bit, c.IS_PRESENT]
        ours, theirs = planes[present], planes[present + corpus.inputs]
        for i in range(len(bits)):
            changed[i] = ours[i] ^ theirs[i]
        for plane in range(nodes[bit, c.FIRST], nodes[bit, c.LAST]):
            ours, theirs = planes[plane], planes[plane + corpus.inputs]
            for i in range(len(bits)):
                changed[i] |= ours[i] ^ theirs[i]
        _keep(bits, changed)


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
        side = corpus.inputs if node[g.KIND] == g.INPUT else 0
        first, last = side + corpus.nodes[bit, c.FIRST], side + corpus.nodes[bit, c.LAST]
        if node[g.KIND] == g.SYLLABLE:
            first, last = p.SYLLABLE_IDENTITY, p.FEATURES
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


@helper(forceinline=True)
def _step_to_root(within: Bits, is_first: bool, is_loose: bool, pin: np.uint64, work: Bits) -> None:
    here, visible = work[HERE], work[VISIBLE]
    for i in range(len(here)):
        cursors = here[i] if is_first else (here[i] & within[i]) << ONE
        if is_loose:
            cursors = spread(cursors, within[i])
        else:
            cursors = slide(cursors, within[i] & ~visible[i])
        here[i] = cursors & visible[i] & pin


@helper(forceinline=True)
def _step_to_right_edge(within: Bits, is_empty: bool, work: Bits) -> None:
    """From the last Root of a run, or the start of a constituent in which nothing may be seen."""
    here, visible = work[HERE], work[VISIBLE]
    for i in range(len(here)):
        at_edge = NONE if is_empty else here[i] & ~within[i]
        beyond = here[i] if is_empty else (here[i] & within[i]) << ONE
        here[i] = at_edge | slide(beyond, within[i] & ~visible[i]) & ~visible[i]


@helper(forceinline=True)
def _keep_sides(tree: Genome, at: int, corpus: Corpus) -> None:
    """In a faithfulness tree, keep the positions that have the output or input that a row needs."""
    here, node = corpus.work[HERE], tree[at]
    if node[g.KIND] != g.ROOT:
        _keep(here, corpus.planes[p.SEGMENT + corpus.inputs])
    has_input = node[g.SPAN] > 1 and tree[at + 1, g.KIND] == g.INPUT
    may_be_deleted = (has_input or node[g.FLAGS] & g.DELETED) and not variables(node)
    if node[g.KIND] == g.CHANGE or (node[g.KIND] == g.ROOT and not may_be_deleted):
        _keep(here, corpus.planes[p.SEGMENT])


@helper
def _walk(tree: Genome, corpus: Corpus) -> int:
    """Leave in `here` where the tree's matches end. Returns the variables that were bound."""
    work, planes, here = corpus.work, corpus.planes, corpus.work[HERE]
    _copy(here, planes[p.WORD_START], ALL)
    # `before` is the kind of the sibling last walked, and `above` has a byte for each ancestor.
    bound, at, parent, before, above = 0, 1, 0, g.WORD, 0
    while True:
        anchors, end = tree[parent, g.FLAGS], parent + tree[parent, g.SPAN]
        within, is_first = planes[p.PER_KIND * tree[parent, g.KIND] + p.WITHIN], before == g.WORD
        if at == end:
            if anchors & g.RIGHT and (before == g.ROOT or (is_first and anchors & g.LEFT)):
                _step_to_right_edge(within, is_first, work)
            if not parent:
                return bound
            before, parent, above = tree[parent, g.KIND], above & 255, above >> 8
            continue
        node, kind, pin = tree[at], tree[at, g.KIND], corpus.pins[at]
        is_loose = (is_first and not anchors & g.LEFT) or (node[g.FLAGS] & g.SKIP) != 0
        if kind == g.ROOT:
            _step_to_root(within, is_first, is_loose, pin, work)
        elif kind < g.ROOT:
            starts, sibling = planes[p.PER_KIND * kind], planes[p.PER_KIND * before + p.WITHIN]
            for i in range(len(here)):
                cursors = here[i] if is_first else (slide(here[i], sibling[i]) & within[i]) << ONE
                here[i] = (spread(cursors, within[i]) if is_loose else cursors) & starts[i] & pin
            if anchors & g.RIGHT and at + node[g.SPAN] == end:
                own = planes[p.PER_KIND * kind + p.WITHIN]
                for i in range(len(here)):
                    here[i] &= spread_left(~(within[i] | own[i]), own[i])
        if at == 1 and anchors & g.PER_PAIR:
            _keep_first_unpaired(corpus)
        if node[g.FLAGS] & g.PROPERTY_FLAGS:
            _keep_properties(here, node, planes)
        if kind >= g.ROOT and tree[0, g.FLAGS] & g.FAITHFUL:
            _keep_sides(tree, at, corpus)
        if kind == g.CHANGE:
            _keep_changed(here, node, corpus)
        elif node[g.PRESENT] > 1:
            side = planes[corpus.inputs if kind == g.INPUT else 0 :]
            keep_class(here, node, side, corpus.nodes, corpus.binary)
        if variables(node):
            bound = _keep_variables(node, corpus, bound)
        if kind < g.ROOT:
            before, parent, above = g.WORD, at, above << 8 | parent
        else:
            before = g.ROOT
        at += 1


@helper(forceinline=True)
def _first_unpaired(corpus: Corpus, i: int) -> np.uint64:
    """In each word of a block, the first place that has not had its turn as the first of a pair."""
    unpaired, planes = corpus.work[UNPAIRED, i], corpus.planes
    return slide(planes[p.WORD_START, i], planes[p.WITHIN_WORD, i] & ~unpaired) & unpaired


@helper
def _keep_first_unpaired(corpus: Corpus) -> None:
    for i in range(corpus.work.shape[1]):
        corpus.work[HERE, i] &= _first_unpaired(corpus, i)


@helper
def match(tree: Genome, corpus: Corpus) -> None:
    """Leave in `corpus.work[ENDS]` a bit for each place where a match ends.

    `tree` starts at a top row, and may run on past the end of its genome. One that counts pairs
    needs `count_marks`.
    """
    work, bindings, planes = corpus.work, corpus.bindings, corpus.planes
    ends, here, visible = work[ENDS], work[HERE], work[VISIBLE]
    _copy(ends, here, NONE)
    _copy(visible, planes[p.SEGMENT], ALL)
    if tree[0, g.PRESENT] > 1:
        keep_class(visible, tree[0], planes, corpus.nodes, corpus.binary)
    if tree[0, g.FLAGS] & g.FAITHFUL:  # a position is on the tier by its input too
        _copy(here, planes[p.SEGMENT + corpus.inputs], ALL)
        keep_class(here, tree[0], planes[corpus.inputs :], corpus.nodes, corpus.binary)
        for i in range(len(here)):
            visible[i] |= here[i]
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
    ends, block, positions = corpus.work[ENDS], corpus.block, corpus.positions
    if tree[0, g.SPAN] == 1 or not tree[0, g.FLAGS] & g.PER_PAIR:
        match(tree, corpus)
        for word in range(len(marks)):
            marks[word] = popcount(ends[np.uint64(block[word])] & positions[word])
        return
    # Each place where the first dependent could stand has a turn, in all words at once.
    unpaired, kind = corpus.work[UNPAIRED], tree[1, g.KIND]
    for i in range(len(unpaired)):
        in_words = corpus.planes[p.WORD_START, i] | corpus.planes[p.WITHIN_WORD, i] << ONE
        unpaired[i] = in_words if kind == g.ROOT else corpus.planes[p.PER_KIND * kind + p.START, i]
    for word in range(len(marks)):
        marks[word] = 0
    more = ALL
    while more:
        match(tree, corpus)
        for word in range(len(marks)):
            found = popcount(ends[np.uint64(block[word])] & positions[word])
            marks[word] = min(marks[word] + found, MAX_MARKS)
        more = NONE
        for i in range(len(unpaired)):
            unpaired[i] ^= _first_unpaired(corpus, i)
            more |= unpaired[i]


@kernel
def fill_marks(genomes: Genome, corpus: Corpus, table: NDArray[np.int8]) -> None:
    """A row of marks for each of the genomes, which lie end to end."""
    at = 0
    for number in range(len(table)):
        count_marks(genomes[at:], corpus, table[number])
        at += genomes[at, g.SPAN]
