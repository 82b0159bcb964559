"""The rates and limits of variation, as one record that the kernels read."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from breeder.experiment.variation import Limits, Mutation
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.geometry import bits
from phonology.features.ipa import BEYOND_THE_PAPER, IpaChart
from phonology.matching.faithfulness import difference
from phonology.trees import genome as g
from phonology.trees.parser import parse

MAX_RESTRICTIONS = 64
USUAL_RESTRICTIONS = {"[+high +low]": ("high", "low"), "[+sg +cg]": ("sg", "cg")}

Rules = Any  # a record of the type below, which a kernel passes on as one pointer
RULES = np.dtype(
    [(name, float) for name in (*Mutation.__struct_fields__, "mating")]
    + [(name, np.int64) for name in ("syllables", "max_rows", "restriction_count")]
    + [(name, np.int64) for name in ("features", "binary")]  # masks over the geometry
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
    for table in ("subtree", "below", "path"):
        rules[table][0, : len(geometry.names)] = getattr(geometry, table)
    banned = _restrictions(chart, limits)
    rules["restriction_count"] = len(banned)
    for at, root in enumerate(banned):
        rules["banned"][0, at], rules["banned_plus"][0, at] = root[g.PRESENT], root[g.PLUS]
    return rules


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
    return tuple(geometry.names[node] for node in bits(allowed & ~1))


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
        if genome[:, g.KIND].tolist() != [g.WORD, g.ROOT] or genome[0, g.PRESENT] or not plain:
            raise InputError(f"A restriction is one bundle, such as [+high +low], not {text!r}.")
        roots.append(genome[1])
    return roots
