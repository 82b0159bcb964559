"""One condition's runs as figures with intervals, and what each figure means."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from breeder.runs.results import Results
from breeder.runs.statistics import Estimate, margin, mean_of, median_wait, rate_of

MOST_POINTS = 250

# The values that a run's measure can take, which bound its interval. By default, 0 or more.
_ACCURACIES = ("success", "accuracy", "generalisation", "phase", "group", "test")
_RANGES = dict.fromkeys(_ACCURACIES, (0, 1)) | {
    "abruptness": (-1, 1),
    "rating_correlation": (-1, 1),
    "held_out": (-math.inf, math.inf),
    "cost": (-math.inf, math.inf),
}
# Every experiment's table has these columns, though they may be empty.
_ALWAYS = ["abruptness", "rise_trials", "generalisation", "grammar_size", "accuracy", "errors"]


Levels = Mapping[str, Mapping[str, str]]  # by condition and factor


class Measure(NamedTuple):
    """A column of comparison.csv, as the summary and the figure show it."""

    name: str
    title: str
    digits: int
    better: int  # 1 if more is better, -1 if less is, and 0 if neither
    meaning: str

    @property
    def of_a_run(self) -> str:
        """The column of `by_run` that it is the mean of."""
        return self.name.removesuffix("_rate")


_ON_TEST_ITEMS = [
    Measure(
        "generalisation",
        "Generalisation",
        3,
        1,
        "the probability of a right answer on the test items at the end.",
    ),
    Measure(
        "rating_correlation",
        "Fit to ratings",
        2,
        1,
        "the correlation of the test items' harmonies with their ratings.",
    ),
]
_MAIN = [
    Measure(
        "success_rate",
        "Success rate",
        2,
        1,
        "the share of runs whose accuracy ends above the criterion.",
    ),
    # Where half the runs never reach the criterion there is no median, but there is always a mean.
    Measure(
        "trials_spent",
        "Mean trials to criterion",
        0,
        -1,
        "the trials until accuracy was first above the criterion, where a run that never got "
        "there counts as all the trials of its last phase. A condition's own summary gives "
        "another figure: the median of the runs that passed.",
    ),
    Measure(
        "accuracy",
        "Last accuracy",
        3,
        1,
        "the probability of a right answer on the training stimuli at the end.",
    ),
    Measure(
        "abruptness",
        "Abruptness",
        2,
        0,
        "how far the learning curve sags on its way to the criterion, in the runs that got there: "
        "0 for a straight line, and nearly 1 for a late step.",
    ),
    Measure(
        "grammar_size",
        "Grammar size",
        1,
        0,
        "the fewest macro-constraints that hold 90% of the weight that affects a choice.",
    ),
]


_OF_A_SEARCH = [
    Measure(
        "cost",
        "Cost",
        1,
        -1,
        "what the search minimises: misfit plus the price of the grammar. Conditions that differ "
        "in the price or in the data have costs that cannot be compared.",
    ),
    Measure("seconds", "CPU seconds", 2, -1, "the processor time of a run, without compiling."),
    Measure("grammar_size", "Grammar size", 1, 0, "the number of constraints."),
]
_WEIGHT_MEANING = "the last weight of all trees that have that constraint's effect on the stimuli."


def shown(table: pd.DataFrame, held_out_meaning: str = "") -> list[Measure]:
    """Those on test items, if there are any, then the main measures and the weights."""
    known = list(table.dropna(axis="columns", how="all"))
    if held_out_meaning:
        held_out = Measure("held_out", "Held-out score", 4, 1, held_out_meaning)
        return [each for each in (held_out, *_OF_A_SEARCH) if each.name in known]
    groups, weights = [], []
    for name in (name for name in table if f"{name}_low" in table):
        kind, _, label = name.partition(":")
        if kind == "test":
            groups.append(Measure(name, f"Test: {label}", 3, 0, "accuracy on that group."))
        elif kind == "weight":
            weights.append(Measure(name, f"Weight of {label}", 2, 0, _WEIGHT_MEANING))
    return [*(each for each in _ON_TEST_ITEMS if each.name in known), *groups, *_MAIN, *weights]


def by_run(results: Results) -> pd.DataFrame:
    """A run folder's table. `trials_spent` counts the whole phase for a run that never passed."""
    if results.kind != "experiment":
        return results.table().astype(dict.fromkeys(["held_out", "cost", "seconds"], float))
    runs = results.table().rename(columns={"test": "generalisation"})
    runs = runs.reindex(columns=list(dict.fromkeys([*runs, *_ALWAYS])))
    runs = runs.astype(dict.fromkeys(["trials_to_criterion", "abruptness", "rise_trials"], float))
    allowed = results.experiment.stages[-1].trials
    return runs.assign(trials_spent=runs["trials_to_criterion"].fillna(allowed))


def by_condition(runs: pd.DataFrame, results: Results) -> dict[str, Any]:
    """A row of comparison.csv, from the runs as `by_run` gives them."""
    row: dict[str, Any] = {"folder": results.folder.name, "runs": len(runs)}
    estimates, averaged = {}, ["held_out", *(each.name for each in _OF_A_SEARCH)]
    if results.kind == "experiment":
        row |= {"reached": runs["trials_to_criterion"].count(), "outgrown": runs["outgrown"].sum()}
        estimates = {
            "success_rate": rate_of(int(runs["success"].sum()), len(runs)),
            "trials_to_criterion": median_wait(runs["trials_to_criterion"]),
            "trials_spent": mean_of(runs["trials_spent"], 1, results.experiment.stages[-1].trials),
        }
        averaged = _ALWAYS + [name for name in runs if ":" in name or name == "rating_correlation"]
    estimates |= {name: mean_of(runs[name], *_range(name)) for name in averaged}
    for name, (value, low, high) in estimates.items():
        row |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return row


def mean_gap(gaps: pd.Series, measure: str) -> Estimate:
    """The mean of paired differences in a column of `by_run`, with an interval that is possible."""
    least, most = _range(measure)
    return mean_of(gaps, least - most, most - least)


def _range(measure: str) -> tuple[float, float]:
    return _RANGES.get(measure.partition(":")[0], (0, math.inf))


def mean_curves(results: Results) -> pd.DataFrame:
    """Mean accuracy by trial, and on test items. A run that ended early keeps its last value."""
    if not results.has_runs:
        return pd.DataFrame(columns=["measure", "trial", "mean", "low", "high"])
    if results.kind == "experiment":
        first, last = 1, sum(stage.trials for stage in results.experiment.stages)
    else:
        spans = np.array([results.curve(run)["trial"][[0, -1]] for run in results.finished()])
        first, last = spans.max(axis=0)
    trials = np.unique(np.linspace(first, last, MOST_POINTS).round().astype(int))
    sampled, frames = defaultdict(list), []
    for curve in map(results.curve, results.finished()):
        latest = np.searchsorted(curve["trial"], trials, "right") - 1
        sampled["accuracy"].append(curve["accuracy"][latest])
        if "test" in curve:
            sampled["generalisation"].append(curve["test"][latest])
    for name, rows in sampled.items():
        mean = np.mean(rows, axis=0)
        variance = np.square(rows - mean).sum(axis=0) / max(len(rows) - 1, 1)
        reach = margin(variance, len(rows))
        band = {"low": (mean - reach).clip(0, 1), "high": (mean + reach).clip(0, 1)}
        frames.append(pd.DataFrame({"measure": name, "trial": trials, "mean": mean} | band))
    return pd.concat(frames)
