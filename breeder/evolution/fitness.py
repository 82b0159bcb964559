"""What an experiment makes of a tree: its fitness after an error, and how it does alone."""

import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from breeder.evolution.genotypes import Members
from breeder.evolution.memory import Memory, remembered
from breeder.evolution.operators import PAPER_RATES, rules_for
from breeder.evolution.packed import PackedToolbox
from breeder.evolution.pool import VIABLE, Pool, Reals, contrast_of, powers_of
from breeder.experiment.loading import Experiment
from breeder.experiment.settings import Settings
from breeder.experiment.task import Numbers, Task
from breeder.experiment.trial_sequence import TrialSequence
from breeder.experiment.variation import Limits
from phonology.errors import InputError, suggestion
from phonology.matching.corpus import Corpus
from phonology.trees.tree import Tree

MAX_CASE_SCORES = 500_000_000
_MOST_KNOWN = 50_000  # trees that an evaluator remembers
_DECISIVE = 50.0  # a weight at which one mark settles a choice


@dataclass
class Assessment:
    """How each tree of a population does alone. Every array has a row a tree.

    Attributes
    ----------
    accuracy
        The experiment's accuracy under a grammar of that tree, which guesses where words tie.
    viable
        Whether it tells some words apart and breaks no hard restriction.
    size
        Its number of nodes, `len(tree)`.

    Examples
    --------
    >>> import breeder, phonology
    >>> trees = [phonology.parse(text) for text in ("*[-voice]]σ", "*[+voice]]σ", "*ω")]
    >>> found = breeder.toolbox("voicing").assess(trees)
    >>> found.accuracy.tolist(), found.viable.tolist(), found.size.tolist(), found.cases.shape
    ([1.0, 0.0, 0.5], [True, True, False], [5, 5, 1], (3, 2916))
    """

    accuracy: Reals
    viable: NDArray[np.bool_]
    size: NDArray[np.int64]
    _scores: NDArray[np.int8] = field(repr=False)  # signed marks, by tree and word
    _task: Task = field(repr=False)
    _phase: str = field(repr=False)

    @cached_property
    def cases(self) -> NDArray[np.int8]:
        """d, the tree's score for the winner less that for the loser, on each of `pairs`."""
        winners, losers = self._pairs
        return self._scores.take(winners, axis=1) - self._scores.take(losers, axis=1)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Every winner with each loser that it can meet."""
        words = self._task.words
        return [(words[w].text, words[lo].text) for w, lo in zip(*self._pairs, strict=True)]

    @cached_property
    def _pairs(self) -> tuple[Numbers, Numbers]:
        sides = [
            [self._task.numbers(side) for side in (contest.winners, contest.losers)]
            for contest in self._task.contests[self._phase]
        ]
        if sum(len(w) * len(lo) for w, lo in sides) * max(len(self.size), 16) > MAX_CASE_SCORES:
            raise InputError(f"That would be over {MAX_CASE_SCORES:,} scores, the limit.")
        return (
            np.concatenate([np.repeat(winners, len(losers)) for winners, losers in sides]),
            np.concatenate([np.tile(losers, len(winners)) for winners, losers in sides]),
        )


class _Run(Protocol):
    """What an evaluator reads of a run."""

    settings: Settings
    sequence: TrialSequence
    pool: Pool
    operators: PackedToolbox

    @property
    def trial(self) -> int: ...

    @property
    def members(self) -> Members: ...


class Evaluator:
    """A toolbox's `evaluate` and `assess`. It can be sent to other processes without its run."""

    def __init__(self, experiment: Experiment, limits: Limits) -> None:
        task = experiment.task
        self.experiment, self.limits = experiment, limits
        self.contrasts = [
            contrast_of(task.words[: task.seen[phase]], task.chart) for phase in task.phases
        ]
        self._powers = powers_of(1 + experiment.settings.epsilon)
        self._sequence: TrialSequence | None = None
        self._cases = 1
        self._memory: Memory | None = None
        self._trial = 0  # the last that changed anyone's fitness
        self._run: weakref.ref[_Run] | None = None
        self._pools: dict[int, Pool] = {}
        self._moment: object = None
        self._known: dict[bytes, tuple[float, ...]] = {}
        self.lock = threading.RLock()  # held by the run that it follows, for a generation

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_run": None, "_pools": {}, "_moment": None, "_known": {}, "lock": 0}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, lock=threading.RLock())

    def follow(self, run: _Run, cases: int, erred: bool) -> None:
        """Judge by this run's errors from now on, and by default by the last `cases` of them."""
        if run.sequence is not self._sequence or cases != self._cases:
            self._run, self._sequence, self._cases = weakref.ref(run), run.sequence, cases
            self._moment = None
        if erred or run.settings.memory:
            self._trial = run.trial
        if run.settings.memory and run.trial:
            self._memory = remembered(run.sequence, run.pool, run.members, run.settings)

    def new_pool(self, phase: int) -> Pool:
        """An empty pool, which judges viability by the words that are met up to a phase."""
        rules = rules_for(self.experiment.chart, PAPER_RATES, self.limits)
        return Pool(self.experiment.task.corpus, self.contrasts[phase], rules)

    def pool(self, phase: int, corpus: Corpus | None = None) -> Pool:
        """A pool for trees that are in no run, on the task's words or on a run's present ones."""
        pool, corpus = self._pools.get(phase), corpus or self.experiment.task.corpus
        if pool is None or pool.corpus is not corpus or len(pool.genotypes) > _MOST_KNOWN:
            pool = self._pools[phase] = self.new_pool(phase)
            pool.corpus = corpus
        return pool

    def evaluate(self, individual: Tree, cases: int | None = None) -> tuple[float, ...]:
        """(1 + ε)^d on each of the last `cases` errors, the latest first."""
        sequence = self._sequence
        moment = (self._trial, 0 if sequence is None else len(sequence.assessments), cases)
        if self._moment != moment or len(self._known) > _MOST_KNOWN:
            self._moment, self._known = moment, self._of_the_run(cases)
        key = individual.genome.tobytes()
        if key not in self._known:
            pool = self.pool(0, None if sequence is None else sequence.corpus)
            (values,) = self.fitness(pool, self._numbers(pool, [individual]), cases).tolist()
            self._known[key] = tuple(values)
        return self._known[key]

    def _of_the_run(self, cases: int | None) -> dict[bytes, tuple[float, ...]]:
        """Most individuals will be members of the run, and those are scored in one call."""
        run = self._run() if self._run else None
        if run is None:
            return {}
        kinds = run.pool.census(run.members)[0][: _MOST_KNOWN // 2]
        keys = (genome.tobytes() for genome in run.operators.genomes(kinds.tolist()).values())
        values = self.fitness(run.pool, kinds, cases).tolist()
        return dict(zip(keys, map(tuple, values), strict=True))

    def fitness(self, pool: Pool, members: Members, cases: int | None = None) -> Reals:
        """`evaluate`, with a row for each of a pool's members."""
        settings, sequence = self.experiment.settings, self._sequence
        errors = [] if sequence is None else _last_errors(sequence, cases or self._cases)
        if sequence is None or not errors:
            return (1 + settings.epsilon) ** self._mean_advantage(pool, members)[:, None]
        columns = [pool.fitness(members, winner, loser, self._powers) for winner, loser in errors]
        if self._memory:
            columns[0] = self._memory.fitness(pool, members)
        return np.stack(columns, axis=1) if len(columns) > 1 else columns[0][:, None]

    def _mean_advantage(self, pool: Pool, members: Members) -> Reals:
        """What stands for d before the first error: its mean over the phase's stimuli."""
        task, sequence = self.experiment.task, self._sequence
        contests = task.contests[task.phases[sequence.phase if sequence else 0]]
        winners = task.numbers(row for contest in contests for row in contest.winners)
        losers = task.numbers(row for c in contests for row in c.losers or c.winners)
        kinds, inverse = np.unique(members, return_inverse=True)
        marks = pool.signed_marks
        return (marks(kinds, winners).mean(axis=1) - marks(kinds, losers).mean(axis=1))[inverse]

    def assess(self, trees: Sequence[Tree], phase: str | None = None) -> Assessment:
        """The accuracy, per-case scores, viability and size of many trees, in one call.

        They are judged on the stimuli of a `phase` of training, by default the last.
        """
        task, measures = self.experiment.task, self.experiment.measures
        phase = task.phases[-1] if phase is None else phase
        if phase not in task.phases:
            raise InputError(f"There is no phase {phase!r}. {suggestion(phase, task.phases)}")
        at = task.phases.index(phase)
        pool = self.pool(at)
        kinds, inverse = np.unique(self._numbers(pool, trees), return_inverse=True)
        scores = pool.signed_marks(kinds, np.arange(len(task.words))).astype(np.int8)
        distinct = {row.tobytes(): row for row in scores}
        accuracy = {key: measures(_DECISIVE * row)[at] for key, row in distinct.items()}
        return Assessment(
            np.array([accuracy[row.tobytes()] for row in scores]).round(9)[inverse],
            (pool.scores.traits[kinds] & VIABLE != 0)[inverse],
            np.array([len(tree) for tree in trees], np.int64),
            scores[inverse],
            task,
            phase,
        )

    def _numbers(self, pool: Pool, trees: Sequence[Tree]) -> Members:
        if any(tree.chart != self.experiment.chart for tree in trees):
            raise InputError("The trees are not built on the experiment's feature chart.")
        return pool.add([tree.genome for tree in trees])


def _last_errors(sequence: TrialSequence, count: int) -> list[tuple[int, int]]:
    """The winner and the word that was chosen over it, the latest first."""
    shown, chosen = sequence.trials.candidates, sequence.chosen
    lost = islice(filter(chosen.item, reversed(range(sequence.trial))), count)
    return [(shown.item(trial, 0), shown.item(trial, chosen.item(trial))) for trial in lost]
