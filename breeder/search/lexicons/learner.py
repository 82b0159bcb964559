"""The search on a word list: first all that is true of it, and then its restrictions.

Breeding fits tendencies as well as bans, because an unexplained tendency would pass for a ban in
some corner. But a word is not ill-formed for having an uncommon segment. So at the end each
segment gets a weight of its own, outside harmony, and the constraints are chosen again under a
prior that keeps a constraint light if real words break it.
"""

from dataclasses import replace

import numpy as np
from tqdm import tqdm

from breeder.evolution.rng import new_rng
from breeder.learner import Outcome
from breeder.maxent.likelihood import one_thread
from breeder.maxent.tableaux import Floats
from breeder.search.contests import Contests
from breeder.search.history import history_of
from breeder.search.lexicons.lexicon import Lexicon
from breeder.search.lexicons.measuring import HeldOut
from breeder.search.lexicons.near_misses import Growing, NearMisses
from breeder.search.lexicons.presumptions import presumptions
from breeder.search.loop import search
from breeder.search.model import Constraint, Given, Model, Objective
from breeder.search.population import Population
from breeder.search.settings import LEARNING, TUNING, LexiconSettings
from breeder.search.stepwise import Stepwise
from phonology.errors import InputError
from phonology.trees.parser import parse


class LexiconLearner:
    """A `Learner` whose trials are generations. The last is the choice of restrictions."""

    def __init__(self, lexicon: Lexicon, settings: LexiconSettings, progress: bool = False) -> None:
        self.lexicon, self.settings, self.progress = lexicon, settings, progress
        self.given = list(dict.fromkeys(parse(t, lexicon.chart) for t in settings.constraints))
        for tree in self.given:
            if tree.is_faithfulness or tree.sign > 0:
                raise InputError(f"A lexicon's constraints ban structures, and {tree} does not.")
        if len(self.given) > settings.grammar_size:
            raise InputError(
                f"There are {len(self.given)} starting constraints. Raise grammar_size."
            )
        self.is_of_clusters = lexicon.kind == "clusters"
        # Among clusters, how common a segment is belongs to what is being judged.
        self.is_strict = settings.strictness > 0 and not self.is_of_clusters
        slots = (2 * lexicon.strings.lengths + 1).mean()
        # Costs rise with the evidence, of which a sample holds no more than a choice for each slot.
        words = max(min(len(lexicon), settings.choices / slots), LEARNING.fewest_words)
        self.scale = (words / LEARNING.usual_words) ** LEARNING.growth
        self.words = words

    def population(self, seed: int) -> Population:
        """One word of each shape shows which levels and properties are of use."""
        words = {word.roles: word for word in self.lexicon.words}
        return Population(self.lexicon.inventory, list(words.values()), self.settings, seed)

    def held_out(self, seed: int) -> Floats:
        return self.lexicon.held_out(self.settings.held_out, np.random.default_rng(seed))

    @one_thread()
    def learn(self, seed: int) -> Outcome:
        lexicon, settings, aside = self.lexicon, self.settings, self.held_out(seed)
        population = self.population(seed)
        near_misses = self._near_misses(lexicon.tokens - aside, population)
        objective = self._objective(near_misses.evidence)
        rounds, models = -(-settings.generations // TUNING.generations), {0: Model.of(objective)}
        found = search(Growing(near_misses, settings.choices), objective, population, rounds)
        for model in tqdm(found, lexicon.name, rounds, unit="round", disable=not self.progress):
            models[min(population.generation, settings.generations)] = model

        if self.is_strict:
            objective = self._strict(objective)
            veterans = {c.genome.tobytes(): c for m in models.values() for c in m.constraints}
            model = self._restrictions(model, veterans, near_misses, objective, population, rounds)
        # The fit is that of the last constraints before their weights have seen every word.
        last = settings.generations + 1
        test = HeldOut(lexicon, aside if aside.any() else lexicon.tokens, new_rng(seed + 1))
        curve = test.curve(models | {last: model})
        whole = self._last_contests(self._near_misses(lexicon.tokens, population))
        models[last] = Stepwise(whole, objective, model).fit(LEARNING.last_fit).model()
        return Outcome(history_of(models, lexicon.inventory, len(self.given)), curve)

    def _near_misses(self, tokens: Floats, population: Population) -> NearMisses:
        lexicon, settings = self.lexicon, self.settings
        evidence = lexicon.evidence(tokens, settings.frequency_power)
        # A small lexicon needs wilder losers, or its firm bans would seldom be tested.
        closeness = 0 if self.is_of_clusters else settings.closeness * min(self.scale, 1)
        return NearMisses(lexicon.strings, lexicon.inventory, evidence, closeness, population.rng)

    def _objective(self, evidence: Floats) -> Objective:
        settings = self.settings
        price, sigma2 = settings.price * self.scale, settings.sigma2
        if self.is_of_clusters:
            price, sigma2 = (
                settings.price * LEARNING.cluster_price,
                sigma2 * LEARNING.cluster_sigma2,
            )
        given = [Given(tree, 0, sigma2) for tree in self.given]
        if self.is_of_clusters:
            presumed = presumptions(self.lexicon, evidence, settings.presumption)
            bans = [
                Given(t, mu, sigma2 * LEARNING.presumed_sigma2)
                for t, mu in zip(*presumed, strict=True)
                if t not in self.given
            ]
            given += bans[: (settings.grammar_size - len(given)) * 2 // 3]
        return Objective(
            price,
            sigma2,
            given=tuple(given),
            most=settings.grammar_size,
            tax=LEARNING.cluster_tax * evidence.sum() * self.is_of_clusters,
            parsimony=LEARNING.cluster_parsimony if self.is_of_clusters else LEARNING.parsimony,
        )

    def _strict(self, objective: Objective) -> Objective:
        return replace(
            objective,
            price=objective.price * LEARNING.strict_price,
            strictness=self.settings.strictness * LEARNING.strictness * self.words,
            tax=LEARNING.tax * self.words,
            shrinkage=LEARNING.shrinkage * self.scale,
        )

    def _last_contests(self, near_misses: NearMisses) -> Contests:
        from breeder.search.lexicons.near_misses import _proposals

        if self.is_strict:
            near_misses.proposals = _proposals(
                near_misses.strings, near_misses.evidence, LEARNING.c2, LEARNING.gamma
            )
        choices = near_misses.choices(self.settings.choices)
        if not self.is_strict:
            return near_misses.contests(choices)
        choices = near_misses.discounted(choices, LEARNING.discount)
        return near_misses.contests(choices, LEARNING.segment_sigma2 / self.scale)

    def _restrictions(
        self,
        model: Model,
        veterans: dict[bytes, Constraint],
        near_misses: NearMisses,
        objective: Objective,
        population: Population,
        rounds: int,
    ) -> Model:
        """A broad ban may have been hidden behind several tendencies. So every constraint that the
        run has held is weighed again, and a few more rounds look for what is still missing."""
        contests = self._last_contests(near_misses)
        waiting = [c for c in veterans.values() if c.size and c not in model.constraints][
            : LEARNING.veterans
        ]
        for first in range(0, len(waiting) + 1, TUNING.candidates):
            candidates = waiting[first : first + TUNING.candidates]
            model = Stepwise(contests, objective, model, candidates).improve().model()
        *_, model = search(
            contests, objective, population, -(-rounds // LEARNING.strict_part), model
        )
        return model
