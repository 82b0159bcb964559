"""Figures of one run's dynamics, and of the solutions across runs."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from breeder.analysis.inspection.grammar import Inspection
from breeder.analysis.inspection.solutions import Solutions
from breeder.analysis.inspection.study import Folder, part_curves, phase_starts
from breeder.analysis.inspection.timeline import Timeline
from breeder.figures import GREY, PALETTE, literal, new_figure
from breeder.runs.curves import draw_trials
from phonology.errors import check_among

MOST_SOLUTIONS, MOST_LINES = 12, 16
_PALE, _SLATE = "#E3E3E3", "#55606E"
_GROUP_COLOURS = PALETTE[6:1:-1]  # from the far end, so as not to be taken for constraints
_DASHES = ["-", "--", ":"]
_LONGEST_LABEL = 44
_DIVERSITY = {
    "trees": "distinct trees",
    "macro_constraints": "macro-constraints",
    "effective": "effective number of\nmacro-constraints",
}


def _legend(axes: Axes, **options: Any) -> None:
    place: Any = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    axes.legend(**place, frameon=False, fontsize=9, alignment="left", **options)


class _Dynamics:
    """The panels of one run, on a shared axis of trials."""

    def __init__(self, timeline: Timeline, until: int | None) -> None:
        self.timeline, self.curve = timeline, timeline.study.bred_curve(timeline.run)
        self.is_refitted = timeline.study.refit(timeline.run) is not None
        self.bred = slice(-1 if self.is_refitted else None)  # of the snapshots
        last = int(timeline.trials[self.bred][-1])
        self.end = last if until is None else min(until, last)
        self.rises = list(map(timeline.rise, timeline.main))

    def trials(self, axes: Axes) -> None:
        """The paper's Figure 4."""
        if "probability" in self.curve:
            draw_trials(axes, self.curve)
            axes.set_ylabel("P(right) on the trial")
        else:
            axes.plot(self.curve["trial"], self.curve["accuracy"], color="black", label="accuracy")
            axes.set_ylabel("Accuracy")
        _legend(axes, markerscale=3)
        # Constraints often arrive together, so their numbers are stacked where they would collide.
        ends: list[float] = []
        arrived = [(trial, at) for at, trial in enumerate(self.rises) if 0 < trial <= self.end]
        for trial, at in sorted(arrived):
            level = next((n for n, end in enumerate(ends) if end <= trial), len(ends))
            ends[level : level + 1] = [trial + 0.03 * self.end]
            axes.axvline(trial, color=PALETTE[at], linewidth=1, zorder=-at)  # the heaviest on top
            axes.annotate(
                str(at + 1),
                (trial, 1),
                (0, 3 + 10 * level),
                xycoords=("data", "axes fraction"),
                textcoords="offset points",
                ha="center",
                fontsize=9,
            )

    def groups(self, axes: Axes) -> None:
        lines = list(part_curves(self.curve).items())[:MOST_LINES]
        whole = "present phase" if "phase" in self.curve else "all"
        axes.plot(self.curve["trial"], self.curve["accuracy"], color=_PALE, lw=5, label=whole)
        for at, (name, values) in enumerate(lines):
            colour, dash = _GROUP_COLOURS[at % len(_GROUP_COLOURS)], _DASHES[at % len(_DASHES)]
            # A label that starts with an underscore would be left out of the legend.
            label = "\u200b" + literal(name, _LONGEST_LABEL)
            axes.plot(self.curve["trial"], values, color=colour, linestyle=dash, label=label)
        axes.set_ylim(min([0, *(values.min() for _, values in lines)]) - 0.03, 1.03)
        axes.set_ylabel("Mean P(right)")
        _legend(axes, ncols=1 + (len(lines) > 7))

    def weights(self, axes: Axes) -> None:
        timeline = self.timeline
        layers, labels = timeline.weights(timeline.main), []
        for at, (number, trial) in enumerate(zip(timeline.main, self.rises, strict=True), 1):
            name = literal(str(timeline.as_named(number)[1].tree), _LONGEST_LABEL)
            since = f"  ({timeline.study.unit} {trial})" if trial else ""
            labels.append(f"{at}  {name}{since}")
        bands = list(zip(layers, labels, PALETTE, strict=False))
        totals = timeline.totals()
        rest = [
            (totals["markedness"] - layers.sum(axis=0), "others", GREY),
            (totals["faithfulness"], "faithfulness", _SLATE),
            (totals["inert"], "inert", _PALE),
        ]
        bands += [band for band in rest if band[0].max() > 1e-9]
        if bands:
            values, names, colours = zip(*bands, strict=True)
            # A lexicon has so few snapshots that steps would hide the last.
            step = "post" if timeline.study.has_trials else None
            trials, *layered = (each[self.bred] for each in (timeline.trials, *values))
            axes.stackplot(trials, *layered, labels=names, colors=colours, step=step, lw=0)
            _legend(axes)
        axes.set_ylabel("Weight")

    def diversity(self, axes: Axes) -> None:
        columns = {name: each[self.bred] for name, each in self.timeline.diversity().items()}
        for (name, label), dash in zip(_DIVERSITY.items(), _DASHES, strict=True):
            axes.step(columns["trial"], columns[name], f"k{dash}", where="post", lw=1, label=label)
        top = 1.3 * max(columns["trees"].max(), 10)
        axes.set(ylabel="Diversity", yscale="log", ylim=(0.9, top))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
        _legend(axes)


