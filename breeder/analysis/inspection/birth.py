"""One birth: two parents, their offspring and its mutant, as in the paper's Figure 3."""

import random
from copy import deepcopy
from typing import NamedTuple

from breeder.evolution.operators import mate, mutate
from breeder.experiment.variation import Mutation
from phonology.drawing.media import Drawing
from phonology.features.chart import Chart
from phonology.features.ipa import IPA
from phonology.trees.parser import parse
from phonology.trees.tree import Tree

_EXPOSED = Mutation(exposure=1, exposure_below=1)
_ATTEMPTS = 200  # at a mutation that changes something; some trees, such as Max, cannot change


class Birth(NamedTuple):
    """A tree and where it came from. A founder or an immigrant has no parents.

    `unmutated` and `mutations` are None where nobody could see them, as in a user's own operator.
    """

    tree: Tree
    parents: tuple[Tree, ...] = ()
    unmutated: Tree | None = None
    mutations: tuple[str, ...] | None = None
    trial: int = 0

    @property
    def cause(self) -> str:
        """What made it, in a few words."""
        if not self.parents:
            return "immigrant" if self.trial else "founder"
        if self.unmutated is None:
            return "your own operators"
        # A mating that only gives a parent back has made nothing.
        causes = [] if self.unmutated in self.parents else ["mating"]
        if self.unmutated != self.tree:
            kinds = ", ".join(self.mutations or ()).replace("_", " ")
            causes.append(f"mutation ({kinds})" if kinds else "mutation")
        return " and ".join(causes)

    def stages(self) -> list[tuple[str, Tree]]:
        """The trees that took part, in order, each with its role."""
        stages = [("Parent", parent) for parent in self.parents]
        if self.unmutated in (None, self.tree):
            return [*stages, ("Offspring" if stages else self.cause.title(), self.tree)]
        if len(stages) > 1 and self.unmutated is not None:
            stages.append(("Offspring", self.unmutated))
        return [*stages, ("Mutant", self.tree)]

    def drawing(self) -> Drawing:
        return drawing_of(self.stages())

    def _repr_svg_(self) -> str:
        return self.drawing().svg()


def drawing_of(stages: list[tuple[str, Tree]]) -> Drawing:
    return Drawing([tree for _, tree in stages], [f"{role}\n{tree}" for role, tree in stages])


def cross(
    first: Tree | str, second: Tree | str, seed: int | None = None, chart: Chart = IPA
) -> Birth:
    """Mate two constraints, and expose their offspring to mutation until it changes.

    Parameters
    ----------
    first, second
        The parents, as trees or in the notation.
    seed
        The same seed gives the same result.
    chart
        The features in which text is read.

    Examples
    --------
    >>> birth = cross("*[σ V", "*[Dor][-back]", seed=1)
    >>> [role for role, tree in birth.stages()]
    ['Parent', 'Parent', 'Offspring', 'Mutant']
    """
    mother, father = (parse(p, chart) if isinstance(p, str) else p for p in (first, second))
    state = random.getstate()
    if seed is not None:
        random.seed(seed)
    try:
        child = mate(deepcopy(mother), deepcopy(father))[0]
        mutants = (mutate(deepcopy(child), _EXPOSED)[0] for _ in range(_ATTEMPTS))
        return Birth(next((m for m in mutants if m != child), child), (mother, father), child)
    finally:
        if seed is not None:
            random.setstate(state)
