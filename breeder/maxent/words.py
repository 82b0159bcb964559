"""Tableaux whose marks are counted from words and constraints in our notation."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from breeder.maxent.grouping import Grouping
from breeder.maxent.sheets import Sheet
from breeder.maxent.tableaux import Floats, Tableaux, dense
from phonology import IPA, Chart, Tree, Word, mark_table, parse, read_word
from phonology import genome as g
from phonology.errors import InputError
from phonology.tables import FilePath, read_text

Constraints: TypeAlias = Mapping[str, Tree | str] | Iterable[Tree | str] | FilePath


def tableaux_from_words(
    data: Mapping[str, Mapping[str, float]], constraints: Constraints, chart: Chart | None = None
) -> Tableaux:
    """Tableaux from each input's candidates and their frequencies, with the marks counted.

    >>> data = {"bad": {"bat": 9, "bad": 1}}
    >>> tableaux_from_words(data, ["*[-son +voice]]σ", "Ident(voice)"]).marks
    array([[0., 1.],
           [1., 0.]])
    """
    trees = _trees(constraints, chart)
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
    trees = _trees(constraints, chart)
    inputs = np.repeat(np.array(grouping.inputs, dtype=object), grouping.sizes)
    first_rows = grouping.rows[np.cumsum([0, *grouping.rows_per_output[:-1]])]
    words = []
    for name, output, row in zip(inputs, grouping.outputs, first_rows, strict=True):
        try:
            words.append(_word(name, output, trees))
        except InputError as error:
            raise sheet.error(row, "output", str(error)) from None
    counted = np.repeat(_marks(trees, words), grouping.rows_per_output, axis=0)
    names = [*sheet.header.constraints, *trees]
    return np.hstack([dense(sheet.marks[grouping.rows]), counted]), names


def _trees(constraints: Constraints, chart: Chart | None) -> dict[str, Tree]:
    named: Iterable[tuple[str, str, Tree | str]]
    if isinstance(constraints, str | os.PathLike):
        named = _lines(constraints, chart or IPA)
    elif isinstance(constraints, Mapping):
        named = (("", name, constraint) for name, constraint in constraints.items())
    else:
        named = (("", str(constraint), constraint) for constraint in constraints)
    trees: dict[str, Tree] = {}
    for place, name, constraint in named:
        try:
            if name in trees:
                raise InputError(f"two constraints are called {name!r}.")
            trees[name] = (
                parse(constraint, chart or IPA) if isinstance(constraint, str) else constraint
            )
        except InputError as error:
            raise InputError(f"{place}{error}") from None
    if not trees:
        raise InputError("no constraints were given.")
    return trees


def _lines(path: FilePath, chart: Chart) -> Iterable[tuple[str, str, str]]:
    """A constraint a line, after its name and a tab or ": " if it has one."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if text := line.strip():
            place = f"{path}, line {number}: "
            name, separator, notation = text.partition("\t" if "\t" in text else ": ")
            if separator == ": " and _is_notation(text, chart):
                raise InputError(
                    f"{place}the colon could end the name {name!r} or make a segment long. "
                    "Write ː for length, or put * after the name."
                )
            yield place, name.strip(), notation.strip() or text


def _is_notation(text: str, chart: Chart) -> bool:
    try:
        parse(text, chart)
    except InputError:
        return False
    return True


def _word(name: str, output: str, trees: Mapping[str, Tree]) -> Word:
    """Only faithfulness reads the input, which may otherwise be any label."""
    chart = next(iter(trees.values())).chart
    if not any(tree.genome[0, g.KIND] == g.FAITHFULNESS for tree in trees.values()):
        return read_word(output, chart)
    if not name:
        raise InputError("faithfulness constraints need an input.")
    return read_word(f"{name} → {output}", chart)


def _marks(trees: Mapping[str, Tree], words: Sequence[Word]) -> Floats:
    signs = [-1 if tree.genome[0, g.FLAGS] & g.REWARD else 1 for tree in trees.values()]
    return (mark_table(trees.values(), words).T * signs).astype(float)
