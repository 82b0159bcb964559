"""An experiment as a `deap.base.Toolbox`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import msgspec
from deap import base, tools

from breeder.evolution import initialization, operators
from breeder.evolution.fitness import Evaluator
from breeder.evolution.individual import Environment
from breeder.evolution.packed import undecorated, wants_cases
from breeder.evolution.rules import evolvable, fitted
from breeder.evolution.run import Run, seed_for
from breeder.experiment.callables import load_function
from breeder.experiment.loading import Experiment, load
from breeder.experiment.settings import Settings
from breeder.experiment.variation import Limits
from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart

SCHEMES: dict[str, Callable[..., Any]] = {
    "winnow": operators.select_winnow,
    "roulette": tools.selRoulette,
    "sus": tools.selStochasticUniversalSampling,
    "tournament": tools.selTournament,
    "lexicase": tools.selLexicase,
    "best": operators.select_best,
    "random": tools.selRandom,
}
PARTNERS: dict[str, Callable[..., Any]] = {
    "fitter": operators.fitter_partners,
    "random": operators.random_partners,
}


class Toolbox(base.Toolbox):
    """DEAP's toolbox, with what its operators work on."""

    environment: Environment
    compiled: bool  # if false, every operator is called from Python
    experiment: Experiment
    evaluator: Evaluator
    strategy: "Strategy"
    seed: int | None = None  # for a run that is given none, if the settings name one

    def __copy__(self) -> Self:
        """A toolbox whose `generate`, `update` and `population` use its own entries."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        if not hasattr(self, "strategy"):
            return twin
        twin.strategy = Strategy(twin)
        for alias in ("generate", "update", "population", "individual"):
            entry = getattr(self, alias, None)
            if not isinstance(entry, partial):
                continue
            if entry.args and entry.args[0] is self:
                twin.register(alias, entry.func, twin, *entry.args[1:], **entry.keywords)
            elif getattr(entry.func, "__self__", None) is self.strategy:
                twin.register(alias, getattr(twin.strategy, entry.func.__name__))
            elif getattr(undecorated(entry), "__self__", None) is self.strategy:
                raise InputError(f"Copy a toolbox before you decorate its {alias}, not after.")
        return twin

    @property
    def limits(self) -> Limits:
        """The experiment's limits, with the features listed."""
        return self.environment.limits

    def decorate(self, alias: str, *decorators: Callable[..., Any]) -> None:
        """As in DEAP. The entry remembers what it wraps, so that lexicase still gets its cases."""
        wrapped = getattr(self, alias)
        super().decorate(alias, *decorators)
        getattr(self, alias).__wrapped__ = wrapped


class Strategy:
    """The ask-and-tell face of a run, for `deap.algorithms.eaGenerateUpdate`: a trial a turn."""

    def __init__(self, toolbox: Toolbox) -> None:
        self.toolbox = toolbox
        self.run: Run | None = None
        self._erred: bool | None = None  # None outside a turn
        self._population: list[Any] = []
        self._trial = -1  # when `_population` was the run's

    def start(self, seed: int | None = None, population: Sequence[Any] | None = None) -> Run:
        """Begin a new run. The default seed is that of `evolve`."""
        self.run = Run(self.toolbox, seed_for(self.toolbox, seed), population=population)
        self._erred, self._trial = None, -1
        return self.run

    def generate(self) -> list[Any]:
        """Present the next trial, and return the population that faced it."""
        run = self.run or self.start()
        if run.trial == len(run.sequence):
            more = run.experiment.trials(run.seed + run.trial, run.experiment.stages[-1:])
            run.sequence.extend(more)
        if self._trial != run.trial:
            self._population = run.population()
        self._erred = run.present(run.trial + 1)
        self._trial = run.trial
        return self._population

    def update(self, population: list[Any]) -> None:
        """Learn from the trial, and make the evaluated `population` the next one, in place."""
        run, erred, self._erred = self.run, self._erred, None
        if run is None or erred is None:
            raise InputError("update follows generate.")
        self._population = population
        if not run.outgrown and (erred or run.decays_every_trial):
            packed = run.operators.pack(population)
            if population and packed.fitness is None:
                raise InputError("Evaluate every individual between generate and update.")
            (run.reproduce if erred else run.decay)(run.split(packed))
            run.warn_if_outgrown()
            population[:] = run.population()


