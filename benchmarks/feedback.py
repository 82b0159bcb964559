"""Both learners where the feedback is imperfect: noisy, missing or variable."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import breeder
from benchmarks import patterns
from breeder.runs.simulation import outcome_of

PATTERNS = (
    *(patterns.final_devoicing, patterns.nasal_voiceless),
    *(patterns.height_harmony, patterns.sibilant_harmony),
)
SEED = 1000  # not among those on which the defaults were chosen
DELETED = {"left": 0.25, "hint": 0.7, "mold": 0.4, "bask": 0.6, "lamp": 0.15}
LEARNERS = {"explore": ({}, "explore"), "MaxEnt": ({"learner": "maxent"}, None)}


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, str]]:
    labelled = [
        patterns.write_language(p, scratch / f"{p.__name__}.csv", 50, SEED) for p in PATTERNS
    ]
    heard = [table.with_suffix(".heard.csv") for table in labelled]
    for table, winners in zip(labelled, heard, strict=True):
        lines = table.read_text("utf-8").splitlines()
        winners.write_text("\n".join(x for x in lines if "loser,training" not in x), "utf-8")
    rows = (f"{w},{w},{1 - p}\n{w},{w[:-1]},{p}\n" for w, p in DELETED.items())
    (variable := scratch / "variable.csv").write_text("input,word,frequency\n" + "".join(rows))
    for name, (settings, preset) in LEARNERS.items():
        yield f"{name}, 10% noise", _outcomes(labelled, settings | {"noise": 0.1}, preset)
        yield f"{name}, winners alone", _outcomes(heard, settings, preset)
        yield f"{name}, variation", _outcomes([variable] * 4, settings, preset)


def _outcomes(tables: list[Path], settings: dict[str, Any], preset: str | None) -> str:
    """Each run's last accuracy, on test items if it has any, and its swing in the second half."""
    start, lasts, swings = time.process_time(), [], []
    for seed, table in enumerate(tables, SEED):
        curve = outcome_of(breeder.load(table, settings, preset), seed).curve
        accuracy = curve.get("test", curve["accuracy"])
        lasts.append(f"{accuracy[-1]:.2f}")
        swings.append(np.std(accuracy[len(accuracy) // 2 :]))
    cost = (time.process_time() - start) / len(tables)
    return f"{', '.join(lasts)}; SD {np.mean(swings):.3f}; {cost:.1f} CPU s a run"
