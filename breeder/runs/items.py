"""Results for each test item, in a run and over all the runs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from breeder.experiment.measures import ITEM_COLUMNS
from breeder.experiment.stimuli import Stimulus
from breeder.runs.layout import DIGITS
from breeder.runs.results import reading
from phonology.tables import read_table, table_bytes


def item_table(rows: Iterable[Sequence[Any]]) -> bytes:
    """The content of an items.csv. A value that an item lacks is None or NaN."""
    cells = (
        [*row[:-2], *(None if x is None or np.isnan(x) else round(x, DIGITS) + 0 for x in row[-2:])]
        for row in rows
    )
    return table_bytes(ITEM_COLUMNS, cells)


def mean_item_table(items: Sequence[Stimulus], paths: Iterable[Path]) -> bytes:
    """The mean of some runs' items.csv, which are read one at a time."""
    totals, count = np.zeros((len(items), 2)), 0
    for path in paths:
        with reading(path):
            rows = read_table(path).records(*ITEM_COLUMNS)
            totals += [[float(row[name] or "nan") for name in ITEM_COLUMNS[-2:]] for row in rows]
        count += 1
    means = zip(items, (totals / count).tolist(), strict=True)
    return item_table((s.word, s.label, s.group, s.set, s.rating, *own) for s, own in means)
