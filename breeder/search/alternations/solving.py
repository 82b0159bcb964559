"""`breeder solve`: from a problem to a folder with its answer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from breeder.experiment import documents
from breeder.learner import Outcome
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Options, carry_out
from breeder.runs.results import Results
from breeder.runs.workers import tracked
from breeder.search.alternations.answer import Answer
from breeder.search.alternations.committee import Committee, HeldOut, drafts_of
from breeder.search.alternations.lexicon import is_lone, paradigms_of
from breeder.search.alternations.problem import Problem, read_problem
from breeder.search.alternations.proposals import Dictated
from breeder.search.alternations.saving import committee_bytes, morphemes_of
from breeder.search.alternations.settings import ProblemSettings
from breeder.search.alternations.solved import Solved, best_run
from breeder.search.alternations.wugs import Wugs
from breeder.search.history import history_of
from breeder.search.job import Finding, SearchJob, write_summary
from breeder.search.model import Model
from phonology.collector import collector_paused
from phonology.errors import InputError
from phonology.features.chart import Chart
from phonology.features.language import Spellings
from phonology.tables import (
    TableSource,
    is_path,
    table_bytes,
    write_columns,
    write_table,
    write_text,
)
from phonology.trees.parser import parse

LATEX = "answer.tex"


def solve(
    table: TableSource,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    features: str | Path | Chart | None = None,
    columns: Mapping[str, str] | None = None,
    alphabet: str | None = None,
    spellings: Spellings | None = None,
    wugs: TableSource | None = None,
    ratings: str | None = None,
    counts: str | None = None,
    **options: Unpack[Options],
) -> Answer:
    """Find a short grammar, and any underlying forms, for some alternations or for stress.

    Parameters
    ----------
    table : path, data frame or rows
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
    wugs, ratings, counts : optional
        As in `breeder.wug_test`. Nothing is learned from them. The answer shows their test.
    **options
        `jobs`, `resume`, `overwrite`, `progress` and the rest, as in `breeder.run`.

    Returns
    -------
    Answer
        It prints as the command does, and has `held_out`, `lexicon`, `grammar` and `exceptions`.

    Examples
    --------
    >>> solve("lumi", "results/lumi").lexicon["stem", "river"]  # doctest: +SKIP
    ('k', 'o', 'd')
    """
    job = problem_job(
        table, settings, features=features, columns=columns, alphabet=alphabet, spellings=spellings
    )
    if wugs is not None:
        saved = Wugs.read(wugs, job.problem, ratings, counts).to_bytes()
        job.definition = {**job.definition, layout.WUGS: saved}
        job.inputs = [*job.inputs, Path(wugs)] if is_path(wugs) else job.inputs
    elif ratings or counts:
        raise InputError("--ratings and --counts name a column of --wugs, which is not given.")
    return job.answer(carry_out(job, out, **options))


def problem_job(
    table: TableSource,
    settings: Mapping[str, Any] | None,
    features: str | Path | Chart | None = None,
    **reading: Any,
) -> "ProblemJob":
    """The job of `solve`, which `compare` makes for each condition."""
    if isinstance(table, str) and table == "lumi" and not Path(table).is_file():
        table = documents.BUNDLED / "lumi.csv"
    problem = read_problem(table, features, **reading)
    return ProblemJob(problem, documents.changed(ProblemSettings(), settings), [table, features])


class ProblemJob(SearchJob):
    kind = layout.PROBLEM_KIND
    outputs = (*SearchJob.outputs, layout.CONSTRAINTS, layout.WORDS, LATEX)
    held_out_meaning = "the estimated share of hidden words that come out right."

    def __init__(self, problem: Problem, settings: ProblemSettings, given: list[object]) -> None:
        data = {layout.PROBLEM: problem.to_bytes()}
        super().__init__(problem.name, problem.chart, settings, data, given)
        if all(map(is_lone, paradigms_of(problem.forms, problem.chart).values())):
            raise InputError(f"{problem.name}: no stem has words in two cells.")
        self.problem, self.search_settings = problem, settings
        self.dictated = Dictated.of(settings.underlying, problem)
        self.given = len({parse(text, problem.chart) for text in settings.constraints})

    def find(self, seed: int) -> Finding:
        problem, settings = self.problem, self.search_settings
        folds = drafts_of(problem.forms, self.chart, self.dictated, settings, seed)
        if self.progress and settings.folds:
            folds = tracked(folds, self.name, 0, settings.folds, "fold")
        with collector_paused():
            found = list(folds)
        drafts = sorted((draft for draft, _ in found), key=lambda draft: draft.cost)
        held_out = HeldOut(*map(sum, zip(*(each for _, each in found), strict=True)))
        best = drafts[0]
        for cell, _ in self.dictated.affixes:
            if cell not in best.analysis.choices.taken:
                form = settings.underlying[cell]
                raise InputError(f"No grammar was found that derives a word of {cell} from {form}.")
        model = best.model or Model([], np.empty(0), np.empty(0))
        generation = max((each.generation for each in model.constraints), default=0)
        inventory = best.analysis.phonology.gen().inventory
        as_written = model.constraints if settings.confine else []
        history = history_of({generation: model}, inventory, self.given, as_written)
        committee = Committee([d.analysis for d in drafts], [d.cost for d in drafts], held_out)
        entries = best.analysis.entries.values()
        derived = np.mean([each is not None for entry in entries for each in entry.exponents])
        curve = {"trial": np.array([generation]), "accuracy": np.array([derived])}
        morphemes = ((*key, " ".join(form)) for key, form in morphemes_of(best.analysis).items())
        files = {
            layout.MORPHEMES: table_bytes(["kind", "name", "segments"], morphemes),
            layout.ANALYSES: committee_bytes(committee),
        }
        return Finding(Outcome(history, curve), held_out.accuracy, best.cost, {}, files)

    def answer(self, results: Results) -> Answer:
        notes = list(self.problem.notes)
        if self.runs > 1:
            notes.insert(0, f"This is run {best_run(results)}, the best of {self.runs}.")
        return Answer(Solved(results, problem=self.problem), notes)

    def summarise(self, folder: Folder, draft: Path) -> None:
        results = Results(folder.path)
        answer = self.answer(results)
        with collector_paused():
            document, words = answer.document(), answer.words()
        write_summary(results, document, draft)
        write_text(draft / LATEX, document.latex())
        names = ["constraint", "weight", "name", "gloss"]
        write_table(draft / layout.CONSTRAINTS, names, (c.values() for c in answer.constraints))
        write_columns(draft / layout.WORDS, words)
