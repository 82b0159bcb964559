"""A wug test on people: the probability of each form, beside their responses to it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from breeder.document import Block, Document, Figure, Paragraph, Shown, Table
from breeder.experiment import columns as col
from breeder.experiment import transcriptions
from breeder.runs.results import Results, Saved
from breeder.runs.scoring import Agreement, agreement
from breeder.search.alternations.cells import cell_key
from breeder.search.alternations.items import Item
from breeder.search.alternations.problem import Form, Problem
from breeder.search.alternations.production import forecasts
from breeder.search.alternations.solved import Solved
from breeder.search.alternations.sounds import sounds_of
from phonology.errors import InputError, located
from phonology.tables import DataFrame, TableSource, as_frame, read_table, table_bytes
from phonology.words import read_word

if TYPE_CHECKING:
    import matplotlib.figure

PEOPLE = "people"


@dataclass(frozen=True)
class Wugs:
    """A row for each proposed form. Its last word is that form, and the others are known."""

    names: Sequence[str]  # the cells, or "input" and "word"
    rows: Sequence[Sequence[Any]]  # words, or None for a blank
    people: Sequence[float] | None

    @classmethod
    def read(
        cls, source: TableSource, problem: Problem, ratings: str | None, counts: str | None = None
    ) -> "Wugs":
        """Counts become shares of all the responses to one wug."""
        if ratings and counts:
            raise InputError("Give either --ratings or --counts.")
        table, responses = read_table(source), ratings or counts
        header = table.header(responses) if responses else table.below_title()[0]
        cells = {cell_key(cell): cell for cell in problem.cells}
        named = {
            cells[cell_key(name)]: at for at, name in enumerate(header) if cell_key(name) in cells
        }
        if not problem.has_paradigms:
            roles = col.find(table, header, ("input", "word"), {})[0]
            named = {role: roles[role] for role in ("input", "word") if role in roles}
        if len(named) < 2:
            cause = "a column for a known cell, and after it one for the cell of the proposed form"
            cause = cause if problem.has_paradigms else "the columns 'input' and 'word'"
            raise table.error(header, None, f"the header needs {cause}.")
        rows, people, below = [], [], list(table.below(header))
        if not below:
            raise table.error(header, None, "there are no wugs under the header.")
        placeholders = transcriptions.placeholders({r[at] for r in below for at in named.values()})
        for row in below:
            texts = [row[at] for at in named.values()]
            texts = ["" if t in placeholders or col.is_blank(t) else t for t in texts]
            if not texts[-1] or not any(texts[:-1]):
                raise table.error(row, None, "it needs both a wug and the form proposed for it.")
            with located(f"{table.path}, row {row.line}"):
                rows.append([read_word(t, problem.chart) if t else None for t in texts])
            if responses:
                people.append(table.count(row, counts) if counts else table.number(row, responses))
        if counts:
            totals: dict[object, float] = defaultdict(float)
            for words, count in zip(rows, people, strict=True):
                totals[(*words[:-1],)] += count
            people = [
                n / (totals[(*words[:-1],)] or 1) for words, n in zip(rows, people, strict=True)
            ]
        return cls(list(named), rows, people if responses else None)

    def columns(self) -> dict[str, list[Any]]:
        texts = (
            [word.text if word else "" for word in each] for each in zip(*self.rows, strict=True)
        )
        columns: dict[str, list[Any]] = dict(zip(self.names, texts, strict=False))
        return columns if self.people is None else columns | {PEOPLE: list(self.people)}

    def to_bytes(self) -> bytes:
        columns = self.columns()
        return table_bytes(list(columns), zip(*columns.values(), strict=True))

    @classmethod
    def saved(cls, path: Path, problem: Problem) -> "Wugs":
        return cls.read(path, problem, PEOPLE if read_table(path).find_header(PEOPLE) else None)


@dataclass(frozen=True, repr=False)
class WugTest(Shown):
    """What `wug_test` returns.

    Parameters
    ----------
    solved, wugs
        The answer, and the proposed forms.
    """

    solved: Solved
    wugs: Wugs

    __repr__ = Shown.__str__

    @cached_property
    def probabilities(self) -> list[float]:
        """Of each proposed form, as `produce` would give it."""
        items: list[Item] = []
        known: dict[str, list[Form]] = {}
        *cells, asked = self.wugs.names
        for *words, _ in self.wugs.rows:
            # No stem's name has a line break, so a wug is never taken for one.
            name = "".join(f"{word.text if word else ''}\n" for word in words)
            items.append((name, asked) if self.solved.problem.has_paradigms else name.strip())
            known[name] = [
                Form(name, c, word) for c, word in zip(cells, words, strict=True) if word
            ]
        forms = [
            form for own in known.values() for form in own if self.solved.problem.has_paradigms
        ]
        chances = []
        for (forecast, *_), row in zip(
            forecasts(self.solved, items, forms), self.wugs.rows, strict=True
        ):
            output = forecast.get(sounds_of(row[-1]))
            chances.append(round(output.probability, 4) if output else 0.0)
        return chances

    @property
    def agreement(self) -> Agreement | None:
        """How the probabilities go with people's responses, if there are any."""
        return None if self.wugs.people is None else agreement(self.probabilities, self.wugs.people)

    def columns(self) -> Mapping[str, list[Any]]:
        return self.wugs.columns() | {"probability": self.probabilities}

    def to_frame(self) -> DataFrame:
        """A row for each proposed form."""
        return as_frame(self.columns())

    def plot(self) -> "matplotlib.figure.Figure":
        """People's responses against the probabilities."""
        from breeder.figures import new_figure

        if self.wugs.people is None:
            raise InputError("A plot needs people's responses. Give --ratings or --counts.")
        figure, axes = new_figure(size=(5, 4))
        axes.scatter(self.probabilities, self.wugs.people, s=16, alpha=0.7)
        axes.set(xlabel="probability of the form", ylabel="people's response", xlim=(-0.03, 1.03))
        return figure

    def blocks(self) -> list[Block]:
        table = Table.of_columns(self.columns(), formats=".3f")
        if self.agreement is None:
            return [table]
        caption = "People's responses against the probability of each form."
        return [Paragraph(f"Against people: {self.agreement}."), Figure(self.plot, caption), table]

    def document(self) -> Document:
        return Document(f"A wug test of {self.solved.problem.name}", self.blocks())


def wug_test(
    folder: Saved,
    wugs: TableSource,
    *,
    ratings: str | None = None,
    counts: str | None = None,
    run: int | None = None,
) -> WugTest:
    """The probability of each form that is proposed for a wug, and how people's responses agree.

    Parameters
    ----------
    folder : path or Answer
        What `solve` wrote, or returned.
    wugs : path, data frame or rows
        A row for each proposed form. For paradigms, columns are named after cells: the last holds
        the proposed form, and the others the wug's known words. Otherwise, `input` and `word`.
    ratings, counts : str, optional
        The column with people's mean ratings, or with how many of them chose the form.
    run : int, optional
        By default the best.

    Examples
    --------
    >>> wug_test("results/lumi", [{"singular": "sup", "plural": "subu"}])  # doctest: +SKIP
    """
    solved = Solved(Results.of(folder), run)
    return WugTest(solved, Wugs.read(wugs, solved.problem, ratings, counts))
