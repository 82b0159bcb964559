"""All the runs of an experiment, into a run folder."""

import shutil
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tqdm import tqdm

from breeder.evolution.plugin import toolbox
from breeder.evolution.run import Run
from breeder.experiment import documents
from breeder.experiment.loading import Experiment, load
from breeder.figures import save_figure
from breeder.folders import claim
from breeder.results import layout
from breeder.results.curves import plot_curves
from breeder.results.folder import Results
from breeder.results.summary import summarise
from breeder.running.simulation import CHECKPOINT_SECONDS, simulate
from breeder.running.workers import as_completed
from phonology.errors import InputError
from phonology.tables import write_table, write_text
from phonology.textfiles import write_bytes


def run(
    experiment: str | Path | Experiment,
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
) -> Results:
    """Run an experiment and save it in the folder `out`.

    `settings` override the experiment's, as in `{"runs": 10, "mutation.gain": 0.2}`. `scheduler`
    is the address of a Dask scheduler. The files are the same wherever the runs are made, and
    whether or not they were interrupted and resumed.
    """
    experiment = load(experiment, settings, preset)
    # A first run that goes nowhere finds any fault in the settings before a folder is made.
    Run(toolbox(experiment), 0)
    if jobs == 0:
        raise InputError("jobs cannot be 0. Give a number of workers, or -1 for one a core.")
    if resume and overwrite:
        raise InputError("A folder can be resumed or overwritten, but not both.")
    results = _open(experiment, Path(out), resume, overwrite)
    folder, count = results.folder, experiment.settings.runs
    done = set(filter(lambda number: _is_whole(results, number), results.finished()))
    checkpoints = (folder / layout.CHECKPOINTS).resolve()
    calls = (
        (experiment, number, checkpoints / f"{number}.npz", checkpoint_seconds)
        for number in range(1, count + 1)
        if number not in done
    )
    finished = as_completed(simulate, calls, jobs, scheduler)
    bar = {"initial": len(done), "total": count, "unit": "run", "disable": not progress}
    for number, files in tqdm(finished, experiment.name, **bar):
        layout.write_run(folder, number, files)
        (checkpoints / f"{number}.npz").unlink(missing_ok=True)
    shutil.rmtree(checkpoints, ignore_errors=True)
    rows = [results.result(number) for number in range(1, count + 1)]
    # Without the notation the table is ASCII, which every program reads the same way.
    columns = [name for name in rows[0] if name not in ("constraint", "weight")]
    write_table(folder / layout.TABLE, columns, ([row[name] for name in columns] for row in rows))
    write_text(folder / layout.SUMMARY, summarise(results.name, experiment.settings, rows))
    save_figure(plot_curves(results, rows), folder / layout.FIGURE)
    return results


def _open(experiment: Experiment, folder: Path, resume: bool, overwrite: bool) -> Results:
    """A new run folder, or the one to resume."""
    files = layout.definition(experiment)
    if resume and (folder / layout.MANIFEST).exists():
        _check_same(files, Results(folder), experiment)
    else:
        # A folder with a definition but no manifest was stopped before its first run began.
        unbegun = resume and {path.name for path in folder.glob("[!.]*")} <= files.keys()
        claim(folder, overwrite or unbegun)
        files[layout.MANIFEST] = layout.manifest("experiment", experiment.name, experiment.chart)
        for name, content in files.items():
            write_bytes(folder / name, content)
    for name in (layout.RUNS, layout.CHECKPOINTS):
        (folder / name).mkdir(exist_ok=True)
    return Results(folder)


def _check_same(files: layout.Files, saved: Results, experiment: Experiment) -> None:
    refusal = f"{saved.folder} cannot be resumed"
    then = documents.flattened(documents.read_document(saved.folder / layout.SETTINGS))
    now = documents.flattened(documents.parse(files[layout.SETTINGS].decode(), layout.SETTINGS))
    for key in then | now:
        if then.get(key) != now.get(key):
            change = f"{key} was {then.get(key)!r}, and is now {now.get(key)!r}"
            raise InputError(f"{refusal} with other settings: {change}.")
    same_stimuli = (saved.folder / layout.STIMULI).read_bytes() == files[layout.STIMULI]
    if not same_stimuli or saved.chart != experiment.chart:
        raise InputError(f"{refusal} with other {'features' if same_stimuli else 'stimuli'}.")
    begun, ours = saved.manifest["versions"][layout.PACKAGE], version(layout.PACKAGE)
    if begun != ours:
        raise InputError(f"{refusal} by version {ours}, because version {begun} began it.")


def _is_whole(results: Results, number: int) -> bool:
    """A power cut can leave a file empty though its folder was written whole."""
    names = (layout.RESULT, layout.CURVE, layout.POPULATION, layout.HISTORY)
    return all(
        (path := results.file(number, name)).is_file() and path.stat().st_size for name in names
    )
