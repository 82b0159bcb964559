"""Tableaux as arrays: what every learner here is given."""

from __future__ import annotations

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from breeder.wording import counted
from phonology.errors import InputError, suggestion

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
# An ndarray or a scipy.sparse.csr_array. Naming the second would cost every fit its import.
Matrix: TypeAlias = Any
# One number for all constraints, one for each in column order, or some by name.
PerConstraint: TypeAlias = ArrayLike | Mapping[str, float]
# A table of results by column, ready for a data frame, a file or the terminal.
Columns: TypeAlias = dict[str, Sequence[Any] | NDArray]

MAX_MARKS = 1e9
MAX_COUNT = 1e15


@dataclass(frozen=True)
class Groups:
    """Consecutive items in groups, such as the rows of each tableau. No group is empty.

    >>> groups = Groups(np.array([2, 1]))
    >>> groups.sum(np.array([1, 2, 3])), groups.owner
    (array([3, 3]), array([0, 0, 1]))
    """

    sizes: Indices

    @cached_property
    def edges(self) -> Indices:
        return np.concatenate([[0], np.cumsum(self.sizes)]).astype(np.intp)

    @cached_property
    def owner(self) -> Indices:
        """The group of each item."""
        return self.spread(np.arange(len(self)))

    def __len__(self) -> int:
        return len(self.sizes)

    def span(self, group: int) -> slice:
        return slice(int(self.edges[group]), int(self.edges[group + 1]))

    @cached_property
    def by_size(self) -> list[tuple[Indices, Indices]]:
        """For each size, the groups that have it and their items, a row a group."""
        alike = {size: np.flatnonzero(self.sizes == size) for size in np.unique(self.sizes)}
        return [(own, self.edges[own, None] + np.arange(size)) for size, own in alike.items()]

    def sum(self, values: NDArray) -> NDArray:
        return np.add.reduceat(values, self.edges[:-1], axis=0)

    def max(self, values: NDArray) -> NDArray:
        if values.ndim == 1:
            return np.maximum.reduceat(values, self.edges[:-1])
        peaks = np.empty((len(self), *values.shape[1:]), values.dtype)
        for alike, items in self.by_size:  # On short groups of rows, reduceat is ten times slower.
            peaks[alike] = values.take(items.T, axis=0).max(axis=0)
        return peaks

    def spread(self, values: NDArray) -> NDArray:
        """Each group's value, once for each of its items."""
        return np.repeat(values, self.sizes, axis=0)

    def items(self, groups: Indices) -> Indices:
        """The items of the given groups, in that order."""
        chosen = Groups(self.sizes[groups])
        return np.arange(chosen.edges[-1]) + chosen.spread(self.edges[groups] - chosen.edges[:-1])


