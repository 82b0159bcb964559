"""One learner in one experiment: the loop, tried on forced choices."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from deap import base, tools

from breeder.evolution.founding import founders
from breeder.evolution.genotypes import Members
from breeder.evolution.history import Recorder
from breeder.evolution.individual import Individual, genome_of
from breeder.evolution.loop import Evolution
from breeder.evolution.memory import consistency
from breeder.evolution.operators import PAPER_RATES, rules_for
from breeder.evolution.pool import Pool, Reals, powers_of
from breeder.experiment.loading import Experiment
from breeder.experiment.schedule import Trials
from breeder.experiment.settings import outgrown_message
from breeder.experiment.trial_sequence import Curve
from phonology.errors import InputError
from phonology.trees.tree import Tree


class Run(Evolution):
    """A breeder that can be stepped through its trials.

    >>> import breeder
    >>> run = Run(breeder.toolbox("voicing"), seed=1)
    >>> run.step(10)
    >>> run.trial, len(run.population())
    (10, 1000)
    """

    def __init__(
        self,
        toolbox: base.Toolbox,
        seed: int,
        *,
        trials: Trials | None = None,
        population: Sequence[Tree] | None = None,
        keep_history: bool = False,
    ) -> None:
        experiment: Experiment = toolbox.experiment
        settings, task, chart = experiment.settings, experiment.task, experiment.chart
        self.experiment, self.seed = experiment, seed
        self.sequence = experiment.sequence(seed, trials)
        self._phase = int(self.sequence.trials.phase[0])
        contrast = toolbox.contrasts[self._phase]
        pool = Pool(task.corpus, contrast, rules_for(chart, PAPER_RATES, toolbox.limits))
        if population is None:
            genomes = founders(settings, chart, settings.population)
        elif any(tree.chart != chart for tree in population):
            raise InputError("The population is not built on the experiment's feature chart.")
        else:
            genomes = [genome_of(tree) for tree in population]
        super().__init__(toolbox, settings, pool, pool.add(genomes), toolbox.habitat, seed)
        self.powers = powers_of(1 + settings.epsilon)
        self.latest_error: tuple[int, int] | None = None
        self.sizes: list[int] = []
        self.history = Recorder(len(self.sequence), settings.history if keep_history else 0)
        self._stop = len(self.sequence)
        toolbox.strategy.run = self
        self.adopt()

    @property
    def trial(self) -> int:
        """How many trials are done."""
        return self.sequence.trial

    @property
    def accuracy(self) -> float:
        """The mean chance of a right answer on the present phase's stimuli."""
        return self.sequence.accuracy

    @property
    def finished(self) -> bool:
        return self.outgrown or self.trial == len(self.sequence)

    def advance(self, trials: int | None = None) -> Iterator[None]:
        """Take some trials, or all that are left, pausing after each generation."""
        self.limit_to(trials)
        self.toolbox.strategy.run = self
        return self.generations()

    def step(self, trials: int = 1) -> None:
        """Take some trials."""
        for _ in self.advance(trials):
            pass

    def limit_to(self, trials: int | None) -> None:
        """Let `challenge` present at most this many more trials."""
        self._stop = (
            len(self.sequence) if trials is None else min(len(self.sequence), self.trial + trials)
        )

    def challenge(self) -> bool:
        sequence = self.sequence
        if not sequence.until_error(self._stop):
            return False
        self.latest_error = sequence.latest_error()
        if sequence.phase > self._phase:
            self._phase = sequence.phase
            self.members = self.pool.meet(self.toolbox.contrasts[self._phase], self.members)
        return True

    def fitness(self, members: Members) -> Reals:
        """Before the first error, d is averaged over the phase's winners and losers."""
        if self.latest_error and self.settings.memory:
            z = consistency(self.pool, members, self.sequence, self.settings.memory)
            return (1 + self.settings.epsilon) ** np.clip(z, -127, 127)
        if self.latest_error:
            return self.pool.fitness(members, *self.latest_error, self.powers)
        task = self.experiment.task
        contests = task.contests[task.phases[self._phase]]
        winners = task.numbers(row for contest in contests for row in contest.winners)
        losers = task.numbers(row for c in contests for row in c.losers or c.winners)
        kinds, inverse = np.unique(members, return_inverse=True)
        marks = self.pool.signed_marks
        d = marks(kinds, winners).mean(axis=1) - marks(kinds, losers).mean(axis=1)
        return ((1 + self.settings.epsilon) ** d)[inverse]

    def cases(self, members: Members) -> Members:
        winners, losers = self.sequence.errors()[-self.settings.lexicase_cases :].T
        kinds, inverse = np.unique(members, return_inverse=True)
        return (self.pool.signed_marks(kinds, winners) - self.pool.signed_marks(kinds, losers))[
            inverse
        ]

    def adopt(self) -> None:
        numbers, counts = self.pool.census(self.members)
        self.sequence.assess(self.pool.harmony(numbers, counts, self.settings.zeta))
        self.sizes.append(len(self.members))
        self.history.offer(self.trial, self.pool.genotypes, numbers, counts)

    def warn_if_outgrown(self) -> None:
        if self.outgrown:
            warnings.warn(outgrown_message(self.settings), RuntimeWarning, stacklevel=3)

    def curve(self) -> Curve:
        """Columns with a row a trial. `pandas.DataFrame` takes them as they are."""
        return self.sequence.curve() | {"population": self.sequence.by_trial(self.sizes)}


def evolve(
    toolbox: base.Toolbox,
    trials: int | None = None,
    seed: int | None = None,
    *,
    population: Sequence[Tree] | None = None,
    stats: tools.Statistics | tools.MultiStatistics | None = None,
    halloffame: tools.HallOfFame | None = None,
    callbacks: Sequence[Callable[[Run], Any]] = (),
) -> tuple[list[Individual], tools.Logbook]:
    """Run the breeder with a toolbox's operators. Returns the last population and a logbook.

    The logbook has a record a trial. `stats`, `halloffame` and each callback see every new
    generation, and a callback that returns True ends the run. Without a seed, one is drawn from
    the `random` module.

    >>> import breeder
    >>> population, logbook = evolve(breeder.toolbox("voicing"), trials=20, seed=1)
    >>> len(population), logbook[-1]["trial"]
    (1000, 20)
    """
    seed = toolbox.strategy.new_seed() if seed is None else seed
    experiment: Experiment = toolbox.experiment
    stages = None if trials is None else experiment.stages_of(trials)
    run = Run(toolbox, seed, trials=experiment.trials(seed, stages), population=population)
    statistics, latest = {}, {}
    if stats is not None:
        latest = stats.compile(run.population())
    for _ in run.advance():
        if stats is not None or halloffame is not None:
            generation = run.population()
            statistics[run.trial] = {} if stats is None else stats.compile(generation)
            if halloffame is not None:
                halloffame.update(generation)
        # Every callback is called, even if an earlier one asks to stop.
        if any([callback(run) for callback in callbacks]):  # noqa: C419
            break
    run.warn_if_outgrown()
    logbook, curve = tools.Logbook(), run.curve()
    logbook.header = [*curve, *(stats.fields if stats is not None else [])]
    for values in zip(*(column.tolist() for column in curve.values()), strict=True):
        latest = statistics.get(values[0], latest)
        logbook.record(**dict(zip(curve, values, strict=True)), **latest)
    return run.population(), logbook
