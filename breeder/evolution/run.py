"""One learner in one experiment: the generational loop of sections 2, 7 and 8."""

import random
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from deap import base
from numpy.typing import NDArray

from breeder.evolution import initialization
from breeder.evolution.breeding import Births
from breeder.evolution.genotypes import Members
from breeder.evolution.history import History, Recorder
from breeder.evolution.individual import as_individual
from breeder.evolution.operators import select_winnow
from breeder.evolution.packed import (
    PackedPopulation,
    PackedToolbox,
    function_of,
    seeded,
    undecorated,
    wants_cases,
)
from breeder.evolution.rng import new_rng, uniforms
from breeder.evolution.selection import Expected, resize
from breeder.experiment.schedule import Trials
from breeder.experiment.settings import outgrown_message
from breeder.experiment.trial_sequence import Curve
from phonology.errors import InputError
from phonology.grammar import Grammar
from phonology.trees import genome as g
from phonology.trees.tree import Tree

Cohort = tuple[Births, Members]  # an island's births, and the places of those that may have lived

_NOBODY = PackedPopulation(np.empty(0, np.int64))


class Run:
    """A breeder that can be stepped through its trials.

    Parameters
    ----------
    toolbox
        From `breeder.toolbox`. Its entries are looked up in every generation.
    seed
        It decides the trials and every draw, those of your own operators too.
    trials
        Trials to present in place of the seed's own.
    population
        Trees to start from, which are copied. By default, `toolbox.population`'s.
    keep_history
        Whether to keep snapshots of the grammar, for `final_history`.

    Examples
    --------
    >>> import breeder
    >>> run = Run(breeder.toolbox("voicing"), seed=1)
    >>> run.step(10)
    >>> run.trial, len(run.population()), run.compiled["select"]
    (10, 1000, True)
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
        if not hasattr(toolbox, "experiment"):
            raise InputError("The loop needs trials, so start from breeder.toolbox(experiment).")
        self.toolbox, self.experiment, self.seed = toolbox, toolbox.experiment, _whole(seed)
        self.settings = settings = self.experiment.settings
        self.rng = new_rng(self.seed)
        self.decays_every_trial = settings.policy == "decay" and settings.decay_on == "trial"
        self.sequence = self.experiment.sequence(self.seed, trials)
        self._phase = self.sequence.phase
        self.pool = toolbox.evaluator.new_pool(self._phase)
        self.operators = PackedToolbox(toolbox, self.pool, self.rng)
        self._scheme = None
        with toolbox.evaluator.lock:
            self._claim_evaluator()
            founders, count = self._founders(population), self.settings.islands
        self.islands = [founders[np.arange(at, len(founders), count)] for at in range(count)]
        self._quotas = [len(self._by_weight(island)[0]) for island in self.islands]
        self.generation = 0
        self.outgrown = False  # whether the population has hit its limit, which ends the run
        self.on_births: Callable[[Members, list[Cohort]], None] | None = None
        self.sizes: list[int] = []
        self.history = Recorder(len(self.sequence), self.settings.history if keep_history else 0)
        self._update_grammar()

    # The loop

    def advance(self, trials: int | None = None) -> Iterator[None]:
        """Take some trials, or all that are left, pausing whenever the population has changed."""
        stop = len(self.sequence)
        if trials is not None:
            stop = min(stop, self.trial + trials)
        while not self.outgrown and self.trial < stop:
            with self.toolbox.evaluator.lock:
                if self.present(int(min(stop, self.sequence.next_search))):
                    self.reproduce([self.evaluate(island) for island in self.islands])
                elif self.decays_every_trial:
                    self.decay(self.islands)
                elif self.trial == self.sequence.next_search:
                    self._update_grammar()
                    continue
                else:
                    return
            yield

    def reproduce(self, islands: list[PackedPopulation]) -> None:
        """Replace the evaluated islands with their next generation."""
        operators, settings = self.operators, self.settings
        sizes = self._next_sizes(islands)
        if self.outgrown:
            return
        successors, cohorts = [], []
        for island, size in zip(islands, sizes, strict=True):
            parents, fixed = self._by_weight(island)
            breeders = operators.join(self._breeders(parents, size), fixed)
            offspring, births = operators.vary(breeders, settings.retries, bool(self.on_births))
            survivors, places = self._survivors(parents, offspring, len(fixed.members), size)
            successors.append(self._with_true_breeders(island, survivors))
            cohorts.append((births, places))
        self.generation += 1
        if hasattr(self.toolbox, "migrate"):
            successors = self._migrated(successors)
        self._succeed(successors, cohorts)

    # Its steps

    def present(self, stop: int) -> bool:
        """Present trials up to `stop`, until one may change the grammar. True on an error."""
        erred = self.sequence.until_error(self.trial + 1 if self.decays_every_trial else stop)
        if erred and self.sequence.phase > self._phase:
            self._phase = self.sequence.phase
            contrast = self.toolbox.evaluator.contrasts[self._phase]
            self._renumber(self.pool.meet(contrast, self.members))
        self._claim_evaluator(erred)
        return bool(erred)

    def evaluate(self, population: PackedPopulation) -> PackedPopulation:
        """Some members with their fitness now. It takes no draw, so watching changes nothing."""
        return self.operators.evaluate(population, (self.rng.item() << 21) + self.trial)

    def decay(self, islands: list[PackedPopulation]) -> None:
        """Delete members at random, without breeding (section 2)."""
        successors = []
        for island in islands:
            mortal, fixed = self._by_weight(island)
            survivors = self.operators.join(mortal[self._undecayed(len(mortal))], fixed)
            successors.append(self._with_true_breeders(island, survivors))
        self._succeed(successors, [])

    def _next_sizes(self, islands: list[PackedPopulation]) -> list[int]:
        """Fixed, or else the sum of the fitnesses, rounded at random."""
        if self.settings.policy == "fixed":
            return self._quotas
        parents = [self._by_weight(island)[0] for island in islands]
        expected = [self.operators.offspring_numbers(p).sum() if len(p) else 0 for p in parents]
        self.outgrown = bool(sum(expected) > self.settings.population_limit)
        if self.outgrown:
            return []
        return (expected + uniforms(self.rng, len(islands))).astype(int).tolist()

    def _breeders(self, parents: PackedPopulation, size: int) -> PackedPopulation:
        """If a fixed population has no breeder, every member breeds once."""
        settings = self.settings
        k = settings.offspring // len(self.islands) if settings.offspring else Expected(size)
        if not k and undecorated(self.toolbox.select) is not select_winnow:
            return _NOBODY
        breeders = self.operators.select(parents, k)
        return parents if not len(breeders.members) and settings.policy == "fixed" else breeders

    def _survivors(
        self, parents: PackedPopulation, offspring: PackedPopulation, fixed: int, size: int
    ) -> tuple[PackedPopulation, Members]:
        """The next generation, and the places of the offspring that may be in it.

        The last `fixed` offspring are of frozen weight, and always survive.
        """
        operators, settings, count = self.operators, self.settings, len(offspring.members) - fixed
        elite, rivals = _NOBODY, offspring
        if hasattr(self.toolbox, "elite"):
            elite = operators.select(parents, settings.elitism, "elite")
            if len(parents) and not len(elite) and not settings.elitism:
                raise InputError("elite is registered, but is asked for nobody. Set elitism.")
        if is_chosen := hasattr(self.toolbox, "survive"):
            rivals = self.evaluate(offspring[np.arange(count)])
            rivals = operators.join(parents, rivals) if settings.survival == "plus" else rivals
            rivals = operators.select(rivals, max(size - len(elite), 0), "survive")
            count = len(rivals)
        if settings.policy == "fixed":
            room = size - len(elite)
        else:  # `survive` has left room for the elite already
            room = count if is_chosen else count - len(elite)
        places = resize(count, max(room, 0) if count else 0, self.rng)
        if settings.policy == "decay":
            places = places[self._undecayed(len(places))]
        survivors = rivals[places]
        if len(elite) or fixed:
            kept = np.arange(len(offspring) - fixed, len(offspring))
            survivors = operators.join(survivors, elite, offspring[kept])
            places = np.r_[places, kept]
        return survivors, np.arange(len(offspring)) if is_chosen else places

    def _undecayed(self, count: int) -> Members:
        return np.flatnonzero(uniforms(self.rng, count) >= self.settings.decay)

    def _with_true_breeders(
        self, island: PackedPopulation, survivors: PackedPopulation
    ) -> PackedPopulation:
        """Add one copy of each constraint of frozen form that would die out."""
        if not self.pool.has_frozen:
            return survivors
        kinds, _ = self.pool.census(island.members)
        true = kinds[self.pool.scores.traits[kinds] & g.FROZEN == g.FROZEN_FORM]
        lost = true[~np.isin(true, survivors.members)]
        if not len(lost):
            return survivors
        living, fixed = self._by_weight(survivors)
        if self.settings.policy == "fixed":
            # Room is made at random, but never at the cost of another's last copy.
            firsts = np.unique(living.members, return_index=True)[1]
            draws = uniforms(self.rng, len(living))
            draws[firsts[np.isin(living.members[firsts], true)]] = 2
            living = living[np.sort(np.argsort(draws, kind="stable")[len(lost) :])]
        rescued = island[(island.members == lost[:, None]).argmax(axis=1)]
        return self.operators.join(living, rescued, fixed)

    def _migrated(self, islands: list[PackedPopulation]) -> list[PackedPopulation]:
        if len(islands) == 1:
            raise InputError("migrate is registered, but there is one island. Set islands.")
        if self.generation % self.settings.migration_interval:
            return islands
        movable, fixed = zip(*map(self._by_weight, islands), strict=True)
        moved = self.operators.migrate([self.evaluate(island) for island in movable])
        return list(map(self.operators.join, moved, fixed))

    def _by_weight(self, island: PackedPopulation) -> tuple[PackedPopulation, PackedPopulation]:
        """Those that selection acts on, and those whose weight is frozen."""
        if not self.pool.has_frozen:
            return island, _NOBODY
        is_fixed = self.pool.scores.traits[island.members] & g.FROZEN_WEIGHT != 0
        return island[np.flatnonzero(~is_fixed)], island[np.flatnonzero(is_fixed)]

    def _succeed(self, islands: list[PackedPopulation], cohorts: list[Cohort]) -> None:
        parents, self.islands = self.members, islands
        if self.on_births:
            self.on_births(parents, cohorts)
        if len(self.pool.genotypes) > 4 * len(parents) + 10_000:
            self._renumber(self.pool.keep_only(self.members))
        self._update_grammar()

    def _update_grammar(self) -> None:
        """All the islands make one grammar."""
        if self.trial == self.sequence.next_search:
            numbers, counts = self.pool.census(self.members)
            chart = self.experiment.chart
            trees = [Tree.from_genome(self.pool.genotypes[number], chart) for number in numbers]
            self.sequence.search(Grammar(trees, self.settings.zeta * counts))
        if self.pool.corpus is not self.sequence.corpus:
            self.pool.corpus = self.sequence.corpus
            self._renumber(self.pool.keep_only(self.members))
        members = self.members
        numbers, counts = self.pool.census(members)
        self.sequence.assess(self.pool.harmony(numbers, counts, self.settings.zeta))
        self.sizes.append(len(members))
        self.diversity = len(numbers)  # how many different trees there are
        self.history.offer(self.trial, self.pool.genotypes, numbers, counts)

    def _founders(self, given: Sequence[Tree] | None) -> PackedPopulation:
        toolbox, settings = self.toolbox, self.settings
        entry = toolbox.population
        if given is None:
            is_ours = isinstance(entry, partial) and entry.func is initialization.population
            if is_ours and not entry.keywords and initialization.starts_blank(toolbox):
                chart, size = self.experiment.chart, settings.population
                return PackedPopulation(
                    self.pool.add(initialization.founders(settings, chart, size)[0])
                )
            keywords = getattr(entry, "keywords", {}) | function_of(entry)[1]
            with seeded(self.seed):
                given = entry() if "n" in keywords else entry(n=settings.population)
        if not all(isinstance(tree, Tree) for tree in given):
            raise InputError("A population is a list of trees, such as phonology.parse returns.")
        founders = self.operators.pack([as_individual(tree, toolbox.environment) for tree in given])
        return PackedPopulation(founders.members, None, founders.individuals)

    def _claim_evaluator(self, erred: bool = False) -> None:
        """Have `toolbox.evaluate` judge by this run, for a toolbox may serve several."""
        if self.toolbox.select is not self._scheme:
            self._scheme = self.toolbox.select
            self._cases = self.settings.lexicase_cases if wants_cases(self.toolbox) else 1
        self.toolbox.evaluator.follow(self, self._cases, erred)

    def split(self, population: PackedPopulation) -> list[PackedPopulation]:
        """A population cut where the islands end."""
        ends = np.cumsum([len(island) for island in self.islands[:-1]], dtype=np.int64)
        return [population[places] for places in np.split(np.arange(len(population)), ends)]

    def _renumber(self, members: Members) -> None:
        parts = self.split(PackedPopulation(members))
        for island, part in zip(self.islands, parts, strict=True):
            island.members = part.members

    # Watching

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

    @property
    def compiled(self) -> dict[str, bool]:
        """For each entry of the toolbox that has been used, whether a kernel last stood in."""
        return dict(self.operators.compiled)

    @property
    def members(self) -> Members:
        """The whole population, as numbers in the pool."""
        if len(self.islands) == 1:
            return self.islands[0].members
        return np.concatenate([island.members for island in self.islands])

    def step(self, trials: int = 1) -> None:
        """Take some trials."""
        for _ in self.advance(trials):
            pass

    def population(self) -> list[Any]:
        """Copies of the members, island after island, as `toolbox.evaluate` judges them now."""
        whole, counted = self.operators.join(*self.islands), self.operators.evaluations
        copies = whole.individuals and [deepcopy(tree) for tree in whole.individuals]
        with self.toolbox.evaluator.lock:
            self._claim_evaluator()
            evaluated = self.evaluate(PackedPopulation(whole.members, None, copies))
        self.operators.evaluations = counted  # Watching is no work of the learner's.
        return self.operators.unpack(evaluated)

    def curve(self) -> Curve:
        """Columns with a row a trial. `pandas.DataFrame` takes them as they are."""
        return self.sequence.curve() | {"population": self.sequence.by_trial(self.sizes)}

    def final_history(self) -> History:
        """The snapshots that were kept, ending in the present grammar."""
        self.history.keep(self.trial, self.pool.genotypes, *self.pool.census(self.members))
        return History(self.history.arrays(self.settings.zeta), self.experiment.chart)

    def warn_if_outgrown(self) -> None:
        if self.outgrown:
            warnings.warn(outgrown_message(self.settings), RuntimeWarning, stacklevel=3)

    # Saving and copying

    def state(self) -> dict[str, NDArray[Any]] | None:
        """Arrays for `restore`, or None if a user's own objects or Gen's rivals are in play."""
        if any(island.individuals for island in self.islands) or self.sequence.searches:
            return None
        self._renumber(self.pool.keep_only(self.members))
        sequence = self.sequence
        return {
            "rows": self.pool.genotypes.rows,
            "members": self.members,
            "island_ends": np.cumsum([len(island) for island in self.islands])[:-1],
            "rng": self.rng,
            "chosen": sequence.chosen[: sequence.trial],
            "probabilities": sequence.probabilities[: sequence.trial],
            "harmony": sequence.harmony,
            "assessed_at": np.array(sequence.assessed_at),
            "assessments": np.array(sequence.assessments),
            "sizes": np.array(self.sizes),
        } | {f"history.{name}": array for name, array in self.history.arrays(0).items()}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        """Bring a new run, of the same experiment and seed, to a saved state."""
        sequence = self.sequence
        sequence.trial, sequence.harmony = len(state["chosen"]), state["harmony"]
        sequence.chosen[: sequence.trial] = state["chosen"]
        sequence.probabilities[: sequence.trial] = state["probabilities"]
        sequence.assessed_at = state["assessed_at"].tolist()
        sequence.assessments = [*state["assessments"]]
        self.rng[:], self.sizes = state["rng"], state["sizes"].tolist()
        self.generation = int(np.count_nonzero(state["chosen"]))
        members = self.pool.add([state["rows"]])[state["members"]]
        self.islands = list(map(PackedPopulation, np.split(members, state["island_ends"])))
        saved = {
            name.removeprefix("history."): a for name, a in state.items() if "history." in name
        }
        self.history.restore(History(saved, self.experiment.chart))

    def imitate(self, model: "Run") -> None:
        """Copy another run's population and history, and keep this run's random state."""
        self.islands = []
        for island in model.islands:
            kinds, inverse = np.unique(island.members, return_inverse=True)
            members = self.pool.add([model.pool.genotypes[kind] for kind in kinds])[inverse]
            self.islands.append(PackedPopulation(members, None, deepcopy(island.individuals)))
        self.outgrown, self.generation = model.outgrown, model.generation
        self.sequence.imitate(model.sequence)
        self._update_grammar()


def seed_for(toolbox: base.Toolbox, given: int | None) -> int:
    """The given seed, or else the toolbox's, or else one from the `random` module."""
    seed = getattr(toolbox, "seed", None) if given is None else given
    return random.getrandbits(36) if seed is None else _whole(seed)


def _whole(seed: object) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"A seed is a whole number from 0 up, not {seed!r}.")
    return int(seed)
