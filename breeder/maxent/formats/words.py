"""Tableaux whose marks are counted from words and constraints in our notation."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from breeder.maxent.formats.constraint_lists import Constraints, named_trees
from breeder.maxent.formats.grouping import Grouping
from breeder.maxent.formats.sheets import Sheet
from breeder.maxent.tableaux import Floats, Tableaux, dense
from phonology import Chart, Tree, Word, mark_table, read_word
from phonology.errors import InputError
from phonology.trees import genome as g

_LETTERED = re.compile(r"\(?a[.)] .*\n\(?b[.)] .*")


def tableaux_from_words(
    data: Mapping[str, Mapping[str, float]], constraints: Constraints, chart: Chart | None = None
) -> Tableaux:
    """Tableaux from each input's candidates and their frequencies, with the marks counted.

    >>> data = {"bad": {"bat": 9, "bad": 1}}
    >>> tableaux_from_words(data, ["*[-son +voice]]σ", "Ident(voice)"]).marks
    array([[0., 1.],
           [1., 0.]])
    """
    trees = named_trees(constraints, chart)
    words = [_word(name, output, trees) for name, outputs in data.items() for output in outputs]
    return Tableaux.from_arrays(
        _marks(trees, words),
        [count for outputs in data.values() for count in outputs.values()],
        [len(outputs) for outputs in data.values()],
        constraints=trees,
        inputs=list(data),
        outputs=[output for outputs in data.values() for output in outputs],
    )


def with_counted_marks(
    sheet: Sheet, grouping: Grouping, constraints: Constraints, chart: Chart | None
) -> tuple[Floats, list[str]]:
    """A sheet's own marks and names, followed by those of some constraints on its outputs."""
    trees = named_trees(constraints, chart)
    inputs = np.repeat(np.array(grouping.inputs, dtype=object), grouping.sizes)
    first_rows = grouping.rows[np.cumsum([0, *grouping.rows_per_output[:-1]])]
    for row, pair in zip(first_rows, pairwise(grouping.outputs), strict=False):
        if _LETTERED.fullmatch("\n".join(pair)):
            message = "the a. and b. before the candidates would be read as segments. Delete them."
            raise sheet.error(row, "output", message)
    words = []
    for name, output, row in zip(inputs, grouping.outputs, first_rows, strict=True):
        try:
            words.append(_word(name, output, trees))
        except InputError as error:
            raise sheet.error(row, "output", str(error)) from None
    counted = np.repeat(_marks(trees, words), grouping.rows_per_output, axis=0)
    names = [*sheet.header.constraints, *trees]
    return np.hstack([dense(sheet.marks[grouping.rows]), counted]), names


def _word(name: str, output: str, trees: Mapping[str, Tree]) -> Word:
    """Only faithfulness reads the input, which may otherwise be any label."""
    chart = next(iter(trees.values())).chart
    if not any(tree.genome[0, g.KIND] == g.FAITHFULNESS for tree in trees.values()):
        return read_word(output, chart)
    if not name:
        raise InputError("faithfulness constraints need an input.")
    return read_word(f"{name} → {output}", chart)


def _marks(trees: Mapping[str, Tree], words: Sequence[Word]) -> Floats:
    signs = [-g.sign_of(tree.genome) for tree in trees.values()]
    return (mark_table(trees.values(), words).T * signs).astype(float)
