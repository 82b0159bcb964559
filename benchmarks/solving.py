"""`breeder solve`: wug tests on invented problems, whole textbook problems, time and memory."""

import csv
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

import breeder
from benchmarks import problems
from benchmarks.problems import Row
from benchmarks.timing import BREEDER, Cost, process
from phonology.tables import write_table

GIVEN = {"inputs": ["input"], "paradigms": ["stem", "cell"]}
FOLD = {"inputs": "stem_fold", "paradigms": "cell_fold"}


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def solved(rows: Sequence[Row], task: str, scratch: Path) -> Cost:
    """The learner is shown only the task's columns. Its answer is left in scratch/out."""
    names, table = [*GIVEN[task], "word"], scratch / "problem.csv"
    write_table(table, names, ([row[name] for name in names] for row in rows))
    return process(*BREEDER, "solve", table, "--out", scratch / "out", "--overwrite")


def wug_test(rows: Sequence[Row], task: str, scratch: Path, fold: str = "5") -> float:
    """The share of one fold's words that come out right."""
    solved([row for row in rows if row[FOLD[task]] != fold], task, scratch)
    hidden = [row for row in rows if row[FOLD[task]] == fold]
    items = [row["input"] if task == "inputs" else (row["stem"], row["cell"]) for row in hidden]
    made = breeder.produce(scratch / "out", items)
    return statistics.mean(a.word == b["word"] for a, b in zip(made, hidden, strict=True))


def textbook(folder: Path, scratch: Path) -> Iterator[tuple[str, object]]:
    costs, sizes, whole = [], [], 0
    for path in sorted(folder.glob("*.csv")):
        costs.append(solved(read(path), "paradigms", scratch))
        sizes.append(len(read(scratch / "out" / "constraints.csv")))
        wrong = sum(row["derived"] == "no" for row in read(scratch / "out" / "words.csv"))
        whole += not wrong
        yield f"  {path.stem}", f"{sizes[-1]} constraints, {wrong} exceptions, {costs[-1]}"
    yield "textbook problems with every word derived", f"{whole} of {len(sizes)}"
    yield "  median constraints", statistics.median(sizes)
    yield "  median cost", Cost(*map(statistics.median, zip(*costs, strict=True)))
    yield "  greatest cost", Cost(*map(max, zip(*costs, strict=True)))


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    solved(problems.alternations("syncope"), "paradigms", scratch)  # warms the caches
    for stems in (24, 240):
        rows = problems.alternations("two harmonies", stems)
        yield f"{stems} stems in 5 cells", solved(rows, "paradigms", scratch)
    if data:
        yield from textbook(data / "paradigms", scratch)
    for task, make, names in (
        ("paradigms", problems.alternations, problems.LANGUAGES),
        ("inputs", problems.stress, problems.STRESS),
    ):
        shares = {name: wug_test(make(name), task, scratch) for name in names}
        yield (
            f"invented {make.__name__}: hidden words right",
            f"{statistics.mean(shares.values()):.3f}",
        )
        yield from ((f"  {name}", f"{share:.2f}") for name, share in shares.items() if share < 1)
