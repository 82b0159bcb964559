"""`breeder produce`: the likeliest outputs of new inputs, missing cells and new stems."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from breeder.experiment.gen import WIDTH
from breeder.runs.results import Results, Saved
from breeder.search.alternations.analysis import Analysis
from breeder.search.alternations.entries import STEM, Source, rows_by_role
from breeder.search.alternations.morphemes import joined, morphemes_of
from breeder.search.alternations.problem import read_problem
from phonology.errors import InputError, suggestion
from phonology.tables import FilePath, read_table
from phonology.words import Word, read_word

Item = str | Sequence[str]
Items = FilePath | Iterable[Item]


class Production(NamedTuple):
    """An output of an item.

    Parameters
    ----------
    stem, cell, input
        The item, and its underlying form.
    word, probability
        An output, and its probability among the item's candidates.
    parse
        The word with its syllables, morphemes and feet.
    fault
        Why the item has no output, or empty.
    """

    stem: str
    cell: str
    input: str
    word: str = ""
    probability: float | None = None
    parse: str = ""
    fault: str = ""


def produce(
    folder: Saved,
    items: Items,
    *,
    known: Source | None = None,
    top: int = 1,
    run: int | None = None,
    columns: Mapping[str, str] | None = None,
) -> list[Production]:
    """The likeliest outputs of some items, in their order, under a solved problem's grammar.

    Parameters
    ----------
    folder : str, Path or Results
        What `solve` wrote.
    items : path or list
        Inputs such as "wʌɡ+z", or pairs of a stem and a cell; or a table with the column `input`,
        or `stem` and `cell`. No other column is read.
    known : path or list, optional
        Words of new stems, as `solve` takes paradigms. One word of a stem is enough.
    top : int
        How many outputs to give for each item.
    run : int, optional
        By default the best.
    columns : dict, optional
        The name or number of the column of a role, if it goes by another name.

    Examples
    --------
    >>> produce("results/lumi", ["sab+ta"])[0].word  # doctest: +SKIP
    'sapta'
    """
    if not 1 <= top <= WIDTH:
        raise InputError(f"top is from 1 to {WIDTH}, not {top}.")
    analysis = Analysis.saved(Results.of(folder), run)
    if known is not None:
        analysis = _with_known(analysis, known)
    problem = analysis.problem
    listed = _read(Path(items), columns or {}) if isinstance(items, str | PathLike) else items
    asked = [_asked(item, analysis) for item in listed]
    found = iter(analysis.outputs([word for _, word in asked if word]))
    productions = []
    for row, word in asked:
        outputs = next(found)[:top] if word else []
        productions += [
            row._replace(
                word=problem.spelled(output),
                probability=round(probability, 4),
                parse=analysis.parse(output),
            )
            for output, probability in outputs
        ] or [row._replace(fault=row.fault or f"/{row.input}/ has no well-formed output.")]
    return productions


def _read(path: Path, columns: Mapping[str, str]) -> list[Item]:
    table = read_table(path)
    if not (rows := table.below_title()):
        raise InputError(f"{path}: the file is empty.")
    header = rows[0]
    rows, found, _ = rows_by_role(table, header, ("input", STEM, "cell"), columns)
    if "input" not in found and not {STEM, "cell"} <= found:
        raise table.error(header, None, "the header needs 'input', or 'stem' and 'cell'.")
    has_cells = "cell" in found
    return [row["input"] or ((row[STEM], row["cell"]) if has_cells else "") for row in rows]


def _asked(item: Item, analysis: Analysis) -> tuple[Production, Word | None]:
    """The beginning of an item's row, and its input if it has one."""
    if isinstance(item, str):
        try:
            word = read_word(item, analysis.problem.chart)
        except InputError as error:
            return Production("", "", item, fault=str(error)), None
        if word.source:
            return Production("", "", item, fault=f"{item!r} should be an input alone."), None
        return Production("", "", item), word
    if len(item) != 2 or not analysis.problem.has_paradigms:
        pairs = ", or a stem and a cell" * analysis.problem.has_paradigms
        raise InputError(f"An item of {analysis.problem.name} is an input{pairs}, not {item!r}.")
    (stem, cell), lexicon = item, analysis.lexicon
    prefix, root, suffix = morphemes_of(stem, cell)
    if prefix not in lexicon:
        return Production(stem, cell, "", fault=_no_cell(cell, analysis)), None
    if root not in lexicon:
        fault = f"There is no stem {stem!r}. Give one of its words with --known."
        return Production(stem, cell, "", fault=fault), None
    word = joined(lexicon[prefix], lexicon[root], lexicon[suffix])
    return Production(stem, cell, word.text), word


def _with_known(analysis: Analysis, source: Source) -> Analysis:
    forms = read_problem(source, analysis.problem.chart).forms
    if not (analysis.problem.has_paradigms and forms[0].cell):
        raise InputError("The problem and the known words must both have stems and cells.")
    for form in forms:
        if form.morphemes[0] not in analysis.lexicon:
            raise InputError(_no_cell(form.cell, analysis))
    stems = {form.stem for form in forms}
    return analysis.with_stems(forms + [f for f in analysis.problem.forms if f.stem in stems])


def _no_cell(cell: str, analysis: Analysis) -> str:
    cells = dict.fromkeys(form.cell for form in analysis.problem.forms)
    return f"There is no cell {cell!r}. {suggestion(cell, cells)}"
