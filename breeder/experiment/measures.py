"""How well some harmonies answer a task: accuracy by phase and group, and on test items.

On a set, accuracy is Σ min(p, f) over its winners, where p is the chance of choosing one and f its
share of their frequency. That is 1 less the total variation distance, and with one winner just p.
"""

from collections import defaultdict
from typing import Any

import numpy as np

from breeder.experiment.stimuli import TEST, Stimulus
from breeder.experiment.task import Contest, Numbers, Reals, Task
from phonology.grammar import Grammar
from phonology.jit import helper, kernel

RATING = "rating_correlation"
ITEM_COLUMNS = ("word", "label", "group", "set", "rating", "harmony", "probability", "produced")

# Beyond this many pairs, harmonies are gathered on a grid, which is right to eight decimals.
_MOST_PAIRS = 20_000
_SPACING, _STENCIL = 0.125, 6
_NOTHING = np.empty(0)


class Measures:
    """`names` lists what `__call__` returns: first each phase's accuracy, in order."""

    def __init__(self, task: Task, choices: int | None = None) -> None:
        self.task, self.choices = task, choices
        training = [contest for phase in task.phases for contest in task.contests[phase]]
        parts = {f"phase:{phase}": task.contests[phase] for phase in task.phases}
        parts |= _by_group(training, "group")
        if tests := task.contests[TEST]:
            parts |= {TEST: tests} | _by_group(tests, TEST)
        self.names = [*parts, RATING] if task.rated else [*parts]
        words, shares, rows = [], [], []
        for measure, contests in enumerate(parts.values()):
            for contest in contests:
                winners, losers, whole = self._sides(contest)
                words += winners + losers
                shares += _shares(contest.winners) + [0.0] * len(losers)
                rows.append((measure, len(winners), len(losers), whole, contest.is_produced))
        self._words, self._contests = np.array(words, np.int64), np.array(rows, np.int64)
        self._shares = np.array(shares)
        self._rated = task.numbers(task.rated)
        self._ratings = np.array([stimulus.rating for stimulus in task.rated], float)

    def __call__(self, harmony: Reals, produced: Reals = _NOTHING) -> Reals:
        """`produced` has the probability that Gen's search gave each observed output, by word.

        Without it, an input's outputs are judged against its present rivals alone.
        """
        tables = self._words, self._shares, self._contests
        values = _accuracies(harmony, produced, *tables, len(self.names))
        if len(self._rated):
            values[-1] = _correlation(harmony[self._rated], self._ratings)
        return values

    def items(self, grammar: Grammar) -> list[tuple[Any, ...]]:
        """A row of `ITEM_COLUMNS` for each test item.

        Its probability is that of being produced, or of being chosen from its set, or over a word
        of the other label.
        """
        task, harmony = self.task, grammar.harmony(self.task.corpus)
        chances: dict[Stimulus, float] = {}
        said: dict[Stimulus, str] = {}
        for contest in task.contests[TEST]:
            winners, losers, whole = self._sides(contest)
            for side, rivals in ((contest.winners, losers), (contest.losers, winners)):
                theirs = harmony[winners + losers if whole else rivals]
                # Many words have the same harmony, and so the same chance.
                levels, level_of = np.unique(harmony[task.numbers(side)], return_inverse=True)
                means = [_chance(level, theirs, whole) for level in levels]
                chances.update(zip(side, np.take(means, level_of).tolist(), strict=True))
        if producer := task.producers.get(TEST):
            found = producer.outputs(grammar)
            produced = producer.probabilities(found, task.words)
            contests = (contest for contest in task.contests[TEST] if contest.is_produced)
            for contest, outputs in zip(contests, found, strict=True):
                for row in contest.winners:
                    chances[row] = produced[task.number[row.word]]
                    said[row] = outputs[0][0].transcription("", task.chart) if outputs else ""
        scores = harmony[task.numbers(task.test_items)].tolist()
        return [
            (r.word, r.label, r.group, r.set, r.rating, score, chances.get(r), said.get(r, ""))
            for r, score in zip(task.test_items, scores, strict=True)
        ]

    def _sides(self, contest: Contest) -> tuple[list[int], list[int], bool]:
        """The distinct winners and losers, and whether they are scored as one choice."""
        number = self.task.number
        winners = list(dict.fromkeys(number[row.word] for row in contest.winners))
        losers = list(dict.fromkeys(number[row.word] for row in contest.losers))
        fits = self.choices is None or self.choices >= len(winners) + len(losers)
        is_one_choice = contest.fixed and (fits or len(winners) > 1 or contest.is_produced)
        return winners, losers, is_one_choice or not losers


def _chance(own: float, others: Reals, is_one_choice: bool) -> float:
    """Of a harmony being chosen from a set that includes it, or else over each rival in turn."""
    total = np.logaddexp.reduce(others) if is_one_choice else np.logaddexp(own, others)
    return float(np.exp(own - total).mean())


