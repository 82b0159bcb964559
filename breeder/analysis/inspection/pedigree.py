"""Recording which births brought new trees into a population, live or in a replay."""

from bisect import bisect_right
from collections import Counter
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from breeder.analysis.inspection.birth import Birth
from breeder.analysis.inspection.study import Folder, Study, opened
from breeder.evolution.genotypes import Members
from breeder.evolution.history import BIRTHS, History
from breeder.evolution.mutation import kinds_in
from breeder.evolution.plugin import toolbox
from breeder.evolution.run import Cohort, Run
from breeder.experiment.callables import named_code
from phonology.errors import InputError
from phonology.trees import genome as g
from phonology.trees.tree import Tree

NONE = -1
MAX_ROWS = 20_000_000  # of genomes, about 1.3 GB
_NO_ROWS = np.empty((0, g.COLUMNS), np.int64)

# An event is a row. Parents are earlier events, and trees are places in a cohort's genomes.
TREE, MOTHER, FATHER, UNMUTATED, MUTATIONS = range(5)


class _Cohort(NamedTuple):
    """The events of one generation. Joining all cohorts would take as long as the run."""

    first: int  # the number of the first event
    trial: int
    events: Members
    genomes: g.Genome
    unmutated: g.Genome


def _copied(source: g.Genome, starts: Members) -> tuple[g.Genome, Members]:
    """Some genomes end to end, without what was frozen about them, and where each starts."""
    spans = source[starts, g.SPAN]
    places = np.cumsum(spans) - spans
    rows = source.take(np.repeat(starts - places, spans) + np.arange(spans.sum()), axis=0)
    rows[places, g.FLAGS] &= ~g.FROZEN
    return rows, places


