"""The one tableau: which candidates and constraints it shows, and what is in its cells."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

from breeder.wording import cell_text

if TYPE_CHECKING:
    from phonology.trees.tree import Tree

RIVALS, COLUMNS = 4, 8
ARROW = "→"
NEGLIGIBLE = 1e-6  # harmony, below which a difference is rounding
WIDEST_NAMES = 56  # characters, beyond which the columns are numbered instead


class TableauColumn(Struct):
    """`number` is the constraint's place in its grammar, from 1."""

    number: int
    name: str
    weight: float
    gloss: str = ""


class TableauRow(Struct):
    """A candidate, or one parse of it. Its marks times the weights, with `others`, are its harmony.

    `probability` and `observed` are the candidate's, summed over its parses. `place` is the row's
    among the candidates that were given.
    """

    place: int
    candidate: str
    marks: list[float]
    others: float
    harmony: float
    probability: float | None
    is_winner: bool
    is_faithful: bool = False
    observed: float | None = None
    parse: str = ""
    parse_probability: float | None = None


class Cells(NamedTuple):
    """A tableau as text. The first `labels` columns name candidates, and the rest are numbers."""

    header: list[str]
    weights: list[str]
    rows: list[list[str]]
    labels: int
    notes: list[str]  # the key to the columns, and what is left out


class Tableau(Struct, tag=True):
    """The candidates of one input. `build_tableau` makes it."""

    input: str
    columns: list[TableauColumn]
    rows: list[TableauRow]
    caption: str = ""
    omitted: int = 0

    def cells(self) -> Cells:
        rows, names = self.rows, [column.name for column in self.columns]
        is_numbered = sum(len(name) + 2 for name in names) > WIDEST_NAMES
        heads = [f"C{column.number}" for column in self.columns] if is_numbered else names
        # A candidate's name and figures stand beside the first of its parses.
        has_parses = any(row.parse for row in rows)
        firsts = [
            not (has_parses and at and row.candidate == rows[at - 1].candidate)
            for at, row in enumerate(rows)
        ]

        def once(cells: Iterable[str]) -> list[str]:
            return [cell if first else "" for cell, first in zip(cells, firsts, strict=True)]

        columns = [[self.input, "weight", *once(map(_label, rows))]]
        if has_parses:
            columns.append(["", "", *(row.parse for row in rows)])
        labels = len(columns)
        for at, column in enumerate(self.columns):
            marks = (f"{row.marks[at]:g}" if row.marks[at] else "" for row in rows)
            columns.append([heads[at], _weight(column.weight), *marks])
        totals = {}
        if any(abs(row.others) > NEGLIGIBLE for row in rows):
            totals["others"] = [f"{row.others:z.2f}" for row in rows]
        totals["harmony"] = [f"{row.harmony:z.2f}" for row in rows]
        if not all(firsts):
            totals["P(parse)"] = [cell_text(row.parse_probability, ".3f") for row in rows]
        if any(row.observed is not None for row in rows):
            totals["observed"] = once(cell_text(row.observed, ".3f") for row in rows)
        if any(row.probability is not None for row in rows):
            totals["probability"] = once(cell_text(row.probability, ".3f") for row in rows)
        columns += [[name, "", *cells] for name, cells in totals.items()]
        header, weights, *body = map(list, zip(*columns, strict=True))
        notes = [f"(and {self.omitted:,} less likely)"] if self.omitted else []
        for head, column in zip(heads, self.columns, strict=True):
            name = f"{head} = {column.name}" if is_numbered else head
            if column.gloss or is_numbered:
                notes.append(f"{name}: {column.gloss}" if column.gloss else name)
        return Cells(header, weights, body, labels, notes)


def _label(row: TableauRow) -> str:
    name = f"{row.candidate} (faithful)" if row.is_faithful else row.candidate
    return f"{ARROW} {name}" if row.is_winner else name


def _weight(weight: float) -> str:
    """The weight of a constraint with large marks may be small, and must not read as 0."""
    return f"{weight:.2g}" if NEGLIGIBLE < abs(weight) < 0.01 else f"{weight:z.2f}"


