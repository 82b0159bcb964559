"""What came of an experiment, in a few lines of text."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median
from typing import Any

from breeder.experiment.loading import Experiment
from breeder.experiment.measures import RATING
from breeder.experiment.settings import outgrown_message
from breeder.experiment.stimuli import TEST
from breeder.runs.statistics import wilson_interval

MOST_SOLUTIONS = 8


class _Solutions:
    """How often each constraint did the most work, and its total weight in those runs."""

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
        lines = ["", f"The constraint that accuracy most depends on, in the {which}:"]
        lines.append("   runs  weight  constraint")
        lines += [f"{runs:7}{self.weight[text] / runs:8.2f}  {text}" for text, runs in common]
        if others := self.runs.total() - sum(runs for _, runs in common):
            lines.append(f"{others:7}{'':8}  others")
        return lines


def summarise(name: str, experiment: Experiment, rows: Iterable[dict[str, Any]]) -> str:
    """`rows` are the runs' results. Each is read once and let go."""
    settings = experiment.settings
    tests = [name for name in experiment.measures.names if name.startswith((TEST, RATING))]
    totals: Counter[str] = Counter()
    waits, solutions = [], [_Solutions(), _Solutions()]
    for row in rows:
        totals.update({key: row[key] for key in ("success", "accuracy", "outgrown", *tests)})
        totals.update(runs=1, generalised=row.get(TEST, 0) > settings.criterion)
        solutions[row["success"]].add(row)
        if row["success"]:
            waits.append(row["trials_to_criterion"])
    passed, runs = totals["success"], totals["runs"]
    lines = [f"{name}: {settings.description}" if settings.description else name, ""]
    if TEST in tests:
        lines.append(f"Mean accuracy on test items: {totals[TEST] / runs:.3f}.")
        groups = [group for group in tests if group.startswith(f"{TEST}:")]
        lines += [f"  {totals[group] / runs:.3f}  {group.partition(':')[2]}" for group in groups]
        lines.append(f"On them, {_passes(totals['generalised'], runs, settings.criterion)}")
    if RATING in tests:
        lines.append(f"Mean correlation with ratings on test items: {totals[RATING] / runs:.3f}.")
    lines += [""] * bool(tests)
    lines.append("In training, " * bool(tests) + _passes(passed, runs, settings.criterion))
    if passed:
        lines.append(f"They got there after {median(waits):.0f} trials (median).")
    lines.append(f"Mean accuracy at the end: {totals['accuracy'] / runs:.3f}.")
    if experiment.task.has_near_misses:
        lines.append("The losers are near misses, many of them legal, so that seldom comes near 1.")
    if size := experiment.prepared.get("reduced size"):
        lines.append(f"MaxEnt had the trees up to size {size}, since the next size has too many.")
    if settings.published:
        lines.append("Published, with its own settings: {} of {}.".format(*settings.published))
    if totals["outgrown"]:
        lines += ["", f"{totals['outgrown']} of the runs ended early. {outgrown_message(settings)}"]
    lines += solutions[bool(passed)].lines("runs that passed" if passed else "runs")
    is_papers = settings.learner == "breeder" and not settings.mutation.bind
    if is_papers and max(passed, totals["generalised"]) < runs / 2:
        lines += [
            "",
            "Few runs learned. --preset explore searches much harder than the paper does.",
        ]
    return "\n".join(lines) + "\n"


def _passes(passed: int, runs: int, criterion: float) -> str:
    low, high = wilson_interval(passed, runs)
    share = f"{passed / runs:.0%}; 95% interval {low:.0%} to {high:.0%}"
    return f"{passed} of {runs} runs passed {criterion:.2f} ({share})."
