"""Macro-constraints: the classes of trees that give the same marks (section 7)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from breeder.evolution.individual import Environment
from phonology.describing.description import Description, describe
from phonology.describing.evidence import Evidence, Words, prepared
from phonology.describing.simplest import simplify_all
from phonology.errors import InputError
from phonology.trees.tree import Tree


@dataclass
class MacroConstraint:
    """Trees with equal marks on some words. `count` is None where weights are not populations.

    Parameters
    ----------
    weight, count
        The trees' total weight, and their number of copies.
    marks
        What they give each word.
    members
        The raw trees with their weights, heaviest first.
    evidence
        The words.
    is_apart
        Whether it is kept apart from other trees with the same marks.
    """

    weight: float
    count: int | None
    marks: NDArray[np.int8] = field(repr=False, compare=False)
    members: list[tuple[Tree, float]] = field(repr=False)
    evidence: Evidence = field(repr=False, compare=False)
    is_apart: bool = field(default=False, repr=False)  # see `classify`
    known_forms: list[Tree] = field(default_factory=list, init=False, repr=False, compare=False)

    @property
    def tree(self) -> Tree:
        """The tree to show. One that is kept apart was made fit to read before it was saved."""
        return self.form if self.is_apart else self.description.tree

    @cached_property
    def description(self) -> Description:
        """Its name, its classes and the other hypotheses that have its marks."""
        return describe(self.form, self.evidence, exact=self.is_apart)

    @cached_property
    def form(self) -> Tree:
        """Of the members' simplest forms, the one with the most weight behind it."""
        weights: dict[Tree, float] = defaultdict(float)
        left = sum(weight for _, weight in self.members)
        for at, (_, weight) in enumerate(self.members):
            if at == len(self.known_forms):
                # The many light members are simplified only while they could change the answer.
                first, second = nlargest(2, [0, 0, *weights.values()])
                if first - second > left + 1e-9:
                    break
                self._simplify(2 * at + 1)
            weights[self.known_forms[at]] += weight
            left -= weight
        return max(weights, key=weights.__getitem__)

    @property
    def forms(self) -> list[Tree]:
        """The simplest form of each member."""
        self._simplify(len(self.members))
        return self.known_forms

    def _simplify(self, count: int) -> None:
        if trees := [tree for tree, _ in self.members[len(self.known_forms) : count]]:
            self.known_forms += trees if self.is_apart else simplify_all(trees, self.evidence)

    @property
    def exemplar(self) -> Tree:
        """The heaviest member that comes down to `form`."""
        form = self.form
        return self.members[self.known_forms.index(form)][0]

    @property
    def sign(self) -> int:
        """What a mark does to harmony: 1 for a reward, -1 for a penalty."""
        return self.members[0][0].sign

    @property
    def is_faithfulness(self) -> bool:
        return self.members[0][0].is_faithfulness

    @property
    def is_inert(self) -> bool:
        """Whether it scores all the words alike, and so never affects a choice."""
        return not self.is_apart and bool(self.marks.min() == self.marks.max())

    def __str__(self) -> str:
        copies = "" if self.count is None else f"  ×{self.count}"
        return f"{self.tree}{copies}  weight {self.weight:.2f}"


def signature(sign: int, marks: NDArray[np.int8]) -> tuple[int, bytes]:
    """What the trees of one macro-constraint have in common."""
    return sign, marks.tobytes()


def classify(
    trees: Sequence[Tree],
    amounts: NDArray[np.number],
    quantum: float,
    words: Words,
    apart: bool = False,
) -> list[MacroConstraint]:
    """Distinct trees, each weighing `quantum` times its amount, as classes, heaviest first.

    `apart` keeps each tree as it is, in a class of its own. That is for a lexicon, which has no
    losers: the best constraints mark none of its words, so their marks say nothing about them.
    """
    evidence, genomes = prepared(words, trees), [tree.genome for tree in trees]
    marks, sizes = evidence.marks(genomes), amounts.tolist()
    classes = defaultdict(list)
    for at in np.argsort(-amounts.astype(float), kind="stable").tolist():
        classes[at if apart else signature(trees[at].sign, marks[at])].append(at)
    found = []
    for places in classes.values():
        total = sum(sizes[at] for at in places)
        weight, copies = round(total * quantum, 12), total if amounts.dtype.kind in "iu" else None
        members = [(trees[at], sizes[at] * quantum) for at in places]
        found.append(MacroConstraint(weight, copies, marks[places[0]], members, evidence, apart))
    return sorted(found, key=lambda macro: -macro.weight)


def macro_constraints(
    population: Sequence[Tree], words: Words | None = None, zeta: float | None = None
) -> list[MacroConstraint]:
    """A population's macro-constraints, heaviest first.

    `words` and `zeta` default to those of the experiment that the individuals come from.

    Parameters
    ----------
    population
        Individuals, or other trees.
    words
        Trees that give these the same marks are one macro-constraint.
    zeta
        The weight of one individual.

    Examples
    --------
    >>> from phonology import parse
    >>> population = [parse("*[-voice]]σ")] * 3 + [parse("*V[-voice]")] + [parse("*[+voice]]σ")]
    >>> print(macro_constraints(population, ["bat", "pad"])[0])
    *[-voice]]σ  ×4  weight 0.04
    """
    if not population:
        return []
    environments = (getattr(tree, "environment", Environment()) for tree in population)
    environment = next((each for each in environments if each.words), Environment())
    if words is None and not environment.words:
        raise InputError("These trees come from no experiment, so give the words to compare on.")
    copies = Counter(Tree.from_genome(tree.genome, tree.chart) for tree in population)
    quantum = environment.zeta if zeta is None else zeta
    amounts = np.array(list(copies.values()))
    return classify(list(copies), amounts, quantum, environment.words if words is None else words)
