"""`breeder solve`: from a problem to a folder with its answer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from tqdm import tqdm

from breeder.experiment import documents
from breeder.experiment.gen import input_of
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Options, carry_out
from breeder.runs.results import Results
from breeder.search.alternations.analysis import Analysis, best_run
from breeder.search.alternations.answer import Answer
from breeder.search.alternations.entries import Source
from breeder.search.alternations.problem import Problem, read_problem
from breeder.search.alternations.settings import ProblemSettings, problem_settings
from breeder.search.alternations.solver import Solver
from breeder.search.job import DIGITS, Finding, SearchJob
from phonology.features.chart import Chart
from phonology.features.language import Spellings
from phonology.tables import table_bytes, write_table, write_text

LATEX = "answer.tex"


def solve(
    table: Source,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    features: str | Path | Chart | None = None,
    columns: Mapping[str, str] | None = None,
    alphabet: str | None = None,
    spellings: Spellings | None = None,
    **options: Unpack[Options],
) -> Answer:
    """Find a short grammar, and any underlying forms, for some alternations or for stress.

    Parameters
    ----------
    table : str, Path or list
        A file, or "lumi" for the bundled problem; or rows of (input, word) or (stem, cell, word),
        each with a count at its end if you wish.
    out : str or Path, optional
        A folder to save the results in.
    settings : mapping, optional
        Changes to the defaults, as in `{"runs": 4, "underlying": {"plural": "-z"}}`.
    features : str, Path or Chart, optional
        A feature chart. Without one, the words are IPA.
    columns, alphabet, spellings : optional
        As in `breeder.learn`. The roles are input, word, stem, cell, frequency and gloss.
    **options
        `jobs`, `resume`, `overwrite`, `progress` and the rest, as in `breeder.run`.

    Returns
    -------
    Answer
        It prints as the command's output, and has `lexicon`, `grammar` and `exceptions`.

    Examples
    --------
    >>> solve("lumi", "results/lumi").lexicon["stem", "river"]  # doctest: +SKIP
    ('k', 'o', 'd')
    """
    job = problem_job(
        table, settings, features=features, columns=columns, alphabet=alphabet, spellings=spellings
    )
    return job.answer(carry_out(job, out, **options))


def problem_job(
    table: Source,
    settings: Mapping[str, Any] | None,
    features: str | Path | Chart | None = None,
    **reading: Any,
) -> "ProblemJob":
    """The job of `solve`, which `compare` makes for each condition."""
    if isinstance(table, str) and table == "lumi" and not Path(table).is_file():
        table = documents.BUNDLED / "lumi.csv"
    problem = read_problem(table, features, **reading)
    return ProblemJob(problem, problem_settings(settings), [table, features])


class ProblemJob(SearchJob):
    kind = layout.PROBLEM_KIND
    outputs = (*SearchJob.outputs, layout.CONSTRAINTS, layout.WORDS, LATEX)
    held_out_meaning = "the estimated share of hidden words that come out right."

    def __init__(self, problem: Problem, settings: ProblemSettings, given: list[object]) -> None:
        data = {layout.PROBLEM: problem.to_bytes()}
        super().__init__(problem.name, problem.chart, settings, data, given)
        self.solver = Solver(problem, settings)

    def find(self, seed: int) -> Finding:
        stages = tqdm(
            self.solver.stages(seed),
            self.name,
            unit=" stages",
            disable=not self.progress,
            leave=False,
        )
        outcome, last = self.solver.outcome(stages)
        morphemes = ((*morpheme, " ".join(form)) for morpheme, form in last.lexicon.items())
        files = {layout.MORPHEMES: table_bytes(["kind", "name", "segments"], morphemes)}
        return Finding(outcome, None, self.solver.cost(last), {}, files)

    def answer(self, results: Results) -> Answer:
        notes = list(self.solver.problem.notes)
        if self.runs > 1:
            notes.insert(0, f"This is run {best_run(results)}, the best of {self.runs}.")
        answer = Answer(Analysis.saved(results), notes)
        answer.results = results  # type: ignore[attr-defined]
        return answer

    def summarise(self, folder: Folder, draft: Path) -> None:
        results, problem = Results(folder.path), self.solver.problem
        answer = self.answer(results)
        self.write_summary(results, answer.document(), draft)
        write_text(draft / LATEX, answer.latex())
        names = ["constraint", "weight", "name", "gloss"]
        write_table(draft / layout.CONSTRAINTS, names, (c.values() for c in answer.constraints))
        words = (
            (
                entry.stem,
                entry.cell,
                input_of(each.word, self.chart).text,
                entry.word,
                round(each.probability, DIGITS),
                "yes" if each.is_derived else "no",
                each.best.text,
                each.rival.text if each.rival else "",
            )
            for entry, each in zip(problem.entries, answer.analysis.derivations, strict=True)
        )
        names = ["stem", "cell", "input", "word", "probability", "derived", "best", "rival"]
        write_table(draft / layout.WORDS, names, words)
