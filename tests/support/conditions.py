"""The conditions of a comparison, loaded but not run."""

from types import SimpleNamespace

from breeder.analysis.comparison.conditions import combinations, read_design
from breeder.experiment.loading import load


def cross(path, vary, settings):
    design = read_design(path)
    return [
        SimpleNamespace(
            **cell._asdict(), experiment=load(design.experiment, cell.changes, cell.preset)
        )
        for cell in combinations(design, vary, settings, path.parent)
    ]
