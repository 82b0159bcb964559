"""A run's grammars over time, and the file that holds them. docs/formats.md describes it."""

import io
import zipfile
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breeder.evolution.genotypes import Genotypes, Members, starts_in
from phonology.features.chart import Chart
from phonology.grammar import Grammar
from phonology.matching.corpus import Corpus
from phonology.matching.matcher import fill_marks
from phonology.trees import genome as g
from phonology.trees.migration import from_format_1
from phonology.trees.packed_trees import PackedTrees, is_well_formed
from phonology.trees.tree import Tree

Arrays = Mapping[str, NDArray[Any]]

FORMAT = 2  # of the rows. Files of format 1 do not state theirs.
# A search saves a row for each ancestor: tree, mother, father, unmutated tree, mutations, trial.
BIRTHS = "births"
_COLUMN_NAMES = ["kind", "flags", "span", "present", "plus", "letter0", "letter1", "letter2"]


class History:
    """Snapshots of a grammar. Each lists trees by number, with how much there is of each.

    An amount is a count of copies, or a weight; times `quantum` it is a weight either way.
    """

    def __init__(self, arrays: Arrays, chart: Chart) -> None:
        if "format" not in arrays:
            rows = from_format_1(np.stack([arrays[name] for name in _COLUMN_NAMES], axis=1), chart)
            arrays = {**arrays, **_columns(rows)}
        self.arrays, self.chart = arrays, chart
        self.trials = arrays["trial"].astype(np.int64)
        self.quantum = float(arrays["quantum"])
        # Kept narrow, since most readers want few of the trees.
        self._rows = np.stack([arrays[name] for name in _COLUMN_NAMES]).T
        self.bounds = np.r_[0, np.cumsum(arrays["entries"], dtype=np.int64)]
        self.numbers, self.amounts = arrays["tree"].astype(np.int64), arrays["amount"]

    @cached_property
    def rows(self) -> g.Genome:
        """All the trees, end to end."""
        return self._rows.astype(np.int64, "C")

    @cached_property
    def starts(self) -> Members:
        """The row where each tree starts."""
        return starts_in(self._rows)

    @property
    def trees(self) -> PackedTrees:
        return PackedTrees(self.rows, self.starts)

    def marks(self, numbers: Members, corpus: Corpus) -> NDArray[np.int8]:
        """A row for each of some trees, with its marks on every word."""
        table = np.empty((len(numbers), len(corpus.block)), np.int8)
        fill_marks(self.trees.copied(numbers).rows, corpus, table)
        return table

    def genome(self, number: int) -> g.Genome:
        """A tree's genome, without what was frozen about it."""
        start = self.starts[number]
        genome = self._rows[start : start + self._rows.item(start, g.SPAN)].astype(np.int64, "C")
        genome[0, g.FLAGS] &= ~g.FROZEN
        return genome

    def tree(self, number: int) -> Tree:
        return Tree.from_genome(self.genome(number), self.chart)

    def snapshot_at(self, trial: int | None = None) -> int:
        """The latest snapshot that was taken by the end of a trial, or else the last."""
        if trial is None:
            return len(self.trials) - 1
        return max(0, int(np.searchsorted(self.trials, trial, "right")) - 1)

    def entries(self, snapshot: int) -> tuple[Members, NDArray[Any]]:
        """The numbers and the amounts of a snapshot's trees."""
        span = slice(*self.bounds[snapshot : snapshot + 2])
        amounts = self.amounts[span]
        return self.numbers[span], amounts.astype(np.result_type(amounts, np.int64))

    def grammar(self, trial: int | None = None) -> Grammar:
        """The raw trees and their weights."""
        numbers, amounts = self.entries(self.snapshot_at(trial))
        return Grammar([self.tree(number) for number in numbers], amounts * self.quantum)

    def to_bytes(self) -> bytes:
        """The content of history.npz."""
        return npz_bytes(self.arrays)

    def checked(self) -> "History":
        """This history, if the kernels can be trusted with its trees. A file may be damaged."""
        starts = self.starts
        whole = (
            is_well_formed(self.rows, self.chart)
            and len(self.trials) == len(self.bounds) - 1 > 0
            and self.bounds[-1] == len(self.numbers) == len(self.amounts)
            and ((self.numbers >= 0) & (self.numbers < len(starts))).all()
        )
        if not whole:
            raise ValueError("its trees are ill-formed")
        return self


def npz_bytes(arrays: Arrays) -> bytes:
    """Like `numpy.savez_compressed`, whose level of compression would take a fifth of a run."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            # A population's numbers are nearly noise: they take half the time, and hardly shrink.
            is_noise = name == "tree" and arrays["amount"].dtype.kind != "f"
            archive.compression = zipfile.ZIP_STORED if is_noise else zipfile.ZIP_DEFLATED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return file.getvalue()


class Recorder:
    """Keeps every generation that it is offered while it is within its budget of entries.

    The budget is released as the trials pass, so a long run's snapshots are spread over all of it.
    """

    def __init__(self, trials: int, budget: int) -> None:
        self.length, self.budget, self.spent = trials, budget, 0
        # Growing would copy every tree, and memory that is not touched costs nothing.
        room = min(budget, 500_000)
        self.genotypes = Genotypes(1024 + room // 8, 4096 + 2 * room)
        self.trials: list[int] = []
        self.numbers: list[Members] = []
        self.amounts: list[NDArray[Any]] = []

    def offer(self, trial: int, source: Genotypes, numbers: Members, amounts: NDArray[Any]) -> None:
        """Perhaps keep a grammar, whose trees are given by their numbers in `source`."""
        if not self.trials or self.spent < self.budget * (0.2 + 0.8 * trial / self.length):
            self.keep(trial, source, numbers, amounts)

    def keep(self, trial: int, source: Genotypes, numbers: Members, amounts: NDArray[Any]) -> None:
        """Keep a grammar whatever the budget, unless that trial's is kept already."""
        if self.trials[-1:] == [trial]:
            return
        rows = self.genotypes.row_count
        self.trials.append(trial)
        self.numbers.append(self.genotypes.adopt(source, numbers))
        self.amounts.append(amounts)
        self.spent += len(numbers) + self.genotypes.row_count - rows

    def arrays(self, quantum: float) -> dict[str, NDArray[Any]]:
        columns = {
            "trial": np.array(self.trials),
            "entries": np.array([len(numbers) for numbers in self.numbers]),
            "tree": np.concatenate(self.numbers),
            "amount": np.concatenate(self.amounts),
        }
        narrow = {name: _narrow(column) for name, column in columns.items()}
        return {"quantum": np.array(quantum)} | narrow | _columns(self.genotypes.rows)

    def restore(self, history: History) -> None:
        """Carry on from a checkpoint."""
        self.genotypes.clear()
        self.genotypes.add(history.rows, history.starts)
        self.trials = history.trials.tolist()
        entries = [history.entries(snapshot) for snapshot in range(len(self.trials))]
        self.numbers, self.amounts = (list(column) for column in zip(*entries, strict=True))
        self.spent = len(history.numbers) + len(history.rows)


def _columns(rows: g.Genome) -> dict[str, NDArray[Any]]:
    columns = zip(_COLUMN_NAMES, map(_narrow, _narrow(rows).T.copy()), strict=True)
    return {"format": np.array(FORMAT), **dict(columns)}


def _narrow(column: NDArray[Any]) -> NDArray[Any]:
    if column.dtype.kind == "f":
        return column
    return column.astype(np.min_scalar_type(column.max(initial=0)))
