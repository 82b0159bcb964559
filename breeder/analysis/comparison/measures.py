"""One condition's runs as figures with intervals, and what each figure means."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from breeder.runs.results import Results
from breeder.runs.statistics import Estimate, margin, mean_of, median_wait, rate_of

MOST_POINTS = 250

_ACCURACIES = ("success", "accuracy", "generalisation", "phase", "group", "test")
_RANGES = dict.fromkeys(_ACCURACIES, (0, 1)) | {
    "abruptness": (-1, 1),
    "rating_correlation": (-1, 1),
    "held_out": (-math.inf, math.inf),
    "cost": (-math.inf, math.inf),
}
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
    Measure("held_out", "Held-out score", 4, 1, ""),  # whose meaning is the task's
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


def shown(table: pd.DataFrame, held_out_meaning: str = "") -> list[Measure]:
    """Those on test items, if there are any, then the main measures and the weights."""
    known = set(table.dropna(axis="columns", how="all"))
    if held_out_meaning:
        found = (each for each in _OF_A_SEARCH if each.name in known)
        return [each._replace(meaning=each.meaning or held_out_meaning) for each in found]
    groups, weights = (
        [name for name in table if name.startswith(prefix) and f"{name}_low" in table]
        for prefix in ("test:", "weight:")
    )
    meaning = "the last weight of all trees that have that constraint's effect on the stimuli."
    return [
        *(each for each in _ON_TEST_ITEMS if each.name in known),
        *(
            Measure(name, name.replace("test:", "Test: ", 1), 3, 0, "accuracy on that group.")
            for name in groups
        ),
        *_MAIN,
        *(
            Measure(name, name.replace("weight:", "Weight of ", 1), 2, 0, meaning)
            for name in weights
        ),
    ]


def by_run(results: Results) -> pd.DataFrame:
    """A run folder's table. `trials_spent` counts the whole phase for a run that never passed."""
    if results.kind != "experiment":
        return results.table().astype({each.name: float for each in _OF_A_SEARCH[:3]})
    runs = results.table().rename(columns={"test": "generalisation"})
    runs = runs.reindex(columns=list(dict.fromkeys([*runs, *_ALWAYS])))
    runs = runs.astype(dict.fromkeys(["trials_to_criterion", "abruptness", "rise_trials"], float))
    allowed = results.experiment.stages[-1].trials
    return runs.assign(trials_spent=runs["trials_to_criterion"].fillna(allowed))


def estimates(runs: pd.DataFrame, results: Results) -> Iterator[tuple[str, Estimate]]:
    """Each measure of a condition, whose runs are as `by_run` gives them."""
    if results.kind != "experiment":
        for name in (each.name for each in _OF_A_SEARCH):
            yield name, mean_of(runs[name], *_RANGES.get(name, (0, math.inf)))
        return
    allowed = results.experiment.stages[-1].trials
    yield "success_rate", rate_of(int(runs["success"].sum()), len(runs))
    yield "trials_to_criterion", median_wait(runs["trials_to_criterion"])
    yield "trials_spent", mean_of(runs["trials_spent"], 1, allowed)
    for name in (*_ALWAYS, *(name for name in runs if ":" in name or name == "rating_correlation")):
        yield name, mean_of(runs[name], *_RANGES.get(name.partition(":")[0], (0, math.inf)))


def mean_gap(gaps: pd.Series, measure: str) -> Estimate:
    """The mean of paired differences in a column of `by_run`, with an interval that is possible."""
    least, most = _RANGES.get(measure.partition(":")[0], (0, math.inf))
    return mean_of(gaps, least - most, most - least)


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
    names = {"accuracy": "accuracy", "test": "generalisation"}
    finished = results.finished()
    sums: dict[str, np.ndarray] = {}
    for run in finished:
        curve = results.curve(run)
        for name in (name for name in names if name in curve):
            values = curve[name][np.searchsorted(curve["trial"], trials, "right") - 1]
            sums[name] = sums.get(name, 0) + np.stack([values, values**2])
    frames, count = [], len(finished)
    for name, (total, squares) in sums.items():
        mean = total / count
        reach = margin((squares - total * mean).clip(0) / max(count - 1, 1), count)
        band = {"low": (mean - reach).clip(0, 1), "high": (mean + reach).clip(0, 1)}
        frames.append(pd.DataFrame({"measure": names[name], "trial": trials, "mean": mean} | band))
    return pd.concat(frames)
