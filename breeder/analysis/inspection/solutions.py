"""Which grammars recur across runs, and how they fare."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from statistics import mean, median
from typing import Any, NamedTuple

from breeder.analysis.inspection.study import Folder, opened
from breeder.document import Document, Paragraph, Shown, Table
from breeder.runs.macro import MacroConstraint, signature
from breeder.runs.solution import solution_name, solution_of
from breeder.wording import counted
from phonology.errors import InputError

MOST_FORMS = 4

Record = dict[str, Any]


class Ending(NamedTuple):
    """A run's solution. Runs whose constraints give the same marks have the same `signatures`."""

    name: str
    signatures: frozenset[tuple[int, bytes]]

    @classmethod
    def of(cls, solution: list[MacroConstraint]) -> "Ending":
        signatures = frozenset(signature(macro.sign, macro.marks) for macro in solution)
        return cls(solution_name(solution), signatures)


class Solution(NamedTuple):
    """Runs whose solutions give the same marks, by how each run wrote them."""

    by_form: dict[str, list[Record]]  # rows of runs.csv

    @property
    def rows(self) -> list[Record]:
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

    def to_dict(self) -> Record:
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


def _passed(row: Record) -> bool:
    return bool(row.get("success"))


class Solutions(Shown, list[Solution]):
    """The most frequent first. It prints as `breeder solutions` shows it."""

    def __init__(self, runs: Iterable[tuple[Record, Ending]], missing: Sequence[str] = ()) -> None:
        """`missing` says why each of the other runs is left out."""
        groups: dict[frozenset[Any], Solution] = defaultdict(lambda: Solution({}))
        for row, ending in runs:
            groups[ending.signatures].by_form.setdefault(ending.name, []).append(row)
        super().__init__(sorted(groups.values(), key=lambda group: -len(group.rows)))
        self.missing = missing

    def to_list(self) -> list[Record]:
        return [solution.to_dict() for solution in self]

    def document(self) -> Document:
        rows: list[list[object]] = []
        for each in self.to_list():
            name, forms = each["solution"], [f"{f} in {n}" for f, n in each["forms"].items()]
            fate = [each["passed"], each["accuracy"], each["trials_to_criterion"]]
            rows.append([len(each["runs"]), *fate, f"run {each['examples'][name]}", name])
            if more := len(forms[MOST_FORMS:]):
                forms[MOST_FORMS:] = [f"{more} more"]
            if len(forms) > 1:
                rows.append([None, None, None, None, "", f"as {', '.join(forms)}"])
        header = ["runs", "passed", "accuracy", "median trials", "example", "solution"]
        table = Table(header, rows, formats={"accuracy": ".3f", "median trials": ".0f"}, most=None)
        total = sum(len(solution.rows) for solution in self)
        title = f"{counted(len(self), 'solution')} in {counted(total, 'run')}"
        return Document(title, [table, *map(Paragraph, self.missing)])


def solutions(folder: Folder) -> Solutions:
    """The runs of a folder, grouped by the constraints on which their last predictions depend.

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
    results, ends, missing = study.results, [], []
    for run in results.finished():
        try:
            solution = solution_of(results.grammar(run), results.experiment.task)
            ends.append((results.result(run), Ending.of(solution)))
        except InputError as error:
            missing.append(f"Run {run} is left out: {error}")
    if not ends:
        raise InputError(missing[0])
    return Solutions(ends, missing)