PANELS = ("trials", "groups", "weights", "diversity", "trees")


def plot(
    folder: Folder, run: int | None = None, panels: Sequence[str] = (), until: int | None = None
) -> Figure:
    """A run's dynamics up to some trial, a panel below another: by default, all of `PANELS`.

    Parameters
    ----------
    folder, run
        As in `inspect`.
    panels
        Any of "trials", "groups", "weights", "diversity" and "trees".
    until
        The last trial to show. By default the end.
    """
    for name in panels:
        check_among(name, PANELS, "panel")
    timeline = Timeline(folder, run)
    grammar, dynamics = Inspection(timeline, until), _Dynamics(timeline, until)
    usual = [name for name in PANELS if name != "groups" or part_curves(dynamics.curve)]
    chosen = [name for name in panels or usual if name != "trees"]
    has_trees = len(chosen) < len(panels or usual) and len(grammar) > 0
    if not chosen:
        return cast(Figure, grammar.drawing().plot().figure)
    panels_height, trees_height = 2.0 * len(chosen) + 0.7, 2.8 if has_trees else 0
    figure = Figure((9, panels_height + trees_height), layout="constrained")
    upper: Any = figure
    if has_trees:
        ratios = [panels_height, trees_height]
        upper, lower = np.ravel(cast(Any, figure.subfigures(2, height_ratios=ratios)))
        grammar.drawing().plot(lower.subplots())
    column = upper.subplots(len(chosen), sharex=True, squeeze=False)[:, 0]
    for name, axes in zip(chosen, column, strict=True):
        getattr(dynamics, name)(axes)
        axes.spines[["top", "right"]].set_visible(False)
        for start in phase_starts(dynamics.curve).values():
            if start:
                axes.axvline(start, color="black", linewidth=0.8, linestyle="--")
    column[-1].set(xlabel=timeline.study.unit.capitalize(), xlim=(0, max(dynamics.end, 1)))
    column[-1].xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    title = f"{timeline.study.name}, run {timeline.run}"
    if dynamics.is_refitted:
        title += ", as bred, before the last refit"
    upper.suptitle(literal(title), x=0.01, ha="left")
    return figure


def plot_solutions(solutions: Solutions) -> Figure:
    """A bar for each of the commonest solutions, split into runs that passed and did not.

    Parameters
    ----------
    solutions
        What `breeder.solutions` returned.
    """
    rows = solutions.to_list()
    bars = [(literal(r["solution"], _LONGEST_LABEL), r["passed"], len(r["runs"])) for r in rows]
    if rest := bars[MOST_SOLUTIONS:]:
        summed = sum(bar[1] for bar in rest), sum(bar[2] for bar in rest)
        bars[MOST_SOLUTIONS:] = [(f"{len(rest)} more", *summed)]
    names, passed, runs = zip(*bars, strict=True)
    figure, axes = new_figure(size=(8, 1.3 + 0.32 * len(bars)))
    places = range(len(bars))
    axes.barh(places, passed, color=PALETTE[0], label="passed")
    axes.barh(places, np.subtract(runs, passed), left=passed, color=GREY, label="did not pass")
    axes.set_yticks(places, names)
    axes.invert_yaxis()
    axes.set_xlabel("Runs")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _legend(axes)
    return figure