def build_tableau(
    input: str,
    candidates: Sequence[str],
    constraints: Sequence["Tree | str"],
    weights: ArrayLike,
    marks: ArrayLike,
    *,
    caption: str = "",
    faithful: int | None = None,
    observed: ArrayLike | None = None,
    probability: ArrayLike | None = None,
    parses: Sequence[str] | None = None,
    others: ArrayLike = 0.0,
    temperature: float = 1.0,
    keep: Iterable[int] = (),
    rivals: int = RIVALS,
    columns: int = COLUMNS,
    named: Callable[[int], "Tree | str"] | None = None,
) -> Tableau:
    """The winner, the faithful candidate and the close rivals, under the constraints that decide.

    Rows and columns keep the order in which they are given. A penalty's marks are shown below 0.

    Parameters
    ----------
    input, candidates
        As they are to be written. Give all the candidates that are known, and of one input only.
    constraints, weights
        The whole grammar. A constraint is a tree, or the name of a penalty.
    marks
        A row for each constraint and a column for each candidate, as from `Grammar.marks`.
    caption
        What the tableau shows.
    faithful
        The place of the faithful candidate.
    observed
        Each candidate's share of the observations.
    probability
        Each candidate's, or NaN, where they were summed over more than is given here. By default
        they follow from the harmonies, and a lone candidate of no input has none.
    parses
        One for each candidate. Neighbours of one name are then the parses of one output.
    others
        Harmony that no constraint gives.
    temperature
        Harmonies are divided by this.
    keep
        The places of candidates to show in any case.
    rivals, columns
        How many of the likeliest or most observed losers, and how many constraints, to show. The
        harmony from the remaining constraints is shown as `others`.
    named
        Gives the form in which to show a constraint, by its place. It is asked only of those shown.
    """
    size, weights = len(candidates), np.asarray(weights, float)
    signs = np.array([getattr(constraint, "sign", -1) for constraint in constraints])
    signed = signs[:, None] * np.asarray(marks, float).reshape(len(constraints), size)
    parts = weights[:, None] * signed
    harmony = parts.sum(axis=0) + others
    odds = np.exp((harmony - harmony.max()) / temperature)
    outputs = np.arange(size)
    if parses is not None:
        outputs = np.cumsum([0, *map(str.__ne__, candidates, candidates[1:])])
    output_odds = np.bincount(outputs, odds)[outputs]
    chances = output_odds / odds.sum() if probability is None else np.asarray(probability, float)
    within = np.divide(odds, output_odds, out=np.ones(size), where=output_odds > 0)
    shares = np.full(size, np.nan) if observed is None else np.asarray(observed, float)

    known = np.nan_to_num(chances)
    is_best = known >= known.max() * (1 - NEGLIGIBLE)
    winner = int(np.argmax(is_best * within))
    if is_best.all() and outputs[-1] > 0:
        is_best[:] = False  # the grammar has no preference
    if size == 1 and not input:
        is_best[:], chances = False, np.full(1, np.nan)
    likeliest = np.lexsort((-harmony, -np.fmax(known, shares) * within))[: 1 + rivals]
    wanted = {winner, *likeliest.tolist(), *map(int, keep)}
    shown = sorted(wanted if faithful is None else wanted | {int(faithful)})
    chosen = _deciding(parts[:, shown], shown.index(winner), columns)
    rest = harmony - parts[chosen].sum(axis=0)
    rows = [
        TableauRow(
            at,
            candidates[at],
            signed[chosen, at].tolist(),
            float(rest[at]),
            float(harmony[at]),
            _known(chances[at]),
            bool(is_best[at]),
            bool(at == faithful),
            _known(shares[at]),
            "" if parses is None else parses[at],
            None if parses is None else _known(chances[at] * within[at]),
        )
        for at in shown
    ]
    forms = {at: named(at) if named else constraints[at] for at in chosen}
    heads = [
        TableauColumn(at + 1, str(c), float(weights[at]), _gloss(c)) for at, c in forms.items()
    ]
    return Tableau(input, heads, rows, caption, size - len(shown))


def _deciding(parts: NDArray[np.float64], winner: int, most: int) -> list[int]:
    """The constraints with the greatest share in what parts the winner from some one rival.

    A small constraint that decides a close contest so comes before a large one that is the second
    reason against a hopeless candidate. Those that mark all alike come last.
    """
    gaps = np.abs(parts - parts[:, [winner]])
    share = (gaps / np.maximum(gaps.sum(axis=0), NEGLIGIBLE)).max(axis=1)
    size = np.abs(parts).max(axis=1)
    ranked = np.lexsort((-size.round(4), -share.round(4)))
    return sorted(ranked[size[ranked] > 0][:most].tolist())


def _known(value: Any) -> float | None:
    return None if np.isnan(value) else float(value)


@lru_cache(maxsize=4096)  # every tableau of a grammar asks for the same few
def _gloss(constraint: "Tree | str") -> str:
    if isinstance(constraint, str):
        return ""
    from phonology.describing.english import gloss  # slow to import, and a fit needs none

    return gloss(constraint)
