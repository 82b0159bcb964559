"""The constraints and tiers that a user gives the learner."""

from typing import NamedTuple

import numpy as np

from breeder.evolution.genotypes import Members
from breeder.search.lexicon import Lexicon
from breeder.search.settings import LexiconSettings
from phonology.errors import InputError
from phonology.trees import genome as g
from phonology.trees.parser import parse


class Given(NamedTuple):
    constraints: list[g.Genome]
    tiers: Members  # a row of two masks for each
    on_tiers: list[list[str]]  # the segments of each


def given_in(settings: LexiconSettings, lexicon: Lexicon) -> Given:
    chart = lexicon.chart
    trees = list(dict.fromkeys(parse(text, chart) for text in settings.constraints))
    for tree in trees:
        if tree.is_faithfulness or tree.genome[0, g.FLAGS] & g.REWARD:
            raise InputError(f"A lexicon's constraints ban structures, and {tree} does not.")
    if len(trees) > settings.grammar_size:
        raise InputError(f"There are {len(trees)} starting constraints. Raise grammar_size.")
    tiers, on_tiers = np.empty((len(settings.tiers), 2), np.int64), []
    for at, text in enumerate(settings.tiers):
        present, plus = tiers[at] = parse(f"*[] on tier {text}", chart).genome[
            0, g.PRESENT : g.LETTER
        ]
        on_tiers.append(chart.natural_class(int(present), int(plus), lexicon.inventory.symbols))
        if not on_tiers[-1]:
            raise InputError(f"No segment of the lexicon is on the tier {text}.")
    return Given([np.array(tree.genome) for tree in trees], tiers, on_tiers)
