"""Why the words of a problem change: a tableau for each alternation, and what causes it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from breeder.experiment import gen
from breeder.experiment.changes import Link, has_metathesis, links_of
from breeder.experiment.gen import input_of, output_of
from breeder.search.alternations.processes import Phonology
from breeder.search.alternations.settings import FEW, SAMPLE
from breeder.search.alternations.solved import Account, Solved
from breeder.wording import counted, listed
from phonology.grammar import Grammar
from phonology.trees.tree import Tree
from phonology.words import Word, read_word

MOST_TABLEAUX = 12

Example = tuple[str, list[Word]]  # a caption, and a winner with the losers that must be shown


def without(phonology: Phonology, constraints: Sequence[int]) -> Phonology:
    trees, weights = phonology.grammar
    weights = weights.copy()
    weights[list(constraints)] = 0
    return replace(phonology, grammar=Grammar(trees, weights))


def served(solved: Solved, constraint: int) -> list[str]:
    """The entries with a word that would not be derived without it, or more than `FEW` of them."""
    lacking, names = without(solved.analysis.phonology, [constraint]), dict[str, None]()
    pairs = zip(solved.observed, solved.accounts, strict=True)
    derived = [each for each, account in pairs if account.is_derived]
    for start in range(0, len(derived), SAMPLE):
        some = derived[start : start + SAMPLE]
        made = lacking.outputs([input_of(each.word, solved.chart) for each in some])
        for each, outputs in zip(some, made, strict=True):
            chance = sum(p for word, p in outputs if output_of(word) == output_of(each.word))
            if round(chance - each.share / 2, 9) <= 0:
                names[each.key[0]] = None
        if len(names) > FEW:
            break
    return list(names)


def examples(solved: Solved) -> Iterator[Example]:
    derived = [each for each in solved.accounts if each.is_derived]
    shown = solved.analysis.phonology.shown
    yield from _of_segments(solved, derived)
    if shown.stresses:
        yield from _of_lengths("Stress", derived)
    if shown.metathesis:
        swapped = [each for each in derived if has_metathesis(each.word, solved.chart)]
        yield from _of_lengths("Metathesis", swapped)


def _of_segments(solved: Solved, derived: Sequence[Account]) -> Iterator[Example]:
    """Each change is shown by its plainest word. Changes with the same causes share a tableau."""
    chart, phonology = solved.chart, solved.analysis.phonology
    changed = [each.word for each in derived if each.word.source != each.word.segments]
    changes = [(word, dict.fromkeys(links_of(word, chart))) for word in changed]
    counts: Counter[Link] = Counter()
    plainest: dict[Link, Word] = {}
    for word, own in sorted(changes, key=lambda pair: (len(pair[1]), len(pair[0].segments))):
        counts.update(own.keys())
        plainest = dict.fromkeys(own, word) | plainest
    links = [link for link, _ in counts.most_common(4 * MOST_TABLEAUX)]
    inputs = [input_of(plainest[link], chart) for link in links]
    causes: dict[Link, dict[int, Word]] = {link: {} for link in links}
    for at, tree in enumerate(phonology.grammar.trees):
        if not tree.is_faithfulness:
            for link, outputs in zip(
                links, without(phonology, [at]).outputs(inputs, 1), strict=True
            ):
                if outputs and _is_cause(tree, link, plainest[link], outputs[0][0]):
                    causes[link][at] = outputs[0][0]
    groups = defaultdict(list)
    for link in links:
        groups[tuple(causes[link])].append(link)
    for constraints, alike in list(groups.items())[:MOST_TABLEAUX]:
        total = counted(sum(not each.keys().isdisjoint(alike) for _, each in changes), "word")
        names = [f"C{at + 1} ({phonology.grammar.trees[at]})" for at in constraints]
        why = f"to satisfy {listed(names)}" if names else "for no one constraint's sake"
        yield (
            f"{changes_in_words(alike)}, in {total}, here {why}:",
            [plainest[alike[0]], *causes[alike[0]].values()],
        )


def _is_cause(tree: Tree, link: Link, winner: Word, otherwise: Word) -> bool:
    """The change must go when the constraint does, which leaves `otherwise`. If another change
    comes in its place, the constraint may only choose the repair, so the input must break it."""
    chart = tree.chart
    own, other = (set(links_of(word, chart)) for word in (winner, otherwise))
    given = input_of(winner, chart)
    faithful = gen.derived(given, read_word(given.text, chart))
    before, after = Grammar([tree], np.ones(1)).marks([faithful, winner])[0]
    return link not in other and (other < own or before > after)


def _of_lengths(title: str, derived: Sequence[Account]) -> Iterator[Example]:
    """Words of four syllables and of five show between them which way feet are built."""
    by_length = {len(each.word.syllables()): each.word for each in derived}
    for length in sorted(by_length, key=lambda length: (abs(2 * length - 9), length))[:2]:
        yield f"{title} in a word of {counted(length, 'syllable')}:", [by_length[length]]


def changes_in_words(links: Sequence[Link]) -> str:
    """Changes with one outcome stand together.

    >>> changes_in_words([("t", ""), ("b", "p"), ("d", "")])
    't d → ∅, b → p'
    """
    olds = defaultdict(list)
    for old, new in links:
        olds[new or "∅"].append(old or "∅")
    return ", ".join(f"{' '.join(each)} → {new}" for new, each in olds.items())
