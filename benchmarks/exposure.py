"""What the explore preset learns from winners alone, on the designs of artificial-language studies.

Stems are heard bare and with a suffix whose shape depends on them. At test, a new stem has the
right suffix or the wrong one. The patterns of `benchmarks.patterns` are heard without their losers.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from statistics import mean
from typing import NamedTuple

import breeder
from benchmarks import patterns
from breeder.runs.simulation import outcome_of
from phonology.tables import write_table

STEMS, TEST_STEMS, WINNERS, SEEDS = 24, 12, 50, range(2000, 2002)


class Suffixing(NamedTuple):
    """Each class of stem has a template, whose slots take any letter, and a suffix of its own."""

    name: str
    templates: tuple[str, str]
    suffixes: tuple[str, str]

    def write(self, path: Path, seed: int) -> Path:
        rng, rows = Random(seed), []
        for template, right in zip(self.templates, self.suffixes, strict=True):
            (wrong,) = set(self.suffixes) - {right}
            drawn = ("".join(map(rng.choice, template.split())) for _ in range(1000))
            stems = list(dict.fromkeys(drawn))
            for stem in stems[: STEMS // 2]:
                rows += [(word, "winner", "training", "") for word in (stem, stem + right)]
            for stem in stems[STEMS // 2 :][: TEST_STEMS // 2]:
                rows.append((stem + right, "winner", "test", stem))
                rows.append((stem + wrong, "loser", "test", stem))
        write_table(path, ["word", "label", "phase", "set"], rows)
        return path


C, V = "ptkbdɡmn", "aeiou"
CHOSEN_ON = [
    Suffixing("copied liquid", (f"{C} {V} l {V}", f"{C} {V} r {V}"), ("li", "ri")),
    Suffixing("sibilants", (f"{C} {V} s {V}", f"{C} {V} ʃ {V}"), ("su", "ʃu")),
    Suffixing("distant sibilants", (f"s {V} {C} {V}", f"ʃ {V} {C} {V}"), ("su", "ʃu")),
    Suffixing("backness", (f"{C} ie {C} ie", f"{C} uo {C} uo"), ("mi", "mu")),
    Suffixing("voicing", (f"{C} {V} {C} {V} ptk", f"{C} {V} {C} {V} bdɡ"), ("sa", "za")),
]
SET_ASIDE = [
    Suffixing("unlike liquids", (f"{C} {V} l {V}", f"{C} {V} r {V}"), ("ru", "lu")),
    Suffixing("distant liquids", (f"l {V} {C} {V}", f"r {V} {C} {V}"), ("la", "ra")),
    Suffixing("height", (f"{C} iu {C} iu", f"{C} eo {C} eo"), ("ki", "ke")),
    Suffixing("nasality", (f"ptks {V} mn {V}", f"ptks {V} bdɡ {V}"), ("na", "da")),
    Suffixing("voicing at a distance", (f"mnl {V} ptk {V}", f"mnl {V} bdɡ {V}"), ("to", "do")),
]


def heard(pattern: Callable[[Random], patterns.Judged], path: Path, seed: int) -> Path:
    lines = patterns.write_language(pattern, path, WINNERS, seed).read_text("utf-8").splitlines()
    path.write_text("\n".join(line for line in lines if "loser,training" not in line), "utf-8")
    return path


def tables(set_aside: bool, path: Path, seed: int) -> Iterator[tuple[str, Path]]:
    for design in SET_ASIDE if set_aside else CHOSEN_ON:
        yield design.name, design.write(path, seed)
    for pattern in patterns.HELD_OUT if set_aside else patterns.CHOSEN_ON:
        yield pattern.__name__, heard(pattern, path, seed)


def run(data: Path | None, scratch: Path) -> Iterator[tuple[str, str]]:
    for title, set_aside in ("set aside", True), ("chosen on", False):
        start, scores = time.process_time(), dict[str, list[float]]()
        for seed in SEEDS:
            for name, table in tables(set_aside, scratch / "stimuli.csv", seed):
                curve = outcome_of(breeder.load(table, preset="explore"), seed).curve
                scores.setdefault(name, []).append(curve["test"][-1])
        yield from ((name, f"{mean(own):.2f}") for name, own in scores.items())
        cost = (time.process_time() - start) / len(scores) / len(SEEDS)
        yield title, f"{mean(map(mean, scores.values())):.3f}; {cost:.1f} CPU s a run"
