"""The population before the first trial."""

import random
from functools import partial
from itertools import cycle, islice

import msgspec
from deap import base

from breeder.evolution.individual import Individual, frozen_flags, individuals
from breeder.evolution.operators import mutate
from breeder.experiment.settings import MAX_POPULATION, Settings
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.trees import genome as g
from phonology.trees.parser import parse

_BLANKS = {"penalty": ["*ω"], "reward": ["+ω"], "both": ["*ω", "+ω"]}
_GROWTH = {"exposure": 1, "exposure_below": 1, "gain": 0.4, "specify": 0.5, "lose": 0, "relax": 0}
_ATTEMPTS = 100
_INNATE_SHARE = 0.2


def founders(settings: Settings, chart: Chart, size: int) -> tuple[list[g.Genome], slice]:
    """The starting, innate and blank trees that make up `size`, and where the blanks are.

    Those of frozen weight take no part in selection, and so come on top of `size`.
    """
    counted: list[g.Genome] = []
    on_top: list[g.Genome] = []
    for start in settings.constraint:
        tree = parse(start.tree, chart)
        flags = frozen_flags(start.freeze)
        if tree.is_faithfulness and not settings.mutation.correspond:
            flags |= g.FROZEN_FORM
        if start.weight / settings.zeta + len(counted) + len(on_top) > MAX_POPULATION:
            raise InputError(f"The starting constraints need over {MAX_POPULATION:,} copies.")
        copies = max(1, round(start.weight / settings.zeta))
        genomes = [g.with_frozen_flags(tree.genome, flags)] * copies
        (on_top if "weight" in start.freeze else counted).extend(genomes)
    if len(counted) > size:
        raise InputError(
            f"The starting constraints need {len(counted)} copies at zeta = {settings.zeta}, "
            f"but the population is {size}. Raise population or zeta, or freeze their weights."
        )
    innate = [parse(text, chart).genome for text in settings.innate]
    counted += islice(cycle(innate), int(_INNATE_SHARE * (size - len(counted))))
    blanks = [parse(text, chart).genome for text in _BLANKS[settings.polarity]]
    return counted + (blanks * size)[: size - len(counted)] + on_top, slice(len(counted), size)


def population(toolbox: base.Toolbox, n: int | None = None) -> list[Individual]:
    """The experiment's starting individuals: `n` of them, and any whose weight is frozen."""
    settings, environment = toolbox.experiment.settings, toolbox.environment
    genomes, blanks = founders(settings, environment.chart, settings.population if n is None else n)
    members = individuals(genomes, environment)
    if not starts_blank(toolbox) and (made := [toolbox.individual() for _ in members[blanks]]):
        if isinstance(made[0], Individual):  # The starting constraints need the same fitness.
            members = list(map(type(made[0]), members))
        members[blanks] = made
    return members


def starts_blank(toolbox: base.Toolbox) -> bool:
    """Whether neither the settings nor an `individual` of the user's ask for other trees."""
    entry = getattr(toolbox, "individual", None)
    is_ours = isinstance(entry, partial) and entry.func is random_individual and not entry.keywords
    return toolbox.experiment.settings.start == "blank" and (is_ours or entry is None)


def random_individual(toolbox: base.Toolbox, rounds: int = 3) -> Individual:
    """A random viable tree, grown from a blank one by up to `rounds` rounds of mutation."""
    settings, environment = toolbox.experiment.settings, toolbox.environment
    rates = msgspec.structs.replace(settings.mutation, **_GROWTH)
    blank = parse(random.choice(_BLANKS[settings.polarity]), environment.chart).genome
    for _ in range(_ATTEMPTS):
        (individual,) = individuals([blank], environment)
        for _ in range(random.randint(1, rounds)):
            mutate(individual, rates)
        if toolbox.evaluator.pool(phase=0).is_viable(individual.genome):
            break
    return individual
