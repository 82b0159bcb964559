"""Genomes as format 1 saved them, when there were three levels and a list of faithfulness."""

import numpy as np

from phonology.features.chart import Chart
from phonology.trees import genome as g
from phonology.trees.parser import parse

_KINDS = np.array([g.WORD, g.SYLLABLE, g.ROOT, g.WORD])
_FAITHFULNESS = 3  # one row, whose PRESENT was its place in the list below


def from_format_1(old: g.Genome, chart: Chart) -> g.Genome:
    """The same trees, end to end and in the same order, as today's rows."""
    names = ["Max", "Dep", *(f"Ident({name})" for name in chart.geometry.names)]
    rows = old.astype(np.int64)
    places = np.flatnonzero(rows[:, g.KIND] == _FAITHFULNESS)
    is_known = (rows >= 0).all() and (rows[:, g.KIND] <= _FAITHFULNESS).all()
    if not is_known or (rows[places, g.PRESENT] >= len(names)).any():
        raise ValueError("its trees are ill-formed")
    rows[:, g.KIND] = _KINDS[rows[:, g.KIND]]
    pieces, start = [], 0
    for at in places.tolist():
        genome = parse(names[rows[at, g.PRESENT]], chart).genome
        pieces += [rows[start:at], g.with_frozen_flags(genome, rows[at, g.FLAGS] & g.FROZEN)]
        start = at + 1
    return np.concatenate([*pieces, rows[start:]])
