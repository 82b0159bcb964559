"""What came of an experiment, in a few lines of text."""

from collections import defaultdict
from statistics import mean, median
from typing import Any

from breeder.experiment.settings import Settings, outgrown_message
from breeder.results.statistics import wilson_interval

MOST_SOLUTIONS = 8


def summarise(name: str, settings: Settings, rows: list[dict[str, Any]]) -> str:
    """`rows` are those of runs.csv."""
    passed = [row for row in rows if row["success"]]
    low, high = wilson_interval(len(passed), len(rows))
    lines = [
        f"{name}: {settings.description}" if settings.description else name,
        "",
        f"{len(passed)} of {len(rows)} runs passed {settings.criterion:.2f} "
        f"({len(passed) / len(rows):.0%}; 95% interval {low:.0%} to {high:.0%}).",
    ]
    if settings.published:
        lines.append("Published, with its own settings: {} of {}.".format(*settings.published))
    if passed:
        trial = median(row["trials_to_criterion"] for row in passed)
        lines.append(f"Those runs got there after {trial:.0f} trials (median).")
    lines.append(f"Mean accuracy at the end: {mean(row['accuracy'] for row in rows):.3f}.")
    for column, label in (("test", "accuracy"), ("rating_correlation", "correlation with ratings")):
        if column in rows[0]:
            lines.append(f"Mean {label} on test items: {mean(row[column] for row in rows):.3f}.")
    if outgrown := sum(row["outgrown"] for row in rows):
        lines += ["", f"{outgrown} of the runs ended early. {outgrown_message(settings)}"]
    lines += _solutions(passed or rows, "runs that passed" if passed else "runs")
    if len(passed) < len(rows) / 2 and settings.learner == "breeder" and not settings.mutation.bind:
        lines += [
            "",
            "Few runs learned. --preset explore searches much harder than the paper does.",
        ]
    return "\n".join(lines) + "\n"


def _solutions(rows: list[dict[str, Any]], which: str) -> list[str]:
    weights = defaultdict(list)
    for row in rows:
        if row["constraint"]:
            weights[row["constraint"]].append(row["weight"])
    if not weights:
        return []
    ranked = sorted(weights.items(), key=lambda item: -len(item[1]))
    lines = ["", f"The heaviest constraint, in the {which}:", "   runs  weight  constraint"]
    lines += [f"{len(w):7}{mean(w):8.2f}  {text}" for text, w in ranked[:MOST_SOLUTIONS]]
    if others := ranked[MOST_SOLUTIONS:]:
        lines.append(f"{sum(len(w) for _, w in others):7}{'':8}  others")
    return lines
