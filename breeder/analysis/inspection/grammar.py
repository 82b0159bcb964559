"""The grammar of a run at any trial, as data and in words."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from breeder.analysis.inspection.overview import Overview, has_overview
from breeder.analysis.inspection.reading import Marked, Reading
from breeder.analysis.inspection.study import Counts, Folder, Study
from breeder.analysis.inspection.timeline import LISTED, Timeline
from breeder.experiment.task import Numbers, Reals
from breeder.runs.layout import DIGITS
from breeder.runs.macro import MacroConstraint
from breeder.runs.results import Results
from breeder.wording import aligned, counted
from phonology.describing.simplest import variants
from phonology.drawing.media import Drawing
from phonology.errors import InputError
from phonology.grammar import Grammar
from phonology.trees.tree import Tree

if TYPE_CHECKING:
    import pandas as pd


TOP = 3  # constraints that are described in full
MOST_VARIANTS, MOST_RIVALS = 5, 5
WIDTH = 100

_LABEL = 12  # columns
_NO_BREAK = "\N{NO-BREAK SPACE}"


class Variant(NamedTuple):
    """Members of a macro-constraint that would generalise alike, and unlike its other members."""

    tree: Tree
    weight: float
    members: list[tuple[Tree, float]]


def variants_of(macro: MacroConstraint) -> list[Variant]:
    """The variant that gives a macro-constraint its name, and then the others by weight."""
    if len(macro.members) == 1:
        return [Variant(macro.tree, macro.weight, macro.members)]
    found = []
    for tree, places in variants(macro.forms, macro.evidence):
        is_main = any(macro.forms[at] == macro.tree for at in places)
        members = [macro.members[at] for at in places]
        weight = round(sum(weight for _, weight in members), 12)
        found.append(Variant(macro.tree if is_main else tree, weight, members))
    return sorted(found, key=lambda variant: (variant.tree != macro.tree, -variant.weight))


class Entry:
    """A macro-constraint in its grammar. Whatever takes time is worked out when first asked for."""

    def __init__(
        self, grammar: "Inspection", rank: int, number: int, macro: MacroConstraint
    ) -> None:
        self.grammar, self.rank, self.macro, self._number = grammar, rank, macro, number
        self.weight, self.count, self.members = macro.weight, macro.count, macro.members
        self.is_inert = bool(grammar.timeline.is_inert[number])
        self.first_trial = int(grammar.timeline.first_trials[number])

    @property
    def tree(self) -> Tree:
        """The simplest form."""
        return self.macro.tree

    @property
    def reading(self) -> Reading:
        return self.grammar.study.reading(self.tree)

    @property
    def since_trial(self) -> int:
        """A constraint can die out and be found again. This is when it was last found."""
        return self.grammar.timeline.arrival(self._number, self.grammar.snapshot)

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
        rest = grammar.study.accuracy(grammar.harmony - self.harmony, grammar.trial)
        return round(grammar.study.accuracy(grammar.harmony, grammar.trial) - rest, DIGITS)

    @property
    def counts(self) -> Counts | None:
        """Its observed and expected marks, at the end of a run on a lexicon."""
        return self.grammar.counts.get(str(self.tree))

    @cached_property
    def variants(self) -> list[Variant]:
        return variants_of(self.macro)

    @cached_property
    def more_general(self) -> list["Entry"]:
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
                "more_general": [str(entry.tree) for entry in self.more_general],
            }
        return found | ({"members": [_weighed(*member) for member in self.members]} if raw else {})

    def __repr__(self) -> str:
        return f"<Entry {self.rank}: {self.macro}>"


def _weighed(tree: Tree, weight: float) -> dict[str, Any]:
    return {"constraint": str(tree), "weight": round(weight, 12)}


class Inspection(Sequence[Entry]):
    """Macro-constraints, heaviest first. It prints as `breeder inspect` shows it.

    `trial` is the trial that it is from. `note` says so if that is not the one asked for.
    """

    def __init__(self, timeline: Timeline, trial: int | None = None) -> None:
        self.timeline, self.study, self.run = timeline, timeline.study, timeline.run
        self.snapshot, self.trial, self.note = moment(self.study, self.run, timeline.trials, trial)
        macros = timeline.macros(self.snapshot)
        self._entries = [Entry(self, rank, *item) for rank, item in enumerate(macros.items(), 1)]
        self.active = [entry for entry in self._entries if not entry.is_inert]
        self.counts: dict[str, Counts] = {}
        try:
            if self.snapshot == len(timeline.trials) - 1:
                self.counts = self.study.counts(self.run)
        except InputError as error:
            self.note = f"{self.note} {error}".strip()

    def __getitem__(self, place: Any) -> Any:
        return self._entries[place]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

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
        measured = self.study.accuracy(self.harmony, self.trial)
        return self.study.as_saved(self.timeline.run, [self.trial], [measured])[0]

    @property
    def raw(self) -> Grammar:
        """The trees as they evolved, with their weights."""
        return self.timeline.history.grammar(self.trial)

    def simplified(self) -> list[Entry]:
        """All the entries, with their simplest forms found in one go."""
        self.study.forms.fill([entry.macro for entry in self])
        return self._entries

    def to_list(self, top: int = TOP, raw: bool = False) -> list[dict[str, Any]]:
        """Plain data for every entry, in detail for the `top` heaviest that are not inert."""
        detailed = set(self.active[:top])
        return [entry.to_dict(entry in detailed, raw) for entry in self.simplified()]

    def table(self) -> "pd.DataFrame":
        """A row for each entry."""
        import pandas as pd

        rows = (
            e.to_dict(details=False) | {"accuracy_lost": e.accuracy_lost} for e in self.simplified()
        )
        return pd.DataFrame(rows, index=pd.RangeIndex(1, len(self) + 1, name="rank"))

    def drawing(self, top: int = TOP) -> "Drawing":
        """The heaviest constraints side by side, with their weights. Faithfulness has no trees."""
        markedness = [entry for entry in self.active if not entry.macro.is_faithfulness]
        shown = (markedness or self._entries)[:top]
        return Drawing([e.tree for e in shown], [f"{e.tree}\nweight {e.weight:.2f}" for e in shown])

    def text(self, top: int = TOP, raw: bool = False, trees: bool = False) -> str:
        return _describe(self, top, raw, trees)

    def __repr__(self) -> str:
        return self.text()


def moment(study: Study, run: int, saved: Numbers, trial: int | None) -> tuple[int, int, str]:
    """The snapshot for a trial, the trial that it is good for, and a note if that is another."""
    last = int(saved[-1])
    if trial is None:
        return len(saved) - 1, last, ""
    if not saved[0] <= trial <= last:
        raise InputError(f"Run {run} has no {study.unit} {trial}. It has {saved[0]} to {last}.")
    snapshot = max(0, int(np.searchsorted(saved, trial, "right")) - 1)
    taken = int(saved[snapshot])
    if taken == trial or (study.is_bred and _is_faultless(study, run, taken, trial)):
        return snapshot, trial, ""
    note = f"The grammar of {study.unit} {trial} was not saved. This is that of {taken}."
    return snapshot, taken, note


def _is_faultless(study: Study, run: int, start: int, end: int) -> bool:
    try:
        errors = study.curve(run)["error"]
    except InputError:  # the grammar can be shown without its curve
        return False
    return len(errors) >= end and not errors[start:end].any()


def inspect(
    folder: Folder, run: int | None = None, trial: int | None = None
) -> Inspection | Overview:
    """What a folder of results holds, as `breeder inspect` shows it.

    Parameters
    ----------
    folder : str, Path or Results
        What any command wrote.
    run : int, optional
        By default the first.
    trial : int, optional
        The grammar is that after this trial, and by default the last.

    Returns
    -------
    Inspection or Overview
        A run's macro-constraints or, for a comparison, a replay or work on tableaux, its summary.
    """
    if not isinstance(folder, Study):
        folder = Results.of(folder)
        if has_overview(folder) and run is trial is None:
            return Overview(folder)
    return Inspection(Timeline(folder, run), trial)


def sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:]}."


def heading(study: Study, run: int, trial: int) -> str:
    return f"{study.name}, run {run}, " + (
        f"after {study.unit} {trial}" if trial else "at the start"
    )


def _describe(grammar: "Inspection", top: int, raw: bool, trees: bool) -> str:
    """A table of the heaviest constraints, and a paragraph on each of the first few."""
    head = heading(grammar.study, grammar.run, grammar.trial)
    head += "" if grammar.accuracy is None else f": accuracy {grammar.accuracy:.3f}"
    shown = grammar.active[: max(top, LISTED)]
    parts = [
        "\n".join(filter(None, [head, grammar.note, _census(grammar)])),
        _table(shown) if shown else "",
        "\n".join(_remainder(grammar, len(shown))),
    ]
    parts += [_paragraph(entry, raw, trees) for entry in (grammar.active or list(grammar))[:top]]
    return "\n\n".join(filter(None, parts))


def _census(grammar: "Inspection") -> str:
    if not grammar.study.has_trials:
        return counted(len(grammar), "constraint")
    trees = counted(sum(len(entry.members) for entry in grammar), "distinct tree")
    if copies := sum(entry.count or 0 for entry in grammar):
        trees = f"{counted(copies, 'micro-constraint')} ({trees})"
    return f"{trees} in {counted(len(grammar), 'macro-constraint')}"


def _table(entries: list["Entry"]) -> str:
    are_merged = any(len(entry.members) > 1 or entry.count for entry in entries)
    rows = [
        {
            "": entry.rank,
            "weight": f"{entry.weight:.2f}",
            "copies": entry.count,
            "trees": len(entry.members) if are_merged and not entry.macro.is_apart else None,
            "first seen": entry.first_trial,
            "accuracy lost": _formatted(entry.accuracy_lost, "z.3f"),
            "observed": entry.counts and f"{entry.counts.observed:,.10g}",
            "expected": entry.counts and entry.counts.expected_text(),
            "constraint": str(entry.tree),
        }
        for entry in entries
    ]
    names = [name for name, cell in rows[0].items() if cell is not None]
    cells = ([row[name] for name in names] for row in rows)
    return aligned([names, *cells], "r" * (len(names) - 1) + "l")


def _formatted(number: float | None, style: str) -> str | None:
    return None if number is None else format(number, style)


def _remainder(grammar: "Inspection", shown: int) -> Iterator[str]:
    if lighter := grammar.active[shown:]:
        yield f"Lighter: {len(lighter):,} more, weighing {sum(e.weight for e in lighter):.2f}."
    if inert := [entry for entry in grammar if entry.is_inert]:
        weight = sum(entry.weight for entry in inert)
        yield f"Inert, marking all the words alike: {len(inert):,}, weighing {weight:.2f}."


def _paragraph(entry: "Entry", raw: bool, trees: bool) -> str:
    reading = entry.reading
    seen = f"first at {entry.grammar.study.unit} {entry.first_trial}"
    if entry.since_trial != entry.first_trial:
        seen += f", and without a break since {entry.since_trial}"
    facts = {
        "Known as": ["; ".join(map(str, reading.names))],
        "Classes": [str(each) for each in reading.classes],
        "Marks": [reading.reach, _examples(entry, reading.marked, reading.unlisted(True))],
        "Spares": [_examples(entry, reading.spared, reading.unlisted(False))],
        "Seen": [seen],
        "More general": [_rivals(entry.more_general)],
        "Variants": _variants(entry),
        "Raw trees": [f"{weight:.2f}  {tree}" for tree, weight in entry.members] if raw else [],
    }
    lines = [f"{entry.rank}. {entry.tree}", *_wrapped("", [sentence(reading.gloss)], 0)]
    for label, texts in facts.items():
        lines += _wrapped(label, texts, _LABEL + 2)
    if trees:
        lines += ["", textwrap.indent(Drawing(entry.tree, captions=False).text(), "   ")]
    return "\n".join(lines)


def _variants(entry: "Entry") -> list[str]:
    if len(entry.variants) == 1:
        return []
    rows = []
    for variant in entry.variants[:MOST_VARIANTS]:
        word = entry.reading.word_against(variant.tree)
        notes = entry.grammar.study.reading(variant.tree).own_names
        notes += [f"differs on [{word.text}]"] if word else []
        rows.append([f"{variant.weight:.2f}", str(variant.tree), "; ".join(notes)])
    more = len(entry.variants) - len(rows)
    return aligned(rows, "rll").splitlines() + [f"and {more:,} more"] * bool(more)


def _examples(entry: "Entry", words: list[Marked], more: int) -> str:
    if entry.grammar.study.is_sampled and words:
        return f"{_listed(words)} (from a sample of the lexicon)"
    return f"{_listed(words)} and {more:,} more" if more else _listed(words)


def _rivals(entries: list["Entry"]) -> str:
    more = len(entries) - MOST_RIVALS
    named = _listed(entry.tree for entry in entries[:MOST_RIVALS])
    return f"{named} and {more:,} more" if more > 0 else named


def _listed(items: Iterable[object]) -> str:
    """With commas, which are then the only places where a line may break."""
    return ", ".join(str(item).replace(" ", _NO_BREAK) for item in items)


def _wrapped(label: str, texts: list[str], margin: int) -> list[str]:
    lines = [
        line.replace(_NO_BREAK, " ")
        for text in texts
        for line in textwrap.wrap(
            text, WIDTH - margin - 3, break_long_words=False, break_on_hyphens=False
        )
    ]
    return [f"   {label * (not at):{margin or ''}}{line}" for at, line in enumerate(lines)]
