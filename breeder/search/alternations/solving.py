"""`breeder solve`: from a problem to a folder with its answer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import msgspec
import tomli_w
from tqdm import tqdm

from breeder.experiment import documents
from breeder.experiment.gen import input_of
from breeder.experiment.loading import run_seed
from breeder.maxent.likelihood import one_thread
from breeder.runs import layout
from breeder.runs.folder import Folder
from breeder.runs.job import Checkpoint, Job, Options, carry_out
from breeder.runs.results import Results
from breeder.runs.user_code import digests_of_code
from breeder.search.alternations.analysis import Analysis, best_run
from breeder.search.alternations.answer import Answer
from breeder.search.alternations.entries import Source
from breeder.search.alternations.problem import Problem, read_problem
from breeder.search.alternations.settings import ProblemSettings, problem_settings
from breeder.search.alternations.solver import Solver
from phonology.features.chart import Chart
from phonology.features.language import Spellings
from phonology.tables import table_bytes, write_table, write_text

DIGITS = 4
LATEX = "answer.tex"


def solve(
    table: Source,
    out: str | Path,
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
    out : str or Path
        The folder for the results.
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
    if table == "lumi" and not Path(table).is_file():
        table = documents.BUNDLED / "lumi.csv"
    problem = read_problem(table, features, columns=columns, alphabet=alphabet, spellings=spellings)
    job = _ProblemJob(problem, problem_settings(settings), options.get("progress", False))
    job.inputs = [Path(given) for given in (table, features) if isinstance(given, str | Path)]
    return Answer(Analysis.saved(carry_out(job, out, **options)), problem.notes)


class _ProblemJob(Job):
    kind = layout.PROBLEM_KIND
    outputs = (layout.TABLE, layout.SUMMARY, layout.CONSTRAINTS, layout.WORDS, LATEX)

    def __init__(self, problem: Problem, settings: ProblemSettings, progress: bool) -> None:
        self.solver, self.progress = Solver(problem, settings), progress and settings.runs == 1
        self.name, self.chart, self.runs = problem.name, problem.chart, settings.runs
        document = msgspec.to_builtins(settings)
        self.settings = documents.flattened(document)
        self.sources = digests_of_code(settings, Path.cwd())
        self.definition = {
            layout.LEXICON_SETTINGS: tomli_w.dumps(document).encode(),
            layout.PROBLEM: problem.to_bytes(),
        }

    @one_thread()
    def run(self, number: int, checkpoint: Checkpoint) -> layout.Files:
        seed = run_seed(self.solver.settings.seed, number)
        stages = tqdm(
            self.solver.stages(seed),
            self.name,
            unit=" stages",
            disable=not self.progress,
            leave=False,
        )
        (history, curve, _), last = self.solver.outcome(stages)
        result = {
            "run": number,
            "seed": seed,
            "accuracy": round(float(curve["accuracy"][-1]), DIGITS),
            "cost": round(self.solver.cost(last), DIGITS),
            "trials": last.generation,
            "grammar_size": len(last.model.constraints),
        }
        morphemes = ((*morpheme, " ".join(form)) for morpheme, form in last.lexicon.items())
        return {
            layout.RESULT: layout.as_json(result),
            layout.CURVE: layout.columns_file(curve),
            layout.HISTORY: history.to_bytes(),
            layout.MORPHEMES: table_bytes(["kind", "name", "segments"], morphemes),
        }

    def summarise(self, folder: Folder, draft: Path) -> None:
        results, problem = Results(folder.path), self.solver.problem
        rows = [results.result(number + 1) for number in range(self.runs)]
        best = [f"This is run {best_run(results)}, the best of {self.runs}."] * (self.runs > 1)
        answer = Answer(Analysis.saved(results), [*best, *problem.notes])
        write_table(draft / layout.TABLE, list(rows[0]), (row.values() for row in rows))
        write_text(draft / layout.SUMMARY, answer.text())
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
