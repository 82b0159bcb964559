"""What `suggest` found, with the evidence for each constraint: as text, JSON and tableaux."""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from breeder.document import Block, Document, Heading, Paragraph, Shown, Table
from breeder.maxent.fitting import Fit, misfit
from breeder.maxent.likelihood import log_likelihood
from breeder.maxent.resampling import held_out_counts
from breeder.maxent.tableaux import Floats, Indices, Tableaux
from breeder.search.settings import DECIMALS
from breeder.search.suggester import ForwardStep, Suggester
from breeder.wording import counted
from phonology.describing.description import describe
from phonology.grammar import Grammar
from phonology.tables import DataFrame, FilePath, as_frame, write_table
from phonology.trees.tree import Tree

FOLDS, SHOWN_REPAIRS, SHOWN_RIVALS = 5, 5, 3
LEAST_REPAIR = 0.05  # of a tableau's probability, moved to where it was observed


class Repair(NamedTuple):
    """A tableau's most improved output: its share, and its probability without and with."""

    input: str
    output: str
    observed: float
    before: float
    after: float


class Suggestion(NamedTuple):
    """A constraint, and what it does when the tableaux' own and the other suggestions are there.

    Parameters
    ----------
    constraint : Tree
    gloss : str
        What it marks, in English.
    names : list of str
        Familiar constraints that are the same.
    weight : float
    gain, held_out_gain : float
        In log-likelihood: on all items, and on each fifth with weights from the other four.
        The second is None if there is only one item.
    p_value : float
        At most about how often a search would find as much where nothing is missing.
    repairs : list of Repair
        The tableaux that it improves, the greatest gain first.
    rivals : list of Tree
        Constraints that would fit about as well in its place.
    classes : list of str
        Its natural classes, with their segments.
    """

    constraint: Tree
    gloss: str
    names: list[str]
    weight: float
    gain: float
    held_out_gain: float | None
    p_value: float
    repairs: list[Repair]
    rivals: list[Tree]
    classes: list[str]


