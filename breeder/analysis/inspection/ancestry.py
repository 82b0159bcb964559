"""The matings and mutations that made a constraint."""

from collections import Counter
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from breeder.analysis.inspection.birth import Birth, drawing_of
from breeder.analysis.inspection.grammar import Inspection
from breeder.analysis.inspection.pedigree import Pedigree
from breeder.analysis.inspection.replaying import replay_into
from breeder.analysis.inspection.study import Folder
from breeder.analysis.inspection.timeline import Timeline
from breeder.document import Block, Document, Paragraph, Shown, Table
from breeder.wording import counted
from phonology.describing.description import describe
from phonology.drawing.media import Drawing
from phonology.errors import InputError
from phonology.features.geometry import bits
from phonology.trees.parser import parse
from phonology.trees.tree import Tree

Parts = Counter[tuple[str, ...]]


class Step(NamedTuple):
    """A birth that gave the line a new simplest form."""

    form: Tree
    birth: Birth
    cause: str  # the birth's, with the other parent named
    parents: tuple[Tree, ...]  # their simplest forms

    def stages(self) -> list[tuple[str, Tree]]:
        """The raw trees that took part. Each role has the name by which the steps know its tree."""
        stages = self.birth.stages()
        names = dict(enumerate(self.parents)) | {len(stages) - 1: self.form}
        return [
            (role if names.get(at, tree) == tree else f"{role}, in effect {names[at]}", tree)
            for at, (role, tree) in enumerate(stages)
        ]

    def drawing(self) -> Drawing:
        return drawing_of(self.stages())


class Ancestry(Shown):
    """Where a raw tree came from, that was alive after some trial or at any time.

    It prints as `breeder ancestry` shows it.

    Parameters
    ----------
    pedigree
        The record of a run's births, from `Pedigree` or `pedigree_of`.
    tree
        The raw tree to trace.
    trial
        A trial after which it was alive. By default any.
    """

    def __init__(self, pedigree: Pedigree, tree: Tree, trial: int | None = None) -> None:
        self.pedigree, self.tree, self.event = pedigree, tree, pedigree.origin(tree, trial)
        line, goal = [self.event], _parts(pedigree.forms([self.event])[0])
        while pedigree.parents(line[-1]):
            line.append(self._main_parent(line[-1], goal))
        self.line = line[::-1]  # the events from a founder down

    def _main_parent(self, child: int, goal: Parts) -> int:
        """The parent with more of the goal, or else of the child's marks, or else the elder."""
        parents = sorted(self.pedigree.parents(child))
        if len(parents) == 1:
            return parents[0]
        trees = list(map(self.pedigree.tree, parents))
        scores = [(goal & _parts(tree)).total() for tree in trees]
        if scores[0] == scores[1]:
            genomes = [tree.genome for tree in (self.pedigree.tree(child), *trees)]
            ours, *theirs = self.pedigree.evidence.marks(genomes)
            scores = [int(np.count_nonzero(marks == ours)) for marks in theirs]
        return parents[0] if scores[0] >= scores[1] else parents[1]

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
    def steps(self) -> list[Step]:
        """The line without its neutral births, or detours that led back to an earlier form."""
        forms = self.pedigree.forms(self.line)
        events: dict[Tree, int] = {}
        for form, event in zip(forms, self.line, strict=True):
            events.setdefault(form, event)
            while next(reversed(events)) != form:
                events.popitem()
        steps = []
        for form, event in events.items():
            birth, parents = self.pedigree.birth(event), self.pedigree.parents(event)
            names = dict(zip(parents, self.pedigree.forms(parents), strict=True))
            main = self.line[self.line.index(event) - 1]
            mate = next((name for parent, name in names.items() if parent != main), None)
            cause = birth.cause.replace("mating", f"mating with {mate}" if mate else "mating")
            steps.append(Step(form, birth, cause, tuple(names.values())))
        return steps

    def drawing(self) -> Drawing:
        """The simplest forms of the steps, from left to right."""
        captions = [
            f"{'→ ' if birth.parents else ''}{form}\n{self.pedigree.unit} {birth.trial}\n{cause}"
            for form, birth, cause, _ in self.steps
        ]
        return Drawing([step.form for step in self.steps], captions)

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
                "cause": cause,
                "parents": [str(parent) for parent in birth.parents],
                "unmutated": None if birth.unmutated is None else str(birth.unmutated),
                "mutations": birth.mutations,
                "raw": str(birth.tree),
            }
            for form, birth, cause, _ in self.steps
        ]

    def document(self, raw: bool = False) -> Document:
        """With `raw`, each birth's trees too."""
        unit = self.pedigree.unit
        rows: list[list[object]] = []
        for number, step in enumerate(self.steps, 1):
            rows.append([number, step.birth.trial, step.form, step.cause])
            if raw:
                rows += [[None, None, "", f"{role}: {tree}"] for role, tree in step.stages()]
        head = (
            f"{self.tree} was born at {unit} {self.pedigree.birth(self.event).trial}, "
            f"{counted(len(self.line) - 1, 'birth')} down from a founder."
        )
        header = ["step", unit, "simplest form", "made by"]
        table = Table(header, rows, "These changed the simplest form", most=None)
        blocks: list[Block] = [Paragraph(head), table]
        form = self.steps[-1].form
        shown = describe(form, self.pedigree.evidence).tree if self.pedigree.has_losers else form
        if shown != form:
            note = f"It is shown as {shown}, which gives the words the same marks."
            blocks.append(Paragraph(note))
        return Document("", blocks)

    def text(self, raw: bool = False) -> str:
        return self.document(raw).text()

    def _repr_svg_(self) -> str:
        return self.drawing().svg()


