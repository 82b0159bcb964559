"""The search on a word list: first for all that is true of it, and then for its restrictions.

Breeding fits tendencies as well as bans, because an unexplained tendency would pass for a ban in
some corner. But a word is not ill-formed for having an uncommon segment. So at the end each
segment gets a weight of its own, outside harmony, and the constraints are chosen again. Last they
are weighed under a prior that keeps a constraint light if real words break it.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from breeder.evolution.rng import Rng, new_rng
from breeder.learner import Outcome
from breeder.maxent.likelihood import one_thread
from breeder.maxent.tableaux import Floats
from breeder.runs.workers import tracked
from breeder.search.contests import Contests
from breeder.search.history import history_of
from breeder.search.lexicons.gaps import bans_on_gaps
from breeder.search.lexicons.lexicon import Lexicon
from breeder.search.lexicons.measuring import HeldOutWords
from breeder.search.lexicons.near_misses import Growing, NearMisses
from breeder.search.lexicons.presumptions import presumptions
from breeder.search.loop import search
from breeder.search.model import Given, Model, Objective
from breeder.search.population import TEXTBOOK, Population, confined_trees
from breeder.search.settings import LEARNING, TUNING, LexiconSettings
from breeder.search.stepwise import Stepwise
from phonology.describing.textbook import usable_constraints
from phonology.errors import InputError
from phonology.trees.parser import parse
from phonology.trees.tree import Tree

_LAST_GAIN = 0.05  # of a Newton step, below which the last weights have converged


class LexiconLearner:
    """Its trials are generations. The last trial is the choice of restrictions."""

    def __init__(self, lexicon: Lexicon, settings: LexiconSettings) -> None:
        self.lexicon, self.settings, self.progress = lexicon, settings, False
        self.given = list(dict.fromkeys(parse(t, lexicon.chart) for t in settings.constraints))
        is_own = settings.confine not in ("", TEXTBOOK)
        own = confined_trees(settings.confine, lexicon.chart) if is_own else []
        for tree in [*self.given, *own]:
            if tree.is_faithfulness or tree.sign > 0:
                raise InputError(f"A lexicon's constraints ban structures, and {tree} does not.")
        if len(self.given) > settings.grammar_size:
            raise InputError(f"There are {len(self.given)} given constraints. Raise grammar_size.")
        self.is_of_clusters = lexicon.kind == "clusters"
        # Among clusters, how common a segment is belongs to what is being judged.
        self.is_strict = settings.strictness > 0 and not self.is_of_clusters
        # A sample holds no more evidence than a choice for each slot.
        self.words = min(len(lexicon), settings.choices / (2 * lexicon.strings.lengths + 1).mean())
        self.scale = np.sqrt(max(self.words, LEARNING.fewest_words) / LEARNING.usual_words)
        self.rounds = math.ceil(settings.generations / TUNING.generations)

    def held_out(self, seed: int) -> Floats:
        """The tokens that a run sets aside until its last fit."""
        return self.lexicon.held_out(self.settings.held_out, np.random.default_rng(seed))

    @one_thread()
    def learn(self, seed: int) -> Outcome:
        lexicon, settings, aside = self.lexicon, self.settings, self.held_out(seed)
        shapes = list({word.roles: word for word in lexicon.words}.values())
        population = Population(lexicon.inventory, shapes, settings, seed)
        # With their own random numbers, two settings of the search meet the same contests.
        rng = new_rng(seed + 1)
        test = HeldOutWords(lexicon, aside if aside.any() else lexicon.tokens, rng)
        near_misses = self._near_misses(lexicon.tokens - aside, rng)
        objective = self._objective(near_misses.evidence)
        models = {0: Model.of(objective)}
        found = search(Growing(near_misses, settings.choices), objective, population, self.rounds)
        if self.progress:
            found = tracked(found, lexicon.name, 0, self.rounds, "round")
        for model in found:
            models[min(population.generation, settings.generations)] = model
        cost, last = model.cost, settings.generations + 1
        if self.is_strict:
            model, objective = self._restrictions(model, near_misses, objective, population)
        curve = test.curve(models | {last: model})
        whole = self._last_contests(self._near_misses(lexicon.tokens, rng))
        models[last] = Stepwise(whole, objective, model).fit(_LAST_GAIN).model()
        history = history_of(
            models, lexicon.inventory, len(self.given), population.offered, lexicon.examples
        )
        return Outcome(history, curve, cost=cost)

    def _near_misses(self, tokens: Floats, rng: Rng) -> NearMisses:
        lexicon, settings = self.lexicon, self.settings
        evidence = lexicon.evidence(tokens, settings.frequency_power)
        # A small lexicon needs wilder losers, or its firm bans would seldom be tested.
        closeness = 0 if self.is_of_clusters else settings.closeness * min(self.scale, 1)
        return NearMisses(lexicon.strings, lexicon.inventory, evidence, closeness, rng)

    def _objective(self, evidence: Floats) -> Objective:
        price, sigma2, most = self.settings.price, self.settings.sigma2, self.settings.grammar_size
        given = [Given(tree, 0, sigma2) for tree in self.given]
        if not self.is_of_clusters:
            return Objective(price * self.scale, sigma2, given=tuple(given), most=most)
        # What a list of clusters lacks is best graded by many simple constraints that overlap.
        mean = 0 if self.settings.confine else self.settings.presumption
        presumed = zip(*presumptions(self.lexicon, evidence, mean), strict=True)
        bans = [Given(tree, mu, sigma2) for tree, mu in presumed if tree not in self.given]
        return Objective(
            price * LEARNING.cluster_price,
            sigma2 * LEARNING.cluster_sigma2,
            given=(*given, *bans[: (most - len(given)) // 2]),
            most=most,
        )

    def _last_contests(self, near_misses: NearMisses) -> Contests:
        choices = near_misses.choices(self.settings.choices)
        if not self.is_strict:
            return near_misses.contests(choices)
        choices = near_misses.discounted(choices, LEARNING.discount)
        choices = near_misses.stressing_gaps(choices, LEARNING.gap_count)
        contests = near_misses.contests(choices, LEARNING.segment_sigma2 / self.scale)
        return replace(contests, exception=LEARNING.exception)

    def _restrictions(
        self, model: Model, near_misses: NearMisses, objective: Objective, population: Population
    ) -> tuple[Model, Objective]:
        """Choose the constraints again, with plain bans on offer, and weigh them.

        Exceptions count against a weight only after the choice, or narrow accidental gaps would
        oust broad bans. Then each tree is presumed to have a few that the list happens to lack, so
        that a gap among rare segments cannot outweigh a ban that the whole lexicon attests.
        """
        contests = self._last_contests(near_misses)
        bans = population.admit(self._plain_bans(near_misses, objective.price))
        for first in range(0, len(bans), TUNING.candidates):
            candidates = bans[first : first + TUNING.candidates]
            model = Stepwise(contests, objective, model, candidates).improve().model()
        *_, model = search(contests, objective, population, LEARNING.strict_rounds, model)
        strictness = self.settings.strictness
        sigma2 = min(objective.sigma2, 1 / (LEARNING.unseen_exceptions * self.scale * strictness))
        strict = replace(objective, sigma2=sigma2, strictness=strictness * self.words)
        return Stepwise(contests, strict, model).fit(_LAST_GAIN).model(), strict

    def _plain_bans(self, near_misses: NearMisses, price: float) -> Iterator[Tree]:
        """Bans on gaps, and textbook bans, which may do the work of a larger tree.

        Breeding would not offer those, since they mend no error. None uses what is turned off.
        """
        lexicon, settings, rates = self.lexicon, self.settings, self.settings.mutation
        for tier in near_misses.tiers:
            if not tier or rates.tier or tier in settings.tiers:
                yield from bans_on_gaps(near_misses.bigrams(tier), lexicon.inventory, price, tier)
        if settings.syllables and rates.tier and rates.skip and rates.bind:
            yield from usable_constraints(lexicon.examples)
