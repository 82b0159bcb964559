"""Loading stimuli, making losers, the MaxEnt learner and replays: small, and ten times as large."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

import breeder
from benchmarks.patterns import CHOSEN_ON, HELD_OUT, write_language
from benchmarks.timing import BREEDER, call, median, process
from benchmarks.trees import lexicon
from breeder.runs.constraint_set import constraint_set
from breeder.runs.simulation import simulate

SMALL = 100
MAXENT = {"learner": "maxent"}


def cases(size: int, scratch: Path) -> dict[str, Callable[[], object]]:
    """Work on `size` words, or trials, about voiced stops at the end of a word."""
    random = Random(size)
    words = list(dict.fromkeys(lexicon(40 * size, random)))
    winners = [word for word in words if word[-1] not in "bdɡ"][: size // 2]
    losers = [word for word in words if word[-1] in "bdɡ"][: size // 2]
    devoiced = str.maketrans("bdɡ", "ptk")
    pairs = ((random.choice(winners[:50]), random.choice(losers[:50])) for _ in range(size))
    tables = {
        "labelled": ["word,label", *(f"{w},1" for w in winners), *(f"{w},0" for w in losers)],
        "winners": ["word", *winners],
        "inputs": ["input,word", *(f"{w},{w[:-1]}{w[-1].translate(devoiced)}" for w in losers)],
        "simulated": ["participant,winner,loser,correct"]
        + [f"s,{winner},{loser},{int(random.random() < 0.8)}" for winner, loser in pairs],
    }
    paths = {name: scratch / f"{name}-{size}.csv" for name in tables}
    for name, lines in tables.items():
        paths[name].write_text("\n".join(lines), encoding="utf-8")
    breeding, descending = breeder.load(paths["labelled"]), breeder.load(paths["labelled"], MAXENT)
    replay, responses = breeder.replay_participants, paths["simulated"]
    return {
        "load labelled words": lambda: breeder.load(paths["labelled"]),
        "make near misses": lambda: breeder.load(paths["winners"]),
        "make outputs for inputs": lambda: breeder.load(paths["inputs"]),
        "list every tree": lambda: constraint_set(breeder.load(paths["labelled"], MAXENT)),
        "a breeder run": lambda: simulate(breeding, 1),
        "a MaxEnt run": lambda: simulate(descending, 1),
        "replay with MaxEnt": lambda: replay(responses, settings=MAXENT),
        "replay with 5 breeders": lambda: replay(responses, settings={"runs": 5}),
    }


def generalisation(scratch: Path) -> Iterator[tuple[str, str]]:
    """The MaxEnt learner on unseen words. Its defaults were chosen on `CHOSEN_ON`, with seed 1."""
    for pattern in CHOSEN_ON + HELD_OUT:
        tables = [write_language(pattern, scratch / f"{n}.csv", 50, n) for n in range(1000, 1003)]
        scaled, equal = (
            mean(_on_test(table, MAXENT | steps) for table in tables)
            for steps in ({}, {"maxent.steps": "equal", "maxent.rate": 3})
        )
        yield f"MaxEnt on {pattern.__name__}", f"{scaled:.2f}; equal steps at rate 3 {equal:.2f}"


def _on_test(table: Path, settings: dict[str, Any]) -> float:
    return json.loads(simulate(breeder.load(table, settings), 1)["result.json"])["test"]


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, str]]:
    small, large = cases(SMALL, scratch), cases(10 * SMALL, scratch)
    for name in small:
        small[name](), large[name]()  # warms the caches
        few, many = call(small[name]).cpu, call(large[name]).cpu
        yield name, f"{few:.3g} CPU s; at ten times the size {many:.3g} ({many / few:.1f}×)"
    for learner in ("breeder", "maxent"):
        options = ["--runs", "10", "--set", f"learner={learner}", "--out", scratch / learner]
        command = [*BREEDER, "run", "voicing", "--overwrite", *options]
        cost = median(lambda command=command: process(*command), repeats=1)
        yield f"breeder run voicing, 10 runs of {learner}", f"{cost.cpu:.3g} CPU s"
    table = scratch / f"labelled-{10 * SMALL}.csv"
    options = ["--runs", "1", "--set", "learner=maxent", "--out", scratch / "varied"]
    yield (
        "breeder run, one of maxent on the larger table",
        str(process(*BREEDER, "run", table, *options)),
    )
    yield from generalisation(scratch)
