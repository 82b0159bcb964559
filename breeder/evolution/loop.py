"""The generational loop (sections 2, 7 and 8)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from deap import base

from breeder.evolution.breeding import Litter, choose_partners
from breeder.evolution.genotypes import Members
from breeder.evolution.individual import Habitat, Individual
from breeder.evolution.lifting import Lifted, is_registered, seeded
from breeder.evolution.operators import checked_fitness
from breeder.evolution.pool import Pool, Reals
from breeder.evolution.rng import new_rng, uniforms
from breeder.evolution.selection import resize
from breeder.experiment.settings import Settings
from phonology.trees import genome as g

_NO_MUTATIONS, _NO_GENOMES = np.empty(0, np.int64), np.empty((0, 0, g.COLUMNS), np.int64)


class Births(NamedTuple):
    """How a generation came about. Its numbers are good until the next one is bred."""

    parents: Members
    litter: Litter
    survivors: Members  # for each new member, its place in the litter


class Evolution(ABC):
    """A population that breeds whenever it errs. A subclass says what it is tried on."""

    def __init__(
        self,
        toolbox: base.Toolbox,
        settings: Settings,
        pool: Pool,
        members: Members,
        habitat: Habitat,
        seed: int,
    ) -> None:
        self.toolbox, self.settings, self.pool, self.habitat = toolbox, settings, pool, habitat
        self.members, self.rng = members, new_rng(seed)
        self.size = int((pool.scores.traits[members] & g.FROZEN_WEIGHT == 0).sum())
        self.operators = Lifted(toolbox, settings, pool, habitat, self.rng)
        self.outgrown = False  # whether the population has hit its limit, which ends the run
        self.on_births: Callable[[Births], None] | None = None

    @abstractmethod
    def challenge(self) -> bool:
        """Try the population until it errs. False means that the trials have run out."""

    @abstractmethod
    def fitness(self, members: Members) -> Reals:
        """Each member's expected number of offspring, after the latest error."""

    @abstractmethod
    def cases(self, members: Members) -> Members:
        """For lexicase: how much each member favours the winner, on each recent error."""

    @abstractmethod
    def adopt(self) -> None:
        """Take `members` to be the grammar from now on."""

    def generations(self) -> Iterator[None]:
        """Run the loop, pausing after each generation."""
        while not self.outgrown and self.challenge():
            self.reproduce(self.evaluate())
            yield

    def evaluate(self) -> Reals:
        """The members' fitness, by the toolbox."""
        if is_registered(self.toolbox.evaluate, self.toolbox.strategy.evaluate):
            return self.fitness(self.members)
        with seeded(self.rng):
            values = self.toolbox.map(self.toolbox.evaluate, self.operators.unpack(self.members))
            fitness = np.array([value[0] for value in values], float)
        return checked_fitness(fitness) if self.operators.is_winnow else fitness

    def reproduce(self, fitness: Reals) -> None:
        """Replace the population with its offspring."""
        mothers, fitness, fixed = self._breeders(fitness)
        if self.outgrown:
            return
        count, parents = len(mothers), self.members
        mutations, unmutated = _NO_MUTATIONS, _NO_GENOMES
        if self.on_births:
            rows = max(self.pool.largest, self.settings.limits.nodes + 1)
            mutations = np.zeros(count, np.int64)
            unmutated = np.zeros((count, rows, g.COLUMNS), np.int64)
        litter = Litter(
            mothers, np.empty_like(mothers), np.empty_like(mothers), mutations, unmutated
        )
        choose_partners(fitness, litter.partners, self.rng)
        self.operators.vary(litter)
        survivors = self.survivors(litter, count - fixed)
        if self.pool.has_frozen:
            litter, survivors = self._with_the_frozen(litter, survivors, fixed)
        self.members = litter.offspring[survivors]
        if self.on_births:
            self.on_births(Births(parents, litter, survivors))
        if len(self.pool.genotypes) > 4 * len(self.members) + 4096:
            self.members = self.pool.keep_only(self.members)
        self.adopt()

    def population(self) -> list[Individual]:
        """The members as DEAP individuals, each with its fitness on the latest error."""
        return self.operators.unpack(self.members, self.fitness(self.members))

    def _breeders(self, fitness: Reals) -> tuple[Members, Reals, int]:
        """The chosen and their fitness, and how many at the end have a frozen weight."""
        members, settings = self.members, self.settings
        fixed = np.empty(0, np.int64)
        if self.pool.has_frozen:
            is_fixed = self.pool.scores.traits[members] & g.FROZEN_WEIGHT != 0
            fixed, fixed_fitness = members[is_fixed], fitness[is_fixed]
            members, fitness = members[~is_fixed], fitness[~is_fixed]
        k = self.size
        if settings.policy != "fixed":
            expected = checked_fitness(fitness).sum()
            self.outgrown = bool(expected > settings.population_limit)
            k = 0 if self.outgrown else int(expected + uniforms(self.rng, 1)[0])
        if self.operators.is_winnow:
            # Only a ceiling. Offspring beyond it would be bred just to be deleted at random.
            k = 4 * k + 100 * (not self.outgrown)
        chosen = members[:0], fitness[:0]
        if k and len(members):
            chosen = self.operators.select(members, fitness, k, self.cases)
        if not len(chosen[0]) and settings.policy == "fixed":
            chosen = members, fitness
        if not len(fixed):
            return *chosen, 0
        return np.r_[chosen[0], fixed], np.r_[chosen[1], fixed_fitness], len(fixed)

    def survivors(self, litter: Litter, count: int) -> Members:
        """Which of the first `count` offspring live, by the population policies of section 2."""
        if self.settings.policy == "fixed":
            return resize(count, self.size if count else 0, self.rng)
        if self.settings.policy == "decay":
            return np.flatnonzero(uniforms(self.rng, count) >= self.settings.decay)
        return np.arange(count)

    def _with_the_frozen(
        self, litter: Litter, survivors: Members, fixed: int
    ) -> tuple[Litter, Members]:
        """Add those of frozen weight, and one copy of each true breeder that would die out."""
        traits, count = self.pool.scores.traits, len(litter.mothers)
        kept = np.arange(count - fixed, count)
        kinds, _ = self.pool.census(self.members)
        true = kinds[traits[kinds] & g.FROZEN == g.FROZEN_FORM]
        lost = true[~np.isin(true, litter.offspring[survivors])]
        if len(lost) and self.settings.policy == "fixed":
            # Room is made at random, but never at the cost of another's last copy.
            living = litter.offspring[survivors]
            firsts = np.unique(living, return_index=True)[1]
            draws = uniforms(self.rng, len(living))
            draws[firsts[np.isin(living[firsts], true)]] = 2
            survivors = np.delete(survivors, np.argsort(draws, kind="stable")[: len(lost)])
        rescued = count + np.arange(len(lost))
        if len(lost):
            extra = len(lost) if len(litter.mutations) else 0
            litter = Litter(
                np.r_[litter.mothers, lost],
                np.r_[litter.partners, rescued],
                np.r_[litter.offspring, lost],
                np.pad(litter.mutations, (0, extra)),
                np.pad(litter.unmutated, [(0, extra), (0, 0), (0, 0)]),
            )
        return litter, np.r_[survivors, rescued, kept]
