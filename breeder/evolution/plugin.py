"""An experiment as a `deap.base.Toolbox`."""

import contextlib
import functools
import pkgutil
import random
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from deap import base, tools

from breeder.evolution import operators
from breeder.evolution.founding import founders
from breeder.evolution.individual import Habitat, Individual, genome_of, individuals
from breeder.evolution.lifting import Lifted
from breeder.evolution.pool import contrast_of
from breeder.evolution.rules import evolvable
from breeder.evolution.run import Run
from breeder.experiment.loading import Experiment, load
from breeder.experiment.settings import Settings
from phonology.errors import InputError, suggestion
from phonology.trees.tree import Tree

MOST_KNOWN = 200_000  # fitness values that `evaluate` remembers

SCHEMES: dict[str, Callable[..., Any]] = {
    "winnow": operators.select_winnow,
    "roulette": tools.selRoulette,
    "sus": tools.selStochasticUniversalSampling,
    "tournament": tools.selTournament,
    "lexicase": tools.selLexicase,
    "best": tools.selBest,
    "random": tools.selRandom,
}


class Strategy:
    """The ask-and-tell face of a run, for `deap.algorithms.eaGenerateUpdate`: a trial a turn."""

    def __init__(self, toolbox: base.Toolbox) -> None:
        self.toolbox = toolbox
        self.run: Run | None = None
        self._erred: bool | None = None  # None outside a turn
        self._population: list[Individual] = []
        self._moment: tuple[Run | None, int] = None, 0
        self._known: dict[bytes, tuple[float]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_population": []}

    @staticmethod
    def new_seed() -> int:
        return random.getrandbits(36)

    def start(self, seed: int | None = None) -> Run:
        """Begin a new run."""
        self._erred, self._population = None, []
        return Run(self.toolbox, self.new_seed() if seed is None else seed)

    def generate(self) -> list[Individual]:
        """Present the next trial, and return the population that faced it."""
        run = self.run or self.start()
        if run.trial == len(run.sequence):
            more = run.experiment.trials(run.seed + run.trial, run.experiment.stages[-1:])
            run.sequence.extend(more)
        if not self._population or self._moment != (run, run.trial):
            self._population = run.operators.unpack(run.members)
        run.limit_to(1)
        self._erred = run.challenge()
        self._moment, self._known = (run, run.trial), {}
        return self._population

    def evaluate(self, individual: Tree) -> tuple[float]:
        """An individual's expected number of offspring: (1 + ε)^d after an error, or else 1."""
        if self._erred is False:
            return (1.0,)
        run = self.run or self.start()
        if self._moment != (run, run.trial):
            self._moment, self._known, self._population = (run, run.trial), {}, []
        genome = individual.genome
        key = genome.tobytes()
        if len(self._known) > MOST_KNOWN + len(run.members):
            run.members, self._known = run.pool.keep_only(run.members), {}
        if not self._known:
            # Most individuals will be members, and those are scored in one call.
            kinds, _ = run.pool.census(run.members)
            keys = (run.pool.genotypes[kind].tobytes() for kind in kinds)
            self._known = dict(zip(keys, zip(run.fitness(kinds).tolist()), strict=True))
        if key not in self._known:
            self._known[key] = (float(run.fitness(run.pool.add([genome]))[0]),)
        return self._known[key]

    def update(self, population: Sequence[Individual]) -> None:
        """If the trial was an error, replace the population with its offspring."""
        run, erred, self._erred = self.run, self._erred, None
        if run is None or erred is None:
            raise InputError("update follows generate.")
        self._population = list(population)
        if erred and not run.outgrown:
            fitness = np.array([individual.fitness.values[0] for individual in population])
            run.members = run.pool.add([genome_of(individual) for individual in population])
            run.operators = Lifted(self.toolbox, run.settings, run.pool, run.habitat, run.rng)
            run.reproduce(operators.checked_fitness(fitness))
            run.warn_if_outgrown()
            self._population = []


def toolbox(
    experiment: str | Path | Experiment = "voicing",
    settings: Mapping[str, Any] | None = None,
    preset: str | None = None,
) -> base.Toolbox:
    """A toolbox with population, mate, mutate, evaluate, select, generate and update.

    Register anything of your own in their place, or unregister mate or mutate to switch it off.

    >>> box = toolbox("voicing", {"selection": "tournament"})
    >>> box.select.keywords, box.population(n=2)
    ({'tournsize': 3}, [<Individual *ω>, <Individual *ω>])
    """
    experiment = load(experiment, settings, preset)
    chosen, words = experiment.settings, experiment.task.training_words
    segments = sorted({segment for word in words for segment in word.segments})
    box = base.Toolbox()
    box.experiment, box.strategy = experiment, Strategy(box)
    box.habitat = Habitat(experiment.chart, words, chosen.zeta)
    seen = (experiment.task.seen[stage.name] for stage in experiment.stages)
    box.contrasts = [contrast_of(words[:count], experiment.chart) for count in seen]
    equip(box, chosen, segments, experiment.folder)
    box.register("population", _population, chosen, box.habitat)
    for name in ("evaluate", "generate", "update"):
        box.register(name, getattr(box.strategy, name))
    return box


def equip(box: base.Toolbox, settings: Settings, segments: Sequence[str], folder: Path) -> None:
    """Register the mate, mutate and select that some settings ask for."""
    features = evolvable(box.habitat.chart, settings.limits, segments)
    box.limits = msgspec.structs.replace(settings.limits, features=features)
    if settings.mating:
        box.register("mate", operators.mate, rate=settings.mating_rate, limits=box.limits)
    box.register("mutate", operators.mutate, rates=settings.mutation, limits=box.limits)
    scheme = _scheme(settings.selection, folder)
    options = {"tournsize": settings.tournament_size} if scheme is tools.selTournament else {}
    box.register("select", scheme, **options)


def _population(settings: Settings, habitat: Habitat, n: int | None = None) -> list[Individual]:
    size = settings.population if n is None else n
    return individuals(founders(settings, habitat.chart, size), habitat)


@functools.cache
def _scheme(name: str, folder: Path) -> Callable[..., Any]:
    if name.casefold() in SCHEMES:
        return SCHEMES[name.casefold()]
    if ":" not in name:
        hint = suggestion(name, [*SCHEMES, "module:function"])
        raise InputError(f"There is no selection scheme {name!r}. {hint}")
    # The user's module may be beside the experiment, or where they are working.
    with contextlib.ExitStack() as stack:
        for place in (str(folder), str(Path.cwd())):
            sys.path.append(place)
            stack.callback(sys.path.remove, place)
        try:
            scheme = pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"The selection scheme {name!r} cannot be loaded: {error}.") from None
    if not callable(scheme):
        raise InputError(f"The selection scheme {name!r} is not a function.")
    return scheme
