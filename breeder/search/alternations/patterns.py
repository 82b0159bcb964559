"""Exponents and lexical choices in words: each rival pattern, and what favours it."""

from collections import defaultdict
from collections.abc import Iterator
from math import log
from typing import Any, NamedTuple

import numpy as np

from breeder.document import Block, Heading, Paragraph, Table
from breeder.search.alternations.analysis import Analysis
from breeder.search.alternations.choices import Choice
from breeder.search.alternations.exponents import EDGE, END, START, WHOLE, Edit, Marking, Pivot
from breeder.search.alternations.sounds import shared_start
from breeder.wording import counted
from phonology.describing.english import gloss
from phonology.trees.respelling import Respeller

EXAMPLES, MOST_SHOWN = 3, 12
_TELLING = 3.3  # in log-likelihood, which one split of the stems in a hundred gains by chance

_NOTHING = {START: "nothing at the start", END: "nothing at the end"}
_VOWELS = {START: ("first", "second"), END: ("last", "last but one")}


def in_words(marking: Marking) -> str:
    """What a marking does.

    >>> in_words(Marking(END, (Edit(EDGE, (), ("i",)), Edit(EDGE, ("k",), ()))))
    '/-i/, final k → ∅'
    """
    parts = [_edit(edit, marking.side) for edit in marking.edits]
    if marking.copy:
        parts.insert(0, _copy(marking.copy, marking.side))
    return ", ".join(parts)


def _copy(extent: Pivot, side: int) -> str:
    if extent == WHOLE:
        return "a copy of the whole stem"
    shape = "CVCVC"[: 2 * extent.vowel - 1 + extent.offset][::side]
    if side == END and len(shape) > 1:
        shape = shape[:-1] + "(C)"
    return f"a copy of the {_VOWELS[side][0]} {shape}"


def _edit(edit: Edit, side: int) -> str:
    passed, edge = shared_start(edit.old, edit.new), "initial" if side == START else "final"
    context, old, new = (
        "".join(s[::side]) for s in (edit.old[:passed], edit.old[passed:], edit.new[passed:])
    )
    inwards, outwards = ("after", "before")[::side]
    if edit.pivot == EDGE and not context:
        affix = f"/{new}-/" if side == START else f"/-{new}/"
        return f"{edge} {old} → {new or '∅'}" if old else affix
    what = f"{old} → {new or '∅'}" if old else f"/-{new}-/"
    if edit.pivot == EDGE:
        return f"{what} {inwards} {edge} {context}"
    if not edit.pivot.vowel:
        return f"{what} {inwards} the {_VOWELS[side][0]} sound"
    vowel = f"the {_VOWELS[side][edit.pivot.vowel - 1]} vowel"
    if edit.pivot.offset > 0:
        return f"{what} {inwards} {vowel}"
    if len(edit.old) > -edit.pivot.offset:
        return f"{what} at {vowel}"
    return f"{what} {'one sound ' if edit.pivot.offset and not old else ''}{outwards} {vowel}"


class _Pattern(NamedTuple):
    cell: str
    exponent: str
    stems: int
    fitting: int
    words: list[str]


class Tally(NamedTuple):
    """The stems that a marking fits, by their words."""

    taking: list[str]
    refusing: list[str]

    @property
    def size(self) -> int:
        return len(self.taking) + len(self.refusing)

    @property
    def log_likelihood(self) -> float:
        return sum(len(each) * log(len(each) / self.size) for each in self if each)

    def __str__(self) -> str:
        return f"{len(self.taking):,} of {self.size:,}"


def exponent_blocks(analysis: Analysis, spelled: dict[object, str]) -> Iterator[Block]:
    """A row for each cell, or for each of its patterns where it has rivals."""
    choices, examples = analysis.choices, defaultdict(list)
    for _, entry in sorted(analysis.entries.items()):
        for form, exponent in entry.words():
            for marking in exponent or ():
                examples[form.cell, marking].append(spelled[form])
    rows = []
    for cell, taken in sorted(choices.taken.items()):
        own = [marking for side in (START, END) for marking in choices.markings(cell, side)]
        counts = {marking: choices.counts[cell, marking] for marking in own}
        least = min(2, len(taken))  # a marking that only one stem has is an exception
        shown = sorted((m for m in own if counts[m] >= least), key=lambda m: -counts[m])
        sides = [[m for m in shown if m.side == side] for side in (START, END)]
        usual = [side[0] for side in sides if len(side) == 1]
        text = ", ".join(filter(None, map(in_words, usual)))
        if text or len(usual) == len(sides):
            rarest = min(usual, key=counts.__getitem__)
            rows.append(
                _Pattern(cell, text or "∅", counts[rarest], len(taken), examples[cell, rarest])
            )
        for marking in (marking for side in sides if len(side) > 1 for marking in side):
            text = in_words(marking) or _NOTHING[marking.side]
            fitting = choices.fitting[cell, marking]
            rows.append(_Pattern(cell, text, counts[marking], fitting, examples[cell, marking]))
    if choices.contested:
        cells = [[*row[:-1], ", ".join(row.words[:EXAMPLES])] for row in rows]
        yield Table(
            ["cell", "exponent", "stems", "that it fits", "examples"], cells, links=["examples"]
        )
    else:
        yield Table(["cell", "exponent"], [row[:2] for row in rows])


