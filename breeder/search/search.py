"""The generational loop, tried on a lexicon.

The population is the grammar and a reserve. All of them breed, the more the better they tell
winners from losers. Offspring are screened on the grammar's errors, and each family's best goes
into the reserve. Every few generations the best of the reserve are weighed against the grammar.
"""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from breeder.evolution.breeding import Births
from breeder.evolution.genotypes import Members, end_to_end
from breeder.evolution.operators import rules_for
from breeder.evolution.packed import PackedToolbox, Population, wants_cases
from breeder.evolution.plugin import bare_toolbox
from breeder.evolution.pool import Pool, Reals, contrast_of
from breeder.evolution.rng import new_rng, uniforms
from breeder.evolution.selection import Expected
from breeder.experiment.settings import Settings
from breeder.experiment.variation import Limits
from breeder.search.batches import Batch
from breeder.search.given import given_in
from breeder.search.immigrants import immigrants, segments_to_draw
from breeder.search.lexicon import Lexicon
from breeder.search.losers import discounted, draw_choices, proposals_for
from breeder.search.presumptions import presumptions
from breeder.search.scaling import scaled_for
from breeder.search.screening import Mothers, Screen, Verdicts
from breeder.search.settings import LexiconSettings
from breeder.search.terms import Costs, Terms
from breeder.search.tidying import MOST_ROOTS, Brood, Tidier, firsts
from breeder.search.weighing import Grammar, Weighing
from phonology.describing.simplest import renamed
from phonology.matching.corpus import lay_out
from phonology.matching.marking import count
from phonology.trees.genome import Genome

WEIGHING_INTERVAL = 3  # generations
RESERVE, CANDIDATES, RUNNERS_UP = 200, 100, 30
RESERVE_SHARE = 0.6  # of the offspring
# The batch doubles at these points of a run: the first constraints are plain from a few choices.
_DOUBLINGS = (0.1, 0.3, 0.7)


class Reserve(NamedTuple):
    """Trees that wait for a place in the grammar, the most promising first."""

    genomes: list[Genome]
    verdicts: Verdicts


_EMPTY = Reserve([], Verdicts(np.empty(0), np.empty(0, np.int64)))


