"""`breeder produce`: the likeliest outputs of new inputs, missing cells and new stems."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from breeder.document import Document, Shown, Table
from breeder.experiment.gen import WIDTH, input_of
from breeder.runs.results import Results, Saved
from breeder.search.alternations.analysis import Forecast, Output
from breeder.search.alternations.items import Item, read_items
from breeder.search.alternations.lexicon import Entry, paradigms_of
from breeder.search.alternations.problem import Form, read_known
from breeder.search.alternations.solved import Solved
from breeder.search.alternations.sounds import sounds_of
from breeder.wording import in_slashes, listed
from phonology.collector import collector_paused
from phonology.errors import InputError
from phonology.tables import DataFrame, TableSource, as_frame
from phonology.words import Word, read_word


class Production(NamedTuple):
    """An output of an item.

    Parameters
    ----------
    stem, cell, input
        The item, and the underlying form from which this word most likely comes.
    word, probability
        An output, and its probability over all entries, parses and analyses. It has none if
        no stem gives the known words.
    parse
        The word with its syllables, morphemes and feet.
    fault
        Why the item has no output, or why it should be doubted; or empty.
    """

    stem: str
    cell: str
    input: str
    word: str = ""
    probability: float | None = None
    parse: str = ""
    fault: str = ""


class Forecasted(NamedTuple):
    """The words that an item might be. If its stem is only a guess, so are their probabilities."""

    forecast: Forecast
    fault: str = ""
    is_guess: bool = False


class Productions(list[Production], Shown):
    """What `produce` returns: a list of rows, which prints as a table."""

    def columns(self) -> dict[str, list[Any]]:
        return {name: [getattr(row, name) for row in self] for name in Production._fields}

    def to_frame(self) -> DataFrame:
        """A row an output."""
        return as_frame(self.columns())

    def document(self) -> Document:
        filled = {name: cells for name, cells in self.columns().items() if any(cells)}
        return Document("", [Table.of_columns(filled, formats=".4f")])

    __str__ = Shown.__str__


def produce(
    folder: Saved,
    items: TableSource,
    *,
    known: TableSource | None = None,
    top: int = 1,
    run: int | None = None,
    columns: Mapping[str, str] | None = None,
) -> Productions:
    """The likeliest outputs of some items, in their order, by the answer to a problem.

    Parameters
    ----------
    folder : path or Answer
        What `solve` wrote, or returned.
    items : path, data frame or list
        Inputs such as "wʌɡ+z", or pairs of a stem and a cell; or a table with the column `input`,
        or `stem` and `cell`. No other column is read.
    known : path, data frame or list, optional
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
    with collector_paused():
        solved = Solved(Results.of(folder), run)
        forms = [] if known is None else read_known(known, solved.problem)
        asked, rows = read_items(items, columns), Productions()
        for item, (forecast, fault, is_guess) in zip(
            asked, forecasts(solved, asked, forms), strict=True
        ):
            row = Production("", "", item) if isinstance(item, str) else Production(*item, "")
            rows += [
                row._replace(
                    input=row.input or (input_of(word, solved.chart).text if word.source else ""),
                    word=solved.problem.spelled(word),
                    probability=None if is_guess else round(probability, 4),
                    parse=solved.parse(word),
                    fault=fault,
                )
                for probability, word in [*forecast.values()][:top]
            ] or [row._replace(fault=fault or f"{_named(item)} has no well-formed output.")]
    return rows


def forecasts(solved: Solved, items: Sequence[Item], known: Sequence[Form]) -> list[Forecasted]:
    """The words that each item might be, and any fault. A known word is never contradicted."""
    told, entries = paradigms_of(known, solved.chart), solved.analysis.entries
    paradigms = {name: entry.forms for name, entry in entries.items()}
    for name, forms in told.items():
        cells = {form.cell for form in forms}
        paradigms[name] = [*forms, *(f for f in paradigms.get(name, ()) if f.cell not in cells)]
    found: dict[Item, Forecast] = {}
    faults: dict[Item, str] = {}
    inputs: dict[Item, Word] = {}
    old: dict[Item, tuple[str, str]] = {}
    new: dict[Item, tuple[str, str]] = {}
    best = solved.analysis.likely_entries({name: paradigms[name] for name in told})
    entries = entries | {name: own[0][0] for name, own in best.items()}
    for item in dict.fromkeys(items):
        if not isinstance(item, str) and not solved.problem.has_paradigms:
            raise InputError(f"An item of {solved.problem.name} is an input, not {item!r}.")
        try:
            if isinstance(item, str):
                inputs[item] = _input(item, solved)
                continue
            name, cell = item[0], solved.problem.cell(item[1])
            if name not in paradigms:
                raise InputError(f"There is no stem {name!r}. Give one of its words with --known.")
        except InputError as error:
            faults[item] = str(error)
            continue
        if name in told or not any(entries[name].exponents):
            faults[item] = _doubt(name, entries[name])
        if given := [form for form in told.get(name, ()) if form.cell == cell]:
            total = sum(form.count for form in given)
            found[item] = {sounds_of(f.word): Output(f.count / total, f.word) for f in given}
        else:
            is_seen = any(form.cell == cell for form in paradigms[name])
            (old if is_seen else new)[item] = name, cell
    found |= zip(inputs, solved.of_inputs([*inputs.values()]), strict=True)
    found |= zip(old, solved.of_problem([*old.values()]), strict=True)
    found |= zip(new, solved.committee.of_cells([*new.values()], paradigms), strict=True)
    guessed = {item for item, (name, _) in new.items() if not any(entries[name].exponents)}
    return [
        Forecasted(found.get(item, {}), faults.get(item, ""), item in guessed) for item in items
    ]


def _doubt(name: str, entry: Entry) -> str:
    words = [form.word.text for form, exponent in entry.words() if exponent is None]
    if len(words) == len(entry.forms):
        return f"The grammar cannot give {listed(words)}: no stem gives it, so {name}'s is a guess."
    return f"The grammar cannot give {listed(words)}, so it is an exception." if words else ""


def _input(text: str, solved: Solved) -> Word:
    word = read_word(text, solved.chart)
    if word.source:
        raise InputError(f"{text!r} should be an input alone.")
    return word


def _named(item: Item) -> str:
    return in_slashes(item) if isinstance(item, str) else f"The {item[1]} of {item[0]}"
