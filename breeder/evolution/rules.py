"""The rates and limits of variation, as one record that the kernels read."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain
from operator import or_
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from breeder.experiment.variation import Limits, Mutation
from phonology import roles as r
from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart
from phonology.features.geometry import bits
from phonology.features.ipa import BEYOND_THE_PAPER, IpaChart
from phonology.matching import planes as p
from phonology.matching.corpus import lay_out
from phonology.matching.faithfulness import difference
from phonology.trees import genome as g
from phonology.trees.parser import parse
from phonology.words import Word

MAX_RESTRICTIONS = 64
USUAL_RESTRICTIONS = {"[+high +low]": ("high", "low"), "[+sg +cg]": ("sg", "cg")}

Rules = Any  # a record of the type below, which a kernel passes on as one pointer
RULES = np.dtype(
    [(name, float) for name in (*Mutation.__struct_fields__, "mating")]
    + [(name, np.int64) for name in ("syllables", "max_rows", "restriction_count")]
    + [("reshapes", np.int64)]  # whether any mutation of a whole tree is on
    + [(name, np.int64) for name in ("features", "binary", "classes")]  # masks over the geometry
    # By kind of node: a bit for each kind that it may gain, and the properties that it may demand.
    + [(name, np.int64, (g.CHANGE + 1,)) for name in ("dependents", "properties")]
    + [(name, np.int64) for name in ("levels", "edits")]  # for `wrap` and for `correspond`
    + [(name, np.int64, (64,)) for name in ("subtree", "below", "path")]
    + [(name, np.int64, (MAX_RESTRICTIONS,)) for name in ("banned", "banned_plus")],
    align=True,
)


def make_rules(
    chart: Chart, mutation: Mutation, limits: Limits, mating: float = 1.0
) -> NDArray[Any]:
    """An array of one record. Features are chosen for the whole chart unless they are listed."""
    geometry, rules = chart.geometry, np.zeros(1, RULES)
    for name, rate in msgspec.structs.asdict(mutation).items():
        rules[name] = rate
    rules["mating"], rules["syllables"] = mating, limits.syllables
    rules["max_rows"], rules["binary"] = limits.nodes + 1, geometry.binary
    for name in evolvable(chart, limits, list(chart.table)):
        rules["features"] |= geometry.path[geometry.index(name)]
    rules["classes"] = rules["features"] & ~geometry.binary & ~1
    _fill_hierarchy(rules[0], chart, limits)
    whole = ("flatten", "wrap", "correspond", "pairs", "unbind", "bind", "tier")
    rules["reshapes"] = any(rules[name] for name in whole)
    for table in ("subtree", "below", "path"):
        rules[table][0, : len(geometry.names)] = getattr(geometry, table)
    banned = _restrictions(chart, limits)
    rules["restriction_count"] = len(banned)
    for at, root in enumerate(banned):
        rules["banned"][0, at], rules["banned_plus"][0, at] = root[g.PRESENT], root[g.PLUS]
    return rules


def _fill_hierarchy(rules: Any, chart: Chart, limits: Limits) -> None:
    """A mutation that has nothing to work with gets the rate 0, and so costs nothing."""
    hierarchy = chart.hierarchy
    every = {name for each in g.PROPERTIES for name in (each.name, each.opposite)}
    inner = {level.label: hierarchy.kinds[level.label] for level in hierarchy.levels[1:]}
    for what, given, known in (
        ("level", limits.levels, inner),
        ("property", limits.properties, every),
    ):
        for name in set(given or ()).difference(known):
            raise InputError(f"There is no {what} {name!r}. {suggestion(name, sorted(known))}")
    levels = {inner[name] for name in (inner if limits.levels is None else limits.levels)}
    rules["levels"] = sum(1 << kind for kind in levels - {g.SYLLABLE})
    usable = int(rules["levels"]) | limits.syllables << g.SYLLABLE | 1 << g.ROOT
    for kind, below in hierarchy.below.items():
        rules["dependents"][kind] = sum(1 << each for each in below) & usable
    names = every if limits.properties is None else set(limits.properties)
    for each in g.PROPERTIES:
        if each.name not in names and each.opposite not in names:
            continue
        if each.flag & g.OF_THE_INPUT:
            rules["edits"] |= each.flag
        else:
            rules["properties"][list(each.kinds)] |= each.flag
    needs = {"wrap": "levels", "annotate": "properties", "negate": "classes", "correspond": "edits"}
    for mutation, need in needs.items():
        if not rules[need].any():
            rules[mutation] = 0


def fitted(limits: Limits, words: Sequence[Word], chart: Chart) -> Limits:
    """Limits that list the features, levels and properties that these words give a use to."""
    segments = sorted({s for word in words for s in (*word.segments, *(word.source or ()))})
    shapes = {word.roles: word for word in words}
    roles = reduce(or_, chain.from_iterable(shapes), 0)
    levels = tuple(
        level.label
        for kind, level in chart.hierarchy.by_kind.items()
        if kind not in (g.WORD, g.SYLLABLE) and roles & r.starts(kind)
    )
    is_complex, has_inputs = "Morph" in levels, any(word.source for word in words)
    useful = {
        "stressed": roles & r.STRESS,
        "primary": roles & r.IS_SECONDARY,
        "head": set(levels) - {"Morph"},
        "parsed": len(set(levels) - {"Morph"}) > 1,
        "footed": roles & r.IN_FOOT,
        **dict.fromkeys(("affix", "initial", "final"), is_complex),
        **dict.fromkeys(("onset", "coda", "deleted", "inserted", "moved"), has_inputs),
    }
    planes = lay_out([word._replace(source=None) for word in words], chart).planes
    for name, plane in (("heavy", p.HEAVY), ("superheavy", p.SUPERHEAVY)):
        useful[name] = planes[plane].any() and (planes[p.SEGMENT] & ~planes[plane]).any()
    return msgspec.structs.replace(
        limits,
        features=evolvable(chart, limits, segments),
        levels=levels if limits.levels is None else limits.levels,
        properties=tuple(name for name in useful if useful[name])
        if limits.properties is None
        else limits.properties,
    )


def evolvable(chart: Chart, limits: Limits, segments: Sequence[str]) -> tuple[str, ...]:
    """The nodes of the geometry that mutation may add, given the segments of the stimuli."""
    geometry = chart.geometry
    if not isinstance(limits.features, str):
        return tuple(geometry.names[geometry.index(name)] for name in limits.features)
    allowed = geometry.subtree[0]
    kinds = list({chart.masks(segment): segment for segment in segments}.values())
    if limits.features == "contrastive":
        allowed = 0
        for segment in kinds:
            allowed |= difference(kinds[0], segment, chart)
    elif limits.features == "paper" and isinstance(chart, IpaChart):
        extras = [node for name in BEYOND_THE_PAPER if (node := geometry.find(name))]

        def distinct(mask: int) -> int:
            return len({(has & mask, plus & mask) for has, plus in map(chart.masks, kinds)})

        for node in reversed(extras):
            if distinct(allowed & ~(1 << node)) == len(kinds):
                allowed &= ~(1 << node)
    allowed = allowed & ~geometry.tone | _tone_features(chart, kinds)
    return tuple(geometry.names[node] for node in bits(allowed & ~1))


def _tone_features(chart: Chart, segments: Sequence[str]) -> int:
    """Tone, if any segment has it, and the first feature to divide the tones in each way."""
    tonal = chart.geometry.tone
    tones = [(has, plus) for has, plus in map(chart.masks, segments) if has & tonal]
    first: dict[frozenset[frozenset[int]], int] = {}
    for node in bits(tonal if tones else 0):
        values = [(has >> node & 1, plus >> node & 1) for has, plus in tones]
        parts = (frozenset(i for i, v in enumerate(values) if v == value) for value in values)
        first.setdefault(frozenset(parts), node)
    return sum(1 << node for node in first.values())


def _restrictions(chart: Chart, limits: Limits) -> list[g.Genome]:
    geometry, texts = chart.geometry, limits.restrictions
    if texts is None:
        texts = tuple(
            text
            for text, names in USUAL_RESTRICTIONS.items()
            if all(geometry.is_binary(geometry.find(name) or 0) for name in names)
        )
    if len(texts) > MAX_RESTRICTIONS:
        raise InputError(f"There are more than {MAX_RESTRICTIONS} restrictions, the limit.")
    roots = []
    for text in texts:
        genome = parse(text, chart).genome
        plain = not genome[:, g.FLAGS].any() and not genome[:, g.LETTER :].any()
        plain &= not (genome[:, g.PLUS] & ~geometry.binary).any()
        if genome[:, g.KIND].tolist() != [g.WORD, g.ROOT] or genome[0, g.PRESENT] or not plain:
            raise InputError(f"A restriction is one bundle, such as [+high +low], not {text!r}.")
        roots.append(genome[1])
    return roots
