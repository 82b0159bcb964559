"""A comparison in one figure, where colour is the last factor."""

import math
import textwrap
from collections import defaultdict
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from breeder.analysis.comparison.measures import Levels, Measure
from breeder.figures import PALETTE, literal

CURVES_ACROSS = 4
MOST_CURVE_PANELS = 24
LONGEST_LABEL = 60


def plot_comparison(
    name: str,
    levels: Levels,
    measures: list[Measure],
    table: pd.DataFrame,
    curves: pd.DataFrame,
    unit: str,
) -> Figure:
    """A row a condition and a panel a measure, above the mean learning curves."""
    *others, last = next(iter(levels.values()))
    hues = list(dict.fromkeys(each[last] for each in levels.values()))
    shades = mpl.colormaps["viridis"](np.linspace(0, 0.9, len(hues)))
    palette = dict(zip(hues, PALETTE if len(hues) < len(PALETTE) else shades, strict=False))
    colours = {condition: palette[each[last]] for condition, each in levels.items()}
    facets = defaultdict(list)
    for condition, each in levels.items():
        facets[", ".join(f"{factor}={each[factor]}" for factor in others)].append(condition)
    titles = list(facets)[:MOST_CURVE_PANELS]
    across = min(len(titles), CURVES_ACROSS)
    down = math.ceil(len(titles) / across)
    heights = [1.2 + 0.21 * len(levels), 0.9 + 2.4 * down if len(curves) else 0.01]
    figure = Figure(figsize=(3 + 1.9 * len(measures), sum(heights)), layout="constrained")
    above, below = figure.subfigures(2, squeeze=False, height_ratios=heights).ravel()

    panels = above.subplots(1, len(measures), sharey=True, squeeze=False).ravel()
    for axes, measure in zip(panels, measures, strict=True):
        _draw_measure(axes, measure, table, list(colours.values()))
    labels = [literal(", ".join(each.values()), LONGEST_LABEL) for each in levels.values()]
    panels[0].set_yticks(range(len(labels)), labels)
    panels[0].set_ylim(len(labels) - 0.5, -0.5)
    above.suptitle(literal(f"{name}, by {', '.join([*others, last])} (95% intervals)"))
    if curves.empty:
        return figure

    panels = below.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    by_condition = dict(list(curves.groupby("condition")))
    for axes, title in zip(panels, titles, strict=False):
        for condition in facets[title]:
            _draw_curves(axes, by_condition[condition], colours[condition])
        axes.set_title(textwrap.fill(literal(title), 120 // across, max_lines=3), fontsize=9)
    for axes in panels[len(titles) :]:
        axes.set_visible(False)
    for axes in panels[len(titles) - across : len(titles)]:
        axes.tick_params(labelbottom=True)
    keys = [
        Line2D([], [], color=c, label=literal(hue, LONGEST_LABEL)) for hue, c in palette.items()
    ]
    if (curves["measure"] == "generalisation").any():
        keys.append(Line2D([], [], color="black", linestyle="--", label="on test items"))
    every = math.ceil(len(keys) / (10 * down))
    below.legend(handles=keys[::every], title=literal(last), loc="outside right", frameon=False)
    below.supxlabel(unit, fontsize=10)
    below.supylabel("Mean P(right)", fontsize=10)
    if len(titles) < len(facets):
        below.suptitle(f"The first {len(titles)} of {len(facets)} sets of curves")
    return figure


def _draw_measure(axes: Axes, measure: Measure, table: pd.DataFrame, colours: list[Any]) -> None:
    name, places = measure.name, range(len(table))
    axes.hlines(places, table[f"{name}_low"], table[f"{name}_high"], colours)
    axes.scatter(table[name], places, 18, colours, zorder=3)
    axes.set_title(textwrap.fill(literal(measure.title, LONGEST_LABEL), 20), fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.93")
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    if name in ("success_rate", "accuracy", "generalisation"):
        axes.set_xlim(-0.04, 1.04)
    elif table[name].isna().all():
        axes.set_xticks([])
        axes.text(0.5, 0.5, "no run passed", ha="center", transform=axes.transAxes)
    elif name not in ("held_out", "cost"):  # whose differences are small beside them
        axes.update_datalim([(0, 0)])


def _draw_curves(axes: Axes, curves: pd.DataFrame, colour: Any) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    for measure, curve in curves.groupby("measure"):
        axes.plot(curve["trial"], curve["mean"], "-" if measure == "accuracy" else "--", c=colour)
        if measure == "accuracy":
            axes.fill_between(curve["trial"], curve["low"], curve["high"], fc=colour, alpha=0.15)
