"""The learners on tableaux: public files, stress languages, Praat's pace, and a million rows."""

import csv
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.timing import BREEDER, call, median, process
from breeder import maxent

Results = Iterator[tuple[str, object]]

PUBLIC_FITS = [
    ("hungarian-wugs.otsoft.txt", np.inf),
    ("hungarian-wugs.otsoft.txt", 1),
    ("onset-clusters.csv", 1),
    ("saltation.otsoft.txt", 1),
    ("hidden-feet.hgr.txt", 10),
]
UPDATES = 3_000_000
PRAAT_GRAMMARS = {
    "place assimilation": (
        "grammar = Create place assimilation grammar\n"
        "pairs = Create place assimilation distribution"
    ),
    "tongue root": (
        'grammar = Create tongue-root grammar: "Five", "Wolof"\n'
        "pairs = To PairDistribution: 100, 2\n"
        "selectObject: grammar\n"
        "Reset all rankings: 100"
    ),
}
PRAAT_SCRIPT = """{objects}
selectObject: grammar
Set decision strategy: "MaximumEntropy"
selectObject: grammar, pairs
Save as text file: "objects.Collection"
Learn: 0, "Symmetric all", 0.1, {updates}, 1, 1, 0, "no", 1
"""


def run(data: Path | None, scratch: Path) -> Results:
    if data:
        yield from public_files(data / "tableaux")
        yield from stress_languages(data / "tableaux")
    if shutil.which("praat"):
        yield from against_praat(scratch)
    yield from every_command(scratch)
    yield from many_rows(scratch)


def public_files(folder: Path) -> Results:
    for name, sigma2 in PUBLIC_FITS:
        result = maxent.fit(maxent.read_tableaux(folder / name), maxent.Prior(sigma2=sigma2))
        weights = " ".join(f"{weight:.4f}" for weight in result.weights)
        yield f"{name}, σ² = {sigma2}", f"{weights}; log-likelihood {result.log_likelihood:.4f}"
    for name in ("hungarian-wugs.otsoft.txt", "stress-language-1.csv"):
        yield f"breeder fit {name}", median(partial(process, *BREEDER, "fit", folder / name))
        tableaux = maxent.read_tableaux(folder / name)
        yield f"fit() on {name}", median(partial(call, partial(maxent.fit, tableaux)))
    cost = median(partial(call, partial(maxent.Learner().learn, tableaux, 1000)))
    yield "one batch step on a stress language", f"{cost.cpu:.3g} CPU ms"


def stress_languages(folder: Path) -> Results:
    shared = maxent.read_tableaux(folder / "stress-language-1.csv")
    languages: dict[str, np.ndarray] = {}
    with (folder / "stress-winners.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            counts = languages.setdefault(row["language"], np.zeros(len(shared.counts)))
            counts[shared.find(row["input"], row["output"])] = 1
    fits: list[maxent.Fit] = []
    seconds = [
        call(lambda counts=counts: fits.append(maxent.fit(shared.with_counts(counts)))).cpu
        for counts in languages.values()
    ]
    learned = sum(fit.probabilities[fit.tableaux.counts > 0].min() > 0.9 for fit in fits)
    yield "stress languages learned", f"{learned} of {len(fits)}"
    yield "a stress language", f"median {np.median(seconds):.2f}, most {max(seconds):.2f} CPU s"


def against_praat(scratch: Path) -> Results:
    """Both sample a pair and an output for each update. Start-up is taken off both."""

    def praat(objects: str, updates: int) -> float:
        script = scratch / "learn.praat"
        script.write_text(PRAAT_SCRIPT.format(objects=objects, updates=updates))
        return median(partial(process, "praat", "--run", script)).cpu

    for name, objects in PRAAT_GRAMMARS.items():
        theirs = UPDATES / (praat(objects, UPDATES + 1) - praat(objects, 1))
        collection = scratch / "objects.Collection"
        tableaux = maxent.read_tableaux(collection)
        learner = maxent.Learner(sample="all", initial=maxent.read_weights(collection))
        ours = UPDATES / median(partial(call, partial(learner.learn, tableaux, UPDATES))).cpu
        pace = f"{ours / 1e6:.1f} million a CPU second; Praat {theirs / 1e6:.2f}"
        yield f"on-line updates, {name}", f"{pace}; {ours / theirs:.1f} times as fast"


def every_command(scratch: Path) -> Results:
    """On a small table, and on one of the size of a large experiment."""
    large = scratch / "large.csv"
    write_csv(random_tableaux(20_000, 20, marks_a_row=4), large)
    small = Path(str(files("breeder_experiments"))) / "dutch-syllables.csv"
    for size, table in (("81 rows", small), ("20,000 rows", large)):
        out = scratch / table.stem
        commands = {
            "fit --out": ["fit", table, "--sigma2", 100, "--out", out, "--overwrite"],
            "predict": ["tableaux", "predict", table, "--weights", out],
            "show --latex": ["tableaux", "show", table, "--weights", out, "--latex"],
            "compare": ["tableaux", "compare", table],
            "cross-validate": ["tableaux", "cross-validate", table],
            "simulate, 100 runs": [
                *("tableaux", "simulate", table, "--weights", out, "--runs", 100, "--responses", 20)
            ],
            "learn, batch": ["tableaux", "learn", table],
            "learn, Winnow": ["tableaux", "learn", table, "--rule", "winnow", "--steps", 100_000],
        }
        for name, arguments in commands.items():
            yield f"{name}, {size}", f"{process(*BREEDER, *arguments).cpu:.2f} CPU s"


def many_rows(scratch: Path) -> Results:
    for rows in (100_000, 1_000_000):
        script = (
            "from benchmarks.tableaux import *\n"
            f"assert maxent.fit(random_tableaux({rows}, 200)).converged"
        )
        yield f"make and fit() {rows:,} rows by 200", process(sys.executable, "-c", script)
        table = scratch / "rows.csv"
        write_csv(random_tableaux(rows, 200), table)
        yield f"breeder fit, {rows:,} rows by 200", process(*BREEDER, "fit", table)


def random_tableaux(rows: int, constraints: int, marks_a_row: int = 6) -> maxent.Tableaux:
    """Tableaux of ten candidates, each with one observation drawn from a random grammar."""
    rng = np.random.default_rng(1)
    columns = rng.integers(constraints, size=rows * marks_a_row, dtype=np.int32)
    edges = np.arange(0, len(columns) + 1, marks_a_row, dtype=np.int32)
    marks = sparse.csr_array((np.ones(len(columns)), columns, edges), shape=(rows, constraints))
    marks.sum_duplicates()
    noisy = rng.gumbel(size=rows) - marks @ rng.uniform(0, 2, constraints)
    counts = np.eye(10)[noisy.reshape(-1, 10).argmax(axis=1)].ravel()
    return maxent.Tableaux.from_arrays(marks, counts, 10)


def write_csv(tableaux: maxent.Tableaux, path: Path) -> None:
    """With every 0 written out, as R would."""
    with path.open("w") as file:
        print("Input,Output,Frequency", *tableaux.constraints, sep=",", file=file)
        for first in range(0, len(tableaux.counts), 10_000):
            block = tableaux.marks[first : first + 10_000].toarray().astype(np.uint8) + ord("0")
            for row, digits in enumerate(block, first):
                cells = ",".join(digits.tobytes().decode())
                print(f"i{row // 10},o{row % 10},{tableaux.counts[row]:g},{cells}", file=file)
