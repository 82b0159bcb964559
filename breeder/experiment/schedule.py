"""The trials of a run. They depend on the seed and the stimuli, never on the learner."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from breeder.experiment.settings import Order
from breeder.experiment.stimuli import Stimulus
from breeder.experiment.task import Contest, Numbers, Reals, Task
from phonology.errors import InputError

MAX_CELLS = 50_000_000  # trials times candidates
MOST_EXPECTED = 20_000
NOBODY = -1


class Stage(NamedTuple):
    """A phase with its length and order settled."""

    name: str
    trials: int
    order: Order


class Trials(NamedTuple):
    """What a learner meets, a row a trial."""

    candidates: Numbers  # the one that the feedback calls right comes first; NOBODY pads a row
    phase: Numbers
    draws: Reals  # uniform numbers that decide the learner's choices


def joined(parts: Sequence[Trials]) -> Trials:
    """Some trials after others."""
    width = max(part.candidates.shape[1] for part in parts)
    candidates = [
        np.pad(rows, ((0, 0), (0, width - rows.shape[1])), constant_values=NOBODY)
        for rows, _, _ in parts
    ]
    phases, draws = [part.phase for part in parts], [part.draws for part in parts]
    return Trials(np.concatenate(candidates), np.concatenate(phases), np.concatenate(draws))


def _shown(task: Task, contest: Contest, choices: int | None) -> int:
    """How many candidates a trial of one contest has."""
    available = contest.most_shown()
    usual = available if contest.fixed else task.made.choices if contest.is_near_misses else 2
    return min(choices or usual, available)


def width(task: Task, stage: Stage, choices: int | None) -> int:
    """The most candidates that a trial of this phase has."""
    most = 2
    for contest in task.contests[stage.name]:
        if choices and choices > contest.most_shown() and not contest.winners[0].set:
            raise InputError(f"choices is {choices}, but {stage.name} has too few losers.")
        most = max(most, _shown(task, contest, choices))
    if most * stage.trials > MAX_CELLS:
        raise InputError(f"trials times candidates is over {MAX_CELLS:,}, which is the limit.")
    return most


def draw(
    task: Task, stage: Stage, choices: int | None, noise: float, rng: np.random.Generator
) -> Trials:
    """The trials of one phase."""
    order_rng, rival_rng, noise_rng, choice_rng = rng.spawn(4)
    contests = task.contests[stage.name]
    if stage.order == "blocked":
        contests = [part for contest in contests for part in _blocks(contest)]
    home_of = {row: home for home, contest in enumerate(contests) for row in contest.winners}
    winners = [row for row in task.stimuli if row in home_of]
    homes = np.array([home_of[winner] for winner in winners])
    shown = _order(winners, stage, order_rng)
    candidates = np.full((stage.trials, width(task, stage, choices)), NOBODY)
    if all(each.fixed and _shown(task, each, choices) == each.most_shown() for each in contests):
        # Whole sets leave nothing to draw, and a participant's trials are hundreds of those.
        for at, rows in _rows_by_value(shown):
            contest = contests[homes[at]]
            members = winners[at], *contest.losers, *contest.winners
            whole = list(dict.fromkeys(task.number[row.word] for row in members))
            candidates[rows, : len(whole)] = whole
    else:
        candidates[:, 0] = task.numbers(winners)[shown]
        for home, rows in _rows_by_value(homes[shown]):
            firsts = candidates[rows, 0]
            rivals = _rivals(task, contests[home], firsts, choices, stage.order, rival_rng)
            candidates[rows, 1 : 1 + rivals.shape[1]] = rivals
    misled, which = noise_rng.random((stage.trials, 2)).T
    rows = np.flatnonzero((misled < noise) & (candidates[:, 1] != NOBODY))
    swapped = 1 + (which[rows] * (candidates[rows, 1:] != NOBODY).sum(axis=1)).astype(int)
    candidates[rows, 0], candidates[rows, swapped] = candidates[rows, swapped], candidates[rows, 0]
    phase = np.full(stage.trials, task.phases.index(stage.name))
    return Trials(candidates, phase, choice_rng.random(stage.trials))


def _rows_by_value(values: Numbers) -> Iterator[tuple[int, Numbers]]:
    """Each value in increasing order, with the rows that have it."""
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=True)


def _blocks(contest: Contest) -> list[Contest]:
    """Each group's winners, against its own losers if it has any."""
    if contest.winners[0].set:
        return [contest]
    return [part for name, part in contest.by_group().items() if part.winners[0].group == name]