@lru_cache(maxsize=1 << 12)
def _parts(tree: Tree) -> Parts:
    """A tree's nodes, which count double, and their flags and features, in no order."""
    geometry = tree.chart.geometry
    parts: Parts = Counter()
    for node in tree.view().walk():
        flags = [name for name, value in node._asdict().items() if value is True]
        above = (geometry.path[geometry.index(name)] & ~1 for name in node.features)
        implied = {geometry.names[bit] for path in above for bit in bits(path)}
        named = [*flags, *node.properties, *node.changed, *implied.difference(node.features)]
        named += [f"{name}+" if value == "+" else name for name, value in node.features.items()]
        parts.update((node.level, name) for name in named)
        parts[node.level, ""] += 2
    return parts


def ancestry(
    folder: Folder,
    constraint: Tree | str | int | None = None,
    run: int | None = None,
    trial: int | None = None,
) -> Ancestry:
    """Replay a saved run to trace a constraint: a tree, or a rank in the grammar of that trial.

    By default it is the first that `inspect` describes. A simplest form stands for the heaviest raw
    tree that comes down to it.

    Parameters
    ----------
    folder, run, trial
        As in `inspect`.
    constraint
        A tree, its notation, or its rank as `inspect` shows it.
    """
    grammar = Inspection(Timeline(folder, run), trial)
    tree = _member(grammar, constraint)
    pedigree = replay_into(grammar.study, grammar.run, grammar.timeline.history, grammar.trial)
    return Ancestry(pedigree, tree, grammar.trial)


def _member(grammar: Inspection, wanted: Tree | str | int | None) -> Tree:
    where = f"run {grammar.run} after {grammar.study.unit} {grammar.trial}"
    if not grammar:
        raise InputError(f"There are no constraints in {where}.")
    if wanted is None:
        return grammar.leading[0].macro.exemplar
    if isinstance(wanted, int):
        if not 1 <= wanted <= len(grammar):
            raise InputError(f"The constraints of {where} have the ranks 1 to {len(grammar)}.")
        return grammar[wanted - 1].macro.exemplar
    tree = parse(wanted, grammar.study.results.chart) if isinstance(wanted, str) else wanted
    if named := [entry for entry in grammar if entry.tree == tree]:
        return named[0].macro.exemplar
    simplest = grammar.study.simplest([tree])[0]
    pairs = [
        (member, form)
        for entry in grammar
        for (member, _), form in zip(entry.members, entry.macro.forms, strict=True)
    ]
    exact = [member for member, _ in pairs if member == tree]
    if found := exact or [member for member, form in pairs if form == simplest]:
        return found[0]
    raise InputError(f"{tree} is not in {where}. `breeder inspect` lists what is, at any --trial.")
