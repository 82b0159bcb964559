"""A run's solution: the few markedness constraints on which its predictions depend."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from breeder.experiment.stimuli import TEST
from breeder.experiment.task import Numbers, Reals, Task
from breeder.runs.macro import MacroConstraint
from phonology.grammar import Grammar

NOTHING = "(no markedness that matters)"
LEAST_EFFECT = 0.02  # in probability, for a grammar to have a solution at all
LEAST_SHARE = 0.2  # of that effect, for a constraint after the first to be part of it
MOST_CANDIDATES = 30  # the heaviest macro-constraints
MOST_PAIRS = 5000


def solution_of(macros: Sequence[MacroConstraint], task: Task) -> list[MacroConstraint]:
    """The constraints that do most to give a grammar its predictions, the chief one first.

    A prediction is the probability of choosing a winner over a loser. Faithfulness is given, so the
    count starts from it alone. Each step adds the constraint that brings the predictions closest to
    those of the whole grammar. `macros` are all of its macro-constraints, the heaviest first.
    """
    pairs = _pairs(task)
    active = [macro for macro in macros if not macro.is_inert and macro.weight]
    leads = np.array([_lead(macro, task, pairs) for macro in active]).reshape(-1, len(pairs))
    is_given = np.array([macro.is_faithfulness for macro in active], bool)
    target, lead = _chance(leads.sum(axis=0)), leads[is_given].sum(axis=0)
    effect = distance = np.abs(_chance(lead) - target).mean()
    waiting = np.flatnonzero(~is_given)[:MOST_CANDIDATES].tolist()
    chosen: list[MacroConstraint] = []
    while waiting and effect >= LEAST_EFFECT:
        distances = np.abs(_chance(lead + leads[waiting]) - target).mean(axis=1).round(6)
        if chosen and distance - distances.min() < LEAST_SHARE * effect:
            break
        best, distance = waiting.pop(distances.argmin()), distances.min()
        lead = lead + leads[best]
        chosen.append(active[best])
    return chosen


def solution_name(solution: Sequence[MacroConstraint]) -> str:
    return " with ".join(sorted(str(macro.tree) for macro in solution)) or NOTHING


@lru_cache(maxsize=1)  # all the runs of an experiment ask
def _pairs(task: Task) -> Numbers:
    """Winners with their losers in the last phase, or a sample of them.

    Near misses are mostly told apart by the words' shape, so after those the test items decide.
    """
    tests = [contest for contest in task.contests[TEST] if contest.losers]
    contests = tests if tests and task.has_near_misses else task.contests[task.phases[-1]]
    rng, most = np.random.default_rng(0), math.ceil(MOST_PAIRS / len(contests))
    pairs = []
    for contest in contests:
        winners, losers = task.numbers(contest.winners), task.numbers(contest.losers)
        losers = losers if len(losers) else winners  # they vary, and compete with each other
        count = len(winners) * len(losers)
        rows, columns = np.divmod(rng.choice(count, min(count, most), replace=False), len(losers))
        pairs.append(np.c_[winners[rows], losers[columns]])
    return np.concatenate(pairs)


def _lead(macro: MacroConstraint, task: Task, pairs: Numbers) -> Reals:
    """What a constraint adds to the harmony of each winner, over its loser."""
    if pairs.max() < len(macro.marks):
        harmony = macro.sign * macro.weight * macro.marks.astype(float)
    else:  # its members may differ on test items
        trees, weights = zip(*macro.members, strict=True)
        harmony = Grammar([*trees], np.array(weights)).harmony(task.corpus)
    return harmony[pairs[:, 0]] - harmony[pairs[:, 1]]


def _chance(lead: Reals) -> Reals:
    return (1 + np.tanh(lead / 2)) / 2  # equation 1, in a form that cannot overflow
