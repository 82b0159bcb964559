"""Running any experiment file, whatever its kind."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from breeder.experiment import documents
from breeder.experiment.loading import Experiment, load
from breeder.runs.job import Options, carry_out
from breeder.runs.on_stimuli import ExperimentJob
from breeder.runs.results import Results
from phonology.errors import InputError
from phonology.tables import TableSource, is_path


def run(
    experiment: TableSource | Experiment,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    **options: Unpack[Options],
) -> Results:
    """Run an experiment as `breeder run` does.

    The files are the same wherever the runs are made, and whether or not they were interrupted.

    Parameters
    ----------
    experiment : str, Path, data frame, rows or Experiment
        A bundled name, a table of stimuli, or a TOML file of any kind, comparisons included.
    out : str or Path, optional
        A folder to save the results in.
    settings : mapping, optional
        Changes to the experiment's, as in `{"runs": 10, "mutation.gain": 0.2}`. A setting that
        takes `module:function` takes the function itself.
    preset : str, optional
        Settings to apply before those, such as "explore".
    jobs : int
        Worker processes. -1 is one for each core.
    scheduler : str or distributed.Client, optional
        A Dask cluster to send the runs to.
    resume, overwrite : bool
        Finish the results that the folder holds, or replace them once the new ones are whole.
    progress : bool
        Show it on standard error.
    checkpoint_seconds : float
        How often a long run is saved.

    Returns
    -------
    Results
        `Comparison(results)` has more to say of a comparison.
    """
    if is_path(experiment):
        document = documents.read_document(path := documents.find(experiment))
        if document.get("kind") == "pareto":
            from breeder.runs.pareto import ParetoJob

            return carry_out(ParetoJob(path, settings or {}, preset), out, **options)
        if documents.is_comparison(document, path):
            from breeder.analysis.comparison.comparison import compare

            return compare(path, out, settings=settings, preset=preset, **options).results
        if "kind" in document:
            from breeder.runs.on_tableaux import job_on_tableaux

            if preset:
                raise InputError(f"A preset is for experiments on stimuli, and {path} is not one.")
            return carry_out(job_on_tableaux(path, settings or {}), out, **options)
    return carry_out(ExperimentJob(load(experiment, settings, preset)), out, **options)
