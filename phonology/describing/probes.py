"""Made-up words that test whether two trees would generalise alike.

Random words show most differences. A tree too specific to match them is also tested on words built
to match it, which use every member of each of its classes in varied surroundings. The words have
feet, morphemes, secondary stress and inputs only where the given words, or the tree, have them.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import chain
from operator import or_
from random import Random
from typing import NamedTuple

import numpy as np

from phonology import roles as r
from phonology.describing.classes import segments_in, sides, tonal
from phonology.errors import InputError
from phonology.features.chart import VOWEL, Chart
from phonology.hierarchy import FOOT, MORPHEME, SYLLABLE, WORD, Level
from phonology.matching.corpus import Corpus, lay_out
from phonology.matching.faithfulness import difference
from phonology.matching.marking import count
from phonology.trees.tree import Tree
from phonology.trees.view import Node, is_variable
from phonology.words import Word, read_word

RANDOM_WORDS, WORDS_FOR_A_TREE = 600, 300

# The labels of levels other than the top and the syllable, and any of the four names below.
Structure = frozenset[str]
STRESS, SECONDARY, TONE, INPUT = "any stress", "secondary stress", "any tone", "an input"

_NEEDED_FOR = {
    **dict.fromkeys(("stressed", "unstressed"), STRESS),
    **dict.fromkeys(("footed", "unfooted"), "Ft"),
    **dict.fromkeys(("root", "affix", "initial", "noninitial", "final", "nonfinal"), "Morph"),
    "nonprimary": SECONDARY,
}
# Beside its roles, a position of a draft may have these demands.
_UNSTRESSED, _STRESSED, _IN_ROOT = 1 << 40, 1 << 41, 1 << 42
_ROLE_FOR = {
    "unstressed": _UNSTRESSED,
    "stressed": _STRESSED,
    "root": _IN_ROOT,
    "affix": r.IS_AFFIX,
    "initial": r.STARTS_MORPHEME,
    "moved": r.IS_MOVED,
}

# A position is an output segment, an input segment and roles. With neither segment, it is a
# boundary, whose roles pass to the next position.
Draft = list[tuple[str, str, int]]
Batch = tuple[list[Word], Corpus]


def structure_of_words(words: Sequence[Word], inventory: Sequence[str], chart: Chart) -> Structure:
    """What some words have beyond segments and syllables."""
    roles = reduce(or_, set(chain.from_iterable({word.roles for word in words})))
    has = {
        **{level.label: roles & r.starts(kind) for kind, level in _optional_levels(chart)},
        STRESS: roles & r.STRESS,
        SECONDARY: roles & r.IS_SECONDARY,
        TONE: any(chart.masks(symbol)[0] & chart.geometry.tone for symbol in inventory),
        INPUT: any(word.source for word in words),
    }
    return frozenset(name for name in has if has[name])


def structure_of_tree(tree: Tree) -> Structure:
    """What a tree asks about beyond segments and syllables."""
    chart, nodes = tree.chart, list(tree.view().walk())
    optional = {level.label for _, level in _optional_levels(chart)}
    found = {node.level for node in nodes} & optional
    found |= {
        _NEEDED_FOR[name] for node in nodes for name in node.properties if name in _NEEDED_FOR
    }
    has = {
        STRESS: any(node.head and node.level == "Syll" for node in nodes),
        TONE: any(tonal(node, chart) for node in nodes),
        INPUT: tree.is_faithfulness,
    }
    if any({"parsed", "unparsed"} & {*node.properties} for node in nodes):
        found |= optional - {"Morph"}
    return frozenset(found | {name for name in has if has[name]})


def _optional_levels(chart: Chart) -> list[tuple[int, Level]]:
    return [each for each in chart.hierarchy.by_kind.items() if each[0] not in (WORD, SYLLABLE)]


class Probes:
    """The same made-up words every time, for one inventory and structure."""

    def __init__(self, inventory: Sequence[str], structure: Structure, chart: Chart) -> None:
        self.inventory, self.structure, self.chart = list(inventory), structure, chart
        maker = _WordMaker(self.inventory, structure, chart, Random(0))
        self._general = self._batch([maker.any_word() for _ in range(RANDOM_WORDS)])
        self.random_words = self._general[0]
        self._tailored: dict[Tree, Batch] = {}

    def difference(self, first: Tree, second: Tree) -> Word | None:
        """A short word that the two trees mark differently, if one can be found."""
        if first == second or self._extension(first) == self._extension(second):
            return None
        pair, unreadable = [first.genome, second.genome], None
        for tree in (None, first, second):
            words, corpus = self._general if tree is None else self._batch_for(tree)
            places = np.flatnonzero(np.ptp(count(pair, corpus), axis=0))
            for word in sorted((words[at] for at in places), key=self._oddness):
                for text in self._texts(word):
                    with suppress(InputError):
                        read = read_word(text, self.chart)
                        if _is_alike(read, word) and np.ptp(
                            count(pair, lay_out([read], self.chart))
                        ):
                            return read
                    unreadable = unreadable or word._replace(text=text)
        return unreadable

    def marks_as_often(self, first: Tree, second: Tree) -> bool:
        """Whether no word is found that the second tree marks more often than the first."""

        def holds(batch: Batch) -> bool:
            ours, theirs = count([first.genome, second.genome], batch[1])
            return bool((ours >= theirs).all())

        return holds(self._general) and holds(self._batch_for(second))

    def _extension(self, tree: Tree) -> list[object]:
        """A tree with each class given by its members. Equal ones mark every word alike."""
        top = tree.view()
        classes = _classes(top, self.inventory, tree)
        return [
            (
                node._replace(dependents=(), input=None, features={}, tier=False),
                len(node.dependents),
                {name: value for name, value in node.features.items() if is_variable(value)},
                tree.is_faithfulness and (bool(node.features), bool(node.input)),
                classes.get(id(node)),
            )
            for above in top.walk()
            for node in sides(above) or [above]
        ]

    def _texts(self, word: Word) -> Iterator[str]:
        """Ways to write a word, the plainest first. A last dot keeps two vowels in one syllable."""
        for space, end in (("", ""), (" ", ""), (" ", " .")):
            text = word.transcription(space, self.chart) + end
            if word.source and word.source != word.segments:
                roles = word.source_roles or (0,) * len(word.source)
                text = f"{Word('', word.source, roles).transcription(space, self.chart)} → {text}"
            yield text

    def _oddness(self, word: Word) -> tuple[int, ...]:
        """Least for a short, plain word whose syllables have an onset and one vowel."""
        is_vowel = [self.chart.sonority(segment) == VOWEL for segment in word.segments]
        odd = sum(
            2 * (sum(is_vowel[each.start : each.stop]) != 1) + is_vowel[each.start]
            for each in word.syllables()
        )
        extras = reduce(or_, word.roles) & ~(r.STARTS_SYLLABLE | r.IS_NUCLEUS)
        return odd, len(word.segments), extras.bit_count()

    def _batch(self, made: list[Word | None]) -> Batch:
        words = [word for word in made if word]
        words = words or [Word("", (self.inventory[0],), (r.STARTS_SYLLABLE,))]
        return words, lay_out(words, self.chart)

    def _batch_for(self, tree: Tree) -> Batch:
        if tree not in self._tailored:
            top, structure = tree.view(), self.structure | structure_of_tree(tree)
            maker = _WordMaker(self.inventory, structure, self.chart, Random(str(tree)))
            classes = _classes(top, self.inventory, tree)
            size = max(WORDS_FOR_A_TREE, 4 * len(classes[id(top)]))
            self._tailored[tree] = self._batch(
                [maker.matching(top, classes, turn) for turn in range(size)]
            )
        return self._tailored[tree]


def _is_alike(read: Word, word: Word) -> bool:
    return read.segments == word.segments and read.syllables() == word.syllables()


def _classes(top: Node, inventory: list[str], tree: Tree) -> dict[int, list[str]]:
    """The members of the tier and of each Root's class, by the `id` of the node."""
    visible = segments_in(top, tree.chart, inventory)
    among = inventory if tree.is_faithfulness else visible
    roots = (each for node in top.walk() for each in sides(node))
    return {id(top): visible} | {id(root): segments_in(root, tree.chart, among) for root in roots}


