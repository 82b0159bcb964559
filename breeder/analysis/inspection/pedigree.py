"""Recording which births brought new trees into a population."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from breeder.analysis.inspection.birth import Birth
from breeder.evolution.genotypes import Members
from breeder.evolution.history import BIRTHS, History
from breeder.evolution.mutation import kinds_in
from breeder.evolution.run import Cohort, Run
from phonology.describing.evidence import Evidence
from phonology.describing.simplest import simplify_all
from phonology.errors import InputError
from phonology.trees.packed_trees import PackedTrees
from phonology.trees.tree import Tree

NONE = -1
MAX_ROWS = 20_000_000  # of genomes, about 1.3 GB

# An event is a row. Parents are earlier events, and trees are numbers within its cohort.
TREE, MOTHER, FATHER, UNMUTATED, MUTATIONS = range(5)


class _Cohort(NamedTuple):
    """The events of one generation. Joining all cohorts would take as long as the run."""

    first: int  # the number of the first event
    trial: int
    events: Members
    trees: PackedTrees
    unmutated: PackedTrees | None


class Pedigree:
    """Watches a run as it is stepped, and changes nothing in it.

    An event is the birth of a tree that the population lacked. All copies of a tree count as
    descendants of that birth for as long as any is alive.

    Parameters
    ----------
    run
        The run to record from now on. Its present members count as founders.

    Examples
    --------
    >>> import breeder
    >>> run = breeder.Run(breeder.toolbox("voicing"), seed=1)
    >>> pedigree = Pedigree(run)
    >>> run.step(20)
    >>> pedigree.birth(0).cause, len(pedigree) > 1
    ('founder', True)
    """

    unit = "trial"
    has_losers = True  # without them a tree is left as it is, since the best mark no word at all

    def __init__(self, run: Run) -> None:
        self.run, self.chart = run, run.experiment.chart
        self.evidence = Evidence(run.experiment.task.training_words, self.chart)
        self._cohorts: list[_Cohort] = []
        self._events = self._rows = 0
        founders, places = np.unique(run.members, return_inverse=True)
        self._origins = self._add(founders, self._blank(founders))[places]  # an event a member
        run.on_births = self._record

    def __len__(self) -> int:
        return self._events

    @staticmethod
    def _blank(members: Members) -> Members:
        return np.full((len(members), MUTATIONS + 1), NONE)

    def _add(
        self, members: Members, events: Members, unmutated: PackedTrees | None = None
    ) -> Members:
        """Keep a cohort of the pool's trees. Returns the numbers of its events."""
        store, first = self.run.pool.genotypes.store, self._events
        trees = PackedTrees(store.rows, store.start).copied(members)
        events[:, TREE] = np.arange(len(members))
        self._cohorts.append(_Cohort(first, self.run.trial, events, trees, unmutated))
        self._events += len(events)
        self._rows += len(trees.rows) + (len(unmutated.rows) if unmutated else 0)
        if self._rows > MAX_ROWS:
            raise InputError(f"By trial {self.run.trial}, the ancestry is too large to record.")
        return np.arange(first, self._events)

    def _record(self, parents: Members, cohorts: list[Cohort]) -> None:
        # The pool renumbers its trees now and then, but members keep their places.
        members, event_of = self.run.members, np.full(len(self.run.pool.genotypes), NONE)
        event_of[parents] = self._origins
        is_alive = np.zeros(len(event_of), bool)
        is_alive[members] = True
        for births, survivors in cohorts:
            children = births.offspring[survivors]
            is_new = (event_of[children] == NONE) & is_alive[children]
            offspring, firsts = np.unique(children[is_new], return_index=True)
            born, events, unmutated = survivors[is_new][firsts], self._blank(offspring), None
            events[:, MOTHER] = event_of[births.mothers[born]]
            events[:, FATHER] = event_of[births.fathers[born]]
            if len(births.mutations):  # a user's operators show nothing of their work
                events[:, MUTATIONS] = births.mutations[born]
                mutants = np.flatnonzero(events[:, MUTATIONS])
                unmutated = PackedTrees.from_padded(births.unmutated).copied(born[mutants])
                events[mutants, UNMUTATED] = np.arange(len(mutants))
            event_of[offspring] = self._add(offspring, events, unmutated)
        if len(unborn := np.unique(members[event_of[members] == NONE])):  # a user's code made them
            event_of[unborn] = self._add(unborn, self._blank(unborn))
        self._origins = event_of[members]

    def _find(self, event: int) -> tuple[_Cohort, list[int]]:
        cohort = self._cohorts[bisect_right(self._cohorts, event, key=itemgetter(0)) - 1]
        return cohort, cohort.events[event - cohort.first].tolist()

    def tree(self, event: int) -> Tree:
        cohort, row = self._find(event)
        return Tree.from_genome(cohort.trees.genome(row[TREE]), self.chart)

    def forms(self, events: Iterable[int]) -> list[Tree]:
        """The simplest forms of some events' trees."""
        trees = list(map(self.tree, events))
        return simplify_all(trees, self.evidence) if self.has_losers else trees

    def parents(self, event: int) -> list[int]:
        """The events of its mother, and of its father if that is another."""
        row = self._find(event)[1]
        return [parent for parent in dict.fromkeys([row[MOTHER], row[FATHER]]) if parent != NONE]

    def birth(self, event: int) -> Birth:
        cohort, row = self._find(event)
        tree, parents = self.tree(event), tuple(map(self.tree, self.parents(event)))
        if row[MUTATIONS] == NONE:
            return Birth(tree, parents, trial=cohort.trial)
        unmutated = tree
        if row[MUTATIONS] and cohort.unmutated:
            unmutated = Tree.from_genome(cohort.unmutated.genome(row[UNMUTATED]), self.chart)
        return Birth(tree, parents, unmutated, tuple(kinds_in(row[MUTATIONS])), cohort.trial)

    def origin(self, tree: Tree, trial: int | None = None) -> int:
        """The event that last brought a raw tree into the population, up to some trial.

        A search numbers a grammar by the generation that it set out to reach, and may have passed
        that. So a tree with no earlier birth has its first one after.
        """
        earlier = [c for c in self._cohorts if trial is None or c.trial <= trial]
        for cohort in [*reversed(earlier), *self._cohorts[len(earlier) :]]:
            if len(found := cohort.trees.equal_to(tree, cohort.events[:, TREE])):
                return cohort.first + int(found[0])
        raise InputError(f"{tree} was never in the population.")


class SavedPedigree(Pedigree):
    """The births that a search kept with its history. It has no `run`."""

    unit, has_losers = "generation", False

    def __init__(self, history: History, evidence: Evidence) -> None:
        births = history.arrays[BIRTHS]
        # A search may breed on after its last numbered generation, for its last grammar.
        events, trials = births[:, : MUTATIONS + 1], births[:, -1].clip(max=history.trials[-1])
        if (events[:, [MOTHER, FATHER]] >= np.arange(len(events))[:, None]).any():
            raise InputError("The saved ancestry is damaged: a parent is younger than its child.")
        firsts = np.unique(trials, return_index=True)[1].tolist()
        self.chart, self.evidence, self._events = history.chart, evidence, len(events)
        self._cohorts = [
            _Cohort(first, int(trials[first]), events[first:end], history.trees, history.trees)
            for first, end in pairwise([*firsts, len(events)])
        ]
