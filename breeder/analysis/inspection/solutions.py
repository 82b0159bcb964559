"""Which grammars recur across runs, and how they fare."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from statistics import mean, median
from typing import Any, NamedTuple

from breeder.analysis.inspection.study import Folder, Forms, Study, opened
from breeder.runs.macro import MacroConstraint, signature
from breeder.wording import aligned, counted
from phonology.errors import InputError

CORE_SHARE = 0.2  # of the weight of markedness, for a second constraint to be in a solution
LEAST_SHARE = 0.05  # of all the weight, for even the heaviest to be in it
NOTHING = "(no constraint of any weight)"
MOST_FORMS = 4

Row = dict[str, Any]
Chief = dict[tuple[int, bytes], str]  # notation by signature


class Solution(NamedTuple):
    """Runs whose chief constraints give the same marks, by how each run wrote them."""

    by_form: dict[str, list[Row]]  # rows of runs.csv

    @property
    def rows(self) -> list[Row]:
        return sorted(chain(*self.by_form.values()), key=lambda row: row["run"])

    @property
    def forms(self) -> Counter[str]:
        return Counter({form: len(rows) for form, rows in self.by_form.items()})

    @property
    def name(self) -> str:
        """The form in which it passed most often, or else the commonest."""
        rows = self.by_form
        return max(rows, key=lambda form: (sum(map(_passed, rows[form])), len(rows[form])))

    def example(self, form: str) -> int:
        """A run that ends with this form, and that passed if any did."""
        return int(max(self.by_form[form], key=_passed)["run"])

    def to_dict(self) -> Row:
        trials = [row["trials_to_criterion"] for row in self.rows if _passed(row)]
        return {
            "solution": self.name,
            "runs": [row["run"] for row in self.rows],
            "passed": len(trials),
            "accuracy": round(mean(row["accuracy"] for row in self.rows), 6),
            "trials_to_criterion": median(trials) if trials else None,
            "forms": dict(self.forms.most_common()),
            "examples": {form: self.example(form) for form in self.by_form},
        }


def _passed(row: Row) -> bool:
    return bool(row.get("success"))


class Solutions(list[Solution]):
    """The most frequent first. It prints as `breeder solutions` shows it."""

    def __init__(self, runs: Iterable[tuple[Row, Chief]]) -> None:
        groups: dict[frozenset[Any], Solution] = defaultdict(lambda: Solution({}))
        for row, found in runs:
            form = " with ".join(sorted(found.values())) or NOTHING
            groups[frozenset(found)].by_form.setdefault(form, []).append(row)
        super().__init__(sorted(groups.values(), key=lambda group: -len(group.rows)))
        self.missing: list[str] = []

    def to_list(self) -> list[Row]:
        return [solution.to_dict() for solution in self]

    def __repr__(self) -> str:
        rows: list[list[object]] = [
            ["runs", "passed", "accuracy", "median trials", "example", "solution"]
        ]
        for each in self.to_list():
            runs, trials, forms = each["runs"], each["trials_to_criterion"], each["forms"]
            name = each["solution"]
            fate = [each["passed"], f"{each['accuracy']:.3f}", f"{trials:.0f}" if trials else ""]
            rows.append([len(runs), *fate, f"run {each['examples'][name]}", name])
            if len(forms) > 1:
                named = [f"{form} in {count}" for form, count in forms.items()]
                more = [f"{len(forms) - MOST_FORMS} more"] * (len(forms) > MOST_FORMS)
                rows.append([*[""] * 5, "as " + ", ".join(named[:MOST_FORMS] + more)])
        total = sum(len(solution.rows) for solution in self)
        head = f"{counted(len(self), 'solution')} in {counted(total, 'run')}"
        return "\n\n".join([head, aligned(rows, "rrrrll"), *self.missing])


def chief(macros: list[MacroConstraint], forms: Forms) -> Chief:
    """The few macro-constraints that make a grammar what it is. Faithfulness is given."""
    active = [macro for macro in macros if not (macro.is_inert or macro.is_faithfulness)]
    total = sum(macro.weight for macro in active)
    if not active or total < LEAST_SHARE * sum(macro.weight for macro in macros):
        return {}
    core = active[:1] + [macro for macro in active[1:] if macro.weight >= CORE_SHARE * total]
    forms.fill(core)
    return {signature(macro.sign, macro.marks): str(macro.tree) for macro in core}


def solutions(folder: Folder) -> Solutions:
    """The runs of a folder, grouped by the chief constraints that they end with.

    Parameters
    ----------
    folder
        The results of a command, as a path or opened.
    """
    study = opened(folder)
    if not study.has_trials:
        kind = study.results.kind
        raise InputError(f"{study.results.folder} is of a {kind}. Solutions are for experiments.")
    study.run_or_first(None)
    missing: list[str] = []
    found = Solutions(_ends(study, missing))
    if not found:
        raise InputError(missing[0])
    found.missing = missing
    return found


def _ends(study: Study, missing: list[str]) -> Iterator[tuple[Row, Chief]]:
    for run in study.results.finished():
        try:
            yield study.results.result(run), chief(study.results.grammar(run), study.forms)
        except InputError as error:
            missing.append(f"Run {run} is left out: {error}")
