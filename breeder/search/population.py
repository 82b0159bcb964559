"""The trees that breed: the grammar's own, and a reserve of those that wait for a place in it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from breeder.evolution import packed
from breeder.evolution.genotypes import end_to_end
from breeder.evolution.operators import rules_for
from breeder.evolution.plugin import bare_toolbox
from breeder.evolution.pool import Pool, contrast_of
from breeder.evolution.rng import new_rng, uniforms
from breeder.evolution.rules import fitted
from breeder.evolution.selection import Expected
from breeder.experiment.settings import Settings
from breeder.experiment.variation import Limits, Mutation
from breeder.maxent.tableaux import Floats, Indices
from breeder.runs.constraint_set import listed_trees
from breeder.search.errors import Errors, Mothers, Prospects
from breeder.search.immigrants import immigrants
from breeder.search.model import Constraint, Model, Objective
from breeder.search.settings import TUNING, SearchSettings
from breeder.search.tidying import MOST_NODES, SizedTrees, Tidier, firsts
from phonology.describing.textbook import textbook_constraints
from phonology.errors import InputError, suggestion
from phonology.features.chart import Chart
from phonology.matching.corpus import Inventory, lay_out
from phonology.trees.genome import Genome
from phonology.trees.packed_trees import PackedTrees
from phonology.trees.parser import parse
from phonology.trees.tree import Tree
from phonology.words import Word

TEXTBOOK = "textbook"


class _Brood(NamedTuple):
    """Offspring, with their parents as places among those that bred."""

    numbers: Indices  # in the pool
    mothers: Indices
    fathers: Indices
    mutations: Indices  # as in `Constraint`


class Population:
    """Breeds candidates for a grammar with the operators of its `toolbox`.

    Parameters
    ----------
    inventory : Inventory
        The segments of the contests. Features that divide none of them do not evolve.
    words : sequence of Word
        Some of the candidates. Nor do levels, properties and inputs that these lack.
    settings : SearchSettings
        The operators, and how many trees to try.
    seed : int

    Attributes
    ----------
    offered : list of Constraint
        Trees that are tried in every round. With `settings.confine` there are no others.
    """

    def __init__(
        self, inventory: Inventory, words: Sequence[Word], settings: SearchSettings, seed: int
    ) -> None:
        self.chart, self.settings, self.rng = inventory.chart, settings, new_rng(seed)
        self.inventory = inventory
        limits, mutation = _limits(words, self.chart, settings)
        operators = Settings(
            selection=settings.selection,
            mate=settings.mate,
            mutate=settings.mutate,
            partner="random",
            mutation=mutation,
            limits=limits,
        )
        self.toolbox = bare_toolbox(self.chart, inventory.symbols, operators)
        self._rules = rules_for(self.chart, mutation, self.toolbox.limits)
        word = [words[0]._replace(source=None)]  # nothing is tested for viability
        self._pool = Pool(lay_out(word, self.chart), contrast_of(word, self.chart), self._rules)
        self._tiers, on_tiers = _tiers(settings.tiers, inventory)
        self.tidy = Tidier(inventory, self._rules, on_tiers)
        self.generation = 0
        self.reserve: list[Constraint] = []
        self._broods: Counter[Constraint] = Counter()  # how often each has bred in this round
        self.offered: list[Constraint] = []
        if settings.confine:
            trees = confined_trees(settings.confine, self.chart)
            has_inputs = any(word.source for word in words)
            kept = [tree.genome for tree in trees if has_inputs or not tree.is_faithfulness]
            self.offered = self._as_written(kept, keep_all=True)

    def offer(self, trees: Iterable[Tree]) -> None:
        """Try these too in every round from now on, unless the search is confined."""
        self.offered += self.admit(trees)

    def candidates(self, model: Model, errors: Errors, objective: Objective) -> list[Constraint]:
        """A round of breeding. Returns the trees that are worth weighing on all the contests."""
        if self.settings.confine:
            self.generation += TUNING.generations
            held = {each.genome.tobytes() for each in model.constraints}
            return [each for each in self.offered if each.genome.tobytes() not in held]
        self._restart(model, errors, objective)
        for _ in range(TUNING.generations):
            self.generation += 1
            if self.settings.offspring and (model.constraints or self.reserve):
                self._breed(model, errors, objective)
        return self.reserve[: TUNING.candidates]

    def _restart(self, model: Model, errors: Errors, objective: Objective) -> None:
        """Fill the reserve anew, from the offered trees, the last runners-up and random trees."""
        old = [*self.offered, *list(model.runners_up)[: TUNING.runners_up]]
        trees = self._with_immigrants(*end_to_end([each.genome for each in old]), errors)
        novel = trees.novel(self.tidy(*end_to_end(model.genomes)).meaning)
        finalists, prospects = errors.screen(trees.take(novel), objective)
        best = prospects.best_sharing(TUNING.reserve)
        self._prospects, self._broods = prospects.take(best), Counter()
        self.reserve = [
            old[at] if at < len(old) else self._founder(trees, at) for at in novel[finalists[best]]
        ]

    def _breed(self, model: Model, errors: Errors, objective: Objective) -> None:
        """One generation. The offspring compete with the reserve for its places."""
        parents = [*model.constraints, *self.reserve]
        genomes = [each.genome for each in parents]
        brood = self._offspring(genomes, self._fitness(model, objective.price), errors)
        self._broods.update(parents)
        born, (rows, starts) = firsts(brood.numbers), end_to_end(genomes)
        trees = self.tidy(*self._packed(brood.numbers[born]))
        novel = trees.novel(self.tidy(rows, starts).meaning)
        novel = novel[np.argsort(brood.mothers[born[novel]], kind="stable")]
        mothers = brood.mothers[born[novel]]
        weights = np.r_[model.weights, np.zeros(len(self.reserve))]
        prices = objective.prices(np.array([each.size for each in parents])) * (weights > 0)
        finalists, found = errors.screen(
            trees.take(novel),
            objective,
            Mothers(rows, starts[mothers], weights[mothers], prices[mothers]),
        )

        def member(place: int) -> Constraint:
            if place < len(self.reserve):
                return self.reserve[place]
            at = novel[finalists[place - len(self.reserve)]]
            return self._child(trees, at, brood, born[at], parents)

        prospects = Prospects(*map(np.concatenate, zip(self._prospects, found, strict=True)))
        best = prospects.best_sharing(TUNING.reserve)
        self.reserve, self._prospects = [member(place) for place in best], prospects.take(best)

    def admit(self, trees: Iterable[Tree]) -> list[Constraint]:
        """Trees of your own as candidates, but for those that the search would never keep."""
        if self.settings.confine:
            return []
        return self._as_written([tree.genome for tree in trees], keep_all=False)

    def relatives(
        self, parents: list[Constraint], errors: Errors, objective: Objective
    ) -> list[Constraint]:
        """The most promising offspring and random trees, even if they mark the errors alike.

        The first parent has half of the offspring. A confined search has only its own trees.
        """
        if self.settings.confine:
            return [each for each in self.offered if each is not parents[0]]
        shares = np.r_[len(parents), np.ones(len(parents) - 1)]
        brood = self._offspring([each.genome for each in parents], shares, errors)
        trees = self._with_immigrants(*self._packed(brood.numbers), errors)
        trees = trees.take(trees.novel(self.tidy(*end_to_end([parents[0].genome])).meaning))
        finalists, prospects = errors.screen(trees, objective)
        return [self._founder(trees, at) for at in finalists[prospects.best(len(finalists))]]

    def immigrants(self, errors: Errors) -> tuple[Genome, Indices]:
        """Small random trees, packed."""
        count = self.settings.immigrants
        return immigrants(count, errors.pairs, self._tiers, self._rules, self.rng)

    def _with_immigrants(self, rows: Genome, starts: Indices, errors: Errors) -> SizedTrees:
        new_rows, new_starts = self.immigrants(errors)
        return self.tidy(np.concatenate([rows, new_rows]), np.r_[starts, new_starts + len(rows)])

    def _as_written(self, genomes: list[Genome], keep_all: bool) -> list[Constraint]:
        """One tree for each meaning, sized as if it had no idle features."""
        tidied = self.tidy(*end_to_end(genomes), keep_all)
        return [
            Constraint(np.array(genomes[at]), float(tidied.size[at]), self.generation)
            for at in np.sort(tidied.novel(tidied.meaning[:0]))
        ]

    def _founder(self, trees: SizedTrees, at: int) -> Constraint:
        return Constraint(trees.genome(at), float(trees.size[at]), self.generation)

    def _child(
        self, trees: SizedTrees, at: int, brood: _Brood, birth: int, parents: list[Constraint]
    ) -> Constraint:
        mother, father = parents[brood.mothers[birth]], parents[brood.fathers[birth]]
        genome, mutations = trees.genome(at), int(brood.mutations[birth])
        family = (mother,) if mother is father else (mother, father)
        unmutated = genome if mutations == 0 else None
        size = float(trees.size[at])
        return Constraint(genome, size, self.generation, family, mutations, unmutated)

    def _fitness(self, model: Model, price: float) -> Floats:
        """Gain counts far less than in proportion, or few lines would breed.

        A tree that has bred before counts less, since its likeliest offspring have been tried.
        """
        gains = np.maximum(np.r_[model.worth, self._prospects.margins], 0)
        broods = np.array([self._broods[each] for each in [*model.constraints, *self.reserve]])
        return np.log(2 + gains / price) / (1 + broods)

    def _offspring(self, genomes: list[Genome], fitness: Floats, errors: Errors) -> _Brood:
        """Each comes of mating or of mutation, and never of both, as in DEAP's `varOr`."""
        pool, box, count = self._pool, self.toolbox, self.settings.offspring
        pool.genotypes.clear()
        members = pool.add(genomes)
        place = np.zeros(len(pool.genotypes), np.int64)
        place[members] = np.arange(len(members))
        if packed.wants_cases(box):
            values = errors.cases(genomes, TUNING.cases).astype(float)
        else:
            values = count * fitness[:, None] / fitness.sum()
        parents = packed.PackedPopulation(members, values)
        breeders = packed.PackedToolbox(box, pool, self.rng).select(parents, Expected(count))
        mates = uniforms(self.rng, len(breeders)) < self.settings.mating_rate
        broods = []
        for chosen, unused in ((~mates, "mate"), (mates, "mutate")):
            half = copy(box)
            half.__dict__.pop(unused, None)
            operators = packed.PackedToolbox(half, pool, self.rng)
            _, births = operators.vary(breeders[np.flatnonzero(chosen)], retries=0)
            mutations = births.mutations if len(births.mutations) else np.full(chosen.sum(), -1)
            broods.append(
                (births.offspring, place[births.mothers], place[births.fathers], mutations)
            )
        return _Brood(*map(np.concatenate, zip(*broods, strict=True)))

    def _packed(self, numbers: Indices) -> tuple[Genome, Indices]:
        return self._pool.genotypes.rows, self._pool.genotypes.store.start[numbers]


