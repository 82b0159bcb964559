"""Fits and tableaux in words and aligned text."""

from __future__ import annotations

import itertools
import math
import textwrap
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from breeder.maxent.harmonic_bounding import Bounded, bounded_outputs
from breeder.maxent.likelihood import checked_weights, harmonies, probabilities, softmax
from breeder.maxent.tableaux import Columns, PerConstraint, Tableaux, dense
from breeder.wording import aligned, cell_text, counted, listed, text_table
from phonology.errors import InputError, suggestion

if TYPE_CHECKING:
    from breeder.maxent.fitting import Fit
    from breeder.maxent.trajectory import Trajectory

MAX_SHOWN_ROWS = 30
MAX_NAMED_BOUNDED = 10
LEAST_MISFIT, MISFIT_LEVEL = 0.1, 0.01  # in probability, and the chance of a false alarm


class Grid(NamedTuple):
    """One tableau as text: two rows of headings, then candidates. `sides` is as for `aligned`."""

    rows: list[list[str]]
    sides: str
    omitted: int


def summary(fit: Fit) -> str:
    """What `breeder fit` prints."""
    criteria = {"AIC": fit.aic, "AICc": fit.aicc, "BIC": fit.bic}
    scores = ", ".join(f"{name} {x:.2f}" for name, x in criteria.items() if not math.isnan(x))
    lines = [
        f"{fit.tableaux}, {counted(fit.observations, 'observation')}",
        "",
        text_table(fit.columns()),
        "",
        f"Log-likelihood {fit.log_likelihood:z.4f}; {scores}",
    ]
    if fit.converged:
        lines.append(f"Converged: the largest slope left is {fit.descent.slope:.1g}.")
    if fit.starts > 1:
        lines.append(
            f"The best optimum found was reached from {fit.reached} of {fit.starts} starts."
        )
    return "\n".join(
        [*lines, *(textwrap.fill(note, 100, subsequent_indent="  ") for note in notes(fit))]
    )


def notes(fit: Fit) -> list[str]:
    """Plain statements of whatever keeps a fit from being read at face value."""
    found, diagnosis = [], fit.diagnosis
    if not fit.converged:
        found.append(
            f"Not converged: a slope of {fit.descent.slope:.2g} is left, so these weights are not "
            "the optimum. A prior, or marks of more even size, should help."
        )
    if not fit.tableaux.has_whole_counts:
        found.append(
            "The frequencies are not whole numbers, but are taken as counts. If they are "
            "proportions, standard errors, AIC and BIC mean nothing, and a prior pulls harder "
            "than it would on the counts."
        )
    if diagnosis.unbounded:
        found.append(
            f"No finite optimum for {listed(diagnosis.unbounded)}: the fit keeps improving as the "
            "weights grow, because some unobserved candidates can be ruled out entirely. Growth "
            f"stopped at the tolerance of {fit.tolerance:g}, so the sizes mean little. A prior "
            "(--sigma2) gives finite weights."
        )
    found += [
        f"Cannot be told apart: {listed(group)}. In these tableaux, weight can move among them "
        "without changing any probability."
        for group in diagnosis.confounded
    ]
    if diagnosis.inert:
        found.append(
            f"No effect: {listed(diagnosis.inert)}. In each tableau with data, every candidate "
            "gets the same marks, so the data say nothing about the weight."
        )
    if (lone := fit.tableaux.outputs_by_tableau.sizes == 1).any():
        found.append(
            f"Only one candidate, and so nothing to learn, in {counted(lone.sum(), 'tableau')}. "
            f"The first is for {fit.tableaux.inputs[lone.argmax()]!r}; is that input misspelt?"
        )
    if worst := misfit(fit):
        found.append(
            f"Fits badly: {worst}. If the candidates are words, `breeder suggest` looks for "
            "constraints that are missing."
        )
    if fit.objective.floor == 0:
        search = bounded_outputs(fit.tableaux, fit.weights)
        bounded = list(itertools.islice(search, MAX_NAMED_BOUNDED + 1))
        if bounded:
            named = [_bounding(fit.tableaux, each) for each in bounded[:MAX_NAMED_BOUNDED]]
            named += ["and more"] * (len(bounded) > MAX_NAMED_BOUNDED)
            found.append(
                "Observed but harmonically bounded, so that no weights can make it the one best "
                f"candidate: {'; '.join(named)}."
            )
    return found


def misfit(fit: Fit) -> str:
    """The worst output, in words, if any is predicted far from its share and not by chance.

    An output that is seen n·q times in n, with probability p, is that far out with a chance
    below exp(-n · KL(q ‖ p)). Winners and proportions are taken at their word.
    """
    tableaux, predicted = fit.tableaux, fit.probabilities.clip(1e-12, 1 - 1e-12)
    observed = np.where(np.isnan(tableaux.observed), predicted, tableaux.observed)
    sides = (observed, predicted), (1 - observed, 1 - predicted)
    divergence = sum(q * np.log(np.maximum(q, 1e-300) / p) for q, p in sides)
    surprise = tableaux.outputs_by_tableau.spread(tableaux.totals) * divergence
    is_sure = surprise > np.log(len(observed) / MISFIT_LEVEL)
    is_bad = (np.abs(observed - predicted) > LEAST_MISFIT) & (is_sure | tableaux.are_shares)
    if not is_bad.any():
        return ""
    bad = np.flatnonzero(is_bad)
    at = max(bad, key=lambda at: (round(surprise[at], 6), observed[at]))
    others = len(np.unique(tableaux.outputs_by_tableau.owner[bad])) - 1
    return (
        f"{tableaux.describe(at)} is observed at {observed[at]:.2f} and predicted at "
        f"{predicted[at]:.2f}" + f", with misses in {others:,} more of the tableaux" * bool(others)
    )


