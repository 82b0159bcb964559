"""Inspecting saved runs and reporting on them, beside the cost of making those runs."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

import breeder
from benchmarks.timing import BREEDER, call, median, process
from benchmarks.trees import lexicon

LEXICON = 200_000


def opening(report: Path) -> str:
    """The time until Chromium shows the first run."""
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as driver:
        page = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet
        ).new_page()
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector("#explore[data-shown]")
        return f"{time.perf_counter() - start:.2f} s"


def reporting(name: str, folder: Path, *options: str) -> Iterator[tuple[str, str]]:
    cost, report = process(*BREEDER, "report", folder, *options), folder / "report.html"
    yield f"breeder report, {name}", f"{cost}; the file has {report.stat().st_size / 1e6:.1f} MB"
    if shutil.which("chromium"):
        yield "  opening it", opening(report)


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, str]]:
    paper = scratch / "paper"
    for runs in (1, 50):  # the first warms the compile cache
        made = process(*BREEDER, "run", "voicing", "--runs", runs, "--out", paper, "--overwrite")
    yield "breeder run voicing, for scale", str(made)
    for command in (["inspect"], ["why", "pad", "bat"], ["ancestry"], ["solutions"]):
        line = [*BREEDER, command[0], paper, *command[1:]]
        yield f"breeder {command[0]}", str(median(lambda line=line: process(*line)))
    yield (
        "breeder.inspect, as text",
        str(median(lambda: call(lambda: breeder.inspect(paper).text()))),
    )
    yield from reporting("50 runs, one process", paper, "--jobs", "1")
    yield from reporting("50 runs", paper)
    yield from reporting("50 runs, all replayed", paper, "--ancestry", "50")

    cases = {
        "10,000 micro-constraints": ["run", "voicing", "--runs", "1", "--preset", "explore"],
        "MaxEnt": ["run", "voicing", "--runs", "1", "--set", "learner=maxent"],
        f"{LEXICON:,} words": ["learn", scratch / "words.txt", "--set", "generations=3"],
    }
    (scratch / "words.txt").write_text("\n".join(lexicon(LEXICON, Random(0))), encoding="utf-8")
    for number, (name, line) in enumerate(cases.items()):
        folder = scratch / str(number)
        process(*BREEDER, *line, "--out", folder)
        cost = median(lambda folder=folder: process(*BREEDER, "inspect", folder, "--json"))
        yield f"breeder inspect --json, {name}", str(cost)

    literal = ["--set", "mutation.exposure_below=1", "--runs", "1000", "--jobs", "-1"]
    process(*BREEDER, "run", "voicing", *literal, "--out", scratch / "many")
    yield from reporting("1,000 runs", scratch / "many")
