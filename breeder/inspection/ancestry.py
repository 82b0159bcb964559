"""The matings and mutations that made a constraint."""

from collections import Counter
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from breeder.inspection.birth import Birth
from breeder.inspection.grammar import Grammar
from breeder.inspection.pedigree import Pedigree, replay
from breeder.inspection.study import Folder
from breeder.inspection.timeline import Timeline
from breeder.inspection.wording import aligned, counted
from phonology import genome as g
from phonology.drawing.media import Drawing
from phonology.errors import InputError
from phonology.evidence import Evidence
from phonology.geometry import bits
from phonology.parser import parse
from phonology.simplest import simplify_all
from phonology.tree import Tree

MOST_DRAWN = 8


class Step(NamedTuple):
    """A birth that gave the line a new simplest form."""

    form: Tree
    birth: Birth


class Ancestry:
    """Where one raw tree came from. It prints as `breeder ancestry` shows it."""

    def __init__(
        self,
        pedigree: Pedigree,
        tree: Tree,
        trial: int | None = None,
        evidence: Evidence | None = None,
    ) -> None:
        self.pedigree, self.tree, self.event = pedigree, tree, pedigree.origin(tree, trial)
        words = pedigree.run.experiment.task.training_words
        self.evidence = evidence or Evidence(words, pedigree.chart)

    @cached_property
    def graph(self) -> nx.DiGraph:
        """Every ancestor, with edges from parent to offspring. `event` is the tree's own node."""
        graph, waiting = nx.DiGraph(), [self.event]
        graph.add_node(self.event)
        while waiting:
            event = waiting.pop()
            birth, parents = self.pedigree.birth(event), self.pedigree.parents(event)
            waiting += [parent for parent in parents if parent not in graph]
            graph.add_node(event, constraint=str(birth.tree), trial=birth.trial, cause=birth.cause)
            if birth.unmutated is not None:
                graph.nodes[event]["unmutated"] = str(birth.unmutated)
            graph.add_edges_from((parent, event) for parent in parents)
        return graph

    @cached_property
    def line(self) -> list[int]:
        """The events from a founder down, through the parent that each tree takes after."""
        line = [self.event]
        while parents := self.pedigree.parents(line[-1]):
            line.append(parents[0] if len(parents) == 1 else self._likest(line[-1], parents))
        return line[::-1]

    def _likest(self, child: int, parents: list[int]) -> int:
        """The parent that gives the same marks, or else shares most. The elder wins a tie."""
        ours, *theirs = (self.pedigree.tree(event) for event in (child, *parents))
        marks = self.evidence.marks([tree.genome for tree in (ours, *theirs)])
        likeness = {
            parent: (np.array_equal(marks[0], row), (_parts(ours) & _parts(tree)).total(), -parent)
            for parent, tree, row in zip(parents, theirs, marks[1:], strict=True)
        }
        return max(parents, key=likeness.__getitem__)

    @cached_property
    def steps(self) -> list[Step]:
        """The line without its neutral births, or detours that led back to an earlier form."""
        forms = simplify_all(map(self.pedigree.tree, self.line), self.evidence)
        events: dict[Tree, int] = {}
        for form, event in zip(forms, self.line, strict=True):
            events.setdefault(form, event)
            while next(reversed(events)) != form:
                events.popitem()
        return [Step(form, self.pedigree.birth(event)) for form, event in events.items()]

    def drawing(self) -> Drawing:
        """The simplest forms of the last few steps, from left to right."""
        steps = self.steps[-MOST_DRAWN:]
        captions = [
            f"{'→ ' * bool(birth.parents)}{form}\ntrial {birth.trial}\n{birth.cause}"
            for form, birth in steps
        ]
        return Drawing([step.form for step in steps], captions)

    def save(self, path: str | Path) -> None:
        """The whole graph as .graphml, or else the drawing."""
        if Path(path).suffix.lower() == ".graphml":
            nx.write_graphml(self.graph, path)
        else:
            self.drawing().save(path)

    def to_list(self) -> list[dict[str, Any]]:
        return [
            {
                "trial": birth.trial,
                "constraint": str(form),
                "cause": birth.cause,
                "parents": [str(parent) for parent in birth.parents],
                "unmutated": None if birth.unmutated is None else str(birth.unmutated),
                "mutations": birth.mutations,
                "raw": str(birth.tree),
            }
            for form, birth in self.steps
        ]

    def text(self, raw: bool = False) -> str:
        """With `raw`, each birth's trees too."""
        rows: list[list[object]] = [["step", "trial", "simplest form", "made by"]]
        for number, (form, birth) in enumerate(self.steps, 1):
            rows.append([number, birth.trial, form, birth.cause])
            rows += [["", "", "", f"{role}: {tree}"] for role, tree in birth.stages() if raw]
        head = (
            f"{self.tree} was born at trial {self.pedigree.birth(self.event).trial}, "
            f"{counted(len(self.line) - 1, 'birth')} down from a founder."
        )
        return f"{head}\nThese changed the simplest form:\n\n{aligned(rows, 'rrll')}"

    __repr__ = text

    def _repr_svg_(self) -> str:
        return self.drawing().svg()


@lru_cache(maxsize=1 << 12)
def _parts(tree: Tree) -> Counter[tuple[int, ...]]:
    """A tree's nodes, flags and feature values, in no order."""
    parts: Counter[tuple[int, ...]] = Counter()
    for row in tree.genome.tolist():
        parts.update([(row[g.KIND],), *((row[g.KIND], flag) for flag in bits(row[g.FLAGS]))])
        parts.update((row[g.KIND], bit, row[g.PLUS] >> bit & 1) for bit in bits(row[g.PRESENT]))
    return parts


def ancestry(
    folder: Folder,
    constraint: Tree | str | int | None = None,
    run: int | None = None,
    trial: int | None = None,
) -> Ancestry:
    """Replay a saved run to trace a constraint: a tree, or a rank in the grammar of that trial.

    By default it is the heaviest that is not inert. A simplest form stands for the heaviest raw
    tree that comes down to it.
    """
    grammar = Grammar(Timeline(folder, run), trial)
    tree = _member(grammar, constraint)
    return Ancestry(replay(grammar.study, grammar.run), tree, grammar.trial, grammar.study.evidence)


def _member(grammar: Grammar, wanted: Tree | str | int | None) -> Tree:
    where = f"run {grammar.run} after trial {grammar.trial}"
    if not grammar:
        raise InputError(f"There are no constraints in {where}.")
    if wanted is None:
        return (grammar.active or grammar)[0].macro.exemplar
    if isinstance(wanted, int):
        if not 1 <= wanted <= len(grammar):
            raise InputError(f"The constraints of {where} have the ranks 1 to {len(grammar)}.")
        return grammar[wanted - 1].macro.exemplar
    evidence = grammar.study.evidence
    tree = parse(wanted, evidence.chart) if isinstance(wanted, str) else wanted
    simplest = simplify_all([tree], evidence)[0]
    pairs = [
        (member, form)
        for entry in grammar
        for (member, _), form in zip(entry.members, entry.macro.forms, strict=True)
    ]
    exact = [member for member, _ in pairs if member == tree]
    if found := exact or [member for member, form in pairs if form == simplest]:
        return found[0]
    raise InputError(f"{tree} is not in {where}. `breeder inspect` lists what is, at any --trial.")
