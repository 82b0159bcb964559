"""Figures of fits and of learning."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from breeder.figures import GREY, line_style, literal, new_figure
from breeder.maxent.formats.reading import Source, with_weights
from breeder.maxent.likelihood import harmonies, probabilities
from breeder.maxent.tableaux import Floats, Indices, PerConstraint, Tableaux
from breeder.maxent.trajectory import Trajectory
from phonology.errors import InputError

_MAX_CURVES = 14


def plot_fit(tableaux: Source, weights: PerConstraint, temperature: float = 1.0) -> Figure:
    """Predicted against observed shares. Area shows the number of observations in the tableau.

    Single trials, whose shares are all 0 or 1, are pooled where their tableaux have the same marks.

    Parameters
    ----------
    tableaux, weights, temperature
        As in `probabilities`.
    """
    tableaux, weights = with_weights(tableaux, weights)
    if not tableaux.counts.any():
        raise InputError("there are no observations to plot the predictions against.")
    totals = tableaux.outputs_by_tableau.spread(tableaux.totals)
    seen = totals > 0
    chances = probabilities(tableaux, weights, temperature)[seen]
    _, first, pools = np.unique(_kinds(tableaux)[seen], return_index=True, return_inverse=True)
    sizes = np.bincount(pools, totals[seen])
    observed = np.bincount(pools, tableaux.counts[seen]) / sizes

    figure, axes = new_figure(size=(4.5, 4.5))
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, zorder=0)
    areas = 6 + 90 * sizes / sizes.max()
    many = len(sizes) > 5000
    axes.scatter(observed, chances[first], areas, alpha=0.6, linewidths=0, rasterized=many)
    axes.set(xlabel="Observed share", ylabel="Predicted probability", aspect="equal")
    return figure


def plot_trajectories(trajectories: Mapping[str, Trajectory] | Trajectory) -> Figure:
    """Weights and probabilities of observed outputs over time, a row for each learner by name.

    Below several learners, one more row draws them all together.

    Parameters
    ----------
    trajectories
        What `Learner.learn` returned, alone or by name.
    """
    named = {"": trajectories} if isinstance(trajectories, Trajectory) else trajectories
    rows = len(named) + (len(named) > 1)
    figure, axes = new_figure(rows, 2, size=(11, 0.3 + 3.2 * rows), squeeze=False)
    for (name, trajectory), (left, right) in zip(named.items(), axes, strict=False):
        tableaux, steps, weights = trajectory.tableaux, trajectory.steps, trajectory.mean_weights
        kept = _largest(np.abs(weights).max(axis=0))
        _curves(left, steps, weights[:, kept], [tableaux.constraints[column] for column in kept])
        left.set(ylabel="Weight")
        kept = _largest(tableaux.counts[trajectory.traced])
        names = [tableaux.describe(output) for output in trajectory.traced[kept]]
        _curves(right, steps, trajectory.probabilities[:, kept], names)
        right.set(ylabel="Probability", ylim=(-0.02, 1.02))
        runs = len(trajectory.weights)
        title = [literal(name), f"mean of {runs} runs" if runs > 1 else ""]
        left.set_title(", ".join(filter(None, title)), loc="left")
    if len(named) > 1:
        left, right = axes[-1]
        for index, (name, trajectory) in enumerate(named.items()):
            _curve(left, index, trajectory.steps, trajectory.log_likelihood.mean(axis=0), name)
            _curve(right, index, trajectory.steps, trajectory.accuracy.mean(axis=0), name)
        left.set(xlabel="Step", ylabel="Log-likelihood")
        left.set_title("All learners", loc="left")
        right.set(xlabel="Step", ylabel="Mean probability of the data", ylim=(-0.02, 1.02))
        _legend(right)
    return figure


def _kinds(tableaux: Tableaux) -> Indices:
    """A number for each output, shared by its counterparts in single trials of the same kind."""
    by_tableau = tableaux.outputs_by_tableau
    # Tableaux differ in their marks if they differ in their harmonies under random weights.
    harmony = harmonies(tableaux, np.random.default_rng(0).random(len(tableaux.constraints)))
    firsts: dict[bytes, int] = {}
    starts = by_tableau.edges[:-1].copy()
    for trial in np.flatnonzero(tableaux.totals == 1).tolist():
        if tableaux.counts[by_tableau.span(trial)].max() == 1:
            kind = harmony[tableaux.rows_by_tableau.span(trial)].round(9).tobytes()
            starts[trial] = firsts.setdefault(kind, starts[trial])
    return np.arange(len(tableaux.counts)) + by_tableau.spread(starts - by_tableau.edges[:-1])


def _largest(sizes: Floats) -> list[int]:
    return sorted(np.argsort(-sizes, kind="stable")[:_MAX_CURVES].tolist())


def _curves(axes: Any, steps: Any, curves: Floats, names: Sequence[str]) -> None:
    for index, name in enumerate(names):
        _curve(axes, index, steps, curves[:, index], name)
    axes.set(xlabel="Step")
    _legend(axes)


def _curve(axes: Any, index: int, steps: Any, values: Floats, name: str) -> None:
    # A legend would leave out a name that starts with an underscore.
    axes.plot(steps, values, label=" " + literal(name), **line_style(index))


def _legend(axes: Any) -> None:
    if axes.lines:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
