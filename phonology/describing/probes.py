"""Made-up words that test whether two trees would generalise alike.

Random words show most differences. A tree too specific to match them is also tested on words built
to match it, which use every member of each of its classes in varied surroundings.
"""

from collections.abc import Sequence
from contextlib import suppress
from random import Random

import numpy as np

from phonology.describing.classes import members
from phonology.errors import InputError
from phonology.features.chart import VOWEL, Chart
from phonology.matching.corpus import Corpus, lay_out
from phonology.matching.marking import count
from phonology.trees import genome as g
from phonology.trees.tree import Tree
from phonology.words import DOT, IS_STRESSED, MAX_WORD, PRIMARY, Word, read_word, syllabify

RANDOM_WORDS, WORDS_FOR_A_TREE = 600, 300

Pieces = list[str | int]  # segments, with DOT and PRIMARY among them
Batch = tuple[list[Word], Corpus]


class Probes:
    """The same made-up words every time, for one inventory."""

    def __init__(self, inventory: Sequence[str], chart: Chart) -> None:
        self.inventory, self.chart = list(inventory), chart
        self._sonority = {symbol: chart.sonority(symbol) for symbol in inventory}
        self._vowels = [s for s in inventory if self._sonority[s] == VOWEL]
        self._consonants = [s for s in inventory if self._sonority[s] != VOWEL]
        self._random = Random(0)
        self._general = self._batch([self._any_word() for _ in range(RANDOM_WORDS)])
        self._tailored: dict[bytes, Batch] = {}

    def fingerprint(self, tree: Tree) -> bytes:
        """Trees with different fingerprints generalise differently."""
        return count([tree.genome], self._general[1]).tobytes()

    def difference(self, first: Tree, second: Tree) -> Word | None:
        """A short word that the two trees mark differently, if one can be found."""
        pair = [first.genome, second.genome]
        if self._extension(pair[0]) == self._extension(pair[1]):
            return None
        for genome in (None, *pair):
            words, corpus = self._general if genome is None else self._batch_for(genome)
            marks = count(pair, corpus)
            if len(places := np.flatnonzero(marks[0] != marks[1])):
                return self._written(min((words[at] for at in places), key=self._oddness))
        return None

    def _extension(self, genome: g.Genome) -> list[object]:
        """A tree with each class given by its members. Equal ones mark every word alike."""
        rows = genome.tolist()
        return [
            (row[: g.PRESENT], row[g.PLUS] & g.variables(row), row[g.LETTER :], segments)
            for row, segments in zip(rows, self._classes(rows), strict=True)
        ]

    def _classes(self, rows: list[list[int]]) -> list[list[str]]:
        """The members of each Root's class. Other rows get all that is on the tier."""
        visible = members(rows[0], self.chart, self.inventory)
        return [members(r, self.chart, visible) if r[g.KIND] == g.ROOT else visible for r in rows]

    def _written(self, word: Word) -> Word:
        """The word with the plainest text that reads back as it."""
        spaced = word.transcription(" ")
        for text in (word.transcription(), spaced):
            with suppress(InputError):
                if read_word(text, self.chart)[1:] == word[1:]:
                    return word._replace(text=text)
        return word._replace(text=f"{spaced} .")  # the dot keeps two vowels in one syllable

    def _oddness(self, word: Word) -> tuple[int, ...]:
        """Least for a short unstressed word whose syllables have an onset and one vowel."""
        shapes = [
            [self._sonority[word.segments[at]] == VOWEL for at in s] for s in word.syllables()
        ]
        odd = sum(2 * (sum(is_vowel) != 1) + is_vowel[0] for is_vowel in shapes)
        return odd, len(word.segments), any(role & IS_STRESSED for role in word.roles)

    def _batch(self, drafts: list[Pieces]) -> Batch:
        words = []
        for pieces in drafts:
            segments = tuple(piece for piece in pieces if isinstance(piece, str))
            if 0 < len(segments) <= MAX_WORD:
                while not isinstance(pieces[-1], str):
                    pieces.pop()
                skeleton = tuple(self._sonority[p] if isinstance(p, str) else p for p in pieces)
                words.append(Word("", segments, syllabify(skeleton)))
        words = words or [Word("", (self.inventory[0],), syllabify((0,)))]
        return words, lay_out(words, self.chart)

    def _batch_for(self, genome: g.Genome) -> Batch:
        key = genome.tobytes()
        if key not in self._tailored:
            self._random.seed(key)
            rows = genome.tolist()
            classes = self._classes(rows)
            hidden = [symbol for symbol in self.inventory if symbol not in classes[0]]
            size = max(WORDS_FOR_A_TREE, 4 * len(classes[0])) if all(classes[1:]) else 0
            self._tailored[key] = self._batch(
                [self._matching(rows, self._picks(classes, turn), hidden) for turn in range(size)]
            )
        return self._tailored[key]

    def _some(self, symbols: Sequence[str], numbers: Sequence[int] = (0, 0, 1, 1, 2, 3)) -> Pieces:
        return [*self._random.choices(symbols, k=self._random.choice(numbers))] if symbols else []

    def _syllable(self) -> Pieces:
        nucleus = self._some(self._vowels, (1,) * 10 + (0, 2))
        return self._some(self._consonants) + nucleus + self._some(self._consonants)

    def _syllables(self, numbers: Sequence[int] = (0, 0, 1, 1, 2)) -> list[Pieces]:
        return [self._syllable() for _ in range(self._random.choice(numbers))]

    def _any_word(self) -> Pieces:
        syllables = self._syllables((1, 1, 2, 2, 3, 4, 6))
        if self._random.random() < 0.2:
            syllables.insert(self._random.randrange(len(syllables)), self._random.choice(syllables))
        return self._joined(syllables, None)

    def _joined(self, syllables: list[Pieces], stressed: int | None) -> Pieces:
        if stressed is None:
            stressed = self._random.randrange(len(syllables) + 1)
        pieces: Pieces = []
        for number, syllable in enumerate(syllables):
            pieces += [DOT] + [PRIMARY] * (number == stressed) + syllable
        return pieces

    def _picks(self, classes: list[list[str]], turn: int) -> list[str]:
        """A segment for each row. Half of the words repeat segments, to satisfy variables."""
        picks: list[str] = []
        for symbols in classes:
            again = [symbol for symbol in picks[1:] if symbol in symbols]
            if turn % 2:
                picks.append(symbols[turn // 2 % len(symbols)] if symbols else "")
            elif again and self._random.random() < 0.6:
                picks.append(self._random.choice(again))
            else:
                picks.append(self._random.choice(symbols or [""]))
        return picks

    def _run(
        self, rows: list[list[int]], parent: int, picks: list[str], hidden: list[str]
    ) -> Pieces:
        """The Roots below a node, with filler wherever the tree allows it."""
        is_word = parent == 0

        def filler(is_free: object) -> Pieces:
            pieces = self._some(self.inventory if is_free else hidden)
            if is_word and self._random.random() < 0.3:
                pieces.insert(self._random.randint(0, len(pieces)), DOT)
            return pieces

        anchors, roots = rows[parent][g.FLAGS], g.dependents(rows, parent)
        pieces: Pieces = []
        for at in roots:
            is_free = not anchors & g.LEFT if at == roots[0] else rows[at][g.FLAGS] & g.SKIP
            pieces += [*filler(is_free), picks[at]]
        return pieces + filler(not anchors & g.RIGHT)

    def _matching(self, rows: list[list[int]], picks: list[str], hidden: list[str]) -> Pieces:
        """A word that is likely to match a tree."""
        if len(rows) == 1 or rows[1][g.KIND] == g.ROOT:
            return self._joined([self._run(rows, 0, picks, hidden)], None)
        anchors, stressed = rows[0][g.FLAGS], None
        syllables = [] if anchors & g.LEFT else self._syllables()
        indexed: dict[int, Pieces] = {}
        for at in g.dependents(rows, 0):
            row = rows[at]
            syllables += self._syllables() if row[g.FLAGS] & g.SKIP else []
            stressed = len(syllables) if row[g.FLAGS] & g.HEAD else stressed
            syllable = self._run(rows, at, picks, hidden) or self._syllable()
            if g.letter(row, 0) and self._random.random() < 0.6:
                syllable = indexed.setdefault(g.letter(row, 0), syllable)
            syllables.append(syllable)
        return self._joined(syllables + ([] if anchors & g.RIGHT else self._syllables()), stressed)
