"""Learning curves: single runs as in the paper's Figure 4, and all runs together."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from breeder.experiment.trial_sequence import Curve
from breeder.figures import GREY, PALETTE, new_figure
from breeder.runs.results import Results

MOST_CURVES = 50
MOST_POINTS = 2000


def draw_trials(axes: Axes, curve: Curve) -> None:
    """The chance of a right answer on each trial, with the errors in black."""
    for erred, colour, label in ((0, GREY, "right answer"), (1, "black", "error")):
        shown = curve["error"] == erred
        trials, chances = curve["trial"][shown], curve["probability"][shown]
        axes.plot(trials, chances, ".", color=colour, markersize=2.5, label=label)
    axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])


def plot_curves(results: Results, rows: list[dict[str, Any]]) -> Figure:
    """Two runs trial by trial, and below them the accuracy of the first fifty."""
    ranked = sorted(rows, key=lambda row: (row["trials_to_criterion"] or np.inf, -row["accuracy"]))
    passed = sum(bool(row["trials_to_criterion"]) for row in rows)
    middle = ranked[passed // 2] if passed else ranked[0]
    other = ranked[min(passed or 1, len(ranked) - 1)]
    examples = [middle] if other is middle else [middle, other]
    height = 2.3 * len(examples) + 2.6
    figure, panels = new_figure(len(examples) + 1, size=(7, height), sharex=True)
    # The labels are always the same, and finding room for them takes longer than drawing.
    figure.set_layout_engine(None)
    figure.subplots_adjust(0.085, 0.5 / height, 0.975, 1 - 0.3 / height, hspace=0.2)
    for axes, row in zip(panels, examples, strict=False):
        draw_trials(axes, results.curve(row["run"]))
        axes.set_ylabel("P(right) on the trial")
        title = f"Run {row['run']}: accuracy {row['accuracy']:.2f} at the end"
        axes.set_title(title, loc="left", y=1)
    panels[0].legend(loc="lower right", frameon=False, markerscale=3, ncols=2)
    shown, overview = rows[:MOST_CURVES], panels[-1]
    for success, colour, label in ((0, GREY, "did not pass"), (1, PALETTE[0], "passed")):
        curves = (results.curve(row["run"]) for row in shown if row["success"] == success)
        lines = [_thinned(curve) for curve in curves]
        overview.add_collection(LineCollection(lines, colors=colour, linewidths=0.8, label=label))
    overview.axhline(results.settings.criterion, color="black", linestyle=":", linewidth=0.8)
    overview.set(xlabel="Training trial", ylabel="Mean P(right)", ylim=(-0.03, 1.03))
    overview.set_yticks([0, 0.5, 1])
    title = "All runs" if shown == rows else f"The first {len(shown)} runs"
    overview.set_title(title, loc="left", y=1)
    overview.legend(loc="lower right", frameon=False, ncols=2)
    return figure


def _thinned(curve: Curve) -> Any:
    step = math.ceil(len(curve["trial"]) / MOST_POINTS)
    return np.column_stack([curve["trial"][::step], curve["accuracy"][::step]])
