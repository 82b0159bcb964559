"""The generational loop, tried on a lexicon."""

from pathlib import Path

import numpy as np
from deap import base

from breeder.evolution.breeding import Litter
from breeder.evolution.chance import uniforms
from breeder.evolution.genotypes import Members
from breeder.evolution.individual import Habitat
from breeder.evolution.loop import Evolution
from breeder.evolution.operators import rules_for
from breeder.evolution.plugin import equip
from breeder.evolution.pool import Pool, Reals, contrast_of
from breeder.experiment.settings import Settings
from breeder.lexicon.differences import Column, as_matrix, column_of, fill_sizes, tally
from breeder.lexicon.losers import draw_choices, lay_out_pairs, proposals_for
from breeder.lexicon.weighing import Terms, Weighing, chance_of_error
from phonology import genome as g
from phonology.corpus import lay_out
from phonology.marking import count
from phonology.parser import parse


def stock(chart, features):
    geometry = chart.geometry
    classes = [
        f"[{sign}{name}]"
        for name in features
        for sign in ("+-" if geometry.is_binary(geometry.index(name)) else [""])
    ]
    rows = [
        r
        for r in (parse(c, chart).genome[1].tolist() for c in classes)
        if chart.natural_class(r[g.PRESENT], r[g.PLUS])
    ]
    x = g.row(g.ROOT)

    def tree(*roots, tier=None):
        top = g.row(g.WORD)
        top[g.SPAN] += len(roots)
        if tier:
            top[g.PRESENT], top[g.PLUS] = tier[g.PRESENT], tier[g.PLUS]
        return np.array([top, *roots], np.int64)

    return [t for r in rows for t in (tree(r), tree(r, x), tree(x, r), tree(x, x, tier=r))]