def choice_blocks(analysis: Analysis, spelled: dict[object, str]) -> Iterator[Block]:
    """Each constraint on the lexical choices, with the pattern that it bears on most."""
    choices, chart = analysis.choices, analysis.phonology.chart
    if not choices.grammar.trees:
        return
    words = [
        ((entry.underlying, form.cell), exponent, spelled[form])
        for _, entry in sorted(analysis.entries.items())
        for form, exponent in entry.words()
        if exponent
        and min(choices.counts[form.cell, marking] for marking in exponent) > 1
        and not entry.is_lone
        and len(choices.rivals(entry.underlying, form.cell)) > 1
    ]
    if not words:
        return
    corpus, inventory = choices.corpus([item for item, _, _ in words])
    respell = Respeller(chart, inventory.symbols)
    trees = [respell.tree(tree) for tree in choices.grammar.trees]
    marks = choices.grammar.marks(corpus)
    # For each marking and word, each constraint's least marks with the marking less those without.
    leanings: dict[Choice, list[tuple[np.ndarray, bool, str]]] = defaultdict(list)
    first = 0
    for (stem, cell), taken, word in words:
        rivals = list(choices.rivals(stem, cell))
        own, first = marks[:, first : first + len(rivals)], first + len(rivals)
        for marking in dict.fromkeys(marking for exponent in rivals for marking in exponent):
            has = np.array([marking in exponent for exponent in rivals])
            if choices.counts[cell, marking] > 1 and not has.all():
                leaning = np.sign(own[:, ~has].min(axis=1) - own[:, has].min(axis=1))
                leanings[cell, marking].append((leaning, marking in taken, word))
    if not leanings:
        return
    found = []
    for at, (tree, weight) in enumerate(zip(trees, choices.grammar.weights, strict=True)):
        splits = (_split(choice, own, at) for choice, own in leanings.items())
        gain, (cell, marking), favoured, others = max(splits, key=lambda each: round(each[0], 9))
        pattern = f"{cell}: {in_words(marking) or _NOTHING[marking.side]}"
        examples = (", ".join(each[:EXAMPLES]) for each in (favoured.taking, others.refusing))
        found.append(
            (round(gain, 9), [weight, tree, pattern, str(favoured), str(others), *examples])
        )
    found.sort(key=lambda pair: -pair[0])
    telling = [row for gain, row in found if gain > _TELLING]
    rows: list[list[Any]] = [[f"L{number}", *row] for number, row in enumerate(telling, 1)]
    yield Heading("Lexical choices")
    if rows:
        yield Paragraph(
            "These constraints say which stems take which pattern, the most telling first. Each "
            "stands with the pattern that it bears on most, and with how many stems take that "
            "where the constraint is kindest to it, and elsewhere."
        )
        header = ["no.", "weight", "constraint", "pattern", "there", "elsewhere", "for", "against"]
        yield Table(header, rows, most=MOST_SHOWN, links=["for", "against"])
        yield Paragraph("\n".join(f"{row[0]} marks {gloss(row[2])}." for row in rows[:MOST_SHOWN]))
    else:
        yield Paragraph("Nothing in a stem's sounds clearly says which pattern it takes.")
    if weak := len(found) - len(rows):
        trends = counted(weak, "weak trend")
        yield Paragraph(f"New words also follow {trends} that may be chance (see analyses.json).")


def _split(
    choice: Choice, words: list[tuple[np.ndarray, bool, str]], constraint: int
) -> tuple[float, Choice, Tally, Tally]:
    """The words where a constraint leans most to a marking, the rest, and what that explains."""
    most = max(leaning[constraint] for leaning, _, _ in words)
    favoured, others = Tally([], []), Tally([], [])
    for leaning, is_taken, word in words:
        tally = favoured if leaning[constraint] == most else others
        (tally.taking if is_taken else tally.refusing).append(word)
    every = Tally(favoured.taking + others.taking, favoured.refusing + others.refusing)
    gain = favoured.log_likelihood + others.log_likelihood - every.log_likelihood
    is_as_said = len(favoured.taking) * others.size >= len(others.taking) * favoured.size
    return gain if is_as_said else -gain, choice, favoured, others
