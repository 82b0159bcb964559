"""The grammar of a run at any trial, as data and in words."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from breeder.analysis.inspection.overview import Overview, has_overview
from breeder.analysis.inspection.reading import MarkedWord, Reading
from breeder.analysis.inspection.study import Counts, Folder, Study
from breeder.analysis.inspection.timeline import LISTED, Timeline
from breeder.analysis.inspection.unsaved import Unsaved, is_unsaved
from breeder.document import Block, Document, Figure, Heading, Paragraph, Shown, Table
from breeder.document.blocks import NOTATION, NUMBER
from breeder.experiment.task import Reals
from breeder.runs.layout import DIGITS
from breeder.runs.macro import MacroConstraint
from breeder.runs.results import Results
from breeder.runs.solution import solution_name
from breeder.wording import counted
from phonology.describing.description import describe
from phonology.describing.simplest import variants
from phonology.drawing.media import Drawing
from phonology.errors import InputError
from phonology.tables import DataFrame, as_frame
from phonology.trees.tree import Tree

TOP = 3  # constraints that are described in full
MOST_VARIANTS, MOST_RIVALS, MOST_OTHERS = 5, 5, 3


class MacroVariant(NamedTuple):
    """Members of a macro-constraint that would generalise alike, and unlike its other members."""

    tree: Tree
    weight: float
    members: list[tuple[Tree, float]]


def variants_of(macro: MacroConstraint) -> list[MacroVariant]:
    """The variant with a macro-constraint's heaviest form, and then the others by weight."""
    if len(macro.members) == 1:
        return [MacroVariant(macro.form, macro.weight, macro.members)]
    found = []
    for tree, places in variants(macro.forms, macro.evidence):
        is_main = any(macro.forms[at] == macro.form for at in places)
        members = [macro.members[at] for at in places]
        weight = round(sum(weight for _, weight in members), 12)
        found.append(MacroVariant(macro.form if is_main else tree, weight, members))
    return sorted(found, key=lambda variant: (variant.tree != macro.form, -variant.weight))


class RankedConstraint:
    """A macro-constraint in its grammar. Whatever takes time is worked out when first asked for."""

    def __init__(
        self, grammar: "Inspection", rank: int, number: int, macro: MacroConstraint
    ) -> None:
        self.grammar, self.rank, self.macro, self.number = grammar, rank, macro, number
        self.weight, self.count, self.members = macro.weight, macro.count, macro.members
        self.is_inert = bool(grammar.timeline.is_inert[number])

    @property
    def tree(self) -> Tree:
        """As a phonologist would write it."""
        return self.macro.tree

    @property
    def reading(self) -> Reading:
        return self.grammar.study.reading(self.tree)

    @property
    def first_trial(self) -> int:
        return self.grammar.timeline.first_trial(self.number)

    @property
    def since_trial(self) -> int:
        """A constraint can die out and be found again. This is when it was last found."""
        return self.grammar.timeline.arrival(self.number, self.grammar.snapshot)

    @property
    def harmony(self) -> Reals:
        """What it adds to the harmony of each training word."""
        return self.macro.sign * self.weight * self.macro.marks.astype(np.float64)

    @cached_property
    def accuracy_lost(self) -> float | None:
        """How far accuracy would fall without it. A harmful constraint loses less than nothing."""
        grammar = self.grammar
        if grammar.accuracy is None:
            return None
        harmonies = np.array([grammar.harmony, grammar.harmony - self.harmony])
        whole, without = grammar.study.accuracies(harmonies, grammar.trial)
        return round(float(whole - without), DIGITS)

    @property
    def counts(self) -> Counts | None:
        """Its observed and expected marks, at the end of a run on a lexicon."""
        return self.grammar.counts.get(str(self.tree))

    @cached_property
    def variants(self) -> list[MacroVariant]:
        return variants_of(self.macro)

    @cached_property
    def more_general(self) -> list["RankedConstraint"]:
        """The active constraints that mark every word as often, seen or new, and some more."""
        return [
            entry
            for entry in self.grammar.active
            # The marks rule out most, and save finding their simplest forms.
            if not self.macro.is_apart
            and (entry.macro.marks >= self.macro.marks).all()
            and entry.reading.is_more_general(self.reading)
        ]

    def to_dict(self, details: bool = True, raw: bool = False) -> dict[str, Any]:
        found = {
            "constraint": str(self.tree),
            "weight": self.weight,
            "copies": self.count,
            "trees": len(self.members),
            "inert": self.is_inert,
            "in_solution": self in self.grammar.solution,
            "first_trial": self.first_trial,
            "trial": self.grammar.trial,
        }
        if self.counts:
            found |= self.counts._asdict()
        if details:
            found |= self.reading.to_dict() | {
                "since_trial": self.since_trial,
                "accuracy_lost": self.accuracy_lost,
                "variants": [_weighed(variant.tree, variant.weight) for variant in self.variants],
                "others": [str(tree) for tree in self.macro.description.others],
                "more_general": [str(entry.tree) for entry in self.more_general],
            }
        return found | ({"members": [_weighed(*member) for member in self.members]} if raw else {})

    def __repr__(self) -> str:
        return f"<RankedConstraint {self.rank}: {self.macro}>"


