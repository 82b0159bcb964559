"""Results that have no folder: a fit, suggestions, a grammar, or a population from `evolve`."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from breeder.document import Document, Figure, Shown, Table
from breeder.runs.lone_grammar import grammar_of, is_population
from breeder.runs.macro import macro_constraints
from phonology.drawing.media import Drawing
from phonology.errors import InputError
from phonology.grammar import Grammar
from phonology.words import Word

if TYPE_CHECKING:
    from breeder.analysis.inspection.fits import FitTableaux

DRAWN = 3  # of the heaviest constraints


def is_unsaved(source: object) -> bool:
    return not (hasattr(source, "results") or isinstance(source, str | PathLike))


class Unsaved(Shown):
    """It prints as the result does. A grammar or a population prints its constraints."""

    def __init__(self, source: Any, run: int | None = None, trial: int | None = None) -> None:
        self.source, self.is_population = source, is_population(source)
        if not (self.is_population or isinstance(source, Shown | Grammar)):
            kind = type(source).__name__
            raise InputError(f"Give a folder, a result, a grammar or a population, not a {kind}.")
        self.name = "population" if self.is_population else type(source).__name__.lower()
        if run is not None or trial is not None:
            raise InputError(f"The {self.name} has no runs or trials to choose from.")

    def grammar(self, words: Sequence[Word] = ()) -> Grammar:
        """A population's trees are merged where neither its training nor these words part them."""
        if not self.is_population:
            return grammar_of(self.source).heaviest_first()
        known = macro_constraints(self.source)
        macros = macro_constraints(self.source, [*words, *known[0].evidence.words]) if known else []
        return Grammar([m.tree for m in macros], np.array([m.weight for m in macros]))

    def fit(self) -> "FitTableaux | None":
        """The tableaux of a fit, or of suggestions with those added."""
        if not hasattr(fitted := getattr(self.source, "after", self.source), "tableaux"):
            return None
        from breeder.analysis.inspection.fits import FitTableaux  # slow to import

        return FitTableaux(fitted.tableaux, fitted.weights)

    def document(self) -> Document:
        if isinstance(self.source, Shown):
            return self.source.document()
        trees, weights = self.grammar()
        table = Table(["weight", "constraint"], list(zip(weights.tolist(), trees, strict=True)))
        figures = [Figure(Drawing(trees[:DRAWN]), "The heaviest")] if trees else []
        return Document(f"The {self.name}'s constraints", [table, *figures])