def _shares(winners: list[Stimulus]) -> list[float]:
    """Of the frequency, for each distinct word."""
    totals: dict[str, float] = defaultdict(float)
    for row in winners:
        totals[row.word] += row.frequency
    whole = sum(totals.values())
    return [total / whole for total in totals.values()]


def _by_group(contests: list[Contest], prefix: str) -> dict[str, list[Contest]]:
    groups: dict[str, list[Contest]] = {}
    for contest in contests:
        for name, part in contest.by_group().items():
            if name:
                groups.setdefault(f"{prefix}:{name}", []).append(part)
    return groups


def _correlation(scores: Reals, ratings: Reals) -> float:
    """Pearson's r, or 0 where it has no value. Rounding error does not count as variation."""
    if np.ptp(scores) < 1e-5 or not np.ptp(ratings):
        return 0.0
    scores, ratings = scores - scores.mean(), ratings - ratings.mean()
    return float(scores @ ratings / np.sqrt((scores @ scores) * (ratings @ ratings)))


@kernel(allocates=True)
def _accuracies(
    harmony: Reals, produced: Reals, words: Numbers, shares: Reals, contests: Numbers, measures: int
) -> Reals:
    """The mean chance of a right answer: for a whole set, or over all winner-loser pairs."""
    right, items = np.zeros(measures), np.zeros(measures)
    levels, ones, scratch = np.empty(len(words)), np.ones(len(words)), np.empty((2, len(words)))
    for at in range(len(words)):
        levels[at] = harmony[words[at]]
    first = 0
    for measure, winners, losers, whole, is_produced in contests:
        middle, end = first + winners, first + winners + losers
        if is_produced and len(produced):
            for at in range(first, middle):
                right[measure] += min(produced[words[at]], shares[at])
        elif whole:
            right[measure] += _overlap(levels[first:end], shares[first:middle])
        else:
            ours, theirs = (levels[first:middle], ones), (levels[middle:end], ones)
            if winners * losers > _MOST_PAIRS:
                ours, theirs = _gathered(ours[0]), _gathered(theirs[0])
            right[measure] += _wins(*ours, *theirs, scratch[0], scratch[1]) / losers
        items[measure] += 1 if whole else winners
        first = end
    for measure in range(measures):
        right[measure] /= max(items[measure], 1)
    return right


@helper
def _extremes(levels: Reals) -> tuple[float, float]:
    lowest = highest = levels[0]
    for level in levels:
        lowest, highest = min(lowest, level), max(highest, level)
    return lowest, highest


@helper
def _overlap(levels: Reals, shares: Reals) -> float:
    """Σ min(p, share) over the first few, where p is the chance of being chosen (equation 38)."""
    highest, total, overlap = _extremes(levels)[1], 0.0, 0.0
    for level in levels:
        total += np.exp(level - highest)
    for at, share in enumerate(shares):
        overlap += min(np.exp(levels[at] - highest) / total, share)
    return overlap


@helper
def _wins(
    ours: Reals, our_counts: Reals, theirs: Reals, their_counts: Reals, odds: Reals, beaten: Reals
) -> float:
    """The sum of equation 1 over all pairs of harmonies, each of which has a count."""
    highest, total = _extremes(theirs)[1], 0.0
    for loser in range(len(theirs)):
        odds[loser], beaten[loser] = np.exp(theirs[loser] - highest), 0
    for winner in range(len(ours)):
        count, own = our_counts[winner], np.exp(ours[winner] - highest)
        if 1e-250 < own < 1e250:
            for loser in range(len(theirs)):
                beaten[loser] += count * own / (own + odds[loser])
        else:  # too far from the best loser for its odds to be a number
            for loser in range(len(theirs)):
                beaten[loser] += count / (1 + np.exp(theirs[loser] - ours[winner]))
    for loser in range(len(theirs)):
        total += their_counts[loser] * beaten[loser]
    return total


@kernel(allocates=True)
def _gathered(levels: Reals) -> tuple[Reals, Reals]:
    """Grid points and counts over which any smooth function sums as it does over `levels`.

    Each level is shared among its nearest points by Lagrange's interpolation.
    """
    lowest, highest = _extremes(levels)
    points = int((highest - lowest) / _SPACING) + _STENCIL
    if points >= len(levels):
        return levels, np.ones(len(levels))
    below = _STENCIL // 2 - 1
    grid, counts = np.empty(points), np.zeros(points)
    for point in range(points):
        grid[point] = lowest + (point - below) * _SPACING
    for level in levels:
        cell = int((level - lowest) / _SPACING)
        offset = (level - lowest) / _SPACING - cell + below
        for point in range(_STENCIL):
            share, scale = 1.0, 1.0
            for other in range(_STENCIL):
                if other != point:
                    share, scale = share * (offset - other), scale * (point - other)
            counts[cell + point] += share / scale
    return grid, counts
