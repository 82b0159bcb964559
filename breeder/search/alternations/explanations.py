"""Why the words of a problem change: a tableau for each alternation, and what causes it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from breeder.experiment.changes import Link, has_metathesis, links_of
from breeder.experiment.gen import input_of
from breeder.search.alternations.processes import Phonology
from breeder.search.alternations.rivals import Rivals
from breeder.search.alternations.solved import Account, Solved
from breeder.wording import counted, listed
from phonology.grammar import Grammar
from phonology.words import Word

MOST_TABLEAUX = 12

Example = tuple[str, list[Word]]  # a caption, and a winner with the losers that must be shown


def without(phonology: Phonology, constraints: Sequence[int]) -> Phonology:
    trees, weights = phonology.grammar
    weights = weights.copy()
    weights[list(constraints)] = 0
    return replace(phonology, grammar=Grammar(trees, weights))


def served(solved: Solved) -> list[list[str]]:
    """For each constraint, the entries with a word that would not be derived without it."""
    phonology = solved.analysis.phonology
    pairs = zip(solved.observed, solved.accounts, strict=True)
    derived = [each for each, account in pairs if account.is_derived]
    needing: list[dict[str, None]] = [{} for _ in phonology.grammar.trees]
    for start in range(0, len(derived) if needing else 0, 1024):
        some = derived[start : start + 1024]
        new = frozenset(
            s for each in some for s in (*each.word.segments, *(each.word.source or ()))
        )
        gen = phonology.gen(new.difference(phonology.gen().inventory.symbols))
        rivals = Rivals(gen, [each.word for each in some], grammar=phonology.grammar)
        if not start and rivals.can_be_made.any():
            rivals(phonology.grammar)
        least = np.log([each.share / 2 for each in some])
        for at, names in enumerate(needing):
            fits = rivals.log_probabilities(without(phonology, [at]).grammar)
            names |= dict.fromkeys(
                some[i].key[0] for i in np.flatnonzero((fits - least).round(9) <= 0)
            )
    return [list(names) for names in needing]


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
    """Each change is shown by its plainest word. A constraint is its cause only if the change goes
    when the constraint does. Changes with the same causes share a tableau."""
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
                if outputs and link not in links_of(outputs[0][0], chart):
                    causes[link][at] = outputs[0][0]
    groups = defaultdict(list)
    for link in links:
        groups[tuple(causes[link])].append(link)
    for constraints, alike in list(groups.items())[:MOST_TABLEAUX]:
        total = counted(sum(not each.keys().isdisjoint(alike) for _, each in changes), "word")
        names = [f"C{at + 1} ({phonology.grammar.trees[at]})" for at in constraints]
        why = f"to satisfy {listed(names)}" if names else "for no one constraint's sake"
        yield (
            f"{changes_in_words(alike)}, in {total}, {why}:",
            [plainest[alike[0]], *causes[alike[0]].values()],
        )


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