def confined_trees(source: str, chart: Chart) -> list[Tree]:
    """The textbook's constraints, or a file's: one on each line, or in the column `constraint`."""
    if source == TEXTBOOK:
        return [tree for _, tree in textbook_constraints(chart)]
    if not Path(source).is_file():
        raise InputError(f"confine: there is no file {source}. {suggestion(source, [TEXTBOOK])}")
    if not (trees := listed_trees(Path(source), chart)):
        raise InputError(f"confine: {source} has no constraints.")
    return trees


def _limits(
    words: Sequence[Word], chart: Chart, settings: SearchSettings
) -> tuple[Limits, Mutation]:
    """What the words give no use to does not evolve."""
    limits = fitted(Limits(nodes=MOST_NODES, syllables=settings.syllables), words, chart)
    hidden = () if settings.syllables else ("heavy", "superheavy", "onset", "coda")
    properties = tuple(name for name in limits.properties or () if name not in hidden)
    # Only alignment is counted by pairs, and only feet are aligned.
    has_feet, rates = bool(set(limits.levels or ()) - {"Morph"}), settings.mutation
    correspond = rates.correspond if any(word.source for word in words) else 0
    return (
        replace(limits, features="contrastive", properties=properties),
        replace(rates, pairs=rates.pairs if has_feet else 0, correspond=correspond),
    )


def _tiers(texts: Sequence[str], inventory: Inventory) -> tuple[Indices, list[list[str]]]:
    """The two masks of each tier, and its segments."""
    chart = inventory.chart
    genomes = [parse(f"*[] on tier {text}", chart).genome for text in texts]
    masks = PackedTrees(*end_to_end(genomes)).tiers
    segments = [chart.natural_class(has, plus, inventory.symbols) for has, plus in masks.tolist()]
    for text, members in zip(texts, segments, strict=True):
        if not members:
            raise InputError(f"No segment of the words is on the tier {text}.")
    return masks, segments