def trajectory_summary(name: str, trajectory: Trajectory, optimum: Fit | None = None) -> str:
    """Where a learner ended, beside the optimum if that is given."""
    tableaux, traced, runs = trajectory.tableaux, trajectory.traced, len(trajectory.weights)
    weights: Columns = {"constraint": tableaux.constraints, "weight": trajectory.final}
    passed = trajectory.probabilities > 0.5
    outputs: Columns = {
        "output": [tableaux.describe(output) for output in traced],
        "above 0.5 at step": [trajectory.steps[c.argmax()] if c.any() else None for c in passed.T],
        "probability": trajectory.probabilities[-1],
    }
    if optimum is not None:
        weights["at the optimum"] = optimum.weights
        outputs["at the optimum"] = optimum.probabilities[traced]
    title = f"{name}: after {counted(trajectory.steps[-1], 'step')}"
    title += f", mean of {runs} runs" * (runs > 1)
    return "\n\n".join([title, text_table(weights), text_table(outputs)])


def text_tableaux(
    tableaux: Tableaux,
    weights: PerConstraint,
    *,
    temperature: float = 1.0,
    inputs: Collection[str] = (),
) -> str:
    """Tableaux for the terminal: all of them, or those of some inputs.

    >>> bait = Tableaux.from_arrays(
    ...     [[1, 0], [0, 1]], [9, 1], constraints=["NoCoda", "Faith"],
    ...     inputs=["/bait/"], outputs=["bait", "bai"],
    ... )
    >>> print(text_tableaux(bait, [6, 4]))
    /bait/  NoCoda  Faith      H  predicted  observed
              6.00   4.00
    bait         1         -6.00      0.119     0.900
    bai                 1  -4.00      0.881     0.100
    """
    return "\n\n".join(
        aligned(grid.rows, grid.sides)
        + (f"\n(and {grid.omitted:,} less likely)" if grid.omitted else "")
        for grid in grids(tableaux, weights, temperature, inputs)
    )


def grids(
    tableaux: Tableaux, weights: PerConstraint, temperature: float, inputs: Collection[str]
) -> Iterator[Grid]:
    """The cells of each tableau. A long one keeps its most probable or most observed rows."""
    for name in inputs:
        if name not in tableaux.inputs:
            hint = suggestion(name, tableaux.inputs[:100])
            raise InputError(f"no tableau has the input {name!r}. {hint}")
    vector = checked_weights(tableaux, weights)
    harmony, owners = harmonies(tableaux, vector), tableaux.rows_by_output.owner
    predicted = probabilities(tableaux, vector, temperature)[owners]
    within_output = softmax(harmony / temperature, tableaux.rows_by_output)[1]
    importance = np.fmax(predicted, tableaux.observed[owners]) * within_output
    labels = 1 if tableaux.parses is None else 2
    totals = ["H", *["P(parse)"] * tableaux.hidden, "predicted", "observed"]
    weight_row = [""] * labels + [f"{weight:z.2f}" for weight in vector] + [""] * len(totals)
    sides = ("l" * labels).ljust(len(weight_row), "r")
    for tableau, name in enumerate(tableaux.inputs):
        if inputs and name not in inputs:
            continue
        span = tableaux.rows_by_tableau.span(tableau)
        shown = span.start + np.sort(np.argsort(-importance[span], kind="stable")[:MAX_SHOWN_ROWS])
        rows, previous = [[*[name, ""][:labels], *tableaux.constraints, *totals], weight_row], -1
        for row, marks in zip(shown, dense(tableaux.marks[shown]), strict=True):
            output = owners[row]
            first, previous = output != previous, output
            shares = predicted[row], tableaux.observed[output]
            rows.append(
                [tableaux.outputs[output] * int(first)]
                + ([] if tableaux.parses is None else [tableaux.parses[row]])
                + [f"{mark:g}" if mark else "" for mark in marks]
                + [f"{harmony[row]:z.2f}"]
                + [f"{predicted[row] * within_output[row]:.3f}"] * tableaux.hidden
                + [cell_text(share, ".3f") if first else "" for share in shares]
            )
        yield Grid(rows, sides, span.stop - span.start - len(shown))


def frame_columns(frame: Any) -> Columns:
    """A data frame's columns, after its index if that has a name."""
    flat = frame.reset_index(drop=frame.index.name is None)
    return {name: flat[name].tolist() for name in flat}


def _bounding(tableaux: Tableaux, bounded: Bounded) -> str:
    rivals = listed(tableaux.outputs[rival] for rival in bounded.rivals)
    together = " together" if len(bounded.rivals) > 1 else ""
    return f"{tableaux.describe(bounded.output)} (by {rivals}{together})"