@dataclass(frozen=True, eq=False, repr=False)
class Tableaux:
    """Inputs, their candidate outputs, the marks that those get and how often each was observed.

    A row of `marks` is a candidate. With hidden structure it is one parse, and an output is
    several consecutive rows. A row's harmony is its offset less its weighted marks.
    Build tableaux with `from_arrays` or `from_choices`, or with `read_tableaux`.

    Parameters
    ----------
    marks, offsets
        A row a candidate and a column a constraint, and each row's fixed harmony.
    counts
        How often each output was observed.
    outputs_by_tableau, rows_by_output
        Which consecutive outputs form each tableau, and which rows each output.
    constraints, inputs, outputs, parses
        The names of the columns, tableaux, outputs and rows.
    aliases
        Further names: OTSoft's short ones, and those of constraints that `without` has removed.
    items, speakers
        The item that each tableau tests, and who answered it. By default an item is an input.
    """

    marks: Matrix
    counts: Floats
    outputs_by_tableau: Groups
    rows_by_output: Groups
    constraints: tuple[str, ...]
    inputs: Sequence[str]
    outputs: Sequence[str]
    parses: Sequence[str] | None = None
    offsets: Floats | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    items: Sequence[str] | None = None
    speakers: Sequence[str] | None = None

    @classmethod
    def from_arrays(
        cls,
        marks: Matrix,
        counts: ArrayLike,
        sizes: ArrayLike | None = None,
        *,
        rows_per_output: ArrayLike = 1,
        offsets: ArrayLike | None = None,
        constraints: Iterable[str] | None = None,
        inputs: Sequence[str] | None = None,
        outputs: Sequence[str] | None = None,
        parses: Sequence[str] | None = None,
        items: Sequence[str] | None = None,
        speakers: Sequence[str] | None = None,
    ) -> Tableaux:
        """Tableaux from a dense or scipy.sparse matrix of rows by constraints.

        `counts` has a number for each output. `sizes` is the number of outputs in every tableau,
        or in each; without it there is one tableau. `offsets` adds a fixed harmony to each row.

        >>> Tableaux.from_arrays([[1, 0], [0, 1]], [9, 1], constraints=["NoCoda", "Faith"])
        <Tableaux: 1 tableau, 2 outputs, 2 constraints>
        """
        marks = _checked_marks(marks)
        counts = np.array(counts, dtype=float)
        if counts.ndim != 1 or not np.all((counts >= 0) & (counts <= MAX_COUNT)):
            raise InputError(f"counts must be a list of numbers from 0 to {MAX_COUNT:g}.")
        rows, width = marks.shape
        by_output = _groups("rows_per_output", rows_per_output, rows)
        by_tableau = _groups("sizes", len(by_output) if sizes is None else sizes, len(by_output))
        names = tuple(_names(constraints, "C", width))
        if repeated := [name for name, times in Counter(names).items() if times > 1]:
            raise InputError(f"two constraints are called {repeated[0]!r}.")
        if offsets is not None:
            offsets = np.array(offsets, dtype=float)
            if offsets.ndim != 1 or not np.isfinite(offsets).all():
                raise InputError("offsets must be a list of finite numbers.")
        _check_lengths(len(by_tableau), inputs=inputs, items=items, speakers=speakers)
        _check_lengths(len(by_output), counts=counts, outputs=outputs)
        _check_lengths(rows, parses=parses, offsets=offsets)
        _check_lengths(width, constraints=names)
        return cls(
            marks,
            counts,
            by_tableau,
            by_output,
            names,
            _names(inputs, "input ", len(by_tableau)),
            _names(outputs, "output ", len(by_output)),
            None if parses is None else list(parses),
            offsets,
            items=None if items is None else list(items),
            speakers=None if speakers is None else list(speakers),
        )

    @classmethod
    def from_choices(
        cls,
        marks: Matrix,
        choices: Sequence[Sequence[int]] | NDArray,
        *,
        counts: ArrayLike = 1,
        offsets: ArrayLike | None = None,
        constraints: Iterable[str] | None = None,
        words: Sequence[str] | None = None,
    ) -> Tableaux:
        """A tableau for each forced choice, which lists rows of `marks` with the winner first.

        `offsets` and `words` have an entry for each row of `marks`, `counts` one for each choice.

        >>> Tableaux.from_choices([[0], [1], [2]], [(0, 1), (0, 2, 1)]).counts
        array([1., 0., 1., 0., 0.])
        """
        marks = _checked_marks(marks)
        sizes = [len(choice) for choice in choices]
        rows = np.array([row for choice in choices for row in choice], dtype=np.intp)
        if not len(rows) or rows.min() < 0 or rows.max() >= marks.shape[0]:
            raise InputError(f"choices must list rows from 0 to {marks.shape[0] - 1}.")
        _check_lengths(marks.shape[0], offsets=offsets, words=words)
        _check_lengths(len(choices), counts=counts if np.size(counts) > 1 else None)
        observed = np.zeros(len(rows))
        observed[_groups("choices", sizes, len(rows)).edges[:-1]] = counts
        return cls.from_arrays(
            marks[rows],
            observed,
            sizes,
            offsets=None if offsets is None else np.asarray(offsets)[rows],
            constraints=constraints,
            outputs=None if words is None else [words[row] for row in rows],
        )

    def __len__(self) -> int:
        return len(self.outputs_by_tableau)

    def __str__(self) -> str:
        sizes = [(len(self), "tableau"), (len(self.counts), "output")]
        if self.hidden:
            sizes.append((self.marks.shape[0], "parse"))
        sizes.append((len(self.constraints), "constraint"))
        return ", ".join(counted(number, noun) for number, noun in sizes)

    def __repr__(self) -> str:
        return f"<Tableaux: {self}>"

    @property
    def hidden(self) -> bool:
        """Whether any output has several parses."""
        return self.marks.shape[0] > len(self.counts)

    @property
    def has_whole_counts(self) -> bool:
        return not (self.counts % 1).any()

    @property
    def are_shares(self) -> bool:
        """Whether each tableau's frequencies add up to 1, as proportions or a lone winner do.

        Winners of an input that recurs are trials, and so are counts.
        """
        are_trials = self.has_whole_counts and len(set(self.inputs)) < len(self)
        return not are_trials and bool(np.allclose(self.totals[self.totals > 0], 1, atol=0.02))

    @cached_property
    def rows_by_tableau(self) -> Groups:
        return Groups(self.outputs_by_tableau.sum(self.rows_by_output.sizes))

    @cached_property
    def totals(self) -> Floats:
        """The number of observations in each tableau."""
        return self.outputs_by_tableau.sum(self.counts)

    @cached_property
    def observed(self) -> Floats:
        """Each output's share of its tableau's observations; NaN where there are none."""
        with np.errstate(invalid="ignore"):
            return self.counts / self.outputs_by_tableau.spread(self.totals)

    def with_counts(self, counts: ArrayLike) -> Tableaux:
        """The same candidates with other observations."""
        counts = np.asarray(counts, dtype=float)
        if counts.shape != self.counts.shape or not np.all((counts >= 0) & (counts <= MAX_COUNT)):
            raise InputError(f"counts must be {len(self.counts)} numbers from 0 to {MAX_COUNT:g}.")
        return dataclasses.replace(self, counts=counts)

    def without(self, *names: str) -> Tableaux:
        """The same data without some constraints, for a smaller grammar.

        Weights and priors that still name them may be used with it.
        """
        dropped = {self.column(name) for name in names}
        kept = [column for column in range(len(self.constraints)) if column not in dropped]
        if not kept:
            raise InputError("a grammar needs at least one constraint.")
        return dataclasses.replace(
            self,
            marks=self.marks[:, kept],
            constraints=tuple(self.constraints[column] for column in kept),
            aliases={**self.aliases, **{name: name for name in self.constraints}},
        )

    def column(self, name: str) -> int:
        """A constraint's column, by name or short name, in any letter case that is unambiguous."""
        column = self._columns.get(name, self._columns.get(name.casefold()))
        if column is None:
            hint = suggestion(name, self.constraints)
            raise InputError(f"no constraint is called {name!r}. {hint}")
        return column

    def is_left_out(self, name: str) -> bool:
        """Whether `without` has removed this constraint."""
        return self._columns.get(name, self._columns.get(name.casefold(), 0)) is None

    def per_constraint(self, values: PerConstraint, what: str, default: float | None) -> Floats:
        """One number a column. Constraints that a mapping leaves out get the default, if any."""
        vector = np.full(len(self.constraints), np.nan if default is None else default, float)
        try:
            if hasattr(values, "items"):  # A mapping, or a pandas Series.
                for name, value in values.items():
                    if not self.is_left_out(str(name)):
                        vector[self.column(str(name))] = value
            else:
                vector[:] = values
        except InputError as error:
            raise InputError(f"{what}: {error}") from None
        except (TypeError, ValueError):
            raise InputError(
                f"{what} must be one number, {len(vector)} numbers, or numbers by constraint name."
            ) from None
        if np.isnan(vector).any():
            name = self.constraints[np.isnan(vector).argmax()]
            raise InputError(f"{what}: there is no number for {name!r}.")
        return vector

    def finite(self, values: PerConstraint, what: str, default: float | None = None) -> Floats:
        """Like `per_constraint`, for numbers that may not be infinite."""
        vector = self.per_constraint(values, what, default)
        if not np.isfinite(vector).all():
            raise InputError(f"{what} must be finite.")
        return vector

    def describe(self, output: int) -> str:
        """An output with its input, as messages and legends name it."""
        return f"{self.inputs[self.outputs_by_tableau.owner[output]]} → {self.outputs[output]}"

    def find(self, input: str, output: str) -> int:
        """The number of an output, in the first tableau for that input that has it."""
        if (input, output) not in self._outputs:
            raise InputError(f"no tableau for {input!r} has the candidate {output!r}.")
        return self._outputs[input, output]

    @cached_property
    def _outputs(self) -> dict[tuple[str, str], int]:
        owners = self.outputs_by_tableau.owner
        return {
            (self.inputs[owners[output]], self.outputs[output]): output
            for output in reversed(range(len(owners)))
        }

    @cached_property
    def _columns(self) -> dict[str, int | None]:
        """The column of each spelling, or None if that constraint was removed."""
        columns = {name: column for column, name in enumerate(self.constraints)}
        exact = {alias: columns.get(name) for alias, name in self.aliases.items()} | columns
        folded = defaultdict(set)
        for name, column in exact.items():
            folded[name.casefold()].add(column)
        return {name: found.pop() for name, found in folded.items() if len(found) == 1} | exact


