"""A grammar that comes from no folder, such as a population from `evolve`, for `score` to use."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from deap import tools

from breeder.evolution.genotypes import end_to_end
from breeder.evolution.history import History, Recorder
from breeder.evolution.individual import Environment
from breeder.runs.results import Results
from phonology.errors import InputError
from phonology.features.ipa import IPA
from phonology.grammar import Grammar
from phonology.trees.tree import Tree


def is_population(source: Any) -> bool:
    is_list = isinstance(source, list | tuple | tools.HallOfFame)
    return is_list and all(isinstance(each, Tree) for each in source)


def grammar_of(source: Any) -> Grammar:
    """The trees and weights of a folder, a result or a population.

    Parameters
    ----------
    source
        In a population, each individual weighs `zeta`, and copies are added up.

    >>> from phonology import parse
    >>> grammar_of([parse("*C]σ")] * 3).weights.tolist()
    [0.03]
    """
    if isinstance(source, Grammar):
        return source
    if hasattr(source, "to_grammar"):
        return Grammar(*source.to_grammar())
    if not (is_population(source) and len(source)):
        return Results.of(source).to_grammar()
    weights: dict[Tree, float] = {}
    for each in source:
        tree = Tree.from_genome(each.genome, each.chart)
        weights[tree] = weights.get(tree, 0) + getattr(each, "environment", Environment()).zeta
    return Grammar(list(weights), np.round(list(weights.values()), 12)).heaviest_first()


def with_grammar(source: Any) -> Results:
    """Like `Results.of`, for a caller that needs only the last grammar."""
    if isinstance(source, str | PathLike) or hasattr(source, "results"):
        return Results.of(source)
    return _LoneGrammar(grammar_of(source))


class _LoneGrammar(Results):
    def __init__(self, grammar: Grammar) -> None:
        self.kind, self.name = "grammar", "the grammar"
        self._folder, self._opened = Path(self.name), None
        self.chart = grammar.trees[0].chart if grammar.trees else IPA
        self._grammar = grammar

    def history(self, run: int | None = None) -> History:
        if run is not None:
            raise InputError("A grammar has no runs to choose from.")
        recorder = Recorder(1, 0)
        numbers = recorder.genotypes.add(*end_to_end([t.genome for t in self._grammar.trees]))
        weights = np.bincount(numbers, self._grammar.weights).astype(float)
        recorder.keep(0, recorder.genotypes, np.arange(len(weights)), weights)
        return History(recorder.arrays(1.0), self.chart)

    def __repr__(self) -> str:
        return repr(self._grammar)

    def __reduce__(self) -> tuple[Any, ...]:
        return _LoneGrammar, (self._grammar,)