class Suggestions(Shown, Sequence[Suggestion]):
    """Suggestions, best first. They print as `breeder suggest` shows them.

    `tableaux` are the user's with a column for each, and `before` and `after` are the fits to the
    effective counts without and with those columns. `closest` is the best tree that failed the
    test, with its p-value, or None.

    Parameters
    ----------
    suggester
        The search, which is run here. Call `suggest` rather than building one of these.
    given, rows
        The user's tableaux, and where each row of the suggester's stands among them.
    """

    def __init__(self, suggester: Suggester, given: Tableaux, rows: Indices) -> None:
        self._suggester, self._rows = suggester, rows
        self._step, failed = suggester.run()
        found = [self._suggestion(at) for at in range(len(self._step.without))]
        order = sorted(range(len(found)), key=lambda at: -round(found[at].gain, 2))
        self._listed = [found[at] for at in order]
        extended = suggester.extended([each.constraint for each in self])
        marks, names = extended.marks[np.argsort(rows)], extended.constraints
        self.tableaux = dataclasses.replace(given, marks=marks, constraints=names)
        weights = [*self._step.full.weights[: len(given.constraints)], *(e.weight for e in self)]
        self._weights = dict(zip(names, map(float, weights), strict=True))
        own = suggester.tableaux.with_counts(self._step.full.tableaux.counts)
        self._before = suggester.refit(own, suggester.own.fixed_weights)
        self.closest = self._weakest(failed) if failed and max(failed.p_values) < 1 else None

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, at: Any) -> Any:
        return self._listed[at]

    @cached_property
    def before(self) -> Fit:
        new = self.tableaux.constraints[len(self._before.weights) :]
        return self._suggester.refit(self.after.tableaux.without(*new), self._before.weights)

    @cached_property
    def after(self) -> Fit:
        effective, counts = self._step.full.tableaux, np.empty(len(self.tableaux.counts))
        outputs = self.tableaux.rows_by_output.owner[self._rows]
        counts[outputs] = effective.rows_by_output.spread(effective.counts)
        return self._suggester.refit(self.tableaux.with_counts(counts), self._weights)

    def to_grammar(self) -> Grammar:
        """The suggested constraints with their weights. The user's own columns are no trees."""
        return Grammar([each.constraint for each in self], np.array([e.weight for e in self]))

    def to_frame(self) -> DataFrame:
        """A row for each suggestion."""
        listed = self._as_text()
        return as_frame({name: [each[name] for each in listed] for name in Suggestion._fields})

    def to_json(self) -> str:
        """The list `suggestions`, with constraints in the notation, and the two log-likelihoods."""
        closest = self.closest and {"constraint": str(self.closest[0]), "p_value": self.closest[1]}
        document = {
            "suggestions": self._as_text(),
            "closest": closest,
            "items": self._suggester.items.count,
            "observations": self._step.full.observations,
            "log_likelihood_before": self._before.log_likelihood,
            "log_likelihood_after": self._step.full.log_likelihood,
            "weights": self._weights,
        }
        return json.dumps(document, indent=2, ensure_ascii=False)

    def save(self, path: FilePath) -> None:
        """Write the tableaux with their new columns, as a table that `fit` reads."""
        tableaux = self.tableaux
        owners, outputs = tableaux.rows_by_tableau.owner, tableaux.rows_by_output.owner
        labels = {
            "Input": [tableaux.inputs[at] for at in owners],
            "Output": [tableaux.outputs[at] for at in outputs],
            "Hidden": tableaux.parses,
            "Item": tableaux.items and [tableaux.items[at] for at in owners],
            "Speaker": tableaux.speakers and [tableaux.speakers[at] for at in owners],
        }
        given = {name: column for name, column in labels.items() if column}
        numbers = (
            [int(x) if x.is_integer() else x for x in column.tolist()]
            for column in (tableaux.counts[outputs], *tableaux.marks.T)
        )
        header = [*given, "Frequency", *tableaux.constraints]
        write_table(path, header, zip(*given.values(), *numbers, strict=True))

    def document(self) -> Document:
        """What `breeder suggest` prints."""
        title = f"{self._before.tableaux}; log-likelihood {self._before.log_likelihood:z.1f}"
        return Document(title, list(self._blocks()))

    def _blocks(self) -> Iterator[Block]:
        full, suggester = self._step.full, self._suggester
        lines = [
            f"The evidence is {counted(suggester.items.count, 'item')}, whose frequencies count as "
            f"{counted(round(full.observations), 'independent observation')}."
        ]
        if suggester.evidence.words[0].source is None:
            lines.append("The inputs are read as labels, so no faithfulness constraint is tried.")
        yield Paragraph("\n".join(lines))
        for number, each in enumerate(self, 1):
            yield Heading("   ".join([f"{number}. {each.constraint}", *each.names]))
            yield from _details(each)
        if self:
            lines = [f"The log-likelihood rises to {full.log_likelihood:z.1f}."]
        else:
            lines = ["Nothing to suggest: no short constraint gains more than chance would give."]
            if self.closest:
                tree, p_value = self.closest
                lines.append(f"The closest is {tree} (p = {p_value:.2g}). More items might tell.")
        if worst := misfit(full, self.tableaux.are_shares):
            lines.append(f"The grammar still fits badly: {worst}.")
        yield Paragraph("\n".join(lines))

    def _as_text(self) -> list[dict[str, Any]]:
        return [
            each._asdict()
            | {
                "constraint": str(each.constraint),
                "repairs": [repair._asdict() for repair in each.repairs],
                "rivals": [str(rival) for rival in each.rivals],
            }
            for each in self
        ]

    def _weakest(self, step: ForwardStep) -> tuple[Tree, float]:
        at, evidence = int(np.argmax(step.p_values)), self._suggester.evidence
        tree = Tree.from_genome(step.model.genomes[at], evidence.chart)
        return describe(tree, evidence).tree, step.p_values[at]

    def _suggestion(self, at: int) -> Suggestion:
        step, evidence = self._step, self._suggester.evidence
        full, rest = step.full, step.without[at]
        shown, *rivals = (
            describe(Tree.from_genome(each.genome, evidence.chart), evidence)
            for each in [step.model.constraints[at], *self._suggester.rivals(step, at)]
        )
        others = [*(rival.tree for rival in rivals[:SHOWN_RIVALS]), *shown.others]
        return Suggestion(
            shown.tree,
            shown.gloss,
            [shown.name] if shown.name else [],
            float(full.weights[at - len(step.without)]),
            full.log_likelihood - rest.log_likelihood,
            self._on_folds(full) - self._on_folds(rest) if self._folds else None,
            step.p_values[at],
            _repairs(full.tableaux, rest.probabilities, full.probabilities),
            [tree for tree in dict.fromkeys(others) if tree != shown.tree][:SHOWN_RIVALS],
            [str(each) for each in shown.classes],
        )

    @cached_property
    def _folds(self) -> list[Floats]:
        folds = min(FOLDS, self._suggester.items.count)
        rng = np.random.default_rng(self._suggester.seed)
        return held_out_counts(self._step.full.tableaux, folds, "item", rng) if folds > 1 else []

    def _on_folds(self, whole: Fit) -> float:
        tableaux, total = whole.tableaux, 0.0
        for counts in self._folds:
            seen = tableaux.with_counts(tableaux.counts - counts)
            weights = self._suggester.refit(seen, whole.weights).weights
            total += log_likelihood(tableaux.with_counts(counts), weights)
        return total


def _details(each: Suggestion) -> Iterator[Block]:
    p_value = f"p = {each.p_value:.2g}" if each.p_value >= 0.001 else "p < 0.001"
    gain = f"Weight {each.weight:.2f}. Gains {each.gain:.1f} in log-likelihood ({p_value})"
    if each.held_out_gain is not None:
        gain += f", and {each.held_out_gain:z.1f} with weights from other items"
    lines = [f"Marks {each.gloss}.", *each.classes, f"{gain}."]
    yield Paragraph("\n".join(lines))
    if each.rivals:
        yield Table([], [[rival] for rival in each.rivals], "The data cannot tell it from:")
    if each.repairs:
        yield Table(
            ["", "observed", "without", "with"],
            [[f"{name} → {output}", *shares] for name, output, *shares in each.repairs],
            f"Repairs {counted(len(each.repairs), 'tableau')}:",
            most=SHOWN_REPAIRS,
        )


def _repairs(tableaux: Tableaux, before: Floats, after: Floats) -> list[Repair]:
    by_tableau, observed = tableaux.outputs_by_tableau, np.nan_to_num(tableaux.observed)
    closer = np.abs(observed - before) - np.abs(observed - after)
    gains = by_tableau.sum(tableaux.counts * (np.log(after) - np.log(before)))
    repaired = np.flatnonzero((by_tableau.sum(closer) / 2 > LEAST_REPAIR) & (gains > 0))
    repairs = []
    for tableau in repaired[np.argsort(-gains[repaired].round(DECIMALS), kind="stable")]:
        span = by_tableau.span(tableau)
        at = span.start + np.argmax((closer * (after > before))[span].round(DECIMALS))
        shares = (float(each[at]) for each in (observed, before, after))
        repairs.append(Repair(tableaux.inputs[tableau], tableaux.outputs[at], *shares))
    return repairs
