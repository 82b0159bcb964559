"""The outputs of one input as a tableau, for an experiment and for a solved problem alike."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from breeder.document import Tableau, build_tableau
from breeder.experiment.gen import derived, input_of, output_of
from breeder.wording import in_slashes, listed
from phonology.features.chart import Chart
from phonology.roles import IN_FOOT, STRESS
from phonology.trees.tree import Tree
from phonology.words import Word, read_word


class Explained(NamedTuple):
    """A tableau, with the word of each row and the tree of each column where it has any."""

    tableau: Tableau
    words: Sequence[Word] = ()
    trees: Sequence[Tree] = ()


def input_key(word: Word, chart: Chart) -> object:
    """What the candidates of one input, and that input, have in common."""
    given = input_of(word, chart)
    stresses = tuple(stress for _, stress in output_of(given))
    return given.segments, stresses, tuple(given.morphemes())


def shares_by_input(
    words: Iterable[Word], counts: Iterable[float], chart: Chart
) -> dict[object, dict[Word, float]]:
    """For each input's key, its observed outputs with their shares."""
    totals: dict[object, dict[Word, float]] = defaultdict(lambda: defaultdict(float))
    for word, count in zip(words, counts, strict=True):
        totals[input_key(word, chart)][word] += count
    return {
        key: {word: count / (sum(own.values()) or 1) for word, count in own.items()}
        for key, own in totals.items()
    }


class Competition:
    """The candidates of one input: those that Gen found, and any others that must be shown.

    Parameters
    ----------
    given
        The input.
    outputs
        Its candidates with their probabilities. Any other has none.
    observed
        The outputs that were seen, with their shares.
    asked
        Candidates to show however unlikely they are.
    """

    def __init__(
        self,
        given: Word,
        outputs: Sequence[tuple[Word, float]],
        observed: Mapping[Word, float],
        asked: Sequence[Word],
        chart: Chart,
    ) -> None:
        self.given, self.words = given, [word for word, _ in outputs]
        self._found = [probability for _, probability in outputs]
        self._places = {output_of(word): at for at, word in enumerate(self.words)}
        self._shares: dict[int, float] = defaultdict(float)
        for word, share in observed.items():
            self._shares[self._place(word)] += share
        self._keep = [*self._shares, *map(self._place, asked)]
        # Where Gen gives stress, a candidate is faithful if its segments are.
        same = [at for at, word in enumerate(self.words) if word.segments == given.segments]
        self._faithful = same[0] if 0 < len(same) < len(self.words) else None
        if not same and not any(role & STRESS for word in self.words for role in word.roles):
            self._faithful = self._place(derived(given, read_word(given.text, chart)))

    def _place(self, word: Word) -> int:
        if (heard := output_of(word)) not in self._places:
            self._places[heard] = len(self.words)
            self.words.append(word)
        return self._places[heard]

    def explained(
        self,
        trees: Sequence[Tree],
        weights: ArrayLike,
        marks: ArrayLike,
        label: Callable[[Word], str],
        **options: Any,
    ) -> Explained:
        """`marks` are those of `words`. The options are as for `build_tableau`."""
        places = range(len(self.words))
        tableau = build_tableau(
            in_slashes(self.given.text),
            [word.text for word in self.words],
            trees,
            weights,
            marks,
            faithful=self._faithful,
            observed=[self._shares.get(at, 0) for at in places] if self._shares else None,
            probability=[self._found[at] if at < len(self._found) else 0 for at in places],
            keep=self._keep,
            **options,
        )
        words = [self.words[row.place] for row in tableau.rows]
        for row, word in zip(tableau.rows, words, strict=True):
            row.candidate = label(word)
        found = (row.harmony for row in tableau.rows if row.place < len(self._found))
        best = max(found, default=-math.inf)
        if unmade := [row.candidate for row in tableau.rows if row.harmony > best]:
            tableau.caption = f"Gen does not make {listed(unmade)}."
        elif len(self.words) == 1:
            tableau.caption = "Gen makes no other candidate."
        elif any(role & IN_FOOT for word in self.words[: len(self._found)] for role in word.roles):
            tableau.caption = "A probability sums over all the feet that give that stress."
        named = options.get("named", trees.__getitem__)
        return Explained(tableau, words, [named(column.number - 1) for column in tableau.columns])