def expected_trials(
    task: Task, stage: Stage, choices: int | None, noise: float
) -> tuple[Numbers, Reals]:
    """The candidates of each trial that a phase can have in random order, and its probability.

    Where there are too many to list, a fixed sample stands for them.
    """
    contests, columns = task.contests[stage.name], width(task, stage, choices)
    pairs = sum(len(winners) * len(losers) for winners, losers, fixed in contests if not fixed)
    listable = all(
        contest.most_shown() <= columns if contest.fixed else _shown(task, contest, choices) == 2
        for contest in contests
    )
    if pairs > MOST_EXPECTED or not listable:
        many = Stage(stage.name, MOST_EXPECTED, "random")
        sample = draw(task, many, choices, noise, np.random.default_rng(0)).candidates
        distinct, counts = np.unique(sample, axis=0, return_counts=True)
        return distinct, counts / MOST_EXPECTED
    chances: dict[tuple[int, ...], float] = defaultdict(float)
    for winners, losers, fixed in contests:
        total = sum(loser.frequency for loser in losers)
        rivals = (
            [(winners + losers, 1.0)] if fixed else [([x], x.frequency / total) for x in losers]
        )
        for winner, (others, share) in itertools.product(winners, rivals):
            shown = list(dict.fromkeys(task.number[row.word] for row in (winner, *others)))
            slip = noise if len(shown) > 1 else 0  # the chance that feedback names a rival
            for at, named in enumerate(shown):
                told = noise / (len(shown) - 1) if at else 1 - slip
                trial = (named, *shown[:at], *shown[at + 1 :], *[NOBODY] * (columns - len(shown)))
                if told:
                    chances[trial] += winner.frequency * share * told
    shares = np.array(list(chances.values()))
    return np.array(list(chances)), shares / shares.sum()


def _order(winners: list[Stimulus], stage: Stage, rng: np.random.Generator) -> Numbers:
    """Which winner each trial shows."""
    frequency = np.array([winner.frequency for winner in winners])
    if stage.order in ("given", "shuffled"):
        copies = frequency / min(frequency.min(), 1)
        if np.abs(copies - copies.round()).max() > 1e-6 or copies.sum() > MAX_CELLS:
            raise InputError(f"in {stage.order} order, frequencies must be small whole numbers.")
        cycle = np.repeat(np.arange(len(winners)), copies.round().astype(int))
        cycles = np.tile(cycle, (math.ceil(stage.trials / len(cycle)), 1))
        cycles = rng.permuted(cycles, axis=1) if stage.order == "shuffled" else cycles
        return cycles.ravel()[: stage.trials]
    blocks = defaultdict(list)
    for number, winner in enumerate(winners):
        blocks[winner.group if stage.order == "blocked" else ""].append(number)
    lengths = map(len, np.array_split(np.arange(stage.trials), len(blocks)))
    return np.concatenate(
        [
            rng.choice(block, length, p=frequency[block] / frequency[block].sum())
            for block, length in zip(blocks.values(), lengths, strict=True)
        ]
    )


def _rivals(
    task: Task,
    contest: Contest,
    winners: Numbers,
    choices: int | None,
    order: Order,
    rng: np.random.Generator,
) -> Numbers:
    """The other candidates on each trial of one contest."""
    pool = contest.losers
    if contest.fixed:
        pool = list({row.word: row for row in pool + contest.winners}.values())
    numbers, wanted = task.numbers(pool), _shown(task, contest, choices) - 1
    frequency = np.array([row.frequency for row in pool])
    if order == "given" and not contest.winners[0].set:
        return np.resize(numbers, (len(winners), wanted))
    if wanted == 1 and not contest.fixed:
        return rng.choice(numbers, (len(winners), 1), p=frequency / frequency.sum())
    # A race of exponential clocks draws by frequency without replacement.
    rivals = []
    for batch in np.array_split(winners, 1 + len(winners) * len(pool) // 1_000_000):
        clocks = rng.exponential(size=(len(batch), len(pool))) / frequency
        clocks[numbers == batch[:, None]] = np.inf
        rivals.append(numbers[np.sort(np.argpartition(clocks, wanted - 1)[:, :wanted])])
    return np.concatenate(rivals)
