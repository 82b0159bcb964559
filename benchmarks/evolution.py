"""What breeding, mating and selection are worth to the search, at about equal CPU time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import stats

import breeder

# These lists played no part in the design of the search.
LISTS = ("hun_latn_narrow.tsv", "deu_latn_broad_filtered.tsv", "tur_latn_broad.tsv")
SCHEMES: dict[str, dict[str, Any]] = {
    "default": {},
    "no mating": {"mating_rate": 0},
    "random selection": {"selection": "random"},
    "tournaments": {"selection": "tournament"},
    "lexicase": {"selection": "lexicase"},
}


def changes(runs: pd.DataFrame, measures: list[str]) -> Iterator[tuple[str, object]]:
    """Each scheme's mean change from the default on paired seeds, with a 95% interval."""
    by_scheme = runs.set_index(["scheme", "data", "run"])[measures].sort_index()
    for scheme in runs["scheme"].unique()[1:]:
        percent = 100 * (by_scheme.loc[scheme] / by_scheme.loc["default"] - 1)
        margins = stats.t.ppf(0.975, len(percent) - 1) * percent.sem()
        figures = (f"{m} {percent[m].mean():+.1f}% ± {margins[m]:.1f}" for m in measures)
        yield f"  {scheme}", ", ".join(figures)


def compared(task: str, sources: list[Path], immigrants: int, **settings: Any) -> pd.DataFrame:
    """Without breeding, the time that is saved goes to so many `immigrants`."""
    vary = {"scheme": SCHEMES | {"no breeding": {"offspring": 0, "immigrants": immigrants}}}
    return pd.concat(
        breeder.compare(source, None, vary, settings, task=task, jobs=1).runs().assign(data=number)
        for number, source in enumerate(sources)
    )


def learning(data: Path) -> Iterator[tuple[str, object]]:
    lists = [data / "lexicons" / "published" / name for name in LISTS]
    runs = compared("learn", lists, 36_000, runs=4, strictness=0)
    yield "learn", f"median of {runs['seconds'].median():.1f} CPU s"
    yield from changes(runs, ["cost", "perplexity", "seconds"])


def solving(data: Path) -> Iterator[tuple[str, object]]:
    lexicons = [data / "wugs" / name / "words.tsv" for name in ("dutch", "german")]
    runs = compared("solve", lexicons, 6000, runs=3, folds=0)
    yield "solve", f"median of {runs['seconds'].median():.1f} CPU s"
    yield from changes(runs, ["cost", "seconds"])


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, object]]:
    if data:
        yield from learning(data)
        yield from solving(data)
