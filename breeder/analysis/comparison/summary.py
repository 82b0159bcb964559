"""A comparison's table in a few lines of text, and the measures that are worth showing."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from breeder.wording import aligned

Levels = Mapping[str, Mapping[str, str]]  # by condition and factor


class Shown(NamedTuple):
    column: str
    title: str
    style: str


_MAIN = [
    Shown("success_rate", "Success rate", ".2f"),
    Shown("trials_to_criterion", "Trials to criterion", ".0f"),
    Shown("accuracy", "Last accuracy", ".2f"),
    Shown("abruptness", "Abruptness", ".2f"),
    Shown("generalisation", "Generalisation", ".2f"),
    Shown("rating_correlation", "Fit to ratings", ".2f"),
    Shown("grammar_size", "Grammar size", ".1f"),
]


def shown(table: pd.DataFrame) -> list[Shown]:
    """The main measures, without those that need test items if there are none, and the weights."""
    optional = ("generalisation", "rating_correlation")
    known = set(table.dropna(axis="columns", how="all"))
    weights = [name for name in table if name.startswith("weight:") and f"{name}_low" in table]
    return [
        *(each for each in _MAIN if each.column in known or each.column not in optional),
        *(Shown(name, name.replace("weight:", "Weight of ", 1), ".2f") for name in weights),
    ]


def summarise(title: str, levels: Levels, table: pd.DataFrame) -> str:
    columns = [
        [factor, *(each[factor] for each in levels.values())]
        for factor in next(iter(levels.values()))
    ]
    columns.append(["Runs", *map(str, table["runs"])])
    for column, name, style in shown(table):
        figures = table[[column, f"{column}_low", f"{column}_high"]].to_numpy()
        cells = (["-" if pd.isna(x) else format(x, style) for x in row] for row in figures)
        columns.append([name, *(_with_interval(*figure) for figure in cells)])
    lines = [title, "", aligned(zip(*columns, strict=True), "l" * len(columns)), ""]
    lines += [
        "95% intervals are in brackets. Trials to criterion is the median over all runs, or a",
        "dash if too few got there. Abruptness is the mean over those that did.",
    ]
    if outgrown := table["outgrown"].sum():
        lines.append(f"{outgrown} of the runs ended early, at the limit of their population.")
    return "\n".join(lines) + "\n"


def _with_interval(value: str, low: str, high: str) -> str:
    return value if value == "-" or low == high == "-" else f"{value} ({low}, {high})"
