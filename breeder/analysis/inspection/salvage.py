"""A run's last grammar, from its table, for when its history cannot be read."""

import numpy as np

from breeder.evolution.genotypes import Genotypes, end_to_end
from breeder.evolution.history import History, Recorder
from breeder.runs import layout
from breeder.runs.results import Results, reading
from phonology.errors import InputError, located
from phonology.tables import read_table
from phonology.trees.parser import parse


def history_or_end(results: Results, run: int, trial: int | None) -> tuple[History, str]:
    """A run's history. Failing that, if no trial is asked for, its end alone, with a note."""
    try:
        return results.history(run), ""
    except InputError as damage:
        if trial is not None or results.kind == layout.LEXICON_KIND:
            raise
        try:
            return _end(
                results, run
            ), f"{damage} This is the last grammar, from {layout.POPULATION}."
        except InputError as further:
            raise InputError(f"{damage} {further}") from None


def _end(results: Results, run: int) -> History:
    with reading(results.file(run, layout.RESULT)):
        trial = int(results.result(run)["trials"])
    with reading(results.file(run, layout.POPULATION)) as path:
        table = read_table(path)
        rows = list(table.records("constraint", "weight"))
        if not rows:
            raise ValueError("it has no constraints")
        with located(path):
            genomes = [parse(row["constraint"], results.chart).genome for row in rows]
        amounts, quantum = np.array([table.number(row, "weight") for row in rows]), 1.0
    if results.settings.learner == "breeder":
        quantum = results.settings.zeta
        amounts = (amounts / quantum).round().astype(np.int64)
    trees, recorder = Genotypes(), Recorder(trial, 0)
    recorder.keep(trial, trees, trees.add(*end_to_end(genomes)), amounts)
    return History(recorder.arrays(quantum), results.chart)
