"""The words and trees that some runs share, as the page holds them.

The page has no matcher. It carries each constraint's marks on the folder's own words instead.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from breeder.analysis.inspection.grammar import sentence
from breeder.analysis.inspection.reading import Marked
from breeder.analysis.inspection.study import Study
from breeder.experiment.task import Numbers
from phonology.drawing.media import Drawing
from phonology.latex import escape
from phonology.trees.tree import Tree

Data = dict[str, Any]

_ZERO = ord("0")


def spread(length: int, most: int) -> Numbers:
    """At most some places in a sequence, evenly spread, with its first and last."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(np.int64)


class Catalogue:
    """Gathers what runs refer to. A tree's key is its notation, and a word's is its place here.

    `listed` has the places among the study's words of those that can be looked up.
    """

    def __init__(self, study: Study, most_words: int) -> None:
        self.study, self.listed = study, spread(len(study.evidence.words), most_words)
        self._places = {word: place for place, word in enumerate(self.listed.tolist())}
        self._trees: dict[str, Data] = {}
        self._constraints: dict[str, Tree] = {}

    def word(self, number: int) -> int:
        """The place of one of the study's words, which is added if it is not listed."""
        return self._places.setdefault(number, len(self._places))

    def drawn(self, tree: Tree) -> str:
        """The key of a tree that is only to be drawn."""
        self._trees.setdefault(text := str(tree), dict(_drawings(tree)))
        return text

    def constraint(self, tree: Tree, in_full: bool) -> str:
        """The key of a tree that has a weight. `in_full` adds what is slow to find."""
        text, reading = self.drawn(tree), self.study.reading(tree)
        self._constraints[text] = tree
        self._trees[text] |= {
            "latex": escape(text),
            "sign": tree.sign,
            "faithfulness": tree.is_faithfulness,
            "gloss": sentence(reading.gloss),
            "classes": [[str(each), each.segments] for each in reading.classes],
            "reach": reading.reach,
        }
        if in_full:
            self._trees[text] |= {
                "names": list(map(str, reading.names)),
                "marked": _examples(reading.marked),
                "spared": _examples(reading.spared),
            }
        return text

    def to_dict(self) -> Data:
        evidence, numbers = self.study.evidence, list(self._places)
        for text, tree in self._constraints.items():
            # A character a word is the smallest that JSON allows.
            marks = self.study.reading(tree).marks[numbers].astype(np.uint8) + _ZERO
            self._trees[text]["marks"] = marks.tobytes().decode("latin-1")
        texts = [evidence.words[number].text for number in numbers]
        return {
            "words": texts,
            "latex": list(map(escape, texts)),
            "listed": len(self.listed),
            "isWhole": len(self.listed) == len(evidence.words) and not self.study.is_sampled,
            "segments": evidence.inventory,
            "trees": dict(sorted(self._trees.items())),  # like beside like, to compress well
        }


@lru_cache(maxsize=1 << 12)
def _drawings(tree: Tree) -> Data:
    drawing = Drawing(tree, captions=False)
    return {"svg": drawing.svg(), "forest": drawing.forest()}


def _examples(words: Iterable[Marked]) -> list[list[Any]]:
    return [[each.pieces(), len(each.places)] for each in words]
