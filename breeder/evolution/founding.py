"""The population before the first trial."""

import numpy as np

from breeder.experiment.settings import MAX_POPULATION, Settings
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.trees import genome as g
from phonology.trees.parser import parse

_FREEZES = {"form": g.FROZEN_FORM, "weight": g.FROZEN_WEIGHT}


def founders(settings: Settings, chart: Chart, size: int) -> list[g.Genome]:
    """The starting constraints, and clones that mark every word once to make up `size`.

    Those of frozen weight take no part in selection, and so come on top of `size`.
    """
    counted: list[g.Genome] = []
    on_top: list[g.Genome] = []
    for start in settings.constraint:
        genome = parse(start.tree, chart).genome.copy()
        genome[0, g.FLAGS] |= sum(_FREEZES[what] for what in set(start.freeze))
        if genome[0, g.KIND] == g.FAITHFULNESS:
            genome[0, g.FLAGS] |= g.FROZEN_FORM
        if start.weight / settings.zeta + len(counted) + len(on_top) > MAX_POPULATION:
            raise InputError(f"The starting constraints need over {MAX_POPULATION:,} copies.")
        copies = max(1, round(start.weight / settings.zeta))
        (on_top if "weight" in start.freeze else counted).extend([genome] * copies)
    if len(counted) > size:
        raise InputError(
            f"The starting constraints need {len(counted)} copies at zeta = {settings.zeta}, "
            f"but the population is {size}. Raise population or zeta, or freeze their weights."
        )
    signs = {"penalty": [0], "reward": [g.REWARD], "both": [0, g.REWARD]}[settings.polarity]
    blanks = [np.array([g.row(g.WORD, sign)], np.int64) for sign in signs]
    return counted + (blanks * size)[: size - len(counted)] + on_top
