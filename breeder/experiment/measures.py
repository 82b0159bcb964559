"""How well some harmonies answer a task: accuracy by phase and group, and on test items."""

import numpy as np

from breeder.experiment.stimuli import TEST
from breeder.experiment.task import Contest, Numbers, Reals, Task
from phonology.jit import kernel

RATING = "rating_correlation"


class Measures:
    """`names` lists what `__call__` returns: first each phase's accuracy, in order."""

    def __init__(self, task: Task, choices: int | None = None) -> None:
        training = [contest for phase in task.phases for contest in task.contests[phase]]
        parts = {f"phase:{phase}": task.contests[phase] for phase in task.phases}
        parts |= _by_group(training, "group")
        if tests := task.contests[TEST]:
            parts |= {TEST: tests} | _by_group(tests, TEST)
        self.names = [*parts, *[RATING] * bool(task.rated)]
        sides, rows = [], []
        for measure, contests in enumerate(parts.values()):
            for winners, losers, fixed in contests:
                sides += [task.numbers(winners), task.numbers(losers)]
                whole = fixed and (choices is None or choices >= len(winners) + len(losers))
                rows.append((measure, len(winners), len(losers), whole or not losers))
        self._words, self._contests = np.concatenate(sides), np.array(rows, np.int64)
        self._rated = task.numbers(task.rated)
        self._ratings = np.array([stimulus.rating for stimulus in task.rated], float)

    def __call__(self, harmony: Reals) -> Reals:
        values = _accuracies(harmony, self._words, self._contests, len(self.names))
        if len(self._rated):
            scores = harmony[self._rated]
            varies = np.ptp(scores) and np.ptp(self._ratings)
            values[-1] = np.corrcoef(scores, self._ratings)[0, 1] if varies else 0
        return values


def _by_group(contests: list[Contest], prefix: str) -> dict[str, list[Contest]]:
    """A group's winners against its losers. A side with none of the group competes whole."""
    groups: dict[str, list[Contest]] = {}
    for winners, losers, fixed in contests:
        for name in dict.fromkeys(row.group for row in winners + losers if row.group):
            ours = [
                [row for row in side if row.group == name] or side for side in (winners, losers)
            ]
            part = Contest(winners, losers, fixed) if fixed else Contest(ours[0], ours[1], fixed)
            groups.setdefault(f"{prefix}:{name}", []).append(part)
    return groups


@kernel(allocates=True)
def _accuracies(harmony: Reals, words: Numbers, contests: Numbers, measures: int) -> Reals:
    """The mean chance of a right answer: for a whole set, or over all winner-loser pairs."""
    right, items = np.zeros(measures), np.zeros(measures)
    odds, shares = np.empty(len(words)), np.zeros(len(words))
    first = 0
    for measure, winners, losers, whole in contests:
        middle, end = first + winners, first + winners + losers
        highest = -np.inf
        for at in range(first, end):
            highest = max(highest, harmony[words[at]])
        for at in range(first, end):
            odds[at] = np.exp(harmony[words[at]] - highest)
        if whole:
            right[measure] += odds[first:middle].sum() / odds[first:end].sum()
            items[measure] += 1
        else:
            theirs, beaten = odds[middle:end], shares[middle:end]
            for at in range(first, middle):
                ours = odds[at]
                if ours > 1e-250:
                    for loser in range(losers):
                        beaten[loser] += ours / (ours + theirs[loser])
                else:  # too far below the best word for its odds to be a number
                    for loser in range(losers):
                        gap = harmony[words[at]] - harmony[words[middle + loser]]
                        beaten[loser] += 1 / (1 + np.exp(-gap))
            right[measure] += beaten.sum() / losers
            items[measure] += winners
        first = end
    for measure in range(measures):
        right[measure] /= max(items[measure], 1)
    return right