class Search(Evolution):
    def __init__(self, lexicon, frequencies, chosen, seed):
        self.lexicon, self.chosen, self.frequencies = lexicon, chosen, frequencies
        chart, sample = lexicon.inventory.chart, lexicon.words[:1]
        settings = Settings(
            policy="free",
            retries=0,
            population_limit=10**6,
            mating=chosen.mating,
            mutation=chosen.mutation,
            limits=chosen.limits,
            selection=chosen.selection,
        )
        box = base.Toolbox()
        box.habitat = Habitat(chart)
        equip(box, settings, lexicon.inventory.symbols, Path())
        pool = Pool(
            lay_out(sample, chart),
            contrast_of(sample, chart),
            rules_for(chart, chosen.mutation, box.limits),
        )
        self.stock = stock(chart, box.limits.features)
        super().__init__(box, settings, pool, pool.add(self.stock), box.habitat, seed)
        self.proposals = proposals_for(lexicon.strings, frequencies, chosen.closeness)
        self.generation, self.batch = 0, 0
        self.grammar, self.weights = [], np.zeros(0)
        self.by_length = np.zeros(lexicon.strings.longest - lexicon.strings.shortest + 1)
        st = lexicon.strings
        u = np.bincount(
            st.segments[st.segments >= 0], np.repeat(frequencies, st.lengths), len(st.sonority) - 1
        )
        u = u / u.mean() + chosen.smooth
        self.by_segment = np.r_[chosen.beta * np.log(u), 0]
        c = np.cumsum(frequencies)
        k = min(8000, int(c[-1]))
        self.witnesses = lay_out(
            [lexicon.words[i] for i in np.searchsorted(c, (np.arange(k) + 0.5) * c[-1] / k)], chart
        )
        self.challenge()
        self.generation = 0
        self.adopt()

    def evaluate(self):
        return self.fitness(self.members)

    def challenge(self):
        chosen, lexicon = self.chosen, self.lexicon
        if self.generation == chosen.generations:
            return False
        done = self.generation / chosen.generations
        batch = chosen.choices >> (3 if done < 0.2 else 2 if done < 0.5 else 1 if done < 0.8 else 0)
        self.generation += 1
        if batch != self.batch:
            self.batch = batch
            self.choices = draw_choices(
                lexicon.strings, self.frequencies, self.proposals, batch, self.rng
            )
            self.choices.offsets[:] += (
                self.by_segment[self.choices.losers.filler]
                - self.by_segment[self.choices.losers.undone(lexicon.strings).filler]
            )
            self.pairs = lay_out_pairs(lexicon.strings, self.choices.losers, lexicon.inventory)
            self.columns = {}
            self.length_columns = length_columns(lexicon.strings, self.choices.losers)
            matrix = as_matrix(
                [*self.length_columns, *map(self._column, self.grammar)], len(self.choices.counts)
            )
            self.odds = self.choices.offsets - matrix @ np.r_[self.by_length, self.weights]
        mass = np.cumsum(self.choices.counts * chance_of_error(self.odds))
        self.per_error = mass[-1] / chosen.errors
        erred = np.searchsorted(
            mass, (np.arange(chosen.errors) + uniforms(self.rng, chosen.errors)) * self.per_error
        )
        self.errors = lay_out_pairs(
            lexicon.strings, self.choices.losers.take(erred), lexicon.inventory
        )
        return True

    def _column(self, genome):
        key = genome.tobytes()
        if key not in self.columns:
            self.columns[key] = column_of(genome, self.pairs)
        return self.columns[key]

    def fitness(self, members):
        f = np.maximum(self.worth, 0.1) ** self.chosen.power
        share = self.chosen.stock
        return (
            self.chosen.offspring
            * np.r_[(1 - share) * f / f.sum(), np.full(len(self.stock), share / len(self.stock))]
        )

    def cases(self, members):
        raise NotImplementedError

    def prices(self, numbers):
        sizes = np.empty(len(numbers))
        fill_sizes(self.pool.genotypes.store, numbers, sizes, np.array(self.chosen.costs))
        return self.chosen.price * sizes

    def survivors(self, litter, count):
        kinds, places = np.unique(litter.offspring, return_index=True)
        places = np.sort(places[~np.isin(kinds, self.members)])
        offspring, mothers = litter.offspring[places], litter.mothers[places]
        out = np.empty((len(places), 6), np.int64)
        kept = np.empty((2, self.errors.winners.planes.shape[1]), np.uint64)
        tally(self.pool.genotypes.store, offspring, mothers, self.errors, kept, out)
        slope, spread, dslope, dspread = out.T[:4] * self.per_error
        toll = self.chosen.toll * self.choices.words / self.chosen.errors
        slope, dslope = slope - toll * out[:, 4], dslope - toll * out[:, 5]
        precision = 1 / self.chosen.sigma2
        prices = self.prices(offspring)
        alone = np.maximum(slope, 0) ** 2 / (spread + 2 * precision) - prices
        weight = np.zeros(len(self.pool.genotypes))
        weight[self.members[: len(self.weights)]] = self.weights
        w = weight[mothers]
        step = np.clip(dslope / (dspread / 2 + 2 * precision), 0, w)
        beside = dslope * step - (dspread / 2 + 2 * precision) * step**2 / 2 - prices
        instead = np.where(
            w > 0, dslope * w - dspread * w**2 / 4 - prices + self.prices(mothers), -np.inf
        )
        score = np.maximum(alone, np.maximum(beside, instead))
        score[spread == 0] = -np.inf
        order = np.argsort(-score, kind="stable")
        order = order[np.sort(np.unique(out[order, 0] << 32 | out[order, 1], return_index=True)[1])]
        order = order[np.sort(np.unique(mothers[order], return_index=True)[1])]
        self.evaluated = getattr(self, "evaluated", 0) + len(places)
        return places[order[: self.chosen.candidates]]

    def adopt(self):
        chosen, genotypes = self.chosen, self.pool.genotypes
        genomes = self.grammar + [genotypes[n] for n in self.members]
        columns = [*self.length_columns, *map(self._column, genomes)]
        n = len(self.by_length)
        signed = np.arange(len(columns)) < n
        terms = Terms(
            np.r_[np.zeros(n), self.prices(self.pool.add(genomes))],
            np.where(signed, 0.01, 1 / chosen.sigma2),
            np.r_[
                np.zeros(n),
                chosen.toll * self.choices.words * count(genomes, self.witnesses).mean(axis=1),
            ],
            signed,
            signed,
        )
        weights = np.r_[self.by_length, self.weights, np.zeros(len(self.members))]
        weighing = Weighing(as_matrix(columns, len(self.odds)), self.choices, terms, weights)
        weighing.improve(n + chosen.constraints, chosen.moves)
        self.odds, self.by_length, self.cost = weighing.odds, weighing.weights[:n], weighing.cost
        weights, worth = weighing.weights[n:], weighing.worth[n:]
        inside, outside = np.flatnonzero(weights), np.flatnonzero(weights == 0)
        self.grammar, self.weights = [genomes[i] for i in inside], weights[inside]
        self.columns = {(k := t.tobytes()): self.columns[k] for t in self.grammar}
        self.worth = np.r_[worth[inside], worth[outside]]
        self.members = self.pool.add(self.grammar + [genomes[i] for i in outside] + self.stock)


def length_columns(strings, losers):
    had, has = strings.lengths[losers.word], losers.lengths(strings)
    columns = []
    for length in range(strings.shortest, strings.longest + 1):
        difference = (has >= length).astype(np.int8) - (had >= length)
        rows = np.flatnonzero(difference)
        columns.append(Column(rows.astype(np.int32), difference[rows]))
    return columns