def check_whole(least: int, **values: int | None) -> None:
    """Refuse any value that is given and is not an integer of at least `least`."""
    for name, value in values.items():
        if value is not None and not (isinstance(value, Integral) and value >= least):
            raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def dense(matrix: Matrix) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _names(given: Iterable[object] | None, prefix: str, length: int) -> list[str]:
    """Those given, as text, or else numbers after a prefix."""
    if given is None:
        return [f"{prefix}{number}" for number in range(1, length + 1)]
    return list(map(str, given))


def _checked_marks(marks: Matrix) -> Matrix:
    if hasattr(marks, "tocsr"):
        from scipy.sparse import csr_array

        marks = csr_array(marks, dtype=float)
        values = marks.data
    else:
        try:
            marks = values = np.asarray(marks, dtype=float)
        except (TypeError, ValueError):
            raise InputError("marks must be a table of numbers, rows by constraints.") from None
    if marks.ndim != 2 or 0 in marks.shape:
        raise InputError("marks must be a table with at least one row and one constraint.")
    if not (values.min(initial=0) >= -MAX_MARKS and values.max(initial=0) <= MAX_MARKS):
        raise InputError(f"marks must be numbers no larger than {MAX_MARKS:g}.")
    return marks


def _check_lengths(length: int, **lists: Any) -> None:
    for name, values in lists.items():
        if values is not None and len(values) != length:
            raise InputError(f"{name} has {len(values)} entries, but {length} are needed.")


def _groups(name: str, sizes: ArrayLike, items: int) -> Groups:
    given = np.asarray(sizes)
    if given.dtype.kind not in "iu" or given.ndim > 1 or np.any(given < 1):
        raise InputError(f"{name} must be whole numbers of at least 1.")
    groups = Groups(
        given.astype(np.intp) if given.ndim else np.full(items // given, given, np.intp)
    )
    if groups.edges[-1] != items:
        raise InputError(f"{name} must add up to {items}, and does not.")
    return groups
