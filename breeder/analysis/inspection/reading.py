"""What one tree says about the words at hand, whatever grammar it is in."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breeder.wording import listed
from phonology.describing.classes import NaturalClass, distinct_classes
from phonology.describing.description import describe
from phonology.describing.english import gloss
from phonology.describing.evidence import Evidence
from phonology.describing.generality import distinguishing_word, marks_as_often
from phonology.features.chart import Chart
from phonology.matching.marking import matches
from phonology.trees.tree import Tree
from phonology.words import Word

EXAMPLES = 8


class MarkedWord(NamedTuple):
    """A word, and for each mark the positions of the segments that earn it."""

    word: Word
    places: list[list[int]]
    chart: Chart

    @classmethod
    def by(cls, tree: Tree, word: Word) -> "MarkedWord":
        return cls(word, matches(tree, word), tree.chart)

    def pieces(self) -> list[str]:
        """The word in stretches, of which every second one is matched."""
        word, covered = self.word, {at for place in self.places for at in place}
        source, _, output = map(str.strip, word.text.replace("->", "→").rpartition("→"))
        space = " " if " " in output else ""
        text = "" if word.source is None else f"{source or space.join(word.source)} → "
        cuts = []
        for symbol, at in word.marked(self.chart):
            if symbol.startswith("ˈ"):  # it shows the syllable's edge by itself
                text = text.removesuffix(f".{space}")
            if at in covered and at - 1 not in covered:
                cuts.append(len(text))
            if at in covered and at + 1 not in covered:
                cuts.append(len(text + symbol))
            text += symbol + space
        return [text.rstrip()[start:end] for start, end in pairwise([0, *cuts, len(text)])]

    def __str__(self) -> str:
        text = "".join(f"⟨{piece}⟩" if at % 2 else piece for at, piece in enumerate(self.pieces()))
        return f"{text}×{len(self.places)}" if len(self.places) > 1 else text


class Reading:
    """A tree in English, by name, by its classes and by example."""

    def __init__(
        self, tree: Tree, evidence: Evidence, sides: Mapping[str, NDArray[np.int64]]
    ) -> None:
        self.tree, self._evidence, self._sides = tree, evidence, sides

    @cached_property
    def marks(self) -> NDArray[np.int8]:
        """On each of the words."""
        return self._evidence.marks([self.tree.genome])[0]

    @cached_property
    def gloss(self) -> str:
        return gloss(self.tree)

    @cached_property
    def names(self) -> list[str]:
        """The textbook constraint that it amounts to, if the words could show that.

        Without losers, marking the same few words is a coincidence, so it must be exact.
        """
        has_losers = any(side.startswith("losers") for side in self._sides)
        name = describe(self.tree, self._evidence, exact=not has_losers).name
        return [name] if name else []

    @cached_property
    def classes(self) -> list[NaturalClass]:
        return distinct_classes(self.tree, self._evidence.inventory)

    @cached_property
    def coverage(self) -> dict[str, tuple[int, int]]:
        """For losers and winners: how many it marks, and how many there are."""
        return {
            side: (int(np.count_nonzero(self.marks[places])), len(places))
            for side, places in self._sides.items()
            if len(places)
        }

    @property
    def reach(self) -> str:
        """The coverage in words."""
        parts = []
        for side, (marked, all_) in self.coverage.items():
            mean = self.marks[self._sides[side]].sum() / max(marked, 1)
            each = f" ({mean:.3g} marks each)" if mean > 1 else ""
            parts.append(f"{marked:,} of {all_:,} {side}{each}")
        return listed(parts) if parts else ""

    @cached_property
    def marked(self) -> list[MarkedWord]:
        """Some words that it marks."""
        return [MarkedWord.by(self.tree, word) for word in self._some(self.marks > 0)]

    @cached_property
    def spared(self) -> list[MarkedWord]:
        """Some words that it does not."""
        return [MarkedWord(word, [], self.tree.chart) for word in self._some(self.marks == 0)]

    def unlisted(self, are_marked: bool) -> int:
        """How many more words it marks, or spares, than the examples show."""
        return max(int(np.count_nonzero((self.marks > 0) == are_marked)) - EXAMPLES, 0)

    def is_more_general(self, other: "Reading") -> bool:
        """Whether it marks every word as often as the other does, and some word more.

        Made-up words must bear that out: on CVC stimuli alone, *[-round] is more general than
        *[+round].
        """
        trees = self.tree, other.tree
        return bool(
            trees[0].sign == trees[1].sign
            and trees[0].is_faithfulness == trees[1].is_faithfulness
            and (self.marks >= other.marks).all()
            and (self.marks > other.marks).any()
            and marks_as_often(*trees, self._evidence)
        )

    def word_against(self, other: Tree) -> Word | None:
        """A word, seen or new, that another tree marks differently."""
        return distinguishing_word(self.tree, other, self._evidence)

    def _some(self, chosen: NDArray[np.bool_]) -> list[Word]:
        # An even stride would fall in step with a factorial design, and show one consonant only.
        places = np.flatnonzero(chosen)
        drawn = np.random.default_rng(0).choice(places, min(len(places), EXAMPLES), replace=False)
        return [self._evidence.words[at] for at in np.sort(drawn)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "gloss": self.gloss,
            "names": self.names,
            "classes": [each._asdict() for each in self.classes],
            "coverage": self.coverage,
            "marks": [each.word.text for each in self.marked],
            "spares": [each.word.text for each in self.spared],
        }
