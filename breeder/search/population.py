"""The trees that breed: the grammar's own, and a reserve of those that wait for a place in it."""

from collections.abc import Iterable, Sequence

import numpy as np

from breeder.evolution import packed
from breeder.evolution.genotypes import end_to_end
from breeder.evolution.operators import rules_for
from breeder.evolution.plugin import bare_toolbox
from breeder.evolution.pool import Pool, contrast_of
from breeder.evolution.rng import new_rng
from breeder.evolution.selection import Expected
from breeder.experiment.settings import Settings
from breeder.experiment.variation import Limits
from breeder.maxent.tableaux import Floats, Indices
from breeder.search.errors import Errors, Estimates, Mothers
from breeder.search.immigrants import immigrants
from breeder.search.model import Constraint, Model, Objective
from breeder.search.settings import TUNING, SearchSettings
from breeder.search.tidying import MOST_ROOTS, Brood, Tidier, firsts
from phonology.errors import InputError
from phonology.matching.corpus import Inventory, lay_out
from phonology.trees import genome as g
from phonology.trees.parser import parse
from phonology.trees.tree import Tree
from phonology.words import read_word

_NO_ESTIMATES = Estimates(np.empty(0), np.empty(0))


class Population:
    """Breeds candidates for a grammar with the operators of its `toolbox`.

    Parameters
    ----------
    inventory : Inventory
        The segments of the contests. Features that divide none of them do not evolve.
    settings : SearchSettings
        The operators, and how many trees to try.
    seed : int
    """

    def __init__(self, inventory: Inventory, settings: SearchSettings, seed: int) -> None:
        self.chart, self.settings, self.rng = inventory.chart, settings, new_rng(seed)
        operators = Settings(
            selection=settings.selection,
            mating_rate=settings.mating_rate,
            mutation=settings.mutation,
            limits=Limits(
                features="contrastive", nodes=MOST_ROOTS + 1, syllables=settings.syllables
            ),
        )
        self.toolbox = bare_toolbox(self.chart, inventory.symbols, operators)
        self._rules = rules_for(self.chart, settings.mutation, self.toolbox.limits)
        word = [read_word(inventory.symbols[0], self.chart)]
        self._pool = Pool(lay_out(word, self.chart), contrast_of(word, self.chart), self._rules)
        self._segments = np.array([self.chart.masks(symbol) for symbol in inventory.symbols])
        self._tiers, on_tiers = _tiers(settings.tiers, inventory)
        self.tidy = Tidier(inventory, self._rules, on_tiers)
        self.generation = 0
        self.reserve: list[Constraint] = []
        self.estimates = _NO_ESTIMATES

    def restart(self, model: Model, errors: Errors, objective: Objective) -> None:
        """Fill the reserve anew, from the last round's runners-up and from small random trees."""
        old = list(model.runners_up)[: TUNING.runners_up]
        trees = self._with_immigrants(*end_to_end([each.genome for each in old]))
        novel = trees.novel(self.tidy(*end_to_end(model.genomes)).meaning)
        self.estimates = errors.screen(trees.take(novel), objective, None)
        self.reserve = [
            old[at] if at < len(old) else self._born(trees, at)
            for at in novel[self._keep_best(np.arange(len(novel)))]
        ]

    def breed(self, model: Model, errors: Errors, objective: Objective) -> None:
        """One generation. Each mother's most promising offspring competes for the reserve."""
        parents, settled = [*model.constraints, *self.reserve], len(model.constraints)
        self.generation += 1
        if not parents:
            return
        genomes = [each.genome for each in parents]
        rows, starts, mothers, fathers, mutations = self._offspring(
            genomes, self._fitness(model, objective.price), errors
        )
        trees, packed = self.tidy(rows, starts), end_to_end(genomes)
        novel = trees.novel(self.tidy(*packed).meaning)
        novel = novel[np.argsort(mothers[novel], kind="stable")]
        families = mothers[novel]
        weights = np.r_[model.weights, np.zeros(len(self.reserve))][families]
        prices = objective.prices(np.array([each.size for each in parents]))[families]
        of = Mothers(packed[0], packed[1][families], weights, prices * (weights > 0))
        found = errors.screen(trees.take(novel), objective, of)
        self.estimates = Estimates(*map(np.concatenate, zip(self.estimates, found, strict=True)))

        def member(place: int) -> Constraint:
            if place < len(self.reserve):
                return self.reserve[place]
            at = novel[place - len(self.reserve)]
            pair = dict.fromkeys((parents[mothers[at]], parents[fathers[at]]))
            return self._born(trees, at, tuple(pair), int(mutations[at]))

        kept = self._keep_best(np.r_[np.arange(settled, len(parents)), families])
        self.reserve = [member(place) for place in kept]

    def best(self) -> list[Constraint]:
        """Those that are worth weighing on all the contests."""
        return self.reserve[: TUNING.candidates]

    def admit(self, trees: Iterable[Tree]) -> list[Constraint]:
        """Trees of your own as candidates, but for those that the search would never keep."""
        tidied = self.tidy(*end_to_end([tree.genome for tree in trees]))
        return [self._born(tidied, at) for at in np.flatnonzero(np.isfinite(tidied.size))]

    def relatives(
        self, parents: list[Constraint], errors: Errors, objective: Objective
    ) -> list[Constraint]:
        """The most promising offspring and random trees, even if they mark the errors alike.

        The first parent has half of the offspring.
        """
        shares = np.r_[len(parents), np.ones(len(parents) - 1)]
        fitness = self.settings.offspring * shares / shares.sum()
        rows, starts, *_ = self._offspring([each.genome for each in parents], fitness, errors)
        trees = self._with_immigrants(rows, starts)
        trees = trees.take(trees.novel(self.tidy(*end_to_end([parents[0].genome])).meaning))
        order = np.argsort(-errors.screen(trees, objective, None).gains, kind="stable")
        return [self._born(trees, at) for at in order[: TUNING.candidates]]

    def _with_immigrants(self, rows: g.Genome, starts: Indices) -> Brood:
        count = self.settings.immigrants
        new_rows, new_starts = immigrants(count, self._segments, self._tiers, self._rules, self.rng)
        return self.tidy(np.r_[rows, new_rows], np.r_[starts, new_starts + len(rows)])

    def _born(
        self, trees: Brood, at: int, parents: tuple[Constraint, ...] = (), mutations: int = 0
    ) -> Constraint:
        genome = trees.genome(at)
        return Constraint(genome, float(trees.size[at]), self.generation, parents, mutations)

    def _keep_best(self, families: Indices) -> Indices:
        """The places of the most promising: one of a family, and one of any that mark alike."""
        gains, signatures = self.estimates
        order = np.argsort(-gains, kind="stable")[: np.isfinite(gains).sum()]
        order = order[firsts(signatures[order])]
        order = order[firsts(families[order])][: TUNING.reserve]
        self.estimates = Estimates(gains[order], signatures[order])
        return order

    def _fitness(self, model: Model, price: float) -> Floats:
        """Expected offspring. Gain counts less than in proportion, or few lines would breed."""
        gains = self.estimates.gains
        settled = np.maximum(model.worth, price) ** 0.25
        waiting = np.sqrt(gains - gains.min(initial=np.inf) + price)
        shares = np.r_[0.4 * settled / settled.sum(), 0.6 * waiting / waiting.sum()]
        return self.settings.offspring * shares / shares.sum()

    def _offspring(
        self, genomes: list[g.Genome], fitness: Floats, errors: Errors
    ) -> tuple[g.Genome, Indices, Indices, Indices, Indices]:
        """Packed offspring, and for each its mother's place, its father's, and its mutations."""
        pool, box = self._pool, self.toolbox
        pool.genotypes.clear()
        members = pool.add(genomes)
        operators = packed.PackedToolbox(box, pool, self.rng)
        values = errors.cases(genomes, 20) if packed.wants_cases(box) else fitness[:, None]
        parents = packed.Population(members, values.astype(float))
        breeders = operators.select(parents, Expected(self.settings.offspring))
        _, births = operators.vary(breeders, retries=0)
        place = np.zeros(len(pool.genotypes), np.int64)
        place[members] = np.arange(len(members))
        born, store = firsts(births.offspring), pool.genotypes.store
        mothers, fathers = place[births.mothers[born]], place[births.fathers[born]]
        mutations = births.mutations[born] if len(births.mutations) else np.zeros_like(born)
        return store.rows, store.start[births.offspring[born]], mothers, fathers, mutations


def _tiers(texts: Sequence[str], inventory: Inventory) -> tuple[Indices, list[list[str]]]:
    """The two masks of each tier, and its segments."""
    chart, masks, segments = inventory.chart, np.empty((len(texts), 2), np.int64), []
    for at, text in enumerate(texts):
        masks[at] = parse(f"*[] on tier {text}", chart).genome[0, g.PRESENT : g.LETTER]
        segments.append(chart.natural_class(*masks[at].tolist(), inventory.symbols))
        if not segments[-1]:
            raise InputError(f"No segment of the words is on the tier {text}.")
    return masks, segments
