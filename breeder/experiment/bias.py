"""A substantive bias: weights that a learner has before it learns, and never loses."""

import math
from pathlib import Path

import msgspec

from breeder.experiment.settings import MAX_WEIGHT, Settings, StartingConstraint
from phonology.errors import located
from phonology.features.chart import Chart
from phonology.tables import InputTable, read_table
from phonology.trees.parser import parse
from phonology.trees.tree import Tree


def with_bias(settings: Settings, folder: Path, chart: Chart) -> Settings:
    """Settings with frozen starting constraints for the table that `bias` names."""
    if settings.bias is None:
        return settings
    table = read_table(folder / settings.bias)
    read = _prior_weights if table.find_header("constraint") else _similarities
    added = [
        StartingConstraint(tree=str(tree), weight=weight, freeze=("form", "weight"))
        for tree, weight in read(table, chart).items()
        if weight
    ]
    return msgspec.structs.replace(settings, constraint=(*settings.constraint, *added))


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
