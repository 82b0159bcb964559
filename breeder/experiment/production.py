"""Production: inputs that come with no losers, so that Gen must find their other outputs.

A fixed list of rivals would let a grammar prefer outputs that are not on it. So a learner meets the
outputs that its own grammar likes best, and is scored on what it would say.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breeder.experiment.gen import Gen, input_of, output_of
from phonology.features.chart import Chart
from phonology.grammar import Grammar
from phonology.trees.parser import parse
from phonology.words import Word

Outputs = list[tuple[Word, float]]  # of one input with their probabilities, the likeliest first

WIDTH = 8  # of the beam
MOST_GUIDES = 200  # the heaviest trees, which guide a search that need not be exact


class ProducedInput(NamedTuple):
    """An input, and where its observed outputs and their rivals are among a task's words."""

    input: Word
    observed: list[int]
    rivals: list[int]


class Producer:
    """Gen as the training words show it, and the tableaux that it fills."""

    def __init__(self, trained: Sequence[Word], inputs: Sequence[Word], chart: Chart) -> None:
        self.gen, self.chart = Gen.of(trained, chart, also=inputs), chart
        self.tableaux: list[ProducedInput] = []

    def parsed(self, observed: Sequence[Word]) -> list[Word]:
        """Some outputs as Gen would align and syllabify them, where it can make them."""
        inputs, words = self.gen.inputs([input_of(w, self.chart) for w in observed]), [*observed]
        parses, _ = self.gen.parses(inputs, np.arange(len(words)), words)
        firsts = parses.take(np.unique(parses.owner, return_index=True)[1])
        for at, word in zip(firsts.owner, self.gen.words(inputs, firsts), strict=True):
            words[at] = word._replace(text=words[at].text)
        return words

    def most_faithful(self, inputs: Sequence[Word], count: int) -> list[Outputs]:
        """Outputs with few changes, which are the rivals before anything is learned."""
        trees = [parse(name, self.chart) for name in self.gen.faithfulness()]
        return self.gen.produce(Grammar(trees, np.ones(len(trees))), inputs, count, 2 * count)

    def outputs(self, grammar: Grammar, is_exact: bool = True) -> list[Outputs]:
        """What a grammar makes of each input. It never sees the observed outputs."""
        inputs = [tableau.input for tableau in self.tableaux]
        width = max(WIDTH, *(len(tableau.rivals) // 2 for tableau in self.tableaux))
        if is_exact or len(grammar.trees) <= MOST_GUIDES:
            return self.gen.produce(grammar, inputs, width, 3 * width)
        trees, weights = grammar.heaviest_first()
        guides = Grammar(trees[:MOST_GUIDES], weights[:MOST_GUIDES])
        found = self.gen.produce(guides, inputs, width, 3 * width)
        harmony = iter(grammar.harmony([word for outputs in found for word, _ in outputs]))
        rescored = []
        for outputs in found:
            levels = np.fromiter(harmony, float, len(outputs))
            chances = np.exp(levels - np.logaddexp.reduce(levels))
            order = np.argsort(-levels.round(9), kind="stable")
            rescored.append([(outputs[at][0], chances.item(at)) for at in order])
        return rescored

    def probabilities(self, found: Sequence[Outputs], words: Sequence[Word]) -> dict[int, float]:
        """Of each observed output, by its number. One that was not found has none."""
        chances: dict[int, float] = {}
        for tableau, outputs in zip(self.tableaux, found, strict=True):
            by_output = {output_of(word): chance for word, chance in outputs}
            chances |= {at: by_output.get(output_of(words[at]), 0.0) for at in tableau.observed}
        return chances

    def refilled(self, found: Sequence[Outputs], words: Sequence[Word]) -> list[Word]:
        """The words, with the best wrong outputs as rivals, and the best parses of the right."""
        words = list(words)
        for (_, observed, rivals), outputs in zip(self.tableaux, found, strict=True):
            best = {output_of(word): word for word, _ in outputs}
            for at in rivals:
                best.setdefault(output_of(words[at]), words[at])
            for at in observed:
                parse_ = best.get(output_of(words[at]), words[at])
                words[at] = parse_._replace(text=words[at].text)
            right = {output_of(words[at]) for at in observed}
            wrong = (word for output, word in best.items() if output not in right)
            for at, word in zip(rivals, wrong, strict=False):
                words[at] = word
        return words