def _weighed(tree: Tree, weight: float) -> dict[str, Any]:
    return {"constraint": str(tree), "weight": round(weight, 12)}


class Inspection(Shown, Sequence[RankedConstraint]):
    """Macro-constraints, heaviest first. It prints as `breeder inspect` shows it.

    `trial` is the trial that it is from. `note` says so if that is not the one asked for.
    """

    def __init__(self, timeline: Timeline, trial: int | None = None) -> None:
        self.timeline, self.study, self.run = timeline, timeline.study, timeline.run
        self.snapshot, self.trial, self.note = self.study.moment(self.run, timeline.trials, trial)
        macros = timeline.macros(self.snapshot)
        self._entries = [
            RankedConstraint(self, rank, *item) for rank, item in enumerate(macros.items(), 1)
        ]
        self.active = [entry for entry in self._entries if not entry.is_inert]
        self.counts: dict[str, Counts] = {}
        try:
            if self.snapshot == timeline.last:
                self.counts = self.study.counts(self.run)
        except InputError as error:
            self.note = f"{self.note} {error}".strip()

    def __getitem__(self, place: Any) -> Any:
        return self._entries[place]

    def __len__(self) -> int:
        return len(self._entries)

    @cached_property
    def harmony(self) -> Reals:
        """Of each training word."""
        return sum((entry.harmony for entry in self), np.zeros(len(self.study.evidence.words)))

    @cached_property
    def accuracy(self) -> float | None:
        """The mean chance of a right answer. A lexicon has no losers to measure it on."""
        if not self.study.has_trials:
            return None
        measured = self.study.accuracies(self.harmony[None], self.trial)
        return self.study.as_saved(self.run, np.array([self.trial]), measured).item()

    @cached_property
    def solution(self) -> list[RankedConstraint]:
        """At the end of a run, the entries on which its predictions depend."""
        numbers = self.timeline.solution if self.snapshot == self.timeline.last else []
        return [entry for number in numbers for entry in self if entry.number == number]

    @property
    def leading(self) -> list[RankedConstraint]:
        """Its solution, and then the other active entries. With none active, the inert."""
        return list(dict.fromkeys([*self.solution, *self.active])) or self._entries

    def to_list(self, top: int = TOP, raw: bool = False) -> list[dict[str, Any]]:
        """Plain data for every entry, in detail for the `top` heaviest and leading ones."""
        detailed = {*self.active[:top], *self.leading[:top]}
        return [entry.to_dict(entry in detailed, raw) for entry in self]

    def table(self) -> DataFrame:
        """A row for each entry."""
        rows = (e.to_dict(False) | {"rank": e.rank, "accuracy_lost": e.accuracy_lost} for e in self)
        return as_frame(rows).set_index("rank") if self else as_frame([])

    def drawing(self, top: int = TOP) -> Drawing:
        """The leading constraints side by side, with their weights. Faithfulness has no trees."""
        markedness = [entry for entry in self.leading if not entry.macro.is_faithfulness]
        shown = (markedness or self._entries)[:top]
        return Drawing([e.tree for e in shown], [f"{e.tree}\nweight {e.weight:.2f}" for e in shown])

    def document(self, top: int = TOP, raw: bool = False, trees: bool = False) -> Document:
        """A table of the heaviest constraints, and the `top` leading ones in full."""
        title = self.study.heading(self.run, self.trial)
        title += "" if self.accuracy is None else f": accuracy {self.accuracy:.3f}"
        heaviest = self.active[: max(top, LISTED)]
        shown = [entry for entry in self.active if entry in heaviest or entry in self.solution]
        blocks: list[Block] = [Paragraph("\n".join(filter(None, [self.note, _census(self)])))]
        if shown:
            blocks.append(_table(shown))
        blocks.append(Paragraph("\n".join(_remainder(self, shown))))
        for entry in self.leading[:top]:
            blocks += _in_full(entry, raw, trees)
        return Document(title, blocks)

    def text(self, top: int = TOP, raw: bool = False, trees: bool = False) -> str:
        return self.document(top, raw, trees).text()

    def _repr_html_(self) -> str:
        return self.document(trees=True).html()


