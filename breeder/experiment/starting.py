"""The constraints that a learner starts with because of its stimuli.

They are written into the settings, so that a folder records them.
"""

from collections.abc import Sequence
from typing import Literal

import msgspec

from breeder.experiment.settings import TEXTBOOK, Settings, StartingConstraint
from phonology.describing.evidence import Evidence
from phonology.describing.textbook import usable_constraints
from phonology.features.chart import Chart
from phonology.features.geometry import bits
from phonology.matching.corpus import lay_out
from phonology.matching.faithfulness import align, difference
from phonology.matching.planes import MOVED
from phonology.trees.parser import parse
from phonology.trees.tree import Tree
from phonology.words import Word

SHARE = 0.01  # of the population, for each of them
_MOST_SHARE = 0.5  # for all of them

Segments = tuple[str, ...]


def with_starting_constraints(settings: Settings, words: Sequence[Word], chart: Chart) -> Settings:
    """Settings that list the innate constraints, and start with the faithfulness that is needed."""
    if settings.innate == TEXTBOOK:
        settings = msgspec.structs.replace(settings, innate=_familiar(Evidence(words, chart)))
    return _with_faithfulness(settings, words, chart)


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


def _with_faithfulness(settings: Settings, words: Sequence[Word], chart: Chart) -> Settings:
    """Settings that start with Max, Dep, and the Ident or Linearity that any word violates."""
    if not settings.faithfulness or not any(word.source for word in words):
        return settings
    given = [parse(start.tree, chart) for start in settings.constraint]
    names = ["Max", "Dep", *(f"Ident({feature})" for feature in _changed(words, chart))]
    if lay_out(words, chart).planes[MOVED].any():
        names.append("Linearity")
    freeze: tuple[Literal["form"], ...] = () if settings.mutation.correspond else ("form",)
    copies = max(1, int(settings.population * min(SHARE, _MOST_SHARE / len(names))))
    added = [
        StartingConstraint(tree=name, weight=round(copies * settings.zeta, 12), freeze=freeze)
        for name in names
        if parse(name, chart) not in given
    ]
    return msgspec.structs.replace(settings, constraint=(*settings.constraint, *added))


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
        (before, after)
        for middles in {_middles(word.source, word.segments) for word in words if word.source}
        for before, after in align(*middles, chart)
        if before and after and before != after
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
