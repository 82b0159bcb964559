"""`breeder solve`: wug tests on invented problems, and time and memory."""

import csv
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

import breeder
from benchmarks import morphologies, problems
from benchmarks.problems import Row
from benchmarks.timing import BREEDER, Cost, process
from phonology.tables import write_table

GIVEN = {"inputs": ["input"], "paradigms": ["stem", "cell"]}
FOLD = {"inputs": "stem_fold", "paradigms": "cell_fold"}


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def solved(rows: Sequence[Row], task: str, scratch: Path, *options: str) -> Cost:
    """The learner is shown only the task's columns. Its answer is left in scratch/out."""
    names, table = [*GIVEN[task], "word"], scratch / "problem.csv"
    write_table(table, names, ([row[name] for name in names] for row in rows))
    return process(*BREEDER, "solve", table, "--out", scratch / "out", "--overwrite", *options)


def wug_test(rows: Sequence[Row], task: str, scratch: Path) -> tuple[float, Cost]:
    """The share of the last fold's words that come out right, and what solving the rest took."""
    cost = solved([row for row in rows if row[FOLD[task]] != "5"], task, scratch)
    hidden = [row for row in rows if row[FOLD[task]] == "5"][:500]
    items = [row["input"] if task == "inputs" else (row["stem"], row["cell"]) for row in hidden]
    made = breeder.produce(scratch / "out", items)
    return statistics.mean(a.word == b["word"] for a, b in zip(made, hidden, strict=True)), cost


def textbook(folder: Path, scratch: Path) -> Iterator[tuple[str, object]]:
    costs = [solved(read(path), "paradigms", scratch) for path in sorted(folder.glob("*.csv"))]
    yield "a textbook problem: median cost", Cost(*map(statistics.median, zip(*costs, strict=True)))
    yield "  greatest cost", Cost(*map(max, zip(*costs, strict=True)))


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    solved(problems.alternations("syncope"), "paradigms", scratch)  # warms the caches
    for title, task, make, names in (
        ("morphologies never tuned on", "paradigms", morphologies.morphology, morphologies.UNSEEN),
        ("morphologies in view", "paradigms", morphologies.morphology, morphologies.SEEN),
        ("alternations", "paradigms", problems.alternations, problems.LANGUAGES),
        ("stress", "inputs", problems.stress, problems.STRESS),
    ):
        shares = {name: wug_test(make(name), task, scratch)[0] for name in names}
        yield f"invented {title}: hidden words right", f"{statistics.mean(shares.values()):.3f}"
        yield from ((f"  {name}", f"{share:.2f}") for name, share in shares.items() if share < 1)
    share, cost = wug_test(morphologies.long_words(32), "inputs", scratch)
    yield "stress on 32 words of 32 syllables", f"{share:.2f} right, {cost}"
    for stems, cells in ((5500, 2), (55_000, 2), (2100, 48), (21_000, 48)):
        rows = [row for row in morphologies.lexicon(stems, cells) if row["cell_fold"] != "5"]
        cost = solved(rows, "paradigms", scratch, "--set", "folds=1")
        yield f"one analysis of {len(rows):,} words in {cells} cells", cost
    if data:
        yield from textbook(data / "paradigms", scratch)
