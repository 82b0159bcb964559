"""The constraints that a learner starts with because of its stimuli, or of a substantive bias.

They are written into the settings, so that a folder records them.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from breeder.experiment.settings import MAX_WEIGHT, TEXTBOOK, Settings, StartingConstraint
from phonology.describing.evidence import Evidence
from phonology.describing.textbook import usable_constraints
from phonology.errors import located
from phonology.features.chart import Chart
from phonology.features.geometry import bits
from phonology.matching.corpus import lay_out
from phonology.matching.faithfulness import NONE, difference, origins_of
from phonology.matching.planes import MOVED
from phonology.tables import InputTable, read_table
from phonology.trees.parser import parse
from phonology.trees.tree import Tree
from phonology.words import Word

SHARE = 0.01  # of the population, for each of them
_MOST_SHARE = 0.5  # for all of them

Segments = tuple[str, ...]
Constraints = tuple[StartingConstraint, ...]


def with_starting_constraints(
    settings: Settings, words: Sequence[Word], chart: Chart, folder: Path
) -> Settings:
    """Settings that list the innate constraints, the faithfulness that is needed, and any bias."""
    innate, constraints = settings.innate, settings.constraint
    if innate == TEXTBOOK:
        innate = _familiar(Evidence(words, chart))
    if settings.faithfulness and any(word.source for word in words):
        constraints += _faithfulness(settings, words, chart)
    if settings.bias is not None:
        constraints += _bias(read_table(folder / settings.bias), chart)
    return msgspec.structs.replace(settings, innate=innate, constraint=constraints)


def _familiar(evidence: Evidence) -> tuple[str, ...]:
    """The markedness constraints of the textbook that tell some words apart.

    Of those that mark the same words, the first is taken.
    """
    trees = [tree for tree in usable_constraints(evidence) if not tree.is_faithfulness]
    distinct: dict[bytes, Tree] = {}
    for tree, marks in zip(trees, evidence.marks([tree.genome for tree in trees]), strict=True):
        if marks.min() < marks.max():
            distinct.setdefault((marks > 0).tobytes(), tree)
    return tuple(map(str, distinct.values()))


def _faithfulness(settings: Settings, words: Sequence[Word], chart: Chart) -> Constraints:
    """Max, Dep, and the Ident or Linearity that any word violates, unless they are given."""
    given = [parse(start.tree, chart) for start in settings.constraint]
    names = ["Max", "Dep", *(f"Ident({feature})" for feature in _changed(words, chart))]
    if lay_out(words, chart).planes[MOVED].any():
        names.append("Linearity")
    freeze: tuple[Literal["form"], ...] = () if settings.mutation.correspond else ("form",)
    copies = max(1, int(settings.population * min(SHARE, _MOST_SHARE / len(names))))
    return tuple(
        StartingConstraint(tree=name, weight=round(copies * settings.zeta, 12), freeze=freeze)
        for name in names
        if parse(name, chart) not in given
    )


def _middles(source: Segments, surface: Segments) -> tuple[Segments, Segments]:
    """An input and an output without their shared ends, which many candidates then have alike."""
    while source and surface and source[0] == surface[0]:
        source, surface = source[1:], surface[1:]
    while source and surface and source[-1] == surface[-1]:
        source, surface = source[:-1], surface[:-1]
    return source, surface


def _changed(words: Sequence[Word], chart: Chart) -> list[str]:
    """The features that candidates change. Of those that always change together, the first.

    `solve` takes fewer, by `changes.faithfulness_for`. To share that would change saved runs.
    """
    links = {
        (source[origin], after)
        for source, surface in {_middles(w.source, w.segments) for w in words if w.source}
        for origin, after in zip(origins_of(source, surface, chart), surface, strict=True)
        if origin != NONE and source[origin] != after
    }
    nodes = 0
    for before, after in links:
        changed = difference(before, after, chart)
        nodes |= changed & chart.geometry.binary or changed
    changes = [difference(before, after, chart) for before, after in links]
    first: dict[tuple[int, ...], int] = {}
    for node in bits(nodes):
        first.setdefault(tuple(bool(each & chart.geometry.subtree[node]) for each in changes), node)
    return [chart.geometry.names[node] for node in first.values()]


def _bias(table: InputTable, chart: Chart) -> Constraints:
    """Weights that a learner has before it learns, and never loses."""
    read = _prior_weights if table.find_header("constraint") else _similarities
    return tuple(
        StartingConstraint(tree=str(tree), weight=weight, freeze=("form", "weight"))
        for tree, weight in read(table, chart).items()
        if weight
    )


def _prior_weights(table: InputTable, chart: Chart) -> dict[Tree, float]:
    weights = {}
    for row in table.records("constraint", "weight"):
        with located(f"{table.path}, row {row.line}"):
            tree = parse(row["constraint"], chart)
        if tree in weights:
            raise table.error(row, "constraint", f"{tree} is listed twice.")
        weights[tree] = table.number(row, "weight")
        if not 0 <= weights[tree] <= MAX_WEIGHT:
            problem = f"a weight is from 0 to {MAX_WEIGHT:g}. To reward, write + in place of *."
            raise table.error(row, "weight", problem)
    return weights


def _similarities(table: InputTable, chart: Chart) -> dict[Tree, float]:
    """*x→y weighs -ln s, so that the odds of the change are s, as in Luce's choice model."""
    weights: dict[Tree, float] = {}
    mirrored: dict[Tree, float] = {}
    for row in table.records("input", "output", "similarity"):
        similarity = table.number(row, "similarity")
        if not 0 < similarity <= 1:
            raise table.error(row, "similarity", "it must be above 0, and at most 1.")
        old, new = row["input"], row["output"]
        if old == new:
            continue
        with located(f"{table.path}, row {row.line}"):
            there, back = parse(f"*{old}→{new}", chart), parse(f"*{new}→{old}", chart)
        if there in weights:
            raise table.error(row, None, f"{old} → {new} is listed twice.")
        weights[there] = mirrored[back] = round(-math.log(similarity), 6)
    return mirrored | weights
