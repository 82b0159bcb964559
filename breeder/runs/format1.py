"""Folders of format 1, in today's terms.

Their record lists patterns for all that a command might write, and so matches files of the user's
too. Those that hold a fit, trajectories or a replay have no manifest.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from breeder.runs import layout
from phonology.features.chart import Chart
from phonology.roles import IS_NUCLEUS, IS_STRESSED
from phonology.words import PRIMARY, Word, syllabify

# For each kind on tableaux: a file, how it begins, and the others that were written with it.
_ON_TABLEAUX = {
    "fit": (
        "grammar.json",
        r'\{\s*"format_version": 1,\s*"weights"',
        ["weights.csv", "weights.tex", "predictions.csv", "tableaux.tex", "fit.png", "fit.pdf"],
    ),
    "tableaux": ("trajectory.csv", "learner,step,errors,", ["trajectory.png", "trajectory.pdf"]),
    "bounds": ("replications.csv", "run,constraints,d_max,", ["bounds.png", "bounds.pdf"]),
}
# Files that the record lists whether or not they were written, and how ours begin.
_OPTIONAL = {
    layout.REPORT: r"\s*<!doctype html>.*?· Constraint Breeder</title>",
    "tableaux.tex": r"\\documentclass\[multi=tableau,",
}


def manifest(folder: Path) -> dict[str, Any] | None:
    """What the manifest of a folder that lacks one would say, if it holds results."""
    if (folder / "replay.json").is_file():
        saved = json.loads((folder / "replay.json").read_bytes())
        return {key: value for key, value in saved.items() if key != "conditions"}
    kind = _kind_on_tableaux(folder)
    return {"format": 1, "kind": kind, "name": folder.resolve().name} if kind else None


def written(folder: Path, patterns: Sequence[str]) -> list[str]:
    """The names of the files that we wrote, given the lines of the folder's record."""
    if "replications.csv" in patterns:
        names = _written_on_tableaux(folder)
    else:
        # A comparison's conditions have records of their own.
        inner = [name for name in patterns if name.endswith(f"/{layout.RECORD}")]
        homes = tuple(name.removesuffix(layout.RECORD) for name in inner)
        names = inner + [home + layout.LOCK for home in homes]
        own = [name for name in patterns if not name.startswith(homes)]
        names += _written_on_words(folder, own)
    if patterns:
        names.append(layout.REPORT)
    return [n for n in names if n not in _OPTIONAL or _begins(folder / n, _OPTIONAL[n])]


def _kind_on_tableaux(folder: Path) -> str | None:
    """With the files of two kinds, nobody can say which were copied there."""
    kinds = [k for k, (name, start, _) in _ON_TABLEAUX.items() if _begins(folder / name, start)]
    return kinds[0] if len(kinds) == 1 else None


def _written_on_tableaux(folder: Path) -> list[str]:
    if (kind := _kind_on_tableaux(folder)) is None:
        return []
    name, _, others = _ON_TABLEAUX[kind]
    was_run = _begins(folder / layout.SETTINGS, rf'(.*\n)?kind = "{kind}"\ndescription = ')
    return [name, *others, layout.SETTINGS, layout.SUMMARY] if was_run else [name, *others]


def _written_on_words(folder: Path, patterns: list[str]) -> list[str]:
    settings = "".join(
        _text(folder / name)
        for name in (layout.SETTINGS, layout.LEXICON_SETTINGS)
        if name in patterns
    )
    planned = re.search(r"^runs = (\d+)$", settings, re.MULTILINE)
    runs = [layout.run_name(n + 1) for n in range(int(planned[1]) if planned else 0)]
    runs = [run for run in runs if (folder / run).is_dir()]
    has_tests = re.search(r",test,[^,\n]*$", _text(folder / layout.STIMULI), re.MULTILINE)
    unwritten = set() if has_tests else {layout.ITEMS}
    if planned and not (folder / layout.TABLE).exists():  # it was never finished
        unwritten |= {layout.ITEMS, layout.SUMMARY, layout.FIGURE}
    names = []
    for pattern in patterns:
        if pattern.startswith(f"{layout.RUNS}/"):
            leaf = pattern.rpartition("/")[2]
            names += [f"{run}/{leaf}" for run in runs if leaf != layout.ITEMS or has_tests]
        elif pattern.startswith(f"{layout.CHECKPOINTS}/"):
            found = (path.relative_to(folder).as_posix() for path in folder.glob(pattern))
            names += [name for name in found if re.search(r"/(\d+-[0-9a-f]{12}\.npz$|tmp)", name)]
        elif pattern not in unwritten:
            names.append(pattern)
    return names


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def _begins(path: Path, pattern: str) -> bool:
    return bool(re.match(pattern, _text(path)[:4000], re.DOTALL))


def resyllabified(word: Word, chart: Chart) -> Word:
    """A word with the syllables that sonority gives it, and its primary stress.

    That is how the lexicon learner of format 1 saw words.

    >>> from phonology import IPA, read_word
    >>> resyllabified(read_word("atˈla.s"), IPA).transcription()
    'a.ˈtlas'
    """
    skeleton = list(map(chart.sonority, word.segments))
    for at, role in enumerate(word.roles):
        if role & IS_STRESSED and role & IS_NUCLEUS:
            skeleton.insert(at, PRIMARY)
    roles = syllabify(tuple(skeleton))
    return word if roles == word.roles else word._replace(roles=roles)