class Search:
    """One run on some of the `tokens` of a lexicon's words."""

    def __init__(self, lexicon: Lexicon, tokens: Reals, chosen: LexiconSettings, seed: int) -> None:
        self.evidence, repeats = lexicon.evidence(tokens, chosen.frequency_power)
        self.lexicon, self.chosen = lexicon, chosen
        scaled = scaled_for(chosen, float(self.evidence.sum()), repeats)
        self.terms, self.strict_terms = scaled.terms, scaled.strict_terms
        chart, symbols = lexicon.chart, lexicon.inventory.symbols
        self.settings = settings = Settings(
            selection=chosen.selection,
            mating_rate=chosen.mating_rate,
            mutation=chosen.mutation,
            limits=Limits(features="contrastive", nodes=MOST_ROOTS + 1, syllables=chosen.syllables),
        )
        box = self.toolbox = bare_toolbox(chart, symbols, settings)
        self.rules, one_word = rules_for(chart, chosen.mutation, box.limits), lexicon.words[:1]
        pool = Pool(lay_out(one_word, chart), contrast_of(one_word, chart), self.rules)
        self.pool, self.rng = pool, new_rng(seed)
        self.operators = PackedToolbox(box, pool, self.rng)
        self.given = given_in(chosen, lexicon)
        self.tidy = Tidier(lexicon.inventory, self.rules, self.given.on_tiers)
        self.presumed = presumptions(lexicon, self.evidence, self.tidy, chosen.presumption)
        self.segments = segments_to_draw(lexicon)
        self.proposals = proposals_for(lexicon.strings, self.evidence, scaled.closeness)
        self.generation, self.last_generation, self._batch_size = 0, chosen.generations, 0
        self.grammar = Grammar.unweighted(self.given.constraints)
        self.reserve = _EMPTY
        self.runners_up: list[Genome] = []
        self.veterans: dict[bytes, Genome] = {}  # all that have ever been in the grammar

    @property
    def is_weighed(self) -> bool:
        """Whether the latest generation ended in a weighing."""
        last = self.generation == self.last_generation
        return last or self.generation % WEIGHING_INTERVAL == 0

    def challenge(self) -> bool:
        if self.generation == self.last_generation:
            return False
        if not self.reserve.genomes:
            self._sample_errors()
            self._admit_immigrants()
        self.members = self.pool.add(self.grammar.genomes + self.reserve.genomes)
        self.generation += 1
        return True

    def generations(self) -> Iterator[None]:
        while self.challenge():
            members, fitness = self.members, self.fitness(self.members)
            k = Expected(fitness.sum() + uniforms(self.rng, 1)[0])
            values = self.cases(members) if wants_cases(self.toolbox) else fitness[:, None]
            breeders = self.operators.select(Population(members, values.astype(float)), k)
            # Screening does the work of the test of viability, so there are no retries.
            self.survivors(self.operators.vary(breeders, retries=0)[1])
            self.pool.genotypes.clear()
            self.adopt()
            yield

    def fitness(self, members: Members) -> Reals:
        """Success counts less than in proportion, or a few lines would have every birth."""
        promise, price = self.reserve.verdicts.promise, self.terms.price
        settled = np.maximum(self.grammar.worth, price) ** 0.25
        waiting = np.sqrt(promise - promise.min(initial=np.inf) + price)
        shares = np.r_[
            (1 - RESERVE_SHARE) * settled / settled.sum(), RESERVE_SHARE * waiting / waiting.sum()
        ]
        return self.chosen.offspring * shares / shares.sum()

    def cases(self, members: Members) -> Members:
        genomes, errors = [self.pool.genotypes[n] for n in members], self.screen.errors
        favour = count(genomes, errors.losers) - count(genomes, errors.winners)
        return favour[:, :: self.chosen.errors // self.settings.lexicase_cases].astype(np.int64)

    def survivors(self, litter: Births) -> None:
        """Nobody lives on as born: the best of each family joins the reserve, tidied."""
        store, settled = self.pool.genotypes.store, len(self.grammar.genomes)
        place_of = np.zeros(len(self.pool.genotypes), np.int64)
        place_of[self.members[::-1]] = np.arange(len(self.members))[::-1]
        parents = self.tidy(store.rows, store.start[self.members])
        births = firsts(litter.offspring)
        brood = self.tidy(store.rows, store.start[litter.offspring[births]])
        mothers = litter.mothers[births]
        novel = brood.novel(parents.meaning)
        novel = novel[np.argsort(mothers[novel], kind="stable")]
        brood, mothers = brood.take(novel), mothers[novel]
        families = place_of[mothers]
        weights = np.r_[self.grammar.weights, np.zeros(len(self.reserve.genomes))]
        sizes = np.nan_to_num(parents.size, posinf=0)
        verdicts = self.screen.judge(
            brood, Mothers(store.rows, store.start[mothers], weights[families], sizes[families])
        )
        families = np.r_[np.arange(settled, len(self.members)), families]
        self.reserve = _best(self.reserve, brood, verdicts, families)

    def adopt(self) -> None:
        if self.is_weighed:
            binary = self.lexicon.chart.geometry.binary
            candidates = [renamed(genome, binary) for genome in self.reserve.genomes[:CANDIDATES]]
            if self.terms.strictness:
                candidates = list(compress(candidates, self.screen.mostly_obeyed(candidates)))
            self.weigh(candidates)
            self.reserve = _EMPTY

    def costs(self, genomes: list[Genome]) -> Costs:
        """Given constraints, which come first, cost nothing and are not presumed."""
        brood = self.tidy(*end_to_end(genomes))
        means = [self.presumed[m].mean if m in self.presumed else 0 for m in brood.meaning.tolist()]
        is_bred = np.arange(len(genomes)) >= len(self.given.constraints)
        return self.terms.costs(np.where(is_bred, brood.size, 0), np.where(is_bred, means, 0))

    def weigh(self, candidates: list[Genome], passes: int = 1) -> None:
        """Improve the grammar on the present batch. What is presumed is always a candidate."""
        there = set(self.tidy(*end_to_end(self.grammar.genomes + candidates)).meaning.tolist())
        candidates = candidates + [ban.genome for m, ban in self.presumed.items() if m not in there]
        costs = self.costs(self.grammar.genomes + candidates)
        weighing = Weighing(self.batch, self.grammar, candidates, costs)
        for _ in range(passes):
            weighing.improve(self.chosen.grammar_size)
        self.grammar, self.runners_up = weighing.grammar(), weighing.runners_up()[:RUNNERS_UP]
        self.veterans |= {genome.tobytes(): genome for genome in self.grammar.genomes}

    def change_terms(self, terms: Terms) -> None:
        self.terms = terms
        self.batch = self.draw_batch(self.evidence, self._batch_size)

    def draw_batch(self, evidence: Reals, size: int) -> Batch:
        strings, discount = self.lexicon.strings, self.terms.discount
        choices = draw_choices(strings, evidence, self.proposals, size, self.rng)
        if discount:
            choices = discounted(choices, strings, evidence, discount)
        return Batch(self.lexicon, choices, self.terms)

    def _sample_errors(self) -> None:
        chosen, lexicon = self.chosen, self.lexicon
        done = min(self.generation + WEIGHING_INTERVAL, chosen.generations) / chosen.generations
        size = chosen.choices >> sum(done <= point for point in _DOUBLINGS)
        if size != self._batch_size:
            self.batch, self._batch_size = self.draw_batch(self.evidence, size), size
        odds = self.batch.odds(self.grammar.genomes, self.grammar.weights_in(self.batch))
        self.screen = Screen(lexicon, self.batch.choices, odds, self.terms, chosen.errors, self.rng)

    def _admit_immigrants(self) -> None:
        """Start a new reserve, from the last weighing's runners-up and from random trees."""
        rows, starts = immigrants(
            self.chosen.immigrants, self.segments, self.given.tiers, self.rules, self.rng
        )
        old_rows, old_starts = end_to_end(self.runners_up)
        brood = self.tidy(np.r_[old_rows, rows], np.r_[old_starts, starts + len(old_rows)])
        brood = brood.take(brood.novel(self.tidy(*end_to_end(self.grammar.genomes)).meaning))
        self.reserve = _best(_EMPTY, brood, self.screen.judge(brood), np.arange(len(brood.size)))


def _best(reserve: Reserve, brood: Brood, verdicts: Verdicts, families: Members) -> Reserve:
    """The most promising of the old and the new: one of a family, and one of any equals."""
    promise, tallies = (
        np.r_[old, new] for old, new in zip(reserve.verdicts, verdicts, strict=True)
    )
    order = np.argsort(-promise, kind="stable")[: np.isfinite(promise).sum()]
    order = order[firsts(tallies[order])]
    order = order[firsts(families[order])][:RESERVE]
    known = len(reserve.genomes)
    genomes = [reserve.genomes[at] if at < known else brood.genome(at - known) for at in order]
    return Reserve(genomes, Verdicts(promise[order], tallies[order]))
