"""Named constraints in our notation, and tableaux whose marks are counted with them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np

from breeder.experiment import transcriptions
from breeder.maxent.formats.grouping import Grouping
from breeder.maxent.formats.sheets import Sheet
from breeder.maxent.tableaux import Floats, Tableaux
from phonology import IPA, Chart, Tree, mark_table, parse
from phonology.errors import InputError
from phonology.features.language import chart_for
from phonology.tables import FilePath, read_table, read_text

Constraints: TypeAlias = Mapping[str, Tree | str] | Iterable[Tree | str] | FilePath

# In any other file, a comma belongs to the notation.
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_LETTERED = re.compile(r"\(?a[.)] .*\n\(?b[.)] .*")


def tableaux_from_words(
    data: Mapping[str, Mapping[str, float]], constraints: Constraints, chart: Chart | None = None
) -> Tableaux:
    """Tableaux from each input's candidates and their frequencies, with the marks counted.

    Parameters
    ----------
    data : dict
        For each input, its candidates and their frequencies.
    constraints : list, dict from names, or path
        Trees, or their notation.
    chart : Chart, optional
        By default words are IPA.

    >>> data = {"bad": {"bat": 9, "bad": 1}}
    >>> tableaux_from_words(data, ["*[-son +voice]]σ", "Ident(voice)"]).marks
    array([[0., 1.],
           [1., 0.]])
    """
    rows = [("", name, output) for name, outputs in data.items() for output in outputs]
    marks, names = _counted(rows, constraints, chart, "")
    return Tableaux.from_arrays(
        marks,
        [count for outputs in data.values() for count in outputs.values()],
        [len(outputs) for outputs in data.values()],
        constraints=names,
        inputs=list(data),
        outputs=[output for outputs in data.values() for output in outputs],
    )


def marks_in_sheet(
    sheet: Sheet, grouping: Grouping, constraints: Constraints, chart: Chart | None
) -> tuple[Floats, list[str]]:
    """The marks that some constraints give each of a grouping's rows, and their names."""
    inputs = np.repeat(np.array(grouping.keys, dtype=object)[:, 0], grouping.sizes)
    first_rows = np.take(grouping.rows, np.cumsum([0, *grouping.rows_per_output[:-1]]))
    for row, pair in zip(first_rows, pairwise(grouping.outputs), strict=False):
        if _LETTERED.fullmatch("\n".join(pair)):
            message = "the a. and b. before the candidates would be read as segments. Delete them."
            raise sheet.error(row, "output", message)
    rows = zip(map(sheet.place_of_output, first_rows), inputs, grouping.outputs, strict=True)
    marks, names = _counted(list(rows), constraints, chart, sheet.table.path)
    return np.repeat(marks, grouping.rows_per_output, axis=0), names


def _counted(
    rows: Sequence[tuple[str, str, str]],
    constraints: Constraints,
    chart: Chart | None,
    source: object,
) -> tuple[Floats, list[str]]:
    """The marks of candidates, each a place, an input and an output, and the constraints' names."""
    named = list(_named(constraints, chart or IPA))
    given = next((tree.chart for _, _, tree in named if isinstance(tree, Tree)), chart or IPA)
    typed = chart_for([output for _, _, output in rows], given)
    outputs = transcriptions.read_each((output for _, _, output in rows), typed)[0]
    typed = transcriptions.keeping_contrasts(typed, outputs.values())
    trees = _parsed(named, typed)
    texts = [(place, output) for place, _, output in rows]
    # Only faithfulness reads the input, which may otherwise be any label.
    if any(tree.is_faithfulness for tree in trees.values()):
        if not all(name for _, name, _ in rows):
            raise InputError(f"{source or 'The tableaux'}: faithfulness constraints need an input.")
        texts = [(place, f"{name} → {output}") for place, name, output in rows]
    words, faults = transcriptions.read_each((t for _, t in texts if t not in outputs), typed)
    if faults:
        raise transcriptions.refusal(source, texts, faults)
    words |= outputs
    marks = mark_table(trees.values(), [words[text] for _, text in texts], typed)
    return (marks.T * [-tree.sign for tree in trees.values()]).astype(float), list(trees)


def _named(constraints: Constraints, chart: Chart) -> Iterable[tuple[str, str, Tree | str]]:
    """Each constraint's place, name and tree or notation."""
    if isinstance(constraints, str | os.PathLike):
        is_table = Path(constraints).suffix.lower() in _TABLES
        return _rows(constraints) if is_table else _lines(constraints, chart)
    if isinstance(constraints, Mapping):
        return (("", name, constraint) for name, constraint in constraints.items())
    return (("", str(constraint), constraint) for constraint in constraints)


def _parsed(named: Iterable[tuple[str, str, Tree | str]], chart: Chart) -> dict[str, Tree]:
    trees: dict[str, Tree] = {}
    for place, name, constraint in named:
        try:
            if name in trees:
                raise InputError(f"two constraints are called {name!r}.")
            if not isinstance(constraint, Tree) or constraint.chart != chart:
                constraint = parse(str(constraint), chart)
            trees[name] = constraint
        except InputError as error:
            raise InputError(f"{place}{error}") from None
    if not trees:
        raise InputError("no constraints were given.")
    return trees


def _rows(path: FilePath) -> Iterable[tuple[str, str, str]]:
    """The columns Name and Constraint, of which the first and the header are optional."""
    table = read_table(path)
    if table.find_header("constraint"):
        for row in table.records("constraint"):
            yield f"{path}, row {row.line}: ", row["name"] or row["constraint"], row["constraint"]
        return
    for row in table.rows:
        if len(row) > 2:
            raise table.error(row, None, "without a header, a row is a name and a constraint.")
        yield f"{path}, row {row.line}: ", row[0] or row[1], row[1] or row[0]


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
