"""What came of an experiment, in a few lines of text."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median
from typing import Any

from breeder.experiment.settings import Settings, outgrown_message
from breeder.runs.statistics import wilson_interval

MOST_SOLUTIONS = 8

_ON_TEST_ITEMS = {"test": "accuracy", "rating_correlation": "correlation with ratings"}


class _Solutions:
    """How often each constraint was the heaviest, and its total weight in those runs."""

    def __init__(self) -> None:
        self.runs: Counter[str] = Counter()
        self.weight: dict[str, float] = defaultdict(float)

    def add(self, row: dict[str, Any]) -> None:
        if row["constraint"]:
            self.runs[row["constraint"]] += 1
            self.weight[row["constraint"]] += row["weight"]

    def lines(self, which: str) -> list[str]:
        if not self.runs:
            return []
        common = self.runs.most_common(MOST_SOLUTIONS)
        lines = ["", f"The heaviest constraint, in the {which}:", "   runs  weight  constraint"]
        lines += [f"{runs:7}{self.weight[text] / runs:8.2f}  {text}" for text, runs in common]
        if others := self.runs.total() - sum(runs for _, runs in common):
            lines.append(f"{others:7}{'':8}  others")
        return lines


def summarise(name: str, settings: Settings, rows: Iterable[dict[str, Any]]) -> str:
    """`rows` are the runs' results. Each is read once and let go."""
    totals: Counter[str] = Counter()
    waits, solutions = [], [_Solutions(), _Solutions()]
    for row in rows:
        summed = ("success", "accuracy", "outgrown", *_ON_TEST_ITEMS)
        totals.update({key: row[key] for key in summed if key in row} | {"runs": 1})
        solutions[row["success"]].add(row)
        if row["success"]:
            waits.append(row["trials_to_criterion"])
    passed, runs = totals["success"], totals["runs"]
    low, high = wilson_interval(passed, runs)
    lines = [
        f"{name}: {settings.description}" if settings.description else name,
        "",
        f"{passed} of {runs} runs passed {settings.criterion:.2f} "
        f"({passed / runs:.0%}; 95% interval {low:.0%} to {high:.0%}).",
    ]
    if settings.published:
        lines.append("Published, with its own settings: {} of {}.".format(*settings.published))
    if passed:
        lines.append(f"Those runs got there after {median(waits):.0f} trials (median).")
    lines.append(f"Mean accuracy at the end: {totals['accuracy'] / runs:.3f}.")
    for column, label in _ON_TEST_ITEMS.items():
        if column in totals:
            lines.append(f"Mean {label} on test items: {totals[column] / runs:.3f}.")
    if totals["outgrown"]:
        lines += ["", f"{totals['outgrown']} of the runs ended early. {outgrown_message(settings)}"]
    lines += solutions[bool(passed)].lines("runs that passed" if passed else "runs")
    if passed < runs / 2 and settings.learner == "breeder" and not settings.mutation.bind:
        lines += [
            "",
            "Few runs learned. --preset explore searches much harder than the paper does.",
        ]
    return "\n".join(lines) + "\n"
