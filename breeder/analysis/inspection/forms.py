"""Simplest forms, remembered. The runs of a folder have most of their trees in common."""

from collections.abc import Iterable, Sequence

from breeder.runs.macro import MacroConstraint
from phonology.describing.evidence import Evidence
from phonology.describing.simplest import simplify_all
from phonology.trees.tree import Tree

_MOST_REMEMBERED = 100_000


class Forms:
    """The simplest forms of trees on some words."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._known: dict[bytes, Tree] = {}
        self._distinct: dict[Tree, Tree] = {}  # so that a form is held once

    def of(self, trees: Iterable[Tree]) -> list[Tree]:
        if len(self._known) > _MOST_REMEMBERED:
            self._known, self._distinct = {}, {}
        keyed = [(tree.genome.tobytes(), tree) for tree in trees]
        if new := {key: tree for key, tree in keyed if key not in self._known}:
            for key, form in zip(new, simplify_all(new.values(), self.evidence), strict=True):
                self._known[key] = self._distinct.setdefault(form, form)
        return [self._known[key] for key, _ in keyed]

    def fill(self, macros: Sequence[MacroConstraint]) -> None:
        """Give macro-constraints their `forms` in one go, which is much faster than one by one."""
        merged = [macro for macro in macros if not macro.is_apart]
        forms = iter(self.of(tree for macro in merged for tree, _ in macro.members))
        for macro in merged:
            macro.forms = [next(forms) for _ in macro.members]
