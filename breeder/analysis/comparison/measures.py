"""One condition's runs as figures with intervals."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from breeder.runs.results import Results
from breeder.runs.statistics import Estimate, margin, mean_of, median_wait, rate_of

MOST_POINTS = 250

_ACCURACIES = ("accuracy", "generalisation", "phase", "group", "test")
_RANGES = dict.fromkeys(_ACCURACIES, (0, 1)) | {
    "abruptness": (-1, 1),
    "rating_correlation": (-1, 1),
}
_ALWAYS = ["abruptness", "rise_trials", "generalisation", "grammar_size", "accuracy", "errors"]


def by_run(results: Results) -> pd.DataFrame:
    """A run folder's table. `trials_spent` counts the whole phase for a run that never passed."""
    runs = results.table().rename(columns={"test": "generalisation"})
    runs = runs.reindex(columns=list(dict.fromkeys([*runs, *_ALWAYS])))
    runs = runs.astype(dict.fromkeys(["trials_to_criterion", "abruptness", "rise_trials"], float))
    allowed = results.experiment.stages[-1].trials
    return runs.assign(trials_spent=runs["trials_to_criterion"].fillna(allowed))


def estimates(runs: pd.DataFrame, allowed: int) -> Iterator[tuple[str, Estimate]]:
    """Each measure of some runs, whose last phase had `allowed` trials."""
    yield "success_rate", rate_of(int(runs["success"].sum()), len(runs))
    yield "trials_to_criterion", median_wait(runs["trials_to_criterion"])
    yield "trials_spent", mean_of(runs["trials_spent"], 1, allowed)
    for name in (*_ALWAYS, *(name for name in runs if ":" in name or name == "rating_correlation")):
        yield name, mean_of(runs[name], *_RANGES.get(name.partition(":")[0], (0, math.inf)))


def mean_curves(results: Results) -> pd.DataFrame:
    """Mean accuracy by trial, and on test items. A run that ended early keeps its last value."""
    length = sum(stage.trials for stage in results.experiment.stages)
    trials = np.unique(np.linspace(1, length, MOST_POINTS).round().astype(int))
    names = {"accuracy": "accuracy", "test": "generalisation"}
    finished = results.finished()
    sums: dict[str, np.ndarray] = {}
    for run in finished:
        curve = results.curve(run)
        for name in (name for name in names if name in curve):
            values = curve[name][np.minimum(trials, len(curve[name])) - 1]
            sums[name] = sums.get(name, 0) + np.stack([values, values**2])
    frames, count = [], len(finished)
    for name, (total, squares) in sums.items():
        mean = total / count
        reach = margin((squares - total * mean).clip(0) / max(count - 1, 1), count)
        band = {"low": (mean - reach).clip(0, 1), "high": (mean + reach).clip(0, 1)}
        frames.append(pd.DataFrame({"measure": names[name], "trial": trials, "mean": mean} | band))
    return pd.concat(frames)