def inspect(
    folder: Folder, run: int | None = None, trial: int | None = None
) -> Inspection | Overview | Unsaved:
    """What a folder of results holds, as `breeder inspect` shows it.

    Parameters
    ----------
    folder
        What any command wrote or any job returned, a `Grammar`, or a population.
    run, trial
        The grammar is that of this run after this trial. By default it is the first run's last.

    Returns
    -------
    A run's macro-constraints or, for a comparison, a replay or work on tableaux, its summary.
    """
    if is_unsaved(folder):
        return Unsaved(folder, run, trial)
    if not isinstance(folder, Study):
        folder = Results.of(folder)
        if has_overview(folder) and run is None and trial is None:
            return Overview(folder)
    return Inspection(Timeline(folder, run), trial)


def _census(grammar: Inspection) -> str:
    if not grammar.study.has_trials:
        return counted(len(grammar), "constraint")
    trees = counted(sum(len(entry.members) for entry in grammar), "distinct tree")
    if copies := sum(entry.count or 0 for entry in grammar):
        trees = f"{counted(copies, 'micro-constraint')} ({trees})"
    return f"{trees} in {counted(len(grammar), 'macro-constraint')}"


def _table(entries: list[RankedConstraint]) -> Table:
    are_merged = any(len(entry.members) > 1 or entry.count for entry in entries)
    rows = [
        {
            "": entry.rank,
            "weight": entry.weight,
            "copies": entry.count,
            "trees": len(entry.members) if are_merged and not entry.macro.is_apart else None,
            "first seen": entry.first_trial,
            "accuracy lost": entry.accuracy_lost,
            "observed": entry.counts and f"{entry.counts.observed:,.10g}",
            "expected": entry.counts and entry.counts.expected_text(),
            "constraint": entry.tree,
        }
        for entry in entries
    ]
    names = [name for name, cell in rows[0].items() if cell is not None]
    cells = [[row[name] for name in names] for row in rows]
    kinds = [NOTATION if name == "constraint" else NUMBER for name in names]
    return Table(names, cells, formats={"accuracy lost": "z.3f"}, most=None, kinds=kinds)


def _remainder(grammar: Inspection, shown: list[RankedConstraint]) -> Iterator[str]:
    if lighter := [entry for entry in grammar.active if entry not in shown]:
        yield f"Lighter: {len(lighter):,} more, weighing {sum(e.weight for e in lighter):.2f}."
    if inert := [entry for entry in grammar if entry.is_inert]:
        weight = sum(entry.weight for entry in inert)
        yield f"Inert, marking all the words alike: {len(inert):,}, weighing {weight:.2f}."
    if solution := grammar.solution:
        yield f"The predictions depend on {solution_name([entry.macro for entry in solution])}."


def _in_full(entry: RankedConstraint, raw: bool, trees: bool) -> Iterator[Block]:
    reading = entry.reading
    seen = f"first at {entry.grammar.study.unit} {entry.first_trial}"
    if entry.since_trial != entry.first_trial:
        seen += f", and without a break since {entry.since_trial}"
    others = _first(entry.macro.description.others, MOST_OTHERS)
    facts = {
        "Penalises" if entry.macro.sign < 0 else "Rewards": [reading.gloss],
        "Known as": reading.names,
        "One of several": [f"These words cannot tell it from {others}" if others else ""],
        "Classes": [str(each) for each in reading.classes],
        "Marks": [reading.reach, _examples(entry, reading.marked, reading.unlisted(True))],
        "Spares": [_examples(entry, reading.spared, reading.unlisted(False))],
        "Seen": [seen],
        "More general": [_first([each.tree for each in entry.more_general], MOST_RIVALS)],
        "Variants": _variants(entry),
        "Raw trees": [f"{weight:.2f}  {tree}" for tree, weight in entry.members] if raw else [],
    }
    rows = [[label, "\n".join(filter(None, texts))] for label, texts in facts.items() if any(texts)]
    yield from (Heading(f"{entry.rank}. {entry.tree}"), Table([], rows))
    if trees:
        yield Figure(Drawing(entry.tree, captions=False))


def _variants(entry: RankedConstraint) -> list[str]:
    if len(entry.variants) == 1:
        return []
    lines = []
    for variant in entry.variants[:MOST_VARIANTS]:
        word = entry.reading.word_against(variant.tree)
        name = describe(variant.tree, entry.macro.evidence, exact=True).name
        notes = filter(None, [name, word and f"differs on [{word.text}]"])
        lines.append(f"{variant.weight:.2f}  {variant.tree}  {'; '.join(notes)}")
    more = len(entry.variants) - len(lines)
    return [*lines, f"and {more:,} more"] if more else lines


def _examples(entry: RankedConstraint, words: list[MarkedWord], more: int) -> str:
    text = ", ".join(map(str, words))
    if entry.grammar.study.is_sampled and words:
        return f"{text} (from a sample of the lexicon)"
    return f"{text} and {more:,} more" if more else text


def _first(items: Sequence[object], most: int) -> str:
    text = ", ".join(map(str, items[:most]))
    return f"{text} and {len(items) - most:,} more" if items[most:] else text
