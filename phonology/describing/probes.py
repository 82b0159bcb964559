"""Made-up words that test whether two trees would generalise alike.

Random words show most differences. A tree too specific to match them is also tested on words built
to match it, which use every member of each of its classes in varied surroundings. The words have
feet, morphemes, secondary stress and inputs only where the given words, or the tree, have them.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from phonology import words as w
from phonology.describing.classes import segments_by_node
from phonology.describing.structure import INPUT, SECONDARY, Structure, structure_of_tree
from phonology.errors import InputError
from phonology.features.chart import VOWEL, Chart
from phonology.hierarchy import FOOT, MORPHEME, ROOT, SYLLABLE, WORD
from phonology.matching.faithfulness import difference
from phonology.roles import MAX_WORD
from phonology.trees.tree import Tree
from phonology.trees.view import Node
from phonology.words import Word

RANDOM_WORDS, WORDS_FOR_A_TREE = 600, 300
_TRIES = 3  # for each word, since a draft may be ill-formed, as when a foot has no vowel

# A draft has pairs of an output and an input segment, either of which may be "", and between
# them the marks that `words.syllabify` reads.
Draft = list[tuple[str, str] | int]
# Two more marks: a syllable whose stress is still to be drawn, and a segment that has moved.
_STRESS_OPEN, _MOVED = w.BREAK, 0


class _Part(NamedTuple):
    """The draft of a constituent or a segment."""

    kind: int
    draft: Draft


def random_words(inventory: list[str], structure: Structure, chart: Chart) -> list[Word]:
    """The same words every time."""
    maker = _WordMaker(inventory, structure, chart, Random(0))
    return _first(RANDOM_WORDS, (maker.any_word() for _ in range(_TRIES * RANDOM_WORDS)))


def words_to_match(tree: Tree, inventory: list[str], structure: Structure) -> list[Word]:
    """Words that a tree is likely to mark. There are none if one of its classes is empty."""
    top, structure = tree.view(), structure | structure_of_tree(tree)
    classes = segments_by_node(top, tree, inventory)
    visible = classes.pop(id(top))
    if not all(classes.values()):
        return []
    maker = _WordMaker(inventory, structure, tree.chart, Random(str(tree)))
    maker.off_tier = _segments(symbol for symbol in inventory if symbol not in visible)
    count = max(WORDS_FOR_A_TREE, 4 * len(visible))
    return _first(count, (maker.matching(top, classes, turn) for turn in range(_TRIES * count)))


def _segments(symbols: Iterable[str]) -> list[_Part]:
    return [_Part(ROOT, [(symbol, symbol)]) for symbol in symbols]


def _first(count: int, words: Iterable[Word | None]) -> list[Word]:
    return list(islice(filter(None, words), count))


class _WordMaker:
    """Drafts the segments and constituents that a tree names, and draws the rest."""

    def __init__(
        self, inventory: list[str], structure: Structure, chart: Chart, rng: Random
    ) -> None:
        self.inventory, self.structure, self.chart, self.rng = inventory, structure, chart, rng
        self.segments = _segments(inventory)
        self.vowels = _segments(s for s in inventory if chart.sonority(s) == VOWEL)
        self.consonants = _segments(s for s in inventory if chart.sonority(s) != VOWEL)
        self.levels, self.signs = chart.hierarchy.by_kind, w.signs_of(chart.hierarchy)
        self.kinds = {kind for kind, level in self.levels.items() if level.label in structure}
        self.off_tier: list[_Part] = []
        self.picks: dict[int, str] = {}  # a segment for each Root, by its `id`
        self.indexed: dict[str, list[_Part]] = {}  # the syllables that have an index

    def any_word(self) -> Word | None:
        syllables = self.syllables((1, 1, 2, 2, 3, 4, 6))
        if self.rng.random() < 0.2:
            syllables.insert(self.rng.randrange(len(syllables)), self.rng.choice(syllables))
        return self.finished(self.joined(WORD, syllables).draft, edits=(0, 1, 1, 2))

    def matching(self, top: Node, classes: dict[int, list[str]], turn: int) -> Word | None:
        """Odd turns go through each class. Even ones repeat segments, to satisfy variables."""
        self.picks, self.indexed = {}, {}
        for key, symbols in classes.items():
            again = [symbol for symbol in self.picks.values() if symbol in symbols]
            if turn % 2:
                self.picks[key] = symbols[turn // 2 % len(symbols)]
            else:
                repeats = again and self.rng.random() < 0.6
                self.picks[key] = self.rng.choice(again if repeats else symbols)
        (word,) = self.constituent(top)
        return self.finished(word.draft, edits=(0, 0, 0, 1))

    def some(self, parts: list[_Part], counts: Sequence[int] = (0, 0, 1, 1, 2, 3)) -> list[_Part]:
        count = self.rng.choice(counts)
        return self.rng.choices(parts, k=count) if parts and count else []

    def segments_of_a_syllable(self) -> list[_Part]:
        nucleus = self.some(self.vowels, (1,) * 10 + (0, 2))
        return self.some(self.consonants) + nucleus + self.some(self.consonants)

    def syllables(self, counts: Sequence[int]) -> list[_Part]:
        count = self.rng.choice(counts)
        return [self.joined(SYLLABLE, self.segments_of_a_syllable()) for _ in range(count)]

    def filler(self, parent: Node, is_gap: bool) -> list[_Part]:
        """What may stand beside the dependents of a node."""
        if parent.dependents and parent.dependents[0].level != "Root":
            return self.syllables((0, 0, 1, 1, 2)) if is_gap else []
        return self.some(self.segments if is_gap else self.off_tier)

    def constituent(self, node: Node) -> list[_Part]:
        """One part, or for a morpheme its contents, since those need not nest in the prosody."""
        kind, names, parts = self.chart.hierarchy.kinds[node.level], node.properties, []
        for at, below in enumerate(node.dependents):
            parts += self.filler(node, below.skip if at else not node.left)
            parts += [self.root(below)] if below.level == "Root" else self.constituent(below)
        if node.dependents or (node.left and node.right):
            parts += self.filler(node, not node.right)
        else:
            parts = self.segments_of_a_syllable() if kind == SYLLABLE else self.syllables((1, 2, 2))
        if node.index and self.rng.random() < 0.6:
            parts = self.indexed.setdefault(node.index.lstrip("-"), parts)
        if kind == MORPHEME:
            opening = w.RADICAL if "root" in names else w.PLUS
            return [_Part(ROOT, [opening]), *parts, _Part(ROOT, [w.PLUS])]
        if node.head or "stressed" in names:
            return [self.joined(kind, parts, w.PRIMARY if node.head else w.SECONDARY)]
        return [self.joined(kind, parts, w.DOT if "unstressed" in names else _STRESS_OPEN)]

    def root(self, node: Node) -> _Part:
        names, output = node.properties, self.picks[id(node)]
        source = self.picks[id(node.input)] if node.input else output
        if node.changed and not node.input:
            geometry = self.chart.geometry
            subtrees = [geometry.subtree[geometry.index(name)] for name in node.changed]
            for source in self.rng.choices(self.inventory, k=30):
                if all(difference(source, output, self.chart) & each for each in subtrees):
                    break
        elif node.input and not node.features and not node.changed:
            output = self.rng.choice((source, output, ""))
        before = {"initial": w.PLUS, "moved": _MOVED}
        draft: Draft = [mark for name, mark in before.items() if name in names]
        draft.append(("" if "deleted" in names else output, "" if "inserted" in names else source))
        return _Part(ROOT, [*draft, w.PLUS] if "final" in names else draft)

    def joined(self, kind: int, parts: list[_Part], stress: int = _STRESS_OPEN) -> _Part:
        """A constituent of these parts, which are grouped at random on the levels between."""
        for lower in range(SYLLABLE, kind, -1):
            if lower == SYLLABLE or lower in self.kinds:
                parts = self.grouped(lower, parts)
        draft = [item for part in parts for item in part.draft]
        if kind == WORD:
            return _Part(kind, draft)
        if kind == SYLLABLE:
            draft.insert(0, stress)
        elif self.levels[kind].label == "Ft" and not {w.PRIMARY, w.SECONDARY} & set(draft):
            self.replace_one(draft, _STRESS_OPEN, w.SECONDARY)
        brackets = self.levels[kind].brackets
        return _Part(kind, [self.signs[brackets[0]], *draft, self.signs[brackets[-1]]])

    def grouped(self, kind: int, parts: list[_Part]) -> list[_Part]:
        """With runs of lower parts made constituents of a level. Brackets may leave some out."""
        is_separated = self.levels[kind].is_separated
        opens = 1 if is_separated else self.rng.choice((0.2, 0.6, 0.9))
        goes_on = self.rng.choice((0.6, 0.8, 0.95)) if is_separated else 0.55
        grouped, start = [], 0
        while start < len(parts):
            end = start + 1
            if parts[start].kind > kind and self.rng.random() < opens:
                while end < len(parts) and parts[end].kind > kind and self.rng.random() < goes_on:
                    end += 1
                grouped.append(self.joined(kind, parts[start:end]))
            else:
                grouped.append(parts[start])
            start = end
        return grouped

    def replace_one(self, draft: Draft, old: int, new: int) -> None:
        if places := [at for at, item in enumerate(draft) if item == old]:
            draft[self.rng.choice(places)] = new

    def stressed(self, draft: Draft) -> Draft:
        """Most words get a primary stress."""
        has_feet, has_secondary = FOOT in self.kinds, SECONDARY in self.structure
        if has_secondary and not has_feet:
            for _ in range(self.rng.randint(0, draft.count(_STRESS_OPEN))):
                self.replace_one(draft, _STRESS_OPEN, w.SECONDARY)
        if w.PRIMARY not in draft:
            self.replace_one(draft, w.SECONDARY, w.PRIMARY)
        if w.PRIMARY not in draft and self.rng.random() < 0.7:
            self.replace_one(draft, _STRESS_OPEN, w.PRIMARY)
        if has_secondary or has_feet:
            return draft
        return [w.PRIMARY if item == w.SECONDARY else item for item in draft]

    def edit(self, draft: Draft) -> None:
        """Alter the input so that the output has a change, a deletion, an insertion or a swap."""
        if pairs := [(at, item) for at, item in enumerate(draft) if isinstance(item, tuple)]:
            (at, pair), other = self.rng.choice(pairs), self.rng.choice(self.inventory)
            edits: list[Draft] = [
                [(pair[0], other)],
                [pair, ("", other)],
                [(pair[0], "")],
                [_MOVED, pair],
            ]
            draft[at : at + 1] = self.rng.choices(edits, weights=(5, 2, 2, 1))[0]

    def finished(self, draft: Draft, edits: Sequence[int]) -> Word | None:
        """The word, with any stress, morphemes and input that the draft leaves open."""
        draft = self.stressed(draft)
        if MORPHEME in self.kinds:
            chance = self.rng.choice((0, 0.15, 0.3))
            for at in reversed(range(len(draft))):
                if isinstance(draft[at], tuple) and self.rng.random() < chance:
                    draft.insert(at, self.rng.choice((w.PLUS, w.PLUS, w.RADICAL)))
        for _ in range(self.rng.choice(edits) if INPUT in self.structure else 0):
            self.edit(draft)
        segments, skeleton, _ = self.side(draft, 0)
        if not 0 < len(segments) <= MAX_WORD:
            return None
        try:
            word = Word("", tuple(segments), w.syllabify(skeleton))
        except InputError:
            return None
        if INPUT not in self.structure:
            return word
        source, skeleton, moved = self.side(draft, 1)
        for at in moved:
            source[at : at + 2] = reversed(source[at : at + 2])
        if not source or sum(isinstance(item, tuple) for item in draft) + 2 > MAX_WORD:
            return None
        return word._replace(source=tuple(source), source_roles=w.morphology(skeleton))

    def side(self, draft: Draft, side: int) -> tuple[list[str], tuple[int, ...], list[int]]:
        """The output (0) or the input (1): its segments, its skeleton, and which have moved."""
        segments, skeleton, moved = list[str](), [], []
        for item in draft:
            if isinstance(item, tuple):
                if symbol := item[side]:
                    segments.append(symbol)
                    skeleton.append(self.chart.sonority(symbol))
            elif item == _MOVED:
                moved.append(len(segments))
            else:
                skeleton.append(item)
        return segments, tuple(skeleton), moved