class _Target(NamedTuple):
    """What a word that is built to match a tree has to work with."""

    picks: dict[int, str]  # a segment for each Root, by its `id`
    hidden: list[str]  # the segments that are off the tier
    indexed: dict[str, Draft]  # the syllables that have an index


class _WordMaker:
    """Drafts a word's segments and the boundaries that a tree names, and draws the rest."""

    def __init__(
        self, inventory: list[str], structure: Structure, chart: Chart, rng: Random
    ) -> None:
        self.inventory, self.structure, self.chart, self.rng = inventory, structure, chart, rng
        self.sonority = {symbol: chart.sonority(symbol) for symbol in inventory}
        self.vowels = [s for s in inventory if self.sonority[s] == VOWEL]
        self.consonants = [s for s in inventory if self.sonority[s] != VOWEL]
        levels = reversed(_optional_levels(chart))
        self.levels = {kind: level for kind, level in levels if level.label in structure}

    def any_word(self) -> Word | None:
        syllables = [self.syllable() for _ in range(self.rng.choice((1, 1, 2, 2, 3, 4, 6)))]
        if self.rng.random() < 0.2:
            syllables.insert(self.rng.randrange(len(syllables)), self.rng.choice(syllables))
        return self.finished(list(chain.from_iterable(syllables)), edits=(0, 1, 1, 2))

    def matching(self, top: Node, classes: dict[int, list[str]], turn: int) -> Word | None:
        """A word that is likely to match. Half repeat segments, to satisfy variables."""
        picks: dict[int, str] = {}
        visible = classes[id(top)]
        for key, symbols in list(classes.items())[1:]:
            again = [symbol for symbol in picks.values() if symbol in symbols]
            if not symbols:
                return None
            if turn % 2:
                picks[key] = symbols[turn // 2 % len(symbols)]
            else:
                picks[key] = self.rng.choice(
                    again if again and self.rng.random() < 0.6 else symbols
                )
        hidden = [symbol for symbol in self.inventory if symbol not in visible]
        return self.finished(self.constituent(top, _Target(picks, hidden, {})), edits=(0, 0, 0, 1))

    def some(self, symbols: Sequence[str], numbers: Sequence[int] = (0, 0, 1, 1, 2, 3)) -> Draft:
        chosen = self.rng.choices(symbols, k=self.rng.choice(numbers)) if symbols else []
        return [(symbol, symbol, 0) for symbol in chosen]

    def syllable(self) -> Draft:
        nucleus, edge = self.some(self.vowels, (1,) * 10 + (0, 2)), ("", "", r.STARTS_SYLLABLE)
        return [edge, *self.some(self.consonants), *nucleus, *self.some(self.consonants), edge]

    def filler(self, parent: Node, is_free: bool, target: _Target) -> Draft:
        """What may stand beside the dependents of a node."""
        if parent.dependents and parent.dependents[0].level != "Root":
            number = self.rng.choice((0, 0, 1, 1, 2)) if is_free else 0
            return [position for _ in range(number) for position in self.syllable()]
        draft = self.some(self.inventory if is_free else target.hidden)
        if parent.level != "Syll" and self.rng.random() < 0.3:
            draft.insert(self.rng.randint(0, len(draft)), ("", "", r.STARTS_SYLLABLE))
        return draft

    def constituent(self, node: Node, target: _Target) -> Draft:
        draft: Draft = []
        for at, below in enumerate(node.dependents):
            draft += self.filler(node, below.skip if at else not node.left, target)
            draft += (self.root if below.level == "Root" else self.constituent)(below, target)
        if node.dependents or (node.left and node.right):
            draft += self.filler(node, not node.right, target)
        else:
            number = 1 if node.level == "Syll" else self.rng.choice((1, 2, 2))
            draft = [position for _ in range(number) for position in self.syllable()]
        if node.index and self.rng.random() < 0.6:
            draft = target.indexed.setdefault(node.index.lstrip("-"), draft)
        kind = self.chart.hierarchy.kinds[node.level]
        if kind == WORD:
            return draft
        own = sum(_ROLE_FOR.get(name, 0) for name in node.properties)
        own |= r.IS_STRESSED * (node.head and kind == SYLLABLE)
        if not self.chart.hierarchy.by_kind[kind].is_separated:
            own |= r.inside(kind)
        edge = ("", "", _boundary(kind))
        return [edge, *((out, source, roles | own) for out, source, roles in draft), edge]

    def root(self, node: Node, target: _Target) -> Draft:
        names, output = node.properties, target.picks[id(node)]
        source = target.picks[id(node.input)] if node.input else output
        if node.changed and not node.input:
            geometry, others = self.chart.geometry, self.rng.choices(self.inventory, k=30)
            parts = [geometry.subtree[geometry.index(name)] for name in node.changed]
            changed = (
                each
                for each in others
                if all(difference(each, output, self.chart) & part for part in parts)
            )
            source = next(changed, source)
        elif node.input and not node.features and not node.changed:
            output = self.rng.choice((source, output, ""))
        roles = sum(_ROLE_FOR.get(name, 0) for name in names)
        position = (
            "" if "deleted" in names else output,
            "" if "inserted" in names else source,
            roles,
        )
        return [position, ("", "", r.STARTS_MORPHEME)] if "final" in names else [position]

    def finished(self, draft: Draft, edits: Sequence[int]) -> Word | None:
        """The word, with any structure that the draft leaves open."""
        outputs, sources, roles, coming = [], [], [], 0
        for output, source, own in draft:
            if output or source:
                outputs.append(output)
                sources.append(source)
                roles.append(own | coming)
                coming = 0 if output else coming & ~r.STARTS_MORPHEME
            else:
                coming |= own & _ANY_BOUNDARY
        segments = tuple(filter(None, outputs))
        if not segments or len(outputs) + 2 > r.MAX_WORD:
            return None
        if MORPHEME in self.levels:
            self.add_morphemes(roles)
        surface = [role | r.IS_OFFGLIDE for role in _of_segments(outputs, roles)]
        r.syllabify_in_place([self.sonority[segment] for segment in segments], surface)
        self.add_prosody(surface)
        word = Word("", segments, tuple(role & _UNSTRESSED - 1 & ~r.IS_MOVED for role in surface))
        if INPUT not in self.structure or not any(sources):
            return word
        inputs, given = list(filter(None, sources)), _of_segments(sources, roles)
        for at, role in enumerate(given[:-1]):
            if role & r.IS_MOVED:
                inputs[at : at + 2] = inputs[at + 1], inputs[at]
        for _ in range(self.rng.choice(edits)):
            self.edit(inputs, given)
        return word._replace(
            source=tuple(inputs), source_roles=tuple(role & r.MORPHOLOGY for role in given)
        )

    def edit(self, source: list[str], roles: list[int]) -> None:
        """Alter an input so that its output has a change, a deletion, an insertion or a swap."""
        at, kind = self.rng.randrange(len(source)), self.rng.random()
        if kind < 0.5:
            source[at] = self.rng.choice(self.inventory)
        elif kind < 0.7:
            source.insert(at, self.rng.choice(self.inventory))
            roles.insert(at + 1, roles[at] & r.IS_AFFIX)
        elif kind < 0.9 and len(source) > 1 and not roles[at] & r.STARTS_MORPHEME:
            del source[at], roles[at]
        else:
            source[at : at + 2] = source[at : at + 2][::-1]

    def add_morphemes(self, roles: list[int]) -> None:
        chance = self.rng.choice((0, 0.15, 0.3))
        for at in range(len(roles)):
            roles[at] |= r.STARTS_MORPHEME * (self.rng.random() < chance)
        roles[0] &= ~r.STARTS_MORPHEME
        morphemes = Word("", (), tuple(roles)).morphemes()
        demands = [reduce(or_, roles[each.start : each.stop]) for each in morphemes]
        free = [each for each, own in zip(morphemes, demands, strict=True) if not own & r.IS_AFFIX]
        root = self.rng.choice(free or morphemes)
        for each, own in zip(morphemes, demands, strict=True):
            is_root = each == root or own & _IN_ROOT or (each in free and self.rng.random() < 0.3)
            for at in each:
                roles[at] = roles[at] & ~r.IS_AFFIX | r.IS_AFFIX * (not is_root)

    def add_prosody(self, roles: list[int]) -> None:
        """Group the syllables at each level in turn, and then stress them."""
        syllables = Word("", (), tuple(roles)).syllables()
        shared = [
            reduce(or_, roles[each.start : each.stop]) & _PROSODY | roles[each.start] & _HIGHER
            for each in syllables
        ]
        lower = WORD
        for kind, level in self.levels.items():
            if kind != MORPHEME:
                self.group(shared, kind, lower, level.is_separated)
                lower = kind
        self.stress(shared)
        for each, own in zip(syllables, shared, strict=True):
            for at in each:
                roles[at] = roles[at] & ~r.STRESS | own & ~_HIGHER
            roles[each.start] |= own

    def group(self, syllables: list[int], kind: int, lower: int, is_separated: bool) -> None:
        inside, chance = r.inside(kind), self.rng.choice((0.2, 0.6, 0.9))
        is_open = False
        for at, roles in enumerate(syllables):
            is_bound = at and lower != WORD and not roles & r.starts(lower)
            if is_bound and (self.levels[lower].is_separated or roles & r.inside(lower)):
                syllables[at] |= syllables[at - 1] & inside
            elif is_separated:
                syllables[at] |= _boundary(kind) * (self.rng.random() < chance / 3)
            elif roles & inside:
                is_open = False
            elif is_open and not roles & r.starts(kind) and self.rng.random() < 0.55:
                syllables[at] |= inside
            elif is_open := self.rng.random() < chance:
                syllables[at] |= inside | _boundary(kind)

    def stress(self, syllables: list[int]) -> None:
        """Give each foot a stress, and most words a primary one."""
        has_secondary = SECONDARY in self.structure or FOOT in self.levels
        free = [at for at, roles in enumerate(syllables) if not roles & _UNSTRESSED]
        strong = [at for at in free if syllables[at] & (_STRESSED | r.IS_STRESSED)]
        feet = Word("", (), tuple(syllables)).feet() if FOOT in self.levels else []
        for foot in feet:
            if not any(at in strong for at in foot):
                strong.append(self.rng.choice([at for at in foot if at in free] or foot))
        if has_secondary and not feet:
            strong += [at for at in free if self.rng.random() < 0.3]
        if not strong and free and self.rng.random() < 0.7:
            strong.append(self.rng.choice(free))
        if strong and not any(roles & r.IS_STRESSED for roles in syllables):
            syllables[self.rng.choice(strong)] |= r.IS_STRESSED
        for at in strong:
            if not syllables[at] & r.IS_STRESSED:
                syllables[at] |= r.IS_SECONDARY if has_secondary else r.IS_STRESSED


def _boundary(kind: int) -> int:
    """The roles at the edge of a constituent, which is an edge of every lower one too."""
    return sum(map(r.starts, range(kind, max(kind, SYLLABLE) + 1)))


_HIGHER = _boundary(WORD + 1) & ~r.STARTS_SYLLABLE
_ANY_BOUNDARY = _boundary(WORD + 1) | r.STARTS_MORPHEME
_PROSODY = r.STRESS | _HIGHER << 1 | _STRESSED | _UNSTRESSED


def _of_segments(side: list[str], roles: list[int]) -> list[int]:
    """The roles of one side's segments. A morpheme that starts at a blank starts at the next."""
    kept, coming = list[int](), 0
    for segment, own in zip(side, roles, strict=True):
        if segment:
            kept.append((own | coming) & ~(r.STARTS_MORPHEME * (not kept)))
        coming = 0 if segment else coming | own & r.STARTS_MORPHEME
    return kept
