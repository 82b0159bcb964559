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
from breeder.analysis.inspection.study import Folder, Forms
from breeder.analysis.inspection.timeline import Timeline
from breeder.document import Block, Document, Paragraph, Shown, Table
from breeder.wording import counted
from phonology.describing.evidence import Evidence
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


class Lines:
    """The main lines of descent in a pedigree."""

    def __init__(self, pedigree: Pedigree, forms: Forms | None = None) -> None:
        """A search's pedigree has no run to take words from, so it needs `forms`."""
        self.pedigree = pedigree
        self._forms = forms or Forms(
            Evidence(pedigree.run.experiment.task.training_words, pedigree.chart)
        )

    def down_to(self, event: int) -> list[int]:
        """The events from a founder down, through the parents that lead most directly to one."""
        line, goal = [event], _parts(self.forms([event])[0])
        while parents := self.pedigree.parents(event):
            line.append(event := self._main(event, parents, goal))
        return line[::-1]

    def forms(self, events: list[int]) -> list[Tree]:
        return self._forms.of(map(self.pedigree.tree, events))

    def shown(self, form: Tree) -> Tree:
        return self._forms.shown(form)

    def _main(self, child: int, parents: list[int], goal: Parts) -> int:
        """The parent with more of the goal, or else the child's marks, or else the elder."""
        trees = list(map(self.pedigree.tree, parents))
        scores = [(goal & _parts(tree)).total() for tree in trees]
        if scores[0] == scores[-1] and len(parents) > 1:
            genomes = [tree.genome for tree in (self.pedigree.tree(child), *trees)]
            ours, *theirs = self._forms.evidence.marks(genomes)
            scores = [-int(np.count_nonzero(marks != ours)) for marks in theirs]
        return max(zip(scores, parents, strict=True), key=lambda pair: (pair[0], -pair[1]))[1]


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

    def __init__(self, pedigree: Pedigree | Lines, tree: Tree, trial: int | None = None) -> None:
        self._lines = pedigree if isinstance(pedigree, Lines) else Lines(pedigree)
        self.pedigree, self.tree = self._lines.pedigree, tree
        self.event = self.pedigree.origin(tree, trial)
        self.line = self._lines.down_to(self.event)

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
        forms = self._lines.forms(self.line)
        events: dict[Tree, int] = {}
        for form, event in zip(forms, self.line, strict=True):
            events.setdefault(form, event)
            while next(reversed(events)) != form:
                events.popitem()
        steps = []
        for form, event in events.items():
            birth, parents = self.pedigree.birth(event), self.pedigree.parents(event)
            names = dict(zip(parents, self._lines.forms(parents), strict=True))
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
        if (shown := self._lines.shown(self.steps[-1].form)) != self.steps[-1].form:
            blocks.append(
                Paragraph(f"It is shown as {shown}, which gives the words the same marks.")
            )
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
        paths = (geometry.path[geometry.index(name)] for name in node.features)
        above = {geometry.names[bit] for path in paths for bit in bits(path & ~1)} - {
            *node.features
        }
        named = [*flags, *node.properties, *node.changed, *above]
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
    return Ancestry(Lines(pedigree, grammar.study.forms), tree, grammar.trial)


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
    if named := [entry for entry in grammar.simplified() if entry.tree == tree]:
        return named[0].macro.exemplar
    simplest = grammar.study.forms.of([tree])[0]
    pairs = [
        (member, form)
        for entry in grammar
        for (member, _), form in zip(entry.members, entry.macro.forms, strict=True)
    ]
    exact = [member for member, _ in pairs if member == tree]
    if found := exact or [member for member, form in pairs if form == simplest]:
        return found[0]
    raise InputError(f"{tree} is not in {where}. `breeder inspect` lists what is, at any --trial.")
