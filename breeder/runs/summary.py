"""What came of an experiment."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean, mean, median
from typing import Any

from breeder.document import Block, Document, Paragraph, Table
from breeder.experiment.loading import Experiment
from breeder.experiment.measures import RATING
from breeder.experiment.settings import outgrown_message
from breeder.experiment.stimuli import TEST
from breeder.experiment.transcriptions import reading_notes
from breeder.runs.statistics import wilson_interval

MOST_SOLUTIONS = 8

Rows = list[dict[str, Any]]


def summary_document(name: str, experiment: Experiment, rows: Rows) -> Document:
    """`rows` are the runs' results."""
    settings, runs = experiment.settings, len(rows)
    tests = [name for name in experiment.measures.names if name.startswith((TEST, RATING))]
    means = {key: fmean(row[key] for row in rows) for key in ("accuracy", *tests)}
    passed = [row for row in rows if row["success"]]
    generalised = sum(row.get(TEST, 0) > settings.criterion for row in rows)
    blocks = [*_tests(means, _passes(generalised, runs, settings.criterion))]
    passes = _passes(len(passed), runs, settings.criterion)
    lines = [f"In training, {passes}" if tests else passes]
    if passed:
        wait = median(row["trials_to_criterion"] for row in passed)
        lines.append(f"They got there after {wait:.0f} trials (median).")
    lines.append(f"Mean accuracy at the end: {means['accuracy']:.3f}.")
    if experiment.task.has_near_misses:
        lines.append("The losers are near misses, many of them legal, so that seldom comes near 1.")
    if size := experiment.prepared.get("reduced size"):
        lines.append(f"MaxEnt had the trees up to size {size}, since the next size has too many.")
    if settings.published:
        lines.append("Published, with its own settings: {} of {}.".format(*settings.published))
    if outgrown := sum(row["outgrown"] for row in rows):
        lines.append(f"{outgrown} of the runs ended early. {outgrown_message(settings)}")
    blocks.append(Paragraph("\n".join(lines)))
    if solved := [row for row in passed or rows if row["constraint"]]:
        blocks.append(_solutions(solved, "runs that passed" if passed else "runs"))
    is_papers = settings.learner == "breeder" and not settings.mutation.bind
    if is_papers and max(len(passed), generalised) < runs / 2:
        hint = "Few runs learned. --preset explore searches much harder than the paper does."
        blocks.append(Paragraph(hint))
    if notes := reading_notes(experiment.chart, experiment.task.words):
        blocks.append(Paragraph("\n".join(notes)))
    return Document(f"{name}: {settings.description}" if settings.description else name, blocks)


def _tests(means: dict[str, float], passes: str) -> Iterator[Block]:
    if TEST in means:
        yield Paragraph(f"Mean accuracy on test items: {means[TEST]:.3f}.\nOn them, {passes}")
    groups = [name for name in means if name.startswith(f"{TEST}:")]
    if rows := [[means[group], group.partition(":")[2]] for group in groups]:
        yield Table(["accuracy", "test items"], rows, formats=".3f")
    if RATING in means:
        yield Paragraph(f"Mean correlation with ratings on test items: {means[RATING]:.3f}.")


def _solutions(runs: Rows, which: str) -> Table:
    weights = defaultdict(list)
    for run in runs:
        weights[run["solution"]].append(run["weight"])
    rows: list[list[Any]] = [[len(own), mean(own), name] for name, own in weights.items()]
    rows.sort(key=lambda row: -row[0])
    if others := sum(row[0] for row in rows[MOST_SOLUTIONS:]):
        rows[MOST_SOLUTIONS:] = [[others, None, "others"]]
    caption = f"The constraints that the predictions depend on, in the {which}"
    return Table(
        ["runs", "chief weight", "solution"], rows, caption, kinds=["number", "number", "notation"]
    )


def _passes(passed: int, runs: int, criterion: float) -> str:
    low, high = wilson_interval(passed, runs)
    share = f"{passed / runs:.0%}; 95% interval {low:.0%} to {high:.0%}"
    return f"{passed} of {runs} runs passed {criterion:.2f} ({share})."
