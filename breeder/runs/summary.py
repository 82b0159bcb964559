"""What came of an experiment."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import mean, median
from typing import Any

from breeder.document import Block, Document, Paragraph, Table
from breeder.experiment.loading import Experiment
from breeder.experiment.measures import RATING
from breeder.experiment.settings import outgrown_message
from breeder.experiment.stimuli import TEST
from breeder.experiment.transcriptions import reading_notes
from breeder.runs.statistics import wilson_interval

MOST_SOLUTIONS = 8


def summary_document(name: str, experiment: Experiment, rows: Iterable[dict[str, Any]]) -> Document:
    """`rows` are the runs' results. Each is read once and let go."""
    settings = experiment.settings
    tests = [name for name in experiment.measures.names if name.startswith((TEST, RATING))]
    totals: Counter[str] = Counter()
    waits = []
    of_passed, of_failed = (defaultdict[str, list[float]](list) for _ in range(2))
    for row in rows:
        totals.update({key: row[key] for key in ("success", "accuracy", "outgrown", *tests)})
        totals.update(runs=1, generalised=row.get(TEST, 0) > settings.criterion)
        if row["constraint"]:
            weights = of_passed if row["success"] else of_failed
            weights[row["solution"]].append(row["weight"])
        if row["success"]:
            waits.append(row["trials_to_criterion"])
    passed, runs = totals["success"], totals["runs"]
    blocks = [*_tests(tests, totals, settings.criterion)]
    passes = _passes(passed, runs, settings.criterion)
    lines = [f"In training, {passes}" if tests else passes]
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
        lines.append(f"{totals['outgrown']} of the runs ended early. {outgrown_message(settings)}")
    blocks.append(Paragraph("\n".join(lines)))
    if solutions := of_passed if passed else of_failed:
        blocks.append(_solutions(solutions, "runs that passed" if passed else "runs"))
    is_papers = settings.learner == "breeder" and not settings.mutation.bind
    if is_papers and max(passed, totals["generalised"]) < runs / 2:
        hint = "Few runs learned. --preset explore searches much harder than the paper does."
        blocks.append(Paragraph(hint))
    if notes := reading_notes(experiment.chart, experiment.task.words):
        blocks.append(Paragraph("\n".join(notes)))
    return Document(f"{name}: {settings.description}" if settings.description else name, blocks)


def _tests(names: list[str], totals: Counter[str], criterion: float) -> Iterator[Block]:
    runs = totals["runs"]
    if TEST in names:
        passes = _passes(totals["generalised"], runs, criterion)
        yield Paragraph(
            f"Mean accuracy on test items: {totals[TEST] / runs:.3f}.\nOn them, {passes}"
        )
    groups = [name for name in names if name.startswith(f"{TEST}:")]
    if rows := [[totals[group] / runs, group.partition(":")[2]] for group in groups]:
        yield Table(["accuracy", "test items"], rows, formats=".3f")
    if RATING in names:
        yield Paragraph(
            f"Mean correlation with ratings on test items: {totals[RATING] / runs:.3f}."
        )


def _solutions(weights: dict[str, list[float]], which: str) -> Table:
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
