"""What `suggest` found, with the evidence for each constraint: as text, JSON and tableaux."""

import dataclasses
import json
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from breeder.maxent.fitting import Fit, fit, misfit
from breeder.maxent.likelihood import log_likelihood
from breeder.maxent.priors import Prior
from breeder.maxent.resampling import held_out_counts
from breeder.maxent.tableaux import Floats, Tableaux, dense
from breeder.search.settings import DECIMALS, SUGGESTING
from breeder.wording import aligned, counted
from phonology.describing.english import gloss
from phonology.describing.evidence import Evidence
from phonology.describing.textbook import textbook_names
from phonology.tables import write_table
from phonology.trees.tree import Tree

FOLDS, SHOWN_REPAIRS = 5, 5
LEAST_REPAIR = 0.05  # of a tableau's probability, moved to where it was observed


class Found(NamedTuple):
    """What the search says of a constraint."""

    tree: Tree
    p_value: float
    rivals: list[Tree]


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
        In log-likelihood: on all tableaux, and on each fifth with weights from the other four.
        The second is None if there is only one tableau.
    p_value : float
        How often a search would find as much where nothing is missing.
    repairs : list of Repair
        The tableaux that it improves, the greatest gain first.
    rivals : list of Tree
        Constraints that would fit about as well in its place.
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


class Suggestions(Sequence[Suggestion]):
    """Suggestions, best first. They print as `breeder suggest` shows them.

    `tableaux` are the user's with a column for each, and `before` and `after` are the fits without
    and with those columns.

    Parameters
    ----------
    given, counts
        The user's tableaux, and the frequencies to fit.
    evidence
        The candidates as words.
    found
        The constraints that passed the test. Call `suggest` rather than building these.
    prior, negative, seed
        As for `maxent.fit`.
    """

    def __init__(
        self,
        given: Tableaux,
        counts: Floats,
        evidence: Evidence,
        found: list[Found],
        prior: Prior,
        negative: bool,
        seed: int,
    ) -> None:
        self._variances, self._negative = np.asarray(prior.sigma2), negative
        self.before = fit(given.with_counts(counts), prior, negative=negative, seed=seed)
        self.tableaux = _extended(given, [each.tree for each in found], evidence)
        start = self.before.grammar | dict.fromkeys(
            self.tableaux.constraints[len(self._variances) :], 0
        )
        self.after = self._fit(self.tableaux.with_counts(counts), start)
        tableaux = min(FOLDS, int(np.count_nonzero(given.totals)))
        rng = np.random.default_rng(seed)
        self._folds = (
            held_out_counts(self.after.tableaux, tableaux, "tableau", rng) if tableaux > 1 else []
        )
        names = textbook_names([each.tree for each in found], evidence)
        columns = self.tableaux.constraints[len(given.constraints) :]
        listed = [
            self._suggestion(each, column, [str(name) for name in own])
            for each, column, own in zip(found, columns, names, strict=True)
        ]
        self._listed = sorted(listed, key=lambda each: -round(each.gain, 2))

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, at: Any) -> Any:
        return self._listed[at]

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def to_json(self) -> str:
        """The list `suggestions`, with constraints in the notation, and the two log-likelihoods."""
        listed = [
            each._asdict()
            | {
                "constraint": str(each.constraint),
                "repairs": [repair._asdict() for repair in each.repairs],
                "rivals": [str(rival) for rival in each.rivals],
            }
            for each in self
        ]
        document = {
            "suggestions": listed,
            "observations": self.after.observations,
            "log_likelihood_before": self.before.log_likelihood,
            "log_likelihood_after": self.after.log_likelihood,
            "weights": self.after.grammar,
        }
        return json.dumps(document, indent=2, ensure_ascii=False)

    def save(self, path: str | Path) -> None:
        """Write the tableaux with their new columns, as a table that `fit` reads."""
        tableaux = self.tableaux
        owners, outputs = tableaux.rows_by_tableau.owner, tableaux.rows_by_output.owner
        hidden = [] if tableaux.parses is None else [tableaux.parses]
        columns = [
            [tableaux.inputs[at] for at in owners],
            [tableaux.outputs[at] for at in outputs],
            *hidden,
            *(
                [int(x) if x.is_integer() else x for x in column.tolist()]
                for column in (tableaux.counts[outputs], *tableaux.marks.T)
            ),
        ]
        header = ["Input", "Output", *["Hidden"] * len(hidden), "Frequency", *tableaux.constraints]
        write_table(path, header, zip(*columns, strict=True))

    def _fit(self, tableaux: Tableaux, start: dict[str, float]) -> Fit:
        new = len(tableaux.constraints) - len(self._variances)
        prior = Prior(sigma2=np.r_[self._variances, np.full(new, SUGGESTING.sigma2)])
        return fit(tableaux, prior, initial=start, negative=self._negative, restarts=0)

    def _held_out(self, whole: Fit) -> float:
        tableaux, total = whole.tableaux, 0.0
        for counts in self._folds:
            weights = self._fit(
                tableaux.with_counts(tableaux.counts - counts), whole.grammar
            ).weights
            total += log_likelihood(tableaux.with_counts(counts), weights)
        return total

    def _suggestion(self, found: Found, column: str, names: list[str]) -> Suggestion:
        full = self.after
        rest = self._fit(full.tableaux.without(column), full.grammar)
        return Suggestion(
            found.tree,
            gloss(found.tree),
            names,
            full.grammar[column],
            full.log_likelihood - rest.log_likelihood,
            self._held_out(full) - self._held_out(rest) if self._folds else None,
            found.p_value,
            _repairs(full.tableaux, rest.probabilities, full.probabilities),
            found.rivals,
        )

    def _lines(self) -> Iterator[str]:
        own, counted_as = self.before.tableaux, self.after.observations
        yield f"{own}; log-likelihood {self.before.log_likelihood:z.1f}"
        if not np.isclose(counted_as, self.tableaux.counts.sum()):
            yield f"The frequencies count as {counted_as:,.0f} independent observations."
        for number, each in enumerate(self, 1):
            yield f"\n{number}. {each.constraint}" + "".join(f"   {n}" for n in each.names[:1])
            yield textwrap.indent("\n".join(_details(each)), "   ")
        yield ""
        if self:
            yield f"The log-likelihood rises to {self.after.log_likelihood:z.1f}."
        else:
            yield "Nothing to suggest: no short constraint gains more than chance would give."
        if worst := misfit(self.after):
            yield textwrap.fill(f"The grammar still fits badly: {worst}.", 100)


