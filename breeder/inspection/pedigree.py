"""Recording which births brought new trees into a population, live or in a replay."""

from collections import Counter
from functools import cached_property

import numpy as np

from breeder.evolution.genotypes import Genotypes, Members
from breeder.evolution.loop import Births
from breeder.evolution.mutation import kinds_in
from breeder.evolution.plugin import SCHEMES, toolbox
from breeder.evolution.run import Run
from breeder.inspection.birth import Birth
from breeder.inspection.study import Folder, opened
from phonology import genome as g
from phonology.errors import InputError
from phonology.tree import Tree

NONE = -1
# An event is a row. Parents are earlier events, and trees are numbers in the pedigree's own store.
TRIAL, TREE, MOTHER, FATHER, UNMUTATED, MUTATIONS = range(6)


class Pedigree:
    """Watches a run from now on, and changes nothing in it.

    An event is the birth of a tree that the population lacked. All copies of a tree count as
    descendants of that birth for as long as any is alive.

    >>> import breeder
    >>> run = breeder.Run(breeder.toolbox("voicing"), seed=1)
    >>> pedigree = Pedigree(run)
    >>> run.step(20)
    >>> pedigree.birth(0).cause, len(pedigree.events) > 1
    ('founder', True)
    """

    def __init__(self, run: Run) -> None:
        self.run, self.chart = run, run.experiment.chart
        self._genotypes = Genotypes()
        self._latest = np.empty(0, np.int64)  # for each tree, its latest event
        self._blocks: list[Members] = []
        self._count = 0
        self._events_of(np.unique(run.members))
        run.on_births = self._record

    @cached_property
    def events(self) -> Members:
        return np.concatenate(self._blocks)

    def _numbers(self, members: Members) -> Members:
        """Our numbers for some of the pool's trees. The pool renumbers its own now and then."""
        store = self.run.pool.genotypes.store
        numbers = self._genotypes.add(store.rows, store.start[members])
        if len(self._latest) < len(self._genotypes):
            self._latest = np.r_[self._latest, np.full(len(self._genotypes), NONE)]
        return numbers

    def _add(self, trees: Members) -> Members:
        """New events, to be filled in."""
        block = np.full((len(trees), MUTATIONS + 1), NONE)
        block[:, TRIAL], block[:, TREE] = self.run.trial, trees
        self._latest[trees] = self._count + np.arange(len(trees))
        self._count += len(trees)
        self._blocks.append(block)
        vars(self).pop("events", None)
        return block

    def _events_of(self, members: Members) -> Members:
        """The events of distinct living trees. One that was never born here is a founder."""
        trees = self._numbers(members)
        if len(founders := trees[self._latest[trees] == NONE]):
            self._add(founders)
        return self._latest[trees]

    def _record(self, births: Births) -> None:
        parents, litter, survivors = births
        event_of = np.full(len(self.run.pool.genotypes), NONE)
        event_of[parents] = event_of[litter.mothers] = 0
        living = np.flatnonzero(event_of == 0)
        event_of[living] = self._events_of(living)
        novel = survivors[event_of[litter.offspring[survivors]] == NONE]
        offspring, firsts = np.unique(litter.offspring[novel], return_index=True)
        born = novel[firsts]
        block = self._add(self._numbers(offspring))
        block[:, MOTHER] = event_of[litter.mothers[born]]
        if self.run.operators.mate is not None:
            block[:, FATHER] = event_of[litter.mothers[litter.partners[born]]]
        if self.run.operators.rules is not None:  # a user's operators show nothing of their work
            rows = litter.unmutated.reshape(-1, g.COLUMNS)
            block[:, UNMUTATED] = self._genotypes.add(rows, born * litter.unmutated.shape[1])
            block[:, MUTATIONS] = litter.mutations[born]

    def _tree(self, number: int) -> Tree:
        genome = self._genotypes[number].copy()
        genome[0, g.FLAGS] &= ~g.FROZEN
        return Tree.from_genome(genome, self.chart)

    def tree(self, event: int) -> Tree:
        return self._tree(self.events[event, TREE])

    def parents(self, event: int) -> list[int]:
        """The events of its mother, and of its father if that is another."""
        pair = self.events[event, [MOTHER, FATHER]].tolist()
        return [parent for parent in dict.fromkeys(pair) if parent != NONE]

    def birth(self, event: int) -> Birth:
        trial, tree, _, _, unmutated, mutations = self.events[event].tolist()
        parents = tuple(map(self.tree, self.parents(event)))
        if unmutated == NONE:
            return Birth(self._tree(tree), parents, trial=trial)
        kinds = tuple(kinds_in(mutations))
        return Birth(self._tree(tree), parents, self._tree(unmutated), kinds, trial)

    def origin(self, tree: Tree, trial: int | None = None) -> int:
        """The event that last brought a raw tree into the population, up to some trial."""
        genome, numbers = np.array(tree.genome), []
        for frozen in (0, g.FROZEN_FORM, g.FROZEN_WEIGHT, g.FROZEN):
            genome[0, g.FLAGS] = genome[0, g.FLAGS] & ~g.FROZEN | frozen
            numbers += self._genotypes.add(genome, np.zeros(1, np.int64)).tolist()
        end = None if trial is None else np.searchsorted(self.events[:, TRIAL], trial, "right")
        found = np.flatnonzero(np.isin(self.events[:end, TREE], numbers))
        if not len(found):
            raise InputError(f"{tree} was never in the population.")
        return int(found[-1])


def replay(folder: Folder, run: int | None = None) -> Pedigree:
    """Run a saved run again from its seed, and check that it ends in the saved population."""
    study = opened(folder)
    results, run = study.results, study.run_or_first(run)
    if not study.is_bred:
        raise InputError("Only constraints that the breeder bred on stimuli have an ancestry.")
    if results.settings.selection.casefold() not in SCHEMES:
        raise InputError(
            f"These runs were selected by {results.settings.selection!r}, and code that a "
            "folder names is never run. Record the ancestry from Python with breeder.Pedigree."
        )
    history, experiment = results.history(run), results.experiment
    again = Run(toolbox(experiment), experiment.seed_of(run))
    pedigree = Pedigree(again)
    again.step(int(history.trials[-1]))
    saved: Counter[bytes] = Counter()
    for number, copies in zip(*history.entries(history.snapshot_at()), strict=True):
        saved[history.genome(number).tobytes()] += copies
    if Counter(each.genome.tobytes() for each in again.population()) != saved:
        raise InputError(
            f"Run {run} does not replay into its saved population. Its files "
            "were changed, or another version made them. Run it again to trace its ancestry."
        )
    return pedigree
