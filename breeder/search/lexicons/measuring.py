"""How well grammars fit a lexicon: on held-out words, and constraint by constraint."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_softmax

from breeder.evolution.rng import Rng
from breeder.experiment.trial_sequence import Curve
from breeder.maxent.tableaux import Floats, Groups
from breeder.search.lexicons.lexicon import Lexicon
from breeder.search.lexicons.near_misses import NearMisses
from breeder.search.lexicons.strings import Edits, Strings
from breeder.search.model import Model
from phonology import roles as r
from phonology.grammar import Grammar
from phonology.matching.corpus import Corpus
from phonology.matching.marking import count

EXCEPTIONS = 5
_CHOICES, _FILLINGS, _CHANCE_WORDS = 20_000, 200_000, 100_000


class HeldOutWords:
    """Some `frequencies` of a lexicon's words, as a test of harmony alone."""

    def __init__(self, lexicon: Lexicon, frequencies: Floats, rng: Rng) -> None:
        words, inventory = np.flatnonzero(frequencies), lexicon.inventory
        strings, frequencies = lexicon.strings.take(words), frequencies[words]
        at_random = NearMisses(strings, inventory, frequencies, 0, rng)
        self._contests = at_random.contests(at_random.choices(_CHOICES))
        self._size = size = len(inventory.symbols)
        owners = Groups(strings.lengths).owner
        places = np.flatnonzero(owners % math.ceil(len(owners) * size / _FILLINGS) == 0)
        word = owners[places]
        self._own, self._weights = strings.segments[places], frequencies[word]
        slot = 2 * (places - strings.edges[word]) + 1
        fillings = Edits(word.repeat(size), slot.repeat(size), np.tile(np.arange(size), len(word)))
        self._fillings = fillings.applied(strings).corpus(inventory)

    def accuracy(self, model: Model) -> float:
        """The mean chance of preferring a word to a random near miss."""
        won, lost = _harmony(model, self._contests.words).reshape(-1, 2).T
        return float(np.average(expit(won - lost), weights=self._contests.counts[::2]))

    def perplexity(self, model: Model) -> float:
        """exp(mean -ln P(segment | the rest of its word))."""
        shares = log_softmax(_harmony(model, self._fillings).reshape(-1, self._size), axis=1)
        own = shares[np.arange(len(shares)), self._own]
        return float(np.exp(-np.average(own, weights=self._weights)))

    def curve(self, models: Mapping[int, Model]) -> Curve:
        """Perplexity, which is slow to find, is given for the last two alone."""
        trials, listed = list(models), list(models.values())
        return {
            "trial": np.array(trials),
            "accuracy": np.array([self.accuracy(model) for model in listed]),
            "perplexity": np.array([self.perplexity(model) for model in listed[-2:]]),
        }


def _harmony(model: Model, corpus: Corpus) -> Floats:
    return -np.einsum("c,cw->w", model.weights, count(model.genomes, corpus))


class Record(NamedTuple):
    """A constraint's marks in a lexicon, how many chance would give, and words that earn them."""

    observed: float
    expected: float
    error: float  # the standard error of `expected`, which comes from a sample
    exceptions: list[str]


def records(grammar: Grammar, lexicon: Lexicon, rng: np.random.Generator) -> Iterator[Record]:
    frequencies, inventory = lexicon.frequencies, lexicon.inventory
    total, corpus = frequencies.sum(), lexicon.strings.corpus(inventory)
    by_chance = _chance_words(lexicon, rng).corpus(inventory)
    for tree in grammar.trees:
        marks, drawn = (count([tree.genome], words)[0] for words in (corpus, by_chance))
        marked = np.flatnonzero(marks)
        shown = rng.choice(marked, min(len(marked), EXCEPTIONS), replace=False)
        # One more mark than was seen keeps the error of a count of 0 from being 0.
        error = total * np.sqrt((drawn.var() + 1 / len(drawn)) / len(drawn))
        exceptions = [lexicon.words[at].text for at in np.sort(shown)]
        yield Record(marks[marked] @ frequencies[marked], total * drawn.mean(), error, exceptions)


def _chance_words(lexicon: Lexicon, rng: np.random.Generator) -> Strings:
    """Under an empty grammar: words keep their lengths, and all segments are equally likely.

    So are all places of stress, in a word that has it.
    """
    shares = lexicon.frequencies / lexicon.frequencies.sum()
    real = lexicon.strings.take(rng.choice(len(lexicon), _CHANCE_WORDS, p=shares))
    segments = rng.integers(len(lexicon.inventory.symbols), size=len(real.segments))
    drawn = real._replace(segments=segments, roles=real.roles & r.MORPHOLOGY)
    words, roles = Groups(real.lengths), drawn.roles
    may_bear = drawn.is_vowel & words.spread(words.max(real.roles & r.IS_STRESSED) > 0)
    lots = rng.random(len(segments)) * may_bear
    if (real.roles & r.IS_SECONDARY).any():
        roles |= r.IS_SECONDARY * (may_bear & (rng.random(len(segments)) < 0.5))
    roles |= r.IS_STRESSED * (may_bear & (lots == words.spread(words.max(lots))))
    return drawn