def _details(each: Suggestion) -> Iterator[str]:
    p_value = f"p = {each.p_value:.2g}" if each.p_value >= 0.001 else "p < 0.001"
    yield textwrap.fill(f"Marks {each.gloss}.", 97)
    gain = f"Weight {each.weight:.2f}. Gains {each.gain:.1f} in log-likelihood ({p_value})"
    held_out = each.held_out_gain
    yield f"{gain}." if held_out is None else f"{gain}, and {held_out:z.1f} on held-out tableaux."
    if each.rivals:
        yield "The data cannot tell it from:  " + "   ".join(map(str, each.rivals))
    if each.repairs:
        yield f"Repairs {counted(len(each.repairs), 'tableau')}:"
        rows = [
            [f"{name} → {output}", *(f"{share:.2f}" for share in shares)]
            for name, output, *shares in each.repairs[:SHOWN_REPAIRS]
        ]
        yield textwrap.indent(aligned([["", "observed", "without", "with"], *rows], "lrrr"), "  ")


def _extended(tableaux: Tableaux, trees: list[Tree], evidence: Evidence) -> Tableaux:
    marks = evidence.marks([tree.genome for tree in trees]).T * [-tree.sign for tree in trees]
    names = list(tableaux.constraints)
    for tree in trees:  # a user's column may be called what it does not count
        names.append(str(tree) + " (suggested)" * (str(tree) in names))
    marks = np.hstack([dense(tableaux.marks), marks])
    return dataclasses.replace(tableaux, marks=marks, constraints=tuple(names))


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
