"""A tree as a phonologist would write it. Every result shows its trees through `describe`."""

from functools import cached_property

from phonology.describing.classes import NaturalClass, distinct_classes
from phonology.describing.english import gloss
from phonology.describing.evidence import Evidence, Words, prepared
from phonology.describing.generality import generalise_alike
from phonology.describing.paraphrases import paraphrases
from phonology.describing.simplest import simplify
from phonology.describing.textbook import Entry, attested_entries, map_name
from phonology.trees.tree import Tree


def describe(tree: Tree, words: Words, exact: bool = False) -> "Description":
    """Of the trees that some words cannot tell from this one, the one that is easiest to read.

    That is a textbook constraint, if the words could show it. Otherwise it is the tree with the
    most familiar features and the fewest tiers, gaps and levels.

    Parameters
    ----------
    tree : Tree
        The constraint.
    words : list of str or Word, or Evidence
        Winners and losers. The tree that is shown gives each of them the same marks.
    exact : bool
        Whether it must also give the same marks to any new word of the same segments. Use this
        if there are no losers, or if the tree will go on to judge new words.

    >>> from phonology import parse
    >>> words = ["sasi", "saʃi", "ʃasi", "ʃaʃi", "tasaʃ", "ʃatas"]
    >>> shown = describe(parse("*# [] # on tier [+dist]"), words)
    >>> print(shown)
    *[+strid αant] … [+strid -αant]  (Sibilant harmony)
    >>> print(shown.others[0])
    *# [] # on tier [-ant]
    """
    return Description(tree, prepared(words, [tree]), exact)


class Description:
    """What `describe` returns. Each part is worked out when it is first asked for.

    Parameters
    ----------
    given, evidence, exact
        As for `describe`.
    """

    def __init__(self, given: Tree, evidence: Evidence, exact: bool = False) -> None:
        self.given, self.evidence, self.exact = given, evidence, exact
        # Without losers the best constraints mark no word, so made-up words stand in.
        self._test_words = evidence.made_up if exact else evidence

    @property
    def tree(self) -> Tree:
        """The tree to show."""
        return self._chosen[1]

    @property
    def name(self) -> str:
        """Its textbook name, or "" if it has none, or none but its notation."""
        name = self._chosen[0] or map_name(self.tree)
        return "" if name == str(self.tree) else name

    @cached_property
    def gloss(self) -> str:
        """What it marks, in English."""
        return gloss(self.tree)

    @cached_property
    def classes(self) -> list[NaturalClass]:
        """Its natural classes with their segments, each once. A bare Root or a symbol has none."""
        found = distinct_classes(self.tree, self.evidence.inventory)
        return [each for each in found if each.notation not in each.segments]

    @cached_property
    def others(self) -> list[Tree]:
        """Other hypotheses: trees that give the words the same marks, but not all new words.

        The given tree comes first, in its plainest form, if it is one of them.
        """
        if self.exact or not self._marks_vary:
            return []
        found = [self.tree]
        for tree in [self._simplest, *(tree for _, tree in self._textbook), *self._paraphrases]:
            if not any(generalise_alike(tree, known, self.evidence) for known in found):
                found.append(tree)
        return found[1:]

    def __str__(self) -> str:
        return f"{self.tree}  ({self.name})" if self.name else str(self.tree)

    def __repr__(self) -> str:
        return f"<Description {self}>"

    @cached_property
    def _chosen(self) -> Entry:
        respell = self.evidence.respell
        whole = respell.tree(self.given)
        if self._marks_vary:
            for name, tree in self._textbook:
                if self._is_allowed(tree):
                    return name, tree
            for tree in sorted([self._simplest, whole, *self._paraphrases], key=respell.effort):
                if self._is_allowed(tree):
                    return "", respell.with_symbols(tree)
        return "", respell.with_symbols(whole)

    def _is_allowed(self, tree: Tree) -> bool:
        return not self.exact or generalise_alike(self.given, tree, self.evidence)

    @cached_property
    def _marks_vary(self) -> bool:
        """Words that all get the same marks say nothing of which parts of a tree matter."""
        marks = self._test_words.marks([self.given.genome])
        return bool(marks.min() < marks.max())

    @cached_property
    def _simplest(self) -> Tree:
        return self.evidence.respell.tree(simplify(self.given, self._test_words))

    @cached_property
    def _textbook(self) -> list[Entry]:
        """A tree that is in the textbook keeps its own name."""
        entries = attested_entries(self.given, self._test_words)
        own = {name for name, tree in entries if tree in (self.given, self._simplest)}
        return sorted(entries, key=lambda entry: entry[0] not in own)

    @cached_property
    def _paraphrases(self) -> list[Tree]:
        return paraphrases(self._simplest, self._test_words)
