"""The grammar of a run at any trial."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from breeder.analysis.inspection import description
from breeder.analysis.inspection.lexicons import Counts
from breeder.analysis.inspection.reading import Reading
from breeder.analysis.inspection.salvage import history_or_end
from breeder.analysis.inspection.study import Folder, Study, opened
from breeder.analysis.inspection.timeline import Timeline
from breeder.experiment.task import Numbers, Reals
from breeder.runs.layout import DIGITS
from breeder.runs.macro import MacroConstraint
from phonology.describing.simplest import variants
from phonology.errors import InputError
from phonology.trees.tree import Tree

if TYPE_CHECKING:
    import pandas as pd

    from phonology.drawing.media import Drawing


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

    def __init__(self, grammar: "Grammar", rank: int, number: int, macro: MacroConstraint) -> None:
        self.grammar, self.rank, self.macro, self._number = grammar, rank, macro, number
        self.weight, self.count, self.members = macro.weight, macro.count, macro.members
        self.is_inert = bool(grammar.timeline.is_inert[number])
        self.first_trial = None if grammar.damage else int(grammar.timeline.first_trials[number])

    @property
    def tree(self) -> Tree:
        """The simplest form."""
        return self.macro.tree

    @property
    def reading(self) -> Reading:
        return self.grammar.study.reading(self.tree)

    @property
    def since_trial(self) -> int | None:
        """A constraint can die out and be found again. This is when it was last found."""
        grammar = self.grammar
        return None if grammar.damage else grammar.timeline.arrival(self._number, grammar.snapshot)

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
        return round(grammar.accuracy - rest, DIGITS)

    @property
    def counts(self) -> Counts | None:
        """Its observed and expected marks, at the end of a run on a lexicon."""
        return self.grammar.counts.get(str(self.tree))

    @cached_property
    def variants(self) -> list[Variant]:
        return variants_of(self.macro)

    @cached_property
    def more_general(self) -> list["Entry"]:
        """The active constraints of its kind that mark every word as often, and some more."""
        ours = self.macro
        return [
            entry
            for entry in self.grammar.active
            if entry is not self
            and entry.macro.is_like(ours)
            and (entry.macro.marks >= ours.marks).all()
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


class Grammar(Sequence[Entry]):
    """Macro-constraints, heaviest first. It prints as `breeder inspect` shows it.

    `trial` is the trial that it is from. `note` says so if that is not the one asked for, and
    tells of any `damage` that left the timeline with its end alone.
    """

    def __init__(self, timeline: Timeline, trial: int | None = None, damage: str = "") -> None:
        self.timeline, self.study, self.run = timeline, timeline.study, timeline.run
        self.snapshot, self.trial, self.note = moment(self.study, self.run, timeline.trials, trial)
        self.damage, self.note = damage, damage or self.note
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
        return None if self.study.is_lexicon else self.study.accuracy(self.harmony, self.trial)

    def simplified(self) -> list[Entry]:
        """All the entries, with their simplest forms found in one go."""
        self.study.forms.fill([entry.macro for entry in self])
        return self._entries

    def to_list(self, top: int = description.TOP, raw: bool = False) -> list[dict[str, Any]]:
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

    def drawing(self, top: int = description.TOP) -> "Drawing":
        """The heaviest constraints side by side, with their weights. Faithfulness has no trees."""
        from phonology.drawing.media import Drawing

        markedness = [entry for entry in self.active if not entry.macro.is_faithfulness]
        shown = (markedness or self._entries)[:top]
        return Drawing([e.tree for e in shown], [f"{e.tree}\nweight {e.weight:.2f}" for e in shown])

    def text(self, top: int = description.TOP, raw: bool = False, trees: bool = False) -> str:
        return description.describe(self, top, raw, trees)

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


def inspect(folder: Folder, run: int | None = None, trial: int | None = None) -> Grammar:
    """The grammar of a saved run after a trial. By default, the first run's at its end."""
    study = opened(folder)
    run = study.run_or_first(run)
    history, damage = history_or_end(study.results, run, trial)
    return Grammar(Timeline(study, run, history), trial, damage)