def toolbox(
    experiment: str | Path | Experiment = "voicing",
    settings: Mapping[str, Any] | None = None,
    preset: str | None = None,
) -> Toolbox:
    """An experiment's operators. Register anything of your own in their place.

    Parameters
    ----------
    experiment, settings, preset
        As in `breeder.load`.

    Examples
    --------
    >>> box = toolbox("voicing", {"selection": "tournament"})
    >>> box.select.keywords, box.population(n=2)
    ({'tournsize': 3}, [<Individual *ω>, <Individual *ω>])
    """
    experiment = load(experiment, settings, preset)
    chosen, words = experiment.settings, experiment.task.training_words
    if chosen.learner != "breeder":
        raise InputError(
            f"A toolbox holds a breeder's operators. The learner {chosen.learner!r} has none. "
            "Use breeder.run for it, or set learner to 'breeder'."
        )
    fit = msgspec.structs.replace(chosen, limits=fitted(chosen.limits, words, experiment.chart))
    box = bare_toolbox(experiment.chart, (), fit, experiment.folder)
    box.environment = box.environment._replace(words=words)
    box.experiment, box.strategy = experiment, Strategy(box)
    if chosen.seed or "seed" in (settings or {}):
        box.seed = experiment.seed_of(1)
    box.evaluator = Evaluator(experiment, box.limits)
    box.register("individual", initialization.random_individual, box)
    box.register("population", initialization.population, box)
    box.register("assess", box.evaluator.assess)
    box.register("generate", box.strategy.generate)
    box.register("update", box.strategy.update)
    if chosen.evaluate:
        _register(box, "evaluate", "evaluate", chosen.evaluate, experiment.folder)
    else:
        cases = {"cases": chosen.lexicase_cases} if wants_cases(box) else {}
        box.register("evaluate", box.evaluator.evaluate, **cases)
    if chosen.survive:
        _register(box, "survive", "survive", chosen.survive, experiment.folder)
    elif chosen.survival != "generational":
        box.register("survive", tools.selBest)
    if chosen.elitism:
        box.register("elite", tools.selBest)
    if chosen.islands > 1 and chosen.migrants:
        box.register("migrate", _migrate, k=chosen.migrants)
    _check_sizes(chosen)
    return box


def bare_toolbox(
    chart: Chart, segments: Sequence[str], settings: Settings, folder: Path = Path()
) -> Toolbox:
    """The select, partner, mate and mutate that some settings ask for, with no experiment."""
    box, features = Toolbox(), evolvable(chart, settings.limits, segments)
    limits = msgspec.structs.replace(settings.limits, features=features)
    box.environment = Environment(
        chart, (), settings.zeta, limits, settings.fitness_weights, settings.mutation
    )
    box.compiled = settings.compiled
    if settings.mating and settings.mate:
        if settings.mating_rate != 1:
            raise InputError("mating_rate is an argument of our own mating. Give yours its own.")
        _register(box, "mate", "mate", settings.mate, folder)
    elif settings.mating:
        box.register("mate", operators.mate, rate=settings.mating_rate, limits=limits)
    if settings.mutate:
        _register(box, "mutate", "mutate", settings.mutate, folder)
    else:
        box.register("mutate", operators.mutate, rates=settings.mutation, limits=limits)
    _register(box, "partner", "partner", settings.partner, folder, PARTNERS)
    _register(box, "select", "selection", settings.selection, folder, SCHEMES)
    if box.select.func is tools.selTournament:
        box.select.keywords.setdefault("tournsize", settings.tournament_size)
    elif box.select.func is operators.select_best:
        box.select.keywords.setdefault("share", settings.best_share)
    return box


def _register(
    box: Toolbox,
    entry: str,
    setting: str,
    text: str,
    folder: Path,
    names: Mapping[str, Callable[..., Any]] | None = None,
) -> None:
    if names and text.casefold() in names:
        box.register(entry, names[text.casefold()])
    elif names and ":" not in text:
        hint = suggestion(text, [*names, "module:function"])
        raise InputError(f"There is no {setting} scheme {text!r}. {hint}")
    else:
        function, keywords = load_function(setting, text, folder)
        box.register(entry, function, **keywords)


def _migrate(demes: list[list[Any]], k: int) -> None:
    """Each island's best take the place of the next one's, as far as the smallest can spare."""
    tools.migRing(demes, min(k, *map(len, demes)), tools.selBest)


def _check_sizes(settings: Settings) -> None:
    island = settings.population // settings.islands
    if not island or (settings.offspring or settings.islands) < settings.islands:
        raise InputError(f"{settings.islands} islands need as many individuals, and offspring.")
    if settings.elitism >= island:
        raise InputError(
            f"elitism = {settings.elitism} leaves no room for offspring among {island} individuals."
        )
