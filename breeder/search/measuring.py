"""How well grammars fit a lexicon: on held-out words, and constraint by constraint."""

from typing import NamedTuple

import numpy as np

from breeder.evolution.pool import Reals
from breeder.evolution.rng import Rng
from breeder.search.lexicon import Lexicon
from breeder.search.losers import draw_choices, lay_out_pairs, proposals_for
from breeder.search.slots import Edits, lay_out_edits, lay_out_strings
from breeder.search.weighing import Grammar, chance_of_error
from phonology.matching.corpus import BLANK, Corpus
from phonology.matching.marking import count
from phonology.trees import genome as g

EXCEPTIONS = 5
_CHOICES, _FILLINGS, _CHANCE_WORDS = 20_000, 200_000, 50_000


def harmony_of(genomes: list[g.Genome], weights: Reals, corpus: Corpus) -> Reals:
    return -np.einsum("c,cw->w", weights, count(genomes, corpus))


class HeldOut:
    """Some `frequencies` of a lexicon's words, as a test of harmony alone."""

    def __init__(self, lexicon: Lexicon, frequencies: Reals, rng: Rng) -> None:
        words = np.flatnonzero(frequencies)
        strings, frequencies = lexicon.strings.take(words), frequencies[words]
        at_random = proposals_for(strings, frequencies, closeness=0)
        choices = draw_choices(strings, frequencies, at_random, _CHOICES, rng)
        self._counts = choices.counts
        self._pairs = lay_out_pairs(strings, choices.losers, lexicon.inventory)
        self._size = size = len(lexicon.inventory.symbols)
        inside = np.arange(strings.segments.shape[1]) < strings.lengths[:, None]
        inside[np.arange(len(words)) % -(-inside.sum() * size // _FILLINGS) != 0] = False
        word, at = np.nonzero(inside)
        self._own, self._weights = strings.segments[word, at], frequencies[word]
        fillings = Edits(
            np.repeat(word, size), np.repeat(2 * at + 1, size), np.tile(np.arange(size), len(at))
        )
        self._fillings = lay_out_edits(strings, fillings, lexicon.inventory)

    def accuracy(self, grammar: Grammar) -> float:
        """The mean chance of preferring a word to a random near miss."""
        won, lost = (harmony_of(grammar.genomes, grammar.weights, side) for side in self._pairs)
        return 1 - float(np.average(chance_of_error(lost - won), weights=self._counts))

    def perplexity(self, grammar: Grammar) -> float:
        """Among how many segments the grammar hesitates, when one is hidden from a word."""
        harmony = harmony_of(grammar.genomes, grammar.weights, self._fillings)
        harmony = harmony.reshape(-1, self._size)
        surprise = (
            np.logaddexp.reduce(harmony, axis=1) - harmony[np.arange(len(harmony)), self._own]
        )
        return float(np.exp(np.average(surprise, weights=self._weights)))


class Record(NamedTuple):
    """A constraint's marks in a lexicon, how many chance would give, and words that earn them."""

    observed: float
    expected: float
    exceptions: list[str]


def records(genomes: list[g.Genome], lexicon: Lexicon, rng: np.random.Generator) -> list[Record]:
    """Chance is the empty grammar: words keep their lengths, and all segments are as likely."""
    frequencies, inventory = lexicon.frequencies, lexicon.inventory
    total, corpus = frequencies.sum(), lay_out_strings(lexicon.strings, inventory)
    drawn = lexicon.strings.take(rng.choice(len(lexicon), _CHANCE_WORDS, p=frequencies / total))
    inside = drawn.segments != BLANK
    drawn.segments[inside] = rng.integers(len(inventory.symbols), size=inside.sum())
    by_chance = lay_out_strings(drawn, inventory)
    found = []
    for genome in genomes:
        marks = count([genome], corpus)[0]
        marked = np.flatnonzero(marks)
        shown = rng.choice(marked, min(len(marked), EXCEPTIONS), replace=False)
        expected = total * count([genome], by_chance).mean()
        exceptions = [lexicon.words[at].text for at in np.sort(shown)]
        found.append(Record(float(marks[marked] @ frequencies[marked]), expected, exceptions))
    return found