class Pedigree:
    """Watches a run as it is stepped, and changes nothing in it.

    An event is the birth of a tree that the population lacked. All copies of a tree count as
    descendants of that birth for as long as any is alive.

    >>> import breeder
    >>> run = breeder.Run(breeder.toolbox("voicing"), seed=1)
    >>> pedigree = Pedigree(run)
    >>> run.step(20)
    >>> pedigree.birth(0).cause, len(pedigree) > 1
    ('founder', True)
    """

    def __init__(self, run: Run) -> None:
        self.run, self.chart = run, run.experiment.chart
        self._cohorts: list[_Cohort] = []
        self._events = self._rows = 0
        founders, places = np.unique(run.members, return_inverse=True)
        self._origins = self._add(founders, self._blank(founders))[places]  # an event a member
        run.on_births = self._record

    @classmethod
    def saved(cls, history: History) -> "Pedigree":
        """The births that a search kept with its history. It has no `run`."""
        births, pedigree = history.arrays[BIRTHS], cls.__new__(cls)
        events, trials = births[:, : MUTATIONS + 1].copy(), births[:, -1]
        events[:, [TREE, UNMUTATED]] = history.starts[events[:, [TREE, UNMUTATED]]]
        if (events[:, [MOTHER, FATHER]] >= np.arange(len(events))[:, None]).any():
            raise InputError("The saved ancestry is damaged: a parent is younger than its child.")
        firsts = np.unique(trials, return_index=True)[1].tolist()
        pedigree.chart, pedigree._events = history.chart, len(events)
        pedigree._cohorts = [
            _Cohort(first, int(trials[first]), events[first:end], history.rows, history.rows)
            for first, end in pairwise([*firsts, len(events)])
        ]
        return pedigree

    def __len__(self) -> int:
        return self._events

    @staticmethod
    def _blank(members: Members) -> Members:
        return np.full((len(members), MUTATIONS + 1), NONE)

    def _add(self, members: Members, events: Members, unmutated: g.Genome = _NO_ROWS) -> Members:
        """Keep a cohort of the pool's trees. Returns the numbers of its events."""
        store, first = self.run.pool.genotypes.store, self._events
        genomes, events[:, TREE] = _copied(store.rows, store.start[members])
        self._cohorts.append(_Cohort(first, self.run.trial, events, genomes, unmutated))
        self._events += len(events)
        self._rows += len(genomes) + len(unmutated)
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
            born, events, unmutated = survivors[is_new][firsts], self._blank(offspring), _NO_ROWS
            events[:, MOTHER] = event_of[births.mothers[born]]
            events[:, FATHER] = event_of[births.fathers[born]]
            if len(births.mutations):  # a user's operators show nothing of their work
                events[:, MUTATIONS] = births.mutations[born]
                mutants = np.flatnonzero(events[:, MUTATIONS])
                rows, length = births.unmutated.reshape(-1, g.COLUMNS), births.unmutated.shape[1]
                unmutated, events[mutants, UNMUTATED] = _copied(rows, born[mutants] * length)
            event_of[offspring] = self._add(offspring, events, unmutated)
        if len(unborn := np.unique(members[event_of[members] == NONE])):  # a user's code made them
            event_of[unborn] = self._add(unborn, self._blank(unborn))
        self._origins = event_of[members]

    def _find(self, event: int) -> tuple[_Cohort, list[int]]:
        cohort = self._cohorts[bisect_right(self._cohorts, event, key=itemgetter(0)) - 1]
        return cohort, cohort.events[event - cohort.first].tolist()

    def _tree(self, rows: g.Genome, start: int) -> Tree:
        return Tree.from_genome(rows[start : start + rows[start, g.SPAN]].copy(), self.chart)

    def tree(self, event: int) -> Tree:
        cohort, row = self._find(event)
        return self._tree(cohort.genomes, row[TREE])

    def parents(self, event: int) -> list[int]:
        """The events of its mother, and of its father if that is another."""
        row = self._find(event)[1]
        return [parent for parent in dict.fromkeys([row[MOTHER], row[FATHER]]) if parent != NONE]

    def birth(self, event: int) -> Birth:
        cohort, row = self._find(event)
        tree, parents = self.tree(event), tuple(map(self.tree, self.parents(event)))
        if row[MUTATIONS] == NONE:
            return Birth(tree, parents, trial=cohort.trial)
        unmutated = self._tree(cohort.unmutated, row[UNMUTATED]) if row[MUTATIONS] else tree
        return Birth(tree, parents, unmutated, tuple(kinds_in(row[MUTATIONS])), cohort.trial)

    def origin(self, tree: Tree, trial: int | None = None) -> int:
        """The event that last brought a raw tree into the population, up to some trial."""
        genome = tree.genome
        for cohort in reversed(self._cohorts):
            if trial is not None and cohort.trial > trial:
                continue
            starts = cohort.events[:, TREE]
            found = np.flatnonzero(cohort.genomes[starts, g.SPAN] == len(genome))
            rows = cohort.genomes[starts[found, None] + np.arange(len(genome))]
            if len(found := found[(rows == genome).all(axis=(1, 2))]):
                return cohort.first + int(found[0])
        raise InputError(f"{tree} was never in the population.")


def pedigree_of(folder: Folder, run: int | None = None, until: int | None = None) -> Pedigree:
    """Run a saved run again from its seed, and check that it ends in the saved population.

    Births are recorded up to the trial `until`, or to the end.
    """
    study = opened(folder)
    run = study.run_or_first(run)
    return replay_into(study, run, study.results.history(run), until)


def replay_into(study: Study, run: int, history: History, until: int | None = None) -> Pedigree:
    """`pedigree_of`, for a run whose history has been read already."""
    results = study.results
    if BIRTHS in history.arrays:
        return Pedigree.saved(history)
    if not study.is_bred:
        raise InputError("These constraints were not bred, or were saved without their ancestry.")
    if code := named_code(results.settings):
        raise InputError(
            f"These runs used {', '.join(map(repr, code.values()))}, and code that a "
            "folder names is never run. Record the ancestry from Python with breeder.Pedigree."
        )
    experiment = results.experiment
    again = Run(toolbox(experiment), experiment.seed_of(run))
    pedigree = Pedigree(again)
    last = int(history.trials[-1])
    again.step(last if until is None else min(until, last))
    # Without this cycle, a replay's memory is freed as soon as its pedigree is.
    again.on_births = None
    again.step(last - again.trial)
    saved: Counter[bytes] = Counter()
    for number, copies in zip(*history.entries(history.snapshot_at()), strict=True):
        saved[history.genome(number).tobytes()] += copies
    if Counter(each.genome.tobytes() for each in again.population()) != saved:
        raise InputError(
            f"Run {run} does not replay into its saved population. Its files "
            "were changed, or another version made them. Run it again to trace its ancestry."
        )
    return pedigree
