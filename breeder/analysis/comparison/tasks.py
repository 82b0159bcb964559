"""`learn`, `solve` and `suggest` as the conditions of a comparison."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from breeder.document import Document, Table
from breeder.experiment import documents
from breeder.experiment.loading import run_seed
from breeder.maxent.formats.reading import given_tableaux
from breeder.maxent.printing import to_saved
from breeder.runs import layout, record
from breeder.runs.folder import Folder
from breeder.runs.job import Checkpoint, Job
from breeder.runs.results import Results
from breeder.search.alternations.solving import problem_job
from breeder.search.job import DIGITS, sources_of, timed, write_summary
from breeder.search.lexicons.learning import lexicon_job
from breeder.search.suggesting import SETTINGS, held_out_run
from phonology.errors import InputError
from phonology.features.chart_files import given_chart
from phonology.features.language import chart_for
from phonology.tables import is_path

RUNS = 5  # by default, since one run would give no interval


class _Repeats(msgspec.Struct):
    runs: Annotated[int, msgspec.Meta(ge=1, le=1000)]
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0


class SuggestJob(Job):
    """Each run searches four fifths of some tableaux, and is tested on the rest."""

    kind, outputs = "suggestions", (layout.TABLE, *layout.SUMMARIES)
    is_timed = True
    held_out_meaning = "the mean log-probability of a response, on items that the search never saw."

    def __init__(self, source: Any, settings: Mapping[str, Any], **reading: Any) -> None:
        features = reading.pop("features", None)
        spelling = [reading.pop(key, None) for key in ("alphabet", "spellings")]
        if reading:
            raise InputError(f"suggest takes no choice of {min(reading)}.")
        self.chart = chart_for([], given_chart(features), *spelling)
        self.tableaux = tableaux = given_tableaux(source)
        self.changes = {k: v for k, v in settings.items() if k not in _Repeats.__struct_fields__}
        repeats = documents.convert(settings, _Repeats, "Settings")
        chosen = documents.changed(SETTINGS, self.changes)
        self.name = Path(source).stem if is_path(source) else "tableaux"
        self.runs, self.seed = repeats.runs, repeats.seed
        self.settings = documents.flattened(msgspec.to_builtins(chosen))
        self.settings |= msgspec.to_builtins(repeats)
        data = repr(to_saved(tableaux, np.zeros(len(tableaux.constraints))))
        sources, self.inputs = sources_of(chosen, [source, features])
        self.sources = sources | {"the tableaux": record.digest(data.encode())}

    def run(self, number: int, checkpoint: Checkpoint) -> layout.Files:
        seed = run_seed(self.seed, number)
        run = partial(held_out_run, self.tableaux, settings=self.changes, features=self.chart)
        found, seconds = timed(partial(run, seed=seed))
        figures = {"held_out": found["held_out"], "cost": found["cost"], "seconds": seconds}
        row = {"run": number, "seed": seed} | {k: round(v, DIGITS) for k, v in figures.items()}
        row["grammar_size"] = len(found["constraints"])
        row["solution"] = "; ".join(map(str, found["constraints"]))
        return {layout.RESULT: layout.as_json(row)}

    def summarise(self, folder: Folder, draft: Path) -> None:
        results = Results(folder.path)
        write_summary(results, Document(self.name, [Table.of_columns(results.table())]), draft)


def task_job(
    task: str, source: Any, settings: Mapping[str, Any], reading: Mapping[str, Any]
) -> Any:
    """`reading` has `features`, `columns` and the like, as the task's own function takes them."""
    settings = {"runs": RUNS, **settings}
    if task == "suggest":
        return SuggestJob(source, settings, **reading)
    if task == "solve" and "language" in reading:
        raise InputError("solve takes no choice of language.")
    job = (lexicon_job if task == "learn" else problem_job)(source, settings, **reading)
    job.is_timed = True
    return job
