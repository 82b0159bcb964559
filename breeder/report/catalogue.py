"""The words and trees that some runs share, as the page holds them.

The page has no matcher. It carries each constraint's marks on the folder's own words instead.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breeder.analysis.inspection.columns import Columns, SavedGrammar
from breeder.analysis.inspection.reading import MarkedWord
from breeder.analysis.inspection.study import Study
from breeder.analysis.inspection.tableau import foreign_costs, output_text
from breeder.experiment.stimuli import input_of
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

    `listed` has the places among the study's words of those that can be looked up in any frame.
    The `others`, such as test items and the `added` words, are for the last frame only.
    """

    def __init__(self, study: Study, most: int, most_others: int, added: Sequence[str]) -> None:
        self.study, self.listed = study, spread(len(study.evidence.words), most)
        others, self._omitted = study.other_words(most_others)
        self._omitted += len(study.evidence.words) - len(self.listed)
        # Where there are inputs, an added word is one.
        new = [] if study.has_inputs else [text for text in added if text not in study.bare_words]
        self.others = list(dict.fromkeys([*others, *map(study.results.word, new)]))
        self._places = {word: place for place, word in enumerate(self.listed.tolist())}
        self._trees: dict[str, Data] = {}
        self._constraints: dict[str, Tree] = {}

    def word(self, number: int) -> int:
        """The place of one of the study's words, which is added if it is not listed."""
        return self._places.setdefault(number, len(self._places))

    def drawn(self, tree: Tree) -> str:
        """The key of a tree that is only to be drawn."""
        self._trees.setdefault(text := str(tree), {}).update(_drawings(tree))
        return text

    def described(self, tree: Tree) -> str:
        """The key of a tree that heads a column."""
        text, gloss = str(tree), self.study.reading(tree).gloss
        entry = self._trees.setdefault(text, {})
        entry |= {"sign": tree.sign, "gloss": gloss, "latex": [escape(text), escape(gloss)]}
        return text

    def constraint(self, tree: Tree, in_full: bool) -> str:
        """The key of a tree that has a weight. `in_full` adds what is slow to find."""
        text, reading = self.drawn(tree), self.study.reading(tree)
        self._constraints[self.described(tree)] = tree
        self._trees[text] |= {
            "faithfulness": tree.is_faithfulness,
            "classes": [[str(each), each.segments] for each in reading.classes],
            "reach": reading.reach,
        }
        if in_full:
            self._trees[text] |= {
                "names": reading.names,
                "marked": _examples(reading.marked),
                "spared": _examples(reading.spared),
            }
        return text

    def last_frame(self, grammar: SavedGrammar, most: int) -> Data:
        """The heaviest columns of a run's last grammar, with their marks on the listed and others.

        `rest` is the harmony that the words have besides.
        """
        words = [*(self.study.evidence.words[at] for at in self.listed), *self.others]
        split, columns = Columns(grammar, words), []
        weights = split.weights * [tree.sign for tree in split.trees]
        rest = weights[most:] @ split.marks[most:] + foreign_costs(words, self.study.results.chart)
        for at, weight in enumerate(split.weights[:most].tolist()):
            text = self.described(split.named(at))
            columns.append({"text": text, "weight": weight, "marks": _digits(split.marks[at])})
        return {"columns": columns, "rest": rest.round(4).tolist() if rest.any() else []}

    def to_dict(self) -> Data:
        evidence, numbers = self.study.evidence, list(self._places)
        for text, tree in self._constraints.items():
            self._trees[text]["marks"] = _digits(self.study.reading(tree).marks[numbers])
        words = [*(evidence.words[number] for number in numbers), *self.others]
        texts, spelled = [word.text for word in words], ["".join(w.segments) for w in words]
        return {
            "words": texts,
            "latex": [escape(output_text(text)) for text in texts],
            "inputs": {at: escape(input_of(t)) for at, t in enumerate(texts) if input_of(t)},
            # A word is found by the chart's own symbols too.
            "spelled": {at: own for at, own in enumerate(spelled) if own != texts[at]},
            "listed": len(self.listed),
            "othersFrom": len(numbers),
            "omitted": self._omitted,
            "isWhole": len(self.listed) == len(evidence.words) and not self.study.is_sampled,
            "segments": evidence.inventory,
            "trees": dict(sorted(self._trees.items())),  # like beside like, to compress well
        }


def _digits(marks: NDArray[np.int8]) -> str:
    """A character a word is the smallest that JSON allows."""
    return (marks.astype(np.uint8) + _ZERO).tobytes().decode("latin-1")


@lru_cache(maxsize=1 << 12)
def _drawings(tree: Tree) -> Data:
    drawing = Drawing(tree, captions=False)
    return {"svg": drawing.svg(), "forest": drawing.forest(), "caption": escape(str(tree))}


def _examples(words: Iterable[MarkedWord]) -> list[list[Any]]:
    return [[each.pieces(), len(each.places)] for each in words]
