"""The trees that breed: the grammar's own, and a reserve of those that wait for a place in it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from breeder.evolution import packed
from breeder.evolution.breeding import Births
from breeder.evolution.genotypes import end_to_end
from breeder.evolution.operators import rules_for
from breeder.evolution.plugin import bare_toolbox
from breeder.evolution.pool import Pool, contrast_of
from breeder.evolution.rng import new_rng
from breeder.evolution.rules import fitted
from breeder.evolution.selection import Expected
from breeder.experiment.settings import Settings
from breeder.experiment.variation import Limits, Mutation
from breeder.maxent.tableaux import Floats, Indices
from breeder.search.errors import Errors, Estimates, Mothers
from breeder.search.immigrants import immigrants
from breeder.search.model import Constraint, Model, Objective
from breeder.search.settings import TUNING, SearchSettings
from breeder.search.tidying import MOST_NODES, SizedTrees, Tidier, firsts
from phonology.describing.textbook import textbook_constraints
from phonology.errors import InputError, located, suggestion
from phonology.features.chart import Chart
from phonology.matching.corpus import Inventory, lay_out
from phonology.tables import read_table
from phonology.trees.genome import Genome
from phonology.trees.packed_trees import PackedTrees
from phonology.trees.parser import parse
from phonology.trees.tree import Tree
from phonology.words import Word

_NO_ESTIMATES = Estimates(np.empty(0), np.empty(0))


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
            mating_rate=1.0 if settings.mate else settings.mating_rate,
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
        self.estimates = _NO_ESTIMATES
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
        self.restart(model, errors, objective)
        for _ in range(TUNING.generations):
            self.breed(model, errors, objective)
        return self.reserve[: TUNING.candidates]

    def restart(self, model: Model, errors: Errors, objective: Objective) -> None:
        """Fill the reserve anew, from the offered trees, the last runners-up and random trees."""
        old = [*self.offered, *list(model.runners_up)[: TUNING.runners_up]]
        trees = self._with_immigrants(*end_to_end([each.genome for each in old]), errors)
        novel = trees.novel(self.tidy(*end_to_end(model.genomes)).meaning)
        self.estimates = errors.screen(trees.take(novel), objective, None)
        best = novel[self._keep_best()].tolist()
        self.reserve = [old[at] if at < len(old) else self._founder(trees, at) for at in best]

    def breed(self, model: Model, errors: Errors, objective: Objective) -> None:
        """One generation. The offspring compete with the reserve for its places."""
        parents = [*model.constraints, *self.reserve]
        self.generation += 1
        if not parents:
            return
        genomes = [each.genome for each in parents]
        fitness = self._fitness(model, objective.price)
        rows, starts, births = self._offspring(genomes, fitness, errors)
        born, packed = firsts(starts), end_to_end(genomes)
        trees, mothers = self.tidy(rows, starts[born]), births.mothers[born]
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
            return self._child(trees, at, births, born[at], parents)

        self.reserve = [member(place) for place in self._keep_best()]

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
        fitness = self.settings.offspring * shares / shares.sum()
        rows, starts, *_ = self._offspring([each.genome for each in parents], fitness, errors)
        trees = self._with_immigrants(rows, starts, errors)
        trees = trees.take(trees.novel(self.tidy(*end_to_end([parents[0].genome])).meaning))
        gains = errors.screen(trees, objective, None).gains
        order = np.argsort(-gains, kind="stable")[: np.isfinite(gains).sum()]
        return [self._founder(trees, at) for at in order[: TUNING.finalists]]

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
        self, trees: SizedTrees, at: int, births: Births, birth: int, parents: list[Constraint]
    ) -> Constraint:
        mother, father = parents[births.mothers[birth]], parents[births.fathers[birth]]
        mutations, unmutated, family = -1, None, tuple(dict.fromkeys((mother, father)))
        if len(births.mutations):
            mutations = int(births.mutations[birth])
            unmutated = PackedTrees.from_padded(births.unmutated[birth, None]).genome(0)
            if unmutated.tobytes() == mother.genome.tobytes():
                unmutated, family = None, (mother,)
        size = float(trees.size[at])
        return Constraint(trees.genome(at), size, self.generation, family, mutations, unmutated)

    def _keep_best(self) -> Indices:
        """The places of the most promising, with one of any that mark alike."""
        gains, signatures = self.estimates
        order = np.argsort(-gains, kind="stable")[: np.isfinite(gains).sum()]
        order = order[firsts(signatures[order])][: TUNING.reserve]
        self.estimates = Estimates(gains[order], signatures[order])
        return order

    def _fitness(self, model: Model, price: float) -> Floats:
        """Expected offspring. Gain counts far less than in proportion, or few lines would breed."""
        shares = np.log(2 + np.maximum(np.r_[model.worth, self.estimates.gains], 0) / price)
        return self.settings.offspring * shares / shares.sum()

    def _offspring(
        self, genomes: list[Genome], fitness: Floats, errors: Errors
    ) -> tuple[Genome, Indices, Births]:
        """Rows, and where each offspring starts. Its parents are given as places in `genomes`."""
        pool, box = self._pool, self.toolbox
        pool.genotypes.clear()
        members = pool.add(genomes)
        operators = packed.PackedToolbox(box, pool, self.rng)
        cases = packed.wants_cases(box)
        values = errors.cases(genomes, TUNING.cases) if cases else fitness[:, None]
        parents = packed.Population(members, values.astype(float))
        breeders = operators.select(parents, Expected(self.settings.offspring))
        _, births = operators.vary(breeders, retries=0, record=True)
        place = np.zeros(len(pool.genotypes), np.int64)
        place[members] = np.arange(len(members))
        births = births._replace(mothers=place[births.mothers], fathers=place[births.fathers])
        return pool.genotypes.rows, pool.genotypes.store.start[births.offspring], births


def confined_trees(source: str, chart: Chart) -> list[Tree]:
    """The textbook's constraints, or a file's: one on each line, or in the column `constraint`."""
    if source == "textbook":
        return [tree for _, tree in textbook_constraints(chart)]
    if not Path(source).is_file():
        raise InputError(f"confine: there is no file {source}. {suggestion(source, ['textbook'])}")
    table = read_table(source)
    if table.find_header("constraint"):
        texts = {row.line: row["constraint"] for row in table.records("constraint")}
    else:
        texts = {row.line: table.delimiter.join(row) for row in table.rows}
    if not texts:
        raise InputError(f"confine: {source} has no constraints.")
    trees = []
    for line, text in texts.items():
        with located(f"{source}, row {line}"):
            trees.append(parse(text, chart))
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
    correspond = rates.correspond * any(word.source for word in words)
    return (
        replace(limits, features="contrastive", properties=properties),
        replace(rates, pairs=rates.pairs * has_feet, correspond=correspond),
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
